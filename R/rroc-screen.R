#' Screen many markers by restricted ROC analysis
#'
#' Runs the analysis of [rroc_fit()] on every marker and outcome, and corrects both tests for the
#' number of markers. Restriction finds markers that separate the classes only in part of their
#' range, but costs power when a marker is simply shifted, so both tests are always reported.
#'
#' @section Corrections:
#' Each outcome is a family of its own. `q_*` is the Benjamini-Hochberg false discovery rate.
#' `fwer_*` is the family-wise error rate by step-down max-T (Westfall and Young 1993): every marker
#' sees the same relabellings, so correlated markers cost less than independent ones. For `fwer_*`
#' all rows are relabelled and a marker's missing ones are then left out; it is never below the
#' marker's own p-value.
#'
#' @inheritParams rocrange-input
#' @inheritParams rroc_fit
#' @return A tibble of class `rroc_screen` with a row for each outcome and marker, best first (by
#'   `p_restricted`, then the size of `rzauc`):
#'
#'   | Column | Meaning |
#'   |---|---|
#'   | `outcome`, `marker` | Their names |
#'   | `n_pos`, `n_neg` | Class sizes among the marker's complete rows |
#'   | `auc` | The classical AUC of all those samples |
#'   | `part` | `"high"` keeps `x >= threshold`, `"low"` keeps `x < threshold`, `"all"` both |
#'   | `threshold` | The edge of that informative range; `-Inf` for `"all"` |
#'   | `n_kept` | Samples in that range |
#'   | `rauc`, `rzauc` | Their AUC and its standardised form. In-sample, hence optimistic |
#'   | `p_restricted`, `p_global` | Two-sided permutation p-values, with and without restriction |
#'   | `q_*`, `fwer_*` | The same, corrected |
#'   | `n_perm` | The relabellings behind the p-values |
#'   | `n_dropped` | Rows dropped for a missing marker or outcome |
#'   | `note` | Why a marker could not be analysed; its figures are then `NA` |
#' @references Westfall PH, Young SS (1993). *Resampling-Based Multiple Testing*. Wiley.
#' @seealso [autoplot.rroc_screen()]
#' @export
#' @examples
#' set.seed(1)
#' hits <- rroc_screen(
#'   status ~ age + bili + chol + albumin + copper + platelet, survival::pbc,
#'   positive = 2, negative = 0, threads = 2
#' )
#' hits
rroc_screen <- function(
  x,
  y = NULL,
  ...,
  data = NULL,
  positive = NULL,
  negative = NULL,
  direction = "higher",
  na_rm = TRUE,
  n_perm = 10000,
  min_kept = 0,
  threads = NULL
) {
  check_no_dots(...)
  spelled <- list(x = substitute(x), y = substitute(y))
  input <- read_input(x, y, data, spelled, positive, negative, na_rm)
  threads <- resolve_threads(threads)
  settings <- rroc_settings(input, direction, n_perm, min_kept)

  screen_outcome <- function(outcome) {
    runner <- new_runner(threads, outcome$name)
    found <- cpp_rroc_screen(input$markers$values, outcome$labels, settings, runner)
    rroc_table(found, input$markers, outcome)
  }
  table <- stack_tables(lapply(input$outcomes, screen_outcome))
  new_result_table(
    table[order(table$p_restricted, -abs(table$rzauc)), ],
    "rroc_screen",
    outcomes = lapply(input$outcomes, outcome_summary),
    skipped = input$skipped,
    settings = settings[c("direction", "n_perm", "min_kept")]
  )
}

#' @rdname rroc_screen
#' @export
tidy.rroc_screen <- function(x, ...) {
  check_no_dots(...)
  plain_table(x)
}
