#' Compare markers by their AUC
#'
#' Tests the difference between the areas of each pair of markers, full or partial.
#' DeLong's method takes the variance from each sample's influence on the areas. It is the default
#' for the full AUC and for held-out predictions. For a partial area the default is a stratified
#' bootstrap.
#'
#' @section Pairing:
#' Markers in one data set are paired by row, and each pair is compared on the rows that have both.
#' For independent samples, such as one marker in two cohorts, give two fits or use `by`. The
#' unpaired DeLong statistic is referred to a t distribution with Welch's degrees of freedom; all
#' others to the normal. Under a design or sampling weights, a small class or few subjects give it
#' a t distribution too. A difference with no variance has no test.
#'
#' @section Models:
#' Two logistic regressions from [glm()] are cross-validated in the same folds, on the rows that
#' both have; see [roc_fit()]. One data frame must hold the variables of both, so that they are
#' known to be of the same patients. If one holds all the other's predictors, the question is what
#' the rest add. The larger model is then `a`, the `estimate` is its cross-validated gain in AUC,
#' and the p-value is the likelihood-ratio test's, whose `statistic` has `df` degrees of freedom.
#' DeLong's test is not valid there, and has far less power. The test can find a gain that is too
#' small for the interval to exclude zero. With `subject` or sampling weights the likelihood does
#' not hold, and the test is the one-sided one of the gain. Partial areas, and cohorts that are left
#' out with `folds`, are compared as for held-out predictions.
#'
#' A panel from [rroc_panel()] is compared in its own folds: alone, with its best single marker and
#' its covariates; or with a [glm()], a [roc_fit()] of markers, or another panel of the same rows.
#' Two panels need the same [set.seed()], so that they have the same folds.
#'
#' @inheritParams roc_area
#' @inheritParams roc_fit
#' @param x A fit from [roc_fit()] or [tds_fit()], a model, or data in any of the spellings of
#'   [rocrange-input].
#' @param y A second fit, whose markers are each compared with each of the first's; a second model;
#'   or as in [rocrange-input].
#' @param between For a fit with groups: `"markers"` compares the markers within each group, and
#'   `"groups"` compares each marker between the groups. The default is `"groups"` for one marker,
#'   and `"markers"` for several.
#' @param paired Whether rows are the same samples; `TRUE` or `FALSE`. The default is `TRUE` within
#'   one data set, and `FALSE` for two fits with different outcomes.
#' @param alternative `"two.sided"`, or `"greater"` or `"less"` for the first marker's area. The
#'   interval is one-sided if the test is.
#' @param reference The name of a marker to compare every other with, instead of all pairs.
#' @param adjust How `p.adjusted` allows for the number of pairs; one of [stats::p.adjust.methods].
#' @param method `"delong"` or `"bootstrap"`.
#' @param n_boot The number of bootstrap replicates, a whole number from 20 to a million.
#' @return A tibble of class `roc_compare` with a row for each pair: `marker_a`, `marker_b`, their
#'   areas `auc_a` and `auc_b`, `estimate` (a minus b), `std.error`, `statistic`, `p.value`,
#'   `p.adjusted`, `conf.low`, `conf.high`, the samples used (`n_pos`, `n_neg`; if unpaired, of both
#'   together), `method` and `alternative`. Between groups or fits, `group_a` and `group_b` name
#'   them. At most 100,000 pairs are compared.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' roc_compare(type ~ glu + bmi + age, MASS::Pima.tr, positive = "Yes")
#'
#' # One marker in two cohorts
#' training <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' test <- roc_fit(type ~ glu, MASS::Pima.te, positive = "Yes")
#' roc_compare(training, test)
#'
#' # Does glucose add to age and BMI?
#' clinical <- glm(type ~ age + bmi, binomial, MASS::Pima.tr)
#' set.seed(1)
#' roc_compare(clinical, update(clinical, ~ . + glu))
roc_compare <- function(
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
  between = NULL,
  paired = NULL,
  alternative = "two.sided",
  reference = NULL,
  adjust = "holm",
  conf_level = 0.95,
  fpr = c(0, 1),
  tpr = c(0, 1),
  scale = "raw",
  method = NULL,
  n_boot = 2000,
  n_folds = 5,
  n_repeats = 10,
  threads = NULL
) {
  check_no_dots(...)
  scope <- area_scope(fpr, tpr, scale)
  settings <- list(
    alternative = check_choice(alternative, c("two.sided", "greater", "less")),
    adjust = check_choice(adjust, stats::p.adjust.methods),
    conf_level = check_share(conf_level),

    area = describe_scope(scope)
  )
  check_given("x")
  other <- NULL
  is_model_first <- has_rivals(y) && !has_rivals(x)
  of_panel <- is_model_first || has_rivals(x)
  of_models <- !of_panel && (is_model(x) || is_model(y))
  settings$is_held_out <- of_panel || of_models
  if (!of_models) {
    check_unused(c("n_folds", "n_repeats"), "%s is for two models.")
  }
  if (of_panel) {
    check_only_fit()
    check_unused("paired"[isFALSE(paired)], "A panel is compared on its own patients: drop %s.")
    cells <- if (is_model_first) beside_rivals(y, x, paired, FALSE) else beside_rivals(x, y, paired)
  } else if (of_models) {
    extras <- rlang::enquos(subject = subject, folds = folds)
    lapply(Filter(function(model) !inherits(model, "glm"), list(x, y)), check_not_model)
    if (!inherits(x, "glm") || !inherits(y, "glm")) {
      check_design_arguments("comparison", "model")
    }
    check_only_model(c("between", "paired", "reference", "adjust", "method", "n_boot"))
    folded <- c(settings, list(n_folds = n_folds, n_repeats = n_repeats))
    if (is_whole_square(scope) && rlang::quo_is_null(extras$folds)) {
      return(model_comparison(compare_models(list(x, y), extras, weight_type, folded)))
    }
    cells <- models_to_compare(list(x, y), extras, weight_type, folded)
  } else if (inherits(x, c("roc_fit", "tds_fit"))) {
    check_only_fit()
    if (!is.null(y) && !inherits(y, c("roc_fit", "tds_fit"))) {
      fail_argument("y", "a second fit from roc_fit()", y)
    }
    cells <- cells_of(as_roc_fit(read_saved(x), if (!isFALSE(paired)) y))
    is_joined <- inherits(x, "tds_fit") && nrow(cells[[1]]$result) == 2
    other <- if (!is.null(y) && !is_joined) roc_cells(y)
  } else {
    cells <- fit_curves(read_input(), threads = threads)
  }
  check_supported("comparison", c(cells, other))
  check_scope(scope, c(cells, other))
  settings$method <- comparison_method(method, scope, c(cells, other))
  if (settings$method == "delong") {
    check_unused("n_boot", "%s is for `method = \"bootstrap\"`.")
  }
  names <- fit_names(list(substitute(x), substitute(y)))
  jobs <- comparison_jobs(cells, other, names, between, paired, reference)
  check_pair_count(sum(vapply(jobs, function(job) length(job$pairs$a), 0)))
  settings$paired <- jobs[[1]]$paired
  tables <- lapply(jobs, run_comparison, scope, settings, n_boot, threads)
  table <- vctrs::vec_rbind(!!!tables)
  table$p.adjusted <- stats::p.adjust(table$p.value, settings$adjust)
  reversed <- describe_reversed(table, settings)
  if (length(reversed) > 0) {
    tell("direction", reversed[1], reversed[-1])
  }
  first <- cells[[1]]
  n_dropped <- if (is.null(c(first$samples$weights, first$samples$repeats))) {
    count_dropped(first$outcome, tables[[1]]$n_pos, tables[[1]]$n_neg)
  } else {
    stats::na.omit(first$result$n_dropped)
  }
  new_result_table(
    table,
    "roc_compare",
    outcome = first$outcome,
    of_groups = if (has_groups(cells)) describe_cells(cells, n_dropped = 0),
    settings = settings,
    n_dropped = n_dropped
  )
}

model_comparison <- function(compared) {
  table <- comparison_table(compared$found, compared$names[1], compared$names[2], compared$settings)
  table$method <- compared$settings$method
  table$df <- compared$df
  new_result_table(
    table,
    "roc_compare",
    outcome = compared$outcome,
    settings = compared$settings,
    n_dropped = compared$outcome$n_missing
  )
}

# A marker that runs the other way looks poor, and so flatters the other.
describe_reversed <- function(rows, settings) {
  is_reversed <- which(pmin(rows$auc_a, rows$auc_b) < 0.5)
  if (
    settings$area != "AUC" ||
      isTRUE(settings$is_held_out) ||
      !is.null(settings$n_folds) ||
      length(is_reversed) == 0
  ) {
    return(character())
  }
  names <- unique(c(rows$marker_a[which(rows$auc_a < 0.5)], rows$marker_b[which(rows$auc_b < 0.5)]))
  row <- rows[is_reversed[1], ]
  c(
    sprintf("%s: the AUC is below 0.5, so it runs the other way.", list_some(quote_name(names))),
    sprintf(
      "Turned round, the difference of %s and %s would be %s, not %s.",
      quote_name(row$marker_a),
      quote_name(row$marker_b),
      format_fixed(abs(row$auc_a - 0.5) - abs(row$auc_b - 0.5), 2),
      format_fixed(row$estimate, 2)
    ),
    sprintf(
      "If that is its expected direction, set `direction`, as in c(%s = \"lower\").",
      quote_text(names[1])
    )
  )
}

run_comparison <- function(job, scope, settings, n_boot, threads) {
  cells <- job$cells
  plan <- list(n_boot = 0, seed = c(0L, 0L), stratified = TRUE)
  if (settings$method == "bootstrap") {
    plan <- lapply(cells, function(cell) boot_plan(n_boot, cell$samples))[[1]]
  }
  found <- cpp_roc_compare(
    roc_data(cells[[1]]),
    roc_data(cells[[2]]),
    job$pairs$a,
    job$pairs$b,
    job$paired,
    settings$alternative,
    settings$conf_level,
    scope,
    plan,
    new_runner(threads)
  )
  names <- Map(function(cell, j) cell$markers$name[j], cells, job$pairs)
  table <- comparison_table(found, names[[1]], names[[2]], settings)
  with_group(with_group(table, list(group = job$sides), after = 2), job)
}

comparison_method <- function(method, scope, cells) {
  refused <- refusal_of("bootstrap", cells)
  method <- method %||% if (is_whole_square(scope) || !is.null(refused)) "delong" else "bootstrap"
  if (check_choice(method, c("delong", "bootstrap")) == "bootstrap") {
    refuse(refused)
  }
  method
}

comparison_table <- function(found, marker_a, marker_b, settings) {
  test <- found$test
  pair <- paste(marker_a, "-", marker_b)
  note_markers(
    caution,
    "no_variance",
    pair,
    test$std.error == 0,
    "the estimated variance is zero, so there is no test."
  )
  note_markers(
    tell,
    "too_few",
    pair,
    is.na(test$std.error),
    "there is no test: each class needs 2 samples, from different subjects."
  )
  method <- if (isTRUE(settings$is_held_out)) {
    "cross-validation"
  } else {
    paste(
      if (settings$paired) "paired" else "unpaired",
      sub("delong", "DeLong", settings$method)
    )
  }
  as_table(
    marker_a = marker_a,
    marker_b = marker_b,
    auc_a = found$first,
    auc_b = found$second,
    estimate = test$estimate,
    std.error = test$std.error,
    statistic = test$statistic,
    p.value = test$p.value,
    p.adjusted = test$p.value,
    conf.low = test$conf.low,
    conf.high = test$conf.high,
    n_pos = as_count(found$n_pos),
    n_neg = as_count(found$n_neg),
    method = rep(method, length(pair)),
    alternative = rep(settings$alternative, length(pair))
  )
}

#' @rdname roc_compare
#' @export
tidy.roc_compare <- function(x, ...) tidy_table(x, ...)
