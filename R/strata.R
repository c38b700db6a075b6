# Figures of each stratum or cohort, and whether they agree.

# A row for each of the `levels`, in their order, with its class sizes and its own AUC. `data` has
# one marker, and `codes` number its rows' levels from 0.
aucs_by <- function(data, codes, levels, conf_level, keeps_strata = FALSE) {
  values <- marker_values(data, 1)
  used <- which(in_use(data$samples) & !is.na(values))
  of_level <- function(rows) {
    part <- with_fields(take_samples(data$samples, rows), selection_factor = NULL)
    if (!keeps_strata) {
      part <- with_fields(part, strata = NULL, stratum_kinds = NULL)
      part$folds <- if (length(unique(part$folds)) > 1) match(part$folds, unique(part$folds)) - 1L
    }
    part$subjects <- if (!is.null(part$subjects)) match(part$subjects, unique(part$subjects)) - 1L
    area <- if (length(rows) > 0) {
      one <- list(values = list(values[rows]), lower = data$lower, samples = part)
      cpp_roc_summary(one, area_scope(), "logit", conf_level, quiet_runner(1))$area
    }
    sizes <- c(sum(part$labels %in% TRUE), sum(part$labels %in% FALSE)) / (max(part$repeats, 0) + 1)
    c(sizes, area$estimate %||% NA, area$conf.low %||% NA, area$conf.high %||% NA)
  }
  found <- vapply(
    unname(split(used, factor(codes[used], seq_along(levels) - 1L))),
    of_level,
    double(5)
  )
  table <- as_table(
    stratum = levels,
    n_pos = as.integer(found[1, ]),
    n_neg = as.integer(found[2, ]),
    auc = found[3, ],
    conf.low = found[4, ],
    conf.high = found[5, ]
  )
  table[order(levels, method = "radix"), ]
}

# The column, if at least two strata are large enough to tell. `found` is the core's answer.
heterogeneity_column <- function(found, samples) {
  if (is.null(samples$strata) || !is.null(samples$folds)) {
    return(NULL)
  }
  copies <- rep_len(if (samples$are_counts) samples$weights %||% 1 else 1, length(samples$labels))
  n_of <- function(class) rowsum(copies * (samples$labels %in% class), samples$strata)
  if (sum(n_of(TRUE) >= 5 & n_of(FALSE) >= 5) > 1 && any(samples$stratum_kinds == "large")) {
    list(p_heterogeneity = stats::pchisq(found$statistic, found$df, lower.tail = FALSE))
  }
}

# Rows of a result that are hits, but not alike in all strata.
strata_disagree <- function(rows) {
  p <- optional_column(rows, "p_heterogeneity") %||% rep(NA, nrow(rows))
  (p < 0.05 & !((rows[["q.value"]] %||% rows[["p.value"]]) >= 0.05) %in% TRUE) %in% TRUE
}

heterogeneity_columns <- function(rows) {
  p <- optional_column(rows, "p_heterogeneity")
  c(
    if (any(strata_disagree(rows))) {
      text_column(c("strata", NA), ifelse(strata_disagree(rows), "differ", ""))
    },
    if (!is.null(p)) p_column(c(NA, "P for heterogeneity"), p)
  )
}

describe_heterogeneity <- function(rows) {
  if (any(strata_disagree(rows))) {
    sprintf(
      "The strata differ in the AUC of %s (p_heterogeneity < 0.05): see autoplot(x, \"strata\").",
      list_some(quote_name(unique(rows$marker[strata_disagree(rows)])), 4)
    )
  }
}

# As in "AUC in each `study`: A 0.71, B 0.80 and C 0.64 (SD 0.08)."
describe_by_fold <- function(what, name, levels, values) {
  figures <- paste(shorten(class_text(levels), 30), format_fixed(values, 2))[!is.na(values)]
  sprintf(
    "%s in each %s: %s (SD %s).",
    what,
    quote_name(shorten(name, 40)),
    list_some(figures, 12),
    format_fixed(stats::sd(values, na.rm = TRUE), 2)
  )
}

# For a cell whose `folds` are cohorts.
fold_aucs <- function(cell, j = 1) {
  levels <- cell$outcome$design$folds$levels %||%
    fail("argument", "This fit has no `folds` of yours, or has `repeats` of them.")
  rows <- aucs_by(roc_data(cell, j), cell$samples$folds, levels, cell$settings$conf_level, TRUE)
  rlang::set_names(rows, replace(names(rows), 1, "fold"))
}

describe_fold_aucs <- function(cell) {
  folds <- cell$outcome$design$folds
  if (!is.null(folds$levels) && !is.null(cell$markers$model)) {
    rows <- fold_aucs(cell)
    describe_by_fold("The AUC", folds$name, rows$fold, rows$auc)
  }
}
