# Simulated. The `risk` is too extreme, by a slope of 0.8.
risky <- function(n) {
  x <- rnorm(n)
  data.frame(x, y = rbinom(n, 1, plogis(x - 1)), risk = plogis((x - 1) / 0.8))
}
patients <- withr::with_seed(1, risky(500))

test_that("calibration and net benefit equal their definitions", {
  rows <- tidy(roc_fit(y ~ risk, patients), "calibration")
  with(patients, {
    expect_equal(
      rows$estimate[1],
      coef(glm(y ~ offset(qlogis(risk)), binomial))[[1]],
      tolerance = 1e-6
    )
    expect_equal(rows$estimate[2], coef(glm(y ~ qlogis(risk), binomial))[[2]], tolerance = 1e-6)
    expect_equal(rows$estimate[3], mean((y - risk)^2))
    tenth <- ceiling(rank(risk) / 50)
    expect_equal(rows$estimate[-(1:3)], as.vector(tapply(y, tenth, mean)))
    expect_equal(rows$predicted[-(1:3)], as.vector(tapply(risk, tenth, mean)))
    gains <- (risk >= 0.2) * (y - (1 - y) / 4)
    benefit <- tidy(roc_fit(y ~ risk, patients), "benefit", threshold = 0.2)
    expect_equal(benefit$estimate, c(mean(gains), mean(y - (1 - y) / 4)))
    expect_equal(benefit$std.error[1], sd(gains) / sqrt(500), tolerance = 0.01)
  })
  counted <- transform(patients, n = rep(1:2, 250))
  expect_equal(
    tidy(roc_fit(y ~ risk, counted, weights = n, weight_type = "counts"), "calibration"),
    tidy(roc_fit(y ~ risk, counted[rep(1:500, counted$n), ]), "calibration")
  )
})

test_that("the intervals cover, in a cohort and in a case-control study with its prevalence", {
  withr::local_seed(2)
  people <- risky(2e5)
  figures <- function(data, ...) {
    fit <- roc_fit(y ~ risk, data)
    rbind(
      tidy(fit, "calibration", ...)[1:3, 4:7],
      tidy(fit, "benefit", threshold = 0.3, ...)[1, 4:7]
    )
  }
  truth <- figures(people)$estimate
  covers <- function(rows) rows$conf.low <= truth & truth <= rows$conf.high
  by_class <- split(seq_len(2e5), people$y)
  found <- replicate(200, {
    matched <- people[unlist(lapply(by_class, sample, 150)), ]
    c(covers(figures(risky(300))), covers(figures(matched, prevalence = mean(people$y))))
  })
  expect_true(all(rowMeans(found) > 0.89))
  expect_lt(mean(found), 0.975)
})

test_that("censoring leaves the figures of the full follow-up", {
  skip_if_not_installed("survival")
  withr::local_seed(3)
  rate <- exp(rnorm(8000)) / 2
  event <- rexp(8000, rate)
  end <- runif(8000, 0.2, 2)
  risk <- pexp(1, rate)
  censored <- roc_fit(risk, survival::Surv(pmin(event, end), event <= end), horizon = 1)
  for (type in c("calibration", "benefit")) {
    gaps <- tidy(censored, type)$estimate - tidy(roc_fit(risk, event <= 1), type)$estimate
    expect_lt(max(abs(head(gaps, 99))), 0.06)
  }
})

test_that("a model of a case-control study is moved to the prevalence, in its validation too", {
  withr::local_seed(4)
  people <- risky(20000)
  matched <- people[unlist(lapply(split(1:20000, people$y), sample, 2000)), ]
  fit <- roc_fit(glm(y ~ x, binomial, matched), n_repeats = 1)
  share <- mean(people$y)
  moved <- predict(fit, people, type = "prob", prevalence = share)
  expect_lt(mean(abs(moved - plogis(people$x - 1))), 0.02)
  validation <- roc_validate(fit, people)
  expect_lt(tidy(validation, "calibration")$conf.high[1], -0.6)
  expect_equal(
    tidy(roc_validate(fit, people, prevalence = share), "benefit")$estimate,
    tidy(roc_fit(moved, people$y), "benefit")$estimate
  )
  for (type in c("calibration", "benefit", "curve")) {
    expect_draws(autoplot(validation, type))
  }
  expect_message(rows <- tidy(roc_fit(y ~ round(risk), patients), "calibration"), "wrongly 0 or 1")
  expect_equal(rows$estimate[1:2], c(NA_real_, NA))
  expect_error(tidy(roc_fit(y ~ x, patients), "calibration"), "no risk")
  expect_error(autoplot(roc_validate(roc_fit(y ~ x, patients), patients)), "model or a panel")
})

test_that("two models are compared by a partial area", {
  withr::local_seed(5)
  d <- transform(patients, z = rnorm(500))
  found <- roc_compare(glm(y ~ x, binomial, d), glm(y ~ z, binomial, d), fpr = c(0, 0.3))
  expect_equal(
    found$auc_a,
    roc_area(d$x, d$y, fpr = c(0, 0.3)),
    tolerance = 0.1,
    ignore_attr = TRUE
  )
  expect_gt(found$conf.low, 0)
})
