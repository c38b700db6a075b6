visits <- withr::with_seed(1, {
  id <- rep(1:40, rep_len(1:5, 40))
  y <- id %% 2
  data.frame(id, y, x = rnorm(40)[id] + rnorm(120, y, 0.5), mixed = rbinom(120, 1, 0.5))
})

# Obuchowski (1997), equations 3 to 6.
clustered_error <- function(x, y, id) {
  order <- sign(outer(x[y == 1], x[y == 0], "-")) / 2 + 0.5
  sums <- function(placements, class) {
    tapply(placements - mean(order), factor(id)[y == class], sum, default = 0) / sum(y == class)
  }
  cases <- sums(rowMeans(order), 1)
  controls <- sums(colMeans(order), 0)
  unbiased <- function(ids) length(unique(ids)) / (length(unique(ids)) - 1)
  sqrt(
    unbiased(id[y == 1]) *
      sum(cases^2) +
      unbiased(id[y == 0]) * sum(controls^2) +
      2 * unbiased(id) * sum(cases * controls)
  )
}

test_that("the standard error is Obuchowski's, whether subjects have one class or both", {
  for (outcome in visits[c("y", "mixed")]) {
    fit <- roc_fit(visits$x, outcome, subject = visits$id)
    expect_equal(glance(fit)$auc, brute_auc(visits$x, outcome))
    expect_equal(glance(fit)$std.error, clustered_error(visits$x, outcome, visits$id))
    expect_equal(
      withr::with_seed(1, roc_boot(fit))$std.error[1],
      glance(fit)$std.error,
      tolerance = 0.12
    )
  }
})

test_that("copies of each sample add no evidence", {
  single <- visits[!duplicated(visits$id), ][1:12, ]
  copies <- single[rep(1:12, 50), ]
  expect_equal(
    glance(roc_fit(y ~ x, copies, subject = id))$std.error,
    glance(roc_fit(y ~ x, single))$std.error
  )
  expect_equal(
    glance(rroc_fit(y ~ x, copies, subject = id))$p_global,
    glance(rroc_fit(y ~ x, single))$p_global
  )
  expect_identical(glance(roc_fit(y ~ x, single, subject = id)), glance(roc_fit(y ~ x, single)))
  cut <- roc_cutoff(roc_fit(y ~ x, copies, subject = id), threshold = 0.5)
  expect_gt(cut$sensitivity_high - cut$sensitivity_low, 0.5)
})

test_that("before and after, the classes are swapped within subjects", {
  fit <- glance(rroc_fit(group ~ extra, sleep, positive = 2, subject = ID))
  # Nine subjects rise and one ties, so 4 of the 1,024 swaps are as extreme.
  expect_equal(c(fit$auc, fit$p_global, fit$n_perm), c(0.95, 4 / 1024, 1024))
  cells <- glance(rroc_fit(group ~ extra, sleep[rep(1:20, 30), ], positive = 2, subject = ID))
  expect_equal(cells$p_global, fit$p_global)
})

test_that("unequal sampling of the classes thins the tests, and not the estimates", {
  uneven <- visits[visits$y == 1 | !duplicated(visits$id), ]
  fit <- rroc_fit(y ~ x, uneven, subject = id, n_perm = 100)
  expect_match(printed(fit), "tests use 40 of the samples")
  expect_equal(
    unlist(glance(fit)[c("n_pos", "n_neg", "auc")]),
    c(n_pos = 60, n_neg = 20, auc = brute_auc(uneven$x, uneven$y))
  )
})

test_that("folds keep subjects whole, so a subject's own noise is no skill", {
  withr::local_seed(1)
  id <- rep(1:30, each = 10)
  hits <- rroc_screen(
    noise(30, 400)[id, ] + noise(300, 400) / 10,
    id %% 2,
    subject = id,
    n_perm = 0
  )
  expect_lt(abs(mean(hits$rauc_cv, na.rm = TRUE) - 0.5), 0.02)
  expect_error(rroc_validate(rroc_fit(y ~ x, visits[visits$id < 7, ], subject = id)), "3 subjects")
})

test_that("designs that no permutation respects are refused by name", {
  expect_error(
    rroc_fit(mixed ~ x, visits, subject = id),
    "subjects with one class and subjects with both"
  )
  expect_error(rroc_fit(y ~ x, visits, subject = id, strata = mixed), "several strata")
  expect_error(roc_compare(y ~ x, visits, subject = id, by = mixed), "not independent")
})

test_that("which of a subject's samples are tested does not depend on the rows", {
  withr::local_seed(1)
  id <- rep(1:60, c(rep(6, 15), rep_len(1:3, 45)))
  visits <- data.frame(id, y = id <= 15, a = rnorm(180), b = rpois(180, 1))
  z <- function(d) with(rroc_screen(y ~ a + b, d, subject = id, n_perm = 0), rzauc[order(marker)])
  expect_equal(z(visits[sample(180), ]), z(visits))
})
