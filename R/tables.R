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

analysis_of <- function(x, maker) {
  analysis <- attr(x, "analysis")
  lost <- setdiff(analysis$columns, names(x))
  if (is.null(analysis) || length(lost) > 0 || nrow(x) == 0) {
    fail(
      "column",
      if (length(lost) > 0) {
        sprintf("The table lacks %s.", list_some(quote_name(lost)))
      } else {
        "The table has no rows, or has lost its analysis."
      },
      sprintf("Use the result of %s(), or some of its rows.", maker)
    )
  }
  analysis
}
