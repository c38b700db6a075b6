patients <- transform(sited(), sex = replace(sex, 1:2, NA))
women <- subset(patients, sex == "f")
men <- subset(patients, sex == "m")

test_that("each group's rows are those of its own analysis", {
  of_women <- function(table) {
    tibble::as_tibble(lapply(table, identity))[table$sex == "f", names(table) != "sex"]
  }
  fit <- roc_fit(y ~ spread + shifted, patients, by = sex, strata = site)
  alone <- roc_fit(y ~ spread + shifted, women, strata = site)
  cutoffs <- function(x) tibble::as_tibble(lapply(roc_cutoff(x), identity))
  differences <- function(x) tidy(suppressMessages(roc_compare(x)))[-10 + !has_groups(cells_of(x))]
  for (table_of in list(glance, tidy, function(x) suppressMessages(cutoffs(x)), differences)) {
    expect_equal(of_women(table_of(fit)), table_of(alone))
  }
  seeded <- function(call) withr::with_seed(1, call)
  expect_equal(of_women(seeded(roc_boot(fit, 50))), tidy(seeded(roc_boot(alone, 50))))
  expect_equal(
    of_women(seeded(rroc_screen(y ~ . - site, patients, by = sex))),
    tidy(seeded(rroc_screen(y ~ . - site - sex, women)))
  )
  expect_equal(
    of_women(glance(seeded(rroc_fit(y ~ spread, patients, by = sex)))),
    glance(seeded(rroc_fit(y ~ spread, women)))
  )
})

test_that("a grouped data frame, a name and several columns all give groups", {
  skip_if_not_installed("dplyr")
  expected <- glance(roc_fit(y ~ shifted, patients, by = c(site, sex)))
  expect_identical(
    expected[c("site", "sex")],
    tibble::tibble(site = rep(c("A", "B", "C"), each = 2), sex = rep(c("f", "m"), 3))
  )
  expect_identical(glance(roc_fit(y ~ shifted, dplyr::group_by(patients, site, sex))), expected)
  expect_identical(glance(roc_fit(y ~ shifted, patients, by = c("site", "sex"))), expected)
  expect_message(
    roc_fit(y ~ shifted, patients, by = ifelse(y == 1 & site == "A", "odd", site)),
    "lack of a class"
  )
  named <- transform(patients, auc = sex, threshold = sex, outcome = sex, marker = sex)
  plain <- roc_fit(y ~ shifted, named, by = sex)
  expect_identical(glance(roc_fit(y ~ shifted, named, by = auc))$by_auc, glance(plain)$sex)
  fit <- roc_fit(y ~ shifted, named, by = threshold)
  expect_identical(predict(fit, named, threshold = roc_cutoff(fit)), predict(plain, named))
  validated <- function(name) {
    hits <- rroc_screen(y ~ shifted, named, by = !!name, n_perm = 0)
    expect_no_error(printed(hits))
    rroc_validate(hits, named)$rauc
  }
  expect_identical(validated("outcome"), validated("sex"))
  expect_identical(validated("marker"), validated("sex"))
})

test_that("groups and cohorts are compared under their own names", {
  in_women <- roc_fit(y ~ shifted, women)
  in_men <- roc_fit(y ~ shifted, men)
  between <- roc_compare(y ~ shifted, patients, by = sex)
  expect_identical(between$p.value, roc_compare(in_women, in_men)$p.value)
  expect_identical(c(between$group_a, between$group_b), c("sex = f", "sex = m"))
  both <- c(training = in_women, in_men)
  expect_identical(glance(both)$group, c("training", "in_men"))
  expect_match(printed(roc_compare(both)), "shifted: training - in_men")
  plot <- autoplot(both)
  expect_match(plot$scales$get_scales("colour")$labels[1], "shifted, training: AUC")
  expect_draws(plot)
  expect_identical(
    nrow(roc_compare(y ~ shifted + spread, patients, by = site, between = "groups")),
    6L
  )
})

test_that("each sample is classified and validated by its own group's rule", {
  for (analyse in list(roc_fit, function(...) rroc_fit(..., n_perm = 0))) {
    fit <- analyse(y ~ shifted, patients, by = sex)
    called <- suppressMessages(predict(fit, patients))
    expect_identical(
      called[patients$sex %in% "m"],
      suppressMessages(predict(analyse(y ~ shifted, men)))
    )
    expect_identical(is.na(called), is.na(patients$sex))
    expect_identical(suppressMessages(augment(fit))$.pred_class, called)
    expect_draws(autoplot(fit))
  }
  hits <- rroc_screen(y ~ shifted + spread, patients, by = sex, n_perm = 0)
  validated <- rroc_validate(hits, patients)
  expect_identical(
    validated$rauc[validated$sex == "m"],
    rroc_validate(hits[hits$sex == "m", ], men)$rauc
  )
  expect_identical(unique(validated$n_dropped), 0)
  expect_match(printed(validated), "\\(sex = f\\).*\\(sex = m\\)")
  expect_draws(autoplot(validated, "table"))
  expect_draws(autoplot(hits, "heatmap"))
  expect_error(rroc_transform(hits, patients), "Keep the screen's rows of one")
})

test_that("by the outcome, each class is set against the rest", {
  fit <- roc_fit(Species ~ Sepal.Width, iris, by = Species)
  expected <- vapply(
    levels(iris$Species),
    function(class) brute_auc(iris$Sepal.Width, iris$Species == class),
    0
  )
  expect_equal(glance(fit)$auc, unname(expected))
  expect_identical(nrow(rroc_screen(Species ~ ., iris, by = Species, n_perm = 0)), 12L)
  expect_error(roc_compare(fit), "share all their samples")
})
