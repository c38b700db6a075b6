# A fit on the console and in a manuscript.

# Of the `shown` rows of the cells' results.
fit_columns <- function(cells, shown = TRUE) {
  all <- cell_results(cells)
  rows <- all[shown, ]
  each_row <- function(values) {
    rep(values, vapply(cells, function(cell) nrow(cell$result), 0L))[shown]
  }
  lower <- unlist(lapply(cells, function(cell) cell$markers$lower))
  is_model <- !is.null(optional_column(all, "auc_apparent"))
  is_grouped <- has_groups(cells)
  auc <- if (all(vapply(cells, has_folds, NA))) "Cross-validated AUC" else "AUC"
  c(
    marker_columns(
      rows,
      if (is_model) c("model", "Model") else c("marker", "Marker"),
      if (is_grouped) each_row(group_labels(cells))
    ),
    if (length(unique(lower)) > 1) {
      text_column(c("direction", NA), ifelse(lower[shown], "lower", "higher"))
    },
    size_columns(rows, is_grouped || length(unique(all$n_dropped)) > 1),
    estimate_column(c("AUC", auc), rows$auc, rows$conf.low, rows$conf.high, fit_level(cells)),
    if (is_model) number_column(c("apparent", "Apparent AUC"), rows$auc_apparent),
    if (!is_model && !is_grouped) number_column(c("SE", NA), rows$std.error),
    p_column(c(if (is_model) NA else "p", "P value"), rows$p.value),
    heterogeneity_columns(rows)
  )
}

#' @rdname rocrange-format
#' @export
format.roc_fit <- function(x, ..., digits = 2) {
  manuscript_table(fit_columns(cells_of(x)), digits, ...)
}

#' @rdname roc_fit
#' @param n The most markers to print; a number. The default is 10, or 20 with groups.
#' @export
print.roc_fit <- function(x, ..., n = NULL) {
  cells <- cells_of(x)
  first <- cells[[1]]
  all <- cell_results(cells)
  is_grouped <- has_groups(cells)
  is_model <- !is.null(first$markers$model) && !is_grouped
  n <- n %||% if (is_grouped) 20 else 10
  n_markers <- if (is_grouped) length(unique(all$marker)) else nrow(all)
  say(
    if (is_model) {
      "Cross-validated ROC curve of"
    } else if (nrow(all) == 1) {
      "ROC curve of"
    } else {
      "ROC curves of"
    },
    if (is_model) {
      "a model"
    } else if (n_markers == 1) {
      as_shown(all$marker[1])
    } else {
      count_of(n_markers, "marker")
    },
    "for",
    if (is_grouped) as_shown(first$outcome$name) else describe_outcome(first$outcome)
  )
  say(describe_samples(cells))
  say()
  say_columns(fit_columns(
    cells,
    utils::head(
      if (nrow(all) > n && !is_grouped) strongest_first(all$auc) else seq_len(nrow(all)),
      n
    )
  ))
  say_more(nrow(all) - n, if (is_grouped) "more curve" else "more marker")
  if (is_grouped) {
    all$marker <- render_columns(fit_columns(cells))[[1]]
  }
  say_notes(all, n)
  say_overall(cells)
  say()
  say(
    if (is_model) {
      c(
        sprintf("The AUC is that of held-out samples, %s.", describe_validation(first$settings)),
        describe_fold_aucs(first),
        "The apparent one is that of the fitted values, which flatters the model.",
        "The AUC holds only if the predictors were chosen without a look at these outcomes.",
        "To pick markers from these data, use rroc_panel(), which picks again in each fold."
      )
    } else {
      c(describe_directions(first), describe_intervals(cells), describe_heterogeneity(all))
    }
  )
  invisible(x)
}

describe_samples <- function(cells) {
  result <- cell_results(cells)
  result <- result[!is.na(result$auc), ]
  samples <- cells[[1]]$samples
  c(
    describe_cells(cells, result$n_pos, result$n_neg, result$n_dropped),
    if (!is.null(samples$weights)) {
      if (samples$are_counts) "Weights are counts." else "Weights are sampling weights."
    }
  )
}

# Whether a plain study's interval reaches beyond the logit one.
is_widened <- function(cell) {
  rows <- cell$result
  reach <- stats::qnorm((1 + cell$settings$conf_level) / 2) *
    rows$std.error /
    rows$auc /
    (1 - rows$auc)
  width <- stats::qlogis(rows$conf.high) - stats::qlogis(rows$conf.low)
  cell$settings$interval == "logit" &&
    length(describe_design(cell$outcome)) == 0 &&
    !has_folds(cell) &&
    any(width > 2.001 * reach | is.infinite(width), na.rm = TRUE)
}

describe_intervals <- function(cells) {
  first <- cells[[1]]
  if (length(cells) > 1) {
    return(
      if (!designs$overlapping$holds(cells)) "roc_compare() tests the difference between groups."
    )
  }
  sprintf(
    "%sThe interval %s, on the %s scale%s.",
    if (has_folds(first)) "The AUC is the mean of the folds'. " else "",
    if (length(describe_design(first$outcome)) > 0) "allows for the design" else "is DeLong's",
    c(logit = "logit", wald = "plain")[[first$settings$interval]],
    if (is_widened(first)) ", and wider where the data show too little variance" else ""
  )
}

#' @rdname roc_fit
#' @export
summary.roc_fit <- function(object, ...) {
  check_no_dots(...)
  first <- cells_of(object)[[1]]
  best <- utils::head(intersect(strongest_first(first$result$auc), fit_markers(first)), 10)
  cutoffs <- suppressMessages(roc_cutoff(object, marker = if (nrow(first$result) > 10) best))
  structure(list(fit = object, cutoffs = cutoffs), class = "summary.roc_fit")
}

#' @export
print.summary.roc_fit <- function(x, ...) {
  print(x$fit, ...)
  say()
  print(x$cutoffs)
  invisible(x)
}
