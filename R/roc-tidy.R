#' @rdname roc_fit
#' @param fpr,tpr,scale For a partial area, as in [roc_area()].
#' @export
glance.roc_fit <- function(x, type = "auc", ..., fpr = c(0, 1), tpr = c(0, 1), scale = "raw") {
  check_no_dots(...)
  cells <- cells_of(x)
  scope <- area_scope(fpr, tpr, scale)
  if (check_choice(type, c("auc", "precision", "mean", "overall")) != "auc") {
    check_unused(c("fpr", "tpr", "scale"), "%s is for `type = \"auc\"`.")
  }
  switch(
    type,
    auc = if (is_whole_square(scope)) {
      cell_results(cells)
    } else {
      stack_cells(cells, partial_table, scope)
    },
    overall = overall_table(cells),
    precision = stack_markers(cells, precision_summary),
    mean = stack_markers(folded_cells(x), function(cell, j) {
      row <- cell$result[j, c("auc", "std.error", "conf.low", "conf.high")]
      replace(row, "n_folds", max(cell$samples$folds) + 1L)
    })
  )
}

partial_table <- function(cell, scope) {
  table <- area_table(cell, scope, threads = NULL)
  kept <- c("n_pos", "n_neg", "n_dropped")
  table[kept] <- cell$result[kept]
  replace(table, "note", list(ifelse(is.na(cell$result$auc), cell$result$note, table$note)))
}

# `means` has them for a fit that has a cell for each fold.
folded_cells <- function(x) {
  cells <- read_saved(x)$means %||% cells_of(x)
  if (!all(vapply(cells, has_folds, NA))) {
    fail("argument", "A mean curve needs a model, or held-out predictions with `folds`.")
  }
  cells
}

#' @rdname roc_fit
#' @param type For `tidy()`, `"curve"`, `"strata"`, `"folds"`, `"precision"` or `"mean"`; or
#'   `"calibration"` or `"benefit"`, for which see [rocrange-risks]. For `glance()`, `"auc"`,
#'   `"overall"`, `"precision"` or `"mean"`.
#' @param threshold For `"strata"`, one threshold or a row of [roc_cutoff()]. The default is the
#'   best by Youden's index. For `"benefit"`, risks.
#' @param prevalence For `"calibration"` and `"benefit"`, the share of cases in practice.
#' @param conf.int,conf.level As in broom: `TRUE` adds the intervals of `tpr` and `fpr` at each
#'   threshold of the curve, at this level or else the fit's.
#' @export
tidy.roc_fit <- function(
  x,
  type = "curve",
  ...,
  threshold = NULL,
  prevalence = NULL,
  conf.int = FALSE, # nolint: object_name_linter.
  conf.level = NULL # nolint: object_name_linter.
) {
  check_no_dots(...)
  cells <- if (identical(type, "mean")) folded_cells(x) else cells_of(x)
  level <- fit_level(cells, conf.level)
  if (check_choice(type, roc_table_types) %in% risk_types) {
    return(risk_table(cells, type, prevalence, threshold, level))
  }
  check_unused("prevalence", "%s is for calibration or net benefit.")
  if (type != "strata") {
    check_unused("threshold", "%s is for `type = \"strata\"`.")
  }
  if (type %in% c("strata", "folds", "precision")) {
    check_unused(c("conf.int", "conf.level"), "%s is for a ROC curve.")
  }
  if (type == "curve" && !has_folds(cells[[1]])) {
    return(stack_cells(cells, curve_table, if (check_flag(conf.int)) level))
  }
  stack_markers(cells, function(cell, j) {
    switch(
      type,
      strata = strata_table(
        cutoff_rule(cell, j, one_threshold(cell, j, threshold)),
        c(threshold = "cutoff")
      ),
      folds = fold_aucs(cell, j),
      precision = precision_curve(cell, j),
      mean_curve(cell, j, level)
    )
  })
}

roc_table_types <- c("curve", "strata", "folds", "precision", "mean", "calibration", "benefit")

mean_curve <- function(cell, j, conf_level = cell$settings$conf_level) {
  fpr <- 0:100 / 100
  band <- cpp_mean_curve(roc_data(cell, j), fpr, conf_level)
  as_table(fpr = fpr, tpr = band$estimate, conf.low = band$conf.low, conf.high = band$conf.high)
}

curve_table <- function(cell, conf_level = NULL) {
  analysed <- fit_markers(cell)
  curve <- cpp_roc_curve(roc_data(cell, analysed), conf_level %||% NA)
  j <- analysed[curve$marker]
  table <- as_table(
    marker = cell$markers$name[j],
    threshold = report_cutoffs(curve$threshold, cell, j),
    tp = curve$tp,
    fp = curve$fp,
    tn = curve$tn,
    fn = curve$fn,
    tpr = curve$tp / (curve$tp + curve$fn),
    fpr = curve$fp / (curve$fp + curve$tn)
  )
  if (!is.null(conf_level)) {
    found <- curve$measures
    table[c("tpr_low", "tpr_high")] <- found$sensitivity[c("conf.low", "conf.high")]
    table[c("fpr_low", "fpr_high")] <- list(
      1 - found$specificity$conf.high,
      1 - found$specificity$conf.low
    )
  }
  table
}

#' @rdname roc_fit
#' @param object A fit.
#' @param parm Names of markers; all by default.
#' @param level The confidence level; the fit's by default.
#' @export
confint.roc_fit <- function(object, parm = NULL, level = NULL, ...) {
  check_no_dots(...)
  cells <- cells_of(object)
  level <- check_share(level %||% fit_level(cells), "level")
  limits_of <- function(cell, label) {
    chosen <- fit_markers(cell, parm)
    rows <- cell$result[chosen, ]
    settings <- cell$settings
    if (level != settings$conf_level) {
      rows <- if (is.null(settings$df)) {
        area_table(cell, conf_level = level, j = chosen)
      } else {
        cpp_auc_interval(rows$auc, rows$std.error, settings$df, settings$interval, level)
      }
    }
    limits_matrix(rows, paste0(cell$markers$name[chosen], label), level)
  }
  do.call(
    rbind,
    Map(limits_of, cells, if (has_groups(cells)) paste(",", group_labels(cells)) else "")
  )
}
