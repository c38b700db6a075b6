# The one validation: rules classify samples that had no part in making them, and the calls are
# counted. Those samples are new cohorts, or the folds of a cross-validation.

# From the arguments that both families' functions have.
validation_settings <- function(frame = parent.frame()) {
  resampled <- is.null(frame$newdata)
  if (resampled) {
    check_unused(c("y", "controls", "weights", "weight_type"), "%s needs `newdata`.", frame = frame)
  } else {
    for_folds <- c("n_folds", "n_repeats", "n_perm", "n_boot")
    check_unused(
      for_folds,
      "%s is for resampling, so it does not go with `newdata`.",
      frame = frame
    )
  }
  if (!rlang::quo_is_null(frame$folds)) {
    if (!resampled) {
      fail("argument", "`folds` is for resampling.", "To judge each cohort of `newdata`, group it.")
    }
    check_unused(c("n_folds", "n_repeats"), "%s does not go with `folds`.", frame = frame)
  }
  list(
    resampled = resampled,
    prevalence = if (is.null(frame$prevalence)) {
      NA_real_
    } else {
      check_share(frame$prevalence, "prevalence")
    },
    n_folds = if (resampled) check_count(frame$n_folds, 2, 100, "n_folds") else 1L,
    n_repeats = check_count(frame$n_repeats, 1, 1000, "n_repeats")
  )
}

# Each cell once for every group of `newdata` that has rows for it, with those as its `cohort`:
# their `columns`, `rows` and `samples`, and their `places` among the rows of the `memo` that they
# share. The cells must have their markers' numbers `j`.
new_cohorts <- function(
  cells,
  newdata,
  known = cells,
  weights = NULL,
  weight_type = NULL,
  y = NULL
) {
  if (!is.null(y)) {
    newdata <- with_outcome(newdata, y, cells)
    if (!is.data.frame(y)) {
      cells <- lapply(cells, function(cell) {
        replace(cell, "outcome", list(replace(cell$outcome, "recipes", list(NULL))))
      })
    }
  }
  if (length(dim(newdata)) != 2) {
    fail_argument(
      "newdata",
      "a data frame with the markers and the outcome, or go with `y`",
      newdata
    )
  }
  if (length(weights) == 0) {
    check_not_sampled(newdata)
  }
  check_extra_rows(weights, NROW(scorer_columns(cells[[1]], newdata)[[1]]))
  of_cell <- function(cell, rows) {
    columns <- scorer_columns(cell, newdata)
    samples <- read_new_classes(cell$outcome, columns)
    is_missing <- attr(samples, "is_missing") %||% !in_use(samples)
    samples <- leave_out(samples, is_blank(weights$weights$values))
    samples <- add_weights(samples, weights$weights$values, weight_type, TRUE)
    by <- setdiff(grouping_of(newdata), names(cell$outcome$design$by))
    groups <- if (length(by) > 0) find_groups(lapply(columns[by], `[`, rows))
    n_ungrouped <- if (length(by) > 0) length(rows) - sum(lengths(groups$loc)) else 0
    if (n_ungrouped > 0) {
      tell("groups", sprintf("Left out for lack of a group: %s.", count_of(n_ungrouped, "row")))
    }
    memo <- if (length(by) > 0) rlang::env(emptyenv(), rows = rows)
    as_cohort <- function(key, own) {
      cell$outcome$group <- c(cell$outcome$group, as.list(key))
      cohort <- list(
        columns = columns,
        rows = rows[own],
        is_missing = is_missing[rows[own]],
        key = key,
        memo = memo,
        places = own
      )
      cell$cohort <- c(
        cohort,
        list(samples = cohort_samples(take_samples(samples, rows[own]), cell$outcome, cohort))
      )
      cell
    }
    if (length(by) > 0) {
      Map(as_cohort, vctrs::vec_chop(groups$key), groups$loc)
    } else {
      list(as_cohort(NULL, seq_along(rows)))
    }
  }
  rows <- rows_by_cell(cells, scorer_columns(cells[[1]], newdata), fail, known)
  cohorts <- unlist(
    Map(function(cell, rows) in_group(cell$outcome, of_cell(cell, rows)), cells, rows),
    FALSE
  )
  is_empty <- vapply(cohorts, function(cell) all(is.na(cell$cohort$samples$labels)), NA)
  if (all(is_empty)) {
    fail(
      "data",
      sprintf("No row of `newdata` is in a class of %s.", quote_name(cells[[1]]$outcome$name))
    )
  }
  if (any(is_empty)) {
    empty <- vapply(cohorts[is_empty], function(cell) describe_outcome(cell$outcome), "")
    tell("groups", sprintf("`newdata` has no case or control for %s.", list_some(empty)))
  }
  lapply(cohorts[!is_empty], c, list(n_tries = sum(!is_empty)))
}

# One table of the markers in `newdata` and of `y`: the outcome, or a data frame that has it and the
# design's columns.
with_outcome <- function(newdata, y, cells) {
  cell <- replace(cells[[1]], "j", list(unique(unlist(lapply(cells, `[[`, "j")))))
  columns <- scorer_columns(cell, newdata)
  if (
    !is.data.frame(y) && length(unique(vapply(cells, function(cell) cell$outcome$name, ""))) > 1
  ) {
    fail_argument("y", "a data frame with a column for each outcome", y)
  }
  n_rows <- NROW(columns[[1]])
  if (NROW(y) != n_rows) {
    fail(
      "data",
      sprintf("`y` has %s, but `newdata` has %s.", count_of(NROW(y), "row"), format_count(n_rows))
    )
  }
  check_same_samples(newdata, y)
  added <- if (is.data.frame(y)) as.list(y) else rlang::set_names(list(y), cell$outcome$name)
  like_newdata(
    c(columns[!names(columns) %in% names(added)], added),
    if (is.data.frame(y)) y else newdata
  )
}

# The new cohort's own design, by which its calls are counted.
cohort_samples <- function(samples, outcome, cohort) {
  if (length(cohort$rows) == 0) {
    return(samples)
  }
  samples <- with_new_design(samples, outcome, cohort, character())
  subject <- outcome$design$subject
  if (!is.null(subject)) {
    values <- new_column(subject$name, subject$recipe, cohort$columns)[cohort$rows]
    samples <- with_subjects(
      leave_out(samples, is_blank(values)),
      code_groups(values, "subjects")$codes
    )
  }
  if (is.null(samples$strata)) samples else with_strata(samples, samples$strata)
}

# Each group of the new data takes its own controls, and without any it is judged as it is.
cohort_batch <- function(cell, controls) {
  key <- cell$cohort$key
  if (length(key) > 0 && !is.null(controls)) {
    if (is.data.frame(controls) && all(names(key) %in% names(controls))) {
      is_same <- Map(
        function(x, own) class_text(plain_groups(x)) %in% class_text(own),
        controls[names(key)],
        key
      )
      controls <- controls[Reduce(`&`, is_same), , drop = FALSE]
      controls <- if (nrow(controls) > 0) controls
    } else if (is.null(cell$outcome$design$strata)) {
      fail(
        "argument",
        sprintf("`controls` needs %s, as `newdata` is grouped.", list_some(quote_name(names(key))))
      )
    }
  }
  new_batch(cell, cell$cohort$columns, cell$cohort$rows, controls)
}

in_cohort <- function(texts, key) {
  if (length(key) > 0) sprintf("%s (%s)", texts, describe_group(key)) else texts
}

# The performance of each rule on its scorer's cohort. In a stratum that the fit has not seen, and
# without controls, only the AUC of a whole marker can be known.
try_on_cohort <- function(rule, controls, settings) {
  cohort <- rule$scorer$cohort
  batch <- cohort_batch(rule$scorer, controls)
  check_not_judged(batch)
  if (cohort$samples$are_counts) {
    names <- rule$scorer$markers$name[rule$scorer$j]
    design <- cohort$samples[intersect(c("strata", "subjects"), names(cohort$samples))]
    check_missing_outcomes(
      batch$values,
      names,
      cohort$is_missing,
      rule$scorer$outcome$name,
      design,
      length(names) * rule$scorer$n_tries
    )
  }
  count <- function(calls) count_calls(list(new_test(rule, batch, calls)), cohort$samples, settings)
  calls <- tryCatch(classify(rule, batch), rocrange_error_unseen = identity)
  is_unseen <- inherits(calls, "error")
  if (is_unseen) {
    caution(
      "unseen",
      calls$message[1],
      c(calls$body, "Until then, figures that need a range or a cut-off are NA.")
    )
    is_blind <- rule$part != "all" | rescaled(rule$scorer$outcome)[["cutoff"]]
    values <- rep_len(batch$values, length(is_blind))
    plain <- new_rule(
      replace(rule$cutoff, is_blind, Inf),
      rule$lower,
      replace(rule$rule_out, is_blind, Inf)
    )
    plain$cutoff_high <- replace(rule$cutoff_high, is_blind, NA)
    plain$outside <- rule$outside
    calls <- cpp_classify(plain, values, values)
    found <- count(calls)
    of_auc <- c("auc", limit_names("auc"))
    found[is_blind, setdiff(names(found), c("n_pos", "n_neg", of_auc))] <- NA
    found[rule$part != "all" | (is_blind & has_two_cutoffs(rule)), of_auc] <- NA
  } else {
    found <- count(calls)
  }
  found$p.value <- replace(
    replication_p(rule, batch, calls, cohort$samples),
    is.na(found$auc) & (is.na(found$tp) | found$n_pos * found$n_neg == 0),
    NA
  )
  other_scale <- if (!is_unseen) on_other_scale(rule$scorer, batch, cohort$samples$labels)
  n_counted <- vapply(calls, function(own) sum(in_use(cohort$samples) & !is.na(own)), 0)
  found$n_dropped <- length(cohort$rows) - n_counted
  is_model <- !is.null(rule$scorer$markers$model)
  is_off <- rule$scorer$markers$name[rule$scorer$j] %in%
    other_scale |
    (is_model && length(other_scale) > 0)
  found$other_scale <- rep_len(is_off, nrow(found))
  structure(
    found,
    other_scale = in_cohort(quote_name(other_scale)[seq_along(other_scale)], cohort$key)
  )
}

# One-sided: whether the AUC is above one half, in each rule's own range and direction.
replication_p <- function(rule, batch, calls, samples) {
  test <- new_test(rule, batch, calls)
  in_range <- function(values, calls, part) {
    if (part == "all") values else replace(values, !calls %in% c("positive", "negative"), NA)
  }
  values <- Map(in_range, test$values, calls, rule$part)
  cpp_replication(list(values = values, lower = rule$lower %in% TRUE, samples = samples))
}

lacks_controls_note <- "In a stratum new to the fit, a range or a cut-off needs `controls`."

# A cut-off that is set on the very controls that judge it has its specificity by construction.
check_not_judged <- function(batch) {
  if (length(batch$controls$rows) < fewest_controls) {
    return(invisible())
  }
  shared <- intersect(names(batch$controls$columns), names(batch$columns))
  rows_of <- function(part) {
    do.call(paste, lapply(unname(Filter(is.atomic, part$columns[shared])), `[`, part$rows))
  }
  own <- rows_of(batch$controls)
  if (length(unique(own)) > length(own) / 2 && all(own %in% rows_of(batch))) {
    fail(
      "argument",
      "The rows of `controls` are in `newdata` too.",
      "Controls that set a cut-off cannot judge it: take them out of `newdata`."
    )
  }
}

# Two cut-offs put the samples in no other order than that of their calls.
new_test <- function(rule, batch, calls = classify(rule, batch)) {
  values <- rep_len(batch$values, length(calls))
  for (k in which(has_two_cutoffs(rule))) {
    values[[k]] <- replace(as.double(calls[[k]] %in% "positive"), is.na(values[[k]]), NA)
  }
  list(values = values, lower = rule$lower, calls = calls)
}

# A row for each rule, with its counts, and each measure with its `_low` and its `_high`.
count_calls <- function(tests, samples, settings) {
  if (!samples$are_counts && length(tests) > 1) {
    # The folds' intervals read a weight as a number of samples.
    samples$weights <- samples$weights / mean(samples$weights[in_use(samples)])
  }
  found <- cpp_assess(tests, samples, settings$n_folds, settings$prevalence, settings$conf_level)
  counts <- found$counts
  measures <- c(found$overall, found$measures, found[c("auc", "youden", "lr_unclassified")])
  sizes <- list(
    n_pos = counts$tp + counts$fn + counts$pos_unclassified,
    n_neg = counts$tn + counts$fp + counts$neg_unclassified
  )
  do.call(as_table, c(sizes, counts, estimate_columns(measures), limit_columns(measures)))
}

estimate_columns <- function(measures) lapply(measures, `[[`, "estimate")

# Named as in `ppv_low` and `ppv_high`.
limit_columns <- function(measures) {
  limits <- unlist(lapply(measures, `[`, c("conf.low", "conf.high")), recursive = FALSE)
  rlang::set_names(limits, sub(".conf.", "_", names(limits), fixed = TRUE))
}

limit_names <- function(measures) paste0(rep(measures, each = 2), c("_low", "_high"))

describe_validation <- function(settings) {
  if (isFALSE(settings$resampled)) {
    return("on new data")
  }
  if (!is.null(settings$left_out)) {
    return(sprintf("leaving out each %s in turn", quote_name(shorten(settings$left_out, 40))))
  }
  sprintf(
    "by %s-fold cross-validation (%s)",
    settings$n_folds,
    count_of(settings$n_repeats, "repeat")
  )
}
