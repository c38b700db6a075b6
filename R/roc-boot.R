#' Bootstrap intervals for areas, cut-offs and the curve
#'
#' Resamples each class with replacement. Areas, thresholds and the band have percentile intervals.
#' No replicate can hold what a small class has missed, so areas and the band are widened for that
#' as in [roc_fit()]. The direction stays as in the fit. The band is pointwise: at each false
#' positive rate it is an interval for the true positive rate.
#'
#' A cut-off does best on the samples that chose it. So it is chosen anew in every replicate, at
#' random among equally good ones, and then tried on the original samples. The mean loss is its
#' optimism (Harrell et al. 1996). Each measure is `corrected` for that, and has the interval of
#' [roc_cutoff()].
#'
#' Under a design, whole subjects or matched sets are resampled, within large strata, and the
#' weights and the adjustment are estimated again in every replicate. A test-result-dependent sample
#' is resampled within its regions, whose shares are drawn anew too. Under `strata`, a partial area
#' has the interval that `glance()` gives it, since resampling would add to its bias.
#'
#' @inheritParams roc_cutoff
#' @inheritParams roc_area
#' @inheritParams roc_compare
#' @param stratified `TRUE` keeps the class sizes. With `FALSE`, replicates that lack a class are
#'   left out and counted.
#' @return A tibble of class `roc_boot`, with a row for each `marker` and `term`: `"auc"` or
#'   `"partial_auc"`, then the `"threshold"` and the measures of [roc_cutoff()] for each
#'   `criterion`. Its figures are `estimate` (among equally good cut-offs, of the middle one),
#'   `std.error` (the spread of the replicates), `conf.low`, `conf.high` and `corrected`.
#'   `tidy(x, "band")` gives the band, and `tidy(x, "replicates")` each replicate's area. At most 50
#'   million samples are resampled.
#' @references Harrell FE, Lee KL, Mark DB (1996). Multivariable prognostic models. *Statistics in
#'   Medicine* 15, 361-387.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' set.seed(1)
#' boot <- roc_boot(fit, fpr = c(0, 0.2), specificity = 0.9, threads = 2)
#' boot
#' autoplot(boot)
roc_boot <- function(
  fit,
  n_boot = 2000,
  ...,
  fpr = c(0, 1),
  tpr = c(0, 1),
  scale = "raw",
  sensitivity = NULL,
  specificity = NULL,
  costs = NULL,
  threshold = NULL,
  prevalence = NULL,
  conf_level = NULL,
  stratified = TRUE,
  marker = NULL,
  threads = NULL
) {
  check_no_dots(...)
  cells <- roc_cells(fit)
  check_supported("bootstrap", cells)
  settings <- list(
    n_boot = check_count(n_boot, 20, 1e6),
    stratified = stratified,
    conf_level = fit_level(cells, conf_level),
    prevalence = prevalence,
    scope = area_scope(fpr, tpr, scale)
  )
  check_scope(settings$scope, cells)
  criteria <- roc_criteria(sensitivity, specificity, costs, threshold, prevalence)
  parts <- map_cells(cells, boot_cell, marker, criteria, settings, threads)
  stack <- function(name) vctrs::vec_rbind(!!!lapply(parts, `[[`, name))
  settings$n_lost <- unlist(lapply(parts, `[[`, "n_lost"))
  if (max(settings$n_lost) > 0) {
    tell("lost", describe_lost(settings$n_lost, settings$n_boot))
  }
  new_result_table(
    stack("intervals"),
    "roc_boot",
    fit = as_roc_fit(read_saved(fit)),
    band = stack("band"),
    replicates = stack("replicates"),
    settings = settings
  )
}

boot_cell <- function(cell, marker, criteria, settings, threads) {
  chosen <- fit_markers(cell, marker)
  result <- cell$result[chosen, ]
  check_one_marker_each(result$marker[duplicated(result$marker)], cell$result$marker)
  too_few <- is.na(result$std.error)
  note_markers(
    fail,
    "too_few",
    result$marker,
    too_few,
    "a bootstrap needs 2 samples in each class, from different subjects."
  )
  plan <- boot_plan(settings$n_boot, cell$samples, settings$stratified)
  n_stored <- as.double(plan$n_boot) * length(criteria$values)
  if (n_stored > 1e7) {
    fail_limit("A bootstrap", 1e7, n_stored, "replicates times cut-offs")
  }
  boots <- lapply(chosen, function(j) {
    boot_marker(cell, j, settings$scope, criteria, settings$conf_level, plan, threads)
  })
  stack <- function(part) with_group(vctrs::vec_rbind(!!!lapply(boots, `[[`, part)), cell$outcome)
  intervals <- stack("intervals")
  is_flat <- intervals$std.error[is.na(intervals$criterion)] < 1e-14
  note_markers(
    caution,
    "no_variance",
    result$marker,
    is_flat,
    "every replicate has the same area, so any interval rests on the class sizes alone."
  )
  replicates <- stack("replicates")
  n_lost <- tapply(is.na(replicates$area), rep(seq_along(chosen), each = plan$n_boot), sum)
  list(
    intervals = intervals,
    band = stack("band"),
    replicates = replicates,
    n_lost = as.vector(n_lost)
  )
}

describe_lost <- function(n_lost, n_boot) {
  sprintf(
    "%s%s of %s replicates lacked a class and were left out.",
    if (length(unique(n_lost)) > 1) "Up to " else "",
    format_count(max(n_lost)),
    format_count(n_boot)
  )
}

cutoff_terms <- c(
  "threshold",
  "sensitivity",
  "specificity",
  "accuracy",
  "ppv",
  "npv",
  "lr_pos",
  "lr_neg"
)

boot_marker <- function(cell, j, scope, criteria, conf_level, plan, threads) {
  name <- cell$markers$name[j]
  band_fpr <- 0:100 / 100
  found <- cpp_roc_boot(
    roc_data(cell, j),
    scope,
    criteria_for(criteria, cell, j),
    band_fpr,
    conf_level,
    plan,
    new_runner(threads, name)
  )
  term <- c(
    if (is_whole_square(scope)) "auc" else "partial_auc",
    rep(cutoff_terms, length(criteria$values))
  )
  figures <- lapply(c(found$estimates, found["corrected"]), `[`, seq_along(term))
  for (column in c("estimate", "conf.low", "conf.high")) {
    cuts <- figures[[column]][term == "threshold"]
    figures[[column]][term == "threshold"] <- report_cutoffs(cuts, cell, j)
  }
  band <- lapply(found$estimates, `[`, -seq_along(term))
  named <- function(...) do.call(as_table, c(list(marker = rep(name, length(c(...)[[1]]))), ...))
  list(
    intervals = named(
      list(term = term, criterion = c(NA, rep(criteria$labels, each = length(cutoff_terms)))),
      figures
    ),
    band = named(list(fpr = band_fpr, tpr = band$estimate), band[c("conf.low", "conf.high")]),
    replicates = named(list(replicate = seq_len(plan$n_boot), area = found$areas))
  )
}

#' @rdname roc_boot
#' @param x A result of `roc_boot()`.
#' @param type `"intervals"`, `"band"` or `"replicates"`.
#' @export
tidy.roc_boot <- function(x, type = "intervals", ...) {
  check_tidy_dots(..., level = level_of(x))
  x <- read_saved(x)
  if (check_choice(type, c("intervals", "band", "replicates")) == "intervals") {
    return(plain_table(x))
  }
  table <- analysis_of(x, "roc_boot")[[type]]
  keys <- intersect(setdiff(names(table), c("conf.low", "conf.high")), names(x))
  table[!is.na(match_rows(table, x, keys)), ]
}
