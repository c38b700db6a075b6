# What the restricted analysis makes of a study's design.

# Whole subjects are relabelled if each has one class. If each has both, they are matched sets, in
# which a subject's samples of one class keep one label.
for_relabelling <- function(outcome, subject) {
  samples <- outcome$samples
  if (is.null(samples$subjects)) {
    return(outcome)
  }
  check_supported("restricted", list(as_cell(outcome)))
  used <- !is.na(samples$labels)
  if (all(n_within(samples$subjects, samples$labels, used) == 1)) {
    return(outcome)
  }
  outcome <- add_strata(outcome, subject, are_sets = TRUE)
  check_supported("any", list(as_cell(outcome)))
  sides <- 2L * samples$subjects + (samples$labels %in% TRUE)
  outcome$samples <- with_fields(
    outcome$samples,
    subjects = if (anyDuplicated(sides[used]) > 0) sides
  )
  outcome
}

relabelled_cells <- function(input) {
  lapply(input$outcomes, function(outcome) {
    outcome <- in_group(outcome, for_relabelling(outcome, input$extras$subject))
    if (!is.null(outcome$samples$subjects)) {
      tested <- outcome$samples$labels[cpp_relabelled_rows(outcome$samples)]
      outcome$design$subject$n_tested <- sum(!is.na(tested))
    }
    as_cell(outcome, input$markers)
  })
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
sampled_input <- function(cell) {
  outcome <- c(cell$outcome, cell["samples"])
  sampling <- outcome$design$sampling
  if (isTRUE(sampling$is_second)) {
    regions <- list(
      values = outcome$samples$regions + 1L,
      name = "region",
      recipe = sampling$recipe
    )
    outcome$samples <- with_fields(outcome$samples, regions = NULL, region_counts = NULL)
    outcome <- add_strata(outcome, regions)
  } else if (!is.null(sampling$covariates)) {
    # Verifying by the marker and by age links the two, and so the marker to what age tells.
    outcome$samples$covariates <- sampling$covariates$x
    outcome$design$covariates <- sampling$covariates$spec
    outcome <- add_flexible(outcome, sampling$covariates$roles)
  }
  list(markers = c(cell$markers, list(problem = NA_character_)), outcomes = list(outcome))
}
