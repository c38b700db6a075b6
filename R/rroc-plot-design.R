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

fit_scores <- function(cell, kind) {
  rule <- cell_rule(cell)
  score(rule$scorer, kind, own_batch(rule$scorer), kind == "cutoff" && rule$lower)[[1]]
}

# The name and the scale of an axis of scores.
score_axis <- function(cell, kind) {
  if (!rescaled(cell$outcome)[[kind]]) {
    return(list(name = cell$result$marker, scale = fit_scale(cell)))
  }
  list(
    name = c(
      range = "Quantile among comparable samples",
      cutoff = "Quantile among comparable controls"
    )[[kind]]
  )
}

panel_scores <- function(cell, candidates) {
  scores <- fit_scores(cell, "cutoff")
  weights <- cpp_balanced_weights(fit_values(cell), cell$samples)
  rows <- which(weights > 0)
  axis <- score_axis(cell, "cutoff")
  plot_classes(
    scores[rows],
    cell$samples$labels[rows],
    axis$name,
    axis$scale,
    cell$outcome,
    weights[rows]
  ) +
    cutoff_line(cell, ggplot2::geom_vline, "xintercept")
}

panel_adjusted_roc <- function(cell, candidates) {
  data <- roc_data(cell)
  curve <- drawn_curve(data)
  rule <- cell_rule(cell)
  scores <- fit_scores(cell, "cutoff")
  cutoffs <- if (has_two_cutoffs(rule)) rule_cutoffs(rule) else rule$cutoff
  is_above <- outer(scores, cutoffs, if (rule$lower) ">" else ">=")
  weights <- cpp_balanced_weights(fit_values(cell), cell$samples)
  rate <- function(class) {
    rows <- which(weights > 0 & cell$samples$labels == class)
    colSums((is_above[rows, , drop = FALSE] != data$lower) * weights[rows]) / sum(weights[rows])
  }
  at <- ggplot2::aes(.data$fpr, .data$tpr)
  roc_canvas() +
    ggplot2::geom_path(at, curve) +
    ggplot2::geom_point(at, as_table(fpr = rate(FALSE), tpr = rate(TRUE)), size = 2, na.rm = TRUE)
}

# In a few batches, the rule in the marker's units. Otherwise, the marker against its range's scale.
panel_by_stratum <- function(cell, candidates) {
  rows <- fit_rows(cell)
  rows <- rows[unique(round(seq(1, length(rows), length.out = min(length(rows), 5000))))]
  points <- as_table(
    value = as.double(fit_values(cell)[rows]),
    class = class_legend(cell$outcome)[cell$samples$labels[rows] + 1]
  )
  levels <- cell$outcome$design$strata$levels
  has_units <- rescaled(cell$outcome)[["cutoff"]] && is.null(cell$outcome$design$covariates)
  if (has_units && length(levels) <= 20) {
    # Spread by row number, since jitter would use up random numbers.
    place <- order(order(levels, method = "radix"))
    points$x <- place[cell$samples$strata[rows] + 1] +
      0.3 * (cell$samples$labels[rows] - 0.5) +
      0.25 * ((rows * 0.618) %% 1 - 0.5)
    cuts <- as_table(
      x = place,
      cutoff = cuts_by_stratum(shown_rule(cell), "cutoff"),
      cutoff_high = cuts_by_stratum(shown_rule(cell), "cutoff", is_high = TRUE),
      range = cuts_by_stratum(shown_rule(cell), "range")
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
      across("cutoff_high", "solid"),
      if (cell$result$restrict) across("range", "dashed"),
      ggplot2::scale_x_continuous(
        shorten(cell$outcome$design$strata$name, 40),
        place,
        labels = shorten(class_text(levels), 10),
        guide = ggplot2::guide_axis(angle = if (length(levels) > 3) 35 else 0)
      )
    )
  } else {
    points$x <- fit_scores(cell, "range")[rows]
    axis <- score_axis(cell, "range")
    layers <- list(
      shade(cell, kept_range(cell), c(-Inf, Inf)),
      threshold_line(cell, ggplot2::geom_vline, xintercept = fit_cut(cell)),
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
    class_colours(cell$outcome) +
    marker_axis(
      ggplot2::scale_y_continuous,
      cell$result$marker,
      fit_scale(cell),
      points$value
    ) +
    plot_theme()
}

panel_rzauc_by_threshold <- function(cell, candidates) {
  defined <- candidates[
    !is.na(candidates$rzauc) & candidates$eligible & is.finite(candidates$threshold),
  ]
  curves <- vctrs::vec_rbind(
    !!!lapply(c("high", "low"), function(part) thinned(defined[defined$part == part, ]))
  )
  axis <- score_axis(cell, "range")
  ggplot2::ggplot(curves, ggplot2::aes(.data$threshold, .data$rzauc)) +
    rzauc_layers(cell, curves, defined[defined$optimum, ]) +
    threshold_line(cell, ggplot2::geom_vline, xintercept = fit_cut(cell)) +
    marker_axis(ggplot2::scale_x_continuous, axis$name, axis$scale)
}

# For the first markers of each cell: in the range of those that are restricted.
hits_by_stratum <- function(cell) {
  rule <- with_scorer(with_one_cutoff(cell$rules), cell)
  batch <- own_batch(rule$scorer)
  kept <- in_range(rule, rule_scores(rule, "range", batch))
  lower <- rep_len(cell$settings$direction == "lower", length(cell$markers$name))[cell$j]
  Map(batch$values, kept, lower, f = function(values, kept, lower) {
    forest_rows(cell, replace(values, !kept %in% TRUE, NA), lower, NULL)
  })
}

plot_hits_by_stratum <- function(cells) {
  labels <- if (length(cells) > 1) {
    paste(",", vapply(cells, function(cell) describe_outcome(cell$outcome), ""))
  } else {
    ""
  }
  tables <- Map(cells, labels, f = function(cell, label) {
    names <- paste0(
      shorten(cell$markers$name[cell$j], 30),
      label,
      ifelse(cell$rules$restrict, "*", "")
    )
    titles <- Map(forest_title, names, vctrs::vec_chop(cell$shown))
    Map(replace, hits_by_stratum(cell), "key", titles)
  })
  is_restricted <- any(unlist(lapply(cells, function(cell) cell$rules$restrict)))
  plot_forest(
    unlist(tables, FALSE),
    cells[[1]],
    if (is_restricted) "*In its best range, which was chosen on these data."
  )
}
