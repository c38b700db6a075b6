test_that("partial areas agree with pROC on real data", {
  for (case in real_cases()) {
    peer <- function(range, focus, correct) {
      as.numeric(pROC::auc(
        peer_roc(case),
        partial.auc = range,
        partial.auc.focus = focus,
        partial.auc.correct = correct,
        allow.invalid.partial.auc.correct = TRUE
      ))
    }
    for (scale in c("raw", "mcclish")) {
      ours <- function(...) {
        as.numeric(suppressMessages(roc_area(case$x, case$y, scale = scale, ...)))
      }
      expect_equal(
        ours(fpr = c(0.05, 0.3)),
        peer(c(0.95, 0.7), "sp", scale != "raw"),
        tolerance = 1e-10
      )
      expect_equal(ours(tpr = c(0.8, 1)), peer(c(1, 0.8), "se", scale != "raw"), tolerance = 1e-10)
    }
  }
})

test_that("the rAUC is the two-way partial AUC over its rectangle, at every threshold", {
  withr::local_seed(1)
  y <- rep(0:1, 40)
  x <- round(rnorm(80, y, 1 + y), 1)
  fit <- roc_fit(x, y)
  parts <- tidy(rroc_fit(x, y, n_perm = 0))
  parts <- parts[!is.na(parts$rauc), ]
  area <- function(part, fpr, tpr) {
    corner <- as.numeric(part == "low")
    roc_area(fit, fpr = sort(c(corner, fpr)), tpr = sort(c(corner, tpr)), scale = "rectangle")
  }
  expect_equal(
    unname(mapply(area, parts$part, parts$fpr, parts$tpr)),
    parts$rauc,
    tolerance = 1e-12
  )
})

test_that("partial areas have their known values and name their scale", {
  y <- c(0, 1, 0, 0, 1, 1, 1, 1, 0, 0)
  area <- function(...) as.numeric(roc_area(10:1, y, ...))
  expect_equal(area(fpr = c(0.5, 0.9)), 0.32)
  expect_equal(area(fpr = c(0.5, 0.9), scale = "rectangle"), 0.8)
  expect_equal(area(fpr = c(0.5, 0.9), scale = "mcclish"), 2 / 3)
  expect_equal(area(fpr = c(0, 0.3)), 0.02)
  expect_message(below <- roc_area(10:1, y, fpr = c(0, 0.3), scale = "mcclish"), "below chance")
  expect_equal(
    below,
    structure(0.4509803922, scale = "McClish-standardised partial AUC, FPR 0 to 0.3")
  )
  in_tie <- roc_area(c(3, 2, 2, 2, 2, 1, 1, 1), c(1, 1, 0, 1, 0, 0, 1, 0), fpr = c(0, 0.25))
  expect_equal(as.numeric(in_tie), 0.09375)
})

test_that("ranges that are misspelt, reversed or unusable are errors", {
  fit <- roc_fit(c(1, 3, 2, 4), c(0, 0, 1, 1))
  expect_error(roc_area(fit, fpr_range = c(0, 0.3)), "Unknown argument")
  expect_error(roc_area(fit, c(0, 0.3)), "Name a range")
  expect_error(roc_area(fit, fpr = c(1, 0.8)), "rising")
  expect_error(roc_area(fit, fpr = c(0, 20)), "rising")
  expect_error(roc_area(fit, direction = "lower"), "not with a fit")
  expect_error(roc_area(fit, fpr = c(0.6, 1), tpr = c(0, 0.5), scale = "mcclish"), "diagonal")
})

test_that("columns keep their names and give the same areas on any number of threads", {
  d <- data.frame(
    y = rep(0:1, each = 3),
    `IL-6` = c(1, 2, 4, 3, 5, 6),
    `CD4+ %` = c(1, 4, 5, 2, 3, 6),
    IL = 1:6,
    check.names = FALSE
  )
  expect_equal(roc_area(y ~ ., d), c(`IL-6` = 8 / 9, `CD4+ %` = 5 / 9, IL = 1))
  y <- rep(0:1, each = 100)
  x <- outer(1:200, 1:500, function(i, j) (i * j) %% 101) + 10 * y
  areas <- roc_area(x, y, threads = 2)
  expect_equal(unname(c(areas[c(1, 101)], mean(areas))), c(0.58595, 1, 0.593242))
  expect_identical(roc_area(x, y, threads = 1), areas)
})

test_that("long markers of any shape give the rank sum's AUC", {
  withr::local_seed(1)
  n <- 60000
  y <- rbinom(n, 1, 0.3)
  x <- cbind(
    rnorm(n, y),
    exp(rnorm(n, y, 200)),
    rpois(n, 1 + y),
    replace(rnorm(n), 1:30000, c(-Inf, Inf, 0)),
    7
  )
  by_ranks <- apply(x, 2, function(x) (mean(rank(x)[y == 1]) - (sum(y) + 1) / 2) / sum(y == 0))
  expect_equal(unname(roc_area(x, y, threads = 2)), by_ranks, tolerance = 1e-12)
  expect_identical(unname(roc_area(x, y)), glance(suppressMessages(roc_fit(x, y)))$auc)
})

test_that("a bare area says what was dropped or lost", {
  d <- data.frame(y = c(0, 0, 0, 1, 1), x = c(2, 5, 3, NA, NA), z = c(1, 2, 4, 3, 5))
  expect_error(roc_area(y ~ x, d), class = "rocrange_error_one_class")
  expect_message(areas <- roc_area(y ~ ., d), "`x`: No positive samples")
  expect_equal(areas, c(x = NA, z = 5 / 6))
  expect_message(roc_area(c(NA, d$z[-1]), d$y), "Dropped 1 of 5 rows")
})
