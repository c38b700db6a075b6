patients <- sited()

test_that("an effect against the batch effect is found, with its exact p-value", {
  d <- data.frame(
    batch = rep(1:2, each = 8),
    y = rep(c(1, 0, 1, 0), c(2, 6, 6, 2)),
    x = c(1:8, 101:108)
  )
  found <- glance(rroc_fit(y ~ x, d, strata = batch))
  expect_equal(c(found$auc, found$p_global, found$n_perm), c(0, 2 / 784, 784))
})

test_that("every AUC counts the pairs within strata, with ties and gaps", {
  gappy <- transform(patients, shifted = replace(shifted, 1:20, NA))
  expected <- with(gappy, brute_within(shifted, y, site))
  fit <- roc_fit(y ~ shifted, gappy, strata = site)
  expect_equal(glance(fit)$auc, expected)
  expect_equal(
    roc_area(y ~ shifted, gappy, strata = site, direction = "lower") |> suppressMessages(),
    1 - expected
  )
  expect_equal(rroc_screen(y ~ shifted, gappy, strata = site, n_perm = 0)$auc, expected)
  curve <- tidy(fit)
  expect_lt(abs(sum(diff(curve$fpr) * (curve$tpr[-1] + head(curve$tpr, -1)) / 2) - expected), 0.01)

  restricted <- rroc_fit(y ~ spread, patients, strata = site, n_perm = 0)
  kept <- patients[predict(restricted, rule = "restricted") != "unclassifiable", ]
  expect_equal(glance(restricted)$rauc, with(kept, brute_within(spread, y, site)))
  expect_equal(glance(restricted)$n_kept, nrow(kept))
  best <- subset(tidy(restricted), optimum)
  expect_equal(
    unlist(best[c("rauc", "rzauc", "n_kept")]),
    unlist(glance(restricted)[c("rauc", "rzauc", "n_kept")])
  )
})

test_that("the standard error is DeLong's within each stratum", {
  own <- do.call(
    rbind,
    lapply(split(patients, patients$site), function(d) glance(roc_fit(y ~ shifted, d)))
  )
  share <- prop.table(own$n_pos * own$n_neg)
  fit <- roc_fit(y ~ shifted, patients, strata = site)
  expect_equal(glance(fit)$std.error, sqrt(sum(share^2 * own$std.error^2)))
  expect_equal(tidy(fit, "strata")$auc, own$auc)
  expect_equal(
    withr::with_seed(1, roc_boot(fit, 1000))$std.error[1],
    glance(fit)$std.error,
    tolerance = 0.08
  )
})

test_that("one stratum changes no test", {
  plain <- withr::with_seed(1, glance(rroc_fit(y ~ shifted, patients[1:40, ], n_perm = 500)))
  within <- withr::with_seed(
    1,
    glance(rroc_fit(y ~ shifted, patients[1:40, ], n_perm = 500, strata = rep(1, 40)))
  )
  same <- c("auc", "n_kept", "rauc", "rzauc", "rauc_cv", rroc_tests$p)
  expect_equal(within[same], plain[same])
})

test_that("a rule in the marker's units is the one that predict() applies", {
  later <- transform(sited(seed = 2), shifted = shifted + 0.05)
  for (marker in c("spread", "shifted")) {
    for (sign in c(1, -1)) {
      fit <- rroc_fit(
        y ~ x,
        transform(patients, x = sign * patients[[marker]]),
        strata = site,
        n_perm = 0
      )
      row <- glance(fit)
      cuts <- tidy(fit, "strata")[match(later$site, c("A", "B", "C")), ]
      x <- sign * later[[marker]]
      is_kept <- !row$restrict | if (row$part == "low") x < cuts$threshold else x >= cuts$threshold
      is_positive <- if (row$direction == "lower") x <= cuts$cutoff else x >= cuts$cutoff
      if (row$direction == "outside") {
        is_kept <- rep(TRUE, length(x))
        is_positive <- !is_positive | x >= cuts$cutoff_high
      }
      called <- predict(fit, data.frame(x, site = later$site))
      expect_identical(
        as.character(called),
        ifelse(is_kept, is_positive + 0, "unclassifiable") |> as.character()
      )
    }
  }
  classical <- roc_fit(y ~ shifted, patients, strata = site)
  cuts <- tidy(classical, "strata")$threshold[match(later$site, c("A", "B", "C"))]
  expect_identical(predict(classical, later) == "1", later$shifted >= cuts)
  expect_error(predict(classical, transform(later, site = "D")), "has not seen \"D\"")
  expect_error(predict(classical, transform(later, site = "a")), "case or spaces")
  expect_error(roc_cutoff(classical, threshold = 2), "from 0 to 1")
})

test_that("a cut-off does not rise with a stratum's share of cases", {
  withr::local_seed(1)
  site <- rep(1:2, each = 2000)
  y <- rep(c(1, 0, 1, 0), c(200, 1800, 1800, 200))
  fit <- roc_fit(rnorm(4000, y + 5 * site), y, strata = site)
  expect_equal(
    tidy(fit, "strata", threshold = pnorm(0.5))$threshold,
    c(5.5, 10.5),
    tolerance = 0.02
  )
  expect_equal(roc_cutoff(fit, threshold = pnorm(0.5))$sensitivity, pnorm(0.5), tolerance = 0.08)
})

test_that("a marker of the batch shows no skill and drowns no other, even if zero-inflated", {
  withr::local_seed(1)
  site <- rep(1:2, each = 200)
  y <- rep(c(1, 0, 1, 0), c(40, 160, 160, 40))
  of_batch <- cbind(noise(400, 100) + 2 * site, pmax(noise(400, 100) + 0.7 * site - 1.7, 0))
  hits <- rroc_screen(cbind(of_batch, true = rnorm(400, 0.8 * y)), y, strata = site, n_perm = 2000)
  expect_identical(hits$marker[hits$fwer < 0.01], "true")
  expect_lt(max(abs(colMeans(hits[-1, c("auc", "rauc_cv")]) - 0.5)), 0.02)
  validated <- rroc_validate(
    rroc_fit(of_batch[, 1], y, strata = site, n_perm = 0),
    n_repeats = 2,
    n_boot = 20
  )
  expect_true(all(validated$rauc_low < 0.5 & validated$rauc_high > 0.5))
})

test_that("a new site needs controls of its own, wherever a rule is applied", {
  hits <- rroc_screen(y ~ spread + shifted, patients, strata = site, n_perm = 0)
  move <- function(d) {
    transform(d, site = paste("new", site), spread = 100 * spread, shifted = shifted + 50)
  }
  later <- sited(3000, seed = 2)
  controls <- move(subset(sited(3000, seed = 3), y == 0))
  validated <- rroc_validate(hits, move(later), controls = controls)
  at_home <- rroc_validate(hits, later)
  measures <- c("classifiable", "rauc", "sensitivity_all", "specificity_all")
  gaps <- abs(as.matrix(validated[measures]) - as.matrix(at_home[measures]))
  expect_lt(max(gaps[validated$rule != "chosen", ]), 0.08)
  # Each of two cut-offs has the error of its quantile.
  expect_lt(max(gaps), 0.08 * sqrt(2))
  expect_gt(
    cor(
      rroc_transform(hits, move(later), controls = controls)$spread,
      rroc_transform(hits, later)$spread
    ),
    0.97
  )

  expect_warning(blind <- rroc_validate(hits, move(later)), "`controls`")
  is_whole <- blind$range == "all"
  expect_equal(blind$rauc[is_whole], at_home$rauc[is_whole])
  expect_true(all(is.na(c(blind$rauc[!is_whole], blind$sensitivity, blind$tp))))
  expect_match(printed(blind), "needs `controls`")
  expect_draws(autoplot(blind))
  expect_error(rroc_transform(hits, move(later)), "`controls`")
  expect_error(rroc_validate(hits, move(later), controls = move(later)), "positive class")
  expect_error(
    rroc_validate(hits, move(later), controls = move(subset(later, y == 0))),
    "in `newdata` too"
  )
  expect_error(rroc_transform(tidy(hits), patients), "quantiles")
  expect_identical(rroc_transform(hits, patients)$spread, rroc_transform(hits)$spread)
})

test_that("in a new site, a cut-off is the same quantile of the given controls", {
  fit <- roc_fit(y ~ shifted, patients, strata = site)
  controls <- data.frame(site = "D", shifted = 1:20)
  new <- data.frame(site = c("D", "D", "D", "A"), shifted = c(17.5, 18.5, 99, 99))
  called <- function(cutoff) predict(fit, new, threshold = cutoff, controls = controls) == "1"
  expect_identical(called(0.9), c(FALSE, TRUE, TRUE, TRUE))
  expect_identical(called(1)[1:3], c(FALSE, FALSE, TRUE))
  expect_error(predict(fit, new, controls = controls[1:4, ]), "5 or more")
  gaps <- transform(controls, shifted = replace(shifted, 5:20, NA))
  expect_error(predict(fit, new, controls = gaps), "too few values")
  expect_error(
    predict(fit, new, controls = transform(controls, site = "E")),
    "No row of `controls`"
  )
  by_sex <- roc_fit(
    y ~ shifted,
    transform(patients, sex = seq_along(y) %% 4 < 2),
    strata = site,
    by = sex
  )
  expect_error(
    predict(
      by_sex,
      data.frame(site = "A", shifted = 1, sex = c(TRUE, FALSE)),
      threshold = 0.5,
      controls = transform(controls, site = "A", sex = TRUE)
    ),
    "too few values"
  )
  # A new run at a known site can bring its own too.
  rerun <- function(data) transform(data, site = "A")
  expect_identical(
    predict(fit, rerun(new), threshold = 0.9, controls = rerun(controls)) == "1",
    called(0.9)
  )
  expect_error(
    predict(roc_fit(glm(y ~ shifted, binomial, patients)), new, controls = controls),
    "takes no `controls`"
  )
})

test_that("each stratum adds its own variance, however many are small", {
  withr::local_seed(1)
  site <- rep(1:12, c(120, 60, 20, 6, 6, 6, 5, 4, 4, 4, 4, 4))
  y <- rep_len(0:1, length(site))
  x <- rnorm(length(site), y + site)
  own <- do.call(
    rbind,
    lapply(split(data.frame(x, y), site), function(d) {
      glance(suppressWarnings(roc_fit(y ~ x, d)))
    })
  )
  for (n in c(3, 7, 8, 12)) {
    pairs <- with(own, n_pos * n_neg / (n_pos + n_neg + 1))[1:n]
    fit <- roc_fit(x[site <= n], y[site <= n], strata = site[site <= n])
    delong <- sqrt(sum((pairs * own$std.error[1:n])^2)) / sum(pairs)
    expect_equal(glance(fit)$std.error / delong, 1, tolerance = 0.005)
    expect_match(roc_cutoff(fit)$rule, "quantile")
  }
})

test_that("intervals cover with small sites, sets that differ, and partial areas of few controls", {
  withr::local_seed(1)
  coverage <- function(sizes, spread = 0, fpr = c(0, 1)) {
    site <- rep(seq_along(sizes), sizes)
    y <- sequence(sizes) %% 2
    x <- noise(length(y), 1500) + site + y * (1 + spread * noise(length(sizes), 1500)[site, ])
    rows <- glance(suppressWarnings(roc_fit(x, y, strata = site)), fpr = fpr)
    truth <- integrate(function(f) pnorm((1 + qnorm(f)) / sqrt(1 + spread^2)), fpr[1], fpr[2])$value
    mean(rows$conf.low <= truth & truth <= rows$conf.high, na.rm = TRUE)
  }
  expect_gt(coverage(c(300, 150, 80, 8, 8, 6, 6, 6)), 0.93)
  expect_gt(coverage(rep(7, 20), spread = 0.7), 0.925)
  expect_gt(coverage(rep(20, 10), fpr = c(0, 0.2)), 0.93)
  expect_gt(coverage(200, fpr = c(0, 0.2)), 0.925)
})

test_that("pairs beside a large site stay whole in the bootstrap", {
  withr::local_seed(1)
  site <- rep(0:150, c(10, rep(2, 150)))
  y <- rep_len(0:1, length(site))
  fit <- roc_fit(rnorm(length(site), y + site), y, strata = site)
  expect_equal(roc_boot(fit)$std.error[1] / glance(fit)$std.error, 1, tolerance = 0.1)
})

test_that("matched sets are the units of the standard error, the bootstrap and the folds", {
  fit <- roc_fit(case ~ spontaneous, infert, strata = stratum)
  auc_of <- function(rows) with(infert[rows, ], brute_within(spontaneous, case, stratum))
  expect_equal(glance(fit)$auc, auc_of(TRUE))
  expect_equal(glance(fit)$std.error, jackknife(auc_of, infert$stratum), tolerance = 0.01)
  expect_equal(
    withr::with_seed(1, roc_boot(fit))$std.error[1],
    glance(fit)$std.error,
    tolerance = 0.06
  )
  folds <- cpp_deal_folds(cells_of(fit)[[1]]$samples, 5, 1:2)
  expect_true(all(tapply(folds, infert$stratum, stats::sd) == 0))
  expect_identical(as.character(predict(fit, 0:1)), c("0", "1"))
})

test_that("stratified tests agree with coin's on matched sets and on batches of microarrays", {
  skip_if_not_installed("coin")
  withr::local_seed(1)
  peer <- function(x, y, block) {
    d <- data.frame(
      x = ave(x, block, FUN = function(v) rank(v) / (length(v) + 1)),
      y = factor(y),
      block = factor(block)
    )
    as.vector(coin::pvalue(coin::independence_test(x ~ y | block, d)))
  }
  hits <- rroc_screen(case ~ spontaneous + induced, infert, strata = stratum)
  expect_lt(hits$p_global[1], 2e-4)
  expect_gt(hits$p_global[2], 0.5)
  triples <- subset(infert, stratum != 74)
  expect_equal(
    glance(roc_fit(case ~ spontaneous + induced, triples, strata = stratum))$p.value,
    c(
      peer(triples$spontaneous, triples$case, triples$stratum),
      peer(triples$induced, triples$case, triples$stratum)
    )
  )

  skip_if_not_installed("bladderbatch")
  bladder <- new.env()
  utils::data("bladderdata", package = "bladderbatch", envir = bladder)
  arrays <- bladder$bladderEset
  x <- t(arrays@assayData$exprs[1:100, ])
  y <- arrays@phenoData@data$cancer == "Cancer"
  batch <- arrays@phenoData@data$batch
  hits <- rroc_screen(x, y, strata = batch, n_perm = 10000)
  expected <- apply(x[, hits$marker], 2, peer, y, batch)
  expect_gt(cor(hits$p_global, expected), 0.99)
  expect_lt(abs(mean(hits$p_global < 0.05) - mean(expected < 0.05)), 0.03)
})

test_that("fits under a design print and draw", {
  withr::local_seed(1)
  fits <- list(
    rroc_fit(y ~ spread, patients, strata = site, n_perm = 200),
    rroc_fit(y ~ spread, patients, covariates = ~age, n_perm = 200),
    rroc_fit(case ~ spontaneous, infert, strata = stratum, n_perm = 200),
    rroc_fit(group ~ extra, sleep, positive = 2, subject = ID)
  )
  for (fit in fits) {
    expect_match(printed(fit), "compared only within|adjusted for `age`")
    expect_draws(autoplot(fit))
    expect_draws(autoplot(fit, "null"))
  }
  classical <- roc_fit(y ~ spread, patients, strata = site)
  expect_draws(autoplot(classical, "density", threshold = TRUE))
  expect_draws(autoplot(roc_boot(classical, 50), threshold = TRUE))
})

test_that("a partial area is refused in tiny strata, and allows for its bias in small ones", {
  withr::local_seed(1)
  y <- rep(0:1, 480)
  x <- rnorm(960)
  partial <- function(size, f = glance, ...) {
    f(roc_fit(x, y, strata = (seq_along(y) - 1) %/% size), ..., fpr = c(0, 0.2))
  }
  for (size in c(2, 6, 10)) {
    for (f in list(glance, roc_area, roc_boot, autoplot)) {
      expect_error(partial(size, f), "small strata or folds")
    }
  }
  expect_error(roc_area(x, y, folds = rep(1:96, each = 10), fpr = c(0, 0.1)), "small strata")
  expect_error(
    roc_area(x, seq_along(x) %% 12 == 0, folds = rep(1:20, each = 48), tpr = c(0.9, 1)),
    "small strata"
  )
  expect_error(
    roc_area(x, y, folds = rep(1:48, each = 20), fpr = c(0, 0.3), tpr = c(0.6, 1)),
    "two-way"
  )
  limits <- c("conf.low", "conf.high")
  expect_equal(tidy(partial(24, roc_boot, 20))[1, limits], partial(24)[limits])
  noise <- noise(960, 400)
  rows <- glance(roc_fit(noise, y, folds = rep(1:40, each = 24)), fpr = c(0, 0.2))
  expect_gt(mean(rows$auc), 0.025)
  expect_lt(mean(rows$conf.low > 0.02), 0.025)
})

test_that("one stratum that reaches 8 samples, or one tiny fold, changes little", {
  withr::local_seed(1)
  site <- c(rep(1:40, each = 7), 1)
  y <- c(rep_len(c(0, 1, 0, 1, 0, 1, 0), 280), 0)
  x <- rnorm(40, 0, 3)[site] + rnorm(281, y)
  curves <- lapply(280:281, function(n) roc_fit(x[1:n], y[1:n], strata = site[1:n]))
  found <- vapply(curves, function(fit) roc_cutoff(fit, specificity = 0.8)$sensitivity[1], 0)
  expect_lt(abs(diff(found)), 0.04)

  y <- rep(0:1, 101)
  x <- c(rnorm(200, y[1:200]), 1, 0)
  fold <- c(rep(1:5, each = 40), 6, 6)
  rows <- lapply(c(200, 202), function(n) glance(roc_fit(x[1:n], y[1:n], folds = fold[1:n])))
  expect_lt(abs(rows[[1]]$auc - rows[[2]]$auc), 0.02)
  expect_lt(rows[[2]]$std.error / rows[[1]]$std.error, 1.1)
})

test_that("a large site does not outweigh many pairs: a cut-off finds the cases that it says", {
  withr::local_seed(3)
  sizes <- c(60, rep(2, 100))
  study <- data.frame(s = rep(seq_along(sizes), sizes), y = sequence(sizes) %% 2)
  study$a <- rnorm(260) + 1.5 * study$y + rnorm(101, 0, 2)[study$s]
  fit <- roc_fit(y ~ a, study, strata = s)
  cutoff <- roc_cutoff(fit, sensitivity = 0.8)
  found <- mean(predict(fit, study, threshold = cutoff)[study$y == 1] == "1")
  expect_lt(abs(cutoff$sensitivity - found), 0.03)
})

test_that("controls count by the fit's column of counts", {
  withr::local_seed(1)
  site <- function(s, n) {
    data.frame(s, y = rep(0:1, n), x = rnorm(2 * n), k = sample(9, 2 * n, TRUE))
  }
  fit <- roc_fit(
    y ~ x,
    rbind(site("a", 30), site("b", 30)),
    strata = s,
    weights = k,
    weight_type = "counts"
  )
  controls <- subset(site("new", 8), y == 0)
  new <- site("new", 200)
  calls <- function(controls) {
    lapply(1:9 / 10, function(at) predict(fit, new, threshold = at, controls = controls))
  }
  expect_identical(calls(controls), calls(controls[rep(1:8, controls$k), c("s", "x")]))
  expect_false(identical(calls(controls), calls(controls[c("s", "x")])))
})

test_that("the test of sites that differ in size is van Elteren's", {
  skip_if_not_installed("coin")
  withr::local_seed(1)
  s <- rep(1:15, c(100, rep(14, 14)))
  d <- data.frame(s = factor(s), y = factor(rep_len(0:1, 296)), x = rnorm(296) + s + 0:1 / 3)
  d$score <- ave(d$x, s, FUN = function(x) rank(x) / (length(x) + 1))
  peer <- coin::pvalue(coin::independence_test(score ~ y | s, d))
  expect_equal(glance(roc_fit(y ~ x, d, strata = s))$p.value, as.numeric(peer))
})

test_that("a cut-off from ten controls a batch delivers its specificity, and one batch is none", {
  withr::local_seed(1)
  batches <- function() {
    transform(data.frame(s = rep(1:6, each = 20), y = 0:1), x = rnorm(120) + s + 1.2 * y)
  }
  found <- replicate(200, {
    fit <- roc_fit(y ~ x, batches(), strata = s)
    cutoff <- roc_cutoff(fit, specificity = 0.95)
    real <- with(tidy(fit, "strata", threshold = cutoff), mean(pnorm(threshold - stratum)))
    c(cutoff$specificity - real, cutoff$specificity_low <= real && real <= cutoff$specificity_high)
  })
  expect_lt(abs(mean(found[1, ])), 0.025)
  expect_gt(mean(found[2, ]), 0.88)
  one <- subset(batches(), s == 1)
  expect_equal(
    tidy(roc_fit(y ~ x, one, strata = s))[c("tp", "fp")],
    tidy(roc_fit(y ~ x, one))[c("tp", "fp")]
  )
})

test_that("in many strata of five controls, a cut-off delivers both of its rates", {
  withr::local_seed(1)
  study <- data.frame(s = rep(1:40, each = 10), y = 0:1)
  gaps <- replicate(60, {
    fit <- roc_fit(y ~ x, transform(study, x = rnorm(400) + 1.2 * y), strata = s)
    cutoff <- roc_cutoff(fit, specificity = 0.9)
    new <- transform(study[rep(1:400, 5), ], x = rnorm(2000) + 1.2 * y)
    real <- tapply(predict(fit, new, threshold = cutoff) == new$y, new$y, mean)
    c(cutoff$specificity, cutoff$sensitivity) - real
  })
  expect_lt(max(abs(rowMeans(gaps))), 0.025)
})
