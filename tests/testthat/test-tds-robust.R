grid <- new.env()
sys.source(system.file("bench", "tds-coverage-grid.R", package = "rocrange"), grid)
people <- withr::with_seed(1, {
  d <- rbinom(20000, 1, 0.25)
  z <- rnorm(20000, d)
  data.frame(
    d,
    y = round(exp(z), 1),
    second = z / 2 + rnorm(20000),
    wide = rnorm(20000, sd = 1 + d)
  )
})
verified <- withr::with_seed(2, tds_sample(people, y, grid$tails_design()))
fit <- tds_fit(d ~ y, verified)
region <- function(y) findInterval(y, fit$regions$cutpoints, left.open = TRUE) + 1
weights <- (tabulate(region(people$y)) / tabulate(region(verified$y)))[region(verified$y)]

test_that("the default is the empirical curve under the cohort's weights", {
  by_hand <- roc_fit(d ~ y, verified, weights = weights)
  expect_equal(glance(fit)$auc, roc_area(by_hand))
  expect_equal(tds_auc(fit, fpr = c(0.1, 0.4))$estimate, c(roc_area(by_hand, fpr = c(0.1, 0.4))))
  expect_equal(
    mean(tds_roc(fit, 1:2000 / 2000 - 1 / 4000)$estimate),
    glance(fit)$auc,
    tolerance = 1e-4
  )
  measures <- c("threshold", "sensitivity", "specificity", "ppv", "npv", "lr_pos")
  expect_equal(tidy(roc_cutoff(fit))[measures], tidy(roc_cutoff(by_hand))[measures])
  expect_identical(predict(fit, people), predict(by_hand, people))
  expect_equal(coef(fit), coef(suppressWarnings(tds_fit(d ~ y, verified, method = "ipw"))))
  by_model <- suppressWarnings(tds_fit(d ~ y, verified, method = "sl"))
  expect_equal(logLik(fit), logLik(by_model))
  expect_equal(glance(tds_fit(d ~ I(-y), verified, direction = "lower"))[3:6], glance(fit)[3:6])
  expect_equal(glance(as_roc_fit(fit))$std.error, glance(fit)$std.error, tolerance = 0.01)
})

test_that("its intervals cover on a skewed and tied marker, and at a covariate", {
  withr::local_seed(1)
  for (knows_cohort in c(TRUE, FALSE)) {
    expect_gt(min(grid$tds_coverage(people[1:2], 100, knows_cohort, 2000)[1:6]), 0.87)
  }
  found <- grid$covariate_coverage(100)
  expect_lt(max(abs(found[, "bias"])), 0.02)
  expect_gt(min(found[, "coverage"]), 0.87)
})

test_that("a binormal fit that the data contradict says so", {
  expect_warning(tds_fit(d ~ y, verified, method = "sl"), class = "rocrange_warning_binormal")
  expect_false(glance(tds_check(fit))$binormal)
  expect_match(printed(tds_check(fit)), "The data contradict")
  withr::local_seed(1)
  holds <- replicate(100, {
    tds_fit(d ~ y, tds_simulate(tds_model(), tds_design(n = 300)), ~x)$parameters$p_binormal >= 0.01
  })
  expect_gt(mean(holds), 0.95)
})

test_that("a second marker has the same weights, and is compared in pairs", {
  second <- tds_fit(d ~ second, verified)
  expect_equal(glance(second)$auc, roc_area(d ~ second, verified, weights = weights))
  from_file <- as.data.frame(lapply(verified, as.vector))
  told <- tds_fit(
    d ~ second,
    from_file,
    cutpoints = fit$regions$cutpoints,
    sampled_on = y,
    cohort = people
  )
  expect_equal(glance(told), glance(second))
  expect_error(tds_fit(d ~ second, from_file, cutpoints = fit$regions$cutpoints), "sampled_on")
  expect_error(tds_fit(d ~ second, verified, method = "sl"), class = "rocrange_error_method")
  withr::local_seed(1)
  found <- vctrs::vec_rbind(
    !!!lapply(1:100, function(i) {
      sample <- tds_sample(people, y, grid$tails_design())
      tidy(roc_compare(tds_fit(d ~ y, sample), tds_fit(d ~ second, sample)))
    })
  )
  expect_identical(unique(found$method), "paired DeLong")
  expect_equal(
    mean(found$estimate),
    -diff(unname(roc_area(d ~ y + second, people))),
    tolerance = 0.06
  )
  expect_equal(mean(found$std.error), sd(found$estimate), tolerance = 0.2)
  other <- tds_fit(d ~ y, tds_sample(people, y, grid$tails_design()))
  expect_identical(roc_compare(fit, other)$method, "unpaired DeLong")
})

test_that("a sample that knows its design is never taken for a random one", {
  for (analysis in list(roc_fit, roc_area, roc_compare, rroc_fit, rroc_screen)) {
    expect_error(analysis(d ~ y, verified), "tds_fit", class = "rocrange_error_sampling")
  }
  expect_error(
    rroc_screen(verified[c("y", "second")], verified$d),
    class = "rocrange_error_sampling"
  )
  expect_error(roc_fit(glm(d ~ y, binomial, verified)), class = "rocrange_error_sampling")
  expect_error(roc_validate(roc_fit(d ~ y, people), verified), class = "rocrange_error_sampling")
  partial <- tds_auc(fit, fpr = c(0, 0.3))
  boot <- roc_boot(fit, fpr = c(0, 0.3))[1, ]
  expect_equal(boot$estimate, partial$estimate)
  expect_equal(boot$std.error / partial$std.error, 1, tolerance = 0.1)
  expect_s3_class(roc_fit(d ~ y, verified[verified$component == 0, ]), "roc_fit")
  expect_lt(roc_validate(fit)$youden, roc_validate(fit)$youden_apparent[1] + 0.01)
})

test_that("a restricted fit has the sample's test, and the population's range", {
  withr::local_seed(1)
  draw <- function() {
    tds_sample(people, wide, tds_design(c(0.15, 0.85), c(300, 50, 0, 250), unit = "quantile"))
  }
  sample <- draw()
  weighted <- withr::with_seed(1, rroc_fit(tds_fit(d ~ wide, sample), n_perm = 200))
  plain <- withr::with_seed(1, rroc_fit(sample$wide, sample$d, n_perm = 200))
  expect_identical(glance(weighted)$p_restricted, glance(plain)$p_restricted)
  expect_match(printed(weighted), "of the population")
  expect_draws(autoplot(weighted))
  expect_s3_class(rroc_validate(weighted, n_repeats = 1, n_boot = 20), "rroc_validation")
  w <- augment(tds_fit(d ~ wide, sample))$.weight * nrow(sample)
  strength <- function(kept) {
    n <- tapply(w[kept], sample$d[kept], sum)
    if (length(n) < 2) {
      0
    } else {
      (roc_area(sample$wide[kept], sample$d[kept], weights = w[kept]) - 0.5)^2 *
        prod(n) /
        (sum(n) + 1)
    }
  }
  found <- glance(weighted)
  kept <- (sample$wide >= found$threshold) == (found$part == "high")
  expect_equal(
    strength(kept),
    max(vapply(
      sample$wide,
      function(cut) max(strength(sample$wide >= cut), strength(sample$wide < cut)),
      0
    ))
  )
  expect_equal(found$rauc, roc_area(sample$wide[kept], sample$d[kept], weights = w[kept]))
  errors <- replicate(40, {
    found <- glance(rroc_fit(tds_fit(d ~ wide, draw()), n_perm = 0))
    kept <- (people$wide >= found$threshold) == (found$part == "high")
    c(
      found$share_kept - mean(kept),
      found$rauc_cv - 0.5 - abs(roc_area(d ~ wide, people[kept, ]) - 0.5)
    )
  })
  expect_lt(max(abs(rowMeans(errors))), 0.04)

  within <- rroc_fit(tds_fit(d ~ second, verified), n_perm = 0)
  expect_equal(
    glance(within)$auc,
    roc_area(verified$second, verified$d, strata = region(verified$y))
  )
  expect_match(printed(within), "beyond the regions of `y`")
  expect_identical(predict(within, verified), predict(within))
})

test_that("a plan draws from real data, in either direction, and finds the number to verify", {
  withr::local_seed(1)
  design <- tds_design(c(0.15, 0.85), c(300, 50, 50, 200), unit = "quantile")
  plan <- tidy(tds_plan(roc_fit(d ~ second, people), design, 500, fpr = NULL, margin = 0.03))[1, ]
  expect_equal(plan$truth, roc_area(d ~ second, people))
  expect_lt(abs(plan$bias), 0.005)
  larger <- tds_design(
    design$cutpoints,
    round(design$sizes * plan$n_needed / 600),
    unit = "quantile"
  )
  check <- tds_plan(
    roc_fit(d ~ second, people),
    larger,
    500,
    fpr = NULL,
    n_cohort = 5 * plan$n_needed
  )
  expect_equal(1.96 * check$se[1], 0.03, tolerance = 0.12)
  mirrored <- tds_design(design$cutpoints, c(300, 200, 50, 50), unit = "quantile")
  lower <- tds_plan(
    roc_fit(d ~ I(-second), people, direction = "lower"),
    mirrored,
    500,
    fpr = NULL,
    methods = c("robust", "sl")
  )
  expect_equal(lower$se[1], plan$se, tolerance = 0.12)
  expect_lt(max(abs(lower$bias)), 0.01)
  expect_equal(tds_plan(fit, design, 10, fpr = NULL)$truth[1], glance(fit)$auc)
  expect_equal(
    tds_design(n = 600, population = people$y)$cutpoints,
    unname(quantile(people$y, c(0.07, 0.93), type = 1)) + 0.05
  )
  expect_error(tds_design(n = 600, population = rep(0:1, c(99, 1))), "two of the quantiles")
})
