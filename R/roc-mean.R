# The mean curve and AUC of folds: a model's own, or the groups of `by`.

# The grouping column that names folds, by its own name or its values.
fold_labels <- function(x) {
  groups <- vctrs::vec_rbind(
    !!!lapply(fits_of(x), function(fit) list2DF(as.list(fit$outcome$group)))
  )
  is_fold <- function(values, name) {
    grepl("fold", name, ignore.case = TRUE) || all(grepl("fold", values, ignore.case = TRUE))
  }
  Filter(
    length,
    Map(
      function(values, name) if (is_fold(values, name)) as.character(values),
      groups,
      names(groups)
    )
  )[1][[1]]
}

are_folds <- function(x) has_folds(x) && is_grouped(x) && !is.null(fold_labels(x))

# In one repeat. Names such as "Fold2.Rep3" tell the fold from the repeat.
count_folds <- function(x) {
  labels <- fold_labels(x) %||% seq_along(x$fits)
  length(unique(sub(".*(fold\\D?\\d+).*", "\\1", labels, ignore.case = TRUE)))
}

# The `auc` and the `band` of marker `j`.
mean_of_folds <- function(x, j, conf_level = fit_level(x)) {
  fpr <- 0:100 / 100
  if (is_grouped(x)) {
    parts <- lapply(x$fits, function(fit) roc_subset(fit$data, j))
    results <- vctrs::vec_rbind(!!!lapply(x$fits, function(fit) fit$result[j, ]))
    n_folds <- count_folds(x)
    n_pos <- mean(results$n_pos) * n_folds
  } else {
    parts <- curve_parts(x, j)
    results <- x$result
    n_folds <- x$settings$n_folds
    n_pos <- results$n_pos
  }
  found <- cpp_roc_mean(
    lapply(parts, cpp_roc_curve),
    results$auc,
    results$std.error,
    fpr,
    n_folds,
    n_pos,
    conf_level
  )
  auc <- if (is_grouped(x)) found$auc else c(list(estimate = results$auc), results)
  list(
    auc = as_table(
      marker = results$marker[1],
      auc = auc$estimate,
      std.error = auc$std.error,
      conf.low = auc$conf.low,
      conf.high = auc$conf.high,
      n_folds = length(parts)
    ),
    band = as_table(
      marker = rep(results$marker[1], length(fpr)),
      fpr = fpr,
      tpr = found$band$estimate,
      conf.low = found$band$conf.low,
      conf.high = found$band$conf.high
    )
  )
}

has_folds <- function(x) if (is_grouped(x)) length(x$rows) > 1 else is_model_fit(x)

check_has_folds <- function(x) {
  if (!has_folds(x)) {
    fail(
      "argument",
      "A mean curve needs a model, or held-out predictions with `by = fold` at one horizon."
    )
  }
}

mean_tables <- function(x, part, conf_level = fit_level(x)) {
  check_has_folds(x)
  tables <- lapply(fit_markers(fits_of(x)[[1]]), function(j) {
    mean_of_folds(x, j, conf_level)[[part]]
  })
  vctrs::vec_rbind(!!!tables)
}
