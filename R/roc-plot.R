#' Plot ROC curves
#'
#' @param object,x A fit from [roc_fit()]; or a result of [roc_boot()], which adds its band.
#' @param type `"curve"`, which overlays markers and groups; `"density"` for one marker's
#'   distribution in each class; `"precision"` for precision against recall; `"mean"` for the mean
#'   curve of folds, which is the default if the groups are called folds; or `"time"` for the AUC at
#'   each `horizon` of a censored outcome.
#' @param fpr,tpr The ranges of an area to shade, as in [roc_area()].
#' @param scale The scale of that area in the legend, as in [roc_area()].
#' @param threshold Cut-offs to mark: thresholds, rows of [roc_cutoff()], or `TRUE` for the best by
#'   Youden's index. The two rows of a grey zone draw it in grey.
#' @param marker Names of the markers to draw. Of more than 8 curves, those of the 8 AUCs furthest
#'   from 0.5 are drawn.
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
  type = NULL,
  ...,
  fpr = c(0, 1),
  tpr = c(0, 1),
  scale = "raw",
  threshold = NULL,
  marker = NULL
) {
  check_no_dots(...)
  object <- read_saved(object)
  density <- function(fit) plot_roc_density(fit, one_fit_marker(fit, marker), threshold)
  type <- type %||% if (are_folds(object)) "mean" else "curve"
  switch(
    check_choice(type, c("curve", "density", "precision", "mean", "time")),
    curve = plot_curves(object, marker, roc_region(fpr, tpr, scale), threshold),
    precision = plot_precision(object, marker),
    mean = plot_mean_curves(object, marker),
    density = stack_plots(lapply(fits_of(object), density)),
    time = plot_over_time(object, marker)
  )
}

#' @rdname autoplot.roc_fit
#' @export
autoplot.roc_boot <- function(object, ..., threshold = NULL, marker = NULL) {
  check_no_dots(...)
  object <- read_saved(object)
  analysis <- analysis_of(object, "roc_boot")
  plot_curves(analysis$fit, marker, analysis$settings$region, threshold, object)
}

#' @rdname autoplot.roc_fit
#' @export
plot.roc_fit <- function(x, ...) draw_autoplot(x, ...)

#' @rdname autoplot.roc_fit
#' @export
plot.roc_boot <- function(x, ...) draw_autoplot(x, ...)

plot_roc_density <- function(fit, j, threshold) {
  values <- cutoff_values(fit, j)
  weights <- cpp_balanced_weights(marker_values(fit$data, j), fit$data$samples)
  used <- which(!is.na(values) & !is.na(fit$data$samples$labels) & weights > 0)
  name <- fit$markers$name[j]
  cutoffs <- marked_cutoffs(fit, j, threshold)
  plot_classes(
    values[used],
    fit$data$samples$labels[used],
    if (rescaled(fit$outcome)[["cutoff"]]) "Quantile among comparable controls" else name,
    cutoff_scale(fit, j),
    fit$outcome,
    weights[used]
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
      title = marker_title(name, describe_outcome(fit$outcome)),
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
