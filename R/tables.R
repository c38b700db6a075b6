# Tables without a dependency on dplyr.

as_table <- function(...) {
  columns <- list(...)
  tibble::new_tibble(columns, nrow = length(columns[[1]]))
}

plain_table <- function(table) do.call(as_table, lapply(table, identity))

# The tables have the same columns.
stack_tables <- function(tables) {
  do.call(as_table, do.call(Map, c(list(function(...) c(...)), unname(lapply(tables, as.list)))))
}
