#' Put fits of several cohorts together
#'
#' Joins fits from [roc_fit()] under the names that you give them. The result behaves like a fit
#' with `by`: `glance()` gives one table, `autoplot()` overlays the curves, and [roc_compare()]
#' tests the difference between the cohorts.
#'
#' @param ... Fits, each with a name. A fit that is passed as a variable is named after it.
#' @return A fit whose tables have the column `group`.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' training <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' validation <- roc_fit(type ~ glu, MASS::Pima.te, positive = "Yes")
#' autoplot(c(training, validation))
#' roc_compare(c(training, validation))
c.roc_fit <- function(...) {
  fits <- lapply(rlang::dots_list(...), roc_cells)
  spelled <- as.list(sys.call())[-1]
  names <- fit_names(if (length(spelled) == length(fits)) spelled else fits)
  if (anyDuplicated(names) > 0 || any(vapply(fits, has_groups, NA))) {
    fail("argument", "Each fit needs a name of its own, and none may have groups already.")
  }
  name_cell <- function(cells, name) {
    cell <- cells[[1]]
    cell$result <- with_group(cell$result, list(group = list(group = name)))
    cell$outcome$group <- c(list(group = name), cell$outcome$group)
    cell$outcome$is_cohort <- TRUE
    cell
  }
  new_fit(unname(Map(name_cell, fits, names)), "roc_fit")
}

# The names that fits were given in a call, or else their variables', or else their numbers.
fit_names <- function(spelled) {
  names <- rlang::names2(spelled)
  is_variable <- !nzchar(names) & vapply(spelled, is.name, NA)
  names[is_variable] <- vapply(spelled[is_variable], as.character, "")
  ifelse(nzchar(names), names, paste("fit", seq_along(names)))
}
