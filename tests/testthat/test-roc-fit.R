points_of <- function(fit) paste0(tidy(fit)$fp, ",", tidy(fit)$tp)

test_that("areas, variances and tests agree with pROC and wilcox.test on real data", {
  for (case in real_cases()) {
    peer <- peer_roc(case)
    ours <- glance(roc_fit(case$x, case$y, interval = "wald"))
    expect_equal(ours$auc, as.numeric(pROC::auc(peer)), tolerance = 1e-10)
    expect_equal(ours$std.error^2, pROC::var(peer, method = "delong"), tolerance = 1e-10)
    expect_equal(c(ours$conf.low, ours$conf.high), pROC::ci.auc(peer)[-2], tolerance = 1e-10)
    x <- as.numeric(case$x)
    test <- wilcox.test(x[case$y], x[!case$y], exact = FALSE, correct = FALSE)
    expect_equal(ours$p.value, test$p.value, tolerance = 1e-10)
  }
})

test_that("every threshold gives back its point, at any scale and in either direction", {
  withr::local_seed(1)
  y <- rep(0:1, 6)
  markers <- list(
    1 + (0:11) * 2^-52,
    sample(c(-1, 1), 12, TRUE) * .Machine$double.xmax * (1 - (0:11) * 2^-52),
    (0:11 - 4) * 5e-324,
    c(-Inf, -Inf, Inf, Inf, 0, -0, rnorm(6)),
    sample(c(-.Machine$integer.max, .Machine$integer.max, 0L), 12, TRUE),
    as.Date("2020-01-01") + sample(5, 12, TRUE),
    ordered(sample(letters[1:3], 12, TRUE), c("c", "a", "b")),
    as.difftime(sample(12), units = "mins"),
    rep(c(TRUE, FALSE, TRUE), 4)
  )
  for (x in markers) {
    for (direction in c("higher", "lower")) {
      curve <- tidy(roc_fit(x, y, direction = direction))
      expect_identical(nrow(curve), length(unique(x)) + 1L)
      curve <- curve[!is.na(curve$threshold), ]
      called <- outer(as.numeric(x), curve$threshold, if (direction == "higher") ">=" else "<=")
      expect_equal(
        cbind(curve$fp, curve$tp),
        cbind(colSums(called[y == 0, ]), colSums(called[y == 1, ]))
      )
    }
  }
})

test_that("neighbouring doubles, infinities and ties have their known answers", {
  close <- glance(roc_fit(1 + (0:5) * 2^-52, rep(0:1, 3)))
  expect_equal(c(close$auc, close$std.error^2), c(2 / 3, 0.0740740741))

  infinite <- roc_fit(c(-Inf, -Inf, 3, 4, -Inf, 2, 5, Inf), rep(0:1, each = 4))
  expect_equal(c(glance(infinite)$auc, glance(infinite)$std.error^2), c(0.6875, 0.046875))
  expect_identical(points_of(infinite), c("0,0", "0,1", "0,2", "1,2", "2,2", "2,3", "4,4"))
  expect_identical(tidy(infinite)$threshold[1], NA_real_)

  y <- c(1, 1, 0, 1, 0, 0, 1, 0)
  x <- c(3, 2, 2, 2, 2, 1, 1, 1)
  expect_identical(points_of(roc_fit(x, y)), c("0,0", "0,1", "2,3", "4,4"))
  expect_identical(glance(roc_fit(rev(x), rev(y)))$auc, 0.6875)
  expect_message(constant <- roc_fit(rep(7, 8), y), "no useful cut-off")
  expect_identical(glance(constant)$auc, 0.5)
})

test_that("integer64 values past 2^53 keep their order and their cut-offs", {
  skip_if_not_installed("bit64")
  x <- bit64::as.integer64("9007199254740992") + 0:5
  fit <- roc_fit(x, c(0, 0, 1, 0, 1, 1))
  expect_equal(glance(fit)$auc, 8 / 9)
  expect_identical(roc_cutoff(fit)$rule, paste(">=", as.character(x[c(5, 3)])))
  expect_identical(roc_cutoff(fit, threshold = x[4])$tp, 2)
})

test_that("missing values are dropped and counted, or refused", {
  y <- c(0, 0, 0, NA, 1, 1, 1, 1, 0)
  x <- c(1, NA, 4, 9, 3, NaN, 6, 5, 2)
  fit <- roc_fit(x, y)
  expect_equal(
    unlist(glance(fit)[c("auc", "n_pos", "n_neg", "n_dropped")]),
    c(8 / 9, 3, 3, 3),
    ignore_attr = TRUE
  )
  expect_match(printed(fit), "Dropped 3 of 9 rows")
  expect_error(roc_fit(x, y, na_rm = FALSE), class = "rocrange_error_missing")

  d <- data.frame(y = c(0, 0, 0, 1, 1), x = c(2, 5, 3, NA, NA), z = c(1, 2, 4, 3, 5))
  expect_error(roc_fit(y ~ x, d), "No positive samples are left after dropping 2 missing")
  both <- roc_fit(y ~ ., d)
  expect_equal(glance(both)$auc, c(NA, 5 / 6))
  expect_match(printed(both), "Note on `x`: No positive")
  expect_identical(unique(tidy(both)$marker), "z")
})

test_that("classes, direction and marker types are never guessed", {
  g <- rep(c("control", "case"), each = 3)
  x <- c(1, 2, 5, 3, 6, 7)
  expect_error(roc_fit(x, factor(g)), class = "rocrange_error_classes")
  expect_equal(glance(roc_fit(x, g, positive = "case"))$auc, 8 / 9)
  expect_equal(glance(roc_fit(x, g, positive = "case", direction = "lower"))$auc, 1 / 9)
  expect_error(roc_fit(as.character(x), g, positive = "case"), class = "rocrange_error_marker")

  g <- rep(c("healthy", "benign", "tumour"), c(3, 2, 3))
  x <- c(1, 2, 6, 3, 4, 5, 7, 8)
  expect_error(roc_fit(x, g, positive = "tumour"), "3 values")
  expect_equal(roc_area(x, g, positive = "tumour", negative = "healthy"), 8 / 9)
  expect_equal(roc_area(x, g, positive = "tumour", negative = c("healthy", "benign")), 14 / 15)

  x <- c(1, 2, 6, 7, 8, 3, 4, 5, 9, 10)
  expect_equal(roc_area(x, rep(0:1, each = 5)), 0.64)
  expect_equal(mean(vapply(all_labellings(rep(0:1, 5)), function(y) roc_area(x, y), 0)), 0.5)
  expect_equal(
    roc_area(cbind(a = x, b = x), rep(0:1, each = 5), direction = c(b = "lower")),
    c(a = 0.64, b = 0.36)
  )
  expect_error(roc_area(cbind(a = x), rep(0:1, 5), direction = c(b = "lower")), "named by marker")
})

test_that("more pairs than an integer holds are counted", {
  n <- 70000L
  ours <- glance(roc_fit(c(1:n, 1:n + 20000.5), rep(0:1, each = n), interval = "wald"))
  expect_identical(ours$auc, 3650025000 / 4900000000)
  expect_equal(c(ours$conf.low, ours$conf.high), c(0.7424150454, 0.7473910771), tolerance = 1e-9)
})

test_that("an undefined variance gives no interval, and a zero one that of the class sizes", {
  expect_message(one <- roc_fit(c(1, 2, 3, 5, 4), c(0, 0, 0, 0, 1)), "each class needs 2")
  expect_identical(unlist(glance(one)[c("auc", "conf.low")]), c(auc = 0.75, conf.low = NA))
  expect_warning(
    perfect <- roc_fit(1:8, rep(0:1, each = 4)),
    class = "rocrange_warning_no_variance"
  )
  expect_identical(unlist(glance(perfect)[c("auc", "conf.high")]), c(auc = 1, conf.high = 1))
  # A marker with the AUC of the lower limit separates four and four only now and then.
  shift <- sqrt(2) * qnorm(glance(perfect)$conf.low)
  chance <- integrate(function(x) 4 * dnorm(x) * pnorm(x)^3 * pnorm(shift - x)^4, -Inf, Inf)$value
  expect_true(chance > 0.01 && chance < 0.1)
})

test_that("the default interval covers in small samples, inside 0 to 1", {
  withr::local_seed(1)
  y <- rep(0:1, each = 25)
  rows <- glance(suppressWarnings(roc_fit(noise(50, 4000) + y * sqrt(2) * qnorm(0.9), y)))
  expect_equal(
    mean(rows$conf.low < 0.9 & rows$conf.high > 0.9, na.rm = TRUE),
    0.95,
    tolerance = 0.015
  )
  expect_true(all(rows$conf.low > 0 & (rows$conf.high < 1 | rows$auc == 1)))
})

test_that("counts stand for identical samples", {
  d <- data.frame(
    y = c(0, 0, 0, 1, 1, 1, 1),
    x = c(1, 3, 5, 2, 4, 6, 9),
    w = c(1, 1, 4, 3, 1, 1, 0)
  )
  weighted <- roc_fit(y ~ ., d, weights = w, weight_type = "counts")
  repeated <- roc_fit(y ~ x, d[rep(1:7, d$w), ])
  expect_equal(glance(weighted)$auc, 0.3666666667)
  expect_equal(glance(weighted), glance(repeated))
  expect_equal(tidy(weighted), tidy(repeated))
  expect_equal(tidy(roc_cutoff(weighted, threshold = 2)), tidy(roc_cutoff(repeated, threshold = 2)))
  expect_equal(roc_area(y ~ x, d, weights = "w"), 11 / 30)
  expect_equal(roc_area(d$x[-7], d$y[-7], weights = rep(c(2, 0.3), each = 3)), 2 / 3)
  expect_identical(
    glance(roc_fit(y ~ x, d, weights = replace(w, 1, NA), weight_type = "counts"))$n_dropped,
    1L
  )
  expect_error(roc_fit(y ~ x, d, weights = -w), class = "rocrange_error_argument")
  expect_error(roc_fit(y ~ x, d, weights = 1:3), "7 values")
  expect_error(roc_fit(y ~ x, d, weights = wt), "no column `wt`")
  expect_error(roc_fit(y ~ x, d, weights = w * y, weight_type = "counts"), "No negative samples")
})

test_that("the type of whole weights is never guessed", {
  x <- c(1, 2, 4, 3, 5, 6, 2.5, 7)
  y <- c(0, 0, 0, 1, 1, 1, 1, 0)
  w <- rep(c(10L, 20L), 4)
  error_of <- function(...) glance(roc_fit(x, y, ...))$std.error
  expect_error(error_of(weights = w), "weight_type", class = "rocrange_error_weights")
  expect_equal(error_of(weights = w, weight_type = "sampling"), 0.292, tolerance = 0.003)
  expect_equal(error_of(weights = w / 7), error_of(weights = w, weight_type = "sampling"))
  expect_error(error_of(weights = w / 7, weight_type = "counts"), "whole numbers")
  equal <- roc_cutoff(
    roc_fit(x, y, weights = rep(50, 8), weight_type = "sampling"),
    threshold = 2.7
  )
  expect_equal(
    c(equal$sensitivity_low, equal$sensitivity_high),
    suppressWarnings(as.vector(prop.test(2.25, 3, correct = FALSE)$conf.int))
  )
  skip_if_not_installed("hardhat")
  expect_equal(error_of(weights = hardhat::importance_weights(w)), error_of(weights = w / 7))
  expect_equal(
    error_of(weights = hardhat::frequency_weights(w)),
    glance(roc_fit(rep(x, w), rep(y, w)))$std.error
  )
  expect_error(
    error_of(weights = hardhat::frequency_weights(w), weight_type = "sampling"),
    "class of the weights"
  )
})

test_that("sampling weights give the population's AUC with an honest standard error", {
  withr::local_seed(1)
  fits <- do.call(
    rbind,
    replicate(300, simplify = FALSE, {
      y <- rep(0:1, each = 400)
      x <- rnorm(800) + y
      chance <- ifelse(x > 0.5, 0.7, 0.15)
      seen <- runif(800) < chance
      glance(roc_fit(x[seen], y[seen], weights = 1 / chance[seen]))
    })
  )
  expect_equal(mean(fits$auc), pnorm(sqrt(0.5)), tolerance = 0.01)
  expect_equal(mean(fits$std.error) / sd(fits$auc), 1, tolerance = 0.1)
})
