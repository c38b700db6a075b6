#' Sample size for an AUC, a comparison or a sensitivity
#'
#' Finds how many cases and controls a study needs, for a test to have some `power` or for an
#' interval to have some `margin`. Given `n_pos`, it finds the power and the margin instead.
#'
#' @section Method:
#' The plan is for this package's own analysis. One AUC is tested against 0.5 by the Mann-Whitney
#' test, and against any other value by the interval of [roc_fit()]. Two are compared by DeLong's
#' test. A sensitivity or a specificity is judged by Wilson's interval, at a cut-off fixed in
#' advance. Its power rises in small teeth, so the size is one at which the next 20 are enough too.
#'
#' With fewer than about 15 cases the power comes out up to 0.06 too low, which is the safe side.
#'
#' Assumed AUCs are taken to be those of markers that some transformation makes normal, with the
#' same spread in both classes. A pilot needs no such assumption: its own variances and ties are
#' used. But its AUC is taken as the truth, chance and all. If you picked the marker for doing well
#' in the pilot, plan with a lower AUC.
#'
#' @param auc The AUC that you expect, or two to compare. Or a pilot fit from [roc_fit()] with one
#'   marker or two, and independent samples.
#' @param sensitivity,specificity Instead of `auc`, the rate that you expect; a number.
#' @param power The chances of a significant result to plan for; numbers between 0 and 1. The
#'   default is 0.8.
#' @param margin Instead of `power`, half the width that the interval should have; numbers. For
#'   "0.80 give or take 0.05" it is 0.05.
#' @param n_pos Instead of either, the numbers of cases that you have.
#' @param null The value to test against; a number. The default is 0.5 for an AUC, and 0 for a
#'   difference. The test is to show that the truth lies on the side of `null` where you expect it.
#'   A negative difference plans for non-inferiority of the first marker, which must then be
#'   expected to fall short by less.
#' @param ratio The controls for each case; a number. The default is 1, or the pilot's.
#' @param prevalence Instead of `ratio`, the share of cases; a number between 0 and 1.
#' @param paired For two AUCs, `TRUE` if both markers are measured in the same samples. With
#'   `FALSE`, the sizes are those of each of two cohorts. The default is `TRUE` for a pilot or a
#'   `correlation`.
#' @param correlation For two paired markers, their correlation within each class; a number.
#' @param alpha The test's level, and one less the interval's; a number between 0 and 1.
#' @param alternative `"two.sided"` or `"one.sided"`, for the test.
#' @param marker The pilot's markers to plan for, if it has more; one name or two.
#' @param ... Must be empty.
#' @return A tibble of class `roc_size`, with a row for each size: `n_pos`, `n_neg`, their sum `n`,
#'   and the `power` and `margin` that they give. At most 10 million cases are considered.
#' @family classical ROC functions
#' @export
#' @examples
#' roc_size(0.8, null = 0.7, power = c(0.8, 0.9))
#' roc_size(c(0.85, 0.78), correlation = 0.5, prevalence = 0.2)
#' roc_size(sensitivity = 0.9, margin = 0.05, prevalence = 0.1)
#' roc_size(0.7, n_pos = c(20, 40))
roc_size <- function(
  auc = NULL,
  ...,
  sensitivity = NULL,
  specificity = NULL,
  power = NULL,
  margin = NULL,
  n_pos = NULL,
  null = NULL,
  ratio = NULL,
  prevalence = NULL,
  paired = NULL,
  correlation = NULL,
  alpha = 0.05,
  alternative = "two.sided",
  marker = NULL
) {
  check_no_dots(...)
  target <- one_given(auc = auc, sensitivity = sensitivity, specificity = specificity) %||%
    fail("argument", "Give the `auc`, `sensitivity` or `specificity` that you expect.")
  assumed <- assumed_values(
    target,
    auc %||% sensitivity %||% specificity,
    marker,
    paired,
    correlation
  )
  if (is.null(assumed$pilot)) {
    check_unused("marker", "%s is for a pilot fit.")
  }
  if (assumed$kind != "difference") {
    check_unused("paired", "%s is for two AUCs.")
  }
  goal <- one_given(power = power, margin = margin, n_pos = n_pos) %||% "power"
  one_given(ratio = ratio, prevalence = prevalence)
  n_sides <- match(
    check_choice(alternative, c("two.sided", "one.sided")),
    c("one.sided", "two.sided")
  )
  plan <- list(
    n_pos = vapply(n_pos, check_count, 0, 2, 1e7, "n_pos"),
    goal = vapply(if (goal != "n_pos") margin %||% power %||% 0.8, check_share, 0, goal),
    by_margin = goal == "margin",
    null = planned_null(null, assumed, goal),
    ratio = if (is.null(prevalence)) {
      check_number(ratio %||% assumed$ratio, 0, "ratio")
    } else {
      1 / check_share(prevalence) - 1
    },
    tail = check_share(alpha) / n_sides,
    confidence = 1 - alpha,
    most = 1e7
  )
  check_margin_side(assumed, plan$null)
  found <- cpp_roc_size(assumed, plan)
  if (length(found) == 0) {
    fail(
      "limit",
      "Not even 10 million cases would be enough.",
      "Is the expected value the same as `null`?"
    )
  }
  if (!all(found$margin > 0) %in% TRUE) {
    fail(
      "data",
      "The pilot shows no variance to plan with.",
      "Give the AUC that you expect instead."
    )
  }
  table <- as_table(
    n_pos = found$n_pos,
    n_neg = found$n_neg,
    n = found$n_pos + found$n_neg,
    power = found$power,
    margin = found$margin
  )
  settings <- c(
    assumed[names(assumed) != "pilot"],
    plan["null"],
    list(alpha = alpha, n_sides = n_sides, conf_level = 1 - alpha)
  )
  new_result_table(table, "roc_size", settings = settings)
}

# The name of the one argument that is not NULL, or NULL.
one_given <- function(...) {
  given <- names(Filter(Negate(is.null), list(...)))
  if (length(given) > 1) {
    fail("argument", sprintf("Give only one of %s.", list_some(quote_name(given))))
  }
  if (length(given) == 1) given
}

assumed_values <- function(target, values, marker, paired, correlation) {
  assumed <- if (inherits(values, c("roc_fit", "tds_fit"))) {
    read_pilot(roc_cells(values), marker)
  } else {
    list(pilot = NULL, ratio = 1)
  }
  if (is.null(assumed$pilot)) {
    if (!is.numeric(values) || !length(values) %in% seq_len(1 + (target == "auc"))) {
      fail_argument(
        target,
        if (target == "auc") "one or two AUCs, or a fit" else "a number",
        values
      )
    }
    assumed$values <- unname(vapply(values, check_share, 0, target))
  }
  is_difference <- length(assumed$values) == 2
  if (!is.null(correlation) && (!is_difference || !is.null(assumed$pilot) || isFALSE(paired))) {
    fail("argument", "`correlation` is for two assumed AUCs of the same samples.")
  }
  paired <- check_flag(paired %||% !(is.null(correlation) && is.null(assumed$pilot)), "paired")
  if (
    is_difference &&
      paired &&
      is.null(assumed$pilot) &&
      !(is_number(correlation) && abs(correlation) < 1)
  ) {
    fail_argument("correlation", "a number between -1 and 1 for paired markers", correlation)
  }
  kind <- if (is_difference) "difference" else target
  c(assumed, list(kind = kind, paired = paired, correlation = correlation %||% 0))
}

read_pilot <- function(cells, marker) {
  check_supported("pilot", cells)
  chosen <- fit_markers(cells[[1]], marker)
  if (length(chosen) > 2) {
    fail(
      "marker",
      sprintf("The pilot has %s.", count_of(length(chosen), "marker")),
      "Choose one or two with `marker`."
    )
  }
  result <- cells[[1]]$result[chosen, ]
  note_reversed(cells[[1]], chosen)
  list(
    pilot = roc_data(cells[[1]], chosen),
    values = result$auc,
    ratio = result$n_neg[1] / result$n_pos[1],
    markers = result$marker
  )
}

expected_value <- function(assumed) assumed$values[1] - c(assumed$values, 0)[2]

# A test beyond the margin would have power, but to show that the first marker is inferior.
check_margin_side <- function(assumed, null) {
  if (assumed$kind == "difference" && null < 0 && expected_value(assumed) < null) {
    fail(
      "argument",
      sprintf(
        "The first AUC is expected to be %.3g worse, beyond the non-inferiority margin of %g.",
        -expected_value(assumed),
        null
      ),
      "No study could show it to be non-inferior. Is the new marker's AUC the first one?"
    )
  }
}

planned_null <- function(null, assumed, goal) {
  kind <- assumed$kind
  if (kind == "difference") {
    return(check_number(null %||% 0, name = "null"))
  }
  if (kind == "auc" || !is.null(null)) {
    return(check_share(null %||% 0.5, "null"))
  }
  if (goal == "power") {
    fail("argument", sprintf("A %s needs a `margin`, or a `null` value to test against.", kind))
  }
  NA_real_
}

#' @export
print.roc_size <- function(x, ...) {
  x <- read_saved(x)
  if (!is_whole_result(x) || ...length() > 0) {
    return(print_plain(x, ...))
  }
  settings <- attr(x, "analysis")$settings
  kind <- settings$kind
  values <- list_some(sprintf("%.3g", settings$values))
  say(
    "Sample size for",
    switch(kind, auc = "an AUC of", difference = "comparing AUCs of", paste("a", kind, "of")),
    values,
    if (!is.null(settings$markers)) {
      sprintf("(%s in the pilot)", list_some(as_shown(settings$markers)))
    }
  )
  say()
  say_table(format(x))
  say()
  say(
    if (!is.na(settings$null)) {
      sprintf(
        "The power is that of a %s-sided test at level %g to show that the %s is %s %g.",
        c("one", "two")[settings$n_sides],
        settings$alpha,
        switch(kind, auc = "AUC", difference = "first AUC less the second", kind),
        if (expected_value(settings) > settings$null) "above" else "below",
        settings$null
      )
    },
    sprintf("The margin is half the width of the %g%% interval.", 100 * settings$conf_level),
    if (kind == "difference") {
      if (settings$paired) {
        "Both markers are measured in every sample."
      } else {
        "Each of the two cohorts needs this many samples."
      }
    }
  )
  invisible(x)
}

#' @rdname rocrange-format
#' @export
format.roc_size <- function(x, ..., digits = 2) {
  columns_of <- function(x) {
    c(
      count_column("Cases", x$n_pos),
      count_column("Controls", x$n_neg),
      count_column("Total", x$n),
      if (!anyNA(x$power)) number_column("Power", x$power),
      number_column("Margin", x$margin, more = 1)
    )
  }
  format_result(x, columns_of, digits, ...)
}

#' @export
tidy.roc_size <- function(x, ...) tidy_table(x, ...)
