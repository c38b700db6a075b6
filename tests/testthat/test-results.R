# Results in users' hands: sorted, stacked and kept while their data change.
patients <- withr::with_seed(
  1,
  data.frame(y = rep(0:1, 30), a = rnorm(60, 0:1), b = rnorm(60), id = 60:1)
)

test_that("sorting a data.table in place changes no result made from it", {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(transform(patients, y = y == 1))
  results <- list(
    roc_fit(y ~ a, table),
    rroc_fit(table$a, table$y, n_perm = 0),
    rroc_screen(y ~ a + b, table, n_perm = 0)
  )
  before <- serialize(results, NULL)
  data.table::setorderv(table, "b")
  expect_identical(serialize(results, NULL), before)
})

test_that("predictions for the fitted data keep every row", {
  gappy <- transform(patients, a = replace(a, 1:5, NA), y = replace(y, 9, NA))
  fit <- rroc_fit(y ~ a, gappy, n_perm = 0)
  expect_identical(predict(fit), predict(fit, gappy))
  expect_draws(autoplot(fit))
  expect_error(predict(rroc_screen(y ~ ., gappy, n_perm = 0)), "rroc_fit")
})

test_that("stacked results print as plain tables, and refuse what needs their analysis", {
  withr::local_seed(1)
  fit <- roc_fit(y ~ a + b, patients)
  stacked <- rbind(roc_compare(fit), roc_compare(fit, conf_level = 0.8))
  expect_match(printed(stacked), "A tibble: 2")
  expect_match(printed(stacked[1, ]), "95% CI")
  expect_match(printed(rbind(stacked[1, ], stacked[1, ])), "A tibble: 2")
  expect_error(
    autoplot(rbind(roc_boot(fit, 50, marker = "a"), roc_boot(fit, 50, marker = "b"))),
    "changed or added"
  )
})

test_that("named vectors are never paired by position against their names", {
  x <- cbind(a = setNames(patients$a, patients$id))
  y <- setNames(patients$y, patients$id)
  expect_error(roc_area(rev(y) ~ x), "names disagree")
  expect_error(roc_area(x, y, weights = rev(y) + 1), "names disagree")
  expect_equal(roc_area(y ~ x), roc_area(y ~ a, patients))
})

test_that("printouts give thresholds that cut as reported, and classes with their labels", {
  far <- transform(patients, a = b * (1 + 20 * y * (b > 0)) + 1e6)
  screen <- rroc_screen(y ~ a, far, n_perm = 0, min_kept = 5)
  rule <- regmatches(printed(screen), regexpr("(>=|<) [0-9.e+]+", printed(screen)))
  expect_identical(sum(eval(str2lang(paste("a", rule)), far)), screen$n_kept)
  dated <- roc_fit(y ~ day, transform(patients, day = as.Date("2020-01-01") + round(9 * a)))
  expect_match(printed(withr::with_seed(1, roc_boot(dated, 50))), "youden\\) 20[0-9]{2}-")
  expect_error(roc_fit(1:3, c("No", "Yes", "n/a"), positive = "No"), "positive = \"No\"")
  expect_equal(
    confint(dated)[1, ],
    unlist(glance(dated)[c("conf.low", "conf.high")]),
    ignore_attr = TRUE
  )
  skip_if_not_installed("haven")
  labelled <- haven::labelled(patients$y, c(case = 0, control = 1))
  expect_match(printed(roc_fit(patients$a, labelled)), "Positive class: 1 = control")
})
