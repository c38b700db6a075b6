# The results under test-result-dependent sampling as tables for a manuscript.

#' @rdname rocrange-format
#' @export
format.tds_fit <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  rows <- glance(x)
  columns <- c(
    text_column("Marker", rows$marker),
    text_column("Method", tds_methods[[rows$method]]),
    size_columns(rows),
    estimate_column(c("AUC", "AUC"), rows$auc, rows$conf.low, rows$conf.high, 0.95)
  )
  manuscript_table(columns, digits, ...)
}

plan_columns <- function(x) {
  figure <- function(name, ...) number_column(c(name, plan_measures[[name]]), x[[name]], ...)
  c(
    text_column(c(NA, "Design"), x$design),
    count_column(c(NA, "Verified"), x$n),
    text_column(c("target", "Target"), target_names(x)),
    text_column(c("method", "Method"), x$method),
    number_column(c("truth", "True value"), x$truth),
    figure("bias", more = 1),
    figure("se", more = 1),
    figure("coverage"),
    figure("efficiency", 2),
    if (!is.null(x[["n_needed"]])) count_column(c("needed", "Number needed"), x$n_needed),
    if (any(x$n_failed > 0)) count_column(c("failed", NA), x$n_failed)
  )
}

#' @rdname rocrange-format
#' @export
format.tds_plan <- function(x, ..., digits = 2) format_result(x, plan_columns, digits, ...)

#' @rdname rocrange-format
#' @export
format.tds_check <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  columns <- c(
    text_column("Marker", x$marker),
    number_column("Binormal AUC", x$result$auc_binormal),
    number_column("Empirical AUC", x$result$auc_nonparametric),
    number_column("Largest gap between the curves", x$result$largest_gap)
  )
  manuscript_table(columns, digits, ...)
}

target_names <- function(rows) {
  names <- paste0(
    ifelse(is.na(rows$fpr), "AUC", sprintf("ROC(%g)", rows$fpr)),
    ifelse(is.na(rows$x), "", sprintf(", x = %g", rows$x))
  )
  factor(names, unique(names))
}

plan_measures <- c(
  se = "Standard error",
  bias = "Bias",
  mse = "Mean squared error",
  coverage = "Coverage",
  efficiency = "Efficiency"
)
