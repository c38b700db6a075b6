# A view reads the markers of a matrix where they lie, since the matrix may be too large to copy.

# Samples by markers, whichever way `matrix` lies. `index` is the markers' rows or columns in it.
new_view <- function(matrix, by_row, index = seq_len(dim(matrix)[2 - by_row])) {
  structure(list(matrix = matrix, by_row = by_row, index = index), class = "rocrange_view")
}

is_view <- function(x) inherits(x, "rocrange_view")

is_grid <- function(x) is.matrix(x) || is_view(x)

# A saved screen can hold a sparse matrix in a session that has not loaded its methods.
viewed_matrix <- function(view) {
  if (isS4(view$matrix)) {
    rlang::check_installed("Matrix", "for a sparse matrix.")
  }
  view$matrix
}

#' @export
dim.rocrange_view <- function(x) c(dim(viewed_matrix(x))[1 + x$by_row], length(x$index))

#' @export
dimnames.rocrange_view <- function(x) {
  names <- dimnames(viewed_matrix(x))
  list(x$samples %||% names[[1 + x$by_row]], (x$markers %||% names[[2 - x$by_row]])[x$index])
}

view_values <- function(view, j) {
  matrix <- viewed_matrix(view)
  as.vector(if (view$by_row) matrix[view$index[j], ] else matrix[, view$index[j]])
}

# Markers `j` where they lie.
some_markers <- function(values, j) {
  if (is_view(values)) {
    values$index <- values$index[j]
    return(values)
  }
  if (is.matrix(values)) new_view(values, FALSE, j) else values[j]
}

# A copy of some markers alone, for a worker.
marker_block <- function(values, j) {
  if (!is_view(values)) {
    return(if (is.matrix(values)) values[, j, drop = FALSE] else values[j])
  }
  matrix <- viewed_matrix(values)
  index <- values$index[j]
  new_view(
    if (values$by_row) matrix[index, , drop = FALSE] else matrix[, index, drop = FALSE],
    values$by_row
  )
}
