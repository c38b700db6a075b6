# A logistic regression as a marker: its cross-validated curve, and what it adds to another.

model_name <- function(model) deparse1(stats::formula(model)[[3]])

check_only_model <- function(others, frame = parent.frame()) {
  check_design_arguments("model", given_arguments(data_arguments, frame))
  check_unused(
    c(setdiff(data_arguments, c("subject", "folds", "weight_type")), others),
    "A model brings its own data and folds, so it takes no %s.",
    frame = frame
  )
}

# The samples that all `models` have, as an `outcome` and each model's `parts`.
# `extras` are the quosures of `subject` and `folds`.
read_models <- function(models, extras, weight_type) {
  names <- vapply(models, model_name, "")
  Map(check_model, models, names)
  shared <- Reduce(intersect, lapply(models, function(model) rownames(model$model)))
  rows <- lapply(models, function(model) match(shared, rownames(model$model)))
  responses <- Map(function(model, rows) lapply(model_response(model), `[`, rows), models, rows)
  is_alike <- length(shared) > 0 && isTRUE(all.equal(responses[[1]], responses[[length(models)]]))
  if (!is_alike || !are_same_patients(models, shared)) {
    fail(
      "model",
      "The models differ in their outcome, weights or data, so they may be of other patients.",
      "Fit both to one data frame."
    )
  }
  model <- models[[1]]
  if (all(responses[[1]]$weights == 1)) {
    check_not_sampled(model$data)
    lapply(models, check_model_outcomes)
  }
  counted <- model_samples_of(responses[[1]], is.matrix(model$model[[1]]), weight_type)
  outcome <- model_outcome(model, counted$samples)
  outcome$n_missing <- nrow(model$model) + length(model$na.action) - length(shared)
  extras <- model_extras(model, extras, model_rows(model)[rows[[1]][counted$rows]])
  if (!is.null(extras$subject)) {
    outcome <- add_subjects(outcome, extras$subject)
  }
  if (!is.null(extras$folds)) {
    outcome <- add_folds(outcome, extras$folds, NULL)
  }
  parts <- Map(
    function(model, rows, name) model_parts(model, rows[counted$rows], name),
    models,
    rows,
    names
  )
  list(outcome = outcome, parts = parts)
}

# glm() drops the rows without an outcome in silence.
check_model_outcomes <- function(model) {
  if (length(model$na.action) == 0 || !is.data.frame(model$data)) {
    return(invisible())
  }
  frame <- stats::model.frame(model$terms, model$data, na.action = stats::na.pass)
  frame <- frame[rownames(frame) %in% c(rownames(model$model), names(model$na.action)), ]
  predictors <- spread_tables(as.list(frame)[-1])
  predictors <- lapply(Filter(is_plain_number, predictors), as.double)
  is_missing <- !stats::complete.cases(frame[[1]])
  check_missing_outcomes(
    predictors,
    names(predictors),
    is_missing,
    names(frame)[1],
    list(),
    length(predictors)
  )
}

# Rows of two tables can have the same numbers and outcomes and yet be other patients. They are the
# same if one table has the other's variables too, with the same values.
are_same_patients <- function(models, rows) {
  tables <- lapply(models, `[[`, "data")
  is_within <- function(a, b) {
    used <- intersect(all.vars(stats::delete.response(models[[a]]$terms)), names(tables[[a]]))
    shared <- union(used, intersect(names(tables[[a]]), names(tables[[b]])))
    values <- function(k) {
      lapply(as.list(tables[[k]])[shared], take_rows, match(rows, rownames(tables[[k]])))
    }
    all(vapply(tables, is.data.frame, NA)) &&
      all(used %in% names(tables[[b]])) &&
      isTRUE(all.equal(values(a), values(b)))
  }
  identical(tables[[1]], tables[[length(tables)]]) || is_within(1, 2) || is_within(2, 1)
}

# The share of cases in each row, and its weight.
model_response <- function(model) {
  list(
    y = round(
      unname(
        model$y %||%
          (model$fitted.values + model$residuals * model$family$mu.eta(model$linear.predictors))
      ),
      12
    ),
    weights = unname(model$prior.weights)
  )
}

# A row that counts several samples becomes as many rows.
model_samples_of <- function(response, is_table, weight_type) {
  y <- response$y
  weights <- response$weights
  if (is_table || !all(y %in% 0:1)) {
    counts <- c(y * weights, (1 - y) * weights)
    if (any(abs(counts - round(counts)) > 1e-4)) {
      fail("model", "The model's outcome is neither two classes nor whole counts of them.")
    }
    rows <- counted_rows(round(counts))
    return(list(rows = (rows - 1) %% length(y) + 1, samples = new_samples(rows <= length(y))))
  }
  is_counted <- add_weights(new_samples(y == 1), weights, weight_type, TRUE)$are_counts
  rows <- if (is_counted) counted_rows(weights) else which(weights > 0)
  weights <- if (!is_counted) weights[rows] / mean(weights[rows])
  list(rows = rows, samples = new_samples(y[rows] == 1, weights = weights, are_counts = is_counted))
}

# As in glm(), the first level of a factor is the negative class.
model_outcome <- function(model, samples) {
  term <- rlang::set_names(list(stats::formula(model)[[2]]), names(model$model)[1])
  response <- model$model[[1]]
  classes <- if (is.factor(response)) {
    levels(response)
  } else if (is.logical(response)) {
    c("FALSE", "TRUE")
  } else {
    c("0", "1")
  }
  env <- environment(stats::formula(model))
  recipe <- function(call) new_recipe(call, eval(call, model$data, env), model$data, env)
  recipes <- if (is.call(term[[1]]) || is.matrix(response)) lapply(term, recipe)
  if (is.matrix(response)) {
    recipes[[1]]$call <- as.call(list(one_sample_each, recipes[[1]]$call))
  }
  outcome <- read_outcome(samples$labels, names(term), NULL, NULL, recipes)
  replace(outcome, c("samples", "positive", "negative"), list(samples, classes[-1], classes[1]))
}

one_sample_each <- function(counts) {
  if (any(rowSums(counts) != 1, na.rm = TRUE)) {
    stop("each row must count one sample.", call. = FALSE)
  }
  as.vector(counts[, 1])
}

model_extras <- function(model, extras, rows) {
  data <- if (is.data.frame(model$data)) model$data
  extras <- read_extras(extras, data)
  check_extra_rows(extras, nrow(data) %||% (nrow(model$model) + length(model$na.action)))
  lapply(extras, function(extra) {
    extra$values <- extra$values[rows]
    if (any(is_blank(extra$values))) {
      fail("missing", sprintf("Some of the model's rows lack %s.", quote_name(extra$name)))
    }
    extra
  })
}

# All models get the same folds.
cross_validate_models <- function(read, settings) {
  samples <- read$outcome$samples
  refitted <- function(folds, held_out, n_folds) {
    fits <- lapply(read$parts, refit_in_folds, samples, held_out)
    list(folds = folds, held_out = held_out, n_folds = n_folds, fits = fits)
  }
  if (!is.null(samples$folds)) {
    held_out <- given_folds(samples)
    columns <- do.call(c, unname(lapply(read$parts, function(parts) as.data.frame(parts$x))))
    columns <- Filter(function(x) length(unique(x)) > 2, columns[!duplicated(names(columns))])
    report_cohort_scales(columns, samples, held_out, read$outcome$design$folds, samples$folds + 1L)
    return(refitted(NULL, held_out, length(held_out)))
  }
  n_folds <- check_count(settings$n_folds, 2, 100, "n_folds")
  n_repeats <- check_count(settings$n_repeats, 1, 1000, "n_repeats")
  n_scores <- as.double(length(samples$labels)) * n_folds * n_repeats
  if (n_scores > 1e8) {
    fail_limit("A cross-validation", 1e8, n_scores, "rows times folds", "Lower `n_repeats`.")
  }
  check_enough_for_folds(
    list(double(length(samples$labels))),
    read$parts[[1]]$name,
    samples,
    n_folds
  )
  folds <- deal_folds(samples, n_folds, n_repeats)
  refitted(folds, held_out_rows(folds), n_folds)
}

judge_models <- function(validation, samples, settings) {
  cpp_roc_models(
    validation$fits,
    samples,
    validation$folds,
    settings$n_folds,
    settings$alternative %||% "two.sided",
    settings$conf_level
  )
}

# With each model's held-out risks as a marker.
models_cell <- function(models, read, validation, settings) {
  risks_of <- function(model, fit) {
    risk_function(model$family)(unlist(Map(`[`, fit$of_fold, validation$held_out)))
  }
  risks <- Map(risks_of, models, validation$fits)
  names(risks) <- vapply(read$parts, `[[`, "", "name")
  held_out_cell(read$outcome, validation$held_out, validation$n_folds, risks)
}

# For what only held-out predictions can give, such as a partial area. Of nested models the larger
# comes first.
models_to_compare <- function(models, extras, weight_type, settings) {
  read <- read_models(models, extras, weight_type)
  if (is_nested(read$parts[[1]], read$parts[[2]])) {
    models <- rev(models)
    read$parts <- rev(read$parts)
  }
  cell <- models_cell(models, read, cross_validate_models(read, settings), settings)
  cell$settings <- settings["conf_level"]
  list(with_markers(cell, rlang::set_names(cell$markers$values, cell$markers$name)))
}


model_cell <- function(model, extras, weight_type, settings) {
  read <- read_models(list(model), extras, weight_type)
  outcome <- read$outcome
  samples <- outcome$samples
  validation <- cross_validate_models(read, settings)
  apparent <- list(
    values = list(validation$fits[[1]]$full),
    lower = FALSE,
    samples = with_fields(samples, folds = NULL)
  )
  cell <- models_cell(list(model), read, validation, settings)
  cell$markers$model <- lock_model(model)
  cell$settings <- settings
  # Cohorts differ by more than their samples do, which their spread shows.
  if (is.null(validation$folds)) {
    cell$settings$left_out <- outcome$design$folds$name
    auc <- area_table(cell)
  } else {
    found <- judge_models(validation, samples, settings)
    cell$settings$df <- found$df
    error <- found$test$std.error
    auc <- cpp_auc_interval(found$first, error, found$df, settings$interval, settings$conf_level)
    auc$auc <- found$first
  }
  cell$result <- as_table(
    marker = cell$markers$name,
    auc = auc$auc,
    auc_apparent = cpp_roc_areas(apparent, area_scope(), quiet_runner(1))$area,
    std.error = auc$std.error,
    conf.low = auc$conf.low,
    conf.high = auc$conf.high,
    p.value = auc$p.value,
    n_pos = outcome$n_pos,
    n_neg = outcome$n_neg,
    n_dropped = outcome$n_missing,
    note = if (auc$std.error %in% 0) roc_notes[["no_variance"]] else NA_character_
  )
  cell
}

# Of nested models the larger comes first, so that the difference is its gain.
compare_models <- function(models, extras, weight_type, settings) {
  read <- read_models(models, extras, weight_type)
  within <- c(
    is_nested(read$parts[[1]], read$parts[[2]]),
    is_nested(read$parts[[2]], read$parts[[1]])
  )
  if (all(within)) {
    fail("model", "The two models are the same: each has all the predictors of the other.")
  }
  if (any(within) && settings$alternative != "two.sided") {
    fail(
      "argument",
      "The test of nested models has no `alternative`: it asks whether the larger is better."
    )
  }
  read$parts <- read$parts[order(within)]
  samples <- read$outcome$samples
  validation <- cross_validate_models(read, settings)
  found <- judge_models(validation, samples, settings)
  # The likelihood is that of independent, unweighted samples.
  by_likelihood <- any(within) && is.null(samples$subjects) && is.null(samples$weights)
  gap <- function(field) validation$fits[[1]][[field]] - validation$fits[[2]][[field]]
  if (by_likelihood) {
    found$test$statistic <- -gap("deviance")
    found$test$p.value <- stats::pchisq(-gap("deviance"), gap("rank"), lower.tail = FALSE)
  } else if (any(within)) {
    found$test$p.value <- stats::pnorm(-found$test$statistic)
  }
  settings$method <- if (by_likelihood) "likelihood ratio" else "cross-validation"
  list(
    found = found,
    names = vapply(read$parts, `[[`, "", "name"),
    df = if (by_likelihood) gap("rank") else NA_integer_,
    outcome = outcome_summary(read$outcome),
    settings = c(settings, list(paired = TRUE, is_nested = any(within)))
  )
}
