# Turns the call of the analysis in `frame` into `markers` (see new_markers()) and a list of
# `outcomes` (see read_outcome()), each with its `samples` (see new_samples()). All analyses give
# their arguments the same names. `extras` are further quosures for read_extras(), and `...` sets
# options of add_design().
read_input <- function(extras = list(), ..., frame = parent.frame()) {
  argument <- function(name) get0(name, frame, inherits = FALSE)
  if (eval(quote(missing(x)), frame)) {
    fail_spelling("The markers and the outcome are missing.")
  }
  for (name in row_arguments[row_arguments %in% names(frame)]) {
    quosure <- eval(as.call(list(rlang::enquo, as.name(name))), frame)
    extras[[name]] <- if (!rlang::quo_is_null(quosure)) quosure
  }
  design <- mget(
    c("covariates", "horizon", "censoring", "weight_type"),
    frame,
    ifnotfound = list(NULL)
  )
  design[...names()] <- list(...)
  spelled <- eval(quote(list(x = substitute(x), y = substitute(y))), frame)
  na_rm <- check_flag(argument("na_rm"), "na_rm")
  assay <- argument("assay")
  check_not_model(argument("x"))
  x <- as_container(argument("x"), assay)
  y <- without_runs(as_container(with_valid_status(argument("y"), spelled$y), assay))
  data <- as_container(argument("data"), assay)
  assays <- unlist(lapply(list(x, y, data), function(part) if (is_container(part)) part$assay))
  if (!is.null(assay) && is.null(assays)) {
    fail("argument", "`assay` is for a SummarizedExperiment.")
  }
  table <- data_of_call(x, y, data)
  if (!isTRUE(design$is_sampled) && rlang::quo_is_null(extras$weights %||% rlang::quo(NULL))) {
    check_not_sampled(table %||% x)
  }
  if (is.null(table) && length(grouping_of(x)) > 0) {
    fail("argument", "Grouped data need a formula, as in `outcome ~ .`.", "Or ungroup them first.")
  }
  if (length(extras) + length(grouping_of(table)) > 0) {
    extras <- read_extras(with_groups(extras, table), table)
  }
  reserved <- c(
    unlist(lapply(extras, `[[`, "uses")),
    if (is.language(design$covariates)) all.vars(design$covariates)
  )
  columns <- read_spelling(x, y, data, spelled, reserved)
  n_rows <- common_rows(columns)
  check_not_swapped(columns)
  check_extra_rows(extras, n_rows)
  for (extra in extras) {
    for (named in c(list(columns$markers), columns$outcomes, if (is.atomic(x)) list(x))) {
      if (is.atomic(named) || is_grid(named)) {
        check_same_samples(named, extra$values, quote_name(extra$name))
      }
    }
  }
  outcomes_in <- function(extra) {
    is_same <- vapply(columns$outcomes, identical, NA, extra$values)
    names(columns$outcomes)[is_same | names(columns$outcomes) == extra$name]
  }
  by_outcome <- lapply(extras[names(extras) == "by"], outcomes_in)
  extras[which(names(extras) == "by")[lengths(by_outcome) > 0]] <- NULL
  input <- list(
    markers = c(
      new_markers(columns$markers, n_rows),
      list(recipes = columns$marker_recipes, assay = assays)
    ),
    outcomes = read_outcomes(
      columns,
      argument("positive"),
      argument("negative"),
      design,
      unlist(by_outcome)
    ),
    extras = extras,
    skipped = columns$skipped %||% character()
  )
  input$markers$lower <- "lower" ==
    marker_directions(
      if ("direction" %in% names(frame)) frame$direction else "higher",
      input$markers$name
    )
  if (!na_rm) {
    check_complete(input)
  }
  as_read <- input$outcomes
  input$outcomes <- unlist(
    lapply(
      input$outcomes,
      under_design,
      extras,
      design,
      if (is_container(table)) table$annotations else table,
      na_rm
    ),
    recursive = FALSE
  )
  if (isTRUE(design$is_sampled)) {
    input$lacks_outcome <- lacks_outcome(as_read[[1]])
  } else {
    check_verification(input, as_read, input$outcomes[[1]]$samples)
  }
  input
}

# The arguments that have a value for each row.
row_arguments <- c("weights", "strata", "subject", "by", "folds", "repeats")

# All that say how data are read, which a fit or a model has settled.
data_arguments <- c(
  row_arguments,
  "data",
  "assay",
  "positive",
  "negative",
  "direction",
  "na_rm",
  "weight_type",
  "covariates",
  "horizon",
  "censoring"
)

# Any classed list is taken for a fitted model, unless it can be data.
is_model <- function(x) {
  is.object(x) &&
    !is.atomic(x) &&
    length(dim(x)) < 2 &&
    !inherits(
      x,
      c("formula", "POSIXlt", "Rle", "vctrs_vctr", "AsIs", "roc_fit", "rroc_fit", "tds_fit")
    )
}

check_not_model <- function(x) {
  if (is_model(x)) {
    fail(
      "model",
      sprintf("This function cannot refit a model of class <%s> in folds.", class(x)[1]),
      c("roc_fit() and roc_compare() take a logistic regression from glm().", own_folds_cure)
    )
  }
}

own_folds_cure <- paste(
  "For any other model, make held-out predictions yourself, and give them to roc_fit() as the",
  "marker, with `folds`."
)

# The outcome within each group, with the design in its samples.
under_design <- function(outcome, extras, design, table, na_rm) {
  for (extra in extras) {
    outcome <- drop_rows_without(outcome, is_blank(extra$values))
  }
  lapply(split_outcome(outcome, extras[names(extras) == "by"]), function(part) {
    in_group(part, add_design(part, extras, design, table, na_rm))
  })
}

# `by_outcome` names the outcomes whose classes are each set against the rest.
read_outcomes <- function(columns, positive, negative, design, by_outcome) {
  name <- column_names(columns$outcomes)
  if (anyDuplicated(name) > 0) {
    fail(
      "outcome",
      sprintf("The outcome %s is given twice.", quote_name(name[anyDuplicated(name)]))
    )
  }
  censoring <- check_choice(
    design$censoring %||% "conditional",
    c("conditional", "independent"),
    "censoring"
  )
  given <- c("horizon"[!is.null(design$horizon)], "censoring"[censoring != "conditional"])
  if (length(given) > 0 && !any(vapply(columns$outcomes, inherits, NA, "Surv"))) {
    fail(
      "horizon",
      sprintf("`%s` is for a censored outcome.", given[1]),
      "Write Surv(time, event) ~ marker."
    )
  }
  read <- function(values, name, positive, negative) {
    recipes <- columns$outcome_recipes[names(columns$outcome_recipes) == name]
    if (inherits(values, "Surv")) {
      read_follow_ups(values, name, positive, negative, recipes, design$horizon, censoring)
    } else if (name %in% by_outcome) {
      each_against_rest(values, name, positive, negative, recipes)
    } else {
      list(read_outcome(values, name, positive, negative, recipes))
    }
  }
  outcomes <- Map(
    read,
    columns$outcomes,
    name,
    per_outcome(positive, name),
    per_outcome(negative, name)
  )
  unlist(unname(outcomes), recursive = FALSE)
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
      "The other columns were left out; the message above says why."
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

# pROC takes the outcome first.
check_not_swapped <- function(columns) {
  marker <- if (!is_grid(columns$markers) && length(columns$markers) == 1) columns$markers[[1]]
  outcome <- columns$outcomes[[1]]
  has_classes <- (is.character(marker) || is.factor(marker)) &&
    !has_order(marker) &&
    length(unique(filled_text(marker))) == 2
  if (has_classes && is_plain_number(outcome) && length(unique(stats::na.omit(outcome))) > 2) {
    fail(
      "classes",
      sprintf(
        "The marker %s has two classes and the outcome %s has many numbers: are they swapped?",
        quote_name(names(columns$markers)),
        quote_name(names(columns$outcomes)[1])
      ),
      "Write outcome ~ marker, or f(marker, outcome)."
    )
  }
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

# For the analyses of one outcome, which `by` and `horizon` can make several of.
check_one_outcome <- function(input, cure = NULL) {
  n <- length(unique(vapply(input$outcomes, `[[`, "", "name")))
  if (n > 1) {
    fail("outcome", sprintf("Expected one outcome, not %s.", n), cure)
  }
}

check_one_marker <- function(markers, cure = NULL) {
  if (length(markers$name) > 1) {
    fail("marker", sprintf("Expected one marker, not %s.", length(markers$name)), cure)
  }
}
