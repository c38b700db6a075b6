# The results under test-result-dependent sampling as tables for a manuscript.

#' @rdname rocrange-format
#' @export
format.tds_fit <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  rows <- glance(x)
  manuscript_table(
    list(Marker = rows$marker, Method = tds_methods[[rows$method]]),
    size_columns(rows),
    estimate_column("AUC", rows$auc, rows$conf.low, rows$conf.high, 0.95, digits)
  )
}

#' @rdname rocrange-format
#' @export
format.tds_plan <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  if (!is_whole_result(x)) {
    return(format(plain_table(x), ...))
  }
  figures <- c(truth = "True value", plan_measures[c("bias", "se", "coverage", "efficiency")])
  manuscript_table(
    list(
      Design = x$design,
      Verified = format_count(x$n),
      Target = target_names(x),
      Method = x$method
    ),
    rlang::set_names(
      Map(format_figure, plain_table(x)[names(figures)], digits + c(0, 1, 1, 0, 0)),
      figures
    ),
    if (!is.null(x[["n_needed"]])) list("Number needed" = format_count(x$n_needed))
  )
}

#' @rdname rocrange-format
#' @export
format.tds_check <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  rows <- x$result
  manuscript_table(
    list(Marker = x$marker),
    lapply(
      list(
        "Binormal AUC" = rows$auc_binormal,
        "Empirical AUC" = rows$auc_nonparametric,
        "Largest gap between the curves" = rows$largest_gap
      ),
      format_figure,
      digits
    )
  )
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
