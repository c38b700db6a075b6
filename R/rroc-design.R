# What the restricted analysis makes of a study's design.

# Whole subjects are relabelled if each has one class. If each has both, they are matched sets, in
# which a subject's samples of one class keep one label.
for_relabelling <- function(outcome, subject) {
  samples <- outcome$samples
  if (is.null(samples$subjects)) {
    return(outcome)
  }
  name <- quote_name(subject$name)
  n_strata <- if (!is.null(samples$strata)) {
    n_within(samples$subjects, samples$strata, in_use(samples))
  }
  if (any(n_strata > 1)) {
    fail_design(
      "In a restricted analysis, `strata` and subjects that are in several strata",
      "no permutation keeps both whole.",
      "Give the strata as `covariates`, or use roc_fit()."
    )
  }
  used <- !is.na(samples$labels)
  has_both <- n_within(samples$subjects, samples$labels, used) > 1
  if (!any(has_both)) {
    return(outcome)
  }
  if (!all(has_both)) {
    fail_design(
      "In a restricted analysis, subjects with one class and subjects with both",
      sprintf(
        "%s of the %s subjects of %s have both.",
        format_count(sum(has_both)),
        format_count(length(has_both)),
        name
      ),
      "To compare within those alone, give the subjects as `strata`. roc_fit() takes the mixture."
    )
  }
  outcome <- add_strata(outcome, subject, is_matched = TRUE)
  check_matched_design(
    outcome$samples,
    sprintf("In a restricted analysis, subjects (%s) with both classes and", name)
  )
  sides <- 2L * samples$subjects + (samples$labels %in% TRUE)
  outcome$samples <- with_fields(
    outcome$samples,
    subjects = if (anyDuplicated(sides[used]) > 0) sides
  )
  outcome
}

relabelled_outcomes <- function(input) {
  lapply(input$outcomes, function(outcome) {
    outcome <- in_group(outcome, for_relabelling(outcome, input$extras$subject))
    if (!is.null(outcome$samples$subjects)) {
      tested <- outcome$samples$labels[cpp_relabelled_rows(outcome$samples)]
      outcome$design$subject$n_tested <- sum(!is.na(tested))
    }
    outcome
  })
}

# The markers' scales for a "range" or a "cutoff". A quantile is a plain number.
rule_scales <- function(scales, outcome, kind) {
  if (rescaled(outcome)[[kind]]) vector("list", length(scales)) else scales
}

# Columns that say so wherever a threshold or a cut-off is not in the marker's units.
scale_columns <- function(outcome, n) {
  if (any(rescaled(outcome))) {
    scales <- ifelse(rescaled(outcome), "quantile", "marker")
    list(threshold_scale = rep(scales[["range"]], n), cutoff_scale = rep(scales[["cutoff"]], n))
  }
}

# From the classical form of a tds_fit(). Within a region the sample is random, so a marker other
# than the one that it was drawn on takes the regions as strata.
sampled_input <- function(fit) {
  outcome <- c(fit$outcome, fit$data["samples"])
  sampling <- outcome$design$sampling
  if (isTRUE(sampling$is_second)) {
    regions <- list(
      values = outcome$samples$regions + 1L,
      name = "region",
      recipe = sampling$recipe
    )
    outcome$samples <- with_fields(outcome$samples, regions = NULL, region_counts = NULL)
    outcome <- add_strata(outcome, regions, is_matched = FALSE)
  }
  list(
    markers = c(fit$markers, list(values = fit$data$values, problem = NA_character_)),
    outcomes = list(outcome)
  )
}
