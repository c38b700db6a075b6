# The panels of a fit under strata or covariates, where the range and the cut-off have scales of
# their own.

design_panels <- function() {
  list(
    density = panel_scores,
    roc = panel_adjusted_roc,
    marker = panel_by_stratum,
    rzauc = panel_rzauc_by_threshold
  )
}

fit_scores <- function(fit, kind) {
  model <- rroc_model(fit)
  rule <- utils::modifyList(chosen_rule(fit), list(side = 1L))
  model_scores(model, kind, rule, list(fit$values), fit$samples)[[1]]
}

# The name and the scale of an axis of scores.
score_axis <- function(fit, kind) {
  if (!rescaled(fit$outcome)[[kind]]) {
    return(list(name = fit$result$marker, scale = fit_scale(fit)))
  }
  list(
    name = c(
      range = "Quantile among comparable samples",
      cutoff = "Quantile among comparable controls"
    )[[kind]]
  )
}

panel_scores <- function(fit, candidates) {
  scores <- fit_scores(fit, "cutoff")
  weights <- cpp_balanced_weights(fit$values, fit$samples)
  rows <- which(weights > 0)
  axis <- score_axis(fit, "cutoff")
  plot_classes(
    scores[rows],
    fit$samples$labels[rows],
    axis$name,
    axis$scale,
    fit$outcome,
    weights[rows]
  ) +
    cutoff_line(fit, ggplot2::geom_vline, "xintercept")
}

panel_adjusted_roc <- function(fit, candidates) {
  data <- list(
    values = list(fit$values),
    lower = fit$settings$direction == "lower",
    samples = fit$samples
  )
  curve <- drawn_curve(data)
  rule <- chosen_rule(fit)
  scores <- fit_scores(fit, "cutoff")
  is_above <- if (rule$lower) scores > rule$cutoff else scores >= rule$cutoff
  weights <- cpp_balanced_weights(fit$values, fit$samples)
  rate <- function(class) {
    rows <- which(weights > 0 & fit$samples$labels == class)
    stats::weighted.mean(is_above[rows] != data$lower, weights[rows])
  }
  at <- ggplot2::aes(.data$fpr, .data$tpr)
  roc_canvas() +
    ggplot2::geom_path(at, curve) +
    ggplot2::geom_point(at, as_table(fpr = rate(FALSE), tpr = rate(TRUE)), size = 2, na.rm = TRUE)
}

# In a few batches, the rule in the marker's units. Otherwise, the marker against its range's scale.
panel_by_stratum <- function(fit, candidates) {
  rows <- fit_rows(fit)
  rows <- rows[unique(round(seq(1, length(rows), length.out = min(length(rows), 5000))))]
  points <- as_table(
    value = as.double(fit$values[rows]),
    class = class_legend(fit$outcome)[fit$samples$labels[rows] + 1]
  )
  is_skewed <- is.null(fit_scale(fit)) &&
    min(points$value) > 0 &&
    max(points$value) > 10 * stats::median(points$value)
  levels <- fit$outcome$design$strata$levels
  has_units <- rescaled(fit$outcome)[["cutoff"]] && is.null(fit$outcome$design$covariates)
  if (has_units && length(levels) <= 20) {
    # Spread by row number, since jitter would use up random numbers.
    points$x <- fit$samples$strata[rows] +
      1 +
      0.3 * (fit$samples$labels[rows] - 0.5) +
      0.25 * ((rows * 0.618) %% 1 - 0.5)
    cuts <- as_table(
      x = seq_along(levels),
      cutoff = stratum_cuts(fit, "cutoff"),
      range = stratum_cuts(fit, "range")
    )
    across <- function(column, linetype) {
      ggplot2::geom_segment(
        ggplot2::aes(.data$x - 0.4, .data[[column]], xend = .data$x + 0.4, yend = .data[[column]]),
        cuts[is.finite(cuts[[column]]), ],
        linetype = linetype
      )
    }
    layers <- list(
      across("cutoff", "solid"),
      if (fit$result$restrict) across("range", "dashed"),
      ggplot2::scale_x_continuous(
        shorten(fit$outcome$design$strata$name, 40),
        seq_along(levels),
        labels = shorten(class_text(levels), 10)
      )
    )
  } else {
    points$x <- fit_scores(fit, "range")[rows]
    axis <- score_axis(fit, "range")
    layers <- list(
      shade(fit, kept_range(fit), if (is_skewed) range(points$value) else c(-Inf, Inf)),
      threshold_line(fit, ggplot2::geom_vline, xintercept = fit_cut(fit)),
      marker_axis(ggplot2::scale_x_continuous, axis$name, axis$scale)
    )
  }
  ggplot2::ggplot() +
    ggplot2::geom_point(
      ggplot2::aes(.data$x, .data$value, colour = .data$class, shape = .data$class),
      points,
      size = 1,
      alpha = 0.7,
      show.legend = FALSE
    ) +
    layers +
    class_colours(fit$outcome) +
    marker_axis(
      if (is_skewed) ggplot2::scale_y_log10 else ggplot2::scale_y_continuous,
      fit$result$marker,
      fit_scale(fit)
    ) +
    plot_theme()
}

panel_rzauc_by_threshold <- function(fit, candidates) {
  defined <- candidates[
    !is.na(candidates$rzauc) & candidates$eligible & is.finite(candidates$threshold),
  ]
  curves <- vctrs::vec_rbind(
    !!!lapply(c("high", "low"), function(part) thinned(defined[defined$part == part, ]))
  )
  axis <- score_axis(fit, "range")
  ggplot2::ggplot(curves, ggplot2::aes(.data$threshold, .data$rzauc)) +
    rzauc_layers(fit, curves, defined[defined$optimum, ]) +
    threshold_line(fit, ggplot2::geom_vline, xintercept = fit_cut(fit)) +
    marker_axis(ggplot2::scale_x_continuous, axis$name, axis$scale)
}
