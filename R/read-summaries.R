# The rows within a table that are no samples: summaries, and the header again.

summary_words <- list(
  centre = c(
    "mean",
    "geomean",
    "geometric mean",
    "average",
    "avg",
    "median",
    "mittelwert",
    "moyenne"
  ),
  spread = c(
    c(
      "sd",
      "s.d.",
      "std",
      "stdev",
      "stddev",
      "st.",
      "std.",
      "standard deviation",
      "standard error"
    ),
    c("se", "sem", "cv", "%cv", "cv%", "iqr", "min", "minimum", "max", "maximum", "n", "count")
  ),
  lone = c(
    c("total", "sum", "p-value", "p value", "reference", "reference range", "normal range"),
    c("lod", "loq", "lloq", "uloq")
  )
)

# Those of the `rows` that are samples. The others have a label in one of the first columns.
sample_rows <- function(columns, rows, names) {
  is_text <- function(x) is.character(x) || is.list(x)
  for (j in which(vapply(utils::head(columns, 3), is_text, NA))) {
    cells_at <- function(k) trim_cells(cells_as_text(lapply(columns, `[[`, rows[k])))
    labels <- columns[[j]]
    labels <- if (length(rows) < length(labels)) labels[rows] else labels
    labels <- if (is.list(labels)) cells_of_class(labels, "character", NA_character_) else labels
    again <- cpp_starting_with(labels, stats::na.omit(names[j]))
    again <- again[looks_alike(columns, rows[again], names)]
    summaries <- find_summaries(labels, j, cells_at)
    if (length(again) > 0) {
      tell("summary", sprintf("Left out %s of the header.", count_of(length(again), "repeat")))
    }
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

# Which of the `rows` have the header's first `names`.
looks_alike <- function(columns, rows, names) {
  is_alike <- function(j) trim_cells(cells_as_text(columns[[j]][rows])) %in% names[j]
  Reduce(`&`, lapply(seq_len(min(10, length(names))), is_alike))
}

# A summary is a block of rows with a mean or a median, or one row whose only word is its label.
# Classes have such names too: an average risk, or SD for stable disease. But those recur, in a
# column of few values.
find_summaries <- function(labels, column, cells_at) {
  found <- cpp_starting_with(labels, unlist(summary_words))
  own <- labels[found]
  times <- tabulate(match(own, own))[match(own, own)]
  is_centre <- seq_along(own) %in% cpp_starting_with(own, summary_words$centre)
  if (any(is_centre)) {
    has_ids <- length(unique(labels[-found])) >= pmax(6, 2 * times)
    leads <- function(k) all(is.na(cells_at(k)[seq_len(column - 1)]))
    is_open <- is_centre & !has_ids & times <= if (column == 1) 1 else 20
    is_centre <- replace(is_centre & has_ids, is_open, vapply(found[is_open], leads, NA))
  }
  fits <- is_centre | times <= sum(is_centre)
  block <- cumsum(diff(c(-1, found[fits])) > 1)
  is_alone <- function(k) sum(value_kinds(stats::na.omit(cells_at(k)), NULL) == "word") == 1
  lone <- found[times == 1 & sub(":$", "", tolower(own)) %in% summary_words$lone]
  union(found[fits][block %in% block[is_centre[fits]]], Filter(is_alone, lone))
}
