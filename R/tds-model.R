#' A population to plan a study in
#'
#' The marker is
#' \deqn{Y = intercept + shift \cdot D + slope \cdot X + interaction \cdot D X + sd_D \cdot e,}
#' where the class \eqn{D} is 0 or 1, and the covariate \eqn{X} is normal with mean 0 and
#' independent of it. The defaults are the simulation model of Wang, Ma and George (2013), as
#' inferred from the tables of their supplement.
#'
#' @param ... Must be empty.
#' @param prevalence The share of positives; a number between 0 and 1.
#' @param intercept,shift,slope,interaction The coefficients; numbers.
#' @param sd The errors' scale in the negative and in the positive class; two positive numbers.
#' @param covariate_sd The covariate's standard deviation; a number. 0 means no covariate.
#' @param errors `"normal"`, `"skew-normal"` or `"logistic"`: standard kernels, neither centred nor
#'   rescaled.
#' @param shape The skew-normal's shape; a number.
#' @return An object of class `tds_model`. [tds_roc()] and [tds_auc()] give its true values.
#' @family test-result-dependent sampling
#' @export
#' @examples
#' tds_model()
#' tds_model(prevalence = 0.1, shift = 2, errors = "logistic")
tds_model <- function(
  ...,
  prevalence = 0.3,
  intercept = 0,
  shift = 1,
  slope = 0.5,
  interaction = 0.5,
  sd = c(1, 1.2),
  covariate_sd = 1.2,
  errors = "normal",
  shape = 0
) {
  check_no_dots(...)
  if (!is.numeric(sd) || length(sd) != 2 || !all(is.finite(sd) & sd > 0)) {
    fail_argument("sd", "two positive numbers, for the negative and the positive class", sd)
  }
  if (check_number(covariate_sd) < 0) {
    fail_argument("covariate_sd", "0 or more", covariate_sd)
  }
  check_choice(errors, c("normal", "skew-normal", "logistic"))
  if (check_number(shape) != 0 && errors != "skew-normal") {
    fail("argument", "`shape` is for `errors = \"skew-normal\"`.")
  }
  model <- list(
    prevalence = check_share(prevalence),
    intercept = check_number(intercept),
    shift = check_number(shift),
    slope = check_number(slope),
    interaction = check_number(interaction),
    sd = as.double(sd),
    covariate_sd = as.double(covariate_sd),
    errors = errors,
    shape = as.double(shape)
  )
  new_saved(model, "tds_model")
}

check_tds_model <- function(model) {
  if (!inherits(model, "tds_model")) {
    fail_argument("model", "a result of tds_model()", model)
  }
  read_saved(model)
}

#' @export
print.tds_model <- function(x, ...) {
  x <- read_saved(x)
  marker <- cpp_tds_population(x, double())
  say(sprintf(
    "A population with prevalence %g and %s errors%s",
    x$prevalence,
    x$errors,
    if (x$shape != 0) sprintf(" of shape %g", x$shape) else ""
  ))
  line <- function(d) {
    slope <- if (x$covariate_sd > 0) sprintf(" + %g x", x$slope + d * x$interaction) else ""
    sprintf("y = %g%s + %g e", x$intercept + d * x$shift, slope, x$sd[d + 1])
  }
  lines <- paste(c("Negative:", "Positive:"), c(line(0), line(1)))
  if (in_markdown()) {
    lapply(lines, say)
  } else {
    writeLines(paste0("  ", lines))
  }
  say(
    if (x$covariate_sd > 0) sprintf("x is normal with SD %g.", x$covariate_sd),
    sprintf("y has mean %.3g, SD %.3g and AUC %.3f.", marker$mean, marker$sd, tds_auc(x)$estimate)
  )
  invisible(x)
}
