small_fit <- function(...) {
  d <- withr::with_seed(1, data.frame(y = rep(0:1, 30), a = round(rnorm(60, 0:1)), b = rnorm(60)))
  roc_fit(y ~ a + b, d, ...)
}

test_that("curves are drawn through their points, with AUCs in the legend", {
  fit <- small_fit()
  plot <- autoplot(fit, threshold = TRUE)
  expect_draws(plot)
  expect_equal(layers_of(plot, "GeomPath")[[1]]$y, tidy(fit)$tpr)
  expect_equal(layers_of(plot, "GeomPoint")[[1]]$y, suppressMessages(roc_cutoff(fit))$sensitivity)
  expect_match(
    plot$scales$get_scales("colour")$labels[1],
    sprintf("a: AUC %.2f", glance(fit)$auc[1])
  )
})

test_that("the shaded polygon has the area that is reported", {
  plot <- autoplot(small_fit(), marker = "a", fpr = c(0.1, 0.6), tpr = c(0.4, 0.9))
  corners <- layers_of(plot, "GeomPolygon")[[1]]
  after <- c(2:nrow(corners), 1)
  drawn <- abs(sum(corners$x * corners$y[after] - corners$x[after] * corners$y)) / 2
  expect_equal(
    drawn,
    roc_area(small_fit(), fpr = c(0.1, 0.6), tpr = c(0.4, 0.9))[["a"]],
    tolerance = 1e-4
  )
})

test_that("bands, densities and weights draw", {
  boot <- withr::with_seed(1, roc_boot(small_fit(), 200))
  expect_equal(layers_of(autoplot(boot), "GeomRibbon")[[1]]$ymax, tidy(boot, "band")$conf.high)
  expect_draws(autoplot(boot, marker = "b", threshold = 0))
  density <- autoplot(
    small_fit(weights = rep(1:3, 20), weight_type = "counts"),
    "density",
    marker = "b",
    threshold = 0.25
  )
  expect_draws(density)
  expect_identical(layers_of(density, "GeomVline")[[1]]$xintercept, 0.25)
  expect_draws(autoplot(small_fit(), "density", marker = "a"))
})

test_that("long curves are thinned, and many markers cut to the best", {
  withr::local_seed(1)
  expect_lte(nrow(layers_of(autoplot(roc_fit(rnorm(1e5), rep(0:1, 5e4))), "GeomPath")[[1]]), 2002)
  many <- autoplot(roc_fit(noise(20, 30), rep(0:1, 10)))
  expect_length(unique(layers_of(many, "GeomPath")[[1]]$group), 8)
})
