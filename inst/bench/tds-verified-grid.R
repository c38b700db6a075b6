# Repeated verification of a known population, for tds.R, calibration.R and the tests.

# Each gives the chance of being verified, from the quantiles of the marker and of age.
verification_rules <- list(
  regions = function(marker, age) ifelse(marker > 0.75, 1, 0.2),
  logistic = function(marker, age) stats::plogis(-0.3 + stats::qnorm(marker)),
  "marker and age" = function(marker, age) {
    stats::plogis(-0.2 + 0.8 * stats::qnorm(marker) + 0.7 * stats::qnorm(age))
  }
)

# `people` has `y`, `d` and `age`. Each cohort is `n` of them, drawn with replacement. The cut-off
# is the 75th percentile. A column for each cohort has the errors, and then whether intervals cover.
verify_repeatedly <- function(people, rule, n, n_studies) {
  people <- stats::na.omit(people)
  cut <- stats::quantile(people$y, 0.75, names = FALSE)
  is_case <- people$d == 1
  truth <- c(
    auc = roc_area(d ~ y, people),
    sensitivity = mean(people$y[is_case] >= cut),
    specificity = mean(people$y[!is_case] < cut)
  )
  quantile_of <- function(x) rank(x) / (length(x) + 1)
  people$chance <- verification_rules[[rule]](quantile_of(people$y), quantile_of(people$age))
  one_cohort <- function() {
    cohort <- people[sample.int(nrow(people), n, replace = TRUE), ]
    cohort$d[stats::runif(n) > cohort$chance] <- NA
    fit <- tds_fit(d ~ y, cohort, covariates = if (rule == "marker and age") ~age)
    found <- c(glance(fit), suppressMessages(roc_cutoff(fit, threshold = cut)))
    low <- unlist(found[c("conf.low", "sensitivity_low", "specificity_low")])
    high <- unlist(found[c("conf.high", "sensitivity_high", "specificity_high")])
    c(bias = unlist(found[names(truth)]) - truth, covers = truth >= low & truth <= high)
  }
  replicate(
    n_studies,
    tryCatch(suppressWarnings(one_cohort()), rocrange_error = function(e) NA * 1:6)
  )
}

# Simulated, with a binormal marker that rises with age.
rare_population <- function(prevalence, shift = 1.8, n = 4e5) {
  age <- stats::rnorm(n)
  d <- stats::rbinom(n, 1, pmin(1, prevalence * exp(0.5 * age - 0.125)))
  data.frame(y = stats::rnorm(n, shift * d + 0.3 * age), d, age)
}
