skip_if_not_installed("survival")
flchain <- survival::flchain
partly <- withr::with_seed(
  1,
  transform(flchain, death = replace(death, kappa <= 2 & runif(7874) > 0.1, NA))
)
grid <- new.env()
sys.source(system.file("bench", "tds-verified-grid.R", package = "rocrange"), grid)

test_that("with cutpoints, a cohort's table is the verified with the cohort's counts", {
  fit <- tds_fit(death ~ kappa, partly, cutpoints = 2)
  verified <- partly[!is.na(partly$death), ]
  expect_equal(
    tds_auc(fit),
    tds_auc(tds_fit(death ~ kappa, verified, cutpoints = 2, cohort = partly))
  )
  weight <- ave(1 * !is.na(partly$death), partly$kappa > 2, FUN = function(v) 1 / mean(v))
  weighted <- suppressMessages(roc_area(death ~ kappa, partly, weights = weight))
  expect_equal(glance(fit)$auc, weighted)
  expect_identical(glance(fit)$n_dropped, 0L)
})

test_that("without them the fit finds the step, whatever the rows, the units or the direction", {
  fit <- tds_fit(death ~ kappa, partly)
  expect_lt(min(abs(fit$regions$cutpoints - 2)), 0.011)
  expect_equal(glance(fit)$auc, roc_area(death ~ kappa, flchain), tolerance = 0.05)
  expect_equal(roc_cutoff(fit, threshold = 2)$sensitivity, 0.3, tolerance = 0.15)
  expect_equal(glance(tds_fit(death ~ log(kappa), partly[7874:1, ]))[3:6], glance(fit)[3:6])
  expect_equal(glance(tds_fit(death ~ kappa, partly, direction = "lower"))$auc, 1 - glance(fit)$auc)
  expect_match(printed(fit), "Of 7,874 people, 1,[0-9]+ were verified.*depended only on `kappa`")
  expect_match(printed(roc_cutoff(fit)), "population's share of cases")
  expect_draws(autoplot(fit, "verified"))
  expect_false(any(grepl("theta", tidy(fit)$term)))
})

test_that("estimates are unbiased and intervals cover, also for a rare disease", {
  withr::local_seed(1)
  pbc <- with(survival::pbc, data.frame(y = bili, d = status == 2, age))
  for (rule in names(grid$verification_rules)) {
    found <- rowMeans(grid$verify_repeatedly(pbc, rule, 418, 250), na.rm = TRUE)
    expect_lt(max(abs(found[1:3])), 0.02, label = rule)
    expect_gt(min(found[4:6]), 0.9, label = rule)
  }
  covered <- replicate(150, {
    d <- transform(data.frame(ill = rbinom(5000, 1, 0.02)), x = rnorm(5000) + 1.8 * ill)
    fit <- tds_fit(ill ~ x, tds_sample(d, x, tds_design(0.9, c(200, 0, 300), unit = "quantile")))
    rows <- rbind(
      tds_auc(fit)[c("conf.low", "conf.high")],
      tds_roc(fit, 0.1)[c("conf.low", "conf.high")]
    )
    truth <- pnorm(c(1.8 / sqrt(2), 1.8 + qnorm(0.1)))
    rows$conf.low <= truth & truth <= rows$conf.high
  })
  expect_gt(min(rowMeans(covered)), 0.92)
})

test_that("a second marker is paired with the first, and the restricted analysis follows", {
  first <- tds_fit(death ~ kappa, partly)
  compared <- roc_compare(first, tds_fit(death ~ age, partly, sampled_on = kappa))
  truth <- roc_compare(death ~ kappa + age, flchain)$estimate
  expect_true(compared$conf.low < truth && truth < compared$conf.high)
  expect_match(compared$method, "^paired")
  expect_error(roc_compare(first, tds_fit(death ~ age, partly)), "same `sampled_on`")
  expect_equal(glance(rroc_fit(first, n_perm = 0))$auc, glance(first)$auc)
  by_age <- rroc_fit(tds_fit(death ~ kappa, partly, covariates = ~age), n_perm = 0)
  expect_match(printed(by_age), "adjusted for `age`")
  expect_false(anyNA(predict(by_age, flchain[1:50, ])))
})

test_that("a range in which nobody was verified is named, on the marker or on a covariate", {
  expect_error(
    tds_fit(death ~ kappa, transform(flchain, death = replace(death, kappa < 0.8, NA))),
    "from 0.01 to 0.79.*cannot be known"
  )
  men <- transform(partly, death = replace(death, sex == "F", NA))
  expect_error(tds_fit(death ~ kappa, men, covariates = ~sex), "`sexM` of 0")
  expect_error(tds_fit(death ~ kappa, flchain), "NA as the outcome")
})

test_that("missing outcomes that go with a marker stop every analysis, and random ones do not", {
  tails <- transform(flchain, death = replace(death, abs(rank(kappa) / 7874 - 0.5) < 0.2, NA))
  for (call in alist(
    roc_fit(death ~ kappa, partly),
    roc_area(partly$kappa, partly$death),
    roc_compare(death ~ kappa + age, tails),
    rroc_screen(death ~ kappa + age, partly),
    roc_validate(roc_fit(death ~ kappa, flchain), partly)
  )) {
    expect_error(
      eval(call),
      "goes with `.*kappa`.*tds_fit.*remove",
      class = "rocrange_error_verification"
    )
  }
  withr::local_seed(1)
  id <- rep(1:40, each = 5)
  alarms <- replicate(400, {
    y <- replace(id %% 2, id %in% sample(40, sample(8, 1)), NA)
    x <- cbind(noise(40, 5), noise(40, 5) > 1.5)[id, ]
    inherits(try(suppressMessages(roc_area(x, y, subject = id)), silent = TRUE), "try-error")
  })
  expect_lte(sum(alarms), 1)
})

test_that("a drawn sample keeps its design when results are attached", {
  skip_if_not_installed("dplyr")
  withr::local_seed(1)
  people <- transform(flchain[c("kappa", "death")], id = seq_along(kappa))
  drawn <- tds_sample(
    people[c("id", "kappa")],
    kappa,
    tds_design(0.85, c(300, 0, 300), unit = "quantile")
  )
  results <- people[c("id", "death")]
  tables <- list(
    cbind(drawn, death = people$death[drawn$id]),
    merge(drawn, results),
    dplyr::right_join(results, drawn, by = "id"),
    transform(drawn, death = people$death[id]),
    merge(drawn, results, all.y = TRUE)
  )
  for (table in tables) {
    expect_error(roc_fit(death ~ kappa, table), "tds_fit")
    expect_equal(
      tds_auc(tds_fit(death ~ kappa, table)),
      tds_auc(tds_fit(death ~ kappa, tables[[1]]))
    )
  }
  expect_length(tds_fit(death ~ kappa, tables[[2]])$data$cohort_counts, 2)
  expect_no_error(roc_fit(death ~ kappa, subset(tables[[2]], component == 0)))
})

test_that("a plan gives each region's cases, and its advice beats the design that it was given", {
  withr::local_seed(1)
  model <- tds_model(prevalence = 0.05)
  design <- tds_design(c(0.5, 0.9), c(100, 150, 0, 150), unit = "quantile", population = model)
  plan <- tds_plan(model, design, 600, fpr = NULL, n_cohort = 5000)
  regions <- tidy(plan, "regions")
  cases <- replicate(
    200,
    with(tds_simulate(model, design), tabulate(region_of(y, design$cutpoints)[d == 1], 3))
  )
  expect_equal(regions$n_cases, rowMeans(cases), tolerance = 0.06)
  advised <- tds_design(design$cutpoints, c(regions$best_random[1], regions$best_extra))
  expect_identical(sum(advised$sizes), 400L)
  expect_lt(tds_plan(model, advised, 600, fpr = NULL, n_cohort = 5000)$se[1], plan$se[1])
  expect_match(printed(plan), "expected cases.*smallest error")
})

test_that("what the weights cannot allow for is named", {
  withr::local_seed(1)
  people <- transform(data.frame(ill = rbinom(3000, 1, 0.2)), y = rnorm(3000, ill), age = 1:3000)
  people <- transform(people, sym = rbinom(3000, 1, 0.15 + ill / 2), site = letters[age %% 4 + 1])
  verify <- function(chance) transform(people, d = replace(ill, runif(3000) > chance, NA))
  either <- people$y > 1 | people$sym == 1
  high <- ifelse(people$y > 1, 0.9, 0.2)
  expect_error(tds_fit(d ~ y, verify(either), ~sym), "Nobody with.*`sym` of 0.*cannot be known")
  expect_error(tds_fit(d ~ y, verify(high * (people$site != "a")), ~site), "Nobody with.*`siteb`")
  expect_error(tds_fit(d ~ y, verify(0.1 + 0.8 * either), ~sym, 1), "still goes with `sym`")
  expect_error(tds_fit(d ~ y, verify(high), cutpoints = 0), "still goes with `y`")
  expect_error(tds_fit(d ~ y, verify(people$y > 1), cutpoints = 1), "Nobody in region 1")
  cohort <- verify(high)
  lacking <- transform(cohort, age = replace(age, is.na(d) & age > 900, NA))
  expect_error(tds_fit(d ~ y, lacking, ~age), "Whether `age` is known")
  at_random <- transform(cohort, age = replace(age, 1:900, NA))
  expect_equal(
    tds_auc(suppressMessages(tds_fit(d ~ y, at_random, ~age))),
    tds_auc(tds_fit(d ~ y, cohort[-(1:900), ], ~age))
  )
  sorted <- tds_fit(d ~ age, cohort[3000:1, ], sampled_on = y)
  expect_error(roc_compare(tds_fit(d ~ y, cohort), sorted), "rows' order")
  mixed <- transform(cohort, d = replace(d, which(is.na(d))[1:500], 9))
  expect_error(tds_fit(d ~ y, mixed, positive = 1, negative = 0), "500 rows. Were they verified")
  expect_error(roc_fit(glm(d ~ y + age, binomial, cohort)), "goes with `y`")
  expect_error(tds_fit(d ~ y, transform(cohort, component = "serum")), "component = NULL")
  expect_identical(
    tds_auc(tds_fit(d ~ y, transform(cohort, component = "serum"), component = NULL)),
    tds_auc(tds_fit(d ~ y, cohort))
  )
  cohort$grade <- cut(cohort$y, c(-Inf, 0, 1, 2, Inf), letters[1:4], ordered_result = TRUE)
  graded <- tds_fit(d ~ grade, cohort)
  expect_equal(tds_auc(graded)$estimate, tds_auc(tds_fit(d ~ as.integer(grade), cohort))$estimate)
  expect_match(roc_cutoff(graded)$rule, ">= [b-d]")
})
