#' Read a table of samples from a file
#'
#' Reads a CSV or other text file, or an Excel workbook, as people save them. The report templates
#' use it. The table needs a row of column names, and then a row for each sample.
#'
#' The separator is found by itself. Titles above the table, notes below it, and empty rows and
#' columns are left out. In a column of numbers, `NA`, `n/a`, `-` and the like are missing values.
#'
#' The decimal mark is the one that the file's numbers show. If they could be read either way, as
#' `2,033` can, that is an error, and you must give `dec`.
#'
#' @param path The file's name; a string.
#' @param ... Must be empty.
#' @param dec The decimal mark, `"."` or `","`. The other of the two may then separate thousands.
#' @param sheet The sheet of a workbook, by name or number.
#' @param encoding The encoding of a text file, such as `"windows-1252"` or `"UTF-16"`; a string.
#' @return A tibble, whose columns are numbers, `TRUE` and `FALSE`, or text.
#' @export
#' @examplesIf requireNamespace("data.table", quietly = TRUE)
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("My study", "diagnosis;CRP", "tumour;12,5", "normal;n/a"), path)
#' read_study(path)
read_study <- function(path, ..., dec = NULL, sheet = 1, encoding = "UTF-8") {
  check_no_dots(...)
  if (!rlang::is_string(path) || !file.exists(path) || dir.exists(path)) {
    fail("file", sprintf("There is no file %s.", describe_object(path)))
  }
  marks <- if (is.null(dec)) c(".", ",") else check_choice(dec, c(".", ","))
  refuse <- function(e) {
    fail("file", sprintf("%s cannot be read: %s", quote_text(path), conditionMessage(e)))
  }
  is_workbook <- grepl("[.]xls[xm]?$", path, ignore.case = TRUE)
  rlang::check_installed(if (is_workbook) "readxl" else "data.table", "to read this file.")
  cells <- tryCatch(
    if (is_workbook) workbook_cells(path, sheet, marks[1]) else text_cells(path, encoding),
    warning = identity,
    error = identity
  )
  if (inherits(cells, "condition")) {
    refuse(cells)
  }
  columns <- find_table(cells)
  tibble::new_tibble(read_numbers(columns, marks), nrow = length(columns[[1]]))
}

# A matrix of text, as are a workbook's.
text_cells <- function(path, encoding) {
  bytes <- iconv(
    list(readBin(path, "raw", file.size(path))),
    encoding,
    "UTF-8",
    sub = "byte",
    toRaw = TRUE
  )[[1]]
  if (any(bytes == 0)) {
    stop("it is not text in ", encoding, ". If it was saved as Unicode, set `encoding` to UTF-16.")
  }
  if (encoding == "UTF-8" && length(bytes) > file.size(path)) {
    tell(
      "encoding",
      "The file's encoding is not UTF-8, so some letters show as codes such as <f6>.",
      "Save it as UTF-8, or set `encoding`, for instance to windows-1252."
    )
  }
  text <- gsub("^\ufeff|\r\n?", "\n", rawToChar(bytes), perl = TRUE, useBytes = TRUE)
  separator <- separator_of(text)
  table <- data.table::fread(
    # An empty row comes first, since after a title of one cell fread() would split nothing.
    text = paste0("\"\"", separator, "\"\"", "\n", text, "\n"),
    sep = separator,
    header = FALSE,
    fill = TRUE,
    colClasses = "character",
    na.strings = NULL,
    blank.lines.skip = TRUE,
    encoding = "UTF-8",
    showProgress = FALSE
  )
  gsub("\"\"", "\"", as.matrix(table), fixed = TRUE)
}

# When it fills short rows, fread() would take the spaces of a title for the separator. The right
# one splits most lines alike, and comes before those that can also stand inside a cell.
separator_of <- function(text) {
  lines <- utils::head(strsplit(text, "\n+", useBytes = TRUE)[[1]], 100)
  lines <- gsub("\"[^\"]*\"", "", lines, useBytes = TRUE)
  separators <- c("\t", ";", "|", ",", " ")
  n_alike <- function(separator) {
    max(tabulate(nchar(gsub(sprintf("[^%s]", separator), "", lines, useBytes = TRUE))))
  }
  n_lines <- vapply(separators, n_alike, 0)
  separators[match(TRUE, n_lines >= 0.7 * max(n_lines))]
}

workbook_cells <- function(path, sheet, dec) {
  table <- readxl::read_excel(
    path,
    sheet,
    col_names = FALSE,
    col_types = "list",
    .name_repair = "minimal"
  )
  # A cell that is a number gets an exponent, so that it cannot be taken for one with thousands.
  as_text <- function(cell) {
    if (is.numeric(cell)) {
      chartr(".", dec, sub("^(.*[.][0-9]{3})$", "\\1e0", sprintf("%.15g", cell)))
    } else {
      as.character(cell)
    }
  }
  matrix(vapply(unlist(table, recursive = FALSE), as_text, ""), nrow(table))
}

# The columns of text under the header, which is the first row that is about as full as the rest.
find_table <- function(cells) {
  cells[] <- trimws(replace(cells, is.na(cells), ""), whitespace = "[\\h\\v]")
  rows <- which(rowSums(cells != "") > 0)
  cells <- cells[rows, colSums(cells != "") > 0, drop = FALSE]
  n_filled <- rowSums(cells != "")
  first <- match(TRUE, n_filled >= max(2, stats::median(n_filled) - 1))
  if (is.na(first) || first == nrow(cells)) {
    fail(
      "file",
      "The file holds no table of two or more columns, with a header and a row below it."
    )
  }
  last <- max(which(n_filled > (stats::median(n_filled) > 2)))
  if (last < nrow(cells)) {
    tell("notes", sprintf("Left out %s below the table.", count_of(nrow(cells) - last, "line")))
  }
  body <- cells[setdiff(seq_len(last), seq_len(first)), , drop = FALSE]
  is_used <- nzchar(cells[first, ]) | colSums(body != "") > 0
  names <- header_names(cells[first, is_used], body[, is_used, drop = FALSE])
  rlang::set_names(lapply(which(is_used), function(j) unname(body[, j])), names)
}

header_names <- function(header, body) {
  last <- body[, ncol(body)]
  if (!nzchar(header[ncol(body)])) {
    # write.table() gives its column of row names no place in the header.
    if (mean(nzchar(last)) < 0.9 || anyDuplicated(body[, 1]) > 0 || !nzchar(header[1])) {
      fail(
        "file",
        sprintf(
          "Row %s of the table has more cells than the header has names.",
          which(nzchar(last))[1]
        ),
        "Name every column. A cell that holds the separator must be in quotes."
      )
    }
    header <- c("", header[-ncol(body)])
  }
  unname(ifelse(nzchar(header), header, paste0("V", seq_along(header))))
}

missing_words <- c("", "na", "n/a", "#n/a", "n.a.", "#na", "null", "nan")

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

# NULL unless all of `text` are numbers with this decimal mark.
numbers_with <- function(text, dec) {
  between <- sprintf("[%s '\u00a0\u202f\u2019]", setdiff(c(".", ","), dec))
  pattern <- sprintf(
    paste0(
      "^[-+]?((?i:inf|infinity)|([1-9][0-9]{0,2}(%s[0-9]{3})+|[0-9]+|(?=[%s][0-9]))",
      "([%s][0-9]*)?([eE][-+]?[0-9]+)?)$"
    ),
    between,
    dec,
    dec
  )
  if (all(is.na(text) | grepl(pattern, text, perl = TRUE))) {
    as.double(chartr(dec, ".", gsub(between, "", text, perl = TRUE)))
  }
}

# `marks` are the decimal marks that the file may have.
read_numbers <- function(columns, marks) {
  readings <- lapply(columns, function(text) {
    text <- sub("^\u2212", "-", replace(text, tolower(text) %in% missing_numbers, NA))
    Filter(Negate(is.null), lapply(rlang::set_names(marks), numbers_with, text = text))
  })
  shown <- unique(unlist(lapply(readings[lengths(readings) == 1], names)))
  choose <- function(text, readings, name) {
    if (length(readings) == 0) {
      text <- replace(text, tolower(text) %in% missing_words, NA)
      return(if (all(toupper(text) %in% c("TRUE", "FALSE", NA))) toupper(text) == "TRUE" else text)
    }
    differs <- which(readings[[1]] != readings[[length(readings)]])
    if (length(differs) == 0 || length(shown) == 1) {
      return(readings[[if (length(differs) == 0) 1 else shown]])
    }
    # Three decimals throughout are no sign of thousands.
    if (
      length(differs) == sum(!is.na(readings[[1]])) && grepl(".", text[differs[1]], fixed = TRUE)
    ) {
      return(readings[["."]])
    }
    fail(
      "decimal",
      sprintf(
        "%s has %s in row %s. Is that a decimal mark, or does it separate thousands?",
        quote_name(name),
        quote_text(text[differs[1]]),
        differs[1]
      ),
      "State the file's decimal mark: set `dec` to \".\" or \",\"."
    )
  }
  Map(choose, columns, readings, names(columns))
}
