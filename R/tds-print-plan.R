#' @export
tidy.tds_plan <- function(x, type = "designs", ...) {
  if (check_choice(type, c("designs", "regions")) == "designs") {
    return(tidy_table(x, ...))
  }
  check_no_dots(...)
  regions <- analysis_of(read_saved(x), "tds_plan")$regions %||%
    fail("argument", "This plan was saved without its regions.", "Run tds_plan() again.")
  regions[regions$design %in% x$design, ]
}

say_regions <- function(rows) {
  if (NROW(rows) > 1) {
    say()
    say_table(list(
      region = rows$region,
      verified = format_count(round(rows$n_verified)),
      "expected cases" = format_fixed(rows$n_cases, 1)
    ))
    say(
      if (any(rows$n_cases < 5 & rows$share > 0.2)) {
        "A large region with under 5 cases makes the intervals wide."
      },
      sprintf(
        "With these cutpoints, the sizes c(%s) would give the AUC its smallest error.",
        toString(c(rows$best_random[1], rows$best_extra))
      )
    )
  }
}

describe_best <- function(x) {
  rows <- plain_table(x)
  rows <- rows[
    rows$target == rows$target[nrow(rows)] &
      rows$fpr %in% rows$fpr[nrow(rows)] &
      rows$x %in% rows$x[1] &
      !is.na(rows$mse),
  ]
  if (length(unique(rows$design)) > 1) {
    best <- rows[which.min(rows$mse), ]
    sprintf(
      "Of these designs, %s has the smallest error for %s.",
      quote_text(best$design),
      sub("^AUC", "the AUC", target_names(best))
    )
  }
}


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
    say_short_table(render_columns(plan_columns(rows)))
    say_regions(analysis$regions[analysis$regions$design == design, ])
  }
  say_more(length(designs) - 6, "more design")
  say()
  say(
    describe_best(x),
    "Efficiency is the MSE of a random sample of the same size, over this one's.",
    if (!is.null(analysis$settings$margin)) {
      sprintf("`needed` is the number to verify for a margin of %g.", analysis$settings$margin)
    },
    analysis$failures
  )
  invisible(x)
}
