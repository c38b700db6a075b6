# A panel as a scorer: a constant, a coefficient for each covariate, a constant for each stratum,
# and points for each step of its markers. Their sum is the log odds.
#
# The model's `inputs` are a scorer of those markers. Each of its `steps` has the `starts` and the
# `points` of one marker's steps.

#' @export
# nolint start: object_name_linter.
model_batch.rocrange_points <- function(model, columns, rows, controls) {
  # nolint end
  batch <- new_batch(model$inputs, columns, rows, controls)
  has_any <- !Reduce(`&`, lapply(batch$values, is.na))
  n_missing <- vapply(batch$values, function(x) sum(is.na(x) & has_any), 0)
  names(n_missing) <- model$inputs$markers$name
  if (any(n_missing > 0)) {
    counts <- sprintf("%s in %s", format_count(n_missing), quote_name(names(n_missing)))
    tell(
      "missing",
      sprintf("Missing values count as the marker's average: %s.", list_some(counts[n_missing > 0]))
    )
  }
  batch$inputs <- batch
  batch$absent <- names(n_missing)[n_missing == sum(has_any)]
  if (length(rows) == 0) {
    return(replace(batch, "values", list(list(double()))))
  }
  design <- list(strata = model$inputs$outcome$design$strata, covariates = model$covariates)
  samples <- with_new_design(new_samples(logical(length(rows))), list(design = design), batch)
  batch$values <- list(panel_risks(model, score(model$inputs, "range", batch), samples))
  c(
    batch,
    list(strata = samples$strata, has_new_strata = any(samples$strata >= length(model$offsets)))
  )
}

# The covariates, and after them each one's excess over its `knots`.
with_bends <- function(x, knots) {
  excess <- Map(function(column, at) pmax(x[, column] - at, 0), knots$column, knots$at)
  do.call(cbind, c(list(x), excess))
}

# A sample without any of the markers has no risk.
panel_risks <- function(model, scores, samples) {
  points_of <- function(x, steps) {
    replace(steps$points[findInterval(x, steps$starts[-1]) + 1], is.na(x), 0)
  }
  log_odds <- Reduce(`+`, Map(points_of, scores, model$steps), model$constant)
  if (length(model$coefficients) > 0) {
    log_odds <- log_odds +
      as.vector(with_bends(samples$covariates, model$knots) %*% model$coefficients)
  }
  if (length(model$offsets) > 0) {
    log_odds <- log_odds + c(model$offsets, 0)[pmin(samples$strata, length(model$offsets)) + 1]
  }
  # Rounded, so that equal sums are tied.
  replace(stats::plogis(round(log_odds, 9)), Reduce(`&`, lapply(scores, is.na)), NA)
}
