# Installs what is missing, screens a table, prints the result and writes rocrange-screen.png.
usage <- "Usage: Rscript tools/screen.R [FILE.csv OUTCOME [POSITIVE [NEGATIVE ...]]]"

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
tools <- dirname(gsub("~+~", " ", script, fixed = TRUE))
source(file.path(tools, "setup.R"))

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 1) {
  stop(usage, call. = FALSE)
}
if (length(arguments) > 0 && !file.exists(arguments[1])) {
  stop("There is no file ", arguments[1], ".\n", usage, call. = FALSE)
}
# data.table recognises decimal commas from version 1.16 on.
install_rocrange(
  dirname(tools),
  if (length(arguments) > 0) "data.table (>= 1.16.0)" else "survival"
)
library(rocrange)
options(rlang_backtrace_on_error = "none", width = 100)

read_table <- function(path) {
  # fread() only warns when it stops early or drops a line.
  withCallingHandlers(
    data.table::fread(
      file = path,
      header = TRUE,
      data.table = FALSE,
      integer64 = "double",
      blank.lines.skip = TRUE,
      na.strings = c("", "NA", "N/A", "n/a", "#N/A", "NULL")
    ),
    warning = function(w) {
      stop("Cannot read all of ", path, ": ", conditionMessage(w), call. = FALSE)
    }
  )
}

set.seed(1)
if (length(arguments) == 0) {
  message("Death within five years in the Mayo Clinic's PBC trial, survival::pbc.")
  hits <- rroc_screen(
    Surv(time, status == 2) ~ age + bili + chol + albumin + copper + alk.phos + ast + platelet,
    survival::pbc,
    horizon = 1826
  )
} else {
  hits <- withCallingHandlers(
    rroc_screen(
      stats::as.formula(call("~", as.name(arguments[2]), quote(.)), baseenv()),
      read_table(arguments[1]),
      positive = if (length(arguments) > 2) arguments[3],
      negative = if (length(arguments) > 3) arguments[-(1:3)]
    ),
    rocrange_error_classes = function(e) message("Classes follow the outcome's name.\n", usage)
  )
}
print(hits, n = 20)
ggplot2::ggsave(
  "rocrange-screen.png",
  autoplot(hits, n_best = 10),
  width = 8,
  height = 5,
  dpi = 120
)
message("Wrote rocrange-screen.png.")
