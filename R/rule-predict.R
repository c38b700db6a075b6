# predict() and augment() of every fit. rule_of(cell) gives a cell's one rule.

predict_cells <- function(cells, rule_of, newdata, controls, has_third_call) {
  check_supported("prediction", cells)
  rules <- map_cells(cells, rule_of)
  scorers <- lapply(rules, `[[`, "scorer")
  codes <- score_rows(scorers, newdata, controls, function(k, batch) {
    classify(rules[[k]], batch)[[1]]
  })
  third <- if (has_third_call(rules)) "unclassifiable"
  class_factor(as.integer(codes) - 1L, scorers[[1]]$outcome, third)
}

# For each row of `newdata`, or of the fit's own, value_of(k, batch) by the k-th scorer: its
# group's.
score_rows <- function(scorers, newdata, controls, value_of) {
  if (is.null(newdata) && !is.null(controls)) {
    fail("argument", "`controls` needs `newdata`.")
  }
  design <- scorers[[1]]$outcome$design
  if (
    !is.null(controls) && is.null(design$strata) && !all(grouping_of(newdata) %in% names(design$by))
  ) {
    fail(
      "argument",
      "`controls` stand for one cohort, but `newdata` is grouped.",
      "Predict each alone."
    )
  }
  columns <- if (!is.null(newdata)) scorer_columns(scorers[[1]], newdata)
  rows <- if (is.null(newdata)) {
    lapply(scorers, function(scorer) scorer$rows %||% TRUE)
  } else {
    rows_by_cell(scorers, columns, tell)
  }
  values <- rep(NA_real_, NROW((columns %||% fitted_batch(scorers[[1]])$values)[[1]]))
  for (k in seq_along(scorers)) {
    values[rows[[k]]] <- in_group(
      scorers[[k]]$outcome,
      if (is.null(newdata)) {
        value_of(k, fitted_batch(scorers[[k]]))[rows[[k]]]
      } else {
        batch <- new_batch(scorers[[k]], columns, rows[[k]], controls)
        found <- value_of(k, batch)
        # Fewer samples could not show it.
        if (length(rows[[k]]) >= 5) {
          strayed <- lapply(on_other_scale(scorers[[k]], batch), quote_name)
          report_other_scale(strayed, !is_glm(scorers[[k]]))
        }
        found
      }
    )
  }
  values
}

# A model's own values are held-out risks, several for each sample.
fitted_batch <- function(scorer) {
  model <- scorer$markers$model
  if (is.null(model)) {
    own_batch(scorer)
  } else {
    list(values = list(model$fitted), strata = model$inputs$samples$strata)
  }
}

# For each cell, its group's rows of new data. signal() speaks of rows that none of `known` has.
rows_by_cell <- function(cells, columns, signal, known = cells) {
  rows_of <- function(cell) which(in_new_group(cell$outcome, columns))
  by <- cells[[1]]$outcome$design$by
  keys <- Map(new_column, names(by), by, list(columns))
  others <- setdiff(
    which(!Reduce(`|`, lapply(keys, is_blank), FALSE)),
    unlist(lapply(known, rows_of))
  )
  if (length(by) > 0 && length(others) > 0) {
    groups <- vctrs::vec_chop(find_groups(lapply(keys, `[`, others))$key)
    signal(
      "groups",
      sprintf(
        "The fit has no rule for %s of `newdata`: %s.",
        count_of(length(others), "row"),
        list_some(vapply(groups, describe_group, ""))
      ),
      "Leave those rows out, or fit without `by`."
    )
  }
  rows <- lapply(cells, rows_of)
  n_skipped <- length(setdiff(unlist(lapply(known, rows_of)), unlist(rows)))
  if (n_skipped > 0) {
    tell(
      "groups",
      sprintf("Left out, as in groups whose rules were not passed: %s.", count_of(n_skipped, "row"))
    )
  }
  rows
}

# `newdata`, or else the fit's own data with marker `j`, with its calls.
augment_cells <- function(cells, j, newdata, calls, risks = NULL) {
  specs <- marker_specs(cells[[1]]$markers, j)
  own_table <- function(cell) {
    values <- marker_values(cell$markers, j)
    with_group(
      fitted_data(specs, values, cell$outcome, cell$samples$labels)[cell$rows %||% TRUE, ],
      cell$outcome
    )
  }
  if (is.null(newdata) && !is.null(specs$model)) {
    newdata <- tibble::new_tibble(specs$model$frame, nrow = length(calls))
  } else if (is.null(newdata)) {
    rows <- unlist(lapply(cells, `[[`, "rows")) %||% seq_along(calls)
    newdata <- stack_tables(lapply(cells, own_table))[match(seq_along(calls), rows), ]
  }
  add_columns(
    newdata,
    specs,
    c(list(.pred_class = calls), if (!is.null(risks)) list(.pred_prob = risks))
  )
}

# broom calls it `data`.
either_data <- function(newdata, data) {
  if (!is.null(newdata) && !is.null(data)) {
    fail("argument", "Give only one of `newdata` and `data`.")
  }
  newdata %||% data
}
