# What printouts and plots say of a design.

# Whether ranges, and whether cut-offs, are quantiles instead of values of the marker.
rescaled <- function(outcome) {
  kind <- if (length(outcome$design$covariates) > 0) "large" else outcome$design$strata$kind
  c(range = isTRUE(kind != "pair"), cutoff = isTRUE(kind == "large"))
}

describe_states <- function(outcome) {
  if (!is.null(outcome[["censored"]])) {
    named <- function(levels) list_some(quote_text(levels), 5, "or")
    sprintf(
      "The event is %s, %s%s is censored.",
      named(outcome$event),
      if (length(outcome$competing) > 0) {
        paste(named(outcome$competing), "competes with it, and ")
      } else {
        "and "
      },
      named(outcome$censored)
    )
  }
}

describe_follow_up <- function(outcome) {
  lost <- if (identical(outcome[["censoring"]], "conditional")) {
    "Each of %s censored before then counts in both classes, by its chance of the event."
  } else {
    "Weights make up for %s censored before then."
  }
  c(
    describe_states(outcome),
    sprintf("The event counts up to time %g.", outcome$horizon),
    if (outcome$n_lost > 0) sprintf(lost, count_of(outcome$n_lost, "sample"))
  )
}

describe_design <- function(outcome) {
  strata <- outcome$design$strata
  subject <- outcome$design$subject
  folds <- outcome$design$folds
  c(
    if (!is.null(outcome$horizon)) describe_follow_up(outcome),
    if (!is.null(strata)) {
      sprintf(
        "Samples are compared only within %s, in %s with both classes.",
        quote_name(shorten(strata$name, 40)),
        if (!strata$are_sets) {
          count_of(strata$n_compared, "stratum", "strata")
        } else {
          count_of(strata$n_compared, "matched set")
        }
      )
    },
    if (!is.null(outcome$design$sets)) {
      sprintf(
        "Samples are compared across the sets of %s, since a new patient has none.",
        quote_name(shorten(outcome$design$sets, 40))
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
        if (is.null(strata) && isTRUE(outcome$design$sampling$is_cohort)) {
          "Weights make the verified stand for the others like them, in %s and any covariates."
        } else if (is.null(strata)) {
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
    if (!is.null(folds)) {
      sprintf(
        "Predictions are compared only within their fold: %s, in %s.",
        count_of(folds$n, "fold"),
        count_of(folds$n_repeats, "repeat")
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
  if (!rescaled(outcome)[["cutoff"]]) {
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
