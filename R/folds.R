# The folds of every cross-validation that R runs.

# The number of folds must leave each of them both classes.
check_enough_for_folds <- function(values, names, samples, n_folds) {
  n_units <- vapply(values, cpp_most_folds, 0L, leave_out(samples, samples$repeats > 0))
  if (min(n_units) >= n_folds) {
    return(invisible())
  }
  unit <- if (any(in_matched_set(samples))) {
    "matched set"
  } else if (is.null(samples$subjects)) {
    "sample"
  } else {
    "subject"
  }
  fail(
    "too_few",
    sprintf(
      "The smaller class has %s with a value of %s, too few for %s folds.",
      count_of(min(n_units), unit),
      quote_name(names[which.min(n_units)]),
      n_folds
    ),
    if (min(n_units) > 1) sprintf("Use `n_folds = %s`.", min(n_units))
  )
}

# For each repeat, each row's fold. Held-out predictions are dealt one of their own repeats at a
# time.
deal_folds <- function(samples, n_folds, n_repeats) {
  lapply(seq_len(n_repeats), function(i) {
    others <- samples$repeats != (i - 1) %% (max(samples$repeats, 0) + 1)
    cpp_deal_folds(leave_out(samples, others), n_folds, draw_seed())
  })
}

# For each fold of each repeat, its rows.
held_out_rows <- function(folds) {
  unlist(lapply(folds, function(fold) unname(split(seq_along(fold), fold))), recursive = FALSE)
}

# The rows of each of the user's own folds, which must leave both classes to learn from.
given_folds <- function(samples) {
  rows <- which(in_use(samples))
  held_out <- unname(split(rows, samples$folds[rows]))
  if (!is.null(samples$subjects) && any(n_within(samples$subjects, samples$folds, rows) > 1)) {
    fail("folds", "A subject is in several groups of `folds`.", "Keep each subject in one.")
  }
  leaves_both <- function(own) length(unique(stats::na.omit(samples$labels[-own]))) == 2
  if (length(held_out) > 1000) {
    fail_limit("`folds`", 1000, length(held_out), "groups")
  }
  if (!all(vapply(held_out, leaves_both, NA))) {
    fail("folds", "Leaving out a group of `folds` must leave both classes to learn from.")
  }
  has_both <- function(own) length(unique(stats::na.omit(samples$labels[own]))) == 2
  if (!any(vapply(held_out, has_both, NA))) {
    fail("folds", "No group of `folds` has both classes, so none can be judged.")
  }
  held_out
}

# A row for each sample that the weights count, since copies need not share a fold.
counted_rows <- function(counts) {
  if (sum(counts) > 1e6) {
    fail_limit("A cross-validation of counts", 1e6, sum(counts), "samples")
  }
  rep(seq_along(counts), counts)
}
