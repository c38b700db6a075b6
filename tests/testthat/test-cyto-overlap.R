# CD4 and CD8 overlap, and each has two markers that overlap.
activation_rules <- function(cutoff = 0) {
  data.frame(
    node = c("CD4", "CD8", "CD69+", "CD44+", "CD69+", "CD44+", "bright"),
    parent = c("root", "root", "CD4", "CD4", "CD8", "CD8", "CD4/CD69+"),
    marker = c("CD4", "CD8", "CD69", "CD44", "CD69", "CD44", "CD25"),
    side = "+",
    cutoff = cutoff
  )
}

normal_events <- function(n = 500, markers = c("CD4", "CD8", "CD69", "CD44", "CD25")) {
  matrix(rnorm(n * length(markers)), n, dimnames = list(NULL, markers))
}

# For each gate, which events it holds, straight from its rules.
direct_gates <- function(rules, events) {
  inside <- list(root = rep(TRUE, nrow(events)))
  for (i in seq_len(nrow(rules))) {
    holds <- (events[, rules$marker[i]] > rules$cutoff[i]) == (rules$side[i] == "+")
    inside[[rules$node[i]]] <- holds & (inside[[rules$node[i]]] %||% inside[[rules$parent[i]]])
  }
  inside
}

test_that("random trees of overlapping gates have the counts and medians of their rules", {
  withr::local_seed(1)
  for (trial in 1:25) {
    events <- round(normal_events(301, letters[1:8]), 1)
    rules <- data.frame(
      node = LETTERS[1:8],
      parent = vapply(0:7, \(k) sample(c("root", LETTERS[seq_len(k)]), 1), ""),
      marker = letters[1:8],
      side = sample(c("+", "-"), 8, TRUE),
      cutoff = round(rnorm(8, 0, 0.5), 1)
    )
    tree <- cyto_tree(rules)
    inside <- direct_gates(rules, events)
    found <- cyto_frequencies(events, tree, counts = TRUE, combinations = TRUE, medians = "a")
    expect_equal(unlist(found[names(inside)]), vapply(inside, sum, 0))
    expect_equal(
      unlist(found[paste0(names(inside), ": median a")], use.names = FALSE),
      unname(vapply(inside, \(rows) median(events[rows, "a"]), 0))
    )
    expect_identical(sum(found[tree_leaves(tree)]), 301)
    shares <- cyto_frequencies(events, tree, denominator = "parent")
    expect_equal(cyto_frequencies(found, tree, denominator = "parent"), shares)
    expect_equal(
      unlist(shares[rules$node]),
      unlist(found[rules$node]) /
        replace(unlist(found[rules$parent]), unlist(found[rules$parent]) == 0, NA)
    )
  }
})

test_that("a name can serve under two parents, and combinations come on request", {
  withr::local_seed(1)
  events <- normal_events()
  tree <- cyto_tree(activation_rules())
  expect_named(
    cyto_frequencies(events, tree),
    c("sample", "CD4", "CD4/CD69+", "bright", "CD4/CD44+", "CD8", "CD8/CD69+", "CD8/CD44+")
  )
  expect_identical(cyto_tree(tidy(tree)), tree)
  found <- cyto_frequencies(events, tree, denominator = "parent", combinations = TRUE)
  on <- events > 0
  expect_identical(found[["CD4 & not CD8"]], mean(on[, "CD4"] & !on[, "CD8"]))
  expect_equal(found[["CD4/CD69+ & not CD44+"]], mean((on[, "CD69"] & !on[, "CD44"])[on[, "CD4"]]))
  expect_equal(found[["CD8/rest"]], mean(!(on[, "CD69"] | on[, "CD44"])[on[, "CD8"]]))
  expect_setequal(
    node_labels(cyto_tree(activation_rules()[c(1, 3, 4), ]), 30),
    c("root", "CD4", "CD69+ only", "CD44+ only", "CD69+ & CD44+", "rest")
  )
  expect_error(
    cyto_frequencies(cyto_frequencies(events, tree, counts = TRUE), tree),
    "combinations = TRUE"
  )
  expect_error(
    cyto_tree(transform(activation_rules(), parent = sub("CD4/", "", parent))),
    "Write `CD4/CD69+` or `CD8/CD69+`",
    fixed = TRUE
  )
  many <- data.frame(
    node = letters[1:12],
    parent = NA,
    marker = letters[1:12],
    side = "+",
    cutoff = 0
  )
  expect_identical(nrow(cyto_tree(many[-1, ])$nodes), 2049L)
  expect_error(cyto_tree(many), "more combinations", class = "rocrange_error_limit")
  expect_draws(autoplot(tree, "gates", events = events, node = "CD4"))
  expect_draws(autoplot(tree, events = events, node = "CD4/CD69+"))
})

test_that("the generator keeps how gates go together", {
  withr::local_seed(1)
  tree <- cyto_tree(activation_rules()[1:2, ])
  donor <- function(i) {
    kind <- sample(4, 2000, TRUE, c(60, 30, 2, 8) * exp(rnorm(4, 0, 0.1)))
    cbind(CD4 = c(1, -1, 1, -1)[kind], CD8 = c(-1, 1, 1, -1)[kind]) + rnorm(4000, 0, 0.1)
  }
  model <- cyto_fit(lapply(1:10, donor), tree)
  found <- cyto_frequencies(cyto_simulate(model, 40), combinations = TRUE)
  expect_equal(colMeans(found[c("CD4", "CD8")]), c(CD4 = 0.62, CD8 = 0.32), tolerance = 0.1)
  expect_lt(abs(mean(found[["CD4 & CD8"]]) - 0.02), 0.005)
  expect_equal(node_row(cyto_shift(model, c("CD4 & CD8" = 0.2)), "CD4 & CD8")$mean, 0.2)
  shares <- as_generator(model, marker = "CD4")(50, 50)$negative
  expect_equal(mean(shares), 0.62, tolerance = 0.05)
  expect_error(cyto_shift(model, c(CD4 = 0.2)), "`CD4 & not CD8` or `CD4 & CD8`")
})

test_that("a sample's own cut-offs give what its own tree does", {
  withr::local_seed(1)
  samples <- list(a = normal_events(), b = normal_events(), c = normal_events())
  tree <- cyto_tree(activation_rules())
  alone <- function(name, cutoff) {
    cyto_frequencies(samples[name], cyto_tree(activation_rules(cutoff)), medians = "CD25")
  }
  cutoffs <- data.frame(
    Sample = c("c", "a"),
    node = c("CD8/CD69+", NA),
    CD69 = 1:2,
    CD44 = c(NA, -1)
  )
  expect_identical(
    cyto_frequencies(samples, tree, cutoffs = cutoffs, medians = "CD25"),
    rbind(alone("a", c(0, 0, 2, -1, 2, -1, 0)), alone("b", 0), alone("c", c(0, 0, 0, 0, 1, 0, 0)))
  )
  combined <- function(...) {
    cyto_frequencies(samples, tree, cutoffs = cutoffs, combinations = TRUE, ...)
  }
  on <- t(t(samples$c) > c(0, 0, 1, 0, 0))
  expect_equal(
    combined()[["CD8/CD69+ & CD44+"]][3],
    mean(on[, "CD8"] & on[, "CD69"] & on[, "CD44"])
  )
  expect_error(combined(counts = TRUE), "other combinations")
  expect_error(cyto_frequencies(samples[1:2], tree, cutoffs = cutoffs), "not among `samples`")
  expect_error(
    cyto_frequencies(samples, tree, cutoffs = data.frame(sample = "a", CD3 = 1)),
    "no cut-off on `CD3`"
  )
  events <- list(s = cbind(m = c(0.5, 1.2, 2.5)))
  own <- data.frame(sample = "s", node = "a", m = 1.5)
  expect_error(cyto_frequencies(events, three_leaves(), cutoffs = own[-2]), "2 cut-offs on `m`")
  expect_equal(
    unlist(cyto_frequencies(events, three_leaves(), cutoffs = own)[-1]),
    c(a = 2, b = 0, c = 1) / 3
  )
})

test_that("files without labels can be given some", {
  path <- write_fcs(cbind(`FL1-A` = c(1, 2, 3, 5), `FL2-A` = 4:1), withr::local_tempfile())
  markers <- c(`FL1-A` = "m", `FL2-A` = "other")
  found <- cyto_frequencies(path, three_leaves(), markers = markers, medians = "other")
  expect_identical(unlist(found[c("c", "c: median other")], use.names = FALSE), c(0.5, 1.5))
  expect_identical(
    attr(read_fcs(path, markers = markers[2]), "markers"),
    c(`FL1-A` = NA, markers[2])
  )
  expect_identical(
    cyto_transform(path, c(m = 1), markers = markers, spillover = NULL)[, 1],
    asinh(c(1, 2, 3, 5))
  )
  expect_error(read_fcs(path, markers = c(m = "FL1-A")), "must be its names")
})

test_that("clusters come from an experiment, with the samples' outcomes", {
  skip_if_not_installed("SingleCellExperiment")
  cells <- data.frame(
    donor = rep(c("q", "p"), c(4, 2)),
    cluster = c(10, 2, 2, 2, 10, 10),
    ill = rep(c(TRUE, FALSE), c(4, 2)),
    CD69 = c(1, 2, 4, 9, 5, 6)
  )
  experiment <- SingleCellExperiment::SingleCellExperiment(
    list(counts = rbind(CD69 = 0 * cells$CD69), exprs = rbind(CD69 = cells$CD69)),
    colData = cells[1:3]
  )
  expected <- tibble::tibble(
    sample = c("q", "p"),
    ill = c(TRUE, FALSE),
    `2` = c(0.75, 0),
    `10` = c(0.25, 1),
    `2: median CD69` = c(4, NA),
    `10: median CD69` = c(1, 5.5)
  )
  count <- function(x, ...) cyto_frequencies(x, sample = donor, labels = "cluster", ...)
  expect_identical(count(experiment, keep = "ill", medians = "CD69", assay = "exprs"), expected)
  expect_identical(count(cells, keep = "ill", medians = "CD69"), expected)
  expect_identical(count(experiment), expected[c(1, 3, 4)])
  doubled <- count(cells, medians = "CD69", prepare = function(events) 2 * events)
  expect_identical(doubled[4:5], tibble::as_tibble(2 * expected[5:6]))
  expect_error(
    count(cells, medians = "CD69", prepare = \(events) events[1, , drop = FALSE]),
    "every cell"
  )
  expect_error(count(cells, prepare = identity), "for events")
  expect_error(count(experiment, keep = "cluster"), "differs among the cells")
  expect_error(cyto_frequencies(experiment), "Say which columns")
})

test_that("a polygon has its edges, and a shared one goes to the first sibling", {
  withr::local_seed(1)
  below <- cbind(x = c(0, 262143, 262143), y = c(0, 0, 77777))
  above <- cbind(x = c(0, 262143, 262143, 0), y = c(0, 77777, 262143, 262143))
  along <- runif(2000)
  border <- cbind(x = 262143 * along, y = 77777 * along)
  polygons <- list(below = below, above = above)
  for (order in list(c("below", "above"), c("above", "below"))) {
    tree <- cyto_tree(data.frame(node = order, parent = NA), polygons)
    expect_setequal(as.character(cyto_gate(border, tree)), order[1])
    rim <- rbind(below, above, cbind(262143, 262143 * along), cbind(262143 * along, 262143))
    expect_false("rest" %in% cyto_gate(rim, tree))
    expect_setequal(as.character(cyto_gate(rim + 262143.01, tree)), "rest")
  }
})

test_that("the file says which channels are scatter, and pooled samples are not told to pool", {
  events <- cbind(`LightLoss-A` = c(1000, 2000), `SS-dye` = c(300, 600))
  types <- c("$P1TYPE" = "Forward Scatter", "$P2TYPE" = "Raw Fluorescence")
  path <- write_fcs(events, withr::local_tempfile(), keywords = types)
  expect_equal(
    as.matrix(cyto_transform(path, 150, spillover = NULL)),
    cbind(events[, 1, drop = FALSE], asinh(events[, 2, drop = FALSE] / 150))
  )
  flat <- cbind(m = qnorm(ppoints(500), 0, 100))
  advice <- function(x) {
    tryCatch(cyto_transform(x, 150, "m", spillover = NULL), error = conditionMessage)
  }
  expect_match(advice(flat), "all samples")
  expect_no_match(advice(list(flat, flat)), "all samples")
})

test_that("on a real panel, overlapping gates and medians are those of plain R", {
  files <- vapply(
    sprintf("activation_%02d.fcs", c(1, 4, 8, 32)),
    \(name) reference_path("panel", name),
    ""
  )
  rules <- activation_rules(c(3.5, 3.5, 3, 3, 3, 3, 2))
  channels <- c(
    CD4 = "Alexa Fluor 700-A",
    CD8 = "Alexa Fluor 488-A",
    CD69 = "7-AAD-A",
    CD44 = "Alexa Fluor 647-A",
    CD25 = "PE-A"
  )
  rules$marker <- channels[rules$marker]
  tree <- cyto_tree(rules)
  found <- cyto_frequencies(
    files,
    tree,
    prepare = \(events) cyto_transform(events, 150),
    medians = "7-AAD-A"
  )
  for (i in 1:4) {
    raw <- read_fcs(files[i])
    spillover <- attr(raw, "spillover")
    events <- asinh(as.matrix(raw)[, colnames(spillover)] %*% solve(spillover) / 150)
    colnames(events) <- colnames(spillover)
    inside <- direct_gates(tidy(tree), events)[-1]
    expect_equal(
      unlist(found[i, -1], use.names = FALSE),
      unname(c(vapply(inside, mean, 0), vapply(inside, \(rows) median(events[rows, "7-AAD-A"]), 0)))
    )
  }
})

test_that("long names that differ in the middle stay distinct when shortened", {
  names <- c(
    paste0("activated CD", c(4, 8), " effector memory"),
    "activated CD4 resting memory",
    "B"
  )
  expect_identical(shorten(names[c(1, 2, 4)], 14), c("...d CD4 ef...", "...d CD8 ef...", "B"))
  expect_identical(anyDuplicated(shorten(names, 14)), 0L)
})

test_that("a child's missing values do not shrink its parent", {
  tree <- cyto_tree(activation_rules()[c(1, 3), ])
  events <- cbind(CD4 = rep(c(1, -1), 4), CD69 = c(NA, NA, NA, NA, 1, 1, -1, -1))
  expect_warning(found <- cyto_frequencies(events, tree), "Left out 4 events")
  expect_identical(unlist(found[-1], use.names = FALSE), c(0.5, 0.25))
  expect_warning(expect_identical(cyto_frequencies(events[1:4, ], tree)$CD4, NA_real_), "Left out")
})

test_that("a polygon and a cut-off on its channels cannot both hold an event", {
  rules <- data.frame(
    node = c("a", "b", "b"),
    parent = NA,
    marker = c(NA, "x", "y"),
    side = c(NA, "-", "-"),
    cutoff = c(NA, 20, 30)
  )
  expect_error(
    cyto_tree(rules, list(a = cbind(x = c(10, 30, 30), y = c(0, 0, 30)))),
    "must be a polygon too"
  )
})

test_that("a linear cut-off on transformed events from elsewhere is refused", {
  events <- withr::with_seed(1, normal_events())
  expect_error(cyto_frequencies(events, cyto_tree(activation_rules(5000))), "different scales")
})
