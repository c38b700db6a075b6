#' Screen many markers by restricted ROC analysis
#'
#' Runs the analysis of [rroc_fit()] on every marker and outcome, and corrects for the number of
#' markers. Each marker gets one verdict, `p.value`, and one rule for classifying samples.
#'
#' @section Corrections:
#' Each outcome, group and horizon is a family of its own. `q.value` is the Benjamini-Hochberg false
#' discovery rate. `fwer` is the family-wise error rate: if you accept the markers with `fwer` below
#' 0.05, the chance that even one of them is useless is at most 5%.
#'
#' `fwer` comes from step-down max-T (Westfall and Young 1993), in which all markers see the same
#' permutations, so that correlated markers cost less than independent ones. That is valid only for
#' markers that have values for the same samples. With missing values, max-T runs within each group
#' of such markers, and the groups share the level in proportion to their sizes. Two kinds of marker
#' get their share by Holm's method instead. These are the markers whose group holds less than 1/32
#' of the screen, and those that are constant in nearly all samples while one class is small, whose
#' large chance statistics would drown all others. By default, the count behind a family-wise error
#' stops at 400 permutations as extreme, as that of a p-value does.
#'
#' @section Many markers:
#' `n_perm` permutations cannot show a p-value below `1 / (n_perm + 1)`, which among 20,000 markers
#' would not pass the correction. An overwhelming marker gets a proven bound instead; see
#' [rroc_fit()]. Any other test with fewer than 10 permutations as extreme gets more, in rounds,
#' until it has 10 or its corrections are resolved below 0.05. The p-values stay valid. Markers with
#' the same class sizes and ties share one null distribution.
#'
#' If you have set a [future::plan()], blocks of markers go to its workers, with the same result.
#' The limits are 10 million each of samples, markers and `n_perm`. See `vignette("large")`.
#'
#' @section Working with the table:
#' You can filter, sort, group and edit the table with dplyr or base R, and then pass it to
#' [rroc_transform()], [rroc_validate()] or the heatmap. They apply what each row shows, so a
#' threshold or cut-off that you round or change is the one that is used. A table with rows from
#' several screens can still be plotted, and [rroc_transform()] applies its ranges to new data.
#'
#' @inheritParams rocrange-input
#' @inheritParams rocrange-design
#' @inheritParams rroc_fit
#' @param n_perm The number of random permutations that every marker gets, a whole number. `0` skips
#'   the tests. The default, `NULL`, is 10,000 but can stop earlier, and in a large study it
#'   computes the p-values; see [rroc_fit()].
#' @param max_perm The most that a marker gets with extra rounds, a whole number up to a billion.
#' @param keep_data `TRUE` keeps the markers in the result, for the heatmap and for validation by
#'   resampling. A data frame is copied for that, a matrix is not; [saveRDS()] writes either.
#' @return A tibble of class `rroc_screen` with a row for each outcome and marker, best first (by
#'   `p.value`, then by its statistic):
#'
#'   | Column | Meaning |
#'   |---|---|
#'   | `outcome`, `marker` | Their names |
#'   | `n_pos`, `n_neg` | Class sizes among the marker's complete rows |
#'   | `p.value` | The verdict: the two-sided permutation p-value of the priced test |
#'   | `q.value`, `fwer` | The same, corrected for the number of markers |
#'   | `auc` | The classical AUC of all those samples |
#'   | `nonzero_pos`, `nonzero_neg` | For a sparse matrix, each class's share that is not zero |
#'   | `restrict` | Whether the best range earns its price, and so is the chosen rule's range |
#'   | `part` | The best range: `"high"` (`x >= threshold`), `"low"` (below it) or `"all"` |
#'   | `threshold` | The edge of that range; `-Inf` for `"all"` |
#'   | `direction`, `cutoff` | Positive is `x >= cutoff`, or if `"lower"`, `x <= cutoff` |
#'   | `cutoff_high` | If `"inside"`, positive is `cutoff <= x < cutoff_high`; if `"outside"`, not |
#'   | `n_kept` | Samples in the best range |
#'   | `rauc`, `rzauc` | Their AUC and its standardised form. In-sample, hence optimistic |
#'   | `rauc_cv` | The cross-validated rAUC, the one to report for a restricted marker |
#'   | `p_restricted`, `p_global` | The two tests of Glehr et al., with and without restriction |
#'   | `q_*`, `fwer_*` | The same, corrected |
#'   | `n_perm` | The permutations behind the p-values; if they differ, the most. 0 if computed |
#'   | `p_is_bound` | Whether none was as extreme, so that `p.value` is a floor or a proven bound |
#'   | `threshold_scale`, `cutoff_scale` | Under a design, `"quantile"` or `"marker"` units |
#'   | `n_dropped` | Rows dropped for a missing marker or outcome |
#'   | `note` | Why a marker could not be analysed; its figures are then `NA` |
#'   | `position` | Only if markers share a name: the marker's number among those screened |
#' @references Westfall PH, Young SS (1993). *Resampling-Based Multiple Testing*. Wiley.
#' @seealso [autoplot.rroc_screen()]
#' @family restricted ROC functions
#' @order 1
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' set.seed(1)
#' hits <- rroc_screen(
#'   Surv(time, status == 2) ~ age + bili + chol + albumin + copper + platelet, survival::pbc,
#'   horizon = 1826, threads = 2
#' )
#' hits
rroc_screen <- function(
  x,
  y = NULL,
  ...,
  data = NULL,
  assay = NULL,
  positive = NULL,
  negative = NULL,
  direction = "higher",
  na_rm = TRUE,
  n_perm = NULL,
  max_perm = 1e9,
  min_kept = 0,
  strata = NULL,
  covariates = NULL,
  subject = NULL,
  horizon = NULL,
  censoring = "conditional",
  by = NULL,
  keep_data = TRUE,
  threads = NULL
) {
  check_design_arguments(
    "restricted",
    c(...names(), if (!missing(x) && inherits(x, "glm")) "model")
  )
  check_no_dots(...)
  input <- read_input()
  cells <- relabelled_cells(input)
  threads <- resolve_threads(threads)
  settings <- rroc_settings(input, n_perm, min_kept, max_perm)
  check_flag(keep_data)
  found <- screen_classes(cells, settings, threads) %||%
    lapply(cells, screen_markers, settings, threads)
  table <- stack_tables(Map(rroc_table, found, cells, non_zero_columns(cells)))
  with_rules <- function(cell, found) {
    kept <- list(
      rules = kept_rules(found),
      permutations = found$tests[[rroc_tests$name[1]]][c("n_perm", "exact")],
      settings = kept_settings(settings)
    )
    c(cell, kept)
  }
  new_result_table(
    table[best_first(found), ],
    "rroc_screen",
    cells = stored_cells(Map(with_rules, cells, found), keep_data),
    skipped = input$skipped
  )
}

computes_tails <- function(cell, settings) {
  settings$may_compute && cpp_has_computable_tails(cell$samples)
}

# The core's answers for the classes of one large study, whose markers are ranked once. NULL for
# other cells. A small class is screened by itself.
screen_classes <- function(cells, settings, threads) {
  codes <- class_codes(cells)
  samples <- lapply(cells, `[[`, "samples")
  is_relabelled <- settings$n_perm > 0 && !settings$may_compute
  if (is.null(codes) || !has_no_design(samples[[1]]) || is_relabelled) {
    return(NULL)
  }
  found <- cpp_rroc_classes(
    cells[[1]]$markers$values,
    codes,
    samples,
    settings,
    new_runner(threads)
  )
  is_open <- lengths(found) == 0
  replace(found, is_open, lapply(cells[is_open], screen_markers, settings, threads))
}

# The core's answer for one cell, from this process or from the workers of a future plan.
screen_markers <- function(cell, settings, threads) {
  markers <- cell$markers
  runner <- new_runner(threads, describe_outcome(cell$outcome))
  n <- length(markers$name)
  if (count_workers() == 0 || settings$n_perm == 0 || computes_tails(cell, settings)) {
    return(cpp_rroc_screen(markers$values, cell$samples, settings, runner))
  }
  # No block holds more than 200 MB of values.
  n_blocks <- min(n, max(count_workers(), ceiling(n / 2.5e7 * length(cell$samples$labels))))
  blocks <- unname(split(seq_len(n), ceiling(seq_len(n) / n * n_blocks)))
  on_blocks <- function(work, ...) {
    share <- function(j) list(values = marker_block(markers$values, j), offset = j[1] - 1L)
    run_blocks(
      blocks,
      work,
      threads,
      cell$outcome$name,
      cell$samples,
      settings,
      ...,
      .share = share
    )
  }
  tested <- on_blocks(test_block)
  exceedances <- on_blocks(step_down_block, unlist(lapply(tested, `[[`, "observed")))
  cpp_rroc_conclude(
    markers$values,
    cell$samples,
    settings,
    Map(c, tested, exceedances),
    runner
  )
}

test_block <- function(block, threads, ...) {
  cpp_rroc_test_block(block$values, ..., quiet_runner(threads))
}

step_down_block <- function(block, threads, ...) {
  cpp_rroc_step_down_block(block$values, ..., block$offset, quiet_runner(threads))
}
