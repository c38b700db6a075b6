odd_names <- c("CD4+/CD8-", "a|b", "<b>", "IFN\u03b3", "*x* _y_ $z$ \\(w\\)", "[l](u) @c `k` &lt;")

render_template <- function(template, format, ..., frame = parent.frame()) {
  testthat::skip_on_cran()
  for (package in c("rmarkdown", "survival", "data.table")) {
    testthat::skip_if_not_installed(package)
  }
  testthat::skip_if_not(rmarkdown::pandoc_available() && l10n_info()$`UTF-8`)
  file <- file.path(withr::local_tempdir(.local_envir = frame), "report.Rmd")
  rmarkdown::draft(file, template, "rocrange", edit = FALSE)
  rmarkdown::render(
    file,
    format,
    params = list(...),
    quiet = TRUE,
    envir = new.env(parent = globalenv())
  )
}

as_text <- function(file) {
  force(file) # may skip the test
  text <- withr::local_tempfile()
  rmarkdown::pandoc_convert(
    file,
    "plain",
    output = text,
    options = c("--wrap=none", "--columns=1000")
  )
  paste(readLines(text, encoding = "UTF-8"), collapse = "\n")
}

test_that("both templates render as they are", {
  report <- render_template("biomarker-screen", "html_document")
  text <- as_text(report)
  expect_match(text, "p < 2.9e-19.*is a proven upper bound")
  expect_match(text, "Panel of 8 markers.*Calibration.*another was fitted.*Validation of 1 cut-off")
  expect_match(text, "Of 10 markers, each.*10,000 random.*proven upper bounds.*A second panel")
  expect_match(text, "In every row: Horizon = 1826; Rule = chosen")
  expect_no_match(text, "`")
  expect_match(readLines(report), "Scroll sideways", all = FALSE)
  expect_match(
    as_text(render_template("tds-study", "word_document")),
    "This study: verifies 300.*cut at -1.1, 1.7"
  )
})

test_that("users' names stay text in HTML and in Word", {
  table <- withr::with_seed(
    1,
    data.frame(rep(c("<i>ill", "well"), 20), 1:2 > 0, noise(40, 6) + 1:0, rep(1:2, each = 20))
  )
  names(table) <- c("the *class*", "id", odd_names, "site")
  file <- withr::local_tempfile(fileext = ".csv")
  utils::write.table(table, file, sep = ";", dec = ",", row.names = FALSE, qmethod = "double")
  for (format in c("html_document", "word_document")) {
    text <- as_text(render_template(
      "biomarker-screen",
      format,
      data = file,
      dec = ",",
      outcome = "the *class*",
      positive = "<i>ill",
      exclude = "id",
      strata = "site",
      n_perm = 200,
      panel_size = 2
    ))
    for (name in c(odd_names, "the *class*", "<i>ill", "6 markers", "within their strata")) {
      expect_match(text, name, fixed = TRUE)
    }
  }
})

test_that("a study's own sample fills the second template", {
  data <- with(
    tds_fixture()$data,
    data.frame(`IL-6` = -y, ill = d, arm = (4 - component) %% 4, check.names = FALSE)
  )
  report <- render_template(
    "tds-study",
    "html_document",
    data = data,
    outcome = "ill",
    marker = "IL-6",
    direction = "lower",
    component = "arm",
    cutpoints = c(-1.72, 1.12),
    n_sim = 50
  )
  expect_match(
    as_text(report),
    sprintf(
      "ROC of IL-6 for ill.*AUC %.3f",
      glance(fixture_fit(covariates = NULL, method = "robust"))$auc
    )
  )
})

test_that("a small study's report says what could not be done, and claims none of it", {
  data <- withr::with_seed(1, data.frame(ill = rep(0:1, c(6, 4)), a = rnorm(10), b = rnorm(10)))
  text <- as_text(render_template(
    "biomarker-screen",
    "html_document",
    data = data,
    outcome = "ill"
  ))
  expect_match(text, "could not be cross-validated.*No panel could be fitted. A panel needs 10")
  methods <- sub(".*Methods", "", text)
  expect_match(methods, "come from all 210 permutations")
  expect_no_match(methods, "random|was validated|panel|second cohort")
})

test_that("the templates pass on only the file's options that are set", {
  skip_if_not_installed("knitr")
  report <- new.env()
  code <- parse(system.file("rmarkdown", "report-setup.R", package = "rocrange"))
  eval(Find(function(line) identical(line[[2]], quote(read_table)), code), report)
  report$read_study <- function(...) list(...)
  expect_identical(
    report$read_table("a.csv", list(sep = NULL, skip = 2, below = "ND", seed = 1)),
    list("a.csv", skip = 2, below = "ND")
  )
})

test_that("printouts and methods say where each p-value comes from", {
  withr::local_seed(1)
  y <- rep(0:1, 50)
  x <- cbind(strong = rnorm(100) + 3 * y, tied = rep(1:10, each = 10), weak = rnorm(100))
  both <- function(hits) c(printed(hits), screen_methods(hits, NULL, NULL)$tests)
  hits <- rroc_screen(x, y)
  expect_match(both(hits), "2 markers come from [0-9]{3} to 10,000 random permutations")
  expect_match(both(hits), "1 marker is a proven upper bound")
  expect_match(both(hits)[2], "stop short of 10,000 once 400.*max-T error could stop")
  expect_match(printed(hits[1, ]), "The p-value is a proven upper bound")
  expect_match(
    printed(rroc_fit(x[, 1], y)),
    "is a proven upper bound, given because none of 10,000"
  )
  expect_match(printed(rroc_fit(x[, 2], y)), "comes from [0-9]{3} random permutations[.]")

  halves <- rep(1:2, each = 50)
  expect_match(printed(rroc_fit(x[, 1], y, by = halves)), "The p-values are proven upper bounds")
  expect_match(
    printed(rroc_fit(x[, 1], y, strata = halves)),
    "comes from 10,000 random permutations, of which none was as extreme"
  )
  hits <- rroc_screen(x, y, strata = halves, n_perm = 100)
  expect_match(both(hits), "come from 100 to [0-9,]+ random permutations; for 1 marker, none was")
  expect_match(both(hits)[2], "extra rounds beyond the first 100")
  expect_no_match(both(hits), "proven|stop")

  expect_match(both(rroc_screen(x[1:10, -2], y[1:10])), "come from all 252 permutations")
  expect_match(both(rroc_screen(x, y, n_perm = 0)), "No tests were run")
  large <- both(rroc_screen(noise(2500, 2), rep(0:1, 1250)))
  expect_match(large, "The p-values are computed")
  expect_match(large[2], "error rate by Holm")
  expect_no_match(large[2], "max-T|random|shuffled")
})

test_that("every result that has a printout prints as Markdown", {
  methods <- getNamespaceInfo("rocrange", "S3methods")
  classes <- function(generic) unlist(methods[unlist(methods[, 1]) == generic, 2])
  # These are data, a figure, a recipe's step, and a tree that needs its indents.
  verbatim <- c("cyto_events", "tds_component", "rocrange_figure", "step_restrict", "cyto_tree")
  expect_setequal(setdiff(classes("print"), classes("knit_print")), verbatim)
})

test_that("Markdown has code for quoted names, and states constant columns once", {
  expect_identical(as_paragraph("No `CD4*CD8*`, a*b."), "No `CD4*CD8*`, a&#42;b.")
  rlang::local_bindings(markdown = TRUE, .env = printing)
  columns <- list(Marker = c("a", "b"), Range = c("all", "all"), AUC = 1:2, Empty = c("", ""))
  lines <- utils::capture.output(say_short_table(columns))
  expect_identical(lines[2], "| Marker | AUC |")
  expect_match(lines, "In every row.* Range .* all", all = FALSE)
})
