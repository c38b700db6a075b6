# How a screen's time and memory grow. Needs callr.
source(system.file("bench", "common.R", package = "rocrange"))
set.seed(1)

screen_of <- function(n, n_markers, n_perm = 1e4) {
  x <- matrix(rnorm(n * n_markers), n)
  function() rroc_screen(x, rep_len(0:1, n), n_perm = n_perm, threads = 1)
}
report(
  "200 x 4,000, 10,000 permutations, 1 thread",
  race(
    rocrange = screen_of(200, 4000),
    "10 x markers" = screen_of(200, 40000),
    "10 x permutations" = screen_of(200, 4000, 1e5),
    "10 x samples" = screen_of(2000, 4000),
    times = 2
  )
)

cells_of <- function(n) {
  x <- Matrix::rsparsematrix(n, 2000, 0.1, rand.x = function(k) log1p(stats::rexp(k)))
  function() rroc_screen(x, rep_len(0:1, n), threads = 1)
}
report(
  "2,000 cells x 2,000 genes, 90% zeros",
  race(rocrange = cells_of(2000), "10 x cells" = cells_of(20000), times = 1)
)

memory <- peak_megabytes(
  function() matrix(stats::rnorm(200 * 2e5), 200),
  function(x) rocrange::rroc_screen(x, rep(0:1, 100))
)
cat(sprintf("200 x 200,000 (305 MB): peak memory grows by %.0f MB\n", memory[["added"]]))

screen <- rroc_screen(matrix(rnorm(30 * 850000), 30), rep(0:1, 15), n_perm = 64, max_perm = 0)
seconds <- function(code) system.time(code)[["elapsed"]]
cat(sprintf(
  "850,000 rows: print %.1f s, plot %.1f s\n",
  seconds(utils::capture.output(print(screen))),
  seconds(ggplot2::ggsave(tempfile(fileext = ".png"), autoplot(screen), width = 8, height = 5))
))
