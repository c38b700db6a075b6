test_that("every figure of the three fixtures is met to 1e-7", {
  withr::local_seed(1)
  for (name in c("balanced3", "empty_middle3", "two_covariates4")) {
    fixture <- tds_fixture(name)
    covariates <- intersect(c("x", "x2"), names(fixture$data))
    for (rows in split(fixture$expected, fixture$expected$method)) {
      fit <- tds_fit(
        d ~ y,
        fixture$data,
        reformulate(covariates),
        fixture$cutpoints,
        method = tolower(rows$method[1])
      )
      figures <- function(row) {
        at <- if (!is.na(row$x)) row[covariates]
        term <- sub("^b_", "", sub("^bD_", "d:", sub("(sigma|theta)", "\\1_", row$quantity)))
        term <- switch(term, b0 = "(Intercept)", bD = "d", term)
        found <- switch(
          sub("_X", "", row$quantity),
          ROC = tds_roc(fit, row$t, at, n_boot = 20),
          AUC = tds_auc(fit, at),
          pAUC = tds_auc(fit, at, c(0, row$t), n_boot = 20),
          loglik = list(estimate = as.numeric(logLik(fit)), std.error = NA),
          tidy(fit)[match(term, tidy(fit)$term), ]
        )
        c(found$estimate, found$std.error)
      }
      ours <- vapply(split(rows, seq_len(nrow(rows))), figures, c(0, 0))
      expect_lt(max(abs(ours[1, ] - rows$estimate)), 1e-7)
      expect_lt(max(abs(ours[2, ] - rows$se)[!is.na(rows$se)]), 1e-7)
    }
  }
})

test_that("weighted fits are lm()'s, and without strata SL is the plain fit", {
  d <- tds_fixture()$data
  region <- cut(d$y, c(-Inf, -1.12, 1.72, Inf), labels = FALSE)
  counts <- c(500, 2000, 400)
  weights <- (counts / tabulate(region))[region]
  ipw <- fixture_fit(d[1:3], method = "ipw", cohort = counts)
  expect_equal(coef(ipw)[1:4], coef(lm(y ~ d * x, d, weights = weights)))
  expect_equal(
    coef(fixture_fit(method = "ipw", cohort = data.frame(y = rep(c(-2, 0, 2), counts)))),
    coef(ipw)
  )
  expect_equal(augment(ipw)$.weight, weights / sum(weights))
  expect_equal(augment(ipw)$.resid, unname(resid(lm(y ~ d * x, d, weights = weights))))
  expect_equal(augment(ipw, d)$.std.resid, augment(ipw)$.std.resid)

  random <- d[d$component == 0, ]
  plain <- fixture_fit(random, method = "srs")
  expect_equal(
    as.numeric(logLik(plain)),
    sum(vapply(split(random, random$d), function(rows) logLik(lm(y ~ x, rows)), 0))
  )
  expect_equal(coef(fixture_fit(random)), coef(plain))
  expect_equal(vcov(fixture_fit(random)), vcov(plain))
  expect_warning(fixture_fit(method = "srs"), "ignores the design")
  expect_error(logLik(ipw), "no likelihood")
})

test_that("units, sign and a monotone transform's scale change nothing", {
  d <- tds_fixture()$data
  fit <- fixture_fit()
  same <- function(other) expect_equal(tds_roc(other, c(0.1, 0.6)), tds_roc(fit, c(0.1, 0.6)))
  same(fixture_fit(transform(d, y = y * 1e6, x = x / 1e6 + 1), cutpoints = c(-1.12, 1.72) * 1e6))
  raw <- transform(d, y = exp(y))
  same(fixture_fit(raw, d ~ log(y), cutpoint_scale = "transformed"))
  same(fixture_fit(raw, d ~ log(y), cutpoints = exp(c(-1.12, 1.72)), cutpoint_scale = "original"))
  expect_error(fixture_fit(raw, d ~ log(y)), "values of `y`, or of `log\\(y\\)`")
  expect_error(
    fixture_fit(raw, d ~ log(y), cutpoints = exp(c(-1.12, 1.72)), cutpoint_scale = "transformed"),
    "outside that region"
  )
  expect_error(fixture_fit(d, d ~ abs(y), cutpoint_scale = "original"), "monotone")

  mirrored <- transform(d, y = -y, component = (4 - component) %% 4)
  lower <- fixture_fit(mirrored, cutpoints = c(-1.72, 1.12), direction = "lower")
  same(lower)
  same(fixture_fit(mirrored, d ~ I(-y), cutpoints = c(-1.72, 1.12), cutpoint_scale = "original"))
  expect_equal(tidy(lower)$estimate, (tidy(fit)$estimate * rep(c(-1, 1), c(4, 6)))[c(1:7, 10:8)])
})

test_that("factors, no covariates and missing values work", {
  d <- transform(tds_fixture("two_covariates4")$data, sex = c("f", "m")[x2 + 1])
  fit <- function(covariates, data = d, ...) {
    tds_fit(d ~ y, data, covariates, c(-1.2, 0.25, 1.7), ...)
  }
  expect_equal(
    tds_auc(fit(~ x + sex), data.frame(sex = "m", x = 1))$estimate,
    tds_auc(fit(~ x + x2), data.frame(x2 = 1, x = 1))$estimate
  )
  expect_error(tds_auc(fit(~sex), data.frame(sex = "x")), "new level")
  expect_error(tds_auc(fit(~sex), data.frame(x = 1)), "no column `sex`")
  b <- coef(fit(NULL, method = "sl"))
  expect_equal(
    glance(fit(NULL, method = "sl"))$auc,
    pnorm(b[["d"]] / sqrt(b[["sigma_0"]]^2 + b[["sigma_1"]]^2))
  )

  gappy <- d
  gappy[cbind(1:4, match(c("y", "d", "x", "component"), names(d)))] <- NA
  expect_equal(coef(fit(~x, gappy)), coef(fit(~x, d[-(1:4), ])))
  expect_match(printed(summary(fit(~x, gappy))), sprintf("Dropped 4 of %s rows.*sigma_1", nrow(d)))
  expect_identical(nobs(fit(~x, gappy)), nrow(d) - 4L)
  expect_equal(confint(fit(~x), "x")[1, ], confint.default(fit(~x))["x", ])
})

test_that("widely separated covariate groups give the sum over all pairs", {
  withr::local_seed(1)
  d <- data.frame(d = 0:1, x = rep(c(0, 0, 300, 300), 20) + rnorm(80))
  d$y <- d$x + rnorm(80, d$d, 1 + 4 * d$d)
  fit <- tds_fit(d ~ y, d, ~x, method = "srs")
  mean <- split(augment(fit)$.fitted, d$d)
  expect_equal(
    glance(fit)$auc,
    mean(pnorm(outer(mean$`1`, mean$`0`, "-") / sqrt(sum(coef(fit)[5:6]^2)))),
    tolerance = 1e-10
  )
})

test_that("a sample that cannot be fitted gets an error that names the cause", {
  d <- tds_fixture()$data
  expect_error(
    fixture_fit(transform(d, component = replace(component, 300, 1))),
    "Row 300 is in stratum 1"
  )
  expect_error(fixture_fit(transform(d, component = component + 1)), "number of a region")
  expect_error(fixture_fit(d[d$component > 0, ]), "no random component")
  expect_error(fixture_fit(cutpoints = c(1.72, -1.12)), "not sorted")
  expect_error(fixture_fit(cutpoints = NULL), "`cutpoints` is missing")
  expect_error(
    fixture_fit(covariates = ~ x + I(2 * x + 1)),
    "`I\\(2 \\* x \\+ 1\\)` is constant, or collinear"
  )
  expect_error(fixture_fit(covariates = ~y), "hardly varies")
  expect_error(fixture_fit(d[-which(d$d == 1)[-(1:2)], ]), "too few subjects in the positive class")
  expect_error(fixture_fit(max_iterations = 1), class = "rocrange_error_no_convergence")
  expect_error(fixture_fit(transform(d, y = replace(y, 1, Inf))), "infinite")
  expect_error(fixture_fit(transform(d, x = sub(".", ",", x, fixed = TRUE))), "decimal mark")
  expect_error(fixture_fit(method = "ipw"), "parent `cohort`")
  expect_error(
    fixture_fit(d[d$y > -1.12, ], method = "ipw", cohort = c(9, 900, 900)),
    "Nobody in region 1"
  )
  expect_warning(
    fixture_fit(d[d$y > -1.12 | d$component == 1, ], method = "wl"),
    "nobody in region 1"
  )
  expect_error(coef(fixture_fit(method = "np")), "no model")
})

test_that("the check tells a skewed marker from a normal one, despite the design", {
  withr::local_seed(1)
  sample <- tds_simulate(tds_model(), in_sds(c(-1.5, 1.5), 3000, 1500, 0, 1500))
  right <- tds_check(tds_fit(d ~ y, sample, ~x))
  expect_lt(max(abs(unlist(glance(right)[-(1:4)]))), 0.3)
  expect_lt(median(abs(tidy(right)$residual - tidy(right)$normal)), 0.06)
  wrong <- tds_check(tds_fit(d ~ exp(y), sample, ~x))
  expect_gt(glance(wrong)$skewness_pos, 2)
  expect_match(printed(wrong), "curves differ by at most")
  expect_draws(autoplot(right))
})

test_that("curves are drawn by covariate and by method, with bands", {
  withr::local_seed(1)
  by_x <- tds_roc(fixture_fit(), newdata = data.frame(x = c(-1, 1)))
  expect_equal(sort(layers_of(autoplot(by_x), "GeomRibbon")[[1]]$ymax), sort(by_x$conf.high))
  by_method <- tds_roc(list(fixture_fit(), fixture_fit(method = "np"), tds_model()), n_boot = 200)
  expect_identical(unique(by_method$method), c("sl", "np", "truth"))
  expect_draws(autoplot(by_method))
  expect_draws(autoplot(fixture_fit(), newdata = data.frame(x = 0)))
})

test_that("new covariates are coded as the fit's were, or refused", {
  d <- transform(tds_fixture()$data, day = as.Date("2020-01-01") + 100 * x)
  at <- function(covariates, newdata = data.frame(x = 1)) {
    tds_auc(fixture_fit(d, covariates = covariates), newdata)$estimate
  }
  expect_equal(at(~ scale(x)), at(~x))
  expect_equal(at(~ poly(x, 2)), at(~ x + I(x^2)))
  expect_equal(at(~day, data.frame(day = as.Date("2020-01-01") + 100)), at(~x))
  expect_error(at(~ I(x - mean(x))), "one new sample at a time")
  expect_error(at(~ offset(x)), "offset")
  expect_equal(fitted(fixture_fit()) + residuals(fixture_fit()), d$y)
})

test_that("a subgroup of a sample does not get the whole cohort's weights", {
  sample <- withr::with_seed(1, tds_simulate(tds_model(), tds_design(n = 300)))
  expect_error(tds_fit(d ~ y, sample[sample$x > 0, ], method = "ipw"), "subgroup")
})
