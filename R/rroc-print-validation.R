shown_measures <- c(
  classifiable = "Classifiable",
  rauc = "AUC in range",
  sensitivity = "Sensitivity",
  specificity = "Specificity",
  ppv = "PPV",
  npv = "NPV"
)

#' @export
print.rroc_validation <- function(x, ...) {
  x <- read_saved(x)
  if (!is_whole_result(x) || ...length() > 0) {
    return(print_plain(x, ...))
  }
  analysis <- attr(x, "analysis")
  settings <- analysis$settings
  for (outcome in analysis$outcomes) {
    rows <- x[x$outcome == outcome$name, ]
    if (nrow(rows) > 0) print_validated_outcome(rows, outcome, settings)
  }
  say(
    sprintf(
      "In brackets: %g%% intervals. An AUC above 0.5 means skill.",
      100 * settings$conf_level
    ),
    if (!is.na(settings$prevalence)) {
      sprintf("Predictive values are at a prevalence of %g.", settings$prevalence)
    },
    if (!is.null(settings$strata)) {
      "The figures pool the strata, so a difference between those counts as skill."
    },
    if (is_by_rank(settings)) {
      c(by_rank_note, "The percentage says how often that was the marker named.")
    }
  )
  invisible(x)
}

is_by_rank <- function(settings) settings$resampled && settings$is_screen

by_rank_note <- "Markers were picked again in each fold: figures are for whichever had that rank."

describe_validation <- function(settings) {
  if (!settings$resampled) {
    return("on new data")
  }
  sprintf(
    "by %s-fold cross-validation (%s)",
    settings$n_folds,
    count_of(settings$n_repeats, "repeat")
  )
}

with_interval <- function(rows, measure) {
  digits <- function(x) format_fixed(x, 2)
  limits <- rows[paste0(measure, c("_low", "_high"))]
  interval <- sprintf(" (%s)", format_interval(limits[[1]], limits[[2]], digits))
  trimws(paste0(digits(rows[[measure]]), ifelse(is.na(limits[[1]]), "", interval)))
}

print_validated_outcome <- function(rows, outcome, settings) {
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
    as_shown(outcome$name),
    describe_validation(settings)
  )
  say(
    describe_classes(outcome, max(rows$n_pos), max(rows$n_neg)),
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
    print_one_validation(rows, settings)
  } else {
    print_many_validations(rows, settings)
  }
  say()
}

print_one_validation <- function(rows, settings) {
  figures <- vapply(names(shown_measures), with_interval, rows$rule, rows = rows)
  figures <- split(figures, factor(rows$rule, rows$rule))
  say_table(c(
    list(" " = c("Range", shown_measures)),
    Map(c, stats::setNames(rows$range, rows$rule), figures)
  ))
  first <- rows[1, ]
  cells <- confusion_table(first)
  counts <- split(
    format_fixed(cells$n, as.numeric(settings$resampled)),
    factor(cells$truth, unique(cells$truth))
  )
  names(counts) <- paste("truly", shorten(names(counts), 20))
  say()
  say_table(c(
    stats::setNames(list(shorten(cells$predicted[1:3], 20)), paste("The", first$rule, "rule says")),
    counts
  ))
  if (settings$resampled && first$rule == "restricted") {
    say()
    say(
      sprintf("The same part was chosen in %.0f%% of bootstrap samples.", 100 * first$same_part),
      if (!is.na(first$threshold_low)) {
        limits <- format_interval(first$threshold_low, first$threshold_high, function(x) {
          format_marker(x, NULL, 5)
        })
        sprintf("Its threshold was mostly %s.", limits)
      }
    )
  }
}

print_many_validations <- function(rows, settings) {
  first <- rows[!duplicated(rows$rank), ]
  auc_of <- function(rule) {
    with_interval(rows, "rauc")[match(paste(first$rank, rule), paste(rows$rank, rows$rule))]
  }
  markers <- shorten(first$marker, 80)
  by_rank <- is_by_rank(settings)
  say_table(c(
    if (by_rank) list(rank = paste0(first$rank, ": ", markers)) else list(marker = markers),
    list(
      classifiable = format_fixed(first$classifiable, 2),
      "restricted AUC" = auc_of("restricted"),
      "unrestricted AUC" = auc_of("unrestricted")
    ),
    if (by_rank) list(picked = sprintf("%.0f%%", 100 * first$picked))
  ))
}
