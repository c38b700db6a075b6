# Simulated: `up` and `down` are shifted, `both` is wider in cases, and `copy` repeats `up`.
panel_study <- function(n, seed, n_noise = 20) {
  withr::with_seed(seed, {
    y <- rep(0:1, n / 2)
    study <- data.frame(y, up = rnorm(n, y), down = rnorm(n, -y), both = rnorm(n, 0, 1 + 2 * y))
    cbind(study, copy = exp(study$up + rnorm(n, 0, 0.2)), noise = noise(n, n_noise))
  })
}
study <- panel_study(300, 1)
later <- panel_study(2000, 2)
panel <- withr::with_seed(1, rroc_panel(y ~ ., study))

test_that("a panel takes the real markers once each, with their directions", {
  rows <- tidy(panel)
  expect_equal(sum(c("up", "copy") %in% rows$marker), 1)
  directions <- rlang::set_names(rows$direction, sub("copy", "up", rows$marker))
  expect_equal(
    directions[c("up", "down", "both")],
    c(up = "higher", down = "lower", both = "outside")
  )
  expect_equal(rows$picked[rows$marker %in% c("down", "both")], c(1, 1))
  best <- with(later, up - down + dnorm(both, 0, 3, TRUE) - dnorm(both, log = TRUE))
  expect_gt(
    roc_area(predict(panel, later, type = "prob"), later$y),
    roc_area(best, later$y) - 0.025
  )
  expect_equal(
    tidy(panel, "size")$auc[c(1, 8)],
    unlist(glance(panel)[c("auc_single", "auc")]),
    ignore_attr = TRUE
  )
  expect_equal(nrow(tidy(rroc_panel(y ~ ., study, size = 2))), 2)
})

test_that("hundreds of copies of the best marker do not crowd out the others", {
  copies <- 2 * study$y + study$noise.1 + withr::with_seed(3, noise(300, 400)) / 5
  picked <- tidy(rroc_panel(cbind(copies, down = study$down), study$y, n_repeats = 1))$marker
  expect_equal(length(picked), 2)
  expect_true("down" %in% picked)
})

test_that("noise gets an AUC of one half, since each fold picks again", {
  withr::local_seed(1)
  rows <- lapply(1:30, function(i) glance(rroc_panel(noise(60, 500), rep(0:1, 30), n_repeats = 1)))
  rows <- vctrs::vec_rbind(!!!rows)
  expect_lt(abs(mean(rows$auc) - 0.5), 0.06)
  expect_lte(sum(rows$conf.low > 0.5), 2)
})

test_that("the printed table gives the risks by hand", {
  aged <- transform(
    study,
    age = round(50 + 9 * noise.1 + 4 * y),
    ward = ordered(noise.2 > 0, labels = c("A", "B"))
  )
  fit <- rroc_panel(y ~ up + down + both, aged, covariates = ~ age + ward, n_repeats = 1)
  table <- format(fit, digits = 6)
  new <- transform(later[1:200, ], age = 40:79, ward = c("A", "B"), down = replace(down, 1:5, NA))
  by_hand <- function(patient) {
    holds <- function(term, text) {
      x <- patient[[term]]
      rule <- sub("^([<>])", "x \\1", sub("^(\\S+) to <", "x >= \\1 & x <", text))
      if (text == "missing") is.na(x) else isTRUE(eval(str2lang(rule)))
    }
    steps <- table[table$Term %in% tidy(fit)$marker, ]
    of_age <- table[table$Term == "age", ]
    excess <- pmax(0, patient$age - as.numeric(sub(".* ", "", of_age$Value[-1])))
    is_own <- table$Term == "Constant" | (table$Term == "ward" & table$Value == patient$ward)
    points <- c(table$Points[is_own], steps$Points[mapply(holds, steps$Term, steps$Value)])
    plogis(sum(as.numeric(points), as.numeric(of_age$Points) * c(patient$age, excess)))
  }
  expect_message(risks <- predict(fit, new, type = "prob"), "5 in `down`")
  expect_equal(risks, vapply(vctrs::vec_chop(new), by_hand, 0), tolerance = 1e-5)
  expect_equal(predict(fit, type = "prob"), predict(fit, aged, type = "prob"))
})

test_that("a strong marker's points are those of glm() on its steps' normal scores", {
  large <- panel_study(20000, 4, 1)
  scores <- qnorm((ceiling(rank(large$up) / 2000) - 0.5) / 10)
  fit <- rroc_panel(y ~ up, large, n_folds = 2, n_repeats = 1)
  bend <- scores[match(tidy(fit)$bend, large$up)]
  hinge <- pmax(0, scores - bend, na.rm = TRUE)
  expected <- unname(fitted(glm(large$y ~ scores + hinge, binomial)))
  expect_equal(predict(fit, type = "prob"), expected, tolerance = 2e-3)
  expect_equal(tidy(fit, "points")$from[-1], sort(large$up)[1:9 * 2000 + 1])
})

test_that("with covariates the gain is what the markers add", {
  withr::local_seed(5)
  d <- data.frame(age = rnorm(600), own = rnorm(600))
  d$proxy <- d$age + rnorm(600, 0, 0.5)
  d$y <- rbinom(600, 1, plogis(1.5 * d$age + d$own))
  none <- glance(rroc_panel(y ~ proxy, d, covariates = ~age))
  expect_lt(abs(none$gain), 0.01)
  fit <- rroc_panel(y ~ ., d, covariates = ~ I(age))
  expect_equal(tidy(fit)$marker[1], "own")
  expect_gt(glance(fit)$gain_low, 0)
  against_glm <- roc_compare(fit, glm(y ~ age, binomial, d))
  expect_equal(against_glm$estimate, glance(fit)$gain)
  expect_equal(against_glm$conf.low, glance(fit)$gain_low)
  d$y <- rbinom(600, 1, plogis(d$age^2 - 1))
  expect_lt(glance(rroc_panel(y ~ proxy, d, covariates = ~age))$gain, 0.01)
  dated <- transform(d, day = as.Date("2020-01-01") + 1:600)
  fit <- rroc_panel(y ~ own, dated, covariates = ~day, n_repeats = 1)
  expect_error(predict(fit, transform(dated, day = as.POSIXct(day))), "was a date in the fit")
})

test_that("under censoring the risk is that of the event by the horizon", {
  skip_if_not_installed("survival")
  withr::local_seed(6)
  d <- data.frame(x = rnorm(4000), end = runif(4000, 0.1, 1.6))
  event <- rexp(4000, exp(d$x) / 2)
  d <- transform(d, time = pmin(event, end), dead = event <= end, drift = end + rnorm(4000, 0, 0.2))
  fit <- rroc_panel(Surv(time, dead) ~ x + drift, d, horizon = 1, n_folds = 2, n_repeats = 1)
  in_full <- rroc_panel(d$x, event <= 1, n_folds = 2, n_repeats = 1)
  expect_lt(mean(abs(predict(fit, type = "prob") - predict(in_full, type = "prob"))), 0.02)
  expect_lt(sum(tidy(fit)$span[tidy(fit)$marker == "drift"]), 0.6)
})

test_that("strata are no markers, and each has its own risk", {
  withr::local_seed(7)
  d <- data.frame(site = rep(c("a", "b"), each = 400), x = rnorm(800))
  d$y <- rbinom(800, 1, plogis(d$x + ifelse(d$site == "a", -1.5, 1)))
  d <- transform(d, batch = (site == "b") * 5 + rnorm(800), x = x + (site == "a") * 10)
  fit <- rroc_panel(y ~ x + batch, d, strata = site)
  expect_equal(tidy(fit)$marker[1], "x")
  expect_equal(glance(fit)$auc, glance(roc_fit(y ~ x, d, strata = site))$auc, tolerance = 0.04)
  risks <- predict(fit, d, type = "prob")
  expect_equal(risks, predict(fit, type = "prob"))
  expect_equal(tapply(risks, d$site, mean), tapply(d$y, d$site, mean), tolerance = 0.02)
  own <- d$site == "a"
  moved <- predict(fit, d[own, ], type = "prob", prevalence = mean(d$y[own]))
  expect_equal(moved, risks[own], tolerance = 0.03)
  expect_error(tidy(fit, "benefit", prevalence = 0.1), "grouped by the strata")
  expect_equal(names(format(fit)), c("Term", "Value in a", "Value in b", "Points"))
  expect_equal(predict(fit, d) == "1", risks >= roc_cutoff(fit)$threshold[1])
})

test_that("matched sets are judged as a lone new patient would be", {
  withr::local_seed(9)
  pairs <- data.frame(set = rep(1:300, each = 2), y = 0:1)
  pairs$x <- rnorm(300, 0, 3)[pairs$set] + rnorm(600, 2 * pairs$y)
  fit <- rroc_panel(y ~ x, pairs, strata = set)
  expect_equal(glance(fit)$auc, roc_validate(fit, pairs[-1])$auc, tolerance = 0.03)
})

test_that("a perfect panel has an interval, and no useless marker", {
  fit <- rroc_panel(
    y ~ perfect + none,
    transform(study, perfect = up + 20 * y, none = rep(1:150, each = 2))
  )
  expect_gt(glance(fit)$conf.low, 0.9)
  expect_equal(tidy(fit)$marker, "perfect")
})

test_that("a rare class gets steps that are fine enough", {
  x <- withr::with_seed(8, rnorm(2000))
  expect_gt(glance(rroc_panel(x, x > quantile(x, 0.98), n_repeats = 1))$auc, 0.99)
})

test_that("one seed gives one panel, on any threads and from any container", {
  x <- as.matrix(study[-1])
  again <- function(x, ...) withr::with_seed(1, rroc_panel(x, study$y, ...))
  expect_identical(glance(again(x, threads = 1)), glance(panel))
  skip_if_not_installed("Matrix")
  sparse <- again(Matrix::Matrix(x, sparse = TRUE))
  expect_identical(predict(sparse, Matrix::Matrix(x, sparse = TRUE)), predict(panel, study))
})

test_that("a panel is validated and compared like any fit", {
  risks <- predict(panel, later, type = "prob")
  validation <- rroc_validate(panel, later)
  expect_equal(validation$auc, roc_area(risks, later$y), ignore_attr = TRUE)
  expect_equal(validation$tp, sum(predict(panel, later) == "1" & later$y == 1))
  expect_identical(augment(panel, later)$.pred_prob, risks)
  expect_equal(roc_compare(panel)$auc_b, glance(panel)$auc_single)
  small <- withr::with_seed(1, rroc_panel(y ~ ., study, size = 1))
  expect_equal(roc_compare(panel, small)$estimate, roc_compare(panel)$estimate)
  expect_error(roc_compare(panel, withr::with_seed(2, rroc_panel(y ~ up, study))), "set.seed")
  expect_gt(roc_compare(panel, roc_fit(y ~ up, study), paired = TRUE)$conf.low, 0)
  expect_error(roc_compare(panel, glm(y ~ down, binomial, panel_study(300, 9))), "other patients")
  expect_error(rroc_validate(panel, later[names(later) != "down"]), "`down`")
  expect_error(rroc_validate(panel, transform(later, down = NA)), "no value of `down`")
})

test_that("what cannot make a panel is refused", {
  expect_error(rroc_panel(y ~ ., study[1:18, ]), "10 of each class, not 9")
  expect_error(rroc_panel(matrix(1, 40, 3), rep(0:1, 20)), "constant")
  expect_error(rroc_panel(rroc_screen(y ~ ., study, n_perm = 0)), "all markers")
  expect_match(printed(roc_fit(glm(y ~ up, binomial, study))), "rroc_panel()", fixed = TRUE)
})

test_that("a panel's plots show its tables", {
  for (type in c("curve", "points", "selection", "size", "calibration", "benefit")) {
    expect_draws(autoplot(panel, type))
  }
  expect_equal(layers_of(autoplot(panel, "size"), "GeomPoint")[[1]]$y, tidy(panel, "size")$auc)
  expect_setequal(
    layers_of(autoplot(panel, "points"), "GeomStep")[[1]]$y,
    tidy(panel, "points")$points
  )
})
