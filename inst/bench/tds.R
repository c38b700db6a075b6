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
report(
  "A default fit of 100,000 subjects",
  race(
    rocrange = function() tds_fit(d ~ y, sample, ~x),
    'method = "sl"' = function() tds_fit(d ~ y, sample, ~x, method = "sl")
  )
)
larger <- function() rocrange::tds_simulate(rocrange::tds_model(), rocrange::tds_design(n = 1e6))
more <- peak_megabytes(larger, function(data) rocrange::tds_fit(d ~ y, data, ~x))
cat(sprintf("It adds %.0f MB, and %.0f MB for a million\n", memory[["added"]], more[["added"]]))

source(system.file("bench", "tds-coverage-grid.R", package = "rocrange"))
# Deaths are within five years, among the people whose fate is known by then.
flchain <- subset(survival::flchain, death == 1 | futime > 1826)
pbc <- subset(survival::pbc, status == 2 | time > 1826)
populations <- list(
  "flchain, kappa" = with(flchain, data.frame(y = kappa, d = futime <= 1826)),
  "flchain, creatinine" = with(flchain, data.frame(y = creatinine, d = futime <= 1826)),
  "pbc, bilirubin" = with(pbc, data.frame(y = bili, d = time <= 1826))
)
if (requireNamespace("mlbench", quietly = TRUE)) {
  utils::data("PimaIndiansDiabetes2", package = "mlbench")
  populations$"Pima, insulin" <- with(
    PimaIndiansDiabetes2,
    data.frame(y = insulin, d = diabetes == "pos")
  )
}
n_studies <- getOption("n_studies", 1000)
for (knows_cohort in c(TRUE, FALSE)) {
  show(
    sprintf(
      "Coverage and the AUC's standard error, %s the cohort's counts",
      if (knows_cohort) "with" else "without"
    ),
    round(t(sapply(populations, tds_coverage, n_studies, knows_cohort)), 3)
  )
}
show("At a covariate, with skewed errors", covariate_coverage(n_studies))

source(system.file("bench", "tds-verified-grid.R", package = "rocrange"))
pima <- rbind(MASS::Pima.tr, MASS::Pima.te)
cohorts <- list(
  flchain = with(survival::flchain, data.frame(y = kappa, d = death, age)),
  pbc = with(survival::pbc, data.frame(y = bili, d = status == 2, age)),
  Pima = with(pima, data.frame(y = glu, d = type == "Yes", age)),
  "1% ill" = rare_population(0.01)
)
for (name in names(cohorts)) {
  n <- min(nrow(cohorts[[name]]), 8000)
  figures <- sapply(names(verification_rules), function(rule) {
    found <- verify_repeatedly(cohorts[[name]], rule, n, n_studies)
    c(rowMeans(found, na.rm = TRUE), refused = mean(is.na(found[1, ])))
  })
  show(sprintf("%s, in cohorts of %d of which some are verified", name, n), round(t(figures), 3))
}

if (requireNamespace("rocvb", quietly = TRUE)) {
  # Its weighted estimator assumes a logistic chance, and its interval needs a bootstrap.
  partly <- transform(cohorts$Pima, d = replace(d, runif(532) > plogis((y - 120) / 30), NA))
  ours <- function() tds_auc(tds_fit(d ~ y, partly, covariates = ~age))
  theirs <- function() with(partly, rocvb::auc.ci.mar(y, d, age, plot = FALSE))
  show("The AUC of Pima, partly verified", list(rocrange = ours(), rocvb = theirs()$pt.est))
  report("That AUC with its interval", race(rocrange = ours, rocvb = theirs))
}

complete <- rare_population(0.2, 1, 1e5)
cohort <- transform(complete, d = replace(d, runif(1e5) > plogis(y - 1), NA))
report(
  "A cohort of 100,000 of which some are verified",
  race(rocrange = function() tds_fit(d ~ y, cohort), "roc_fit() of all" = function() {
    roc_fit(d ~ y, complete)
  })
)
