#' Validate a restricted rule
#'
#' Says what a marker's chosen rule achieves on samples that had no part in making it, and shows the
#' restricted and the unrestricted rule side by side. Each rule's range, direction and cut-off come
#' from the training samples alone (see [predict.rroc_fit()]), so an rAUC above 0.5 always means
#' skill.
#'
#' @section Two kinds of measure:
#' A restricted rule calls only some samples. Its measures *in range* say how good those calls are.
#' Its measures *of all* samples count an unclassifiable sample as missed. Compare two rules by the
#' second kind: a rule that finds 3 of 17 patients and can classify only 4 of them has a sensitivity
#' of 0.75 in range, but of 0.18 among all.
#'
#' @section Without new data:
#' Everything is repeated in stratified cross-validation, including the choice whether to restrict.
#' For a screen that also includes picking the markers, among all that were screened: the rows of
#' the marker that ranks first tell how whichever marker ranks first does on held-out samples, and
#' `picked` how often that was this one. Counts are means over the repeats. The rAUC is the mean of
#' the folds, in which a fold without both classes in range counts as 0.5.
#'
#' Intervals are widened for the overlap of the training sets (Nadeau and Bengio 2003). They use
#' Student's t on the spread of the folds, and are never narrower than the sampling error within the
#' folds implies. They also allow for the rule that was fitted differing from those of the folds.
#' A bootstrap shows how stable the part and the threshold are.
#'
#' @section Does it replicate?:
#' On new data each rule gets a one-sided `p.value`, for an AUC above 0.5 in its own range and
#' direction. `q.value` is the false discovery rate among the chosen rules, and in the other rows
#' among all that were tried. Each group of `newdata` is a family of its own.
#'
#' With `folds`, one whole cohort is left out at a time. That gives the figure that a new hospital
#' can expect. `tidy(x, "folds")` has each cohort's own, and the `_sd` columns their spread. If the
#' cohorts are the fit's `strata`, half of each gives the controls for the other half's cut-off.
#'
#' @section Another scale:
#' A rule in mg/L means nothing for values in mg/dL. If a marker's new values plainly lie elsewhere
#' than the fit's, whatever their share of cases, you get a warning, and `other_scale` is `TRUE`. A
#' shift below about one SD passes, as can a rarely detected marker. Convert the units, or give
#' known `controls` from the new cohort: the values are then moved so that those controls lie where
#' the fit's did. Give 20 or more if you can. Each group of `newdata` takes its own. With thousands
#' of markers, ranks within each sample need no controls.
#'
#' @section Study designs:
#' A validation follows the design of its fit (see [rocrange-design]), so `newdata` needs the same
#' columns. It is `predict()` followed by counting, in which every sample counts once, or by its
#' weight for sampling or censoring. The AUC also allows for strata and covariates. A data frame
#' that dplyr has grouped is validated within its groups.
#'
#' In a stratum that the fit has not seen, a range or a cut-off needs `controls`. Without them you
#' get a warning, and only the AUC of the whole marker.
#'
#' @inheritParams rroc_transform
#' @inheritParams roc_cutoff
#' @inheritParams roc_compare
#' @param x A fit from [rroc_fit()]; or a screen from [rroc_screen()], or some of its rows. For a
#'   panel from [rroc_panel()], the result is that of [roc_validate()].
#' @param newdata A new cohort: a data frame or container with the markers and the outcome, found
#'   by name; or with `y`, the markers alone, as in a matrix.
#' @param y The outcome of `newdata`, as a vector. Or a data frame with it and the design's columns.
#' @param folds Cohorts to leave out one at a time, in place of random folds: the name of the fit's
#'   `strata`, or a vector with a value for each of its rows, such as `data$hospital`.
#' @param ... For a panel, passed to [roc_validate()], as in `sensitivity = 0.9`; otherwise empty.
#' @param n_best How many of a screen's first markers to validate for each outcome; a whole number.
#'   The default is all that you pass with `newdata`, and 5 without.
#' @param n_folds,n_repeats The folds of the cross-validation, and its repeats; whole numbers.
#' @param n_perm The permutations behind the p-values that rank the markers in each fold, at most
#'   those of the screen; a whole number.
#' @return A tibble of class `rroc_validation`, with a row for each `outcome`, `marker` and `rule`:
#'   `"restricted"`, `"unrestricted"` and, by resampling, `"chosen"` anew in each fold. A rule with
#'   two cut-offs has a `"chosen"` row on new data too, whose `rauc` is the AUC of its calls.
#'
#'   | Column | Meaning |
#'   |---|---|
#'   | `chosen` | `TRUE` in the one row to report for each marker |
#'   | `rank`, `range` | The marker's place in the screen, and the rule's range |
#'   | `n_pos`, `n_neg`, `n_dropped` | Samples tested, and rows lacking the marker or a class |
#'   | `tp`, `fp`, `tn`, `fn`, `pos_unclassified`, `neg_unclassified` | How they were called |
#'   | `classifiable` | The share of them inside the range |
#'   | `rauc`, `sensitivity`, `specificity`, ... | In range; see [roc_cutoff()] |
#'   | `sensitivity_all`, `specificity_all`, `accuracy_all` | Of all samples |
#'   | `*_low`, `*_high` | Each measure's interval |
#'   | `p.value`, `q.value`, `other_scale` | On new data; see below |
#'   | `picked` | By resampling: the share of folds in which this marker had this rank |
#'   | `restricting` | By resampling: the share of folds that chose to restrict |
#'   | `same_part` | By resampling: the share of bootstrap replicates that chose this part |
#'   | `threshold_low`, `threshold_high` | The percentile interval of their thresholds |
#'
#'   `tidy(x, "table")` gives predicted against true classes, and `tidy(x, "stability")` each
#'   bootstrap replicate's part and threshold.
#' @references Nadeau C, Bengio Y (2003). Inference for the generalization error. *Machine Learning*
#'   52, 239-281.
#' @family restricted ROC functions
#' @order 1
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' early <- survival::pbc[1:200, ]
#' later <- survival::pbc[201:312, ]
#' set.seed(1)
#' fit <- rroc_fit(Surv(time, status == 2) ~ chol, early, horizon = 1826, threads = 2)
#' rroc_validate(fit, later)
#' resampled <- rroc_validate(fit, threads = 2)
#' resampled
#' autoplot(resampled, "stability")
rroc_validate <- function(
  x,
  newdata = NULL,
  y = NULL,
  ...,
  n_best = NULL,
  prevalence = NULL,
  conf_level = 0.95,
  folds = NULL,
  n_folds = 5,
  n_repeats = 10,
  n_perm = 1000,
  n_boot = 1000,
  controls = NULL,
  threads = NULL
) {
  if (inherits(x, "rroc_panel")) {
    check_unused(c("n_best", "n_perm", "n_boot"), "%s is not for a panel.")
    passed <- mget(given_arguments(c("prevalence", "conf_level", "n_folds", "n_repeats")))
    return(rlang::inject(roc_validate(
      x,
      newdata,
      y,
      ...,
      !!!passed,
      folds = !!rlang::enquo(folds),
      controls = controls
    )))
  }
  check_no_dots(...)
  folds <- rlang::enquo(folds)
  settings <- c(
    validation_settings(),
    list(
      is_screen = inherits(x, "rroc_screen"),
      conf_level = check_share(conf_level),
      n_perm = check_count(n_perm, 0, rroc_most_relabellings),
      n_boot = check_count(n_boot, 20, 1e6)
    )
  )
  if (!settings$is_screen) {
    check_unused(c("n_best", "n_perm"), "%s is for a screen.")
  }
  n_best <- check_count(
    n_best %||% if (settings$resampled) 5 else 1e7,
    1,
    .Machine$integer.max,
    "n_best"
  )
  threads <- resolve_threads(threads)
  cells <- rroc_cells(x, n_best)
  if (!settings$resampled) {
    cells <- new_cohorts(cells, newdata, cells_of(x), y = y)
  } else if (!rlang::quo_is_null(folds)) {
    cells <- with_cohorts(cells, folds)
    settings$left_out <- cells[[1]]$cohorts$name
  }
  results <- map_cells(cells, function(cell) {
    found <- if (settings$resampled) {
      validate_by_resampling(cell, settings, threads)
    } else {
      list(table = validate_on_cohort(cell, controls, settings))
    }
    lapply(found, with_group, cell$outcome, after = 1)
  })
  table <- stack_tables(lapply(results, `[[`, "table"))
  report_other_scale(markers_on_other_scale(table))
  new_result_table(
    table,
    "rroc_validation",
    outcomes = lapply(cells, `[[`, "outcome"),
    stability = if (settings$resampled) stack_tables(lapply(results, `[[`, "stability")),
    folds = if (!is.null(settings$left_out)) stack_tables(lapply(results, `[[`, "folds")),
    scales = lapply(cells, function(cell) {
      rlang::set_names(rule_scales(cell, "range"), cell$rules$rank)
    }),
    settings = c(settings, list(caveat = cells[[1]]$settings$caveat))
  )
}

#' @rdname rroc_validate
#' @param type `"performance"`, `"table"`, `"stability"` or `"folds"`.
#' @export
tidy.rroc_validation <- function(x, type = "performance", ...) {
  check_tidy_dots(..., level = level_of(x))
  x <- read_saved(x)
  switch(
    check_choice(type, c("performance", "table", "stability", "folds")),
    folds = validated_folds(x, "rroc_validate", c("rank", "rule")),
    performance = plain_table(x),
    table = confusion_table(x),
    stability = stability_table(x)
  )
}

confusion_table <- function(x) {
  outcomes <- analysis_of(x, "rroc_validate")$outcomes
  cells <- c("tp", "fn", "pos_unclassified", "fp", "tn", "neg_unclassified")
  tables <- lapply(vctrs::vec_chop(plain_table(x)), function(row) {
    outcome <- Find(function(each) is_of_outcome(row, each), outcomes)
    classes <- levels(class_factor(NA, outcome, "unclassifiable"))[c(2, 1, 3)]
    table <- as_table(
      outcome = rep(row$outcome, 6),
      marker = rep(row$marker, 6),
      rule = rep(row$rule, 6),
      truth = rep(classes[1:2], each = 3),
      predicted = rep(classes, 2),
      n = unlist(row[cells], use.names = FALSE)
    )
    with_group(table, outcome, after = 1)
  })
  vctrs::vec_rbind(!!!tables)
}

stability_table <- function(x) {
  table <- analysis_of(x, "rroc_validate")$stability
  if (is.null(table)) {
    fail("argument", "Stability comes from resampling.", "Call rroc_validate() without `newdata`.")
  }
  table[paste(outcome_labels(table), table$rank) %in% paste(outcome_labels(x), x$rank), ]
}
