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
    is_off <- is_off | differ(scorer$samples, samples$strata)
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

describe_other_scale <- function(names) {
  names <- unique(unlist(names))
  if (length(names) > 0) {
    c(
      sprintf(
        "The new samples are on another scale in %s, so the calls are not to be trusted.",
        list_some(quote_name(names))
      ),
      paste(
        "Convert the units, or give known controls from there as `controls`. For thousands of",
        "markers, replace the values by their ranks within each sample, in both cohorts."
      )
    )
  }
}

report_other_scale <- function(names) {
  text <- describe_other_scale(names)
  if (length(text) > 0) {
    caution("scale", text[1], text[2])
  }
}
