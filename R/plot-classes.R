# Each class's distribution: a density, or bars for a marker with fixed levels or a large tie.

# The axis is made for the values `along`, which all groups can share.
plot_classes <- function(values, labels, name, scale, outcome, weights = NULL, along = values) {
  classes <- class_legend(outcome)
  by_class <- list(values[!labels], values[labels])
  weights <- list(weights[!labels], weights[labels])
  levels <- scale_levels(scale)
  transform <- skewed_axis(along, scale)$transform %||% scales::identity_trans()
  finite <- values[is.finite(values)]
  layers <- if (!is.null(levels)) {
    bar_layers(by_class, classes, weights, levels)
  } else if (length(unique(finite)) > 1 && mean(finite == min(finite)) > 0.2) {
    floor_layers(
      by_class,
      classes,
      weights,
      transform,
      c(min(finite), max(along[is.finite(along)]))
    )
  } else {
    density_layers(by_class, classes, weights, transform)
  }
  n_infinite <- sum(is.infinite(values))
  legend <- shorten(outcome$name, 24)
  ggplot2::ggplot() +
    layers +
    marker_axis(ggplot2::scale_x_continuous, name, scale, along) +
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

density_layers <- function(by_class, classes, weights, transform) {
  weights <- Map(function(values, weight) weight[is.finite(values)], by_class, weights)
  by_class <- lapply(by_class, function(values) {
    transform$transform(as.double(values[is.finite(values)]))
  })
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
    as_table(
      value = transform$inverse(curve$x),
      density = curve$y,
      class = rep(class, length(curve$x))
    )
  }
  rug_of <- function(values, class) {
    shown <- sort(values)[unique(round(seq(
      1,
      length(values),
      length.out = min(length(values), 500)
    )))]
    as_table(value = transform$inverse(shown), class = rep(class, length(shown)))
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

# A density cannot show a large tie at the lowest value, so that gets a bar of its own. The heights
# go by the square root, or that bar would dwarf the others.
floor_layers <- function(by_class, classes, weights, transform, ends) {
  by_class <- lapply(by_class, function(values) transform$transform(as.double(values)))
  ends <- transform$transform(as.double(ends))
  width <- diff(ends) / 12
  bars_of <- function(values, side, weight) {
    weight <- weight %||% rep(1, length(values))
    bin <- factor(ceiling((values - ends[1]) / width - 1e-9), 0:12)
    left <- ends[1] + width * (-1:11 + 0.1 + 0.4 * (side - 1))
    as_table(
      from = transform$inverse(left),
      to = transform$inverse(left + 0.4 * width),
      share = as.vector(tapply(weight, bin, sum, default = 0)) / sum(weight),
      class = rep(classes[side], 13)
    )
  }
  list(
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = .data$from,
        xmax = .data$to,
        ymin = 0,
        ymax = .data$share,
        fill = .data$class
      ),
      vctrs::vec_rbind(!!!Map(bars_of, by_class, 1:2, weights))
    ),
    ggplot2::scale_y_sqrt("Share of the class", breaks = c(0, 0.05, 0.2, 0.5, 1))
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
