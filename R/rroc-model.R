# What prediction and validation need of a fit, or of some rows of a screen, for one outcome.
#
# A model has the `outcome`, the chosen markers' specs and `rules`, their numbers `j` among all the
# markers analysed, and the training `data`: `values` of all markers, `labels` and `strata`.

rroc_model <- function(x, outcome = NULL, n_best = Inf) {
  if (inherits(x, "rroc_fit")) {
    data <- list(values = list(x$values), labels = x$labels, strata = x$strata)
    return(new_model(x$outcome, x$markers, x$rules, 1L, data, x$settings))
  }
  if (!inherits(x, "rroc_screen")) {
    fail(
      "argument",
      sprintf("`x` must be a result of rroc_fit() or rroc_screen(), not %s.", describe_object(x)),
      if (is.data.frame(x)) {
        "Grouping makes a screen a plain table. Pick its rows with dplyr::semi_join(screen, x)."
      }
    )
  }
  analysis <- analysis_of(x, "rroc_screen", check_rows = FALSE)
  outcome <- one_screen_outcome(x, outcome)
  k <- match(outcome, vapply(analysis$outcomes, `[[`, "", "name"))
  rows <- utils::head(which(x$outcome == outcome & !is.na(x$part)), n_best)
  if (length(rows) == 0) {
    fail("data", sprintf("The screen has no analysed marker for %s.", quote_name(outcome)))
  }
  j <- if (!is.na(k)) {
    find_rows(x$marker[rows], x$rzauc[rows], analysis$markers$name, analysis$rules[[k]]$rzauc)
  }
  if (is.na(k) || anyNA(j)) {
    fail(
      "data",
      "The table has rows that are changed or come from another screen.",
      "Use the result of rroc_screen(), or some of its rows."
    )
  }
  data <- analysis$data
  if (!is.null(data)) {
    data$labels <- data$labels[[k]]
  }
  new_model(
    analysis$outcomes[[k]],
    analysis$markers,
    analysis$rules[[k]],
    j,
    data,
    analysis$settings
  )
}

new_model <- function(outcome, markers, rules, j, data, settings) {
  list(
    outcome = outcome,
    markers = marker_specs(markers, j),
    rules = take_rules(rules, j),
    j = j,
    data = data,
    settings = settings
  )
}

take_rules <- function(rules, j) rapply(rules, function(column) column[j], how = "list")

# Names alone will not do: probes often share a gene's name.
find_rows <- function(names, rzauc, all_names, all_rzauc) {
  candidates <- which(all_names %in% names)
  key <- function(name, z) make.unique(paste(sprintf("%a", z), name))
  candidates[match(key(names, rzauc), key(all_names[candidates], all_rzauc[candidates]))]
}

one_screen_outcome <- function(screen, outcome) {
  outcomes <- unique(screen$outcome)
  check_choice(outcome %||% if (length(outcomes) == 1) outcomes, outcomes, "outcome")
}

training_data <- function(model) {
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

model_labels <- function(model, newdata) {
  if (is.null(newdata)) training_data(model)$labels else read_new_labels(model$outcome, newdata)
}

# A factor for each marker.
classify <- function(model, values) {
  levels <- levels(class_factor(NA, model$outcome, "unclassifiable"))
  lapply(
    cpp_rroc_classify(values, model$rules$restricted),
    structure,
    levels = levels,
    class = "factor"
  )
}

# As in ">= 6.5", or "all". `values` are a marker's, to round a threshold safely.
describe_kept <- function(side, threshold, scale, values = NULL) {
  if (side == 0) {
    return("all")
  }
  text <- if (is.null(values)) {
    format_marker(threshold, scale, 7)
  } else {
    format_threshold(threshold, values, scale)
  }
  paste(c(">=", "<")[side], text)
}
