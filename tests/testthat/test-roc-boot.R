test_that("intervals agree with a bootstrap in plain R", {
  withr::local_seed(1)
  y <- rep(0:1, each = 40)
  x <- round(rnorm(80, y), 1)
  boot <- roc_boot(roc_fit(x, y), 20000, threshold = 0.5)
  plain <- replicate(4000, {
    rows <- c(sample(40, replace = TRUE), 40 + sample(40, replace = TRUE))
    c(brute_auc(x[rows], y), mean(x[rows][y == 1] >= 0.5))
  })
  ours <- tidy(boot)[match(c("auc", "sensitivity"), boot$term), ]
  expect_equal(ours$std.error / apply(plain, 1, sd), c(1, 1), tolerance = 0.04)
  gaps <- rbind(ours$conf.low, ours$conf.high) - apply(plain, 1, quantile, c(0.025, 0.975))
  expect_lt(max(abs(gaps[, 1])), 0.01)
  # A sensitivity moves in steps of one sample.
  expect_lte(max(round(40 * abs(gaps[, 2]))), 1)
})

test_that("a seed fixes the result on any number of threads", {
  fit <- roc_fit(withr::with_seed(1, rnorm(500)), rep(0:1, 250))
  boot <- function(threads) withr::with_seed(2, roc_boot(fit, 500, threads = threads))
  expect_identical(boot(1), boot(2))
  expect_false(identical(roc_boot(fit, 50)$conf.low, roc_boot(fit, 50)$conf.low))
})

test_that("a partial area gets its own interval, with replicates below chance kept", {
  withr::local_seed(1)
  boot <- roc_boot(roc_fit(10:1, c(1, 1, 0, 1, 1, 0, 0, 1, 0, 0)), fpr = c(0, 0.3))
  expect_equal(boot$estimate[1], 0.16)
  expect_true(boot$conf.low[1] >= 0 && boot$conf.high[1] <= 0.3)
  poor <- roc_boot(
    roc_fit(10:1, c(0, 1, 0, 0, 1, 1, 1, 1, 0, 0)),
    fpr = c(0, 0.3),
    scale = "mcclish"
  )
  expect_lt(poor$conf.low[1], 0.5)
  expect_match(printed(poor), "McClish-standardised partial AUC, FPR 0 to 0.3")
})

test_that("strata keep both classes; without them, lost replicates are counted", {
  withr::local_seed(1)
  fit <- roc_fit(c(1:18, 12.5, 20), rep(0:1, c(18, 2)))
  expect_false(anyNA(tidy(roc_boot(fit), "replicates")$area))
  expect_message(boot <- roc_boot(fit, 10000, stratified = FALSE), "lacked a class")
  expect_equal(mean(is.na(tidy(boot, "replicates")$area)) / 0.1215766546, 1, tolerance = 0.08)
  expect_equal(boot$estimate[1], 5 / 6)
})

test_that("the band and the cut-off's interval surround their estimates", {
  withr::local_seed(1)
  y <- rep(0:1, 150)
  fit <- roc_fit(rnorm(300, -y), y, direction = "lower")
  boot <- roc_boot(fit, specificity = c(0.8, 0.9))
  band <- tidy(boot, "band")
  expect_true(all(band$conf.low <= band$tpr & band$tpr <= band$conf.high))
  expect_gt(mean(abs(band$tpr - pnorm(1 + qnorm(band$fpr))) <= band$conf.high - band$conf.low), 0.9)
  cutoffs <- roc_cutoff(fit, specificity = c(0.8, 0.9))
  for (term in c("threshold", "sensitivity", "npv", "lr_neg")) {
    rows <- tidy(boot)[boot$term == term, ]
    expect_equal(rows$estimate, cutoffs[[term]])
    expect_true(all(rows$conf.low < rows$estimate & rows$estimate < rows$conf.high))
  }
  expect_equal(band$tpr[band$fpr == 0.2], cutoffs$sensitivity[1])
})

test_that("counts are resampled as the samples they stand for", {
  withr::local_seed(1)
  fit <- roc_fit(
    c(1, 2, 3, 1, 2, 3),
    rep(0:1, each = 3),
    weights = c(50, 30, 20, 20, 30, 50),
    weight_type = "counts"
  )
  expect_equal(roc_boot(fit)$std.error[1] / glance(fit)$std.error, 1, tolerance = 0.05)
  huge <- roc_fit(
    c(1, 2, 1, 2),
    c(0, 0, 1, 1),
    weights = c(2, 1, 1, 2) * 1e9,
    weight_type = "counts"
  )
  expect_error(roc_boot(huge), class = "rocrange_error_limit")
})

test_that("samples that cannot give an interval say so", {
  expect_warning(
    boot <- roc_boot(suppressWarnings(roc_fit(1:8, rep(0:1, each = 4)))),
    "class sizes alone"
  )
  expect_equal(boot$conf.low[1], glance(attr(boot, "analysis")$fit)$conf.low)
  expect_error(roc_boot(suppressMessages(roc_fit(1:4, c(0, 0, 1, 0)))), "2 samples")
})
