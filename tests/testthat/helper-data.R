# Other people's data stay outside the repository.
reference_path <- function(...) {
  folder <- Sys.getenv("ROCRANGE_REFERENCE_DATA")
  testthat::skip_if(!nzchar(folder), "ROCRANGE_REFERENCE_DATA is not set")
  file.path(folder, ...)
}

melanoma <- function(part) {
  cohort <- utils::read.csv(reference_path("melanoma", "cohort.csv"), check.names = FALSE)
  cohort[cohort$cohort == part, names(cohort) != "cohort"]
}

pbc_fit <- function(...) {
  testthat::skip_if_not_installed("survival")
  withr::with_seed(1, rroc_fit(status ~ platelet, survival::pbc, positive = 2, negative = 0, ...))
}

noise <- function(n, n_markers) matrix(stats::rnorm(n * n_markers), n)

printed <- function(x, ...) {
  gsub("\\s+", " ", paste(utils::capture.output(print(x, ...)), collapse = " "))
}

expect_draws <- function(plot) {
  file <- withr::local_tempfile(fileext = ".pdf")
  testthat::expect_silent(withr::with_pdf(file, print(plot)))
}

# The built data of a plot's layers of one geom.
layers_of <- function(plot, geom) {
  is_wanted <- vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA)
  lapply(which(is_wanted), function(i) ggplot2::layer_data(plot, i))
}

# Markers of two real cohorts, with their outcomes.
real_cases <- function() {
  testthat::skip_if_not_installed("pROC")
  testthat::skip_if_not_installed("MASS")
  cases <- function(markers, y) lapply(markers, function(x) list(x = x, y = y))
  c(
    cases(pROC::aSAH[c("s100b", "ndka", "wfns")], pROC::aSAH$outcome == "Poor"),
    cases(MASS::Pima.tr[c("glu", "npreg")], MASS::Pima.tr$type == "Yes")
  )
}

peer_roc <- function(case) pROC::roc(case$y, case$x, levels = c(FALSE, TRUE), direction = "<")
