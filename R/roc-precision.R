# Precision and recall.

check_has_prevalence <- function(fit) {
  if (is_confounded(fit$data$samples)) {
    fail_design(
      "Precision and `strata` or `covariates`",
      "adjusting for them changes the share of cases, on which precision depends."
    )
  }
}

precision_curve <- function(fit, j) {
  check_has_prevalence(fit)
  curve <- cpp_roc_curve(roc_subset(fit$data, j))
  as_table(
    threshold = report_cutoffs(curve$threshold, fit, j),
    recall = curve$tp / curve$tp[length(curve$tp)],
    precision = curve$tp / (curve$tp + curve$fp)
  )[-1, ]
}

precision_summary <- function(fit, j) {
  precision <- precision_curve(fit, j)$precision
  found <- cpp_roc_precision(roc_subset(fit$data, j), fit$settings$conf_level)
  do.call(
    as_table,
    c(
      list(average_precision = found$estimate),
      found[-1],
      list(prevalence = precision[length(precision)])
    )
  )
}
