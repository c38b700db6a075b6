#' @rdname roc_fit
#' @param n The most markers to print; a number.
#' @export
print.roc_fit <- function(x, ..., n = 10) {
  x <- read_saved(x)
  result <- x$result
  single <- nrow(result) == 1
  say(
    if (single) "ROC curve of" else "ROC curves of",
    if (single) as_shown(result$marker) else count_of(nrow(result), "marker"),
    "for",
    as_shown(x$outcome$name)
  )
  say(describe_samples(x))
  say()
  shown <- utils::head(if (nrow(result) > n) order(-result$auc) else seq_len(nrow(result)), n)
  rows <- result[shown, ]
  say_table(c(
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
  ))
  say_more(nrow(result) - n, "more marker")
  say_notes(result, n)
  say()
  say(
    describe_directions(x),
    sprintf(
      "The interval is DeLong's, on the %s scale.",
      c(logit = "logit", wald = "plain")[[x$settings$interval]]
    )
  )
  invisible(x)
}

describe_samples <- function(fit) {
  result <- fit$result[!is.na(fit$result$auc), ]
  c(
    describe_classes(fit$outcome, max(result$n_pos), max(result$n_neg)),
    describe_dropped(fit$outcome, result$n_dropped),
    if (!is.null(fit$data$samples$weights)) {
      if (fit$data$samples$are_counts) "Weights are counts." else "Weights are sampling weights."
    }
  )
}

describe_directions <- function(fit) {
  if (length(unique(fit$data$lower)) == 1) {
    describe_direction(if (fit$data$lower[1]) "lower" else "higher")
  }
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
    describe_classes(analysis$outcome, max(x$n_pos), max(x$n_neg)),
    if (!settings$paired) "The two sides count as independent samples.",
    if (settings$paired) describe_dropped(analysis$outcome, analysis$n_dropped)
  )
  say()
  rows <- utils::head(plain_table(x), n)
  say_table(c(
    list(
      "a - b" = paste(shorten(rows$marker_a, 36), "-", shorten(rows$marker_b, 36)),
      a = format_fixed(rows$auc_a),
      b = format_fixed(rows$auc_b),
      difference = format_fixed(rows$estimate)
    ),
    interval_column(rows, settings$conf_level),
    list(p = format_p(rows$p.value)),
    if (!identical(x$p.value, x$p.adjusted)) {
      rlang::set_names(list(format_p(rows$p.adjusted)), settings$adjust)
    }
  ))
  say_more(nrow(x) - n, "more pair")
  if (settings$alternative != "two.sided") {
    say()
    say(sprintf("One-sided: a small p says that a is %s than b.", settings$alternative))
  }
  invisible(x)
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
  say(
    if (settings$stratified) "Stratified bootstrap" else "Bootstrap",
    sprintf(
      "of the ROC curve for %s, %s",
      as_shown(analysis$fit$outcome$name),
      count_of(settings$n_boot, "replicate")
    )
  )
  say(
    describe_samples(analysis$fit),
    if (max(settings$n_lost) > 0) describe_lost(settings$n_lost, settings$n_boot)
  )
  fit <- analysis$fit
  markers <- unique(x$marker)
  for (marker in utils::head(markers, 5)) {
    rows <- plain_table(x)[x$marker == marker, ]
    term <- ifelse(rows$term == "threshold", sprintf("threshold (%s)", rows$criterion), rows$term)
    j <- match(marker, fit$markers$name)
    scale <- if (!identical(fit$markers$scale[[j]]$kind, "ranked")) fit$markers$scale[[j]]
    digits <- function(values) {
      is_cut <- rows$term == "threshold" & !is.na(values)
      cuts <- vapply(
        values[is_cut],
        format_threshold,
        "",
        marker_values(fit$data, j),
        scale,
        fit$data$lower[j]
      )
      replace(format_fixed(values), is_cut, cuts)
    }
    say()
    say_table(c(
      rlang::set_names(list(term), shorten(marker, 60)),
      list(estimate = digits(rows$estimate)),
      interval_column(rows, settings$conf_level, digits)
    ))
  }
  say_more(length(markers) - 5, "more marker")
  say()
  say(
    if (!is_whole_square(settings$region)) {
      sprintf("The area is the %s.", describe_region(settings$region))
    },
    if (!is.null(settings$prevalence)) {
      sprintf("Predictive values are at a prevalence of %g.", settings$prevalence)
    },
    describe_directions(analysis$fit)
  )
  invisible(x)
}
