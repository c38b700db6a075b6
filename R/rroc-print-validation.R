# A validation on the console and in a manuscript.

shown_measures <- c(
  classifiable = "Classifiable",
  sensitivity_all = "Sensitivity of all",
  specificity_all = "Specificity of all",
  rauc = "AUC in range",
  sensitivity = "Sensitivity in range",
  specificity = "Specificity in range",
  ppv = "PPV in range",
  npv = "NPV in range"
)

validation_columns <- function(x) {
  settings <- attr(x, "analysis")$settings
  by_rank <- is_by_rank(settings)
  names <- shorten(x$marker, 80)
  measure <- function(name, console) {
    c(
      measure_columns(x, shown_measures[name], settings$conf_level),
      if (!is.null(console)) number_column(c(console, NA), x[[name]], 2)
    )
  }
  c(
    group_columns(x),
    if (by_rank) text_column(c(NA, "Rank"), as.character(x$rank)),
    text_column(
      c(if (by_rank) "rank" else "marker", "Marker"),
      x$marker,
      if (by_rank) paste0(x$rank, ": ", names) else names
    ),
    text_column(
      c(NA, "Rule"),
      paste0(x$rule, ifelse(x$chosen & x$rule != "chosen", " (chosen)", ""))
    ),
    text_column(c("range", "Range"), x$range),
    measure("classifiable", "classifiable"),
    text_column(c("AUC in range", NA), in_brackets(x, "rauc")),
    measure("sensitivity_all", "sens."),
    measure("specificity_all", "spec."),
    measure("rauc", NULL),
    replication_columns(x, c(NA, "q.value")),
    if (by_rank) {
      text_column(c("picked", "Folds with this marker"), sprintf("%.0f%%", 100 * x$picked))
    }
  )
}

#' @rdname rocrange-format
#' @export
format.rroc_validation <- function(x, ..., digits = 2) {
  format_result(x, validation_columns, digits, ...)
}

#' @rdname rroc_validate
#' @param n The most markers to print for each outcome; a number.
#' @export
print.rroc_validation <- function(x, ..., n = 20) {
  x <- read_saved(x)
  if (
    !is_whole_result(x) ||
      ...length() > 0 ||
      anyDuplicated(paste(outcome_labels(x), x$rank, x$rule))
  ) {
    return(print_plain(x, ..., n = if (!missing(n)) n))
  }
  analysis <- attr(x, "analysis")
  settings <- analysis$settings
  for (k in seq_along(analysis$outcomes)) {
    rows <- x[is_of_outcome(x, analysis$outcomes[[k]]), ]
    if (nrow(rows) > 0) {
      print_validated_outcome(rows, analysis$outcomes[[k]], settings, analysis$scales[[k]], n)
    }
  }
  say(
    sprintf(
      "In brackets: %g%% intervals. An AUC above 0.5 means skill.",
      100 * settings$conf_level
    ),
    "Measures in range leave the unclassifiable out; those of all samples count them as missed.",
    if (!is.na(settings$prevalence)) {
      sprintf("Predictive values are at a prevalence of %g.", settings$prevalence)
    },
    if (any(x$rule == "unrestricted" & x$classifiable < 1 - 1e-9, na.rm = TRUE)) {
      paste(
        "Where the training samples had only one value or one class, even",
        "the unrestricted rule classifies nobody."
      )
    },
    describe_quantiles(analysis$outcomes[[1]], "range"),
    if (anyNA(x$tp)) lacks_controls_note,
    describe_other_scale(markers_on_other_scale(x)),
    settings$caveat,
    if (is_by_rank(settings)) {
      c(by_rank_note, "The percentage says how often that was the marker named.")
    }
  )
  invisible(x)
}

is_by_rank <- function(settings) settings$resampled && settings$is_screen

by_rank_note <- "Markers were picked again in each fold: figures are for whichever had that rank."


in_brackets <- function(rows, measure) {
  limits <- plain_table(rows)[limit_names(measure)]
  replace(
    with_interval(rows[[measure]], limits[[1]], limits[[2]], 2, " (%s-%s)"),
    is.na(rows[[measure]]),
    "NA"
  )
}

print_validated_outcome <- function(rows, outcome, settings, scales, n) {
  single <- length(unique(rows$rank)) == 1
  say(
    "Validation of",
    if (!single) {
      count_of(length(unique(rows$rank)), "marker")
    } else if (is_by_rank(settings)) {
      sprintf(
        "rank %s (%s in %.0f%% of the folds)",
        rows$rank[1],
        as_shown(rows$marker[1]),
        100 * rows$picked[1]
      )
    } else {
      as_shown(rows$marker[1])
    },
    "for",
    describe_outcome(outcome),
    describe_adjustment(outcome),
    describe_validation(settings)
  )
  say(
    describe_classes(outcome, max(rows$n_pos), max(rows$n_neg)),
    if (!is.null(outcome$horizon)) "These counts are weighted, to make up for censoring.",
    if (max(rows$n_dropped) > 0) {
      sprintf(
        "Left out %s%s for lack of the marker or a class.",
        if (single) "" else "up to ",
        count_of(ceiling(max(rows$n_dropped)), "row")
      )
    }
  )
  say()
  if (single) {
    print_one_validation(rows, settings, scales[[as.character(rows$rank[1])]])
  } else {
    print_many_validations(rows, n)
  }
  chosen <- rows[order(!rows$chosen), ][1, ]
  if (!is.null(settings$left_out)) {
    by_fold <- validated_folds(chosen, "rroc_validate", c("rank", "rule"))
    what <- paste0("The AUC in range", if (!single) sprintf(" of rank %s", chosen$rank))
    say()
    say(describe_by_fold(what, settings$left_out, by_fold$fold, by_fold$rauc))
  } else if (single && isTRUE(chosen[["p.value"]] >= 0)) {
    say()
    say(sprintf(
      "In its own range and direction, the %s rule has a one-sided %s.",
      chosen$rule,
      state_p(chosen$p.value)
    ))
  }
  say()
}

# The chosen rule comes first.
print_one_validation <- function(rows, settings, scale) {
  rows <- rows[order(!rows$chosen), ]
  first <- rows[1, ]
  if (first$chosen) {
    say(
      if (first$range == both_ends_range) {
        "The chosen rule has two cut-offs, and its AUC is that of its calls."
      } else {
        sprintf(
          "The chosen rule is %s.",
          if (first$range == "all") "unrestricted" else "restricted"
        )
      },
      if (first$rule == "chosen" && settings$resampled) {
        sprintf("Each fold chose again, and %.0f%% of them restricted.", 100 * first$restricting)
      }
    )
    say()
  }
  figures <- vapply(names(shown_measures), in_brackets, rows$rule, rows = rows)
  figures <- split(figures, factor(rows$rule, rows$rule))
  say_table(c(
    list(" " = c("Range", shown_measures)),
    Map(c, stats::setNames(rows$range, rows$rule), figures)
  ))
  cells <- confusion_table(first)
  counts <- split(
    format_fixed(
      cells$n,
      as.numeric(settings$resampled || any(cells$n != round(cells$n), na.rm = TRUE))
    ),
    factor(cells$truth, unique(cells$truth))
  )
  names(counts) <- paste("truly", shorten(names(counts), 20))
  say()
  say_table(c(
    stats::setNames(list(shorten(cells$predicted[1:3], 20)), paste("The", first$rule, "rule says")),
    counts
  ))
  if (settings$resampled && "restricted" %in% rows$rule) {
    say()
    say(describe_stability(rows[rows$rule == "restricted", ], scale))
  }
}

describe_stability <- function(row, scale) {
  c(
    sprintf(
      "The best range was on the same side in %.0f%% of bootstrap samples.",
      100 * row$same_part
    ),
    if (!is.na(row$threshold_low)) {
      limits <- format_interval(row$threshold_low, row$threshold_high, function(x) {
        format_marker(x, if (!identical(scale$kind, "ranked")) scale, 5)
      })
      sprintf("Its threshold was mostly %s.", limits)
    }
  )
}

# A line for each marker's chosen rule, or for the first of its rules that the rows have.
print_many_validations <- function(rows, n) {
  ranks <- unique(rows$rank)
  rows <- rows[order(!rows$chosen), ]
  rows <- rows[match(ranks, rows$rank), ]
  say(sprintf(
    "Each line is the marker's %s rule. Sensitivity and specificity are of all samples.",
    if (all(rows$chosen)) "chosen" else list_some(unique(rows$rule), last = "or")
  ))
  say()
  say_columns(validation_columns(utils::head(rows, n)))
  if (!is.null(rows[["q.value"]])) {
    say(
      "Replicated with q < 0.05:",
      sum(rows$q.value < 0.05, na.rm = TRUE),
      "of",
      paste0(nrow(rows), ".")
    )
  }
  say_more(nrow(rows) - n, "more marker")
}
