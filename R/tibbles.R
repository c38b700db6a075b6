# Plain tibbles.

# As tibble(), without its checks, which take longer than a small analysis does.
as_table <- function(...) {
  columns <- list(...)
  vctrs::new_data_frame(columns, length(columns[[1]]), class = c("tbl_df", "tbl"))
}

plain_table <- function(table) tibble::new_tibble(lapply(table, identity), nrow = nrow(table))

stack_tables <- function(tables) {
  if (length(tables) == 1) tables[[1]] else vctrs::vec_rbind(!!!tables)
}
