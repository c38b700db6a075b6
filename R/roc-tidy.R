#' @rdname roc_fit
#' @export
glance.roc_fit <- function(x, type = "auc", ...) {
  check_no_dots(...)
  x <- read_saved(x)
  switch(
    check_choice(type, c("auc", "precision", "mean")),
    auc = x$result,
    precision = for_each_marker(x, function(j) precision_summary(x, j)),
    mean = mean_tables(x, "auc")
  )
}

#' @rdname roc_fit
#' @param type For `tidy()`, `"curve"`, `"strata"`, `"precision"` or `"mean"`. For `glance()`,
#'   `"auc"`, `"precision"` or `"mean"`.
#' @param threshold For `"strata"`, one threshold or a row of [roc_cutoff()]. The default is the
#'   best by Youden's index.
#' @param conf.int,conf.level As in broom: `TRUE` adds the intervals of `tpr` and `fpr` at each
#'   threshold of the curve, at this level or else the fit's.
#' @export
tidy.roc_fit <- function(
  x,
  type = "curve",
  ...,
  threshold = NULL,
  conf.int = FALSE, # nolint: object_name_linter.
  conf.level = NULL # nolint: object_name_linter.
) {
  check_no_dots(...)
  x <- read_saved(x)
  check_choice(type, c("curve", "strata", "precision", "mean"))
  level <- fit_level(x, conf.level)
  if (type == "mean" || (type == "curve" && is_model_fit(x))) {
    return(mean_tables(x, "band", level))
  }
  for_each_marker(x, function(j) {
    switch(
      type,
      curve = curve_table(x, j, if (check_flag(conf.int)) level),
      strata = cutoff_by_stratum(x, j, threshold),
      precision = precision_curve(x, j)
    )
  })
}

#' @export
glance.roc_fits <- function(x, type = "auc", ...) {
  check_no_dots(...)
  if (identical(type, "mean")) mean_tables(read_saved(x), "auc") else NextMethod()
}

#' @export
tidy.roc_fits <- function(x, type = "curve", ...) {
  if (!identical(type, "mean")) {
    return(NextMethod())
  }
  check_tidy_dots(..., level = fit_level(x))
  mean_tables(read_saved(x), "band")
}

for_each_marker <- function(fit, table_of) {
  tables <- lapply(fit_markers(fit), function(j) {
    with_group(table_of(j), list(group = list(marker = fit$markers$name[j])))
  })
  with_group(vctrs::vec_rbind(!!!tables), fit$outcome)
}

curve_table <- function(fit, j, conf_level = NULL) {
  curve <- cpp_roc_curve(roc_subset(fit$data, j))
  n_pos <- curve$tp[length(curve$tp)]
  n_neg <- curve$fp[length(curve$fp)]
  table <- as_table(
    threshold = report_cutoffs(curve$threshold, fit, j),
    tp = curve$tp,
    fp = curve$fp,
    tn = n_neg - curve$fp,
    fn = n_pos - curve$tp,
    tpr = curve$tp / n_pos,
    fpr = curve$fp / n_neg
  )
  if (!is.null(conf_level)) {
    found <- cpp_roc_measures(
      roc_subset(fit$data, j),
      c(curve, table[c("tn", "fn")]),
      NA_real_,
      conf_level
    )
    table[c("tpr_low", "tpr_high")] <- found$sensitivity[c("conf.low", "conf.high")]
    table[c("fpr_low", "fpr_high")] <- list(
      1 - found$specificity$conf.high,
      1 - found$specificity$conf.low
    )
  }
  table
}

cutoff_by_stratum <- function(fit, j, threshold) {
  values <- marker_values(fit$data, j)
  lower <- fit$data$lower[j]
  table <- strata_table(fit$outcome, values, fit$data$samples, lower)
  cut <- one_threshold(fit, j, threshold)
  cuts <- in_each_stratum(cut, "cutoff", fit$outcome, values, fit$data$samples, lower)
  table$threshold <- report_thresholds(cuts, fit$markers$scale[[j]], lower)
  table
}

#' @rdname roc_fit
#' @param object A fit.
#' @param parm Names of markers; all by default.
#' @param level The confidence level; the fit's by default.
#' @export
confint.roc_fit <- function(object, parm = NULL, level = object$settings$conf_level, ...) {
  check_no_dots(...)
  object <- read_saved(object)
  chosen <- fit_markers(object, parm)
  is_wald <- object$settings$interval == "wald"
  if (is_model_fit(object)) {
    limits <- cpp_auc_interval(
      object$result$auc,
      object$result$std.error,
      is_wald,
      check_share(level)
    )
    return(limits_matrix(limits, object$markers$name, level))
  }
  auc <- cpp_roc_summary(
    roc_subset(object$data, chosen),
    is_wald,
    check_share(level),
    quiet_runner(1)
  )$auc
  limits_matrix(auc, object$markers$name[chosen], level)
}
