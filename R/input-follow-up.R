# A censored outcome at a horizon. A case has had the event by then. A control is known to be free
# of it then, or has had a competing event. Anyone censored earlier is lost, and in neither class.

# An outcome for each horizon.
read_follow_ups <- function(values, name, positive, negative, recipes, horizon) {
  follow_up <- as_follow_up(values, name, positive)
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
    samples <- samples_at(follow_up, time)
    list(
      name = name,
      samples = samples,
      positive = "event",
      negative = "no event",
      event = follow_up$event,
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

as_follow_up <- function(values, name, event) {
  if (!attr(values, "type") %in% c("right", "mright")) {
    fail(
      "outcome",
      sprintf("%s must be right-censored, as in Surv(time, event).", quote_name(name))
    )
  }
  states <- attr(values, "states")
  status <- unclass(values)[, "status"]
  if (is.null(states) && !is.null(event)) {
    fail(
      "classes",
      sprintf("%s has one kind of event, so it takes no `positive`.", quote_name(name)),
      "Say which rows have the event inside Surv(), or give a factor there for competing events."
    )
  }
  event <- if (length(states) == 1 && is.null(event)) {
    states
  } else if (!is.null(event)) {
    class_text(event)
  }
  if (!is.null(states) && (length(event) == 0 || !all(event %in% states))) {
    fail(
      "classes",
      sprintf(
        "%s has the events %s. Which is the positive one?",
        quote_name(name),
        list_some(quote_text(states))
      ),
      sprintf(
        paste(
          "Add, say, `positive = %s`. The others compete with it, and",
          "the status's first level means censored."
        ),
        quote_text(states[length(states)])
      )
    )
  }
  list(
    time = unname(unclass(values)[, "time"]),
    is_censored = unname(status == 0),
    has_event = unname(if (is.null(states)) status == 1 else status %in% match(event, states)),
    event = event
  )
}

check_horizon <- function(follow_up, horizon) {
  first <- min(follow_up$time[follow_up$has_event], Inf, na.rm = TRUE)
  last <- max(follow_up$time[!is.na(follow_up$is_censored)], -Inf, na.rm = TRUE)
  if (horizon < first || horizon >= last) {
    fail(
      "horizon",
      sprintf(
        if (horizon < first) {
          "Nobody has had the event by the horizon %g."
        } else {
          "Nobody is followed past the horizon %g."
        },
        horizon
      ),
      if (first < last) {
        sprintf("It must be from %g to below %g, in the unit of the times.", first, last)
      }
    )
  }
}

samples_at <- function(follow_up, horizon) {
  has_ended <- replace(follow_up$time <= horizon, is.na(follow_up$is_censored), NA)
  lost <- (has_ended & follow_up$is_censored) %in% TRUE
  labels <- replace(has_ended & follow_up$has_event, lost | is.na(has_ended), NA)
  new_samples(labels, times = as.double(follow_up$time), lost = lost)
}

# No weight can stand in for controls at values where nobody is followed up to the horizon.
check_censoring <- function(markers, outcomes) {
  outcomes <- Filter(function(outcome) any(outcome$samples$lost), outcomes)
  level <- 0.001 / length(outcomes) / length(markers$name)
  goes_with <- function(outcome) {
    which(cpp_dependent_censoring(markers$values, outcome$samples) < level)
  }
  found <- unique(unlist(lapply(outcomes, goes_with)))
  if (length(found) > 0) {
    caution(
      "censoring",
      sprintf(
        "Being censored before the horizon depends on %s, which can distort the AUC.",
        list_some(quote_name(markers$name[found]))
      ),
      "If the marker drifted over the study, give the date of enrolment as `covariates`."
    )
  }
}

# Surv() need not be attached. It only warns of a status that it cannot read, and garbles the rest.
evaluate_outcome <- function(term, columns, env) {
  if (!rlang::is_call(term, "Surv", ns = c("", "survival"))) {
    return(evaluate_term(term, columns, env))
  }
  withCallingHandlers(
    evaluate_term(term, columns, env),
    warning = function(w) {
      if (grepl("Invalid status", conditionMessage(w), fixed = TRUE)) {
        fail(
          "outcome",
          sprintf("The status in %s must be 0/1, FALSE/TRUE or 1/2.", quote_name(term_name(term))),
          paste(
            "Name the event, as in Surv(time, status == 2), or use",
            "factor(status) for competing events."
          )
        )
      }
    }
  )
}

with_surv <- function(left, env) {
  if (!"Surv" %in% all.names(left) || exists("Surv", env, mode = "function")) {
    return(env)
  }
  rlang::check_installed("survival", "for a censored outcome.")
  rlang::env(env, Surv = survival::Surv)
}
