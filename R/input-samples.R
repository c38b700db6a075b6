# The one description of the samples, from which the core draws all relabellings, folds and
# bootstrap samples.

# These fields have a value for each row. A design that is absent has none.
# * `labels`: TRUE, FALSE, or NA for a row that is in neither class.
# * `weights`: doubles, which are counts of identical samples if `are_counts`.
# * `strata`, `subjects`: integer codes from 0, as all codes are.
# * `covariates`: a matrix of doubles.
# * `times`, `lost`: the follow-up, and whether it was censored before the horizon.
# * `regions`, `components`: where a test-result-dependent sample's rows lie, and why each was
#   drawn.
# * `folds`, `repeats`: of held-out predictions. Folds are numbered on through all repeats.
new_samples <- function(labels, ...) with_fields(list(labels = labels, are_counts = TRUE), ...)

# These hold for all rows. `region_counts` give the regions' true shares.
study_fields <- c(
  "are_counts",
  "stratum_kinds",
  "has_matched_sets",
  "region_counts",
  "counts_strata_by_pairs",
  "has_plain_scores",
  "is_conditional",
  "selection_factor",
  "flexibility"
)

with_fields <- function(samples, ...) {
  fields <- list(...)
  for (name in names(fields)) {
    samples[[name]] <- fields[[name]]
  }
  samples
}

is_confounded <- function(samples) !is.null(samples$strata) || length(samples$covariates) > 0

# The rows that the analysis uses.
in_use <- function(samples) {
  if (is.null(samples$lost)) !is.na(samples$labels) else !is.na(samples$labels) | samples$lost
}

leave_out <- function(samples, rows) {
  samples$labels[rows] <- NA
  if (!is.null(samples$lost)) {
    samples$lost[rows] <- FALSE
  }
  samples
}

take_samples <- function(samples, rows) {
  by_row <- setdiff(names(samples), study_fields)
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

# For a result to keep. data.table sorts and changes the columns of a table in place.
own_copy <- function(values) rlang::duplicate(values)

# Markers for a result to keep, without the samples' names. A matrix is not copied.
own_values <- function(values) {
  if (is_view(values)) {
    return(new_view(own_values(values$matrix), values$by_row, values$index))
  }
  if (isS4(values)) {
    return(`attr<-`(values, "Dimnames", list(NULL, NULL)))
  }
  if (is.matrix(values)) `dimnames<-`(values, NULL) else lapply(values, c, use.names = FALSE)
}

# The distinct `levels` of a column that groups the rows, as they first appear, and each row's code.
# A row without a group gets 0 too, and must be left out.
code_groups <- function(values, what, known = NULL) {
  values <- plain_groups(values)
  if (!is.null(known)) {
    values <- replace(class_text(values), is_blank(values), NA)
  }
  levels <- unique(values[!is_blank(values)])
  levels <- if (is.null(known)) levels else union(known, levels)
  check_spelled_alike(levels, what)
  list(levels = levels, codes = match(values, levels, nomatch = 1L) - 1L)
}

plain_groups <- function(values) {
  if (inherits(values, "integer64")) {
    return(as.character(values))
  }
  if (inherits(values, "haven_labelled")) plain_values(values) else unname(values)
}
