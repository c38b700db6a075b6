# All that can be counted in a tree.

# Each `node` with its `parent`, the numbers of its `leaves`, and its `kind`: a "gate"; the "rest"
# of one; a "combination" of one gate's children; or a "node" of the tree that is none of those.
# Parents come before their children.
tree_populations <- function(tree) {
  gates <- tree_gates(tree)
  parents <- tree_parents(tree)
  leaves <- replace(as.list(cumsum(tree$nodes$leaf)), !tree$nodes$leaf, list(integer()))
  for (i in rev(seq_along(parents)[-1])) {
    leaves[[parents[i]]] <- c(leaves[[i]], leaves[[parents[i]]])
  }
  nodes <- as_table(
    node = tree$nodes$node,
    parent = tree$nodes$parent,
    kind = ifelse(tree$nodes$node %in% gates$node, "gate", "rest"),
    leaves = leaves
  )
  members <- tree[["members"]]
  if (is.null(members)) {
    return(nodes)
  }
  holders <- split(rep(seq_along(members), lengths(members)), factor(unlist(members), gates$node))
  gates$kind <- "gate"
  gates$leaves <- unname(lapply(holders, function(rows) unlist(leaves[rows])))
  parts <- lapply(which(gates$node %in% gates$parent), split_by_children, gates)
  all <- vctrs::vec_rbind(gates, !!!parts, replace(nodes, "kind", "node"))
  all[!duplicated(all$node), ]
}

# The events of one of the `gates` by which of its children hold them.
split_by_children <- function(parent, gates) {
  children <- which(gates$parent %in% gates$node[parent])
  leaves <- gates$leaves[[parent]]
  of_leaf <- split(
    rep(children, lengths(gates$leaves[children])),
    factor(unlist(gates$leaves[children]), leaves)
  )
  groups <- vctrs::vec_group_loc(unname(of_leaf))
  sets <- groups$key
  is_gate <- lengths(sets) == 1
  is_gate[is_gate] <- lengths(gates$leaves[unlist(sets[is_gate])]) == lengths(groups$loc[is_gate])
  path <- if (parent > 1) paste0(gates$node[parent], "/")
  # Where gates overlap, the events in none of them are one of their combinations.
  parts <- as_table(
    node = paste0(path, describe_combinations(sets, gates)),
    parent = rep(gates$node[parent], length(sets)),
    kind = rep(if (any(lengths(sets) > 1)) "combination" else "rest", length(sets)),
    leaves = lapply(groups$loc, function(rows) leaves[rows])
  )
  numbers <- vapply(sets, function(own) paste(sprintf("%04d", own), collapse = ""), "")
  parts[setdiff(order(lengths(sets) == 0, lengths(sets), numbers), which(is_gate)), ]
}

# The numbers of the tree's nodes that make up a population. Only overlapping gates give it several.
nodes_of <- function(name, tree) {
  populations <- tree_populations(tree)
  leaves <- populations$leaves[[find_node(name, populations$node)]]
  if (name %in% tree$nodes$node) {
    return(match(name, tree$nodes$node))
  }
  of_nodes <- populations$leaves[match(tree$nodes$node, populations$node)]
  is_inside <- vapply(of_nodes, function(own) all(own %in% leaves), NA)
  which(is_inside & !is_inside[tree_parents(tree)] %in% TRUE)
}

# From a column for each leaf to one for each of the `populations`.
count_populations <- function(by_leaf, populations) {
  sums <- lapply(populations$leaves, function(leaves) rowSums(by_leaf[, leaves, drop = FALSE]))
  matrix(
    as.double(unlist(sums)),
    nrow(by_leaf),
    length(sums),
    dimnames = list(rownames(by_leaf), populations$node)
  )
}

# For a tile: a combination names only the gates that hold it, since a cut "not" would mislead.
node_labels <- function(tree, width) {
  names <- without_parents(tree$nodes)
  members <- tree[["members"]]
  if (is.null(members)) {
    return(shorten(names, width))
  }
  gates <- tree_gates(tree)
  terms <- shorten(without_parents(gates), max(12, width %/% max(lengths(members))))
  held <- vapply(members, \(own) paste(unique(terms[match(own, gates$node)]), collapse = " & "), "")
  is_partial <- !tree$nodes$node %in% gates$node & grepl(" & not ", names, fixed = TRUE)
  ifelse(lengths(members) == 0, "rest", paste0(held, ifelse(is_partial, " only", "")))
}
