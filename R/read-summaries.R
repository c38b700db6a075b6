# The rows within a table that are no samples: summaries, and the header again.

summary_words <- lapply(
  c(
    centre = "mean|geomean|geometric mean|average|avg|median|mittelwert|mw|moyenne",
    spread = paste0(
      "sd|s.d.|std|stdev|stddev|dev|dev.|deviation|stabw|error|se|sem|cv|%cv|cv%|iqr|",
      "min|minimum|max|maximum|n|count"
    ),
    lone = "total|sum|p-value|p value|reference|range|lod|loq|lloq|uloq"
  ),
  function(words) strsplit(words, "|", fixed = TRUE)[[1]]
)

# Those of the `rows` that are samples. The others have a label in one of the first columns.
# `heading` has the text of the header, and of any row of units.
sample_rows <- function(cells, rows, heading) {
  columns <- cells$columns
  for (j in which(vapply(utils::head(columns, 3), is_untyped, NA))) {
    labels <- columns[[j]]
    labels <- if (length(rows) < length(labels)) labels[rows] else labels
    labels <- if (is.list(labels)) cells_of_class(labels, "character", NA_character_) else labels
    again <- find_repeats(
      cpp_with_word(labels, stats::na.omit(heading[[1]][j])),
      cells,
      rows,
      heading
    )
    summaries <- find_summaries(labels, j, columns, rows)
    if (length(summaries) > 0) {
      found <- list_some(quote_text(unique(labels[summaries])))
      tell("summary", sprintf("Left out the summary rows for %s.", found))
    }
    if (length(c(again, summaries)) > 0) {
      rows <- rows[-c(again, summaries)]
    }
  }
  rows
}

text_at <- function(columns, rows) {
  matrix(trim_cells(unlist(lapply(columns, \(x) cells_as_text(x[rows])))), length(rows))
}

# Of the `places` among the rows, those where the heading starts again, with its further rows.
find_repeats <- function(places, cells, rows, heading) {
  matches <- function(places, line, some = seq_along(line)) {
    text <- tolower(text_at(cells$columns[some], rows[places]))
    same <- text == rep(tolower(line[some]), each = length(places))
    places[rowSums(same, na.rm = TRUE) == sum(!is.na(line[some]))]
  }
  named <- utils::head(which(!is.na(heading[[1]])), 2)
  places <- if (length(places) > 0) matches(places, heading[[1]], named)
  if (length(places) == 0) {
    return(NULL)
  }
  odd <- setdiff(places, matches(places, heading[[1]]))
  if (length(odd) > 0) {
    fail_second_table(rows[odd[1]], cells)
  }
  tell("summary", sprintf("Left out %s of the header.", count_of(length(places), "repeat")))
  c(places, if (length(heading) > 1) matches(pmin(places + 1, length(rows)), heading[[2]]))
}

times_of <- function(labels) {
  first <- match(labels, labels)
  tabulate(first)[first]
}

# Classes and IDs have such words too: an average risk, SD for stable disease, the sample "N 1". So
# a label must have no number, and stand where a sample would have its ID.
find_summaries <- function(labels, column, columns, rows) {
  found <- cpp_with_word(labels, unlist(summary_words))
  # No table has this many summaries, and a class of a million rows should not be looked through.
  found <- found[times_of(labels[found]) <= 1000]
  found <- found[!grepl("^[^(]*[0-9]", labels[found])]
  if (length(found) == 0) {
    return(NULL)
  }
  own <- labels[found]
  times <- times_of(own)
  text <- text_at(utils::head(columns, 3), rows[found])
  leads <- rowSums(!is.na(text[, seq_len(column - 1), drop = FALSE])) == 0
  lacks_id <- leads & column > 1 & isTRUE(mean(is.na(columns[[1]][rows[-found]])) < 0.1)
  has_ids <- length(unique(labels[-found])) >= pmax(6, 2 * times)
  is_id <- has_ids | (leads & times == 1)
  is_centre <- seq_along(own) %in% cpp_with_word(own, summary_words$centre) & (is_id | lacks_id)
  # Its spread stands beside a mean, and has the same other cells filled.
  closes <- found > max(0, found[is_centre]) & length(labels) - found == rev(seq_along(found)) - 1
  fits <- is_centre | times <= sum(is_centre) | (closes & !anyDuplicated(own[closes]))
  block <- paste(cumsum(diff(c(-1, found)) > 1 | !fits), rowSums(is.na(text[, 1:2, drop = FALSE])))
  n_words <- rowSums(!is.na(text[, 1:2, drop = FALSE]) & value_kinds(text[, 1:2], NULL) == "word")
  ending <- sprintf("(^| )(%s):?$", paste(summary_words$lone, collapse = "|"))
  is_alone <- grepl(ending, tolower(own)) & is_id & n_words == 1
  is_summary <- lacks_id | is_alone | (fits & block %in% block[is_centre])
  if (column == 1 && any(has_ids & !is_summary)) {
    kept <- list_some(quote_text(unique(own[has_ids & !is_summary])))
    tell("summary", sprintf("Kept %s as samples. Remove any that are summaries.", kept))
  }
  found[is_summary]
}
