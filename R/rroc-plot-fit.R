#' Plot a restricted fit
#'
#' HIGH is orange and LOW is blue throughout, and a dashed line marks the optimum.
#'
#' @param object,x A fit from [rroc_fit()].
#' @param type What to draw; a string.
#'   * `"density"`: the marker in each class, with the informative range shaded.
#'   * `"roc"`: the ROC curve. The rAUC is the share of the shaded rectangle under the curve.
#'   * `"marker"`: the threshold that gives each false positive rate.
#'   * `"rzauc"`: the rzAUC of HIGH and LOW at each false positive rate.
#'   * `"all"`: those four together.
#'   * `"null"`: both statistics under up to 2,048 of the relabellings, and as observed.
#' @param ... For `plot()`, passed to `autoplot()`; otherwise empty.
#' @return A ggplot; for `"all"`, a patchwork of four.
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' set.seed(1)
#' fit <- rroc_fit(status ~ platelet, survival::pbc, positive = 2, negative = 0, threads = 2)
#' autoplot(fit)
#' autoplot(fit, "null")
autoplot.rroc_fit <- function(object, type = "all", ...) {
  check_no_dots(...)
  object <- read_saved(object)
  panels <- list(
    density = panel_density,
    roc = panel_roc,
    marker = panel_marker,
    rzauc = panel_rzauc
  )
  type <- check_choice(type, c("all", names(panels), "null"))
  titles <- list(
    title = marker_title(object$result$marker, object$result$outcome),
    subtitle = fit_subtitle(object)
  )
  if (type == "null") {
    return(panel_null(object) + do.call(ggplot2::labs, titles))
  }
  candidates <- rroc_candidates(object)
  if (type != "all") {
    return(panels[[type]](object, candidates) + do.call(ggplot2::labs, titles))
  }
  plots <- lapply(unname(panels), function(panel) panel(object, candidates))
  patchwork::wrap_plots(plots, ncol = 2, guides = "collect") +
    patchwork::plot_annotation(titles$title, titles$subtitle, theme = plot_theme())
}

#' @rdname autoplot.rroc_fit
#' @export
plot.rroc_fit <- function(x, ...) draw_autoplot(x, ...)

part_colours <- c(high = "#E69F00", low = "#0072B2", all = "#999999")

part_scale <- function(aesthetic) {
  ggplot2::scale_discrete_manual(
    aesthetic,
    name = "Part",
    values = part_colours,
    limits = c("high", "low"),
    labels = c("HIGH", "LOW")
  )
}

fit_subtitle <- function(fit) {
  result <- fit$result
  with_p <- function(p) if (is.na(p)) "" else paste0(", p = ", format_p(p))
  sprintf(
    "Informative: %s (%s of %s)\nrAUC %s%s in-sample, %s cross-validated%s\nAUC of all %s%s",
    describe_range(fit, "values"),
    format_count(result$n_kept),
    count_of(result$n_pos + result$n_neg, "sample"),
    format_fixed(result$rauc, 2),
    if (result$rauc < 0.5) sprintf(" (%.2f reversed)", 1 - result$rauc) else "",
    format_fixed(result$rauc_cv, 2),
    with_p(result$p_restricted),
    format_fixed(result$auc, 2),
    with_p(result$p_global)
  )
}

# The marker's informative range, from and to.
kept_range <- function(fit) {
  if (fit$result$part == "low") c(-Inf, fit_cut(fit)) else c(fit_cut(fit), Inf)
}

shade <- function(fit, x, y) {
  ggplot2::annotate(
    "rect",
    xmin = x[1],
    xmax = x[2],
    ymin = y[1],
    ymax = y[2],
    fill = part_colours[[fit$result$part]],
    alpha = 0.18
  )
}

optimum_line <- function(fit, line, ...) {
  if (fit$result$part != "all") line(..., linetype = "dashed", colour = "grey25")
}

thinned <- function(candidates) {
  rows <- c(thin_curve(candidates$fpr + candidates$tpr), which(candidates$optimum))
  candidates[sort(unique(rows)), ]
}

panel_density <- function(fit, candidates) {
  rows <- fit_rows(fit)
  plot_classes(
    fit$values[rows],
    fit$samples$labels[rows],
    fit$result$marker,
    fit_scale(fit),
    fit$outcome
  ) +
    shade(fit, kept_range(fit), c(-Inf, Inf)) +
    optimum_line(fit, ggplot2::geom_vline, xintercept = fit_cut(fit))
}

panel_roc <- function(fit, candidates) {
  best <- candidates[candidates$optimum, ]
  cuts <- thinned(candidates[candidates$part == "high", ])
  curve <- as_table(fpr = c(0, sort(cuts$fpr), 1), tpr = c(0, sort(cuts$tpr), 1))
  starts_curve <- (best$part != "low") == (fit$settings$direction == "higher")
  corner <- if (starts_curve) 0 else 1
  roc_canvas() +
    shade(fit, sort(c(corner, best$fpr)), sort(c(corner, best$tpr))) +
    ggplot2::geom_path(ggplot2::aes(.data$fpr, .data$tpr), curve) +
    optimum_line(fit, ggplot2::geom_vline, xintercept = best$fpr)
}

fpr_axis <- function() ggplot2::scale_x_continuous("False positive rate", limits = c(0, 1))

panel_marker <- function(fit, candidates) {
  cuts <- thinned(candidates[candidates$part == "high" & is.finite(candidates$threshold), ])
  ggplot2::ggplot(cuts, ggplot2::aes(.data$fpr, .data$threshold)) +
    shade(fit, c(0, 1), kept_range(fit)) +
    (if (nrow(cuts) > 10) ggplot2::geom_path() else ggplot2::geom_point()) +
    optimum_line(fit, ggplot2::geom_vline, xintercept = candidates$fpr[candidates$optimum]) +
    fpr_axis() +
    marker_axis(ggplot2::scale_y_continuous, fit$result$marker, fit_scale(fit)) +
    plot_theme()
}

panel_rzauc <- function(fit, candidates) {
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
    ggplot2::geom_hline(yintercept = 0, colour = "grey70") +
    (if (nrow(curves) > 2) ggplot2::geom_path(ggplot2::aes(colour = .data$part))) +
    optimum_line(fit, ggplot2::geom_vline, xintercept = best$fpr) +
    ggplot2::geom_point(data = best, size = 2) +
    fpr_axis() +
    part_scale("colour") +
    ggplot2::labs(y = "rzAUC") +
    plot_theme()
}

panel_null <- function(fit) {
  if (nrow(fit$null) == 0) {
    fail("argument", "This fit has no relabellings to plot.", "Fit it with `n_perm` above 0.")
  }
  observed <- as_table(zauc = fit$zauc, rzauc = fit$result$rzauc)
  kinds <- c(count_of(nrow(fit$null), "relabelling"), "Observed")
  ggplot2::ggplot(mapping = ggplot2::aes(.data$zauc, .data$rzauc)) +
    ggplot2::geom_point(ggplot2::aes(colour = kinds[1]), fit$null, alpha = 0.35, size = 0.9) +
    ggplot2::geom_hline(
      yintercept = c(-1, 1) * observed$rzauc,
      linetype = "dashed",
      colour = "grey25"
    ) +
    ggplot2::geom_vline(
      xintercept = c(-1, 1) * observed$zauc,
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
      caption = "Each p-value is the share of relabellings on or beyond its pair of dashed lines."
    ) +
    plot_theme()
}
