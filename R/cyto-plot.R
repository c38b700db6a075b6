#' Plot a gating tree, its gates, or a model's fit
#'
#' @param object,x A [cyto_tree()] or a [cyto_model()].
#' @param type What to draw; a string.
#'   * `"tree"`: each node as a tile, to the right of its parent, coloured by its share of the
#'     `events` or its mean in the model.
#'   * `"gates"`: the `events` in each split from the root down to `node`, at most 5,000 a panel.
#'   * `"spread"`: for a fitted model, whose default it is, each node's modelled against its
#'     observed standard deviation.
#' @param ... For `plot()`, passed to `autoplot()`; otherwise empty.
#' @param events A matrix of one sample's events.
#' @param node The name of a node, to outline or to follow. For `"gates"` the default is the fullest
#'   leaf.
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
  left <- as.double(node_depths(tree))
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
  tiles$label <- shorten(short_names(tree), max(14, 80 %/% max(tiles$right)))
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
        data = tiles[find_node(node, tree), ],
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

plot_gates <- function(tree, events, node, ncol = 2) {
  leaves <- cyto_gate(events, tree)
  counts <- gated_counts(leaves, tree)
  is_leaf <- tree$nodes$leaf
  node <- if (is.null(node)) which(is_leaf)[which.max(counts[is_leaf])] else find_node(node, tree)
  path <- path_to(node, tree_parents(tree))
  panels <- lapply(
    utils::tail(path[!is_leaf[path]], 6),
    plot_split,
    tree,
    events,
    which(is_leaf)[leaves],
    counts
  )
  ncol <- min(ncol, length(panels))
  new_figure(patchwork::wrap_plots(panels, ncol = ncol), 75 * ncol)
}

# `leaf_nodes` is the node number of each event's leaf.
plot_split <- function(parent, tree, events, leaf_nodes, counts) {
  parents <- tree_parents(tree)
  children <- which(parents == parent)
  child_of <- rep(NA_integer_, length(parents))
  for (k in seq_along(children)) {
    child_of[is_within(children[k], parents)] <- k
  }
  rows <- which(!is.na(child_of[leaf_nodes]))
  rows <- rows[unique(round(seq(1, length(rows), length.out = min(5000, length(rows)))))]
  rules <- threshold_rules(tree)
  rules <- rules[rules$parent == tree$nodes$node[parent], ]
  polygons <- tree[["polygons"]][intersect(tree$nodes$node[children], names(tree[["polygons"]]))]
  markers <- utils::head(unique(c(unlist(lapply(polygons, colnames)), rules$marker)), 2)
  values <- events[rows, find_channels(markers, events), drop = FALSE]
  points <- as_table(
    x = as.vector(values[, 1]),
    y = as.vector(values[, length(markers)]),
    child = as.character(child_of[leaf_nodes[rows]])
  )
  labels <- sprintf(
    "%s %.1f%%",
    shorten(short_names(tree)[children], 14),
    100 * counts[children] / max(1, counts[parent])
  )
  layers <- if (length(markers) == 1) {
    list(
      ggplot2::geom_histogram(ggplot2::aes(fill = .data$child), bins = 60),
      ggplot2::geom_vline(xintercept = unique(rules$cutoff), colour = "grey20")
    )
  } else {
    list(
      ggplot2::geom_point(
        ggplot2::aes(y = .data$y, colour = .data$child),
        size = 0.3,
        alpha = 0.5,
        na.rm = TRUE,
        show.legend = TRUE
      ),
      if (length(polygons) > 0) {
        lapply(unname(polygons), polygon_outline, markers)
      } else {
        gate_outlines(rules, markers)
      },
      ggplot2::guides(
        colour = ggplot2::guide_legend(nrow = 2, override.aes = list(size = 2.5, alpha = 1))
      )
    )
  }
  ggplot2::ggplot(points, ggplot2::aes(.data$x)) +
    layers +
    series_scales(NULL, as.character(seq_along(children)), labels)[[1]] +
    ggplot2::labs(
      subtitle = shorten(tree$nodes$node[parent], 36),
      x = shorten(markers[1], 30),
      y = shorten(c(markers, "Events")[2], 30)
    ) +
    plot_theme() +
    ggplot2::theme(
      legend.key.size = ggplot2::unit(0.8, "lines"),
      legend.margin = ggplot2::margin(),
      legend.text = ggplot2::element_text(size = 7.5),
      legend.spacing.x = ggplot2::unit(1, "pt")
    )
}

polygon_outline <- function(corners, markers) {
  if (all(markers %in% colnames(corners))) {
    ggplot2::annotate(
      "polygon",
      corners[, markers[1]],
      corners[, markers[2]],
      fill = NA,
      colour = "grey20",
      linewidth = 0.3
    )
  }
}

gate_outlines <- function(rules, markers) {
  boxes <- vctrs::vec_rbind(
    !!!lapply(split(rules, rules$node), function(rule) {
      edge <- function(marker, side) rule$cutoff[rule$marker == markers[marker] & rule$side == side]
      as_table(
        left = max(-Inf, edge(1, "+")),
        right = min(Inf, edge(1, "-")),
        bottom = max(-Inf, edge(2, "+")),
        top = min(Inf, edge(2, "-"))
      )
    })
  )
  ggplot2::geom_rect(
    ggplot2::aes(xmin = .data$left, xmax = .data$right, ymin = .data$bottom, ymax = .data$top),
    boxes,
    fill = NA,
    colour = "grey20",
    linewidth = 0.3,
    inherit.aes = FALSE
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
