# A logistic regression as a scorer. It keeps its coefficients and its own columns, and takes every
# variable from the new data.

lock_model <- function(model) {
  frame <- model$model
  variables <- model_variables(model)
  spec <- lock_terms(frame, variables, model$contrasts)
  # In y ~ train$a, new data could never stand in for `train`.
  spec$not_by_row <- intersect(spec$columns, names(Filter(is.data.frame, variables)))
  offset <- model$call$offset
  rows <- stats::naresid(model$na.action, seq_len(nrow(frame)))
  is_kept <- attr(spec$terms, "predvars")[-1] |> vapply(Negate(identical), NA, quote(.row))
  list(
    spec = spec,
    offset = if (!is.null(offset)) {
      lock_call(offset, frame[["(offset)"]], variables, environment(model$terms))
    },
    coefficients = replace(unname(model$coefficients), is.na(model$coefficients), 0),
    risk_of = risk_function(model$family),
    fitted = unname(model$fitted.values)[rows],
    frame = lapply(frame[which(c(TRUE, is_kept))], function(x) unname(take_rows(x, rows)))
  )
}

risk_function <- function(family) {
  self_contained(
    if (family$link == "logit") rlang::set_env(ordered_risks, baseenv()) else family$linkinv
  )
}

# Far out, risks would be rounded to 0 or 1 and lose their order. These differ from the exact ones
# by less than 1e-8.
ordered_risks <- function(log_odds) {
  beyond <- pmax(abs(log_odds) - 20, 0)
  stats::plogis(log_odds - sign(log_odds) * (beyond - log1p(beyond)))
}

# Which rows of its data the model's frame has.
model_rows <- function(model) {
  names <- if (is.data.frame(model$data)) rownames(model$data)
  rows <- match(
    rownames(model$model),
    names %||% seq_len(nrow(model$model) + length(model$na.action))
  )
  # Without a data frame, rows are named after the outcome's names, or numbered before any subset.
  if (anyNA(rows)) suppressWarnings(as.integer(rownames(model$model))) else rows
}

# The predictors' variables that have a value for each row, in the rows of the frame.
model_variables <- function(model) {
  env <- environment(model$terms)
  rows <- model_rows(model)
  find <- function(name) {
    value <- model$data[[name]] %||% get0(name, env)
    is_by_row <- !is.function(value) && NROW(value) >= max(rows, nrow(model$model), na.rm = TRUE)
    model$model[[name]] %||% if (is_by_row) take_rows(value, rows)
  }
  predictors <- call(
    "list",
    attr(stats::delete.response(model$terms), "predvars"),
    model$call$offset
  )
  Filter(Negate(is.null), lapply(rlang::set_names(free_names(predictors)), find))
}

model_risks <- function(model, columns) {
  if (NROW(columns[[1]]) == 0) {
    return(double())
  }
  withCallingHandlers(
    {
      lapply(model$spec$not_by_row, fail_not_by_row)
      frame <- locked_frame(
        model$spec,
        pick_columns(model$spec$columns, columns),
        NROW(columns[[1]])
      )
      x <- stats::model.matrix(model$spec$terms, frame, model$spec$contrasts)
      offset <- if (!is.null(model$offset)) compute_again("offset", model$offset, columns)
    },
    rocrange_error = function(e) {
      e$message[1] <- paste("The model cannot predict for `newdata`.", e$message[1])
      stop(e)
    }
  )
  score <- as.vector(x %*% model$coefficients) +
    (stats::model.offset(frame) %||% 0) +
    (offset %||% 0)
  model$risk_of(score)
}
