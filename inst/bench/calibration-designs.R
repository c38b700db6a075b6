# Level, power and coverage under strata, covariates, subjects and censoring. Needs coin and
# survival.
source(system.file("bench", "common.R", package = "rocrange"))
source(system.file("bench", "calibration-grid.R", package = "rocrange"))
set.seed(1)

for_each_design <- function(designs, shapes, figures, known = marker_shapes) {
  grid <- expand.grid(shape = shapes, design = names(designs), stringsAsFactors = FALSE)
  rows <- Map(figures, designs[grid$design], known[grid$shape])
  cbind(grid[2:1], round(do.call(rbind, unname(rows)), 3))
}

visits <- survival::pbcseq[survival::pbcseq$status != 1, ]
patients <- visits[!duplicated(visits$id), ]
nulls <- c(
  study_designs,
  "visits of pbcseq" = in_subjects(patients$status / 2, as.vector(table(visits$id)))
)
show(
  "No effect: level 0.05 (standard errors 0.003, and 0.01 for fwer) and mean estimates",
  for_each_design(nulls, c("skewed", "zero-inflated"), function(design, shape) {
    design_null(design, shape, 500)
  })
)

show(
  "Markers that drift with the date of enrolment, and so with censoring: level 0.05",
  round(t(vapply(drifting_designs, drifting_rejections, numeric(3), 500, 500)), 3)
)

show(
  "A true AUC of 0.76: the mean estimate, and the coverage of its 95% interval",
  for_each_design(
    study_designs[names(study_designs) != "spread by age"],
    "skewed",
    function(design, shape) {
      design_estimates(design, shape, 1000)
    }
  )
)

# coin's stratified rank test, or a linear model of the ranks.
peer_p <- function(x, study) {
  design <- study$design
  if (!is.null(design$strata)) {
    test <- coin::wilcox_test(
      x ~ y | block,
      data.frame(x, y = factor(study$y), block = factor(design$strata))
    )
    return(coin::pvalue(test))
  }
  stats::coef(summary(stats::lm(rank(x) ~ study$y + ., design$covariates)))[2, 4]
}
show(
  "Power for a shift of 0.5 beside coin or lm, and for 1.8 times the SD",
  for_each_design(study_designs[1:6], c("normal", "zero-inflated"), function(design, shape) {
    rowMeans(replicate(50, {
      shifted <- design(20, shift_by(0.5), shape)
      power <- function(study, tests) {
        colMeans(screen_study(study, n_perm = 999, max_perm = 0)[tests] <= 0.05)
      }
      c(
        power(shifted, c("p.value", "p_global")),
        peer = mean(apply(shifted$x, 2, peer_p, shifted) <= 0.05),
        spread = power(design(20, spread_by(1.8), shape), c("p.value", "p_restricted"))
      )
    }))
  })
)

# At a threshold of 0.5 without any adjustment, sensitivity and specificity are both pnorm(0.5).
show(
  paste(
    "Coverage of the intervals of roc_compare(), roc_boot() and,",
    "where the threshold is fixed, roc_cutoff()"
  ),
  for_each_design(
    study_designs[names(study_designs) != "spread by age"],
    "normal",
    function(design, shape) {
      covers <- function(low, high, truth) low <= truth & truth <= high
      rowMeans(replicate(500, {
        study <- design(2, shift_by(1), shape)
        fit <- fit_study(study)
        difference <- roc_compare(fit, threads = 1)
        boot <- roc_boot(fit, 400, marker = "V1", threads = 1)[1, ]
        cut <- roc_cutoff(fit, threshold = 0.5, marker = "V1")
        is_fixed <- is.null(study$design$strata) && is.null(study$design$covariates)
        c(
          difference = covers(difference$conf.low, difference$conf.high, 0),
          bootstrap = covers(boot$conf.low, boot$conf.high, stats::pnorm(1 / sqrt(2))),
          sensitivity = if (is_fixed) {
            covers(cut$sensitivity_low, cut$sensitivity_high, stats::pnorm(0.5))
          } else {
            NA
          }
        )
      }))
    }
  )
)
