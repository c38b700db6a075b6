# Finding one's way in a tree, whose nodes are in the order of a walk from the root.

# The node of a polygon may have a row without a condition.
threshold_rules <- function(tree) tree$rules[!is.na(tree$rules$marker), ]

tree_markers <- function(tree) unique(threshold_rules(tree)$marker)

tree_channels <- function(tree) {
  unique(c(unlist(lapply(tree[["polygons"]], colnames)), tree_markers(tree)))
}

tree_leaves <- function(tree) tree$nodes$node[tree$nodes$leaf]

# Row numbers in `tree$nodes`; NA for the root.
tree_parents <- function(tree) match(tree$nodes$parent, tree$nodes$node)

core_parents <- function(tree) c(0L, tree_parents(tree)[-1] - 1L)

# Of a model, which knows gates that overlap only by their combinations.
find_model_nodes <- function(names, tree, argument = "node") {
  overlapping <- setdiff(intersect(names, unlist(tree[["members"]])), tree$nodes$node)
  if (length(overlapping) > 0) {
    is_part <- vapply(tree$members, function(gates) overlapping[1] %in% gates, NA)
    fail(
      "node",
      sprintf(
        "%s overlaps other gates, and a model has only their combinations.",
        quote_name(overlapping[1])
      ),
      sprintf("Name %s.", list_some(quote_name(tree$nodes$node[is_part]), 4, "or"))
    )
  }
  find_nodes(names, tree$nodes$node, argument)
}

find_nodes <- function(names, nodes, argument = "node") {
  if (!is.character(names) || length(names) == 0) {
    fail_argument(argument, "the name of a node", names)
  }
  unknown <- setdiff(names, nodes)
  if (length(unknown) > 0) {
    paths <- nodes[endsWith(nodes, paste0("/", unknown[1])) %in% TRUE]
    similar <- if (length(paths) > 0) {
      paths
    } else {
      nodes[endsWith(tolower(nodes), tolower(unknown[1])) %in% TRUE]
    }
    fail(
      "node",
      sprintf("The tree has no node %s.", quote_name(unknown[1])),
      if (length(similar) > 0) {
        sprintf("Did you mean %s?", list_some(quote_name(similar), 4, "or"))
      } else {
        sprintf("The nodes are %s.", list_some(quote_name(nodes)))
      }
    )
  }
  match(names, nodes)
}

find_node <- function(name, among, argument = "node") {
  if (length(name) != 1) {
    fail_argument(argument, "the name of one node", name)
  }
  if (is.character(among)) {
    find_nodes(name, among, argument)
  } else {
    find_model_nodes(name, among, argument)
  }
}

# From the root down to the node, as row numbers.
path_to <- function(node, parents) {
  path <- node
  while (path[1] != 1) {
    path <- c(parents[path[1]], path)
  }
  path
}

# For each node, whether it is `node` or below it.
is_within <- function(node, parents) {
  within <- seq_along(parents) == node
  for (i in seq_along(parents)[-seq_len(node)]) {
    within[i] <- within[parents[i]]
  }
  within
}

# From a column for each leaf to a column for each node.
add_up <- function(by_leaf, tree) {
  parents <- tree_parents(tree)
  by_node <- matrix(
    0,
    nrow(by_leaf),
    length(parents),
    dimnames = list(rownames(by_leaf), tree$nodes$node)
  )
  by_node[, tree$nodes$leaf] <- by_leaf
  for (i in rev(seq_along(parents)[-1])) {
    by_node[, parents[i]] <- by_node[, parents[i]] + by_node[, i]
  }
  by_node
}

# `nodes` has each `node` and its `parent`, here and below.
node_depths <- function(nodes) {
  parents <- match(nodes$parent, nodes$node)
  depth <- integer(length(parents))
  for (i in seq_along(parents)[-1]) {
    depth[i] <- depth[parents[i]] + 1L
  }
  depth
}

# Without the parent's path.
without_parents <- function(nodes) {
  prefix <- paste0(nodes$parent, "/")
  ifelse(startsWith(nodes$node, prefix), substring(nodes$node, nchar(prefix) + 1), nodes$node)
}
