test_that("Dirichlets have the moments of the paper's table", {
  withr::local_seed(1)
  table <- list(
    list(
      c(1, 1, 10),
      c(0.0833, 0.0833, 0.8333),
      c(0.0059, 0.0059, 0.0107),
      c(-0.0005, -0.0053, -0.0053)
    ),
    list(
      c(1, 10, 10),
      c(0.0476, 0.4762, 0.4762),
      c(0.0021, 0.0113, 0.0113),
      c(-0.001, -0.001, -0.0103)
    ),
    list(
      c(1, 1, 0.1),
      c(0.4762, 0.4762, 0.0476),
      c(0.0805, 0.0805, 0.0146),
      c(-0.0731, -0.0073, -0.0073)
    ),
    list(rep(0.1, 3), rep(0.3333, 3), rep(0.1709, 3), rep(-0.0855, 3)),
    list(rep(25, 3), rep(0.3333, 3), rep(0.0029, 3), rep(-0.0015, 3))
  )
  for (row in table) {
    model <- cyto_model(three_leaves(), setNames(row[[1]], letters[1:3]))
    expect_equal(
      round(cbind(tidy(model)$mean, tidy(model)$sd^2)[-1, ], 4),
      cbind(row[[2]], row[[3]])
    )
    drawn <- cov(cyto_simulate(model, 2e5, 1)$shares)
    expect_lt(max(abs(drawn[upper.tri(drawn)] - row[[4]])), 0.01 * max(row[[3]]) + 2e-4)
  }
})

test_that("the reference counts give the authors' fit and the Dirichlet-multinomial's", {
  counts <- tcells("leaf_counts")
  tree <- cyto_tcell_tree("fitted")
  theirs <- tcells("leaf_alpha")
  ours <- cyto_fit(counts, tree, dirichlet = "single", pseudo_share = 0.001 / 48081)
  expect_lt(max(abs(node_row(ours, theirs$leaf)$alpha / theirs$alpha - 1)), 2e-5)

  single <- cyto_fit(counts, tree, dirichlet = "single")
  expected <- tcells("leaf_alpha_dirmult")
  expect_lt(max(abs(node_row(single, expected$leaf)$alpha - expected$alpha)), 1e-5)
  expect_equal(
    c(glance(single)$precision, 100 * node_row(single, temra)$mean),
    c(177.1958, 6.1458),
    tolerance = 1e-6
  )

  split <- cyto_fit(counts, tree, dirichlet = "split")
  expect_equal(round(100 * node_row(split, c(temra, "DN"))$sd, 1), c(3.2, 4.8))
  expect_equal(round(100 * node_row(split, c(temra, "DN"))$observed_sd, 2), c(5.01, 7.34))
  miss <- function(model) {
    mean(with(subset(tidy(model)[-1, ], mean > 0.001), abs(log(sd_counted / observed_sd))))
  }
  expect_lt(miss(split), miss(single))
  expect_match(printed(split), "Never seen")
})

test_that("the authors' model shifts as published, and simulates from singular covariances", {
  withr::local_seed(1)
  alphas <- tcells("leaf_alpha")
  means <- tcells("leaf_means")
  covariances <- tcells("leaf_cov")
  model <- cyto_model(
    cyto_tcell_tree("fitted"),
    setNames(alphas$alpha, alphas$leaf),
    data.frame(means[-1], row.names = means$leaf),
    lapply(split(covariances[-(1:2)], covariances$leaf), as.matrix)
  )
  expect_equal(
    round(100 * node_row(model, c("DN", "CD4+CD8-/Tem", temra))$mean, 4),
    c(8.28, 6.1941, 6.0656)
  )
  baseline <- cyto_shift(model, setNames(0.0717, temra))
  raised <- cyto_shift(baseline, setNames(node_row(baseline, temra)$mean * 4.634589, temra))
  expect_equal(
    round(c(glance(raised)$precision, node_row(raised, temra)$alpha), 4),
    c(183.7996, 61.0766)
  )
  expect_equal(round(100 * node_row(raised, temra)$sd, 3), 3.465)

  cohort <- cyto_simulate(model, 40)
  expect_lt(
    abs(
      mean(unlist(Map(
        function(e, l) cyto_gate(e, model$tree) == l,
        cohort$events,
        cohort$leaves
      ))) -
        0.966
    ),
    0.004
  )
  varied <- cyto_simulate(
    model,
    0,
    n_cases = 5000,
    node = "CD4+CD8-/Tem",
    spread = 0.01,
    output = "counts"
  )
  expect_equal(100 * sd(cyto_frequencies(varied)$`CD4+CD8-/Tem`), 2.05, tolerance = 0.03)
})

test_that("shifts set any nodes jointly, and keep the rest in proportion", {
  model <- cyto_example()
  means <- c(DN = 0.3, "CD4-CD8+" = 0.4, "CD4-CD8+/Temra" = 0.25)
  shifted <- cyto_shift(model, means)
  expect_equal(node_row(shifted, names(means))$mean, unname(means))
  expect_equal(node_row(shifted, c("CD4+CD8-", "DP"))$mean, c(55, 2) / 57 * 0.3)
  precisions <- function(model) tapply(tidy(model)$alpha, tidy(model)$parent, sum)
  expect_equal(precisions(shifted), precisions(model))
  of_parent <- cyto_shift(model, setNames(0.6, temra), of = "parent")
  expect_equal(node_row(of_parent, c(temra, "CD4-CD8+/Tem", "DN"))$mean, c(0.18, 0.045, 0.13))
  expect_error(cyto_shift(model, c(DN = 0.6, DP = 0.5)), "within `root`")
  expect_error(cyto_shift(model, c(root = 0.5)), "cannot be moved")
  expect_error(cyto_shift(model, c(DN = 33)), "between 0 and 1")
  expect_error(cyto_shift(model, c(TEMRA = 0.3)), "Did you mean")
})

test_that("simulated moments are the model's, and a fit recovers them", {
  withr::local_seed(1)
  model <- cyto_example()
  cohort <- cyto_simulate(model, 3000, 5000, output = "counts")
  expect_true(all(rowSums(cohort$counts) == 5000))
  nodes <- tidy(cyto_fit(cohort, dirichlet = "split"))
  large <- nodes$mean > 0.01 & nodes$mean < 1
  expect_lt(max(abs(nodes$observed_mean / tidy(model)$mean - 1)[large]), 0.08)
  expect_lt(max(abs(nodes$sd_counted / nodes$observed_sd - 1)[large]), 0.12)
  expect_equal(nodes$alpha[large], tidy(model)$alpha[large], tolerance = 0.04)

  covariance <- matrix(c(0.01, 0.06, 0.06, 1), 2)
  means <- rbind(a = c(m = 0, z = 5), b = c(1.5, 6), c = c(3, 7))
  cohort <- cyto_simulate(cyto_model(three_leaves(), c(a = 5, c = 5), means, covariance), 5, 20000)
  all <- do.call(rbind, cohort$events)
  expect_equal(unname(cov(all[unlist(cohort$leaves) == "c", ])), covariance, tolerance = 0.02)
  fit <- cyto_fit(c(cohort$events, list(cbind(z = 0, m = 1.5))), three_leaves())
  expect_equal(fit$cells$spread[,, "a"], cov(all[all[, "m"] <= 1, ]))
  expect_equal(unname(fit$cells$spread[,, "b"]), covariance, tolerance = 0.02)
  expect_identical(tidy(fit)$shrunk, c(NA, FALSE, TRUE, FALSE))
  expect_draws(autoplot(fit))
})

test_that("samples that tell no spread say so", {
  counts <- cbind(a = c(50, 50), b = 30, c = 0)
  expect_warning(model <- cyto_fit(counts, three_leaves(), dirichlet = "split"), "capped")
  expect_identical(sum(cyto_simulate(model, 20)$counts[, "c"]), 0)
  expect_error(cyto_fit(counts[1, , drop = FALSE], three_leaves()), "needs 2")
  expect_error(cyto_fit(counts / 80, three_leaves()), "whole numbers")
  expect_error(cyto_simulate(model, output = "events"), "counts alone")
})

test_that("a seed fixes a cohort on any number of threads and for any output", {
  simulate <- function(...) {
    withr::with_seed(
      1,
      cyto_simulate(cyto_example(), 1, 9000, n_cases = 1, node = "DN", spread = 0.05, ...)
    )
  }
  expect_identical(simulate(threads = 1), simulate(threads = 2))
  expect_identical(simulate(output = "counts")$counts, simulate()$counts)
  folder <- withr::local_tempdir()
  written <- read_fcs(simulate(dir = folder)$samples$file[2])
  expect_equal(as.matrix(written), as.matrix(simulate()$events[[2]]), tolerance = 1e-6)
  expect_match(attr(written, "keywords")[["$COM"]], "Synthetic")
  expect_error(simulate(dir = folder), "already")
  expect_error(simulate(shift = 5), "0.05")
})

test_that("from FCS files to a screen, the raised population leads", {
  withr::local_seed(1)
  cohort <- cyto_simulate(
    cyto_example(),
    150,
    2000,
    n_cases = 150,
    node = temra,
    shift = 0.27,
    responders = 0.2,
    dir = withr::local_tempdir()
  )
  expect_match(printed(cohort), "150 controls and 150 cases")
  table <- cyto_frequencies(cohort$samples$file, cyto_tcell_tree())
  hits <- rroc_screen(table[-1], cohort$samples$case, n_perm = 2000)
  expect_true(startsWith(hits$marker[1], temra))
  expect_lt(hits$fwer_restricted[1], 0.05)
})

test_that("a model generates studies for a power calculation", {
  withr::local_seed(1)
  power <- function(...) rroc_power(cyto_example(), 30, node = temra, n_sim = 200, ...)$power
  expect_true(all(power(shift = 0.06) > 0.9))
  expect_true(all(power() < 0.12))
})

test_that("a simulation without a model says what is missing", {
  expect_error(cyto_simulate(), "`model` is missing", class = "rocrange_error")
})

test_that("joint proportions have the means, spreads and correlations of the reference samples", {
  withr::local_seed(1)
  counts <- tcells("leaf_counts")
  tree <- cyto_tcell_tree()
  real <- as.matrix(cyto_frequencies(counts, tree)[-1])
  large <- colMeans(real) > 0.01
  larger <- colMeans(real) > 0.05
  for (model in list(cyto_fit(counts, tree), cyto_fit(counts, tree, subject = donor))) {
    drawn <- as.matrix(cyto_frequencies(cyto_simulate(model, 20000, 30000))[colnames(real)])
    expect_lt(max(abs(colMeans(drawn) / colMeans(real) - 1)[large]), 0.05)
    expect_lt(max(abs(apply(drawn, 2, sd) / apply(real, 2, sd) - 1)[large]), 0.25)
    errors <- (cor(drawn[, larger]) - cor(real[, larger]))[lower.tri(diag(sum(larger)))]
    expect_lt(sqrt(mean(errors^2)), 0.1)
  }
  expect_match(printed(model), "48 samples of 8 subjects.*at worst")
})

test_that("a joint model can be shifted, has responders, and counts subjects equally", {
  withr::local_seed(1)
  donors <- cyto_simulate(cyto_example(), 30, output = "counts")
  model <- cyto_fit(donors)
  shares <- function(model, ...) cyto_frequencies(cyto_simulate(model, ...))
  moved <- cyto_shift(model, rlang::set_names(c(0.3, 0.001), c(temra, "DN")))
  drawn <- shares(moved, 10000)
  expect_equal(c(mean(drawn[[temra]]), 300 * mean(drawn$DN)), c(0.3, 0.3), tolerance = 0.03)
  expect_equal(sd(drawn[[temra]]), node_row(moved, temra)$sd_counted, tolerance = 0.05)
  cases <- shares(
    model,
    0,
    n_cases = 10000,
    node = temra,
    shift = 0.2,
    spread = 0.1,
    responders = 0.5
  )
  expect_equal(mean(cases[[temra]]), node_row(model, temra)$mean + 0.1, tolerance = 0.03)
  expect_gt(min(rroc_power(model, 30, n_sim = 30, node = temra, shift = 0.1)$power), 0.8)

  repeated <- cyto_fit(
    donors$counts[c(1:30, rep(1, 30)), ],
    donors$tree,
    subject = c(1:30, rep(1, 30))
  )
  expect_equal(tidy(repeated)$mean, tidy(model)$mean)
  expect_equal(node_row(repeated, temra)$sd, node_row(model, temra)$sd, tolerance = 0.05)
})
