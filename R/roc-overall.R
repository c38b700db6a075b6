# One AUC over several classes.

most_overall_classes <- 100

has_overall_auc <- function(cells) {
  length(cells) <= most_overall_classes && !has_folds(cells[[1]]) && !is.null(class_codes(cells))
}

are_stages <- function(cells) is.ordered(cells[[1]]$outcome$group[[1]])

# One AUC over all classes, for each marker or those numbered `j`.
overall_table <- function(cells, j = NULL) {
  if (!has_overall_auc(cells)) {
    fail(
      "argument",
      sprintf(
        "An overall AUC needs a fit with `by` the outcome alone, up to %d classes and no `folds`.",
        most_overall_classes
      )
    )
  }
  first <- cells[[1]]
  data <- roc_data(first, j)
  found <- cpp_overall_areas(
    data,
    class_codes(cells),
    length(cells),
    are_stages(cells),
    first$settings$interval,
    first$settings$conf_level,
    new_runner(NULL, n_values = n_values(data))
  )
  as_table(
    marker = first$markers$name[j %||% TRUE],
    auc = found$estimate,
    std.error = found$std.error,
    conf.low = found$conf.low,
    conf.high = found$conf.high
  )
}

# For the first few markers, as each takes a fit for every two classes.
say_overall <- function(cells) {
  if (length(cells) < 3 || !has_overall_auc(cells)) {
    return(invisible())
  }
  n <- nrow(cells[[1]]$result)
  rows <- overall_table(cells, seq_len(min(n, 5)))
  say()
  say(
    if (are_stages(cells)) {
      "The overall AUC is the concordance over all pairs of samples from two stages."
    } else {
      "The overall AUC is Hand and Till's: the mean over each two classes, in the better direction."
    },
    if (anyNA(rows$auc)) {
      "It is missing where a class has no values, or two classes share no stratum."
    },
    if (n > 5) "glance(x, \"overall\") has it for all markers."
  )
  say()
  headers <- c("overall AUC", "Overall AUC")
  say_columns(c(
    marker_columns(rows),
    estimate_column(headers, rows$auc, rows$conf.low, rows$conf.high, fit_level(cells))
  ))
}
