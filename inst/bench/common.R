# Shared by the benchmarks. All data are simulated.
library(rocrange)
options(cli.progress_show_after = Inf)
# Most laptops have no wider vectors than these.
if ("avx2" %in% rocrange:::cpp_kernel_paths()) {
  options(rocrange.path = "avx2")
}

# Seconds for each call: warmed up, then the best of `times` runs, taken in turns so that a busy
# machine slows all alike. Quick calls are repeated within a run.
race <- function(..., times = 3) {
  calls <- Filter(is.function, list(...))
  once <- function(call, repeats = 1) {
    system.time(
      for (i in seq_len(repeats)) {
        call()
      }
    )[["elapsed"]] /
      repeats
  }
  repeats <- ceiling(0.2 / pmax(vapply(calls, once, 0), 0.002))
  apply(replicate(times, mapply(once, calls, repeats)), 1, min)
}

report <- function(task, seconds, ours = "rocrange") {
  for (peer in setdiff(names(seconds), ours)) {
    cat(sprintf(
      "%-52s %8.4f s   %-22s %8.4f s   ratio %6.1f\n",
      task,
      seconds[[ours]],
      peer,
      seconds[[peer]],
      seconds[[peer]] / seconds[[ours]]
    ))
  }
}

# Megabytes that `work` adds to the peak memory of a new process, beyond what `prepare` made. Linux.
peak_megabytes <- function(prepare, work) {
  callr::r(args = list(prepare, work), function(prepare, work) {
    status <- function(field) {
      as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
    }
    loadNamespace("rocrange")
    data <- prepare()
    gc()
    writeLines("5", "/proc/self/clear_refs")
    before <- status("VmRSS")
    work(data)
    c(before = before, added = status("VmHWM") - before)
  })
}

show <- function(title, table) {
  cat("\n", title, "\n", sep = "")
  print(table, digits = 2, row.names = is.matrix(table), width = 120)
}
