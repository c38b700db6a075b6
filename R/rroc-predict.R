#' Classify samples by a restricted fit
#'
#' The chosen rule restricts the marker only if the restriction earns its price; see [rroc_fit()].
#' A sample outside its range is then unclassifiable. Any other is classified by the cut-off with
#' the best Youden index among the training samples in that range (of several, the middle one), in
#' the direction that those samples show. A marker that is informative at both ends has two cut-offs
#' instead, and classifies everyone. `glance()` of the fit states the whole rule.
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
predict.rroc_fit <- function(object, newdata = NULL, ..., rule = "chosen", controls = NULL) {
  check_no_dots(...)
  predict_cells(
    rroc_cells(object),
    function(cell) cell_rule(cell, rule),
    newdata,
    controls,
    function(rules) TRUE
  )
}

#' @rdname predict.rroc_fit
#' @export
augment.rroc_fit <- function(
  x,
  newdata = NULL,
  ...,
  data = NULL,
  rule = "chosen",
  controls = NULL
) {
  check_no_dots(...)
  newdata <- either_data(newdata, data)
  augment_cells(
    cells_of(x),
    1,
    newdata,
    stats::predict(x, newdata, rule = rule, controls = controls)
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
