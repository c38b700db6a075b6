# Tables too large to copy: sparse matrices, and the assays of a SummarizedExperiment.

# Samples by markers, whichever way `matrix` lies. `index` is the markers' rows or columns in it.
new_view <- function(matrix, by_row, index = seq_len(dim(matrix)[2 - by_row])) {
  structure(list(matrix = matrix, by_row = by_row, index = index), class = "rocrange_view")
}

is_view <- function(x) inherits(x, "rocrange_view")

is_grid <- function(x) is.matrix(x) || is_view(x)

# A saved screen can hold a sparse matrix in a session that has not loaded its methods.
viewed_matrix <- function(view) {
  if (isS4(view$matrix)) {
    check_installed("Matrix", "for a sparse matrix")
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

is_container <- function(x) inherits(x, "rocrange_container")

# A `view` of the markers, with the `annotations` of its samples. Anything else stays as it is.
as_container <- function(x, assay) {
  if (!isS4(x) || length(dim(x)) != 2) {
    return(x)
  }
  if (inherits(x, "DataFrame")) {
    return(list2DF(as.list(x), nrow(x)))
  }
  container <- if (inherits(x, "SummarizedExperiment")) {
    assay <- choose_assay(x, assay)
    # With its names, the assay would be copied.
    view <- new_view(
      check_readable(SummarizedExperiment::assay(x, assay, withDimnames = FALSE)),
      TRUE
    )
    view[c("markers", "samples")] <- list(rownames(x), colnames(x))
    list(view = view, annotations = as.list(SummarizedExperiment::colData(x)), assay = assay)
  } else {
    list(view = new_view(check_readable(x), FALSE), annotations = list())
  }
  structure(container, class = "rocrange_container")
}

choose_assay <- function(experiment, assay) {
  n <- length(SummarizedExperiment::assays(experiment, withDimnames = FALSE))
  names <- SummarizedExperiment::assayNames(experiment)
  assay <- assay %||% if (n == 1) 1
  if (length(assay) != 1 || !(assay %in% names || (is.numeric(assay) && assay %in% seq_len(n)))) {
    fail_argument(
      "assay",
      sprintf(
        "one of the experiment's %s (%s)",
        count_of(n, "assay"),
        list_some(quote_text(names %||% seq_len(n)), last = "or")
      ),
      assay
    )
  }
  if (is.numeric(assay) && !is.null(names) && nzchar(names[assay])) names[assay] else assay
}

check_readable <- function(matrix) {
  if (!inherits(matrix, "dgCMatrix") && !(is.matrix(matrix) && is_plain_number(matrix))) {
    fail(
      "marker",
      sprintf("Markers cannot be read from a matrix of class <%s>.", class(matrix)[1]),
      "Give a plain numeric matrix, with as.matrix(), or a dgCMatrix."
    )
  }
  matrix
}

# The annotations, and those of `names` that are markers, as a list of vectors.
container_columns <- function(container, names) {
  markers <- column_names(container$view)
  j <- which(markers %in% names)
  c(
    container$annotations,
    rlang::set_names(lapply(j, view_values, view = container$view), markers[j])
  )
}

read_container <- function(formula, container, reserved) {
  markers <- column_names(container$view)
  columns <- container_columns(container, all.vars(formula))
  terms <- split_terms(formula[[3]], names(columns))
  if (!any(vapply(terms$added, identical, NA, quote(.)))) {
    return(read_formula(formula, columns, reserved))
  }
  if (length(terms$added) > 1) {
    fail("formula", "Here `.` is all the matrix's markers, and cannot be joined with others.")
  }
  formula[[3]] <- quote(.)
  outcomes <- read_formula(formula, columns, names(columns))
  outcomes$markers <- container$view
  outcomes$markers$index <- which(!markers %in% c(terms$removed, all.vars(formula[[2]])))
  outcomes
}
