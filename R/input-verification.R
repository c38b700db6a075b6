# Tables whose outcomes are no random sample of the population's.

# The design of a table from tds_sample() or tds_simulate(). Joins drop a table's attributes, so its
# column of components has the design too.
sampling_of <- function(table) {
  if (is.data.frame(table)) attr(table, "sampling") %||% attr(components_of(table), "sampling")
}

components_of <- function(table) {
  columns <- unclass(table)
  c(columns[vapply(columns, inherits, NA, "tds_component")], columns["component"])[[1]]
}

check_not_sampled <- function(table) {
  sampling <- sampling_of(table)
  if (!is.null(sampling) && any(components_of(table) %||% 1 != 0, na.rm = TRUE)) {
    fail(
      "sampling",
      sprintf(
        paste(
          "This sample was drawn by its values of %s, so",
          "analysing it as a random one would be biased."
        ),
        quote_name(sampling$marker)
      ),
      c(
        paste(
          "Allow for the design with tds_fit(outcome ~ marker, sample).",
          "roc_cutoff(), roc_compare() and rroc_fit() take that fit."
        ),
        "Or keep only its random part, the rows with `component == 0`."
      )
    )
  }
}

# The rows whose outcome is blank, before any others are left out.
lacks_outcome <- function(outcome) replace(!in_use(outcome$samples), outcome$other_rows, FALSE)

# `design` has the strata, subjects and counts of all rows. All `n_tests` of one table together
# raise a false alarm at most once in 1,000 times.
check_missing_outcomes <- function(values, names, is_missing, outcome, design, n_tests) {
  if (!any(is_missing, na.rm = TRUE)) {
    return(invisible())
  }
  p <- cpp_missing_outcomes(values, do.call(new_samples, c(list(is_missing), design)))
  found <- which(p < 0.0008 / n_tests)
  if (length(found) > 0) {
    found <- found[order(p[found])]
    fail(
      "verification",
      sprintf(
        paste(
          "%s is missing in %s, and that goes with %s. The other",
          "rows alone would give biased figures."
        ),
        quote_name(outcome),
        count_of(sum(is_missing, na.rm = TRUE), "row"),
        list_some(quote_name(names[found]))
      ),
      c(
        paste(
          "If only some people had the reference test, use",
          "tds_fit(outcome ~ marker, data) on the whole table."
        ),
        "If you mean to analyse only those with an outcome, remove the other rows first."
      )
    )
  }
}

# Sampling weights are the user's own correction.
check_verification <- function(input, outcomes, samples) {
  if (!samples$are_counts) {
    return(invisible())
  }
  extras <- input$extras
  outcomes <- outcomes[!duplicated(vapply(outcomes, `[[`, "", "name"))]
  outcomes <- Filter(function(outcome) outcome$n_missing > 0, outcomes)
  if (length(outcomes) == 0) {
    return(invisible())
  }
  codes_of <- function(kinds) {
    columns <- lapply(unname(extras[names(extras) %in% kinds]), function(extra) {
      plain_groups(extra$values)
    })
    if (length(columns) > 0) c(vctrs::vec_group_id(list2DF(columns))) - 1L
  }
  # One repeat of held-out predictions has every patient.
  is_left_out <- Reduce(
    `|`,
    lapply(extras, function(extra) is_blank(extra$values)),
    (codes_of("repeats") %||% 0) > 0
  )
  design <- list(
    strata = codes_of(c("strata", "by")),
    subjects = codes_of("subject"),
    weights = if (!is.null(extras$weights)) {
      pmax(0, weight_numbers(extras$weights$values), na.rm = TRUE)
    }
  )
  markers <- input$markers
  for (outcome in outcomes) {
    check_missing_outcomes(
      markers$values,
      markers$name,
      replace(lacks_outcome(outcome), is_left_out, NA),
      outcome$name,
      design,
      length(markers$name) * length(outcomes)
    )
  }
}
