# What a cell of a table holds, and the errors that name its row.

missing_words <- c("na", "n/a", "#n/a", "n.a.", "#na", "null", "NaN")

missing_numbers <- c(
  missing_words,
  "-",
  "--",
  ".",
  "?",
  "none",
  "missing",
  "\u2013",
  "\u2014",
  "#div/0!",
  "#value!",
  "#num!"
)

# As written, in capitals, in lower case, or with a capital first letter.
is_one_of <- function(text, words) {
  lower <- tolower(words)
  text %in%
    c(words, lower, toupper(words), paste0(toupper(substr(words, 1, 1)), substring(lower, 2)))
}

trim_cells <- function(text) {
  text <- as.character(text)
  padded <- grep("^[\\h\\v]|[\\h\\v]$|^$", text, perl = TRUE)
  trimmed <- trimws(text[padded], whitespace = "[\\h\\v]")
  if (length(padded) > 0) replace(text, padded, replace(trimmed, !nzchar(trimmed), NA)) else text
}

# Text, or a workbook's cells: a column that is still to be read.
is_untyped <- function(column) {
  is.character(column) || is.list(column)
}

# A workbook's cells each have their own type. This has those of one, and `others` for the rest.
cells_of_class <- function(cells, class, others) {
  c(others[0], rapply(cells, c, class, others))
}

cells_as_text <- function(cells) {
  if (!is.list(cells)) {
    return(cells)
  }
  text <- cells_of_class(cells, "character", NA_character_)
  rest <- which(is.na(text) & !is.na(cells))
  as_text <- function(cell) {
    if (is.numeric(cell) && !is.object(cell)) sprintf("%.15g", cell) else format(cell)
  }
  replace(text, rest, vapply(cells[rest], as_text, ""))
}

# "value", "missing" or "word", with either decimal mark.
value_kinds <- function(text, below) {
  is_value <- grepl(
    "^[-+\u2212]?[.,]?[0-9][-+0-9.,:/eE' \u00a0\u202f\u2019]*%?$",
    text,
    perl = TRUE
  ) |
    limit_sides(text, below) != 0 |
    is_one_of(text, c("true", "false", "inf", "-inf"))
  ifelse(is_value, "value", ifelse(is_one_of(text, missing_numbers), "missing", "word"))
}

# -1 for a value below the range that can be measured, 1 for one above it, else 0.
limit_sides <- function(text, below) {
  grepl("^(OOR ?)?[>\u2265]", text, perl = TRUE) -
    (grepl("^(OOR ?)?[<\u2264](?![0-9a-f]{2}>)", text, perl = TRUE) |
      is_one_of(text, trimws(below)))
}

fail_header <- function(row, cells, problem, cure = NULL) {
  place <- cells$place(row)
  fail(
    "header",
    sprintf("The file's %s %d %s.", place$unit, place$number, problem),
    c(
      sprintf("If it has the columns' names, give `skip = %d`.", place$number - 1),
      cure,
      cells$elsewhere
    )
  )
}

fail_second_table <- function(row, cells) {
  fail_header(
    row,
    cells,
    "looks like the header of a second table",
    "Else move that table to another file or sheet. If the row is a sample, empty its words."
  )
}
