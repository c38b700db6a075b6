skip_if_not_installed("MASS")
pima <- MASS::Pima.tr
fit <- roc_fit(type ~ glu + bmi, pima, positive = "Yes")

test_that("every result formats as a plain table of text, and takes broom's arguments", {
  withr::local_seed(1)
  hits <- rroc_screen(type ~ glu + npreg, pima, positive = "Yes", n_perm = 200)
  tds <- tds_fit(d ~ y, tds_simulate(tds_model(), tds_design(n = 300)))
  results <- list(
    fit,
    roc_compare(fit),
    roc_cutoff(fit),
    roc_boot(fit, 50),
    roc_validate(fit),
    roc_size(0.7),
    hits,
    hits[2, ],
    roc_fit(type ~ glu, pima, positive = "Yes", by = age > 30),
    rroc_validate(hits, MASS::Pima.te),
    rroc_fit(type ~ glu, pima, positive = "Yes", n_perm = 0),
    rroc_power(rroc_gen_spread(2), 20, n_sim = 20),
    tds,
    tds_plan(tds_model(), list(a = tds_design(n = 300)), n_sim = 10)
  )
  for (result in results) {
    table <- format(result)
    expect_identical(class(table), "data.frame")
    expect_true(nrow(table) > 0 && all(vapply(table, is.character, NA)) && !anyNA(table))
    expect_false(any(grepl("_", names(table))))
    expect_s3_class(tidy(result, conf.int = TRUE), "tbl_df")
  }
  expect_identical(
    unlist(format(fit)[1, 4:5]),
    c("AUC (95% CI)" = "0.79 (0.72 to 0.85)", "P value" = "< 0.001")
  )
  expect_error(tidy(roc_compare(fit), conf.level = 0.9), "at the level 0.95")
  expect_identical(
    augment(fit, data = pima[1:3, ], marker = "glu"),
    augment(fit, pima[1:3, ], marker = "glu")
  )
  expect_match(printed(summary(fit)), "ROC curves of 2 markers.*123.5")
})

test_that("a loop in an asis chunk prints tables", {
  skip_if_not_installed("knitr")
  chunk <- c(
    "```{r, results = 'asis', echo = FALSE}",
    "for (i in 1:2) print(fit)",
    "for (i in 1:2) knitr::knit_print(fit)",
    "fit",
    "```"
  )
  lines <- strsplit(knitr::knit(text = chunk, quiet = TRUE, envir = environment()), "\n")[[1]]
  expect_identical(sum(grepl("^\\| glu \\| 0.79", lines)), 5L)
})

test_that("no threshold prints its rounding error", {
  expect_identical(
    format_thresholds(0.05 / 2 + 0.07 / 2, list(c(0.05, 0.06, 0.07)), list(NULL)),
    "0.065"
  )
  expect_identical(format_thresholds(0.05 / 2 + 0.07 / 2, NULL, list(NULL)), "0.06")
})

test_that("a number that rounds to zero has no sign", {
  expect_identical(format_fixed(c(-0.0004, -0.0006, -10)), c("0.000", "-0.001", "-10.000"))
})

test_that("a narrow figure has smaller text, and its titles fit", {
  plot <- autoplot(fit) + ggplot2::labs(title = strrep("word ", 16))
  narrow <- fit_to_width(plot, 85, 125)
  expect_lt(narrow$theme$text$size, 8)
  expect_match(narrow$labels$title, "\n")
  expect_identical(fit_to_width(plot, 220, 125)$labels$title, plot$labels$title)
  expect_identical(fit_to_width(plot + ggplot2::theme_bw(14), 85, 125)$theme$text$size, 14)
})

test_that("the rule of a time, a date or a level calls what its threshold does", {
  ill <- rep(0:1, each = 3)
  rule_of <- function(x, direction = "higher", ...) {
    classes <- if (direction == "lower") 1 - ill else ill
    # Perfect markers have no variance.
    roc_cutoff(suppressWarnings(roc_fit(x, classes, direction = direction)), ...)$rule
  }
  start <- as.POSIXct("2020-01-01", tz = "UTC")
  expect_identical(rule_of(start + 0:5), ">= 2020-01-01 00:00:03 UTC")
  expect_identical(rule_of(start + 0:5, "lower"), "<= 2020-01-01 00:00:02 UTC")
  expect_identical(rule_of(start + 0:5 / 4), ">= 2020-01-01 00:00:00.625 UTC")
  expect_identical(rule_of(as.Date(start) + 0:5), ">= 2020-01-04")
  expect_identical(rule_of(as.Date(start) + 0:5 / 8), ">= 2020-01-01 07:30:00")
  stages <- ordered(rep(c("a", "b", "c"), each = 2))
  expect_identical(rule_of(stages, threshold = c(0, 1.5, 4)), c(">= a", ">= b", ">= Inf"))
  expect_identical(rule_of(ill == 1, "lower", threshold = c(-1, 2)), c("<= -Inf", "<= TRUE"))
})
