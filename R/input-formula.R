# Reads a formula without terms(), whose cost grows with the square of the columns.

read_formula <- function(formula, data, reserved = NULL) {
  if (length(formula) != 3) {
    fail("formula", "The formula has no outcome.", "Write it as outcome ~ marker.")
  }
  if (is_container(data)) {
    return(read_container(formula, data, reserved))
  }
  columns <- formula_data(data)
  env <- environment(formula) %||% baseenv()
  outcome_terms <- split_outcomes(formula[[2]])
  env <- with_surv(formula[[2]], env)
  outcomes <- lapply(outcome_terms, evaluate_outcome, columns, env)
  for (outcome in outcomes) {
    if (is_failed_term(outcome)) fail("outcome", outcome$cause)
  }

  terms <- split_terms(formula[[3]], names(columns))
  is_dot <- vapply(terms$added, identical, NA, quote(.))
  named <- terms$added[!is_dot]
  names(named) <- vapply(named, term_name, "")
  named <- named[!duplicated(names(named)) & !names(named) %in% terms$removed]
  markers <- evaluate_markers(named, columns, env)
  for (outcome in Filter(function(x) !is.null(sample_names(x)), outcomes)) {
    lapply(c(list(data), Filter(Negate(is_failed_term), markers)), check_same_samples, outcome)
  }
  marker_recipes <- term_recipes(named, markers, columns, env)
  markers <- spread_tables(markers)

  skipped <- character()
  if (any(is_dot)) {
    if (is.null(data)) {
      fail("formula", "`.` needs a data frame to take its columns from.")
    }
    taken <- c(all.vars(formula[[2]]), names(outcomes), names(named), terms$removed, reserved)
    rest <- spread_tables(columns[!names(columns) %in% taken])
    usable <- vapply(rest, has_order, NA)
    skipped <- report_skipped(rest[!usable])
    rest <- rest[usable]
    runs <- odd_columns(rest)$runs
    if (any(runs)) {
      tell(
        "skipped",
        sprintf(
          "Left out as a running number, such as an ID: %s.",
          list_some(quote_name(names(rest)[runs]))
        ),
        "If it is a marker, name it in the formula beside the dot."
      )
    }
    skipped <- c(skipped, names(rest)[runs])
    markers <- c(markers, rest[!runs])
  }
  report_codes(markers)
  list(
    markers = markers,
    outcomes = as_column_list(spread_tables(outcomes)),
    skipped = skipped,
    marker_recipes = marker_recipes,
    outcome_recipes = term_recipes(outcome_terms, outcomes, columns, env)
  )
}

# cbind() is read, not run: running it would turn factors into their codes.
split_outcomes <- function(left) {
  terms <- if (rlang::is_call(left, "cbind")) as.list(left)[-1] else list(left)
  if (rlang::is_call(left, "+")) {
    fail("formula", "Outcomes cannot be joined with `+`.", "Write cbind(a, b) ~ marker.")
  }
  terms <- lapply(terms, function(term) if (is.character(term)) as.name(term) else term)
  given <- rlang::names2(terms)
  rlang::set_names(terms, ifelse(nzchar(given), given, vapply(terms, term_name, "")))
}

# A loop walks the left branch, where a formula of thousands of terms would overflow the stack.
split_terms <- function(right, columns) {
  added <- list()
  removed <- character()
  while (!is.null(right)) {
    if (rlang::is_call(right, "(")) {
      right <- right[[2]]
    } else if (rlang::is_call(right, c("+", "-"))) {
      check_backticks(right, columns)
      last <- split_terms(right[[length(right)]], columns)
      if (rlang::is_call(right, "-")) {
        removed <- c(removed, removed_names(last$added, columns))
      } else {
        added[length(added) + seq_along(last$added)] <- rev(last$added)
        removed <- c(removed, last$removed)
      }
      right <- if (length(right) == 3) right[[2]]
    } else {
      added[[length(added) + 1]] <- check_term(right, columns)
      right <- NULL
    }
  }
  list(added = rev(added), removed = removed)
}

# `IL-6` without backticks parses as IL minus 6.
check_backticks <- function(call, columns) {
  if (
    length(call) != 3 ||
      is.call(call[[3]]) ||
      !any(grepl(call[[1]], columns, fixed = TRUE, useBytes = TRUE))
  ) {
    return(invisible())
  }
  left <- call[[2]]
  if (rlang::is_call(left, c("+", "-"), n = 2)) {
    left <- left[[3]]
  }
  joined <- paste0(term_name(left), as.character(call[[1]]), term_name(call[[3]]))
  if (joined %in% columns) {
    fail(
      "formula",
      sprintf("%s in the formula reads as arithmetic, not as the column.", joined),
      sprintf("Put the name in backticks: %s.", quote_name(joined))
    )
  }
}

check_term <- function(term, columns) {
  if (rlang::is_string(term) && nzchar(term)) {
    return(as.name(term))
  }
  if (rlang::is_call(term, c("*", ":", "/", "^", "|", "%in%", "~"))) {
    check_backticks(term, columns)
  } else if (is.language(term)) {
    return(term)
  }
  fail(
    "formula",
    sprintf("%s in the formula is not a marker.", term_name(term)),
    "Put odd names in backticks, and arithmetic in I(), as in I(a / b)."
  )
}

removed_names <- function(terms, columns) {
  removed <- vapply(terms, term_name, "")
  unknown <- setdiff(removed, columns)
  if (length(unknown) > 0) {
    fail_no_column(unknown[1], columns)
  }
  removed
}

evaluate_markers <- function(terms, columns, env) {
  # One match() for all plain names, not a search of the columns for each.
  ambiguous <- names(columns)[duplicated(names(columns))]
  position <- match(names(terms), names(columns))
  is_column <- vapply(terms, is.name, NA) & !is.na(position) & !names(terms) %in% ambiguous
  markers <- terms
  markers[is_column] <- columns[position[is_column]]
  markers[!is_column] <- lapply(terms[!is_column], evaluate_term, columns, env)
  markers
}

# For each column, whether it `runs`, and its `code` for a missing value or NA.
odd_columns <- function(columns) {
  cpp_odd_columns(replace(columns, !vapply(columns, is_plain_number, NA), list(double())))
}

report_codes <- function(markers) {
  codes <- odd_columns(markers)$code
  odd <- which(!is.na(codes))
  if (length(odd) > 0) {
    tell(
      "code",
      sprintf(
        "A repeated value lies far from all others: %s.",
        list_some(sprintf("%g in %s", codes[odd], quote_name(names(markers)[odd])))
      ),
      "It counts as a measurement. If it stands for a missing value, replace it with NA."
    )
  }
}

report_skipped <- function(columns) {
  if (length(columns) == 0) {
    return(character())
  }
  numbers_as_text <- Filter(is_mostly_numbers, columns)
  tell(
    "skipped",
    sprintf(
      "Left out %s that cannot be ordered: %s.",
      count_of(length(columns), "column"),
      list_some(quote_name(names(columns)), most = 20)
    ),
    unlist(utils::head(Map(explain_unordered, numbers_as_text, names(numbers_as_text)), 3))
  )
  names(columns)
}

read_container <- function(formula, container, reserved) {
  markers <- column_names(container$view)
  columns <- container_columns(container, all.vars(formula))
  terms <- split_terms(formula[[3]], names(columns))
  if (!any(vapply(terms$added, identical, NA, quote(.)))) {
    return(read_formula(formula, columns, reserved))
  }
  if (length(terms$added) > 1) {
    fail("formula", "Here `.` is all the matrix's markers, and cannot be joined with others.")
  }
  formula[[3]] <- quote(.)
  outcomes <- read_formula(formula, columns, names(columns))
  outcomes$markers <- container$view
  outcomes$markers$index <- which(!markers %in% c(terms$removed, all.vars(formula[[2]])))
  outcomes
}
