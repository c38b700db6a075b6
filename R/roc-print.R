#' @rdname roc_fit
#' @param n The most markers to print; a number.
#' @export
print.roc_fit <- function(x, ..., n = 10) {
  x <- read_saved(x)
  result <- x$result
  if (is_model_fit(x)) {
    return(print_model_fit(x))
  }
  single <- nrow(result) == 1
  say(
    if (single) "ROC curve of" else "ROC curves of",
    if (single) as_shown(result$marker) else count_of(nrow(result), "marker"),
    "for",
    describe_outcome(x$outcome)
  )
  say(describe_samples(x))
  say()
  shown <- utils::head(
    if (nrow(result) > n) strongest_first(result$auc) else seq_len(nrow(result)),
    n
  )
  rows <- result[shown, ]
  say_result(
    `[[<-`(x, "result", rows),
    c(
      list(marker = shorten(rows$marker, 80)),
      if (length(unique(x$data$lower)) > 1) {
        list(direction = ifelse(x$data$lower[shown], "lower", "higher"))
      },
      list(AUC = format_fixed(rows$auc)),
      interval_column(rows, x$settings$conf_level),
      list(SE = format_fixed(rows$std.error), p = format_p(rows$p.value)),
      if (!single && length(unique(result$n_dropped)) > 1) {
        lapply(rows[c("n_pos", "n_neg")], format_count)
      }
    )
  )
  say_more(nrow(result) - n, "more marker")
  say_notes(result, n)
  say()
  say(
    describe_directions(x),
    sprintf(
      "The interval %s, on the %s scale.",
      if (length(describe_design(x$outcome)) > 0) "allows for the design" else "is DeLong's",
      c(logit = "logit", wald = "plain")[[x$settings$interval]]
    )
  )
  invisible(x)
}

print_model_fit <- function(x) {
  say("Cross-validated ROC curve of a model for", describe_outcome(x$outcome))
  say(describe_classes(x$outcome), describe_dropped(x$outcome), describe_design(x$outcome))
  say()
  say_result(
    x,
    c(
      list(model = shorten(x$result$marker, 80), AUC = format_fixed(x$result$auc)),
      interval_column(x$result, x$settings$conf_level),
      list(apparent = format_fixed(x$result$auc_apparent))
    )
  )
  say_notes(x$result, 1)
  say()
  say(
    sprintf(
      "The AUC is that of held-out samples, %s.",
      describe_validation(c(x$settings, resampled = TRUE))
    ),
    "The apparent one is that of the fitted values, which flatters the model."
  )
  invisible(x)
}

describe_samples <- function(fit) {
  result <- fit$result[!is.na(fit$result$auc), ]
  c(
    describe_classes(fit$outcome, max(result$n_pos), max(result$n_neg)),
    describe_dropped(fit$outcome, result$n_dropped),
    describe_design(fit$outcome),
    if (!is.null(fit$data$samples$weights)) {
      if (fit$data$samples$are_counts) "Weights are counts." else "Weights are sampling weights."
    }
  )
}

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
  say_result(
    utils::head(x, n),
    c(
      list(
        "a - b" = pair_names(rows),
        a = format_fixed(rows$auc_a),
        b = format_fixed(rows$auc_b),
        difference = format_fixed(rows$estimate)
      ),
      interval_column(rows, settings$conf_level),
      list(p = format_p(rows$p.value)),
      if (!identical(x$p.value, x$p.adjusted)) {
        rlang::set_names(list(format_p(rows$p.adjusted)), settings$adjust)
      }
    )
  )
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
        describe_validation(c(settings, resampled = TRUE))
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
  pair <- paste(side("a"), if (is.null(rows[["df"]])) "-" else "against", side("b"))
  if (!is.null(rows[["group_a"]])) {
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

#' @rdname roc_boot
#' @export
print.roc_boot <- function(x, ...) {
  x <- read_saved(x)
  if (!is_whole_result(x) || ...length() > 0) {
    return(print_plain(x, ...))
  }
  analysis <- attr(x, "analysis")
  settings <- analysis$settings
  fits <- fits_of(analysis$fit)
  say(
    if (settings$stratified) "Stratified bootstrap" else "Bootstrap",
    sprintf(
      "of the ROC curve for %s, %s",
      as_shown(fits[[1]]$outcome$name),
      count_of(settings$n_boot, "replicate")
    )
  )
  say(
    if (is_grouped(analysis$fit)) describe_groups(fits) else describe_samples(fits[[1]]),
    if (max(settings$n_lost) > 0) describe_lost(settings$n_lost, settings$n_boot)
  )
  curves <- vctrs::vec_group_loc(plain_table(x)[seq_len(match("marker", names(x)))])$loc
  if (in_markdown()) {
    say_result(x[unlist(utils::head(curves, 5)), ])
  } else {
    lapply(utils::head(curves, 5), function(rows) {
      print_boot_marker(plain_table(x)[rows, ], analysis$fit, settings$conf_level)
    })
  }
  say_more(length(curves) - 5, "more curve")
  say()
  say(
    if (!is_whole_square(settings$region)) {
      sprintf("The area is the %s.", describe_region(settings$region))
    },
    if (!is.null(settings$prevalence)) {
      sprintf("Predictive values are at a prevalence of %g.", settings$prevalence)
    },
    if (!is.null(x[["corrected"]])) {
      "The corrected figures and their intervals say how the cut-off will do in new samples."
    },
    describe_quantiles(fits[[1]]$outcome, "cutoff"),
    describe_directions(fits[[1]])
  )
  invisible(x)
}

print_boot_marker <- function(rows, fits, conf_level) {
  k <- Position(function(each) is_of_outcome(rows[1, ], each$outcome), fits_of(fits))
  fit <- fits_of(fits)[[k]]
  title <- toString(c(
    shorten(rows$marker[1], 60),
    if (is_grouped(fits)) group_labels(fits$fits)[k]
  ))
  term <- ifelse(rows$term == "threshold", sprintf("threshold (%s)", rows$criterion), rows$term)
  digits <- function(values) {
    is_cut <- rows$term == "threshold"
    replace(format_fixed(values), is_cut, format_boot_cutoffs(values[is_cut], fit, rows$marker[1]))
  }
  say()
  say_table(c(
    rlang::set_names(list(term), title),
    list(estimate = digits(rows$estimate)),
    if (!is.null(rows[["corrected"]])) list(corrected = format_figure(rows$corrected, 3)),
    interval_column(rows, conf_level, digits)
  ))
}
