# Blocks of work, done here or on the workers of the user's future plan.

# 0 without a plan. Whoever has set one has loaded the package.
count_workers <- function() {
  if (!isNamespaceLoaded("future") || inherits(future::plan(), "sequential")) {
    return(0)
  }
  min(future::nbrOfWorkers(), 100)
}

# A list of work(.share(block), threads, ...) for each block. A share is made only when it is sent.
run_blocks <- function(blocks, work, threads, label, ..., .share = identity) {
  runner <- new_runner(threads)
  n_workers <- count_workers()
  if (n_workers == 0) {
    return(lapply(seq_along(blocks), function(i) {
      runner$report(label, (i - 1) / length(blocks))
      work(.share(blocks[[i]]), runner$threads, ...)
    }))
  }

  # Shares are bounded here, and large ones are the point.
  rlang::local_options(future.globals.maxSize = Inf)
  job_file <- withr::local_tempfile(lines = "")
  futures <- list()
  withr::defer(cancel_unfinished(futures))
  sender <- list(
    job_file = job_file,
    host = Sys.info()[["nodename"]],
    threads = runner$threads,
    n_workers = n_workers,
    version = getNamespaceVersion("rocrange")
  )
  send <- function(group) {
    job <- list(shares = lapply(blocks[group], .share), work = work, sender = sender, ...)
    future::future(
      do.call(on_worker, job),
      globals = list(on_worker = on_worker, job = job),
      packages = "rocrange",
      seed = NULL
    )
  }
  # Small blocks travel together, since starting a future can take seconds.
  n_groups <- if (identical(.share, identity)) min(length(blocks), n_workers) else length(blocks)
  groups <- unname(split(seq_along(blocks), rep_len(seq_len(n_groups), length(blocks))))
  results <- withCallingHandlers(
    {
      for (group in groups) {
        futures <- c(futures, list(send(group)))
      }
      lapply(seq_along(futures), function(i) {
        runner$report(label, (i - 1) / length(futures))
        future::value(futures[[i]])
      })
    },
    FutureError = function(e) {
      fail(
        "worker",
        "A worker of the future plan was lost, so there is no result.",
        c(
          conditionMessage(e),
          "It may have run out of memory or time. Set the plan again, and repeat the call."
        )
      )
    }
  )
  unlist(results, recursive = FALSE)[order(unlist(groups))]
}

# Workers on this machine notice the loss of the job's file. Only a recent future can stop the
# others.
cancel_unfinished <- function(futures) {
  cancel <- get0("cancel", asNamespace("future"), inherits = FALSE)
  for (future in if (!is.null(cancel)) futures) {
    try(if (!future::resolved(future)) cancel(future), silent = TRUE)
  }
}

on_worker <- function(shares, work, sender, ...) {
  if (!identical(getNamespaceVersion("rocrange"), sender$version)) {
    fail("worker", "A worker has another version of rocrange.", "Install the same one everywhere.")
  }
  if (Sys.info()[["nodename"]] == sender$host && dir.exists(dirname(sender$job_file))) {
    rlang::local_bindings(job_file = sender$job_file, .env = loaded)
  }
  lapply(shares, work, worker_threads(sender), ...)
}

# Workers on the sender's machine divide its threads; others use what their scheduler gave them.
worker_threads <- function(sender) {
  # future sets mc.cores to 1 against nested forks, which says nothing of the node's cores.
  own <- withr::with_options(list(mc.cores = NULL), resolve_threads(NULL))
  if (Sys.info()[["nodename"]] == sender$host) {
    max(1L, min(own, sender$threads %/% sender$n_workers))
  } else {
    own
  }
}
