# A study's design: its strata, subjects and covariates. An outcome keeps the values in its
# `samples`, and in its `design` what it takes to describe them and to read them in new data.

# `extras` are from read_extras(). `options` has `covariates`, `weight_type` and
# `needs_weight_type`.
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
  if (!is.null(extras$strata)) {
    outcome <- add_strata(outcome, extras$strata)
  }
  if (!is.null(extras$subject)) {
    outcome <- add_subjects(outcome, extras$subject)
  }
  check_design(outcome)
  outcome
}

add_strata <- function(outcome, strata, is_matched = NULL) {
  levels <- group_levels(strata$values, "strata")
  codes <- group_codes(strata$values, levels)
  labels <- outcome$samples$labels
  has_both <- intersect(codes[which(labels)], codes[which(!labels)])
  if (length(has_both) == 0) {
    fail(
      "strata",
      sprintf(
        "No stratum of %s has both classes of %s.",
        quote_name(strata$name),
        quote_name(outcome$name)
      ),
      "The strata's effect cannot be told from the outcome's, so there is nothing to test."
    )
  }
  # Many small strata are matched sets: too small to rank in, and enough to count as the units.
  size <- stats::median(tabulate(codes[!is.na(labels)] + 1L)[has_both + 1L])
  is_matched <- is_matched %||% (length(has_both) >= 8 && size < 10)
  kind <- as.integer(is_matched * (1 + (size <= 2)))
  outcome$samples <- with_fields(outcome$samples, strata = codes, strata_kind = kind)
  outcome$design$strata <- c(
    strata[c("name", "recipe")],
    list(levels = levels, kind = strata_kinds[kind + 1], n_compared = length(has_both))
  )
  outcome
}

add_subjects <- function(outcome, subject) {
  codes <- group_codes(subject$values, group_levels(subject$values, "subjects"))
  used <- codes[in_use(outcome$samples)]
  # With one sample each, the samples are independent.
  if (anyDuplicated(used) > 0) {
    outcome$samples <- with_fields(outcome$samples, subjects = codes)
  }
  outcome$design$subject <- c(
    subject[c("name", "recipe")],
    list(n = length(unique(used)), codes = if (!is.null(outcome$design$by)) codes)
  )
  outcome
}

# How many of `others` each of the used rows' `codes` comes with.
n_within <- function(codes, others, used) {
  pairs <- vctrs::vec_unique(vctrs::data_frame(code = codes[used], other = others[used]))
  vctrs::vec_count(pairs$code)$count
}

fail_design <- function(combination, cause, cure = NULL) {
  fail("design", sprintf("%s cannot be combined: %s", combination, cause), cure)
}

check_design <- function(outcome) {
  samples <- outcome$samples
  if (is_matched(samples)) {
    check_matched_design(
      samples,
      sprintf("The matched sets of %s and", quote_name(outcome$design$strata$name))
    )
  }
  if (length(samples$covariates) > 0 && !isTRUE(cpp_overlap(samples) >= 0.1)) {
    fail(
      "overlap",
      sprintf("The covariates all but separate the classes of %s.", quote_name(outcome$name)),
      paste(
        "No cases and controls are alike enough to be compared. Use",
        "fewer covariates, or more samples."
      )
    )
  }
}

check_matched_design <- function(samples, sets_and) {
  if (length(samples$covariates) > 0) {
    fail_design(
      paste(sets_and, "`covariates`"),
      "the sets are too small to estimate the covariates' effect in.",
      "Use the sets alone, or give what they were matched on as covariates too."
    )
  }
  if (!is.null(samples$times)) {
    fail_design(
      paste(sets_and, "a `Surv()` outcome"),
      "the sets are too small to estimate the censoring in."
    )
  }
  if (
    !is.null(samples$subjects) &&
      any(n_within(samples$subjects, samples$strata, in_use(samples)) > 1)
  ) {
    fail_design(
      paste(sets_and, "`subject`"),
      "a subject is in several sets, so the sets are not independent."
    )
  }
}

# Whether ranges, and whether cut-offs, are quantiles instead of values of the marker.
rescaled <- function(outcome) {
  kind <- outcome$design$strata$kind %||% if (length(outcome$design$covariates) > 0) "batches"
  c(range = isTRUE(kind != "matched pairs"), cutoff = isTRUE(kind == "batches"))
}

# What the printouts say of a design, in sentences.
describe_design <- function(outcome) {
  strata <- outcome$design$strata
  subject <- outcome$design$subject
  c(
    if (!is.null(outcome$horizon)) {
      sprintf(
        "The event counts up to time %g. Weights make up for %s censored before then.",
        outcome$horizon,
        count_of(outcome$n_lost, "sample")
      )
    },
    if (!is.null(strata)) {
      sprintf(
        "Samples are compared only within %s, in %s with both classes.",
        quote_name(shorten(strata$name, 40)),
        if (strata$kind == "batches") {
          count_of(strata$n_compared, "stratum", "strata")
        } else {
          count_of(strata$n_compared, "matched set")
        }
      )
    },
    if (!is.null(outcome$design$covariates)) {
      sprintf(
        "All figures are adjusted for %s.",
        list_some(quote_name(outcome$design$covariates$columns))
      )
    },
    if (!is.null(outcome$design$sampling)) {
      sprintf(
        if (is.null(strata)) {
          "The sample was drawn by its values of %s, and weights make it stand for the population."
        } else {
          paste(
            "So this asks what the marker tells beyond the regions of",
            "%s, by which the sample was drawn."
          )
        },
        quote_name(shorten(outcome$design$sampling$name, 40))
      )
    },
    if (!is.null(subject)) {
      sprintf(
        "The samples come from %s (%s).",
        count_of(subject$n, "subject"),
        quote_name(shorten(subject$name, 40))
      )
    },
    if (isTRUE(subject$n_tested < outcome$n_pos + outcome$n_neg)) {
      sprintf(
        paste(
          "The search and the tests use %s of the samples, so that both",
          "classes have as many from each subject."
        ),
        format_count(subject$n_tested)
      )
    }
  )
}

# What a quantile means, for those of `kinds` ("range", "cutoff") that are quantiles.
describe_quantiles <- function(outcome, kinds = c("range", "cutoff")) {
  alike <- list_some(c(
    if (!is.null(outcome$design$strata)) "in the same stratum",
    if (!is.null(outcome$design$covariates)) "with the same covariates"
  ))
  texts <- c(
    range = paste("A range is a quantile among all samples", alike),
    cutoff = paste("A cut-off is a quantile among the controls", alike)
  )
  if (identical(outcome$design$strata$kind, "matched sets")) {
    texts[["range"]] <- "A range is a quantile of the samples' distances from their set's mean"
  }
  sprintf("%s.", texts[kinds][rescaled(outcome)[kinds]])
}

# In a few words, for a plot.
describe_adjustment <- function(outcome) {
  design <- outcome$design
  parts <- c(
    if (!is.null(design$strata)) paste("within", shorten(design$strata$name, 30)),
    if (!is.null(design$covariates)) {
      paste("adjusted for", list_some(shorten(design$covariates$columns, 30), 4))
    }
  )
  if (length(parts) > 0) sprintf("(%s)", toString(parts))
}
