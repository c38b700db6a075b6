#' Calibration and net benefit
#'
#' The AUC says whether a model puts patients in the right order. Calibration says whether its risks
#' are true, and net benefit whether acting on them does more good than harm.
#'
#' `tidy()` and `autoplot()` give both, with the types `"calibration"` and `"benefit"`. They take a
#' panel from [rroc_panel()] or a model from [roc_fit()], whose held-out risks they judge, and the
#' validation of either. They also take a [roc_fit()] whose marker is a risk from 0 to 1. All
#' figures follow the design's weights, and allow for censoring and for repeated samples.
#'
#' @section Calibration:
#' The `"intercept"` is what the log odds lack on average: above 0, the risks are too low. The
#' `"slope"` is that of the outcome on the log odds: below 1, the risks are too extreme. The
#' `"brier"` score is the mean squared error of the risks. The `"observed"` rows give the share of
#' cases in up to 10 groups of equal size, beside their mean `predicted` risk.
#'
#' @section Net benefit:
#' Someone who would treat from a risk of \eqn{p} on accepts \eqn{(1 - p)/p} false alarms for each
#' case found. The net benefit is the cases found, less the false alarms times \eqn{p/(1 - p)}, for
#' each patient (Vickers and Elkin 2006). A model is of use at the thresholds where it beats both
#' treating everyone and treating nobody, whose benefit is 0.
#'
#' @section A case-control study:
#' Give the `prevalence` where the model will be used. The classes are weighted to it, and a model's
#' risks are moved from its own study's share of cases to that one, as `predict()` moves them. A
#' marker that is a risk from elsewhere is taken as it is.
#'
#' @param x,object A result of [roc_validate()] or [rroc_validate()] for a model or a panel.
#' @param type `"calibration"` or `"benefit"`. For `tidy()` also `"performance"`, the validation's
#'   own table, or `"folds"`; and for `autoplot()` also `"curve"`.
#' @param prevalence The share of cases where the model will be used; a number between 0 and 1. The
#'   default is the one given to the validation, or else the sample's.
#' @param threshold For `"benefit"`, the risks from which one would treat; numbers between 0 and 1.
#'   The default is 0.01, 0.02 and so on, or finer ones for a rare disease.
#' @param ... Must be empty.
#' @return `tidy()` gives a tibble with `estimate`, `std.error`, `conf.low` and `conf.high`: for
#'   each `term` of calibration, or for each `threshold` and `strategy` (`"model"` or
#'   `"treat all"`). `autoplot()` gives a ggplot.
#' @references Vickers AJ, Elkin EB (2006). Decision curve analysis. *Medical Decision Making* 26,
#'   565-574.
#' @name rocrange-risks
#' @order 1
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' set.seed(1)
#' fit <- roc_fit(glm(type ~ glu + bmi + age, binomial, MASS::Pima.tr))
#' tidy(fit, "calibration")
#' validation <- roc_validate(fit, MASS::Pima.te)
#' autoplot(validation, "calibration")
#' autoplot(validation, "benefit", prevalence = 0.1)
NULL

risk_types <- c("calibration", "benefit")

#' @rdname rocrange-risks
#' @export
tidy.roc_validation <- function(x, type = "performance", ..., prevalence = NULL, threshold = NULL) {
  if (!check_choice(type, c("performance", "folds", risk_types)) %in% risk_types) {
    check_unused(c("prevalence", "threshold"), "%s is for calibration or net benefit.")
    table <- tidy_table(x, ...)
    return(
      if (type == "folds") validated_folds(x, "roc_validate", c("marker", "criterion")) else table
    )
  }
  check_tidy_dots(..., level = level_of(x))
  risk_table(validated_risks(x), type, prevalence, threshold, level_of(x))
}

validated_risks <- function(x) {
  x <- read_saved(x)
  cells <- analysis_of(x, "roc_validate")$risks %||%
    fail("argument", "This is for the validation of a model or a panel, which gives risks.")
  Filter(function(cell) any(is_of_outcome(x, cell$outcome)), cells)
}

# What a validation keeps of a model's cell: the risks of its cohort, or else the held-out ones.
risk_cell <- function(cell, controls, settings) {
  kept <- cell[c("outcome", "samples", "settings")]

  kept$settings[c("conf_level", "prevalence")] <- settings[c("conf_level", "prevalence")]
  risks <- cell$markers$values
  cohort <- cell$cohort
  if (!is.null(cohort)) {
    batch <- suppressMessages(cohort_batch(cell, controls))
    if (length(batch$absent) > 0) {
      fail("marker", sprintf("`newdata` has no value of %s.", list_some(quote_name(batch$absent))))
    }
    risks <- batch$values
    kept$samples <- cohort$samples
  }
  kept$learnt_share <- learnt_shares(cell, 1, if (!is.null(cohort)) batch)
  with_markers(kept, rlang::set_names(risks, cell$markers$name))
}

# The share of cases that the risks were learnt at, if that was in this study. Where each stratum
# has a constant of its own, that is a share for each row of the batch, or else of the cell.
learnt_shares <- function(cell, j, batch = NULL) {
  if (!is.null(cell$learnt_share) || !has_folds(cell)) {
    return(cell$learnt_share)
  }
  shares <- cell$markers$model$shares
  if (is.null(shares)) {
    return(cpp_share_of_cases(marker_values(cell$markers, j), cell$samples))
  }
  shares[pmin((batch$strata %||% cell$samples$strata) + 1, length(shares))]
}

at_prevalence <- function(risks, shares, prevalence) {
  if (is.null(prevalence) || is.null(shares)) {
    return(risks)
  }
  stats::plogis(stats::qlogis(risks) + stats::qlogis(prevalence) - stats::qlogis(shares))
}

# For the core.
judged_risks <- function(cell, j, prevalence, conf_level) {
  risks <- as.double(marker_values(cell$markers, j))
  is_plain <- is.null(cell$markers$scale[[j]]) && !cell$markers$lower[j]
  if (!is_plain || any(risks < 0 | risks > 1, na.rm = TRUE)) {
    fail(
      "marker",
      sprintf("%s is no risk from 0 to 1.", quote_name(cell$markers$name[j])),
      "Calibration and net benefit need a glm(), a panel, or a marker that is a predicted risk."
    )
  }
  prevalence <- prevalence %||% Find(is.finite, cell$settings$prevalence)
  check_share(prevalence %||% 0.5, "prevalence")
  shares <- if (!is.null(prevalence)) learnt_shares(cell, j)
  if (length(unique(if (length(shares) > 1) shares[in_use(cell$samples)])) > 1) {
    fail(
      "argument",
      "Each stratum has its own share of cases, so one `prevalence` cannot be judged for all.",
      "Validate the panel on data that are grouped by the strata."
    )
  }
  list(
    risks = at_prevalence(risks, shares, prevalence),
    samples = cell$samples,
    prevalence = prevalence %||% NA_real_,
    conf_level = conf_level
  )
}

risk_table <- function(cells, type, prevalence, threshold, conf_level) {
  if (type == "calibration" && !is.null(threshold)) {
    fail("argument", "`threshold` is for net benefit.")
  }
  stack_markers(cells, function(cell, j) {
    judged <- judged_risks(cell, j, prevalence, conf_level)
    if (type == "benefit") benefit_table(judged, threshold) else calibration_table(judged)
  })
}

calibration_table <- function(judged) {
  found <- cpp_calibration(judged)
  if (anyNA(found$estimate[1:2])) {
    tell(
      "calibration",
      "There is no slope if the risks are all alike, separate the classes, or are wrongly 0 or 1."
    )
  }
  terms <- c("intercept", "slope", "brier", rep("observed", length(found$estimate) - 3))
  do.call(as_table, c(list(term = terms), found["predicted"], found[names(found) != "predicted"]))
}

benefit_table <- function(judged, threshold = NULL) {
  share <- Find(is.finite, judged$prevalence) %||% cpp_share_of_cases(judged$risks, judged$samples)
  threshold <- threshold %||% (1:99 / 100 * min(1, 10^ceiling(log10(5 * share))))
  if (
    !is.numeric(threshold) || length(threshold) == 0 || !isTRUE(all(abs(threshold - 0.5) < 0.5))
  ) {
    fail_argument("threshold", "risks between 0 and 1", threshold)
  }
  of_strategy <- function(strategy) {
    found <- cpp_net_benefit(judged, threshold, strategy == "treat all")
    about <- list(strategy = rep(strategy, length(threshold)), threshold = threshold)
    do.call(as_table, c(about, found))
  }
  stack_tables(lapply(c("model", "treat all"), of_strategy))
}
