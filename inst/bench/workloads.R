# The screens of restriction.R: a matrix `x`, an outcome `y`, and perhaps a `design`. The first
# three are public data, and need multtest, ALL and HSMMSingleCell. The rest are simulated.
public_data <- function(package, ...) {
  found <- new.env()
  utils::data(..., package = package, envir = found)
  found
}

simulated <- function(x, ...) list(x = x, y = rep_len(0:1, nrow(x)), design = list(...))

noise <- function(n = 200, n_markers = 4000) matrix(stats::rnorm(n * n_markers), n)

workloads <- list(
  golub = function() with(public_data("multtest", "golub"), list(x = t(golub), y = golub.cl)),
  ALL = function() {
    all <- public_data("ALL", "ALL")$ALL
    kind <- Biobase::pData(all)$mol.biol
    used <- kind %in% c("BCR/ABL", "NEG")
    list(x = t(Biobase::exprs(all)[1:4000, used]), y = as.integer(kind[used] == "BCR/ABL"))
  },
  HSMM = function() {
    cells <- public_data("HSMMSingleCell", "HSMM_expr_matrix", "HSMM_sample_sheet")
    expressed <- which(rowMeans(cells$HSMM_expr_matrix > 0) > 0.1)
    list(
      x = t(cells$HSMM_expr_matrix[expressed[1:3000], ]),
      y = as.integer(cells$HSMM_sample_sheet$Hours != "0")
    )
  },
  counts = function() {
    simulated(matrix(
      stats::rnbinom(4e5, 2, mu = rep(exp(stats::rnorm(2000, 3, 1.5)), each = 200)),
      200
    ))
  },
  missing = function() {
    x <- noise(200, 2000)
    simulated(replace(x, stats::runif(4e5) < rep(stats::runif(2000, 0, 0.4), each = 200), NA))
  },
  strata = function() simulated(noise(), strata = rep(1:4, each = 50)),
  covariates = function() {
    simulated(noise(), covariates = data.frame(age = stats::rnorm(200) + 0:1 / 2))
  },
  subjects = function() simulated(noise(), subject = rep(1:100, 2)),
  "tie-free" = function() simulated(noise()),
  "tie-free, 2% true" = function() {
    simulated(noise() + outer(rep(0:1, 100), rep(c(0.7, 0), c(80, 3920))))
  },
  "near copies" = function() {
    x <- noise()
    simulated(x[, rep_len(1:10, 4000)] + 0.02 * x)
  }
)
