# The events in each gate on the way to a population.

plot_gates <- function(tree, events, node, ncol = 2) {
  leaves <- cyto_gate(events, tree)
  populations <- tree_populations(tree)
  by_leaf <- tabulate(leaves, nlevels(leaves))
  populations$n <- count_populations(rbind(by_leaf), populations)[1, ]
  is_gate <- populations$kind == "gate"
  populations$label <- replace(
    populations$node,
    is_gate,
    shorten(without_parents(populations)[is_gate], 14)
  )
  row <- find_node(node %||% tree_leaves(tree)[which.max(by_leaf)], populations$node)
  panels <- lapply(gate_panels(populations, row), function(siblings) {
    parent <- populations[populations$node == populations$parent[siblings[1]], ]
    plot_siblings(populations[siblings, ], parent, tree, events, as.integer(leaves))
  })
  ncol <- min(ncol, length(panels))
  new_figure(patchwork::wrap_plots(panels, ncol = ncol), 75 * ncol)
}

# For each of at most six panels, the rows of its gates: siblings that do not overlap. On the way to
# a gate, its parents' other children are left out where they would need a panel of their own.
gate_panels <- function(populations, row) {
  parents <- match(populations$parent, populations$node)
  is_gate <- populations$kind == "gate"
  holds_row <- function(leaves) all(populations$leaves[[row]] %in% leaves)
  path <- if (is_gate[row]) {
    path_to(row, parents)
  } else {
    which(is_gate & vapply(populations$leaves, holds_row, NA))
  }
  of_parent <- function(parent) {
    panels <- apart_from_each_other(which(parents == parent & is_gate), populations$leaves)
    on_path <- Filter(function(siblings) any(siblings %in% path), panels)
    if (is_gate[row] && length(on_path) > 0) on_path else panels
  }
  utils::tail(unlist(lapply(path, of_parent), recursive = FALSE), 6)
}

# Each of `rows` joins the first group in which it shares no leaf.
apart_from_each_other <- function(rows, leaves) {
  groups <- list()
  for (row in rows) {
    is_apart <- function(group) !any(leaves[[row]] %in% unlist(leaves[group]))
    k <- Position(is_apart, groups, nomatch = length(groups) + 1)
    groups[[k]] <- c(unlist(groups[k]), row)
  }
  groups
}

# `siblings` and `parent` are rows of tree_populations(), with their `label` and `n` events.
plot_siblings <- function(siblings, parent, tree, events, leaves) {
  names <- siblings$label
  child_of <- rep(NA_integer_, sum(tree$nodes$leaf))
  child_of[parent$leaves[[1]]] <- nrow(siblings) + 1L
  child_of[unlist(siblings$leaves)] <- rep(seq_along(names), lengths(siblings$leaves))
  counts <- siblings$n
  if (any(child_of > length(names), na.rm = TRUE)) {
    names <- c(names, "rest")
    counts <- c(counts, parent$n - sum(counts))
  }
  rows <- which(!is.na(child_of[leaves]))
  rows <- rows[unique(round(seq(1, length(rows), length.out = min(5000, length(rows)))))]
  rules <- threshold_rules(tree)
  rules <- rules[rules$node %in% siblings$node, ]
  polygons <- tree[["polygons"]][intersect(siblings$node, names(tree[["polygons"]]))]
  markers <- utils::head(unique(c(unlist(lapply(polygons, colnames)), rules$marker)), 2)
  values <- events[rows, find_channels(markers, events), drop = FALSE]
  points <- as_table(
    x = as.vector(values[, 1]),
    y = as.vector(values[, length(markers)]),
    child = as.character(child_of[leaves[rows]])
  )
  labels <- sprintf("%s %.1f%%", names, 100 * counts / max(1, parent$n))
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
    series_scales(NULL, as.character(seq_along(names)), labels)[[1]] +
    ggplot2::labs(
      subtitle = shorten(parent$node, 36),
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
