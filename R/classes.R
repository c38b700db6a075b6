# Cells that each set one class of an outcome against the rest, and so can share their ranks.

is_against_rest <- function(outcome) outcome$name %in% names(outcome$group)

# Each row's class, from 0, if the cells are all classes of the same rows. Else NULL.
class_codes <- function(cells) {
  is_class <- function(cell) identical(names(cell$outcome$group), cell$outcome$name)
  names <- vapply(cells, function(cell) cell$outcome$name, "")
  if (length(cells) > 1 && all(vapply(cells, is_class, NA)) && all(names == names[1])) {
    codes <- rep(NA_integer_, length(cells[[1]]$samples$labels))
    for (k in seq_along(cells)) {
      codes[which(cells[[k]]$samples$labels)] <- k - 1L
    }
    codes
  }
}

has_no_design <- function(samples) all(names(samples) %in% c("labels", "are_counts"))

is_sparse <- function(values) is_view(values) && isS4(values$matrix)

# For each cell of a sparse matrix, the share of each class's values that are not zero.
non_zero_columns <- function(cells) {
  view <- cells[[1]]$markers$values
  if (!is_sparse(view)) {
    return(vector("list", length(cells)))
  }
  shares <- function(codes, positives) {
    n <- max(positives) + 1L
    counts <- lapply(cpp_count_non_zeros(view$matrix, view$by_row, codes, n), \(x) {
      x[view$index, , drop = FALSE]
    })
    sizes <- t(tabulate(codes + 1L, n) - t(counts$missing))
    share <- function(k) {
      size <- rowSums(sizes[, k, drop = FALSE])
      rowSums(counts$non_zero[, k, drop = FALSE]) / replace(size, size == 0, NA)
    }
    lapply(positives + 1L, function(k) list(nonzero_pos = share(k), nonzero_neg = share(-k)))
  }
  codes <- class_codes(cells)
  if (!is.null(codes)) {
    return(shares(codes, seq_along(cells) - 1L))
  }
  lapply(cells, function(cell) shares(as.integer(cell$samples$labels), 1L)[[1]])
}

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
  # The mean of fewer pairs would be another figure.
  lacks_class <- Reduce(`|`, lapply(cells, function(cell) is.na(cell$result$auc[j %||% TRUE])))
  found <- lapply(found, replace, lacks_class, NA)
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
      "The overall AUC is Hand and Till's: the mean over each two classes, in their better direction."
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
