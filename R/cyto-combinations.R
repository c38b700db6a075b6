# Gates may overlap. A tree's `nodes` are their combinations, which do not, and its `members` have
# the gates of each. Without any overlap a node is a gate or a rest, and there are no `members`.

# From the root down, with each one's `parent` by name.
tree_gates <- function(tree) {
  first <- !duplicated(tree$rules$node)
  as_table(node = c("root", tree$rules$node[first]), parent = c(NA, tree$rules$parent[first]))
}

gates_for_core <- function(tree) {
  rules <- threshold_rules(tree)
  gates <- tree_gates(tree)
  polygons <- tree[["polygons"]]
  parents <- match(gates$parent, gates$node)
  markers <- tree_markers(tree)
  # A polygon is a further marker, which is 1 inside it. Of siblings' polygons the first holds.
  drawn <- match(names(polygons), gates$node)
  pairs <- which(
    outer(parents[drawn], parents[drawn], `==`) &
      outer(drawn, drawn, `>=`) &
      polygons_alike(polygons),
    arr.ind = TRUE
  )
  gate <- c(match(rules$node, gates$node), drawn[pairs[, 1]])
  marker <- c(match(rules$marker, markers), length(markers) + pairs[, 2])
  used <- order(marker)
  used <- used[!duplicated(gate[used] + marker[used] * length(parents))]
  channels <- split(marker[used], factor(gate[used], seq_along(parents)))
  list(
    parents = c(0L, parents[-1] - 1L),
    channels = match(channels, channels),
    n_markers = length(markers) + length(drawn),
    gate = gate - 1L,
    marker = marker - 1L,
    is_above = c(rules$side == "+", pairs[, 1] == pairs[, 2]),
    cutoff = c(rules$cutoff, rep(0.5, nrow(pairs)))
  )
}

# The tree with the `nodes` and `members` of its rules.
with_combinations <- function(tree) {
  gates <- tree_gates(tree)
  found <- cpp_cyto_combinations(gates_for_core(tree))
  check_combinations(found, tree, gates)
  names <- name_combinations(found, gates)
  tree$nodes <- as_table(
    node = names,
    parent = c(NA, names[found$parents[-1]]),
    leaf = !seq_along(names) %in% found$parents
  )
  tree$members <- if (any(lengths(found$gates) > 1)) lapply(found$gates, \(own) gates$node[own])
  tree
}

check_combinations <- function(found, tree, gates) {
  if (!is.null(found$most_nodes)) {
    widest <- names(which.max(table(gates$parent)))
    fail(
      "limit",
      sprintf(
        "The gates overlap in more combinations than the %s that a tree takes.",
        format_count(found$most_nodes)
      ),
      sprintf(
        "Each further gate that overlaps the others doubles them. Share the %s of %s among two trees.",
        count_of(sum(gates$parent %in% widest), "child", "children"),
        quote_name(widest)
      )
    )
  }
  if (!is.null(found$overlap)) {
    markers <- as_shown(tree_markers(tree))
    own <- which(
      tree_markers(tree) %in% tree$rules$marker[tree$rules$node == gates$node[found$overlap[1]]]
    )
    where <- c(
      sprintf("%s > %.15g", markers, found$low[seq_along(markers)])[own][is.finite(found$low[own])],
      sprintf("%s <= %.15g", markers, found$high[seq_along(markers)])[own][is.finite(found$high[
        own
      ])]
    )
    fail(
      "tree",
      sprintf(
        "The children of %s overlap: events with %s are in %s.",
        quote_name(gates$parent[found$overlap[1]]),
        list_some(where, most = 12),
        list_some(quote_name(gates$node[found$overlap]))
      ),
      "Siblings may overlap only if their channels differ. Correct a cut-off, or make one the other's child."
    )
  }
  lost <- setdiff(seq_len(nrow(gates)), unlist(found$gates))
  if (length(lost) > 0) {
    fail(
      "tree",
      sprintf(
        "No event can be in %s: its conditions contradict each other or its parent's.",
        quote_name(gates$node[lost[1]])
      )
    )
  }
}

# A node that is all of one gate has its name. Any other says which gates its events are in, and
# which of those that overlap them they are not in, as in "T/CD69+ & not CD44+".
name_combinations <- function(found, gates) {
  n_nodes <- tabulate(unlist(found$gates), nrow(gates))
  is_gate <- vapply(found$gates, function(own) length(own) == 1 && n_nodes[own] == 1, NA)
  names <- character(length(is_gate))
  names[is_gate] <- gates$node[unlist(found$gates[is_gate])]
  for (parent in sort(unique(found$parents[!is_gate]))) {
    siblings <- which(found$parents == parent)
    open <- !is_gate[siblings]
    terms <- describe_combinations(found$gates[siblings], gates)
    names[siblings[open]] <- paste0(if (parent > 1) paste0(names[parent], "/"), terms[open])
  }
  is_gate_first <- make.unique(c(gates$node, names[!is_gate]))
  replace(names, !is_gate, is_gate_first[-seq_len(nrow(gates))])
}

# `sets` has the gates of each of some sibling nodes.
describe_combinations <- function(sets, gates) {
  used <- sort(unique(unlist(sets)))
  holds <- matrix(unlist(lapply(sets, function(own) used %in% own)), length(used), length(sets))
  # Gates of one name under two parents are one term, as long as they agree.
  short <- without_parents(gates)[used]
  is_same <- rowSums(holds != holds[match(short, short), , drop = FALSE]) == 0
  terms <- ifelse(short %in% short[!is_same], gates$node[used], short)
  describe <- function(k) {
    own <- holds[, k]
    wider <- colSums(holds[own, , drop = FALSE]) == sum(own)
    is_shown <- rowSums(holds[, wider, drop = FALSE]) > 0
    paste(unique(c(terms[own], sprintf("not %s", terms[is_shown & !own]))), collapse = " & ")
  }
  vapply(seq_along(sets), \(k) if (length(sets[[k]]) == 0) "rest" else describe(k), "")
}

# All that can be counted: each `node` with its `parent`, its `kind` ("gate", "rest" or
# "combination") and the numbers of its `leaves`. Parents come before their children.
tree_populations <- function(tree) {
  nodes <- tree$nodes
  gates <- tree_gates(tree)
  parents <- tree_parents(tree)
  leaves <- as.list(cumsum(nodes$leaf))
  leaves[!nodes$leaf] <- list(integer())
  for (i in rev(seq_along(parents)[-1])) {
    leaves[[parents[i]]] <- c(leaves[[i]], leaves[[parents[i]]])
  }
  members <- tree[["members"]]
  is_gate <- nodes$node %in% gates$node
  is_rest <- nodes$parent %in% gates$node & (is.null(members) | lengths(members %||% 0) == 0)
  kind <- ifelse(is_gate, "gate", ifelse(is_rest, "rest", "combination"))
  table <- as_table(node = nodes$node, parent = nodes$parent, kind = kind, leaves = leaves)
  if (is.null(members)) {
    return(table)
  }
  holders <- split(rep(seq_along(members), lengths(members)), factor(unlist(members), gates$node))
  gates$kind <- "gate"
  gates$leaves <- unname(lapply(holders, function(rows) unlist(leaves[rows])))
  vctrs::vec_rbind(gates, table[!is_gate, ])
}

# From a column for each leaf to one for each of the `populations`.
count_populations <- function(by_leaf, populations) {
  sums <- lapply(populations$leaves, function(leaves) rowSums(by_leaf[, leaves, drop = FALSE]))
  matrix(unlist(sums), nrow(by_leaf), dimnames = list(rownames(by_leaf), populations$node))
}

# Which of the `populations` lie below the one in `row`.
is_below <- function(row, populations) {
  is_part <- function(leaves) all(leaves %in% populations$leaves[[row]])
  below <- is_within(row, match(populations$parent, populations$node))
  is_combination <- populations$kind != "gate" & !below
  below[is_combination] <- vapply(populations$leaves[is_combination], is_part, NA)
  replace(below, row, FALSE)
}
