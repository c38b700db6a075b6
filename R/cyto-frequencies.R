#' The table of populations in many samples
#'
#' Makes the table that [rroc_screen()] takes: for each sample, the share of its events in each gate
#' or cluster, and the median intensities of any markers there. It holds one file in memory at a
#' time.
#'
#' @section Cut-offs that differ by sample:
#' `cutoffs` has a column `sample`, with names as in the result, and a column for each marker whose
#' cut-off is to change. A sample that it lacks, and a missing value, keep the tree's. If the tree
#' has several cut-offs for that marker, add a column `node`: the row then moves that gate's
#' cut-off, in its siblings too, and counts before a row without a node.
#'
#' @inheritParams cyto_gate
#' @inheritParams read_fcs
#' @param samples One of
#'   * the names of FCS files; a matrix of events; or a list of either;
#'   * a list with a vector of labels for each sample, such as clusters or leaves;
#'   * one vector of labels, with `sample`;
#'   * a `SingleCellExperiment`, or a data frame of cells, with `labels` and `sample`;
#'   * a matrix or data frame of counts, with a column for each leaf;
#'   * a result of [cyto_simulate()], whose events are gated again if it has any.
#' @param prepare A function to apply to each sample's events before gating, such as
#'   `\(events) cyto_transform(events, 150, c("CD4", "CD8"))`.
#' @param dataset Which data set of each file to read, as in [read_fcs()].
#' @param denominator What the shares are of: `"root"`, all events; `"parent"`; or a population's
#'   name, for those below it.
#' @param counts `TRUE` gives counts, not shares, and includes each gate's `rest`.
#' @param combinations `TRUE` adds every combination of each gate's children that overlap, and their
#'   `rest`. With `counts`, it adds all the tree's leaves, so that [cyto_fit()] can take the table.
#' @param medians The markers whose median in each population is wanted; a character vector. They
#'   are on the scale of the gated events, that is after compensation and `prepare`.
#' @param cutoffs A data frame of cut-offs for single samples; see below.
#' @param sample,labels Each cell's sample, and its label; columns of `samples`, or vectors.
#' @param keep The names of columns of `samples` that hold one value for each sample, such as its
#'   outcome. They are carried into the result.
#' @param assay The experiment's assay that has the intensities for `medians`; a name or a number.
#' @return A tibble with the `sample`, a column for each gate or label, and then the medians, named
#'   as in `"CD4: median CD69"`. A share or a median of no events is `NA`. If an event cannot be
#'   gated for a missing value, all events that lack that marker are left out, with a warning. A
#'   simulated cohort also gets its outcome, `case`.
#' @family flow cytometry
#' @export
#' @examples
#' set.seed(1)
#' cohort <- cyto_simulate(cyto_example(), n = 3, threads = 2)
#' tree <- cyto_tree(data.frame(
#'   node = c("CD4", "CD57+", "PD1+"),
#'   parent = c("root", "CD4", "CD4"),
#'   marker = c("CD4", "CD57", "PD1"),
#'   side = "+",
#'   cutoff = 0.3
#' ))
#' cyto_frequencies(cohort$events, tree, medians = "CD27", threads = 2)
#' cyto_frequencies(
#'   cohort$events, tree,
#'   denominator = "CD4", combinations = TRUE,
#'   cutoffs = data.frame(sample = "control_2", PD1 = 0.5), threads = 2
#' )
#' cyto_frequencies(list(a = c(1, 1, 2), b = c(2, 3)))
cyto_frequencies <- function(
  samples,
  tree = NULL,
  ...,
  prepare = NULL,
  denominator = "root",
  counts = FALSE,
  combinations = FALSE,
  medians = NULL,
  cutoffs = NULL,
  markers = NULL,
  sample = NULL,
  labels = NULL,
  keep = NULL,
  assay = NULL,
  compensate = TRUE,
  dataset = NULL,
  threads = NULL
) {
  check_given("samples")
  check_no_dots(...)
  if (check_flag(counts)) {
    check_unused("denominator", "Counts have no %s.")
  }
  if (!is.null(medians) && (!is.character(medians) || anyNA(medians))) {
    fail_argument("medians", "the names of markers", medians)
  }
  cohort <- if (inherits(samples, "cyto_cohort")) read_saved(samples)
  tree <- tree %||% cohort$tree
  if (is.null(tree)) {
    check_unused(c("denominator", "combinations", "cutoffs"), "%s needs a `tree`.")
  } else {
    tree <- check_tree(tree)
  }
  shown <- function(tree) shown_populations(tree, denominator, counts, check_flag(combinations))
  medians <- unique(medians)
  cells <- read_cells(
    samples,
    rlang::enquos(sample = sample, labels = labels),
    keep,
    medians,
    assay
  )
  samples <- cells$samples %||% if (is.null(cohort)) samples else simulated_samples(cohort)
  read <- sample_reader(prepare, compensate, dataset, markers)
  measure <- function(samples, tree) {
    measure_samples(samples, tree, if (!is.null(tree)) shown(tree), medians, counts, read, threads)
  }
  table <- if (is.null(cutoffs)) {
    measure(samples, tree)
  } else {
    with_own_cutoffs(samples, tree, cutoffs, measure)
  }
  columns <- c(
    list(sample = rownames(table)),
    if (!is.null(cohort)) {
      list(case = cohort$samples$case[match(rownames(table), cohort$samples$sample)])
    },
    cells$kept,
    lapply(as_column_list(replace(table, is.nan(table), NA)), unname)
  )
  check_one_each(names(columns), columns)
  tibble::new_tibble(columns, nrow = nrow(table))
}

# The rows of tree_populations() that are asked for, with the leaves that each is a share `of`.
shown_populations <- function(tree, denominator, counts, combinations) {
  all <- tree_populations(tree)
  row <- if (!identical(denominator, "parent")) find_node(denominator, all$node, "denominator")
  kinds <- c(
    "gate",
    if (counts) "rest",
    if (combinations) "combination",
    if ((combinations && counts) || any(all$kind[row] != "gate")) "node"
  )
  is_shown <- all$kind %in% kinds
  parents <- match(all$parent, all$node)
  if (is.null(row)) {
    all$of <- all$leaves[parents]
    return(all[is_shown & !is.na(all$parent), ])
  }
  all$of <- all$leaves[row]
  all[is_shown & (counts | replace(is_within(row, parents), row, FALSE)), ]
}

# A matrix of samples by the populations that are `shown`, or by labels, and then their medians.
measure_samples <- function(samples, tree, shown, medians, counts, read, threads) {
  of_samples <- list()
  add_medians <- function(events, leaves) {
    populations <- rlang::set_names(
      shown$leaves %||% as.list(seq_len(nlevels(leaves))),
      shown$node %||% levels(leaves)
    )
    found <- cpp_cyto_medians(events, find_channels(medians, events), leaves, populations)
    of_samples[[length(of_samples) + 1]] <<- rlang::set_names(
      found,
      median_names(names(populations), medians)
    )
  }
  by_leaf <- count_events(samples, tree, read, threads, if (length(medians) > 0) add_medians)
  table <- if (is.null(tree)) by_leaf else count_populations(by_leaf, shown)
  if (!counts) {
    table <- table /
      if (is.null(tree)) rowSums(table) else count_populations(by_leaf, list(leaves = shown$of))
  }
  if (length(medians) == 0) {
    return(table)
  }
  if (length(of_samples) < nrow(table)) {
    fail("argument", "`medians` needs each sample's events, not its counts or labels alone.")
  }
  names <- median_names(colnames(table), medians)
  cbind(table, `colnames<-`(do.call(rbind, lapply(of_samples, `[`, names)), names))
}

median_names <- function(populations, markers) {
  sprintf("%s: median %s", populations, rep(markers, each = length(populations)))
}
