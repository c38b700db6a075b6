# What the report templates share. Their first chunk sources this file.

# A figure 5 inches wide keeps its text at full size, and can be read on a phone. Wider ones scroll.
knitr::opts_chunk$set(echo = FALSE, fig.width = 5, fig.height = 4, dpi = 120)

# So that a name is never read as Markdown or as mathematics.
as_text <- rocrange:::escape_markdown

# A sentence with names in it, or nothing if there are none.
about <- function(sentence, names) {
  if (length(names) > 0) sprintf(sentence, toString(as_text(names)))
}

# Messages and warnings become sentences of the report, in place of console boxes.
as_sentence <- function(x, options) {
  text <- gsub("(^|\n)(## |\u2139 |i )*", " ", x)
  paste0("\n\n", rocrange:::as_paragraph(trimws(text)), "\n\n")
}
knitr::knit_hooks$set(message = as_sentence, warning = as_sentence)

# A table from a file or a data frame, or NULL for "".
read_table <- function(source, params) {
  if (is.data.frame(source) || identical(source, "")) {
    return(if (is.data.frame(source)) source)
  }
  options <- params[intersect(c("sep", "dec", "skip", "below", "sheet", "encoding"), names(params))]
  do.call("read_study", c(list(source), Filter(Negate(is.null), options)))
}

check_second_cohort <- function(table, outcome) {
  if (!outcome %in% names(table)) {
    stop(
      sprintf("The second cohort has no column \"%s\". Its first columns are ", outcome),
      toString(utils::head(names(table), 5)),
      ".\nIf its file needs another `skip`, `sep` or `sheet` than the first, set `validation` to ",
      "a call of read_study().",
      call. = FALSE
    )
  }
}

# The value of `code`. If rocrange refuses it, NULL, and the report says why.
attempt <- function(code, failure) {
  tryCatch(code, rocrange_error = function(e) {
    # The later lines name arguments, which a reader of the report cannot give.
    message(failure, " ", sub("\n.*", "", e$message[1]))
    NULL
  })
}

page_style <- function() {
  if (knitr::is_html_output()) {
    style <- system.file("rmarkdown", "report-style.html", package = "rocrange")
    knitr::raw_html(readLines(style))
  }
}

screen_methods <- rocrange:::screen_methods
