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

# A study's `design` has the arguments that describe it.
analyse <- function(analysis, study, ...) {
  do.call(analysis, c(list(study$x, study$y), study$design, list(..., threads = 1)))
}

screen_study <- function(study, ...) analyse(rroc_screen, study, ...)

fit_study <- function(study, ...) suppressWarnings(suppressMessages(analyse(roc_fit, study, ...)))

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
  fit <- glance(fit_study(study))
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

# Studies with a design. In each, a marker is `shape(nuisance + effect(noise, y))`, and the true AUC
# of a shift of 1 is pnorm(1 / sqrt(2)) = 0.76.
designed_study <- function(y, nuisance, n_markers, effect, shape, noise = NULL, ...) {
  x <- noise %||% matrix(stats::rnorm(length(y) * n_markers), length(y))
  x[] <- shape(nuisance + effect(x, y))
  list(x = x, y = y, design = list(...))
}

`%||%` <- rlang::`%||%`

# Two batches of 100 with 30% and 70% cases, of which the second is `apart` SD higher.
in_batches <- function(apart) {
  function(...) {
    batch <- rep(1:2, each = 100)
    designed_study(
      rep(c(1, 0, 1, 0), c(30, 70, 70, 30)),
      apart * (batch - 1.5),
      ...,
      strata = batch
    )
  }
}

in_matched_sets <- function(n_sets, size) {
  function(n_markers, ...) {
    set <- rep(seq_len(n_sets), each = size)
    of_set <- matrix(stats::rnorm(n_sets * n_markers), n_sets)[set, ]
    designed_study(
      rep(1:0, c(1, size - 1))[seq_along(set) %% size + 1],
      of_set,
      n_markers,
      ...,
      strata = set
    )
  }
}

# The class depends on age and sex. The marker rises with age, or else its spread does.
with_covariates <- function(n, spreads = FALSE) {
  function(n_markers, effect, shape) {
    people <- data.frame(age = stats::rnorm(n), sex = sample(c("f", "m"), n, TRUE))
    y <- stats::rbinom(n, 1, stats::plogis(people$age + 0.8 * (people$sex == "m") - 0.4))
    noise <- matrix(stats::rnorm(n * n_markers), n) * if (spreads) exp(people$age / 2) else 1
    designed_study(
      y,
      if (spreads) 0 else people$age,
      n_markers,
      effect,
      shape,
      noise,
      covariates = people
    )
  }
}

# `sizes` are the samples of each subject, which share two thirds of the variance.
in_subjects <- function(classes, sizes) {
  function(n_markers, effect, shape) {
    id <- rep(seq_along(sizes), sizes)
    draw <- function(n) matrix(stats::rnorm(n * n_markers), n)
    noise <- sqrt(2 / 3) * draw(length(sizes))[id, , drop = FALSE] + sqrt(1 / 3) * draw(length(id))
    designed_study(classes[id], 0, n_markers, effect, shape, noise, subject = id)
  }
}

# The class is the event by time 1. Censoring hides it in about 30%.
with_censoring <- function(n) {
  function(...) {
    event <- stats::rexp(n, 0.5)
    end <- stats::rexp(n, 0.45)
    study <- designed_study(as.numeric(event <= 1), 0, ..., horizon = 1)
    replace(study, "y", list(survival::Surv(pmin(event, end), event <= end)))
  }
}

# Patients enrol over ten years, and the study then ends. The markers drift with the date of
# enrolment and follow age, which raises the risk by `by_age`. Only `effect` ties them to the risk
# beyond that. Times are rounded up to multiples of `grid`.
drifting_study <- function(n, n_markers, drift = 1, effect = 0, by_age = 0, competing = 0,
                           grid = 1e-9, visits = 1) {
  enrolled <- stats::runif(n, 0, 10)
  age <- stats::rnorm(n)
  risk <- stats::rnorm(n)
  ends <- cbind(
    stats::rexp(n, 0.15 * exp(0.7 * risk + by_age * age)),
    stats::rexp(n) / competing,
    10 - enrolled
  )
  ends <- ceiling(ends / grid) * grid
  fate <- max.col(-ends, "first")
  id <- rep(seq_len(n), sample(visits, n, replace = TRUE))
  level <- drift * enrolled / 2 + by_age * age + effect * risk
  list(
    x = exp(level[id] + matrix(stats::rnorm(length(id) * n_markers), length(id))),
    y = survival::Surv(ends[cbind(seq_len(n), fate)], factor(fate %% 3, 0:2))[id],
    design = c(
      list(horizon = 6, positive = 1),
      if (by_age != 0) list(covariates = data.frame(age = age[id])),
      if (visits > 1) list(subject = id)
    )
  )
}

drifting_designs <- list(
  plain = list(),
  "yearly visits" = list(grid = 1),
  "competing events" = list(competing = 0.15),
  covariates = list(by_age = 1),
  subjects = list(visits = 4)
)

# How often each test rejects, in studies of `n` patients.
drifting_rejections <- function(arguments, n, n_screens, n_markers = 4) {
  rowMeans(replicate(n_screens, {
    study <- do.call(drifting_study, c(n, n_markers, arguments))
    hits <- screen_study(study, n_perm = 199, max_perm = 0)
    colMeans(hits[c("p.value", "p_restricted", "p_global")] <= 0.05)
  }))
}

study_designs <- list(
  "batches, same way" = in_batches(2),
  "batches, other way" = in_batches(-2),
  "40 pairs" = in_matched_sets(40, 2),
  "30 sets of 5" = in_matched_sets(30, 5),
  "covariates, n = 200" = with_covariates(200),
  "covariates, n = 60" = with_covariates(60),
  "spread by age" = with_covariates(200, spreads = TRUE),
  "60 subjects x 1-7" = in_subjects(rep(0:1, 30), rep_len(1:7, 60)),
  "more visits of cases" = in_subjects(rep(1:0, c(15, 60)), rep(c(6, 1), c(15, 60))),
  "more visits of controls" = in_subjects(rep(1:0, c(15, 60)), rep(c(1, 6), c(15, 60))),
  censored = with_censoring(200)
)

# Under no effect: each test's level, the chance of any family-wise hit, and the mean estimates.
design_null <- function(design, shape, n_screens, n_markers = 10) {
  rowMeans(replicate(n_screens, {
    study <- design(n_markers, no_effect, shape)
    hits <- screen_study(study, n_perm = 399, max_perm = 0)
    p <- c(
      hits[c("p.value", "p_restricted", "p_global")],
      roc_fit = list(glance(fit_study(study))$p.value)
    )
    c(
      vapply(p, function(values) mean((values <= 0.05) %in% TRUE), 0),
      fwer = any(hits$fwer <= 0.05, na.rm = TRUE),
      colMeans(hits[c("auc", "rauc_cv")], na.rm = TRUE)
    )
  }))
}

# Under a shift of 1: the mean AUC, and how often its interval covers the true one.
design_estimates <- function(design, shape, n_studies, n_markers = 4) {
  truth <- stats::pnorm(1 / sqrt(2))
  rowMeans(replicate(n_studies, {
    fit <- glance(fit_study(design(n_markers, shift_by(1), shape)))
    c(
      auc = mean(fit$auc),
      coverage = mean(fit$conf.low <= truth & truth <= fit$conf.high, na.rm = TRUE)
    )
  }))
}
