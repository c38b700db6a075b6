#' Tables for a manuscript
#'
#' `format()` of a result gives a plain data frame of text, with words as headers, estimates as in
#' "0.81 (0.76 to 0.85)" and small p-values as "< 0.001". The text has no markup, so
#' it suits [utils::write.csv()] and any package that makes tables.
#'
#' In R Markdown a result prints this table, with a sentence on the samples. Columns that are the
#' same in every row are stated once, below it. To print results in a loop, give the chunk
#' `results = "asis"` and call `print()` on each.
#'
#' That printout keeps names as they are. `knitr::kable()` does not: it leaves its cells to be read
#' as Markdown, so `CD4*CD8*` loses its stars unless you put a backslash before each.
#'
#' @param x A result of a `roc_*`, `rroc_*` or `tds_*` function, or some of its rows.
#' @param digits The number of decimals; a whole number.
#' @param ... Must be empty.
#' @return A data frame whose columns are text.
#' @name rocrange-format
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu + bmi, MASS::Pima.tr, positive = "Yes")
#' format(fit)
#' format(roc_cutoff(fit))
NULL

# A result lists its columns once. Each has a header for the console and one for a manuscript, or NA
# where it is not shown, and texts(digits) gives its text: for the console if `digits` is NULL.
new_column_spec <- function(headers, texts) list(list(headers = rep_len(headers, 2), texts = texts))

text_column <- function(headers, values, console = values) {
  new_column_spec(headers, function(digits) if (is.null(digits)) console else values)
}

count_column <- function(headers, n) {
  text_column(headers, ifelse(is.na(n), "", format_count(n)), format_count(n))
}

# A manuscript gives `more` digits than asked for.
number_column <- function(headers, x, console_digits = 3, more = 0) {
  new_column_spec(headers, function(digits) {
    if (is.null(digits)) format_fixed(x, console_digits) else format_figure(x, digits + more)
  })
}

p_column <- function(headers, p, is_bound = FALSE) {
  new_column_spec(headers, function(digits) {
    if (is.null(digits)) format_p(p, is_bound) else manuscript_p(p, is_bound)
  })
}

# On the console, the interval has a column of its own.
estimate_column <- function(headers, estimate, low, high, conf_level) {
  level <- sprintf("%g%% CI", 100 * conf_level)
  c(
    number_column(c(headers[1], NA), estimate),
    new_column_spec(c(if (!is.na(headers[1])) level else NA, NA), function(digits) {
      format_interval(low, high)
    }),
    new_column_spec(c(NA, sprintf("%s (%s)", headers[2], level)), function(digits) {
      with_interval(estimate, low, high, digits)
    })
  )
}

# The marker's name with its groups: one column on the console, and one each in a manuscript.
marker_columns <- function(rows, headers = c("marker", "Marker"), labels = NULL) {
  names <- shorten(rows$marker, if (is.null(labels)) 80 else 40)
  if (!is.null(labels)) {
    headers[1] <- "group"
    names <- if (length(unique(rows$marker)) == 1) labels else paste0(labels, ": ", names)
  }
  c(group_columns(rows), text_column(headers, rows$marker, names))
}

# The columns that stand before `first` tell the groups apart.
group_columns <- function(rows, first = "marker") {
  groups <- as.list(rows)[seq_len(match(first, names(rows)) - 1)]
  groups <- groups[names(groups) != "outcome" | length(unique(rows[["outcome"]])) > 1]
  headers <- sub("^(.)", "\\U\\1", names(groups), perl = TRUE)
  unlist(
    unname(Map(
      function(values, header) text_column(c(NA, header), class_text(values)),
      groups,
      headers
    )),
    FALSE
  )
}

# A column that only some results have. A group of that name is not it.
optional_column <- function(rows, name) {
  if (
    isTRUE(
      match(name, names(rows)) > min(match(c("marker", "marker_a"), names(rows)), na.rm = TRUE)
    )
  ) {
    rows[[name]]
  }
}

# The console has them last, if at all.
size_columns <- function(rows, on_console = FALSE) {
  columns <- c(
    count_column(c(if (on_console) "n_pos" else NA, "Positive"), rows$n_pos),
    count_column(c(if (on_console) "n_neg" else NA, "Negative"), rows$n_neg)
  )
  lapply(columns, c, is_last = TRUE)
}

# `measures` are headers, named by the columns of `rows` that have a `_low` and a `_high`.
measure_columns <- function(rows, measures, conf_level) {
  of_measure <- function(name) {
    estimate_column(
      c(NA, measures[[name]]),
      rows[[name]],
      rows[[paste0(name, "_low")]],
      rows[[paste0(name, "_high")]],
      conf_level
    )
  }
  unlist(
    lapply(
      Filter(function(name) !is.null(optional_column(rows, name)), names(measures)),
      of_measure
    ),
    FALSE
  )
}

# Of a validation on new data. With one rule, the q-value is the p-value.
replication_columns <- function(rows, console = c("P value, one-sided", "Q value")) {
  p <- optional_column(rows, "p.value")
  c(
    if (!is.null(p)) p_column(c(console[1], "P value, one-sided"), p),
    if (!is.null(p) && length(unique(rows$marker)) > 1) {
      p_column(c(console[2], "Q value"), rows$q.value)
    }
  )
}

# A named list of texts, for a manuscript or else the console.
render_columns <- function(columns, digits = NULL) {
  columns <- columns[order(is.null(digits) & lengths(lapply(columns, `[[`, "is_last")) > 0)]
  headers <- vapply(
    columns,
    function(column) as.character(column$headers[1 + !is.null(digits)]),
    ""
  )
  texts <- lapply(columns[!is.na(headers)], function(column) {
    unname(as.character(column$texts(digits)))
  })
  rlang::set_names(texts, headers[!is.na(headers)])
}

manuscript_table <- function(columns, digits, ...) {
  check_tidy_dots(...)
  list2DF(render_columns(columns, check_count(digits, 0, 15)))
}

# format() of a result that is a table. One that was edited is a tibble like any other.
format_result <- function(x, columns_of, digits, ...) {
  x <- read_saved(x)
  if (is_whole_result(x)) {
    manuscript_table(columns_of(x), digits, ...)
  } else {
    format(plain_table(x), ...)
  }
}

# In R Markdown, the manuscript's form stands in for the console's.
say_columns <- function(columns, as_manuscript = in_markdown()) {
  say_short_table(
    if (as_manuscript) lapply(render_columns(columns, 2), as_shown) else render_columns(columns)
  )
}

format_figure <- function(x, digits) {
  text <- format_fixed(round(x, digits) + 0, digits)
  ifelse(is.na(x), "", trimws(text))
}

# As in "0.81 (0.76 to 0.85)".
with_interval <- function(estimate, low, high, digits, form = " (%s to %s)") {
  figure <- function(x) format_figure(x, digits)
  paste0(figure(estimate), ifelse(is.na(low), "", sprintf(form, figure(low), figure(high))))
}

# An upper bound is rounded upwards, so that it stays true.
manuscript_p <- function(p, is_bound = FALSE) {
  is_bound <- rep_len(is_bound %in% TRUE, length(p))
  text <- ifelse(is_bound, paste("<", format_fixed(ceiling(p * 1000) / 1000)), format_fixed(p, 3))
  ifelse(is.na(p), "", ifelse(p < 0.001, "< 0.001", text))
}

level_of <- function(x) attr(x, "analysis")$settings$conf_level

# tidy() of a result that is a table already.
tidy_table <- function(x, ...) {
  x <- read_saved(x)
  check_tidy_dots(..., level = level_of(x))
  plain_table(x)
}
