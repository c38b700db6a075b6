# read_study() against the library calls under it. The workbooks need openxlsx.
source(system.file("bench", "common.R", package = "rocrange"))
data.table::setDTthreads(1)
set.seed(1)

study <- function(n, p) {
  data.frame(
    id = sprintf("P%07d", seq_len(n)),
    group = sample(c("ill", "well"), n, TRUE),
    matrix(round(rnorm(n * p), 3), n)
  )
}

compare <- function(n, p, write, peer, extension) {
  path <- withr::local_tempfile(fileext = extension)
  write(study(n, p), path)
  seconds <- race(rocrange = \() read_study(path), library = \() peer(path), times = 7)
  report(sprintf("%d x %d, %s", n, p, extension), seconds)
}

compare(200, 20000, data.table::fwrite, data.table::fread, ".csv")
compare(1e6, 5, data.table::fwrite, data.table::fread, ".csv")
if (requireNamespace("openxlsx", quietly = TRUE)) {
  compare(200, 1000, openxlsx::write.xlsx, readxl::read_excel, ".xlsx")
  compare(20000, 5, openxlsx::write.xlsx, readxl::read_excel, ".xlsx")
}
