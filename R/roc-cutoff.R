#' Cut-offs and what they achieve
#'
#' Chooses the cut-offs with the largest Youden index (sensitivity plus specificity), unless one of
#' `sensitivity`, `specificity`, `costs` and `threshold` says otherwise. When several are equally
#' good, all are reported.
#'
#' @section A grey zone:
#' Give both a `sensitivity` and a `specificity` for two cut-offs. The first rules the condition
#' out, so read its `lr_neg` and `npv`. The second rules it in, so read its `lr_pos` and `ppv`.
#' Samples between them are in the grey zone, and `predict()` calls them unclassifiable. If one
#' cut-off reaches both rates there is no grey zone, and both rows have the best such cut-off.
#'
#' @section Intervals:
#' Each interval covers what the reported cut-off achieves in the population. For a given
#' `threshold`, shares have Wilson's interval, and likelihood ratios Koopman's score interval, from
#' which the predictive values at a given prevalence take theirs. A cut-off that was chosen has
#' wider ones:
#' * At a required rate, the other rate's interval also covers its value at the cut-off that truly
#'   has that rate, as "the specificity at 90% sensitivity" means. With few samples it is very wide.
#'   The same holds for a threshold that is a quantile of the controls.
#' * The best cut-off by Youden's index or by `costs` lies where chance helped most, so its
#'   estimates are too good. The limits on their poor side hold for all cut-offs at once (Massart
#'   1990). [roc_validate()] and [roc_boot()] correct the estimates.
#'
#' With sampling weights or a design, each share counts as the number of independent samples that
#' would give its variance (Korn and Graubard 1998). The counts are then weighted, and under
#' `strata` or `covariates` a threshold is a quantile; see [rocrange-design].
#'
#' @inheritParams roc_fit
#' @param fit A fit from [roc_fit()] or [tds_fit()].
#' @param sensitivity,specificity Required rates; numbers from 0 to 1. Each gives the cut-off that
#'   reaches it and does best on the other rate. One of each gives a grey zone.
#' @param costs The costs of a false negative and a false positive, as in `c(fn = 5, fp = 1)`. Gives
#'   the cut-offs with the lowest expected cost at `prevalence`.
#' @param threshold Thresholds to apply: numbers, or values of the marker's own type.
#' @param prevalence The share of positives where the test will be used, on which predictive values
#'   and costs depend; a number between 0 and 1. The default is the sample's.
#' @param conf_level The confidence level; the fit's by default.
#' @param marker Names of the fit's markers, or their numbers; all by default.
#' @return A tibble of class `roc_cutoff` with a row for each marker and cut-off: `marker`,
#'   `criterion`, `threshold`, the `rule` that calls a sample positive, the counts `tp`, `fp`, `tn`
#'   and `fn`, the measures `sensitivity`, `specificity`, `accuracy` (in the sample), `ppv`, `npv`,
#'   `lr_pos` and `lr_neg`, the `prevalence` used, and each measure's interval, as in `ppv_low` and
#'   `ppv_high`. With a grey zone, `role` is `"rule out"` or `"rule in"`, `grey` is the share of
#'   samples in the zone, and `lr_grey` its likelihood ratio. It prints a summary; `tidy()` shows
#'   every column.
#' @references Massart P (1990). The tight constant in the Dvoretzky-Kiefer-Wolfowitz inequality.
#'   *Annals of Probability* 18, 1269-1283.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' roc_cutoff(fit)
#' roc_cutoff(fit, sensitivity = c(0.8, 0.9), prevalence = 0.1)
#' roc_cutoff(fit, costs = c(fn = 5, fp = 1))
#' roc_cutoff(fit, sensitivity = 0.95, specificity = 0.95)
roc_cutoff <- function(
  fit,
  ...,
  sensitivity = NULL,
  specificity = NULL,
  costs = NULL,
  threshold = NULL,
  prevalence = NULL,
  conf_level = NULL,
  marker = NULL
) {
  check_no_dots(...)
  cells <- roc_cells(fit)
  criteria <- roc_criteria(sensitivity, specificity, costs, threshold, prevalence)
  settings <- list(
    conf_level = fit_level(cells, conf_level),
    prevalence = criteria$prevalence,
    is_chosen = is_chosen(criteria),
    allows_for_choice = is_chosen(criteria),
    is_weighted = !are_counted(cells[[1]]$samples),
    n_folds = 1L
  )
  table <- stack_cells(cells, function(cell) {
    chosen <- fit_markers(cell, marker)
    result <- cell$result[chosen, ]
    is_constant <- result$note %in% roc_notes[["constant"]]
    note_markers(tell, "constant", result$marker, is_constant, roc_notes[["constant"]])
    note_reversed(cell, chosen)
    cutoff_rows(cell, chosen, criteria, settings)
  })
  new_result_table(
    table,
    "roc_cutoff",
    outcomes = lapply(cells, `[[`, "outcome"),
    settings = settings
  )
}

cutoff_rows <- function(cell, chosen, criteria, settings) {
  found <- find_cutoffs(cell, chosen, criteria, settings$conf_level)
  measures <- found$measures
  counts <- found[c("tp", "fp", "tn", "fn")]
  in_sample <- (counts$tp + counts$fn) / Reduce(`+`, counts)
  zone <- if (criteria$is_grey) grey_columns(count_zones(cell, chosen, found$threshold, settings))
  columns <- c(
    cutoff_columns(cell, chosen[found$marker], criteria, found),
    counts,
    estimate_columns(measures),
    list(
      prevalence = if (is.na(criteria$prevalence)) {
        in_sample
      } else {
        rep(criteria$prevalence, length(in_sample))
      }
    ),
    limit_columns(measures),
    zone
  )
  do.call(as_table, columns)
}

# `cuts` has both of each marker's. The calls of a few million values are held at a time.
count_zones <- function(cell, chosen, cuts, settings) {
  count <- function(k) {
    rule <- cutoff_rule(cell, chosen[k], cuts[2 * k], cuts[2 * k - 1])
    count_calls(list(new_test(rule, own_batch(rule$scorer))), cell$samples, settings)
  }
  k <- seq_along(chosen)
  stack_tables(lapply(unname(split(k, k %/% ceiling(5e6 / length(cell$samples$labels)))), count))
}

# Marker `j` over its whole range, or one marker for each cut-off. A cut-off of NA calls nobody
# positive.
cutoff_rule <- function(cell, j, cutoff, rule_out = cutoff) {
  lower <- cell$markers$lower[j]
  with_scorer(
    new_rule(cutoff, lower, ifelse(is.na(rule_out), ifelse(lower, -Inf, Inf), rule_out)),
    cell,
    j
  )
}

# What each of the cut-offs `found` is.
cutoff_columns <- function(cell, j, criteria, found) {
  c(
    list(
      marker = rep_len(cell$markers$name[j], length(found$threshold)),
      criterion = criteria$labels[found$criterion]
    ),
    if (criteria$is_grey) list(role = grey_roles[found$criterion]),
    list(
      threshold = report_cutoffs(found$threshold, cell, j),
      rule = describe_cutoffs(cutoff_rule(cell, j, found$threshold))
    )
  )
}

grey_roles <- c("rule out", "rule in")

# For the rows of both cut-offs, from each zone's row of count_calls().
grey_columns <- function(zone) {
  columns <- list(
    grey = 1 - zone$classifiable,
    lr_grey = zone$lr_unclassified,
    grey_low = 1 - zone$classifiable_high,
    grey_high = 1 - zone$classifiable_low,
    lr_grey_low = zone$lr_unclassified_low,
    lr_grey_high = zone$lr_unclassified_high
  )
  lapply(columns, rep, each = 2)
}

roc_criteria <- function(
  sensitivity = NULL,
  specificity = NULL,
  costs = NULL,
  threshold = NULL,
  prevalence = NULL
) {
  given <- Filter(Negate(is.null), mget(c("costs", "sensitivity", "specificity", "threshold")))
  kind <- names(given) %||% character()
  is_grey <- identical(kind, c("sensitivity", "specificity"))
  if (length(given) > 1 && !is_grey) {
    fail("argument", sprintf("Give only one of %s.", list_some(quote_name(kind))))
  }
  kind <- if (length(given) == 0) "youden" else kind
  values <- switch(
    if (is_grey) "grey" else kind,
    grey = c(check_rate(sensitivity), check_rate(specificity)),
    youden = 0,
    costs = cost_ratio(costs),
    threshold = threshold,
    check_rates(given[[1]], kind)
  )
  list(
    kind = rep_len(if (is_grey) grey_roles else kind, length(values)),
    values = values,
    is_grey = is_grey,
    prevalence = if (is.null(prevalence)) NA_real_ else check_share(prevalence),
    labels = if (kind[1] %in% c("sensitivity", "specificity")) {
      sprintf("%s >= %g", kind, values)
    } else {
      rep(kind, length(values))
    }
  )
}

is_chosen <- function(criteria) any(criteria$kind != "threshold")

cost_ratio <- function(costs) {
  is_valid <- is.numeric(costs) && length(costs) == 2 && setequal(names(costs), c("fn", "fp"))
  if (!is_valid || !isTRUE(all(costs > 1e-100 & costs < 1e100))) {
    fail_argument("costs", "two positive numbers, named as in c(fn = 5, fp = 1)", costs)
  }
  costs[["fn"]] / costs[["fp"]]
}

# Given thresholds in the numbers that stand for marker `j`.
criteria_for <- function(criteria, cell, j) {
  if (!is_chosen(criteria)) {
    criteria$values <- encode_cutoffs(criteria$values, cell, j)
  }
  criteria
}

# Of markers `j`, with their measures if there is a `conf_level`.
find_cutoffs <- function(cell, j, criteria, conf_level = NA) {
  if (!is_chosen(criteria)) {
    criteria$values <- lapply(j, encode_cutoffs, cutoffs = criteria$values, cell = cell)
  }
  cpp_roc_cutoffs(roc_data(cell, j), criteria, conf_level)
}

encode_cutoffs <- function(cutoffs, cell, j) {
  cutoffs <- encode_thresholds(cutoffs, rule_scales(cell, "cutoff", j)[[1]], cell$markers$lower[j])
  if (rescaled(cell$outcome)[["cutoff"]] && any(is.finite(cutoffs) & (cutoffs < 0 | cutoffs > 1))) {
    fail(
      "argument",
      "Under this design `threshold` must be from 0 to 1.",
      describe_quantiles(cell$outcome, "cutoff")
    )
  }
  cutoffs
}

# `j` is one marker, or one for each cut-off.
report_cutoffs <- function(cutoffs, cell, j) {
  scales <- rule_scales(cell, "cutoff", TRUE)
  if (all(lengths(scales) == 0)) {
    return(cutoffs)
  }
  j <- rep_len(j, length(cutoffs))
  scaled <- which(lengths(scales)[j] > 0)
  for (rows in split(scaled, j[scaled])) {
    own <- j[rows[1]]
    cutoffs[rows] <- report_thresholds(cutoffs[rows], scales[[own]], cell$markers$lower[own])
  }
  cutoffs
}
