#' The ROC curve and its AUC
#'
#' Fits the empirical ROC curve of one or several markers, with the AUC, its standard error and
#' interval, and a test against one half.
#'
#' @section Method:
#' A threshold calls `x >= threshold` positive, or `x <= threshold` if `direction = "lower"`. A tied
#' pair counts one half. The standard error is that of DeLong et al. (1988). The p-value is the
#' two-sided Mann-Whitney test's, corrected for ties, by the normal approximation. Where a few
#' samples outside a large tie decide, that is too small, and a saddlepoint approximation takes
#' over. For an exact p-value in a small sample, see `p_global` of [rroc_fit()].
#'
#' @section Small classes:
#' A few cases can all miss the part of their class that looks like controls, and then show too
#' small a standard error. So can a marker that is rarely detected, or one with an AUC near 1. The
#' default interval is therefore checked against a score interval, which takes the variance that
#' each limit would have (Newcombe 2006). Where that reaches over a fifth further, it takes over.
#' This also gives an AUC of 1 an interval. In an ordinary study it changes nothing.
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
#' subgroups. With strata alone, the p-value is van Elteren's. Under the other designs, and with
#' sampling weights, the test takes the variance that the AUC has if the marker tells nothing, or
#' its own if that is larger. For a model or `folds` it is a Wald test of the AUC's logit.
#'
#' @section Strata that disagree:
#' A pooled AUC can come from one stratum alone. If at least two strata have 5 samples of each
#' class, `glance()` has `p_heterogeneity`: Cochran's test of whether those strata have one AUC. The
#' printout marks a significant marker for which it is below 0.05, and `autoplot(fit, "strata")`
#' shows each stratum's AUC. The test errs on the safe side in small strata and with `subject`.
#'
#' @section Several classes:
#' Give the outcome as `by` too, to set each class against the rest. The printout and
#' `glance(fit, "overall")` then add one AUC over all classes, with its interval.
#'
#' For an ordered factor, that is the concordance: the chance that of two samples from different
#' stages, the later stage has the higher value. For other outcomes it is Hand and Till's (2001)
#' mean of the AUCs of each two classes. Each of those is taken in its better direction, so a
#' useless marker lies a little above 0.5. The interval allows for that. Under a design, each two
#' classes have their adjusted AUC, and two stages count by the product of their sizes.
#'
#' @section Models:
#' Give a logistic regression from [glm()] as `x`, for its cross-validated curve and AUC. The model
#' is refitted in each stratified fold, and predictions are compared only within a fold. The `auc`
#' is the mean of the folds', and `auc_apparent` is the flattering one of the fitted values. The
#' interval allows for the samples serving both to fit and to test. Give `subject` if patients
#' repeat, so that each stays in one fold. Give `folds = hospital` to leave out one hospital at a
#' time; `tidy(fit, "folds")` then has each one's AUC.
#'
#' Cut-offs are on the predicted probability, and are chosen on the held-out predictions. The folds
#' cannot repeat a choice of predictors that you made on the same data; [rroc_panel()] does. For
#' calibration and net benefit, see [rocrange-risks].
#'
#' The fit keeps the model's coefficients and what its terms use, and nothing else of your data or
#' your workspace. New data must bring every variable. A term such as `x > median(x)`, whose value
#' for one sample depends on the others, cannot be applied to new data: write the number instead.
#'
#' @section Predictions held out elsewhere:
#' For any other kind of model, give its held-out predictions as the marker, and say in `folds`
#' which fold each row is in. If the cross-validation was repeated, say in `repeats` which repeat:
#' without it every row counts as another patient, and the interval is too narrow. The `auc` and the
#' curve are then the means of the folds'; a fold of less than half the usual size counts by its
#' size. Since each fold helped to fit the others, their variance is taken as at least twice that of
#' independent samples. `by` gives each fold's own figures instead.
#'
#' @section Partial areas:
#' `glance(fit, fpr = c(0, 0.2))` gives a partial area in place of `auc`, with its interval but
#' without a p-value. See [roc_area()] for the ranges and the scales. Each stratum or fold needs
#' about 10 controls, or 20 for a range as narrow as 0.1; a fold needs as many cases for a range of
#' `tpr`, and twice as many of both if both rates are limited. With few, the area is biased, mostly
#' upwards, and its interval is widened by that bias.
#'
#' @section Precision and recall:
#' Precision is the PPV, and recall the sensitivity. `tidy(fit, "precision")` gives their curve, and
#' `glance(fit, "precision")` the average precision: the mean, over the cases, of the PPV at each
#' one's own value. Both depend on the sample's share of cases, which is what a useless marker gets.
#'
#' @inheritParams rocrange-input
#' @param n_folds,n_repeats For a model, the folds of its cross-validation and the repeats; whole
#'   numbers.
#' @param folds,repeats For held-out predictions, columns of the data or vectors: each row's fold,
#'   and its repeat of the cross-validation.
#' @inheritParams rocrange-design
#' @param weights A column of the data or a numeric vector, with a weight for each row.
#' @param weight_type `"counts"` or `"sampling"`; see "Weights" in [roc_fit()].
#' @param conf_level The confidence level; a number between 0 and 1.
#' @param interval `"logit"` is symmetric in the AUC's logit, or wider for a small class.
#'   `"wald"` is the AUC plus and minus a multiple of its standard error, cut at 0 and 1.
#' @return An object of class `roc_fit`. `glance()` has a row for each marker: `marker`, `auc`,
#'   `std.error`, `conf.low`, `conf.high`, `p.value`, `n_pos`, `n_neg`, `n_dropped` and a `note`.
#'   `tidy()` has a row for each point of each curve: `marker`, `threshold`, `tp`, `fp`, `tn`, `fn`,
#'   `tpr`, `fpr`. If the marker has infinite values, no threshold may call all samples negative,
#'   and that point's is `NA`. `tidy(x, "strata")` has each stratum's class sizes, its own `auc`
#'   with its interval, and the `threshold` in the marker's units there. With `by` or `horizon`, all
#'   tables start with a column for it. The curve of a model or of `folds` is the mean one: `fpr`,
#'   and `tpr` with its `conf.low` and `conf.high`.
#' @references DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more
#'   correlated receiver operating characteristic curves. *Biometrics* 44, 837-845.
#'
#'   Hand DJ, Till RJ (2001). A simple generalisation of the area under the ROC curve for multiple
#'   class classification problems. *Machine Learning* 45, 171-186.
#'
#'   Newcombe RG (2006). Confidence intervals for an effect size measure based on the Mann-Whitney
#'   statistic. Part 2. *Statistics in Medicine* 25, 559-573.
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
  censoring = "conditional",
  by = NULL,
  folds = NULL,
  repeats = NULL,
  conf_level = 0.95,
  interval = "logit",
  n_folds = 5,
  n_repeats = 10,
  threads = NULL
) {
  check_no_dots(...)
  settings <- list(
    conf_level = check_share(conf_level),
    interval = check_choice(interval, c("logit", "wald"))
  )
  if (!missing(x) && inherits(x, "glm")) {
    extras <- rlang::enquos(subject = subject, folds = folds)
    check_only_model("y")
    settings[c("n_folds", "n_repeats")] <- list(n_folds, n_repeats)
    if (!rlang::quo_is_null(extras$folds)) {
      check_unused(c("n_folds", "n_repeats"), "%s does not go with `folds`.")
    }
    return(new_fit(list(model_cell(x, extras, weight_type, settings)), "roc_fit"))
  }
  input <- read_input()
  check_unused(
    c("n_folds", "n_repeats"),
    "%s is for a model.",
    "For held-out predictions, give `folds`."
  )
  cells <- fit_curves(input, settings, threads)
  report_notes(cell_results(cells))
  new_fit(cells, "roc_fit")
}

fit_curves <- function(input, settings = list(conf_level = 0.95, interval = "logit"), threads = 1) {
  check_one_outcome(input)
  map_cells(lapply(input$outcomes, as_cell, input$markers), function(cell) {
    cell$settings <- settings
    cell$result <- with_group(area_table(cell, threads = threads), cell$outcome)
    if (all(is.na(cell$result$auc))) {
      fail("one_class", paste0(quote_name(cell$markers$name[1]), ": ", cell$result$note[1]))
    }
    cell
  })
}

report_notes <- function(result) {
  for (kind in names(roc_notes)[roc_notes %in% result$note]) {
    signal <- if (kind == "no_variance") caution else tell
    note_markers(signal, kind, result$marker, result$note == roc_notes[[kind]], roc_notes[[kind]])
  }
}
