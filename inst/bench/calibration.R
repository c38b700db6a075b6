# Level, power and coverage on simulated markers of many shapes, under many designs.
#
# `Rscript calibration.R random 1 200` instead draws 200 whole studies at random, from the seeds 1
# to 200, and prints the worst.
source(system.file("bench", "common.R", package = "rocrange"))
source(system.file("bench", "calibration-grid.R", package = "rocrange"))
mode <- commandArgs(trailingOnly = TRUE)
if (identical(mode[1], "random")) {
  source(system.file("bench", "calibration-random.R", package = "rocrange"))
  search_faults(seq(
    as.integer(c(mode[-1], 1)[1]),
    length.out = c(as.integer(mode[-(1:2)]), 200)[1]
  ))
  quit()
}
set.seed(1)
two_sample <- function(test) function(x, study) test(x[study$y == 1], x[study$y == 0])$p.value
peers <- lapply(list(stats::wilcox.test, stats::ks.test), two_sample)

grid <- expand.grid(shape = names(marker_shapes), design = names(designs), stringsAsFactors = FALSE)
figures <- Map(
  function(shape, design) {
    c(
      null_rates(design, shape, n_screens = 1000),
      shift = powers(design, shape, shift_by(0.6), 1000, peers),
      spread = powers(design, shape, spread_by(2), 1000, peers),
      coverage = auc_coverage(design, shape, 1, 4000)
    )
  },
  marker_shapes[grid$shape],
  designs[grid$design]
)
show(
  paste(
    "Level 0.05 (standard errors 0.002 for p, 0.007 for q and fwer); power beside the better of",
    "Wilcoxon's and Kolmogorov's test; coverage of the AUC's 95% interval"
  ),
  cbind(grid, round(do.call(rbind, unname(figures)), 3))
)

above_floor <- function(z, y) {
  is_measured <- stats::runif(length(z)) < 0.4
  ifelse(is_measured, 10 + z + 0.7 * y, z)
}
effects <- list(
  noise = no_effect,
  "a shift of 0.4" = shift_by(0.4),
  "a shift of 1.2" = shift_by(1.2),
  "1.35 times the SD" = spread_by(1.35),
  "twice the SD" = spread_by(2),
  "20% against 2% raised by 3 SD" = function(z, y) {
    z + 3 * (stats::runif(length(z)) < ifelse(y == 1, 0.2, 0.02))
  },
  "a shift of 0.7 in the 40% above a floor" = above_floor
)
show(
  "Power of the three tests at 100 + 100, and the share of markers that are restricted",
  t(vapply(
    effects,
    function(effect) {
      hits <- screen_study(plain_design(100, 100)(5000, effect, identity), max_perm = 0)
      c(
        colMeans(hits[c("p.value", "p_restricted", "p_global")] <= 0.05),
        restrict = mean(hits$restrict)
      )
    },
    double(4)
  ))
)

sizes <- 7:100
mean_cv <- vapply(
  sizes,
  function(n) {
    study <- plain_design(n, n)(4000, no_effect, identity)
    mean(screen_study(study, n_perm = 0)$rauc_cv, na.rm = TRUE)
  },
  0
)
cat(sprintf(
  "\nMean rauc_cv of noise at 7 to 100 in each class: %.3f to %.3f\n",
  min(mean_cv),
  max(mean_cv)
))

for (effect in c("noise", "a shift of 1.2", "twice the SD")) {
  for (folds in list(c(5, 10), c(2, 1))) {
    show(
      sprintf(
        "Coverage of rroc_validate() at 40 + 40, %s, %s folds x %s",
        effect,
        folds[1],
        folds[2]
      ),
      validation_coverage(40, effects[[effect]], 400, n_folds = folds[1], n_repeats = folds[2])
    )
  }
}

source(system.file("bench", "calibration-designs.R", package = "rocrange"))
source(system.file("bench", "calibration-paper.R", package = "rocrange"))
