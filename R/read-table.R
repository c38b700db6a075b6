# The table among a file's cells: its header, and the rows that are samples.

# The named columns. With `is_top`, the header is the first row that is not empty.
find_table <- function(cells, is_top, below) {
  rows <- filled_rows(cells$columns)
  ends <- unique(c(if (!all(is.na(cells$top))) 0L, utils::head(rows, 40), utils::tail(rows, 20)))
  if (length(ends) < 2 || length(cells$columns) < 2) {
    fail_no_table(cells$elsewhere)
  }
  look <- look_at_rows(cells, ends, below)
  start <- if (is_top) 1 else find_header(look, ends, cells)
  is_note <- look$values == 0 & look$labels == 0 & look$cells <= max(1, max(look$cells) / 2)
  end <- max(start, which(!is_note))
  if (end == start || max(look$cells) < 2) {
    fail_no_table(cells$elsewhere)
  }
  first <- start + 1 + has_units(look, start, ends, cells)
  heading <- lapply(ends[start:(first - 1)], function(row) {
    trim_cells(if (row == 0) cells$top else cells_as_text(lapply(cells$columns, `[[`, row)))
  })
  report_lines_outside(start - 1, "above")
  report_lines_outside(length(ends) - end, "below")
  outside <- ends[(seq_along(ends) < first | seq_along(ends) > end) & ends > 0]
  body <- sample_rows(cells, if (length(outside) > 0) setdiff(rows, outside) else rows, heading)
  check_second_table(look, first, ends, body, cells)
  columns <- cells$columns
  if (length(body) < length(columns[[1]])) {
    columns <- lapply(columns, `[`, body)
  }
  name_columns(columns, heading[[1]])
}

name_columns <- function(columns, names) {
  is_used <- !is.na(names)
  is_used[!is_used] <- vapply(columns[!is_used], function(x) !all(is.na(x)), NA)
  names <- names[is_used]
  twice <- unique(names[duplicated(names, incomparables = NA)])
  if (length(twice) > 0) {
    tell("names", sprintf("Several columns are called %s.", list_some(quote_name(twice))))
  }
  lacking <- which(is.na(names))
  all <- make.unique(c(unique(names[-lacking]), sprintf("V%d", lacking)))
  rlang::set_names(columns[is_used], replace(names, lacking, utils::tail(all, length(lacking))))
}

filled_rows <- function(columns) {
  all <- empty <- seq_len(max(0, lengths(columns)))
  for (column in columns) {
    if (length(empty) == 0 || !anyNA(column)) {
      return(all)
    }
    empty <- empty[is.na(column[empty])]
  }
  setdiff(all, empty)
}

# What a library cannot read, in our words.
or_unreadable <- function(path, code) {
  found <- tryCatch(code, error = identity)
  if (inherits(found, "error")) {
    fail("file", sprintf("%s cannot be read: %s", quote_text(path), conditionMessage(found)))
  }
  found
}

fail_no_table <- function(cure) {
  fail(
    "file",
    "The file holds no table of two or more columns, with a header and a row below it.",
    cure
  )
}

report_lines_outside <- function(n, side) {
  if (n > 0) tell("notes", sprintf("Left out %s %s the table.", count_of(n, "line"), side))
}

# For some `rows`, of which 0 is the top one: each cell's `text`, and each row's number of `cells`,
# of `values` and `words` in the columns that hold numbers, of `labels` that recur in the others,
# and of `names` that stand alone among such labels. A row `is_marked` as a sample by a label, or by
# an ID with a number.
look_at_rows <- function(cells, rows, below) {
  # In a wide table, some columns from each end stand for all.
  all <- seq_along(cells$columns)
  some <- union(utils::head(all, 150), utils::tail(all, 50))
  cells <- list(top = cells$top[some], columns = cells$columns[some])
  is_plain <- vapply(cells$columns, is_untyped, NA)
  text <- matrix(NA_character_, length(rows), length(is_plain))
  inner <- rows[rows > 0]
  text[rows == 0, ] <- trim_cells(cells$top)
  text[rows > 0, is_plain] <- trim_cells(unlist(lapply(cells$columns[is_plain], \(x) {
    cells_as_text(x[inner])
  })))
  text[rows > 0, !is_plain] <- c("0", NA)[
    1 + unlist(lapply(cells$columns[!is_plain], \(x) is.na(x[inner])))
  ]
  is_value <- is_word <- !is.na(text)
  distinct <- unique(text[is_value])
  kinds <- value_kinds(distinct, below)[match(text[is_value], distinct)]
  is_word[is_word] <- kinds == "word"
  is_value[is_value] <- kinds == "value"
  has_numbers <- colSums(is_value) >= pmax(1, colSums(is_word) - 2) &
    colSums(is_value) * 2 >= colSums(is_word)
  others <- text[, !has_numbers, drop = FALSE]
  keys <- ifelse(is.na(others), NA, paste(col(others), tolower(others)))
  recurs <- matrix(!is.na(keys) & keys %in% keys[duplicated(as.vector(keys))], length(rows))
  has_labels <- colSums(recurs) > colSums(!is.na(others)) / 2
  list(
    text = text,
    has_numbers = has_numbers,
    cells = rowSums(!is.na(text)),
    values = rowSums(is_value[, has_numbers, drop = FALSE]),
    words = rowSums(is_word[, has_numbers, drop = FALSE]),
    labels = rowSums(recurs),
    is_marked = rowSums(recurs) > 0 | (grepl("^\\S*[0-9]\\S*$", text[, 1]) & !is_unit(text[, 1])),
    names = rowSums((!is.na(others) & !recurs)[, has_labels, drop = FALSE])
  )
}

# The row that names most columns, of those down to the first sample.
find_header <- function(look, rows, cells) {
  is_sample <- look$words == 0 &
    look$names == 0 &
    (look$values > 0 | look$labels > 0) &
    look$cells > max(look$cells) / 2
  above <- seq_len(match(TRUE, c(is_sample, TRUE)) - 1)
  above <- above[look$cells[above] > 1 | look$words[above] > 0]
  if (
    length(above) == 0 || (look$cells[above[1]] < 2 && max(look$cells[above]) < max(look$cells) / 2)
  ) {
    fail_header(
      rows[which.max(is_sample)],
      cells,
      "looks like a sample, and there is no header above it"
    )
  }
  header <- above[which.max((2 * (look$words + look$names) + look$cells)[above])]
  over <- look$text[header - 1, ]
  is_rival <- any(!is.na(over[-1])) &&
    (look$words[header - 1] >= max(1, look$words[header]) || lacks_names(look, header, header - 1))
  if (is_rival) {
    fail_two_headers(rows[header - 1:0], cells, can_choose = TRUE)
  }
  header
}

# Whether the header has a gap or a repeated name where the `other` row might complete it.
lacks_names <- function(look, header, other) {
  names <- look$text[header, ]
  is_repeated <- !is.na(names) & names %in% names[duplicated(names)]
  any((look$has_numbers & (is.na(names) | is_repeated) & !is.na(look$text[other, ]))[-1])
}

fail_two_headers <- function(rows, cells, can_choose) {
  place <- cells$place(rows)
  fail(
    "header",
    sprintf(
      "The file's %ss %d and %d both seem to name the columns.",
      place$unit,
      place$number[1],
      place$number[2]
    ),
    c(
      "If they belong together, join them into one, with a different name for each column.",
      if (can_choose) {
        sprintf(
          "Else give `skip = %d` for the first as the header, or `skip = %d` for the second.",
          place$number[1] - 1,
          place$number[2] - 1
        )
      }
    )
  )
}

is_unit <- function(text) {
  pattern <- paste0(
    "[/%\u00b0]|^[[(].*[])]$|",
    "^(y|yrs?|years?|months?|weeks?|d|days?|h|min|s|[kmnp\u00b5\u03bcu]?(g|l|m|mol)|cm|mmhg|bpm|",
    "mfi|npx|a[.]?u[.]?|i?u|od|ct|counts?|cells|ratio|score|fl)$"
  )
  grepl(pattern, text, ignore.case = TRUE, perl = TRUE)
}

# Whether the row below the header has units. Any other row of words there puts the header in doubt.
has_units <- function(look, header, rows, cells) {
  row <- header + 1
  # A dash stands for no unit.
  if (all(is_one_of(stats::na.omit(look$text[row, ]), missing_numbers))) {
    return(TRUE)
  }
  is_worded <- look$words[row] > look$values[row] && !look$is_marked[row]
  words <- stats::na.omit(look$text[row, look$has_numbers])
  if (is_worded && mean(is_unit(words)) >= 0.5) {
    tell("units", sprintf("Left out a row of units, such as %s.", quote_text(words[1])))
    return(TRUE)
  }
  if (is.na(look$text[row, 1]) && look$labels[row] == 0 && lacks_names(look, header, row)) {
    fail_two_headers(rows[header + 0:1], cells, can_choose = FALSE)
  }
  if (is_worded && (look$words[row] > 1 || look$names[row] > 0)) {
    fail_header(
      rows[row],
      cells,
      sprintf("has words such as %s where the rows below it have numbers", quote_text(words[1])),
      c(
        "If it is a sample, empty those cells, or name words for low values in `below`.",
        "If it has units, remove it.",
        "If the markers are in rows, turn the table so that the samples are."
      )
    )
  }
  FALSE
}

# A later row of several different words among the numbers heads something else, such as standards.
check_second_table <- function(look, first, rows, body, cells) {
  is_worded <- look$words > 1 & look$values == 0 & !look$is_marked & seq_along(rows) > first
  is_header <- function(k) {
    rows[k] %in% body && !anyDuplicated(look$text[k, look$has_numbers], incomparables = NA)
  }
  second <- Find(is_header, which(is_worded))
  if (!is.null(second)) {
    fail_second_table(rows[second], cells)
  }
}
