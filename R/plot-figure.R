# A figure fits its text to the device when it is drawn, so one plot serves a slide and a column.

# `full_width` is the width in millimetres from which text has its full size.
new_figure <- function(plot, full_width = 125) {
  attr(plot, "full_width") <- full_width
  class(plot) <- unique(c("rocrange_figure", class(plot)))
  plot
}

base_theme <- function() {
  ggplot2::theme_bw() +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      legend.position = "bottom",
      legend.justification = "left",
      plot.title.position = "plot",
      plot.caption.position = "plot",
      strip.background = ggplot2::element_rect(fill = "grey95")
    )
}

# Adding it to a plot also makes that a figure.
plot_theme <- function() list(base_theme(), structure(list(), class = "rocrange_fitting"))

#' @rawNamespace S3method(ggplot2::ggplot_add, rocrange_fitting, add_fitting)
add_fitting <- function(object, plot, ...) new_figure(plot)

# Panels side by side or one above the other, with one legend. `...` are the titles.
join_panels <- function(plots, ncol, ...) {
  joined <- patchwork::wrap_plots(plots, ncol = ncol, guides = "collect") +
    patchwork::plot_annotation(..., theme = base_theme())
  new_figure(joined, if (ncol > 1) 180 else 125)
}

#' @export
print.rocrange_figure <- function(x, ...) {
  plot <- x
  class(plot) <- setdiff(class(x), "rocrange_figure")
  print(fit_to_width(plot, 10 * grDevices::dev.size("cm")[1], attr(x, "full_width") %||% 125), ...)
  invisible(x)
}

fit_to_width <- function(plot, width, full_width) {
  is_joined <- inherits(plot, "patchwork")
  # A size that the user has set stays.
  size <- plot$theme$text$size %||% 11
  if (size == 11 && width < full_width) {
    size <- max(6, 11 * width / full_width)
    lines <- function(n) ggplot2::unit(n * size, "pt")
    smaller <- ggplot2::theme(
      text = ggplot2::element_text(size = size),
      plot.margin = lines(rep(0.5, 4)),
      legend.key.size = lines(1.5),
      legend.box.spacing = lines(0.5),
      legend.margin = ggplot2::margin(),
      legend.box = "vertical",
      legend.box.just = "left"
    )
    plot <- if (is_joined) plot & smaller else plot + smaller
  }
  titles <- if (is_joined) plot$patches$annotation else plot$labels
  sizes <- size * c(title = 1.2, subtitle = 1, caption = 0.8)
  wrapped <- Map(
    function(name, points) fit_text(titles[[name]], width - 6, points),
    names(sizes),
    sizes
  )
  wrapped <- Filter(Negate(is.null), wrapped)
  plot + do.call(if (is_joined) patchwork::plot_annotation else ggplot2::labs, wrapped)
}

# NULL if the text fits as it is. A letter is a little over half as wide as the type is high.
fit_text <- function(text, millimetres, points) {
  n_letters <- floor(millimetres / (0.53 * points * 25.4 / 72))
  if (rlang::is_string(text) && any(nchar(strsplit(text, "\n")[[1]]) > n_letters)) {
    wrap_text(text, n_letters)
  }
}

wrap_text <- function(text, width = 70) {
  if (length(text) > 0) paste(strwrap(paste(text, collapse = " "), width), collapse = "\n")
}
