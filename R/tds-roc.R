#' ROC curves and areas of a test-result-dependent fit
#'
#' Without `newdata` they are covariate-independent: those of the whole population. Intervals are
#' pointwise and on the probit scale. Under `method = "np"`, the curve and partial areas get
#' percentile intervals instead, from a bootstrap within the components.
#'
#' @inheritParams roc_fit
#' @inheritParams roc_compare
#' @param fit A fit from [tds_fit()]; a [tds_model()], for its true values; or a list of those,
#'   whose names then label them.
#' @param fpr For `tds_roc()`, false positive rates. For `tds_auc()`, their range; a partial area is
#'   not rescaled.
#' @param newdata A data frame with a row for each set of covariates; or `NULL`.
#' @return A tibble with the `method`, the covariates, the rate (`fpr`) or range (`fpr_low`,
#'   `fpr_high`), and `estimate`, `std.error`, `conf.low` and `conf.high`. `autoplot()` draws that
#'   of `tds_roc()`, with a curve and a band for each method and set of covariates.
#' @family test-result-dependent sampling
#' @export
#' @examples
#' set.seed(1)
#' sample <- tds_simulate(tds_model(), tds_design(n = 300))
#' fit <- tds_fit(d ~ y, sample, covariates = ~x)
#' tds_roc(fit, fpr = c(0.1, 0.3))
#' tds_auc(fit, data.frame(x = c(-1, 1)), fpr = c(0, 0.3))
#' autoplot(tds_roc(fit, newdata = data.frame(x = c(-1, 1))))
#' autoplot(tds_roc(list(fit, tds_model())))
tds_roc <- function(
  fit,
  fpr = seq(0, 1, by = 0.01),
  newdata = NULL,
  ...,
  conf_level = 0.95,
  n_boot = 2000,
  threads = NULL
) {
  check_no_dots(...)
  table <- ask_fits(fit, list(fpr = check_rates(fpr)), newdata, conf_level, n_boot, threads)
  structure(table, class = c("tds_roc", class(table)))
}

#' @rdname tds_roc
#' @export
tds_auc <- function(
  fit,
  newdata = NULL,
  fpr = c(0, 1),
  ...,
  conf_level = 0.95,
  n_boot = 2000,
  threads = NULL
) {
  check_no_dots(...)
  fpr <- check_rate_range(fpr)
  ask_fits(fit, list(fpr_low = fpr[1], fpr_high = fpr[2]), newdata, conf_level, n_boot, threads)
}

estimate_names <- c("estimate", "std.error", "conf.low", "conf.high")

# Every rate or range at every row of `covariates`, which is NULL for the whole population.
tds_questions <- function(from, to = NA_real_, covariates = NULL) {
  rows <- if (is.null(covariates)) {
    list(NULL)
  } else {
    lapply(seq_len(nrow(covariates)), function(i) covariates[i, ])
  }
  n <- length(from) * length(rows)
  if (n > 1e6) {
    fail_limit("A call", 1e6, n, "estimates")
  }
  list(from = rep_len(from, n), to = rep_len(to, n), covariates = rep(rows, each = length(from)))
}

ask_fits <- function(fits, rates, newdata, conf_level, n_boot, threads) {
  check_share(conf_level)
  if (is.object(fits) || !is.list(fits) || length(fits) == 0) {
    fits <- list(fits)
  }
  fits <- lapply(fits, read_saved)
  covariates <- lapply(fits, asked_covariates, newdata)
  shown <- if (!is.null(newdata)) {
    columns <- lapply(fits, function(fit) {
      if (inherits(fit, "tds_model")) "x" else fit$covariates$columns
    })
    as.list(newdata)[unique(unlist(columns))]
  }
  taken <- intersect(names(shown), c("method", names(rates), estimate_names))
  if (length(taken) > 0) {
    fail(
      "column",
      sprintf("The covariate %s has the name of a column of the result.", quote_name(taken[1])),
      "Rename it."
    )
  }
  ask <- function(fit, x, label) {
    questions <- tds_questions(rates[[1]], rates$fpr_high %||% NA_real_, x)
    n <- length(questions$from)
    rows <- rep(seq_len(NROW(newdata)), each = length(rates[[1]]))
    about <- c(list(method = rep(label, n)), lapply(shown, `[`, rows), lapply(rates, rep_len, n))
    do.call(as_table, c(about, answer_questions(fit, questions, conf_level, n_boot, threads)))
  }
  methods <- vapply(fits, function(fit) fit$settings$method %||% "truth", "")
  labels <- make.unique(ifelse(nzchar(rlang::names2(fits)), rlang::names2(fits), methods))
  vctrs::vec_rbind(!!!Map(ask, fits, covariates, labels))
}

asked_covariates <- function(fit, newdata) {
  if (!inherits(fit, c("tds_fit", "tds_model"))) {
    fail_argument("fit", "a result of tds_fit() or tds_model(), or a list of them", fit)
  }
  if (is.null(newdata)) {
    return(NULL)
  }
  is_model <- inherits(fit, "tds_model")
  if (if (is_model) fit$covariate_sd == 0 else is.null(fit$covariates)) {
    fail(
      "covariate",
      if (identical(fit$settings$method, "np")) {
        "A nonparametric fit has no covariate-specific curve."
      } else {
        "There are no covariates for `newdata` to set."
      }
    )
  }
  spec <- if (is_model) read_covariates(~x, list(x = 0), TRUE)$spec else fit$covariates
  x <- new_covariates(spec, newdata)
  if (anyNA(x)) {
    fail(
      "missing",
      sprintf("Row %s of `newdata` lacks a covariate.", which(rowSums(is.na(x)) > 0)[1])
    )
  }
  x
}

answer_questions <- function(fit, questions, conf_level, n_boot, threads) {
  if (inherits(fit, "tds_model")) {
    none <- rep(NA_real_, length(questions$from))
    return(rlang::set_names(list(cpp_tds_truth(fit, questions), none, none, none), estimate_names))
  }
  method <- fit$settings$method
  if (fit$settings$method != "np") {
    runner <- new_runner(threads, n_values = as.double(length(fit$rows)) * length(questions$from))
    found <- if (fit$settings$method == "robust") {
      cpp_tds_robust(fit$data, method, questions, conf_level, runner)
    } else {
      cpp_tds_answer(fit$data, method, fit$settings$max_iterations, questions, conf_level, runner)
    }
    return(check_fitted(found, fit))
  }
  is_analytic <- all(questions$from == 0 & questions$to %in% 1)
  n_boot <- if (is_analytic) 0 else check_count(n_boot, 20, 1e6)
  if (as.double(n_boot) * length(questions$from) > 1e8) {
    fail_limit(
      "A bootstrap",
      1e8,
      as.double(n_boot) * length(questions$from),
      "replicates times rates"
    )
  }
  seed <- if (is_analytic) c(0L, 0L) else draw_seed()
  check_fitted(
    cpp_tds_bootstrap(fit$data, questions, conf_level, n_boot, seed, new_runner(threads)),
    fit
  )
}

#' @rdname tds_roc
#' @param object,x A result of `tds_roc()`, or a fit, for which `...` goes to `tds_roc()`.
#' @export
autoplot.tds_roc <- function(object, ...) {
  check_no_dots(...)
  check_has_columns(object, c("method", "fpr", estimate_names))
  rows <- plain_table(object)
  covariates <- setdiff(names(rows), c("method", "fpr", estimate_names))
  parts <- lapply(covariates, function(name) {
    values <- if (is.numeric(rows[[name]])) {
      format_marker(rows[[name]], NULL)
    } else {
      as.character(rows[[name]])
    }
    ifelse(is.na(rows[[name]]), "all", paste(shorten(name, 20), "=", shorten(values, 20)))
  })
  with_method <- length(unique(rows$method)) > 1 || length(parts) == 0
  rows$key <- do.call(paste, c(if (with_method) list(shorten(rows$method, 30)), parts, sep = ", "))
  if (length(unique(rows$key)) > 8) {
    fail_limit("A plot", 8, length(unique(rows$key)), "curves")
  }
  rows <- rows[order(rows$fpr), ]
  roc_canvas() +
    band_layer(rows[!is.na(rows$conf.low), ]) +
    ggplot2::geom_path(
      ggplot2::aes(.data$fpr, .data$estimate, colour = .data$key, linetype = .data$key),
      rows,
      linewidth = 0.7
    ) +
    series_scales(NULL, unique(rows$key)) +
    ggplot2::labs(
      caption = if (!all(is.na(rows$conf.low))) "Bands are pointwise confidence intervals."
    )
}

#' @rdname tds_roc
#' @param type `"roc"`, or for a whole cohort `"verified"`: the share verified along the marker.
#' @export
autoplot.tds_fit <- function(object, type = "roc", ...) {
  object <- read_saved(object)
  if (check_choice(type, c("roc", "verified")) == "verified") {
    check_no_dots(...)
    return(plot_verification(object))
  }
  autoplot(tds_roc(object, ...)) +
    ggplot2::labs(title = marker_title(object$markers$name, object$outcome$name))
}

#' @rdname tds_roc
#' @export
plot.tds_roc <- function(x, ...) draw_autoplot(x, ...)

#' @rdname tds_roc
#' @export
plot.tds_fit <- function(x, ...) draw_autoplot(x, ...)
