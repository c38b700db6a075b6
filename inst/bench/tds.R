# Speed of the test-result-dependent estimators, and their errors in a real cohort.
source(system.file("bench", "common.R", package = "rocrange"))
set.seed(1)

design <- tds_design(c(-1, 1), c(150, 50, 50, 50), unit = "sd")
sample <- tds_simulate(tds_model(), design)
# The plan's time includes as many replicates again of its yardstick, the random sample.
report(
  "1,000 replicates at n = 300, 1 thread",
  race(
    rocrange = function() tds_plan(tds_model(), design, 1000, auc = FALSE, threads = 1),
    "1,000 lm()" = function() {
      for (i in 1:1000) {
        lm(y ~ d * x, sample)
      }
    }
  )
)

large <- function() rocrange::tds_simulate(rocrange::tds_model(), rocrange::tds_design(n = 1e5))
memory <- peak_megabytes(large, function(data) rocrange::tds_fit(d ~ y, data, ~x))
sample <- large()
seconds <- system.time(tds_fit(d ~ y, sample, ~x))[["elapsed"]]
cat(sprintf("A fit with its pooled AUC, n = 100,000: %.1f s, peak %.0f MB\n", seconds, sum(memory)))

# Death within five years, among the 97% whose fate is known by then.
cohort <- subset(survival::flchain, death == 1 | futime > 1826)
cohort <- transform(cohort, flc = log(kappa + lambda), death = futime <= 1826)
truth <- roc_area(death ~ flc, cohort)
aucs <- replicate(1000, {
  sample <- tds_sample(cohort, flc, tds_design(n = 600))
  auc <- function(method) glance(tds_fit(death ~ flc, sample, ~age, method = method))$auc
  c(
    sapply(c("sl", "wl", "np", "ipw"), auc),
    naive = roc_area(death ~ flc, sample),
    "random 600" = roc_area(death ~ flc, cohort[sample.int(nrow(cohort), 600), ])
  )
})
cat(sprintf("survival::flchain, 1,000 samples of 600; the cohort's AUC is %.3f\n", truth))
print(round(cbind(bias = rowMeans(aucs) - truth, se = apply(aucs, 1, sd)), 4))
