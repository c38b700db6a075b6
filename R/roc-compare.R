#' Compare markers by their AUC
#'
#' Tests the difference between the areas of each pair of markers: by DeLong's method for the full
#' AUC, and by a stratified bootstrap for a partial one.
#'
#' @section Pairing:
#' Markers in one data set are paired by row, and each pair is compared on the rows that have both.
#' For independent samples, such as one marker in two cohorts, give two fits. The unpaired DeLong
#' statistic is referred to a t distribution with Welch's degrees of freedom; all others to the
#' normal. A difference with no variance has no test.
#'
#' @inheritParams roc_area
#' @inheritParams roc_fit
#' @param x A fit from [roc_fit()], or data in any of the spellings of [rocrange-input].
#' @param y A second fit, whose markers are each compared with each of the first's; or as in
#'   [rocrange-input].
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
#'   together), `method` and `alternative`. At most 100,000 pairs are compared.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' roc_compare(type ~ glu + bmi + age, MASS::Pima.tr, positive = "Yes")
#'
#' # One marker in two cohorts
#' training <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' test <- roc_fit(type ~ glu, MASS::Pima.te, positive = "Yes")
#' roc_compare(training, test)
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
  if (!missing(x) && inherits(x, "roc_fit")) {
    check_only_fit(match.call())
    fits <- lapply(list(x, y), read_saved)
  } else {
    spelled <- list(x = substitute(x), y = substitute(y))
    extras <- list(weights = rlang::enquo(weights))
    input <- read_input(x, y, data, spelled, positive, negative, na_rm, extras, assay)
    fits <- list(new_roc_fit(input, direction, threads = threads), NULL)
  }
  pairs <- if (is.null(fits[[2]])) {
    pairs_within(fits[[1]], reference)
  } else {
    pairs_between(fits, reference)
  }
  settings$paired <- is_paired(fits, paired)
  fits[[2]] <- fits[[2]] %||% fits[[1]]
  plan <- list(n_boot = 0, seed = c(0L, 0L), stratified = TRUE)
  if (settings$method == "bootstrap") {
    plan <- lapply(fits, function(fit) boot_plan(n_boot, fit$data))[[1]]
  }
  found <- cpp_roc_compare(
    fits[[1]]$data,
    fits[[2]]$data,
    pairs$a,
    pairs$b,
    settings$paired,
    match(alternative, alternatives) - 1L,
    settings$conf_level,
    region,
    plan,
    new_runner(threads)
  )
  table <- comparison_table(
    found,
    fits[[1]]$markers$name[pairs$a],
    fits[[2]]$markers$name[pairs$b],
    settings
  )
  n_dropped <- if (is.null(fits[[1]]$data$samples$weights)) {
    count_dropped(fits[[1]]$outcome, found$n_pos, found$n_neg)
  } else {
    stats::na.omit(fits[[1]]$result$n_dropped)
  }
  new_result_table(
    table,
    "roc_compare",
    outcome = fits[[1]]$outcome,
    settings = settings,
    n_dropped = n_dropped
  )
}

# In the order of the core's Alternative.
alternatives <- c("two.sided", "greater", "less")

comparison_method <- function(method, region) {
  method <- method %||% if (is_whole_square(region)) "delong" else "bootstrap"
  if (check_choice(method, c("delong", "bootstrap")) == "delong" && !is_whole_square(region)) {
    fail("argument", "DeLong's method is for the full AUC.", "Use `method = \"bootstrap\"`.")
  }
  method
}

check_pair_count <- function(n_pairs) {
  if (n_pairs > 1e5) {
    fail_limit(
      "A comparison",
      1e5,
      n_pairs,
      "pairs",
      "Choose fewer markers, or one as `reference`."
    )
  }
}

pairs_within <- function(fit, reference) {
  n <- nrow(fit$result)
  lost <- match(NA, fit$result$auc)
  if (n < 2 || (n == 2 && !is.na(lost))) {
    fail(
      "marker",
      if (n < 2) {
        "A comparison needs two markers."
      } else {
        paste0(quote_name(fit$result$marker[lost]), ": ", fit$result$note[lost])
      },
      if (n < 2) "Write outcome ~ a + b, or give two fits."
    )
  }
  if (!is.null(reference)) {
    b <- fit_markers(fit, check_choice(reference, fit$result$marker))
    check_pair_count(n - 1)
    return(list(a = seq_len(n)[-b], b = rep(b, n - 1)))
  }
  check_pair_count(choose(n, 2))
  list(a = rep(seq_len(n - 1), (n - 1):1), b = sequence((n - 1):1, from = 2:n))
}

pairs_between <- function(fits, reference) {
  if (!inherits(fits[[2]], "roc_fit")) {
    fail_argument("y", "a second fit from roc_fit()", fits[[2]])
  }
  outcomes <- lapply(fits, `[[`, "outcome")
  crossed <- any(outcomes[[1]]$positive %in% outcomes[[2]]$negative) &&
    any(outcomes[[2]]$positive %in% outcomes[[1]]$negative)
  if (crossed && outcomes[[1]]$name == outcomes[[2]]$name) {
    fail("classes", "The positive class of each fit is the negative class of the other.")
  }
  if (!is.null(reference)) {
    fail("argument", "`reference` is for the markers of one fit; here the second fit is it.")
  }
  n <- vapply(fits, function(fit) nrow(fit$result), 0)
  check_pair_count(prod(n))
  list(a = rep(seq_len(n[1]), each = n[2]), b = rep(seq_len(n[2]), n[1]))
}

is_paired <- function(fits, paired) {
  if (!is.null(paired)) {
    check_flag(paired)
  }
  if (is.null(fits[[2]])) {
    return(paired %||% TRUE)
  }
  rows <- lapply(fits, function(fit) fit$data$samples)
  same_rows <- identical(rows[[1]], rows[[2]])
  if (same_rows && is.null(paired)) {
    fail(
      "argument",
      "Both fits have the same outcome in every row. Are they the same samples?",
      "Add `paired = TRUE` or `paired = FALSE`."
    )
  }
  if (!same_rows && isTRUE(paired)) {
    fail(
      "data",
      "The fits cannot be paired by row: their outcomes or weights differ.",
      "Put both markers in one data frame, and write outcome ~ a + b."
    )
  }
  isTRUE(paired)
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
    "there is no test: each class needs 2 samples."
  )
  method <- paste(
    if (settings$paired) "paired" else "unpaired",
    c(delong = "DeLong", bootstrap = "bootstrap")[[settings$method]]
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
    p.adjusted = stats::p.adjust(test$p.value, settings$adjust),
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
tidy.roc_compare <- function(x, ...) {
  check_no_dots(...)
  x <- read_saved(x)
  plain_table(x)
}
