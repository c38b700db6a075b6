# Results that are tibbles with a printout of their own.

# The table keeps `...` as its analysis, with its `columns` and `rows` as they are now.
new_result_table <- function(table, class, ...) {
  analysis <- new_saved(list(..., columns = names(table), rows = table))
  structure(table, class = c(class, class(table)), analysis = analysis)
}

# For each row of `x`, the first row of `table` that agrees with it in `columns`, or NA.
match_rows <- function(x, table, columns = intersect(names(x), names(table))) {
  tryCatch(
    vctrs::vec_match(plain_table(x)[columns], plain_table(table)[columns]),
    vctrs_error = function(e) rep(NA_integer_, nrow(x))
  )
}

# FALSE if figures were changed, or rows were bound on, which the analysis does not describe.
has_own_rows <- function(x) {
  made <- attr(x, "analysis")$rows
  figures <- names(Filter(is.numeric, as.list(made)))
  n_each <- function(rows) tabulate(match_rows(rows, made, figures), nrow(made))
  n_given <- n_each(x)
  sum(n_given) == nrow(x) && all(n_given <= n_each(made))
}

# After select(), mutate() or group_by(), users want to see what they made, not our summary.
is_whole_result <- function(x) {
  identical(names(x), attr(x, "analysis")$columns) &&
    !inherits(x, c("grouped_df", "rowwise_df")) &&
    nrow(x) > 0 &&
    has_own_rows(x)
}

print_plain <- function(x, ...) {
  print(if (inherits(x, "grouped_df")) `class<-`(x, class(x)[-1]) else plain_table(x), ...)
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
  if (is.null(analysis) || nrow(x) == 0 || !has_own_rows(x)) {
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
