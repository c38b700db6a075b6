#' Plot a restricted fit
#'
#' The first three panels show the chosen rule. A solid line or a point marks its cut-off. If it
#' restricts the marker, a dashed line marks the threshold and the range is shaded, in orange for
#' HIGH and in blue for LOW.
#'
#' Under `strata` or `covariates`, the density and the curve are those of the adjusted marker. The
#' `"marker"` panel then shows the rule in each of up to 20 batches, or else the range on its own
#' scale. A fit with groups overlays their ROC curves by default, and draws any other `type` for
#' each.
#'
#' @param object,x A fit from [rroc_fit()].
#' @param type What to draw; a string.
#'   * `"density"`: the marker in each class.
#'   * `"roc"`: the ROC curve. The rAUC is the share of the shaded rectangle under the curve.
#'   * `"marker"`: the threshold that gives each false positive rate.
#'   * `"rzauc"`: the rzAUC of HIGH and LOW at each false positive rate. The point is the best
#'     range, which earns its price if it lies beyond the dotted lines.
#'   * `"all"`: those four together, which is the default without groups.
#'   * `"strata"`: each stratum's AUC beside the pooled one; if restricted, in the range.
#'   * `"null"`: the zAUC and the rzAUC under up to 2,048 of the permutations, and as observed.
#' @param ... For `plot()`, passed to `autoplot()`; otherwise empty.
#' @return A ggplot; for `"all"`, a patchwork of four.
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' set.seed(1)
#' fit <- rroc_fit(Surv(time, status == 2) ~ chol, survival::pbc, horizon = 1826, threads = 2)
#' autoplot(fit)
#' autoplot(fit, "null")
autoplot.rroc_fit <- function(object, type = NULL, ...) {
  check_no_dots(...)
  cells <- rroc_cells(object)
  if (identical(type, "strata")) {
    return(plot_hits_by_stratum(cells))
  }
  if (!has_groups(cells)) {
    return(plot_restriction(cells[[1]], type %||% "all"))
  }
  if (identical(type %||% "roc", "roc")) {
    outcomes <- lapply(cells, function(cell) c(cell$outcome, cell["samples"]))
    return(plot_curves(
      fit_curves(list(markers = cells[[1]]$markers, outcomes = outcomes)),
      NULL,
      area_scope(),
      NULL
    ))
  }
  plots <- lapply(cells, plot_restriction, type)
  if (type == "all") {
    return(join_panels(lapply(plots, patchwork::wrap_elements), 2))
  }
  stack_plots(
    plots,
    group_labels(cells),
    marker_title(cells[[1]]$result$marker, cells[[1]]$outcome$name)
  )
}

plot_restriction <- function(cell, type) {
  # A rule with two cut-offs leaves nobody out.
  cell$result$restrict <- cell_rule(cell)$part != "all"
  panels <- list(
    density = panel_density,
    roc = panel_roc,
    marker = panel_marker,
    rzauc = panel_rzauc
  )
  if (is_confounded(cell$samples)) {
    panels <- design_panels()
  }
  type <- check_choice(type, c("all", names(panels), "null"))
  titles <- list(
    title = marker_title(cell$result$marker, describe_outcome(cell$outcome)),
    subtitle = fit_subtitle(cell)
  )
  if (type == "null") {
    return(panel_null(cell) + do.call(ggplot2::labs, titles))
  }
  candidates <- rroc_candidates(cell)
  if (type != "all") {
    return(panels[[type]](cell, candidates) + do.call(ggplot2::labs, titles))
  }
  plots <- lapply(unname(panels), function(panel) panel(cell, candidates))
  # Square panels would leave a wide device half empty, and push the titles off its edge.
  filling <- lapply(plots, `+`, ggplot2::theme(aspect.ratio = NULL))
  join_panels(filling, 2, titles$title, titles$subtitle, caption = lines_note)
}

#' @rdname autoplot.rroc_fit
#' @export
plot.rroc_fit <- function(x, ...) draw_autoplot(x, ...)

lines_note <- paste(
  "Solid line and point on the curve: the cut-off. Dashed: the threshold, if restricted.",
  "Dotted: the rzAUC that a restriction must pass.",
  sep = "\n"
)

fit_subtitle <- function(cell) {
  result <- cell$result
  positive <- describe_cutoffs(cell_rule(cell))
  paste0(
    if (!is.na(result$p.value)) paste0(fit_p(cell), ". "),
    if (result$restrict) {
      sprintf(
        "Restricted to %s (%s of %s)\nrAUC %s cross-validated (AUC of all %s)",
        describe_range(cell, "values"),
        format_count(result$n_kept),
        count_of(result$n_pos + result$n_neg, "sample"),
        format_fixed(result$rauc_cv, 2),
        format_fixed(result$auc, 2)
      )
    } else if (has_two_cutoffs(cell_rule(cell))) {
      sprintf("Informative at both ends\nAUC %s", format_fixed(result$auc, 2))
    } else {
      sprintf("No restriction earns its price\nAUC %s", format_fixed(result$auc, 2))
    },
    ". Called positive: ",
    positive,
    sprintf("\n%s", describe_adjustment(cell$outcome))
  )
}

# The cut between the same two values as the cut-off, which places it on the curve.
cutoff_point <- function(cell, candidates) {
  rule <- cell_rule(cell)
  values <- fit_values(cell)[fit_rows(cell)]
  n_above <- colSums(outer(values, rule_cutoffs(rule), if (rule$lower) ">" else ">="))
  at <- candidates[candidates$part == "high" & candidates$n_kept %in% n_above, ]
  ggplot2::geom_point(ggplot2::aes(.data$fpr, .data$tpr), at, size = 2)
}

panel_density <- function(cell, candidates) {
  rows <- fit_rows(cell)
  weights <- cpp_balanced_weights(fit_values(cell), cell$samples)
  plot_classes(
    fit_values(cell)[rows],
    cell$samples$labels[rows],
    cell$result$marker,
    fit_scale(cell),
    cell$outcome,
    weights[rows],
    along = fit_values(cell)
  ) +
    shade(cell, kept_range(cell), c(-Inf, Inf)) +
    threshold_line(cell, ggplot2::geom_vline, xintercept = fit_cut(cell)) +
    cutoff_line(cell, ggplot2::geom_vline, "xintercept")
}

panel_roc <- function(cell, candidates) {
  best <- candidates[candidates$optimum, ]
  cuts <- thinned(candidates[candidates$part == "high", ])
  curve <- as_table(fpr = c(0, sort(cuts$fpr), 1), tpr = c(0, sort(cuts$tpr), 1))
  starts_curve <- (best$part != "low") == (cell$settings$direction == "higher")
  corner <- if (starts_curve) 0 else 1
  roc_canvas() +
    shade(cell, sort(c(corner, best$fpr)), sort(c(corner, best$tpr))) +
    ggplot2::geom_path(ggplot2::aes(.data$fpr, .data$tpr), curve) +
    cutoff_point(cell, candidates) +
    threshold_line(cell, ggplot2::geom_vline, xintercept = best$fpr)
}

fpr_axis <- function() ggplot2::scale_x_continuous("False positive rate", limits = c(0, 1))

panel_marker <- function(cell, candidates) {
  cuts <- thinned(candidates[candidates$part == "high" & is.finite(candidates$threshold), ])
  ggplot2::ggplot(cuts, ggplot2::aes(.data$fpr, .data$threshold)) +
    shade(cell, c(0, 1), kept_range(cell)) +
    (if (nrow(cuts) > 10) ggplot2::geom_path() else ggplot2::geom_point()) +
    threshold_line(cell, ggplot2::geom_vline, xintercept = candidates$fpr[candidates$optimum]) +
    cutoff_line(cell, ggplot2::geom_hline, "yintercept") +
    fpr_axis() +
    marker_axis(
      ggplot2::scale_y_continuous,
      cell$result$marker,
      fit_scale(cell),
      fit_values(cell)
    ) +
    plot_theme()
}

panel_rzauc <- function(cell, candidates) {
  defined <- candidates[!is.na(candidates$rzauc) & candidates$eligible, ]
  # Each part ends as the whole sample, at its own end of the curve.
  whole <- function(part, fpr) replace(candidates[1, ], c("part", "fpr"), list(part, fpr))
  curves <- vctrs::vec_rbind(
    !!!list(
      whole("high", candidates$fpr[1]),
      thinned(defined[defined$part == "high", ]),
      thinned(defined[defined$part == "low", ]),
      whole("low", 1 - candidates$fpr[1])
    )
  )
  best <- candidates[candidates$optimum, ]
  ggplot2::ggplot(curves, ggplot2::aes(.data$fpr, .data$rzauc)) +
    rzauc_layers(cell, curves, best) +
    threshold_line(cell, ggplot2::geom_vline, xintercept = best$fpr) +
    fpr_axis()
}

panel_null <- function(cell) {
  if (nrow(cell$null) == 0) {
    fail("argument", "This fit has no permutations to plot.", "Fit it with `n_perm` above 0.")
  }
  observed <- as_table(zauc = cell$zauc, rzauc = cell$result$rzauc)
  limits <- fit_limits(cell)[[cell$settings$verdict]]
  kinds <- c(count_of(nrow(cell$null), "permutation"), "Observed")
  ggplot2::ggplot(mapping = ggplot2::aes(.data$zauc, .data$rzauc)) +
    ggplot2::geom_point(ggplot2::aes(colour = kinds[1]), cell$null, alpha = 0.35, size = 0.9) +
    ggplot2::annotate(
      "rect",
      xmin = -limits$zauc,
      xmax = limits$zauc,
      ymin = -limits$rzauc,
      ymax = limits$rzauc,
      fill = NA,
      linetype = "dashed",
      colour = "grey25"
    ) +
    ggplot2::geom_point(ggplot2::aes(colour = kinds[2]), observed, size = 3) +
    ggplot2::scale_colour_manual(
      NULL,
      values = c("grey40", colours[["vermilion"]]),
      limits = kinds
    ) +
    ggplot2::labs(
      x = "zAUC of all samples",
      y = "rzAUC of the best restriction",
      caption = "The p-value is the share of permutations on or outside the dashed box."
    ) +
    plot_theme()
}
