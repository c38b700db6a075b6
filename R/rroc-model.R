# What prediction and validation need of a fit, or of some rows of a screen, for one outcome.
#
# A model has the `outcome`, the chosen markers' specs and `rules`, their numbers `j` among all the
# markers analysed, and the training `data`: the `values` of all markers, and the `samples`. The
# rules are those that the rows show; `found` has them as the search left them.

rroc_model <- function(x, outcome = NULL, n_best = Inf) {
  x <- read_saved(x)
  if (inherits(x, "rroc_fit")) {
    data <- list(values = list(x$values), samples = x$samples)
    return(new_model(x$result, x$outcome, x$markers, x$rules, 1L, data, x$settings))
  }
  analysis <- screen_analysis(x)
  outcomes <- vapply(analysis$outcomes, `[[`, "", "name")
  rows <- utils::head(rule_rows(x, outcome), n_best)
  k <- match(rows[["outcome"]][1] %||% if (length(outcomes) == 1) outcomes else NA, outcomes)
  if (is.na(k)) {
    fail("data", "The table's `outcome` does not name an outcome of the screen.")
  }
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

screen_analysis <- function(x) {
  if (!inherits(x, "rroc_screen")) {
    fail_argument("x", "a result of rroc_fit() or rroc_screen()", x)
  }
  attr(x, "analysis") %||%
    fail(
      "data",
      "The table has rows from more than one screen, so it has no single set of samples and classes.",
      "Use one screen at a time. Only rroc_transform() with `newdata` takes such a table."
    )
}

# The rows that state a rule, for one outcome.
rule_rows <- function(x, outcome) {
  check_has_columns(x, c("marker", "part", "threshold"))
  rows <- plain_table(x)
  outcomes <- as.character(unique(rows[["outcome"]]))
  if (length(outcomes) > 1 || !is.null(outcome)) {
    rows <- rows[rows[["outcome"]] %in% check_choice(outcome, outcomes), ]
  }
  rows <- rows[!is.na(rows$part), ]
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
    rules = shown_rules(rows, found, markers$scale),
    found = found,
    j = j,
    data = data,
    settings = settings
  )
}

# Rows without a screen behind them have what they show, in plain numbers, and nothing else.
bare_model <- function(x, outcome) {
  rows <- rule_rows(x, outcome)
  none <- rep(NA_real_, nrow(rows))
  rule <- list(side = none, threshold = none, lower = logical(nrow(rows)), cutoff = none)
  whole <- utils::modifyList(
    rule,
    list(side = integer(nrow(rows)), threshold = rep(-Inf, nrow(rows)))
  )
  rules <- list(restricted = rule, unrestricted = whole, restrict = rep(TRUE, nrow(rows)))
  markers <- list(name = rows$marker, scale = vector("list", nrow(rows)))
  new_model(rows, NULL, markers, rules, seq_len(nrow(rows)), NULL, NULL)
}

training_data <- function(model) {
  if (is.null(model$outcome)) {
    fail("data", "This table is not one screen's, so it has no data.", "Give `newdata`.")
  }
  if (is.null(model$data)) {
    fail(
      "data",
      "This screen was made with `keep_data = FALSE`.",
      "Give `newdata`, or screen again."
    )
  }
  model$data
}

# The chosen markers as a list of plain vectors, from `newdata` or else the training data.
model_values <- function(model, newdata) {
  if (is.null(newdata)) {
    return(lapply(model$j, marker_values, markers = training_data(model)))
  }
  read_new_markers(model$markers, newdata)
}

model_samples <- function(model, newdata) {
  if (is.null(newdata)) {
    return(training_data(model)$samples)
  }
  new_samples(read_new_labels(model$outcome, newdata))
}

# The training values if they were kept, by which a printed threshold is rounded safely.
known_values <- function(model) if (is.null(model$data)) list(NULL) else model_values(model, NULL)

describe_ranges <- function(model, rule) {
  unlist(Map(describe_kept, rule$side, rule$threshold, model$markers$scale, known_values(model)))
}
