# The restricted analysis against its peers, as whole calls. Needs callr, coin and multtest.
source(system.file("bench", "common.R", package = "rocrange"))
set.seed(1)

y <- rep(0:1, 100)
one <- data.frame(x = rnorm(200), class = factor(y))
report(
  "1 marker, 100,000 relabellings, 1 thread",
  race(
    rocrange = function() rroc_fit(class ~ x, one, n_perm = 1e5, threads = 1),
    "coin::maxstat_test" = function() {
      coin::maxstat_test(class ~ x, one, distribution = coin::approximate(nresample = 1e5))
    }
  )
)

against_max_t <- function(task, x, path = "fastest") {
  y <- rep_len(0:1, nrow(x))
  by_row <- t(x)
  options(rocrange.path = path)
  on.exit(options(rocrange.path = NULL))
  seconds <- race(
    rocrange = function() rroc_screen(x, y, threads = 1),
    "multtest::mt.maxT" = function() {
      utils::capture.output(multtest::mt.maxT(by_row, y, test = "wilcoxon", B = 10000))
    },
    times = 2
  )
  report(task, seconds)
}

x <- matrix(rnorm(200 * 4000), 200)
against_max_t("200 x 4,000, 10,000 relabellings, 1 thread", x)
against_max_t("  on the portable path", x, "portable")
against_max_t("  near copies of 10 markers", x[, rep_len(1:10, 4000)] + 0.02 * x)
against_max_t("  with ties (two decimals)", round(x, 2))
against_max_t("  zero-inflated (70% zeros)", pmax(x - 0.52, 0))
against_max_t("2,000 x 400", matrix(x, 2000))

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
