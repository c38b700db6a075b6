patients <- sited()

test_that("the adjusted AUC is that of weighted residuals, and its error that of the jackknife", {
  fit <- roc_fit(y ~ shifted, patients, covariates = ~ age + site)
  age <- cells_of(fit)[[1]]$samples$covariates[, 1]
  expect_lt(max(abs(age - qnorm((rank(patients$age) - 0.5) / 240))), 0.15)
  terms <- model.matrix(
    ~ splines::ns(age, knots = quantile(unique(age), 1:2 / 3)) + age * patients$site
  )
  terms <- terms[, !colnames(terms) %in% c("(Intercept)", "age")]
  weight <- abs(patients$y - fitted(glm(y ~ terms, binomial, patients, epsilon = 1e-14)))
  weight <- weight * ave(weight, patients$y, FUN = function(own) 1 / mean(own))
  score <- qnorm((rank(patients$shifted) - 0.5) / 240)
  residual <- split(residuals(lm(score ~ terms, weights = weight)), patients$y)
  pairs <- outer(weight[patients$y == 1], weight[patients$y == 0])
  expect_equal(glance(fit)$auc, weighted.mean(outer(residual$`1`, residual$`0`, ">"), pairs))
  curve <- tidy(fit)
  area <- sum(diff(curve$fpr) * (curve$tpr[-1] + head(curve$tpr, -1)) / 2)
  expect_equal(sum(roc_area(fit, fpr = c(0, 0.3)), roc_area(fit, fpr = c(0.3, 1))), area)
  expect_lt(abs(area - glance(fit)$auc), 0.005)
  auc_of <- function(rows) roc_area(y ~ shifted, patients[rows, ], covariates = ~ age + site)
  expect_equal(glance(fit)$std.error, jackknife(auc_of, 1:240), tolerance = 0.1)
  expect_equal(
    roc_area(y ~ shifted, patients, covariates = ~ I(age), strata = site),
    roc_area(y ~ shifted, patients, covariates = ~ I(age) + site)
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

test_that("tied markers of age alone give no hits where cases have a narrower range of ages", {
  withr::local_seed(1)
  levels <- replicate(12, {
    y <- rep(0:1, each = 100)
    age <- ifelse(y == 1, rnorm(200, 60, 7), runif(200, 25, 85))
    x <- matrix(rbinom(200 * 100, 1, plogis((age - 55) / 15)), 200)
    c(
      mean(rroc_screen(x, y, covariates = ~age, n_perm = 199)$p.value <= 0.05),
      mean(glance(roc_fit(x, y, covariates = ~age))$p.value <= 0.05)
    )
  })
  expect_lt(max(rowMeans(levels)), 0.075)
})

test_that("genes of depth alone give no hits, in any order of the cells", {
  withr::local_seed(1)
  donor <- rep(1:20, each = 50)
  cells <- function() {
    depth <- 0.3 * donor %% 2 + rnorm(20, 0, 0.2)[donor] + rnorm(1000, 0, 0.5)
    data.frame(
      donor,
      depth,
      y = donor %% 2,
      matrix(rpois(1000 * 50, exp(depth - 1 + 0.2 * noise(20, 50)[donor, ])), 1000)
    )
  }
  screen <- function(d, ...) rroc_screen(y ~ ., d, subject = donor, covariates = ~depth, ...)
  expect_lt(mean(replicate(10, screen(cells(), n_perm = 199)$p.value) <= 0.05), 0.08)
  one <- cells()
  z <- function(d) with(screen(d, n_perm = 0), rzauc[order(marker)])
  expect_equal(z(one[sample(1000), ]), z(one))
})

test_that("a binary marker's adjusted AUC is the one at equal covariates", {
  withr::local_seed(1)
  age <- rnorm(20000)
  y <- rbinom(20000, 1, plogis(age))
  gain <- pnorm(age + 0.5) - pnorm(age - 1)
  x <- rnorm(20000) + age + 1.5 * y > 1
  expect_equal(
    roc_area(x, y, covariates = ~age),
    0.5 + weighted.mean(gain, dlogis(age)) / 2,
    tolerance = 0.012
  )
})

test_that("many covariates in a small study keep the level, or are refused", {
  withr::local_seed(1)
  y <- rep(0:1, 25)
  found <- replicate(150, {
    hits <- tryCatch(
      rroc_screen(noise(50, 20), y, covariates = as.data.frame(noise(50, 10)), n_perm = 199),
      rocrange_error_overlap = function(e) list(p.value = NA, fwer = NA)
    )
    c(mean(hits$p.value <= 0.05), min(hits$fwer) <= 0.05)
  })
  expect_lt(mean(is.na(found)), 0.1)
  expect_lt(mean(found[1, ], na.rm = TRUE), 0.06)
  expect_lt(mean(found[2, ], na.rm = TRUE), 0.085)
  expect_error(roc_fit(rnorm(50), y, covariates = as.data.frame(noise(50, 15))), "Keep at most 12")
})

test_that("the coding of the covariates changes nothing, and I() keeps a term straight", {
  few <- patients[1:70, ]
  area <- function(covariates, data = few) roc_area(y ~ shifted, data, covariates = covariates)
  recoded <- transform(few, age = 1e4 - 12 * age, site = factor(site, rev(unique(site))))
  expect_equal(area(~ site + age, recoded), area(~ age + site))
  expect_identical(
    ncol(cells_of(roc_fit(y ~ shifted, few, covariates = ~ I(age)))[[1]]$samples$covariates),
    1L
  )
})

test_that("too many levels are refused before the matrix is built, and poly() takes gaps", {
  n <- 50000
  many <- data.frame(
    x = seq_len(n) %% 7,
    y = 0:1,
    age = seq_len(n) %% 50,
    id = paste0("P", seq_len(n))
  )
  expect_error(
    roc_fit(y ~ x, many, covariates = ~ age + id),
    "`id` alone has 49,999",
    class = "rocrange_error_limit"
  )
  gappy <- transform(patients, age = replace(age, 1:9, NA))
  fit <- roc_fit(y ~ shifted, gappy, covariates = ~ poly(age, 2))
  expect_equal(glance(fit)$auc, roc_area(y ~ shifted, gappy[-(1:9), ], covariates = ~ poly(age, 2)))
  expect_identical(is.na(predict(fit, gappy)), is.na(gappy$age))
})

test_that("a skewed covariate adjusts as its logarithm does, and a repeated one adds nothing", {
  withr::local_seed(1)
  study <- transform(
    data.frame(a = rnorm(4000)),
    y = rbinom(4000, 1, plogis(1.2 * a)),
    crp = exp(2 * a)
  )
  x <- study$a + noise(4000, 300) / 2
  rows <- glance(roc_fit(x, study$y, covariates = study["crp"]))
  expect_lt(abs(mean(rows$auc) - 0.5), 0.005)
  expect_lt(mean(rows$p.value <= 0.05), 0.09)
  area <- function(covariates) roc_area(y ~ shifted, patients, covariates = covariates)
  expect_equal(area(~ age + log(age)), area(~age), tolerance = 0.005)
  expect_equal(area(~ age + sqrt((12 * age)^2)), area(~age))
})
