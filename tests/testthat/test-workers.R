local_cluster <- function(frame = parent.frame()) {
  testthat::skip_on_cran()
  testthat::skip_if_not_installed("future")
  testthat::skip_if(pkgload::is_dev_package("rocrange"), "workers need the installed package")
  cluster <- parallelly::makeClusterPSOCK(2, rscript_libs = .libPaths())
  before <- future::plan(future::cluster, workers = cluster)
  withr::defer(
    {
      future::plan(before)
      for (i in 1:2) {
        try(parallel::stopCluster(cluster[i]), silent = TRUE)
      }
    },
    envir = frame
  )
}

test_that("two workers give the sequential results", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  y <- rep(0:1, 25)
  x <- round(noise(50, 101) + outer(y, 101:1 > 98) * 2, 1)
  x[sample(length(x), 50)] <- NA
  x[, 7] <- NA
  withr::defer(rm("gap_for_workers", envir = globalenv()))
  assign("gap_for_workers", 1, globalenv())
  generator <- function(n_pos, n_neg) {
    list(positive = rnorm(n_pos, gap_for_workers), negative = rnorm(n_neg))
  }
  environment(generator) <- globalenv()
  run <- function() {
    withr::with_seed(
      2,
      list(
        rroc_screen(x, y, n_perm = 300),
        rroc_screen(
          as.data.frame(x),
          data.frame(y, z = rev(y)),
          n_perm = 300,
          strata = rep(1:2, each = 25)
        ),
        rroc_screen(Matrix::Matrix(pmax(x, 0), sparse = TRUE), y, n_perm = 300),
        rroc_screen(x, y, covariates = data.frame(age = sin(1:50)), subject = y + 2 * (1:50 %/% 4)),
        rroc_screen(x[, 1], y, n_perm = 300),
        rroc_power(generator, c(8, 16), n_sim = 250),
        tds_plan(tds_model(), tds_design(n = 120), 600, auc = FALSE),
        runif(1)
      )
    )
  }
  expected <- run()
  local_cluster()
  expect_identical(run(), expected)
})

test_that("workers get their share alone, and share this machine's threads", {
  local_cluster()
  describe <- function(block, threads) {
    list(block = block, threads = threads, process = Sys.getpid())
  }
  environment(describe) <- baseenv()
  seen <- run_blocks(list(1:2, 3), describe, 2, "test", .share = function(j) letters[j])
  expect_identical(lapply(seen, `[[`, "block"), list(c("a", "b"), "c"))
  expect_equal(vapply(seen, `[[`, 0, "threads"), c(1, 1))
  expect_false(Sys.getpid() %in% vapply(seen, `[[`, 0, "process"))
})

test_that("a lost worker is an error, not a partial table", {
  local_cluster()
  dying <- function(n_pos, n_neg) quit(save = "no")
  expect_error(
    suppressWarnings(rroc_power(dying, 10, n_sim = 200)),
    class = "rocrange_error_worker"
  )
})

test_that("a worker on another machine uses its cores, whatever future makes of mc.cores", {
  withr::local_options(mc.cores = NULL, rocrange.threads = NULL)
  withr::local_envvar(RCPP_PARALLEL_NUM_THREADS = NA)
  cores <- resolve_threads(NULL)
  withr::local_options(mc.cores = 1)
  expect_identical(worker_threads(list(host = "another")), cores)
})

test_that("workers stop when their call is broken off, and the next call works", {
  local_cluster()
  endless <- function(block, threads) {
    if (block == 1) {
      stop("broken off")
    }
    rocrange:::cpp_trace_threads(1e6, 20, 0, rocrange:::quiet_runner(1))
  }
  environment(endless) <- baseenv()
  expect_error(run_blocks(list(1, 2), endless, 2, "test"), "broken off")
  # The first block holds its worker, so that the second needs the one that was stopped.
  both <- function(block, threads) {
    Sys.sleep(if (block == 1) 2 else 0)
    Sys.getpid()
  }
  environment(both) <- baseenv()
  expect_length(unique(run_blocks(list(1, 2), both, 2, "test")), 2)
})
