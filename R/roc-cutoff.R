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
#' Shares have Wilson's interval, and likelihood ratios Koopman's score interval, from which the
#' predictive values at a given prevalence take theirs. They hold for a threshold fixed in advance.
#' A threshold chosen on the same data flatters its measures; [roc_validate()] and [roc_boot()]
#' correct for that.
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
#' @param prevalence The share of positives where the test will be used, for `costs`, `ppv` and
#'   `npv`; a number between 0 and 1. The default is the sample's.
#' @param conf_level The confidence level; the fit's by default.
#' @param marker Names of the fit's markers, or their numbers; all by default.
#' @return A tibble of class `roc_cutoff` with a row for each marker and cut-off: `marker`,
#'   `criterion`, `threshold`, the `rule` that calls a sample positive, the counts `tp`, `fp`, `tn`
#'   and `fn`, the measures `sensitivity`, `specificity`, `accuracy` (in the sample), `ppv`, `npv`,
#'   `lr_pos` and `lr_neg`, the `prevalence` used, and each measure's interval, as in `ppv_low` and
#'   `ppv_high`. With a grey zone, `role` is `"rule out"` or `"rule in"`, `grey` is the share of
#'   samples in the zone, and `lr_grey` its likelihood ratio. It prints a summary; `tidy()` shows
#'   every column.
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
  fit <- check_roc_fit(fit)
  criteria <- roc_criteria(sensitivity, specificity, costs, threshold, prevalence)
  level <- fit_level(fit, conf_level)
  tables <- lapply(fits_of(fit), function(each) {
    in_group(each$outcome, with_group(cutoff_table(each, criteria, level, marker), each$outcome))
  })
  new_result_table(
    vctrs::vec_rbind(!!!tables),
    "roc_cutoff",
    outcomes = lapply(fits_of(fit), `[[`, "outcome"),
    settings = list(
      conf_level = level,
      prevalence = criteria$prevalence,
      is_chosen = is_chosen(criteria),
      is_weighted = !are_counted(fits_of(fit)[[1]])
    )
  )
}

cutoff_table <- function(fit, criteria, conf_level, marker) {
  chosen <- fit_markers(fit, marker)
  result <- fit$result[chosen, ]
  is_constant <- result$note %in% roc_notes[["constant"]]
  note_markers(tell, "constant", result$marker, is_constant, roc_notes[["constant"]])
  note_reversed(result$marker, result$auc)
  vctrs::vec_rbind(!!!lapply(chosen, cutoff_rows, fit, criteria, conf_level))
}

cutoff_rows <- function(j, fit, criteria, conf_level) {
  found <- find_cutoffs(fit, j, criteria)
  measures <- measure_columns(roc_subset(fit$data, j), found, criteria$prevalence, conf_level)
  zone <- if (has_grey_zone(criteria)) {
    calls <- call_samples(cutoff_values(fit, j), found$threshold, fit$data$lower[j])
    test <- c(roc_subset(fit$data, j), list(calls = list(calls)))
    grey_columns(cpp_assess(list(test), fit$data$samples, 1L, NA_real_, conf_level), 1)
  }
  do.call(as_table, c(cutoff_columns(fit, j, criteria, found), measures, zone))
}

# What each of the cut-offs `found` is.
cutoff_columns <- function(fit, j, criteria, found) {
  c(
    list(
      marker = rep(fit$markers$name[j], length(found$threshold)),
      criterion = criteria$labels[found$criterion]
    ),
    if (has_grey_zone(criteria)) list(role = grey_roles),
    list(
      threshold = report_cutoffs(found$threshold, fit, j),
      rule = describe_rules(fit, j, found$threshold)
    )
  )
}

# 1 for negative, 2 for positive, and 3 between two `cuts`. A cut-off of NA calls nobody positive.
call_samples <- function(values, cuts, lower) {
  cpp_roc_classify(values, cuts[1], cuts[length(cuts)], lower)
}

grey_roles <- c("rule out", "rule in")

# For the rows of both cut-offs, from the core's k-th assessment.
grey_columns <- function(found, k) {
  classifiable <- found$overall$classifiable
  grey <- list(
    estimate = 1 - classifiable$estimate,
    conf.low = 1 - classifiable$conf.high,
    conf.high = 1 - classifiable$conf.low
  )
  measures <- list(grey = grey, lr_grey = found$lr_unclassified)
  lapply(c(estimate_columns(measures), limit_columns(measures)), `[`, c(k, k))
}

# In the order of the core's Criterion::Kind.
criterion_kinds <- c("youden", "costs", "sensitivity", "specificity", "threshold", grey_roles)

roc_criteria <- function(
  sensitivity = NULL,
  specificity = NULL,
  costs = NULL,
  threshold = NULL,
  prevalence = NULL
) {
  given <- Filter(Negate(is.null), mget(criterion_kinds[2:5]))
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
    kind = rep_len(match(if (is_grey) grey_roles else kind, criterion_kinds) - 1L, length(values)),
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

is_chosen <- function(criteria) any(criterion_kinds[criteria$kind + 1] != "threshold")

has_grey_zone <- function(criteria) criteria$is_grey

cost_ratio <- function(costs) {
  is_valid <- is.numeric(costs) && length(costs) == 2 && setequal(names(costs), c("fn", "fp"))
  if (!is_valid || !isTRUE(all(costs > 1e-100 & costs < 1e100))) {
    fail_argument("costs", "two positive numbers, named as in c(fn = 5, fp = 1)", costs)
  }
  costs[["fn"]] / costs[["fp"]]
}

# Given thresholds in the numbers that stand for marker `j`.
criteria_for <- function(criteria, fit, j) {
  if (!is_chosen(criteria)) {
    criteria$values <- encode_cutoffs(criteria$values, fit, j)
  }
  criteria
}

find_cutoffs <- function(fit, j, criteria) {
  cpp_roc_cutoffs(roc_subset(fit$data, j), criteria_for(criteria, fit, j))
}

describe_rules <- function(fit, j, thresholds) {
  values <- cutoff_values(fit, j)
  lower <- fit$data$lower[j]
  describe <- function(threshold) {
    if (is.na(threshold)) {
      return("none")
    }
    paste(
      paste0(if (rescaled(fit$outcome)[["cutoff"]]) "quantile ", if (lower) "<=" else ">="),
      format_threshold(threshold, values, cutoff_scale(fit, j), lower)
    )
  }
  # Rounding is checked against the data, which is too slow for a grid of thresholds.
  if (length(thresholds) > 50) {
    values <- NULL
  }
  vapply(thresholds, describe, "")
}

# The columns that follow from one marker's cut-offs. `prevalence` is NA for the sample's.
measure_columns <- function(data, cutoffs, prevalence, conf_level) {
  counts <- cutoffs[c("tp", "fp", "tn", "fn")]
  measures <- cpp_roc_measures(data, cutoffs, prevalence, conf_level)
  in_sample <- (counts$tp + counts$fn) / Reduce(`+`, counts)
  c(
    counts,
    estimate_columns(measures),
    list(prevalence = if (is.na(prevalence)) in_sample else rep(prevalence, length(in_sample))),
    limit_columns(measures)
  )
}

estimate_columns <- function(measures) lapply(measures, `[[`, "estimate")

# Named as in `ppv_low` and `ppv_high`.
limit_columns <- function(measures) {
  limits <- unlist(lapply(measures, `[`, c("conf.low", "conf.high")), recursive = FALSE)
  rlang::set_names(limits, sub(".conf.", "_", names(limits), fixed = TRUE))
}
