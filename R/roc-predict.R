#' Classify samples by a cut-off, or predict their risk
#'
#' @param object,x A fit from [roc_fit()], or a panel from [rroc_panel()].
#' @param type `"class"`, or for a model or a panel `"prob"`: the risk of being a case.
#' @param prevalence For a risk, the share of cases where the model is used, if that is not its own
#'   study's; a number between 0 and 1.
#' @param newdata A data frame or matrix with the marker, found by name; or a vector of its values.
#'   The default is the data of the fit. It also needs the columns of the fit's `strata`,
#'   `covariates` and `by`.
#' @param controls For samples that were measured on another scale, such as a new hospital's or a
#'   new run's: a data frame of 5 or more known controls from there, one in each row, with the
#'   markers and the design's columns. See [rocrange-design].
#' @param data Another name for `newdata`, as in broom.
#' @param threshold One threshold, a row of [roc_cutoff()], or its two rows of a grey zone. The
#'   default is the best by Youden's index; among several, the middle one.
#' @param marker The name of the marker to use, if the fit has several; a string.
#' @param ... Must be empty.
#' @return `predict()` gives a factor of the negative and the positive class, `NA` where the marker
#'   is missing. A grey zone is a third level, `"unclassifiable"`. `augment()` gives the data as a
#'   tibble, with that factor as `.pred_class`, and a panel's risk as `.pred_prob`.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' table(predict(fit, MASS::Pima.te), MASS::Pima.te$type)
#' augment(fit, MASS::Pima.te, threshold = roc_cutoff(fit, sensitivity = 0.9))
predict.roc_fit <- function(
  object,
  newdata = NULL,
  ...,
  type = "class",
  threshold = NULL,
  prevalence = NULL,
  marker = NULL,
  controls = NULL
) {
  check_no_dots(...)
  if (check_choice(type, c("class", "prob")) == "prob") {
    check_unused(c("threshold", "marker"), "%s is for `type = \"class\"`.")
    return(predict_risks(cells_of(object), newdata, controls, prevalence))
  }
  check_unused(
    "prevalence",
    "%s is for `type = \"prob\"`.",
    "For a class, give it to roc_cutoff()."
  )
  rule_of <- function(cell) {
    j <- predicting_marker(cell, threshold, marker)
    note_reversed(cell, j)
    cuts <- grey_thresholds(cell, j, threshold) %||% one_threshold(cell, j, threshold)
    c(cutoff_rule(cell, j, cuts[length(cuts)], cuts[1]), is_grey = length(cuts) == 2)
  }
  has_grey_zone <- function(rules) any(vapply(rules, `[[`, NA, "is_grey"))
  predict_cells(cells_of(object), rule_of, newdata, controls, has_grey_zone)
}

predict_risks <- function(cells, newdata, controls, prevalence) {
  check_supported("prediction", cells)
  if (is.null(cells[[1]]$markers$model)) {
    fail("argument", "A marker alone gives no risk.", "Fit it with glm() or rroc_panel().")
  }
  check_share(prevalence %||% 0.5, "prevalence")
  score_rows(lapply(cells, new_scorer, 1), newdata, controls, function(k, batch) {
    if (is.null(prevalence) && isTRUE(batch$has_new_strata)) {
      tell(
        "prevalence",
        "The share of cases in a new stratum is not known, so its risks assume the study's.",
        "Give its own as `prevalence`."
      )
    }
    shares <- if (!is.null(prevalence)) learnt_shares(cells[[k]], 1, batch)
    at_prevalence(batch$values[[1]], shares, prevalence)
  })
}

#' @rdname predict.roc_fit
#' @export
augment.roc_fit <- function(
  x,
  newdata = NULL,
  ...,
  data = NULL,
  threshold = NULL,
  prevalence = NULL,
  marker = NULL,
  controls = NULL
) {
  check_no_dots(...)
  newdata <- either_data(newdata, data)
  cells <- cells_of(x)
  calls <- stats::predict(x, newdata, threshold = threshold, marker = marker, controls = controls)
  risks <- if (has_rivals(x) || !is.null(prevalence)) {
    suppressWarnings(suppressMessages(predict_risks(cells, newdata, controls, prevalence)))
  }
  augment_cells(cells, predicting_marker(cells[[1]], threshold, marker), newdata, calls, risks)
}

predicting_marker <- function(cell, threshold, marker) {
  one_fit_marker(cell, marker %||% if (is.data.frame(threshold)) unique(threshold[["marker"]]))
}

# Of equally good cut-offs, the middle one serves.
middle_of <- function(x) x[(length(x) + 1) %/% 2]

one_threshold <- function(cell, j, threshold) {
  if (is.null(threshold)) {
    best <- find_cutoffs(cell, j, roc_criteria())$threshold
    middle <- middle_of(best)
    if (length(best) > 1) {
      tell(
        "cutoffs",
        sprintf(
          "%s cut-offs are equally good; using %s.",
          length(best),
          describe_cutoffs(cutoff_rule(cell, j, middle))
        ),
        "roc_cutoff() lists them, and `threshold` chooses."
      )
    }
    return(middle)
  }
  cuts <- given_thresholds(cell, j, threshold)
  if (length(cuts) != 1) {
    fail("argument", sprintf("Expected one threshold, not %s.", length(cuts)))
  }
  cuts
}

# `threshold` is values, or rows of roc_cutoff().
given_thresholds <- function(cell, j, threshold) {
  encode <- function(x) encode_cutoffs(x, cell, j)
  if (!is.data.frame(threshold)) {
    return(encode(threshold))
  }
  if (!all(c("marker", "threshold") %in% names(threshold))) {
    fail_argument("threshold", "numbers or rows of roc_cutoff()", threshold)
  }
  cuts <- own_rows(cell, j, threshold)$threshold
  replace(cuts, !is.na(cuts), if (!all(is.na(cuts))) encode(cuts[!is.na(cuts)]))
}

own_rows <- function(cell, j, cutoffs) {
  plain_table(cutoffs)[
    cutoffs$marker == cell$markers$name[j] & is_of_outcome(cutoffs, cell$outcome),
  ]
}

# The cut-offs to rule out and to rule in, if `threshold` has both; else NULL.
grey_thresholds <- function(cell, j, threshold) {
  roles <- if (is.data.frame(threshold) && "marker" %in% names(threshold)) {
    own_rows(cell, j, threshold)[["role"]]
  }
  if (length(roles) == 2 && setequal(roles, grey_roles)) {
    given_thresholds(cell, j, threshold)[match(grey_roles, roles)]
  }
}
