# Simulating and gating a million events of 13 channels, against plain R. Needs MASS.
source(system.file("bench", "common.R", package = "rocrange"))
set.seed(1)
model <- cyto_example()
cohort <- cyto_simulate(model, n_events = 1e6)
events <- as.matrix(cohort$events[[1]])
tree <- cyto_tcell_tree()

by_leaf <- function() {
  counts <- cohort$counts[1, cohort$counts[1, ] > 0]
  draw <- function(leaf, n) MASS::mvrnorm(n, model$cells$mean[, leaf], model$cells$spread[,, leaf])
  do.call(rbind, Map(draw, names(counts), counts))
}

rules <- split(tidy(tree), factor(tidy(tree)$node, tree$nodes$node[-1]))
channels <- as.data.frame(events)
by_node <- function() {
  inside <- list(root = TRUE)
  for (rule in rules) {
    holds <- inside[[rule$parent[1]]]
    for (i in seq_len(nrow(rule))) {
      values <- channels[[rule$marker[i]]]
      holds <- holds &
        if (rule$side[i] == "+") values > rule$cutoff[i] else values <= rule$cutoff[i]
    }
    inside[[rule$node[1]]] <- holds
  }
}

for (threads in 1:2) {
  report(
    sprintf("Simulating, %s thread(s)", threads),
    race(
      rocrange = function() cyto_simulate(model, n_events = 1e6, threads = threads),
      "MASS::mvrnorm" = by_leaf
    )
  )
  report(
    sprintf("Gating, %s thread(s)", threads),
    race(
      rocrange = function() cyto_gate(events, tree, threads = threads),
      "R comparisons" = by_node
    )
  )
}

corners <- cbind(x = cos(1:12 * pi / 6), y = sin(1:12 * pi / 6)) * c(1.5, 1.2)
points <- cbind(x = rnorm(1e6), y = rnorm(1e6))
drawn <- cyto_tree(data.frame(node = "cells", parent = "root"), list(cells = corners))
report(
  "A polygon of 12 corners, 1 thread",
  race(
    rocrange = function() cyto_gate(points, drawn, threads = 1),
    "mgcv::in.out" = function() mgcv::in.out(rbind(corners, corners[1, ]), points)
  )
)
