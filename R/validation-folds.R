# Validation without new data: in random folds, or leaving out one cohort at a time.

# The cells with each row's number among the `cohorts` in their samples. `folds` is a quosure: the
# fit's own strata or folds by name, or a vector.
with_cohorts <- function(cells, folds) {
  term <- rlang::quo_get_expr(folds)
  name <- if (is.name(term) || rlang::is_string(term)) as.character(term)
  is_own <- function(kind) identical(name, cells[[1]]$outcome$design[[kind]]$name %||% NA)
  own <- Find(is_own, c("folds", "strata"))
  if (!is.null(cells[[1]]$markers$model) && !identical(own, "folds")) {
    fail("folds", "A model must be refitted without each cohort.", "Give `folds` when you fit it.")
  }
  given <- if (is.null(own)) given_cohorts(folds, length(cells[[1]]$samples$labels))
  lapply(cells, function(cell) {
    cohorts <- given %||%
      c(cell$outcome$design[[own]][c("name", "levels")], list(codes = cell$samples[[own]]))
    cell$samples <- leave_out(cell$samples, is.na(cohorts$codes))
    cell$samples$cohorts <- cohorts$codes + 1L
    if (is.null(cell$markers$model) && !identical(own, "strata") && !any(rescaled(cell$outcome))) {
      values <- rlang::set_names(own_batch(cell)$values, cell$markers$name[cell$j])
      held_out <- given_folds(with_fields(cell$samples, folds = cohorts$codes))
      report_cohort_scales(values, cell$samples, held_out, cohorts, cohorts$codes + 1L)
    }
    replace(cell, "cohorts", list(cohorts[c("name", "levels")]))
  })
}

given_cohorts <- function(folds, n_rows) {
  values <- tryCatch(rlang::eval_tidy(folds), error = identity)
  if (!is.atomic(values) || length(values) != n_rows) {
    fail(
      "folds",
      sprintf("`folds` must be the fit's `strata`, or a vector of %s.", count_of(n_rows, "value")),
      "A fit keeps no other column of your data: write `folds = data$study`."
    )
  }
  term <- rlang::quo_squash(folds)
  coded <- code_groups(values, "folds")
  list(
    name = spelled_recipe(term)[[1]]$columns %||% term_name(term),
    levels = coded$levels,
    codes = replace(coded$codes, is_blank(values), NA)
  )
}

# The performance of the rules that learn(training samples) gives, with those as the attribute
# `rules`. For cohorts, the attribute `by_fold` has each one's own, named by its number.
try_in_folds <- function(samples, learn, settings, progress = NULL) {
  cohorts <- samples$cohorts
  if (is.null(cohorts)) {
    folds <- deal_folds(samples, settings$n_folds, settings$n_repeats)
    held_out <- held_out_rows(folds)
  } else {
    folds <- list(replace(cohorts, !in_use(samples), NA))
    held_out <- given_folds(with_fields(samples, folds = cohorts))
    settings$n_folds <- length(held_out)
  }
  # Each repeat of held-out predictions is a pass over the samples of its own.
  samples <- with_fields(samples, folds = NULL, repeats = NULL, cohorts = NULL)
  tests <- lapply(seq_along(held_out), function(i) {
    if (!is.null(progress)) {
      progress("cross-validation", (i - 1) / length(held_out))
    }
    rows <- held_out[[i]]
    training <- leave_out(samples, c(rows, which(is.na(folds[[ceiling(i / settings$n_folds)]]))))
    rule <- learn(training)
    c(
      new_test(rule, own_batch(rule$scorer), held_out_calls(rule, samples, training, rows)),
      list(rule = rule)
    )
  })
  found <- structure(count_calls(tests, samples, settings), rules = lapply(tests, `[[`, "rule"))
  if (!is.null(cohorts)) {
    of_fold <- function(test, rows) {
      test[c("values", "calls")] <- lapply(test[c("values", "calls")], lapply, `[`, rows)
      count_calls(list(test), take_samples(samples, rows), replace(settings, "n_folds", 1L))
    }
    numbers <- cohorts[vapply(held_out, `[`, 0L, 1)]
    attr(found, "by_fold") <- rlang::set_names(Map(of_fold, tests, held_out), numbers)
  }
  found
}

# The range's scale never looks at the classes, so it can be that of all samples. A stratum that is
# held out whole needs controls for its cut-off, as a new one does: each half gives the other's.
held_out_calls <- function(rule, samples, training, rows) {
  batch <- own_batch(rule$scorer)
  calls_of <- function(own, reference) {
    rule$scorer$reference <- list(range = samples, cutoff = reference)
    judged <- replace(rep(NA_integer_, length(samples$labels)), own, own)
    lapply(classify(rule, batch), vctrs::vec_slice, judged)
  }
  is_unseen <- rescaled(rule$scorer$outcome)[["cutoff"]] &&
    !is.null(samples$strata) &&
    !any(samples$strata[rows] %in% samples$strata[in_use(training)])
  if (!is_unseen) {
    return(calls_of(rows, training))
  }
  halves <- held_out_rows(deal_folds(leave_out(samples, -rows), 2, 1))
  found <- lapply(halves, function(own) calls_of(own, leave_out(samples, own)))
  Map(function(a, b) replace(a, is.na(a), b[is.na(a)]), found[[1]], found[[length(found)]])
}

# table_of(k-th fold's figures, k) for all cohorts, with their names in `fold`.
by_fold_table <- function(found, cohorts, table_of) {
  by_fold <- attr(found, "by_fold")
  levels <- cohorts$levels[as.integer(names(by_fold))]
  if (length(by_fold) > 0) {
    tables <- lapply(order(levels, method = "radix"), function(k) {
      table <- table_of(by_fold[[k]], k)
      with_group(table, list(group = list(fold = levels[k])), match("marker", names(table)))
    })
    stack_tables(tables)
  }
}

# The standard deviations between the cohorts.
spread_columns <- function(found, measures) {
  by_fold <- attr(found, "by_fold")
  spread <- function(measure) {
    apply(do.call(cbind, lapply(by_fold, `[[`, measure)), 1, stats::sd, na.rm = TRUE)
  }
  if (length(by_fold) > 0) rlang::set_names(lapply(measures, spread), paste0(measures, "_sd"))
}

# tidy(x, "folds") of a validation. `keys` are the columns that tell its rows apart.
validated_folds <- function(x, maker, keys) {
  table <- analysis_of(x, maker)$folds %||%
    fail("argument", "This validation left out no cohorts.", "Give it `folds`.")
  groups <- names(x)[seq_len(match("marker", names(x)) - 1)]
  table[!is.na(match_rows(table, x, c(groups, keys))), ]
}
