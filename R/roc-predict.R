#' Classify samples by a cut-off
#'
#' @param object,x A fit from [roc_fit()].
#' @param newdata A data frame or matrix with the marker, found by name; or a vector of its values.
#'   The default is the data of the fit. It also needs the columns of the fit's `strata`,
#'   `covariates` and `by`.
#' @param data Another name for `newdata`, as in broom.
#' @param threshold One threshold, a row of [roc_cutoff()], or its two rows of a grey zone. The
#'   default is the best by Youden's index; among several, the middle one.
#' @param marker The name of the marker to use, if the fit has several; a string.
#' @param ... Must be empty.
#' @return `predict()` gives a factor of the negative and the positive class, `NA` where the marker
#'   is missing. A grey zone is a third level, `"unclassifiable"`. `augment()` gives the data as a
#'   tibble, with that factor as `.pred_class`.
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
  note_reversed(object$markers$name[j], object$result$auc[j])
  cuts <- grey_thresholds(object, j, threshold) %||% one_threshold(object, j, threshold)
  values <- if (is_model_fit(object) && is.null(newdata)) {
    as.vector(stats::fitted(object$model))
  } else {
    cutoff_values(object, j, newdata)
  }
  calls <- call_samples(values, cuts, object$data$lower[j])
  class_factor(calls - 1L, object$outcome, if (length(cuts) == 2) "unclassifiable")
}

#' @rdname predict.roc_fit
#' @export
augment.roc_fit <- function(x, newdata = NULL, ..., data = NULL, threshold = NULL, marker = NULL) {
  check_no_dots(...)
  x <- read_saved(x)
  newdata <- newdata %||% data
  j <- predicting_marker(x, threshold, marker)
  specs <- marker_specs(x$markers, j)
  calls <- stats::predict(x, newdata, threshold = threshold, marker = marker)
  if (is_model_fit(x) && is.null(newdata)) {
    newdata <- stats::model.frame(x$model)
    calls <- calls[
      !seq_along(calls) %in% if (inherits(x$model$na.action, "exclude")) x$model$na.action
    ]
  }
  add_columns(
    newdata %||% fitted_data(specs, marker_values(x$data, j), x$outcome, x$data$samples$labels),
    specs,
    list(.pred_class = calls)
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

# Of equally good cut-offs, the middle one serves.
middle_of <- function(x) x[(length(x) + 1) %/% 2]

one_threshold <- function(fit, j, threshold) {
  if (is.null(threshold)) {
    best <- find_cutoffs(fit, j, roc_criteria())$threshold
    middle <- middle_of(best)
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
  cuts <- own_rows(fit, j, threshold)$threshold
  replace(cuts, !is.na(cuts), if (!all(is.na(cuts))) encode(cuts[!is.na(cuts)]))
}

own_rows <- function(fit, j, cutoffs) {
  plain_table(cutoffs)[
    cutoffs$marker == fit$markers$name[j] & is_of_outcome(cutoffs, fit$outcome),
  ]
}

# The cut-offs to rule out and to rule in, if `threshold` has both; else NULL.
grey_thresholds <- function(fit, j, threshold) {
  roles <- if (is.data.frame(threshold) && "marker" %in% names(threshold)) {
    own_rows(fit, j, threshold)[["role"]]
  }
  if (length(roles) == 2 && setequal(roles, grey_roles)) {
    given_thresholds(fit, j, threshold)[match(grey_roles, roles)]
  }
}
