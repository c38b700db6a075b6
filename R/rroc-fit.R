#' Restricted ROC analysis of one marker
#'
#' A marker often separates two classes only in part of its range. This finds the part that
#' separates them best (Glehr et al. 2024), decides whether that restriction is worth making, and
#' gives one p-value and one rule for classifying samples.
#'
#' @section The best range:
#' A threshold splits the samples into HIGH (`x >= threshold`) and LOW (`x < threshold`). The rAUC
#' of a part is the ordinary AUC of its \eqn{m} positive and \eqn{n} negative samples, a tied pair
#' counting one half. Standardised, without a correction for ties, it is
#' \deqn{rzAUC = (rAUC - 1/2) / \sqrt{(m + n + 1) / (12mn)}.}
#' The optimum has the largest absolute rzAUC among both parts at every threshold between distinct
#' values, and no restriction at all. Among equals, the one that keeps most samples wins, then HIGH.
#' A threshold is the midpoint of its neighbours, or the upper one if the midpoint would not
#' separate them.
#'
#' @section The verdict:
#' Some range nearly always looks better than the whole, by chance alone. So a restriction must earn
#' a price. With \eqn{N} samples, and \eqn{z} their standardised AUC corrected for ties, the
#' statistic of the *priced test* is
#' \deqn{T = \max(z^2, rzAUC^2 - 1 - \log N).}
#' `restrict` is `TRUE` if the second term is the larger. The chosen rule then classifies only the
#' samples in the range, and otherwise all of them; see [predict.rroc_fit()].
#'
#' A marker can be low in some cases and high in others. One range would leave the patients at the
#' other end unclassified. So if a restricted marker is significant at each end alone (Smirnov's
#' one-sided test at 5%), the chosen rule has two cut-offs and classifies everyone. Its `direction`
#' is `"outside"`, or `"inside"` if the cases lie between them. The tests and the best range stay as
#' they are.
#'
#' `p.value` is the one p-value to report. In each permutation the samples' classes are
#' shuffled, and the whole search is repeated. If \eqn{b} of \eqn{B} permutations are at
#' least as extreme, \eqn{p = (b + 1)/(B + 1)}. If there are no more than `n_perm` permutations,
#' all are tried and p is exact. [set.seed()] fixes the result on any number of threads.
#'
#' `p_restricted` and `p_global` are the two tests of Glehr et al., of the rzAUC alone and of the
#' classical AUC alone. Do not report whichever is smaller: that passes 9% of useless markers at the
#' 5% level.
#'
#' @section Very small p-values:
#' If no permutation is as extreme as the data, the p-value prints with `<`. It is the floor
#' \eqn{1/(B + 1)}, which is the least that \eqn{B} permutations can show, or a proven upper bound
#' if that is smaller. The chance that one part reaches \eqn{|z| \ge t} is at most \eqn{2
#' \exp(-t^2/2)}, and the bound adds this up over the candidate parts. For a heavily tied marker,
#' the whole sample's term is Chernoff's bound for its own ties. No bound is proven under `strata`,
#' `covariates` or `subject`, so there the limit stays \eqn{1/(B + 1)}.
#'
#' @section Thousands of samples:
#' With 2,000 or more independent samples, 30 or more in each class, the default computes the
#' p-values and needs no permutations. The whole sample's tail
#' comes from a saddlepoint approximation, or for a rarely detected marker from a sum over the
#' number of detected cases. The parts' tail is Siegmund's (1985). These p-values have no floor, and
#' `vignette("performance")` says how close they are. A screen's `fwer` is then Holm's. A number in
#' `n_perm` still permutes.
#'
#' `strata` must be large, and have similar shares of cases. A marker is permuted all the same if it
#' has values for under 1,000 samples or under 30 of a class. So is a rarely detected marker under
#' `strata`, or one with values on both sides of its zeros.
#'
#' From 2,000 samples without a design, the folds of `rauc_cv` choose among some dozens of
#' thresholds, which lie closer together at the ends.
#'
#' @section The AUC to report:
#' If `restrict` is `FALSE`, report `auc`. Otherwise report `rauc_cv`, because `rauc` is optimistic:
#' pure noise in 110 samples gives an rAUC about 0.25 from one half.
#'
#' `rauc_cv` estimates the rAUC in new samples. In 6 repeats of stratified 5-fold cross-validation,
#' the part, threshold and direction are chosen on the training folds, and the AUC is taken of the
#' held-out samples in that range. A fold without both classes there counts as 0.5, so that noise
#' averages 0.5 at any sample size. Above 0.5 means skill, whatever `direction` is. The folds follow
#' from the marker's own ranks and classes, so they are the same in every run. Picking the best of
#' many markers adds a bias that only [rroc_validate()] removes.
#'
#' @section A test-result-dependent sample:
#' Give its [tds_fit()] as `x`. For the marker on which the sample was drawn, the tests need no
#' weights: if it is unrelated to the class in the population, it is so in the sample. So the
#' p-values, `rzauc` and `restrict` are those of the sample as it is. The range, the AUCs and the
#' cut-off are weighted to the population, and `share_kept` is the population's share in the range.
#'
#' Drawing on one marker can link a second one to the class. A second marker is therefore analysed
#' within the regions, as strata, which asks what it tells beyond the first marker's region.
#'
#' @inheritParams rocrange-input
#' @inheritParams rocrange-design
#' @param n_perm The number of random permutations, a whole number up to 100 million, all of which
#'   are run. `0` skips the tests. The default, `NULL`, computes the p-values of a large study, and
#'   otherwise runs 10,000. But the test of a marker with ties or missing values, or under `strata`,
#'   `covariates` or `subject`, stops once 400 are as extreme. That gives its p-value a relative
#'   error of 5%.
#' @param min_kept The fewest samples that a restriction may keep: a count, or below 1 a share of
#'   the marker's complete samples. It holds in every permutation too.
#' @return An object of class `rroc_fit`. `glance()` gives one row, with the columns of
#'   [rroc_screen()] less the corrections. `tidy()` gives a row for each candidate: `part`,
#'   `threshold`, the samples it keeps (`n_kept`, `n_pos`, `n_neg`), the threshold's point on the
#'   ROC curve (`fpr`, `tpr`), `rauc` and `rzauc` (`NA` if the part lacks a class), whether
#'   `min_kept` allows it (`eligible`), and whether it is the `optimum`. `tidy(x, "strata")` gives
#'   each stratum's class sizes, its own `auc`, and the `threshold` and `cutoff` in the marker's
#'   units there.
#' @references Glehr G et al. (2024). Restricting datasets to classifiable samples augments
#'   discovery of immune disease biomarkers. *Nature Communications* 15.
#'   \doi{10.1038/s41467-024-49094-3}
#'
#'   Siegmund D (1985). *Sequential Analysis: Tests and Confidence Intervals*. Springer.
#' @seealso [autoplot.rroc_fit()]
#' @family restricted ROC functions
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' # Cholesterol and death within five years, in primary biliary cholangitis
#' set.seed(1)
#' fit <- rroc_fit(Surv(time, status == 2) ~ chol, survival::pbc, horizon = 1826, threads = 2)
#' fit
#' glance(fit)
#' tidy(fit)
rroc_fit <- function(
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
  min_kept = 0,
  strata = NULL,
  covariates = NULL,
  subject = NULL,
  horizon = NULL,
  censoring = "conditional",
  by = NULL,
  threads = NULL
) {
  check_design_arguments(
    "restricted",
    c(...names(), if (!missing(x) && inherits(x, "glm")) "model")
  )
  check_no_dots(...)
  if (!missing(x) && inherits(x, "tds_fit")) {
    check_only_fit()
    check_unused("y", "A fit takes no %s.")
    input <- sampled_input(roc_cells(x)[[1]])
  } else {
    input <- read_input()
  }
  cells <- relabelled_cells(input)
  check_one_outcome(input, "Use rroc_screen() for several.")
  check_one_marker(input$markers, "Use rroc_screen() for several.")
  settings <- rroc_settings(input, n_perm, min_kept)
  runner <- new_runner(threads)
  new_fit(map_cells(cells, fit_restriction, settings, runner), "rroc_fit")
}

fit_restriction <- function(cell, settings, runner) {
  cell$markers$values <- list(fit_values(cell))
  found <- cpp_rroc_screen(cell$markers$values, cell$samples, settings, runner)
  row <- rroc_table(found, cell)
  if (!is.null(cell$samples$regions)) {
    is_kept <- in_range(found$rules$restricted, cell$markers$values)[[1]]
    row$share_kept <- stats::weighted.mean(
      is_kept,
      cpp_balanced_weights(fit_values(cell), cell$samples)
    )
  }
  if (is.na(row$auc)) {
    fail("one_class", paste0(quote_name(row$marker), ": ", row$note))
  }
  if (found$constant) {
    tell("constant", paste0(quote_name(row$marker), ": ", row$note))
  }
  c(
    cell,
    list(
      result = row[!names(row) %in% c(rroc_tests$q, rroc_tests$fwer)],
      rules = kept_rules(found),
      zauc = found$whole$z,
      exact = found$tests[[1]]$exact,
      is_bound = vapply(found$tests, `[[`, NA, "is_bound"),
      n_perm = vapply(found$tests, `[[`, 0, "n_perm"),
      null = sample_null(cell, settings, runner),
      settings = kept_settings(settings)
    )
  )
}

fit_values <- function(cell) marker_values(cell$markers, 1)

fit_cut <- function(cell) cell$rules$restricted$threshold

# As in "p = 0.012", for a row of the table of tests.
fit_p <- function(cell, test = rroc_tests[1, ]) {
  state_p(cell$result[[test$p]], cell$is_bound[[test$name]])
}

fit_rows <- function(cell) which(!is.na(fit_values(cell)) & !is.na(cell$samples$labels))

fit_scale <- function(cell) cell$markers$scale[[1]]

# Enough relabellings for a plot: 32 blocks of 64, fewer where each is slow.
sample_null <- function(cell, settings, runner) {
  most_blocks <- max(4, min(32, 5e5 %/% length(cell$samples$labels)))
  null <- cpp_rroc_null(cell$markers$values, cell$samples, most_blocks, settings, runner)
  as_table(auc = null$whole$auc, zauc = null$whole$z, rauc = null$best$auc, rzauc = null$best$z)
}

#' @rdname rroc_fit
#' @export
glance.rroc_fit <- function(x, ...) {
  check_no_dots(...)
  cell_results(cells_of(x))
}

#' @rdname rroc_fit
#' @param type `"candidates"` or `"strata"`.
#' @export
tidy.rroc_fit <- function(x, type = "candidates", ...) {
  check_tidy_dots(...)
  is_by_stratum <- check_choice(type, c("candidates", "strata")) == "strata"
  stack_cells(rroc_cells(x), function(cell) {
    if (is_by_stratum) {
      rule <- shown_rule(cell)
      kinds <- c(threshold = "range", cutoff = "cutoff", cutoff_high = "cutoff")
      return(strata_table(rule, kinds[c(TRUE, TRUE, has_two_cutoffs(rule))]))
    }
    table <- rroc_candidates(cell)
    table$threshold <- report_thresholds(table$threshold, rule_scales(cell, "range")[[1]])
    table
  })
}

# The best range, whether it is applied or not, with the chosen cut-off.
shown_rule <- function(cell) {
  replace(cell_rule(cell), c("part", "threshold"), cell$rules$restricted[c("part", "threshold")])
}

# Thresholds are on the scale that was searched.
rroc_candidates <- function(cell) {
  all <- cpp_rroc_candidates(fit_values(cell), cell$samples, cell$settings)
  called_positive <- function(above) if (cell$settings$direction == "higher") above else 1 - above
  part <- all$part$part
  as_table(
    part = part,
    threshold = all$threshold,
    n_kept = all$part$n_pos + all$part$n_neg,
    n_pos = all$part$n_pos,
    n_neg = all$part$n_neg,
    fpr = called_positive(all$fpr),
    tpr = called_positive(all$tpr),
    rauc = all$part$auc,
    rzauc = all$part$z,
    eligible = all$eligible,
    optimum = part == cell$result$part & all$threshold == fit_cut(cell)
  )
}
