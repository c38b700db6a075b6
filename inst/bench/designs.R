# A screen of 200 x 4,000 under each design against the plain one, on one thread; and its memory.
source(system.file("bench", "common.R", package = "rocrange"))
set.seed(1)

x <- matrix(rnorm(200 * 4000), 200)
y <- rep(0:1, each = 2, length.out = 200)
age <- rnorm(200) + y / 2
screen <- function(outcome = y, ...) function() rroc_screen(x, outcome, threads = 1, ...)
seconds <- race(
  plain = screen(),
  "4 batches" = screen(strata = rep(1:4, each = 50)),
  "50 matched sets" = screen(strata = rep(1:50, each = 4)),
  covariates = screen(covariates = data.frame(age, sex = rbinom(200, 1, 0.5))),
  "100 subjects" = screen(subject = rep(1:100, each = 2)),
  censoring = screen(survival::Surv(rexp(200), rbinom(200, 1, 0.8)), horizon = 0.7),
  times = 2
)
show("Time under each design", cbind(seconds, "times the plain screen" = seconds / seconds[[1]]))

for (n_strata in c(2, 20, 1000)) {
  prepare <- eval(bquote(function() {
    list(
      x = matrix(rnorm(4000 * 200), 4000),
      strata = rep(seq_len(.(n_strata)), each = 4000 / .(n_strata))
    )
  }))
  memory <- peak_megabytes(prepare, function(data) {
    rocrange::rroc_screen(data$x, rep(0:1, 2000), strata = data$strata, n_perm = 1000, threads = 1)
  })
  cat(sprintf("4,000 x 200 in %d strata adds %.0f MB\n", n_strata, memory[["added"]]))
}
