# The cells of all samples in one object, with their labels.

# The `samples`, as a list of labels, and the columns that are `kept`. With `medians`, each sample's
# labels carry its `events`. NULL unless `extras` has each cell's sample.
read_cells <- function(cells, extras, keep, medians, assay) {
  is_experiment <- inherits(cells, "SummarizedExperiment")
  table <- if (is_experiment) {
    plain_annotations(SummarizedExperiment::colData(cells))
  } else if (is.data.frame(cells)) {
    as.list(cells)
  }
  extras <- lapply(read_extras(extras, table), `[[`, "values")
  if (!is.null(assay) && !(is_experiment && length(medians) > 0)) {
    fail("argument", "`assay` is for the `medians` of a SingleCellExperiment.")
  }
  if (length(extras) + length(keep) == 0 && !is_experiment) {
    return(NULL)
  }
  if (is.null(table) && (length(keep) > 0 || !is.null(extras$labels))) {
    fail("argument", "`labels` and `keep` are for a SingleCellExperiment or a data frame of cells.")
  }
  if (!is.null(table) && length(extras) < 2) {
    fail(
      "argument",
      "Say which columns have each cell's `sample` and its `labels`.",
      sprintf("The columns are %s.", list_some(quote_name(names(table)), 20))
    )
  }
  labels <- extras$labels %||% cells
  rows <- rows_of_samples(extras$sample, labels, if (!is.null(table)) length(table[[1]]))
  # As a factor, a lone label is not taken for a file's name.
  labels <- if (is.character(labels)) factor(labels) else labels
  events <- if (length(medians) > 0 && !is.null(table)) cell_events(cells, medians, assay)
  of_sample <- function(own) {
    `attr<-`(labels[own], "events", if (!is.null(events)) events[own, , drop = FALSE])
  }
  list(samples = lapply(rows, of_sample), kept = sample_columns(keep, table, rows))
}

rows_of_samples <- function(sample, labels, n_cells) {
  if (!is.atomic(labels) || length(labels) != (n_cells %||% length(labels))) {
    fail_argument("labels", "a vector with the label of each cell", labels)
  }
  if (!is.atomic(sample) || length(sample) != length(labels)) {
    fail_argument("sample", "a vector with the sample of each label", sample)
  }
  if (any(is_blank(sample))) {
    fail(
      "missing",
      sprintf("The `sample` is missing for %s.", count_of(sum(is_blank(sample)), "cell"))
    )
  }
  split(seq_along(sample), if (is.factor(sample)) sample else factor(sample, unique(sample)))
}

cell_events <- function(cells, markers, assay) {
  columns <- if (is.data.frame(cells)) {
    as.list(cells)
  } else {
    container <- as_container(cells, assay)
    absent <- setdiff(markers, colnames(container$view))
    if (length(absent) > 0) {
      fail_no_column(absent[1], colnames(container$view), " among the markers")
    }
    container_columns(replace(container, "annotations", list(list())), markers)
  }
  as_events(list2DF(pick_columns(markers, columns, where = " among the markers")))
}

# Each sample's one value of the columns named in `keep`.
sample_columns <- function(keep, table, rows) {
  if (length(keep) == 0) {
    return(NULL)
  }
  if (!is.character(keep)) {
    fail_argument("keep", "the names of columns", keep)
  }
  columns <- pick_columns(unique(keep), table, where = " in the cells' data")
  one_each <- function(values, name) {
    odd <- match(TRUE, vapply(rows, function(own) length(unique(values[own])) > 1, NA))
    if (!is.na(odd)) {
      fail(
        "argument",
        sprintf(
          "%s differs among the cells of sample %s.",
          quote_name(name),
          quote_text(names(rows)[odd])
        ),
        "`keep` takes columns with one value for each sample. "
      )
    }
    unname(values[vapply(rows, `[`, 0L, 1)])
  }
  Map(one_each, columns, names(columns))
}
