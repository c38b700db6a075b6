# Cells that each set one class of an outcome against the rest, and so can share their ranks.

is_against_rest <- function(outcome) outcome$name %in% names(outcome$group)

# Each row's class, from 0, if the cells are all classes of the same rows. Else NULL.
class_codes <- function(cells) {
  is_class <- function(cell) identical(names(cell$outcome$group), cell$outcome$name)
  names <- vapply(cells, function(cell) cell$outcome$name, "")
  if (length(cells) > 1 && all(vapply(cells, is_class, NA)) && all(names == names[1])) {
    codes <- rep(NA_integer_, length(cells[[1]]$samples$labels))
    for (k in seq_along(cells)) {
      codes[which(cells[[k]]$samples$labels)] <- k - 1L
    }
    codes
  }
}

has_no_design <- function(samples) all(names(samples) %in% c("labels", "are_counts"))

is_sparse <- function(values) is_view(values) && isS4(values$matrix)

# For each cell of a sparse matrix, the share of each class's values that are not zero.
non_zero_columns <- function(cells) {
  view <- cells[[1]]$markers$values
  if (!is_sparse(view)) {
    return(vector("list", length(cells)))
  }
  shares <- function(codes, positives) {
    n <- max(positives) + 1L
    counts <- lapply(cpp_count_non_zeros(view$matrix, view$by_row, codes, n), \(x) {
      x[view$index, , drop = FALSE]
    })
    sizes <- t(tabulate(codes + 1L, n) - t(counts$missing))
    share <- function(k) {
      size <- rowSums(sizes[, k, drop = FALSE])
      rowSums(counts$non_zero[, k, drop = FALSE]) / replace(size, size == 0, NA)
    }
    lapply(positives + 1L, function(k) list(nonzero_pos = share(k), nonzero_neg = share(-k)))
  }
  codes <- class_codes(cells)
  if (!is.null(codes)) {
    return(shares(codes, seq_along(cells) - 1L))
  }
  lapply(cells, function(cell) shares(as.integer(cell$samples$labels), 1L)[[1]])
}
