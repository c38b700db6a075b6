#' @export
print.rroc_fit <- function(x, ...) {
  x <- read_saved(x)
  result <- x$result
  say("Restricted ROC of", as_shown(result$marker), "for", describe_outcome(x$outcome))
  say(
    describe_classes(x$outcome, result$n_pos, result$n_neg),
    describe_dropped(x$outcome, result$n_dropped),
    describe_design(x$outcome)
  )
  say()
  say(describe_verdict(x), describe_rule(x))
  say()
  say_table(list(
    " " = c("All samples", "Best range"),
    Samples = format_count(c(result$n_pos + result$n_neg, result$n_kept)),
    AUC = format_fixed(c(result$auc, result$rauc)),
    "Cross-validated" = c("", format_fixed(result$rauc_cv)),
    zAUC = format_fixed(c(x$zauc, result$rzauc), 2)
  ))
  say()
  say(
    describe_direction(x$settings$direction),
    "The best range was chosen on these data, so its AUC is in-sample, hence optimistic.",
    if (result$restrict) {
      "Report the cross-validated one: it takes the direction found, so above 0.5 means skill."
    } else {
      "Report the AUC of all samples."
    },
    describe_tests(x),
    describe_quantiles(x$outcome),
    if (!is.null(x$outcome$design$strata) && is.null(x$outcome$design$covariates)) {
      "tidy(x, \"strata\") gives the rule in the marker's units."
    },
    x$settings$caveat
  )
  invisible(x)
}

#' @export
print.rroc_fits <- function(x, ...) {
  x <- read_saved(x)
  result <- glance(x)
  first <- x$fits[[1]]
  say("Restricted ROC of", as_shown(result$marker[1]), "for", as_shown(first$outcome$name))
  say(describe_groups(x$fits))
  say()
  rules <- fit_rules(x)
  say_result(
    x,
    c(
      list(group = group_labels(x$fits)),
      if (first$settings$n_perm > 0) list(p.value = format_p(result$p.value, result$p_is_bound)),
      rule_summary(result, rules)
    )
  )
  say()
  say(
    describe_direction(first$settings$direction),
    describe_columns(),
    describe_quantiles(first$outcome)
  )
  invisible(x)
}

describe_columns <- function() {
  if (in_markdown()) {
    return(
      paste(
        "A rule classifies only the samples in its range. A",
        "cross-validated AUC above 0.5 means skill."
      )
    )
  }
  c(
    "A rule classifies the samples in `range`, and calls those in `positive` positive.",
    "rauc_cv is a restricted range's cross-validated AUC, and above 0.5 means skill."
  )
}

describe_range <- function(fit, name = as_shown(fit$result$marker)) {
  if (fit$result$part == "all") {
    return("the whole range")
  }
  range <- describe_ranges(rroc_model(fit), fit$rules$restricted)
  if (rescaled(fit$outcome)[["range"]]) sub("quantile", "quantiles", range) else paste(name, range)
}

describe_verdict <- function(fit) {
  verdict <- tests_of(fit$result)[1, ]
  if (fit$result$n_perm > 0) {
    sprintf(
      if (fit$result[[verdict$p]] <= 0.05) {
        "The marker separates the classes (%s)."
      } else {
        "Chance alone often separates the classes as well as this marker does (%s)."
      },
      fit_p(fit, verdict)
    )
  }
}

describe_rule <- function(fit) {
  result <- fit$result
  if (!is.na(result$note)) {
    return(result$note)
  }
  n_samples <- count_of(result$n_pos + result$n_neg, "sample")
  rule <- chosen_rule(fit)
  c(
    if (result$restrict) {
      sprintf(
        "The rule is restricted to %s, which keeps %s of %s; the rest are unclassifiable.",
        describe_range(fit),
        format_count(result$n_kept),
        n_samples
      )
    } else if (result$part == "all") {
      sprintf("No range beats the whole, so the rule classifies all %s.", n_samples)
    } else {
      sprintf(
        "The best range, %s, %s, so the rule classifies all %s.",
        describe_range(fit),
        if (is.na(result$rauc)) "has no case and control to compare" else "does not earn its price",
        n_samples
      )
    },
    if (result$restrict && !is.null(result[["share_kept"]])) {
      sprintf("That range holds %.0f%% of the population.", 100 * result$share_kept)
    },
    if (!is.na(rule$cutoff)) {
      sprintf(
        "%s%s positive samples have %s values, and it calls %s positive.",
        if (result$restrict) "In that range," else "Here",
        if (!result$restrict && result$auc == 0.5) " some" else "",
        if (rule$lower) "lower" else "higher",
        paste("those", sub("quantile", "at quantiles", describe_positives(rroc_model(fit), rule)))
      )
    }
  )
}

untested_note <- "No tests were run (n_perm = 0)."

describe_tests <- function(fit) {
  if (fit$result$n_perm == 0) {
    return(untested_note)
  }
  # Each test stops by itself, and the row has the largest number.
  n_perm <- fit[["n_perm"]][[tests_of(fit$result)$name[1]]] %||% fit$result$n_perm
  others <- tests_of(fit$result)[-1, ]
  alone <- vapply(seq_len(nrow(others)), function(i) fit_p(fit, others[i, ]), "")
  c(
    sprintf(
      "The p-value allows for the choice of range, and comes from %s%s.",
      paste0(
        if (fit$exact) "all ",
        count_of(n_perm, if (fit$exact) "permutation" else "random permutation")
      ),
      if (isTRUE(fit$result[["p_is_bound"]])) ", of which none was as extreme" else ""
    ),
    sprintf("Taken alone, %s.", list_some(sprintf("the %s test gives %s", others$label, alone)))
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
  for (k in seq_along(analysis$outcomes)) {
    rows <- x[is_of_outcome(x, analysis$outcomes[[k]]), ]
    if (nrow(rows) > 0) print_screen_outcome(rows, k, analysis, n)
  }
  say(
    describe_direction(analysis$settings$direction, analysis$markers$name),
    describe_columns(),
    "rroc_validate() also allows for picking the best marker.",
    describe_quantiles(analysis$outcomes[[1]]),
    analysis$settings$caveat,
    if (length(analysis$skipped) > 0) {
      sprintf(
        "Left out as text or as a running number: %s.",
        list_some(quote_name(analysis$skipped), max(n, 2))
      )
    },
    if (!in_markdown()) "tidy() shows every column."
  )
  invisible(x)
}

print_screen_outcome <- function(rows, k, analysis, n) {
  outcome <- analysis$outcomes[[k]]
  settings <- analysis$settings
  n_gappy <- sum(rows$n_dropped > outcome$n_missing, na.rm = TRUE)
  say("Restricted ROC screen of", count_of(nrow(rows), "marker"), "for", describe_outcome(outcome))
  say(
    describe_classes(outcome),
    describe_dropped(outcome),
    describe_design(outcome),
    if (n_gappy > 0) {
      sprintf(
        "%s lost up to %s to missing values.",
        count_of(n_gappy, "marker"),
        count_of(max(rows$n_dropped, na.rm = TRUE), "row")
      )
    }
  )
  say(if (settings$n_perm > 0) describe_hits(rows) else untested_note)
  say()
  shown <- utils::head(rows, n)
  say_result(shown, screen_columns(plain_table(shown), k, analysis))
  say_more(nrow(rows) - n, "more marker")
  say_notes(rows, n)
  say()
}

describe_hits <- function(rows) {
  verdict <- tests_of(rows)[1, ]
  is_hit <- rows[[verdict$q]] < 0.05
  sprintf(
    "Markers with q < 0.05: %s, of which %s restricted. With a family-wise error < 0.05: %s.",
    format_count(sum(is_hit, na.rm = TRUE)),
    format_count(sum(is_hit & rows$restrict, na.rm = TRUE)),
    format_count(sum(rows[[verdict$fwer]] < 0.05, na.rm = TRUE))
  )
}

screen_columns <- function(rows, k, analysis) {
  verdict <- tests_of(rows)[1, ]
  rules <- screen_rules(rows, k, analysis, "NA")
  c(
    list(marker = shorten(rows$marker, 80)),
    if (analysis$settings$n_perm > 0) {
      lapply(rows[c(verdict$p, verdict$q)], format_p, rows[["p_is_bound"]] %||% FALSE)
    },
    rule_summary(rows, rules)
  )
}

rule_summary <- function(rows, rules) {
  c(
    list(auc = format_fixed(rows$auc, 2)),
    lapply(rules, sub, pattern = "quantile ", replacement = ""),
    list(rauc_cv = ifelse(rows$restrict %in% TRUE, format_fixed(rows$rauc_cv, 2), ""))
  )
}
