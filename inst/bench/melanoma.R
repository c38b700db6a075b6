# The melanoma cohort of Glehr et al.: the time of its screen, and a random forest with and without
# step_restrict(). Needs ranger, recipes, and the cohort under ROCRANGE_REFERENCE_DATA.
source(system.file("bench", "common.R", package = "rocrange"))
set.seed(1)
cohort <- read.csv(file.path(Sys.getenv("ROCRANGE_REFERENCE_DATA"), "melanoma", "cohort.csv"))
training <- cohort[cohort$cohort == "training", names(cohort) != "cohort"]
seconds <- race(
  one = function() rroc_screen(cbind(hepatitis, colitis) ~ ., training, threads = 1),
  two = function() rroc_screen(cbind(hepatitis, colitis) ~ ., training, threads = 2)
)
cat(sprintf("The screen of both outcomes, %d thread(s): %.2f s\n", 1:2, seconds), sep = "")

cohort$hepatitis <- factor(cohort$hepatitis)
parts <- split(cohort[!names(cohort) %in% c("cohort", "colitis")], cohort$cohort)
plain <- recipes::recipe(hepatitis ~ ., parts$training)
restricted <- function(...) {
  step_restrict(plain, recipes::all_predictors(), rule = "restricted", ...)
}
recipes <- list(plain = plain, clamped = restricted(), "-1 outside" = restricted(outside = -1))
for (name in names(recipes)) {
  baked <- lapply(parts, recipes::bake, object = recipes::prep(recipes[[name]]))
  aucs <- replicate(30, {
    forest <- ranger::ranger(hepatitis ~ ., baked$training, probability = TRUE)
    roc_area(predict(forest, baked$validation)$predictions[, "1"], baked$validation$hepatitis)
  })
  cat(sprintf("Validation AUC, %-10s %.3f (SD of 30 forests %.3f)\n", name, mean(aucs), sd(aucs)))
}
