# A bootstrap on the console and in a manuscript.

boot_columns <- function(x, title = "") {
  cells <- cells_of(attr(x, "analysis")$fit)
  rows <- plain_table(x)
  is_cut <- rows$term == "threshold"
  # For the estimate and each limit, a cut-off's own text.
  cuts <- vapply(
    vctrs::vec_chop(rows[is_cut, ]),
    function(row) {
      cell <- Find(function(each) is_of_outcome(row, each$outcome), cells)
      j <- match(row$marker, cell$markers$name)
      if (identical(cell$markers$scale[[j]]$kind, "ranked")) {
        cell$markers$scale[j] <- list(NULL)
      }
      rule <- cutoff_rule(cell, j, c(row$estimate, row$conf.low, row$conf.high))
      format_cuts(rule, "cutoff", rule$cutoff, rule$lower)
    },
    character(3)
  )
  limits <- paste(cuts[2, ], "to", cuts[3, ])
  with_cuts <- function(column, texts) {
    new_column_spec(column$headers, function(digits) replace(column$texts(digits), is_cut, texts))
  }
  estimates <- estimate_column(
    c("estimate", "Estimate"),
    rows$estimate,
    rows$conf.low,
    rows$conf.high,
    level_of(x)
  )
  names <- c(
    measure_names,
    partial_auc = "Partial AUC",
    threshold = "Cut-off",
    accuracy = "Accuracy"
  )
  c(
    marker_columns(rows, c(NA, "Marker")),
    text_column(c(NA, "Criterion"), ifelse(is.na(rows$criterion), "", describe_criteria(rows))),
    text_column(
      c(title, "Measure"),
      names[rows$term],
      ifelse(is_cut, sprintf("threshold (%s)", rows$criterion), rows$term)
    ),
    with_cuts(estimates[[1]], cuts[1, ]),
    with_cuts(estimates[[3]], sprintf("%s (%s)", cuts[1, ], limits)),
    if (!all(is.na(rows$corrected))) {
      new_column_spec(c("corrected", "Corrected for optimism"), function(digits) {
        format_figure(rows$corrected, digits %||% 3)
      })
    },
    with_cuts(estimates[[2]], limits)
  )
}

#' @rdname rocrange-format
#' @export
format.roc_boot <- function(x, ..., digits = 2) format_result(x, boot_columns, digits, ...)

#' @rdname roc_boot
#' @export
print.roc_boot <- function(x, ...) {
  x <- read_saved(x)
  if (!is_whole_result(x) || ...length() > 0) {
    return(print_plain(x, ...))
  }
  analysis <- attr(x, "analysis")
  settings <- analysis$settings
  cells <- cells_of(analysis$fit)
  say(
    if (settings$stratified) "Stratified bootstrap" else "Bootstrap",
    sprintf(
      "of the ROC curve for %s, %s",
      as_shown(cells[[1]]$outcome$name),
      count_of(settings$n_boot, "replicate")
    )
  )
  say(
    describe_samples(cells),
    if (max(settings$n_lost) > 0) describe_lost(settings$n_lost, settings$n_boot)
  )
  curves <- vctrs::vec_group_loc(plain_table(x)[seq_len(match("marker", names(x)))])$loc
  if (in_markdown()) {
    say_columns(boot_columns(x[unlist(utils::head(curves, 5)), ]))
  } else {
    lapply(utils::head(curves, 5), function(rows) {
      k <- Position(function(cell) is_of_outcome(x[rows[1], ], cell$outcome), cells)
      title <- c(shorten(x$marker[rows[1]], 60), if (has_groups(cells)) group_labels(cells)[k])
      say()
      say_columns(boot_columns(x[rows, ], toString(title)))
    })
  }
  say_more(length(curves) - 5, "more curve")
  say()
  say(
    if (!is_whole_square(settings$scope)) {
      sprintf("The area is the %s.", describe_scope(settings$scope))
    },
    if (!is.null(settings$prevalence)) {
      sprintf("Predictive values are at a prevalence of %g.", settings$prevalence)
    },
    if (!all(is.na(x$corrected))) {
      "The corrected figures and their intervals say how the cut-off will do in new samples."
    },
    describe_quantiles(cells[[1]]$outcome, "cutoff"),
    describe_directions(cells[[1]])
  )
  invisible(x)
}
