#' The ROC curve and its AUC
#'
#' Fits the empirical ROC curve of one or several markers, with the AUC, its standard error and
#' interval, and a test against one half.
#'
#' @section Method:
#' A threshold calls `x >= threshold` positive, or `x <= threshold` if `direction = "lower"`. A tied
#' pair counts one half. The standard error is that of DeLong et al. (1988). The p-value is the
#' two-sided Mann-Whitney test's, corrected for ties, by the normal approximation; for an exact one
#' in a small sample, see `p_global` of [rroc_fit()]. With a variance of zero, as at an AUC of 1,
#' there is no interval.
#'
#' @section Weights:
#' Weights are of two types, with very different standard errors. With *counts*, a row with weight 3
#' is three samples. With *sampling* weights, such as inverse probabilities, each row is one sample,
#' and the scale of the weights does not matter. Weights that are not all whole are sampling
#' weights, and hardhat's `frequency_weights()` and `importance_weights()` say their type. For other
#' whole weights you must give `weight_type`.
#'
#' @section Study designs:
#' See [rocrange-design] for batches, matched sets, covariates, repeated samples, censoring and
#' subgroups. With strata alone, the p-value is the stratified Mann-Whitney test's. Under the other
#' designs, and with sampling weights, it is a Wald test of the AUC's logit.
#'
#' @section Models:
#' Give a logistic regression from [glm()] as `x`, for its cross-validated curve and AUC. The model
#' is refitted in each stratified fold, and predictions are compared only within a fold. The `auc`
#' is the mean of the folds', and `auc_apparent` is the flattering one of the fitted values. The
#' interval allows for the samples serving both to fit and to test. Give `subject` if patients
#' repeat, so that each stays in one fold. Cut-offs are on the predicted probability, and are chosen
#' on the held-out predictions. The folds cannot repeat a choice of predictors that you made on the
#' same data.
#'
#' For any other kind of model, give its held-out predictions as the marker, with `by = fold`.
#' `glance(fit, "mean")` and `tidy(fit, "mean")` then give the mean AUC and the mean curve, which
#' the printout and the plot show by themselves if the groups are called folds. Since each fold
#' helped to fit the others, their variance is taken as at least twice that of independent samples.
#'
#' @section Precision and recall:
#' Precision is the PPV, and recall the sensitivity. `tidy(fit, "precision")` gives their curve, and
#' `glance(fit, "precision")` the average precision: the mean, over the cases, of the PPV at each
#' one's own value. Both depend on the sample's share of cases, which is what a useless marker gets.
#'
#' @inheritParams rocrange-input
#' @param n_folds,n_repeats For a model, the folds of its cross-validation and the repeats; whole
#'   numbers.
#' @inheritParams rocrange-design
#' @param weights A column of the data or a numeric vector, with a weight for each row.
#' @param weight_type `"counts"` or `"sampling"`; see the section on weights.
#' @param conf_level The confidence level; a number between 0 and 1.
#' @param interval `"logit"` is symmetric in the AUC's logit and covers best in small samples.
#'   `"wald"` is the AUC plus and minus a multiple of its standard error, cut at 0 and 1.
#' @return An object of class `roc_fit`. `glance()` has a row for each marker: `marker`, `auc`,
#'   `std.error`, `conf.low`, `conf.high`, `p.value`, `n_pos`, `n_neg`, `n_dropped` and a `note`.
#'   `tidy()` has a row for each point of each curve: `marker`, `threshold`, `tp`, `fp`, `tn`, `fn`,
#'   `tpr`, `fpr`. If the marker has infinite values, no threshold may call all samples negative,
#'   and that point's is `NA`. `tidy(x, "strata")` has each stratum's class sizes, its own `auc`,
#'   and the `threshold` in the marker's units there. With `by` or `horizon`, all tables start with
#'   a column for it.
#' @references DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more
#'   correlated receiver operating characteristic curves. *Biometrics* 44, 837-845.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu + bmi + age, MASS::Pima.tr, positive = "Yes")
#' fit
#' glance(fit)
#' tidy(fit)
#'
#' set.seed(1)
#' roc_fit(glm(type ~ glu + bmi + age, binomial, MASS::Pima.tr))
roc_fit <- function(
  x,
  y = NULL,
  ...,
  data = NULL,
  assay = NULL,
  positive = NULL,
  negative = NULL,
  direction = "higher",
  na_rm = TRUE,
  weights = NULL,
  weight_type = NULL,
  strata = NULL,
  covariates = NULL,
  subject = NULL,
  horizon = NULL,
  by = NULL,
  conf_level = 0.95,
  interval = "logit",
  n_folds = 5,
  n_repeats = 10,
  threads = NULL
) {
  check_no_dots(...)
  if (!missing(x) && is_model(x)) {
    check_only_model(match.call(), "interval")
    settings <- list(
      conf_level = check_share(conf_level),
      interval = check_choice(interval, c("logit", "wald")),
      n_folds = n_folds,
      n_repeats = n_repeats
    )
    return(fit_roc_model(x, rlang::enquo(subject), weight_type, settings))
  }
  spelled <- list(x = substitute(x), y = substitute(y))
  extras <- rlang::enquos(weights = weights, strata = strata, subject = subject, by = by)
  design <- list(covariates = covariates, horizon = horizon, weight_type = weight_type)
  input <- read_input(x, y, data, spelled, positive, negative, na_rm, extras, assay, design)
  fit <- fit_roc_curves(input, direction, conf_level, interval, threads)
  report_notes(glance(fit))
  fit
}

fit_roc_curves <- function(
  input,
  direction,
  conf_level = 0.95,
  interval = "logit",
  threads = NULL
) {
  check_one_outcome(input)
  # All groups share one copy.
  input$markers$values <- own_copy(input$markers$values)
  fit_each_group(input$outcomes, "roc_fits", function(outcome) {
    new_roc_fit(input$markers, outcome, direction, conf_level, interval, threads)
  })
}

new_roc_fit <- function(markers, outcome, direction, conf_level, interval, threads) {
  data <- roc_data(markers, outcome, direction)
  data$samples <- own_copy(data$samples)
  check_share(conf_level)
  is_wald <- check_choice(interval, c("logit", "wald")) == "wald"
  found <- cpp_roc_summary(
    data,
    is_wald,
    conf_level,
    new_runner(threads, n_values = n_values(data))
  )
  n_dropped <- count_dropped_rows(outcome, found, data)
  note <- marker_notes(markers, outcome, found, n_dropped, found$auc$estimate)
  note[is.na(note) & found$constant] <- roc_notes[["constant"]]
  note[is.na(note) & is.na(found$auc$std.error)] <- roc_notes[["too_few"]]
  note[is.na(note) & found$auc$std.error %in% 0] <- roc_notes[["no_variance"]]
  if (all(is.na(found$auc$estimate))) {
    fail("one_class", paste0(quote_name(markers$name[1]), ": ", note[1]))
  }
  if_readable <- function(counts) replace(as_count(counts), !is.na(markers$problem), NA)
  new_saved(
    list(
      result = with_group(
        outcome = outcome,
        as_table(
          marker = markers$name,
          auc = found$auc$estimate,
          std.error = found$auc$std.error,
          conf.low = found$auc$conf.low,
          conf.high = found$auc$conf.high,
          p.value = found$p.value,
          n_pos = if_readable(found$n_pos),
          n_neg = if_readable(found$n_neg),
          n_dropped = if_readable(n_dropped),
          note = note
        )
      ),
      outcome = outcome_summary(outcome),
      markers = marker_specs(markers),
      data = data,
      settings = list(conf_level = conf_level, interval = interval)
    ),
    "roc_fit"
  )
}

report_notes <- function(result) {
  for (kind in names(roc_notes)) {
    signal <- if (kind == "no_variance") caution else tell
    note_markers(signal, kind, result$marker, result$note == roc_notes[[kind]], roc_notes[[kind]])
  }
}
