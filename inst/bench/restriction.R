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

# The default stops a test once its p-value is precise, and an explicit `n_perm` never does.
source(system.file("bench", "workloads.R", package = "rocrange"))
figures <- sapply(workloads, function(make) {
  study <- make()
  by_row <- t(study$x)
  screen <- function(..., path = "fastest") {
    arguments <- c(list(study$x, study$y, threads = 1, ...), study$design)
    function() withr::with_options(list(rocrange.path = path), do.call(rroc_screen, arguments))
  }
  seconds <- race(
    default = screen(),
    "all 10,000" = screen(n_perm = 10000),
    portable = screen(path = "portable"),
    peer = function() {
      utils::capture.output(multtest::mt.maxT(by_row, study$y, test = "wilcoxon", B = 10000))
    },
    times = getOption("times", 2)
  )
  c(seconds = seconds[["default"]], seconds[["peer"]] / seconds[1:3])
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
