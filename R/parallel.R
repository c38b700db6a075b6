# What the core's parallel loop needs from R: a thread count, a progress bar and a seed.

loaded <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  loaded$process <- Sys.getpid()
}

resolve_threads <- function(threads) {
  count <- function(value, name) check_count(value, 1, .Machine$integer.max, name)
  from_environment <- strtoi(Sys.getenv("RCPP_PARALLEL_NUM_THREADS"), base = 10)
  threads <- if (!is.null(threads)) {
    count(threads, "threads")
  } else if (!is.null(getOption("rocrange.threads"))) {
    count(getOption("rocrange.threads"), "options(rocrange.threads)")
  } else if (isTRUE(from_environment >= 1)) {
    from_environment
  } else {
    unname(parallelly::availableCores())
  }
  # TBB does not survive a fork. The second test is for a package first loaded in the child.
  if (threads > 1 && (Sys.getpid() != loaded$process || parallelly::isForkedChild())) {
    1L
  } else {
    threads
  }
}

# The bar closes when `frame` returns. cli shows it only after a couple of seconds.
new_runner <- function(threads, label = NULL, n_values = Inf, frame = parent.frame()) {
  force(frame)
  # Counting the cores takes longer than a small job does.
  threads <- threads %||% if (n_values < 2e4) 1L
  bar <- NULL
  report <- function(stage, share_done) {
    if (isTRUE(getOption("knitr.in.progress"))) {
      return(invisible())
    }
    bar <<- bar %||%
      cli::cli_progress_bar(
        total = 1000,
        format = "{cli::pb_bar} {cli::pb_percent} {cli::pb_status}",
        auto_terminate = FALSE,
        current = FALSE,
        .envir = frame
      )
    status <- paste(c(label, stage), collapse = ": ")
    cli::cli_progress_update(
      set = round(1000 * share_done),
      status = status,
      id = bar,
      .envir = frame
    )
  }
  list(threads = resolve_threads(threads), report = report)
}

# Drawn on the main thread, so that set.seed() governs every stream of the core.
draw_seed <- function() sample.int(.Machine$integer.max, 2, replace = TRUE)

# For one step of a longer job, which has its own progress bar.
quiet_runner <- function(threads) {
  check_still_wanted()
  list(threads = threads, report = check_still_wanted)
}

# On a worker, the sender keeps this file for as long as it waits for the result.
check_still_wanted <- function(...) {
  if (!is.null(loaded$job_file) && !file.exists(loaded$job_file)) {
    fail("worker", "The call that sent this job has ended.")
  }
}
