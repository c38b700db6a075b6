# Fits of one analysis in several groups, or at several horizons.

# `rows` has, for each fit, its rows of the data; or is NULL if the groups are not sets of rows.
new_grouped_fit <- function(fits, class, rows = NULL) {
  new_saved(list(fits = fits, rows = rows), c(class, "grouped_fit", class(fits[[1]])))
}

is_grouped <- function(x) inherits(x, "grouped_fit")

fits_of <- function(x) if (is_grouped(x)) x$fits else list(x)

# fit_one(outcome) for each outcome. Only `by` or several horizons make a grouped fit.
fit_each_group <- function(outcomes, class, fit_one) {
  fits <- lapply(outcomes, function(outcome) in_group(outcome, fit_one(outcome)))
  if (length(fits) == 1 && is.null(outcomes[[1]]$design$by)) {
    return(fits[[1]])
  }
  rows <- lapply(outcomes, `[[`, "group_rows")
  new_grouped_fit(fits, class, if (all(lengths(rows) > 0) && !anyDuplicated(unlist(rows))) rows)
}

over_groups <- function(x, table_of, ...) {
  vctrs::vec_rbind(!!!lapply(x$fits, function(fit) in_group(fit$outcome, table_of(fit, ...))))
}

#' @export
glance.grouped_fit <- function(x, ...) over_groups(read_saved(x), glance, ...)

#' @export
tidy.grouped_fit <- function(x, ...) over_groups(read_saved(x), tidy, ...)

#' @export
predict.grouped_fit <- function(object, newdata = NULL, ..., threshold = NULL) {
  object <- read_saved(object)
  if (is.null(object$rows)) {
    fail(
      "argument",
      "This fit has several rules for each sample, so no single prediction.",
      "Fit one horizon, class or cohort alone to predict by it."
    )
  }
  predict_one <- function(fit) {
    own <- if (is.data.frame(threshold)) {
      threshold[is_of_outcome(threshold, fit$outcome), ]
    } else {
      threshold
    }
    do.call(stats::predict, c(list(fit, newdata, ...), if (!is.null(own)) list(threshold = own)))
  }
  calls <- lapply(object$fits, predict_one)
  combined <- replace(calls[[1]], TRUE, NA)
  for (k in seq_along(calls)) {
    rows <- if (is.null(newdata)) {
      object$rows[[k]]
    } else {
      in_new_group(object$fits[[k]]$outcome, newdata)
    }
    combined[rows] <- calls[[k]][rows]
  }
  combined
}

#' @export
augment.grouped_fit <- function(x, newdata = NULL, ..., data = NULL) {
  newdata <- newdata %||% data
  calls <- list(.pred_class = stats::predict(x, newdata, ...))
  if (!is.null(newdata)) {
    return(add_columns(newdata, x$fits[[1]]$markers, calls))
  }
  parts <- Map(
    function(fit, rows) with_group(augment(fit, ...)[rows, ], fit$outcome),
    x$fits,
    x$rows
  )
  vctrs::vec_rbind(!!!parts)[match(seq_along(calls[[1]]), unlist(x$rows)), ]
}
