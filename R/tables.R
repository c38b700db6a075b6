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
  analysis <- list(format = 1L, ..., columns = names(table))
  structure(table, class = c(class, class(table)), analysis = analysis)
}

# After select() or mutate(), users want to see the columns they made, not our summary.
is_whole_result <- function(x) identical(names(x), attr(x, "analysis")$columns) && nrow(x) > 0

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

analysis_of <- function(x, maker) {
  analysis <- attr(x, "analysis")
  check_has_columns(x, analysis$columns)
  if (is.null(analysis) || nrow(x) == 0) {
    cure <- sprintf("Use the result of %s(), or some of its rows.", maker)
    fail("data", "The table has no rows, or has lost its analysis.", cure)
  }
  analysis
}
