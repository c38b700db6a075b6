# The classical results as tables for a manuscript.

#' @rdname rocrange-format
#' @export
format.roc_fit <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  rows <- glance(x)
  is_model <- !is.null(rows[["auc_apparent"]])
  manuscript_table(
    group_columns(rows),
    rlang::set_names(list(rows$marker), if (is_model) "Model" else "Marker"),
    size_columns(rows),
    estimate_column(
      if (is_model) "Cross-validated AUC" else "AUC",
      rows$auc,
      rows$conf.low,
      rows$conf.high,
      fit_level(x),
      digits
    ),
    if (is_model) list("Apparent AUC" = format_figure(rows$auc_apparent, digits)),
    list("P value" = manuscript_p(rows$p.value))
  )
}

#' @rdname rocrange-format
#' @export
format.roc_compare <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  if (!is_whole_result(x)) {
    return(format(plain_table(x), ...))
  }
  side <- function(letter) {
    group <- x[[paste0("group_", letter)]]
    paste0(x[[paste0("marker_", letter)]], if (!is.null(group)) sprintf(" (%s)", group))
  }
  area <- if (attr(x, "analysis")$settings$area == "AUC") "AUC" else "Partial AUC"
  manuscript_table(
    group_columns(x, "marker_a"),
    list(First = side("a"), Second = side("b")),
    rlang::set_names(
      lapply(list(x$auc_a, x$auc_b), format_figure, digits),
      paste(area, c("of first", "of second"))
    ),
    estimate_column("Difference", x$estimate, x$conf.low, x$conf.high, level_of(x), digits),
    list("P value" = manuscript_p(x$p.value)),
    if (!identical(x$p.value, x$p.adjusted)) list("Adjusted P value" = manuscript_p(x$p.adjusted))
  )
}

measure_names <- c(
  sensitivity = "Sensitivity",
  specificity = "Specificity",
  ppv = "PPV",
  npv = "NPV",
  lr_pos = "Positive likelihood ratio",
  lr_neg = "Negative likelihood ratio",
  youden = "Youden's index",
  auc = "AUC",
  grey = "Share in the grey zone",
  lr_grey = "Grey zone likelihood ratio"
)

describe_criteria <- function(rows) {
  words <- c(youden = "Youden's index", costs = "lowest cost", threshold = "given")
  text <- ifelse(rows$criterion %in% names(words), words[rows$criterion], rows$criterion)
  if (is.null(rows[["role"]])) text else rows$role
}

#' @rdname rocrange-format
#' @export
format.roc_cutoff <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  if (!is_whole_result(x)) {
    return(format(plain_table(x), ...))
  }
  manuscript_table(
    group_columns(x),
    list(Marker = x$marker, Criterion = describe_criteria(x), "Positive if" = x$rule),
    measure_texts(x, measure_names, level_of(x), digits),
    if (inherits(x, "roc_validation")) {
      list(
        "Apparent sensitivity" = format_figure(x$sensitivity_apparent, digits),
        "Apparent specificity" = format_figure(x$specificity_apparent, digits)
      )
    }
  )
}

#' @rdname rocrange-format
#' @export
format.roc_validation <- format.roc_cutoff

#' @rdname rocrange-format
#' @export
format.roc_boot <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  if (!is_whole_result(x)) {
    return(format(plain_table(x), ...))
  }
  names <- c(
    measure_names,
    partial_auc = "Partial AUC",
    threshold = "Cut-off",
    accuracy = "Accuracy"
  )
  estimates <- estimate_column("Estimate", x$estimate, x$conf.low, x$conf.high, level_of(x), digits)
  is_cut <- x$term == "threshold"
  estimates[[1]][is_cut] <- vapply(
    vctrs::vec_chop(plain_table(x)[is_cut, ]),
    describe_boot_cutoff,
    "",
    attr(x, "analysis")$fit
  )
  manuscript_table(
    group_columns(x),
    list(
      Marker = x$marker,
      Criterion = ifelse(is.na(x$criterion), "", describe_criteria(x)),
      Measure = names[x$term]
    ),
    estimates,
    if (!is.null(x[["corrected"]])) {
      list("Corrected for optimism" = format_figure(x$corrected, digits))
    }
  )
}

describe_boot_cutoff <- function(row, fits) {
  fit <- Find(function(each) is_of_outcome(row, each$outcome), fits_of(fits))
  cuts <- format_boot_cutoffs(c(row$estimate, row$conf.low, row$conf.high), fit, row$marker)
  sprintf("%s (%s to %s)", cuts[1], cuts[2], cuts[3])
}

format_boot_cutoffs <- function(cuts, fit, marker) {
  j <- match(marker, fit$markers$name)
  scale <- if (!identical(cutoff_scale(fit, j)$kind, "ranked")) cutoff_scale(fit, j)
  values <- cutoff_values(fit, j)
  vapply(
    cuts,
    function(cut) if (is.na(cut)) "NA" else format_threshold(cut, values, scale, fit$data$lower[j]),
    ""
  )
}

#' @rdname rocrange-format
#' @export
format.roc_size <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  if (!is_whole_result(x)) {
    return(format(plain_table(x), ...))
  }
  manuscript_table(
    list(
      Cases = format_count(x$n_pos),
      Controls = format_count(x$n_neg),
      Total = format_count(x$n)
    ),
    if (!anyNA(x$power)) list(Power = format_figure(x$power, digits)),
    list(Margin = format_figure(x$margin, digits + 1))
  )
}

#' @export
tidy.roc_cutoff <- function(x, ...) tidy_table(x, ...)

#' @export
tidy.roc_validation <- function(x, ...) tidy_table(x, ...)

#' @export
tidy.roc_size <- function(x, ...) tidy_table(x, ...)
