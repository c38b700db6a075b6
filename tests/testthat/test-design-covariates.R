patients <- sited()

test_that("the adjusted AUC is that of weighted residuals, and its error that of the jackknife", {
  fit <- roc_fit(y ~ shifted, patients, covariates = ~ age + site)
  weight <- abs(patients$y - fitted(glm(y ~ age + site, binomial, patients, epsilon = 1e-14)))
  weight <- weight * ave(weight, patients$y, FUN = function(own) 1 / mean(own))
  score <- qnorm((rank(patients$shifted) - 0.5) / 240)
  residual <- split(residuals(lm(score ~ age + site, patients, weights = weight)), patients$y)
  pairs <- outer(weight[patients$y == 1], weight[patients$y == 0])
  expect_equal(glance(fit)$auc, weighted.mean(outer(residual$`1`, residual$`0`, ">"), pairs))
  curve <- tidy(fit)
  area <- sum(diff(curve$fpr) * (curve$tpr[-1] + head(curve$tpr, -1)) / 2)
  expect_equal(sum(roc_area(fit, fpr = c(0, 0.3)), roc_area(fit, fpr = c(0.3, 1))), area)
  expect_lt(abs(area - glance(fit)$auc), 0.005)
  auc_of <- function(rows) roc_area(y ~ shifted, patients[rows, ], covariates = ~ age + site)
  expect_equal(glance(fit)$std.error, jackknife(auc_of, 1:240), tolerance = 0.1)
  expect_equal(
    glance(roc_fit(y ~ shifted, patients, covariates = ~age, strata = site)),
    glance(fit)
  )
  expect_equal(
    rroc_screen(y ~ shifted, patients, covariates = ~ age + site, n_perm = 0)$auc,
    glance(fit)$auc
  )
})

test_that("covariates can be factors, splines, gappy, a data frame or an experiment's columns", {
  gappy <- transform(patients, age = replace(age, 1:3, NA))
  screen <- function(...) tidy(withr::with_seed(1, rroc_screen(..., n_perm = 200)))[-1]
  hits <- screen(y ~ . - site, gappy, covariates = ~ splines::ns(age, 2) + sex)
  expect_setequal(hits$marker, c("spread", "shifted"))
  expect_identical(hits$n_dropped, c(3L, 3L))
  expect_error(screen(y ~ spread, gappy, covariates = ~age, na_rm = FALSE), "3 rows")

  expected <- screen(y ~ spread + shifted, patients, covariates = ~ age + sex)
  expect_identical(screen(patients[5:6], patients$y, covariates = patients[2:3]), expected)
  skip_if_not_installed("SummarizedExperiment")
  experiment <- SummarizedExperiment::SummarizedExperiment(
    list(unname(t(patients[5:6]))),
    colData = patients[1:4]
  )
  rownames(experiment) <- c("spread", "shifted")
  expect_identical(screen(y ~ ., experiment, covariates = ~ age + sex), expected)
})

test_that("neither row order nor a monotone transform changes an adjusted result", {
  fit <- function(data) {
    glance(withr::with_seed(1, rroc_fit(y ~ spread, data, covariates = ~ age + sex, n_perm = 500)))
  }
  expect_equal(fit(patients[order(patients$y), ]), fit(patients))
  expect_equal(fit(transform(patients, spread = log(spread))), fit(patients))
})

test_that("new patients are classified by their own covariates", {
  fit <- roc_fit(y ~ shifted, patients, covariates = ~ splines::ns(age, 2) + site)
  expect_identical(predict(fit, patients), predict(fit))
  new <- data.frame(shifted = 0.5, age = c(40, 80, NA), site = "B")
  expect_identical(as.character(predict(fit, new)), c("1", "0", NA))
  expect_error(predict(fit, new["shifted"]), "no column `age`")
  expect_error(predict(fit, 0.5), "columns of the design")
})

test_that("covariates that leave nothing to compare, and matched sets, are refused", {
  expect_error(
    roc_fit(y ~ shifted, transform(patients, age = age + 100 * y), covariates = ~age),
    "all but separate"
  )
  expect_error(
    roc_fit(case ~ induced, infert, strata = stratum, covariates = ~spontaneous),
    class = "rocrange_error_design"
  )
})
