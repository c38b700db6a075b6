#' Cut-offs and what they achieve
#'
#' Chooses the cut-offs with the largest Youden index (sensitivity plus specificity), unless one of
#' `sensitivity`, `specificity`, `costs` and `threshold` says otherwise. When several are equally
#' good, all are reported.
#'
#' @section Intervals:
#' Shares have Wilson's interval, and likelihood ratios Koopman's score interval, from which the
#' predictive values at a given prevalence take theirs. They hold for a threshold fixed in advance.
#' A threshold chosen on the same data flatters its measures; [roc_boot()] shows how much it varies.
#' With sampling weights or a design, each share counts as the number of independent samples that
#' would give its variance (Korn and Graubard 1998). The counts are then weighted, and under `strata`
#' or `covariates` a threshold is a quantile; see [rocrange-design].
#'
#' @inheritParams roc_fit
#' @param fit A fit from [roc_fit()].
#' @param sensitivity,specificity Required rates; numbers from 0 to 1. Each gives the cut-off that
#'   reaches it and does best on the other rate.
#' @param costs The costs of a false negative and a false positive, as in `c(fn = 5, fp = 1)`. Gives
#'   the cut-offs with the lowest expected cost at `prevalence`.
#' @param threshold Thresholds to apply: numbers, or values of the marker's own type.
#' @param prevalence The share of positives where the test will be used, for `costs`, `ppv` and
#'   `npv`; a number between 0 and 1. The default is the sample's.
#' @param conf_level The confidence level; the fit's by default.
#' @param marker Names of the fit's markers; all by default.
#' @return A tibble with a row for each marker and cut-off: `marker`, `criterion`, `threshold`, the
#'   `rule` that calls a sample positive, the counts `tp`, `fp`, `tn` and `fn`, the measures
#'   `sensitivity`, `specificity`, `accuracy` (in the sample), `ppv`, `npv`, `lr_pos` and `lr_neg`,
#'   the `prevalence` used, and each measure's interval, as in `ppv_low` and `ppv_high`.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' roc_cutoff(fit)
#' roc_cutoff(fit, sensitivity = c(0.8, 0.9), prevalence = 0.1)
#' roc_cutoff(fit, costs = c(fn = 5, fp = 1))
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
  tables <- lapply(fits_of(fit), function(each) {
    level <- check_share(conf_level %||% each$settings$conf_level, "conf_level")
    in_group(each$outcome, with_group(cutoff_table(each, criteria, level, marker), each$outcome))
  })
  vctrs::vec_rbind(!!!tables)
}

cutoff_table <- function(fit, criteria, conf_level, marker) {
  chosen <- fit_markers(fit, marker)
  result <- fit$result[chosen, ]
  is_constant <- result$note %in% roc_notes[["constant"]]
  note_markers(tell, "constant", result$marker, is_constant, roc_notes[["constant"]])
  note_markers(
    tell,
    "direction",
    result$marker,
    result$auc < 0.5 & criterion_kinds[criteria$kind + 1] != "threshold",
    "the AUC is below 0.5, so its cut-offs are poor.",
    "If the other direction is the expected one, set `direction` in roc_fit()."
  )
  vctrs::vec_rbind(
    !!!lapply(chosen, function(j) {
      found <- find_cutoffs(fit, j, criteria)
      names <- fit$markers$name[j]
      columns <- list(
        marker = rep(names, length(found$tp)),
        criterion = criteria$labels[found$criterion],
        threshold = report_cutoffs(found$threshold, fit, j),
        rule = describe_rules(fit, j, found$threshold)
      )
      measures <- measure_columns(roc_subset(fit$data, j), found, criteria$prevalence, conf_level)
      do.call(as_table, c(columns, measures))
    })
  )
}

criterion_kinds <- c("youden", "costs", "sensitivity", "specificity", "threshold")

roc_criteria <- function(
  sensitivity = NULL,
  specificity = NULL,
  costs = NULL,
  threshold = NULL,
  prevalence = NULL
) {
  given <- Filter(Negate(is.null), mget(criterion_kinds[-1]))
  if (length(given) > 1) {
    fail("argument", sprintf("Give only one of %s.", list_some(quote_name(names(given)))))
  }
  kind <- c(names(given), "youden")[1]
  values <- switch(
    kind,
    youden = 0,
    costs = cost_ratio(costs),
    threshold = threshold,
    check_rates(given[[1]], kind)
  )
  list(
    kind = match(kind, criterion_kinds) - 1L,
    values = values,
    prevalence = if (is.null(prevalence)) NA_real_ else check_share(prevalence),
    labels = if (kind %in% c("sensitivity", "specificity")) {
      sprintf("%s >= %g", kind, values)
    } else {
      rep(kind, length(values))
    }
  )
}

cost_ratio <- function(costs) {
  is_valid <- is.numeric(costs) && length(costs) == 2 && setequal(names(costs), c("fn", "fp"))
  if (!is_valid || !isTRUE(all(costs > 1e-100 & costs < 1e100))) {
    fail_argument("costs", "two positive numbers, named as in c(fn = 5, fp = 1)", costs)
  }
  costs[["fn"]] / costs[["fp"]]
}

# Given thresholds in the numbers that stand for marker `j`.
criteria_for <- function(criteria, fit, j) {
  if (criterion_kinds[criteria$kind + 1] == "threshold") {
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
