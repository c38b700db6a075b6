# The design of new data, and their markers on the scales that the fit's design made.

new_design_column <- function(name, recipe, newdata) {
  find_new(name, if (!is.null(recipe)) rlang::set_names(list(recipe), name), new_columns(newdata))[[
    1
  ]]
}

# Which rows of `newdata` are in the outcome's group.
in_new_group <- function(outcome, newdata) {
  is_same <- lapply(names(outcome$design$by), function(name) {
    values <- plain_groups(new_design_column(name, outcome$design$by[[name]], newdata))
    class_text(values) %in% class_text(outcome$group[[name]])
  })
  Reduce(`&`, is_same, TRUE)
}

# `samples` with the strata and covariates of `newdata`. Strata that the fit has not seen come after
# its own, and their names are in the attribute `unseen`.
with_new_design <- function(samples, outcome, newdata) {
  design <- outcome$design
  if (length(dim(newdata)) != 2) {
    fail_argument("newdata", "a data frame with the marker and the columns of the design", newdata)
  }
  if (!is.null(design$covariates)) {
    samples$covariates <- new_covariates(design$covariates, list2DF(new_columns(newdata)))
    samples <- leave_out(samples, rowSums(is.na(samples$covariates)) > 0)
  }
  if (!is.null(design$strata)) {
    values <- new_design_column(design$strata$name, design$strata$recipe, newdata)
    samples <- leave_out(samples, is_blank(values))
    seen <- class_text(design$strata$levels)
    text <- class_text(plain_groups(values))
    unseen <- setdiff(text[in_use(samples)], seen)
    check_spelled_alike(c(seen, unseen), "strata")
    samples$strata <- group_codes(text, c(seen, unseen))
    samples$strata_kind <- match(design$strata$kind, strata_kinds) - 1L
    attr(samples, "unseen") <- unseen
  }
  samples
}

# The samples of `newdata`, by the classes, the group and the design of the fit's `outcome`.
read_new_samples <- function(outcome, newdata, is_weighted = FALSE) {
  if (length(dim(newdata)) != 2) {
    fail_argument("newdata", "a data frame with the markers and the outcome", newdata)
  }
  if (!is_weighted) {
    check_not_sampled(newdata)
  }
  samples <- if (is.null(outcome$horizon)) {
    new_samples(read_new_labels(outcome, newdata))
  } else {
    values <- new_design_column(outcome$name, outcome$recipes[[outcome$name]], newdata)
    samples_at(as_follow_up(values, outcome$name, outcome$event), outcome$horizon)
  }
  samples <- with_new_design(leave_out(samples, !in_new_group(outcome, newdata)), outcome, newdata)
  subject <- outcome$design$subject
  if (!is.null(subject)) {
    values <- new_design_column(subject$name, subject$recipe, newdata)
    samples <- leave_out(samples, is_blank(values))
    samples$subjects <- group_codes(values, group_levels(values, "subjects"))
  }
  samples
}

check_has_classes <- function(samples, outcome) {
  if (all(is.na(samples$labels))) {
    fail("data", sprintf("No row of `newdata` is in a class of %s.", quote_name(outcome$name)))
  }
}

# The samples to give scores to, if their classes are not known: those of `newdata`, or the fit's.
samples_to_score <- function(outcome, samples, newdata) {
  if (is.null(newdata)) {
    return(samples)
  }
  samples <- new_samples(logical(NROW(new_columns(newdata)[[1]])))
  samples <- with_new_design(leave_out(samples, !in_new_group(outcome, newdata)), outcome, newdata)
  unseen <- attr(samples, "unseen")
  if (length(unseen) > 0) {
    fail(
      "strata",
      sprintf(
        "The fit has not seen %s of %s, so it has no cut-off in the marker's units there.",
        list_some(quote_text(unseen)),
        quote_name(outcome$design$strata$name)
      ),
      paste(
        "A new stratum needs its own reference: fit again with some",
        "of its cases and controls included."
      )
    )
  }
  samples
}

# A list of `new_values` as quantiles among the fit's `samples`, or their controls if `kind` is
# "cutoff". Strata that the fit has not seen are referred to their own samples.
design_scores <- function(
  values,
  samples,
  kind,
  lower = FALSE,
  new_values = values,
  scored = samples
) {
  among <- function(values, samples) {
    cpp_scores(
      values,
      samples,
      kind == "cutoff",
      rep_len(lower, length(values)),
      new_values,
      scored
    )
  }
  scores <- among(values, samples)
  n_unseen <- length(attr(scored, "unseen"))
  if (n_unseen == 0) {
    return(scores)
  }
  is_unseen <- scored$strata > max(scored$strata) - n_unseen
  Map(
    function(locked, own) replace(locked, is_unseen, own[is_unseen]),
    scores,
    among(new_values, scored)
  )
}

# A row for each stratum, with its class sizes and its own AUC.
strata_table <- function(outcome, values, samples, lower) {
  levels <- outcome$design$strata$levels
  if (is.null(levels)) {
    fail("argument", "This fit has no `strata`.")
  }
  used <- which(in_use(samples) & !is.na(values))
  rows <- split(used, factor(samples$strata[used], seq_along(levels) - 1L))
  n_of <- function(class) {
    vapply(rows, function(i) sum(samples$labels[i] %in% class), 0L, USE.NAMES = FALSE)
  }
  area_of <- function(i) {
    part <- with_fields(take_samples(samples, i), strata = NULL, strata_kind = 0L, subjects = NULL)
    data <- list(values = list(values[i]), lower = lower, samples = part)
    cpp_roc_areas(data, list(fpr = 0:1, tpr = 0:1, scale = "raw"), quiet_runner(1))$area
  }
  as_table(
    stratum = levels,
    n_pos = n_of(TRUE),
    n_neg = n_of(FALSE),
    auc = unname(vapply(rows, area_of, 0))
  )
}

# A threshold or a cut-off (by `kind`) in the numbers of `values`, for each stratum.
in_each_stratum <- function(cut, kind, outcome, values, samples, lower = FALSE) {
  cpp_threshold_by_stratum(
    values,
    samples,
    kind == "cutoff",
    lower,
    cut,
    length(outcome$design$strata$levels)
  )
}
