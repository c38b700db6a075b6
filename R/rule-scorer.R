# A scorer turns samples into the numbers that a rule cuts: a marker's values or a model's risks,
# and under strata or covariates their quantiles among comparable samples of the fit.
#
# It scores a batch, which has the `values` of its markers. One of the fit's own rows has their
# `samples`. One of new data has its `columns`, the `rows` of them, and any `controls`. A new
# sample's score depends on no other row.

# `reference` has the samples among which a "range" and a "cutoff" are quantiles.
new_scorer <- function(cell, j) {
  cell$j <- j
  cell$reference <- cell$reference %||% list(range = cell$samples, cutoff = cell$samples)
  cell
}

own_batch <- function(scorer) {
  if (is.null(scorer$markers$values)) {
    fail(
      "data",
      if (is.null(scorer$outcome)) {
        "This table is not one screen's, so it has no data."
      } else {
        "This screen was made with `keep_data = FALSE`."
      },
      "Give `newdata`. For rules that are quantiles, screen again."
    )
  }
  list(values = lapply(scorer$j, marker_values, markers = scorer$markers), samples = scorer$samples)
}

scorer_columns <- function(scorer, newdata) {
  new_columns(newdata, marker_specs(scorer$markers, scorer$j))
}

new_batch <- function(scorer, columns, rows = seq_len(NROW(columns[[1]])), controls = NULL) {
  specs <- marker_specs(scorer$markers, scorer$j)
  if (is.object(specs$model)) {
    return(model_batch(specs$model, columns, rows, controls))
  }
  values <- if (is.null(specs$model)) {
    read_new_markers(specs, columns)
  } else {
    list(model_risks(specs$model, columns))
  }
  batch <- list(
    values = if (length(rows) < length(values[[1]])) lapply(values, `[`, rows) else values,
    columns = columns,
    rows = rows,
    controls = if (!is.null(controls)) read_controls(scorer, controls, columns)
  )
  if (!is.null(controls) && is.null(batch$controls$strata)) {
    known <- lapply(own_batch(scorer)$values, `[`, scorer$samples$labels %in% FALSE)
    batch$values <- Map(like_known_controls, batch$values, batch$controls$values, known, specs$name)
  }
  batch
}

# Values on the fit's scale: each quantile of the new `controls` goes to that of the `known` ones,
# and beyond them the two scales are taken to differ by a factor. Their order stays as it is.
like_known_controls <- function(values, controls, known, name) {
  controls <- sort(controls[is.finite(controls)])
  known <- known[is.finite(known)]
  if (length(controls) < fewest_controls || controls[1] == max(controls)) {
    fail(
      "argument",
      sprintf("`controls` needs %s values of %s, not all alike.", fewest_controls, quote_name(name))
    )
  }
  from <- unique(controls)
  middles <- (findInterval(from, controls, left.open = TRUE) + findInterval(from, controls)) / 2
  to <- stats::quantile(known, middles / length(controls), names = FALSE, type = 5)
  # A floor, such as "not detected", stays one.
  has_floor <- controls[2] == controls[1] && sum(known == min(known)) > 1
  to[1] <- if (has_floor) min(known) else to[1]
  inside <- pmin(pmax(values, from[1]), max(from))
  slope <- max(stats::sd(known), 1e-12) / stats::sd(controls)
  stats::approx(from, to, inside)$y + slope * (values - inside + 1e-9 * (inside - from[1]))
}

# For a model that scores other scorers' batches.
model_batch <- function(model, columns, rows, controls) UseMethod("model_batch")

# Their `strata` are those of all groups, since one new run cannot have two references.
read_controls <- function(scorer, controls, judged) {
  outcome <- scorer$outcome
  if (!is.null(scorer$markers$model)) {
    fail("argument", "A glm() takes no `controls`.", "Convert its variables to the fit's units.")
  }
  if (length(dim(controls)) != 2) {
    fail_argument("controls", "a data frame with the markers and the strata", controls)
  }
  columns <- scorer_columns(scorer, controls)
  has_outcome <- all(
    (outcome$recipes[[outcome$name]]$columns %||% outcome$name) %in% names(columns)
  )
  if (has_outcome && any(read_new_classes(outcome, columns)$labels, na.rm = TRUE)) {
    fail("argument", "`controls` has rows of the positive class.", "Keep only its controls.")
  }
  rows <- which(in_new_group(outcome, columns))
  if (is.null(outcome$design$strata) || !any(rescaled(outcome))) {
    return(new_batch(scorer, columns, rows))
  }
  strata_of <- function(columns) {
    values <- new_column(outcome$design$strata$name, outcome$design$strata$recipe, columns)
    code_groups(values, "strata", character())$levels
  }
  strata <- intersect(strata_of(columns), strata_of(judged))
  if (length(strata) == 0) {
    fail(
      "argument",
      sprintf(
        "No row of `controls` has the %s of a row of `newdata`.",
        quote_name(outcome$design$strata$name)
      )
    )
  }
  # Controls that have the fit's column of weights count as its samples did.
  weights <- columns[names(columns) %in% outcome$design$weights]
  samples <- new_samples(logical(length(rows)))
  if (length(weights) > 0) {
    samples <- leave_out(samples, is.na(weights[[1]][rows]))
    type <- if (scorer$samples$are_counts) "counts" else "sampling"
    samples <- add_weights(samples, weights[[1]][rows], type, FALSE)
  }
  c(new_batch(scorer, columns, rows), list(strata = strata, known = samples))
}

# `samples` with the strata and covariates of a new batch. Strata that are not `known` come after
# those, and all their names are in the attribute `strata`.
with_new_design <- function(
  samples,
  outcome,
  batch,
  known = class_text(outcome$design$strata$levels)
) {
  design <- outcome$design
  if (isTRUE(attr(batch$columns, "is_bare"))) {
    fail(
      "argument",
      "`newdata` must be a data frame with the marker and the columns of the design."
    )
  }
  if (!is.null(design$covariates)) {
    table <- list2DF(
      lapply(pick_columns(design$covariates$columns, batch$columns), take_rows, batch$rows),
      length(batch$rows)
    )
    samples$covariates <- new_covariates(design$covariates, table)
    samples <- leave_out(samples, rowSums(is.na(samples$covariates)) > 0)
  }
  if (!is.null(design$strata)) {
    values <- new_column(design$strata$name, design$strata$recipe, batch$columns)[batch$rows]
    coded <- code_groups(values, "strata", known)
    samples <- structure(
      with_fields(leave_out(samples, is_blank(values)), strata = coded$codes),
      strata = coded$levels
    )
  }
  samples
}

# A batch's values on the scale of a "range" or a "cutoff".
score <- function(scorer, kind, batch, lower = FALSE) {
  if (!rescaled(scorer$outcome)[[kind]] || length(batch$values[[1]]) == 0) {
    return(batch$values)
  }
  design_of <- function(batch) {
    batch$samples %||%
      with_new_design(new_samples(logical(length(batch$rows))), scorer$outcome, batch)
  }
  lower <- rep_len(lower, length(batch$values))
  locked <- function(batch) {
    reference <- scorer$reference[[kind]]
    cpp_scores(own_batch(scorer)$values, reference, kind, lower, batch$values, design_of(batch))
  }
  # The cohorts of one validation are scored together, or each would sort the fit's samples again.
  memo <- if (is.null(batch$controls) || !is.null(batch$controls$strata)) scorer$cohort$memo
  key <- rlang::hash(list(kind, lower, scorer$j, is.null(batch$samples)))
  if (!is.null(batch$samples)) {
    return(if (is.null(memo)) locked(batch) else (memo[[key]] <- memo[[key]] %||% locked(batch)))
  }
  scores <- if (is.null(memo)) {
    locked(batch)
  } else {
    memo[[key]] <- memo[[key]] %||% locked(new_batch(scorer, batch$columns, memo$rows))
    lapply(memo[[key]], `[`, scorer$cohort$places)
  }
  samples <- design_of(batch)
  if (is.null(attr(samples, "strata"))) {
    scores
  } else {
    with_new_strata(scores, scorer, kind, batch, samples)
  }
}

fewest_controls <- 5

# In a stratum that has given controls, a cut-off is a quantile among those. A range, which was
# found among all samples, moves to where it lay among the fit's own controls.
with_new_strata <- function(scores, scorer, kind, batch, samples) {
  strata <- scorer$outcome$design$strata
  names <- attr(samples, "strata")
  controls <- batch$controls
  known <- if (length(controls$rows) > 0) {
    with_new_design(controls$known, scorer$outcome, controls, names)
  }
  weights <- known$weights %||% rep(1, length(known$labels))
  count <- function(is_kept) {
    copies <- (if (isFALSE(known$are_counts)) sign(weights) else weights) * in_use(known) * is_kept
    as.vector(tapply(copies, factor(known$strata, seq_along(names) - 1), sum, default = 0))
  }
  is_given <- names %in% controls$strata
  n_controls <- Reduce(pmin, lapply(controls$values, function(x) count(!is.na(x))), count(TRUE))
  needed <- unique(samples$strata[in_use(samples)]) + 1L
  lacking <- needed[
    (needed > length(strata$levels) | is_given[needed]) & n_controls[needed] < fewest_controls
  ]
  if (length(lacking) > 0) {
    cause <- if (any(is_given[lacking])) {
      "`controls` has too few values from %s of %s."
    } else {
      "The fit has not seen %s of %s, and its rules are quantiles within each stratum."
    }
    fail(
      "unseen",
      sprintf(cause, list_some(quote_text(names[lacking])), quote_name(strata$name)),
      sprintf(
        "Give %s or more known controls from there as `controls`, apart from the samples judged.",
        fewest_controls
      )
    )
  }
  if (is.null(known)) {
    return(scores)
  }
  # As cases without weight, the new samples are scored but move nothing.
  is_new <- rep(c(FALSE, TRUE), lengths(list(known$labels, samples$labels)))
  joined <- new_samples(
    replace(is_new, !c(in_use(known), in_use(samples)), NA),
    weights = c(weights, double(sum(is_new))),
    are_counts = known$are_counts,
    strata = c(known$strata, samples$strata),
    covariates = rbind(known$covariates, samples$covariates)
  )
  own <- lapply(
    own_scores(Map(c, controls$values, batch$values), joined, "new controls"),
    `[`,
    is_new
  )
  if (kind == "range") {
    training <- own_batch(scorer)
    as_range <- function(own, from, to) {
      is_both <- !is.na(from + to)
      stats::approx(
        c(-1, sort(from[is_both])),
        sort(to[is_both])[c(1, seq_len(sum(is_both)))],
        own,
        rule = 2,
        ties = list("ordered", mean)
      )$y
    }
    own <- Map(
      as_range,
      own,
      own_scores(training$values, training$samples, "new controls"),
      score(scorer, kind, training)
    )
  }
  # The fit's own lowest tie has the score 0, in a new stratum too.
  floors <- lapply(own_batch(scorer)$values, function(x) min(x, Inf, na.rm = TRUE))
  either <- function(locked, own, values, floor) {
    ifelse(is_given[samples$strata + 1L] & !(values == floor & locked %in% 0), own, locked)
  }
  Map(either, scores, own, batch$values, floors)
}

own_scores <- function(values, samples, reference) {
  cpp_scores(values, samples, reference, logical(length(values)), values, samples)
}
