# What prediction and validation need of a fit, or of some rows of a screen, for one outcome.
#
# A model has the `outcome`, the chosen markers' specs and `rules`, their numbers `j` among all the
# markers analysed, and the training `data`: the `values` of all markers, and the `samples`. The
# rules are those that the rows show; `found` has them as the search left them.

# A model for each outcome and group that `x` has rows for.
rroc_models <- function(x, n_best = Inf) {
  x <- read_saved(x)
  if (inherits(x, "rroc_fit")) {
    return(lapply(fits_of(x), function(fit) {
      data <- list(values = list(fit$values), samples = fit$samples)
      new_model(fit$result, fit$outcome, fit$markers, fit$rules, 1L, data, fit$settings)
    }))
  }
  analysis <- screen_analysis(x)
  rows <- rule_rows(x)
  belongs <- vapply(analysis$outcomes, is_of_outcome, logical(nrow(rows)), rows = rows)
  dim(belongs) <- c(nrow(rows), length(analysis$outcomes))
  if (any(rowSums(belongs) != 1)) {
    fail("data", "Not every row says which of the screen's outcomes or groups it is for.")
  }
  used <- sort(unique(max.col(belongs, "first")))
  lapply(used, function(k) screen_model(utils::head(rows[belongs[, k], ], n_best), analysis, k))
}

screen_model <- function(rows, analysis, k) {
  data <- analysis$data
  if (!is.null(data)) {
    data$samples <- data$samples[[k]]
  }
  j <- marker_positions(rows, analysis$markers$name)
  if (anyNA(j)) {
    fail(
      "data",
      sprintf("The screen has no marker %s.", quote_name(rows$marker[is.na(j)][1])),
      "A row finds its marker by `marker`, and among several of one name by `position`."
    )
  }
  new_model(
    rows,
    analysis$outcomes[[k]],
    analysis$markers,
    analysis$rules[[k]],
    j,
    data,
    analysis$settings
  )
}

rroc_model <- function(x, outcome = NULL) {
  models <- rroc_models(x)
  names <- vapply(models, function(model) model$outcome$name, "")
  models <- models[names == one_outcome(outcome, unique(names))]
  if (length(models) > 1) {
    fail(
      "data",
      sprintf("There are rules for %s groups or horizons.", length(models)),
      sprintf("Keep the rows of one, such as %s.", describe_group(models[[1]]$outcome$group))
    )
  }
  models[[1]]
}

one_outcome <- function(outcome, outcomes) {
  check_choice(outcome %||% if (length(outcomes) == 1) outcomes, outcomes, "outcome")
}

screen_analysis <- function(x) {
  if (!inherits(x, "rroc_screen")) {
    fail_argument("x", "a result of rroc_fit() or rroc_screen()", x)
  }
  attr(x, "analysis") %||%
    fail(
      "data",
      "Rows were bound to this table that are not its screen's, or were edited before.",
      c(
        "Use one screen at a time, and edit its rows after binding them, or bind with rbind().",
        "Only rroc_transform() with `newdata` takes rows of several screens."
      )
    )
}

# The rows that state a rule.
rule_rows <- function(x) {
  check_has_columns(x, c("marker", "part", "threshold"))
  rows <- plain_table(x)[!is.na(x$part), ]
  if (nrow(rows) == 0) {
    fail("data", "The table has no row for an analysed marker.")
  }
  rows$marker <- as.character(rows$marker)
  rows
}

marker_positions <- function(rows, names) {
  j <- match(rows$marker, names)
  is_repeated <- rows$marker %in% names[duplicated(names)]
  j[is_repeated] <- rows[["position"]][is_repeated] %||% NA
  replace(j, !(names[j] == rows$marker) %in% TRUE, NA)
}

new_model <- function(rows, outcome, markers, rules, j, data, settings) {
  found <- take_rules(rules, j)
  markers <- marker_specs(markers, j)
  list(
    outcome = outcome,
    markers = markers,
    rules = shown_rules(rows, found, markers$scale, outcome),
    found = found,
    j = j,
    data = data,
    settings = settings
  )
}

# Rows without a screen behind them have what they show, in plain numbers, and nothing else.
bare_model <- function(x, outcome) {
  rows <- rule_rows(x)
  outcomes <- as.character(unique(rows[["outcome"]]))
  if (length(outcomes) > 1 || !is.null(outcome)) {
    rows <- rows[rows[["outcome"]] %in% one_outcome(outcome, outcomes), ]
  }
  if ("quantile" %in% rows[["threshold_scale"]]) {
    fail("data", "These thresholds are quantiles, which only their own screen can apply.")
  }
  # Rows of format 1 have no `restrict`, and are always restricted.
  rows$restrict <- if (is.logical(rows[["restrict"]])) {
    !rows$restrict %in% FALSE
  } else {
    rows[["restrict"]]
  }
  n <- nrow(rows)
  whole <- list(
    side = integer(n),
    threshold = rep(-Inf, n),
    lower = logical(n),
    cutoff = rep(NA_real_, n)
  )
  rules <- list(restricted = whole, unrestricted = whole, restrict = rep(TRUE, n))
  markers <- list(name = rows$marker, scale = vector("list", n))
  new_model(rows, NULL, markers, rules, seq_len(n), NULL, NULL)
}

training_data <- function(model, cure = "Give `newdata`, or screen again.") {
  if (is.null(model$outcome)) {
    fail("data", "This table is not one screen's, so it has no data.", "Give `newdata`.")
  }
  model$data %||% fail("data", "This screen was made with `keep_data = FALSE`.", cure)
}

# The chosen markers as a list of plain vectors, from `newdata` or else the training data.
model_values <- function(model, newdata) {
  if (is.null(newdata)) {
    return(lapply(model$j, marker_values, markers = training_data(model)))
  }
  read_new_markers(model$markers, newdata)
}

model_samples <- function(model, newdata) {
  if (is.null(newdata)) training_data(model)$samples else read_new_samples(model$outcome, newdata)
}

# `values` on the scale of a rule's "range" or "cutoff". `scored` are their samples, which are
# looked at only if that scale is a quantile.
model_scores <- function(model, kind, rule, values, scored) {
  if (!rescaled(model$outcome)[[kind]] || (kind == "range" && all(rule$side == 0))) {
    return(values)
  }
  samples <- training_data(
    model,
    "Under this design the rules need its data: screen again."
  )$samples
  design_scores(
    model_values(model, NULL),
    samples,
    kind,
    kind == "cutoff" & rule$lower,
    values,
    scored
  )
}

rule_scores <- function(model, rule, values, scored) {
  list(
    range = model_scores(model, "range", rule, values, scored),
    cutoff = model_scores(model, "cutoff", rule, values, scored)
  )
}

# As in ">= 6.5" or "all", for each marker.
describe_ranges <- function(model, rule) {
  scales <- rule_scales(model$markers$scale, model$outcome, "range")
  texts <- unlist(Map(
    describe_kept,
    rule$side,
    rule$threshold,
    scales,
    known_scores(model, "range", rule)
  ))
  paste0(ifelse(rescaled(model$outcome)[["range"]] & rule$side != 0, "quantile ", ""), texts)
}

describe_positives <- function(model, rule) {
  scales <- rule_scales(model$markers$scale, model$outcome, "cutoff")
  texts <- unlist(Map(
    describe_positive,
    rule$cutoff,
    rule$lower,
    scales,
    known_scores(model, "cutoff", rule)
  ))
  paste0(ifelse(rescaled(model$outcome)[["cutoff"]] & !is.na(rule$cutoff), "quantile ", ""), texts)
}

# The training scores if the data were kept, by which a printed threshold is rounded safely.
known_scores <- function(model, kind, rule) {
  if (is.null(model$data)) {
    return(list(NULL))
  }
  model_scores(model, kind, rule, model_values(model, NULL), model$data$samples)
}
