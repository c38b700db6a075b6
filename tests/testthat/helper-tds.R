# The fixtures are simulated; their expected values come from a separate program in plain R.
tds_fixture <- function(name = "balanced3") {
  read <- function(suffix) {
    utils::read.csv(testthat::test_path("fixtures", paste0(name, suffix, ".csv")))
  }
  list(data = read(""), cutpoints = read("_cutpoints")$cutpoint, expected = read("_expected"))
}

fixture_fit <- function(
  data = tds_fixture()$data,
  formula = d ~ y,
  covariates = ~x,
  cutpoints = c(-1.12, 1.72),
  method = "sl",
  ...
) {
  tds_fit(formula, data, covariates, cutpoints, method = method, ...)
}

in_sds <- function(cutpoints, ...) tds_design(cutpoints, c(...), unit = "sd")
