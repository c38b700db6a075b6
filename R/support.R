# Which analysis supports which design. The refusals, the help and the tests of the laws all read
# these tables.

# holds(cells) says whether a fit's cells have the design. `argument` is how a call asks for it.
new_design <- function(label, holds, argument = NULL, kind = "design") {
  list(label = label, holds = holds, argument = argument, kind = kind)
}

# For a design that one cell has by itself.
in_a_cell <- function(test) {
  function(cells) any(vapply(cells, function(cell) isTRUE(test(cell$samples, cell)), NA))
}

has_field <- function(name) in_a_cell(function(samples, cell) length(samples[[name]]) > 0)

# A subject or a matched set is in two cells.
shares_units <- function(cells) {
  units <- lapply(cells, function(cell) {
    design <- cell$outcome$design
    used <- in_use(cell$samples)
    c(
      sprintf("subject %d", unique(design$subject$codes[used])),
      sprintf(
        "set %s",
        design$strata$levels[unique(cell$samples$strata[used & in_matched_set(cell$samples)]) + 1]
      )
    )
  })
  !is.null(cells[[1]]$outcome$design$by) && anyDuplicated(unlist(units)) > 0
}

# Among n controls a curve moves in steps of 1 / (n + 1). A partial area must span two.
is_too_coarse <- function(samples, cell) {
  scope <- cell$scope %||% area_scope(fpr = c(0, 0.2))
  width <- min(0.2, diff(scope$fpr), diff(scope$tpr))
  length(c(samples$strata, samples$folds)) > 0 && cpp_extra_step(samples, scope) > width / 2
}

designs <- list(
  counts = new_design(
    "weights that are counts",
    in_a_cell(function(samples, cell) !is.null(samples$weights) && samples$are_counts),
    "weights"
  ),
  sampling = new_design(
    "sampling weights",
    in_a_cell(function(samples, cell) !samples$are_counts),
    "weight_type"
  ),
  strata = new_design("`strata`", has_field("strata"), "strata"),
  sets = new_design(
    "matched sets",
    in_a_cell(function(samples, cell) cell$outcome$design$strata$are_sets)
  ),
  covariates = new_design("`covariates`", has_field("covariates"), "covariates"),
  subject = new_design("`subject`", has_field("subjects"), "subject"),
  crossed = new_design(
    "subjects that are in several strata",
    in_a_cell(function(samples, cell) has_crossed_subjects(samples))
  ),
  mixed = new_design(
    "subjects with one class and subjects with both",
    in_a_cell(function(samples, cell) {
      !is.null(samples$subjects) &&
        length(unique(n_within(samples$subjects, samples$labels, !is.na(samples$labels)))) > 1
    })
  ),
  censoring = new_design("a `Surv()` outcome", has_field("times"), c("horizon", "censoring")),
  verification = new_design("a test-result-dependent sample", has_field("regions"), "tds_fit"),
  model = new_design(
    "a model",
    in_a_cell(function(samples, cell) !is.null(cell$markers$model)),
    c("model", "glm"),
    kind = "model"
  ),
  folds = new_design("held-out predictions", has_field("folds"), c("folds", "repeats")),
  coarse = new_design("small strata or folds", in_a_cell(is_too_coarse)),
  groups = new_design("groups", has_groups, "by"),
  several = new_design("rules of several groups or horizons", function(cells) length(cells) > 1),
  classes = new_design(
    "`by` the outcome",
    in_a_cell(function(samples, cell) is_against_rest(cell$outcome))
  ),
  shared = new_design("subjects or matched sets that are in several groups", shares_units),
  overlapping = new_design("several horizons, classes or cohorts", function(cells) {
    rows <- lapply(cells, `[[`, "rows")
    length(cells) > 1 && (any(lengths(rows) == 0) || anyDuplicated(unlist(rows)) > 0)
  })
)

analyses <- c(
  any = "Any analysis",
  restricted = "A restricted analysis",
  panel = "A panel",
  model = "A model",
  bootstrap = "A bootstrap",
  comparison = "A comparison of fits",
  between = "A test between groups",
  partial = "A partial area",
  precision = "Precision",
  prediction = "A prediction",
  transform = "`rroc_transform()`",
  pilot = "A pilot for `roc_size()` or `rroc_power()`",
  tds_fit = "`tds_fit()`",
  tds_plan = "A population for `tds_plan()`"
)

# The analysis is refused under any of the designs, or only if it also has the design `along`.
refusal <- function(analysis, designs, reason, cure, along = NULL) {
  list(analysis = analysis, designs = designs, reason = reason, cure = cure, along = along)
}

refusals <- list(
  refusal(
    "any",
    "covariates",
    "the sets are too small to estimate the covariates' effect in.",
    "Use the sets alone, or give what they were matched on as covariates too.",
    along = "sets"
  ),
  refusal(
    "any",
    "censoring",
    "the sets are too small to estimate the censoring in.",
    "Give what the sets were matched on as `covariates` instead.",
    along = "sets"
  ),
  refusal(
    "any",
    "crossed",
    "the sets are not independent.",
    "Keep each subject in one set, or give only the subjects.",
    along = "sets"
  ),
  refusal(
    "restricted",
    "crossed",
    "no permutation keeps both whole.",
    "Give the strata as `covariates`, or use roc_fit()."
  ),
  refusal(
    "restricted",
    "mixed",
    "no permutation is valid for both kinds.",
    "To compare within subjects alone, give them as `strata`. roc_fit() takes the mixture."
  ),
  refusal(
    "restricted",
    c("counts", "sampling"),
    "its permutations take each row as one sample.",
    "Repeat each row by its count, or for a sample drawn by a marker give its tds_fit()."
  ),
  refusal(
    "restricted",
    c("model", "folds"),
    "its permutations would not fit the model again.",
    "Use roc_fit() or rroc_panel(). To leave out each cohort, give `folds` to rroc_validate()."
  ),
  refusal(
    "panel",
    "counts",
    "its folds take each row as one sample.",
    "Repeat each row by its count."
  ),
  refusal(
    "panel",
    c("model", "verification"),
    "it is made from a table of markers.",
    "Give the table, with any sampling probabilities' inverses as `weights`."
  ),
  refusal(
    "model",
    c("strata", "covariates", "censoring", "groups"),
    "the model brings its own data.",
    "Put them in the model, or give its held-out predictions with `folds`."
  ),
  refusal(
    "bootstrap",
    c("model", "folds"),
    "it would not allow for fitting the model.",
    "The fit has a cross-validated interval and band already, and roc_validate() judges a cut-off."
  ),
  refusal(
    "comparison",
    "model",
    "two models need the same folds.",
    "Give two results of glm(). For a marker alone, fit glm(outcome ~ marker, binomial, data)."
  ),
  refusal(
    "between",
    "classes",
    "the classes' curves share all their samples.",
    "Compare markers within each class, with `between = \"markers\"`."
  ),
  refusal(
    "between",
    "shared",
    "the groups are not independent.",
    "Keep each in one group, or make each group's values a marker of its own."
  ),
  refusal(
    "partial",
    "coarse",
    "each needs about 10 samples of a class, and more for a narrow range or a two-way area.",
    "Use the full AUC or a wider range. To pool matched sets, give them as `subject`."
  ),
  refusal(
    "precision",
    c("strata", "covariates"),
    "adjusting changes the share of cases, on which precision depends.",
    "Fit without them, or within the groups of `by`."
  ),
  refusal(
    "prediction",
    "overlapping",
    "a sample would have several rules, so no single prediction.",
    "Fit one horizon, class or cohort alone."
  ),
  refusal(
    "transform",
    "several",
    "a column would have several ranges.",
    "Keep the screen's rows of one."
  ),
  refusal(
    "pilot",
    c(
      "model",
      "folds",
      "groups",
      "sampling",
      "strata",
      "covariates",
      "subject",
      "censoring",
      "verification"
    ),
    "the plan is for independent samples.",
    "Give the effect that you expect instead."
  ),
  refusal(
    "tds_fit",
    c("groups", "counts", "sampling", "strata", "subject", "censoring", "folds"),
    "its only design is the regions of one sample.",
    "Fit each group's rows alone, or give the sampling probabilities to roc_fit() as `weights`."
  ),
  refusal(
    "tds_plan",
    c("model", "folds", "groups", "strata", "covariates"),
    "it draws people from one population, by one marker.",
    "Fit the marker without them."
  )
)

describe_refused <- function(refused, design = refused$designs) {
  labels <- vapply(designs[design], `[[`, "", "label")
  subject <- if (is.null(refused$along)) {
    analyses[[refused$analysis]]
  } else {
    designs[[refused$along]]$label
  }
  c(sub("^([a-z])", "\\U\\1", subject, perl = TRUE), list_some(labels, Inf, "or"))
}

# The first refusal of the analysis for a design of which has(design) is TRUE, or NULL.
find_refusal <- function(analysis, has) {
  for (refused in refusals) {
    if (refused$analysis == analysis && (is.null(refused$along) || has(designs[[refused$along]]))) {
      design <- Position(has, designs[refused$designs])
      if (!is.na(design)) {
        return(c(refused, list(found = refused$designs[design])))
      }
    }
  }
}

refuse <- function(refused) {
  if (!is.null(refused)) {
    both <- describe_refused(refused, refused$found)
    cause <- sprintf("%s and %s cannot be combined: %s", both[1], both[2], refused$reason)
    fail(designs[[refused$found]]$kind, cause, refused$cure)
  }
}

refusal_of <- function(analysis, cells) find_refusal(analysis, function(design) design$holds(cells))

check_supported <- function(analysis, cells) refuse(refusal_of(analysis, cells))

check_scope <- function(scope, cells) {
  if (!is_whole_square(scope)) {
    check_supported("partial", lapply(cells, c, list(scope = scope)))
  }
}

# For the names of arguments that an analysis does not have.
check_design_arguments <- function(analysis, names) {
  refuse(find_refusal(analysis, function(design) any(design$argument %in% names)))
}

# For roxygen2.
document_refusals <- function() {
  row <- function(refused) {
    both <- describe_refused(refused)
    sprintf("* **%s** with %s: %s %s", both[1], both[2], refused$reason, refused$cure)
  }
  c(
    "@section What cannot be combined:",
    "Every analysis follows every design, and designs combine, except for these. They are errors.",
    "",

    vapply(refusals, row, "")
  )
}
