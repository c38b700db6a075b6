# A slice of inst/bench/calibration.R.
grid <- new.env()
sys.source(system.file("bench", "calibration-grid.R", package = "rocrange"), grid)

test_that("the verdict keeps its level on tied, unbalanced and gappy data", {
  withr::local_seed(1)
  cells <- list(c("1:20", "zero-inflated"), c("gaps by class", "counts"), c("tiny", "binary"))
  for (cell in cells) {
    rates <- grid$null_rates(grid$designs[[cell[1]]], grid$marker_shapes[[cell[2]]], 200)
    expect_lt(rates[["p"]], 0.05 + 3 * sqrt(0.05 * 0.95 / 4000))
    expect_lt(max(rates), 0.05 + 3 * sqrt(0.05 * 0.95 / 200))
  }
})

test_that("the verdict has nearly the better test's power, and restricts where that pays", {
  withr::local_seed(1)
  screen <- function(effect) {
    grid$screen_study(
      grid$plain_design(100, 100)(2000, effect, identity),
      n_perm = 2000,
      max_perm = 0
    )
  }
  for (effect in list(grid$shift_by(0.4), grid$spread_by(1.35))) {
    power <- colMeans(screen(effect)[rroc_tests$p] <= 0.05)
    expect_gt(power[["p.value"]], max(power) - 0.12)
  }
  expect_lt(mean(screen(grid$shift_by(1.2))$restrict), 0.02)
  expect_gt(mean(screen(grid$spread_by(2))$restrict), 0.95)
})

test_that("cross-validated intervals cover one half under noise, even from two folds", {
  withr::local_seed(1)
  for (folds in list(c(5, 2), c(2, 1))) {
    coverage <- grid$validation_coverage(
      30,
      grid$no_effect,
      100,
      n_folds = folds[1],
      n_repeats = folds[2]
    )
    expect_gt(min(coverage[, "rauc"]), 0.9)
  }
})

test_that("under every design the tests keep their level, and a nuisance shows no skill", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  for (design in grid$study_designs) {
    found <- grid$design_null(
      design,
      grid$marker_shapes[["zero-inflated"]],
      n_screens = 40,
      n_markers = 25
    )
    expect_lt(max(found[c(rroc_tests$p, "roc_fit")]), 0.05 + 3.3 * sqrt(0.05 * 0.95 / 1000))
    expect_lt(found[["fwer"]], 0.05 + 3.3 * sqrt(0.05 * 0.95 / 40))
    expect_lt(max(abs(found[c("auc", "rauc_cv")] - 0.5)), 0.02)
  }
})

test_that("markers that drift with the date of enrolment give no hits", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  for (arguments in grid$drifting_designs) {
    expect_lt(max(grid$drifting_rejections(arguments, n = 1000, n_screens = 40)), 0.12)
  }
})

test_that("censored patients who stand in as controls cost no power", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  found <- replicate(30, {
    study <- grid$drifting_study(200, 10, drift = 0, effect = 0.6)
    time <- study$y[, "time"]
    known <- time > 6 | study$y[, "status"] > 0
    c(
      all = mean(grid$screen_study(study, n_perm = 199)$p.value <= 0.05),
      known = mean(rroc_screen(study$x[known, ], time[known] <= 6, n_perm = 199)$p.value <= 0.05)
    )
  })
  expect_gt(mean(found["all", ]), mean(found["known", ]))
})

test_that("under every design a true AUC of 0.76 is recovered, and its interval covers", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  for (design in grid$study_designs[names(grid$study_designs) != "spread by age"]) {
    found <- grid$design_estimates(
      design,
      grid$marker_shapes$skewed,
      n_studies = 100,
      n_markers = 20
    )
    expect_lt(abs(found[["auc"]] - 0.76), 0.02)
    expect_lt(abs(found[["coverage"]] - 0.945), 0.025 + 0.005)
  }
})

test_that("patient-level noise over the visits of pbcseq gives no hits", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  visits <- survival::pbcseq
  hits <- rroc_screen(
    noise(312, 300)[visits$id, ],
    visits$status == 2,
    subject = visits$id,
    n_perm = 500,
    max_perm = 0
  )
  expect_lt(max(colMeans(hits[rroc_tests$p] <= 0.05)), 0.09)
  expect_gt(min(hits$q.value), 0.05)
})

paper <- new.env()
sys.source(system.file("bench", "calibration-paper-grid.R", package = "rocrange"), paper)

test_that("intervals at a chosen cut-off cover its true performance", {
  withr::local_seed(1)
  youden <- paper$cutoff_coverage(c(40, 70), 1, 120)
  expect_gt(
    min(youden[, 1:7], paper$cutoff_coverage(c(40, 70), 1, 120, sensitivity = 0.9)[, 1:7]),
    0.88
  )
  expect_gt(min(youden[, "apparent"] - youden[, "true"]), 0.06)
  expect_lt(max(abs(youden[, "corrected"] - youden[, "true"])), 0.045)
})

test_that("a model of noise shows no skill, and a planned study has its power", {
  withr::local_seed(1)
  found <- paper$model_coverage(c(40, 70), double(10), 40)
  expect_lt(abs(found[["auc"]] - 0.5), 0.04)
  expect_gt(found[["auc_apparent"]], 0.65)
  expect_gt(found[["covers"]], 0.85)
  for (null in list(NULL, 0.7)) {
    expect_lt(abs(diff(paper$achieved_power(0.8, 20000, null = null)[3:4])), 0.03)
  }
})

test_that("whole studies that are drawn at random stay within the limits", {
  skip_if_not_installed("survival")
  withr::local_preserve_seed()
  random <- new.env()
  sys.source(system.file("bench", "calibration-random.R", package = "rocrange"), random)
  found <- do.call(rbind, lapply(c(5, 8, 14, 15, 36), random$try_plan, 25, 1e4))
  expect_lt(max(found$excess, na.rm = TRUE), 3)
})
