# A screen in dplyr, vctrs and base R. It keeps its analysis while rows are picked, grouped or
# edited, and loses it when rows of another screen come in, which that analysis does not describe.

as_screen <- function(table, analysis) {
  if (!is.data.frame(table)) {
    return(table)
  }
  attr(table, "analysis") <- analysis
  class(table) <- union("rroc_screen", class(table))
  table
}

without_screen <- function(screen) {
  attr(screen, "analysis") <- NULL
  class(screen) <- setdiff(class(screen), "rroc_screen")
  screen
}

# For a table that was put together from `screen` and others.
recombined <- function(table, screen) {
  combined <- as_screen(table, attr(screen, "analysis"))
  is_new <- is.na(match_rows(table, screen)) & !is.na(table[["part"]] %||% NA)
  made <- if (any(is_new)) attr(read_saved(combined), "analysis")$rows
  if (any(is_new) && (is.null(made) || anyNA(match_rows(plain_table(table)[is_new, ], made)))) {
    attr(combined, "analysis") <- NULL
  }
  combined
}

# The method of every generic that adds no rows from elsewhere.
keep_screen <- function(x, ...) as_screen(NextMethod(), attr(x, "analysis"))

# lintr does not know the generics of other packages.
# nolint start: object_name_linter.

#' @rawNamespace S3method("[", rroc_screen, keep_screen)
#' @rawNamespace S3method("names<-", rroc_screen, keep_screen_assigning)
#' @rawNamespace S3method("$<-", rroc_screen, keep_screen_assigning)
#' @rawNamespace S3method("[[<-", rroc_screen, keep_screen_assigning)
NULL

keep_screen_assigning <- function(x, ..., value) as_screen(NextMethod(), attr(x, "analysis"))

#' @export
`[<-.rroc_screen` <- function(x, ..., value) {
  analysis <- attr(x, "analysis")
  is_foreign <- inherits(value, "rroc_screen") && !identical(attr(value, "analysis"), analysis)
  as_screen(NextMethod(), if (!is_foreign) analysis)
}

#' @export
rbind.rroc_screen <- function(..., deparse.level = 1) {
  tables <- list(...)
  screens <- Filter(function(x) inherits(x, "rroc_screen"), tables)
  is_one <- all(vapply(
    screens,
    function(x) identical(attr(x, "analysis"), attr(screens[[1]], "analysis")),
    NA
  ))
  bound <- do.call(
    rbind,
    lapply(tables, function(x) if (is.data.frame(x)) without_screen(x) else x)
  )
  if (is_one) recombined(bound, vctrs::vec_rbind(!!!screens)) else as_screen(bound, NULL)
}

#' @importFrom vctrs vec_ptype2
#' @export
vec_ptype2.rroc_screen.rroc_screen <- function(x, y, ...) {
  analysis <- attr(x, "analysis")
  as_screen(vctrs::tib_ptype2(x, y, ...), if (identical(analysis, attr(y, "analysis"))) analysis)
}

#' @importFrom vctrs vec_cast
#' @export
vec_cast.rroc_screen.rroc_screen <- function(x, to, ...) {
  as_screen(vctrs::tib_cast(x, to, ...), attr(to, "analysis"))
}

#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.rroc_screen <- function(data, template) {
  recombined(dplyr::dplyr_reconstruct(data, without_screen(template)), template)
}

#' @exportS3Method dplyr::dplyr_row_slice
dplyr_row_slice.rroc_screen <- function(data, i, ...) {
  as_screen(dplyr::dplyr_row_slice(without_screen(data), i, ...), attr(data, "analysis"))
}

#' @exportS3Method dplyr::dplyr_col_modify
dplyr_col_modify.rroc_screen <- function(data, cols) {
  as_screen(dplyr::dplyr_col_modify(without_screen(data), cols), attr(data, "analysis"))
}

#' @exportS3Method dplyr::group_by
group_by.rroc_screen <- function(.data, ...) as_screen(NextMethod(), attr(.data, "analysis"))

#' @rawNamespace S3method(dplyr::ungroup, rroc_screen, keep_screen)
#' @exportS3Method dplyr::rowwise
rowwise.rroc_screen <- function(data, ...) as_screen(NextMethod(), attr(data, "analysis"))

# nolint end
