# The one description of the samples, from which the core draws all relabellings, folds and
# bootstrap samples.

# Each field has a value for each row, or is NULL.
# * `labels`: TRUE, FALSE, or NA for a row that is left out.
# * `weights`: doubles, which are counts of identical samples if `are_counts`.
# * `strata`, `subjects`: integer codes from 0.
# * `covariates`: a matrix of doubles.
new_samples <- function(
  labels,
  weights = NULL,
  are_counts = TRUE,
  strata = NULL,
  subjects = NULL,
  covariates = NULL
) {
  list(
    labels = labels,
    weights = weights,
    are_counts = are_counts,
    strata = strata,
    subjects = subjects,
    covariates = covariates
  )
}

# The outcome with its `samples`, which also hold what `extras` say of the design.
describe_design <- function(outcome, extras) {
  for (extra in extras) {
    outcome <- drop_rows_without(outcome, is_blank(extra$values))
  }
  labels <- outcome$samples$labels
  weights <- read_weights(extras$weights$values, labels)
  outcome$samples <- new_samples(
    labels,
    weights,
    are_counts = is.null(weights) || all(weights == trunc(weights)),
    strata = read_strata(extras$strata, outcome)
  )
  outcome
}

# Rows that lack part of the design are dropped as rows that lack the outcome are.
drop_rows_without <- function(outcome, lacking) {
  lost <- outcome$samples$labels[lacking]
  outcome$n_pos <- outcome$n_pos - sum(lost, na.rm = TRUE)
  outcome$n_neg <- outcome$n_neg - sum(!lost, na.rm = TRUE)
  outcome$n_missing <- outcome$n_missing + sum(!is.na(lost))
  outcome$samples <- leave_out(outcome$samples, lacking)
  outcome
}

leave_out <- function(samples, rows) {
  samples$labels[rows] <- NA
  samples
}

take_samples <- function(samples, rows) {
  by_row <- setdiff(names(Filter(Negate(is.null), samples)), "are_counts")
  replace(samples, by_row, lapply(samples[by_row], take_rows, rows))
}

# For a result to keep. data.table sorts and changes the columns of a table in place.
own_copy <- function(values) if (is_grid(values)) values else rlang::duplicate(values)

read_weights <- function(weights, labels) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (!has_order(weights) || !describe_scale(marker_scale(weights)) %in% c("a number", "logical")) {
    fail_argument("weights", "numbers", weights)
  }
  weights <- replace(as.double(encode_marker(weights, NULL)), is.na(labels), 0)
  odd <- weights < 0 | weights > 1e12 | (weights > 0 & weights < 1e-100)
  if (any(odd)) {
    fail_argument("weights", "0, or from 1e-100 to 1e12", weights[odd][1])
  }
  weights
}

# The codes follow the groups' values, so that row order changes nothing.
group_codes <- function(values, what) {
  if (inherits(values, "integer64")) {
    values <- as.character(values)
  } else if (!is.factor(values)) {
    values <- as.vector(plain_values(values))
  }
  distinct <- sort(unique(values[!is_blank(values)]), method = "radix")
  check_spelled_alike(distinct, what)
  match(values, distinct, nomatch = 1L) - 1L
}

read_strata <- function(strata, outcome) {
  if (is.null(strata)) {
    return(NULL)
  }
  codes <- group_codes(strata$values, "strata")
  labels <- outcome$samples$labels
  if (!any(codes[which(labels)] %in% codes[which(!labels)])) {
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
  codes
}
