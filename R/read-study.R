#' Read a table of samples from a file
#'
#' Reads a CSV or other text file with `data.table::fread()`, or an Excel workbook with readxl. The
#' table needs a row of column names, and then a row for each sample. A text file may be compressed
#' (gz, bz2, xz or zip).
#'
#' @section What is left out:
#' Titles above the table, notes below it, and empty rows and columns. So are a row of units under
#' the header, repeats of the header, and summary rows such as Mean and SD. Any other row that does
#' not fit is an error that names its line. So is a header that is in doubt, or takes two rows.
#'
#' @section Values:
#' * In a column of numbers, `NA`, `n/a`, `-` and the like are missing, and the text `5 %` is 5.
#'   A workbook's cell that is only formatted as a percentage holds 0.05, and is read so. A column
#'   that mixes the two stays text.
#' * Values such as `<0.5` or `<LOD`, and the words in `below`, become one tie under all the
#'   column's numbers and limits: half the lowest of them, if that is positive. Values such as
#'   `>1000` become twice the highest. ROC analyses use only that order.
#' * The decimal mark is the one that the file's numbers show. If they could be read either way, as
#'   `2,033` can, that is an error, and you must give `dec`.
#' * Dates are read as `2024-03-31`, `31.03.2024` and `31-Mar-2024`. With slashes, some day after
#'   the 12th must show which part is the month. Otherwise the column stays text.
#' * IDs stay text where numbers would merge them, as with `007` and `7`, or 16 digits. For `1.1`
#'   and `1.10`, the IDs must be the first column or, in a file below 2 MB, have a name such as
#'   `id` or `patient`.
#'
#' @param path The file's name; a string.
#' @param ... Must be empty.
#' @param sep The separator of a text file, one character; `NULL` leaves it to `fread()`.
#' @param dec The decimal mark, `"."` or `","`. The other of the two may then separate thousands.
#' @param skip The number of lines or rows above the header; `NULL` finds the header.
#' @param below Words for a value below the detection limit, such as `"ND"`; a character vector.
#' @param sheet The sheet of a workbook, by name or number.
#' @param encoding The encoding of a text file, such as `"windows-1252"` or `"UTF-16"`; a string.
#' @return A tibble, whose columns are numbers, dates, `TRUE` and `FALSE`, or text.
#' @export
#' @examplesIf requireNamespace("data.table", quietly = TRUE)
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("My study", "diagnosis;CRP", "tumour;12,5", "normal;ND", "normal;<0,5"), path)
#' read_study(path, below = "ND")
read_study <- function(
  path,
  ...,
  sep = NULL,
  dec = NULL,
  skip = NULL,
  below = NULL,
  sheet = 1,
  encoding = "UTF-8"
) {
  check_no_dots(...)
  if (!rlang::is_string(path) || !file.exists(path) || dir.exists(path)) {
    fail("file", sprintf("There is no file %s.", describe_object(path)))
  }
  marks <- if (is.null(dec)) c(".", ",") else check_choice(dec, c(".", ","))
  skip <- if (!is.null(skip)) check_count(skip, 0, 1e6)
  if (!is.null(sep) && !(rlang::is_string(sep) && nchar(sep, "bytes") == 1)) {
    fail_argument("sep", "one character, such as \";\"", sep)
  }
  is_word <- function(text) !is_blank(text) & is.na(suppressWarnings(as.double(text)))
  if (!is.null(below) && !(is.character(below) && all(is_word(below)))) {
    fail_argument("below", "words, such as \"ND\"", below)
  }
  is_workbook <- grepl("[.]xls[xm]?$", path, ignore.case = TRUE)
  rlang::check_installed(if (is_workbook) "readxl" else "data.table", "to read this file.")
  cells <- if (is_workbook) {
    workbook_cells(path, sheet, skip)
  } else {
    text_cells(path, sep, dec, skip, below, encoding)
  }
  columns <- read_values(find_table(cells, !is.null(skip), below), marks, cells$mark, below)
  check_layout(columns)
  tibble::new_tibble(columns, nrow = length(columns[[1]]))
}

# Cells are the `top` row as text and the `columns` below it. place(k) says where the k-th row below
# the top lies in the file, and `elsewhere` where else the table might be.
workbook_cells <- function(path, sheet, skip) {
  sheets <- or_unreadable(path, readxl::excel_sheets(path))
  table <- or_unreadable(
    path,
    readxl::read_excel(
      path,
      sheet,
      readxl::cell_limits(c(1 + skip %||% 0, 1), c(NA, NA)),
      col_names = FALSE,
      col_types = "list",
      progress = FALSE,
      .name_repair = "minimal"
    )
  )
  elsewhere <- if (is.numeric(sheet) && sheet == 1 && length(sheets) > 1) {
    sprintf("For %s, give `sheet`.", list_some(quote_text(sheets[-1]), last = "or"))
  }
  if (!is.null(elsewhere)) {
    tell("sheet", sprintf("Read the first sheet, %s.", quote_text(sheets[1])), elsewhere)
  }
  list(
    top = cells_as_text(lapply(unname(table), `[[`, 1)),
    columns = lapply(unname(table), `[`, -1),
    place = function(k) list(unit = "row", number = 1 + k + skip %||% 0),
    elsewhere = elsewhere
  )
}

# Tables that can be read, but do not have one whole row for each sample.
check_layout <- function(columns) {
  is_named <- function(pattern) {
    grepl(sprintf("^(%s)s?($|[^[:alpha:]])", pattern), names(columns), TRUE)
  }
  assay <- which(is_named("assay|analyte|(bio)?marker|test|parameter|variable|gene|protein|target"))
  value <- which(is_named("value|result|conc|concentration|level|expression|intensity|measurement"))
  is_repeated <- function(x) {
    is.character(x) && length(unique(x)) %in% 2:(length(x) / 2 + 1) && anyDuplicated(x) > 0
  }
  assay <- Find(function(j) is_repeated(columns[[j]]), assay)
  if (!is.null(assay) && length(value) > 0) {
    caution(
      "long",
      sprintf(
        "This is a long table, with a row for each %s. An analysis would pool them all in %s.",
        quote_name(names(columns)[assay]),
        quote_name(names(columns)[value[1]])
      ),
      "Give each its own column, with tidyr::pivot_wider(), or name that column in `by`."
    )
  }
  first <- utils::head(seq_along(columns), 2)
  merged <- Find(\(j) looks_merged(columns[[j]], names(columns)[j]), first)
  if (!is.null(merged)) {
    caution(
      "merged",
      sprintf(
        "%s has empty cells after each value, as merged cells do. Those rows lack it.",
        quote_name(names(columns)[merged])
      ),
      "Repeat the value in each of its rows, in the file or with tidyr::fill()."
    )
  }
  ids <- columns[[1]]
  if (is.null(merged) && is.character(ids) && anyNA(ids) && !anyDuplicated(ids, NA)) {
    tell(
      "ids",
      sprintf(
        "%s is empty in row %s.",
        quote_name(names(columns)[1]),
        list_some(which(is.na(ids)))
      ),
      "If those are summaries and no samples, remove them."
    )
  }
}

looks_merged <- function(x, name) {
  if (!anyNA(x) || is.na(x[1]) || mean(is.na(x)) < 0.3 || sum(!is.na(x)) < 2) {
    return(FALSE)
  }
  all(is.na(x[which(!is.na(x)) + 1])) ||
    ((is.character(x) || is_id_name(name)) && !anyDuplicated(x, incomparables = NA))
}
