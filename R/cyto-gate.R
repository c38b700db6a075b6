#' Gate events, and count them in many samples
#'
#' `cyto_gate()` gives each event's leaf. `cyto_frequencies()` makes the table that [rroc_screen()]
#' takes, holding one file in memory at a time. Events that carry a spillover matrix are compensated
#' first. Gates that are plainly on another scale than the events are an error.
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
#' @param compensate `FALSE` gates the events without their spillover matrix applied.
#' @param dataset Which data set of each file to read, as in [read_fcs()].
#' @param denominator What the shares are of: `"root"`, all events; `"parent"`; or a node's name,
#'   for the nodes below it.
#' @param counts `TRUE` gives counts, not shares, and includes each node's `rest`.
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
cyto_gate <- function(events, tree, ..., compensate = TRUE, threads = NULL) {
  check_given("events", "tree")
  check_no_dots(...)
  events <- as_events(events)
  tree <- check_tree(tree)
  if (check_flag(compensate)) {
    events <- compensated(events)
  }
  check_same_scale(events, tree)
  runner <- new_runner(threads, n_values = nrow(events))
  inside <- lapply(tree[["polygons"]], in_polygon, events = events, runner = runner)
  codes <- cpp_cyto_gate(
    events,
    find_channels(tree_markers(tree), events),
    inside,
    tree_for_core(tree),
    runner
  )
  attributes(codes) <- list(levels = tree_leaves(tree), class = "factor")
  codes
}

# After asinh or rescaling no value is far above 10, and on a linear scale few are so small.
check_same_scale <- function(events, tree) {
  channels <- tree_channels(tree)
  columns <- find_channels(channels, events)
  if (nrow(events) < 20) {
    return(invisible())
  }
  sizes <- abs(events[unique(round(seq(1, nrow(events), length.out = 500))), columns, drop = FALSE])
  share_above <- function(size) colMeans(sizes > size, na.rm = TRUE)
  rules <- threshold_rules(tree)
  reach <- vapply(
    channels,
    function(channel) {
      corners <- lapply(tree[["polygons"]], function(corners) {
        corners[, colnames(corners) == channel]
      })
      max(abs(c(rules$cutoff[rules$marker == channel], unlist(corners))))
    },
    0
  )
  steps <- attr(events, "transform")$channels
  is_meant_linear <- !is.null(steps) && all(is.na(steps$cofactor))
  is_odd <- (reach < 12 & share_above(12) > 0.5 & share_above(100) > 0.1 & !is_meant_linear) |
    (reach > 50 & share_above(15) == 0 & is_transformed(events)) |
    (isTRUE(tree$needs_rescaling) & share_above(3) > 0.2)
  odd <- match(TRUE, is_odd)
  if (!is.na(odd)) {
    fail(
      "scale",
      sprintf(
        paste(
          "The gates on %s reach %.3g, but its events reach about",
          "%.3g: they are on different scales."
        ),
        quote_name(channels[odd]),
        reach[odd],
        stats::quantile(sizes[, odd], 0.95, na.rm = TRUE)
      ),
      c(
        paste(
          "Put the events on the gates' scale with cyto_transform(), which",
          "cyto_frequencies() takes as `prepare`."
        ),
        if (isTRUE(tree$needs_rescaling)) {
          "This tree needs `landmarks`."
        } else {
          "If the gates are meant for linear values, call cyto_transform() without a cofactor."
        }
      )
    )
  }
}
