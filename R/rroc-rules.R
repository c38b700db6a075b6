# A marker's rules, and the columns of a table that state them.
#
# The search gives a "restricted" and an "unrestricted" rule (see new_rule()), and `restrict` says
# which of them is the "chosen" one.

rule_names <- c("chosen", "restricted", "unrestricted")

# `found` is the core's answer.
kept_rules <- function(found) {
  c(found$rules, list(restrict = found$restrict, rank = order(best_first(list(found)))))
}

take_rules <- function(rules, j) rapply(rules, function(column) column[j], how = "list")

# `yes` for the markers where `test` is TRUE, else `no`.
either_rule <- function(test, yes, no) {
  Map(ifelse, list(test), yes, no) |> rlang::set_names(names(yes))
}

pick_rule <- function(rules, rule) {
  if (check_choice(rule, rule_names) == "chosen") {
    return(either_rule(rules$restrict, rules$restricted, rules$unrestricted))
  }
  rules[[rule]]
}

# With the cell as its scorer.
cell_rule <- function(cell, rule = "chosen") with_scorer(pick_rule(cell$rules, rule), cell)

# `part` and `threshold` are the restricted rule's; `direction` and `cutoff` the chosen one's.
rule_columns <- function(rules, cell) {
  chosen <- pick_rule(rules, "chosen")
  if_analysed <- function(values) replace(values, is.na(rules$restricted$threshold), NA)
  list(
    restrict = if_analysed(rules$restrict),
    part = if_analysed(rules$restricted$part),
    threshold = as_reported(rules$restricted$threshold, rule_scales(cell, "range")),
    direction = replace(c("higher", "lower")[chosen$lower + 1], is.na(chosen$cutoff), NA),
    cutoff = as_reported(chosen$cutoff, rule_scales(cell, "cutoff"), chosen$lower)
  )
}

# The rules as `rows` state them. What they do not state stays as the search found it.
shown_rules <- function(rows, cell) {
  rules <- found <- cell$found
  part <- as.character(rows$part)
  threshold <- replace(rows$threshold, part %in% "all", -Inf)
  restrict <- rows[["restrict"]] %||% found$restrict
  check_rule_column(rows, "part", part %in% c("all", "high", "low"), "\"high\", \"low\" or \"all\"")
  check_rule_column(rows, "threshold", is.numeric(threshold) & !is.na(threshold), "a number")
  check_rule_column(rows, "restrict", is.logical(restrict) & !is.na(restrict), "TRUE or FALSE")
  rules$restrict <- restrict & part != "all"
  rules$restricted$part <- part
  rules$restricted$threshold <- as_applied(
    threshold,
    found$restricted$threshold,
    rule_scales(cell, "range")
  )

  classifier <- pick_rule(found, "chosen")[c("lower", "cutoff")]
  if (!is.null(rows[["direction"]])) {
    is_known <- rows$direction %in% c("higher", "lower") | is.na(classifier$cutoff)
    check_rule_column(rows, "direction", is_known, "\"higher\" or \"lower\"")
    classifier$lower <- rows$direction %in% "lower"
  }
  if (!is.null(rows[["cutoff"]])) {
    check_rule_column(rows, "cutoff", is.numeric(rows$cutoff) | is.na(rows$cutoff), "a number")
    classifier$cutoff <- as_applied(
      rows$cutoff,
      classifier$cutoff,
      rule_scales(cell, "cutoff"),
      classifier$lower
    )
  }
  classifier$rule_out <- classifier$cutoff
  with_classifier <- function(rule, is_shown) {
    either_rule(is_shown, utils::modifyList(rule, classifier), rule)
  }
  rules$restricted <- with_classifier(rules$restricted, rules$restrict | part == "all")
  rules$unrestricted <- with_classifier(rules$unrestricted, !rules$restrict)
  rules
}

check_rule_column <- function(rows, column, is_valid, wanted) {
  if (!all(is_valid)) {
    fail_argument(column, wanted, as.vector(rows[[column]][!is_valid][1]))
  }
}

# From the numbers that stand for each marker to those that a table shows.
as_reported <- function(cuts, scales, lower = logical(length(cuts))) {
  for (j in which(lengths(scales) > 0)) {
    cuts[j] <- report_thresholds(cuts[j], scales[[j]], lower[j])
  }
  cuts
}

# And back. A report can be coarser than the `exact` number, which serves while it is unchanged.
as_applied <- function(shown, exact, scales, lower = logical(length(shown))) {
  shown <- as.double(shown)
  for (j in which(lengths(scales) > 0 & is.finite(shown))) {
    is_unchanged <- isTRUE(shown[j] == report_thresholds(exact[j], scales[[j]], lower[j]))
    shown[j] <- if (is_unchanged) exact[j] else encode_thresholds(shown[j], scales[[j]], lower[j])
  }
  shown
}
