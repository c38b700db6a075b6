# New samples that are measured on another scale than the fit's.

# The names of the scorer's markers, or of a model's variables, that plainly are. `labels` are the
# batch's classes, if they are known.
on_other_scale <- function(scorer, batch, labels = NULL) {
  model <- scorer$markers$model
  if (!is.null(model$inputs)) {
    return(on_other_scale(model$inputs, batch$inputs, labels))
  }
  if (!is.null(model)) {
    return(variables_on_other_scale(model, batch))
  }
  if (is.null(scorer$markers$values)) {
    return(beyond_known_values(scorer, batch))
  }
  is_first <- !duplicated(scorer$j)
  scorer$j <- scorer$j[is_first]
  batch$values <- batch$values[is_first]
  batch$controls$values <- batch$controls$values[is_first]

  on_scale <- function(batch) {
    if (rescaled(scorer$outcome)[["cutoff"]]) score(scorer, "cutoff", batch) else batch$values
  }
  known <- on_scale(own_batch(scorer))
  new <- on_scale(batch)
  differ <- function(samples, strata) {
    cpp_other_scale(known, samples, new, strata, labels %in% FALSE)
  }
  pooled <- with_fields(scorer$samples, strata = NULL, stratum_kinds = NULL)
  is_off <- differ(pooled, integer(length(batch$rows)))
  # Each stratum can be a run of its own.
  if (rescaled(scorer$outcome)[["cutoff"]] && !is.null(scorer$samples$strata)) {
    samples <- with_new_design(new_samples(logical(length(batch$rows))), scorer$outcome, batch)
    # Above a floor, the quantiles depend on how often that stratum detects the marker.
    has_floor <- vapply(known, function(values) sum(values %in% 0) > 1, TRUE)
    is_off <- (is_off & !has_floor) | differ(scorer$samples, samples$strata)
  }
  scorer$markers$name[scorer$j][is_off]
}

# Samples of low and of high risk stand in for the classes.
variables_on_other_scale <- function(model, batch) {
  recipes <- Filter(function(recipe) length(recipe$columns) == 1, model$spec$recipes)
  known <- Filter(is_plain_number, model$frame[intersect(names(recipes), names(model$frame))])
  new_values <- function(name) {
    as.double(compute_term(name, recipes[[name]], batch$columns))[batch$rows]
  }
  differs <- cpp_other_scale(
    lapply(known, as.double),
    new_samples(model$fitted > stats::median(model$fitted, na.rm = TRUE)),
    lapply(names(known), new_values),
    integer(length(batch$rows)),
    logical()
  )
  as.character(names(known)[differs])
}

# A screen that kept no data knows only that its samples lay on both sides of each cut-off.
beyond_known_values <- function(scorer, batch) {
  is_beyond <- function(values, cutoff) {
    sum(!is.na(values)) >= 20 && length(unique(stats::na.omit(values >= cutoff))) == 1
  }
  cutoffs <- rep(
    scorer$rules$unrestricted$cutoff,
    each = length(scorer$j) / length(scorer$rules$restrict)
  )
  unique(scorer$markers$name[scorer$j][mapply(is_beyond, batch$values, cutoffs)])
}

# `names` are quoted.
describe_other_scale <- function(names, takes_controls = TRUE) {
  names <- unique(unlist(names))
  if (length(names) > 0) {
    c(
      sprintf(
        "The new samples are on another scale in %s, so the calls are not to be trusted.%s",
        list_some(names),
        if (length(names) > 1) " Other markers may be too." else ""
      ),
      paste0(
        "Convert the units",
        if (takes_controls) ", or give known controls from there as `controls`",
        ". For thousands of markers, replace the values by their ranks within each sample, in both",
        " cohorts."
      )
    )
  }
}

report_other_scale <- function(names, takes_controls = TRUE) {
  text <- describe_other_scale(names, takes_controls)
  if (length(text) > 0) {
    caution("scale", text[1], text[2])
  }
}

is_glm <- function(cell) !is.null(cell$markers$model$risk_of)

# For cohorts that are left out in turn. `values` are named, and `held_out` has each cohort's rows.
report_cohort_scales <- function(values, samples, held_out, cohorts, codes) {
  pooled <- with_fields(samples, strata = NULL, stratum_kinds = NULL, folds = NULL, repeats = NULL)
  of_cohort <- function(rows) {
    own <- lapply(values, `[`, rows)
    is_control <- samples$labels[rows] %in% FALSE
    differs <- cpp_other_scale(
      values,
      leave_out(pooled, rows),
      own,
      integer(length(rows)),
      is_control
    )
    key <- rlang::set_names(list(cohorts$levels[codes[rows[1]]]), cohorts$name)
    sprintf("%s (%s)", quote_name(names(values))[differs], describe_group(key))
  }
  found <- unlist(lapply(held_out, of_cohort))
  if (length(values) > 0 && length(found) > 0) {
    caution(
      "scale",
      sprintf(
        "A cohort that is left out is on another scale than the rest in %s.",
        list_some(found)
      ),
      "Convert the units, or give the cohorts as `strata` too."
    )
  }
}
