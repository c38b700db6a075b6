# A censored outcome at a horizon. A case has had the event by then. A control is known to be free
# of it then, as is anyone last seen exactly then, or has had a competing event. Anyone censored
# earlier is lost, and in neither class.

# An outcome for each horizon.
read_follow_ups <- function(values, name, positive, negative, recipes, horizon, censoring) {
  follow_up <- as_follow_up(values, name, choose_states(values, name, positive))
  if (!is.null(negative)) {
    fail(
      "argument",
      "A `Surv()` outcome takes no `negative`: a control is anyone without the event."
    )
  }
  if (is.null(horizon)) {
    typical <- signif(stats::median(follow_up$time[follow_up$has_event %in% TRUE], na.rm = TRUE), 2)
    fail(
      "horizon",
      sprintf("%s needs a `horizon`, the time by which the event counts.", quote_name(name)),
      sprintf("Add `horizon = %g`, say, by which about half of the events have occurred.", typical)
    )
  }
  if (!is.numeric(horizon) || !length(horizon) %in% 1:1000 || !all(is.finite(horizon))) {
    fail_argument("horizon", "up to 1,000 numbers, in the unit of the times", horizon)
  }
  # Surv() codes the status from all rows, but the events are then read by name.
  recipes <- lapply(recipes, replace, c("by_row", "may_use_others"), TRUE)
  lapply(sort(unique(as.double(horizon))), function(time) {
    check_horizon(follow_up, time)
    samples <- samples_at(follow_up, time, censoring)
    list(
      name = name,
      samples = samples,
      positive = "event",
      negative = "no event",
      event = follow_up$event,
      censored = follow_up$censored,
      competing = follow_up$competing,
      censoring = censoring,
      horizon = time,
      group = list(horizon = time),
      recipes = recipes,
      n_pos = sum(samples$labels, na.rm = TRUE),
      n_neg = sum(!samples$labels, na.rm = TRUE),
      n_lost = sum(samples$lost),
      n_other = 0L,
      n_missing = sum(!in_use(samples))
    )
  })
}

# The levels of a status that is a factor. Surv() keeps the first apart, and takes it for censored.
status_levels <- function(values) {
  states <- attr(values, "states")
  if (!is.null(states)) c(c(attr(values, "inputAttributes")$event$levels, "censored")[1], states)
}

# Which levels of a factor are the `event`, which is `censored` and which are `competing`.
choose_states <- function(values, name, positive) {
  levels <- status_levels(values)
  if (is.null(levels)) {
    if (!is.null(positive)) {
      fail(
        "classes",
        sprintf("%s has one kind of event, so it takes no `positive`.", quote_name(name)),
        "Say which rows have the event inside Surv(), or give a factor there for competing events."
      )
    }
    return(list())
  }
  is_binary <- length(levels) == 2 && setequal(truth_of(levels), c(TRUE, FALSE))
  event <- if (!is.null(positive)) {
    class_text(positive)
  } else if (is_binary) {
    levels[truth_of(levels)]
  }
  censored <- if (length(levels) == 2) setdiff(levels, event) else levels[1]
  if (length(event) == 0 || length(censored) != 1 || !all(event %in% setdiff(levels, censored))) {
    choices <- sprintf(
      "`positive = %s`",
      quote_text(if (length(levels) > 2) rev(levels)[1] else levels)
    )
    fail(
      "classes",
      sprintf(
        "The status of %s has the levels %s. Which is the event?",
        quote_name(name),
        list_some(quote_text(levels))
      ),
      c(
        sprintf("Add %s.", list_some(choices, 2, "or")),
        if (length(levels) > 2) {
          sprintf(
            "The first level, %s, means censored, and the others compete. If not, use relevel().",
            quote_text(levels[1])
          )
        }
      )
    )
  }
  list(event = event, censored = censored, competing = setdiff(levels, c(event, censored)))
}

# `states` is from choose_states(), or an outcome that has them.
as_follow_up <- function(values, name, states) {
  if (!isTRUE(attr(values, "type") %in% c("right", "mright"))) {
    fail(
      "outcome",
      sprintf("%s must be right-censored, as in Surv(time, event).", quote_name(name))
    )
  }
  time <- unname(unclass(values)[, "time"])
  status <- unname(unclass(values)[, "status"])
  if (any(time < 0, na.rm = TRUE)) {
    fail(
      "outcome",
      sprintf(
        "%s has %s, first in row %d.",
        quote_name(name),
        count_of(sum(time < 0, na.rm = TRUE), "negative time"),
        which(time < 0)[1]
      ),
      "A time counts from when the marker was measured. Correct them, or make them NA."
    )
  }
  # Of a status of 0, 1 and 2, Surv() makes the 0s NA. If it ran earlier, that is all that shows.
  if (
    is.null(c(attr(values, "is_valid"), states$event)) && mean(is.na(status) & !is.na(time)) > 0.05
  ) {
    fail_status(
      name,
      "Many rows have a time but no status. If it is really unknown, leave them out."
    )
  }
  levels <- status_levels(values) %||% c("0", "1")
  event <- states$event %||% levels[2]
  censored <- states[["censored"]] %||% levels[1]
  unseen <- setdiff(levels[stats::na.omit(status) + 1], c(event, censored, states$competing))
  if (length(unseen) > 0 && (!is.null(states[["censored"]]) || is.null(states$event))) {
    fail(
      "classes",
      sprintf(
        "The status of %s has %s, which the fit has not seen.",
        quote_name(name),
        list_some(quote_text(unseen))
      )
    )
  }
  c(
    list(
      time = time,
      is_censored = (levels == censored)[status + 1],
      has_event = (levels %in% event)[status + 1]
    ),
    states
  )
}

# Times that differ from the horizon only by rounding, as after a change of units, lie on it.
times_about <- function(follow_up, horizon) {
  replace(follow_up$time, abs(follow_up$time - horizon) <= 1e-8 * horizon, horizon)
}

check_horizon <- function(follow_up, horizon) {
  time <- times_about(follow_up, horizon)
  first <- min(time[follow_up$has_event], Inf, na.rm = TRUE)
  last <- max(time[!is.na(follow_up$is_censored)], -Inf, na.rm = TRUE)
  is_reached <- horizon < last || any(time == horizon & !follow_up$has_event, na.rm = TRUE)
  if (horizon < first || !is_reached) {
    cause <- if (horizon < first) {
      "Nobody has had the event by the horizon %g."
    } else {
      "Nobody is followed up to the horizon %g without the event."
    }
    fail(
      "horizon",
      sprintf(cause, horizon),
      if (first < last) {
        sprintf("It must lie between %g and %g, in the unit of the times.", first, last)
      }
    )
  }
}

samples_at <- function(follow_up, horizon, censoring) {
  time <- as.double(times_about(follow_up, horizon))
  lost <- (time < horizon & follow_up$is_censored) %in% TRUE
  labels <- replace(
    time <= horizon & follow_up$has_event,
    lost | is.na(time + follow_up$is_censored),
    NA
  )
  new_samples(
    labels,
    times = time,
    lost = lost,
    is_conditional = identical(censoring, "conditional")
  )
}

fail_status <- function(name, more = NULL) {
  fail(
    "outcome",
    sprintf("The status in %s must be 0/1, FALSE/TRUE or 1/2.", quote_name(name)),
    c(
      "Name the event, as in Surv(time, status == 2), or give factor(status) and `positive`.",
      more
    )
  )
}

# Surv() only warns of a status that it cannot read, and garbles the rest.
with_valid_status <- function(code, term) {
  is_invalid <- function(text) any(grepl("Invalid status", text, fixed = TRUE))
  refuse <- function(signal) if (is_invalid(conditionMessage(signal))) fail_status(term_name(term))
  values <- withCallingHandlers(code, warning = refuse, simpleError = refuse)
  if (is_failed_term(values) && is_invalid(values$cause)) fail_status(term_name(term)) else values
}

# `code` evaluates the outcome's `term`.
as_outcome <- function(code, term) {
  values <- with_valid_status(code, term)
  if (rlang::is_call(term, "Surv", ns = c("", "survival")) && inherits(values, "Surv")) {
    attr(values, "is_valid") <- TRUE
  }
  values
}

evaluate_outcome <- function(term, columns, env) as_outcome(evaluate_term(term, columns, env), term)

# Surv() need not be attached.
with_surv <- function(left, env) {
  if (!"Surv" %in% all.names(left) || exists("Surv", env, mode = "function")) {
    return(env)
  }
  rlang::check_installed("survival", "for a censored outcome.")
  rlang::env(env, Surv = survival::Surv)
}
