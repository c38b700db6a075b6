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

files <- data.frame(
  n = c(200, 1e6, 200, 20000),
  p = c(20000, 5, 1000, 5),
  is_text = c(TRUE, TRUE, FALSE, FALSE)
)
for (k in which(files$is_text | requireNamespace("openxlsx", quietly = TRUE))) {
  file <- files[k, ]
  path <- tempfile(fileext = if (file$is_text) ".csv" else ".xlsx")
  write <- if (file$is_text) data.table::fwrite else openxlsx::write.xlsx
  read <- if (file$is_text) data.table::fread else readxl::read_excel
  write(study(file$n, file$p), path)
  seconds <- race(rocrange = \() read_study(path), library = \() read(path), times = 7)
  report(sprintf("%d x %d, %s", file$n, file$p, tools::file_ext(path)), seconds)
  unlink(path)
}
