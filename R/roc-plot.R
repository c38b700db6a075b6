#' Plot ROC curves
#'
#' @param object,x A fit from [roc_fit()]; or a result of [roc_boot()], which adds its band.
#' @param type `"curve"`, which overlays markers and groups; `"density"` for one marker's
#'   distribution in each class; `"precision"` for precision against recall; `"strata"` for each
#'   stratum's or left-out cohort's AUC beside the pooled one; or `"time"` for the
#'   AUC at each `horizon` of a censored outcome. The curve of a model or of `folds` is the mean
#'   one, which `"mean"` draws too. For `"calibration"` and `"benefit"`, see [rocrange-risks].
#' @param prevalence For those two, the share of cases in practice; a number between 0 and 1.
#' @param fpr,tpr The ranges of an area to shade, as in [roc_area()].
#' @param scale The scale of that area in the legend, as in [roc_area()].
#' @param threshold Cut-offs to mark: thresholds, rows of [roc_cutoff()], or `TRUE` for the best by
#'   Youden's index. The two rows of a grey zone draw it in grey.
#' @param marker Names of the markers to draw. Of more than 8 curves, those of the 8 AUCs furthest
#'   from 0.5 are drawn. With groups, each of the best 8 markers then gets a panel instead.
#' @param ... For `plot()`, passed to `autoplot()`; otherwise empty.
#' @return A ggplot.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu + bmi + age, MASS::Pima.tr, positive = "Yes")
#' autoplot(fit)
#' autoplot(fit, marker = "glu", fpr = c(0, 0.4), tpr = c(0.5, 1), threshold = TRUE)
#' autoplot(fit, "density", marker = "glu", threshold = 140)
autoplot.roc_fit <- function(
  object,
  type = "curve",
  ...,
  fpr = c(0, 1),
  tpr = c(0, 1),
  scale = "raw",
  threshold = NULL,
  prevalence = NULL,
  marker = NULL
) {
  check_no_dots(...)
  type <- check_choice(type %||% "curve", roc_plot_types)
  cells <- if (type == "mean") folded_cells(object) else cells_of(object)
  unused <- c(
    if (!type %in% c("curve", "mean")) c("fpr", "tpr", "scale"),
    if (type %in% c("precision", "time", "strata")) "threshold",
    if (!type %in% risk_types) "prevalence"
  )
  check_unused(unused, "This `type` of plot takes no %s.")
  density <- function(cell) plot_roc_density(cell, one_fit_marker(cell, marker), threshold)
  switch(
    type,
    precision = plot_precision(cells, marker),
    density = stack_plots(
      lapply(cells, density),
      group_labels(cells),
      density_title(cells[[1]], marker)
    ),
    time = plot_over_time(cells, marker),
    strata = plot_strata(cells, marker),
    calibration = ,
    benefit = plot_risks(cells, type, prevalence, threshold, marker),
    plot_curves(cells, marker, area_scope(fpr, tpr, scale), threshold)
  )
}

roc_plot_types <- c(
  "curve",
  "density",
  "precision",
  "mean",
  "time",
  "strata",
  "calibration",
  "benefit"
)

#' @rdname autoplot.roc_fit
#' @export
autoplot.roc_boot <- function(object, ..., threshold = NULL, marker = NULL) {
  check_no_dots(...)
  object <- read_saved(object)
  analysis <- analysis_of(object, "roc_boot")
  plot_curves(cells_of(analysis$fit), marker, analysis$settings$scope, threshold, object)
}

#' @rdname autoplot.roc_fit
#' @export
plot.roc_fit <- function(x, ...) draw_autoplot(x, ...)

#' @rdname autoplot.roc_fit
#' @export
plot.roc_boot <- function(x, ...) draw_autoplot(x, ...)

density_title <- function(cell, marker) {
  marker_title(cell$markers$name[one_fit_marker(cell, marker)], cell$outcome$name)
}

plot_roc_density <- function(cell, j, threshold) {
  scorer <- new_scorer(cell, j)
  values <- score(scorer, "cutoff", own_batch(scorer), cell$markers$lower[j])[[1]]
  weights <- cpp_balanced_weights(marker_values(cell$markers, j), cell$samples)
  used <- which(!is.na(values) & !is.na(cell$samples$labels) & weights > 0)
  name <- cell$markers$name[j]
  cutoffs <- marked_cutoffs(cell, j, threshold)
  plot_classes(
    values[used],
    cell$samples$labels[used],
    if (rescaled(cell$outcome)[["cutoff"]]) "Quantile among comparable controls" else name,
    rule_scales(cell, "cutoff", j)[[1]],
    cell$outcome,
    weights[used],
    along = values
  ) +
    (if (any(cutoffs$is_grey)) {
      ggplot2::annotate(
        "rect",
        xmin = min(cutoffs$threshold),
        xmax = max(cutoffs$threshold),
        ymin = -Inf,
        ymax = Inf,
        alpha = 0.15
      )
    }) +
    ggplot2::geom_vline(
      xintercept = cutoffs$threshold[is.finite(cutoffs$threshold)],
      linetype = "dashed",
      colour = "grey25"
    ) +
    ggplot2::labs(
      caption = if (any(cutoffs$is_grey)) "Shaded: the grey zone." else ggplot2::waiver(),
      title = marker_title(name, describe_outcome(cell$outcome)),
      subtitle = if (nrow(cutoffs) %in% 1:3) {
        paste(
          collapse = "\n",
          sprintf(
            "%s %s: sensitivity %s, specificity %s.",
            if (any(cutoffs$is_grey)) c("Ruled out unless", "Ruled in if") else "Positive if",
            cutoffs$rule,
            format_fixed(cutoffs$tpr, 2),
            format_fixed(1 - cutoffs$fpr, 2)
          )
        )
      }
    )
}

plot_over_time <- function(cells, marker) {
  if (is.null(cells[[1]]$outcome$horizon)) {
    fail("argument", "The AUC over time needs a `Surv()` outcome, with several times as `horizon`.")
  }
  rows <- vctrs::vec_rbind(
    !!!lapply(cells, function(cell) {
      rows <- cell$result[fit_markers(cell, marker), ]
      others <- cell$outcome$group[names(cell$outcome$group) != "horizon"]
      rows$key <- paste0(
        shorten(rows$marker, 40),
        if (length(others) > 0) paste0(", ", describe_group(others))
      )
      rows
    })
  )
  keys <- unique(rows$key)
  if (length(keys) > 8) {
    fail_limit("A plot over time", 8, length(keys), "curves", "Choose some with `marker`.")
  }
  ggplot2::ggplot(rows, ggplot2::aes(.data$horizon, .data$auc, colour = .data$key)) +
    ggplot2::geom_hline(yintercept = 0.5, colour = "grey70", linetype = "dotted") +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high, fill = .data$key),
      colour = NA,
      alpha = 0.15,
      na.rm = TRUE
    ) +
    (if (length(unique(rows$horizon)) > 1) ggplot2::geom_line(ggplot2::aes(linetype = .data$key))) +
    ggplot2::geom_point() +
    series_scales(NULL, keys) +
    ggplot2::labs(
      title = wrap_text(as_shown(cells[[1]]$outcome$name), 50),
      x = "Horizon",
      y = "AUC for an event by the horizon",
      caption = sprintf("Bands: pointwise %g%% intervals.", 100 * cells[[1]]$settings$conf_level)
    ) +
    plot_theme()
}
