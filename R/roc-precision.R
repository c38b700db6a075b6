# Precision and recall.

precision_curve <- function(cell, j) {
  check_supported("precision", list(cell))
  curve <- cpp_roc_curve(roc_data(cell, j))
  as_table(
    threshold = report_cutoffs(curve$threshold, cell, j),
    recall = curve$tp / curve$tp[length(curve$tp)],
    precision = curve$tp / (curve$tp + curve$fp)
  )[-1, ]
}

precision_summary <- function(cell, j) {
  precision <- precision_curve(cell, j)$precision
  found <- cpp_roc_precision(roc_data(cell, j), cell$settings$conf_level)
  columns <- c(list(average_precision = found$estimate), found[-1])
  do.call(as_table, c(columns, list(prevalence = precision[length(precision)])))
}
