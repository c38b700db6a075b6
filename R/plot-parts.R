# What all plots share. The colours are Okabe and Ito's, which colour-blind readers can tell apart.

colours <- c(
  orange = "#E69F00",
  blue = "#0072B2",
  vermilion = "#D55E00",
  green = "#009E73",
  purple = "#CC79A7",
  sky = "#56B4E9",
  black = "#000000",
  grey = "#999999"
)


# One legend for up to 8 series, told apart by colour and by line.
series_scales <- function(title, keys, labels = keys) {
  order <- c("blue", "vermilion", "green", "orange", "purple", "sky", "black", "grey")
  lines <- c("solid", "42", "22", "solid", "6212", "solid", "12", "82")
  list(
    ggplot2::scale_colour_manual(
      title,
      values = rep_len(unname(colours[order]), length(keys)),
      limits = keys,
      labels = labels,
      aesthetics = c("colour", "fill")
    ),
    ggplot2::scale_linetype_manual(
      title,
      values = rep_len(lines, length(keys)),
      limits = keys,
      labels = labels
    )
  )
}

# The rows worth drawing of a curve that has come `distance` along at each row. Both ends of every
# long step stay, so the corners at big ties do.
thin_curve <- function(distance, most = 2000) {
  if (length(distance) <= most) {
    return(seq_along(distance))
  }
  cell <- floor(distance / max(abs(distance)) * most / 2)
  which(c(TRUE, diff(cell) != 0) | c(diff(cell) != 0, TRUE))
}

# Empty axes of a ROC plot, with the diagonal of chance.
roc_canvas <- function() {
  ggplot2::ggplot() +
    ggplot2::annotate(
      "segment",
      x = 0,
      y = 0,
      xend = 1,
      yend = 1,
      colour = "grey70",
      linetype = "dotted"
    ) +
    ggplot2::labs(x = "False positive rate", y = "True positive rate") +
    plot_theme() +
    ggplot2::theme(aspect.ratio = 1)
}

band_layer <- function(bands) {
  ggplot2::geom_ribbon(
    ggplot2::aes(.data$fpr, ymin = .data$conf.low, ymax = .data$conf.high, fill = .data$key),
    bands,
    alpha = 0.15,
    show.legend = FALSE
  )
}

marker_title <- function(marker, outcome) {
  wrap_text(paste(as_shown(marker), "for", as_shown(outcome)), 60)
}

class_legend <- function(outcome) {
  classes <- shorten(c(class_name(outcome$negative), class_name(outcome$positive)), 20)
  classes <- paste(classes, c("(negative)", "(positive)"))
  factor(classes, classes)
}

class_colours <- function(outcome) {
  classes <- levels(class_legend(outcome))
  ggplot2::scale_colour_manual(
    shorten(outcome$name, 24),
    values = rlang::set_names(colours[c("green", "vermilion")], classes),
    limits = classes,
    aesthetics = c("colour", "fill")
  )
}

y_title <- function(plot) {
  name <- Find(rlang::is_string, list(plot$scales$get_scales("y")$name, plot$labels$y))
  if (!is.null(name)) paste0("Vertical: ", name, ".")
}

# One plot, or those of several groups as one figure, in which their `labels` stand for the titles.
stack_plots <- function(plots, labels, title, ncol = ceiling(sqrt(length(plots) / 1.5))) {
  if (length(plots) == 1) {
    return(plots[[1]])
  }
  if (length(plots) > 24) {
    fail_limit("This plot", 24, length(plots), "groups", "Fit or keep fewer of them.")
  }
  is_flat <- length(plots) > 2 * ncol
  small <- function(size) ggplot2::element_text(size = ggplot2::rel(size))
  titled <- function(plot, label) {
    plot +
      ggplot2::labs(title = shorten(label, 90 %/% ncol), caption = NULL) +
      ggplot2::theme(
        plot.title = small(1),
        plot.subtitle = if (ncol > 2) ggplot2::element_blank() else small(0.75),
        axis.title = small(0.8),
        axis.title.y = if (is_flat) ggplot2::element_blank() else ggplot2::element_text(),
        axis.text = small(0.7)
      )
  }
  join_panels(
    Map(titled, plots, labels),
    ncol,
    title = title,
    caption = if (is_flat) y_title(plots[[1]])
  )
}

# plot() draws, as R's own methods do; autoplot() only builds.
draw_autoplot <- function(x, ...) {
  plot <- autoplot(x, ...)
  print(plot)
  invisible(plot)
}
