# In R Markdown a result's printout becomes paragraphs and tables, through say() and say_table().

printing <- new.env(parent = emptyenv())

in_markdown <- function() isTRUE(printing$markdown)

# As entities, since a backslash before a bracket would start mathematics.
escape_markdown <- function(text) {
  marks <- gregexpr("[!-+:-@\\[-`{-~/-]|\\.(?![0-9])(?<![a-z]\\.)", text, perl = TRUE)
  regmatches(text, marks) <- lapply(regmatches(text, marks), function(found) {
    sprintf("&#%d;", vapply(found, utf8ToInt, 0L))
  })
  text
}

markdown_table <- function(columns) {
  cells <- Map(
    function(column, name) escape_markdown(trimws(c(name, column))),
    columns,
    names(columns)
  )
  # Pandoc shares out the width by the dashes.
  widths <- pmin(40, vapply(Map(c, columns, names(columns)), function(x) max(nchar(x), 2), 0)) + 2
  rule <- ifelse(
    seq_along(columns) == 1,
    paste0(":", strrep("-", widths)),
    paste0(strrep("-", widths), ":")
  )
  rows <- do.call(paste, c(unname(Map(append, cells, rule, 1)), sep = " | "))
  c("", paste("|", rows, "|"), "")
}

# `...` goes to print(), so knitr::knit_print(screen, n = 30) shows more rows.
knit_result <- function(x, ..., options = NULL, inline = FALSE) {
  is_markdown <- identical(knitr::opts_knit$get("out.format"), "markdown")
  if (!is_markdown || inline || (is.data.frame(x) && !is_whole_result(x))) {
    return(print(x, ...))
  }
  rlang::local_bindings(markdown = TRUE, .env = printing)
  knitr::asis_output(paste(c("", utils::capture.output(print(x, ...)), ""), collapse = "\n"))
}

#' @rawNamespace S3method(knitr::knit_print, roc_fit, knit_result)
#' @rawNamespace S3method(knitr::knit_print, roc_compare, knit_result)
#' @rawNamespace S3method(knitr::knit_print, roc_boot, knit_result)
#' @rawNamespace S3method(knitr::knit_print, rroc_fit, knit_result)
#' @rawNamespace S3method(knitr::knit_print, rroc_screen, knit_result)
#' @rawNamespace S3method(knitr::knit_print, rroc_validation, knit_result)
#' @rawNamespace S3method(knitr::knit_print, rroc_power, knit_result)
#' @rawNamespace S3method(knitr::knit_print, tds_design, knit_result)
#' @rawNamespace S3method(knitr::knit_print, tds_fit, knit_result)
#' @rawNamespace S3method(knitr::knit_print, summary.tds_fit, knit_result)
#' @rawNamespace S3method(knitr::knit_print, tds_check, knit_result)
#' @rawNamespace S3method(knitr::knit_print, tds_plan, knit_result)
#' @rawNamespace S3method(knitr::knit_print, cyto_model, knit_result)
NULL
