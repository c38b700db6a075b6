# A study's design. An outcome keeps the values in its `samples`, and in its `design` what it takes
# to describe them and to read them in new data.

# `extras` are from read_extras(). `options` has `covariates`, `weight_type`,
# `needs_weight_type`, and `is_flexible`, which is FALSE to leave the covariates as written, with
# their `roles`.
add_design <- function(outcome, extras, options, table, na_rm) {
  if (!is.null(options$covariates)) {
    added <- add_covariates(outcome, options$covariates, table, na_rm)
    outcome <- added$outcome
    outcome$design$covariates <- added$spec
  }
  outcome$samples <- add_weights(
    outcome$samples,
    extras$weights$values,
    options$weight_type,
    options$needs_weight_type %||% TRUE
  )
  if (!is.null(extras$weights)) {
    outcome$design$weights <- extras$weights$name
  }
  if (!is.null(extras$subject)) {
    outcome <- add_subjects(outcome, extras$subject)
  }
  if (!is.null(extras$folds) || !is.null(extras$repeats)) {
    outcome <- add_folds(outcome, extras$folds, extras$repeats)
  }
  if (!is.null(extras$strata)) {
    outcome <- add_strata(outcome, extras$strata)
    check_supported("any", list(as_cell(outcome)))
  }
  if (isFALSE(options$is_flexible)) {
    return(replace(outcome, "roles", list(if (!is.null(options$covariates)) added$roles)))
  }
  if (length(outcome$samples$covariates) > 0) {
    outcome <- add_flexible(outcome, added$roles)
  }
  if (length(outcome$samples$covariates) > 0 && !isTRUE(cpp_overlap(outcome$samples) >= 0.1)) {
    fail(
      "overlap",
      sprintf("The covariates all but separate the classes of %s.", quote_name(outcome$name)),
      "No cases and controls are alike enough to compare. Use fewer covariates, or more samples."
    )
  }
  outcome
}

# For predictions that were held out elsewhere.
add_folds <- function(outcome, folds, repeats) {
  if (is.null(folds)) {
    fail("argument", "`repeats` needs `folds`.", "Say which fold of its repeat each row is in.")
  }
  used <- in_use(outcome$samples)
  codes_of <- function(values, what) code_groups(replace(values, !used, NA), what)$codes
  rounds <- if (!is.null(repeats)) codes_of(repeats$values, "repeats")
  splits <- codes_of(paste(codes_of(folds$values, "folds"), rounds), "folds")
  subjects <- outcome$samples$subjects
  if (!is.null(subjects) && any(n_within(paste(subjects, rounds), splits, used) > 1)) {
    fail(
      "folds",
      sprintf(
        "A subject of %s is in several folds of one repeat.",
        quote_name(outcome$design$subject$name)
      ),
      "If the cross-validation was repeated, give `repeats`. Else keep each subject in one fold."
    )
  }
  outcome$samples <- with_fields(outcome$samples, folds = splits, repeats = rounds)
  outcome$design$folds <- list(n = max(splits) + 1L, n_repeats = max(rounds, 0L) + 1L)
  if (is.null(rounds)) {
    firsts <- which(used)[match(seq_len(max(splits) + 1) - 1, splits[used])]
    outcome$design$folds[c("name", "levels")] <- list(
      folds$name,
      plain_groups(folds$values)[firsts]
    )
  }
  outcome
}
