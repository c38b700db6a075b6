# The methods of the screen's report, read from the results so that they say what was run.

# Paragraphs without users' text. `resampled` and `panel` are NULL if the report has none.
screen_methods <- function(hits, resampled, panel) {
  cell <- cells_of(hits)[[1]]
  paragraphs <- list(
    tests = methods_of_tests(plain_table(hits), cell),
    validation = if (!is.null(resampled)) methods_of_resampling(resampled, cell),
    panel = if (!is.null(panel)) methods_of_panel(cells_of(panel)[[1]]$settings)
  )
  lapply(paragraphs, paste, collapse = " ")
}

methods_of_tests <- function(rows, cell) {
  if (all(is.na(rows$p.value))) {
    return("No tests were run.")
  }
  rows <- rows[!is.na(rows$p.value), ]
  own <- lapply(cell$permutations, `[`, marker_positions(rows, cell$markers$name))
  n_perm <- cell$settings$n_perm
  is_large <- computes_tails(cell, cell$settings)
  c(
    "The larger of the two squares, after that price, was tested, two-sided.",
    describe_screen_tests(rows, cell),
    if (any(own$n_perm == 0)) {
      "The computation takes the whole sample's tail, and that of the ranges after Siegmund (1985)."
    },
    if (any(own$n_perm > 0)) {
      sprintf(
        "Each permutation shuffled the classes of the samples%s, and repeated the search.",
        if (is.null(cell$outcome$design$strata)) "" else " within their strata"
      )
    },
    if (any(own$n_perm > 0 & own$n_perm < n_perm & !own$exact)) {
      sprintf("A test could stop short of %s once 400 were as extreme.", format_count(n_perm))
    },
    if (any(own$n_perm > n_perm)) {
      sprintf("Small p-values got extra rounds beyond the first %s.", format_count(n_perm))
    },
    if (any(is_proven(rows$p.value, rows$p_is_bound, own$n_perm))) {
      "A proven bound adds up a tail inequality over the candidate ranges."
    },
    "The false discovery rate (q) was controlled by the method of Benjamini and Hochberg (1995),",
    "and the family-wise error rate by",
    if (is_large) {
      "Holm's method."
    } else {
      c(
        "step-down max-T (Westfall and Young 1993) within groups of markers measured in the same",
        "samples, or by Holm's method for markers that max-T could not take.",
        if (cell$settings$may_compute && !all(own$exact)) {
          "The count behind a max-T error could stop once 400 permutations were as extreme."
        }
      )
    }
  )
}

methods_of_resampling <- function(resampled, cell) {
  settings <- attr(resampled, "analysis")$settings
  n_perm <- min(settings$n_perm, cell$settings$n_perm)
  c(
    sprintf(
      "The screen was validated %s, stratified by class.",
      describe_validation(settings)
    ),
    sprintf(
      "Each fold ranked all markers again, picked the best %s and chose whether to restrict.",
      format_count(length(unique(resampled$rank)))
    ),
    if (n_perm == 0) {
      "It ranked them by their statistics."
    } else {
      sprintf(
        "It ranked them by p-values from up to %s%s.",
        count_of(n_perm, "permutation"),
        if (computes_tails(cell, cell$settings)) {
          ", or computed ones where it was large enough"
        } else {
          ""
        }
      )
    }
  )
}

methods_of_panel <- function(settings) {
  c(
    sprintf(
      "A panel of at most %s was picked among %s, one at a time, for a logistic model.",
      count_of(settings$size, "marker"),
      format_count(settings$n_candidates)
    ),
    "Each marker entered in steps at its quantiles, and a missing value counted as the average.",
    sprintf(
      "The panel's AUC and calibration were judged %s. Each fold picked its markers again.",
      describe_validation(settings)
    )
  )
}
