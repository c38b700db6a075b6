test_that("all published results on the melanoma cohort are reproduced", {
  published <- utils::read.csv(reference_path("melanoma", "published-results.csv"))
  withr::local_seed(1)
  screen <- rroc_screen(cbind(hepatitis, colitis) ~ ., melanoma("training"), n_perm = 10000)
  expect_equal(nrow(screen), 168)
  ours <- screen[
    match(paste(published$outcome, published$marker), paste(screen$outcome, screen$marker)),
  ]
  expect_identical(ours$part, published$part)
  for (column in c("auc", "threshold", "rauc", "rzauc")) {
    expect_true(all(
      ours[[column]] == published[[column]] | abs(ours[[column]] - published[[column]]) < 1e-9
    ))
  }
  for (column in c("p_restricted", "p_global")) {
    p <- (ours[[column]] + published[[column]]) / 2
    expect_lt(
      max(abs(ours[[column]] - published[[column]]) / sqrt(2 * (p * (1 - p) + 1e-4) / 1e4)),
      4.5
    )
  }
  expect_equal(screen$marker[1], "/AllCells/CD4+/CD8-/Tem")
  expect_lt(screen$fwer_restricted[1], 0.005)
  expect_equal(sum(screen$fwer_restricted < 0.05), 2)
  is_restricted <- screen$restrict[screen$outcome == "hepatitis"]
  expect_identical(sum(is_restricted), 19L)
})

test_that("with gaps, max-T runs among markers that share their rows, and the level is divided", {
  withr::local_seed(1)
  y <- c(0, 0, 0, 0, 1, 1, 1, 1)
  step_down <- function(x, y, test) {
    statistics <- function(labels) {
      apply(x, 2, function(marker) brute_statistics(marker, labels)[test])
    }
    observed <- statistics(y)
    null <- vapply(all_labellings(y), statistics, observed)
    raw <- vapply(
      observed,
      function(z) mean(apply(null[observed <= z + 1e-10, , drop = FALSE], 2, max) >= z - 1e-10),
      0
    )
    vapply(observed, function(z) max(raw[observed >= z - 1e-10]), 0)
  }
  for (trial in 1:3) {
    x <- matrix(sample(5, 56, replace = TRUE) + 4 * y, 8)
    x[cbind(c(1, 1, 2, 8), 4:7)] <- NA
    own <- apply(x, 2, brute_p, y)
    screen <- rroc_screen(x, y)
    screen <- screen[order(screen$marker), ]
    for (test in 1:3) {
      expected <- c(
        step_down(x[, 1:3], y, test) * 7 / 3,
        step_down(x[-1, 4:5], y[-1], test) * 7 / 2,
        p.adjust(own[test, 6:7], "holm") * 7 / 2
      )
      expect_equal(screen[[rroc_tests$p[test]]], own[test, ])
      expect_equal(screen[[rroc_tests$q[test]]], p.adjust(own[test, ], "BH"))
      expect_equal(screen[[rroc_tests$fwer[test]]], pmin(1, expected))
    }
  }
})

test_that("the family-wise error holds in a nested case-control table", {
  withr::local_seed(1)
  y <- rep(1:0, c(20, 400))
  smallest <- replicate(200, {
    x <- noise(420, 20)
    x[41:420, ] <- NA
    vapply(rroc_screen(x, y, n_perm = 199, max_perm = 0)[rroc_tests$fwer], min, 0)
  })
  expect_lt(max(abs(rowMeans(smallest <= 0.2) - 0.2)), 0.08)
})

test_that("heavy ties silence neither the tied marker nor the others", {
  withr::local_seed(1)
  rare <- rroc_screen(cbind(rare = rep(1:0, c(22, 178)), noise(200, 500)), rep(1:0, each = 100))
  expect_lt(rare$fwer[rare$marker == "rare"], 0.01)

  y <- rep(1:0, c(10, 200))
  sparse <- noise(210, 500) * (runif(210 * 500) < 0.015)
  drowned <- rroc_screen(cbind(true = rnorm(210) + 2.5 * y, other = rnorm(210), abs(sparse)), y)
  expect_lt(drowned$fwer[drowned$marker == "true"], 0.01)
})

test_that("a marker with gaps of its own gets the permutations that Holm's method needs", {
  withr::local_seed(1)
  y <- rep(0:1, each = 100)
  x <- noise(200, 1000)
  x[, 1:30] <- qnorm(ppoints(100)) + 0.68 * y
  x[cbind(rep(1:200, 5), 1:1000)] <- NA
  screen <- rroc_screen(x, y)
  expect_gt(sum(screen$fwer < 0.05 & screen$marker %in% paste0("V", 1:30)), 25)
})

test_that("p-values are uniform on noise, with and without ties and gaps", {
  withr::local_seed(2)
  x <- noise(60, 1500)
  x[, 501:1500] <- round(x[, 501:1500] * 5)
  x[, 1001:1500][sample(30000, 3000)] <- NA
  screen <- rroc_screen(x, rep(0:1, c(35, 25)), n_perm = 2000)
  for (p in screen[rroc_tests$p]) {
    expect_lt(max(abs(ecdf(p)(1:19 / 20) - 1:19 / 20)), 0.05)
    expect_lt(abs(mean(p <= 0.05) - 0.05), 0.02)
  }
})

test_that("the family-wise error rate is held on correlated noise", {
  withr::local_seed(3)
  smallest <- replicate(300, {
    screen <- rroc_screen(noise(30, 10) + rnorm(30), rep(0:1, 15), n_perm = 199, threads = 1)
    vapply(screen[rroc_tests$fwer], min, 0)
  })
  expect_lt(max(abs(rowMeans(smallest <= 0.2) - 0.2)), 0.07)
})

for (path in c("portable", "avx2", "avx512")) {
  test_that(sprintf("one seed gives the reference result on the %s path and any threads", path), {
    skip_if(
      !path %in% cpp_kernel_paths(),
      paste("this processor has no", path)
    )
    withr::local_seed(4)
    x <- cbind(noise(80, 20), round(noise(80, 20) * 3), pmax(noise(80, 10), 0))
    x[sample(length(x), 30)] <- NA
    y <- rep(0:1, c(50, 30))
    run <- function(path, threads) {
      withr::local_options(rocrange.path = path)
      withr::with_seed(1, rroc_screen(x, y, n_perm = 1000, threads = threads))
    }
    expected <- run("reference", 1)
    for (threads in 1:2) {
      expect_identical(run(path, threads), expected)
    }
    expect_false(identical(rroc_screen(x, y, n_perm = 1000), rroc_screen(x, y, n_perm = 1000)))
  })
}

test_that("a screen's row is the marker's own fit, whatever else is screened", {
  withr::local_seed(5)
  table <- data.frame(
    a = rep(0:1, 20),
    b = rep(0:1, each = 20),
    x = rnorm(40),
    z = c(NA, rpois(39, 4))
  )
  screen <- withr::with_seed(1, rroc_screen(cbind(a, b) ~ ., table))
  fit <- withr::with_seed(1, glance(rroc_fit(b ~ z, table)))
  expect_identical(tidy(screen)[screen$outcome == "b" & screen$marker == "z", names(fit)], fit)
  expect_false(is.unsorted(screen$p.value))
})

test_that("a bad marker keeps its row and costs the others nothing", {
  table <- data.frame(
    y = c(0, 0, 0, 1, 1),
    x = c(2, 5, 3, NA, NA),
    z = c(1, 2, 4, 3, 5),
    text = c("<1", 2:5),
    empty = NA
  )
  screen <- rroc_screen(y ~ x + z + text + empty + log(text), table)
  expect_equal(screen$marker, c("z", "x", "text", "empty", "log(text)"))
  expect_equal(screen$auc, c(5 / 6, NA, NA, NA, NA))
  expect_identical(tidy(screen)[1, ], tidy(rroc_screen(y ~ z, table)))
  patterns <- c("No positive samples", "\"<1\"", "No samples are left", "failed")
  for (i in 1:4) {
    expect_match(screen$note[i + 1], patterns[i])
  }
  expect_match(printed(screen), "Note on `x`: No positive")
})

test_that("column AUCs are right for a matrix with heavy ties", {
  y <- rep(0:1, each = 100)
  x <- outer(1:200, 1:500, function(i, j) (i * j) %% 101) + 10 * y
  screen <- rroc_screen(x, y, n_perm = 0)
  expect_equal(screen$auc[match(c("V1", "V101"), screen$marker)], c(0.58595, 1))
  expect_equal(mean(screen$auc), 0.593242)
  expect_true(all(is.na(screen$p_restricted)))
})

test_that("a screen is a tibble that survives dplyr and saveRDS()", {
  skip_if_not_installed("dplyr")
  withr::local_seed(6)
  screen <- rroc_screen(noise(20, 4), rep(0:1, 10), n_perm = 100)
  expect_match(printed(dplyr::filter(screen, marker == "V2")), "1 marker for .*Positive class: 1")
  expect_match(printed(dplyr::select(screen, marker, rzauc)), "tibble: 4 . 2")
  expect_match(printed(dplyr::mutate(screen, gain = 1)), "gain")
  expect_match(printed(screen[0, ]), "tibble: 0")
  file <- withr::local_tempfile()
  saveRDS(screen, file)
  expect_identical(readRDS(file), screen)
})

test_that("a marker with its own null stops early, unless n_perm is given", {
  withr::local_seed(1)
  y <- rep(0:1, 50)
  x <- rnorm(100)
  markers <- cbind(plain = x, tied = round(x), gappy = replace(x, 1:9, NA), true = round(x + y))
  screen <- function(...) {
    rows <- tidy(withr::with_seed(2, rroc_screen(markers, y, max_perm = 0, ...)))
    rows[match(colnames(markers), rows$marker), ]
  }
  default <- screen()
  full <- screen(n_perm = 10000)
  expect_identical(default$n_perm < 10000, c(FALSE, TRUE, TRUE, FALSE))
  expect_equal(full$n_perm, rep(10000, 4))
  expect_lt(max(abs(default$p.value / full$p.value - 1)), 0.15)
})
