# From a table's cells to its columns of numbers.

# NA where `text` is no number with this decimal mark.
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
  text[!grepl(pattern, text, perl = TRUE)] <- NA
  as.double(chartr(dec, ".", gsub(between, "", text, perl = TRUE)))
}

# `marks` are the decimal marks that the file may have. Columns that are numbers already were read
# with the mark `used`.
read_values <- function(columns, marks, used, below) {
  is_open <- vapply(columns, is_untyped, NA)
  check_typed_ids(columns)
  columns[!is_open] <- lapply(columns[!is_open], as_plain_column)
  if (!any(is_open)) {
    return(columns)
  }
  parts <- lapply(columns[is_open], split_cells)
  has_text <- vapply(parts, function(part) !is.null(part$text), NA)
  columns[is_open][!has_text] <- lapply(parts[!has_text], `[[`, "values")
  open <- which(is_open)[has_text]
  parts <- parts[has_text]
  readings <- read_all_numbers(lapply(parts, `[[`, "text"), marks, below)
  # Few files have a number in doubt.
  delayedAssign("shown", shown_marks(readings, columns[!is_open], used))
  read_one <- function(part, reading, name, is_first) {
    if (length(reading$numbers) == 0 || are_ids(part$text, reading$numbers[[1]], name, is_first)) {
      return(read_words(part))
    }
    numbers <- choose_reading(reading$numbers, shown, part$text, name)
    is_own <- !is.na(part$values %||% NA)
    numbers <- on_one_scale(replace(numbers, is_own, part$values[is_own]), reading, name)
    if (is.null(numbers)) read_words(part) else with_limits(numbers, reading$sides, name)
  }
  columns[open] <- Map(read_one, parts, readings, names(columns)[open], open == 1)
  columns
}

# For each mark that some column needs, the largest share of such a column's numbers that show it.
# The `typed` columns were read with the mark `used`.
shown_marks <- function(readings, typed, used) {
  share <- function(x) if (is.double(x) && !is.object(x)) mean(x != trunc(x), na.rm = TRUE) else 0
  shown <- c("." = 0, "," = 0)
  shown[used] <- max(0, vapply(typed, share, 0), na.rm = TRUE)
  for (reading in Filter(function(own) length(own$numbers) == 1, readings)) {
    mark <- names(reading$numbers)
    shown[mark] <- max(shown[mark], reading$marked)
  }
  shown[shown > 0]
}

check_typed_ids <- function(columns) {
  is_merged <- function(x) {
    is.double(x) && any(x != trunc(x), na.rm = TRUE) && anyDuplicated(x, NA) > 0
  }
  named <- which(is_id_name(names(columns)))
  odd <- Find(function(j) is_merged(columns[[j]]), setdiff(named, 1))
  if (!is.null(odd)) {
    fail(
      "file",
      sprintf(
        "%s has IDs with decimals, and a file this large would merge 1.1 and 1.10.",
        quote_name(names(columns)[odd])
      ),
      "Make it the first column. If it is a marker, give it another name."
    )
  }
}

as_plain_column <- function(x) {
  if (inherits(x, "Date")) {
    .Date(as.double(x))
  } else if (is.integer(x) || (is.logical(x) && all(is.na(x)))) {
    as.double(x)
  } else {
    x
  }
}

# A column's `text`, if it has any, and the `values` of those of a workbook's `cells` that are
# numbers.
split_cells <- function(cells) {
  if (!is.list(cells)) {
    return(list(text = cells))
  }
  flat <- unlist(cells)
  if (!is.character(flat) && is.null(rapply(cells, is.object, "POSIXct"))) {
    return(list(values = as_plain_column(flat)))
  }
  values <- cells_of_class(cells, "numeric", NA_real_)
  text <- trim_cells(cells_as_text(replace(cells, !is.na(values), NA)))
  list(text = text, values = if (!all(is.na(values))) values)
}

# For each of `texts`: its `numbers` under each mark that reads them all, the share of them that are
# `marked`, the `sides` of those that are limits, and which `is_percent`. A text that recurs is read
# once.
read_all_numbers <- function(texts, marks, below) {
  may_be <- vapply(
    texts,
    function(text) !any(value_kinds(stats::na.omit(text[1:3]), below) == "word"),
    NA
  )
  all <- as.character(unlist(texts[may_be], use.names = FALSE))
  distinct <- unique(all)
  sides <- limit_sides(distinct, below)
  is_free <- is.na(distinct) | sides != 0 | is_one_of(distinct, missing_numbers)
  bare <- sub("^\u2212", "-", gsub("^[<>\u2264\u2265]=?\\h*|\\h*%$", "", distinct, perl = TRUE))
  numbers <- lapply(rlang::set_names(marks), numbers_with, text = bare)
  # A limit that is a number has to be one with the column's mark.
  is_free <- is_free & Reduce(`&`, lapply(numbers, is.na))
  has_percent <- endsWith(distinct, "%") %in% TRUE
  has_mark <- grepl("[.,]", distinct) & !is_free
  places <- vctrs::vec_chop(
    match(all, distinct),
    lapply(seq_len(sum(may_be)) - 1, function(k) k * length(texts[[1]]) + seq_along(texts[[1]]))
  )
  read <- function(own) {
    fits <- Filter(function(read) all(is_free[own] | !is.na(read)), lapply(numbers, `[`, own))
    marked <- sum(has_mark[own]) / max(1, sum(!is_free[own]))
    list(numbers = fits, sides = sides[own], marked = marked, is_percent = has_percent[own])
  }
  replace(vector("list", length(texts)), may_be, lapply(places, read))
}

is_id_name <- function(name) {
  unit <- paste0(
    "^(patient|subject|participant|sample|specimen|donor|mouse|animal|mrn|barcode)",
    "([^[:alpha:]]?(id|no[.]?|code|number))?$"
  )
  grepl(paste0("(^|[^[:alpha:]])(id|nr)$|", unit), name, TRUE) | grepl("[a-z]I[Dd]$", name)
}

# Whether texts that stand for different samples would become one number, or lose digits.
are_ids <- function(text, numbers, name, is_first) {
  may_be <- is_id_name(name) || (is_first && !anyDuplicated(text))
  pattern <- if (may_be) "^[0-9][0-9.,eE]*$" else "^[0-9]+$"
  all_match <- function(some) all(is.na(numbers[some]) | grepl(pattern, text[some], perl = TRUE))
  all_match(seq_len(min(10, length(text)))) &&
    (anyDuplicated(numbers[!duplicated(text)], incomparables = NA) > 0 ||
      any(numbers >= 1e15, na.rm = TRUE)) &&
    all_match(TRUE)
}

# `readings` has the numbers under each possible mark, and `shown` is from shown_marks().
choose_reading <- function(readings, shown, text, name) {
  differs <- which(readings[[1]] != readings[[length(readings)]])
  if (length(differs) == 0) {
    return(readings[[1]])
  }
  all_have <- function(mark) all(grepl(mark, text[differs], fixed = TRUE))
  # A stray cell, such as the visits "1,2", must not turn decimals into thousands.
  if (length(shown) == 1 && (shown >= 0.5 || all_have(names(shown)))) {
    return(readings[[names(shown)]])
  }
  # Three decimals throughout are no sign of thousands.
  if (length(differs) == sum(!is.na(readings[[1]])) && all_have(".")) {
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

# Beside 5%, 0.07 could be 7% or 0.07%, and a workbook holds 7% so. That gives NULL, unless only
# limits have the sign.
on_one_scale <- function(numbers, reading, name) {
  is_percent <- reading$is_percent
  plain <- if (any(is_percent)) stats::na.omit(numbers[!is_percent])
  if (all(plain == 0) || any(abs(plain) > 1)) {
    return(numbers)
  }
  if (all(reading$sides[is_percent] != 0)) {
    return(replace(numbers, is_percent, numbers[is_percent] / 100))
  }
  tell(
    "percent",
    sprintf(
      "%s stays text, since it mixes percentages with what may be fractions.",
      quote_name(name)
    ),
    "Write all its values in one way."
  )
  NULL
}

# Values beyond a limit become one tie on their side of all others.
with_limits <- function(numbers, sides, name) {
  if (all(sides == 0)) {
    return(numbers)
  }
  measured <- numbers[sides == 0 & is.finite(numbers)]
  inner <- which(sides * (stats::median(measured) - numbers) > 0)
  if (length(inner) > 0 && length(measured) >= 10) {
    caution(
      "limit",
      sprintf(
        "%s has the limit %g in row %d, among its measured values. That row counts as %s them all.",
        quote_name(name),
        numbers[inner[1]],
        inner[1],
        if (sides[inner[1]] < 0) "below" else "above"
      ),
      "If the sample was measured on another scale, make it missing."
    )
  }
  ends <- range(numbers[is.finite(numbers)], if (!any(is.finite(numbers))) 0)
  beyond <- ifelse(ends > 0, ends * c(0.5, 2), ends + c(-1, 1))
  replace(numbers, sides != 0, beyond[1 + (sides[sides != 0] > 0)])
}
