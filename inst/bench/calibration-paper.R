# Coverage of validated cut-offs, models and average precision; and the power of planned sizes.
source(system.file("bench", "common.R", package = "rocrange"))
source(system.file("bench", "calibration-paper-grid.R", package = "rocrange"))
set.seed(1)
n_studies <- getOption("n_studies", 1000)

for (n in list(c(40, 70), c(200, 200))) {
  at <- function(title) sprintf("%s, at %s + %s", title, n[1], n[2])
  show(at("Coverage at Youden's cut-off, and its mean index"), cutoff_coverage(n, 1, n_studies))
  show(at("At a sensitivity of 0.9"), cutoff_coverage(n, 1, n_studies, sensitivity = 0.9))
  show(at("At a specificity of 0.95"), cutoff_coverage(n, 1.5, n_studies, specificity = 0.95))
  show(
    at("A grey zone and the average precision"),
    rbind(weak = other_coverage(n, 0.6, n_studies), strong = other_coverage(n, 1.5, n_studies))
  )
  models <- list(
    "10 of noise" = double(10),
    "2 of 10 useful" = c(1, 0.5, double(8)),
    "3 useful" = c(1, 0.8, 0.5)
  )
  show(
    at("Cross-validated models"),
    t(sapply(models, model_coverage, n = n, n_studies = n_studies / 2))
  )
  added <- list(noise = c(0.8, 0.4, 0), weak = c(0.8, 0.4, 0.35), strong = c(0.8, 0.4, 1))
  show(
    at("A marker added to two others"),
    t(sapply(added, added_value, n = n, n_studies = n_studies))
  )
}

show(
  "The power of roc_size()'s answers",
  rbind(
    "0.65" = achieved_power(0.65, 4000),
    "0.8, 1:4" = achieved_power(0.8, 4000, ratio = 4),
    "0.8 against 0.7" = achieved_power(0.8, 4000, null = 0.7),
    "0.95 against 0.85, 1:2" = achieved_power(0.95, 4000, null = 0.85, ratio = 2, power = 0.9),
    "0.85 and 0.75, paired" = achieved_power(c(0.85, 0.75), 2000, correlation = 0.6),
    "0.9 and 0.75, unpaired" = achieved_power(c(0.9, 0.75), 2000),
    "0.8 no worse than 0.8 by 0.08" = achieved_power(
      c(0.8, 0.8),
      2000,
      null = -0.08,
      correlation = 0.5
    )
  )
)

study <- model_study(c(400, 600), c(1, 0.5, double(8)))
model <- glm(y ~ ., binomial, study)
report(
  "Cross-validating a glm of 1,000 rows",
  race(
    rocrange = function() roc_fit(model),
    "its 50 refits by glm()" = function() {
      replicate(50, glm(y ~ ., binomial, study[sample(1000, 800), ]))
    }
  )
)
