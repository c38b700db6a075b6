skip_if_not_installed("survival")
pbc <- transform(survival::pbc, died = as.numeric(status == 2))

test_that("time-dependent AUCs, their errors and their differences are riskRegression's", {
  skip_if_not_installed("riskRegression")
  horizons <- c(365, 1826, 3000)
  formula <- Surv(time, died) ~ 1
  environment(formula) <- asNamespace("riskRegression")
  peer <- riskRegression::Score(
    as.list(pbc[c("bili", "age")]),
    formula,
    pbc,
    times = horizons,
    metrics = "auc",
    null.model = FALSE
  )$AUC
  fit <- roc_fit(Surv(time, died) ~ bili + age, pbc, horizon = horizons, censoring = "independent")
  ours <- glance(fit)[c(1, 3, 5, 2, 4, 6), ]
  expect_equal(ours$auc, peer$score$AUC)
  expect_equal(ours$std.error, peer$score$se, tolerance = 1e-4)
  expect_equal(roc_compare(fit)$std.error, peer$contrasts$se, tolerance = 1e-4)
})

test_that("with competing events and strata, weights and error are as defined", {
  trial <- pbc[1:150, ]
  auc_of <- function(rows) {
    d <- trial[rows, ]
    # Censoring is moved a little later, since events come first.
    weight <- unsplit(
      lapply(split(d, d$sex), function(d) {
        km <- survival::survfit(survival::Surv(d$time + (d$status == 0) / 2, d$status == 0) ~ 1)
        (d$status > 0 | d$time > 3000) /
          stats::stepfun(km$time, c(1, km$surv))(pmin(d$time, 3000.7))
      }),
      d$sex
    )
    is_case <- d$status == 2 & d$time <= 3000
    sizes <- stats::ave(weight, d$sex, FUN = length)
    pairs <- outer((weight / (sizes + 1))[is_case], weight[!is_case]) *
      outer(d$sex[is_case], d$sex[!is_case], "==")
    stats::weighted.mean(sign(outer(d$bili[is_case], d$bili[!is_case], "-")) / 2 + 0.5, pairs)
  }
  fit <- roc_fit(
    Surv(time, factor(status)) ~ bili,
    trial,
    positive = 2,
    horizon = 3000,
    censoring = "independent",
    strata = sex
  )
  expect_equal(glance(fit)$auc, auc_of(TRUE))
  expect_equal(glance(fit)$std.error, jackknife(auc_of, 1:150), tolerance = 0.03)
})

test_that("the date of enrolment is no marker once censoring is allowed for", {
  withr::local_seed(1)
  study <- function() {
    enrolled <- runif(1000, 0, 8)
    lifetime <- rexp(1000, 0.15)
    time <- pmin(lifetime, 10 - enrolled)
    data.frame(enrolled, time, died = lifetime == time, drifting = enrolled + rnorm(1000, sd = 3))
  }
  found <- replicate(60, {
    one <- study()
    expect_no_warning(
      drifting <- rroc_screen(
        Surv(time, died) ~ drifting,
        one,
        horizon = 4,
        strata = floor(2 * enrolled),
        n_perm = 99
      )
    )
    c(
      naive = roc_area(died ~ enrolled, one),
      auc = roc_area(Surv(time, died) ~ enrolled, one, horizon = 4),
      drifting = drifting$auc,
      rejects = drifting$p.value <= 0.05
    )
  })
  expect_lt(max(found["naive", ]), 0.45)
  expect_lt(max(abs(rowMeans(found[c("auc", "drifting"), ]) - 0.5)), 0.02)
  expect_lt(mean(found["rejects", ]), 0.12)
})

test_that("the tests agree with a Cox model that later patients of the trial lived longer", {
  trial <- transform(pbc[1:312, ], early = died & time <= 2500)
  cox <- stats::coef(summary(survival::coxph(survival::Surv(pmin(time, 2500), early) ~ id, trial)))
  fit_of <- function(data) {
    rroc_fit(Surv(time, died) ~ id, data, horizon = 2500, n_perm = 0)
  }
  candidates <- tidy(fit_of(trial))
  expect_lt(cox[, "z"], -2)
  expect_equal(candidates$rzauc[1], cox[, "z"], tolerance = 0.15)
  expect_equal(tidy(fit_of(trial[order(trial$bili), ])), candidates)
})

test_that("a range whose controls are all stand-ins is no rule", {
  # From the lowest value up: a mixture, cases, those censored late, and cases again.
  study <- data.frame(x = 1:90, time = c(rep(c(9, 1), 15), rep(c(1, 4.9, 1), c(20, 20, 20))))
  study$died <- study$time == 1
  fit <- rroc_fit(
    Surv(time, died) ~ x,
    study,
    horizon = 5,
    censoring = "independent",
    min_kept = 30
  )
  expect_identical(glance(fit)$n_kept, 20L)
  expect_false(glance(fit)$restrict)
  expect_match(printed(fit), "no case and control to compare")
  expect_false(anyNA(predict(fit, study)))
  expect_true(subset(tidy(fit), part == "high" & threshold == glance(fit)$threshold)$eligible)
})

test_that("a marker that no known control has gets no test, and stand-ins are not counted", {
  trial <- transform(
    pbc,
    early = ifelse(time <= 1826, bili, NA),
    spared = ifelse(died & time <= 1826, NA, bili)
  )
  hits <- rroc_screen(Surv(time, died) ~ early + spared, trial, horizon = 1826, n_perm = 99)
  expect_true(all(is.na(tidy(hits)[c("p.value", "auc", "rzauc", "fwer")])))
  expect_equal(hits$n_neg, c(0, sum(pbc$time > 1826)))
  expect_error(roc_fit(Surv(time, died) ~ early, trial, horizon = 1826), "both classes are needed")
  expect_match(hits$note, "both classes are needed")
})

test_that("a censored subject in several strata cannot be relabelled", {
  visits <- transform(pbc[c(1:312, 5), ], site = c(id[-313] %% 2, 0))
  expect_error(
    rroc_fit(Surv(time, died) ~ bili, visits, horizon = 1826, strata = site, subject = id),
    "several strata"
  )
})

test_that("a cut-off's prevalence is the Kaplan-Meier risk, and a new cohort is weighted too", {
  fit <- roc_fit(
    survival::Surv(pbc$time, pbc$died) ~ bili,
    pbc,
    horizon = 2500,
    censoring = "independent"
  )
  km <- summary(survival::survfit(survival::Surv(time, died) ~ 1, pbc), times = 2500)
  expect_equal(roc_cutoff(fit)$prevalence, 1 - km$surv)
  expect_match(
    printed(fit),
    sprintf("make up for %s samples", sum(pbc$died == 0 & pbc$time <= 2500))
  )

  locked <- rroc_fit(Surv(time, died) ~ bili, pbc[1:312, ], horizon = 1500, n_perm = 0)
  expect_equal(
    rroc_validate(locked, pbc[313:418, ])$rauc[2],
    roc_area(Surv(time, died) ~ bili, pbc[313:418, ], horizon = 1500)
  )
  resampled <- withr::with_seed(1, rroc_validate(locked, n_repeats = 2, n_boot = 20))
  expect_equal(resampled$rauc[2], glance(locked)$auc, tolerance = 0.03)
})

test_that("several horizons give one table and a plot over time", {
  fit <- roc_fit(Surv(time, died) ~ bili + protime, pbc, horizon = c(2000, 1000))
  expect_identical(glance(fit)$horizon, c(1000, 1000, 2000, 2000))
  plot <- autoplot(fit, "time")
  expect_equal(layers_of(plot, "GeomPoint")[[1]]$y, glance(fit)$auc)
  expect_draws(plot)
  expect_error(predict(fit, pbc, marker = "bili"), "one horizon")
  expect_error(roc_compare(fit, between = "groups"), "horizons share")
})

test_that("a censored outcome that cannot be read says what it needs", {
  expect_error(roc_fit(Surv(time, died) ~ bili, pbc), "horizon = 1100")
  expect_error(roc_fit(died ~ bili, pbc, horizon = 100), "censored outcome")
  expect_error(roc_fit(Surv(time, died) ~ bili, pbc, horizon = 5), "between 41 and 4795")
  expect_error(roc_fit(Surv(time, died) ~ bili, pbc, horizon = 5000), "Nobody is followed")
  expect_error(
    roc_fit(Surv(time, status) ~ bili, pbc, horizon = 1000),
    class = "rocrange_error_outcome"
  )
  expect_error(roc_fit(Surv(time, factor(status)) ~ bili, pbc, horizon = 1000), "positive = \"2\"")
  expect_error(roc_fit(Surv(time, time + 1, died) ~ bili, pbc, horizon = 1000), "right-censored")
})

test_that("a marker that tells nothing shares the lost as Aalen and Johansen do", {
  fit <- suppressMessages(roc_fit(
    Surv(time, factor(status)) ~ I(0 * age),
    pbc,
    positive = 2,
    horizon = 3000
  ))
  states <- summary(survival::survfit(survival::Surv(time, factor(status)) ~ 1, pbc), times = 3000)
  expect_equal(suppressMessages(roc_cutoff(fit, threshold = 0))$prevalence, states$pstate[3])
})

test_that("where censoring goes with the marker, the AUC is that of the full follow-up", {
  withr::local_seed(1)
  ends <- list(
    drift = function(x) 1 + 7 * pnorm(rnorm(length(x), -x)),
    sick = function(x) rexp(length(x), 0.12 * exp(x)),
    well = function(x) rexp(length(x), 0.12 * exp(-x))
  )
  # The last risk rises at both ends, which no Cox model of the marker follows.
  risks <- list(drift = function(x) 0 * x, sick = identity, well = identity, sick = function(x) {
    x^2 / 2 - 0.5
  })
  for (k in seq_along(risks)) {
    found <- replicate(300, {
      x <- rnorm(300)
      event <- rexp(300, 0.15 * exp(risks[[k]](x)))
      end <- ends[[names(risks)[k]]](x)
      fit <- glance(roc_fit(x, survival::Surv(pmin(event, end), event <= end), horizon = 5))
      c(unlist(fit[c("auc", "conf.low", "conf.high")]), full = roc_area(x, event <= 5))
    })
    truth <- mean(found["full", ])
    expect_lt(abs(mean(found["auc", ]) - truth), 0.02)
    expect_gt(mean(found["conf.low", ] < truth & truth < found["conf.high", ]), 0.9)
  }
})

test_that("the standard error of a conditional AUC is the jackknife's", {
  trial <- pbc[1:200, ]
  auc_of <- function(rows) roc_area(Surv(time, died) ~ bili, trial[rows, ], horizon = 3500)
  fit <- glance(roc_fit(Surv(time, died) ~ bili, trial, horizon = 3500))
  expect_equal(fit$std.error / jackknife(auc_of, 1:200), 1, tolerance = 0.08)
})

test_that("someone last seen at the horizon is a control, also after a change of units", {
  withr::local_seed(1)
  study <- transform(data.frame(x = rnorm(200)), event = rexp(200, exp(x) / 60))
  columns <- c("auc", "conf.low", "p.value", "n_neg")
  expected <- glance(roc_fit(event <= 28 ~ x, study))[columns]
  expect_equal(
    glance(roc_fit(Surv(pmin(event, 28), event <= 28) ~ x, study, horizon = 28))[columns],
    expected
  )
  years <- roc_fit(
    Surv(pmin(event, 28) / 7 / 52.1775 * (1 - 1e-15), event <= 28) ~ x,
    study,
    horizon = 4 / 52.1775
  )
  expect_equal(glance(years)[columns], expected)
})

test_that("a status that is a factor needs its event, and new data are read by its names", {
  trial <- transform(pbc, vital = factor(ifelse(died == 1, "DECEASED", "LIVING")))
  expect_error(roc_fit(Surv(time, vital) ~ bili, trial, horizon = 1826), "DECEASED.*LIVING")
  expect_error(
    roc_fit(Surv(time, paste(vital)) ~ bili, trial, horizon = 1826),
    "factor\\(status\\)"
  )
  fit <- roc_fit(Surv(time, vital) ~ bili, trial, horizon = 1826, positive = "DECEASED")
  plain <- roc_fit(Surv(time, died) ~ bili, trial, horizon = 1826)
  expect_equal(glance(fit), glance(plain))
  expect_equal(
    glance(roc_fit(Surv(time, factor(died, 1:0)) ~ bili, trial, horizon = 1826)),
    glance(plain)
  )
  expect_match(printed(fit), 'The event is "DECEASED", and "LIVING" is censored')
  turned <- transform(trial, vital = relevel(vital, "LIVING"))
  expect_equal(roc_validate(fit, turned)$tp, roc_validate(plain, trial)$tp)
})

test_that("negative times and a status of 0, 1 and 2 are refused in every spelling", {
  made <- suppressWarnings(survival::Surv(pbc$time, pbc$status))
  early <- transform(pbc, time = time - 100)
  for (call in alist(
    roc_fit(pbc$bili, survival::Surv(pbc$time, pbc$status), horizon = 1826),
    roc_area(pbc$bili, made, horizon = 1826),
    rroc_screen(made ~ bili, pbc, horizon = 1826),
    roc_validate(
      roc_fit(Surv(time, died) ~ bili, pbc, horizon = 1826),
      transform(pbc, died = status)
    )
  )) {
    expect_error(eval(call), "must be 0/1")
  }
  expect_error(roc_fit(Surv(time, died) ~ bili, early, horizon = 1826), "negative time")
  expect_error(
    roc_area(early$bili, with(early, survival::Surv(time, died)), horizon = 1826),
    "negative time"
  )
  gappy <- transform(pbc, died = replace(died, 1:100, NA))
  expect_identical(glance(roc_fit(Surv(time, died) ~ bili, gappy, horizon = 1826))$n_dropped, 100L)
})

test_that("patients censored at one time are treated alike, whatever their rows", {
  trial <- transform(pbc, years = ceiling(time / 365.25))
  for (covariates in list(NULL, ~sex, ~ age + sex)) {
    screen <- function(rows) {
      hits <- withr::with_seed(
        1,
        rroc_screen(
          Surv(years, died) ~ trig + chol + age,
          trial[rows, ],
          horizon = 10,
          covariates = covariates,
          n_perm = 2000
        )
      )
      tidy(hits)[order(hits$marker), c("auc", "rzauc", "threshold", "rauc", "p.value")]
    }
    before <- screen(TRUE)
    after <- screen(withr::with_seed(2, sample(nrow(trial))))
    expect_equal(after[1:4], before[1:4])
    expect_lt(max(abs(after$p.value - before$p.value)), 4 * sqrt(2 * 0.25 / 2000))
  }
})

test_that("few events keep the level where high values are followed briefly", {
  withr::local_seed(1)
  p <- replicate(1000, {
    x <- rnorm(200)
    event <- rexp(200, 0.1)
    end <- rexp(200, 0.7 * exp(2 * x))
    glance(suppressWarnings(roc_fit(
      x,
      survival::Surv(pmin(event, end), event <= end),
      horizon = 1
    )))$p.value
  })
  expect_lt(mean(p <= 0.05), 0.07)
  expect_lt(mean(p <= 0.001), 0.004)
})

test_that("a tied marker whose other values are censored early keeps its level", {
  withr::local_seed(1)
  rejected <- replicate(150, {
    late <- rnorm(50)
    event <- runif(50) + 9 * (runif(50) < 0.58)
    end <- 2.5 * pnorm(-late)
    x <- pmax(0.8 * noise(50, 20) + 0.6 * late - 0.85, 0)
    fit <- suppressMessages(roc_fit(x, survival::Surv(pmin(event, end), event <= end), horizon = 1))
    mean(glance(fit)$p.value < 0.05, na.rm = TRUE)
  })
  expect_lt(mean(rejected), 0.095)
})
