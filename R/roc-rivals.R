# What a panel is compared with, in its own folds.

# Cells in which the `fit` stands beside `other`, or else beside its rivals, in its own folds.
beside_rivals <- function(fit, other, paired, is_first = TRUE) {
  cells <- cells_of(fit)
  if (
    !is.null(other) && (has_groups(cells) || (!is_model(other) && has_groups(roc_cells(other))))
  ) {
    fail("argument", "A fit with groups is compared within itself, so it takes no second fit.")
  }
  map_cells(cells, function(cell) {
    own <- rlang::set_names(cell$markers$values, cell$markers$name)
    others <- if (is.null(other)) cell$rivals else in_folds_of(cell, other, paired)
    values <- if (is_first) c(own, others) else c(others, own)
    with_markers(cell, rlang::set_names(values, make.unique(names(values), " ")))
  })
}

# The values of a model, another panel or a fit's markers, for the cell's held-out rows.
in_folds_of <- function(cell, other, paired) {
  rows <- unlist(cell$held_out)
  if (is_model(other)) {
    return(refitted_beside(cell, other))
  }
  partner <- roc_cells(other)[[1]]
  if (has_folds(partner)) {
    if (!is.null(partner$markers$model) && is.null(partner$rivals)) {
      fail("model", "The model must be refitted in the panel's folds.", "Give the glm() itself.")
    }
    design <- function(cell) c(cell$held_out, with_fields(cell$samples, selection_factor = NULL))
    if (!identical(design(partner), design(cell))) {
      fail(
        "model",
        "The two fits differ in their patients, their design or their folds.",
        "Fit both to one data frame, with the same set.seed() before each."
      )
    }
    return(rlang::set_names(partner$markers$values, partner$markers$name))
  }
  check_same_outcome(cell, partner$samples$labels)
  if (is.null(paired)) {
    fail("argument", "Are the fit's rows the panel's patients?", "If so, add `paired = TRUE`.")
  }
  chosen <- fit_markers(partner)
  values <- lapply(chosen, function(j) {
    marker_values(partner$markers, j)[rows] * if (partner$markers$lower[j]) -1 else 1
  })
  rlang::set_names(values, partner$markers$name[chosen])
}

# `labels` are for the rows of the cell's data, and may have gaps.
check_same_outcome <- function(cell, labels, is_same = TRUE) {
  own <- cell$samples$labels
  others <- labels[unlist(cell$held_out)]
  is_same <- is_same &&
    length(labels) == length(cell$markers$model$fitted) &&
    any(own == others, na.rm = TRUE) &&
    all(own == others, na.rm = TRUE)
  if (!is_same) {
    fail(
      "model",
      "The two differ in their outcome or data, so they may be of other patients.",
      "Fit both to one data frame."
    )
  }
}

refitted_beside <- function(cell, model) {
  check_not_model(if (!inherits(model, "glm")) model)
  name <- model_name(model)
  check_model(model, name)
  if (!is.null(cell$samples$times) || any(model$prior.weights != 1)) {
    fail("model", "A glm() is compared with a panel only without weights or censoring.")
  }
  frame <- cell$markers$model$frame[-1]
  shared <- intersect(names(frame), names(model$data))
  rows <- model_rows(model)
  n_rows <- if (is.data.frame(model$data)) nrow(model$data) else max(rows)
  labels <- replace(rep(NA, n_rows), rows, model_response(model)$y == 1)
  is_same <- all.equal(frame[shared], as.list(model$data)[shared], check.attributes = FALSE)
  check_same_outcome(cell, labels, isTRUE(is_same))
  kept <- which(rows %in% unlist(cell$held_out))
  held_out <- lapply(cell$held_out, match, rows[kept])
  fits <- refit_in_folds(
    model_parts(model, kept, name),
    new_samples(labels[rows[kept]]),
    lapply(held_out, stats::na.omit)
  )
  rlang::set_names(list(unlist(Map(`[`, fits$of_fold, held_out))), name)
}
