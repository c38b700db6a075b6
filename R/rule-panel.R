# A panel as a scorer: a constant, a coefficient for each covariate, a constant for each stratum,
# and points for each step of its markers. Their sum is the log odds.
#
# The model's `inputs` are a scorer of those markers. Each of its `steps` has the `starts` and the
# `points` of one marker's steps.

#' @export
model_batch.rocrange_points <- function(model, columns, rows, controls) {
  batch <- new_batch(model$inputs, columns, rows, controls)
  n_missing <- vapply(batch$values, function(x) sum(is.na(x)), 0)
  names(n_missing) <- model$inputs$markers$name
  if (any(n_missing > 0)) {
    counts <- sprintf("%s in %s", format_count(n_missing), quote_name(names(n_missing)))
    tell(
      "missing",
      sprintf("Missing values count as the marker's average: %s.", list_some(counts[n_missing > 0]))
    )
  }
  batch$absent <- names(n_missing)[n_missing == length(rows)]
  batch$values <- list(if (length(rows) > 0) panel_risks(model, batch) else double())
  batch
}

# A sample without any of the markers has no risk.
panel_risks <- function(model, batch) {
  scores <- score(model$inputs, "range", batch)
  points_of <- function(x, steps) {
    replace(steps$points[findInterval(x, steps$starts[-1]) + 1], is.na(x), 0)
  }
  log_odds <- Reduce(`+`, Map(points_of, scores, model$steps), model$constant)
  design <- list(strata = model$inputs$outcome$design$strata, covariates = model$covariates)
  samples <- with_new_design(new_samples(logical(length(log_odds))), list(design = design), batch)
  if (length(model$coefficients) > 0) {
    log_odds <- log_odds + as.vector(samples$covariates %*% model$coefficients)
  }
  if (length(model$offsets) > 0) {
    log_odds <- log_odds + c(model$offsets, 0)[pmin(samples$strata, length(model$offsets)) + 1]
  }
  # Rounded, so that equal sums are tied.
  replace(stats::plogis(round(log_odds, 9)), Reduce(`&`, lapply(scores, is.na)), NA)
}
