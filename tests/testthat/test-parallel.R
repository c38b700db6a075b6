trace_threads <- function(threads, failing = 0) {
  cpp_trace_threads(30, 5, failing, new_runner(threads))
}

in_new_process <- function(code, ...) {
  skip_on_cran()
  skip_if(pkgload::is_dev_package("rocrange"), "needs the installed package")
  callr::r_bg(code, ...)
}

test_that("the thread count comes from the argument, the option, then the environment", {
  withr::local_envvar(RCPP_PARALLEL_NUM_THREADS = "5")
  withr::local_options(rocrange.threads = 4)
  expect_equal(resolve_threads(3), 3)
  expect_equal(resolve_threads(NULL), 4)
  withr::local_options(rocrange.threads = NULL)
  expect_equal(resolve_threads(NULL), 5)
  withr::local_envvar(RCPP_PARALLEL_NUM_THREADS = "auto")
  expect_equal(resolve_threads(NULL), unname(parallelly::availableCores()))
})

for (backend in c("tbb", "tinythread")) {
  test_that(paste("threads are honoured and errors raised under", backend), {
    skip_on_cran()
    skip_if(parallelly::availableCores() < 2)
    process <- in_new_process(
      function() {
        trace <- function(threads, n_items = 8, failing = 0) {
          runner <- asNamespace("rocrange")$new_runner(threads)
          asNamespace("rocrange")$cpp_trace_threads(n_items, 15, failing, runner)
        }
        list(
          one = trace(1),
          two = trace(2),
          one_again = trace(1),
          long = trace(2, 40),
          error = tryCatch(trace(2, failing = 5), error = conditionMessage)
        )
      },
      env = c(callr::rcmd_safe_env(), RCPP_PARALLEL_BACKEND = backend)
    )
    traces <- process$wait()$get_result()
    expect_equal(lengths(lapply(traces[1:3], unique)), c(one = 1, two = 2, one_again = 1))
    expect_true(all(nzchar(traces$long)))
    expect_equal(traces$error, "a worker failed")
  })
}

test_that("a forked child runs on one thread and gives the parent's result", {
  skip_on_os("windows")
  # In a process of its own, since parallel and callr both want to reap this one's children.
  process <- in_new_process(function() {
    x <- matrix(sin(1:1200), 40)
    run <- function(...) withr::with_seed(1, rocrange::rroc_screen(x, rep(0:1, 20), threads = 2))
    inner <- asNamespace("rocrange")
    trace <- function() inner$cpp_trace_threads(30, 5, 0, inner$new_runner(2))
    list(
      parent = run(),
      children = parallel::mclapply(1:2, run, mc.cores = 2),
      threads = parallel::mccollect(parallel::mcparallel(trace()))[[1]]
    )
  })
  withr::defer(process$kill())
  found <- process$wait(60000)$get_result()
  expect_identical(found$children, list(found$parent, found$parent))
  expect_length(found$threads, 30)
  expect_length(unique(found$threads), 1)
})

test_that("an interrupt stops a run that would take hours, and the next call works", {
  process <- in_new_process(function() {
    x <- matrix(stats::rpois(2e5, 50), 200)
    options(cli.progress_show_after = 0)
    stopped <- tryCatch(
      rocrange::rroc_screen(x, rep(0:1, 100), n_perm = 1e7, threads = 2),
      interrupt = function(condition) "interrupted"
    )
    list(stopped, rocrange::rroc_screen(1:4, c(0, 0, 1, 1))$auc)
  })
  withr::defer(process$kill())
  # The progress bar shows that the core is running.
  process$poll_io(60000)
  process$interrupt()
  expect_equal(process$wait(60000)$get_result(), list("interrupted", 1))
})

test_that("progress is shown on long runs, but not in knitr", {
  withr::local_options(cli.progress_show_after = 0, cli.progress_handlers_only = "logger")
  expect_output(trace_threads(1), "updated")
  skip_if_not_installed("knitr")
  withr::local_options(knitr.in.progress = TRUE)
  expect_silent(trace_threads(1))
})
