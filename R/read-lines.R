# A text file's lines, set against what fread() made of them, so that none is lost.

count_fields <- function(lines, sep) {
  bare <- gsub("\"[^\"]*\"", "", lines)
  if (sep == " ") {
    bare <- gsub(" +", " ", trimws(gsub("\"[^\"]*\"", "x", lines)))
  }
  nchar(bare) - nchar(gsub(sep, "", bare, fixed = TRUE)) + 1L
}

split_fields <- function(line, sep) {
  fields <- suppressWarnings(scan(
    text = line,
    what = "",
    sep = trimws(sep, whitespace = " "),
    quote = "\"",
    quiet = TRUE,
    na.strings = ""
  ))
  trim_cells(fields)
}

# The `line` that fread() took its `n` names from, the `last` if they run on, and the `sep` that it
# split by.
find_header_line <- function(lines, top, skip) {
  words <- sub("[\"\n].*", "", utils::head(top[!is.na(top)], 3))
  has_words <- Reduce(`&`, lapply(words, grepl, lines, fixed = TRUE), nzchar(lines))
  for (line in utils::head(which(has_words & seq_along(lines) > skip %||% 0), 20)) {
    last <- line + count_breaks(top)
    whole <- paste(lines[line:last], collapse = "\n")
    signs <- strsplit(gsub("[[:alnum:]\"]", "", substr(whole, 1, 200)), "")[[1]]
    splits_so <- function(sep) count_fields(whole, sep) == length(top)
    sep <- Find(splits_so, unique(c(",", "\t", ";", "|", " ", signs)))
    if (!is.null(sep)) {
      return(list(
        line = line,
        last = last,
        sep = sep,
        n = length(top),
        is_skipped = !is.null(skip)
      ))
    }
  }
  fail(
    "file",
    "The file's header could not be found.",
    "Give `sep`, and `skip`, the number of lines above the header."
  )
}

count_breaks <- function(text) {
  broken <- grep("\n", text, fixed = TRUE, value = TRUE)
  sum(lengths(strsplit(broken, "\n+")) - 1L)
}

show_line <- function(line) {
  quote_text(shorten(trimws(gsub("[\t\r\n]+", " ", line)), 60))
}

fail_line <- function(number, lines, problem, cure) {
  fail(
    "file",
    sprintf("The file's line %d %s: %s", number, problem, show_line(lines[number])),
    cure
  )
}

# `texts` are the columns of text. Only after a warning are the `lines` all of the file's.
check_lines <- function(lines, layout, texts, n_rows, has_warned, is_guessed) {
  count <- function(rows, sep = layout$sep) count_fields(lines[rows], sep)
  filled <- which(nzchar(lines))
  below <- filled[filled > layout$last]
  first <- c(layout$line, utils::head(below, 5))
  for (other in if (is_guessed) setdiff(c(";", "\t"), layout$sep)) {
    if (all(count(first, other) == count(first[1], other)) && count(first[1], other) > 1) {
      fail_line(
        layout$line,
        lines,
        "could be split in two ways",
        sprintf("Give `sep`, such as %s.", quote_text(other))
      )
    }
  }
  swallowed <- unlist(lapply(texts, grep, pattern = "\n", fixed = TRUE, value = TRUE))
  inner <- unlist(lapply(strsplit(as.character(swallowed), "\n"), `[`, -1))
  # Two ditto marks, one above the other, quote all between them.
  is_ditto <- grepl(sprintf("^\r?\n.*\\Q%s\\E$", layout$sep), swallowed, perl = TRUE)
  if (any(is_ditto) || any(count_fields(as.character(inner), layout$sep) >= max(3, layout$n - 1))) {
    fail(
      "file",
      sprintf(
        "A quote that is not closed has joined several rows, at %s.",
        show_line(swallowed[1])
      ),
      "Close it, or remove it."
    )
  }
  above <- filled[filled < layout$line]
  if (!layout$is_skipped && any(count(above) >= layout$n) && layout$sep != " ") {
    fail_misfit(above, lines, layout)
  }
  if (has_warned) {
    check_leftover(below[-seq_len(n_rows + count_breaks(swallowed))], lines, layout)
  }
}

# The table may have begun at any of the lines `above` the header that fread() chose.
fail_misfit <- function(above, lines, layout) {
  n <- count_fields(lines[above], layout$sep)
  start <- match(TRUE, n >= layout$n)
  odd <- c(which(n != n[start] & seq_along(n) > start), start)[1]
  fail_line(
    above[odd],
    lines,
    sprintf("has %s, but the table has %s", count_of(n[odd], "cell"), count_of(layout$n, "column")),
    c(
      "Correct it. A cell with the separator, such as a decimal comma, must be in quotes.",
      sprintf("If it is above the header, give `skip = %d`.", layout$line - 1)
    )
  )
}

# Notes have one cell, or start with a sentence.
check_leftover <- function(leftover, lines, layout) {
  n <- count_fields(lines[leftover], layout$sep)
  starts <- vapply(strsplit(lines[leftover], layout$sep, fixed = TRUE), `[`, "", 1)
  is_note <- n == 1 | (n != layout$n & grepl("^[#*]|:|\\S+ +\\S+ +\\S", starts))
  if (!all(is_note)) {
    fail_line(
      leftover[1],
      lines,
      sprintf("has %s, but the table has %s", count_of(n[1], "cell"), count_of(layout$n, "column")),
      c(
        "Give each row a cell for each column.",
        "A cell with the separator, such as a decimal comma, must be in quotes, each one closed.",
        "If the table starts further down, give `skip`, the number of lines above its header."
      )
    )
  }
  report_lines_outside(length(leftover), "below")
}
