#' A gating tree
#'
#' `cyto_tree()` builds a tree from a table of rules, and checks that no event can fall in two
#' siblings. You need not write a "not X" node. Where a node's children leave some of it out, it
#' gets a last child called `rest`, which [cyto_frequencies()] does not report as a share.
#'
#' `cyto_tcell_tree()` is the tree of Glehr et al. (2024), with 141 nodes and 98 leaves. Its root is
#' the CD3+ cells, split by CD4 and CD8; then by CCR7 and CD45RA; by CD27 and CD28; and by CD57 and
#' PD1. Its cut-offs hold only for events rescaled by [cyto_transform()].
#'
#' @param rules A data frame with a row for each condition, and the columns
#'   * `node`: a name, unique in the tree. An event is in the node if it meets all its conditions.
#'   * `parent`: the node's parent; `"root"`, `NA` or blank at the top.
#'   * `marker`: a channel's name or label.
#'   * `side`: `"+"` or `">"` for values above the cut-off; `"-"` or `"<="` for the rest.
#'   * `cutoff`: a number.
#'
#'   A row can also hold several conditions, as `marker1`, `side1`, `cutoff1`, `marker2` and so on.
#'   A tree has at most 2,000 nodes and 10,000 conditions.
#' @param polygons Gates drawn on two channels: a list named by node. Each is a matrix or data frame
#'   with a row for each corner, up to 1,000, and the two channels as its column names. Its node
#'   needs only `node` and `parent` in `rules`. Siblings' polygons must be on the same channels and
#'   must not overlap; an event on a shared border goes to the first.
#' @return An object of class `cyto_tree`. `tidy()` gives its table of rules.
#' @seealso [autoplot.cyto_tree()]
#' @family flow cytometry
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
  rules <- read_rules(rules, names(polygons))
  links <- unique(rules[c("node", "parent")])
  twice <- links$node[anyDuplicated(links$node)]
  if (length(twice) > 0) {
    fail(
      "tree",
      sprintf("The node %s has several parents.", quote_name(twice)),
      "Give each node its own name, such as its path."
    )
  }
  if (nrow(links) >= 2000 || nrow(rules) > 1e4) {
    fail("limit", "A tree takes at most 2,000 nodes and 10,000 conditions.")
  }
  check_polygons_apart(polygons, links)
  # Every parent is offered a rest, and keeps it if any event can be in it.
  parents <- unique(links$parent)
  names <- make.unique(c(links$node, sub("^root/", "", paste0(parents, "/rest"))))
  rests <- as_table(node = names[-seq_len(nrow(links))], parent = parents)
  offered <- new_tree(rbind(links, rests), rules, polygons)
  new_tree(rbind(links, rests[rests$node %in% reached_nodes(offered), ]), rules, polygons)
}

new_tree <- function(links, rules, polygons) {
  nodes <- order_nodes(links)
  tree <- list(
    nodes = as_table(
      node = nodes,
      parent = links$parent[match(nodes, links$node)],
      leaf = !nodes %in% links$parent
    ),
    rules = rules[order(match(rules$node, nodes)), ]
  )
  tree$polygons <- polygons
  new_saved(tree, "cyto_tree")
}

# A node in `drawn` has a polygon, and so needs no condition.
read_rules <- function(rules, drawn) {
  if (!is.data.frame(rules)) {
    fail_argument("rules", "a data frame", rules)
  }
  columns <- rlang::set_names(
    as.list(rules),
    sub("^cut(.?off)?([0-9]*)$", "cutoff\\2", tolower(trimws(names(rules))))
  )
  if (length(drawn) > 0 && !any(startsWith(names(columns), "marker"))) {
    columns[c("marker", "side", "cutoff")] <- list(rep(NA, nrow(rules)))
  }
  suffixes <- sub("marker", "", grep("^marker[0-9]*$", names(columns), value = TRUE))
  text <- function(name) {
    values <- trimws(pick_columns(name, columns, where = " in `rules`")[[1]])
    replace(values, is_blank(values), NA)
  }
  long <- vctrs::vec_rbind(
    !!!lapply(if (length(suffixes) > 0) suffixes else "", function(suffix) {
      cutoff <- paste0("cutoff", suffix)
      as_table(
        node = text("node"),
        parent = text("parent"),
        marker = text(paste0("marker", suffix)),
        side = text(paste0("side", suffix)),
        cutoff = if (is.numeric(columns[[cutoff]])) {
          as.double(columns[[cutoff]])
        } else {
          read_cutoffs(text(cutoff), cutoff)
        },
        row = seq_len(nrow(rules))
      )
    })
  )
  long$parent[is.na(long$parent)] <- "root"
  is_filled <- !is.na(long$marker) | !is.na(long$side) | !is.na(long$cutoff)
  is_needed <- is_filled | (!long$node %in% c(NA, "root", long$node[is_filled]))
  absent <- setdiff(drawn, long$node)
  if (length(absent) > 0) {
    fail("tree", sprintf("The polygon %s is no node of `rules`.", quote_name(absent[1])))
  }
  needed <- long[is_needed, ]
  check_conditions(needed, (!is_filled & long$node %in% drawn)[is_needed])
}

read_cutoffs <- function(text, name) {
  if (!all(is.na(text) | grepl(number_pattern, text))) {
    fail("tree", explain_unordered(text, name))
  }
  as.double(text)
}

check_conditions <- function(rules, is_drawn) {
  rules$side <- unname(c("+" = "+", ">" = "+", "-" = "-", "<=" = "-")[rules$side])
  odd <- match(
    TRUE,
    rules$node %in%
      c(NA, "root", "parent") |
      (!is_drawn & (is.na(rules$marker) | is.na(rules$side) | !is.finite(rules$cutoff)))
  )
  if (nrow(rules) == 0 || !is.na(odd)) {
    fail(
      "tree",
      if (is.na(odd)) {
        "`rules` has no conditions."
      } else {
        sprintf("Row %s of `rules` is not a whole condition.", rules$row[odd])
      },
      "It needs a node (not named root or parent), a marker, a side (+ or -) and a finite cutoff."
    )
  }
  unique(rules[names(rules) != "row"])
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

tree_for_core <- function(tree) {
  rules <- threshold_rules(tree)
  nodes <- tree$nodes$node
  # A polygon is a further marker, which is 1 inside it. Of siblings' polygons the first holds.
  drawn <- match(names(tree[["polygons"]]), nodes)
  parents <- tree_parents(tree)
  pairs <- which(
    outer(parents[drawn], parents[drawn], `==`) &
      outer(drawn, drawn, `>=`) &
      polygons_alike(tree[["polygons"]]),
    arr.ind = TRUE
  )
  list(
    parents = c(0L, parents[-1] - 1L),
    n_markers = length(tree_markers(tree)) + length(drawn),
    node = c(match(rules$node, nodes), drawn[pairs[, 1]]) - 1L,
    marker = c(match(rules$marker, tree_markers(tree)), length(tree_markers(tree)) + pairs[, 2]) -
      1L,
    is_above = c(rules$side == "+", pairs[, 1] == pairs[, 2]),
    cutoff = c(rules$cutoff, rep(0.5, nrow(pairs)))
  )
}

# Fails if siblings overlap, or if a node with a rule can hold no event.
reached_nodes <- function(tree) {
  nodes <- tree$nodes$node
  found <- cpp_cyto_check(tree_for_core(tree))
  if (is.null(found$is_reached)) {
    markers <- as_shown(tree_markers(tree))
    own <- seq_along(markers)
    where <- c(
      sprintf("%s > %.15g", markers, found$low[own])[is.finite(found$low[own])],
      sprintf("%s <= %.15g", markers, found$high[own])[is.finite(found$high[own])]
    )
    fail(
      "tree",
      sprintf(
        "The children of %s overlap: events %s in %s.",
        quote_name(nodes[found$parent + 1]),
        if (length(where) > 0) sprintf("with %s are", list_some(where, most = 12)) else "can be",
        list_some(quote_name(nodes[found$holders + 1]))
      )
    )
  }
  lost <- match(TRUE, !found$is_reached & !is_rest(tree))
  if (!is.na(lost)) {
    fail(
      "tree",
      sprintf(
        "No event can be in %s: its conditions contradict each other or its parent's.",
        quote_name(nodes[lost])
      )
    )
  }
  nodes[found$is_reached]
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
  say(sprintf(
    "A gating tree of %s with %s, on %s",
    count_of(nrow(x$nodes), "node"),
    count_of(sum(x$nodes$leaf), "leaf", "leaves"),
    list_some(as_shown(tree_channels(x)), 12)
  ))
  rules <- threshold_rules(x)
  conditions <- split(
    sprintf(
      "%s %s %g",
      as_shown(rules$marker),
      ifelse(rules$side == "+", ">", "<="),
      rules$cutoff
    ),
    factor(rules$node, x$nodes$node)
  )
  for (node in names(x[["polygons"]])) {
    conditions[[node]] <- c(
      paste("a polygon on", list_some(as_shown(colnames(x$polygons[[node]])))),
      conditions[[node]]
    )
  }
  conditions[is_rest(x)] <- "all other events"
  depth <- node_depths(x)
  shown <- sort(utils::head(order(depth)[-1], n))
  names <- paste0(strrep("  ", depth[shown]), shorten(short_names(x)[shown], 40))
  writeLines(paste0(format(names), "  ", vapply(conditions[shown], paste, "", collapse = " & ")))
  say_more(nrow(x$nodes) - 1 - n, "more node")
  invisible(x)
}
