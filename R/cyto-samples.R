# Many samples, in any of the forms that cyto_frequencies() lists, as counts.

split_labels <- function(labels, sample) {
  if (
    !is.atomic(labels) || !is.atomic(sample) || length(sample) != length(labels) || anyNA(sample)
  ) {
    fail_argument("sample", "a vector with the sample of each label, none missing", sample)
  }
  # As a factor, a lone label is not taken for a file's name.
  split(
    if (is.character(labels)) factor(labels) else labels,
    if (is.factor(sample)) sample else factor(sample, unique(sample))
  )
}

# A matrix of samples by leaves, or by labels if `tree` is NULL. `read` comes from sample_reader(),
# and visit(events, leaves) sees each sample that has events.
count_events <- function(samples, tree, read, threads, visit = NULL) {
  if (inherits(samples, "cyto_cohort")) {
    files <- samples$samples[["file"]]
    samples <- samples$events %||%
      if (is.null(files)) samples$counts else rlang::set_names(files, samples$samples$sample)
  }
  if (
    !is.null(tree) &&
      length(dim(samples)) == 2 &&
      any(tree_leaves(tree) %in% colnames(samples)) &&
      !all(tree_channels(tree) %in% c(colnames(samples), attr(samples, "markers")))
  ) {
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

# A function from a file or a matrix to the events that are to be gated.
sample_reader <- function(prepare, compensate, dataset) {
  if (!is.null(prepare) && !is.function(prepare)) {
    fail_argument("prepare", "a function of the events", prepare)
  }
  check_flag(compensate)
  function(sample) {
    raw <- if (rlang::is_string(sample)) read_fcs(sample, dataset = dataset) else sample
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
  if (rlang::is_string(sample) || length(dim(sample)) == 2) {
    events <- read(sample)
    leaves <- cyto_gate(events, tree, compensate = FALSE, threads = threads)
    if (!is.null(visit)) {
      visit(events, leaves)
    }
    return(leaves)
  }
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

#' @rdname cyto_gate
#' @export
cyto_frequencies <- function(
  samples,
  tree = NULL,
  ...,
  prepare = NULL,
  denominator = "root",
  counts = FALSE,
  sample = NULL,
  compensate = TRUE,
  dataset = NULL,
  threads = NULL
) {
  check_no_dots(...)
  if (check_flag(counts)) {
    check_unused("denominator", "Counts have no %s.")
  }
  is_cohort <- inherits(samples, "cyto_cohort")
  if (is_cohort) {
    samples <- read_saved(samples)
  }
  tree <- tree %||% if (is_cohort) samples$tree
  if (!is.null(tree)) {
    tree <- check_tree(tree)
  }
  if (is.null(tree) && !identical(denominator, "root")) {
    fail("argument", "A `denominator` needs a `tree`.")
  }
  if (!is.null(tree) && !identical(denominator, "parent")) {
    find_node(denominator, tree, "denominator")
  }
  found <- count_events(
    if (is.null(sample)) samples else split_labels(samples, sample),
    tree,
    sample_reader(prepare, compensate, dataset),
    threads
  )
  table <- if (is.null(tree)) found else add_up(found, tree)
  if (!counts) {
    table <- if (is.null(tree)) table / rowSums(table) else shares_of(table, tree, denominator)
    table[is.nan(table)] <- NA
    table <- table[,
      !colnames(table) %in% if (!is.null(tree)) tree$nodes$node[is_rest(tree)],
      drop = FALSE
    ]
  }
  columns <- c(
    list(sample = rownames(found)),
    if (is_cohort) {
      list(case = samples$samples$case[match(rownames(found), samples$samples$sample)])
    },
    lapply(as_column_list(table), unname)
  )
  check_one_each(names(columns), columns)
  tibble::new_tibble(columns, nrow = nrow(found))
}

shares_of <- function(counts, tree, denominator) {
  parents <- tree_parents(tree)
  if (denominator == "parent") {
    return(counts[, -1, drop = FALSE] / counts[, parents[-1], drop = FALSE])
  }
  node <- find_node(denominator, tree)
  counts[, setdiff(which(is_within(node, parents)), node), drop = FALSE] / counts[, node]
}
