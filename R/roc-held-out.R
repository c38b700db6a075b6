# Cells whose markers are held-out risks, of which every repeat gives one for each sample.

# `held_out` has the rows of each fold, repeat by repeat. `risks` are named, and in that order.
held_out_cell <- function(outcome, held_out, n_folds, risks) {
  fold <- rep(seq_along(held_out), lengths(held_out)) - 1L
  outcome$samples <- with_fields(
    take_samples(outcome$samples, unlist(held_out)),
    folds = fold,
    repeats = fold %/% as.integer(n_folds)
  )
  as_cell(outcome, plain_markers(risks))
}

plain_markers <- function(values) {
  n <- length(values)
  list(name = names(values), scale = vector("list", n), values = unname(values), lower = logical(n))
}

# The cell with other markers in place of its own, ready to compare.
with_markers <- function(cell, values) {
  cell$markers <- plain_markers(values)
  cell$rivals <- NULL
  cell$settings$interval <- "logit"
  replace(cell, "result", list(with_group(area_table(cell), cell$outcome)))
}

# A panel keeps the `rivals` that it was cross-validated beside, and its `held_out` rows.
has_rivals <- function(x) inherits(x, "roc_fit") && !is.null(cells_of(x)[[1]]$rivals)
