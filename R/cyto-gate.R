#' Gate events
#'
#' Gives each event's leaf in a gating tree. Events that carry a spillover matrix are compensated
#' first. Gates that are plainly on another scale than the events are an error. For the table of
#' many samples, see [cyto_frequencies()].
#'
#' @inheritParams rocrange-input
#' @param events A numeric matrix or data frame, events by channels.
#' @param tree A [cyto_tree()]. Its markers are found among the channels' names, then their labels.
#' @param compensate `FALSE` gates the events without their spillover matrix applied.
#' @return A factor of leaves, `NA` for an event that lacks a value on its way. Where gates overlap,
#'   the leaves are their combinations.
#' @family flow cytometry
#' @export
#' @examples
#' set.seed(1)
#' cohort <- cyto_simulate(cyto_example(), threads = 2)
#' leaves <- cyto_gate(cohort$events[[1]], cyto_tcell_tree(), threads = 2)
#' head(sort(table(leaves), decreasing = TRUE))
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
  codes <- cpp_cyto_gate(
    events,
    find_channels(tree_markers(tree), events),
    lapply(tree[["polygons"]], polygon_for_core, events),
    gates_for_core(tree),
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
  some <- abs(events[unique(round(seq(1, nrow(events), length.out = 500))), , drop = FALSE])
  sizes <- some[, columns, drop = FALSE]
  is_small <- !any(some[, dye_channels(events)] > 15, na.rm = TRUE) &&
    any(sizes %% 1 != 0, na.rm = TRUE)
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
    (reach > 50 & share_above(15) == 0 & (is_transformed(events) || is_small)) |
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
