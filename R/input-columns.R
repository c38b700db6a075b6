# The columns of users' tables: finding them, naming them and telling when they are blank.

is_plain_number <- function(x) !is.object(x) && (is.numeric(x) || is.logical(x))

filled_text <- function(x) {
  text <- as.character(x)
  text[grepl("\\S", text, useBytes = TRUE)]
}

is_blank <- function(x) {
  if (is.character(x) || is.factor(x)) !grepl("\\S", x, useBytes = TRUE) else is.na(x)
}

# "A" and "a " are surely one group, but are never merged unasked.
check_spelled_alike <- function(distinct, what) {
  spelled <- tolower(trimws(as_shown(as.character(distinct))))
  if (anyDuplicated(spelled) > 0 && !is.numeric(distinct)) {
    alike <- as.character(distinct[spelled == spelled[anyDuplicated(spelled)]])
    cause <- sprintf(
      "The %s differ only in case or spaces: %s.",
      what,
      list_some(quote_text(alike))
    )
    fail("spelling", cause, "Spell each one way.")
  }
}

as_plain <- function(data) if (is.data.frame(data)) as.list(data) else data

# A named list of vectors, or a plain numeric matrix left as it is, since it may be huge.
as_columns <- function(x, name) {
  if (is_view(x)) {
    return(x)
  }
  if (is.data.frame(x)) {
    return(as.list(x))
  }
  if (!is.matrix(x) || inherits(x, "Surv")) {
    return(rlang::set_names(list(x), name))
  }
  if (ncol(x) == 1 && is.null(colnames(x))) {
    colnames(x) <- name
  }
  if (is_plain_number(x)) x else as_column_list(x)
}

as_column_list <- function(x) {
  if (!is.matrix(x)) {
    return(x)
  }
  rlang::set_names(lapply(seq_len(ncol(x)), function(j) x[, j]), column_names(x))
}

column_names <- function(x) {
  given <- if (is_grid(x)) colnames(x) %||% character(ncol(x)) else names(x)
  unnamed <- which(is.na(given) | !nzchar(given))
  if (length(unnamed) > 0) replace(given, unnamed, paste0("V", unnamed)) else given
}

formula_data <- function(data) {
  if (!is.null(data) && !is.list(data) && !is.matrix(data)) {
    fail_argument("data", "a data frame", data)
  }
  columns <- as.list(as_column_list(data))
  rlang::set_names(columns, column_names(columns) %||% character(length(columns)))
}

# A term or column that is itself a matrix or data frame stands for its columns.
spread_tables <- function(values) {
  is_table <- vapply(
    values,
    function(value) length(dim(value)) == 2 && !inherits(value, "Surv"),
    NA
  )
  if (!any(is_table)) {
    return(values)
  }
  spread <- function(value, name) {
    if (NCOL(value) == 1 && is.matrix(value)) {
      value <- value[, 1]
    }
    as_column_list(as_columns(value, name))
  }
  do.call(c, unname(Map(spread, values, names(values))))
}

term_name <- function(term) if (is.name(term)) as.character(term) else deparse1(term)

is_failed_term <- function(value) inherits(value, "rocrange_failed_term")

fail_no_column <- function(name, columns, where = "", cure = NULL) {
  simplify <- function(text) tolower(gsub("[^[:alnum:]]", "", as_shown(text)))
  similar <- columns[simplify(columns) == simplify(name)]
  fail(
    "column",
    sprintf("There is no column %s%s.", quote_name(name), where),
    if (length(similar) > 0) {
      sprintf("Did you mean %s?", list_some(quote_name(similar), last = "or"))
    } else if (length(columns) > 0) {
      c(sprintf("The columns are %s.", list_some(quote_name(columns))), cure)
    }
  )
}

# The wrong separator leaves a column's name inside another, and a title leaves it in a row.
check_header <- function(name, columns) {
  if (
    length(columns) == 1 && name %in% strsplit(names(columns), "[;,.\t|]", useBytes = TRUE)[[1]]
  ) {
    fail(
      "column",
      sprintf("The table has the single column %s.", quote_name(shorten(names(columns), 60))),
      "Read the file again with its own separator, such as sep = \";\"."
    )
  }
  for (column in Filter(function(x) is.character(x) || is.factor(x), columns)) {
    rows <- which(column == name)
    if (length(rows) > 1) {
      fail(
        "column",
        sprintf(
          "%s is no column's name, but a value in %s: is this a long table?",
          quote_name(name),
          count_of(length(rows), "row")
        ),
        "Give each marker its own column, for instance with tidyr::pivot_wider()."
      )
    }
    if (length(rows) == 1) {
      fail(
        "column",
        sprintf(
          "%s is no column's name, but stands in row %s: is there a title above the header?",
          quote_name(name),
          rows
        ),
        c(
          "Remove the rows above the header, or skip them when you read the file.",
          "If the markers are in rows, turn the table so that the samples are."
        )
      )
    }
  }
}

check_one_each <- function(names, columns) {
  repeated <- intersect(names, names(columns)[duplicated(names(columns))])
  if (length(repeated) > 0) {
    cause <- sprintf("Several columns are named %s.", quote_name(repeated[1]))
    fail("column", cause, "Give each its own name.")
  }
}

pick_columns <- function(names, columns, spread = FALSE, where = " in `newdata`") {
  if (spread) {
    columns <- spread_tables(columns)
  }
  absent <- setdiff(names, names(columns))
  if (length(absent) > 0) {
    fail_no_column(absent[1], names(columns), where)
  }
  check_one_each(names, columns)
  columns[match(names, names(columns))]
}

take_rows <- function(x, rows) if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows]

turned_cure <- "Samples go in rows, but this matrix has them in columns: transpose it with t()."

# Row names that a data frame made up for itself say nothing about the samples.
sample_names <- function(x) {
  if (is.data.frame(x)) {
    return(if (is.character(attr(x, "row.names"))) row.names(x))
  }
  if (is_grid(x)) rownames(x) else names(x)
}

check_same_samples <- function(x, y, of_y = "the outcome") {
  of_markers <- sample_names(x)
  of_outcome <- sample_names(y)
  is_turned <- is_grid(x) && !is.null(of_outcome) && identical(colnames(x), of_outcome)
  if (is_turned && !identical(of_markers, of_outcome)) {
    fail("data", "The outcome's names are the matrix's column names.", turned_cure)
  }
  # Repeated names are no identifiers: looking a class up in a named vector leaves such names.
  if (length(of_markers) != length(of_outcome) || anyDuplicated(of_outcome) > 0) {
    return(invisible())
  }
  odd <- match(TRUE, of_markers != of_outcome)
  if (!is.na(odd)) {
    fail(
      "data",
      sprintf(
        "The sample names disagree: sample %s is %s in the markers but %s in %s.",
        format_count(odd),
        quote_text(of_markers[odd]),
        quote_text(of_outcome[odd]),
        of_y
      ),
      "Put them in one order, as with y[rownames(x)], or pair them by position with unname(y)."
    )
  }
}

# A wrong name is an error in the call. A term that fails on its data is only that marker's loss.
evaluate_term <- function(term, columns, env) {
  used <- columns[names(columns) %in% all.vars(term)]
  if (is.name(term) && length(used) == 1) {
    return(used[[1]])
  }
  check_one_each(names(used), used)
  is_known <- function(name) {
    value <- get0(name, env)
    name %in% names(used) || (!is.null(value) && !is.function(value))
  }
  unknown <- Filter(Negate(is_known), all.vars(term))
  value <- tryCatch(eval(term, used, env), error = identity)
  if (length(unknown) > 0 && (is.name(term) || inherits(value, "error"))) {
    check_header(unknown[1], columns)
    fail_no_column(unknown[1], names(columns))
  }
  if (!inherits(value, "error")) {
    return(value)
  }
  cause <- sprintf("%s failed: %s", quote_name(term_name(term)), conditionMessage(value))
  structure(list(cause = cause), class = "rocrange_failed_term")
}

class_text <- function(values) {
  if (is.numeric(values) && !is.object(values)) {
    sprintf("%.15g", values + 0)
  } else {
    as.character(values)
  }
}
