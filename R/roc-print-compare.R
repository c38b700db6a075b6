# A comparison on the console and in a manuscript.

comparison_columns <- function(x) {
  settings <- attr(x, "analysis")$settings
  rows <- plain_table(x)
  side <- function(letter) {
    group <- optional_column(rows, paste0("group_", letter))
    paste0(rows[[paste0("marker_", letter)]], if (!is.null(group)) sprintf(" (%s)", group))
  }
  area <- if (settings$area == "AUC") "AUC" else "Partial AUC"
  c(
    group_columns(rows, "marker_a"),
    text_column(c("a - b", "First"), side("a"), pair_names(rows)),
    text_column(c(NA, "Second"), side("b")),
    number_column(c("a", paste(area, "of first")), rows$auc_a),
    number_column(c("b", paste(area, "of second")), rows$auc_b),
    estimate_column(
      c("difference", "Difference"),
      rows$estimate,
      rows$conf.low,
      rows$conf.high,
      settings$conf_level
    ),
    p_column(c("p", "P value"), rows$p.value),
    if (!identical(rows$p.value, rows$p.adjusted)) {
      p_column(c(settings$adjust, "Adjusted P value"), rows$p.adjusted)
    }
  )
}

#' @rdname rocrange-format
#' @export
format.roc_compare <- function(x, ..., digits = 2) format_result(x, comparison_columns, digits, ...)

#' @rdname roc_compare
#' @param n The most rows to print; a number.
#' @export
print.roc_compare <- function(x, ..., n = 20) {
  x <- read_saved(x)
  if (!is_whole_result(x) || ...length() > 0) {
    return(print_plain(x, ..., n = if (!missing(n)) n))
  }
  analysis <- attr(x, "analysis")
  settings <- analysis$settings
  say(sprintf(
    "Differences in %s for %s (%s)",
    settings$area,
    as_shown(analysis$outcome$name),
    x$method[1]
  ))
  say(
    analysis$of_groups %||% describe_classes(analysis$outcome, max(x$n_pos), max(x$n_neg)),
    if (!settings$paired) "The two sides count as independent samples.",
    if (settings$paired && is.null(analysis$of_groups)) {
      c(describe_dropped(analysis$outcome, analysis$n_dropped), describe_design(analysis$outcome))
    }
  )
  say()
  rows <- utils::head(plain_table(x), n)
  say_columns(comparison_columns(utils::head(x, n)))
  say_more(nrow(x) - n, "more pair")
  notes <- c(
    if (settings$alternative != "two.sided") {
      sprintf(
        "One-sided: a small p says that the first is %s than the second.",
        settings$alternative
      )
    },
    if (!is.null(settings$n_folds)) {
      sprintf(
        "The AUCs are those of held-out samples, %s.",
        describe_validation(settings)
      )
    },
    if (isTRUE(settings$is_held_out) && !is.null(analysis$outcome$design$folds$name)) {
      sprintf(
        "Each %s was left out in turn, and the interval allows for their spread.",
        quote_name(analysis$outcome$design$folds$name)
      )
    },
    if (isTRUE(settings$is_nested)) {
      paste(
        "The difference is the larger model's gain. A small p says that",
        "its extra predictors add information."
      )
    },
    describe_reversed(rows, settings)
  )
  if (length(notes) > 0) {
    say()
    say(notes)
  }
  invisible(x)
}

pair_names <- function(rows) {
  side <- function(letter) shorten(rows[[paste0("marker_", letter)]], 36)
  pair <- paste(
    side("a"),
    ifelse(grepl("DeLong|bootstrap", rows$method), "-", "against"),
    side("b")
  )
  if (!is.null(optional_column(rows, "group_a"))) {
    between <- paste(shorten(rows$group_a, 30), "-", shorten(rows$group_b, 30))
    pair <- ifelse(
      rows$marker_a == rows$marker_b,
      paste0(side("a"), ": ", between),
      sprintf("%s (%s)", pair, between)
    )
  }
  groups <- rows[seq_len(match("marker_a", names(rows)) - 1)]
  if (ncol(groups) == 0) {
    return(pair)
  }
  paste0(vapply(vctrs::vec_chop(groups), describe_group, ""), ": ", pair)
}
