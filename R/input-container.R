# Tables too large to copy: sparse matrices, and the assays of a SummarizedExperiment.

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
