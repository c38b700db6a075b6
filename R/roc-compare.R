#' Compare markers by their AUC
#'
#' Tests the difference between the areas of each pair of markers: by DeLong's method for the full
#' AUC, and by a stratified bootstrap for a partial one.
#'
#' @section Pairing:
#' Markers in one data set are paired by row, and each pair is compared on the rows that have both.
#' For independent samples, such as one marker in two cohorts, give two fits or use `by`. The
#' unpaired DeLong statistic is referred to a t distribution with Welch's degrees of freedom; all
#' others to the normal, unless the samples come in subjects or matched sets. A difference with no
#' variance has no test.
#'
#' @section Models:
#' Two logistic regressions from [glm()] are cross-validated in the same folds, on the rows that
#' both have; see [roc_fit()]. If one holds all the other's predictors, the question is what the
#' rest add. The larger model is then `a`, the `estimate` is its cross-validated gain in AUC, and
#' the p-value is the likelihood-ratio test's, whose `statistic` has `df` degrees of freedom.
#' DeLong's test is not valid there, and has far less power. The test can find a gain that is too
#' small for the interval to exclude zero. With `subject` or sampling weights the likelihood does
#' not hold, and the test is the one-sided one of the gain.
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
#' @param method `"delong"` or `"bootstrap"`. The default suits the area.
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
  by = NULL,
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
  region <- roc_region(fpr, tpr, scale)
  settings <- list(
    alternative = check_choice(alternative, alternatives),
    adjust = check_choice(adjust, stats::p.adjust.methods),
    conf_level = check_share(conf_level),
    method = comparison_method(method, region),
    area = describe_region(region)
  )
  if (!missing(x) && (is_model(x) || is_model(y))) {
    if (!is_model(x) || !is_model(y)) {
      fail_model_comparison()
    }
    check_only_model(match.call(), c("y", "alternative"))
    settings[c("n_folds", "n_repeats")] <- list(n_folds, n_repeats)
    return(model_comparison(compare_models(
      list(x, y),
      rlang::enquo(subject),
      weight_type,
      settings
    )))
  }
  if (!missing(x) && inherits(x, c("roc_fit", "tds_fit"))) {
    check_only_fit(match.call())
    fit <- as_roc_fit(read_saved(x), if (!isFALSE(paired)) y)
    is_joined <- inherits(x, "tds_fit") && nrow(fit$result) == 2
    other <- if (inherits(y, "tds_fit")) (if (!is_joined) check_roc_fit(y)) else read_saved(y)
  } else {
    spelled <- list(x = substitute(x), y = substitute(y))
    extras <- rlang::enquos(weights = weights, strata = strata, subject = subject, by = by)
    design <- list(covariates = covariates, horizon = horizon, weight_type = weight_type)
    input <- read_input(x, y, data, spelled, positive, negative, na_rm, extras, assay, design)
    fit <- fit_roc_curves(input, direction, threads = threads)
    other <- NULL
  }
  names <- fit_names(list(substitute(x), substitute(y)))
  jobs <- comparison_jobs(fit, other, names, between, paired, reference)
  check_pair_count(sum(vapply(jobs, function(job) length(job$pairs$a), 0)))
  settings$paired <- jobs[[1]]$paired
  tables <- lapply(jobs, run_comparison, region, settings, n_boot, threads)
  table <- vctrs::vec_rbind(!!!tables)
  table$p.adjusted <- stats::p.adjust(table$p.value, settings$adjust)
  reversed <- describe_reversed(table, settings)
  if (length(reversed) > 0) {
    tell("direction", reversed[1], reversed[-1])
  }
  first <- fits_of(fit)[[1]]
  n_dropped <- if (is.null(first$data$samples$weights)) {
    count_dropped(first$outcome, tables[[1]]$n_pos, tables[[1]]$n_neg)
  } else {
    stats::na.omit(first$result$n_dropped)
  }
  new_result_table(
    table,
    "roc_compare",
    outcome = first$outcome,
    of_groups = if (is_grouped(fit)) describe_groups(fit$fits),
    settings = settings,
    n_dropped = n_dropped
  )
}

fail_model_comparison <- function() {
  fail(
    "model",
    "A model can be compared only with another model, since both need the same folds.",
    "Give two results of glm(). For a marker alone, fit glm(outcome ~ marker, binomial, data)."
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
  if (settings$area != "AUC" || !is.null(settings$n_folds) || length(is_reversed) == 0) {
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

run_comparison <- function(job, region, settings, n_boot, threads) {
  fits <- job$fits
  if (any(vapply(fits, is_model_fit, NA))) {
    fail_model_comparison()
  }
  plan <- list(n_boot = 0, seed = c(0L, 0L), stratified = TRUE)
  if (settings$method == "bootstrap") {
    if (!is.null(c(fits[[1]]$data$samples$regions, fits[[2]]$data$samples$regions))) {
      fail_design(
        "A bootstrap comparison and a test-result-dependent sample",
        "only the full AUCs have a valid test."
      )
    }
    plan <- lapply(fits, function(fit) boot_plan(n_boot, fit$data))[[1]]
  }
  found <- cpp_roc_compare(
    fits[[1]]$data,
    fits[[2]]$data,
    job$pairs$a,
    job$pairs$b,
    job$paired,
    match(settings$alternative, alternatives) - 1L,
    settings$conf_level,
    region,
    plan,
    new_runner(threads)
  )
  table <- comparison_table(
    found,
    fits[[1]]$markers$name[job$pairs$a],
    fits[[2]]$markers$name[job$pairs$b],
    settings
  )
  with_group(with_group(table, list(group = job$sides), after = 2), job)
}

comparison_method <- function(method, region) {
  method <- method %||% if (is_whole_square(region)) "delong" else "bootstrap"
  if (check_choice(method, c("delong", "bootstrap")) == "delong" && !is_whole_square(region)) {
    fail("argument", "DeLong's method is for the full AUC.", "Use `method = \"bootstrap\"`.")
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
  method <- paste(
    if (settings$paired) "paired" else "unpaired",
    sub("delong", "DeLong", settings$method)
  )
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
