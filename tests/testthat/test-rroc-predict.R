worked <- data.frame(x = c(1, 2, 2, 3, 4, 5, 5, 6, 7, 8), y = c(1, 0, 0, 0, 0, 0, 1, 1, 1, 1))
calls <- function(...) factor(c(...), c("0", "1", "unclassifiable"))

restricted <- function(...) predict(..., rule = "restricted")

test_that("samples are positive, negative, unclassifiable or NA", {
  fit <- rroc_fit(y ~ x, worked)
  new <- data.frame(id = 1:5, x = c(1.4, 1.5, 9, NA, -Inf))
  expected <- calls("unclassifiable", "0", "1", NA, "unclassifiable")
  expect_identical(restricted(fit, new), expected)
  expect_identical(restricted(fit, new$x), expected)
  expect_identical(
    augment(fit, new, rule = "restricted"),
    tibble::tibble(new, .pred_class = expected)
  )
  expect_identical(augment(fit, rule = "restricted")$.pred_class, restricted(fit, worked))
  expect_identical(restricted(fit, new[0, ]), expected[0])
  expect_identical(restricted(rroc_fit(y ~ I(-x), worked), new[-2, ]), expected[-2])
  expect_identical(
    restricted(suppressMessages(rroc_fit(rep(1, 10), worked$y)), 1),
    calls("unclassifiable")
  )
})

test_that("the cut-off has the best Youden index among the kept samples, in their direction", {
  withr::local_seed(1)
  for (trial in 1:30) {
    y <- rep(0:1, 15)
    x <- round(rnorm(30, sd = 1 + y), 1)
    best <- brute_optimum(x, y)
    called <- restricted(rroc_fit(x, y, n_perm = 0), x)
    expect_identical(called != "unclassifiable", best$kept)
    youden <- function(positive) {
      mean(positive[best$kept & y == 1]) - mean(positive[best$kept & y == 0])
    }
    score <- sign(best$rzauc) * x
    expect_equal(youden(called == "1"), max(vapply(score, function(cut) youden(score >= cut), 0)))
  }
})

test_that("the chosen rule is the one that the fit's row states", {
  withr::local_seed(2)
  y <- rep(0:1, 25)
  is_restricted <- vapply(1:40, FUN.VALUE = NA, function(i) {
    x <- round(rnorm(50, y * sample(-1:1, 1), 1 + y * sample(c(0, 3), 1)), 1)
    fit <- rroc_fit(x, y, n_perm = 0)
    row <- glance(fit)
    if (!is.na(row$cutoff_high)) {
      expect_identical(predict(fit) == "1", x < row$cutoff | x >= row$cutoff_high)
      return(row$restrict)
    }
    is_kept <- !row$restrict | if (row$part == "low") x < row$threshold else x >= row$threshold
    is_positive <- if (row$direction == "lower") x <= row$cutoff else x >= row$cutoff
    expect_identical(predict(fit), calls(ifelse(is_kept, is_positive + 0, "unclassifiable")))
    expect_identical(
      predict(fit),
      predict(fit, rule = if (row$restrict) "restricted" else "unrestricted")
    )
    row$restrict
  })
  expect_setequal(is_restricted, c(TRUE, FALSE))
  expect_error(predict(rroc_fit(y ~ x, worked), rule = "best"), "`rule` must be")
})

test_that("a range that only chance favours leaves the sickest patients classifiable", {
  skip_if_not_installed("survival")
  fit <- rroc_fit(status ~ protime, survival::pbc, positive = 2, negative = 0, n_perm = 0)
  expect_identical(as.character(predict(fit, c(17, 18))), c("2", "2"))
  expect_identical(as.character(restricted(fit, 18)), "unclassifiable")
})

test_that("at an AUC of exactly one half the unrestricted rule takes the better direction", {
  x <- c(1, 5, 5, 5, 2, 6, 6, 2, 4, 7, 4, 4)
  y <- c(1, 0, 0, 0, 1, 1, 1, 1, 0, 1, 0, 0)
  for (sign in c(1, -1)) {
    fit <- rroc_fit(sign * x, y, n_perm = 0)
    called <- predict(fit, rule = "unrestricted")
    expect_identical(glance(fit)$auc, 0.5)
    expect_identical(mean(called[y == 1] == "1") - mean(called[y == 0] == "1"), 0.5)
  }
})

test_that("a saved fit predicts the same in a new process, without the caller's data", {
  skip_if_not_installed("callr")
  fit <- local({
    ballast <- rnorm(1e6)
    offset <- 3
    squash <- function(x) log(x + offset)
    power <- 2
    rroc_fit(y ~ I(squash(x)^power), worked)
  })
  file <- withr::local_tempfile()
  saveRDS(fit, file, compress = FALSE)
  expect_lt(file.size(file), 5e4)
  again <- callr::r(args = list(file, worked["x"]), function(file, new) {
    loadNamespace("rocrange")
    predict(readRDS(file), new)
  })
  expect_identical(again, predict(rroc_fit(y ~ x, worked), worked))
})

test_that("terms that depend on other rows are locked or refused", {
  plain <- predict(rroc_fit(y ~ x, worked), worked[1:4, ])
  expect_identical(predict(rroc_fit(y ~ scale(x), worked), worked[1:4, ]), plain)
  for (formula in c(y ~ rank(x), y ~ I(x / mean(x)), y ~ I(x - min(x)), y ~ pmin(x, median(x)))) {
    expect_error(predict(rroc_fit(formula, worked), worked), "one new sample at a time")
  }
  loose <- worked$x
  expect_error(predict(rroc_fit(y ~ log(loose), worked), worked), "no column `loose`")
})

test_that("new data of another type, level or unit are converted or refused by name", {
  fit <- rroc_fit(y ~ x, worked)
  expect_error(predict(fit, data.frame(X = 1)), "no column `x` in `newdata`")
  expect_error(predict(fit, data.frame(x = "<0.5")), "`x` is text")
  expect_error(predict(fit, data.frame(x = Sys.Date())), "`x` is a date")
  expect_error(predict(fit, data.frame(x = ordered(1))), "`x` is an ordered factor")
  expect_identical(predict(fit, data.frame(x = NA)), calls(NA))

  graded <- rroc_fit(y ~ x, transform(worked, x = ordered(letters[x], letters[1:8])))
  expect_identical(
    restricted(graded, data.frame(x = ordered(c("h", "a"), c("h", "a")))),
    calls("1", "unclassifiable")
  )
  expect_error(predict(graded, data.frame(x = "z")), "new level \"z\"")
  timed <- rroc_fit(y ~ x, transform(worked, x = as.difftime(x, units = "hours")))
  expect_identical(
    restricted(timed, data.frame(x = as.difftime(60, units = "mins"))),
    calls("unclassifiable")
  )
})

test_that("the heatmap's table holds each marker's predictions", {
  d <- withr::with_seed(1, data.frame(worked, z = c(NA, rnorm(9))))
  screen <- rroc_screen(y ~ ., d)
  cells <- tidy(screen, "heatmap")
  expect_identical(
    as.integer(cells$call[cells$marker == "z"]),
    c(2L, 1L, 3L)[predict(rroc_fit(y ~ z, d), d)]
  )
  expect_identical(nrow(tidy(screen, "heatmap", newdata = d[1:3, ], n_best = 1)), 3L)
  plot <- autoplot(screen, "heatmap")
  expect_draws(plot)
  expect_identical(nrow(layers_of(plot, "GeomTile")[[1]]), 20L)
  expect_error(autoplot(rroc_screen(y ~ ., d, keep_data = FALSE), "heatmap"), "keep_data")
})
