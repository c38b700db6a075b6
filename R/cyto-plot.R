#' Plot a gating tree, its gates, or a model's fit
#'
#' @param object,x A [cyto_tree()] or a [cyto_model()].
#' @param type What to draw; a string.
#'   * `"tree"`: each node as a tile, to the right of its parent (gates that overlap appear as
#'     their combinations, in which "only" leaves out the others), coloured by its share of the
#'     `events` or its mean in the model.
#'   * `"gates"`: the `events` in each split from the root down to `node`, at most 5,000 a panel.
#'   * `"spread"`: for a fitted model, whose default it is, each node's modelled against its
#'     observed standard deviation.
#' @param ... For `plot()`, passed to `autoplot()`; otherwise empty.
#' @param events A matrix of one sample's events.
#' @param node The name of a gate or a node, to outline or to follow. For `"gates"` the default is
#'   the fullest leaf.
#' @return A ggplot; for `"gates"`, a patchwork.
#' @export
#' @examples
#' set.seed(1)
#' events <- cyto_simulate(cyto_example(), threads = 2)$events[[1]]
#' autoplot(cyto_example())
#' autoplot(cyto_tcell_tree(), "gates", events = events, node = "CD4-CD8+/Temra")
autoplot.cyto_tree <- function(object, type = "tree", ..., events = NULL, node = NULL) {
  check_no_dots(...)
  object <- read_saved(object)
  if (check_choice(type, c("tree", "gates")) == "gates") {
    return(plot_gates(object, compensated(as_events(events)), node))
  }
  counts <- if (!is.null(events)) gated_counts(cyto_gate(events, object), object)
  plot_tree(object, if (!is.null(counts)) counts / max(1, counts[1]), node)
}

#' @rdname autoplot.cyto_tree
#' @export
autoplot.cyto_model <- function(
  object,
  type = if (is.null(object$observed)) "tree" else "spread",
  ...,
  node = NULL
) {
  check_no_dots(...)
  object <- read_saved(object)
  if (check_choice(type, c("tree", "spread")) == "spread") {
    return(plot_spread(object))
  }
  plot_tree(object$tree, node_means(object), node) + ggplot2::labs(caption = object$note)
}

#' @rdname autoplot.cyto_tree
#' @export
plot.cyto_tree <- function(x, ...) draw_autoplot(x, ...)

#' @rdname autoplot.cyto_tree
#' @export
plot.cyto_model <- function(x, ...) draw_autoplot(x, ...)

gated_counts <- function(leaves, tree) add_up(rbind(tabulate(leaves, nlevels(leaves))), tree)[1, ]

# A tile for each node. In a large tree, a few sibling leaves share one row, side by side.
tree_tiles <- function(tree) {
  parents <- tree_parents(tree)
  n <- length(parents)
  is_leaf <- tree$nodes$leaf
  n_children <- tabulate(parents, n)
  packs <- sum(is_leaf) > 30 & n_children %in% 1:4 & tabulate(parents[is_leaf], n) == n_children
  is_packed <- packs[parents] %in% TRUE
  height <- as.double(is_leaf | packs)
  for (i in rev(which(!is_packed)[-1])) {
    height[parents[i]] <- height[parents[i]] + height[i]
  }
  left <- as.double(node_depths(tree$nodes))
  top <- used <- double(n)
  for (i in seq_len(n)[-1]) {
    top[i] <- top[parents[i]] + if (is_packed[i]) 0 else used[parents[i]]
    left[i] <- left[i] + if (is_packed[i]) used[parents[i]] else 0
    used[parents[i]] <- used[parents[i]] + height[i]
  }
  as_table(
    node = tree$nodes$node,
    left = pmax(left, 0.5),
    right = left + 1,
    top = top,
    bottom = top + height
  )
}

plot_tree <- function(tree, shares, node) {
  tiles <- tree_tiles(tree)
  tiles$label <- node_labels(tree, max(14, 80 %/% max(tiles$right)))
  if (!is.null(shares) && tiles$bottom[1] <= 12) {
    tiles$label <- sprintf("%s\n%.3g%%", tiles$label, 100 * shares)
  }
  tiles$percent <- if (is.null(shares)) NA_real_ else pmax(100 * unname(shares), 0.001)
  tile <- ggplot2::aes(xmin = .data$left, xmax = .data$right, ymin = .data$top, ymax = .data$bottom)
  ggplot2::ggplot(tiles, tile) +
    (if (is.null(shares)) {
      ggplot2::geom_rect(fill = "grey90", colour = "white")
    } else {
      share_tiles()
    }) +
    (if (!is.null(node)) {
      ggplot2::geom_rect(
        data = tiles[nodes_of(node, tree), ],
        fill = NA,
        colour = "black",
        linewidth = 0.9
      )
    }) +
    ggplot2::geom_text(
      ggplot2::aes(
        (.data$left + .data$right) / 2,
        (.data$top + .data$bottom) / 2,
        label = .data$label
      ),
      size = if (tiles$bottom[1] > 20) 2.6 else 3.4
    ) +
    ggplot2::scale_x_continuous(expand = c(0.005, 0)) +
    ggplot2::scale_y_reverse(expand = c(0.005, 0)) +
    ggplot2::theme_void() +
    ggplot2::theme(
      legend.position = "bottom",
      plot.margin = ggplot2::margin(5, 5, 5, 5),
      plot.background = ggplot2::element_rect(fill = "white", colour = NA)
    )
}

share_tiles <- function() {
  list(
    ggplot2::geom_rect(ggplot2::aes(fill = .data$percent), colour = "white"),
    ggplot2::scale_fill_gradientn(
      "% of all events",
      colours = c("grey96", "#FDF0C2", colours[["orange"]], colours[["vermilion"]]),
      values = c(0, 0.5, 0.8, 1),
      limits = c(0.001, 100),
      breaks = c(0.01, 1, 100),
      labels = c("0.01", "1", "100"),
      rescaler = function(x, to, from) (log10(pmax(x, 0.001)) + 3) / 5,
      guide = ggplot2::guide_legend()
    )
  )
}

plot_spread <- function(model) {
  if (is.null(model$observed)) {
    fail("argument", "This model was not fitted, so it has no observed spread.")
  }
  nodes <- tidy(model)
  nodes <- nodes[nodes$observed_sd > 0 & nodes$sd_counted > 0, ]
  nodes$kind <- ifelse(nodes$leaf, "leaf", "inner node")
  plain <- function(breaks) format_marker(breaks, NULL)
  ggplot2::ggplot(nodes, ggplot2::aes(100 * .data$observed_sd, 100 * .data$sd_counted)) +
    ggplot2::geom_abline(colour = "grey60") +
    ggplot2::geom_point(ggplot2::aes(colour = .data$kind, shape = .data$kind)) +
    ggplot2::scale_x_log10("Observed SD, percentage points", labels = plain) +
    ggplot2::scale_y_log10("Modelled SD, percentage points", labels = plain) +
    ggplot2::scale_colour_manual(NULL, values = unname(colours[c("vermilion", "blue")])) +
    ggplot2::labs(
      shape = NULL,
      caption = "Below the line, the model understates the spread between samples."
    ) +
    plot_theme()
}
