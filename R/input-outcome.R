# Outcomes as the core takes them: TRUE, FALSE, or NA for a row in neither class.

per_outcome <- function(class, outcomes, argument = deparse1(substitute(class))) {
  if (!is.list(class) && (length(outcomes) == 1 || is.null(names(class)))) {
    return(rep(list(class), length(outcomes)))
  }
  if (!rlang::is_named(class) || !all(names(class) %in% outcomes)) {
    wanted <- sprintf("values, or a list named by outcome (%s)", list_some(quote_name(outcomes)))
    fail_argument(argument, wanted, class)
  }
  as.list(class)[outcomes]
}

read_outcome <- function(values, name, positive, negative, recipes) {
  coded <- code_outcome(values, name)
  present <- coded$levels[coded$counts > 0]
  classes <- choose_classes(coded, present, name, positive, negative)
  role <- class_roles(coded$levels, classes)
  is_other <- is.na(role) & coded$counts > 0
  list(
    name = name,
    samples = new_samples(coded$label(role)),
    positive = classes$positive,
    negative = classes$negative,
    ignored = setdiff(present, unlist(classes)),
    value_labels = if (!is.null(coded$labels)) {
      rlang::set_names(names(coded$labels), class_text(coded$labels))
    },
    recipes = recipes,
    n_pos = sum(coded$counts[role %in% TRUE]),
    n_neg = sum(coded$counts[role %in% FALSE]),
    n_other = sum(coded$counts[is.na(role)]),
    other_rows = if (any(is_other)) which(coded$label(is_other)),
    n_missing = length(values) - sum(coded$counts)
  )
}

class_roles <- function(levels, classes) {
  ifelse(levels %in% classes$positive, TRUE, ifelse(levels %in% classes$negative, FALSE, NA))
}

# `levels` is the values as text and `counts` their rows (0 for blanks). `label(role)` gives each
# row its level's role.
code_outcome <- function(values, name) {
  if (!is.atomic(values) || is.null(values) || length(dim(values)) > 1) {
    fail(
      "outcome",
      sprintf(
        "The outcome %s must be a vector of classes, not %s.",
        quote_name(name),
        describe_object(values)
      )
    )
  }
  binary_counts <- if (is_plain_number(values)) cpp_count_binary(values)
  if (!is.null(binary_counts)) {
    return(code_binary(values, binary_counts))
  }
  labels <- attr(values, "labels", exact = TRUE)
  if (inherits(values, "haven_labelled")) {
    values <- plain_values(values)
  }
  if (inherits(values, "integer64")) {
    values <- format_marker(encode_marker(values, marker_scale(values)), marker_scale(values), 17)
  }
  distinct <- if (is.factor(values)) levels(values) else unique(values)
  if (!is.character(distinct)) {
    distinct <- sort(distinct)
  }
  codes <- if (is.factor(values)) as.integer(values) else match(values, distinct)
  levels <- class_text(distinct)
  counts <- tabulate(codes, length(levels)) * grepl("\\S", levels, useBytes = TRUE)
  list(
    levels = levels,
    label = function(role) role[codes],
    counts = counts,
    labels = labels,
    is_text = !is_plain_number(values)
  )
}

# The usual outcome needs no search for its levels, which matters with millions of rows.
code_binary <- function(values, counts) {
  label <- function(role) {
    if (identical(role, c(FALSE, TRUE))) as.vector(values, "logical") else role[values + 1L]
  }
  levels <- if (is.logical(values)) c("FALSE", "TRUE") else c("0", "1")
  list(
    levels = levels,
    label = function(role) unname(label(role)),
    counts = counts,
    is_text = FALSE
  )
}

# TRUE for "1" and "TRUE", FALSE for "0" and "FALSE", else NA.
truth_of <- function(text) {
  c(TRUE, TRUE, TRUE, TRUE, FALSE, FALSE, FALSE, FALSE)[
    match(text, c("1", "TRUE", "True", "true", "0", "FALSE", "False", "false"))
  ]
}

choose_classes <- function(coded, present, name, positive, negative) {
  show <- function(levels) if (coded$is_text) quote_text(levels) else levels
  delayedAssign(
    "has",
    sprintf(
      "The outcome %s has %s%s",
      quote_name(name),
      count_of(length(present), "value"),
      if (length(present) > 0) paste0(": ", list_some(show(present))) else ""
    )
  )
  if (length(present) < 2) {
    fail("one_class", paste0(has, ". Both classes are needed."))
  }
  check_spellings(present, name, positive, negative)
  if (length(present) > 2 && (is.null(positive) || is.null(negative))) {
    fail(
      "classes",
      paste0(has, "."),
      many_values_cure(
        show(present[order(present %in% as.character(positive))]),
        coded$is_text,
        name
      )
    )
  }
  is_binary <- length(present) == 2 && setequal(truth_of(present), c(TRUE, FALSE))
  if (is.null(positive) && !is_binary) {
    fail(
      "classes",
      paste0(has, ". Which is the positive class?"),
      sprintf("Add `positive = %s` or `positive = %s`.", show(present[1]), show(present[2]))
    )
  }
  find <- function(class, argument) find_class(class, argument, coded, present, is_binary, has)
  positive <- find(positive %||% TRUE, "positive")
  negative <- if (is.null(negative)) setdiff(present, positive) else find(negative, "negative")
  if (length(negative) == 0 || any(negative %in% positive)) {
    fail(
      "classes",
      sprintf(
        "The classes must differ, but %s would be positive and %s negative.",
        list_some(show(positive)),
        if (length(negative) > 0) list_some(show(negative)) else "nothing"
      )
    )
  }
  list(positive = positive, negative = negative)
}

# Values that differ only in their case or their spaces are most likely one class. They may be two,
# as genotypes are, if both classes are named and each has one of them.
check_spellings <- function(present, name, positive, negative) {
  keys <- if (length(present) <= 100) tolower(trimws(as_shown(present)))
  for (key in unique(keys[duplicated(keys)])) {
    alike <- present[keys == key]
    roles <- class_roles(alike, list(positive = positive, negative = negative))
    is_meant <- if (is.null(negative)) {
      !is.null(positive) && length(unique(roles)) == 1
    } else {
      length(unique(roles)) == 1 || all(c(TRUE, FALSE) %in% roles)
    }
    if (!is_meant) {
      fail(
        "classes",
        sprintf(
          "The outcome %s has %s, which differ only in their case or spaces.",
          quote_name(name),
          list_some(quote_text(alike))
        ),
        c(
          sprintf("Spell them alike, or give a class as c(%s).", toString(quote_text(alike))),
          "If they do differ, name both `positive` and `negative`."
        )
      )
    }
  }
}

many_values_cure <- function(shown, is_text, name) {
  c(
    if (length(shown) > 5 && !is_text) {
      "It may be the marker: write outcome ~ marker, or f(marker, outcome)."
    },
    sprintf(
      "Say which to compare, as in `positive = %s, negative = %s`. Other rows are left out.",
      shown[length(shown)],
      shown[1]
    ),
    "Each can be several values. Make a value NA if it means that the outcome is not known.",
    if (is_text || length(shown) <= 50) {
      sprintf("To set each class against the rest, add `by = %s`.", as_shown(name))
    }
  )
}

find_class <- function(class, argument, coded, present, is_binary, has) {
  if (!is.atomic(class) || length(class) == 0 || anyNA(class)) {
    fail_argument(argument, "one or more values of the outcome", class)
  }
  text <- class_text(class)
  by_label <- !text %in% present & text %in% names(coded$labels)
  text[by_label] <- class_text(coded$labels[text[by_label]])
  by_truth <- is_binary & !is.na(truth_of(text))
  text[by_truth] <- present[match(truth_of(text[by_truth]), truth_of(present))]
  # An unused factor level is no misspelling, so long as the class is not left empty.
  absent <- if (any(text %in% present)) setdiff(text, coded$levels) else text
  if (length(absent) > 0) {
    fail(
      "classes",
      sprintf("`%s` is %s, which no row has.", argument, quote_text(absent[1])),
      paste0(has, ".")
    )
  }
  unique(text)
}

# An outcome without its rows, for a result to keep.
outcome_summary <- function(outcome) {
  outcome[!names(outcome) %in% c("samples", "other_rows", "group_rows")]
}

class_name <- function(values) paste(values, collapse = " or ")

describe_classes <- function(outcome, n_pos = outcome$n_pos, n_neg = outcome$n_neg) {
  with_labels <- function(values) {
    labels <- c(character(), outcome$value_labels)[values]
    as_shown(class_name(ifelse(is.na(labels), values, paste(values, "=", labels))))
  }
  sprintf(
    "Positive class: %s (%s). Negative class: %s (%s).",
    with_labels(outcome$positive),
    count_of(n_pos, "sample"),
    with_labels(outcome$negative),
    count_of(n_neg, "sample")
  )
}

describe_contrast <- function(outcome) {
  paste(
    as_shown(class_name(outcome$positive)),
    "(positive) against",
    as_shown(class_name(outcome$negative))
  )
}

describe_dropped <- function(outcome, n_dropped = outcome$n_missing) {
  n_rows <- outcome$n_pos +
    outcome$n_neg +
    outcome$n_other +
    outcome$n_missing +
    sum(outcome$n_lost)
  c(
    if (max(n_dropped) > 0) {
      sprintf(
        "Dropped %s%s of %s for missing values.",
        if (min(n_dropped) < max(n_dropped)) "up to " else "",
        format_count(max(n_dropped)),
        count_of(n_rows, "row")
      )
    },
    if (outcome$n_other > 0) {
      sprintf("Left out %s in neither class.", count_of(outcome$n_other, "row"))
    }
  )
}

# `direction` is one for all `markers`, or one for each.
describe_direction <- function(direction, markers = NULL) {
  if (length(unique(direction)) == 1) {
    return(sprintf("An AUC above 0.5 means %s values in the positive class.", direction[1]))
  }
  sprintf(
    "An AUC above 0.5 means higher values in the positive class, but lower ones for %s.",
    list_some(quote_name(markers[direction == "lower"]))
  )
}

# Rows that lack the outcome, or are in a class and lack the marker.
count_dropped <- function(outcome, n_pos, n_neg) {
  outcome$n_missing + outcome$n_pos + outcome$n_neg - n_pos - n_neg
}

# Why each marker cannot be analysed, or NA. `found` has its class sizes.
marker_notes <- function(problem, found, n_dropped, estimates) {
  if (!anyNA(estimates)) {
    return(problem)
  }
  note <- problem
  lost <- which(is.na(note) & (found$n_pos == 0 | found$n_neg == 0))
  class <- ifelse(
    found$n_pos[lost] > 0,
    "negative ",
    ifelse(found$n_neg[lost] > 0, "positive ", "")
  )
  note[lost] <- sprintf(
    "No %ssamples are left after dropping %s; both classes are needed.",
    class,
    ifelse(n_dropped[lost] > 0, count_of(n_dropped[lost], "missing value"), "weights of 0")
  )
  is_apart <- is.na(note) & is.na(estimates)
  replace(
    note,
    is_apart,
    "No case with a value of this marker has a control in its stratum or fold."
  )
}

constant_note <- "The marker is constant: it has no useful cut-off."
