# Which curves roc_compare() sets against each other.

# A list of jobs. Each has two `fits`, the `pairs` of their markers, whether they are `paired`, the
# names of the two `sides` if those differ, and the `group` that both are in.
comparison_jobs <- function(fit, other, names, between, paired, reference) {
  if (
    !is.null(between) &&
      (check_choice(between, c("markers", "groups")) == "groups") &&
      !is_grouped(fit)
  ) {
    fail("argument", "`between = \"groups\"` needs `by`, or fits joined by c().")
  }
  if (!is.null(other)) {
    if (is_grouped(fit) || is_grouped(other)) {
      fail("argument", "A fit with groups is compared within itself, so it takes no second fit.")
    }
    fits <- list(fit, other)
    pairs <- pairs_between(fits, reference)
    paired <- is_paired(fits, paired)
    sides <- if (!paired) list(group_a = names[1], group_b = names[2])
    return(list(list(fits = fits, pairs = pairs, paired = paired, sides = sides)))
  }
  fits <- fits_of(fit)
  if (
    is_grouped(fit) &&
      (between %||% if (nrow(fits[[1]]$result) == 1) "groups" else "markers") == "groups"
  ) {
    return(jobs_between_groups(fits, paired, reference))
  }
  lapply(fits, function(each) {
    list(
      fits = list(each, each),
      pairs = in_group(each$outcome, pairs_within(each, reference)),
      paired = is_paired(list(each, NULL), paired),
      group = each$outcome$group
    )
  })
}

# Each marker in every two groups, horizon by horizon.
jobs_between_groups <- function(fits, paired, reference) {
  if (!is.null(reference)) {
    fail("argument", "`reference` names a marker, so it is for `between = \"markers\"`.")
  }
  horizons <- vapply(fits, function(fit) fit$outcome$horizon %||% 0, 0)
  jobs <- lapply(unname(split(fits, horizons)), function(fits) {
    labels <- group_labels(fits)
    check_pair_count(choose(length(fits), 2))
    lapply(if (length(fits) > 1) utils::combn(length(fits), 2, simplify = FALSE), function(k) {
      a <- which(fits[[k[1]]]$markers$name %in% fits[[k[2]]]$markers$name)
      b <- match(make.unique(fits[[k[1]]]$markers$name)[a], make.unique(fits[[k[2]]]$markers$name))
      check_independent(fits[k])
      list(
        fits = fits[k],
        pairs = if (length(a) > 0) list(a = a, b = b) else pairs_between(fits[k], NULL),
        paired = is_paired(fits[k], paired %||% if (!is.null(fits[[1]]$outcome$design$by)) FALSE),
        sides = list(group_a = labels[k[1]], group_b = labels[k[2]]),
        group = fits[[1]]$outcome$group[names(fits[[1]]$outcome$group) == "horizon"]
      )
    })
  })
  if (all(lengths(jobs) == 0)) {
    fail(
      "design",
      "There are no two groups to compare; horizons share their samples, and cannot be compared.",
      "Give two markers, or groups with `by`."
    )
  }
  unlist(jobs, recursive = FALSE)
}

# Groups of one table must share no sample, subject or matched set.
check_independent <- function(fits) {
  outcome <- fits[[1]]$outcome
  if (outcome$name %in% names(outcome$group)) {
    fail_design(
      "`by` the outcome and a test between groups",
      "the classes' curves share all their samples."
    )
  }
  units <- lapply(fits, function(fit) {
    samples <- fit$data$samples
    (if (is_matched(samples)) samples$strata else fit$outcome$design$subject$codes)[in_use(samples)]
  })
  if (!is.null(outcome$design$by) && any(units[[1]] %in% units[[2]])) {
    fail_design(
      "A test between groups and subjects or matched sets that are in several groups",
      "the groups are not independent."
    )
  }
}

check_pair_count <- function(n_pairs) {
  if (n_pairs > 1e5) {
    fail_limit(
      "A comparison",
      1e5,
      n_pairs,
      "pairs",
      "Choose fewer markers, or one as `reference`."
    )
  }
}

pairs_within <- function(fit, reference) {
  n <- nrow(fit$result)
  lost <- match(NA, fit$result$auc)
  if (n < 2 || (n == 2 && !is.na(lost))) {
    fail(
      "marker",
      if (n < 2) {
        "A comparison needs two markers."
      } else {
        paste0(quote_name(fit$result$marker[lost]), ": ", fit$result$note[lost])
      },
      if (n < 2) "Write outcome ~ a + b, or give two fits."
    )
  }
  if (!is.null(reference)) {
    b <- fit_markers(fit, check_choice(reference, fit$result$marker))
    check_pair_count(n - 1)
    return(list(a = seq_len(n)[-b], b = rep(b, n - 1)))
  }
  check_pair_count(choose(n, 2))
  list(a = rep(seq_len(n - 1), (n - 1):1), b = sequence((n - 1):1, from = 2:n))
}

pairs_between <- function(fits, reference) {
  if (!inherits(fits[[2]], "roc_fit")) {
    fail_argument("y", "a second fit from roc_fit()", fits[[2]])
  }
  outcomes <- lapply(fits, `[[`, "outcome")
  crossed <- any(outcomes[[1]]$positive %in% outcomes[[2]]$negative) &&
    any(outcomes[[2]]$positive %in% outcomes[[1]]$negative)
  if (crossed && outcomes[[1]]$name == outcomes[[2]]$name) {
    fail("classes", "The positive class of each fit is the negative class of the other.")
  }
  if (!is.null(reference)) {
    fail("argument", "`reference` is for the markers of one fit; here the second fit is it.")
  }
  n <- vapply(fits, function(fit) nrow(fit$result), 0)
  check_pair_count(prod(n))
  list(a = rep(seq_len(n[1]), each = n[2]), b = rep(seq_len(n[2]), n[1]))
}

is_paired <- function(fits, paired) {
  if (!is.null(paired)) {
    check_flag(paired)
  }
  if (is.null(fits[[2]])) {
    return(paired %||% TRUE)
  }
  rows <- lapply(fits, function(fit) fit$data$samples)
  same_rows <- identical(rows[[1]], rows[[2]])
  if (same_rows && is.null(paired)) {
    fail(
      "argument",
      "Both fits have the same outcome in every row. Are they the same samples?",
      "Add `paired = TRUE` or `paired = FALSE`."
    )
  }
  if (!same_rows && isTRUE(paired)) {
    fail(
      "data",
      "The fits cannot be paired by row: their outcomes or weights differ.",
      "Put both markers in one data frame, and write outcome ~ a + b."
    )
  }
  isTRUE(paired)
}
