#' Restrict markers in a recipe
#'
#' A step for the recipes package that does what [rroc_transform()] does. It learns the ranges in
#' `prep()` alone, so resampled performance stays honest, and `bake()` needs no outcome.
#'
#' @inheritParams rroc_transform
#' @inheritParams rroc_fit
#' @param recipe A recipe.
#' @param ... Selectors of the markers, such as `all_numeric_predictors()`.
#' @param outcome The name of the outcome, if the recipe has several; a string.
#' @param positive,negative The classes, needed only if the outcome has more than two values.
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
    rule = check_choice(rule, rule_names),
    screen = NULL,
    role = role,
    trained = trained,
    skip = skip,
    id = id
  )
  recipes::add_step(recipe, step)
}

# A step of format 1 has no `rule`.
step_rule <- function(step) step[["rule"]] %||% "restricted"

# lintr does not know the generics of a suggested package.
# nolint start: object_name_linter.

#' @exportS3Method recipes::prep
prep.step_restrict <- function(x, training, info = NULL, ...) {
  markers <- unname(recipes::recipes_eval_select(x$terms, training, info))
  outcomes <- info$variable[info$role %in% "outcome"]
  outcome <- check_choice(
    x$outcome %||% if (length(outcomes) == 1) outcomes,
    if (is.null(x$outcome) && length(outcomes) > 0) outcomes else names(training),
    "outcome"
  )
  if (length(markers) > 0) {
    # Swapping the classes never changes a restriction, so either may be the positive one.
    classes <- training[[outcome]]
    x$screen <- rroc_screen(
      training[markers],
      training[outcome],
      positive = x$positive %||% if (is.null(x$negative)) classes[!is_blank(classes)][1],
      negative = x$negative,
      n_perm = 0,
      min_kept = x$min_kept,
      keep_data = FALSE
    )
  }
  x$trained <- TRUE
  x
}

#' @exportS3Method recipes::bake
bake.step_restrict <- function(object, new_data, ...) {
  if (is.null(object$screen)) {
    return(new_data)
  }
  rroc_transform(
    object$screen,
    new_data,
    outside = object$outside,
    indicator = object$indicator,
    rule = step_rule(object)
  )
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_restrict <- function(x, ...) "rocrange"

# nolint end

#' @export
print.step_restrict <- function(x, width = max(20, options()$width - 30), ...) {
  recipes::print_step(x$screen$marker, x$terms, x$trained, "Restricted ranges for ", width)
  invisible(x)
}

#' @export
tidy.step_restrict <- function(x, ...) {
  terms <- if (x$trained) as.character(x$screen$marker) else unname(recipes::sel2char(x$terms))
  part <- x$screen$part %||% rep(NA_character_, length(terms))
  threshold <- x$screen$threshold %||% rep(NA_real_, length(terms))
  is_restricted <- switch(step_rule(x), chosen = x$screen$restrict, restricted = TRUE, FALSE)
  is_whole <- which(!is.na(part) & !(is_restricted %||% TRUE))
  as_table(
    terms = terms,
    part = replace(part, is_whole, "all"),
    threshold = replace(threshold, is_whole, -Inf),
    id = rep(x$id, length(terms))
  )
}
