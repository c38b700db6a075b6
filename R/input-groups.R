# The groups of `by`, and the horizons. Each makes an outcome of its own, whose `group` has a value
# for each column that tells its rows apart in a table.

most_groups <- 1000

# The columns that dplyr has grouped a table by.
grouping_of <- function(table) {
  if (is.data.frame(table)) setdiff(names(attr(table, "groups")), ".rows")
}

# `extras` with one `by` for each column that the table is grouped by, or that `by` names.
with_groups <- function(extras, table) {
  term <- if (!is.null(extras$by)) rlang::quo_get_expr(extras$by)
  parts <- if (rlang::is_call(term, "c")) as.list(term)[-1] else list(term)
  is_column <- function(x) {
    (is.name(x) || rlang::is_string(x)) && as.character(x) %in% colnames(table)
  }
  named <- if (all(vapply(parts, is_column, NA))) vapply(parts, as.character, "")
  columns <- union(grouping_of(table), named)
  each <- lapply(columns, function(name) rlang::new_quosure(as.name(name), emptyenv()))
  c(rlang::set_names(each, rep("by", length(each))), extras[names(extras) != "by" | is.null(named)])
}

# For a named list of columns, the `key` and the rows (`loc`) of each group, in order.
find_groups <- function(columns) {
  for (name in names(columns)) {
    code_groups(columns[[name]], sprintf("groups of %s", quote_name(name)))
  }
  groups <- vctrs::vec_group_loc(do.call(as_table, lapply(columns, plain_groups)))
  groups <- groups[!Reduce(`|`, lapply(groups$key, is_blank)), ]
  if (nrow(groups) > most_groups) {
    fail_limit("`by`", most_groups, nrow(groups), "groups")
  }
  groups[do.call(order, c(unname(groups$key), method = "radix")), ]
}

# A list of the outcome within each group that has both classes.
split_outcome <- function(outcome, by) {
  if (length(by) == 0) {
    return(list(outcome))
  }
  names(by) <- vapply(by, `[[`, "", "name")
  groups <- find_groups(lapply(by, `[[`, "values"))
  outcome$design$by <- lapply(by, `[[`, "recipe")
  parts <- Map(outcome_in_group, vctrs::vec_chop(groups$key), groups$loc, list(outcome))
  has_both <- vapply(parts, function(part) part$n_pos > 0 && part$n_neg > 0, NA)
  if (!any(has_both)) {
    fail("one_class", sprintf("No group of %s has both classes.", list_some(quote_name(names(by)))))
  }
  if (!all(has_both)) {
    lacking <- vapply(parts[!has_both], function(part) describe_group(part$group), "")
    tell("groups", sprintf("Left out for lack of a class: %s.", list_some(lacking)))
  }
  parts[has_both]
}

outcome_in_group <- function(key, rows, outcome) {
  part <- without_rows(outcome, -rows)
  part$n_other <- sum(outcome$other_rows %in% rows)
  part$n_missing <- length(rows) - sum(in_use(part$samples)) - part$n_other
  part$group <- c(as.list(key), outcome$group)
  part$group_rows <- rows
  part
}

# Grouping by the outcome itself sets each of its classes against the rest.
each_against_rest <- function(values, name, positive, negative, recipes) {
  if (!is.null(positive) || !is.null(negative)) {
    fail(
      "argument",
      "`by` the outcome sets each class against the rest, so it takes no `positive` or `negative`."
    )
  }
  classes <- sort(
    code_groups(values, sprintf("classes of %s", quote_name(name)))$levels,
    method = "radix"
  )
  if (length(classes) > most_groups) {
    fail_limit("`by`", most_groups, length(classes), "groups")
  }
  lapply(seq_along(classes), function(k) {
    outcome <- read_outcome(values, name, classes[k], if (length(classes) > 1) classes[-k], recipes)
    outcome$group <- rlang::set_names(list(classes[k]), name)
    outcome
  })
}

# As in "sex = f, horizon = 365".
describe_group <- function(group) {
  toString(paste(
    as_shown(names(group)),
    "=",
    vapply(group, function(x) as_shown(class_text(x)), "")
  ))
}

# The outcome's name, with its group if it has one.
describe_outcome <- function(outcome) {
  paste0(
    as_shown(outcome$name),
    if (length(outcome$group) > 0) sprintf(" (%s)", describe_group(outcome$group))
  )
}

# Errors in `code` say which group they are about.
in_group <- function(outcome, code) {
  withCallingHandlers(code, rocrange_error = function(e) {
    if (!is.null(outcome$design$by)) {
      e$message[1] <- sprintf("In the group %s: %s", describe_group(outcome$group), e$message[1])
      stop(e)
    }
  })
}

# `table` with the group's columns in front, or after its first `after` columns. One that is named
# like a column of the table gets "by_" before its name.
with_group <- function(table, outcome, after = 0) {
  group <- outcome$group
  if (length(group) == 0) {
    return(table)
  }
  is_taken <- names(group) %in% names(table)
  names(group)[is_taken] <- paste0("by_", names(group)[is_taken])
  columns <- append(as.list(plain_table(table)), lapply(group, rep, nrow(table)), after)
  tibble::new_tibble(columns, nrow = nrow(table))
}

# Which rows of a result belong to the outcome. A column that is gone rules out none.
is_of_outcome <- function(rows, outcome) {
  wanted <- as.list(outcome$group)
  is_moved <- sprintf("by_%s", names(wanted)) %in% setdiff(names(rows), names(wanted))
  names(wanted)[is_moved] <- paste0("by_", names(wanted)[is_moved])
  wanted <- c(wanted, list(outcome = outcome$name))
  is_same <- lapply(intersect(names(wanted), names(rows)), function(name) {
    class_text(rows[[name]]) %in% class_text(wanted[[name]])
  })
  Reduce(`&`, is_same, rep(TRUE, nrow(rows)))
}

# For each row of a table, its `outcome` with the groups, whose columns stand before `marker`.
outcome_labels <- function(rows) {
  between <- seq_along(rows) > match("outcome", names(rows)) &
    seq_along(rows) < match("marker", names(rows))
  keys <- vctrs::vec_group_loc(plain_table(rows)[c("outcome", names(rows)[between])])
  labels <- vapply(
    vctrs::vec_chop(keys$key),
    function(key) describe_outcome(list(name = key$outcome, group = as.list(key[-1]))),
    ""
  )
  rep(labels, lengths(keys$loc))[order(unlist(keys$loc))]
}
