test_that("the T-cell tree is the paper's", {
  expect_identical(
    c(nrow(cyto_tcell_tree()$nodes), sum(cyto_tcell_tree()$nodes$leaf)),
    c(141L, 98L)
  )
  reference <- tcells("tree")
  for (cutoffs in c("published", "fitted")) {
    rules <- setNames(reference, sub(paste0("_", cutoffs), "", names(reference)))
    sorted <- function(tree) tidy(tree)[order(tidy(tree)$node, tidy(tree)$marker), ]
    expect_identical(sorted(cyto_tcell_tree(cutoffs)), sorted(cyto_tree(rules)))
  }
})

test_that("gating is the rules applied node by node, with values on a cut-off negative", {
  withr::local_seed(1)
  tree <- cyto_tcell_tree()
  rules <- tidy(tree)
  events <- matrix(
    sample(c(rules$cutoff, -Inf, 0, 1), 8 * 40000, TRUE),
    ncol = 8,
    dimnames = list(NULL, rev(unique(rules$marker)))
  )
  inside <- list(root = TRUE)
  for (i in seq_len(nrow(rules))) {
    holds <- (events[, rules$marker[i]] > rules$cutoff[i]) == (rules$side[i] == "+")
    inside[[rules$node[i]]] <- holds & (inside[[rules$node[i]]] %||% inside[[rules$parent[i]]])
  }
  leaves <- cyto_gate(events, tree, threads = 2)
  expect_identical(as.integer(leaves), max.col(do.call(cbind, inside[levels(leaves)])))
  expect_identical(cyto_gate(as.data.frame(events), tree, threads = 1), leaves)
  expect_equal(
    unlist(cyto_frequencies(events, tree, counts = TRUE)[names(inside)[-1]]),
    vapply(inside[-1], sum, 0)
  )
  expect_error(cyto_gate(events * 1000, tree), "different scales")
  expect_error(cyto_gate(events[, -1], tree), "no column `PD1`")
  expect_identical(
    cyto_gate(cbind(m = c(1L, NA, 3L)), three_leaves()),
    factor(c("a", NA, "c"), letters[1:3])
  )
})

test_that("rules that overlap are refused, with the place", {
  rules <- tidy(three_leaves())
  expect_error(cyto_tree(rules[-3, ]), "m > 2 are in `b` and `c`")
  below <- data.frame(
    node = c("x", "y"),
    parent = "a",
    marker = "m",
    side = c("-", "+"),
    cutoff = 5
  )
  expect_error(cyto_tree(rbind(rules, below)), "No event can be in `y`")
  expect_error(cyto_tree(transform(rules, parent = "top")), "`top`, is not a node")
  expect_error(cyto_tree(rbind(rules, transform(below, parent = c("y", "x")))), "circle")
  expect_error(cyto_tree(transform(rules, side = ">=")), "Row 1")
  expect_error(cyto_tree(transform(rules, cutoff = "1,5")), "decimal mark")
  expect_error(cyto_tree(rules[-3]), "no column `marker`")
  untidy <- rbind(transform(rules, node = paste0(node, " "), cutoff = as.character(cutoff)), NA)
  expect_identical(
    cyto_tree(setNames(untidy, c("Node", "Parent", "MARKER", "Side", "Cut-off"))),
    three_leaves()
  )
  expect_match(printed(three_leaves()), "b m > 1 & m <= 2")
})

test_that("frequencies are counts or shares of a stated denominator, with 0/0 as NA", {
  below <- data.frame(
    node = c("x", "y"),
    parent = "c",
    marker = "m",
    side = c("-", "+"),
    cutoff = 5
  )
  tree <- cyto_tree(rbind(tidy(three_leaves()), below))
  samples <- list(one = cbind(m = c(0, 3, 6, 7)), two = cbind(m = 0), none = cbind(m = double()))
  expect_identical(cyto_frequencies(samples, tree)$y, c(0.5, 0, NA))
  expect_identical(cyto_frequencies(samples, tree, denominator = "parent")$y, c(2 / 3, NA, NA))
  expect_named(cyto_frequencies(samples, tree, denominator = "c"), c("sample", "x", "y"))
  counts <- cyto_frequencies(samples, tree, counts = TRUE)
  expect_identical(counts$root, c(4, 1, 0))
  expect_identical(cyto_frequencies(counts, tree), cyto_frequencies(samples, tree))
  expect_identical(
    cyto_frequencies(lapply(samples, cyto_gate, tree), tree),
    cyto_frequencies(samples, tree)
  )
  expect_identical(cyto_frequencies(samples, tree, prepare = function(e) e + 9)$y, c(1, 1, NA))
  expect_error(
    cyto_frequencies(list(good = cbind(m = 1), bad = cbind(n = 1)), tree),
    "In sample \"bad\""
  )

  clusters <- cyto_frequencies(c(10, 2, 2, 1), sample = c("p", "p", "q", "q"))
  expect_identical(
    clusters,
    tibble::tibble(sample = c("p", "q"), `1` = c(0, 0.5), `2` = 0.5, `10` = c(0.5, 0))
  )
})

test_that("transforming undoes spillover and puts the populations at 0 and 1", {
  withr::local_seed(1)
  on_scale <- cbind(a = rnorm(5000, rep(c(0.3, 4), c(4000, 1000)), 0.3), b = rnorm(5000, 2, 0.3))
  spillover <- matrix(c(1, 0.05, 0.2, 1), 2, dimnames = list(NULL, c("a", "b")))
  raw <- cbind((150 * sinh(on_scale)) %*% spillover, `FSC-A` = 1e5, Time = 1:5000)
  expect_equal(
    as.matrix(cyto_transform(raw, 150, spillover = spillover)),
    cbind(on_scale, raw[, 3:4])
  )

  raw[1, "a"] <- 1e30
  events <- cyto_transform(raw, 150, list(a = "both", b = "centre"), spillover = spillover)
  expect_equal(
    unlist(attr(events, "transform")$channels[1, c("low", "high")]),
    c(low = 0.3, high = 4),
    tolerance = 0.01
  )
  expect_equal(median(events[, "b"]), 0)
  expect_identical(
    cyto_transform(cbind(a = c(0, 5)), landmarks = list(a = c(1, 3)), spillover = NULL)[, 1],
    c(-0.5, 2)
  )
  expect_error(cyto_transform(raw, 150, "b", spillover = spillover), "does not show")
  expect_error(cyto_transform(raw, 150, list(a = c(3, 1)), spillover = NULL), "rising")
  expect_error(cyto_transform(events, 150), "already")
  expect_error(cyto_transform(raw, spillover = spillover * 0 + 1), "singular")
  expect_draws(autoplot(events))
})

test_that("trees and gates draw", {
  events <- withr::with_seed(1, cyto_simulate(cyto_example(), n_events = 500)$events[[1]])
  tree <- cyto_tcell_tree()
  expect_identical(nrow(layers_of(autoplot(tree, events = events), "GeomRect")[[1]]), 141L)
  expect_draws(autoplot(tree, "gates", events = events, node = "CD4+CD8-/naive/CD27-CD28-"))
  expect_draws(autoplot(three_leaves(), "gates", events = cbind(m = 1:9 / 3)))
  expect_draws(autoplot(three_leaves(), node = "b"))
  expect_draws(autoplot(cyto_example()))
})

test_that("compensation survives subsetting, and no file is transformed twice", {
  path <- withr::local_tempfile()
  spillover <- matrix(c(1, 0.25, 0.5, 1), 2, dimnames = list(NULL, c("a", "b")))
  write_fcs(
    cbind(Time = 1:2, a = c(100, 8), b = 50),
    path,
    markers = c(b = "CD8", a = "CD4", Time = NA),
    spillover = spillover
  )
  events <- read_fcs(path)
  expect_identical(attr(events[, 3:2], "markers"), c(b = "CD8", a = "CD4"))
  expect_identical(
    as.matrix(cyto_transform(events[, 3:2], 5)),
    as.matrix(cyto_transform(events, 5)[, 3:2])
  )
  expect_error(cyto_transform(events[, 1:2], 5), "needs `b`")
  expect_message(cyto_transform(rbind(events, events), 5), "not compensated")
  expect_error(cyto_transform(read_fcs(write_fcs(cyto_transform(events, 5), path)), 5), "already")
  expect_identical(tibble::as_tibble(events)$a, c(100, 8))
})

test_that("text labels may be blank or alone, and a cohort's outcome follows its samples", {
  expect_warning(
    found <- cyto_frequencies(c("T", "", "B"), sample = c(1, 1, 2)),
    "Left out 1 event"
  )
  expect_identical(found, tibble::tibble(sample = c("1", "2"), B = c(0, 1), "T" = c(1, 0)))
  cohort <- cyto_simulate(cyto_example(), 1, 50, n_cases = 2)
  cohort$events <- cohort$events[c(3, 1)]
  expect_identical(cyto_frequencies(cohort)$case, 1:0)
})
