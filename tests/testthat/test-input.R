y <- c(0, 0, 0, 1, 1, 1)
table <- data.frame(
  y,
  `IL-6` = c(1, 2, 4, 3, 5, 6),
  `CD4+ %` = c(1, 4, 5, 2, 3, 6),
  IL = 1:6,
  check.names = FALSE
)
aucs <- function(...) {
  screen <- rroc_screen(..., n_perm = 0)
  rlang::set_names(screen$auc, screen$marker)[order(screen$marker, method = "radix")]
}

test_that("all spellings give one result, with names unchanged", {
  expected <- c("CD4+ %" = 5 / 9, IL = 1, "IL-6" = 8 / 9)
  expect_equal(aucs(y ~ ., table), expected)
  expect_equal(aucs(y ~ ., data = table), expected)
  expect_equal(table |> aucs(y ~ `IL-6` + (`CD4+ %` + "IL")), expected)
  expect_equal(aucs(table[-1], y), expected)
  expect_equal(aucs(as.matrix(table[-1]), y), expected)
  expect_equal(aucs(y ~ ., as.matrix(table)), expected)
  markers <- as.matrix(table[-1])
  expect_equal(aucs(y ~ markers), expected)
})

test_that("formulas remove, compute and never repeat markers", {
  expect_named(aucs(y ~ . - IL - `IL-6`, table), "CD4+ %")
  expect_named(aucs(y ~ . - (IL + `IL-6`), table), "CD4+ %")
  expect_named(aucs(y ~ IL + . + IL, table), c("CD4+ %", "IL", "IL-6"))
  expect_equal(aucs(y ~ log(IL) + I(-IL), table), c("I(-IL)" = 0, "log(IL)" = 1))
  expect_named(aucs(IL > 3 ~ . - y, table), c("CD4+ %", "IL-6"))
})

test_that("a formula that would be misread is refused", {
  expect_error(aucs(y ~ IL - 6, table), "backticks", class = "rocrange_error_formula")
  hla <- data.frame(y, HLA = 1:6, DR = 6:1, `HLA-DR` = 1:6, check.names = FALSE)
  expect_error(aucs(y ~ HLA - DR, hla), "backticks", class = "rocrange_error_formula")
  expect_error(aucs(y ~ IL * y, table), "I\\(", class = "rocrange_error_formula")
  expect_error(aucs(~IL, table), "no outcome", class = "rocrange_error_formula")
  expect_error(aucs(y ~ il6, table), "Did you mean `IL-6`", class = "rocrange_error_column")
  expect_error(aucs(y ~ log(nope), table), "`nope`", class = "rocrange_error_column")
  expect_error(aucs(y ~ . - nope, table), "`nope`", class = "rocrange_error_column")
  expect_error(aucs(y ~ c, table), "`c`", class = "rocrange_error_column")
  expect_error(aucs(y ~ IL, cbind(table, IL = 6:1)), "Several", class = "rocrange_error_column")
})

test_that("very wide tables and very long formulas work", {
  withr::local_seed(1)
  wide <- as.data.frame(noise(6, 50000))
  wide$y <- y
  expect_equal(nrow(rroc_screen(y ~ . - V1, wide, n_perm = 0)), 49999)
  long <- stats::reformulate(paste0("V", 1:3000), "y")
  expect_setequal(rroc_screen(long, wide, n_perm = 0)$marker, paste0("V", 1:3000))
})

test_that("repeated and empty column names lose no marker", {
  markers <- cbind(gene = 1:6, gene = 6:1, c(1, 2, 4, 3, 5, 6))
  expect_equal(aucs(markers, y), c(V3 = 8 / 9, gene = 1, gene = 0))
  expect_equal(
    aucs(y ~ ., data.frame(y, markers[, 1:2], check.names = FALSE)),
    c(gene = 1, gene = 0)
  )
})

test_that("wrong arguments are named, and the user's call is blamed", {
  error <- expect_error(rroc_fit(y ~ IL, table, nperm = 5), "`nperm`", class = "rocrange_error")
  expect_equal(error$call[[1]], quote(rroc_fit))
  expect_error(rroc_fit(y ~ IL, table, 5), "named", class = "rocrange_error_argument")
  bad <- list(
    n_perm = -1,
    n_perm = 1.5,
    n_perm = NA,
    n_perm = 1e12,
    min_kept = 2.5,
    min_kept = 7,
    threads = 0,
    direction = "auto",
    na_rm = NA,
    positive = NA
  )
  for (i in seq_along(bad)) {
    expect_error(
      do.call(rroc_screen, c(list(y ~ IL, table), bad[i])),
      names(bad)[i],
      class = "rocrange_error_argument"
    )
  }
})

test_that("data of the wrong shape are refused", {
  expect_error(rroc_fit(1:5, y), "5 rows", class = "rocrange_error_data")
  expect_error(rroc_screen(t(table[-1]), y), "transpose", class = "rocrange_error_data")
  expect_error(rroc_screen(table, "y"), "formula", class = "rocrange_error_data")
  expect_error(rroc_screen(y ~ ., table[0, ]), "no rows", class = "rocrange_error_data")
  expect_error(rroc_screen(y ~ ., table[1]), "no markers", class = "rocrange_error_data")
  expect_error(rroc_fit(y ~ ., table), "rroc_screen", class = "rocrange_error_marker")
  expect_error(rroc_fit(table$typo, y), "NULL", class = "rocrange_error_argument")
  expect_error(rroc_fit(), class = "rocrange_error_argument")
})

test_that("sample names that disagree are never paired by position", {
  x <- matrix(1:6, dimnames = list(letters[1:6], "m"))
  expect_error(
    aucs(x, rlang::set_names(y, letters[6:1])),
    "disagree",
    class = "rocrange_error_data"
  )
  expect_equal(aucs(x, rlang::set_names(y, letters[1:6])), c(m = 1))
})

test_that("missing values are dropped and counted, or refused", {
  y <- c(0, 0, 0, NA, 1, 1, 1, 1, 0)
  x <- c(1, NA, 4, 9, 3, NaN, 6, 5, 2)
  fit <- rroc_fit(x, y)
  expect_equal(
    as.list(glance(fit)[c("auc", "n_pos", "n_neg", "n_dropped")]),
    list(auc = 8 / 9, n_pos = 3, n_neg = 3, n_dropped = 3)
  )
  expect_match(printed(fit), "Dropped 3 of 9 rows")
  expect_error(rroc_fit(x, y, na_rm = FALSE), "`y` has 1 missing", class = "rocrange_error_missing")
  expect_error(rroc_fit(x[-4], y[-4], na_rm = FALSE), "2 missing", class = "rocrange_error_missing")
})
