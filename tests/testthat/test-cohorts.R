# Simulated: `all` works in every hospital, `local` in the first alone, and `rare` is mostly zero.
hospitals <- function(n = 120, seed = 1, names = c("a", "b", "c", "d")) {
  withr::with_seed(seed, {
    site <- rep(names, each = n)
    y <- rep_len(0:1, length(site))
    k <- match(site, names)
    draw <- function(shift) rnorm(length(y), shift)
    data.frame(
      site,
      y,
      all = draw(y),
      local = draw(2.5 * y * (k == 1)),
      rare = pmax(draw(y + 1 - k), 0)
    )
  })
}
study <- hospitals()
later <- hospitals(seed = 2)

test_that("heterogeneity marks a hit of one stratum, and agrees with Cochran's Q", {
  hits <- withr::with_seed(1, rroc_screen(y ~ all + local, study, strata = site))
  expect_equal(hits$p_heterogeneity < 0.001, hits$marker == "local")
  expect_match(printed(hits), "differ in the AUC of `local` (p_h", fixed = TRUE)
  fit <- roc_fit(y ~ all + local, study, strata = site)
  expect_equal(glance(fit)$p_heterogeneity[1], hits$p_heterogeneity[hits$marker == "all"])
  own <- glance(roc_fit(y ~ all, study, by = site))
  q <- sum((own$auc - weighted.mean(own$auc, own$std.error^-2))^2 / own$std.error^2)
  expect_equal(qchisq(glance(fit)$p_heterogeneity[1], 3, lower.tail = FALSE), q, tolerance = 0.25)
  expect_equal(tidy(fit, "strata")$conf.low[1:4], own$conf.low)
  expect_equal(
    layers_of(autoplot(fit, "strata", marker = "all"), "GeomPoint")[[1]]$x,
    c(own$auc, glance(fit)$auc[1])
  )
  expect_equal(subset(tidy(hits, "strata"), marker == "all")$auc, c(own$auc, glance(fit)$auc[1]))
  expect_draws(autoplot(hits, "strata"))
  only_there <- transform(study, x = (site == "a") * local)
  expect_lt(glance(roc_fit(y ~ x, only_there, strata = site))$p_heterogeneity, 1e-6)
  expect_null(glance(roc_fit(y ~ all, study, strata = rep(1:240, each = 2)))[["p_heterogeneity"]])
})

test_that("heterogeneity and replication keep their level with zeros and uneven strata", {
  withr::local_seed(3)
  site <- rep(1:4, c(200, 60, 30, 16))
  y <- c(rep(0:1, c(170, 30)), rep(0:1, c(10, 50)), rep(0:1, 23))
  for (x in list(
    noise(306, 2000) + y,
    noise(306, 2000) * (1 + y),
    pmax(noise(306, 2000) - site / 2, 0)
  )) {
    p <- glance(suppressMessages(roc_fit(x, y, strata = site)))$p_heterogeneity
    expect_lt(mean(p < 0.05), 0.062)
  }
  hits <- rroc_screen(pmax(noise(60, 2000), 0), rep(0:1, 30), n_perm = 0)
  p <- tidy(suppressWarnings(rroc_validate(hits, pmax(noise(24, 2000), 0), rep(0:1, c(18, 6)))))
  expect_true(all(tapply(p$p.value <= 0.05, p$rule, mean) < 0.062))
})

test_that("a rule replicates in its own range and direction, cohort by cohort", {
  hits <- rroc_screen(y ~ ., transform(study[1:120, -1], all = -all), n_perm = 0)
  new <- transform(later, all = -all)
  rows <- subset(tidy(suppressWarnings(rroc_validate(hits, new))), chosen)
  expected <- wilcox.test(all ~ y, new, alternative = "greater", exact = FALSE)$p.value
  expect_equal(log(rows$p.value[rows$marker == "all"]), log(expected), tolerance = 0.01)
  expect_equal(rows$q.value, p.adjust(rows$p.value, "BH"))
  turned <- subset(tidy(suppressWarnings(rroc_validate(hits, later))), chosen & marker == "all")
  expect_gt(turned$p.value, 0.99)
  high <- replace(
    hits[hits$marker == "local", ],
    c("restrict", "part", "threshold"),
    list(TRUE, "high", 0)
  )
  high$direction <- "higher"
  kept <- subset(later, local >= 0)
  expected <- wilcox.test(local ~ y, kept, alternative = "less", exact = FALSE)$p.value
  expect_equal(log(rroc_validate(high, later)$p.value[1]), log(expected), tolerance = 0.03)
  skip_if_not_installed("dplyr")
  by_site <- suppressWarnings(roc_validate(roc_fit(y ~ local, study), dplyr::group_by(later, site)))
  expect_equal(by_site$p.value < 0.001, by_site$site == "a")
  within <- rroc_screen(y ~ all + rare, study, strata = site, n_perm = 0)
  expect_equal(
    subset(tidy(rroc_validate(within, dplyr::group_by(later, site))), site == "c", -site),
    tidy(rroc_validate(within, subset(later, site == "c")))
  )
})

test_that("each cohort is left out in turn, for cut-offs, screens, models and panels", {
  without <- function(site) split(study, factor(study$site == site, labels = c("rest", "own")))
  each <- function(f) vapply(c("a", "b", "c", "d"), \(site) f(without(site)), 0, USE.NAMES = FALSE)
  cuts <- roc_validate(roc_fit(y ~ local, study), folds = study$site)
  expected <- each(\(d) {
    suppressWarnings(roc_validate(roc_fit(y ~ local, d$rest), d$own))$sensitivity
  })
  expect_equal(tidy(cuts, "folds")$sensitivity, expected)
  expect_equal(cuts$sensitivity_sd, sd(expected))
  expect_match(printed(cuts), "leaving out each `site`.*sensitivity in each `site`: a 0")

  model <- roc_fit(glm(y ~ all + local, binomial, study), folds = site)
  expected <- each(\(d) {
    c(roc_area(predict(glm(y ~ all + local, binomial, d$rest), d$own), d$own$y))
  })
  expect_equal(tidy(model, "folds")$auc, expected)
  expect_equal(glance(model)$auc, mean(expected))
  panel <- rroc_panel(y ~ all + local, study, folds = site)
  expect_equal(tidy(panel, "folds")$auc, expected, tolerance = 0.04)
  expect_draws(autoplot(panel, "strata"))
  expect_equal(roc_compare(panel, glm(y ~ all + local, binomial, study))$auc_b, mean(expected))

  hits <- rroc_screen(y ~ all + local, study, n_perm = 0)
  rows <- subset(tidy(rroc_validate(hits, folds = study$site, n_boot = 20), "folds"), chosen)
  best <- function(d) {
    subset(
      tidy(rroc_validate(rroc_screen(y ~ all + local, d$rest, n_perm = 0)[1, ], d$own)),
      chosen
    )
  }
  expect_equal(rows$rauc[rows$rank == 1], each(\(d) best(d)$rauc))
  expect_error(rroc_validate(hits, folds = site), "data$study", fixed = TRUE)

  shifted <- transform(study, all = all + 5 * (site == "b"))
  rows <- tidy(roc_validate(roc_fit(y ~ all, shifted, strata = site), folds = site), "folds")
  expect_equal(rows$n_pos + rows$n_neg, rep(120, 4))
  expect_true(all(rows$sensitivity > 0.4 & rows$specificity > 0.4))
})

test_that("a zero gets one call in every stratum, also in a new one", {
  for (sign in c(1, 0)) {
    fit <- rroc_fit(y ~ rare, study, positive = sign, strata = site, n_perm = 0)
    zeros <- data.frame(site = c("a", "b", "c", "d", "new"), rare = 0)
    controls <- data.frame(site = "new", rare = c(0, 0, 1:5))
    for (rule in c("chosen", "restricted")) {
      own <- predict(fit, rule = rule)[study$rare == 0]
      expect_length(unique(c(own, predict(fit, zeros, controls = controls, rule = rule))), 1)
    }
  }
})

test_that("a cohort on another scale is named, and controls carry the rule over", {
  moved <- transform(later, all = 12 * all + 70)
  controls <- transform(subset(hospitals(seed = 3), y == 0), all = 12 * all + 70)
  fits <- list(
    rroc_screen(y ~ all + local, study, n_perm = 0),
    rroc_screen(y ~ all + local, study, n_perm = 0, keep_data = FALSE),
    roc_fit(y ~ all + local, study, strata = site),
    roc_fit(glm(y ~ all + local, binomial, study)),
    rroc_panel(y ~ all + local, study)
  )
  for (fit in fits) {
    validate <- if (inherits(fit, "roc_fit")) roc_validate else rroc_validate
    expect_warning(found <- validate(fit, moved), "another scale in `all`, so")
    expect_match(printed(found), "another scale in `all`, so")
    expect_no_warning(at_home <- validate(fit, later))
    if (identical(fit, fits[[1]]) || identical(fit, fits[[5]])) {
      expect_no_warning(carried <- validate(fit, moved, controls = controls))
      expect_lt(max(abs(carried$sensitivity - at_home$sensitivity)), 0.1)
    }
  }
  expect_warning(predict(fits[[5]], moved), "another scale")
  strong <- rroc_fit(y ~ x, transform(study, x = all + 4 * y), n_perm = 0)
  expect_no_warning(predict(strong, subset(transform(later, x = all + 4), y == 1)))
  sparse <- rroc_fit(y ~ rare, study, n_perm = 0)
  expect_warning(rroc_validate(sparse, transform(later, rare = 100 * rare)), "another scale")
})

test_that("each cohort has its own controls, and its own scale when it is left out", {
  far <- function(data) {
    transform(data, all = all * ifelse(site == "b", 18, 1) + 200 * (site == "b"))
  }
  fit <- roc_fit(y ~ all, study)
  expect_warning(roc_validate(fit, transform(later, all = (all - 0.5) / 10 + 0.5)), "another scale")
  moved <- far(study)
  expect_warning(roc_validate(roc_fit(y ~ all, moved), folds = moved$site), "`all` \\(site = b\\)")
  expect_warning(rroc_panel(y ~ all, moved, folds = site), "site = b")
  model <- glm(y ~ all, binomial, study)
  found <- suppressWarnings(roc_validate(roc_fit(model), transform(later, all = 9 * all + 90)))
  expect_equal(found$auc, c(roc_area(later$all, later$y)), tolerance = 1e-3)
  expect_no_error(roc_fit(glm(y ~ all, binomial, transform(study, class = site)), folds = class))
  skip_if_not_installed("dplyr")
  controls <- far(subset(hospitals(seed = 3), y == 0))
  rows <- roc_validate(fit, dplyr::group_by(far(later), site), controls = controls)
  alone <- roc_validate(
    fit,
    subset(far(later), site == "b"),
    controls = subset(controls, site == "b")
  )
  expect_equal(rows$tp[2], alone$tp)
  expect_true(all(rows$specificity > 0.4 & rows$sensitivity > 0.4))
})

test_that("the tests hold where a small class shows no variance, or much", {
  withr::local_seed(4)
  y <- rep(c(1, 0, 1, 0), c(12, 100, 100, 100))
  x <- matrix(rbinom(312 * 2000, 1, ifelse(y == 1, 0.25, 0.01)) * rexp(312 * 2000), 312)
  p <- glance(suppressMessages(roc_fit(x, y, strata = rep(1:2, c(112, 200)))))$p_heterogeneity
  expect_true(mean(p < 0.05) < 0.062 && mean(p < 0.001) < 0.004)
  y <- rep(1:0, c(20, 200))
  draw <- function() noise(220, 1500) * (1 + 2 * y)
  rows <- suppressWarnings(rroc_validate(rroc_screen(draw(), y, n_perm = 0), draw(), y))
  expect_lt(mean(rows$p.value[rows$rule == "unrestricted"] < 0.05), 0.072)
})

test_that("new data can be a matrix and a vector, as the fit's were", {
  as_matrix <- function(d) unname(as.matrix(d[c("all", "local")]))
  hits <- rroc_screen(as_matrix(study), study$y, n_perm = 0)
  expected <- rroc_validate(rroc_screen(y ~ all + local, study, n_perm = 0), later)$tp
  expect_equal(rroc_validate(hits, as_matrix(later), later$y)$tp, expected)
  expect_equal(
    roc_validate(roc_fit(study$all, study$y), later$all, later$y)$tp,
    roc_validate(roc_fit(y ~ all, study), later)$tp
  )
  by_site <- rroc_screen(as_matrix(study), study$y, strata = study$site, n_perm = 0)
  expect_equal(
    rroc_validate(by_site, as_matrix(later), later[c("y", "site")])$tp,
    rroc_validate(rroc_screen(y ~ all + local, study, strata = site, n_perm = 0), later)$tp
  )
  expect_error(rroc_validate(hits, as_matrix(later), later$y[-1]), "479 rows")
  skip_if_not_installed("Matrix")
  expect_equal(
    rroc_validate(hits, Matrix::Matrix(as_matrix(later), sparse = TRUE), later$y)$tp,
    expected
  )
})

test_that("plots of many groups have a panel each, in order, and one label for each spot", {
  many <- cbind(study, noise = withr::with_seed(1, noise(480, 8)) + 3 * study$y)
  curves <- autoplot(roc_fit(y ~ . - rare - local - all, many, by = site))
  expect_equal(nlevels(layers_of(curves, "GeomPath")[[1]]$PANEL), 8)
  hits <- withr::with_seed(1, rroc_screen(y ~ ., many, by = site, n_perm = 200))
  expect_equal(levels(autoplot(hits)$data$facet), sprintf("y (site = %s)", letters[1:4]))
  floored <- withr::with_seed(
    1,
    rroc_screen(y ~ ., many, strata = site, n_perm = 200, max_perm = 0)
  )
  expect_equal(nrow(layers_of(autoplot(floored), "GeomSegment")[[1]]), 1)
  skewed <- roc_fit(y ~ x, transform(study, x = (rare > 0) * exp(3 * all)))
  bars <- layers_of(autoplot(skewed, "density"), "GeomRect")[[1]]
  expect_gt(sum(bars$ymax > 0), 12)
})

test_that("of the colorectal cohorts, a hit of one alone is marked, and the panel travels", {
  species <- utils::read.csv(reference_path("cohorts", "colorectal-species.csv.gz"))
  hits <- rroc_screen(cancer ~ ., species, strata = study, n_perm = 0)
  expect_lt(hits$p_heterogeneity[hits$marker == "Dasheen_mosaic_virus"], 1e-6)
  expect_equal(glance(rroc_panel(cancer ~ ., species, folds = study))$auc, 0.78, tolerance = 0.03)
})
