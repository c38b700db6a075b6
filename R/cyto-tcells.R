#' @rdname cyto_tree
#' @param cutoffs `"published"`, those of the paper's supplement; or `"fitted"`, those stored with
#'   the authors' reference fit, which differ for CCR7, CD45RA and CD27.
#' @param channels Your own names for markers, such as `c(CD4 = "CD4 APC")`.
#' @export
cyto_tcell_tree <- function(cutoffs = "published", channels = NULL) {
  at <- c(
    CD4 = 0.19,
    CD8 = 0.2,
    CCR7 = 0.24,
    CD45RA = 0.12,
    CD27 = 0.36,
    CD28 = 0.3,
    CD57 = 0.23,
    PD1 = 0.52
  )
  if (check_choice(cutoffs, c("published", "fitted")) == "fitted") {
    at[c("CCR7", "CD45RA", "CD27")] <- c(0.15, 0.2, 0.3)
  }
  if (
    !is.null(channels) && (!is.character(channels) || !all(rlang::names2(channels) %in% names(at)))
  ) {
    fail_argument("channels", paste("names for some of", list_some(names(at))), channels)
  }
  # A child's code has a sign for each marker that it looks at.
  split <- function(parents, markers, codes) {
    sides <- strsplit(codes, "")
    names <- rep(names(codes), lengths(sides))
    parent <- rep(parents, each = length(names))
    marker <- markers[sequence(lengths(sides))]
    data.frame(
      node = sub("^root/", "", paste0(parent, "/", names)),
      parent,
      marker,
      side = unname(unlist(sides)),
      cutoff = unname(at[marker])
    )
  }
  lineages <- split(
    "root",
    c("CD4", "CD8"),
    c("CD4+CD8-" = "+-", "CD4-CD8+" = "-+", DN = "--", DP = "++")
  )
  memory <- split(
    c("CD4+CD8-", "CD4-CD8+"),
    c("CCR7", "CD45RA"),
    c(naive = "++", Tcm = "+-", Tem = "--", Temra = "-+")
  )
  quadrants <- c("CD27+CD28+" = "++", "CD27+CD28-" = "+-", "CD27-CD28+" = "-+", "CD27-CD28-" = "--")
  costimulation <- split(unique(memory$node), c("CD27", "CD28"), quadrants)
  senescence <- split(
    unique(costimulation$node),
    c("CD57", "PD1"),
    c("CD57-" = "-", "CD57+PD1+" = "++", "CD57+PD1-" = "+-")
  )
  rules <- rbind(lineages, memory, costimulation, senescence)
  is_renamed <- rules$marker %in% names(channels)
  rules$marker[is_renamed] <- channels[rules$marker[is_renamed]]
  tree <- cyto_tree(rules)
  tree$needs_rescaling <- TRUE
  tree
}

#' @rdname cyto_model
#' @export
cyto_example <- function() {
  tree <- cyto_tcell_tree()
  nodes <- tree$nodes
  siblings <- list(
    root = c(55, 30, 13, 2),
    "CD4+CD8-" = c(45, 40, 12, 3),
    "CD4-CD8+" = c(35, 15, 30, 20),
    naive = c(94, 2, 3, 1),
    Tcm = c(85, 3, 10, 2),
    Tem = c(45, 10, 25, 20),
    Temra = c(15, 20, 5, 60),
    "CD27+CD28+" = c(96, 2, 2),
    "CD27+CD28-" = c(70, 20, 10),
    "CD27-CD28+" = c(85, 10, 5),
    "CD27-CD28-" = c(30, 35, 35)
  )
  alpha <- rep(30, nrow(nodes))
  for (i in which(!nodes$leaf)) {
    alpha[nodes$parent %in% nodes$node[i]] <- siblings[[without_parents(tree$nodes)[i]]] /
      100 *
      if (i == 1) 30 else 15
  }
  model <- new_cyto_model(tree, alpha, "split", example_cells(tree))
  model$note <- "Illustrative: built from round numbers, and fitted to no data."
  model
}

example_cells <- function(tree) {
  ungated <- c("FS", "FS.0", "SS", "CD3", "CD45")
  channels <- c(ungated, tree_markers(tree))
  cells <- empty_cells(channels, tree_leaves(tree))
  for (leaf in tree_leaves(tree)) {
    path <- tree$nodes$node[path_to(find_node(leaf, tree), tree_parents(tree))]
    rules <- tree$rules[tree$rules$node %in% path, ]
    kind <- match(rules$side[match(channels, rules$marker)], c("-", "+", NA)) +
      (channels %in% ungated)
    sd <- c(0.05, 0.18, 0.3, 0.2)[kind]
    cells$mean[, leaf] <- c(0, 1, 0.5, 0)[kind]
    cells$spread[,, leaf] <- outer(sd, sd) * (0.1 + diag(0.9, length(sd)))
  }
  cells
}
