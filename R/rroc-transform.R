#' Restricted features for any model
#'
#' Keeps each marker's values inside its informative range and recodes the rest, so that a model
#' such as a random forest does not learn from the noise outside. By default a marker is
#' restricted only if its row has `restrict = TRUE`. The ranges are learned from the
#' outcome, so a model must be judged on data that the screen has not seen; [step_restrict()] sees
#' to that in resampling.
#'
#' @inheritParams predict.rroc_fit
#' @param x A screen from [rroc_screen()], or the rows of it whose markers are to be restricted; or
#'   a fit from [rroc_fit()]. With `newdata` and plain numeric markers, any table with the columns
#'   `marker`, `part`, `threshold` and perhaps `restrict` will do.
#' @param newdata A data frame or matrix with the markers, found by name. The default is the markers
#'   that were analysed.
#' @param ... Must be empty.
#' @param outside What a value outside the range becomes: `"clamp"`, the threshold itself, which
#'   suits markers of any sign and models of any kind; `NA`; or a number. Glehr et al. use `-1`,
#'   which is refused where it could be mistaken for a value in the range.
#' @param indicator `TRUE` adds a 0/1 column `<marker>_kept` for each restricted marker.
#' @param outcome The outcome whose ranges to use, if the screen has several; a string.
#' @return `newdata` as a tibble, with those markers recoded as numbers. Missing values stay
#'   missing, and other columns stay as they are. A computed marker is added under its own name.
#'   Where the thresholds are quantiles (see [rocrange-design]), so are the recoded markers.
#' @family restricted ROC functions
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' early <- survival::pbc[1:200, ]
#' later <- survival::pbc[201:312, c("id", "albumin", "chol")]
#' hits <- rroc_screen(Surv(time, status == 2) ~ albumin + chol, early, horizon = 1826, n_perm = 0)
#' rroc_transform(hits, later, indicator = TRUE)
rroc_transform <- function(
  x,
  newdata = NULL,
  ...,
  outside = "clamp",
  indicator = FALSE,
  outcome = NULL,
  rule = "chosen",
  controls = NULL
) {
  check_no_dots(...)
  check_outside(outside)
  check_flag(indicator)
  is_bare <- is.data.frame(x) && (!inherits(x, "rroc_screen") || is.null(attr(x, "analysis")))
  cell <- if (is_bare) bare_cell(x, outcome) else one_rroc_cell(x, outcome)
  names <- cell$markers$name[cell$j]
  check_one_each(names, rlang::set_names(names))
  cell$rules <- without_both_ends(cell$rules)
  rules <- cell_rule(cell, rule)
  given <- if (!is.null(newdata)) scorer_columns(rules$scorer, newdata)
  if (is.null(newdata)) {
    check_unused("controls", "%s needs `newdata`.")
  }
  batch <- if (is.null(newdata)) {
    own_batch(rules$scorer)
  } else {
    new_batch(rules$scorer, given, controls = controls)
  }
  values <- score(rules$scorer, "range", batch)
  kept <- in_range(rules, values)
  recoded <- Map(
    recode_outside,
    values,
    kept,
    rules$threshold,
    names,
    MoreArgs = list(outside = outside)
  )
  columns <- as.list(given)
  columns[names] <- recoded
  if (indicator) {
    added <- paste0(names, "_kept")[rules$part != "all"]
    if (any(added %in% names(columns))) {
      fail(
        "column",
        sprintf("There is a column %s already.", quote_name(intersect(added, names(columns))[1]))
      )
    }
    columns[added] <- lapply(kept[rules$part != "all"], as.integer)
  }
  like_newdata(columns, newdata)
}

check_outside <- function(outside) {
  if (
    !identical(outside, "clamp") &&
      !is_number(outside) &&
      !(is.atomic(outside) && identical(is.na(outside), TRUE))
  ) {
    fail_argument("outside", "\"clamp\", NA or a number", outside)
  }
}

recode_outside <- function(values, kept, threshold, name, outside) {
  values <- as.double(values)
  if (is_number(outside) && is.finite(threshold)) {
    inside <- values[which(kept)]
    if (any(inside <= outside) && any(inside >= outside)) {
      fail(
        "argument",
        sprintf(
          "`outside` is %g, which lies among the kept values of %s.",
          outside,
          quote_name(name)
        ),
        "Use the default, \"clamp\", or a number beyond them."
      )
    }
  }
  replace(values, which(!kept), if (identical(outside, "clamp")) threshold else as.double(outside))
}
