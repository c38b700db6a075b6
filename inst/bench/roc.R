# The classical analysis against its peers, as whole calls on 2 threads. Needs callr, matrixStats,
# ModelMetrics and pROC; takes in fbroc, lightAUC and Rfast if they are installed.
source(system.file("bench", "common.R", package = "rocrange"))
options(rocrange.threads = 2)
set.seed(1)
if_installed <- function(package, call) if (requireNamespace(package, quietly = TRUE)) call

y <- rbinom(5e6, 1, 0.5)
x <- rnorm(5e6, y)
report(
  "1 AUC, n = 5 million",
  race(
    rocrange = function() roc_area(x, y),
    "ModelMetrics::auc" = function() ModelMetrics::auc(y, x),
    "lightAUC" = if_installed("lightAUC", function() lightAUC::lightAUC(x, y, TRUE, 2)),
    "Rfast::auc" = if_installed("Rfast", function() Rfast::auc(y, x))
  )
)

y <- rep(0:1, 100)
x <- matrix(rnorm(200 * 20000), 200)
report(
  "Column AUCs, 200 x 20,000",
  race(
    rocrange = function() roc_area(x, y),
    "matrixStats::colRanks" = function() {
      (drop(matrixStats::colRanks(x, ties.method = "average") %*% y) - 5050) / 1e4
    },
    "Rfast::colaucs" = if_installed("Rfast", function() Rfast::colaucs(y, x))
  )
)

y <- rep(0:1, 500)
x <- rnorm(1000, y)
report(
  "2,000 bootstrap replicates, n = 1,000",
  race(
    rocrange = function() roc_boot(roc_fit(x, y)),
    "pROC::ci.auc" = function() {
      pROC::ci.auc(pROC::roc(y, x, quiet = TRUE), method = "bootstrap", boot.n = 2000)
    },
    "fbroc" = if_installed("fbroc", function() {
      fbroc::perf(fbroc::boot.roc(x, y == 1, n.boot = 2000), "auc")
    })
  )
)

large <- function() {
  y <- rep(0:1, 5e6)
  list(x = stats::rnorm(1e7, y), y = y)
}
memory <- peak_megabytes(large, function(data) rocrange::roc_fit(data$x, data$y))
data <- large()
fitting <- system.time(fit <- roc_fit(data$x, data$y))[["elapsed"]]
drawing <- system.time(ggplot2::ggsave(
  tempfile(fileext = ".png"),
  autoplot(fit),
  width = 6,
  height = 6
))
cat(sprintf(
  "roc_fit(), n = 10 million: %.1f s, peak %.0f MB with R and the data; its plot %.1f s\n",
  fitting,
  sum(memory),
  drawing[["elapsed"]]
))
