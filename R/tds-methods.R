#' The parameters of a test-result-dependent fit
#'
#' The marker's mean has an intercept, an effect of the class, and a slope for each covariate with
#' its interaction with the class. `sigma_0` and `sigma_1` are its standard deviations in the
#' negative and the positive class. Their intervals are on the log scale, and those of shares on the
#' probit scale. A fit by `"np"` has no parameters. Weighted fits have no likelihood, so `logLik()`
#' of a default fit is that of the same model by `"sl"`.
#'
#' @param x,object A fit from [tds_fit()].
#' @param conf_level,level The confidence level; a number between 0 and 1.
#' @param parm Names or numbers of coefficients; all by default.
#' @param data Another name for `newdata`, as in broom.
#' @param newdata A data frame with the marker, the outcome and the covariates. The default is the
#'   rows that were fitted.
#' @param ... Must be empty.
#' @return `tidy()` has a row for each coefficient, the `prevalence` and each region's share
#'   (`theta_1`, ...). `glance()` has one row, with the covariate-independent AUC. `augment()` adds
#'   `.fitted`, `.resid` and `.std.resid`; for the fitted rows also their `.row` in the data,
#'   `.region` and design `.weight`. `predict()` classifies by a cut-off, as [predict.roc_fit()]
#'   does.
#' @family test-result-dependent sampling
#' @order 1
#' @export
#' @examples
#' set.seed(1)
#' fit <- tds_fit(d ~ y, tds_simulate(tds_model(), tds_design(n = 300)), covariates = ~x)
#' tidy(fit)
#' glance(fit)
#' confint(fit)
tidy.tds_fit <- function(x, ..., conf_level = list(...)[["conf.level"]] %||% 0.95) {
  check_tidy_dots(..., level = conf_level)
  x <- read_saved(x)
  parameters <- parameters_of(x)
  tests <- cpp_tds_test_parameters(
    parameters$estimate,
    diag(parameters$covariance),
    parameters$kind,
    check_share(conf_level)
  )
  columns <- c("estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high")
  rows <- do.call(as_table, c(list(term = names(parameters$estimate)), tests[columns]))
  # Regions that the fit has found mean nothing to a reader.
  rows[
    !(isTRUE(x$verification$is_found) &
      startsWith(rows$term, "theta_") &
      parameters$kind == "share"),
  ]
}

parameters_of <- function(fit) {
  if (fit$settings$method == "np") {
    fail("method", "A nonparametric fit has no model or parameters.", "Use tds_roc() or tds_auc().")
  }
  fit$parameters %||% estimate_parameters(fit)
}

is_coefficient <- function(fit) parameters_of(fit)$kind != "share"

#' @rdname tidy.tds_fit
#' @export
glance.tds_fit <- function(x, ...) {
  check_no_dots(...)
  x <- read_saved(x)
  as_table(
    marker = x$markers$name,
    method = x$settings$method,
    auc = x$auc$estimate,
    std.error = x$auc$std.error,
    conf.low = x$auc$conf.low,
    conf.high = x$auc$conf.high,
    logLik = x$parameters$log_likelihood %||% NA_real_,
    n_pos = x$outcome$n_pos,
    n_neg = x$outcome$n_neg,
    n_dropped = x$outcome$n_missing,
    nobs = stats::nobs(x)
  )
}

#' @rdname tidy.tds_fit
#' @export
augment.tds_fit <- function(x, newdata = NULL, ..., data = NULL) {
  newdata <- either_data(newdata, data)
  check_no_dots(...)
  x <- read_saved(x)
  if (!is.null(newdata)) {
    labels <- read_new_classes(x$outcome, new_columns(newdata))$labels
    columns <- residual_columns(
      x,
      read_new_markers(x$markers, new_columns(newdata, x$markers))[[1]],
      labels,
      new_covariates(x$covariates, newdata)
    )
    return(add_columns(newdata, x$markers, columns))
  }
  data <- x$data
  y <- data$sign * data$y
  region <- subject_regions(x)
  columns <- c(
    as_column_list(data$samples$covariates),
    list(.row = x$rows, .region = region, .weight = x$weights[region]),
    if (x$settings$method != "np") {
      residual_columns(x, y, data$samples$labels, data$samples$covariates)
    }
  )
  add_columns(fitted_data(x$markers, y, x$outcome, data$samples$labels), x$markers, columns)
}

residual_columns <- function(fit, y, labels, covariates) {
  parameters <- parameters_of(fit)
  fitted <- drop(
    cbind(1, labels, covariates, labels * covariates) %*%
      parameters$estimate[parameters$kind == "mean"]
  )
  sd <- unname(parameters$estimate[parameters$kind == "sd"])[labels + 1]
  list(.fitted = fitted, .resid = y - fitted, .std.resid = (y - fitted) / sd)
}

#' @rdname tidy.tds_fit
#' @export
coef.tds_fit <- function(object, ...) {
  object <- read_saved(object)
  parameters_of(object)$estimate[is_coefficient(object)]
}

#' @rdname tidy.tds_fit
#' @export
vcov.tds_fit <- function(object, ...) {
  object <- read_saved(object)
  parameters_of(object)$covariance[is_coefficient(object), is_coefficient(object)]
}

#' @rdname tidy.tds_fit
#' @export
confint.tds_fit <- function(object, parm = NULL, level = 0.95, ...) {
  check_no_dots(...)
  object <- read_saved(object)
  rows <- tidy(object, conf_level = check_share(level))[which(is_coefficient(object)), ]
  chosen <- if (is.character(parm)) match(parm, rows$term) else seq_len(nrow(rows))[parm %||% TRUE]
  if (anyNA(chosen)) {
    fail_argument("parm", paste("among", list_some(quote_text(rows$term))), parm)
  }
  limits_matrix(rows, rows$term, level)[chosen, , drop = FALSE]
}

#' @rdname tidy.tds_fit
#' @export
logLik.tds_fit <- function(object, ...) {
  object <- read_saved(object)
  value <- parameters_of(object)$log_likelihood
  if (
    object$settings$method == "robust" &&
      !isTRUE(object$regions$is_second) &&
      is.null(object$verification) &&
      sum(object$regions$random) > 0
  ) {
    object$settings$method <- "sl"
    value <- estimate_parameters(object)$log_likelihood
  }
  if (is.na(value)) {
    fail(
      "method",
      "A weighted fit has no likelihood.",
      "Use `method = \"sl\"` to compare models by it."
    )
  }
  structure(value, df = sum(is_coefficient(object)), nobs = stats::nobs(object), class = "logLik")
}

#' @rdname tidy.tds_fit
#' @export
fitted.tds_fit <- function(object, ...) {
  object <- read_saved(object)
  parameters_of(object)
  augment(object, ...)$.fitted
}

#' @rdname tidy.tds_fit
#' @export
residuals.tds_fit <- function(object, ...) {
  object <- read_saved(object)
  parameters_of(object)
  augment(object, ...)$.resid
}

#' @rdname tidy.tds_fit
#' @importFrom stats nobs
#' @export
nobs.tds_fit <- function(object, ...) {
  object <- read_saved(object)
  length(object$rows)
}

#' @export
print.tds_fit <- function(x, ...) {
  x <- read_saved(x)
  say(sprintf(
    "ROC of %s for %s, %s",
    as_shown(x$markers$name),
    as_shown(x$outcome$name),
    describe_method(x)
  ))
  say(describe_classes(x$outcome), if (is.null(x$verification)) describe_dropped(x$outcome))
  if (!is.null(x$verification)) {
    say_verification(x)
  } else if (x$settings$method != "srs") {
    regions <- x$regions
    say()
    say_table(c(
      rlang::set_names(
        list(region_names(regions$cutpoints)),
        paste("Region of", shorten(regions$name, 40))
      ),
      list(
        random = format_count(regions$random),
        extra = format_count(regions$sampled - regions$random)
      )
    ))
  }
  say()
  say(
    sprintf(
      "AUC %s (95%% CI %s)",
      format_fixed(x$auc$estimate),
      format_interval(x$auc$conf.low, x$auc$conf.high)
    ),
    if (!is.null(x$covariates)) {
      sprintf("over all values of %s.", list_some(as_shown(x$covariates$columns)))
    } else {
      "in the population."
    },
    describe_direction(x$settings$direction),
    if (!is.null(x$verification)) {
      describe_verification(x)
    } else if (x$settings$method == "robust") {
      sprintf(
        "The weights give each region its share of the %s.",
        if (length(x$data$cohort_counts) > 0) "cohort" else "random sample"
      )
    },
    if (is_misfit(x)) misfit_note
  )
  invisible(x)
}

describe_method <- function(fit) {
  method <- fit$settings$method
  paste0(if (!method %in% c("np", "srs", "robust")) "by ", tds_methods[[method]])
}

#' @rdname tidy.tds_fit
#' @export
summary.tds_fit <- function(object, ...) {
  check_no_dots(...)
  object <- read_saved(object)
  structure(
    list(fit = object, coefficients = if (object$settings$method != "np") tidy(object)),
    class = "summary.tds_fit"
  )
}

#' @export
print.summary.tds_fit <- function(x, ...) {
  print(x$fit)
  rows <- x$coefficients
  if (!is.null(rows)) {
    digits <- function(values) formatC(values, digits = 3, format = "fg", flag = "#")
    say()
    say_table(c(
      list(
        term = shorten(rows$term, 50),
        estimate = digits(rows$estimate),
        SE = digits(rows$std.error)
      ),
      interval_column(rows, 0.95, digits),
      list(p = ifelse(is.na(rows$p.value), "", format_p(rows$p.value)))
    ))
  }
  invisible(x)
}
