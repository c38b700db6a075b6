#' @export
print.rroc_fit <- function(x, ...) {
  x <- read_saved(x)
  result <- x$result
  say("Restricted ROC of", as_shown(result$marker), "for", as_shown(result$outcome))
  say(
    describe_classes(x$outcome, result$n_pos, result$n_neg),
    describe_dropped(x$outcome, result$n_dropped)
  )
  say()
  say(describe_finding(x))
  say()
  say_table(c(
    list(
      " " = c("Restricted", "All samples"),
      Samples = format_count(c(result$n_kept, result$n_pos + result$n_neg)),
      AUC = format_fixed(c(result$rauc, result$auc)),
      "Cross-validated" = c(format_fixed(result$rauc_cv), ""),
      zAUC = format_fixed(c(result$rzauc, x$zauc), 2)
    ),
    if (result$n_perm > 0) list(p = format_p(c(result$p_restricted, result$p_global)))
  ))
  say()
  say(
    describe_direction(x$settings$direction),
    "The restricted AUC is in-sample, hence optimistic: its range was chosen on these data.",
    "Report the cross-validated one: it takes the direction found, so above 0.5 means skill.",
    describe_tests(result$n_perm, x$exact),
    describe_strata(x$settings)
  )
  invisible(x)
}

describe_range <- function(fit, name = as_shown(fit$result$marker)) {
  if (fit$result$part == "all") {
    return("the whole range")
  }
  paste(name, describe_kept(fit$rules$restricted$side, fit_cut(fit), fit_scale(fit), fit$values))
}

describe_finding <- function(fit) {
  result <- fit$result
  if (!is.na(result$note)) {
    return(result$note)
  }
  n_samples <- result$n_pos + result$n_neg
  rule <- fit$rules$restricted
  c(
    if (result$part == "all") {
      sprintf(
        "No restriction beats the whole range, so all %s are kept.",
        count_of(n_samples, "sample")
      )
    } else {
      sprintf(
        "The most informative range is %s, which keeps %s of %s; the rest are unclassifiable.",
        describe_range(fit),
        format_count(result$n_kept),
        count_of(n_samples, "sample")
      )
    },
    if (!is.na(rule$cutoff)) {
      sprintf(
        "In that range, positive samples have %s values, and the cut-off is %s.",
        if (rule$lower) "lower" else "higher",
        format_threshold(rule$cutoff, fit$values, fit_scale(fit), rule$lower)
      )
    },
    if (isTRUE(result$p_restricted > 0.05)) "Chance alone often gives a range as good (p > 0.05)."
  )
}

describe_strata <- function(settings) {
  if (!is.null(settings$strata)) {
    c(
      sprintf("Samples were relabelled within %s.", quote_name(shorten(settings$strata, 40))),
      "Only the p-values allow for that: a difference between strata still raises every AUC."
    )
  }
}

describe_tests <- function(n_perm, exact) {
  if (n_perm == 0) {
    return("No tests were run (n_perm = 0).")
  }
  sprintf(
    "The p-values allow for that choice; they come from %s.",
    if (exact) {
      paste("all", count_of(n_perm, "relabelling"))
    } else {
      count_of(n_perm, "random relabelling")
    }
  )
}

#' @rdname rroc_screen
#' @param n The most rows to print for each outcome; a number.
#' @export
print.rroc_screen <- function(x, ..., n = 10) {
  x <- read_saved(x)
  analysis <- attr(x, "analysis")
  outcomes <- vapply(analysis$outcomes, `[[`, "", "name")
  if (
    !is_whole_result(x) ||
      !all(x$outcome %in% outcomes) ||
      anyNA(marker_positions(x, analysis$markers$name)) ||
      ...length() > 0
  ) {
    return(print_plain(x, ..., n = if (!missing(n)) n))
  }
  for (outcome in analysis$outcomes) {
    rows <- plain_table(x)[x$outcome == outcome$name, ]
    if (nrow(rows) > 0) print_screen_outcome(rows, outcome, analysis, n)
  }
  say(
    describe_direction(analysis$settings$direction, analysis$markers$name),
    "rauc is in-sample, hence optimistic. rauc_cv is cross-validated, and above 0.5 means skill;",
    "rroc_validate() also allows for picking the best marker.",
    describe_strata(analysis$settings),
    if (length(analysis$skipped) > 0) {
      sprintf("Left out for their type: %s.", list_some(quote_name(analysis$skipped), max(n, 2)))
    },
    if (!in_markdown()) "tidy() shows every column."
  )
  invisible(x)
}

print_screen_outcome <- function(rows, outcome, analysis, n) {
  settings <- analysis$settings
  n_gappy <- sum(rows$n_dropped > outcome$n_missing, na.rm = TRUE)
  say("Restricted ROC screen of", count_of(nrow(rows), "marker"), "for", as_shown(outcome$name))
  say(
    describe_classes(outcome),
    describe_dropped(outcome),
    if (n_gappy > 0) {
      sprintf(
        "%s lost up to %s to missing values.",
        count_of(n_gappy, "marker"),
        count_of(max(rows$n_dropped, na.rm = TRUE), "row")
      )
    }
  )
  say(if (settings$n_perm > 0) describe_hits(rows) else describe_tests(0))
  say()
  say_table(screen_columns(utils::head(rows, n), analysis, settings$n_perm > 0))
  say_more(nrow(rows) - n, "more marker")
  say_notes(rows, n)
  say()
}

describe_hits <- function(rows) {
  n_below <- function(column) format_count(sum(rows[[column]] < 0.05, na.rm = TRUE))
  sprintf(
    "Markers with q < 0.05: %s restricted, %s classical. With FWER < 0.05: %s and %s.",
    n_below("q_restricted"),
    n_below("q_global"),
    n_below("fwer_restricted"),
    n_below("fwer_global")
  )
}

screen_columns <- function(rows, analysis, tested) {
  describe <- function(part, threshold, j) {
    side <- match(part, part_names) - 1
    scale <- analysis$markers$scale[[j]]
    if (is.na(side)) {
      "NA"
    } else if (identical(scale$kind, "ranked") || is.null(analysis$data)) {
      describe_kept(side, threshold, if (!identical(scale$kind, "ranked")) scale)
    } else {
      describe_kept(side, threshold, scale, marker_values(analysis$data, j))
    }
  }
  range <- Map(describe, rows$part, rows$threshold, marker_positions(rows, analysis$markers$name))
  columns <- c(
    list(
      range = as.character(unlist(range)),
      n_kept = format_count(rows$n_kept),
      auc = format_fixed(rows$auc, 2),
      rauc = format_fixed(rows$rauc, 2),
      rauc_cv = format_fixed(rows$rauc_cv, 2)
    ),
    if (tested) lapply(rows[rroc_tests$q], format_p)
  )
  c(list(marker = shorten(rows$marker, 80)), columns)
}
