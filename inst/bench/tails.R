# Computed p-values against those of a million permutations, as the least and the greatest ratio
# where the latter is from 0.0001 to 0.05. The real cells need HSMMSingleCell.
source(system.file("bench", "common.R", package = "rocrange"))
core <- asNamespace("rocrange")
n_perm <- as.integer(c(commandArgs(TRUE), 1e6)[1])

# Each marker has the `values` in another order, so all share one null distribution. The cases lean
# to higher or to lower values: all along, or at one end.
ratios <- function(values, n_pos, strata = NULL, n_markers = 400) {
  n <- length(values)
  y <- seq_len(n) %in% sample(n, n_pos, prob = strata)
  groups <- split(seq_len(n), strata %||% 1)
  arrange <- function(k) {
    x <- values
    for (rows in groups) {
      own <- sort(values[rows])
      ranks <- (rank(own) - 0.5) / length(own)
      lean <- switch(k %% 3 + 1, ranks, ranks > 0.99, ranks > 0.8 | own > min(own))
      lean <- if (stats::sd(lean) > 0) c(scale(lean)) else 0
      push <- stats::runif(1, -3, 4.5) / sqrt(n_pos * (1 - n_pos / n))
      cases <- sample(length(own), sum(y[rows]), prob = pmax(1e-3, 1 + push * lean + 0 * own))
      x[rows[y[rows]]] <- own[cases]
      x[rows[!y[rows]]] <- own[setdiff(seq_along(own), cases)]
    }
    x
  }
  x <- vapply(seq_len(n_markers), arrange, values)
  computed <- rroc_screen(x, y, strata = strata, threads = 1)
  stopifnot(computed$n_perm == 0)
  cell <- core$cells_of(computed)[[1]]
  # Without the family-wise error, which would scan every marker.
  settings <- core$core_settings("higher", n_perm, 0)
  true <- core$cpp_rroc_screen(x, cell$samples, settings, core$new_runner(1))$tests
  rows <- computed[match(cell$markers$name, computed$marker), ]
  range_of <- function(p, test) {
    range((p / true[[test]]$p)[true[[test]]$p >= 100 / n_perm & true[[test]]$p <= 0.05])
  }
  c(
    verdict = range_of(rows$p.value, "priced"),
    restricted = range_of(rows$p_restricted, "restricted"),
    classical = range_of(rows$p_global, "global")
  )
}
`%||%` <- rlang::`%||%`

set.seed(1)
sparse <- function(n, share) stats::rexp(n) * (stats::runif(n) < share)
counts <- function(n, mean) as.double(stats::rnbinom(n, 2, mu = mean))
found <- rbind(
  "2,000 with 1,000 cases, no ties" = ratios(stats::rnorm(2000), 1000),
  "2,000 with 100, no ties" = ratios(stats::rnorm(2000), 100),
  "2,000 with 30, no ties" = ratios(stats::rnorm(2000), 30),
  "2,000 with 200, half zeros" = ratios(sparse(2000, 0.5), 200),
  "2,000 with 30, 90% zeros" = ratios(sparse(2000, 0.1), 30),
  "2,000 with 60, 99% zeros" = ratios(sparse(2000, 0.01), 60),
  "2,000 with 600, 99.5% zeros" = ratios(sparse(2000, 0.005), 600),
  "2,000 with 100, binary" = ratios(as.double(stats::runif(2000) < 0.05), 100),
  "5,000 with 250, counts" = ratios(counts(5000, 3), 250),
  "5,000 with 250, counts with 95% zeros" = ratios(counts(5000, 0.05), 250),
  "5,000 with 100, counts with 70% zeros" = ratios(counts(5000, 0.4), 100),
  "20,000 with 400, 99% zeros" = ratios(sparse(20000, 0.01), 400),
  "3,000 with 300 in 3 strata, no ties" = ratios(stats::rnorm(3000), 300, rep(1:3, 1000)),
  "3,000 with 300 in 3 strata, counts" = ratios(counts(3000, 1:3 / 10), 300, rep(1:3, 1000)),
  "3,000 with 1,200 in 3 strata, 95% zeros" = ratios(sparse(3000, 0.05), 1200, rep(1:3, 1000)),
  "2,000 with 700 in 2 uneven strata, no ties" = ratios(stats::rnorm(2000), 700, rep(1:2, 1000)),
  "2,000 with 1,000, 94% zeros in the middle" = ratios(sparse(2000, 0.06) * c(-1, 1), 1000),
  "2,000 with 100, 70% zeros in the middle" = ratios(sparse(2000, 0.3) * c(-1, 1), 100),
  "3,000 with 300 in 10 strata, counts" = ratios(counts(3000, 0.5), 300, rep(1:10, 300))
)
if (requireNamespace("HSMMSingleCell", quietly = TRUE)) {
  utils::data("HSMM_expr_matrix", package = "HSMMSingleCell")
  detected <- rowMeans(HSMM_expr_matrix > 0)
  for (share in c(0.01, 0.05, 0.3, 0.9)) {
    gene <- HSMM_expr_matrix[which.min(abs(detected - share)), ]
    found <- rbind(found, ratios(unname(sample(gene, 3000, TRUE)), 150))
    rownames(found)[nrow(found)] <- sprintf("3,000 real cells with 150, %g%% not zero", 100 * share)
  }
}
show("Computed over permuted p-values", found)
