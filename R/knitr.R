# Prints results as Markdown when knitr shows them.

# `...` goes to print(), so knitr::knit_print(screen, n = 30) shows more rows.
knit_result <- function(x, ..., options = NULL, inline = FALSE) {
  x <- read_saved(x)
  is_markdown <- identical(knitr::opts_knit$get("out.format"), "markdown")
  if (!is_markdown || inline || (is.data.frame(x) && !is_whole_result(x))) {
    return(print(x, ...))
  }
  # Inside a loop, knitr would never see a returned value.
  if (in_asis_chunk()) {
    writeLines("")
    print(x, ...)
    return(invisible(knitr::asis_output("")))
  }
  rlang::local_bindings(markdown = TRUE, .env = printing)
  knitr::asis_output(paste(c("", utils::capture.output(print(x, ...)), ""), collapse = "\n"))
}

#' @rawNamespace S3method(knitr::knit_print, roc_fit, knit_result)
#' @rawNamespace S3method(knitr::knit_print, roc_compare, knit_result)
#' @rawNamespace S3method(knitr::knit_print, roc_boot, knit_result)
#' @rawNamespace S3method(knitr::knit_print, roc_cutoff, knit_result)
#' @rawNamespace S3method(knitr::knit_print, roc_validation, knit_result)
#' @rawNamespace S3method(knitr::knit_print, roc_size, knit_result)
#' @rawNamespace S3method(knitr::knit_print, summary.roc_fit, knit_result)
#' @rawNamespace S3method(knitr::knit_print, rroc_fit, knit_result)
#' @rawNamespace S3method(knitr::knit_print, rroc_screen, knit_result)
#' @rawNamespace S3method(knitr::knit_print, rroc_panel, knit_result)
#' @rawNamespace S3method(knitr::knit_print, rroc_validation, knit_result)
#' @rawNamespace S3method(knitr::knit_print, rroc_power, knit_result)
#' @rawNamespace S3method(knitr::knit_print, tds_design, knit_result)
#' @rawNamespace S3method(knitr::knit_print, tds_model, knit_result)
#' @rawNamespace S3method(knitr::knit_print, tds_fit, knit_result)
#' @rawNamespace S3method(knitr::knit_print, summary.tds_fit, knit_result)
#' @rawNamespace S3method(knitr::knit_print, tds_check, knit_result)
#' @rawNamespace S3method(knitr::knit_print, tds_plan, knit_result)
#' @rawNamespace S3method(knitr::knit_print, cyto_model, knit_result)
#' @rawNamespace S3method(knitr::knit_print, cyto_cohort, knit_result)
NULL
