# Many samples, in any of the forms that cyto_frequencies() lists, as counts.

simulated_samples <- function(cohort) {
  files <- cohort$samples[["file"]]
  cohort$events %||%
    if (is.null(files)) cohort$counts else rlang::set_names(files, cohort$samples$sample)
}

has_events <- function(sample) rlang::is_string(sample) || length(dim(sample)) == 2

# A matrix of samples by leaves, or by labels if `tree` is NULL. `read` comes from sample_reader(),
# and visit(events, leaves) sees each sample that has events.
count_events <- function(samples, tree, read, threads, visit = NULL) {
  if (
    !is.null(tree) &&
      length(dim(samples)) == 2 &&
      any(c(tree_leaves(tree), "root") %in% colnames(samples)) &&
      !all(tree_channels(tree) %in% c(colnames(samples), attr(samples, "markers")))
  ) {
    read(NULL)
    return(read_counts(samples, tree))
  }
  samples <- list_samples(samples)
  threads <- resolve_threads(threads)
  progress <- new_runner(threads)$report
  counts <- lapply(seq_along(samples), function(i) {
    progress("samples", (i - 1) / length(samples))
    labels <- in_sample(
      names(samples)[i],
      label_events(samples[[i]], tree, read, threads, visit)
    )
    if (anyNA(labels)) {
      caution(
        "missing",
        sprintf(
          "Left out %s of %s for missing values.",
          count_of(sum(is.na(labels)), "event"),
          quote_text(names(samples)[i])
        )
      )
    }
    rlang::set_names(tabulate(labels, nlevels(labels)), levels(labels))
  })
  labels <- unique(unlist(lapply(counts, names)))
  if (is.null(tree) && all(grepl(number_pattern, labels))) {
    labels <- labels[order(as.double(labels))]
  }
  table <- matrix(0, length(samples), length(labels), dimnames = list(names(samples), labels))
  for (i in seq_along(counts)) {
    table[i, names(counts[[i]])] <- counts[[i]]
  }
  table
}

# Errors say which sample they are about.
in_sample <- function(name, code) {
  withCallingHandlers(code, rocrange_error = function(e) {
    e$message <- paste0(sprintf("In sample %s: ", quote_text(name)), e$message)
    stop(e)
  })
}

# A function from a file or a matrix to the events that are to be gated. It takes NULL for a
# sample that has none.
sample_reader <- function(prepare, compensate, dataset, markers) {
  if (!is.null(prepare) && !is.function(prepare)) {
    fail_argument("prepare", "a function of the events", prepare)
  }
  check_flag(compensate)
  function(sample) {
    if (is.null(sample)) {
      if (!is.null(c(prepare, markers, dataset))) {
        fail(
          "argument",
          "`prepare`, `markers` and `dataset` are for events, not for labels or counts."
        )
      }
      return(NULL)
    }
    raw <- if (rlang::is_string(sample)) read_fcs(sample, dataset = dataset) else sample
    raw <- with_labels(raw, markers)
    if (!compensate && inherits(raw, "cyto_events")) {
      attributes(raw)[c("spillover", "spillover_problem")] <- NULL
    }
    events <- as_events((prepare %||% identity)(raw))
    if (needs_compensation(raw) && !inherits(events, "cyto_events")) {
      fail_uncompensated("`prepare` has made a plain matrix of its events")
    }
    compensated(events)
  }
}

label_events <- function(sample, tree, read, threads, visit) {
  given <- if (has_events(sample)) sample else attr(sample, "events")
  events <- read(given)
  leaves <- if (has_events(sample)) {
    without_incomplete(cyto_gate(events, tree, compensate = FALSE, threads = threads), events, tree)
  } else {
    read_labels(sample, tree)
  }
  if (!is.null(events) && nrow(events) != length(leaves)) {
    fail("argument", "`prepare` must keep every cell that has a label.")
  }
  if (!is.null(visit) && !is.null(events)) {
    visit(events, leaves)
  }
  leaves
}

# To leave out only the events that needed a missing value would shrink the gates above it.
without_incomplete <- function(leaves, events, tree) {
  if (!anyNA(leaves)) {
    return(leaves)
  }
  is_missing <- is.na(events[, find_channels(tree_channels(tree), events), drop = FALSE])
  is_needed <- colSums(is_missing[is.na(leaves), , drop = FALSE]) > 0
  replace(leaves, rowSums(is_missing[, is_needed, drop = FALSE]) > 0, NA)
}

read_labels <- function(sample, tree) {
  if (!is.atomic(sample) || (is.double(sample) && any(sample != trunc(sample), na.rm = TRUE))) {
    fail_argument("samples", "files, events, or labels", sample)
  }
  if (is.null(tree)) {
    labels <- as.factor(sample)
    return(factor(labels, filled_text(levels(labels))))
  }
  unknown <- setdiff(as.character(unique(sample)), c(tree_leaves(tree), NA, ""))
  if (length(unknown) > 0) {
    fail(
      "node",
      sprintf("The label %s is not a leaf of the tree.", quote_text(unknown[1])),
      "For clusters, give no `tree`."
    )
  }
  factor(sample, tree_leaves(tree))
}

read_counts <- function(table, tree) {
  columns <- formula_data(as_plain(table))
  if (!is.null(tree[["members"]]) && !all(tree_leaves(tree) %in% names(columns))) {
    fail(
      "column",
      "These counts lack combinations of the gates that overlap.",
      "Count with `combinations = TRUE`."
    )
  }
  leaves <- pick_columns(tree_leaves(tree), columns, where = " in the counts")
  is_count <- function(x) is.numeric(x) && all(is.finite(x) & x >= 0 & x == trunc(x))
  odd <- match(FALSE, vapply(leaves, is_count, NA))
  if (!is.na(odd)) {
    fail(
      "data",
      sprintf(
        "%s must hold counts of events: whole numbers, none missing or negative.",
        quote_name(names(leaves)[odd])
      )
    )
  }
  samples <- as.character(columns[["sample"]] %||% rownames(table) %||% seq_len(nrow(table)))
  matrix(
    as.double(unlist(leaves)),
    nrow(table),
    length(leaves),
    dimnames = list(samples, names(leaves))
  )
}
