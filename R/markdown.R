# In R Markdown, say() and say_table() write paragraphs and tables in place of console text.

printing <- new.env(parent = emptyenv())

in_markdown <- function() isTRUE(printing$markdown) || in_asis_chunk()

# There, whatever is printed is read as Markdown.
in_asis_chunk <- function() {
  isTRUE(getOption("knitr.in.progress")) &&
    identical(knitr::opts_current$get("results"), "asis") &&
    identical(knitr::opts_knit$get("out.format"), "markdown")
}

# As entities, since a backslash before a bracket would start mathematics.
escape_markdown <- function(text) {
  marks <- gregexpr("[!-+:-@\\[-`{-~/-]|\\.(?![0-9])(?<![a-z]\\.)", text, perl = TRUE)
  regmatches(text, marks) <- lapply(regmatches(text, marks), function(found) {
    sprintf("&#%d;", vapply(found, utf8ToInt, 0L))
  })
  text
}

# What a sentence quotes in backticks becomes code, inside which Markdown has no effect.
as_paragraph <- function(text) {
  quoted <- gregexpr("(?<![^ (])`[^`\n]+`(?=$|[ .,;:)])", text, perl = TRUE)
  plain <- regmatches(text, quoted, invert = TRUE)
  regmatches(text, quoted, invert = TRUE) <- lapply(plain, escape_markdown)
  text
}

markdown_table <- function(columns) {
  cells <- Map(
    function(column, name) escape_markdown(trimws(c(name, column))),
    columns,
    names(columns)
  )
  # Pandoc shares out the width by the dashes. A cell can take two lines, but a word must not.
  width_of <- function(column, name) {
    words <- unlist(strsplit(c(name, column), " ", fixed = TRUE))
    max(2, nchar(words), nchar(trimws(column)) %/% 2, na.rm = TRUE)
  }
  widths <- pmin(40, unlist(Map(width_of, columns, names(columns)))) + 3
  rule <- ifelse(
    seq_along(columns) == 1,
    paste0(":", strrep("-", widths)),
    paste0(strrep("-", widths), ":")
  )
  rows <- do.call(paste, c(unname(Map(append, cells, rule, 1)), sep = " | "))
  c("", paste("|", rows, "|"), "")
}
