auc_of <- function(...) glance(rroc_fit(..., n_perm = 0))$auc

test_that("0/1 and logical outcomes need no positive class, however they are stored", {
  x <- c(1, 2, 5, 3, 6, 7)
  y <- rep(0:1, each = 3)
  spellings <- list(
    y,
    y + 0,
    y == 1,
    factor(y),
    factor(y, 1:0),
    factor(y == 1),
    as.character(y),
    tolower(y == 1),
    factor(y, 0:2),
    matrix(y),
    I(y)
  )
  for (outcome in spellings) {
    expect_equal(auc_of(x, outcome), 8 / 9)
  }
  expect_equal(auc_of(x, y, positive = FALSE), 1 / 9)
  expect_equal(auc_of(x, y == 1, positive = 1), 8 / 9)
})

test_that("the positive class is never taken from the alphabet", {
  group <- rep(c("control", "case"), each = 3)
  x <- c(1, 2, 5, 3, 6, 7)
  for (outcome in list(group, factor(group))) {
    expect_error(auc_of(x, outcome), "positive = \"case\"", class = "rocrange_error_classes")
    expect_equal(auc_of(x, outcome, positive = "case"), 8 / 9)
  }
  expect_error(auc_of(x, rep(1:2, 3)), "positive = 2", class = "rocrange_error_classes")
  expect_error(auc_of(x, group, positive = "Case"), "\"Case\"", class = "rocrange_error_classes")
  expect_error(
    auc_of(x, group, positive = "case", negative = "case"),
    "differ",
    class = "rocrange_error"
  )
  expect_match(printed(rroc_fit(x, group, positive = "case")), "Positive class: case \\(3 samples")
})

test_that("more than two values must be sorted out by the user", {
  group <- rep(c("healthy", "benign", "tumour"), c(3, 2, 3))
  x <- c(1, 2, 6, 3, 4, 5, 7, 8)
  expect_error(auc_of(x, group), "healthy.*benign.*tumour", class = "rocrange_error_classes")
  expect_error(auc_of(x, group, positive = "tumour"), "negative", class = "rocrange_error_classes")
  fit <- rroc_fit(x, group, positive = "tumour", negative = "healthy")
  expect_equal(glance(fit)$auc, 8 / 9)
  expect_match(printed(fit), "Left out 2 rows in neither class")
  expect_equal(auc_of(x[-(4:5)], factor(group)[-(4:5)], positive = "tumour"), 8 / 9)
  expect_equal(auc_of(x, group, positive = "tumour", negative = c("healthy", "benign")), 14 / 15)
  expect_error(
    auc_of(group == "tumour", x),
    "8 values.*may be the marker",
    class = "rocrange_error"
  )
  expect_error(auc_of(1:4, c("Yes", "yes", "Yes ", "No"), positive = "Yes"), "\"Yes \"")
})

test_that("blank text is missing, and one class is an error", {
  fit <- rroc_fit(1:6, c("no", "", "no", " ", "yes", "yes"), positive = "yes")
  expect_equal(glance(fit)$n_dropped, 2)
  expect_error(auc_of(1:3, c(1, 1, NA)), "Both classes", class = "rocrange_error_one_class")
  expect_error(auc_of(1:3, list(0, 1, 1)), "vector", class = "rocrange_error_outcome")
})

test_that("several outcomes keep their own types and classes", {
  table <- data.frame(a = factor(c("no", "no", "yes", "yes")), b = c(1, 0, 1, 0), x = 1:4)
  screen <- rroc_screen(cbind(a, second = b) ~ ., table, positive = list(a = "yes"))
  expect_equal(rlang::set_names(screen$auc, screen$outcome), c(a = 1, second = 0.25))
  expect_equal(rroc_screen(table["x"], table[1:2], positive = c(a = "yes"))$auc, screen$auc)
  expect_error(rroc_screen(cbind(a, b) ~ x, table, positive = list(z = 1)), "named by outcome")
  expect_error(rroc_fit(cbind(b, b == 0) ~ x, table), "one outcome", class = "rocrange_error")
})

test_that("a labelled outcome is matched by value or by label", {
  skip_if_not_installed("haven")
  outcome <- haven::labelled_spss(c(1, 1, 2, 2, 9), c(ill = 2, well = 1), na_values = 9)
  expect_equal(auc_of(1:5, outcome, positive = 2), 1)
  expect_equal(auc_of(1:5, outcome, positive = "well"), 0)
})
