# Arguments with a value for each row, such as weights: a column of the data or a vector.

# `extras` is a named list of quosures. Each result has `values`, a `name`, the columns that it
# `uses` and, if it was computed, the `recipe` for new data.
read_extras <- function(extras, data) {
  extras <- Filter(Negate(rlang::quo_is_null), extras)
  columns <- if (length(extras) > 0 && !is_container(data) && (is.list(data) || is.matrix(data))) {
    formula_data(as_plain(data))
  }
  if (is_container(data)) {
    columns <- data$annotations
  }
  read <- function(quosure, argument) {
    term <- rlang::quo_squash(quosure)
    values <- tryCatch(
      rlang::eval_tidy(quosure, columns[names(columns) %in% all.vars(term)]),
      error = identity
    )
    if (is.name(term) && (inherits(values, "error") || is.function(values))) {
      fail_no_column(as.character(term), names(columns), sprintf(" for `%s`", argument))
    }
    if (inherits(values, "error")) {
      fail("argument", sprintf("`%s` failed: %s", argument, conditionMessage(values)))
    }
    if (rlang::is_string(values)) {
      term <- as.name(values)
      if (!values %in% names(columns)) {
        fail_no_column(values, names(columns), sprintf(" for `%s`", argument))
      }
      values <- columns[[values]]
    }
    if (is.null(values)) {
      return(NULL)
    }
    spelled <- spelled_recipe(term)[[1]]
    list(
      values = without_runs(values),
      name = spelled$columns %||% term_name(term),
      uses = all.vars(term),
      recipe = if (is.call(term) && is.null(spelled) && argument != "weights") {
        new_recipe(term, values, columns, rlang::quo_get_env(quosure))
      }
    )
  }
  Filter(Negate(is.null), Map(read, extras, names(extras)))
}

check_extra_rows <- function(extras, n_rows) {
  for (k in seq_along(extras)) {
    values <- extras[[k]]$values
    if (!is.atomic(values) || length(values) != n_rows) {
      fail_argument(
        names(extras)[k],
        sprintf("a column or a vector of %s", count_of(n_rows, "value")),
        values
      )
    }
  }
}
