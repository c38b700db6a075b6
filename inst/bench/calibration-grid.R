# Simulated markers and designs, and what the analyses make of them. calibration.R runs the whole
# grid, and the tests run a slice of it.

# Each turns a standard normal value into a marker, and keeps its order.
marker_shapes <- list(
  normal = identity,
  skewed = function(z) exp(1.5 * z),
  counts = function(z) stats::qnbinom(stats::pnorm(pmin(z, 8)), size = 0.7, mu = 3),
  "zero-inflated" = function(z) pmax(z - 0.85, 0),
  binary = function(z) (z > 0.5) + 0,
  rounded = function(z) round(2 * z) / 2
)

# `gaps` gives each sample's chance of lacking a marker, from its class. Half of the markers share
# one pattern of gaps, as a panel does; the others have their own.
plain_design <- function(n_pos, n_neg, gaps = function(y) 0) {
  function(n_markers, effect, shape) {
    y <- rep(1:0, c(n_pos, n_neg))
    noise <- matrix(stats::rnorm(length(y) * n_markers), length(y))
    x <- noise
    x[] <- shape(effect(noise, y))
    is_lost <- matrix(stats::runif(length(x)) < gaps(y), length(y))
    is_lost[, seq_len(n_markers %/% 2)] <- is_lost[, 1]
    list(x = replace(x, is_lost, NA), y = y)
  }
}

designs <- list(
  balanced = plain_design(50, 50),
  "1:20" = plain_design(10, 200),
  tiny = plain_design(6, 6),
  "gaps at random" = plain_design(60, 60, function(y) 0.25),
  "gaps by class" = plain_design(25, 200, function(y) ifelse(y == 1, 0.05, 0.85))
)

no_effect <- function(z, y) z
shift_by <- function(shift) function(z, y) z + shift * y
spread_by <- function(ratio) function(z, y) z * ifelse(y == 1, ratio, 1)

screen_study <- function(study, ...) rroc_screen(study$x, study$y, ..., threads = 1)

# In screens of noise: the share of markers with p <= 0.05, and of screens with any q or any
# family-wise error that low.
null_rates <- function(design, shape, n_screens, n_markers = 20) {
  rowMeans(replicate(n_screens, {
    hits <- screen_study(design(n_markers, no_effect, shape), n_perm = 999, max_perm = 0)
    is_hit <- function(column) hits[[column]] <= 0.05 & !is.na(hits[[column]])
    c(p = mean(is_hit("p.value")), q = any(is_hit("q.value")), fwer = any(is_hit("fwer")))
  }))
}

# The priced test's power, and that of the best of the classical `peers`.
powers <- function(design, shape, effect, n_markers, peers) {
  study <- design(n_markers, effect, shape)
  power_of <- function(test) {
    p_of <- function(x) tryCatch(suppressWarnings(test(x, study)), error = function(e) NA)
    mean((apply(study$x, 2, p_of) <= 0.05) %in% TRUE)
  }
  ours <- screen_study(study, n_perm = 1999, max_perm = 0)$p.value
  c(priced = mean((ours <= 0.05) %in% TRUE), peer = max(vapply(peers, power_of, 0)))
}

# How often the interval of roc_fit() covers the true AUC of a shifted marker, where there is one.
auc_coverage <- function(design, shape, shift, n_markers) {
  truth <- roc_area(
    shape(stats::qnorm(stats::ppoints(2e4)) + rep(c(shift, 0), each = 2e4)),
    rep(1:0, each = 2e4)
  )
  study <- design(n_markers, shift_by(shift), shape)
  fit <- glance(suppressWarnings(suppressMessages(roc_fit(study$x, study$y, threads = 1))))
  mean(fit$conf.low <= truth & truth <= fit$conf.high, na.rm = TRUE)
}

# How often the cross-validated intervals cover what the rules then achieve in a large new cohort.
validation_coverage <- function(n, effect, n_studies, ...) {
  draw <- function(n) {
    y <- rep(1:0, each = n)
    data.frame(x = effect(stats::rnorm(2 * n), y), y = y)
  }
  measures <- c("rauc", "sensitivity_all", "specificity_all")
  validate <- function(fit) rroc_validate(fit, n_boot = 20, threads = 1, ...)
  covered <- replicate(n_studies, {
    fit <- rroc_fit(y ~ x, draw(n), n_perm = 0, threads = 1)
    found <- tidy(validate(fit))
    truth <- tidy(rroc_validate(fit, draw(2000)))
    truth <- truth[c(1, 2, which(truth$chosen)), measures]
    as.matrix(found[paste0(measures, "_low")] <= truth & truth <= found[paste0(measures, "_high")])
  })
  coverage <- apply(covered, 1:2, mean, na.rm = TRUE)
  structure(coverage, dimnames = list(c("restricted", "unrestricted", "chosen"), measures))
}
