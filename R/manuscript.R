#' Tables for a manuscript
#'
#' `format()` of a result gives a plain data frame of text, with words as headers, estimates as in
#' "0.81 (0.76 to 0.85)" and small p-values as "< 0.001". `knitr::kable()`, `gt::gt()` and
#' `flextable::flextable()` take it as it is.
#'
#' In R Markdown a result prints this table, with a sentence on the samples. To print results in a
#' loop, give the chunk `results = "asis"` and call `print()` on each.
#'
#' @param x A result of a `roc_*`, `rroc_*` or `tds_*` function, or some of its rows.
#' @param digits The number of decimals; a whole number.
#' @param ... Ignored.
#' @return A data frame whose columns are text.
#' @name rocrange-format
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu + bmi, MASS::Pima.tr, positive = "Yes")
#' format(fit)
#' format(roc_cutoff(fit))
NULL

# Each argument is a named list of columns, or NULL.
manuscript_table <- function(...) {
  list2DF(lapply(c(...), function(column) unname(as.character(column))))
}

format_figure <- function(x, digits) {
  text <- format_fixed(round(x, check_count(digits, 0, 15)) + 0, digits)
  ifelse(is.na(x), "", trimws(text))
}

# A column such as "AUC (95% CI)".
estimate_column <- function(name, estimate, low, high, conf_level, digits) {
  figure <- function(x) format_figure(x, digits)
  interval <- ifelse(is.na(low), "", sprintf(" (%s to %s)", figure(low), figure(high)))
  rlang::set_names(
    list(paste0(figure(estimate), interval)),
    sprintf("%s (%g%% CI)", name, 100 * conf_level)
  )
}

# `measures` are headers, named by the columns of `rows` that have a `_low` and a `_high`.
measure_texts <- function(rows, measures, conf_level, digits) {
  measures <- measures[names(measures) %in% names(rows)]
  columns <- Map(
    function(column, name) {
      limit <- function(side) rows[[paste0(column, side)]] %||% rep(NA_real_, nrow(rows))
      estimate_column(name, rows[[column]], limit("_low"), limit("_high"), conf_level, digits)
    },
    names(measures),
    measures
  )
  do.call(c, unname(columns))
}

# An upper bound is rounded upwards, so that it stays true.
manuscript_p <- function(p, is_bound = FALSE) {
  is_bound <- rep_len(is_bound %in% TRUE, length(p))
  text <- ifelse(is_bound, paste("<", format_fixed(ceiling(p * 1000) / 1000)), format_fixed(p, 3))
  ifelse(is.na(p), "", ifelse(p < 0.001, "< 0.001", text))
}

# The columns that stand before `first` tell the groups apart.
group_columns <- function(rows, first = "marker") {
  groups <- as.list(rows)[seq_len(match(first, names(rows)) - 1)]
  groups <- groups[names(groups) != "outcome" | length(unique(rows[["outcome"]])) > 1]
  rlang::set_names(lapply(groups, class_text), sub("^(.)", "\\U\\1", names(groups), perl = TRUE))
}

size_columns <- function(rows) {
  count <- function(n) ifelse(is.na(n), "", format_count(n))
  list(Positive = count(rows$n_pos), Negative = count(rows$n_neg))
}

# In R Markdown, the manuscript's form of `x` stands in for the console's `columns`.
say_result <- function(x, columns) {
  say_table(if (in_markdown()) lapply(format(x), as_shown) else columns)
}

level_of <- function(x) attr(x, "analysis")$settings$conf_level

# tidy() of a result that is a table already.
tidy_table <- function(x, ...) {
  x <- read_saved(x)
  check_tidy_dots(..., level = level_of(x))
  plain_table(x)
}
