#' Compare designs and methods by simulation
#'
#' Simulates studies of each design, and analyses each by each method. A simple random sample of
#' every total size is added as the yardstick. Fits that fail are left out of the figures, counted
#' and reported. If you have set a [future::plan()], blocks of studies go to its workers, with the
#' same result.
#'
#' @inheritParams tds_simulate
#' @inheritParams roc_fit
#' @param model The population: a [tds_model()]; or real data, as the [roc_fit()] of one marker in a
#'   cohort or pilot, or the [tds_fit()] of an earlier study. People are drawn from real data with
#'   replacement, and their covariates are not used.
#' @param n_cohort The least number of people whose marker is known, and whose counts `"robust"` and
#'   `"ipw"` use; a whole number.
#' @param margin Half the width that an interval should have; a number. It adds the column
#'   `n_needed`.
#' @param designs A [tds_design()], or a list of them, whose names then label them.
#' @param n_sim The simulated studies of each design; a whole number up to a million.
#' @param methods Some of the methods of [tds_fit()].
#' @param fpr False positive rates at which to estimate the curve; numbers between 0 and 1, or
#'   `NULL`.
#' @param auc Whether to estimate the AUC too; `TRUE` or `FALSE`.
#' @param x Values of the covariate to estimate at, with `NA` for the whole population.
#' @param n_boot Bootstrap replicates for the intervals of `"np"`'s curve; 0 for none.
#' @return A tibble of class `tds_plan`, with a row for each `design`, `method` and target:
#'
#'   | Column | Meaning |
#'   |---|---|
#'   | `target`, `x`, `fpr` | `"roc"` at that rate or `"auc"`, at that covariate or pooled (`NA`) |
#'   | `truth`, `estimate`, `bias` | The true value, the mean estimate, and their difference |
#'   | `se`, `mean_se` | The estimates' standard deviation, and their mean standard error |
#'   | `mse`, `coverage` | Their mean squared error, and how often the interval held the truth |
#'   | `efficiency` | The random sample's MSE over this one; above 1 is a gain |
#'   | `n`, `n_screened` | People verified, and on average tested to fill the strata |
#'   | `n_needed` | People to verify for the `margin`, if `n_cohort` grows in proportion |
#'   | `n_failed` | Fits that failed |
#'   | `dependent` | The strata's share of `n` |
#'   | `central`, `right` | The inner regions' and the top region's shares of the strata |
#'
#'   `tidy(x, "regions")` has each design's regions, with their `share` of the population, and the
#'   `n_verified` and `n_cases` that each can expect. `best_random` and `best_extra` are the sizes
#'   that would give the AUC its smallest error with these cutpoints and this total (Neyman's
#'   allocation).
#' @seealso [autoplot.tds_plan()]
#' @family test-result-dependent sampling
#' @export
#' @examples
#' set.seed(1)
#' designs <- list(
#'   advised = tds_design(n = 300),
#'   tails = tds_design(c(-1.5, 1.5), c(150, 75, 0, 75), unit = "sd")
#' )
#' tds_plan(tds_model(), designs, n_sim = 200, fpr = 0.1, margin = 0.05, threads = 2)
tds_plan <- function(
  model,
  designs,
  n_sim = 1000,
  ...,
  methods = "robust",
  fpr = c(0.1, 0.3, 0.5, 0.7),
  auc = TRUE,
  x = NA,
  margin = NULL,
  conf_level = 0.95,
  n_cohort = 3000,
  n_boot = 0,
  threads = NULL
) {
  check_given("model", "designs")
  check_no_dots(...)
  model <- read_population(model)
  is_pilot <- inherits(model, "tds_pilot")
  margin <- if (!is.null(margin)) check_share(margin)
  n_sim <- check_count(n_sim, 2, 1e6)
  n_cohort <- check_count(n_cohort, 0, tds_most_screened)
  methods <- unique(vapply(
    as.list(methods %||% NA),
    check_choice,
    "",
    names(tds_methods),
    "methods"
  ))
  targets <- plan_targets(model, fpr, auc, x)
  questions <- list(
    from = ifelse(is.na(targets$fpr), 0, targets$fpr),
    to = ifelse(is.na(targets$fpr), 1, NA_real_),
    covariates = lapply(targets$x, function(x) if (!is.na(x)) x)
  )
  targets$truth <- if (is_pilot) {
    cpp_tds_read(model$curve, questions)
  } else {
    cpp_tds_truth(model, questions)
  }
  settings <- list(
    model = if (is_pilot) tds_model() else model,
    pilot = if (is_pilot) model[c("y", "d", "weight", "sign")],
    questions = questions,
    truths = targets$truth,
    conf_level = check_share(conf_level),
    n_boot = check_count(n_boot, 0, 1e4)
  )
  arms <- plan_arms(model, designs, methods, n_cohort)
  firsts <- seq(0, n_sim - 1, by = 250)
  arm <- rep(seq_along(arms), each = length(firsts))
  blocks <- Map(
    function(arm, first) c(arms[[arm]], first = first, count = min(250, n_sim - first)),
    arm,
    firsts
  )
  sums <- run_blocks(blocks, simulate_studies, threads, "studies", settings = settings)
  sums <- lapply(unname(split(sums, arm)), Reduce, f = function(a, b) Map(`+`, a, b))
  table <- vctrs::vec_rbind(!!!Map(summarise_arm, arms, sums, list(targets), n_sim))
  yardstick <- table[table$design %in% names(Filter(function(arm) arm$is_yardstick, arms)), ]
  key <- function(rows) paste(rows$n, rows$x, rows$fpr, yardstick_method(rows$method, model))
  table$efficiency <- yardstick$mse[match(key(table), key(yardstick))] / table$mse
  if (!is.null(margin)) {
    table$n_needed <- ceiling(table$n * (stats::qnorm((1 + conf_level) / 2) * table$se / margin)^2)
  }
  failures <- describe_failures(sums)
  if (!is.null(failures)) {
    caution("failed_fits", failures, "`n_failed` counts them; the other figures leave them out.")
  }
  new_result_table(
    table,
    "tds_plan",
    model = model,
    failures = failures,
    regions = stack_tables(lapply(
      Filter(function(arm) !arm$is_yardstick, unname(arms)),
      plan_regions,
      settings,
      n_cohort
    )),
    yardsticks = unique(yardstick$design),
    settings = list(n_sim = n_sim, conf_level = conf_level, margin = margin)
  )
}

# A tds_model(), or a pilot: each person's `y`, `d` and `weight`, the marker's `sign`, and the
# `curve`.
read_population <- function(model) {
  if (inherits(model, "tds_model")) {
    return(read_saved(model))
  }
  if (!inherits(model, c("roc_fit", "tds_fit"))) {
    fail_argument(
      "model",
      "a result of tds_model(), or for real data roc_fit(outcome ~ marker, data)",
      model
    )
  }
  cells <- roc_cells(model)
  check_supported("tds_plan", cells)
  fit <- cells[[1]]
  check_one_marker(fit$markers)
  check_numeric_scale(fit$markers$scale[[1]], fit$markers$name)
  y <- as.double(marker_values(fit$markers, 1))
  weight <- cpp_balanced_weights(y, fit$samples)
  used <- weight > 0
  structure(
    list(
      y = y[used],
      d = fit$samples$labels[used],
      weight = weight[used],
      sign = if (fit$markers$lower) -1 else 1,
      curve = cpp_roc_curve(roc_data(fit)),
      covariate_sd = 0
    ),
    class = "tds_pilot"
  )
}

# A random sample is analysed by the binormal model only where that is a fair rival.
yardstick_method <- function(methods, model) {
  ifelse(methods == "robust" | inherits(model, "tds_pilot"), "robust", "srs")
}

simulate_studies <- function(block, threads, settings) {
  cpp_tds_simulate(block, settings, quiet_runner(threads))
}

plan_targets <- function(model, fpr, auc, x) {
  rates <- c(vapply(unique(fpr), check_share, 0, "fpr"), if (check_flag(auc)) NA_real_)
  if (length(rates) == 0) {
    fail("argument", "There is nothing to estimate.", "Give `fpr`, or `auc = TRUE`.")
  }
  if (length(x) == 0 || !(is.numeric(x) || all(is.na(x))) || any(is.infinite(x))) {
    fail_argument("x", "values of the covariate, or NA", x)
  }
  if (model$covariate_sd == 0 && !all(is.na(x))) {
    fail("covariate", "The model has no covariate for `x` to set.")
  }
  x <- unique(as.double(x))
  fpr <- rep(unname(rates), length(x))
  as_table(target = ifelse(is.na(fpr), "auc", "roc"), x = rep(x, each = length(rates)), fpr = fpr)
}

# Each design with its methods and seed, then a random sample of each total size.
plan_arms <- function(model, designs, methods, n_cohort) {
  if (is.object(designs) || !is.list(designs) || length(designs) == 0) {
    designs <- list(designs)
  }
  placed <- lapply(designs, place_design, model)
  lapply(placed, check_fillable, model)
  totals <- unique(vapply(placed, function(design) sum(design$sizes), 0))
  yardsticks <- lapply(totals, function(n) tds_design(double(), c(n, 0)))
  all <- c(designs, yardsticks)
  names <- make.unique(ifelse(
    nzchar(rlang::names2(all)),
    rlang::names2(all),
    vapply(all, design_name, "")
  ))
  new_arm <- function(name, design, is_yardstick) {
    used <- if (is_yardstick) unique(yardstick_method(methods, model)) else methods
    list(
      name = name,
      design = design,
      is_yardstick = is_yardstick,
      methods = used,
      least_cohort = if (any(c("ipw", "robust") %in% used) && !is_yardstick) n_cohort else 0,
      seed = draw_seed()
    )
  }
  Map(new_arm, names, c(placed, yardsticks), seq_along(all) > length(designs))
}

# What each region can expect under the design, and the extra people that it would best get. With
# the cohort's counts a random component adds nothing, so a tenth is kept for the other methods.
plan_regions <- function(arm, settings, n_cohort) {
  sizes <- arm$design$sizes
  n <- sum(sizes)
  n_random <- if (arm$least_cohort > n) ceiling(n / 10) else sizes[1]
  found <- cpp_tds_allocate(
    settings,
    arm$design$cutpoints,
    n,
    n_random,
    if (arm$least_cohort > n) n_cohort else Inf
  )
  verified <- sizes[-1] + sizes[1] * found$people
  extra <- diff(c(0, round(cumsum(pmax(0, found$best - n_random * found$people)))))
  as_table(
    design = rep(arm$name, length(verified)),
    region = region_names(arm$design$cutpoints),
    share = found$people,
    n_verified = verified,
    n_cases = ifelse(found$people > 0, verified * found$cases / found$people, 0),
    best_extra = extra,
    best_random = rep(n - sum(extra), length(verified))
  )
}

summarise_arm <- function(arm, sums, targets, n_sim) {
  methods <- rep(arm$methods, each = nrow(targets))
  per <- function(sum, n) ifelse(n > 0, sum / n, NA_real_)
  bias <- per(sums$error, sums$n)
  strata <- arm$design$sizes[-1]
  table <- tibble::tibble(
    design = arm$name,
    method = methods,
    targets[rep_len(seq_len(nrow(targets)), length(methods)), ],
    estimate = .data$truth + bias,
    bias = bias,
    se = sqrt(pmax(0, per(sums$squared_error - sums$n * bias^2, sums$n - 1))),
    mean_se = per(sums$std_error, sums$n_intervals),
    mse = per(sums$squared_error, sums$n),
    coverage = per(sums$covered, sums$n_intervals),
    efficiency = NA_real_,
    n = sum(arm$design$sizes),
    n_screened = sums$n_screened / n_sim,
    n_failed = as.integer(n_sim - sums$n),
    dependent = sum(strata) / sum(arm$design$sizes),
    central = per(sum(strata[-c(1, length(strata))]), sum(strata)),
    right = per(strata[length(strata)], sum(strata))
  )
  table[table$method != "np" | is.na(table$x), ]
}

describe_failures <- function(sums) {
  causes <- c(
    too_few = "too few subjects in a class",
    collinear = "a collinear covariate",
    no_spread = "no spread",
    empty_region = "an empty region",
    no_convergence = "no convergence"
  )
  counts <- Reduce(`+`, lapply(sums, `[[`, "n_failed"))[names(causes)]
  if (sum(counts) > 0) {
    sprintf(
      "%s failed: %s.",
      count_of(sum(counts), "fit"),
      list_some(paste(format_count(counts), "for", causes)[counts > 0])
    )
  }
}
