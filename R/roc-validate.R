#' Validate a cut-off
#'
#' Says what a cut-off achieves on samples that had no part in choosing it. With `newdata`, the
#' cut-off is chosen on the fit's samples, locked, and applied to the new cohort. Without, the
#' choice is repeated in stratified cross-validation, which removes its optimism.
#'
#' The cut-off is the best by Youden's index unless you give a criterion, as in [roc_cutoff()]. Of
#' equally good ones, the middle one serves. The folds and their intervals are those of
#' [rroc_validate()].
#'
#' @inheritSection rroc_validate Does it replicate?
#' @inheritSection rroc_validate Another scale
#' @inheritSection rroc_validate Study designs
#'
#' @inheritParams roc_cutoff
#' @inheritParams rroc_validate
#' @param threshold With `newdata`, the cut-offs to apply: thresholds, or rows of [roc_cutoff()].
#' @param weights,weight_type The weights of `newdata`, as in [roc_fit()]. If the fit has weights
#'   you must give them, or say `weights = 1`.
#' @return A tibble of class `roc_validation` with the columns of [roc_cutoff()], for the new or the
#'   held-out samples. It adds Youden's index, as `youden`; what the cut-off achieved where it was
#'   chosen, as `sensitivity_apparent`, `specificity_apparent` and `youden_apparent`; `n_dropped`;
#'   and with `newdata`, the marker's `auc` there, its `p.value` and `q.value`, and `other_scale`.
#' By resampling, counts are means over the repeats.
#'   For a model's calibration and net benefit, see [rocrange-risks].
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' roc_validate(fit, MASS::Pima.te)
#' set.seed(1)
#' roc_validate(fit, sensitivity = 0.9)
roc_validate <- function(
  fit,
  newdata = NULL,
  y = NULL,
  ...,
  sensitivity = NULL,
  specificity = NULL,
  costs = NULL,
  threshold = NULL,
  prevalence = NULL,
  conf_level = NULL,
  marker = NULL,
  folds = NULL,
  n_folds = 5,
  n_repeats = 10,
  weights = NULL,
  weight_type = NULL,
  controls = NULL
) {
  check_no_dots(...)
  cells <- roc_cells(fit)
  criteria <- roc_criteria(sensitivity, specificity, costs, threshold, prevalence)
  if (is.null(newdata) && !is.null(threshold)) {
    fail(
      "argument",
      "Given thresholds need `newdata`: resampling repeats the choice of a cut-off.",
      "Give its criterion, such as `sensitivity = 0.9`. For a fixed threshold, use roc_cutoff()."
    )
  }
  given <- rlang::enquos(weights = weights)
  folds <- rlang::enquo(folds)
  settings <- c(validation_settings(), list(conf_level = fit_level(cells, conf_level)))
  marker <- marker %||% if (is.data.frame(threshold)) unique(threshold[["marker"]])
  cells <- map_cells(cells, function(cell) {
    cell$j <- fit_markers(cell, marker)
    note_reversed(cell, cell$j)
    cell$criteria <- lapply(cell$j, locked_criteria, cell, criteria)
    cell
  })
  if (!settings$resampled) {
    weights <- new_weights(given, newdata, cells[[1]])
    cells <- new_cohorts(cells, newdata, weights = weights, weight_type = weight_type, y = y)
  } else if (!rlang::quo_is_null(folds)) {
    cells <- with_cohorts(cells, folds)
    settings$left_out <- cells[[1]]$cohorts$name
  }
  counted <- cells[[1]]$cohort$samples %||% cells[[1]]$samples
  settings$is_weighted <- !are_counted(counted)
  risks <- if (all(vapply(cells, function(cell) !is.null(cell$markers$model), NA))) {
    map_cells(cells, risk_cell, controls, settings)
  }
  found <- map_cells(cells, validate_markers, controls, settings)
  settings$other_scale <- unique(unlist(lapply(found, `[[`, "other_scale")))
  settings$takes_controls <- !is_glm(cells[[1]])
  report_other_scale(settings$other_scale, settings$takes_controls)
  new_result_table(
    stack_tables(lapply(found, `[[`, "table")),
    "roc_validation",
    folds = if (!is.null(settings$left_out)) stack_tables(lapply(found, `[[`, "folds")),
    outcomes = lapply(cells, `[[`, "outcome"),
    settings = settings,
    risks = risks
  )
}

validate_markers <- function(cell, controls, settings) {
  # Its markers are tried one at a time.
  cell$n_tries <- cell$n_tries * length(cell$j)
  found <- Map(validate_cutoffs, cell$j, cell$criteria, MoreArgs = list(cell, controls, settings))
  stacked <- function(name) with_group(stack_tables(lapply(found, `[[`, name)), cell$outcome)
  table <- stacked("table")
  if (!settings$resampled) {
    p <- vapply(found, function(one) one$table$p.value[1], 0)
    table$q.value <- rep(stats::p.adjust(p, "BH"), vapply(found, \(one) nrow(one$table), 0L))
  }
  list(
    table = table,
    folds = if (!is.null(cell$cohorts)) stacked("folds"),
    other_scale = lapply(found, `[[`, "other_scale")
  )
}

new_weights <- function(quosures, newdata, cell) {
  weights <- read_extras(quosures, newdata)
  if (length(weights) == 0 && !is.null(cell$samples$weights)) {
    fail(
      "weights",
      "The fit has weights.",
      "Give those of `newdata` as `weights`, or say `weights = 1`."
    )
  }
  if (!isTRUE(all.equal(weights$weights$values, 1))) weights
}

validate_cutoffs <- function(j, criteria, cell, controls, settings) {
  choose <- function(cell, j) one_each(cpp_roc_cutoffs(roc_data(cell, j), criteria))
  # Each cut-off alone, and then any grey zone.
  rules_at <- function(cuts, cell, j) {
    cutoff_rule(cell, j, c(cuts, cuts[2][criteria$is_grey]), c(cuts, cuts[1][criteria$is_grey]))
  }
  locked <- choose(cell, j)
  rule <- rules_at(locked$threshold, cell, j)
  if (settings$resampled) {
    own <- one_row_each(cell, j)
    if (is.null(cell$cohorts)) {
      check_enough_for_folds(
        own$markers$values,
        cell$markers$name[j],
        own$samples,
        settings$n_folds
      )
    }
    learn <- function(training) {
      rules_at(choose(replace(own, "samples", list(training)), 1)$threshold, own, 1)
    }
    found <- replace(
      try_in_folds(own$samples, learn, settings),
      "n_dropped",
      list(cell$result$n_dropped[j])
    )
  } else {
    found <- try_on_cohort(rule, controls, settings)
  }
  apparent <- count_calls(
    list(new_test(rule, own_batch(rule$scorer))),
    cell$samples,
    replace(settings, "n_folds", 1L)
  )
  rows <- seq_along(locked$threshold)
  measures <- c(cutoff_terms[-1], "youden", if (!settings$resampled) "auc")
  flattered <- c("sensitivity", "specificity", "youden")
  columns <- c(
    cutoff_columns(cell, j, criteria, locked),
    found[rows, c("tp", "fp", "tn", "fn", measures)],
    rlang::set_names(apparent[rows, flattered], paste0(flattered, "_apparent")),
    found[rows, c("n_dropped", limit_names(measures))],
    if (criteria$is_grey) grey_columns(found[3, ]),
    if (!settings$resampled) found[rows, c("p.value", "other_scale")],
    lapply(spread_columns(found, flattered), `[`, rows)
  )
  of_fold <- function(own, k) {
    shown <- c("n_pos", "n_neg", flattered, "auc", limit_names(c(flattered, "auc")))
    cuts <- list(threshold = report_cutoffs(attr(found, "rules")[[k]]$cutoff[rows], cell, j))
    do.call(as_table, c(columns[c("marker", "criterion")], cuts, own[rows, shown]))
  }
  list(
    table = do.call(as_table, columns),
    folds = by_fold_table(found, cell$cohorts, of_fold),
    other_scale = attr(found, "other_scale")
  )
}

# A cell of marker `j` alone, with a row for each sample that has it.
one_row_each <- function(cell, j) {
  values <- marker_values(cell$markers, j)
  samples <- leave_out(cell$samples, is.na(values))
  if (!is.null(samples$weights) && samples$are_counts) {
    rows <- counted_rows(samples$weights)
    values <- values[rows]
    samples <- with_fields(take_samples(samples, rows), weights = NULL)
  }
  replace(
    cell,
    c("markers", "samples"),
    list(list(values = list(values), lower = cell$markers$lower[j]), samples)
  )
}

# With thresholds in the marker's numbers. Rows of roc_cutoff() keep their labels and their zone.
locked_criteria <- function(j, cell, criteria) {
  rows <- criteria$values
  if (!is.data.frame(rows)) {
    return(criteria_for(criteria, cell, j))
  }
  grey <- grey_thresholds(cell, j, rows)
  locked <- roc_criteria(threshold = grey %||% given_thresholds(cell, j, rows))
  rows <- own_rows(cell, j, rows)
  locked$is_grey <- !is.null(grey)
  locked$labels <- rows[["criterion"]][
    if (locked$is_grey) match(grey_roles, rows$role) else TRUE
  ] %||%
    locked$labels
  locked
}

one_each <- function(cutoffs) {
  if (!anyDuplicated(cutoffs$criterion)) {
    return(cutoffs)
  }
  kept <- vapply(split(seq_along(cutoffs$criterion), cutoffs$criterion), middle_of, 0L)
  lapply(cutoffs, `[`, kept)
}
