#' Validate a cut-off
#'
#' Says what a cut-off achieves on samples that had no part in choosing it. With `newdata`, the
#' cut-off is chosen on the fit's samples, locked, and applied to the new cohort. Without, the
#' choice is repeated in stratified cross-validation, which removes its optimism.
#'
#' The cut-off is the best by Youden's index unless you give a criterion, as in [roc_cutoff()]. Of
#' equally good ones, the middle one serves. The folds and their intervals are those of
#' [rroc_validate()]. A validation follows the design of its fit, so `newdata` needs the same
#' columns.
#'
#' @inheritParams roc_cutoff
#' @inheritParams rroc_validate
#' @param threshold With `newdata`, the cut-offs to apply: thresholds, or rows of [roc_cutoff()].
#' @param weights,weight_type The weights of `newdata`, as in [roc_fit()]. If the fit has weights
#'   you must give them, or say `weights = NULL`.
#' @return A tibble of class `roc_validation` with the columns of [roc_cutoff()], for the new or the
#'   held-out samples. It adds Youden's index, as `youden`; what the cut-off achieved where it was
#'   chosen, as `sensitivity_apparent`, `specificity_apparent` and `youden_apparent`; `n_dropped`;
#'   and with `newdata`, the marker's `auc` there. By resampling, counts are means over the repeats.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' roc_validate(fit, MASS::Pima.te)
#' set.seed(1)
#' roc_validate(fit, sensitivity = 0.9)
roc_validate <- function(
  fit,
  newdata = NULL,
  ...,
  sensitivity = NULL,
  specificity = NULL,
  costs = NULL,
  threshold = NULL,
  prevalence = NULL,
  conf_level = NULL,
  marker = NULL,
  n_folds = 5,
  n_repeats = 10,
  weights = NULL,
  weight_type = NULL
) {
  check_no_dots(...)
  fit <- check_roc_fit(fit)
  criteria <- roc_criteria(sensitivity, specificity, costs, threshold, prevalence)
  if (is.null(newdata) && !(is.null(threshold) && missing(weights))) {
    fail(
      "argument",
      "`threshold` and `weights` need `newdata`: resampling repeats the choice of a cut-off.",
      paste(
        "Give its criterion, such as `sensitivity = 0.9`. A threshold",
        "fixed in advance needs only roc_cutoff()."
      )
    )
  }
  first <- fits_of(fit)[[1]]
  if (!is.null(newdata) && missing(weights) && is_weighted(first)) {
    fail(
      "weights",
      "The fit has weights.",
      "Give those of `newdata` as `weights`, or say `weights = NULL`."
    )
  }
  weights <- read_extras(rlang::enquos(weights = weights), newdata)
  settings <- list(
    resampled = is.null(newdata),
    is_weighted = if (is.null(newdata)) {
      !are_counted(first)
    } else {
      length(weights) > 0 || !is.null(first$outcome$horizon)
    },
    prevalence = criteria$prevalence,
    conf_level = fit_level(fit, conf_level),
    n_folds = if (is.null(newdata)) check_count(n_folds, 2, 100) else 1L,
    n_repeats = check_count(n_repeats, 1, 1000)
  )
  validate_fit <- function(each) {
    cohort <- if (!is.null(newdata)) new_cohort(each, newdata, weights, weight_type)
    chosen <- fit_markers(
      each,
      marker %||% if (is.data.frame(threshold)) unique(threshold[["marker"]])
    )
    note_reversed(each$markers$name[chosen], each$result$auc[chosen])
    with_group(
      vctrs::vec_rbind(!!!lapply(chosen, validate_marker, each, criteria, cohort, settings)),
      each$outcome
    )
  }
  tables <- lapply(fits_of(fit), function(each) in_group(each$outcome, validate_fit(each)))
  new_result_table(
    vctrs::vec_rbind(!!!tables),
    "roc_validation",
    outcomes = lapply(fits_of(fit), `[[`, "outcome"),
    settings = settings
  )
}

is_weighted <- function(fit) !is.null(fit$data$samples$weights) && !is_model_fit(fit)

new_cohort <- function(fit, newdata, weights, weight_type) {
  samples <- read_new_samples(fit$outcome, newdata, length(weights) > 0)
  check_has_classes(samples, fit$outcome)
  check_extra_rows(weights, length(samples$labels))
  samples <- leave_out(samples, is_blank(weights$weights$values))
  list(
    data = newdata,
    samples = add_weights(samples, weights$weights$values, weight_type, TRUE),
    in_group = rep_len(in_new_group(fit$outcome, newdata), length(samples$labels))
  )
}

validate_marker <- function(j, fit, criteria, cohort, settings) {
  criteria <- locked_criteria(fit, j, criteria)
  data <- roc_subset(fit$data, j)
  locked <- one_each(cpp_roc_cutoffs(data, criteria))
  trial <- if (is.null(cohort)) {
    try_in_folds(fit, j, criteria, settings)
  } else {
    try_on_cohort(fit, j, locked$threshold, criteria, cohort)
  }
  found <- cpp_assess(
    trial$tests,
    trial$samples,
    settings$n_folds,
    settings$prevalence,
    settings$conf_level
  )
  n <- length(locked$threshold)
  of_cutoffs <- function(columns) lapply(columns, `[`, seq_len(n))
  measures <- c(found$measures, found[c("youden", if (!is.null(cohort)) "auc")])
  apparent <- estimate_columns(cpp_roc_measures(data, locked, NA_real_, settings$conf_level))
  columns <- c(
    cutoff_columns(fit, j, criteria, locked),
    of_cutoffs(c(found$counts[c("tp", "fp", "tn", "fn")], estimate_columns(measures))),
    list(
      sensitivity_apparent = apparent$sensitivity,
      specificity_apparent = apparent$specificity,
      youden_apparent = apparent$sensitivity + apparent$specificity - 1,
      n_dropped = rep(trial$n_dropped, n)
    ),
    of_cutoffs(limit_columns(measures)),
    if (has_grey_zone(criteria)) grey_columns(found, 3)
  )
  do.call(as_table, columns)
}

# With thresholds in the marker's numbers. Rows of roc_cutoff() keep their labels and their zone.
locked_criteria <- function(fit, j, criteria) {
  rows <- criteria$values
  if (!is.data.frame(rows)) {
    return(criteria_for(criteria, fit, j))
  }
  grey <- grey_thresholds(fit, j, rows)
  locked <- roc_criteria(threshold = grey %||% given_thresholds(fit, j, rows))
  rows <- own_rows(fit, j, rows)
  locked$is_grey <- !is.null(grey)
  locked$labels <- rows[["criterion"]][
    if (locked$is_grey) match(grey_roles, rows$role) else TRUE
  ] %||%
    locked$labels
  locked
}

one_each <- function(cutoffs) {
  kept <- vapply(split(seq_along(cutoffs$criterion), cutoffs$criterion), middle_of, 0L)
  lapply(cutoffs, `[`, kept)
}

# For the core: the calls of each cut-off, and then those of a grey zone.
new_test <- function(values, scores, cuts, lower, criteria) {
  rules <- c(as.list(cuts), if (has_grey_zone(criteria)) list(cuts))
  list(
    values = rep(list(values), length(rules)),
    lower = rep(lower, length(rules)),
    calls = lapply(rules, call_samples, values = scores, lower = lower)
  )
}

cutoff_scores <- function(fit, j, training, reference, values, scored) {
  if (!rescaled(fit$outcome)[["cutoff"]]) {
    return(values)
  }
  design_scores(list(training), reference, "cutoff", fit$data$lower[j], list(values), scored)[[1]]
}

try_on_cohort <- function(fit, j, cuts, criteria, cohort) {
  values <- new_values(fit, j, cohort$data)
  scores <- cutoff_scores(
    fit,
    j,
    marker_values(fit$data, j),
    fit$data$samples,
    values,
    cohort$samples
  )
  list(
    tests = list(new_test(values, scores, cuts, fit$data$lower[j], criteria)),
    samples = cohort$samples,
    n_dropped = sum(cohort$in_group) - sum(in_use(cohort$samples) & !is.na(values))
  )
}

try_in_folds <- function(fit, j, criteria, settings) {
  values <- marker_values(fit$data, j)
  samples <- leave_out(fit$data$samples, is.na(values))
  if (!is.null(samples$weights) && samples$are_counts) {
    rows <- counted_rows(samples$weights)
    values <- values[rows]
    samples <- with_fields(take_samples(samples, rows), weights = NULL)
  } else if (is_weighted(fit)) {
    # The folds' intervals read a weight as a number of samples.
    samples$weights <- samples$weights / mean(samples$weights[in_use(samples)])
  }
  check_enough_for_folds(list(values), fit$markers$name[j], samples, settings$n_folds)
  lower <- fit$data$lower[j]
  try_fold <- function(held_out) {
    training <- leave_out(samples, held_out)
    found <- cpp_roc_cutoffs(
      list(values = list(values), lower = lower, samples = training),
      criteria
    )
    scores <- cutoff_scores(fit, j, values, training, values, samples)
    new_test(values, replace(scores, -held_out, NA), one_each(found)$threshold, lower, criteria)
  }
  folds <- deal_folds(samples, settings$n_folds, settings$n_repeats)
  list(
    tests = lapply(held_out_rows(folds), try_fold),
    samples = samples,
    n_dropped = fit$result$n_dropped[j]
  )
}
