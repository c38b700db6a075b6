# Refitting a logistic regression in folds. It works on the model's own design matrix.

check_model <- function(model, name) {
  refuse <- function(why, cure = NULL) {
    fail(
      "model",
      sprintf("The model %s cannot be cross-validated: %s", quote_name(name), why),
      cure
    )
  }

  if (class(model)[1] != "glm") {
    refuse(
      sprintf("it is of class <%s>, and only a glm() can be refitted.", class(model)[1]),
      own_folds_cure
    )
  }
  if (!model$family$family %in% c("binomial", "quasibinomial")) {
    refuse(sprintf("its family is %s.", model$family$family), "Fit it with `family = binomial`.")
  }
  if (!is.null(model$anova)) {
    refuse(
      "its predictors were picked stepwise on these data, which every fold would have to repeat.",
      own_folds_cure
    )
  }
  predictors <- unlist(lapply(labels(model$terms), function(label) free_names(str2lang(label))))
  if (is.name(model$terms[[2]]) && as.character(model$terms[[2]]) %in% predictors) {
    refuse(
      "a predictor is computed from the outcome, which every fold would have to repeat.",
      own_folds_cure
    )
  }
  if (is.null(model$model)) {
    refuse("it did not keep its data.", "Fit it without `model = FALSE`.")
  }
}

# The `x` and `offset` of some `rows` of the model's frame, and how to fit them.
model_parts <- function(model, rows, name) {
  env <- environment(model$terms)
  list(
    name = name,
    x = stats::model.matrix(model)[rows, , drop = FALSE],
    offset = (model$offset %||% double(nrow(model$model)))[rows],
    family = model$family,
    control = model$control,
    method = model$method,
    environment = env,
    start = if (!is.null(model$call$start)) model_start(model, env),
    etastart = model$model[["(etastart)"]][rows],
    mustart = model$model[["(mustart)"]][rows]
  )
}

# Where the workspace no longer has the model's `start`, its coefficients are one that works.
model_start <- function(model, env) {
  start <- tryCatch(eval(model$call$start, env), error = identity)
  fitted <- replace(model$coefficients, is.na(model$coefficients), 0)
  if (is.numeric(start) && length(start) == length(fitted)) start else fitted
}

# The linear predictor of all rows, by a fit without those `held_out`.
refit <- function(parts, samples, held_out = integer()) {
  used <- !seq_along(samples$labels) %in% held_out
  x <- parts$x[used, , drop = FALSE]
  method <- if (is.character(parts$method)) get(parts$method, parts$environment) else parts$method
  fit <- tryCatch(
    suppressWarnings(method(
      x = x,
      y = as.double(samples$labels[used]),
      weights = samples$weights[used],
      start = parts$start,
      etastart = parts$etastart[used],
      mustart = parts$mustart[used],
      offset = parts$offset[used],
      family = parts$family,
      control = parts$control
    )),
    error = function(e) {
      fail(
        "model",
        sprintf("The model %s cannot be refitted: %s", quote_name(parts$name), conditionMessage(e))
      )
    }
  )
  # A column that the training rows cannot estimate, such as that of a rare level, has no effect.
  times <- function(x, coefficients) drop(x %*% replace(coefficients, is.na(coefficients), 0))
  list(
    scores = unname(times(parts$x, fit$coefficients) + parts$offset),
    deviance = fit$deviance,
    rank = fit$rank,
    # Under separation, a further Newton step would still move some predictions.
    separates = !fit$converged ||
      (fit$rank > 0 && max(abs(times(x, qr.coef(fit$qr, sqrt(fit$weights) * fit$residuals)))) > 0.1)
  )
}

# The fit of all rows, with the scores `of_fold`.
refit_in_folds <- function(parts, samples, held_out) {
  fits <- lapply(held_out, refit, parts = parts, samples = samples)
  n_separated <- sum(vapply(fits, `[[`, NA, "separates"))
  if (n_separated > 0) {
    tell(
      "separation",
      sprintf(
        "In %s of %s folds, the predictors of %s separated the classes, for all samples or some.",
        n_separated,
        length(fits),
        quote_name(parts$name)
      ),
      "The held-out samples still judge those fits fairly, but fewer predictors may do better."
    )
  }
  full <- refit(parts, samples)
  c(full[c("deviance", "rank")], list(full = full$scores, of_fold = lapply(fits, `[[`, "scores")))
}

is_nested <- function(smaller, larger) {
  left <- qr.resid(qr(larger$x), cbind(smaller$x, smaller$offset - larger$offset))
  sizes <- pmax(1e-8, sqrt(colSums(cbind(smaller$x, smaller$offset - larger$offset)^2)))
  identical(smaller$family$link, larger$family$link) && all(sqrt(colSums(left^2)) < 1e-7 * sizes)
}
