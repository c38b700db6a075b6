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

# `axis` is scale_x_continuous or scale_y_continuous.
marker_axis <- function(axis, name, scale) {
  name <- shorten(name, 40)
  levels <- scale_levels(scale)
  if (!is.null(levels)) {
    return(axis(name, breaks = unname(levels), labels = shorten(names(levels), 16)))
  }
  if (is.null(scale)) {
    return(axis(name))
  }
  axis(name, n.breaks = 4, labels = function(values) format_marker(values, scale))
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

# One plot, or several as one figure.
stack_plots <- function(plots, ncol = 1) {
  if (length(plots) == 1) {
    return(plots[[1]])
  }
  join_panels(plots, ncol)
}

# Each class's distribution: a density, or bars for a marker with fixed levels.
plot_classes <- function(values, labels, name, scale, outcome, weights = NULL) {
  classes <- class_legend(outcome)
  by_class <- list(values[!labels], values[labels])
  weights <- list(weights[!labels], weights[labels])
  levels <- scale_levels(scale)
  layers <- if (is.null(levels)) {
    density_layers(by_class, classes, weights)
  } else {
    bar_layers(by_class, classes, weights, levels)
  }
  n_infinite <- sum(is.infinite(values))
  legend <- shorten(outcome$name, 24)
  ggplot2::ggplot() +
    layers +
    marker_axis(ggplot2::scale_x_continuous, name, scale) +
    class_colours(outcome) +
    ggplot2::scale_linetype_manual(
      legend,
      values = c("longdash", "solid"),
      limits = levels(classes)
    ) +
    ggplot2::labs(
      caption = if (n_infinite > 0) paste(count_of(n_infinite, "infinite value"), "not shown")
    ) +
    plot_theme()
}

density_layers <- function(by_class, classes, weights) {
  weights <- Map(function(values, weight) weight[is.finite(values)], by_class, weights)
  by_class <- lapply(by_class, function(values) as.double(values[is.finite(values)]))
  ends <- range(unlist(by_class), if (sum(lengths(by_class)) == 0) 0)
  curve_of <- function(values, class, weight) {
    if (length(values) < 2 || !is.finite(stats::sd(values)) || ends[1] == ends[2]) {
      return(as_table(value = double(), density = double(), class = classes[0]))
    }
    shares <- if (!is.null(weight)) weight / sum(weight)
    curve <- stats::density(
      values,
      stats::bw.nrd0(values),
      weights = shares,
      from = ends[1],
      to = ends[2]
    )
    as_table(value = curve$x, density = curve$y, class = rep(class, length(curve$x)))
  }
  rug_of <- function(values, class) {
    shown <- sort(values)[unique(round(seq(
      1,
      length(values),
      length.out = min(length(values), 500)
    )))]
    as_table(value = shown, class = rep(class, length(shown)))
  }
  curves <- vctrs::vec_rbind(!!!Map(curve_of, by_class, classes, weights))
  rugs <- Map(rug_of, by_class, classes)
  rug <- ggplot2::aes(.data$value, colour = .data$class)
  list(
    ggplot2::geom_ribbon(
      ggplot2::aes(.data$value, ymin = 0, ymax = .data$density, fill = .data$class),
      curves,
      alpha = 0.15
    ),
    ggplot2::geom_line(
      ggplot2::aes(.data$value, .data$density, colour = .data$class, linetype = .data$class),
      curves
    ),
    ggplot2::geom_rug(rug, rugs[[1]], sides = "b", alpha = 0.6, show.legend = FALSE),
    ggplot2::geom_rug(rug, rugs[[2]], sides = "t", alpha = 0.6, show.legend = FALSE),
    ggplot2::labs(y = "Density")
  )
}

bar_layers <- function(by_class, classes, weights, levels) {
  shares_of <- function(values, class, weight) {
    weight <- weight %||% rep(1, length(values))
    share <- vapply(unname(levels), function(level) sum(weight[values == level]), 0) / sum(weight)
    as_table(value = unname(levels), share = share, class = rep(class, length(levels)))
  }
  list(
    ggplot2::geom_col(
      ggplot2::aes(.data$value, .data$share, fill = .data$class),
      vctrs::vec_rbind(!!!Map(shares_of, by_class, classes, weights)),
      position = "dodge",
      width = 0.7
    ),
    ggplot2::labs(y = "Share of the class")
  )
}

# plot() draws, as R's own methods do; autoplot() only builds.
draw_autoplot <- function(x, ...) {
  plot <- autoplot(x, ...)
  print(plot)
  invisible(plot)
}
