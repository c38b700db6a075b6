# Simulated patients. Snapshots hold our own words only, since rlang lays errors out by version.
patients <- withr::with_seed(1, {
  ill <- rep(c("no", "yes"), 60)
  data.frame(
    ill,
    shifted = round(rnorm(120, 1.2 * (ill == "yes")), 2),
    spread = round(rnorm(120, 0, 1 + 2 * (ill == "yes")), 2),
    noise = replace(round(rnorm(120), 2), 1:5, NA),
    site = rep(c("north", "south"), each = 60)
  )
})

test_that("the classical analysis prints as it did", {
  withr::local_seed(1)
  fit <- roc_fit(ill ~ shifted + noise, patients, positive = "yes")
  expect_snapshot_output(fit)
  expect_snapshot_output(roc_compare(fit))
  expect_snapshot_output(roc_boot(fit, 200, marker = "shifted"))
})

test_that("the restricted analysis prints as it did", {
  withr::local_seed(1)
  fit <- rroc_fit(ill ~ spread, patients[1:80, ], positive = "yes")
  hits <- rroc_screen(ill ~ . - site, patients, positive = "yes")
  expect_snapshot_output(fit)
  expect_snapshot_output(rroc_fit(ill ~ shifted, patients, positive = "yes", strata = site))
  expect_snapshot_output(hits)
  expect_snapshot_output(rroc_validate(fit, patients[81:120, ]))
  expect_snapshot_output(rroc_validate(hits, n_repeats = 2, n_boot = 50))
  expect_snapshot_output(rroc_power(rroc_gen_spread(2), c(20, 40), n_sim = 200))
})

test_that("the other families print as they did", {
  withr::local_seed(1)
  design <- tds_design(c(-1.1, 1.7), c(150, 50, 50, 50))
  fit <- tds_fit(d ~ y, tds_simulate(tds_model(), design), covariates = ~x)
  expect_snapshot_output(design)
  expect_snapshot_output(summary(fit))
  expect_snapshot_output(tds_check(fit))
  expect_snapshot_output(cyto_tcell_tree())
})

test_that("the commonest errors name their cause and cure", {
  words_of <- function(call) {
    error <- rlang::catch_cnd(eval(call), "rocrange_error")
    c(paste(">", deparse1(call)), class(error)[1], error$message, error$body, "")
  }
  calls <- alist(
    roc_fit(ill ~ shifted, patients),
    roc_fit(ill ~ Shifted, patients, positive = "yes"),
    roc_fit(ill ~ site, patients, positive = "yes"),
    roc_fit(shifted ~ noise, patients),
    roc_fit(ill ~ noise, patients, positive = "yes", na_rm = FALSE),
    roc_area(1:3, c(0, 1)),
    roc_area(1:4, c(0, 1, 0, 1), fpr = 0.2),
    rroc_fit(ill ~ shifted + spread, patients, positive = "yes"),
    rroc_fit(ill ~ shifted, patients, positive = "yes", strata = ill),
    rroc_screen(ill ~ shifted, patients, positive = "yes", direction = "up"),
    predict(rroc_fit(ill ~ shifted, patients, positive = "yes", n_perm = 0), patients[-2]),
    tds_fit(ill ~ shifted, patients, positive = "yes", component = rep(0, 120))
  )
  expect_snapshot_output(writeLines(unlist(lapply(calls, words_of))))
})
