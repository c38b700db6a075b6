# Simulated patients in three sites. The class depends on the site and on age, as both markers do.
sited <- function(n = 240, seed = 1) {
  withr::with_seed(seed, {
    site <- rep_len(c("A", "B", "C"), n)
    level <- match(site, c("A", "B", "C")) - 2
    age <- stats::rnorm(n, 60, 10)
    y <- stats::rbinom(n, 1, stats::plogis(level + (age - 60) / 15))
    data.frame(
      site,
      age,
      sex = sample(c("f", "m"), n, TRUE),
      y,
      spread = exp(stats::rnorm(n, -level, 0.4 + y)),
      shifted = round(stats::rnorm(n, y - level + (age - 60) / 10), 1)
    )
  })
}

brute_within <- function(x, y, strata) {
  sizes <- stats::ave(1 * !is.na(x), strata, FUN = sum)
  weights <- outer(strata[y == 1], strata[y == 0], "==") / (sizes[y == 1] + 1)
  stats::weighted.mean(sign(outer(x[y == 1], x[y == 0], "-")) / 2 + 0.5, weights, na.rm = TRUE)
}

# The standard error of `estimate(rows)`, by leaving out each of `units` in turn.
jackknife <- function(estimate, units) {
  values <- vapply(unique(units), function(unit) estimate(units != unit), 0)
  sqrt((length(values) - 1) * mean((values - mean(values))^2))
}
