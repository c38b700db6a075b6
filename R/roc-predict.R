#' Classify samples by a cut-off
#'
#' @param object,x A fit from [roc_fit()].
#' @param newdata A data frame or matrix with the marker, found by name; or a vector of its values.
#'   The default is the data of the fit. It also needs the columns of the fit's `strata`,
#'   `covariates` and `by`.
#' @param threshold One threshold, or a row of [roc_cutoff()]. The default is the best by Youden's
#'   index; among several, the middle one.
#' @param marker The name of the marker to use, if the fit has several; a string.
#' @param ... Must be empty.
#' @return `predict()` gives a factor of the negative and the positive class, `NA` where the marker
#'   is missing. `augment()` gives the data as a tibble, with that factor as `.pred_class`.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' table(predict(fit, MASS::Pima.te), MASS::Pima.te$type)
#' augment(fit, MASS::Pima.te, threshold = roc_cutoff(fit, sensitivity = 0.9))
predict.roc_fit <- function(object, newdata = NULL, ..., threshold = NULL, marker = NULL) {
  check_no_dots(...)
  object <- read_saved(object)
  j <- predicting_marker(object, threshold, marker)
  cut <- one_threshold(object, j, threshold)
  values <- cutoff_values(object, j, newdata)
  is_positive <- if (object$data$lower[j]) values <= cut else values >= cut
  if (is.na(cut)) {
    is_positive[!is.na(values)] <- FALSE
  }
  class_factor(is_positive, object$outcome)
}

#' @rdname predict.roc_fit
#' @export
augment.roc_fit <- function(x, newdata = NULL, ..., threshold = NULL, marker = NULL) {
  check_no_dots(...)
  x <- read_saved(x)
  j <- predicting_marker(x, threshold, marker)
  specs <- marker_specs(x$markers, j)
  add_columns(
    newdata %||% fitted_data(specs, marker_values(x$data, j), x$outcome, x$data$samples$labels),
    specs,
    list(.pred_class = stats::predict(x, newdata, threshold = threshold, marker = marker))
  )
}

# The outcome and the one marker of a fit, as a table.
fitted_data <- function(specs, values, outcome, labels) {
  columns <- list(class_factor(labels, outcome), decode_marker(values, specs$scale[[1]]))
  tibble::new_tibble(rlang::set_names(columns, c(outcome$name, specs$name)), nrow = length(labels))
}

predicting_marker <- function(fit, threshold, marker) {
  one_fit_marker(fit, marker %||% if (is.data.frame(threshold)) unique(threshold[["marker"]]))
}

one_threshold <- function(fit, j, threshold) {
  if (is.null(threshold)) {
    best <- find_cutoffs(fit, j, roc_criteria())$threshold
    middle <- best[(length(best) + 1) %/% 2]
    if (length(best) > 1) {
      tell(
        "cutoffs",
        sprintf(
          "%s cut-offs are equally good; using %s.",
          length(best),
          describe_rules(fit, j, middle)
        ),
        "roc_cutoff() lists them, and `threshold` chooses."
      )
    }
    return(middle)
  }
  cuts <- given_thresholds(fit, j, threshold)
  if (length(cuts) != 1) {
    fail("argument", sprintf("Expected one threshold, not %s.", length(cuts)))
  }
  cuts
}

# `threshold` is values, or rows of roc_cutoff().
given_thresholds <- function(fit, j, threshold) {
  encode <- function(x) encode_cutoffs(x, fit, j)
  if (!is.data.frame(threshold)) {
    return(encode(threshold))
  }
  if (!all(c("marker", "threshold") %in% names(threshold))) {
    fail_argument("threshold", "numbers or rows of roc_cutoff()", threshold)
  }
  cuts <- threshold$threshold[
    threshold$marker == fit$markers$name[j] & is_of_outcome(threshold, fit$outcome)
  ]
  replace(cuts, !is.na(cuts), if (!all(is.na(cuts))) encode(cuts[!is.na(cuts)]))
}
