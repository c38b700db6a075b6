#' A small panel of markers, honestly judged
#'
#' Picks a few markers that do not repeat each other, combines them into a risk, and says how well
#' that works on patients who had no part in it. The picking is done again in each fold of a
#' cross-validation. So pure noise gets an AUC of 0.5, however many markers you give.
#'
#' Give all the markers that you measured. If you screen first and pass only the hits, the folds
#' cannot repeat that choice, and the AUC is too good.
#'
#' @section The model:
#' Each marker is cut into steps at its deciles, so skew and outliers do no harm. If one class is
#' rare, the outer steps are finer. Each step has points, and a patient's points add up to the log
#' odds of being a case. `format()` gives that table, from which a reader can compute a risk by
#' hand. A missing value gets no points, which is the marker's average.
#'
#' The points lie on a line along the steps' normal scores. Where a marker tells more in one part of
#' its range, or at both ends, they lie on two lines that meet at a `bend`. Like a restriction, the
#' second slope must earn a price: \eqn{1 + \log N} in chi-squared.
#'
#' Markers are picked one at a time, each for what it adds to a logistic model of those before it. A
#' marker is passed over if those explain more than half of its variance. Each is shrunk by the
#' chance that it is mere luck among so many, and left out if that chance is above 80% or its
#' chi-squared is below 2. So a panel
#' can have fewer than `size` markers, but it always has one.
#'
#' @section The AUC:
#' The `auc` is the mean over the held-out folds, and its interval allows for their overlap, as for
#' `folds` in [roc_fit()]. It is wider still where the folds disagree on the markers. Each fold's
#' panel has fewer patients than the final one, so in a small study the AUC is a little too low. The
#' best single marker is picked and judged in the same way, and [roc_compare()] tests the
#' difference. If you choose `size` by the plot of the sizes, that is one more choice made on these
#' data.
#'
#' @section Study designs:
#' `covariates` are in every model, and the figure to report is the `gain` in AUC over them alone. A
#' number can change its slope at three of its values; write `I(age)` for a straight line.
#'
#' Under `strata`, the steps are quantiles within each stratum, each has a constant of its own, and
#' samples are compared only within it. Patients of a new stratum need `controls`, and its
#' `prevalence` for their risks.
#'
#' Matched sets stay in one fold, as a `subject` does. But a new patient comes without a set, so the
#' panel is learnt and judged across the sets. A marker that differs much between sets then counts
#' for little. To allow for that, give what the sets were matched on as `covariates` instead.
#'
#' For a `Surv()` outcome the risk is that of the event by the `horizon`. See [rocrange-design].
#'
#' @section What takes a panel:
#' It is a [roc_fit()] whose marker is the risk. So [predict()][predict.roc_fit], `augment()`,
#' [roc_cutoff()], [roc_compare()], [roc_validate()] and [rroc_validate()] take it, with raw new
#' data. See [rocrange-risks] for its calibration and net benefit.
#'
#' @inheritParams rocrange-input
#' @inheritParams rocrange-design
#' @inheritParams roc_fit
#' @param size The most markers that the panel may have; a whole number up to 50.
#' @param weights Sampling weights: a column of the data or a numeric vector.
#' @param n_folds,n_repeats The folds of the cross-validation, and its repeats; whole numbers. The
#'   default is 10 folds, or down to 5 where the smaller class has fewer than 40.
#' @param folds A column of the data or a vector, such as the hospital: each of its groups is left
#'   out in turn, in place of random folds. `tidy(x, "folds")` then has each one's AUC.
#' @return An object of class `rroc_panel`. `glance()` has one row: the cross-validated `auc` with
#'   `std.error`, `conf.low`, `conf.high` and `p.value`; `n_markers`; `auc_single`, of the best
#'   single marker; with covariates `auc_covariates`, `gain`, `gain_low` and `gain_high`; and
#'   `n_pos`, `n_neg` and `n_dropped`.
#'
#'   `tidy()` has a row for each `marker`, in the order picked. Its `direction` says where the cases
#'   lie: `"higher"`, `"lower"`, `"outside"` or `"inside"`. `bend` is where its slopes meet, `span`
#'   the distance between its fewest and most points, `picked` the share of folds whose panel had
#'   it, and `n_missing` its missing values. See [autoplot.rroc_panel()] for the other tables.
#' @family restricted ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' set.seed(1)
#' panel <- rroc_panel(type ~ ., MASS::Pima.tr, positive = "Yes", size = 3)
#' panel
#' head(format(panel), 12)
#' predict(panel, MASS::Pima.te[1:3, ], type = "prob")
#' rroc_validate(panel, MASS::Pima.te)
rroc_panel <- function(
  x,
  y = NULL,
  ...,
  data = NULL,
  assay = NULL,
  positive = NULL,
  negative = NULL,
  na_rm = TRUE,
  size = 8,
  weights = NULL,
  weight_type = NULL,
  strata = NULL,
  covariates = NULL,
  subject = NULL,
  horizon = NULL,
  censoring = "conditional",
  by = NULL,
  folds = NULL,
  n_folds = NULL,
  n_repeats = 5,
  conf_level = 0.95,
  threads = NULL
) {
  check_design_arguments("panel", if (!missing(x)) class(x))
  check_no_dots(...)
  if (!missing(x) && inherits(x, "rroc_screen")) {
    fail(
      "argument",
      "A panel is made from the data, not from a result: each fold must pick among all markers.",
      "Call rroc_panel(outcome ~ ., data)."
    )
  }
  settings <- list(
    conf_level = check_share(conf_level),
    interval = "logit",
    size = check_count(size, 1, 50),
    n_folds = if (!is.null(n_folds)) check_count(n_folds, 2, 100),
    n_repeats = check_count(n_repeats, 1, 1000)
  )
  # A level's own points can be looked up in a table, and a polynomial's cannot.
  withr::local_options(contrasts = rep("contr.treatment", 2))
  input <- read_input(is_flexible = FALSE)
  check_one_outcome(input)
  if (!is.null(input$extras$folds)) {
    check_unused(c("n_folds", "n_repeats"), "%s does not go with `folds`.")
  }
  markers <- input$markers
  note_markers(tell, "marker", markers$name, !is.na(markers$problem), "left out, as not ordered.")
  runner <- new_runner(threads)
  cells <- lapply(input$outcomes, function(outcome) {
    in_group(outcome, panel_cell(outcome, markers, settings, runner))
  })
  new_fit(with_shared_columns(cells, markers), c("rroc_panel", "roc_fit"))
}

panel_cell <- function(outcome, markers, settings, runner) {
  outcome <- drop_rows_without(outcome, lacks_every_marker(markers, outcome$samples))
  samples <- outcome$samples
  check_supported("panel", list(as_cell(outcome)))
  held_out <- panel_folds(samples, length(markers$name), settings)
  if (!is.null(samples$folds)) {
    settings[c("n_repeats", "left_out")] <- list(1L, outcome$design$folds$name)
  }
  settings$n_folds <- length(held_out) %/% settings$n_repeats
  knots <- covariate_knots(samples, outcome$roles)
  samples <- with_fields(samples, folds = NULL, covariates = with_bends(samples$covariates, knots))
  inputs <- panel_inputs(outcome)
  comparable <- if (!is.null(inputs$outcome$design$strata)) inputs$samples
  found <- cpp_panel(
    markers$values,
    samples,
    comparable,
    held_out,
    settings$size,
    length(knots$at),
    runner
  )
  picked <- found$picked[[length(found$picked)]]
  if (length(picked) == 0) {
    fail("marker", "Every marker is constant, or follows from the covariates.")
  }
  shared <- intersect(markers$name[picked], markers$name[duplicated(markers$name)])
  if (length(shared) > 0) {
    fail(
      "marker",
      sprintf(
        "Several markers are named %s, so new data could not say which is the panel's.",
        quote_name(shared[1])
      ),
      "Give each its own name, as with make.unique()."
    )
  }
  if (!is.null(outcome$design$folds) && is.null(comparable)) {
    values <- rlang::set_names(
      lapply(picked, marker_values, markers = markers),
      markers$name[picked]
    )
    report_cohort_scales(
      values,
      inputs$samples,
      held_out,
      outcome$design$folds,
      outcome$samples$folds + 1L
    )
  }
  risks <- do.call(rbind, found$risks[seq_along(held_out)])
  by_size <- lapply(rlang::set_names(0:settings$size), function(k) risks[, k + 1])
  cell <- held_out_cell(
    as_judged(outcome, !is.null(comparable)),
    held_out,
    settings$n_folds,
    by_size[-1]
  )
  cell$settings <- c(settings, list(n_candidates = length(markers$name)))
  cell$held_out <- held_out
  cell$selection <- selection_table(found$picked, markers$name)
  # The less the folds agree on the markers, the less their AUC says of the final panel's. The size
  # of this allowance is from simulations.
  cell$samples$selection_factor <- 2 - mean(cell$selection$picked[cell$selection$in_panel])
  cell$sizes <- area_table(cell)
  has_covariates <- length(found$base) > 1
  cell$rivals <- c(
    list("best single marker" = by_size[["1"]]),
    if (has_covariates) list("covariates alone" = by_size[["0"]])
  )

  cell$markers <- c(
    plain_markers(list(panel = by_size[[length(by_size)]])),
    list(assay = markers$assay, model = lock_panel(found, picked, inputs, markers, outcome, knots))
  )
  replace(cell, "result", list(with_group(panel_summary(cell), outcome)))
}

lacks_every_marker <- function(markers, samples) {
  lacking <- in_use(samples)
  for (j in seq_along(markers$name)) {
    lacking <- lacking & is.na(marker_values(markers, j))
    if (!any(lacking)) break
  }
  lacking
}

# The rows of each fold.
panel_folds <- function(samples, n_markers, settings) {
  n_rows <- as.double(sum(in_use(samples)))
  n_units <- cpp_most_folds(double(length(samples$labels)), samples)
  if (n_units < 10) {
    unit <- if (is.null(samples$subjects)) "sample" else "subject"
    fail("too_few", sprintf("A panel needs 10 of each class, not %s.", count_of(n_units, unit)))
  }
  if (n_rows * n_markers > 4e9) {
    fail_limit("A panel", 4e9, n_rows * n_markers, "values", "Leave out markers that are rare.")
  }
  n_risks <- n_rows * settings$n_repeats * (settings$size + 1)
  if (n_risks > 1e8) {
    fail_limit("A panel", 1e8, n_risks, "rows times repeats times sizes", "Lower `n_repeats`.")
  }
  if (!is.null(samples$folds)) {
    return(given_folds(samples))
  }
  n_folds <- settings$n_folds %||% min(10L, max(5L, n_units %/% 4L))
  check_enough_for_folds(list(double(length(samples$labels))), "any marker", samples, n_folds)
  held_out_rows(deal_folds(samples, n_folds, settings$n_repeats))
}

# Markers can bend, so numeric covariates must too. Or a marker that merely follows age would seem
# to add what a straight line in age misses. The knots are values that the covariate has.
covariate_knots <- function(samples, roles) {
  of_column <- function(k) {
    x <- samples$covariates[in_use(samples), k]
    at <- unique(stats::quantile(x, c(0.15, 0.5, 0.85), names = FALSE, type = 1))
    at[at > min(x) & at < max(x)]
  }
  columns <- which(roles$bends %||% logical())
  at <- lapply(columns, of_column)
  list(column = rep(columns, lengths(at)), at = as.double(unlist(at)))
}

# The cell in which the markers get their scale. Only large strata have quantiles of their own.
panel_inputs <- function(outcome) {
  outcome$roles <- outcome$design$covariates <- NULL
  outcome$samples <- with_fields(outcome$samples, covariates = NULL, folds = NULL)
  if (!identical(outcome$design$strata$kind, "large") || outcome$design$strata$are_sets) {
    outcome$design$strata <- NULL
  }
  as_cell(outcome)
}

# The risk holds the covariates, and is on one scale in all strata. So nothing is adjusted for the
# former, and cut-offs are no quantiles within the latter. A new patient comes without a matched
# set, so those are only kept together.
as_judged <- function(outcome, is_by_stratum) {
  samples <- with_fields(outcome$samples, covariates = NULL, has_matched_sets = NULL)
  strata <- outcome$design$strata
  outcome$roles <- outcome$design$covariates <- NULL
  if (is_by_stratum) {
    outcome$design$strata$kind <- "pair"
    samples$stratum_kinds[samples$stratum_kinds == "large"] <- "small"
  } else if (!is.null(strata)) {
    outcome$design$strata <- NULL
    outcome$design$sets <- strata$name
    units <- if (strata$are_sets) samples$strata else samples$subjects
    samples <- with_fields(samples, subjects = units, strata = NULL, stratum_kinds = NULL)
  }
  replace(outcome, "samples", list(samples))
}

lock_panel <- function(found, picked, inputs, markers, outcome, knots) {
  inputs$markers <- c(
    marker_specs(markers, picked),
    list(values = own_values(lapply(picked, marker_values, markers = markers)))
  )
  fitted <- found$risks[[length(found$risks)]]
  model <- list(
    inputs = new_scorer(inputs, seq_along(picked)),
    steps = found$steps,
    constant = found$base[1],
    covariates = outcome$design$covariates,
    columns = colnames(outcome$samples$covariates),
    knots = knots,
    coefficients = found$base[-1],
    offsets = found$offsets,
    fitted = replace(
      rep(NA_real_, length(outcome$samples$labels)),
      in_use(outcome$samples),
      fitted[, ncol(fitted)]
    )
  )
  if (length(model$offsets) > 0) {
    model$shares <- shares_by_stratum(model$fitted, inputs$samples, length(model$offsets))
  }
  structure(model, class = "rocrange_points")
}

# The mean risk in each stratum, and then in all.
shares_by_stratum <- function(risks, samples, n_strata) {
  weights <- in_use(samples) * (samples$weights %||% 1)
  sums <- function(x) {
    own <- tapply(x, factor(samples$strata, seq_len(n_strata) - 1), sum, na.rm = TRUE, default = 0)
    c(own, sum(own), use.names = FALSE)
  }
  sums(weights * risks) / sums(weights)
}

# New data are read once for all groups, and augment() shows one table.
with_shared_columns <- function(cells, markers) {
  inputs <- lapply(cells, function(cell) cell$markers$model$inputs)
  names <- unique(unlist(lapply(inputs, function(own) own$markers$name)))
  j <- match(names, markers$name)
  labels <- Reduce(function(a, b) ifelse(is.na(a), b, a), lapply(inputs, \(own) own$samples$labels))
  frame <- c(
    rlang::set_names(list(class_factor(labels, cells[[1]]$outcome)), cells[[1]]$outcome$name),
    rlang::set_names(
      Map(decode_marker, own_values(lapply(j, marker_values, markers = markers)), markers$scale[j]),
      names
    )
  )
  columns <- c(names, unlist(lapply(marker_specs(markers, j)$recipes, `[[`, "columns")))
  lapply(cells, function(cell) {
    cell$markers$model$frame <- frame
    cell$markers$model$spec$columns <- union(columns, cell$markers$model$covariates$columns)
    cell
  })
}

# The final panel's markers come last in `picked`, and first in the table.
selection_table <- function(picked, names) {
  own <- picked[[length(picked)]]
  in_folds <- unlist(picked[-length(picked)])
  counts <- tabulate(in_folds, length(names))
  others <- setdiff(unique(in_folds), own)
  j <- c(own, others[order(-counts[others], others)])
  as_table(marker = names[j], picked = counts[j] / (length(picked) - 1), in_panel = j %in% own)
}

panel_summary <- function(cell) {
  row <- cell$sizes[nrow(cell$sizes), ]
  gain <- if (length(cell$rivals) > 1) {
    both <- with_markers(cell, c(list(panel = cell$markers$values[[1]]), cell$rivals[2]))
    found <- suppressWarnings(suppressMessages(
      roc_compare(new_fit(list(both), "roc_fit"), conf_level = cell$settings$conf_level)
    ))
    list(
      auc_covariates = found$auc_b,
      gain = found$estimate,
      gain_low = found$conf.low,
      gain_high = found$conf.high
    )
  }
  columns <- c(
    list(marker = "panel"),
    row[c("auc", "std.error", "conf.low", "conf.high", "p.value")],
    list(n_markers = length(cell$markers$model$steps), auc_single = cell$sizes$auc[1]),
    gain,
    list(
      n_pos = cell$outcome$n_pos,
      n_neg = cell$outcome$n_neg,
      n_dropped = cell$outcome$n_missing,
      note = row$note
    )
  )
  do.call(as_table, columns)
}
