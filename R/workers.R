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
  sender <- list(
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
      futures <- lapply(groups, send)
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

on_worker <- function(shares, work, sender, ...) {
  if (!identical(getNamespaceVersion("rocrange"), sender$version)) {
    fail("worker", "A worker has another version of rocrange.", "Install the same one everywhere.")
  }
  lapply(shares, work, worker_threads(sender), ...)
}

# Workers on the sender's machine divide its threads; others use what their scheduler gave them.
worker_threads <- function(sender) {
  own <- resolve_threads(NULL)
  if (Sys.info()[["nodename"]] == sender$host) {
    max(1L, min(own, sender$threads %/% sender$n_workers))
  } else {
    own
  }
}
