#' Check the binormal assumption
#'
#' Sets the fitted ROC curve beside the nonparametric one, and each class's standardised residuals
#' beside the normal's quantiles. Both use the design's weights, since the sample's own residuals
#' are not normal even when the model is right. The verdict is that the data contradict the model if
#' a smooth test of the residuals' shape (Neyman 1937) gives p < 0.01. Then use the default method
#' of [tds_fit()], which does not need the model, or transform the marker.
#'
#' @param fit A fit from [tds_fit()], by any method but `"np"`.
#' @return An object of class `tds_check`. `glance()` has the verdict `binormal` and its `p.value`,
#'   both AUCs, the largest gap between the
#'   curves, and the skewness and excess kurtosis of each class's residuals. `tidy()` has each
#'   subject's `class`, `residual`, `weight` and `normal` quantile.
#' @family test-result-dependent sampling
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' set.seed(1)
#' # Death within five years, among the people whose fate is known by then
#' cohort <- subset(survival::flchain, death == 1 | futime > 1826)
#' sample <- tds_sample(cohort, kappa, tds_design(c(0.7, 2.5), c(300, 100, 100, 100)))
#' check <- tds_check(tds_fit(futime <= 1826 ~ log(kappa), sample, covariates = ~age))
#' check
#' autoplot(check)
tds_check <- function(fit) {
  if (!inherits(fit, "tds_fit")) {
    fail_argument("fit", "a result of tds_fit()", fit)
  }
  fit <- read_saved(fit)
  parameters_of(fit)
  method <- fit$settings$method
  p <- estimate_parameters(fit)$p_binormal
  empirical <- function(...) {
    found <- check_fitted(
      cpp_tds_robust(fit$data, method, tds_questions(...), 0.95, quiet_runner(1)),
      fit
    )
    replace(found, -1, list(NA_real_))
  }
  binormal <- function(...) {
    check_fitted(
      cpp_tds_answer(
        fit$data,
        method,
        fit$settings$max_iterations,
        tds_questions(...),
        0.95,
        quiet_runner(1)
      ),
      fit
    )
  }
  fpr <- seq(0, 1, by = 0.01)
  fitted <- do.call(
    as_table,
    c(list(method = rep("binormal", length(fpr)), fpr = fpr), binormal(fpr))
  )
  class(fitted) <- c("tds_roc", class(fitted))
  observed <- replace(
    fitted,
    c("method", estimate_names),
    c(list("nonparametric"), empirical(fitted$fpr))
  )
  rows <- augment(fit)
  rows <- rows[rows$.weight > 0, ]
  residuals <- lapply(split(rows, rows[[1]]), function(rows) {
    rows <- rows[order(rows$.std.resid), ]
    weight <- rows$.weight / sum(rows$.weight)
    as_table(
      class = rows[[1]],
      residual = rows$.std.resid,
      weight = weight,
      normal = stats::qnorm(cumsum(weight) - weight / 2)
    )
  })
  shape <- vapply(residuals, residual_shape, c(0, 0))
  result <- as_table(
    binormal = !contradicts_model(p),
    p.value = p,
    auc_binormal = binormal(0, 1)$estimate,
    auc_nonparametric = empirical(0, 1)$estimate,
    largest_gap = max(abs(fitted$estimate - observed$estimate)),
    skewness_neg = shape[[1, 1]],
    skewness_pos = shape[[1, 2]],
    kurtosis_neg = shape[[2, 1]],
    kurtosis_pos = shape[[2, 2]]
  )
  new_saved(
    list(
      marker = fit$markers$name,
      outcome = fit$outcome,
      result = result,
      curves = rbind(fitted, observed),
      residuals = vctrs::vec_rbind(!!!residuals)
    ),
    "tds_check"
  )
}

residual_shape <- function(rows) {
  moment <- function(power) {
    sum(rows$weight * (rows$residual - sum(rows$weight * rows$residual))^power)
  }
  c(moment(3) / moment(2)^1.5, moment(4) / moment(2)^2 - 3)
}

#' @export
print.tds_check <- function(x, ...) {
  x <- read_saved(x)
  result <- x$result
  say("Binormal check of", as_shown(x$marker), "for", as_shown(x$outcome$name))
  say(describe_classes(x$outcome))
  say()
  say_table(list(
    "Weighted residuals" = c("Negative class", "Positive class"),
    skewness = format_fixed(c(result$skewness_neg, result$skewness_pos), 2),
    "excess kurtosis" = format_fixed(c(result$kurtosis_neg, result$kurtosis_pos), 2)
  ))
  say()
  say(
    if (!is.null(result[["binormal"]])) {
      sprintf(
        if (result$binormal) {
          "The data do not contradict the binormal model (%s)."
        } else {
          paste(
            "The data contradict the binormal model (%s), so use the",
            "default method, which does not need it."
          )
        },
        state_p(result$p.value)
      )
    },
    "Skewness and excess kurtosis are 0 for normal residuals.",
    sprintf(
      "The AUC is %.3f by the model and %.3f without; the curves differ by at most %.3f.",
      result$auc_binormal,
      result$auc_nonparametric,
      result$largest_gap
    )
  )
  invisible(x)
}

#' @rdname tds_check
#' @param x,object A result of `tds_check()`.
#' @param ... Must be empty.
#' @export
glance.tds_check <- function(x, ...) {
  check_no_dots(...)
  x <- read_saved(x)
  x$result
}

#' @rdname tds_check
#' @export
tidy.tds_check <- function(x, ...) {
  check_no_dots(...)
  x <- read_saved(x)
  x$residuals
}

#' @rdname tds_check
#' @export
autoplot.tds_check <- function(object, ...) {
  check_no_dots(...)
  object <- read_saved(object)
  rows <- vctrs::vec_rbind(
    !!!lapply(split(object$residuals, object$residuals$class), function(rows) {
      rows[thin_curve(rows$normal - rows$normal[1]), ]
    })
  )
  levels(rows$class) <- paste(shorten(levels(rows$class), 20), c("(negative)", "(positive)"))
  quantiles <- ggplot2::ggplot(rows, ggplot2::aes(.data$normal, .data$residual)) +
    ggplot2::geom_abline(colour = "grey60") +
    ggplot2::geom_point(size = 0.8, alpha = 0.7) +
    ggplot2::facet_wrap("class", ncol = 1) +
    ggplot2::labs(x = "Normal quantile, by design weight", y = "Standardised residual") +
    plot_theme()
  join_panels(
    list(autoplot(object$curves), quantiles),
    2,
    marker_title(object$marker, object$outcome$name)
  )
}

#' @rdname tds_check
#' @export
plot.tds_check <- function(x, ...) draw_autoplot(x, ...)
