spill <- rbind("FL1-A" = c("FL1-A" = 1, "7-AAD-A" = 0.2), "7-AAD-A" = c(0.05, 1))
dyes <- `colnames<-`(diag(c(100, 200)), colnames(spill))
stained_file <- function(events = dyes, frame = parent.frame()) {
  write_fcs(
    events %*% spill,
    withr::local_tempfile(.local_envir = frame),
    markers = c("CD4", "CD69"),
    spillover = spill,
    type = "double"
  )
}
positive_above <- function(cutoff) {
  cyto_tree(data.frame(node = "pos", parent = "root", marker = "CD69", side = "+", cutoff))
}

test_that("spillover matrices work as people hold them", {
  events <- read_fcs(stained_file())
  csv <- withr::local_tempfile()
  write.csv(spill, csv)
  by_label <- `rownames<-`(spill, c("CD4", "CD69"))[2:1, ]
  exported <- `dimnames<-`(spill, rep(list(c("Comp-FL1-A :: CD4", "Comp-7-AAD-A :: CD69")), 2))
  for (given in list(
    read.csv(csv),
    read.csv(csv, row.names = 1)[2:1, ],
    by_label,
    100 * spill,
    exported
  )) {
    expect_equal(as.matrix(cyto_transform(events, spillover = given)), dyes)
  }
  renamed <- `colnames<-`(events, rev(colnames(events)))
  expect_equal(unname(as.matrix(cyto_transform(renamed))), unname(dyes))
  expect_error(cyto_transform(events, spillover = solve(spill)), "inverse")
  expect_error(
    cyto_transform(events, spillover = `rownames<-`(spill, NULL)[2:1, ]),
    "Name its rows"
  )
  expect_error(cyto_transform(events, spillover = replace(spill, 3, 20)), "units")
  part <- suppressWarnings(read_fcs(write_fcs(events[, 2, drop = FALSE], csv)))
  expect_error(cyto_transform(part), "without some channels")
})

test_that("files are compensated before gating, and gates on another scale are refused", {
  path <- stained_file()
  tree <- positive_above(15)
  expect_identical(cyto_frequencies(path, tree)$pos, 0.5)
  expect_identical(cyto_frequencies(path, tree, compensate = FALSE)$pos, 1)
  expect_identical(cyto_frequencies(path, tree, prepare = function(e) e[1, , drop = FALSE])$pos, 0)
  expect_error(cyto_frequencies(path, tree, prepare = function(e) asinh(e / 5)), "too late")
  expect_error(cyto_frequencies(path, tree, prepare = as.matrix), "too late")
  many <- stained_file(dyes[rep(c(1, 2, 2), 20), ] * 10)
  expect_error(cyto_frequencies(many, positive_above(2)), "different scales")
  expect_error(
    cyto_frequencies(many, positive_above(1000), prepare = function(e) cyto_transform(e, 150)),
    "different scales"
  )
})

test_that("landmarks never split one population, and find a rare one", {
  withr::local_seed(1)
  find <- function(x, cofactor = 150) {
    steps <- attr(
      cyto_transform(cbind(m = x), cofactor, "m", spillover = NULL),
      "transform"
    )$channels
    c(steps$low, steps$high)
  }
  for (n in c(300, 4000, 1e5)) {
    alone <- list(
      rnorm(n, 0, 500),
      rnorm(n, 400, 600),
      rnorm(n, -300, 3000),
      300 * rt(n, 3),
      rlnorm(n, 6, 1),
      pmin(rlnorm(n, 11), 262143),
      40 * rpois(n, 3)
    )
    for (x in alone) {
      expect_error(find(x), "does not show")
    }
  }
  for (share in c(0.005, 0.05, 0.5, 0.97)) {
    bright <- rlnorm(20000 * share, 9.5, 0.4)
    expect_lt(
      max(abs(find(c(rnorm(20000 * (1 - share), 0, 250), bright)) - c(0, asinh(exp(9.5) / 150)))),
      0.2
    )
    wide <- c(rnorm(20000 * (1 - share), 0, 500), bright)
    expect_lt(abs(mean(asinh(wide / 150) > mean(find(wide))) - share), 0.01)
  }
})

test_that("a study takes its landmarks from a reference, or from all samples", {
  withr::local_seed(1)
  samples <- lapply(c(0, 500), function(n) {
    cbind(m = c(rnorm(2000, 0, 100), rlnorm(n, 9, 0.3)), "HDR-T" = 1)
  })
  for (reference in list(samples[[2]], samples)) {
    scale <- cyto_transform(reference, 150, "m", spillover = NULL)
    found <- lapply(samples, cyto_transform, landmarks = scale, spillover = NULL)
    expect_identical(vapply(found, function(events) sum(events[, "m"] > 0.6), 0L), c(0L, 500L))
    expect_true(all(found[[1]][, "HDR-T"] == 1))
  }
  expect_error(cyto_transform(samples[[1]], 5, scale, spillover = NULL), "other cofactors")
})

test_that("polygons hold the events that mgcv says, and leave a rest", {
  skip_if_not_installed("mgcv")
  withr::local_seed(1)
  events <- cbind(x = rnorm(20000), y = rnorm(20000))
  for (n in c(3, 7, 40)) {
    corners <- cbind(x = rnorm(n), y = rnorm(n))
    tree <- cyto_tree(data.frame(node = "cells", parent = "root"), list(cells = corners))
    expect_identical(
      cyto_gate(events, tree) == "cells",
      mgcv::in.out(rbind(corners, corners[1, ]), events)
    )
  }
  expect_identical(as.character(cyto_gate(cbind(x = c(NA, Inf), y = 0), tree)), c(NA, "rest"))
  expect_named(cyto_frequencies(events, tree), c("sample", "cells"))
  expect_identical(
    cyto_frequencies(cyto_frequencies(events, tree, counts = TRUE), tree),
    cyto_frequencies(events, tree)
  )
  expect_identical(cyto_tree(tidy(tree), tree$polygons), tree)
  expect_draws(autoplot(tree, "gates", events = events))

  square <- cbind(x = c(0, 1, 1, 0), y = c(0, 0, 1, 1))
  two <- function(other) {
    cyto_tree(data.frame(node = c("a", "b"), parent = NA), list(a = square, b = other))
  }
  expect_identical(
    as.character(cyto_gate(cbind(x = c(0.5, -0.5, 3), y = c(0.5, -0.5, 3)), two(-square))),
    c("a", "b", "rest")
  )
  expect_error(two(square + 0.5), "overlap")
  expect_error(two(square[1:2, ]), "3 to 1,000 corners")
})

test_that("a real panel goes from raw events through cells and singlets to frequencies", {
  files <- vapply(
    sprintf("activation_%02d.fcs", c(1, 4, 8, 32)),
    function(name) reference_path("panel", name),
    ""
  )
  for (file in files) {
    expect_error(cyto_transform(file, 150, "PE-Cy7-A"), "does not show")
    high <- tryCatch(
      attr(cyto_transform(file, 150, "7-AAD-A"), "transform")$channels$high,
      rocrange_error_landmarks = function(e) 4.3
    )
    expect_lt(abs(max(high, na.rm = TRUE) - 4.3), 0.5)
  }
  scale <- cyto_transform(files, 150, c("PE-A", "Alexa Fluor 488-A"))
  polygons <- list(
    cells = cbind("FSC-A" = c(3, 20, 20, 3), "SSC-A" = c(0, 2, 15, 5)) * 1e4,
    singlets = cbind("FSC-A" = c(2, 20, 20, 2), "FSC-H" = c(1, 12, 22, 3)) * 1e4
  )
  rules <- data.frame(
    node = c("cells", "singlets", "T"),
    parent = c("root", "cells", "singlets"),
    marker = c(NA, NA, "PE-A"),
    side = c(NA, NA, "+"),
    cutoff = c(NA, NA, 0.6)
  )
  tree <- cyto_tree(rules, polygons)
  found <- cyto_frequencies(
    files,
    tree,
    prepare = function(e) cyto_transform(e, landmarks = scale),
    denominator = "parent"
  )
  expect_named(found, c("sample", "cells", "singlets", "T"))
  expect_true(all(found$singlets > 0.7 & found$T > 0.2 & found$T < 0.7))
  expect_error(cyto_frequencies(files, tree), "different scales")
  expect_draws(autoplot(read_fcs(files[1]), c("FSC-A", "SSC-A")))
})
