test_that("sizes are near pROC's, whose variance is an approximation to the same one", {
  skip_if_not_installed("pROC")
  for (auc in c(0.6, 0.7, 0.75)) {
    for (ratio in c(1, 3)) {
      peer <- pROC::power.roc.test(auc = auc, power = 0.9, kappa = ratio)$ncases
      expect_equal(roc_size(auc, power = 0.9, ratio = ratio)$n_pos, peer, tolerance = 0.08)
    }
  }
})

test_that("a pilot of the planned size has the margin of its own interval", {
  skip_if_not_installed("MASS")
  fit <- roc_fit(type ~ glu + bmi, MASS::Pima.tr, positive = "Yes")
  expect_equal(roc_size(fit, marker = "glu", n_pos = 68)$margin, diff(confint(fit)[1, ])[[1]] / 2)
  for (paired in c(TRUE, FALSE)) {
    expect_equal(
      roc_size(fit, n_pos = 68, paired = paired)$margin,
      qnorm(0.975) * roc_compare(fit, paired = paired)$std.error
    )
  }
})

test_that("a rate's plan is that of Wilson's interval", {
  wilson <- function(hits, n) prop.test(hits, n, correct = FALSE)$conf.int
  n <- roc_size(sensitivity = 0.9, margin = 0.05)$n_pos
  expect_lte(diff(wilson(0.9 * n, n)), 0.1)
  expect_gt(diff(wilson(0.9 * (n - 1), n - 1)), 0.1)
  plan <- roc_size(specificity = 0.9, null = 0.8, prevalence = 0.25)
  rejects <- vapply(0:plan$n_neg, function(hits) wilson(hits, plan$n_neg)[1] > 0.8, NA)
  expect_equal(plan$power, sum(dbinom(0:plan$n_neg, plan$n_neg, 0.9)[rejects]))
  expect_identical(plan$n_neg, 3 * plan$n_pos)
})

test_that("the size is the smallest that is enough, and a hopeless plan is refused", {
  n <- roc_size(0.8, null = 0.7)$n_pos
  expect_identical(roc_size(0.8, null = 0.7, n_pos = n - 0:1)$power >= 0.8, c(TRUE, FALSE))
  expect_error(roc_size(0.5), "Not even")
  expect_error(roc_size(c(0.8, 0.7), paired = TRUE), "`correlation` must be")
  expect_error(roc_size(sensitivity = 0.9), "needs a `margin`")
  expect_error(roc_size(80), "between 0 and 1")
  expect_error(roc_size(0.8, power = 0.8, n_pos = 20), "only one")
})

test_that("a plan says which side it tests, and refuses a marker that is inferior", {
  plan <- function(aucs) roc_size(aucs, correlation = 0.5, null = -0.05, alternative = "one.sided")
  expect_match(printed(plan(c(0.84, 0.85))), "first AUC less the second is above -0.05")
  expect_match(printed(roc_size(0.3)), "AUC is below 0.5")
  expect_error(plan(c(0.76, 0.85)), "non-inferiority margin")
})
