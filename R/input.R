# Turns any call into `markers` (see new_markers()) and a list of `outcomes` (see read_outcome()),
# each with its `samples` (see new_samples()).
# `spelled` holds the unevaluated `x` and `y`, which name bare vectors. For `extras`, see
# read_extras().
read_input <- function(
  x,
  y,
  data,
  spelled,
  positive,
  negative,
  na_rm,
  extras = list(),
  assay = NULL
) {
  check_flag(na_rm)
  if (missing(x)) {
    fail_spelling("The markers and the outcome are missing.")
  }
  x <- as_container(x, assay)
  y <- as_container(y, assay)
  data <- as_container(data, assay)
  assays <- unlist(lapply(Filter(is_container, list(x, y, data)), `[[`, "assay"))
  if (!is.null(assay) && is.null(assays)) {
    fail("argument", "`assay` is for a SummarizedExperiment.")
  }
  extras <- read_extras(extras, data_of_call(x, y, data))
  columns <- read_spelling(x, y, data, spelled, unlist(lapply(extras, `[[`, "uses")))
  n_rows <- common_rows(columns)
  check_extra_rows(extras, n_rows)
  for (extra in extras) {
    for (named in c(list(columns$markers), columns$outcomes, if (is.atomic(x)) list(x))) {
      if (is.atomic(named) || is_grid(named)) {
        check_same_samples(named, extra$values, quote_name(extra$name))
      }
    }
  }
  input <- list(
    markers = c(
      new_markers(columns$markers, n_rows),
      list(recipes = columns$marker_recipes, assay = assays)
    ),
    outcomes = read_outcomes(columns$outcomes, positive, negative, columns$outcome_recipes),
    extras = extras,
    skipped = columns$skipped %||% character()
  )
  if (!na_rm) {
    check_complete(input)
  }
  input$outcomes <- lapply(input$outcomes, describe_design, extras)
  input
}

data_of_call <- function(x, y, data) {
  if (rlang::is_formula(x)) {
    return(y %||% data)
  }
  if (rlang::is_formula(y) || is_container(x)) x
}

# `reserved` are columns that `.` leaves out.
read_spelling <- function(x, y, data, spelled, reserved) {
  if (rlang::is_formula(x) && (is.null(y) || is.null(data))) {
    return(read_formula(x, y %||% data, reserved))
  }
  if (!is.null(data)) {
    fail_spelling("`data` goes with a formula as the first argument, and no `y`.")
  }
  if (rlang::is_formula(y)) {
    return(read_formula(y, x, reserved))
  }
  if (is.null(y)) {
    fail_spelling("The outcome is missing, or is NULL.")
  }
  if (is.null(x)) {
    fail_spelling("The marker is NULL.")
  }
  if (is_container(x) && rlang::is_string(y)) {
    return(read_formula(rlang::new_formula(as.name(y), quote(.), baseenv()), x, reserved))
  }
  if (is_container(x)) {
    x <- x$view
  }
  check_same_samples(x, y)
  list(
    markers = as_columns(x, rlang::as_label(spelled$x)),
    outcomes = as_column_list(as_columns(y, rlang::as_label(spelled$y))),
    marker_recipes = spelled_recipe(spelled$x),
    outcome_recipes = spelled_recipe(spelled$y)
  )
}

fail_spelling <- function(cause) {
  fail(
    "argument",
    cause,
    "Call it as f(outcome ~ marker, data), data |> f(outcome ~ marker) or f(markers, outcome)."
  )
}

common_rows <- function(columns) {
  markers <- columns$markers
  if (length(columns$outcomes) == 0) {
    fail("data", "There is no outcome.")
  }
  n_markers <- if (is_grid(markers)) ncol(markers) else length(markers)
  if (n_markers == 0) {
    cure <- if (length(columns$skipped) > 0) {
      "The other columns are text; the message above says why."
    }
    fail("data", "There are no markers to analyse.", cure)
  }
  if (n_markers > 1e7) {
    fail_limit("An analysis", 1e7, n_markers, "markers")
  }
  n_rows <- NROW(columns$outcomes[[1]])
  if (n_rows == 0) {
    fail("data", "The data have no rows.")
  }
  if (n_rows > .Machine$integer.max) {
    fail_limit("An analysis", .Machine$integer.max, n_rows, "rows")
  }
  rows_of <- function(marker) if (is_failed_term(marker)) n_rows else NROW(marker)
  sizes <- c(
    vapply(columns$outcomes, NROW, 0),
    if (is_grid(markers)) c(x = nrow(markers)) else vapply(markers, rows_of, 0)
  )
  odd <- match(TRUE, sizes != n_rows)
  if (!is.na(odd)) {
    fail(
      "data",
      sprintf(
        "%s has %s, but the outcome %s has %s.",
        quote_name(names(sizes)[odd]),
        count_of(sizes[odd], "row"),
        quote_name(names(sizes)[1]),
        format_count(n_rows)
      ),
      if (is_grid(markers) && ncol(markers) == n_rows) {
        turned_cure
      } else if (n_rows == 1 && is.character(columns$outcomes[[1]])) {
        "To take the outcome from a column, write a formula: outcome ~ ."
      }
    )
  }
  n_rows
}

check_complete <- function(input) {
  refuse <- function(name, n_missing) {
    fail(
      "missing",
      sprintf("%s has %s.", quote_name(name), count_of(n_missing, "missing value")),
      "Use `na_rm = TRUE` to drop those rows."
    )
  }
  for (extra in input$extras) {
    if (any(is_blank(extra$values))) refuse(extra$name, sum(is_blank(extra$values)))
  }
  for (outcome in input$outcomes) {
    if (outcome$n_missing > 0) {
      refuse(outcome$name, outcome$n_missing)
    }
    used <- !is.na(outcome$samples$labels)
    for (j in which(is.na(input$markers$problem))) {
      n_missing <- sum(is.na(marker_values(input$markers, j)) & used)
      if (n_missing > 0) refuse(input$markers$name[j], n_missing)
    }
  }
}

# For the analyses of one outcome.
only_outcome <- function(input, cure = NULL) {
  if (length(input$outcomes) > 1) {
    fail("outcome", sprintf("Expected one outcome, not %s.", length(input$outcomes)), cure)
  }
  input$outcomes[[1]]
}

check_one_marker <- function(markers, cure = NULL) {
  if (length(markers$name) > 1) {
    fail("marker", sprintf("Expected one marker, not %s.", length(markers$name)), cure)
  }
}
