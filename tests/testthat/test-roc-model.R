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
  expect_error(roc_fit(full, strata = age), "takes no `strata`")
  rare <- transform(pima, sign = type == "Yes" & glu > 185)
  expect_message(
    roc_fit(glm(type ~ age + sign, binomial, rare)),
    class = "rocrange_message_separation"
  )
  expect_no_message(roc_fit(full))
})

test_that("held-out predictions by fold have a mean curve", {
  pima$fold <- paste0("Fold", 1:5)
  fit <- roc_fit(type ~ glu, pima, positive = "Yes", by = fold)
  expect_equal(glance(fit, "mean")$auc, mean(glance(fit)$auc))
  band <- tidy(fit, "mean")
  expect_true(all(band$conf.low <= band$tpr & band$tpr <= band$conf.high))
  expect_match(printed(fit), "mean AUC of glu")
  expect_match(autoplot(fit)$labels$caption, "mean of 5 folds")
  expect_draws(autoplot(fit))
  expect_error(tidy(fit$fits[[1]], "mean"), "by = fold")
})
