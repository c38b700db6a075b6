# A fit as the classical functions take it: its empirical curve, with the design in its samples.

# nolint start: object_name_linter.
#' @export
as_roc_fit.tds_fit <- function(x, partner = NULL) {
  # nolint end
  if (inherits(partner, "tds_fit")) {
    check_same_verification(x, read_saved(partner))
  }
  fits <- c(
    list(x),
    if (inherits(partner, "tds_fit") && is_same_sample(x, read_saved(partner))) {
      list(read_saved(partner))
    }
  )
  rows <- Reduce(intersect, lapply(fits, `[[`, "rows"))
  own <- match(rows, x$rows)
  samples <- new_samples(x$data$samples$labels[own])
  outcome <- x$outcome
  if (x$settings$method != "srs") {
    counts <- if (length(x$data$cohort_counts) > 0) {
      reorder_regions(x$data$cohort_counts, x$data)
    } else {
      x$regions$random
    }
    samples <- with_fields(
      samples,
      regions = subject_regions(x)[own] - 1L,
      region_counts = as.double(counts)
    )
    outcome$design$sampling <- list(
      name = x$regions$name,
      is_second = isTRUE(x$regions$is_second),
      recipe = x$regions$recipe,
      is_cohort = !is.null(x$verification),
      covariates = if (isTRUE(x$verification$by_covariates)) {
        list(
          x = x$data$samples$covariates[own, , drop = FALSE],
          spec = x$covariates,
          roles = x$roles
        )
      }
    )
  }
  outcome$samples <- samples
  markers <- list(
    values = lapply(fits, function(fit) (fit$data$sign * fit$data$y)[match(rows, fit$rows)]),
    name = vapply(fits, function(fit) fit$markers$name, ""),
    scale = lapply(fits, function(fit) fit$markers$scale[[1]]),
    problem = rep(NA_character_, length(fits)),
    recipes = x$markers$recipes,
    lower = vapply(fits, function(fit) fit$settings$direction == "lower", NA)
  )
  new_fit(fit_curves(list(markers = markers, outcomes = list(outcome))), "roc_fit")
}

# Each subject's region, in the user's order.
subject_regions <- function(fit) reorder_regions(seq_along(fit$weights), fit$data)[fit$data$region]

# Two fits of one cohort that explain its verification differently can be neither paired nor
# unpaired.
check_same_verification <- function(a, b) {
  rows <- intersect(a$rows, b$rows)
  labels <- function(fit) fit$data$samples$labels[match(rows, fit$rows)]
  is_one_cohort <- !is.null(a$verification) &&
    !is.null(b$verification) &&
    (identical(a$verification$along, b$verification$along) ||
      (length(rows) > length(a$rows) / 2 && identical(labels(a), labels(b))))
  if (is_one_cohort && !is_same_sample(a, b)) {
    fail(
      "verification",
      paste(
        "The two fits are of one cohort, but differ in its rows'",
        "order or in what verification depends on."
      ),
      "Give both the same table and the same `sampled_on`, `covariates` and `cutpoints`."
    )
  }
}

# Two samples would not agree in the class and the region of every row.
is_same_sample <- function(a, b) {
  rows <- intersect(a$rows, b$rows)
  about <- function(fit) {
    own <- match(rows, fit$rows)
    list(fit$data$samples$labels[own], subject_regions(fit)[own], fit$regions$cutpoints)
  }
  length(rows) > 0 && identical(about(a), about(b))
}

#' @rdname tidy.tds_fit
#' @inheritParams predict.roc_fit
#' @export
predict.tds_fit <- function(object, newdata = NULL, ..., threshold = NULL) {
  check_no_dots(...)
  stats::predict(as_roc_fit(read_saved(object)), newdata, threshold = threshold)
}
