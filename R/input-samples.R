# The one description of the samples, from which the core draws all relabellings, folds and
# bootstrap samples.

# Each field has a value for each row, or is NULL; but for three that hold for all rows.
# * `labels`: TRUE, FALSE, or NA for a row that is in neither class.
# * `weights`: doubles, which are counts of identical samples if `are_counts`.
# * `strata`, `subjects`: integer codes from 0. `strata_kind` numbers one of `strata_kinds` from 0.
# * `covariates`: a matrix of doubles.
# * `times`, `lost`: the follow-up, and whether it was censored before the horizon.
# * `regions`: of a test-result-dependent sample, from 0. `region_counts` give their true shares.
new_samples <- function(labels, ...) {
  none <- list(
    labels = labels,
    weights = NULL,
    are_counts = TRUE,
    strata = NULL,
    strata_kind = 0L,
    subjects = NULL,
    covariates = NULL,
    times = NULL,
    lost = NULL,
    regions = NULL,
    region_counts = NULL
  )
  with_fields(none, ...)
}

with_fields <- function(samples, ...) utils::modifyList(samples, list(...), keep.null = TRUE)

# In the order of the core's StrataKind.
strata_kinds <- c("batches", "matched sets", "matched pairs")

is_matched <- function(samples) samples$strata_kind > 0

is_confounded <- function(samples) !is.null(samples$strata) || length(samples$covariates) > 0

# The rows that the analysis uses.
in_use <- function(samples) !is.na(samples$labels) | samples$lost %||% FALSE

leave_out <- function(samples, rows) {
  samples$labels[rows] <- NA
  if (!is.null(samples$lost)) {
    samples$lost[rows] <- FALSE
  }
  samples
}

take_samples <- function(samples, rows) {
  by_row <- setdiff(
    names(Filter(Negate(is.null), samples)),
    c("are_counts", "strata_kind", "region_counts")
  )
  replace(samples, by_row, lapply(samples[by_row], take_rows, rows))
}

# An outcome without some `rows`, which its counts then leave out too.
without_rows <- function(outcome, rows) {
  labels <- outcome$samples$labels[rows]
  outcome$n_pos <- outcome$n_pos - sum(labels, na.rm = TRUE)
  outcome$n_neg <- outcome$n_neg - sum(!labels, na.rm = TRUE)
  outcome$n_lost <- if (!is.null(outcome$n_lost)) outcome$n_lost - sum(outcome$samples$lost[rows])
  outcome$samples <- leave_out(outcome$samples, rows)
  outcome
}

# Rows that lack part of the design are dropped as rows that lack the outcome are.
drop_rows_without <- function(outcome, lacking) {
  outcome$n_missing <- outcome$n_missing + sum(in_use(outcome$samples) & lacking)
  without_rows(outcome, lacking)
}

# A table from tds_sample() or tds_simulate() knows that it is no random sample.
check_not_sampled <- function(table) {
  sampling <- if (is.data.frame(table)) attr(table, "sampling")
  if (!is.null(sampling) && any(table[["component"]] %||% 1 != 0)) {
    fail(
      "sampling",
      sprintf(
        paste(
          "This sample was drawn by its values of %s, so analysing",
          "it as a random one would be biased."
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

# For a result to keep. data.table sorts and changes the columns of a table in place.
own_copy <- function(values) if (is_grid(values)) values else rlang::duplicate(values)

# The distinct values of a column that groups the rows, in an order that ignores the rows'.
group_levels <- function(values, what) {
  distinct <- sort(unique(plain_groups(values)[!is_blank(values)]), method = "radix")
  check_spelled_alike(distinct, what)
  distinct
}

plain_groups <- function(values) {
  if (inherits(values, "integer64")) {
    return(as.character(values))
  }
  if (inherits(values, "haven_labelled")) plain_values(values) else unname(values)
}

# From 0. A row without a group gets 0 too, and must be left out.
group_codes <- function(values, levels) {
  values <- plain_groups(values)
  is_alike <- identical(class(values), class(levels)) && !is.factor(values)
  if (!is_alike) {
    values <- class_text(values)
    levels <- class_text(levels)
  }
  match(values, levels, nomatch = 1L) - 1L
}
