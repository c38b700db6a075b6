test_that("the worked example of the method comes out", {
  fit <- glance(rroc_fit(c(1, 2, 2, 3, 4, 5, 5, 6, 7, 8), c(1, 0, 0, 0, 0, 0, 1, 1, 1, 1)))
  expect_equal(
    as.list(fit[c(
      "auc",
      "part",
      "threshold",
      "n_kept",
      "rauc",
      "rzauc",
      "p_restricted",
      "p_global",
      "n_perm"
    )]),
    list(
      auc = 0.78,
      part = "high",
      threshold = 1.5,
      n_kept = 9,
      rauc = 0.975,
      rzauc = 2.327015256,
      p_restricted = 8 / 252,
      p_global = 46 / 252,
      n_perm = 252
    )
  )
})

test_that("the optimum and exact p-values are those of brute force, with ties and gaps", {
  withr::local_seed(1)
  for (trial in 1:25) {
    x <- c(0, 9, sample(c(1:sample(2:8, 1), NA), 6, replace = TRUE))
    y <- c(sample(0:1), sample(0:1, 6, replace = TRUE))
    min_kept <- sample(0:6, 1)
    fit <- glance(rroc_fit(x, y, min_kept = min_kept))
    expected <- brute_optimum(x, y, min_kept)
    kept <- if (fit$part == "low") x < fit$threshold else x >= fit$threshold
    expect_equal(fit$part, expected$part)
    expect_equal(kept[!is.na(x)], expected$kept)
    expect_equal(fit$rzauc, expected$rzauc)
    expect_equal(c(fit$p.value, fit$p_restricted, fit$p_global), brute_p(x, y, min_kept))
  }
})

test_that("each candidate's threshold gives back its row, even between neighbouring doubles", {
  y <- c(0, 1, 0, 1, 0, 1, 1, 0)
  markers <- list(
    1 + (0:7) * 2^-52,
    c(-Inf, -Inf, 3, 4, -Inf, 2, Inf, 5),
    c(3, 2, 2, 2, 2, 1, 1, 1)
  )
  for (x in markers) {
    rows <- tidy(rroc_fit(x, y))
    expect_equal(nrow(rows), 2 * length(unique(x)) - 1)
    expect_equal(sum(rows$optimum), 1)
    for (i in seq_len(nrow(rows))) {
      above <- x >= rows$threshold[i]
      kept <- if (rows$part[i] == "low") !above else above
      expect_equal(rows$n_kept[i], sum(kept))
      expect_equal(rows$rauc[i], brute_auc(x[kept], y[kept]))
      expect_equal(c(rows$fpr[i], rows$tpr[i]), c(mean(above[y == 0]), mean(above[y == 1])))
    }
  }
})

test_that("row order, monotone transforms and swapping the classes change nothing", {
  withr::local_seed(2)
  x <- round(c(rnorm(30), rnorm(21, sd = 2)), 1)
  y <- rep(0:1, c(30, 21))
  result <- function(...) withr::with_seed(1, glance(rroc_fit(..., n_perm = 500)))
  same <- c("part", "n_kept", "restrict", "rauc_cv", "p.value", "p_restricted", "p_global")
  fit <- result(x, y)
  rows <- sample(51)
  expect_identical(
    result(x[rows], y[rows])[c(same, "threshold", "rzauc")],
    fit[c(same, "threshold", "rzauc")]
  )
  expect_identical(result(exp(x), y)[c(same, "rzauc")], fit[c(same, "rzauc")])
  for (flipped in list(result(x, 1 - y), result(x, y, direction = "lower"))) {
    expect_identical(flipped[c(same, "threshold")], fit[c(same, "threshold")])
    expect_equal(c(flipped$rzauc, flipped$auc), c(-fit$rzauc, 1 - fit$auc))
  }
})

test_that("the direction is not guessed", {
  fit <- glance(rroc_fit(c(1, 2, 6, 7, 8, 3, 4, 5, 9, 10), rep(0:1, each = 5)))
  expect_equal(c(fit$auc, fit$p_global), c(0.64, 0.5476190476))
})

test_that("random permutations come near the exact p-values", {
  withr::local_seed(3)
  x <- c(1:9, 3, 6, 8, 10, 12, 12, 14, 0, 15)
  y <- rep(0:1, each = 9)
  exact <- glance(rroc_fit(x, y, n_perm = choose(18, 9)))
  random <- glance(rroc_fit(x, y, n_perm = 10000))
  expect_equal(c(exact$n_perm, random$n_perm), c(48620, 10000))
  expect_lt(abs(random$p_restricted - exact$p_restricted), 0.01)
  expect_lt(abs(random$p_global - exact$p_global), 0.015)
  # Within strata no bound is proven, so the floor shows.
  separated <- rroc_fit(1:60, rep(0:1, each = 30), n_perm = 99, strata = rep(1:2, 30))
  expect_equal(glance(separated)$p_restricted, 0.01)
  expect_match(printed(separated), "p < 0.010", fixed = TRUE)
})

test_that("the verdict charges a restriction 1 + log(n), against the tie-corrected z", {
  withr::local_seed(4)
  y <- rep(0:1, c(25, 15))
  for (trial in 1:30) {
    x <- round(rnorm(40, 0, 1 + 2 * y) * sample(c(0.5, 5), 1))
    fit <- glance(rroc_fit(x, y, n_perm = 0))
    z <- qnorm(wilcox.test(x ~ y, exact = FALSE, correct = FALSE)$p.value / 2)
    expect_identical(fit$restrict, fit$rzauc^2 - 1 - log(40) > z^2)
  }
})

test_that("a bound is above the exact p-value, and not far above it for a binary marker", {
  for (n_ones in c(22, 60)) {
    for (n_pos in c(70, 100)) {
      x <- rep(1:0, c(n_ones, 200 - n_ones))
      y <- rep(1:0, c(n_pos, 200 - n_pos))
      gap <- abs(0:n_ones - n_ones * n_pos / 200)
      exact <- sum(dhyper(0:n_ones, n_pos, 200 - n_pos, n_ones)[gap >= gap[n_ones + 1] - 1e-9])
      fit <- glance(rroc_fit(x, y, n_perm = 100))
      expect_true(fit$p_is_bound && fit$p.value >= exact && fit$p.value < 50 * exact)
    }
  }
  fit <- glance(rroc_fit(c(1:40, 1:40 + 25.5), rep(0:1, each = 40), n_perm = 100))
  expect_equal(log(fit$p_global), log(2) - fit$rzauc^2 / 2)
  expect_gt(fit$p_global, wilcox.test(1:40, 1:40 + 25.5)$p.value)
  expect_identical(format_p(c(1.01e-9, 1e-4, 0), TRUE), c("<1.1e-09", "<0.00010", "<1e-300"))
})

test_that("min_kept can be a share", {
  x <- 1:100
  y <- c(0, 0, 0, 1, 1, 1, 1, rep(c(0, 1, 1, 0), length.out = 93))
  expect_equal(min(subset(tidy(rroc_fit(x, y, min_kept = 0.07, n_perm = 0)), eligible)$n_kept), 7)
  expect_equal(glance(rroc_fit(x, y, min_kept = 100, n_perm = 0))$part, "all")
})

test_that("a constant marker is said to be useless, and a lost class is an error", {
  expect_message(fit <- rroc_fit(rep(7, 8), rep(0:1, 4)), "no useful cut-off")
  expect_equal(c(glance(fit)$auc, glance(fit)$p_restricted), c(0.5, 1))
  expect_error(
    rroc_fit(c(2, 5, 3, NA, NA), c(0, 0, 0, 1, 1)),
    "No positive samples .* 2 missing values",
    class = "rocrange_error_one_class"
  )
})

test_that("more pairs than 32 bits hold are counted right", {
  n <- 70000
  fit <- rroc_fit(c(1:n, 1:n + 20000.5), rep(0:1, each = n), n_perm = 0)
  expect_equal(glance(fit)$auc, 3650025000 / 4900000000)
})

test_that("the printout states the finding", {
  fit <- pbc_fit()
  text <- printed(fit)
  expect_match(text, "platelet < 318.5, which keeps 290 of 382 samples")
  expect_match(text, "positive samples have lower values")
  expect_match(text, "in-sample")
  expect_match(text, format_p(glance(fit)$p_restricted), fixed = TRUE)
  expect_match(text, format_p(glance(fit)$p_global), fixed = TRUE)
  expect_match(printed(pbc_fit(direction = "lower")), "positive samples have lower values")
  expect_match(printed(pbc_fit(n_perm = 0)), "No tests were run")
})

test_that("the printout counts the permutations of the p-value that it states", {
  withr::local_seed(1)
  fits <- replicate(6, rroc_fit(round(rnorm(80), 1), rep(0:1, 40)), simplify = FALSE)
  texts <- vapply(fits, function(fit) paste(capture.output(print(fit)), collapse = " "), "")
  stated <- as.numeric(gsub("\\D", "", sub(".*comes from (.*) random perm.*", "\\1", texts)))
  rows <- do.call(rbind, lapply(fits, glance))
  expect_true(any(stated < rows$n_perm))
  expect_equal(rows$p.value * (stated + 1), round(rows$p.value * (stated + 1)))
})
