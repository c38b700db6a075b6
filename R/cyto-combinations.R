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
  used <- tree_channels(tree)
  outlines <- lapply(polygons, colnames)
  channels <- lapply(
    split(
      c(rules$marker, unlist(outlines, use.names = FALSE)),
      factor(c(rules$node, rep(names(outlines), each = 2)), gates$node)
    ),
    function(own) which(used %in% own)
  )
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
        "Each gate that overlaps the others doubles them. Share the %s of %s among two trees.",
        count_of(sum(gates$parent %in% widest), "child", "children"),
        quote_name(widest)
      )
    )
  }
  if (!is.null(found$overlap)) {
    markers <- as_shown(tree_markers(tree))
    own <- which(
      tree_markers(tree) %in% tree$rules$marker[tree$rules$node %in% gates$node[found$overlap]]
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
      c(
        "Siblings may overlap only if their channels differ. Correct a cut-off, or nest the gates.",
        if (any(gates$node[found$overlap] %in% names(tree[["polygons"]]))) {
          "A polygon's sibling on the same two channels must be a polygon too."
        }
      )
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
