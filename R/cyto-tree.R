#' A gating tree
#'
#' `cyto_tree()` builds a tree from a table of rules. You need not write a "not X" gate. Where a
#' gate's children leave some of it out, it gets a last child called `rest`.
#'
#' `cyto_tcell_tree()` is the tree of Glehr et al. (2024), with 141 nodes and 98 leaves. Its root is
#' the CD3+ cells, split by CD4 and CD8; then by CCR7 and CD45RA; by CD27 and CD28; and by CD57 and
#' PD1. Its cut-offs hold only for events rescaled by [cyto_transform()].
#'
#' @section Gates that overlap:
#' Siblings on different channels may overlap, as CD69+ and CD44+ cells do. [cyto_frequencies()]
#' reports each under its own name. The tree's nodes are then their combinations, such as
#' `"T/CD69+ & not CD44+"`, so that each event has one leaf. [cyto_gate()] and the models of
#' [cyto_fit()] work on those. Siblings on the same channels must not overlap, since that is most
#' often a mistyped cut-off.
#'
#' @param rules A data frame with a row for each condition, and the columns
#'   * `node`: the gate's name. An event is in the gate if it meets all its conditions. A name that
#'     is used under several parents becomes a path, such as `"CD4/CD69+"`.
#'   * `parent`: the gate's parent, by its name or that path; `"root"`, `NA` or blank at the top.
#'   * `marker`: a channel's name or label.
#'   * `side`: `"+"` or `">"` for values above the cut-off; `"-"` or `"<="` for the rest.
#'   * `cutoff`: a number.
#'
#'   A row can also hold several conditions, as `marker1`, `side1`, `cutoff1`, `marker2` and so on.
#'   A tree has at most 2,000 gates, 10,000 conditions and 4,000 combinations. One parent can
#'   so have 11 children that all overlap.
#' @param polygons Gates drawn on two channels: a list named by node. Each is a matrix or data frame
#'   with a row for each corner, up to 1,000, and the two channels as its column names. Its node
#'   needs only `node` and `parent` in `rules`. A polygon includes its edges. An event on the
#'   border between two siblings goes to the one that comes first in `rules`.
#' @return An object of class `cyto_tree`. `tidy()` gives its table of rules.
#' @seealso [autoplot.cyto_tree()]
#' @family flow cytometry
#' @order 1
#' @export
#' @examples
#' cyto_tree(data.frame(
#'   node = c("T", "other", "helper", "cytotoxic"),
#'   parent = c("root", "root", "T", "T"),
#'   marker = c("CD3", "CD3", "CD4", "CD4"),
#'   side = c("+", "-", "+", "-"),
#'   cutoff = c(0.4, 0.4, 0.2, 0.2)
#' ))
#' cells <- cbind(`FSC-A` = c(3, 15, 15, 3), `SSC-A` = c(0, 1, 9, 4)) * 1e4
#' cyto_tree(data.frame(node = "cells", parent = "root"), polygons = list(cells = cells))
#' cyto_tcell_tree(channels = c(CD4 = "CD4 APC"))
cyto_tree <- function(rules, polygons = NULL) {
  polygons <- read_polygons(polygons)
  written <- read_rules(rules, names(polygons))
  rules <- with_paths(written)
  polygons <- polygons_by_gate(polygons, written, rules$node)
  links <- unique(rules[c("node", "parent")])
  if (nrow(links) >= 2000 || nrow(rules) > 1e4) {
    fail("limit", "A tree takes at most 2,000 gates and 10,000 conditions.")
  }
  check_polygons_apart(polygons, links)
  tree <- list(nodes = NULL, rules = rules[order(match(rules$node, order_nodes(links))), ])
  tree$polygons <- polygons
  new_saved(with_combinations(tree), "cyto_tree")
}

# Each node before its children, and those in the order given.
order_nodes <- function(links) {
  ordered <- character()
  waiting <- "root"
  while (length(waiting) > 0) {
    ordered <- c(ordered, waiting[1])
    waiting <- c(links$node[links$parent == waiting[1]], waiting[-1])
  }
  lost <- links[!links$node %in% ordered, ]
  if (nrow(lost) > 0) {
    row <- match(FALSE, lost$parent %in% links$node, nomatch = 1)
    fail(
      "tree",
      sprintf(
        "The parent of %s, %s, is %s.",
        quote_name(lost$node[row]),
        quote_name(lost$parent[row]),
        if (lost$parent[row] %in% links$node) {
          "in a circle that does not reach the root"
        } else {
          "not a node"
        }
      )
    )
  }
  ordered
}

check_tree <- function(tree) {
  if (!inherits(tree, "cyto_tree")) {
    fail_argument("tree", "a result of cyto_tree()", tree)
  }
  read_saved(tree)
}

#' @rdname cyto_tree
#' @param x A tree.
#' @param ... Must be empty.
#' @export
tidy.cyto_tree <- function(x, ...) {
  check_no_dots(...)
  x <- read_saved(x)
  x$rules
}

#' @export
print.cyto_tree <- function(x, ..., n = 12) {
  x <- read_saved(x)
  populations <- tree_populations(x)
  say(
    sprintf(
      "A gating tree of %s with %s, on %s.",
      count_of(nrow(x$nodes), "node"),
      count_of(sum(x$nodes$leaf), "leaf", "leaves"),
      list_some(as_shown(tree_channels(x)), 12)
    ),
    if (!is.null(x[["members"]])) {
      "Its nodes are the combinations of these gates, some of which overlap."
    }
  )
  gates <- if (is.null(x[["members"]])) populations else populations[populations$kind == "gate", ]
  rules <- threshold_rules(x)
  conditions <- split(
    sprintf(
      "%s %s %g",
      as_shown(rules$marker),
      ifelse(rules$side == "+", ">", "<="),
      rules$cutoff
    ),
    factor(rules$node, gates$node)
  )
  for (node in names(x[["polygons"]])) {
    conditions[[node]] <- c(
      paste("a polygon on", list_some(as_shown(colnames(x$polygons[[node]])))),
      conditions[[node]]
    )
  }
  conditions[gates$kind == "rest"] <- "all other events"
  depth <- node_depths(gates)
  shown <- sort(utils::head(order(depth)[-1], n))
  names <- paste0(strrep("  ", depth[shown]), shorten(without_parents(gates)[shown], 40))
  writeLines(paste0(format(names), "  ", vapply(conditions[shown], paste, "", collapse = " & ")))
  say_more(nrow(gates) - 1 - n, "more node")
  invisible(x)
}
