#' Restrict markers in a recipe
#'
#' A step for the recipes package that does what [rroc_transform()] does. It learns the ranges in
#' `prep()` alone, so resampled performance stays honest, and `bake()` needs no outcome.
#'
#' `min_kept` and `n_best` can be tuned. Frequency weights count as repeated rows. Under importance
#' weights each range's AUC is the weighted one, standardised at the classes' effective sizes.
#'
#' @inheritParams rroc_transform
#' @inheritParams rroc_fit
#' @param recipe A recipe.
#' @param ... Selectors of the markers, such as `all_numeric_predictors()`.
#' @param outcome The name of the outcome, if the recipe has several; a string.
#' @param positive,negative The classes, needed only if the outcome has more than two values.
#' @param n_best How many of the markers to keep, from the best down; a whole number. The others
#'   are removed. The default keeps all.
#' @param role The role of the indicator columns; a string.
#' @param trained,skip,id As in every step.
#' @return The recipe with the step added. The step's `tidy()` has `terms`, the `part` and
#'   `threshold` that it applies, and `id`.
#' @family restricted ROC functions
#' @export
#' @examplesIf rlang::is_installed(c("MASS", "recipes"))
#' restricted <- recipes::recipe(type ~ ., MASS::Pima.tr) |>
#'   step_restrict(recipes::all_numeric_predictors()) |>
#'   recipes::prep()
#' tidy(restricted, 1)
#' recipes::bake(restricted, MASS::Pima.te)
step_restrict <- function(
  recipe,
  ...,
  outcome = NULL,
  positive = NULL,
  negative = NULL,
  outside = "clamp",
  indicator = FALSE,
  min_kept = 0,
  n_best = NULL,
  rule = "chosen",
  role = "predictor",
  trained = FALSE,
  skip = FALSE,
  id = recipes::rand_id("restrict")
) {
  rlang::check_installed("recipes", "for step_restrict().")
  check_outside(outside)
  step <- recipes::step(
    subclass = "restrict",
    terms = rlang::enquos(...),
    outcome = outcome,
    positive = positive,
    negative = negative,
    outside = outside,
    indicator = check_flag(indicator),
    min_kept = min_kept,
    n_best = n_best,
    rule = check_choice(rule, rule_names),
    format = saved_format,
    screen = NULL,
    removed = character(),
    role = role,
    trained = trained,
    skip = skip,
    id = id
  )
  recipes::add_step(recipe, step)
}

screen_for_step <- function(step, markers, outcome, weights) {
  samples <- add_weights(new_samples(!is_blank(outcome[[1]]) | NA), weights, NULL, FALSE)
  rows <- if (samples$are_counts && !is.null(weights)) {
    counted_rows(samples$weights)
  } else {
    which((samples$weights %||% 1) > 0 & in_use(samples))
  }
  classes <- outcome[[1]][rows]
  # Swapping the classes never changes a restriction, so either may be the positive one.
  screen <- rroc_screen(
    markers[rows, ],
    outcome[rows, ],
    positive = step$positive %||% if (is.null(step$negative)) classes[1],
    negative = step$negative,
    n_perm = 0,
    min_kept = step$min_kept,
    keep_data = !samples$are_counts
  )
  if (samples$are_counts) screen else with_weighted_ranges(screen, samples$weights[rows])
}

# The rows then state only what the step applies.
with_weighted_ranges <- function(screen, weights) {
  cell <- cells_of(screen)[[1]]
  samples <- with_fields(cell$samples, weights = weights, are_counts = FALSE)
  found <- cpp_rroc_weighted(cell$markers$values, samples, cell$settings$min_kept)
  j <- match(screen$marker, cell$markers$name)
  screen$part <- replace(found$part[j], is.na(screen$part), NA)
  screen$threshold <- as_reported(found$threshold, cell$markers$scale)[j]
  screen$restrict <- found$restrict[j]
  attr(screen, "analysis")$cells <- stored_cells(list(cell), keep_data = FALSE)
  screen[order(-found$statistic[j]), c("outcome", "marker", "restrict", "part", "threshold")]
}

# lintr does not know the generics of a suggested package.
# nolint start: object_name_linter.

#' @exportS3Method recipes::prep
prep.step_restrict <- function(x, training, info = NULL, ...) {
  x <- read_saved(x)
  markers <- unname(recipes::recipes_eval_select(x$terms, training, info))
  outcomes <- info$variable[info$role %in% "outcome"]
  outcome <- check_choice(
    x$outcome %||% if (length(outcomes) == 1) outcomes,
    if (is.null(x$outcome) && length(outcomes) > 0) outcomes else names(training),
    "outcome"
  )
  if (inherits(training[[outcome]], "Surv")) {
    fail(
      "outcome",
      "step_restrict() takes no Surv() outcome: its ranges hold for the event by one horizon only.",
      "Use rroc_panel() with `horizon`, or rroc_screen() and then rroc_transform()."
    )
  }
  unusable <- markers[!vapply(training[markers], has_order, NA)]
  if (length(unusable) > 0) {
    fail(
      "marker",
      sprintf(
        "step_restrict() cannot use %s, whose values have no order.",
        list_some(quote_name(unusable), 20)
      ),
      "Select only markers, as with all_numeric_predictors()."
    )
  }
  if (length(markers) > 0) {
    weights <- recipes::get_case_weights(info, training)
    screen <- screen_for_step(x, training[markers], training[outcome], weights)
    x$screen <- utils::head(
      screen,
      check_count(x$n_best %||% length(markers), 1, 1e7, "n_best")
    )
    x$removed <- setdiff(markers, x$screen$marker)
  }
  x$trained <- TRUE
  x
}

#' @exportS3Method recipes::bake
bake.step_restrict <- function(object, new_data, ...) {
  object <- read_saved(object)
  if (is.null(object$screen)) {
    return(new_data)
  }
  rroc_transform(
    object$screen,
    new_data[!names(new_data) %in% object$removed],
    outside = object$outside,
    indicator = object$indicator,
    rule = object$rule
  )
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_restrict <- function(x, ...) "rocrange"

#' @exportS3Method generics::tunable
tunable.step_restrict <- function(x, ...) {
  tibble::tibble(
    name = c("min_kept", "n_best"),
    call_info = list(
      list(pkg = "dials", fun = "threshold", range = c(0, 0.9)),
      list(pkg = "dials", fun = "num_terms", range = c(1L, 10L))
    ),
    source = "recipe",
    component = "step_restrict",
    component_id = x$id
  )
}

# nolint end

#' @export
print.step_restrict <- function(x, width = max(20, options()$width - 30), ...) {
  recipes::print_step(x$screen$marker, x$terms, x$trained, "Restricted ranges for ", width)
  invisible(x)
}

#' @export
tidy.step_restrict <- function(x, ...) {
  x <- read_saved(x)
  terms <- if (x$trained) as.character(x$screen$marker) else unname(recipes::sel2char(x$terms))
  part <- x$screen$part %||% rep(NA_character_, length(terms))
  threshold <- x$screen$threshold %||% rep(NA_real_, length(terms))
  is_restricted <- switch(x$rule, chosen = x$screen$restrict, restricted = TRUE, FALSE)
  is_whole <- which(!is.na(part) & !(is_restricted %||% TRUE))
  as_table(
    terms = terms,
    part = replace(part, is_whole, "all"),
    threshold = replace(threshold, is_whole, -Inf),
    id = rep(x$id, length(terms))
  )
}
