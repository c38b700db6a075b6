y <- c(0, 0, 0, 1, 1, 1)
x <- c(2, 9, 11, 10, 25, 100)
auc_of <- function(...) glance(rroc_fit(..., n_perm = 0))$auc

test_that("everything with an order is a marker", {
  time <- as.POSIXct("2020-01-01", tz = "UTC") + x
  markers <- list(
    as.integer(x),
    ordered(x),
    as.Date("2020-01-01") + x,
    time,
    as.POSIXlt(time),
    I(x),
    ts(x),
    as.difftime(x, units = "days"),
    scale(x),
    array(x),
    x * 1e306,
    x * 5e-324
  )
  for (marker in markers) {
    expect_equal(auc_of(marker, y), 8 / 9)
    expect_output(print(rroc_fit(marker, y)), "0.889")
  }
  expect_equal(auc_of(x > 9, y), 5 / 6)
  expect_equal(auc_of(ordered(x, rev(sort(x))), y), 1 / 9)
})

test_that("integer64 keeps its exact order", {
  skip_if_not_installed("bit64")
  expect_equal(auc_of(bit64::as.integer64(x - 10), y), 8 / 9)
  huge <- bit64::as.integer64("4611686018427387904") + bit64::as.integer64(c(1, 2, 4, 3, 5, 6, NA))
  expect_equal(auc_of(huge, bit64::as.integer64(c(y, 0))), 8 / 9)
  fit <- rroc_fit(huge[c(6, 1:5)], c(0, 0, 0, 1, 1, 1))
  expect_equal(glance(fit)$threshold, 2^62)
  expect_match(printed(fit), "< 4611686018427387910")
})

test_that("codes that SPSS declares missing are missing", {
  skip_if_not_installed("haven")
  expect_equal(auc_of(haven::labelled_spss(c(x, 999), na_values = 999), c(y, 0)), 8 / 9)
})

test_that("text and unordered factors are refused, with the cure", {
  refused <- function(marker, pattern) {
    expect_error(rroc_fit(y ~ marker), pattern, class = "rocrange_error_marker")
  }
  refused(as.character(x), "`marker` is text.*as.numeric")
  refused(factor(x), "`marker` is an unordered factor.*as.character")
  refused(c(x[-1], "<0.5"), "\"<0.5\".*a tie beyond")
  refused(c(x[-1], "1,5"), "\"1,5\".*dec = ")
  refused(letters[1:6], "ordered\\(")
  refused(c(x[-1], "{stop()} \xb5"), "stop")
  refused(as.list(x), "<list>")
  refused(complex(real = x), "<complex>")
})

test_that("`.` names what it leaves out, once", {
  table <- data.frame(y, x, id = letters[1:6], crp = c(x[-1], "<0.5"))
  messages <- capture_messages(screen <- rroc_screen(y ~ ., table))
  expect_length(messages, 1)
  expect_match(messages, "`id` and `crp`.*\"<0.5\"")
  expect_equal(screen$marker, "x")
  expect_match(printed(screen), "`id` and `crp`")
})

test_that("a threshold is printed on the marker's scale, with the digits it needs", {
  y <- c(1, 0, 0, 0, 1, 1, 1)
  expect_match(printed(rroc_fit(as.Date("2024-03-01") + 0:6, y)), ">= 2024-03-02")
  expect_match(printed(rroc_fit(ordered(letters[1:7]), y)), ">= b,")
  expect_match(printed(rroc_fit(1 + (0:6) * 1e-7, y)), ">= 1.0000000?[15]")
})
