# A random forest on the melanoma cohort of Glehr et al., with and without step_restrict(), and the
# time of a power curve. Needs ranger, recipes, and the cohort under ROCRANGE_REFERENCE_DATA.
library(rocrange)
set.seed(1)
seconds <- system.time(rroc_power(rroc_gen_spread(1.5), c(25, 50, 100, 200, 400), n_sim = 2000))
cat(sprintf("Power at 5 sizes, 2,000 simulations each: %.1f s\n", seconds[["elapsed"]]))

cohort <- read.csv(file.path(Sys.getenv("ROCRANGE_REFERENCE_DATA"), "melanoma", "cohort.csv"))
cohort$hepatitis <- factor(cohort$hepatitis)
parts <- split(cohort[!names(cohort) %in% c("cohort", "colitis")], cohort$cohort)
plain <- recipes::recipe(hepatitis ~ ., parts$training)
restricted <- function(...) step_restrict(plain, recipes::all_predictors(), ...)
recipes <- list(plain = plain, clamped = restricted(), "-1 outside" = restricted(outside = -1))
for (name in names(recipes)) {
  baked <- lapply(parts, recipes::bake, object = recipes::prep(recipes[[name]]))
  aucs <- replicate(30, {
    forest <- ranger::ranger(hepatitis ~ ., baked$training, probability = TRUE)
    roc_area(predict(forest, baked$validation)$predictions[, "1"], baked$validation$hepatitis)
  })
  cat(sprintf("Validation AUC, %-10s %.3f (SD of 30 forests %.3f)\n", name, mean(aucs), sd(aucs)))
}
