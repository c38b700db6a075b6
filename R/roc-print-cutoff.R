# Cut-offs and their validations, on the console and in a manuscript.

measure_names <- c(
  sensitivity = "Sensitivity",
  specificity = "Specificity",
  ppv = "PPV",
  npv = "NPV",
  lr_pos = "Positive likelihood ratio",
  lr_neg = "Negative likelihood ratio",
  youden = "Youden's index",
  auc = "AUC",
  grey = "Share in the grey zone",
  lr_grey = "Grey zone likelihood ratio"
)

describe_criteria <- function(rows) {
  words <- c(youden = "Youden's index", costs = "lowest cost", threshold = "given")
  text <- ifelse(rows$criterion %in% names(words), words[rows$criterion], rows$criterion)
  if (is.null(optional_column(rows, "role"))) text else rows$role
}

cutoff_table_columns <- function(x) {
  c(
    marker_columns(x),
    text_column("Criterion", describe_criteria(x)),
    text_column("Positive if", x$rule),
    measure_columns(x, measure_names, level_of(x)),
    if (inherits(x, "roc_validation")) {
      c(
        replication_columns(x),
        number_column("Apparent sensitivity", x$sensitivity_apparent),
        number_column("Apparent specificity", x$specificity_apparent)
      )
    }
  )
}

#' @rdname rocrange-format
#' @export
format.roc_cutoff <- function(x, ..., digits = 2) {
  format_result(x, cutoff_table_columns, digits, ...)
}

#' @rdname rocrange-format
#' @export
format.roc_validation <- format.roc_cutoff

#' @export
tidy.roc_cutoff <- function(x, ...) tidy_table(x, ...)

#' @rdname roc_cutoff
#' @param x A result of `roc_cutoff()`.
#' @param n The most cut-offs to print; a number.
#' @export
print.roc_cutoff <- function(x, ..., n = 20) {
  x <- read_saved(x)
  if (!is_whole_result(x) || ...length() > 0) {
    return(print_plain(x, ..., n = if (!missing(n)) n))
  }
  analysis <- attr(x, "analysis")
  settings <- analysis$settings
  outcome <- analysis$outcomes[[1]]
  is_validation <- inherits(x, "roc_validation")
  say(
    if (is_validation) "Validation of",
    count_of(nrow(x), "cut-off"),
    "for",
    as_shown(outcome$name),
    if (is_validation) describe_validation(settings)
  )
  say(
    if (length(analysis$outcomes) == 1 && !settings$is_weighted && !anyNA(x$tp)) {
      describe_classes(outcome, max(x$tp + x$fn), max(x$tn + x$fp))
    } else {
      paste0("Classes: ", describe_contrast(outcome), ".")
    },
    if (length(analysis$outcomes) == 1 && !isFALSE(settings$resampled)) describe_design(outcome),
    if (max(optional_column(x, "n_dropped"), 0) > 0) {
      sprintf(
        "Left out up to %s for lack of the marker or a class.",
        count_of(max(x$n_dropped), "row")
      )
    }
  )
  say()
  say_cutoffs(format(utils::head(x, n)), settings$conf_level)
  say_more(nrow(x) - n, "more cut-off")
  say()
  say(
    sprintf("In brackets: %g%% intervals.", 100 * settings$conf_level),
    if (isTRUE(settings$allows_for_choice)) describe_choice(x$criterion[1]),
    if (nrow(x) > 2 + in_markdown()) {
      NULL
    } else if (is.na(settings$prevalence)) {
      is_population <- !is.null(outcome$design$sampling) && !isFALSE(settings$resampled)
      sprintf(
        "The predictive values hold at %s share of cases.",
        if (is_population) "the population's" else "this study's"
      )
    } else {
      sprintf("The predictive values are at a prevalence of %g.", settings$prevalence)
    },
    if (all((optional_column(x, "grey") %||% 1) %in% 0)) {
      "One cut-off reaches both rates, so there is no grey zone."
    },
    describe_quantiles(outcome, "cutoff"),
    if (anyNA(x$tp)) lacks_controls_note,
    if (any(optional_column(x, "other_scale"))) {
      describe_other_scale(settings$other_scale, settings$takes_controls)
    },
    if (!is.null(settings$left_out)) describe_left_out(x, settings$left_out),
    if (isTRUE(settings$is_chosen)) {
      "A cut-off flatters the samples that chose it; roc_validate() corrects for that."
    },
    if (is_validation) "The apparent figures are of the samples that chose the cut-off.",
    if (!in_markdown()) "tidy() shows every column."
  )
  invisible(x)
}

#' @export
print.roc_validation <- print.roc_cutoff

describe_left_out <- function(x, name) {
  rows <- validated_folds(x[1, ], "roc_validate", c("marker", "criterion"))
  of <- if (nrow(x) > 1) " of the first cut-off" else ""
  c(
    describe_by_fold(paste0("The sensitivity", of), name, rows$fold, rows$sensitivity),
    describe_by_fold("The specificity", name, rows$fold, rows$specificity)
  )
}

describe_choice <- function(criterion) {
  if (criterion %in% c("youden", "costs")) {
    "They cover what the cut-off will achieve, and allow for its choice."
  } else {
    "They cover what the cut-off will achieve, and what one with exactly the required rate would."
  }
}

# A few cut-offs get a column each. Many get a row each, with fewer measures.
say_cutoffs <- function(table, conf_level) {
  table <- lapply(table, as_shown)
  names(table) <- sub(sprintf(" (%g%% CI)", 100 * conf_level), "", names(table), fixed = TRUE)
  n <- length(table[[1]])
  if (n > 2 + in_markdown()) {
    shown <- table[seq_len(match("Specificity", names(table)))]
    return(say_table(
      if (length(unique(shown$Criterion)) == 1 && !in_markdown()) {
        shown[names(shown) != "Criterion"]
      } else {
        shown
      }
    ))
  }
  cells <- lapply(seq_len(n), function(i) vapply(table, `[`, "", i))
  columns <- c(list(names(table)), cells)
  say_table(rlang::set_names(lapply(columns, `[`, -1), vapply(columns, `[`, "", 1)))
}
