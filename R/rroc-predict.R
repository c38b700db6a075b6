#' Classify samples by a restricted fit
#'
#' The chosen rule restricts the marker only if the restriction earns its price; see [rroc_fit()].
#' A sample outside its range is then unclassifiable. Any other is classified by the cut-off with
#' the best Youden index among the training samples in that range (of several, the middle one), in
#' the direction that those samples show. `glance()` of the fit states the whole rule.
#'
#' @param object,x A fit from [rroc_fit()].
#' @param rule `"chosen"`; or `"restricted"` or `"unrestricted"`, to keep only the best range or all
#'   samples whatever the verdict.
#' @inheritParams predict.roc_fit
#' @return `predict()` gives a factor of the negative class, the positive class and
#'   `"unclassifiable"`, with `NA` where the marker is missing. `augment()` gives the data as a
#'   tibble, with that factor as `.pred_class`.
#' @family restricted ROC functions
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' early <- survival::pbc[1:200, ]
#' later <- survival::pbc[201:312, ]
#' fit <- rroc_fit(Surv(time, status == 2) ~ chol, early, horizon = 1826, n_perm = 0)
#' table(predict(fit, later))
#' augment(fit, later[c("id", "chol")])
predict.rroc_fit <- function(object, newdata = NULL, ..., rule = "chosen") {
  check_no_dots(...)
  object <- read_saved(object)
  model <- rroc_model(object)
  rule <- pick_rule(model$rules, rule)
  scores <- rule_scores(
    model,
    rule,
    model_values(model, newdata),
    samples_to_score(model$outcome, model$data$samples, newdata)
  )
  structure(
    cpp_rroc_classify(scores, rule)[[1]],
    levels = levels(class_factor(NA, model$outcome, "unclassifiable")),
    class = "factor"
  )
}

#' @rdname predict.rroc_fit
#' @export
augment.rroc_fit <- function(x, newdata = NULL, ..., data = NULL, rule = "chosen") {
  check_no_dots(...)
  newdata <- newdata %||% data
  x <- read_saved(x)
  add_columns(
    newdata %||% fitted_data(x$markers, x$values, x$outcome, x$samples$labels),
    x$markers,
    list(.pred_class = stats::predict(x, newdata, rule = rule))
  )
}

#' @export
predict.rroc_screen <- function(object, ...) {
  fail(
    "argument",
    "A screen has a rule for each marker, so no single prediction.",
    "Fit one with rroc_fit(); or see rroc_validate(), rroc_transform() and tidy(x, \"heatmap\")."
  )
}

#' @export
augment.rroc_screen <- function(x, ...) stats::predict(x)
