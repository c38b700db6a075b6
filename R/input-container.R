# Tables too large to copy: sparse matrices, and the assays of Bioconductor's containers.

is_container <- function(x) inherits(x, "rocrange_container")

# A `view` of the markers, with the `annotations` of its samples. Anything else stays as it is.
as_container <- function(x, assay) {
  if (!is_s4_table(x)) {
    return(x)
  }
  if (inherits(x, "DataFrame")) {
    return(list2DF(plain_annotations(x), nrow(x)))
  }
  by_row <- function(matrix, annotations, assay = NULL) {
    view <- new_view(readable_matrix(matrix), TRUE)
    view[c("markers", "samples")] <- list(rownames(x), colnames(x))
    list(view = view, annotations = plain_annotations(annotations), assay = assay)
  }
  container <- if (inherits(x, "SummarizedExperiment")) {
    assay <- choose_assay(x, assay)
    # With its names, the assay would be copied.
    by_row(
      SummarizedExperiment::assay(x, assay, withDimnames = FALSE),
      SummarizedExperiment::colData(x),
      assay
    )
  } else if (inherits(x, "ExpressionSet")) {
    by_row(Biobase::exprs(x), Biobase::pData(x))
  } else if (inherits(x, c("EList", "EListRaw"))) {
    by_row(x$E, x$targets)
  } else {
    list(view = new_view(readable_matrix(x), FALSE), annotations = list())
  }
  structure(container, class = "rocrange_container")
}

is_s4_table <- function(x) isS4(x) && length(dim(x)) == 2

plain_annotations <- function(table) lapply(as.list(table), without_runs)

# An Rle stores each run of equal values once.
without_runs <- function(x) if (inherits(x, "Rle")) rep(x@values, x@lengths) else x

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

readable_matrix <- function(matrix) {
  if (inherits(matrix, "sparseMatrix") && !inherits(matrix, "dgCMatrix")) {
    matrix <- Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), matrix)
  } else if (inherits(matrix, "denseMatrix")) {
    matrix <- as.matrix(matrix)
  }
  if (!inherits(matrix, "dgCMatrix") && !(is.matrix(matrix) && is_plain_number(matrix))) {
    fail(
      "marker",
      sprintf("Markers cannot be read from a matrix of class <%s>.", class(matrix)[1]),
      "Give a plain numeric matrix, with as.matrix(), or a sparse one of the Matrix package."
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
