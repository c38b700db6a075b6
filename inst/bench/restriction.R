# The restricted analysis against its peers, as whole calls. Needs callr, coin and multtest.
source(system.file("bench", "common.R", package = "rocrange"))
set.seed(1)

y <- rep(0:1, 100)
one <- data.frame(x = rnorm(200), class = factor(y))
report(
  "1 marker, 100,000 permutations, 1 thread",
  race(
    rocrange = function() rroc_fit(class ~ x, one, n_perm = 1e5, threads = 1),
    "coin::maxstat_test" = function() {
      coin::maxstat_test(class ~ x, one, distribution = coin::approximate(nresample = 1e5))
    }
  )
)

# The default stops a test once its p-value is precise, and an explicit `n_perm` never does. When
# that is depends on the luck of the best marker, so the default is timed on 10 draws of the data.
source(system.file("bench", "workloads.R", package = "rocrange"))
figures <- sapply(workloads, function(make) {
  screen <- function(study, ..., path = getOption("rocrange.path")) {
    arguments <- c(list(study$x, study$y, threads = 1, ...), study$design)
    function() withr::with_options(list(rocrange.path = path), do.call(rroc_screen, arguments))
  }
  studies <- replicate(10, make(), simplify = FALSE)
  on_each <- function(...) {
    vapply(studies, \(study) system.time(screen(study, ...)())[["elapsed"]], 0)
  }
  by_row <- t(studies[[1]]$x)
  seconds <- race(
    all = screen(studies[[1]], n_perm = 10000),
    peer = function() {
      utils::capture.output(multtest::mt.maxT(by_row, studies[[1]]$y, test = "wilcoxon", B = 10000))
    },
    times = 2
  )
  default <- on_each()
  ours <- c(
    default = mean(default),
    "slowest draw" = max(default),
    "all 10,000" = seconds[["all"]],
    portable = mean(on_each(path = "portable"))
  )
  c(seconds = mean(default), seconds[["peer"]] / ours)
})
show("Screens on one thread: seconds, and times as fast as multtest::mt.maxT()", t(figures))

x <- noise()
report(
  "200 x 4,000, 2 threads",
  race(
    rocrange = function() rroc_screen(x, y, threads = 2),
    "1 thread" = function() rroc_screen(x, y, threads = 1),
    times = 5
  )
)

seconds <- system.time(rroc_power(rroc_gen_spread(1.5), c(25, 50, 100, 200, 400), n_sim = 2000))
cat(sprintf("Power at 5 sizes, 2,000 simulations each: %.1f s\n", seconds[["elapsed"]]))
