# Checks of the arguments that are not data.

check_no_dots <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  given <- ...names() %||% rep("", ...length())
  unknown <- given[!is.na(given) & nzchar(given)]
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  fail(
    "argument",
    if (length(unknown) > 0) {
      sprintf("Unknown argument: %s.", list_some(quote_name(unknown)))
    } else {
      sprintf("Options must be named, but %s had no name.", count_of(...length(), "argument"))
    },
    sprintf("The arguments are %s.", list_some(quote_name(known), most = Inf))
  )
}

# broom's callers ask for intervals, which these tables have already, at their own `level`.
# nolint start: object_name_linter.
check_tidy_dots <- function(..., level = NULL, conf.int = TRUE, conf.level = level) {
  # nolint end
  check_flag(conf.int)
  if (...length() > 0) {
    fail("argument", sprintf("Unknown argument: %s.", list_some(quote_name(...names() %||% "..."))))
  }
  if (!is.null(level) && !isTRUE(all.equal(conf.level, level))) {
    fail(
      "argument",
      sprintf("These intervals are at the level %g.", level),
      "Set `conf_level` when you make the result."
    )
  }
}

# Those of the caller's arguments `names` that differ from their defaults, however they were typed.
given_arguments <- function(names, frame = parent.frame()) {
  is_named <- function(name) name %in% names(frame) && !eval(call("missing", as.name(name)), frame)
  names <- names[vapply(names, is_named, NA)]
  if (length(names) == 0) {
    return(character())
  }
  defaults <- formals(rlang::frame_fn(frame))
  is_given <- function(name) {
    is_same <- function() all.equal(get(name, frame), eval(defaults[[name]], frame))
    !isTRUE(tryCatch(is_same(), error = identity))
  }
  Filter(is_given, intersect(names, names(defaults)))
}

# An argument is used or refused. `text` says what it is for, with a %s for its name.
check_unused <- function(names, text, cure = NULL, frame = parent.frame()) {
  given <- given_arguments(names, frame)
  if (length(given) > 0) {
    fail("argument", sprintf(text, quote_name(given[1])), cure)
  }
}

fail_argument <- function(name, wanted, value) {
  fail("argument", sprintf("`%s` must be %s, not %s.", name, wanted, describe_object(value)))
}

# In the caller, each of these arguments must have been given.
check_given <- function(...) {
  for (name in c(...)) {
    if (eval(call("missing", as.name(name)), parent.frame())) {
      fail("argument", sprintf("`%s` is missing.", name))
    }
  }
}

fail_limit <- function(job, most, asked, things, cure = NULL) {
  cause <- sprintf(
    "%s takes at most %s %s, not %s.",
    job,
    format_count(most),
    things,
    format_count(asked)
  )
  fail("limit", cause, cure)
}

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.na(x)

check_count <- function(x, least, most, name = deparse1(substitute(x))) {
  if (!is_number(x) || x != trunc(x) || x < least || x > most) {
    wanted <- sprintf("a whole number from %s to %s", format_count(least), format_count(most))
    fail_argument(name, wanted, x)
  }
  as.integer(x)
}

check_share <- function(x, name = deparse1(substitute(x))) {
  if (!is_number(x) || x <= 0 || x >= 1) {
    fail_argument(name, "a number between 0 and 1", x)
  }
  as.double(x)
}

check_number <- function(x, above = -Inf, name = deparse1(substitute(x))) {
  if (!is_number(x) || !is.finite(x) || x <= above) {
    fail_argument(name, if (above > -Inf) sprintf("a number above %g", above) else "a number", x)
  }
  as.double(x)
}

check_rate <- function(x, name = deparse1(substitute(x))) {
  if (!is_number(x) || x < 0 || x > 1) {
    fail_argument(name, "a number from 0 to 1", x)
  }
  as.double(x)
}

check_rates <- function(x, name = deparse1(substitute(x))) {
  if (!is.numeric(x) || length(x) == 0 || !isTRUE(all(x >= 0 & x <= 1))) {
    fail_argument(name, "numbers from 0 to 1", x)
  }
  as.double(x)
}

check_rate_range <- function(x, name = deparse1(substitute(x))) {
  if (!is.numeric(x) || length(x) != 2 || !isTRUE(0 <= x[1] && x[1] < x[2] && x[2] <= 1)) {
    fail_argument(name, "two rising numbers from 0 to 1, such as c(0, 0.2)", x)
  }
  as.double(x)
}

check_flag <- function(x, name = deparse1(substitute(x))) {
  if (!rlang::is_bool(x)) {
    fail_argument(name, "TRUE or FALSE", x)
  }
  x
}

check_choice <- function(x, choices, name = deparse1(substitute(x))) {
  if (!rlang::is_string(x) || !x %in% choices) {
    fail_argument(name, list_some(quote_text(choices), most = Inf, last = "or"), x)
  }
  x
}

# "higher" or "lower" for each marker. Those that a named `direction` leaves out are "higher".
marker_directions <- function(direction, markers) {
  for (each in if (is.character(direction)) unique(direction) else list(direction)) {
    check_choice(each, c("higher", "lower"), "direction")
  }
  if (is.null(names(direction)) && length(direction) %in% c(1, length(markers))) {
    return(rep_len(direction, length(markers)))
  }
  is_named <- rlang::is_named(direction) && anyDuplicated(names(direction)) == 0
  if (!is_named || !all(names(direction) %in% markers)) {
    wanted <- sprintf(
      "one value, one for each marker, or named by marker (%s)",
      list_some(quote_name(markers))
    )
    fail_argument("direction", wanted, names(direction) %||% direction)
  }
  ifelse(markers %in% names(direction), unname(direction[markers]), "higher")
}
