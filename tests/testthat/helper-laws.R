# What the laws are tried on: a simulated study for each of the package's `designs`, and a call for
# each analysis. `designs`, `analyses` and `refusals` say which of their pairs must work.

law_patients <- function(seed = 1) {
  withr::with_seed(seed, {
    n <- 160
    id <- rep(seq_len(n / 2), each = 2)
    y <- c(withr::with_seed(1, stats::rbinom(n / 2 - 3, 1, 0.45)), 1, 0, 1)[id]
    site <- rep(c("north", "east", "south", "west"), c(80, 50, 24, 6))
    age <- round(stats::rnorm(n, 60 + 4 * y, 9))
    a <- round(stats::rnorm(n, y + (site == "east") + age / 30), 1)
    data.frame(
      y = y,
      a = a,
      region = 1 + (a > 3.5),
      b = stats::rnorm(n, 0, 1 + 2 * y),
      site = site,
      set = paste0("set", stats::ave(y, y, FUN = seq_along) %/% 2),
      age = age,
      id = paste0("id", id),
      family = paste0("family", (id + 1) %/% 2),
      visit = c("first", "second"),
      sex = rep(c("f", "m"), each = 2),
      time = round(stats::rexp(n), 6),
      count = sample(3, n, TRUE),
      share = stats::runif(n, 0.5, 2),
      part = rep_len(1:4, n),
      round = rep(1:2, each = n / 2),
      grade = ifelse(y == 1, "high", c("low", "middle")),
      name = paste0("SECRET", seq_len(n)),
      row.names = paste0("SECRET ROW", seq_len(n))
    )
  })
}

# `outcome` and `...` go into the call. `make` stands in for it where a design is no argument.
law_study <- function(..., outcome = quote(y), make = NULL) {
  list(arguments = rlang::exprs(...), outcome = outcome, make = make)
}

law_studies <- list(
  plain = law_study(),
  counts = law_study(weights = count, weight_type = "counts"),
  sampling = law_study(weights = share),
  strata = law_study(strata = site),
  sets = law_study(strata = set),
  covariates = law_study(covariates = ~age),
  subject = law_study(subject = id),
  crossed = law_study(subject = id, strata = visit),
  mixed = law_study(subject = family),
  censoring = law_study(outcome = quote(Surv(time, y)), horizon = 1),
  independent = law_study(outcome = quote(Surv(time, y)), horizon = 1, censoring = "independent"),
  followed = law_study(
    outcome = quote(Surv(ceiling(4 * time), y)),
    horizon = 4,
    strata = site,
    covariates = ~age
  ),
  centres = law_study(outcome = quote(Surv(time, y)), horizon = 1, strata = site),
  verification = law_study(make = function(formula, data) {
    eval(rlang::expr(tds_fit(
      !!formula,
      data,
      sampled_on = region,
      cutpoints = 1.5,
      cohort = c(900, 100)
    )))
  }),
  model = law_study(make = function(formula, data) stats::glm(formula, stats::binomial, data)),
  folds = law_study(folds = part, repeats = round),
  coarse = law_study(folds = set),
  groups = law_study(by = sex),
  several = law_study(by = visit),
  classes = law_study(outcome = quote(grade), by = grade),
  shared = law_study(by = visit, subject = id),
  overlapping = law_study(outcome = quote(Surv(time, y)), horizon = c(0.5, 1)),
  combined = law_study(strata = site, covariates = ~age, subject = id)
)

law_censored <- c("censoring", "independent", "followed", "centres", "overlapping")

# The call of an analysis that reads data, as far as it takes the study.
law_call <- function(name, study, markers = quote(a + b), ...) {
  if (is.null(study$make)) {
    return(rlang::call2(
      name,
      call("~", study$outcome, markers),
      quote(data),
      !!!study$arguments,
      ...
    ))
  }
  formula <- call(
    "~",
    study$outcome,
    if (is.call(markers) && name != "roc_fit") markers else quote(a)
  )
  made <- rlang::call2(study$make, formula, quote(data))
  rlang::call2(name, made, ...)
}

# `needs` are its rows of `analyses`. call(study) gives its call on `data`, with new data `later`.
# An analysis that `resamples` has the error of its simulation.
law_analysis <- function(call, needs = character(), resamples = FALSE) {
  list(call = call, needs = c("any", needs), resamples = resamples)
}

law_fit <- function(study, ...) {
  call <- law_call("roc_fit", study, ...)
  if (identical(study, law_studies$verification)) call[[2]] else call
}

law_restriction <- function(study, ...) law_call("rroc_fit", study, quote(b), ...)

on_fit <- function(name, ..., fit = law_fit) {
  arguments <- rlang::exprs(...)
  function(study) rlang::call2(name, fit(study), !!!arguments)
}

law_screen <- function(study) law_call("rroc_screen", study, n_perm = 0)

law_panel <- function(study) {
  markers <- if (is.null(study$make)) quote(a + b) else quote(a)
  if (is.null(study$arguments$folds)) {
    law_call("rroc_panel", study, markers, n_folds = 3, n_repeats = 1)
  } else {
    rlang::call_modify(law_call("rroc_panel", study), repeats = rlang::zap())
  }
}

law_analyses <- list(
  roc_fit = law_analysis(law_fit),
  roc_area = law_analysis(on_fit("roc_area", fpr = c(0, 0.4)), "partial"),
  roc_compare = law_analysis(on_fit("roc_compare", between = "markers"), "comparison"),
  roc_compare_partial = law_analysis(
    on_fit("roc_compare", between = "markers", fpr = c(0, 0.4), method = "delong"),
    c("comparison", "partial")
  ),
  roc_cutoff = law_analysis(on_fit("roc_cutoff", sensitivity = 0.9, specificity = 0.9)),
  roc_boot = law_analysis(on_fit("roc_boot", 20), "bootstrap", resamples = TRUE),
  roc_validate = law_analysis(on_fit("roc_validate", n_repeats = 1), resamples = TRUE),
  roc_validate_new = law_analysis(on_fit("roc_validate", later, weights = 1)),
  roc_size = law_analysis(on_fit("roc_size"), "pilot"),
  glance = law_analysis(on_fit("glance", "precision"), "precision"),
  predict = law_analysis(on_fit("predict", later, marker = 1), "prediction"),
  rroc_fit = law_analysis(function(study) law_restriction(study, n_perm = 0), "restricted"),
  rroc_screen = law_analysis(law_screen, "restricted"),
  rroc_validate = law_analysis(
    on_fit("rroc_validate", n_repeats = 1, n_boot = 20, fit = law_screen),
    "restricted",
    resamples = TRUE
  ),
  rroc_validate_new = law_analysis(on_fit("rroc_validate", later, fit = law_screen), "restricted"),
  rroc_transform = law_analysis(
    on_fit("rroc_transform", later, indicator = TRUE, fit = law_screen),
    c("restricted", "transform")
  ),
  rroc_panel = law_analysis(law_panel, "panel", resamples = TRUE),
  panel_validate = law_analysis(
    on_fit("rroc_validate", later, weights = 1, fit = law_panel),
    "panel",
    TRUE
  ),
  panel_predict = law_analysis(
    on_fit("predict", later, type = "prob", fit = law_panel),
    c("panel", "prediction")
  ),
  rroc_predict = law_analysis(
    on_fit("predict", later, rule = "restricted", fit = function(study) {
      law_restriction(study, n_perm = 0)
    }),
    c("restricted", "prediction")
  )
)

# The result of a call with one seed, from a frame that holds something of its own.
run_law <- function(call, data = law_patients(), later = law_patients(2)) {
  frame <- rlang::env(data = data, later = later, workspace = "SECRET WORKSPACE")
  withr::with_seed(1, suppressWarnings(suppressMessages(eval(call, frame))))
}

# The figures and the calls of a result, without its names.
figures_of <- function(result, without = character()) {
  if (inherits(result, c("roc_fit", "rroc_fit", "tds_fit"))) {
    result <- glance(result)
  }
  if (!is.data.frame(result)) {
    return(if (is.factor(result)) as.integer(result) else as.vector(result))
  }
  unname(Filter(
    function(x) is.numeric(x) || is.logical(x),
    as.list(result)[!names(result) %in% without]
  ))
}

# The table's refusal of the analysis for the study, or NULL.
law_refusal <- function(analysis, study) {
  fit <- run_law(law_fit(study))
  cells <- roc_cells(fit)
  Find(Negate(is.null), lapply(analysis$needs, refusal_of, cells))
}

# Pairs that the table allows, but whose call here does not fit: these take one marker at a time.
law_misfits <- paste(
  c(
    "roc_compare",
    "roc_compare_partial",
    "glance",
    "predict",
    "rroc_screen",
    "rroc_validate",
    "rroc_validate_new",
    "rroc_transform"
  ),
  "verification"
)

law_pairs <- local({
  pairs <- NULL
  function() {
    pairs <<- pairs %||%
      unlist(
        recursive = FALSE,
        lapply(names(law_analyses), function(name) {
          lapply(names(law_studies), function(design) {
            analysis <- law_analyses[[name]]
            study <- law_studies[[design]]
            list(
              name = name,
              design = design,
              label = paste(name, design),
              call = analysis$call(study),
              resamples = analysis$resamples || design == "model",
              refusal = law_refusal(analysis, study)
            )
          })
        })
      )
    Filter(function(pair) !pair$label %in% law_misfits, pairs)
  }
})

allowed_pairs <- function() Filter(function(pair) is.null(pair$refusal), law_pairs())

# Of the untouched study, made once.
law_result <- local({
  known <- list()
  function(pair) known[[pair$label]] <<- known[[pair$label]] %||% run_law(pair$call)
})
