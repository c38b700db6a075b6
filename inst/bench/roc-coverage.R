# How often each 95% interval covers the true AUC of a binormal marker, in 10,000 simulated samples
# (2,000 for the bootstrap). A sample without an interval counts as a miss.
library(rocrange)
set.seed(1)

coverage <- function(n, auc) {
  y <- rep(0:1, each = n)
  x <- matrix(rnorm(2 * n * 10000, y * sqrt(2) * qnorm(auc)), 2 * n)
  covers <- function(rows) mean((rows$conf.low <= auc & auc <= rows$conf.high) %in% TRUE)
  boot <- tidy(roc_boot(roc_fit(x[, 1:2000], y), 1000))
  data.frame(
    per_class = n,
    auc = auc,
    logit = covers(glance(roc_fit(x, y))),
    wald = covers(glance(roc_fit(x, y, interval = "wald"))),
    bootstrap = covers(boot[boot$term == "auc", ])
  )
}
print(do.call(rbind, suppressWarnings(Map(coverage, c(25, 25, 200, 200), c(0.7, 0.9)))), digits = 3)
