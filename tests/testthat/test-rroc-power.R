test_that("power has its known values at 100 against 100", {
  withr::local_seed(1)
  cases <- list(
    list(rroc_gen_spread(2), c(1, 1, 0.06)),
    list(rroc_gen_responders(0.2, 3, 0.02), c(0.8, 0.8, 0.57)),
    list(rroc_gen_shift(0.4), c(0.73, 0.51, 0.79)),
    list(rroc_gen_shift(0), c(0.05, 0.05, 0.05))
  )
  for (case in cases) {
    power <- rroc_power(case[[1]], 100)
    # The known values have Monte Carlo error too, and two digits.
    expect_true(all(abs(power$power - case[[2]]) < 4 * power$std.error + 0.005))
  }
})

test_that("a seed fixes the result, and a pilot is resampled", {
  pilot <- data.frame(y = rep(c("no", "yes"), each = 20), x = c(1:20, 1:20 + 6))
  power <- function(threads) {
    withr::with_seed(
      1,
      rroc_power(
        y ~ x,
        c(5, 40),
        data = pilot,
        positive = "yes",
        ratio = 2,
        n_sim = 150,
        threads = threads
      )
    )
  }
  found <- power(1)
  expect_identical(found, power(2))
  expect_identical(found$n_neg, rep(c(10L, 80L), each = 3))
  expect_true(found$power[3] < 0.6 && found$power[6] > 0.95)
  expect_identical(found$test[1:3], c("priced", "restricted", "global"))
  expect_match(printed(found), "pilot's 40 samples")
  expect_draws(autoplot(found))
})

test_that("a faulty generator or setting is named", {
  expect_error(rroc_power(function(n) rnorm(n), 10), "two arguments")
  expect_error(rroc_power(function(a, b) rnorm(a + b), 10), class = "rocrange_error_generator")
  expect_error(rroc_power(rroc_gen_shift(1), 10, nsim = 5), "Unknown argument")
  expect_error(rroc_power(rroc_gen_shift(1), 10, n_perm = 5), "from 19")
  expect_error(rroc_power(rroc_gen_shift(1), 2.5), "`n` must be")
  expect_error(rroc_gen_responders(20, 3), "from 0 to 1")
})
