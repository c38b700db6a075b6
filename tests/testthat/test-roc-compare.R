test_that("paired and unpaired DeLong tests agree with pROC on real data", {
  cases <- real_cases()
  for (alternative in c("two.sided", "greater", "less")) {
    for (pair in list(1:2, c(1, 3), 4:5, c(1, 4))) {
      paired <- identical(cases[[pair[1]]]$y, cases[[pair[2]]]$y)
      peers <- lapply(cases[pair], peer_roc)
      peer <- pROC::roc.test(
        peers[[1]],
        peers[[2]],
        method = "delong",
        paired = paired,
        alternative = alternative
      )
      fits <- lapply(cases[pair], function(case) roc_fit(case$x, case$y))
      ours <- roc_compare(fits[[1]], fits[[2]], paired = paired, alternative = alternative)
      expect_equal(
        c(ours$statistic, ours$p.value),
        unname(c(peer$statistic, peer$p.value)),
        tolerance = 1e-10
      )
      if (paired && alternative == "two.sided") {
        expect_equal(c(ours$conf.low, ours$conf.high), as.vector(peer$conf.int), tolerance = 1e-10)
      }
    }
  }
})

test_that("one-sided tests have the right sign when lower values point to cases", {
  d <- data.frame(
    y = rep(0:1, each = 5),
    a = c(9, 8, 10, 4, 7, 1, 2, 5, 3, 6),
    b = c(6, 9, 3, 2, 10, 1, 7, 8, 4, 5)
  )
  greater <- roc_compare(y ~ a + b, d, direction = "lower", alternative = "greater")
  expect_equal(
    unlist(greater[c("auc_a", "auc_b", "statistic", "p.value")]),
    c(0.92, 0.6, 1.7669044172, 0.0386221186),
    ignore_attr = TRUE
  )
  expect_identical(greater$conf.high, 1)
  expect_equal(
    roc_compare(y ~ a + b, d, direction = "lower", alternative = "less")$p.value,
    0.9613778814
  )
  mixed <- roc_compare(y ~ a + I(-b), d, direction = c("lower", "higher"), alternative = "greater")
  expect_equal(mixed$p.value, greater$p.value)
})

test_that("each pair is compared on the rows that have both markers", {
  withr::local_seed(1)
  d <- data.frame(y = rep(0:1, 30), a = rnorm(60), b = rnorm(60), c = rnorm(60))
  d$a[1:7] <- NA
  d$b[5:14] <- NA
  all <- roc_compare(y ~ ., d)
  expect_identical(paste(all$marker_a, all$marker_b), c("a b", "a c", "b c"))
  expect_identical(all$n_pos + all$n_neg, c(46L, 53L, 50L))
  expect_equal(all$statistic[1], roc_compare(y ~ a + b, d[-(1:14), ])$statistic)
  expect_equal(all$p.adjusted, p.adjust(all$p.value, "holm"))
  expect_match(printed(all), "Dropped up to 14 of 60 rows")
  expect_equal(roc_compare(y ~ ., d, reference = "c")$estimate, all$estimate[2:3])
  expect_equal(tidy(roc_compare(roc_fit(y ~ ., d))), tidy(all))
})

test_that("a difference without variance has no test", {
  d <- data.frame(y = rep(0:1, each = 4), x = 1:8, constant = 1)
  for (method in c("delong", "bootstrap")) {
    expect_warning(row <- roc_compare(y ~ ., d, method = method), "variance is zero")
    expect_identical(c(row$estimate, row$p.value), c(0.5, NA))
  }
})

test_that("the bootstrap agrees with DeLong, and serves partial areas", {
  withr::local_seed(1)
  y <- rep(0:1, 100)
  shared <- rnorm(200)
  d <- data.frame(y, a = shared + rnorm(200, y, 0.5), b = shared + rnorm(200, y / 2, 0.5))
  for (paired in c(TRUE, FALSE)) {
    error <- function(method) roc_compare(y ~ a + b, d, method = method, paired = paired)$std.error
    expect_equal(error("bootstrap") / error("delong"), 1, tolerance = 0.05)
  }
  partial <- roc_compare(y ~ a + b, d, fpr = c(0, 0.2))
  expect_identical(partial$method, "paired bootstrap")
  expect_equal(partial$estimate, -diff(as.numeric(roc_area(y ~ a + b, d, fpr = c(0, 0.2)))))
  analytic <- roc_compare(y ~ a + b, d, fpr = c(0, 0.2), method = "delong")
  expect_equal(analytic$estimate, partial$estimate)
  expect_equal(analytic$std.error / partial$std.error, 1, tolerance = 0.1)
})

test_that("the pairing of two fits is never guessed", {
  fit <- roc_fit(c(1, 3, 2, 4), c(0, 0, 1, 1))
  expect_error(roc_compare(fit, fit), "same samples")
  expect_error(roc_compare(fit, roc_fit(1:4, c(0, 1, 0, 1)), paired = TRUE), "cannot be paired")
  expect_error(roc_compare(fit), "two markers")
  expect_error(roc_compare(noise(4, 500), c(0, 0, 1, 1)), class = "rocrange_error_limit")
})
