# Whole studies drawn at random, to find where the defaults break. A seed gives a plan, which is
# simulated many times. calibration.R runs the search, and the tests run a slice of it.
source(system.file("bench", "calibration-grid.R", package = "rocrange"), local = TRUE)
source(system.file("bench", "tds-verified-grid.R", package = "rocrange"), local = TRUE)

random_shapes <- c(marker_shapes, list("rarely detected" = function(z) pmax(z - 1.7, 0)))

# How the ages of cases differ from those of controls, which are standard normal.
case_ages <- list(
  older = function(sex) list(mean = 0.7 + 0 * sex, sd = 1),
  narrower = function(sex) list(mean = 0.2 + 0 * sex, sd = 0.5),
  "by sex" = function(sex) list(mean = 0.7 * sex, sd = 1)
)

# What the covariates do to a marker's level and spread. With ties, the level acts on detection.
confoundings <- list(
  linear = function(p) list(level = 0.6 * p$age + 0.2 * p$sex, spread = 1),
  curved = function(p) list(level = pmax(p$age, 0) - 0.4, spread = 1),
  interacting = function(p) list(level = 0.6 * p$age * p$sex, spread = 1),
  spread = function(p) list(level = 0, spread = exp(0.3 * p$age))
)

is_plain <- function(plan) {
  is.null(c(plan$visits, plan$strata, plan$ages, plan$censoring, plan$weights))
}

random_plan <- function(seed) {
  set.seed(seed)
  pick <- function(...) list(...)[[sample(...length(), 1)]]
  maybe <- function(chance, value) if (stats::runif(1) < chance) value
  n <- round(exp(stats::runif(1, log(20), log(5000))))
  plan <- list(n = n, shape = sample(names(random_shapes), 1), shift = pick(0.5, 1, 1.8, 2.4))
  plan$visits <- maybe(0.3 * (n >= 60), pick("even", "uneven", "more of cases", "more of controls"))
  plan$n_visits <- if (!is.null(plan$visits)) min(pick(2, 5, 30), n %/% 20)
  plan$shared <- if (!is.null(plan$visits)) pick(0.05, 0.5, 0.9)
  plan$n_people <- n %/% (plan$n_visits %||% 1)
  # At least 7 cases are expected.
  plan$ratio <- round(exp(stats::runif(1, 0, log(min(50, plan$n_people / 7 - 1)))), 1)
  plan$strata <- maybe(0.35, pick("even", "uneven", "one large", "sets"))
  if (!identical(plan$strata, "sets")) {
    plan$ages <- maybe(0.4, sample(names(case_ages), 1))
    plan$confounding <- if (!is.null(plan$ages)) sample(names(confoundings), 1)
    plan$n_further <- if (!is.null(plan$ages)) pick(0, 0, 2, 8)
    plan$depth <- if (!is.null(plan$ages) && !is.null(plan$visits)) maybe(0.6, TRUE)
    plan$censoring <- maybe(0.3, pick("independent", "of the sick", "of the well"))
    plan$grid <- if (!is.null(plan$censoring)) maybe(0.3, 0.2)
  }
  plan$weights <- maybe(0.2, pick(0.4, 1))
  plan <- c(plan, random_sites(plan))
  plan$verified <- if (is_plain(plan) && plan$n_people / (1 + plan$ratio) > 30) {
    maybe(0.7, pick("regions", "logistic", "marker and age"))
  }
  plan$skewed <- if (!is.null(plan$ages)) maybe(0.3, TRUE)
  plan
}

# Each person's site, and each site's share of cases and its shift of the markers.
random_sites <- function(plan) {
  n <- plan$n_people
  k <- min(sample(2:20, 1), max(2, n %/% 10))
  sizes <- switch(
    plan$strata %||% "none",
    none = 1,
    even = rep(1, k),
    uneven = exp(stats::rnorm(k, 0, 1.2)),
    "one large" = c(k, rep(1, k - 1)),
    sets = rep(1, n %/% round(1 + plan$ratio))
  )
  apart <- length(sizes) > 1
  odds <- exp(stats::rnorm(length(sizes), 0, 0.5 * (apart && plan$strata != "sets"))) / plan$ratio
  list(
    site = 1 + findInterval(stats::ppoints(n), cumsum(sizes) / sum(sizes)),
    share = odds / (1 + odds),
    site_level = stats::rnorm(length(sizes), 0, 0.7 * apart)
  )
}

describe_plan <- function(plan) {
  shown <- plan[setdiff(names(plan), c("n_people", "site", "share", "site_level"))]
  paste(names(shown), shown, collapse = ", ")
}

# A row for each sample, with its subject's class, site and covariates.
draw_samples <- function(plan, site = plan$site, y = NULL) {
  n <- length(site)
  y <- y %||%
    if (identical(plan$strata, "sets")) {
      +!duplicated(site)
    } else {
      stats::rbinom(n, 1, plan$share[site])
    }
  sex <- sample(c(-1, 1), n, TRUE)
  of_cases <- case_ages[[plan$ages %||% 1]](sex)
  age <- ifelse(y == 1, stats::rnorm(n, of_cases$mean, of_cases$sd), stats::rnorm(n))
  k <- plan$n_visits %||% 1
  visits <- switch(
    plan$visits %||% "even",
    even = rep(k, n),
    uneven = sample(2 * k - 1, n, TRUE),
    "more of cases" = 1 + stats::rpois(n, ifelse(y == 1, 2, 0.5) * k - 0.5),
    "more of controls" = 1 + stats::rpois(n, ifelse(y == 1, 0.3, 1.2) * k - 0.5)
  )
  id <- rep(seq_len(n), visits)
  depth <- 0.5 * y[id] + 0.4 * stats::rnorm(n)[id] + sqrt(0.84) * stats::rnorm(length(id))
  list(id = id, y = y[id], site = site[id], sex = sex[id], age = age[id], depth = depth)
}

# `noise` is standard normal, and shifted in cases.
as_marker <- function(plan, samples, noise) {
  nuisance <- if (is.null(plan$ages)) list() else confoundings[[plan$confounding]](samples)
  level <- plan$site_level[samples$site] + (nuisance$level %||% 0)
  level <- level + 0.7 * isTRUE(plan$depth) * samples$depth
  noise[] <- random_shapes[[plan$shape]](level + (nuisance$spread %||% 1) * noise)
  noise
}

follows_marker <- function(plan) isTRUE(plan$censoring != "independent")

# Useless markers drift with the length of follow-up. A useful one decides it, so there is only one.
random_study <- function(plan, n_markers, shift) {
  samples <- draw_samples(plan)
  id <- samples$id
  draw <- function(n) matrix(stats::rnorm(n * n_markers), n)
  shared <- plan$shared %||% 0
  noise <- draw(length(id))
  if (shared > 0) {
    noise <- sqrt(shared) * draw(max(id))[id, , drop = FALSE] + sqrt(1 - shared) * noise
  }
  late <- stats::rnorm(max(id))[id]
  if (follows_marker(plan) && shift == 0) {
    noise <- 0.8 * noise + 0.6 * late
  }
  x <- as_marker(plan, samples, noise + shift * samples$y)
  if (follows_marker(plan) && shift > 0 && is.null(plan$visits)) {
    late <- 0.8 * late + 0.6 * stats::qnorm(rank(x[, 1]) / (length(id) + 1))
  }
  y <- samples$y
  if (!is.null(plan$censoring)) {
    ends <- cbind(
      (stats::runif(max(id))[id] + (1 - y) * 9),
      2.5 * stats::pnorm(if (plan$censoring == "of the well") late else -late)
    )
    ends <- ceiling(ends / (plan$grid %||% 1e-9)) * (plan$grid %||% 1e-9)
    y <- survival::Surv(pmin(ends[, 1], ends[, 2]), ends[, 1] <= ends[, 2])
  }
  further <- matrix(stats::rnorm(max(id) * sum(plan$n_further)), max(id))[id, , drop = FALSE]
  if (isTRUE(plan$skewed)) {
    samples$age <- exp(2 * samples$age)
  }
  design <- list(
    strata = if (!is.null(plan$strata)) samples$site,
    subject = if (!is.null(plan$visits)) id,
    covariates = if (!is.null(plan$ages)) {
      data.frame(samples[c("age", "sex", if (isTRUE(plan$depth)) "depth")], further)
    },
    horizon = if (!is.null(plan$censoring)) 1,
    weights = if (!is.null(plan$weights)) exp(stats::rnorm(max(id), 0, plan$weights))[id]
  )
  list(x = x, y = y, design = Filter(Negate(is.null), design))
}

# The chance that a case lies above a control of the same site and covariates. Those count by how
# common both classes are among them.
true_auc <- function(plan) {
  site <- sample(plan$site, 4e5, TRUE)
  controls <- draw_samples(replace(plan, c("visits", "n_visits"), list("even", 1)), site, 0 * site)
  odds <- (plan$share / (1 - plan$share))[site]
  odds <- odds * switch(plan$visits %||% "", "more of cases" = 3, "more of controls" = 0.35, 1)
  weight <- 1 / (1 + odds)
  if (!is.null(plan$ages)) {
    of_cases <- case_ages[[plan$ages]](controls$sex)
    odds <- odds *
      stats::dnorm(controls$age, of_cases$mean, of_cases$sd) /
      stats::dnorm(controls$age)
    odds <- odds * exp(isTRUE(plan$depth) * (0.5 * controls$depth - 0.125))
  }
  marker <- function(shift) as_marker(plan, controls, stats::rnorm(length(site), shift))
  stats::weighted.mean(sign(marker(plan$shift) - marker(0)) / 2 + 0.5, weight * odds / (1 + odds))
}

# NULL if the study is refused.
unless_refused <- function(code) tryCatch(code, rocrange_error = function(e) NULL)

covered <- function(table, truth) {
  mean(table$conf.low <= truth & truth <= table$conf.high, na.rm = TRUE)
}

rejected <- function(p, level) if (length(p) > 0) mean((p <= level) %in% TRUE) else NA

# The p-values of a study's chosen rules in a second study.
replicated <- function(study, plan) {
  as_data <- function(study) {
    design <- study$design[names(study$design) %in% c("strata", "subject")]
    tibble::as_tibble(c(as.data.frame(study$x), design, study$design$covariates, list(y = study$y)))
  }
  covariates <- names(study$design$covariates)
  arguments <- c(
    list(y ~ ., as_data(study), n_perm = 0, horizon = study$design$horizon),
    list(covariates = if (length(covariates) > 0) stats::reformulate(covariates)),
    as.list(rlang::set_names(intersect(c("strata", "subject"), names(study$design))))
  )
  found <- unless_refused(suppressWarnings(suppressMessages(
    rroc_validate(do.call(rroc_screen, arguments), as_data(random_study(plan, ncol(study$x), 0)))
  )))
  stats::na.omit(found$p.value[found$chosen])
}

null_figures <- function(plan, n_markers) {
  study <- random_study(plan, n_markers, 0)
  fit <- unless_refused(glance(fit_study(study)))
  hits <- if (is.null(plan$weights)) {
    study$x <- study$x[, seq_len(max(2, n_markers %/% 3))]
    unless_refused(screen_study(study, n_perm = 999, max_perm = 0))
  }
  c(
    refused = is.null(fit),
    roc_05 = rejected(fit$p.value, 0.05),
    roc_001 = rejected(fit$p.value, 0.001),
    rroc_05 = rejected(hits$p.value, 0.05),
    rroc_001 = rejected(hits$p.value, 0.001),
    fwer = rejected(if (!is.null(hits)) min(hits$fwer, 1, na.rm = TRUE), 0.05),
    heterogeneity_05 = rejected(stats::na.omit(hits[["p_heterogeneity"]]), 0.05),
    replication_05 = rejected(if (!is.null(hits)) replicated(study, plan), 0.05),
    null_bias = mean(as.double(fit$auc), na.rm = TRUE) - 0.5,
    null_coverage = covered(fit, 0.5)
  )
}

effect_figures <- function(plan, n_markers, truth) {
  fit <- unless_refused(fit_study(random_study(plan, n_markers, plan$shift)))
  rows <- if (!is.null(fit)) glance(fit)
  compared <- if (n_markers > 1 && !is.null(fit)) {
    study <- random_study(plan, min(n_markers, 5), plan$shift)
    unless_refused(suppressWarnings(suppressMessages(analyse(roc_compare, study))))
  }
  c(
    bias = mean(as.double(rows$auc), na.rm = TRUE) - truth,
    coverage = covered(rows, truth),
    difference_coverage = covered(compared, 0)
  )
}

# A plain study is also analysed with only some of its people verified.
verified_figures <- function(plan, n_studies) {
  if (is.null(plan$verified)) {
    return(matrix(NA, 4, 1, dimnames = list(verified_names)))
  }
  d <- stats::rbinom(1e5, 1, plan$share)
  people <- data.frame(
    y = random_shapes[[plan$shape]](stats::rnorm(1e5, plan$shift * d)),
    d,
    age = stats::rnorm(1e5, d / 2)
  )
  `rownames<-`(
    verify_repeatedly(people, plan$verified, plan$n, n_studies)[c(1, 4:6), ],
    verified_names
  )
}

verified_names <- paste0(
  "verified_",
  c("bias", "coverage", "sensitivity_coverage", "specificity_coverage")
)

random_limits <- c(
  roc_05 = 0.07,
  roc_001 = 0.003,
  rroc_05 = 0.07,
  rroc_001 = 0.003,
  fwer = 0.07,
  heterogeneity_05 = 0.07,
  replication_05 = 0.07,
  null_bias = 0.02,
  bias = 0.02,
  null_coverage = 0.92,
  coverage = 0.92,
  difference_coverage = 0.92,
  stats::setNames(c(0.015, 0.92, 0.92, 0.92), verified_names)
)

# A row for each figure of one plan. `excess` is how many standard errors it lies past its limit.
# The markers of one study are not independent, so the error is from the spread of the studies.
try_plan <- function(seed, n_studies = 60, n_values = 2e4) {
  plan <- random_plan(seed)
  n_markers <- max(6, min(200, n_values %/% plan$n))
  truth <- true_auc(plan)
  is_single <- follows_marker(plan) && is.null(plan$visits)
  runs <- list(
    replicate(n_studies, null_figures(plan, n_markers)),
    replicate(
      n_studies * if (is_single) 5 else 1,
      effect_figures(plan, if (is_single) 1 else n_markers %/% 2, truth)
    ),
    verified_figures(plan, 3 * n_studies)
  )
  of_runs <- function(f) unlist(lapply(runs, apply, 1, function(x) f(x[!is.na(x)])))
  value <- of_runs(mean)
  figure <- names(random_limits)
  error <- of_runs(function(x) stats::sd(x) / sqrt(length(x)))[figure]
  past <- ifelse(grepl("coverage", figure), -1, 1) * (abs(value[figure]) - random_limits)
  data.frame(
    seed,
    figure,
    value = value[figure],
    error,
    excess = past / error,
    refused = value[["refused"]],
    row.names = NULL
  )
}

# Prints the mean figures of all plans, and the worst plans.
search_faults <- function(seeds, ...) {
  found <- do.call(rbind, parallel::mclapply(seeds, try_plan, ..., mc.preschedule = FALSE))
  cat(sprintf(
    "%d plans. On average %.1f%% of their studies were refused.\n",
    length(seeds),
    100 * mean(found$refused)
  ))
  print(round(tapply(found$value, found$figure, mean, na.rm = TRUE)[names(random_limits)], 4))
  worst <- found[which(found$excess > 2), ]
  cat(sprintf("%d figures lie more than 2 standard errors past their limit.\n", nrow(worst)))
  for (seed in unique(worst$seed[order(-worst$excess)])) {
    rows <- worst[worst$seed == seed, ]
    cat(sprintf("\nSeed %d: %s\n", seed, describe_plan(random_plan(seed))))
    cat(sprintf("  %s %.4f (error %.4f)\n", rows$figure, rows$value, rows$error), sep = "")
  }
  invisible(found)
}
