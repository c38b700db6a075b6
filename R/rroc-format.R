# The restricted results as tables for a manuscript.

# `rules` has each row's `range` and its `positive` values, as text.
rule_table <- function(rows, rules, digits) {
  verdict <- tests_of(rows)[1, ]
  p_of <- function(column, name) {
    if (any(!is.na(rows[[column]]))) {
      rlang::set_names(list(manuscript_p(rows[[column]], rows[["p_is_bound"]] %||% FALSE)), name)
    }
  }
  manuscript_table(
    group_columns(rows),
    list(Marker = rows$marker),
    p_of(verdict$p, "P value"),
    p_of(verdict$q, "Q value"),
    list(
      AUC = format_figure(rows$auc, digits),
      Range = rules$range,
      "Positive if" = rules$positive,
      "Cross-validated AUC in range" = format_figure(
        ifelse(rows$restrict %in% TRUE, rows$rauc_cv, NA),
        digits
      )
    )
  )
}

#' @rdname rocrange-format
#' @export
format.rroc_fit <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  rule_table(glance(x), fit_rules(x), digits)
}

fit_rules <- function(x) {
  vctrs::vec_rbind(!!!lapply(rroc_models(x), function(model) list2DF(describe_chosen_rules(model))))
}

#' @rdname rocrange-format
#' @export
format.rroc_screen <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  if (!is_whole_result(x)) {
    return(format(plain_table(x), ...))
  }
  analysis <- attr(x, "analysis")
  rules <- as_table(range = character(nrow(x)), positive = character(nrow(x)))
  for (k in seq_along(analysis$outcomes)) {
    own <- is_of_outcome(x, analysis$outcomes[[k]])
    rules[own, ] <- screen_rules(plain_table(x)[own, ], k, analysis, "")
  }
  rule_table(plain_table(x), rules, digits)
}

# A marker that was not analysed gets `none`.
screen_rules <- function(rows, k, analysis, none) {
  rules <- list(range = rep(none, nrow(rows)), positive = rep(none, nrow(rows)))
  analysed <- which(!is.na(rows$part))
  if (length(analysed) == 0) {
    return(rules)
  }
  Map(
    replace,
    rules,
    list(analysed),
    describe_chosen_rules(screen_model(rule_rows(rows), analysis, k))
  )
}

describe_chosen_rules <- function(model) {
  rule <- pick_rule(model$rules, "chosen")
  list(range = describe_ranges(model, rule), positive = describe_positives(model, rule))
}

shown_measures <- c(
  classifiable = "Classifiable",
  sensitivity_all = "Sensitivity of all",
  specificity_all = "Specificity of all",
  rauc = "AUC in range",
  sensitivity = "Sensitivity in range",
  specificity = "Specificity in range",
  ppv = "PPV in range",
  npv = "NPV in range"
)

#' @rdname rocrange-format
#' @export
format.rroc_validation <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  if (!is_whole_result(x)) {
    return(format(plain_table(x), ...))
  }
  manuscript_table(
    group_columns(x),
    list(
      Marker = x$marker,
      Rule = paste0(x$rule, ifelse(x$chosen & x$rule != "chosen", " (chosen)", "")),
      Range = x$range
    ),
    measure_texts(x, shown_measures[1:4], level_of(x), digits),
    if (!is.null(x[["picked"]]) && attr(x, "analysis")$settings$is_screen) {
      list("Folds with this marker" = sprintf("%.0f%%", 100 * x$picked))
    }
  )
}

#' @rdname rocrange-format
#' @export
format.rroc_power <- function(x, ..., digits = 2) {
  x <- read_saved(x)
  if (!is_whole_result(x)) {
    return(format(plain_table(x), ...))
  }
  manuscript_table(
    size_columns(x),
    list(
      Test = rroc_tests$label[match(x$test, rroc_tests$name)],
      Power = format_figure(x$power, digits),
      "Simulation error" = format_figure(x$std.error, digits + 1)
    )
  )
}

# Its printout is its summary.
#' @export
summary.rroc_fit <- function(object, ...) read_saved(object)
