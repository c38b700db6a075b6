# A marker's rules, and the columns of a table that state them.
#
# A rule is a list of `side` (the core's Side), `threshold`, `lower` and `cutoff`, each with a value
# for each marker. The search gives a "restricted" and an "unrestricted" rule, and `restrict` says
# which of them is the "chosen" one.

rule_names <- c("chosen", "restricted", "unrestricted")

# In the order of the core's Side.
part_names <- c("all", "high", "low")

part_name <- function(side) part_names[side + 1L]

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

# `part` and `threshold` are the restricted rule's; `direction` and `cutoff` the chosen one's.
rule_columns <- function(rules, scales, outcome) {
  chosen <- pick_rule(rules, "chosen")
  if_analysed <- function(values) replace(values, is.na(rules$restricted$threshold), NA)
  list(
    restrict = if_analysed(rules$restrict),
    part = if_analysed(part_name(rules$restricted$side)),
    threshold = as_reported(rules$restricted$threshold, rule_scales(scales, outcome, "range")),
    direction = replace(c("higher", "lower")[chosen$lower + 1], is.na(chosen$cutoff), NA),
    cutoff = as_reported(chosen$cutoff, rule_scales(scales, outcome, "cutoff"), chosen$lower)
  )
}

# The rules as `rows` state them. What they do not state stays as the search `found` it.
shown_rules <- function(rows, found, scales, outcome) {
  rules <- found
  side <- match(as.character(rows$part), part_names) - 1L
  threshold <- replace(rows$threshold, side %in% 0, -Inf)
  restrict <- rows[["restrict"]] %||% found$restrict
  check_rule_column(rows, "part", !is.na(side), "\"high\", \"low\" or \"all\"")
  check_rule_column(rows, "threshold", is.numeric(threshold) & !is.na(threshold), "a number")
  check_rule_column(rows, "restrict", is.logical(restrict) & !is.na(restrict), "TRUE or FALSE")
  rules$restrict <- restrict & side != 0
  rules$restricted$side <- side
  rules$restricted$threshold <- as_applied(
    threshold,
    found$restricted$threshold,
    rule_scales(scales, outcome, "range")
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
      rule_scales(scales, outcome, "cutoff"),
      classifier$lower
    )
  }
  with_classifier <- function(rule, is_shown) {
    either_rule(is_shown, utils::modifyList(rule, classifier), rule)
  }
  rules$restricted <- with_classifier(rules$restricted, rules$restrict | side == 0)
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

# As in ">= 6.5", or "all". `values` are a marker's, to round a threshold safely.
describe_kept <- function(side, threshold, scale, values = NULL) {
  if (side == 0) "all" else paste(c(">=", "<")[side], format_cut(threshold, scale, values))
}

# The values that a rule calls positive, as in "<= 2.5".
describe_positive <- function(cutoff, lower, scale, values = NULL) {
  if (is.na(cutoff)) {
    return("none")
  }
  paste(if (lower) "<=" else ">=", format_cut(cutoff, scale, values, lower))
}

format_cut <- function(cut, scale, values, lower = FALSE) {
  if (is.null(values)) {
    return(format_marker(if (lower && is_stepped(scale)) floor(cut) else cut, scale, 7))
  }
  format_threshold(cut, values, scale, lower)
}
