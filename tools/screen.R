# Installs what is missing, screens a table, prints the result and writes rocrange-screen.png.
usage <- c(
  "Usage: Rscript tools/screen.R [FILE OUTCOME [POSITIVE [NEGATIVE ...]]] [OPTION ...]",
  "  --exclude=NAME    a column that is no marker; give it again for each",
  "  --below=WORD      stands for a value below the detection limit; give it again for each",
  "  --sep=';'         the separator; --sep=tab for tabs",
  "  --dec=.  --dec=,  the decimal mark",
  "  --skip=N          the number of lines above the header",
  "  --charset=NAME    of a text file that is not UTF-8, such as windows-1252",
  "  --sheet=NAME      of an Excel workbook"
)
stop_with_usage <- function(...) stop(paste(c(..., usage), collapse = "\n"), call. = FALSE)

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
tools <- dirname(gsub("~+~", " ", script, fixed = TRUE))
source(file.path(tools, "setup.R"))

given <- commandArgs(trailingOnly = TRUE)
arguments <- given[!startsWith(given, "--")]
flags <- given[startsWith(given, "--")]
settings <- split(sub("^[^=]*=", "", flags), sub("^--([^=]*)=.*", "\\1", flags))
known <- c("exclude", "below", "sep", "dec", "skip", "charset", "sheet")
if (length(arguments) == 1 || !all(names(settings) %in% known)) {
  stop_with_usage()
}
# R itself would take an option called --encoding.
names(settings)[names(settings) == "charset"] <- "encoding"
settings$sep <- if (identical(settings$sep, "tab")) "\t" else settings$sep
settings$skip <- if (!is.null(settings$skip)) strtoi(settings$skip, 10)
if (length(arguments) > 0 && !file.exists(arguments[1])) {
  stop_with_usage(paste0("There is no file ", arguments[1], "."))
}
reader <- if (grepl("[.]xls[xm]?$", arguments[1], ignore.case = TRUE)) "readxl" else "data.table"
install_rocrange(dirname(tools), if (length(arguments) > 0) reader else "survival")
library(rocrange)
options(rlang_backtrace_on_error = "none", width = 100)

set.seed(1)
if (length(arguments) == 0) {
  message("Death within five years in the Mayo Clinic's PBC trial, survival::pbc.")
  hits <- rroc_screen(
    Surv(time, status == 2) ~ age + bili + chol + protime + copper + alk.phos + ast + platelet,
    survival::pbc[1:312, ],
    horizon = 1826
  )
} else {
  table <- do.call("read_study", c(arguments[1], settings[names(settings) != "exclude"]))
  # A name may be typed in another case, unless that could mean two columns.
  column <- function(name) {
    alike <- names(table)[tolower(names(table)) == tolower(name)]
    as.name(if (length(alike) == 1) alike else name)
  }
  markers <- Reduce(function(kept, name) call("-", kept, column(name)), settings$exclude, quote(.))
  hits <- withCallingHandlers(
    rroc_screen(
      stats::as.formula(call("~", column(arguments[2]), markers), baseenv()),
      table,
      positive = if (length(arguments) > 2) arguments[3],
      negative = if (length(arguments) > 3) arguments[-(1:3)]
    ),
    rocrange_error_classes = function(e) message("Classes follow the outcome's name.\n", usage[1])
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
