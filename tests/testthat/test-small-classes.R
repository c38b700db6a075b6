quiet_fit <- function(...) suppressWarnings(suppressMessages(roc_fit(...)))
covering <- function(rows, truth) {
  mean(rows$conf.low <= truth & truth <= rows$conf.high, na.rm = TRUE)
}
rarely <- function(n, k, share = 0.05) matrix(rexp(n * k) * (runif(n * k) < share), n)
few <- rep(1:0, c(10, 200))

test_that("a rarely detected marker's p-value is near the exact one, far into the tail", {
  for (cell in list(c(10, 200, 12), c(30, 970, 20), c(100, 100, 10), c(50, 450, 40))) {
    y <- rep(1:0, cell[1:2])
    counts <- 0:min(cell[c(1, 3)])
    chances <- dhyper(counts, cell[1], cell[2], cell[3])
    distance <- abs(counts - sum(counts * chances))
    exact <- vapply(distance, function(own) sum(chances[distance >= own - 1e-9]), 0)
    x <- vapply(
      counts,
      function(k) c(seq_len(cell[1]) <= k, seq_len(cell[2]) <= cell[3] - k) + 0,
      y + 0
    )
    ratios <- (glance(quiet_fit(x, y))$p.value / exact)[exact < 0.1 & exact > 1e-7]
    expect_true(all(ratios > 0.8 & ratios < 5), label = toString(signif(ratios, 2)))
  }
})

test_that("intervals cover with ten cases, near an AUC of 1, and for a rarely detected marker", {
  withr::local_seed(1)
  for (auc in c(0.5, 0.8, 0.95, 0.99)) {
    expect_gt(
      covering(glance(quiet_fit(noise(210, 2000) + sqrt(2) * qnorm(auc) * few, few)), auc),
      0.93
    )
  }
  expect_gt(covering(glance(quiet_fit(rarely(210, 2000), few)), 0.5), 0.93)
  strong <- quiet_fit(noise(210, 300) + sqrt(2) * qnorm(0.95) * few, few)
  boot <- suppressWarnings(roc_boot(strong, 200, threads = 1))
  expect_gt(covering(subset(tidy(boot), term == "auc"), 0.95), 0.92)
  band <- subset(tidy(boot, "band"), fpr == 0.3)
  expect_gt(covering(band, pnorm(sqrt(2) * qnorm(0.95) + qnorm(0.3))), 0.92)
})

test_that("an ordinary study keeps the logit interval and the normal p-value", {
  withr::local_seed(1)
  y <- rep(0:1, each = 200)
  x <- noise(400, 200) + outer(y, seq(0, 2, length.out = 200))
  for (shaped in list(x, round(2 * x), pmax(x, 0))) {
    rows <- glance(roc_fit(shaped, y))
    reach <- with(rows, qnorm(0.975) * std.error / auc / (1 - auc))
    expect_equal(c(rows$conf.low, rows$conf.high), plogis(qlogis(rows$auc) + c(-reach, reach)))
    expect_equal(
      rows$p.value,
      apply(shaped, 2, function(own) wilcox.test(own ~ y, correct = FALSE)$p.value)
    )
  }
})

test_that("few events and heavy weights keep the level in the tail", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  p <- replicate(30, {
    event <- rexp(300, 0.008)
    end <- runif(300, 2, 10)
    x <- cbind(noise(300, 200), rarely(300, 200))
    cbind(
      glance(quiet_fit(x, survival::Surv(pmin(event, end), event <= end), horizon = 5))$p.value,
      glance(quiet_fit(x, seq_len(300) <= 40, weights = rlnorm(300, 0, 1.2)))$p.value
    )
  })
  expect_lt(max(apply(p <= 0.05, 2, mean)), 0.06)
  expect_lt(max(apply(p <= 0.001, 2, mean)), 0.002)
})

test_that("intervals at a chosen cut-off cover what they say", {
  withr::local_seed(1)
  covers <- function(rows, name, truth) {
    mean(rows[[paste0(name, "_low")]] <= truth & truth <= rows[[paste0(name, "_high")]])
  }
  y <- rep(1:0, c(40, 200))
  for (shift in c(0, 1.2)) {
    fit <- quiet_fit(noise(240, 600) + shift * y, y)
    required <- suppressMessages(roc_cutoff(fit, sensitivity = 0.9))
    expect_gt(covers(required, "specificity", pnorm(shift - qnorm(0.9))), 0.925)
    expect_gt(covers(required, "specificity", pnorm(required$threshold)), 0.925)
    best <- suppressMessages(roc_cutoff(fit))
    expect_gt(covers(best, "sensitivity", pnorm(shift - best$threshold)), 0.925)
  }
  boot <- subset(tidy(roc_boot(fit, 20, sensitivity = 0.9, marker = 1)), term == "specificity")
  expect_equal(boot$conf.low, required$specificity_low[1])
})
