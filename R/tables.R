# Tables without a dependency on dplyr.

as_table <- function(...) {
  columns <- list(...)
  tibble::new_tibble(columns, nrow = length(columns[[1]]))
}

plain_table <- function(table) do.call(as_table, lapply(table, identity))

# The tables have the same columns.
stack_tables <- function(tables) {
  if (length(tables) == 1) {
    return(tables[[1]])
  }
  do.call(as_table, do.call(Map, c(list(function(...) c(...)), unname(lapply(tables, as.list)))))
}

# A tibble with a printout of its own, for which it keeps `...` as its analysis.
new_result_table <- function(table, class, ...) {
  analysis <- list(format = 1L, ..., columns = names(table), keys = row_keys(table))
  structure(table, class = c(class, class(table)), analysis = analysis)
}

# A number that tells a row from those of other results.
row_keys <- function(table) {
  keys <- double(nrow(table))
  for (column in Filter(is.numeric, as.list(table))) {
    keys <- 0.75 * keys + replace(column, !is.finite(column), 0)
  }
  keys
}

# FALSE after rows of other results were bound on, which the analysis does not describe.
has_own_rows <- function(x) {
  analysis <- attr(x, "analysis")
  keys <- row_keys(plain_table(x)[analysis$columns])
  n_each <- function(these) tabulate(match(these, analysis$keys), length(analysis$keys))
  all(keys %in% analysis$keys) && all(n_each(keys) <= n_each(analysis$keys))
}

# After select() or mutate(), users want to see the columns they made, not our summary.
is_whole_result <- function(x) {
  identical(names(x), attr(x, "analysis")$columns) && nrow(x) > 0 && has_own_rows(x)
}

print_plain <- function(x, ...) {
  print(plain_table(x), ...)
  invisible(x)
}

check_has_columns <- function(table, columns) {
  lost <- setdiff(columns, names(table))
  if (length(lost) > 0) {
    fail("column", sprintf("The table lacks %s.", list_some(quote_name(lost))))
  }
}

analysis_of <- function(x, maker, check_rows = TRUE) {
  analysis <- attr(x, "analysis")
  check_has_columns(x, analysis$columns)
  if (is.null(analysis) || nrow(x) == 0 || (check_rows && !has_own_rows(x))) {
    cure <- sprintf("Use the result of %s(), or some of its rows.", maker)
    fail("data", "The table has no rows, or has rows that were changed or added.", cure)
  }
  analysis
}

# As confint() gives them.
limits_matrix <- function(rows, names, level) {
  limits <- cbind(rows$conf.low, rows$conf.high)
  dimnames(limits) <- list(names, sprintf("%g %%", 50 * (1 + c(-1, 1) * level)))
  limits
}
