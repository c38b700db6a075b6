test_that("on noise the cross-validated rAUC is one half, though the in-sample one is not", {
  withr::local_seed(1)
  screen <- rroc_screen(noise(110, 2000), rep(0:1, c(62, 48)), n_perm = 0)
  expect_lt(abs(mean(screen$rauc_cv, na.rm = TRUE) - 0.5), 0.03)
  expect_gt(median(abs(screen$rauc - 0.5)), 0.2)
})

test_that("the cross-validated rAUC of noise is one half at every size", {
  withr::local_seed(1)
  for (n in c(7, 14, 15, 41)) {
    screen <- rroc_screen(noise(2 * n, 4000), rep(0:1, n), n_perm = 0)
    expect_lt(abs(mean(screen$rauc_cv, na.rm = TRUE) - 0.5), 0.01)
  }
})

test_that("measures of all samples count the unclassifiable as missed", {
  validation <- rroc_validate(pbc_fit(n_perm = 0), survival::pbc)
  expect_identical(validation$chosen, c(TRUE, FALSE))
  expect_equal(validation$sensitivity_all, validation$tp / 155)
  expect_equal(validation$specificity_all, validation$tn / 227)
  expect_equal(
    c(validation$sensitivity_all_low[1], validation$sensitivity_all_high[1]),
    as.vector(prop.test(validation$tp[1], 155, correct = FALSE)$conf.int)
  )
  expect_match(
    printed(validation),
    "chosen rule is restricted.*Sensitivity of all.*Sensitivity in range"
  )
})

test_that("every fold chooses its rule again", {
  withr::local_seed(1)
  y <- rep(0:1, 150)
  x <- cbind(shifted = rnorm(300, 2 * y), spread = rnorm(300, 5 * y * (1:300 %% 6 == 0)))
  found <- tidy(rroc_validate(rroc_screen(x, y, n_perm = 0), n_repeats = 2, n_boot = 20))
  expect_identical(found$rule[found$chosen], c("chosen", "chosen"))
  expect_identical(found$restricting[found$chosen], c(0, 1))
  figures <- found[c("range", "tp", "rauc", "rauc_low")]
  expect_identical(figures[c(3, 6), ], figures[c(2, 4), ])
})

test_that("the cross-validated rAUC foretells a new cohort's", {
  withr::local_seed(1)
  draw <- function(n) noise(n, 100) * rep(c(1, 3), length.out = n)
  y <- rep(0:1, 100)
  screen <- rroc_screen(draw(200), y, n_perm = 0)
  new <- rroc_validate(screen, cbind(draw(2000), y), n_best = 100)
  expect_lt(abs(mean(screen$rauc_cv) - mean(new$rauc[new$rule == "restricted"])), 0.02)
})

test_that("the best of 500 noise markers shows no skill once the pick is resampled", {
  withr::local_seed(1)
  figures <- replicate(60, {
    screen <- rroc_screen(noise(110, 500), rep(0:1, c(62, 48)), n_perm = 0)
    c(screen$rauc_cv[1], rroc_validate(screen[1, ], n_repeats = 2, n_boot = 20)$rauc[1])
  })
  expect_gt(mean(figures[1, ]), 0.7)
  expect_lt(abs(mean(figures[2, ], na.rm = TRUE) - 0.5), 0.03)
})

test_that("strata hold the level under a batch effect that is confounded with the outcome", {
  withr::local_seed(1)
  batch <- rep(c("a", "b"), each = 40)
  y <- rep(c(0, 1, 0, 1), c(30, 10, 10, 30))
  x <- noise(80, 2000) + 2 * (batch == "b")
  expect_gt(mean(rroc_screen(x, y, n_perm = 199)$p_restricted <= 0.05), 0.5)
  within <- rroc_screen(x, y, strata = batch, n_perm = 1999)
  expect_lt(abs(mean(within$p_restricted <= 0.05) - 0.05), 0.015)
  expect_lt(abs(mean(within$p_global <= 0.05) - 0.05), 0.015)
  expect_gt(min(within$fwer_restricted), 0.05)
  expect_match(printed(within), "compared only within `batch`")
})

test_that("stratified p-values are those of enumeration", {
  d <- data.frame(
    y = c(0, 0, 1, 1, 0, 1, 1, 1, 1, 0),
    x = c(1, 4, 3, 7, 5, 5, 9, 8, 2, 6),
    site = rep(1:2, c(4, 6))
  )
  alike <- Filter(function(y) sum(y[1:4]) == 2, all_labellings(d$y))
  aligned <- ave(d$x, d$site, FUN = function(x) rank(x) / (length(x) + 1))
  cuts <- sort(unique(aligned))
  parts <- c(lapply(cuts, `<=`, aligned), lapply(cuts[-1], `>`, aligned))
  # Each part's z^2 under each relabelling, centred and scaled by its moments over them all.
  z2 <- vapply(
    parts,
    function(kept) {
      x <- aligned[kept]
      k <- length(x)
      s <- vapply(alike, function(y) sum(sign(outer(x[y[kept]], x[!y[kept]], "-"))), 0)
      pairs <- vapply(alike, function(y) sum(y[kept]) * sum(!y[kept]), 0)
      if_free <- mean(pairs) * (k + 1) / 3 * (1 - sum(table(x)^3 - table(x)) / (k^3 - k))
      z2 <- (s - round(16 * mean(s)) / 16)^2 /
        (pairs * (k + 1) / 3) *
        if_free /
        mean((s - mean(s))^2)
      replace(z2, !is.finite(z2), 0)
    },
    double(length(alike))
  )
  observed <- vapply(alike, function(y) all(y == d$y), NA)
  p_of <- function(values) mean(values >= values[observed] - 1e-10)
  fit <- glance(rroc_fit(y ~ ., d, strata = site))
  expect_equal(c(fit$p_restricted, fit$p_global), c(p_of(apply(z2, 1, max)), p_of(z2[, 1])))
  expect_identical(glance(rroc_fit(y ~ x, d, strata = replace(site, 1, NA)))$n_dropped, 1L)
  expect_error(rroc_fit(y ~ x, d, strata = y), "No stratum")
  expect_error(rroc_fit(y ~ x, d, strata = rep(c("A", "a "), 5)), "case or spaces")
})

test_that("the melanoma validation equals a direct computation", {
  training <- melanoma("training")
  new <- melanoma("validation")
  screen <- rroc_screen(hepatitis ~ . - colitis, training, n_perm = 0)
  best <- screen[1, ]
  ours <- rroc_validate(best, new)

  x <- training[[best$marker]]
  kept <- x >= best$threshold
  y <- training$hepatitis[kept] == 1
  values <- sort(unique(x[kept]))
  cuts <- (values[-1] + values[-length(values)]) / 2
  cutoff <- cuts[which.max(vapply(
    cuts,
    function(cut) mean(x[kept][y] >= cut) - mean(x[kept][!y] >= cut),
    0
  ))]
  inside <- new[[best$marker]] >= best$threshold
  x <- new[[best$marker]][inside]
  y <- new$hepatitis[inside] == 1
  expect_identical(ours$range[1], ">= 0.1106")
  expect_equal(
    unlist(ours[1, c("classifiable", "rauc", "sensitivity", "specificity", "ppv", "npv")]),
    c(
      mean(inside),
      brute_auc(x, y),
      mean(x[y] >= cutoff),
      mean(x[!y] < cutoff),
      mean(y[x >= cutoff]),
      mean(!y[x < cutoff])
    ),
    ignore_attr = TRUE
  )
  expect_equal(ours$rauc[2], brute_auc(new[[best$marker]], new$hepatitis == 1))
  expect_lt(abs(best$rauc_cv - 0.78), 0.04)
})

test_that("a validation's table, printout and plots agree with predict()", {
  skip_if_not_installed("survival")
  fit <- rroc_fit(status ~ platelet, survival::pbc[1:312, ], positive = 2, negative = 0, n_perm = 0)
  later <- survival::pbc[313:418, ]
  validation <- rroc_validate(fit, later)
  expected <- table(predict(fit, later), later$status)[c("2", "0", "unclassifiable"), c("2", "0")]
  expect_equal(tidy(validation, "table")$n[1:6], as.vector(expected))
  expect_match(printed(validation), paste("unclassifiable", expected[3, 1], expected[3, 2]))
  expect_draws(autoplot(validation))
  expect_draws(autoplot(validation, "table"))
  expect_error(autoplot(validation, "stability"), "without `newdata`")
  expect_error(rroc_validate(fit, transform(later, status = status + 1)), "`status` has \"3\"")
  expect_error(rroc_validate(fit, later["platelet"]), "no column `status`")
  expect_identical(rroc_validate(fit, later[later$status == 2, ])$specificity, c(NA_real_, NA))
})

test_that("resampling finds a real marker stable, on any number of threads", {
  withr::local_seed(1)
  d <- data.frame(a = rep(0:1, 100), b = rep(0:1, each = 100), noise(200, 5))
  d$real <- rnorm(200, 5 * d$a * rbinom(200, 1, 0.5))
  screen <- rroc_screen(cbind(a, b) ~ ., d, n_perm = 500)
  validate <- function(threads) {
    withr::with_seed(
      2,
      rroc_validate(screen, n_best = 2, n_repeats = 3, n_boot = 200, threads = threads)
    )
  }
  found <- validate(2)
  expect_identical(found, validate(1))
  expect_identical(c(found$marker[1], found$picked[1], found$n_pos[1]), c("real", 1, 100))
  expect_true(found$rauc_low[1] > 0.5 && found$same_part[1] > 0.9)
  expect_true(
    found$threshold_low[1] <= screen$threshold[1] && screen$threshold[1] <= found$threshold_high[1]
  )
  expect_match(
    printed(found),
    "rank range classifiable.* 1: real .* 100%.*picked again in each fold"
  )
  expect_match(printed(found[1:2, ]), "bootstrap samples")
  for (type in c("performance", "table", "stability")) {
    expect_draws(autoplot(found, type))
  }
  expect_error(rroc_validate(rroc_fit(1:6, rep(0:1, 3))), "n_folds = 3")
})

test_that("rows of a screen find their own marker among several of one name", {
  withr::local_seed(1)
  x <- noise(40, 3)
  colnames(x) <- rep("gene", 3)
  screen <- rroc_screen(x, rep(0:1, 20), n_perm = 0)
  cells <- tidy(screen[3:2, ], "heatmap", rule = "restricted")
  expect_identical(as.vector(tapply(cells$call != "excluded", cells$rank, sum)), screen$n_kept[2:3])
})
