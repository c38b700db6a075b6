# The cells of a text file, as fread() finds them.

# As workbook_cells().
text_cells <- function(path, sep, dec, skip, below, encoding) {
  text <- file_text(path, encoding)
  # fread() would take some words of `below` for missing numbers.
  mark <- if (!any(is_one_of(below, missing_numbers))) plain_mark(text, dec)
  has_warned <- FALSE
  # A handler that left fread() early could crash R.
  table <- or_unreadable(
    path,
    withCallingHandlers(
      data.table::fread(
        text = text,
        sep = sep %||% "auto",
        dec = mark %||% ".",
        skip = skip %||% 0,
        header = TRUE,
        colClasses = if (is.null(mark)) {
          "character"
        } else if (has_decimal_ids(text)) {
          list(character = 1)
        },
        na.strings = setdiff(c("", "NA"), below),
        blank.lines.skip = TRUE,
        keepLeadingZeros = TRUE,
        integer64 = "character",
        logical01 = FALSE,
        encoding = "UTF-8",
        showProgress = FALSE,
        data.table = FALSE
      ),
      warning = function(w) {
        has_warned <<- TRUE
        invokeRestart("muffleWarning")
      }
    )
  )
  if (ncol(table) < 2) {
    fail_no_table("If its columns were not told apart, give `sep`.")
  }
  # The header and the first rows are enough, unless rows may have been lost.
  n_read <- 1e6 + 10 * sum(nchar(names(table), "bytes"))
  lines <- split_lines(if (has_warned || isTRUE(skip > 0)) text else substr(text, 1, n_read))
  top <- unescape(names(table), has_warned)
  top[top == paste0("V", seq_along(top))] <- NA
  layout <- find_header_line(lines, top, skip)
  # Only quotes and no-break spaces leave anything to tidy.
  is_untidy <- any(vapply(c("\"", "\\xa0"), grepl, NA, text, perl = TRUE, useBytes = TRUE))
  is_text <- vapply(table, is.character, NA) & is_untidy
  columns <- replace(unname(as.list(table)), is_text, lapply(table[is_text], unescape, has_warned))
  check_lines(lines, layout, table[is_text], nrow(table), has_warned, is.null(sep))
  filled <- which(nzchar(lines) & seq_along(lines) > skip %||% 0)
  above <- utils::tail(filled[filled < layout$line], 1)
  is_short <- isTRUE(count_fields(lines[above], layout$sep) == layout$n - 1)
  if (is_short && any(value_kinds(top, NULL) %in% "value")) {
    columns <- Map(with_first, top, columns, USE.NAMES = FALSE)
    top <- short_header(above, lines, layout, columns)
    layout$line <- above
  } else {
    # A column may really be called V2.
    fields <- split_fields(lines[layout$line], layout$sep)[seq_along(top)]
    named <- which(is.na(top) & fields == paste0("V", seq_along(top)))
    top[named] <- fields[named]
  }
  report_lines_outside(sum(filled < layout$line), "above")
  list(
    top = top,
    mark = mark,
    columns = columns,
    place = function(k) list(unit = "line", number = filled[filled >= layout$line][k + 1])
  )
}

# In UTF-8, with nothing on the lines that hold only spaces or separators.
file_text <- function(path, encoding) {
  bytes <- or_unreadable(path, file_bytes(path))
  if (!identical(encoding, "UTF-8")) {
    bytes <- or_unreadable(
      path,
      iconv(list(bytes), encoding, "UTF-8", sub = "byte", toRaw = TRUE)[[1]]
    )
  }
  if (!identical(bytes[length(bytes)], as.raw(10))) {
    bytes <- c(bytes, as.raw(10))
  }
  text <- tryCatch(rawToChar(bytes), error = function(e) {
    fail(
      "file",
      sprintf("%s is not text in %s, or exceeds 2 GB.", quote_text(path), encoding),
      "If it was saved as Unicode, set `encoding` to UTF-16."
    )
  })
  if (!validUTF8(text)) {
    tell(
      "encoding",
      "The file's encoding is not UTF-8, so some letters show as codes such as <f6>.",
      "Save it as UTF-8, or set `encoding`, for instance to windows-1252."
    )
    text <- iconv(text, "UTF-8", "UTF-8", sub = "byte")
  }
  text <- gsub("\r(?!\n)", "\n", text, perl = TRUE, useBytes = TRUE)
  gsub("(?m)^[ \t,;|]+(?=\r?$)", "", text, perl = TRUE, useBytes = TRUE)
}

file_bytes <- function(path) {
  connection <- if (grepl("[.]zip$", path, ignore.case = TRUE)) {
    files <- grep("^__MACOSX|/$", utils::unzip(path, list = TRUE)$Name, value = TRUE, invert = TRUE)
    if (length(files) != 1) {
      stop("it holds ", count_of(length(files), "file"), ", not one.")
    }
    unz(path, files, "rb")
  } else {
    gzfile(path, "rb")
  }
  on.exit(close(connection))
  parts <- list()
  withCallingHandlers(
    while (
      length(part <- readBin(connection, "raw", if (length(parts) == 0) file.size(path) else 1e7)) >
        0
    ) {
      parts[[length(parts) + 1]] <- part
    },
    warning = function(w) stop("it is damaged (", conditionMessage(w), ").")
  )
  if (length(parts) == 1) parts[[1]] else c(raw(), unlist(parts))
}

# The decimal mark with which fread() can be left to read the numbers, or NULL if we need their
# text: a number does not show whether it was 2.033 or 2,033. Only in a large file is that slow.
plain_mark <- function(text, dec) {
  has_field <- function(pattern, ends) {
    grepl(
      sprintf("(?m)(?:^|[%s])-?(?:%s)(?:$|[%s\r%%])", ends, pattern, ends),
      text,
      perl = TRUE,
      useBytes = TRUE
    )
  }
  shows <- function(mark, ends) {
    has_field(sprintf("0[%s][0-9]+|[0-9]+[%s](?:[0-9]{1,2}|[0-9]{4,})", mark, mark), ends)
  }
  if (nchar(text, "bytes") < 2e6) {
    return(NULL)
  }
  if (
    !identical(dec, ".") &&
      grepl("[;\t]", substr(text, 1, 1e5), useBytes = TRUE) &&
      shows(",", ";\t")
  ) {
    return(",")
  }
  ends <- ",;\t| \""
  is_point <- identical(dec, ".") ||
    (is.null(dec) && (shows(".", ends) || !has_field("[0-9]{1,3}[.][0-9]{3}", ends)))
  if (is_point) "."
}

# Such as 1.10, which is not 1.1. The first rows say whether the column has numbers at all.
has_decimal_ids <- function(text) {
  has <- function(pattern, text) grepl(pattern, text, perl = TRUE, useBytes = TRUE)
  has("\n\"?[0-9]", substr(text, 1, 2e6)) &&
    has("\n\"?[0-9]+[.,][0-9]*0\"?[;\t]|\n\"?[0-9]+[.][0-9]*0\"?,", text)
}

split_lines <- function(text) {
  lines <- strsplit(text, "\n", fixed = TRUE, useBytes = TRUE)[[1]]
  `Encoding<-`(sub("^\ufeff|\r$", "", lines, perl = TRUE, useBytes = TRUE), "UTF-8")
}

# fread() leaves doubled quotes as they are, and after a stray quote it leaves all.
unescape <- function(text, has_warned) {
  if (has_warned) {
    text <- sub("^\"(.*)\"$", "\\1", text)
  }
  trim_cells(gsub("\"\"", "\"", text, fixed = TRUE))
}

with_first <- function(first, column) {
  number <- if (is.numeric(column) && !is.object(column)) suppressWarnings(as.double(first))
  if (length(number) > 0 && is.na(number) == is.na(first)) {
    c(number, column)
  } else {
    c(first, as.character(column))
  }
}

# The names from a `line` that has one too few, which fread() passes over. write.table() leaves out
# that of the row names, and rows that end in a separator have an empty cell more.
short_header <- function(line, lines, layout, columns) {
  names <- split_fields(lines[line], layout$sep)
  if (all(is.na(columns[[layout$n]]))) {
    return(c(names, NA))
  }
  is_numbered <- identical(as.character(columns[[1]]), as.character(seq_along(columns[[1]])))
  is_written <- startsWith(lines[line], "\"") || (layout$sep == "\t" && !is_id_name(names[1]))
  if (
    !(is_numbered || (is_written && !anyDuplicated(columns[[1]]))) || length(names) != layout$n - 1
  ) {
    fail_line(
      line,
      lines,
      sprintf("has %s for %s", count_of(layout$n - 1, "name"), count_of(layout$n, "column")),
      c(
        "Name every column, the first one too. A cell with a decimal comma must be in quotes.",
        sprintf("If the next line is the header, give `skip = %d`.", layout$line - 1)
      )
    )
  }
  tell("names", "The header has one name too few, so the first column is taken for row names.")
  c(NA, names)
}
