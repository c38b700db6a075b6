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
  expect_match(
    as_text(render_template("biomarker-screen", "html_document")),
    "Each of 10 markers.*10,000 random.*second cohort"
  )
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
      n_perm = 200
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
