# predict() and augment() of every fit. rule_of(cell) gives a cell's one rule.

predict_cells <- function(cells, rule_of, newdata, controls, has_third_call) {
  check_supported("prediction", cells)
  if (is.null(newdata) && !is.null(controls)) {
    fail("argument", "`controls` needs `newdata`.")
  }
  rules <- map_cells(cells, rule_of)
  first <- rules[[1]]$scorer
  columns <- if (!is.null(newdata)) scorer_columns(first, newdata)
  rows <- if (is.null(newdata)) {
    lapply(cells, function(cell) cell$rows %||% TRUE)
  } else {
    rows_by_cell(cells, columns, tell)
  }
  codes <- rep(
    NA_integer_,
    if (is.null(newdata)) length(fitted_batch(first)$values[[1]]) else NROW(columns[[1]])
  )
  for (k in seq_along(rules)) {
    scorer <- rules[[k]]$scorer
    codes[rows[[k]]] <- in_group(
      scorer$outcome,
      if (is.null(newdata)) {
        classify(rules[[k]], fitted_batch(scorer))[[1]][rows[[k]]]
      } else {
        classify(rules[[k]], new_batch(scorer, columns, rows[[k]], controls))[[1]]
      }
    )
  }
  class_factor(codes - 1L, first$outcome, if (has_third_call(rules)) "unclassifiable")
}

# A model's own values are held-out risks, several for each sample.
fitted_batch <- function(scorer) {
  model <- scorer$markers$model
  if (is.null(model)) own_batch(scorer) else list(values = list(model$fitted))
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
augment_cells <- function(cells, j, newdata, calls) {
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
  add_columns(newdata, specs, list(.pred_class = calls))
}

# broom calls it `data`.
either_data <- function(newdata, data) {
  if (!is.null(newdata) && !is.null(data)) {
    fail("argument", "Give only one of `newdata` and `data`.")
  }
  newdata %||% data
}
