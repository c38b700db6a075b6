skip_if_not_installed("MASS")
pima <- MASS::Pima.tr
clinical <- glm(type ~ age + bmi, binomial, pima)
full <- update(clinical, ~ . + glu)
seeded <- function(code) withr::with_seed(1, code)

test_that("a model's AUC is the mean of its folds', refitted by glm()", {
  fit <- seeded(roc_fit(full, n_repeats = 2))
  folds <- seeded(deal_folds(new_samples(pima$type == "Yes"), 5, 2))
  aucs <- vapply(
    held_out_rows(folds),
    function(rows) {
      brute_auc(predict(update(full, data = pima[-rows, ]), pima[rows, ]), pima$type[rows] == "Yes")
    },
    0
  )
  expect_equal(glance(fit)$auc, mean(aucs))
  expect_equal(glance(fit)$auc_apparent, brute_auc(fitted(full), pima$type == "Yes"))
  expect_equal(roc_area(fit), mean(aucs))
  expect_equal(mean(tidy(fit)$tpr), mean(aucs), tolerance = 0.02)
  expect_equal(c(confint(fit)), unlist(glance(fit)[c("conf.low", "conf.high")], use.names = FALSE))
  expect_match(printed(fit), "Positive class: Yes \\(68 samples\\).*apparent")
  expect_draws(autoplot(fit, threshold = TRUE))
  expect_draws(autoplot(c(fit, glucose = roc_fit(type ~ glu, pima, positive = "Yes"))))
})

test_that("a model with few distinct predictions is not biased by its folds", {
  older <- pima$age > 28
  fit <- seeded(roc_fit(glm(pima$type ~ older, binomial)))
  expect_equal(glance(fit)$auc, brute_auc(older, pima$type == "Yes"), tolerance = 0.01)
  expect_identical(glance(seeded(roc_fit(glm(type ~ 1, binomial, pima))))$auc, 0.5)
})

test_that("a model's cut-off is on its probability, for prediction and validation", {
  fit <- seeded(roc_fit(full))
  new <- MASS::Pima.te
  called <- predict(full, new, type = "response") >= 0.3
  expect_identical(predict(fit, new, threshold = 0.3) == "Yes", unname(called))
  expect_equal(roc_validate(fit, new, threshold = 0.3)$sensitivity, mean(called[new$type == "Yes"]))
  expect_equal(with(roc_cutoff(fit), tp + fn), 68)
  expect_identical(nrow(augment(fit, threshold = 0.3)), 200L)
  expect_error(roc_boot(fit), class = "rocrange_error_model")
  expect_error(predict(fit, new[1:2], threshold = 0.3), "cannot predict")
})

test_that("nested models get the likelihood-ratio test, on the rows that both have", {
  found <- seeded(roc_compare(clinical, full))
  expect_equal(found$p.value, anova(clinical, full, test = "Chisq")[2, 5])
  expect_equal(
    found$estimate,
    seeded(glance(roc_fit(full))$auc) - seeded(glance(roc_fit(clinical))$auc)
  )
  expect_identical(tidy(seeded(roc_compare(full, clinical))), tidy(found))
  gappy <- transform(pima, glu = replace(glu, 1:30, NA))
  found <- roc_compare(clinical, update(full, data = gappy))
  expect_equal(
    found$statistic,
    diff(-sapply(list(clinical, full), function(m) deviance(update(m, data = pima[-(1:30), ]))))
  )
  expect_match(printed(found), "Dropped 30 of 200")
  expect_identical(roc_compare(clinical, update(clinical, ~glu))$method, "cross-validation")
  expect_error(roc_compare(clinical, update(full, data = MASS::Pima.te)), "differ in their outcome")
  expect_error(roc_compare(full, full), "the same")
})

test_that("counts are samples, and repeated patients stay in one fold", {
  counted <- roc_fit(glm(cbind(ncases, ncontrols) ~ alcgp, binomial, esoph))
  expect_equal(
    unlist(glance(counted)[c("n_pos", "n_neg")], use.names = FALSE),
    unname(colSums(esoph[4:5]))
  )
  withr::local_seed(1)
  visits <- data.frame(id = 1:60, y = 0:1, noise(60, 12))[rep(1:60, 5), ]
  model <- glm(y ~ . - id, binomial, visits)
  expect_gt(glance(roc_fit(model))$auc, 0.65)
  expect_lt(glance(suppressMessages(roc_fit(model, subject = id)))$conf.low, 0.5)
})

test_that("a model that cannot be refitted, or that separates, says so", {
  expect_error(roc_fit(glm(glu ~ age, data = pima)), "family is gaussian")
  expect_error(roc_fit(lm(glu ~ age, pima)), "class <lm>")
  expect_error(roc_fit(update(full, model = FALSE)), "did not keep its data")
  expect_error(roc_fit(step(full, trace = 0)), "stepwise")
  expect_error(roc_fit(full, strata = age), "A model and `strata` cannot be combined")
  rare <- transform(pima, sign = type == "Yes" & glu > 185)
  expect_message(
    roc_fit(glm(type ~ age + sign, binomial, rare)),
    class = "rocrange_message_separation"
  )
  expect_no_message(roc_fit(full))
})

test_that("held-out predictions have the mean of their folds", {
  pima$part <- 1:5
  fit <- roc_fit(type ~ glu, pima, positive = "Yes", folds = part)
  each <- roc_fit(type ~ glu, pima, positive = "Yes", by = part)
  expect_equal(glance(fit)$auc, mean(glance(each)$auc))
  expect_identical(glance(fit, "mean")$auc, glance(fit)$auc)
  band <- tidy(fit)
  expect_true(all(band$conf.low <= band$tpr & band$tpr <= band$conf.high))
  expect_match(printed(fit), "5 folds, in 1 repeat")
  expect_match(autoplot(fit)$labels$caption, "mean of 5 folds")
  expect_draws(autoplot(fit))
  expect_error(tidy(each, "mean"), "`folds`")
})

test_that("repeats of a cross-validation add no patients", {
  once <- transform(pima, id = 1:200, part = 1:5, round = 1)
  again <- transform(once[rep(1:200, 4), ], round = rep(1:4, each = 200))
  fit_of <- function(data, ...) roc_fit(type ~ glu + bmi, data, positive = "Yes", folds = part, ...)
  single <- fit_of(once)
  repeated <- fit_of(again, repeats = round)
  same <- c("auc", "n_pos", "n_neg", "n_dropped")
  expect_equal(glance(repeated)[same], glance(single)[same])
  # The folds' spread rests on more of them, but never counts for less than twice their own
  # variance.
  each <- glance(roc_fit(type ~ glu + bmi, once, positive = "Yes", by = part))
  least <- sqrt(2 * tapply(each$std.error^2, each$marker, mean)[c("glu", "bmi")] / 5)
  expect_true(all(glance(repeated)$std.error >= least - 1e-12))
  expect_equal(tidy(roc_cutoff(repeated)), tidy(roc_cutoff(single)))
  expect_equal(roc_compare(repeated)$estimate, -diff(glance(single)$auc))
  expect_equal(seeded(roc_validate(repeated))$youden, seeded(roc_validate(single))$youden)
  expect_error(
    roc_fit(type ~ glu, again, positive = "Yes", folds = paste(part, round), subject = id),
    "give `repeats`"
  )
  expect_error(roc_fit(type ~ glu, again, positive = "Yes", repeats = round), "needs `folds`")
})

test_that("a model predicts as glm() does, from the new data alone", {
  sorted <- function(d) transform(d, stage = cut(age, c(0, 25, 40, 99)), name = paste0("P", glu))
  old <- sorted(pima)
  new <- sorted(MASS::Pima.te)
  others <- data.frame(bmi = 20:40, name = "P-OTHER")
  edge <- 30
  models <- list(
    glm(type ~ poly(glu, 2) + stage * bmi + offset(ped), binomial, old, offset = log(age)),
    glm(
      type ~ I(bmi - mean(others$bmi)) + I(age > edge),
      binomial("probit"),
      old,
      subset = npreg > 0
    ),
    glm(
      type ~ . - name,
      binomial,
      old[c("type", "name", "glu", "bp")][rep(1:200, 2), ] |> transform(name = 1:2)
    ),
    glm(type ~ splines::ns(glu, 3), binomial, transform(old, glu = replace(glu, 1:9, NA)))
  )
  for (model in models) {
    expected <- unname(predict(model, transform(new, name = 1), type = "response") >= 0.4)
    fit <- suppressMessages(roc_fit(model, n_repeats = 1))
    expect_length(grepRaw("P-OTHER|P1[0-9]{2}", serialize(fit, NULL)), 0)
    withr::with_environment(list2env(list(edge = 0)), {
      expect_identical(predict(fit, new[names(new) != "name"], threshold = 0.4) == "Yes", expected)
    })
  }
  bmi <- new$bmi
  expect_error(predict(roc_fit(full), new[names(new) != "bmi"], threshold = 0.5), "no column `bmi`")
  for (formula in c(type ~ I(glu > median(glu)), type ~ I(glu > 4 * mean(bmi)), type ~ old$glu)) {
    fit <- roc_fit(glm(formula, binomial, old), n_repeats = 1)
    expect_error(roc_validate(fit, new, threshold = 0.5), "one new sample at a time")
  }
})

test_that("two models are compared on the same patients or not at all", {
  withr::local_seed(1)
  draw <- function() data.frame(y = rep(0:1, each = 50), a = rnorm(100), b = rnorm(100))
  one <- draw()
  expect_error(
    roc_compare(glm(y ~ a, binomial, one), glm(y ~ b, binomial, draw())),
    "other patients"
  )
  expect_error(
    roc_compare(glm(y ~ a, binomial, one[1:2]), glm(y ~ b, binomial, one[-2])),
    "one data frame"
  )
  expect_s3_class(
    roc_compare(glm(y ~ a, binomial, one[1:2]), glm(y ~ b, binomial, one)),
    "roc_compare"
  )
})

test_that("a refit keeps its start, and other models are told what to do", {
  withr::local_seed(1)
  risks <- transform(data.frame(x = runif(300)), y = rbinom(300, 1, exp(-1.6 + 1.58 * x)))
  expect_error(glm(y ~ x, binomial("log"), risks), "starting values")
  model <- suppressWarnings(glm(y ~ x, binomial("log"), risks, start = c(-1, 0)))
  fit <- suppressMessages(roc_fit(model))
  expect_equal(glance(fit)$auc, brute_auc(risks$x, risks$y), tolerance = 0.02)
  for (analyse in list(roc_fit, roc_area, rroc_fit, function(x) roc_compare(full, x))) {
    expect_error(analyse(MASS::lda(type ~ glu, pima)), "<lda>.*`folds`")
  }
  expect_error(roc_fit(glm(y ~ ave(y, x > 0.5), binomial, risks)), "from the outcome")
})

test_that("a term sees new columns as it saw its own, and never the other new rows", {
  withr::local_seed(1)
  data <- data.frame(a = rnorm(200), b = rnorm(200), g = c("u", "v"), w = rep(0:1, each = 100))
  data$y <- rbinom(200, 1, plogis(data$a))
  data$both <- cbind(data$a, data$b)
  data$level <- factor(data$g)
  data$grade <- cut(data$a, c(-Inf, -0.5, 0.5, Inf), c("lo", "mid", "hi"), ordered_result = TRUE)
  fit_of <- function(formula) roc_fit(glm(formula, binomial, data), n_repeats = 1)
  for (formula in c(
    y ~ both,
    y ~ a + relevel(factor(g), "v"),
    y ~ poly(a, b, degree = 2),
    y ~ a + C(factor(g), sum),
    y ~ a + C(level, sum),
    y ~ a + factor(w, labels = c("no", "yes"))
  )) {
    expected <- unname(fitted(glm(formula, binomial, data)) >= 0.5)
    fit <- fit_of(formula)
    for (rows in list(1:200, 7)) {
      expect_no_warning(found <- predict(fit, data[rows, ], threshold = 0.5))
      expect_identical(found == "1", expected[rows], label = deparse1(formula))
    }
  }
  by_median <- fit_of(y ~ relevel(factor(a > median(a)), "TRUE"))
  expect_error(predict(by_median, data), "one new sample at a time")
  impute <- function(x) ifelse(is.na(x), mean(x, na.rm = TRUE), x)
  for (fit in list(fit_of(y ~ impute(a)), roc_fit(y ~ impute(a), data))) {
    expect_error(predict(fit, data.frame(a = c(3, NA))), "one new sample at a time")
  }
  expect_error(predict(fit_of(y ~ I(a > 0)), data.frame(a = c("100", "7"))), "`a` is text")
  graded <- roc_fit(y ~ as.integer(grade), data)
  new <- data.frame(grade = factor(c("lo", "mid", "hi")))
  expect_identical(as.character(predict(graded, new, threshold = 2.5)), c("0", "0", "1"))
  expect_error(predict(graded, data.frame(grade = "top")), "has not seen")

  counted <- fit_of(cbind(y, 1 - y) ~ a)
  expect_equal(roc_validate(counted, data)$auc, roc_area(data$a, data$y))
  expect_error(roc_validate(fit_of(cbind(y, w) ~ a), data), "count one sample")
})

test_that("a function in a term keeps the values that it uses, as they were", {
  withr::local_seed(1)
  data <- data.frame(a = rnorm(50), y = 0:1, name = paste0("SECRET", 1:50))
  settings <- list2env(list(sign = 1))
  centre <- function(x) settings$sign * (x - mean(data$a))
  for (fit in list(roc_fit(glm(y ~ centre(a), binomial, data)), roc_fit(y ~ centre(a), data))) {
    expect_length(grepRaw("SECRET", serialize(fit, NULL)), 0)
    before <- predict(fit, data, threshold = 0.5)
    settings$sign <- -settings$sign
    expect_identical(predict(fit, data, threshold = 0.5), before)
  }
})

test_that("new data keep the fit's units, time zone and coding of a status", {
  withr::local_seed(1)
  data <- data.frame(wait = as.difftime(rexp(100), units = "days"), y = 0:1, a = rnorm(100))
  data$at <- as.POSIXct("2020-01-01", tz = "UTC") + 3600 * (1:100)
  new <- transform(data, wait = `units<-`(wait, "hours"), at = `attr<-`(at, "tzone", "Asia/Tokyo"))
  for (fit in list(
    roc_fit(y ~ as.numeric(wait), data),
    roc_fit(y ~ as.numeric(format(at, "%H")), data),
    roc_fit(y ~ a, data, covariates = ~wait),
    roc_fit(glm(y ~ wait, binomial, data))
  )) {
    calls <- function(...) suppressMessages(predict(fit, ...))
    expect_identical(calls(new), calls())
  }
  expect_length(
    predict(roc_fit(glm(y ~ splines::ns(a, 2), binomial, data)), data[0, ], threshold = 0.5),
    0
  )

  skip_if_not_installed("survival")
  lung <- survival::lung
  fit <- roc_fit(Surv(time, status) ~ age, lung, horizon = 365)
  for (cohort in list(lung, transform(lung, status = status - 1))) {
    expect_equal(roc_validate(fit, cohort)$auc, glance(fit)$auc)
  }
  alive <- roc_validate(fit, subset(lung, status == 1))
  expect_identical(alive$tp + alive$fn, 0)
})
