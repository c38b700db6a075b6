#' @export
tidy.tds_plan <- function(x, ...) tidy_table(x, ...)


#' @export
print.tds_plan <- function(x, ...) {
  x <- read_saved(x)
  if (!is_whole_result(x) || ...length() > 0) {
    return(print_plain(x, ...))
  }
  analysis <- attr(x, "analysis")
  say(
    "Test-result-dependent designs, each in",
    count_of(analysis$settings$n_sim, "simulated study", "simulated studies")
  )
  designs <- unique(x$design)
  for (design in utils::head(designs, 6)) {
    rows <- plain_table(x)[x$design == design, ]
    say()
    say(sprintf(
      "%s: verifies %s of about %s tested",
      as_shown(design),
      format_count(rows$n[1]),
      format_count(rows$n_screened[1])
    ))
    say_table(render_columns(plan_columns(rows)))
  }
  say_more(length(designs) - 6, "more design")
  say()
  say(
    "Efficiency is the MSE of a random sample of the same size, over this one's.",
    if (!is.null(analysis$settings$margin)) {
      sprintf("`needed` is the number to verify for a margin of %g.", analysis$settings$margin)
    },
    analysis$failures
  )
  invisible(x)
}
