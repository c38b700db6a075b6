#' Gate events, and count them in many samples
#'
#' `cyto_gate()` gives each event's leaf. `cyto_frequencies()` makes the table that [rroc_screen()]
#' takes, holding one file in memory at a time.
#'
#' @inheritParams rocrange-input
#' @param events A numeric matrix or data frame, events by channels.
#' @param tree A [cyto_tree()]. Its markers are found among the channels' names, then their labels.
#' @param samples One of
#'   * the names of FCS files; a matrix of events; or a list of either;
#'   * a list with a vector of labels for each sample, such as clusters or leaves;
#'   * one vector of labels, with `sample`;
#'   * a matrix or data frame of counts, with a column for each leaf;
#'   * a result of [cyto_simulate()], whose events are gated again if it has any.
#' @param prepare A function to apply to each sample's events before gating, such as
#'   `\(events) cyto_transform(events, 150, c("CD4", "CD8"))`.
#' @param denominator What the shares are of: `"root"`, all events; `"parent"`; or a node's name,
#'   for the nodes below it.
#' @param counts `TRUE` gives counts, not shares.
#' @param sample For one vector of labels, the sample of each event; a vector.
#' @return `cyto_gate()` gives a factor of leaves, `NA` for an event that lacks a value on its way.
#'   `cyto_frequencies()` gives a tibble with the `sample`, and a column for each node or label. A
#'   share of no events is `NA`. A simulated cohort also gets its outcome, `case`.
#' @family flow cytometry
#' @export
#' @examples
#' set.seed(1)
#' cohort <- cyto_simulate(cyto_example(), n = 3, threads = 2)
#' leaves <- cyto_gate(cohort$events[[1]], cyto_tcell_tree(), threads = 2)
#' head(sort(table(leaves), decreasing = TRUE))
#' cyto_frequencies(cohort$events, cyto_tcell_tree(), denominator = "parent", threads = 2)
#' cyto_frequencies(list(a = c(1, 1, 2), b = c(2, 3)))
cyto_gate <- function(events, tree, ..., threads = NULL) {
  check_given("events", "tree")
  check_no_dots(...)
  events <- as_events(events)
  tree <- check_tree(tree)
  columns <- find_channels(tree_markers(tree), events)
  if (isTRUE(tree$needs_rescaling) && nrow(events) > 0) {
    rows <- unique(round(seq(1, nrow(events), length.out = 200)))
    if (
      any(colMeans(abs(events[rows, columns, drop = FALSE]) > 3, na.rm = TRUE) > 0.2, na.rm = TRUE)
    ) {
      caution(
        "scale",
        "These events do not look rescaled, and the tree's cut-offs mean nothing on another scale.",
        "Use cyto_transform() with `landmarks` first."
      )
    }
  }
  codes <- cpp_cyto_gate(
    events,
    columns,
    tree_for_core(tree),
    new_runner(threads, n_values = nrow(events))
  )
  attributes(codes) <- list(levels = tree_leaves(tree), class = "factor")
  codes
}
