# A fit and a screen, on the console and in a manuscript.

# `rows` are of the `cells`, and `labels` tell their groups apart on the console.
verdict_columns <- function(rows, cells, labels = NULL) {
  range <- positive <- rep(NA_character_, nrow(rows))
  for (cell in cells) {
    own <- which(is_of_outcome(rows, cell$outcome) & !is.na(rows$part))
    if (length(own) > 0) {
      rule <- cell_rule(with_rows(cell, rows[own, ]))
      range[own] <- describe_ranges(rule)
      positive[own] <- describe_cutoffs(rule)
    }
  }
  rule_column <- function(headers, texts) {
    text_column(headers, replace(texts, is.na(texts), ""), sub("quantile ", "", paste(texts)))
  }
  tested <- function(name, header) {
    if (any(!is.na(rows[[name]]))) p_column(c(name, header), rows[[name]], rows$p_is_bound)
  }
  c(
    marker_columns(rows, labels = labels),
    tested("p.value", "P value"),
    tested("q.value", "Q value"),
    number_column(c("auc", "AUC"), rows$auc, 2),
    if (!is.null(optional_column(rows, "nonzero_pos"))) {
      shares <- sprintf("%.0f%% : %.0f%%", 100 * rows$nonzero_pos, 100 * rows$nonzero_neg)
      text_column(c("not zero", "Not zero, positive : negative"), shares)
    },
    rule_column(c("range", "Range"), range),
    rule_column(c("positive", "Positive if"), positive),
    new_column_spec(c("rauc_cv", "Cross-validated AUC in range"), function(digits) {
      format_figure(
        ifelse(rows$restrict %in% TRUE & range != "all", rows$rauc_cv, NA),
        digits %||% 2
      )
    }),
    heterogeneity_columns(rows)
  )
}

#' @rdname rocrange-format
#' @export
format.rroc_fit <- function(x, ..., digits = 2) {
  manuscript_table(verdict_columns(glance(x), cells_of(x)), digits, ...)
}

#' @rdname rocrange-format
#' @export
format.rroc_screen <- function(x, ..., digits = 2) {
  format_result(x, function(x) verdict_columns(plain_table(x), cells_of(x)), digits, ...)
}

# Its printout is its summary.
#' @export
summary.rroc_fit <- function(object, ...) read_saved(object)

#' @export
print.rroc_fit <- function(x, ...) {
  cells <- cells_of(x)
  first <- rroc_cells(x)[[1]]
  rows <- cell_results(cells)
  outcome <- first$outcome
  is_grouped <- has_groups(cells)
  say(
    "Restricted ROC of",
    as_shown(rows$marker[1]),
    "for",
    if (is_grouped) as_shown(outcome$name) else describe_outcome(outcome)
  )
  say(describe_cells(cells, rows$n_pos, rows$n_neg, rows$n_dropped))
  say()
  if (is_grouped) {
    say_columns(verdict_columns(rows, cells, group_labels(cells)))
  } else {
    say_verdict(first)
  }
  say()
  say(
    describe_direction(first$settings$direction),
    if (is_grouped) describe_columns() else describe_figures(first),
    if (is_grouped) describe_group_tests(cells, rows),
    describe_heterogeneity(rows),
    describe_quantiles(outcome),
    if (!is.null(outcome$design$strata) && is.null(outcome$design$covariates)) {
      "tidy(x, \"strata\") gives the rule in the marker's units."
    },
    first$settings$caveat
  )
  invisible(x)
}

say_verdict <- function(cell) {
  result <- cell$result
  say(describe_verdict(cell), describe_rule(cell))
  say()
  say_table(list(
    " " = c("All samples", "Best range"),
    Samples = format_count(c(result$n_pos + result$n_neg, result$n_kept)),
    AUC = format_fixed(c(result$auc, result$rauc)),
    "Cross-validated" = c("", format_fixed(result$rauc_cv)),
    zAUC = format_fixed(c(cell$zauc, result$rzauc), 2)
  ))
}

describe_figures <- function(cell) {
  c(
    "The best range was chosen on these data, so its AUC is in-sample, hence optimistic.",
    if (has_two_cutoffs(cell$rules$both_ends)) {
      "Report what rroc_validate() finds for the two cut-offs."
    } else if (cell$result$restrict) {
      "Report the cross-validated one: it takes the direction found, so above 0.5 means skill."
    } else {
      "Report the AUC of all samples."
    },
    describe_tests(cell)
  )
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

describe_range <- function(cell, name = as_shown(cell$result$marker)) {
  if (cell$result$part == "all") {
    return("the whole range")
  }
  range <- describe_ranges(cell_rule(cell, "restricted"))
  if (rescaled(cell$outcome)[["range"]]) sub("quantile", "quantiles", range) else paste(name, range)
}

describe_verdict <- function(cell) {
  if (!is.na(cell$result$p.value)) {
    sprintf(
      if (cell$result$p.value <= 0.05) {
        "The marker separates the classes (%s)."
      } else {
        "Chance alone often separates the classes as well as this marker does (%s)."
      },
      fit_p(cell)
    )
  }
}

describe_rule <- function(cell) {
  result <- cell$result
  if (!is.na(result$note)) {
    return(result$note)
  }
  n_samples <- count_of(result$n_pos + result$n_neg, "sample")
  rule <- cell_rule(cell)
  positive <- sub("quantile", "at quantiles", describe_cutoffs(rule))
  if (has_two_cutoffs(rule)) {
    return(c(
      sprintf(
        "It tells at both ends, so the rule has two cut-offs and classifies all %s.",
        n_samples
      ),
      sprintf(
        "It calls those %s positive. The best single range is %s.",
        positive,
        describe_range(cell)
      ),
      describe_share_kept(result)
    ))
  }
  c(
    if (result$restrict) {
      sprintf(
        "The rule is restricted to %s, which keeps %s of %s; the rest are unclassifiable.",
        describe_range(cell),
        format_count(result$n_kept),
        n_samples
      )
    } else if (result$part == "all") {
      sprintf("No range beats the whole, so the rule classifies all %s.", n_samples)
    } else {
      sprintf(
        "The best range, %s, %s, so the rule classifies all %s.",
        describe_range(cell),
        if (is.na(result$rauc)) "has no case and control to compare" else "does not earn its price",
        n_samples
      )
    },
    describe_share_kept(result),
    if (!is.na(rule$cutoff)) {
      sprintf(
        "%s%s positive samples have %s values, and it calls %s positive.",
        if (result$restrict) "In that range," else "Here",
        if (!result$restrict && result$auc == 0.5) " some" else "",
        if (rule$lower) "lower" else "higher",
        paste("those", positive)
      )
    }
  )
}

describe_share_kept <- function(result) {
  if (result$restrict && !is.null(result[["share_kept"]])) {
    sprintf("That range holds %.0f%% of the population.", 100 * result$share_kept)
  }
}

#' @rdname rroc_screen
#' @param n The most rows to print for each outcome; a number.
#' @export
print.rroc_screen <- function(x, ..., n = 10) {
  x <- read_saved(x)
  analysis <- attr(x, "analysis")
  cells <- cells_of(x)
  if (
    !is_whole_result(x) ||
      !all(x$outcome %in% vapply(cells, function(cell) cell$outcome$name, "")) ||
      anyNA(marker_positions(x, cells[[1]]$markers$name)) ||
      ...length() > 0
  ) {
    return(print_plain(x, ..., n = if (!missing(n)) n))
  }
  for (cell in cells) {
    rows <- plain_table(x)[is_of_outcome(x, cell$outcome), ]
    if (nrow(rows) > 0) print_screen_cell(rows, cell, n)
  }
  first <- cells[[1]]
  say(
    describe_direction(first$settings$direction, first$markers$name),
    describe_columns(),
    "rroc_validate() also allows for picking the best marker.",
    describe_quantiles(first$outcome),
    first$settings$caveat,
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

print_screen_cell <- function(rows, cell, n) {
  outcome <- cell$outcome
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
  say(
    if (cell$settings$n_perm > 0) describe_hits(rows) else untested_note,
    describe_screen_tests(rows, cell),
    if (is_against_rest(outcome)) "The hits that are higher in this class come first.",
    describe_heterogeneity(rows)
  )
  say()
  say_columns(verdict_columns(utils::head(higher_first(rows, cell), n), list(cell)))
  say_more(nrow(rows) - n, "more marker")
  say_notes(rows, n)
  say()
}

describe_hits <- function(rows) {
  is_hit <- rows$q.value < 0.05
  sprintf(
    "Markers with q < 0.05: %s, of which %s restricted. With a family-wise error < 0.05: %s.",
    format_count(sum(is_hit, na.rm = TRUE)),
    format_count(sum(is_hit & rows$restrict, na.rm = TRUE)),
    format_count(sum(rows$fwer < 0.05, na.rm = TRUE))
  )
}
