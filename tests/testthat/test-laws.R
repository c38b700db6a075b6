# The laws that every analysis obeys under every design. See helper-laws.R for the studies.
skip_if_not_installed("survival")
withr::local_options(rocrange.threads = 1)
patients <- law_patients()
later <- law_patients(2)
cuts <- c("threshold", "cutoff", "cutoff_high", "threshold_low", "threshold_high", "a", "b")

# What a pair gives after `change` of both tables must be what it gave before.
expect_unchanged <- function(pair, change, call = pair$call, without = character()) {
  expect_equal(
    figures_of(run_law(call, change(patients), change(later)), without),
    figures_of(law_result(pair), without),
    label = pair$label
  )
}

test_that("every design and every analysis is tried, and is refused just as the table says", {
  for (name in names(designs)) {
    expect_true(
      designs[[name]]$holds(roc_cells(run_law(law_fit(law_studies[[name]])))),
      label = name
    )
  }
  exported <- grep("^r?roc_", getNamespaceExports("rocrange"), value = TRUE)
  expect_setequal(
    setdiff(exported, names(law_analyses)),
    grep("_gen_|_power", exported, value = TRUE)
  )
  for (pair in law_pairs()) {
    if (is.null(pair$refusal)) {
      expect_gt(length(unlist(figures_of(law_result(pair)))), 0, label = pair$label)
    } else {
      expect_error(run_law(pair$call), pair$refusal$reason, fixed = TRUE, label = pair$label)
    }
  }
})

test_that("the table also has the refusals of plans, models, groups and matched sets", {
  calls <- list(
    between = function(study) call("roc_compare", law_fit(study), between = "groups"),
    tds_plan = function(study) call("tds_plan", law_fit(study), quote(tds_design(n = 100))),
    tds_fit = function(study) law_call("tds_fit", study, quote(a)),
    model = function(study) rlang::call_modify(law_fit(law_studies$model), !!!study$arguments),
    any = function(study) law_fit(study, strata = quote(set))
  )
  for (refused in Filter(function(refused) refused$analysis %in% names(calls), refusals)) {
    for (design in refused$designs) {
      study <- if (design == "crossed") law_studies$subject else law_studies[[design]]
      expect_error(
        run_law(calls[[refused$analysis]](study)),
        refused$reason,
        fixed = TRUE,
        label = design
      )
    }
  }
})

test_that("1: the order of the rows changes no estimate, and a p-value only by its error", {
  shuffled <- withr::with_seed(3, patients[sample(nrow(patients)), ])
  for (pair in Filter(function(pair) !pair$resamples, allowed_pairs())) {
    expect_equal(
      figures_of(run_law(pair$call, shuffled)),
      figures_of(law_result(pair)),
      label = pair$label
    )
  }
  for (pair in Filter(function(pair) pair$name == "rroc_fit", allowed_pairs())) {
    call <- rlang::call_modify(pair$call, n_perm = 4000)
    p <- lapply(list(patients, shuffled), function(data) glance(run_law(call, data))$p_global)
    expect_lt(max(abs(p[[1]] - p[[2]])), 4 * sqrt(2 * 0.25 / 4000), label = pair$label)
  }
})

test_that("2: the names of columns and levels change no result", {
  names <- c(
    a = "fold",
    b = "rep",
    site = "scaffold",
    sex = "df",
    visit = "corrected",
    part = "kind",
    age = "horizon"
  )
  rename <- function(data) {
    for (column in c("site", "set", "id", "family")) {
      data[[column]] <- chartr("a-z0-9", paste(c(rev(letters), 9:0), collapse = ""), data[[column]])
    }
    data$part <- paste0("Fold", 5 - data$part, ".Rep1")
    rlang::set_names(data, function(old) ifelse(old %in% names(names), names[old], old))
  }
  for (pair in Filter(
    function(pair) pair$name != "rroc_transform",
    allowed_pairs()
  )) {
    call <- do.call(substitute, list(pair$call, lapply(names, as.name)))
    expect_unchanged(pair, rename, call)
  }
  cutoffs <- function(name) {
    data <- `names<-`(patients[c("y", "a", "sex")], c("y", "a", name))
    gsub(name, "", printed(roc_cutoff(roc_fit(y ~ a, data, by = !!name))), ignore.case = TRUE)
  }
  expect_identical(cutoffs("role"), cutoffs("ward"))
})

test_that("3: an increasing transformation changes only the units of thresholds", {
  stretch <- function(data) transform(data, a = exp(a), b = exp(b / 4))
  # A new value between two of the fit's may fall on either side of their midpoint.
  for (pair in Filter(function(pair) pair$design != "model", allowed_pairs())) {
    if (pair$resamples) {
      next
    }
    expect_equal(
      figures_of(run_law(pair$call, stretch(patients), stretch(patients)), cuts),
      figures_of(run_law(pair$call, patients, patients), cuts),
      label = pair$label
    )
  }
})

test_that("4: swapping the classes mirrors the AUC and leaves the p-value", {
  swapped <- transform(patients, y = 1 - y)
  for (pair in Filter(function(pair) pair$name %in% c("roc_fit", "rroc_fit"), allowed_pairs())) {
    # An event has no mirror image, and a model turns round with its outcome.
    if (!pair$design %in% c(law_censored, "classes", "model")) {
      call <- if (pair$name == "rroc_fit") {
        rlang::call_modify(pair$call, n_perm = 4000)
      } else {
        pair$call
      }
      rows <- lapply(list(patients, swapped), function(data) glance(run_law(call, data)))
      expect_equal(rows[[1]]$auc, 1 - rows[[2]]$auc, label = pair$label)
      error <- if (pair$name == "rroc_fit") 4 * sqrt(2 * 0.25 / 4000) else 1e-9
      expect_lt(
        max(abs(rows[[1]][["p.value"]] - rows[[2]][["p.value"]]), 0),
        error,
        label = pair$label
      )
    }
  }
})

test_that("5: one more sample or small stratum moves no estimate or interval abruptly", {
  for (design in setdiff(names(law_studies), c("model", "folds"))) {
    data <- patients
    before <- glance(run_law(law_fit(law_studies[[design]]), data))
    for (step in 1:9) {
      more <- law_patients(10 + step)[if (step == 1) 1 else c(155, 157), ]
      data <- rbind(
        data,
        transform(more, site = paste("new", step), set = paste("new", step), id = paste(id, step))
      )
      after <- glance(run_law(law_fit(law_studies[[design]]), data))
      expect_lt(max(abs(after$auc - before$auc)), 0.04, label = design)
      widths <- (after$conf.high - after$conf.low) / (before$conf.high - before$conf.low)
      expect_lt(max(abs(log(widths))), 0.15, label = design)
      before <- after
    }
  }
})

test_that("6: a call depends on its sample alone, and a validation counts the calls", {
  is_applied <- function(pair) pair$name %in% c("predict", "rroc_predict")
  for (pair in Filter(is_applied, allowed_pairs())) {
    calls <- law_result(pair)
    expect_identical(
      run_law(pair$call, later = transform(later, y = 1 - y)),
      calls,
      label = pair$label
    )
    expect_identical(
      run_law(pair$call, later = later[c(157, 3), ]),
      calls[c(157, 3)],
      label = pair$label
    )
    if (!pair$design %in% law_censored) {
      name <- if (pair$name == "predict") "roc_validate" else "rroc_validate"
      call <- rlang::call2(
        name,
        pair$call[[2]],
        quote(later),
        !!!if (name == "roc_validate") list(weights = 1, marker = 1)
      )
      counted <- tidy(run_law(call))
      counted <- counted[!counted$rule %in% c("unrestricted", "chosen"), ]
      expect_equal(
        c(sum(counted$tp), sum(counted$tn)),
        c(
          sum(calls == "1" & later$y == 1, na.rm = TRUE),
          sum(calls == "0" & later$y == 0, na.rm = TRUE)
        ),
        label = pair$label
      )
    }
  }
})

test_that("6: in a stratum that the fit has not seen, a call depends on the controls alone", {
  elsewhere <- transform(later, site = ifelse(site == "north", "here", "there"))
  controls <- transform(
    subset(law_patients(3), y == 0),
    site = ifelse(site == "north", "here", "there")
  )
  for (pair in allowed_pairs()) {
    if (
      pair$design %in%
        c("strata", "combined") &&
        pair$name %in% c("predict", "rroc_predict", "rroc_transform")
    ) {
      expect_error(run_law(pair$call, later = elsewhere), "`controls`")
      call <- rlang::call_modify(pair$call, controls = controls)
      all <- run_law(call, later = elsewhere)
      expect_false(anyNA(all))
      expect_equal(
        run_law(call, later = elsewhere[157, ]),
        vctrs::vec_slice(all, 157),
        label = pair$label
      )
    }
  }
})

test_that("7: what was learnt from the outcomes is learnt again in each fold", {
  noisy <- cbind(
    patients[setdiff(names(patients), c("a", "b"))],
    withr::with_seed(4, noise(160, 40))
  )
  names(noisy)[ncol(noisy) - 39:0] <- markers <- paste0("n", 1:40)
  with_noise <- function(call) {
    do.call(
      substitute,
      list(call, list(a = str2lang(paste(markers[-1], collapse = "+")), b = quote(n1)))
    )
  }
  for (pair in allowed_pairs()) {
    # Counts claim that copies of a noisy row are further patients, and so they learn from each
    # other.
    if (pair$name == "roc_validate" && !pair$design %in% c("model", "verification", "counts")) {
      found <- run_law(with_noise(pair$call), noisy)
      expect_lt(mean(found$youden), mean(found$youden_apparent) / 2, label = pair$label)
    } else if (pair$name == "rroc_panel") {
      expect_lt(
        mean(glance(run_law(with_noise(pair$call), noisy))$conf.low),
        0.5,
        label = pair$label
      )
    } else if (pair$name == "rroc_validate") {
      found <- subset(tidy(run_law(with_noise(pair$call), noisy)), chosen)
      expect_lt(mean(found$picked), 0.6, label = pair$label)
      expect_lt(mean(found$rauc), 0.57, label = pair$label)
    }
  }
})

# The function that a call reaches, and those of its arguments that have a default and are not
# given.
open_arguments <- function(call) {
  name <- as.character(call[[1]])
  f <- if (name %in% c("predict", "glance")) {
    utils::getS3method(name, utils::tail(class(run_law(call[[2]])), 1))
  } else {
    get(name)
  }
  defaults <- as.list(formals(f))
  defaults <- defaults[!vapply(defaults, rlang::is_missing, NA)]
  defaults[!names(defaults) %in% names(match.call(f, call))]
}

test_that("8: typing the defaults is the same as leaving them out", {
  for (pair in Filter(function(pair) is.name(pair$call[[1]]), allowed_pairs())) {
    expect_unchanged(pair, identity, as.call(c(as.list(pair$call), open_arguments(pair$call))))
  }
  screen <- law_call("rroc_screen", law_studies$plain)
  expect_identical(run_law(rlang::call_modify(screen, n_perm = NULL)), run_law(screen))
  expect_true(all(run_law(rlang::call_modify(screen, n_perm = 10000))$n_perm >= 10000))
})

test_that("9: an argument is used or refused, and so are groups", {
  # These need gaps, more markers, a partial area or permutations to show an effect.
  idle <- c("threads", "na_rm", "max_perm", "n_best", "outcome", "keep_data", "adjust")
  others <- rlang::exprs(
    y = 1,
    data = later,
    assay = 1,
    positive = 0,
    negative = 1,
    direction = "lower",
    weights = share,
    weight_type = "sampling",
    strata = site,
    covariates = ~age,
    subject = id,
    horizon = 1,
    censoring = "independent",
    by = sex,
    folds = part,
    repeats = round,
    conf_level = 0.8,
    interval = "wald",
    n_folds = 3,
    n_repeats = 2,
    fpr = c(0.1, 0.3),
    tpr = c(0.2, 1),
    scale = "mcclish",
    paired = FALSE,
    alternative = "less",
    reference = "a",
    method = "bootstrap",

    n_boot = 30,
    sensitivity = 0.5,
    specificity = 0.5,
    costs = c(fn = 9, fp = 1),
    threshold = 0.01,
    prevalence = 0.1,
    marker = 2,
    stratified = FALSE,
    newdata = later,
    controls = later[later$y == 0, ],
    power = 0.6,
    margin = 0.1,
    n_pos = 30,
    null = 0.05,
    ratio = 3,
    correlation = 0.3,
    alpha = 0.01,
    min_kept = 0.9,

    n_perm = 100,
    size = 1,
    type = "prob",
    outside = NA,
    rule = "unrestricted"
  )
  for (pair in Filter(function(pair) pair$design %in% c("plain", "model"), allowed_pairs())) {
    also <- switch(pair$name, roc_boot = , roc_compare = "scale", rroc_validate = "n_perm")
    for (name in setdiff(names(open_arguments(pair$call)), c(idle, also))) {
      expect_true(name %in% names(others), label = name)
      found <- tryCatch(
        run_law(as.call(c(as.list(pair$call), others[name]))),
        rocrange_error = identity
      )
      shown <- function(result) list(figures_of(result), printed(result))
      expect_true(
        inherits(found, "error") || !identical(shown(found), shown(law_result(pair))),
        label = paste(pair$label, name)
      )
    }
  }
  skip_if_not_installed("dplyr")
  grouped <- function(data) dplyr::group_by(data, visit)
  for (pair in Filter(
    function(pair) pair$design %in% c("plain", "groups", "verification"),
    allowed_pairs()
  )) {
    is_new <- "later" %in%
      all.names(pair$call) &&
      !endsWith(pair$name, "predict")
    found <- tryCatch(
      if (is_new) {
        run_law(pair$call, later = grouped(later))
      } else {
        run_law(pair$call, grouped(patients))
      },
      rocrange_error = function(e) list(refused = conditionMessage(e))
    )
    if (pair$name == "rroc_transform") {
      expect_identical(dplyr::group_vars(found), "visit")
    } else {
      expect_false(identical(figures_of(found), figures_of(law_result(pair))), label = pair$label)
    }
  }
})

test_that("10: an AUC has one value and one interval, whichever function gives it", {
  for (pair in Filter(function(pair) pair$name == "roc_fit", allowed_pairs())) {
    fit <- as_roc_fit(law_result(pair))
    rows <- glance(fit)
    allows <- function(name) {
      paste(name, pair$design) %in% vapply(allowed_pairs(), `[[`, "", "label")
    }
    expect_equal(as.vector(roc_area(fit)), rows$auc)
    expect_equal(
      c(confint(fit, level = 0.95 + 1e-12)),
      c(rows$conf.low, rows$conf.high),
      label = pair$label
    )
    if (allows("roc_area")) {
      expect_equal(glance(fit, fpr = c(0, 0.4))$auc, as.vector(roc_area(fit, fpr = c(0, 0.4))))
    }
    if (is.null(law_studies[[pair$design]]$make)) {
      expect_equal(
        as.vector(run_law(law_call("roc_area", law_studies[[pair$design]]))),
        rows$auc,
        label = pair$label
      )
    }
    if (allows("roc_boot")) {
      expect_equal(
        subset(tidy(roc_boot(fit, 20)), term == "auc")$estimate,
        rows$auc,
        label = pair$label
      )
    }
    if (allows("roc_compare")) {
      expect_equal(
        suppressMessages(roc_compare(fit, between = "markers"))$auc_a,
        rows$auc[rows$marker == "a"]
      )
    }
    if (allows("rroc_screen")) {
      expect_equal(
        sort(run_law(law_screen(law_studies[[pair$design]]))$auc),
        sort(rows$auc),
        label = pair$label
      )
    }
    if (!pair$design %in% c("model", "folds", "coarse", "verification")) {
      weights <- law_studies[[pair$design]]$arguments[c("weights", "weight_type")]
      own <- run_law(rlang::call2(
        "roc_validate",
        fit,
        quote(data),
        !!!weights[!is.na(names(weights))]
      ))
      expect_equal(
        c(own$auc, own$auc_low, own$auc_high),
        c(rows$auc, rows$conf.low, rows$conf.high),
        label = pair$label
      )
    }
  }
  drawn <- run_law(law_fit(law_studies$verification))
  expect_equal(
    glance(as_roc_fit(drawn))[c("auc", "std.error")],
    glance(drawn)[c("auc", "std.error")]
  )
})

test_that("11: counts as weights equal repeated rows", {
  repeated <- patients[rep(seq_len(nrow(patients)), patients$count), ]
  for (pair in allowed_pairs()) {
    study <- law_studies[[pair$design]]
    if (
      !pair$resamples &&
        startsWith(pair$name, "roc_") &&
        is.null(c(study$make, study$arguments$weights))
    ) {
      study$arguments[c("weights", "weight_type")] <- law_studies$counts$arguments
      expect_equal(
        figures_of(run_law(law_analyses[[pair$name]]$call(study))),
        figures_of(run_law(pair$call, repeated)),
        label = pair$label
      )
    }
  }
})

test_that("12: a result holds no column that it did not use, and nothing of its caller's", {
  for (pair in Filter(function(pair) pair$name != "rroc_transform", allowed_pairs())) {
    expect_length(grepRaw("SECRET", serialize(law_result(pair), NULL)), 0)
  }
  x <- as.matrix(patients[c("a", "b")])
  for (result in list(
    roc_fit(x, patients$y),
    rroc_screen(x, patients$y, n_perm = 0),
    rroc_fit(x[, 1], patients$y, n_perm = 0)
  )) {
    expect_length(grepRaw("SECRET", serialize(result, NULL)), 0)
  }
})
