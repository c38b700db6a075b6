test_that("models have the paper's true values", {
  at_zero <- function(...) {
    round(tds_roc(tds_model(...), c(0.1, 0.3, 0.5, 0.7), data.frame(x = 0))$estimate, 3)
  }
  expect_equal(at_zero(), c(0.407, 0.654, 0.798, 0.898))
  expect_equal(at_zero(errors = "skew-normal", shape = 0.5), c(0.453, 0.698, 0.831, 0.919))
  expect_equal(at_zero(errors = "skew-normal", shape = -0.5), c(0.408, 0.653, 0.796, 0.896))
  expect_equal(at_zero(errors = "logistic"), c(0.269, 0.532, 0.697, 0.823))
  expect_equal(tds_auc(tds_model())$estimate, pnorm(1 / sqrt(4.24)))
  expect_equal(round(tds_auc(tds_model(shift = 2), data.frame(x = 1.2))$estimate, 3), 0.952)
  expect_equal(
    tds_design(n = 300, unit = "sd", population = tds_model())$cutpoints,
    0.3 + c(-1.5, 1.5) * sqrt(2.026)
  )
})

test_that("draws follow their model, whatever the errors", {
  withr::local_seed(1)
  for (model in list(
    tds_model(errors = "skew-normal", shape = 4),
    tds_model(errors = "logistic", slope = 0.6)
  )) {
    everyone <- tds_simulate(model, tds_design(0, c(2e5, 0, 0)))
    expect_equal(roc_area(d ~ y, everyone), tds_auc(model)$estimate, tolerance = 0.005)
    expect_equal(
      in_sds(c(0, 1), 1, 0, 0, 0) |> place_design(model),
      in_sds(c(0, 1), 1, 0, 0, 0) |> place_design(everyone$y),
      tolerance = 0.01
    )
  }
  sample <- tds_simulate(tds_model(), tds_design(c(-1, 2), c(20, 5, 0, 7)))
  expect_named(sample, c("y", "d", "x", "component"))
  expect_identical(as.integer(sample$component), rep(c(0L, 1L, 3L), c(20, 5, 7)))
  expect_true(all(sample$y[21:25] <= -1, sample$y[26:32] > 2))
})

test_that("the paper's Table S1 is reproduced, and intervals cover", {
  withr::local_seed(1)
  plan <- tds_plan(
    tds_model(),
    in_sds(c(-1, 1), 150, 50, 50, 50),
    2000,
    methods = c("sl", "wl", "ipw"),
    x = c(0, NA),
    auc = FALSE
  )
  paper <- c(
    448,
    414,
    344,
    248,
    428,
    410,
    369,
    300,
    484,
    447,
    368,
    262,
    474,
    458,
    407,
    313,
    475,
    434,
    357,
    255,
    426,
    395,
    366,
    280
  )
  expect_lt(max(abs(plan$se[1:24] * 1e4 / paper - 1)), 0.1)
  expect_lt(
    max(abs(plan$estimate[1:8] - c(0.409, 0.657, 0.8, 0.899, 0.386, 0.592, 0.723, 0.83))),
    0.005
  )
  expect_true(all(plan$coverage > 0.92 & plan$coverage < 0.97))
  expect_true(all(plan$mse[1:8] < plan$mse[9:16] & plan$efficiency[1:8] > 1))
  expect_identical(unique(plan$n_failed), 0L)
})

test_that("ignoring the design is biased, and the bootstrap of the empirical curve is sound", {
  withr::local_seed(1)
  plan <- tds_plan(
    tds_model(),
    in_sds(c(-1.5, 1.5), 150, 75, 0, 75),
    500,
    methods = c("srs", "np"),
    fpr = 0.1,
    n_boot = 200
  )
  expect_lt(abs(plan$bias[1] - 0.125), 0.01)
  expect_lt(plan$coverage[1], 0.3)
  expect_true(all(plan$coverage[3:4] > 0.92))
  expect_equal(plan$mean_se[3:4] / plan$se[3:4], c(1, 1), tolerance = 0.1)
})

test_that("a plan is fixed by its seed, counts screening and failures, and draws", {
  designs <- list(in_sds(0, 6, 0, 10), both = in_sds(0, 6, 5, 5))
  plan <- function(threads) {
    withr::with_seed(
      1,
      tds_plan(tds_model(covariate_sd = 0), designs, 600, fpr = 0.2, threads = threads)
    )
  }
  expect_warning(found <- plan(1), "too few subjects in a class")
  expect_identical(found, suppressWarnings(plan(2)))
  above <- 0.7 * pnorm(-0.3) + 0.3 * pnorm(0.7 / 1.2)
  expect_equal(found$n_screened[1], 6 + 10 / above, tolerance = 0.03)
  expect_gt(found$n_failed[5], 5)
  expect_match(printed(found), "both: verifies 16.*fits failed")
  expect_draws(autoplot(found))
  expect_draws(autoplot(found, by = "right", measure = "efficiency"))
})

test_that("a real cohort is sampled by its design, or the short region is named", {
  withr::local_seed(1)
  cohort <- data.frame(id = 1:1000, level = exp(rnorm(1000)), ill = 0:1)
  sample <- tds_sample(cohort, log(level), tds_design(n = 120, unit = "sd"))
  expect_identical(as.vector(table(sample$component)), c(60L, 20L, 20L, 20L))
  expect_identical(anyDuplicated(sample$id), 0L)
  cutpoints <- mean(log(cohort$level)) + c(-1.5, 1.5) * sd(log(cohort$level))
  expect_equal(
    coef(tds_fit(ill ~ log(level), sample, method = "ipw")),
    coef(tds_fit(
      ill ~ log(level),
      sample,
      NULL,
      exp(cutpoints),
      method = "ipw",
      cutpoint_scale = "original",
      cohort = cohort
    ))
  )
  expect_error(
    tds_sample(cohort, "level", tds_design(n = 120, unit = "sd")),
    "Region 1, .* holds 0 people"
  )
  expect_error(tds_sample(cohort, lvl, tds_design(n = 120)), "no column `lvl`")
})

test_that("impossible designs are refused", {
  expect_error(tds_design(c(1, -1), c(9, 1, 1, 1)), "not sorted")
  expect_error(tds_design(0, c(0, 5, 5)), "no random component")
  expect_error(tds_design(0, c(5, 5)), "3 numbers")
  expect_error(tds_simulate(tds_model(), tds_design(50, c(5, 5, 5))), "Region 2")
  expect_match(printed(tds_design(n = 100)), "anywhere 0 52")
  expect_match(printed(tds_model()), "AUC 0.686")
})
