# Installs what is missing, then runs the R tests, and the C++ tests under the sanitisers.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
tools <- dirname(gsub("~+~", " ", script, fixed = TRUE))
source(file.path(tools, "setup.R"))
root <- normalizePath(dirname(tools))

compiler <- system2(file.path(R.home("bin"), "R"), c("CMD", "config", "CXX17"), stdout = TRUE)

has_catch2 <- function() {
  probe <- tempfile(fileext = ".cpp")
  writeLines("#include <catch2/catch.hpp>", probe)
  system(paste(compiler, "-E", shQuote(probe)), ignore.stdout = TRUE, ignore.stderr = TRUE) == 0
}

install_catch2 <- function() {
  commands <- c(
    "apt-get" = "apt-get update && apt-get install -y catch2",
    dnf = "dnf install -y catch2-devel",
    pacman = "pacman -S --noconfirm catch2-v2"
  )
  command <- commands[nzchar(Sys.which(names(commands)))][1]
  if (!is.na(command) && Sys.info()[["effective_user"]] == "root") {
    system(command)
  }
  if (!has_catch2()) {
    stop(
      "The C++ tests need the single header of Catch2 version 2, <catch2/catch.hpp>.\n",
      if (!is.na(command)) sprintf("Install it with: sudo sh -c '%s'\n", command),
      "If your system has only version 3, save catch.hpp of release 2.13.10 as",
      " DIR/catch2/catch.hpp and set CPATH=DIR.",
      call. = FALSE
    )
  }
}

run_r_tests <- function() {
  Sys.setenv(NOT_CRAN = "true", R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  results <- as.data.frame(testthat::test_dir(
    file.path(root, "tests", "testthat"),
    package = "rocrange",
    load_package = "installed",
    reporter = "summary",
    stop_on_failure = FALSE
  ))
  failed <- results$failed > 0 | results$error | results$warning > 0
  skipped <- results$skipped & !failed
  c(passed = sum(!failed & !skipped), failed = sum(failed), skipped = sum(skipped))
}

# Returns at once, so that the C++ tests compile while the R tests run.
start_core_build <- function() {
  Sys.setenv(EIGEN = system.file("include", package = "RcppEigen"))
  folder <- shQuote(file.path(root, "tests", "cpp"))
  pipe(paste("make -s -j2 -C", folder, shQuote(paste0("CXX=", compiler))), "r")
}

run_core_tests <- function(building) {
  build <- file.path(root, "tests", "cpp", "build")
  writeLines(readLines(building))
  if (close(building) != 0) {
    return(c(passed = 0, failed = 1, skipped = 0))
  }
  # In this report each test case ends in one line that says whether it passed.
  report <- suppressWarnings(system2(file.path(build, "core-tests"), c("-r", "xml"), stdout = TRUE))
  # A skipped one counts as passed there, after a warning.
  skips <- trimws(grep("^\\s*skipped: ", report, value = TRUE))
  writeLines(sprintf("A C++ test was %s.", skips))
  passed <- sum(grepl("<OverallResult success=\"true\"", report)) - length(skips)
  failed <- sum(grepl("<OverallResult success=\"false\"", report))
  if (!is.null(attr(report, "status"))) {
    system2(file.path(build, "core-tests"))
    failed <- max(1, failed)
  }
  c(passed = passed, failed = failed, skipped = length(skips))
}

if (!has_catch2()) {
  install_catch2()
}
install_rocrange(root, declared(root, "Config/Needs/test"))
building <- start_core_build()
counts <- rbind(R = run_r_tests(), "C++" = run_core_tests(building))
print(counts)
writeLines(toString(paste(colSums(counts), colnames(counts))))
quit(status = as.integer(sum(counts[, "failed"]) > 0))
