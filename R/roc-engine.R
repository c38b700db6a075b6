# The one road from checked input to the core's classical analysis.

roc_most_resampled <- 5e7

# In the order of the core's Alternative.
alternatives <- c("two.sided", "greater", "less")

# What every classical binding takes.
roc_data <- function(markers, outcome, direction) {
  list(
    values = markers$values,
    lower = marker_directions(direction, markers$name) == "lower",
    samples = outcome$samples
  )
}

roc_subset <- function(data, j) {
  data$values <- lapply(j, marker_values, markers = data)
  data$lower <- data$lower[j]
  data
}

n_values <- function(data) as.double(length(data$samples$labels)) * length(data$lower)

as_count <- function(n) if (all(n <= .Machine$integer.max)) as.integer(n) else n

# For each marker. With weights, the core's class sizes are not numbers of rows.
count_dropped_rows <- function(outcome, found, data) {
  if (is.null(data$samples$weights)) {
    return(count_dropped(outcome, found$n_pos, found$n_neg))
  }
  n_missing <- function(j) sum(is.na(marker_values(data, j)) & !is.na(data$samples$labels))
  outcome$n_missing + vapply(seq_along(data$lower), n_missing, 0)
}

roc_region <- function(fpr = c(0, 1), tpr = c(0, 1), scale = "raw") {
  region <- list(
    fpr = check_rate_range(fpr),
    tpr = check_rate_range(tpr),
    scale = check_choice(scale, c("raw", "rectangle", "mcclish"))
  )
  if (scale == "mcclish" && region$tpr[2] <= region$fpr[1]) {
    fail(
      "argument",
      "This rectangle lies wholly under the diagonal, where McClish's scale is undefined.",
      "Use `scale = \"rectangle\"`."
    )
  }
  region
}

is_whole_square <- function(region) all(c(region$fpr, region$tpr) == c(0, 1))

describe_region <- function(region) {
  if (is_whole_square(region)) {
    return("AUC")
  }
  limits <- function(rate, range) {
    if (any(range != 0:1)) sprintf("%s %g to %g", rate, range[1], range[2])
  }
  sprintf(
    "%s partial AUC, %s",
    c(raw = "raw", rectangle = "rectangle-scaled", mcclish = "McClish-standardised")[[
      region$scale
    ]],
    toString(c(limits("FPR", region$fpr), limits("TPR", region$tpr)))
  )
}

boot_plan <- function(n_boot, data, stratified = TRUE) {
  n_boot <- check_count(n_boot, 20, 1e6)
  n_samples <- if (data$samples$are_counts) {
    sum(data$samples$weights %||% length(data$samples$labels))
  } else {
    length(data$samples$labels)
  }
  if (n_samples > roc_most_resampled) {
    fail_limit("A bootstrap", roc_most_resampled, n_samples, "samples")
  }
  list(n_boot = n_boot, seed = draw_seed(), stratified = check_flag(stratified))
}

check_roc_fit <- function(fit) {
  if (!inherits(fit, c("roc_fit", "tds_fit"))) {
    fail_argument("fit", "a fit from roc_fit() or tds_fit()", fit)
  }
  as_roc_fit(read_saved(fit))
}

# Other families' fits can stand in for a classical one. Given a `partner` of the same samples, the
# result has both their markers.
as_roc_fit <- function(x, partner = NULL) UseMethod("as_roc_fit")

#' @export
as_roc_fit.roc_fit <- function(x, partner = NULL) x

# A fit has settled its data, so arguments about data would be ignored.
check_only_fit <- function(call) {
  about_data <- c(
    "data",
    "assay",
    "positive",
    "negative",
    "direction",
    "na_rm",
    "weights",
    "weight_type",
    "strata",
    "covariates",
    "subject",
    "horizon",
    "by"
  )
  given <- intersect(names(call), about_data)
  if (length(given) > 0) {
    fail("argument", sprintf("Give %s to roc_fit(), not with a fit.", list_some(quote_name(given))))
  }
}

# The numbers of the fit's analysed markers, or of those named.
fit_markers <- function(fit, marker = NULL) {
  analysed <- which(!is.na(fit$result$auc))
  if (is.null(marker)) {
    return(analysed)
  }
  names <- fit$result$marker
  chosen <- analysed[match(marker, if (is.numeric(marker)) analysed else names[analysed])]
  if (length(chosen) == 0 || anyNA(chosen)) {
    wanted <- sprintf("among the analysed markers (%s)", list_some(quote_name(names[analysed])))
    fail_argument("marker", wanted, marker)
  }
  if (!is.numeric(marker)) {
    check_one_marker_each(marker, names)
  }
  chosen
}

check_one_marker_each <- function(wanted, names) {
  shared <- intersect(wanted, names[duplicated(names)])
  if (length(shared) > 0) {
    fail(
      "marker",
      sprintf(
        "Markers %s are all named %s.",
        list_some(which(names == shared[1])),
        quote_name(shared[1])
      ),
      "Give each its own name, or choose one by its number in `marker`."
    )
  }
}

fit_level <- function(fit, conf_level = NULL) {
  check_share(conf_level %||% fits_of(fit)[[1]]$settings$conf_level, "conf_level")
}

# Cut-offs and comparisons take a marker in its stated direction, which may be the wrong one.
note_reversed <- function(names, aucs) {
  note_markers(
    tell,
    "direction",
    names,
    aucs < 0.5,
    "the AUC is below 0.5, so it runs the other way and its cut-offs are poor.",
    "If the other direction is the expected one, set `direction` in roc_fit()."
  )
}

# The markers that separate the classes best, in either direction, come first.
strongest_first <- function(aucs) order(-abs(aucs - 0.5))

one_fit_marker <- function(fit, marker) {
  chosen <- fit_markers(fit, marker)
  if (length(chosen) > 1) {
    fail(
      "marker",
      sprintf("Expected one marker, not %s.", format_count(length(chosen))),
      sprintf("Choose one, as in `marker = %s`.", quote_text(fit$result$marker[chosen[1]]))
    )
  }
  chosen
}

# Marker `j` on the scale of its cut-offs: that `scale`, and its values there.
cutoff_scale <- function(fit, j) if (!rescaled(fit$outcome)[["cutoff"]]) fit$markers$scale[[j]]

cutoff_values <- function(fit, j, newdata = NULL) {
  values <- list(marker_values(fit$data, j))
  given <- if (is.null(newdata)) values else list(new_values(fit, j, newdata))
  if (!rescaled(fit$outcome)[["cutoff"]]) {
    return(given[[1]])
  }
  scored <- samples_to_score(fit$outcome, fit$data$samples, newdata)
  design_scores(values, fit$data$samples, "cutoff", fit$data$lower[j], given, scored)[[1]]
}

new_values <- function(fit, j, newdata) {
  if (is_model_fit(fit)) {
    return(model_probabilities(fit$model, newdata))
  }
  read_new_markers(marker_specs(fit$markers, j), newdata)[[1]]
}

# Whether the counts at a cut-off are numbers of samples.
are_counted <- function(fit) {
  samples <- fit$data$samples
  (samples$are_counts || is_model_fit(fit)) && is.null(samples$regions) && is.null(samples$times)
}

is_model_fit <- function(fit) !is.null(fit[["model"]])

model_probabilities <- function(model, newdata) {
  if (!is.data.frame(newdata)) {
    fail_argument("newdata", "a data frame with the model's predictors", newdata)
  }
  tryCatch(
    unname(stats::predict(model, newdata, type = "response")),
    error = function(e) {
      fail("newdata", paste("The model cannot predict for `newdata`:", conditionMessage(e)))
    }
  )
}

# The curves whose mean is the fit's: its own, or for a model those of its folds.
curve_parts <- function(fit, j) {
  if (!is_model_fit(fit)) {
    return(list(roc_subset(fit$data, j)))
  }
  lapply(fit$held_out, function(rows) {
    samples <- with_fields(take_samples(fit$data$samples, rows), subjects = NULL)
    list(values = list(fit$data$values[[1]][rows]), lower = FALSE, samples = samples)
  })
}

marker_area <- function(fit, j, region) {
  area_of <- function(data) cpp_roc_areas(data, region, quiet_runner(1))$area
  mean(vapply(curve_parts(fit, j), area_of, 0), na.rm = TRUE)
}

encode_cutoffs <- function(cutoffs, fit, j) {
  cutoffs <- encode_thresholds(cutoffs, cutoff_scale(fit, j), fit$data$lower[j])
  if (rescaled(fit$outcome)[["cutoff"]] && any(is.finite(cutoffs) & (cutoffs < 0 | cutoffs > 1))) {
    fail(
      "argument",
      "Under this design `threshold` must be from 0 to 1.",
      describe_quantiles(fit$outcome, "cutoff")
    )
  }
  cutoffs
}

report_cutoffs <- function(cutoffs, fit, j) {
  report_thresholds(cutoffs, cutoff_scale(fit, j), fit$data$lower[j])
}

# Says one thing about the markers for which `applies` is TRUE.
note_markers <- function(signal, kind, names, applies, text, cure = NULL) {
  if (any(applies, na.rm = TRUE)) {
    signal(kind, paste0(list_some(quote_name(names[which(applies)])), ": ", text), cure)
  }
}

describe_directions <- function(fit) {
  if (length(unique(fit$data$lower)) == 1) {
    describe_direction(if (fit$data$lower[1]) "lower" else "higher")
  }
}

roc_notes <- c(
  constant = constant_note,
  too_few = "There is no interval: each class needs 2 samples, from different subjects.",
  no_variance = "The estimated variance is zero, so there is no real interval."
)
