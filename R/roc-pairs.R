# Which curves roc_compare() sets against each other.

# A list of jobs. Each has two `cells`, the `pairs` of their markers, whether they are `paired`, the
# names of the two `sides` if those differ, and the `group` that both are in.
comparison_jobs <- function(cells, other, names, between, paired, reference) {
  if (
    !is.null(between) &&
      check_choice(between, c("markers", "groups")) == "groups" &&
      !has_groups(cells)
  ) {
    fail("argument", "`between = \"groups\"` needs `by`, or fits joined by c().")
  }
  if (!is.null(other)) {
    if (has_groups(cells) || has_groups(other)) {
      fail("argument", "A fit with groups is compared within itself, so it takes no second fit.")
    }
    cells <- c(cells, other)
    pairs <- pairs_between(cells, reference)
    paired <- is_paired(cells, paired)
    sides <- if (!paired) list(group_a = names[1], group_b = names[2])
    return(list(list(cells = cells, pairs = pairs, paired = paired, sides = sides)))
  }
  if (
    (between %||% if (has_groups(cells) && nrow(cells[[1]]$result) == 1) "groups" else "markers") ==
      "groups"
  ) {
    return(jobs_between_groups(cells, paired, reference))
  }
  map_cells(cells, function(cell) {
    list(
      cells = list(cell, cell),
      pairs = pairs_within(cell, reference),
      paired = check_flag(paired %||% TRUE, "paired"),
      group = cell$outcome$group
    )
  })
}

# Each marker in every two groups, horizon by horizon.
jobs_between_groups <- function(cells, paired, reference) {
  if (!is.null(reference)) {
    fail("argument", "`reference` names a marker, so it is for `between = \"markers\"`.")
  }
  horizons <- vapply(cells, function(cell) cell$outcome$horizon %||% 0, 0)
  jobs <- lapply(unname(split(cells, horizons)), function(cells) {
    check_supported("between", cells)
    labels <- group_labels(cells)
    check_pair_count(choose(length(cells), 2))
    lapply(if (length(cells) > 1) utils::combn(length(cells), 2, simplify = FALSE), function(k) {
      a <- which(cells[[k[1]]]$markers$name %in% cells[[k[2]]]$markers$name)
      b <- match(
        make.unique(cells[[k[1]]]$markers$name)[a],
        make.unique(cells[[k[2]]]$markers$name)
      )

      list(
        cells = cells[k],
        pairs = if (length(a) > 0) list(a = a, b = b) else pairs_between(cells[k], NULL),
        paired = is_paired(cells[k], paired %||% if (!is.null(cells[[1]]$outcome$design$by)) FALSE),
        sides = list(group_a = labels[k[1]], group_b = labels[k[2]]),
        group = if (!is.null(cells[[1]]$outcome$horizon)) cells[[1]]$outcome["horizon"]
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

pairs_within <- function(cell, reference) {
  n <- nrow(cell$result)
  lost <- match(NA, cell$result$auc)
  if (n < 2 || (n == 2 && !is.na(lost))) {
    fail(
      "marker",
      if (n < 2) {
        "A comparison needs two markers."
      } else {
        paste0(quote_name(cell$result$marker[lost]), ": ", cell$result$note[lost])
      },
      if (n < 2) "Write outcome ~ a + b, or give two fits."
    )
  }
  if (!is.null(reference)) {
    b <- fit_markers(cell, check_choice(reference, cell$result$marker))
    check_pair_count(n - 1)
    return(list(a = seq_len(n)[-b], b = rep(b, n - 1)))
  }
  check_pair_count(choose(n, 2))
  list(a = rep(seq_len(n - 1), (n - 1):1), b = sequence((n - 1):1, from = 2:n))
}

pairs_between <- function(cells, reference) {
  outcomes <- lapply(cells, `[[`, "outcome")
  crossed <- any(outcomes[[1]]$positive %in% outcomes[[2]]$negative) &&
    any(outcomes[[2]]$positive %in% outcomes[[1]]$negative)
  if (crossed && outcomes[[1]]$name == outcomes[[2]]$name) {
    fail("classes", "The positive class of each fit is the negative class of the other.")
  }
  if (!is.null(reference)) {
    fail("argument", "`reference` is for the markers of one fit; here the second fit is it.")
  }
  n <- vapply(cells, function(cell) nrow(cell$result), 0)
  check_pair_count(prod(n))
  list(a = rep(seq_len(n[1]), each = n[2]), b = rep(seq_len(n[2]), n[1]))
}

is_paired <- function(cells, paired) {
  if (!is.null(paired)) {
    check_flag(paired)
  }
  rows <- lapply(cells, function(cell) cell$samples[sort(names(cell$samples))])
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
