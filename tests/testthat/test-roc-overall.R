test_that("the overall AUC is Hand and Till's, or the concordance of stages", {
  skip_if_not_installed("pROC")
  skip_if_not_installed("survival")
  fit <- roc_fit(Species ~ Sepal.Width + Sepal.Length, iris[-(1:20), ], by = Species)
  expected <- vapply(
    iris[-(1:20), 2:1],
    function(x) {
      c(suppressMessages(pROC::multiclass.roc(iris$Species[-(1:20)], x))$auc)
    },
    0
  )
  expect_equal(glance(fit, "overall")$auc, unname(expected))
  expect_match(printed(fit), "Hand and Till's")

  stages <- transform(iris[-(1:20), ], stage = ordered(Species, rev(levels(Species))))
  found <- glance(roc_fit(stage ~ Sepal.Width, stages, by = stage), "overall")
  peer <- survival::concordance(as.integer(stage) ~ Sepal.Width, stages)
  expect_equal(found$auc, peer$concordance)
  expect_equal(found$std.error, sqrt(peer$var), tolerance = 0.1)
  turned <- roc_fit(stage ~ Sepal.Width, stages, by = stage, direction = "lower")
  expect_equal(glance(turned, "overall")$conf.low, 1 - found$conf.high)
  expect_error(glance(roc_fit(am ~ mpg, mtcars), "overall"), "`by` the outcome")
})

test_that("it takes the outcome in any spelling, counts as rows, and needs every class", {
  expected <- glance(roc_fit(Species ~ Sepal.Width, iris, by = Species), "overall")[-1]
  spelled <- roc_fit(iris$Sepal.Width, iris$Species, by = iris$Species)
  expect_equal(glance(spelled, "overall")[-1], expected)
  counted <- aggregate(n ~ Species + Sepal.Width, cbind(iris, n = 1), sum)
  fit <- roc_fit(Species ~ Sepal.Width, counted, by = Species, weights = n, weight_type = "counts")
  expect_equal(glance(fit, "overall")[-1], expected)
  gappy <- transform(iris, gap = replace(Sepal.Length, 1:50, NA))
  fit <- suppressMessages(roc_fit(Species ~ Sepal.Width + gap, gappy, by = Species))
  expect_equal(glance(fit, "overall")$auc, c(expected$auc, NA))
})

test_that("its interval covers, for a useless marker, a nearly perfect one and repeated samples", {
  withr::local_seed(1)
  class <- rep(1:3, c(10, 20, 40))
  covers <- function(means, stages, copies = 1) {
    pairs <- stats::pnorm(means[c(2, 3, 3)] - means[c(1, 1, 2)], sd = sqrt(2))
    truth <- if (stages) weighted.mean(pairs, c(2, 4, 8)) else mean(pmax(pairs, 1 - pairs))
    id <- rep(seq_along(class), copies)
    x <- matrix(rnorm(70 * 600, means[class]), 70)[id, ]
    y <- factor(class[id], ordered = stages)
    fit <- suppressWarnings(roc_fit(x, y, by = y, subject = if (copies > 1) id))
    rows <- glance(fit, "overall")
    mean(rows$conf.low <= truth & truth <= rows$conf.high)
  }
  for (means in list(c(0, 0, 0), c(0, 1, 0.5), c(0, 3, 6))) {
    expect_gt(min(covers(means, TRUE), covers(means, FALSE), covers(means, TRUE, 3)), 0.925)
  }
})

test_that("there is no overall AUC if two classes share no stratum", {
  stage <- ordered(rep(1:4, each = 20))
  fit <- roc_fit(sin(1:80) + as.integer(stage), stage, by = stage, strata = stage > 2)
  expect_identical(glance(fit, "overall")$auc, NA_real_)
  expect_match(printed(fit), "share no stratum")
})
