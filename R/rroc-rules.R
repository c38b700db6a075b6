# A marker's rules, and the columns of a table that state them.
#
# The search gives a "restricted" and an "unrestricted" rule (see new_rule()), and `restrict` says
# which of them is the "chosen" one. But where `both_ends` has cut-offs, that is.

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
  if (check_choice(rule, rule_names) != "chosen") {
    return(rules[[rule]])
  }
  either_rule(has_two_cutoffs(rules$both_ends), rules$both_ends, with_one_cutoff(rules))
}

with_one_cutoff <- function(rules) either_rule(rules$restrict, rules$restricted, rules$unrestricted)

without_both_ends <- function(rules) {
  replace(rules, "both_ends", list(new_rule(rep(NA_real_, length(rules$restrict)), FALSE)))
}

rule_directions <- c("higher", "lower", "inside", "outside")

# With the cell as its scorer.
cell_rule <- function(cell, rule = "chosen") with_scorer(pick_rule(cell$rules, rule), cell)

# `part` and `threshold` are the restricted rule's; `direction` and `cutoff` the chosen one's.
rule_columns <- function(rules, cell) {
  chosen <- pick_rule(rules, "chosen")
  direction <- rule_directions[ifelse(
    has_two_cutoffs(chosen),
    3 + chosen$outside,
    1 + chosen$lower
  )]
  if_analysed <- function(values) replace(values, is.na(rules$restricted$threshold), NA)
  list(
    restrict = if_analysed(rules$restrict),
    part = if_analysed(rules$restricted$part),
    threshold = as_reported(rules$restricted$threshold, rule_scales(cell, "range")),
    direction = replace(direction, is.na(chosen$cutoff), NA),
    cutoff = as_reported(chosen$cutoff, rule_scales(cell, "cutoff"), chosen$lower),
    cutoff_high = as_reported(chosen$cutoff_high, rule_scales(cell, "cutoff"))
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

  classifier <- shown_classifier(rows, pick_rule(found, "chosen"), rule_scales(cell, "cutoff"))
  has_two <- has_two_cutoffs(classifier)
  with_classifier <- function(rule, is_shown) {
    either_rule(is_shown, utils::modifyList(rule, classifier), rule)
  }
  # Two cut-offs need no range, but one that the user has set applies to them too.
  is_set <- rules$restrict &
    (part != found$restricted$part |
      !is_rounded(rules$restricted$threshold, found$restricted$threshold))
  whole <- without_both_ends(rules)$both_ends
  rules$both_ends <- with_classifier(
    either_rule(is_set & has_two, rules$restricted, whole),
    has_two
  )
  rules$restricted <- with_classifier(rules$restricted, !has_two & (rules$restrict | part == "all"))
  rules$unrestricted <- with_classifier(rules$unrestricted, !has_two & !rules$restrict)
  rules
}

is_rounded <- function(shown, exact) {
  Reduce(
    `|`,
    lapply(1:15, function(k) shown == round(exact, k - 1) | shown == signif(exact, k)),
    shown == exact
  )
}

# The `chosen` rules' directions and cut-offs, as `rows` state them.
shown_classifier <- function(rows, chosen, scales) {
  classifier <- chosen[c("lower", "cutoff", "cutoff_high", "outside")]
  has_two <- has_two_cutoffs(chosen)
  if (!is.null(rows[["direction"]])) {
    is_known <- rows$direction %in% rule_directions | is.na(classifier$cutoff)
    wanted <- list_some(quote_text(rule_directions), last = "or")
    check_rule_column(rows, "direction", is_known, wanted)
    classifier$lower <- rows$direction %in% "lower"
    classifier$outside <- rows$direction %in% "outside"
    has_two <- rows$direction %in% c("inside", "outside")
  }
  for (name in intersect(c("cutoff", "cutoff_high"), names(rows))) {
    check_rule_column(rows, name, is.numeric(rows[[name]]) | is.na(rows[[name]]), "a number")
    classifier[[name]] <- as_applied(rows[[name]], chosen[[name]], scales, classifier$lower)
  }
  rows$cutoff_high <- classifier$cutoff_high
  is_above <- (classifier$cutoff_high >= classifier$cutoff) %in% TRUE
  check_rule_column(rows, "cutoff_high", is_above | !has_two, "a number of at least `cutoff`")
  classifier$cutoff_high[!has_two] <- NA
  c(classifier, list(rule_out = classifier$cutoff))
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
