# Simulated: cases are very low or very high.
two_ended <- function(n, seed) {
  withr::with_seed(seed, {
    y <- rep(0:1, n)
    data.frame(
      y,
      x = rnorm(2 * n) + 3 * y * sample(c(-1, 1), 2 * n, TRUE),
      shifted = rnorm(2 * n, y)
    )
  })
}
study <- two_ended(100, 1)
later <- two_ended(1000, 2)

test_that("the two cut-offs lie where the distribution functions differ most", {
  fit <- rroc_fit(y ~ x, study, n_perm = 0)
  row <- glance(fit)
  lead <- function(at) ecdf(study$x[study$y == 1])(at) - ecdf(study$x[study$y == 0])(at)
  expect_equal(lead(c(row$cutoff, row$cutoff_high)), rev(range(lead(study$x))))
  expect_equal(row$direction, "outside")
  expect_equal(predict(fit, later) == "1", later$x < row$cutoff | later$x >= row$cutoff_high)
  expect_gt(mean(predict(fit, later, rule = "restricted") == "unclassifiable"), 0.1)
  swapped <- glance(rroc_fit(y ~ x, study, positive = 0, n_perm = 0))
  expect_equal(swapped$direction, "inside")
  expect_equal(swapped[c("cutoff", "cutoff_high")], row[c("cutoff", "cutoff_high")])
  expect_match(printed(fit), "two cut-offs and classifies all 200")
  expect_length(layers_of(autoplot(fit, "density"), "GeomVline")[[1]]$xintercept, 2)
})

test_that("a screen's rows apply and validate their two cut-offs", {
  hits <- rroc_screen(y ~ ., study, n_perm = 0)
  expect_equal(is.na(hits$cutoff_high), hits$marker == "shifted")
  hits$cutoff[hits$marker == "x"] <- -2
  hits$cutoff_high[hits$marker == "x"] <- 1
  rows <- subset(tidy(rroc_validate(hits, later)), chosen)
  expect_equal(nrow(rows), 2)
  expect_equal(rows$tp[rows$marker == "x"], sum(later$y == 1 & (later$x < -2 | later$x >= 1)))
  expect_error(rroc_validate(hits), "edited")
  hits$cutoff_high[hits$marker == "x"] <- -3
  expect_error(rroc_validate(hits, later), "cutoff_high")
  resampled <- subset(tidy(rroc_validate(rroc_fit(y ~ x, study, n_perm = 0), n_boot = 20)), chosen)
  expect_equal(resampled$classifiable, 1)
  expect_gt(resampled$accuracy_all, 0.82)
})

test_that("under strata each has its own two cut-offs", {
  sites <- function(data) transform(data, site = rep(1:2, each = 2), x = x + rep(c(0, 0, 10, 10)))
  fit <- rroc_fit(y ~ x, sites(study), strata = site, n_perm = 0)
  new <- sites(later)
  cuts <- tidy(fit, "strata")[new$site, ]
  expect_equal(predict(fit, new) == "1", new$x < cuts$cutoff | new$x >= cuts$cutoff_high)
  expect_gt(mean(predict(fit, new) == as.character(new$y)), 0.85)
  expect_draws(autoplot(fit))
})
