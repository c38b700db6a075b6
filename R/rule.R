# The one form of a rule: a scorer, a range and cut-offs.
#
# A sample in the range (its `part` and `threshold`) is positive if it reaches `cutoff`, and
# negative if it falls short of `rule_out`. With a `cutoff_high`, the positives lie between the two
# cut-offs, or `outside` them. Each field has a value for each of any number of rules.
new_rule <- function(cutoff, lower, rule_out = cutoff, part = "all", threshold = -Inf) {
  rule <- list(
    part = part,
    threshold = threshold,
    lower = lower,
    cutoff = cutoff,
    rule_out = rule_out,
    cutoff_high = NA_real_,
    outside = FALSE
  )
  lapply(rule, rep_len, length(cutoff))
}

has_two_cutoffs <- function(rule) !is.na(rule$cutoff_high)

# The scorer is a cell's markers `j`: one for all rules, or one for each.
with_scorer <- function(rule, cell, j = cell$j) c(rule, list(scorer = new_scorer(cell, j)))

# For each rule, a factor of "negative", "positive" and "unclassifiable".
classify <- function(rule, batch) {
  scores <- lapply(c("range", "cutoff"), function(kind) {
    rep_len(rule_scores(rule, kind, batch), length(rule$cutoff))
  })
  cpp_classify(rule, scores[[1]], scores[[2]])
}

# For each rule, whether its `scores` are in its range.
in_range <- function(rule, scores) {
  calls <- cpp_classify(
    new_rule(rep(-Inf, length(scores)), FALSE, part = rule$part, threshold = rule$threshold),
    scores,
    scores
  )
  lapply(calls, function(own) (attr(own, "levels") == "positive")[own])
}

# A rule without a range needs no scale for one.
rule_scores <- function(rule, kind, batch) {
  if (kind == "range" && all(rule$part == "all")) {
    return(batch$values)
  }
  scores <- score(rule$scorer, kind, batch, kind == "cutoff" & rule$lower)
  if (kind == "range") {
    replace(scores, rule$part == "all", batch$values[rule$part == "all"])
  } else {
    scores
  }
}

# The markers' scales for a "range" or a "cutoff". A quantile is a plain number.
rule_scales <- function(cell, kind, j = cell$j %||% TRUE) {
  scales <- cell$markers$scale[j]
  if (rescaled(cell$outcome)[[kind]]) vector("list", length(scales)) else scales
}

# As in ">= 6.5" or "all".
describe_ranges <- function(rule) {
  signs <- unname(c(high = ">=", low = "<")[rule$part])
  replace(describe_cuts(rule, "range", rule$threshold, signs, FALSE), rule$part == "all", "all")
}

# The values that each rule calls positive, as in "<= 2.5".
describe_cutoffs <- function(rule) {
  signs <- ifelse(rule$outside, "<", ifelse(rule$lower, "<=", ">="))
  texts <- describe_cuts(rule, "cutoff", rule$cutoff, signs, rule$lower)
  if (any(has_two_cutoffs(rule))) {
    highs <- format_cuts(rule, "cutoff", rule$cutoff_high, FALSE)
    both <- paste(texts, ifelse(rule$outside, "or >=", "and <"), highs)
    texts <- ifelse(has_two_cutoffs(rule), both, texts)
  }
  replace(texts, is.na(rule$cutoff), "none")
}

describe_cuts <- function(rule, kind, cuts, signs, lower) {
  prefix <- if (rescaled(rule$scorer$outcome)[[kind]]) "quantile "
  sprintf("%s %s", paste0(prefix, signs), format_cuts(rule, kind, cuts, lower))
}

# A cut is rounded only as far as it still splits the training scores alike. Those may not have been
# kept, and are too slow to check for a grid of thresholds.
format_cuts <- function(rule, kind, cuts, lower) {
  scorer <- rule$scorer
  j <- unique(scorer$j)
  marker <- rep_len(match(scorer$j, j), length(cuts))
  lower <- rep_len(lower, length(cuts))
  scales <- rule_scales(scorer, kind, j)
  if (is.null(scorer$markers$values)) {
    return(format_scaled(cuts, scales, marker, lower, 7))
  }
  scores <- if (length(cuts) == 0 || length(cuts) > 50 * length(j)) {
    NULL
  } else if (rescaled(scorer$outcome)[[kind]] && (kind == "cutoff" || any(rule$part != "all"))) {
    scorer$j <- j
    score(scorer, kind, own_batch(scorer), kind == "cutoff" & rule$lower[!duplicated(marker)])
  } else {
    some_markers(scorer$markers$values, j)
  }
  format_thresholds(cuts, scores, scales, marker, lower)
}

# A row for each stratum, with its class sizes, its own AUC, and the rule's cuts of these `kinds` in
# the marker's units there.
strata_table <- function(rule, kinds) {
  cell <- rule$scorer
  levels <- cell$outcome$design$strata$levels %||% fail("argument", "This fit has no `strata`.")
  level <- cell$settings$conf_level %||% 0.95
  table <- aucs_by(roc_data(cell, cell$j), cell$samples$strata, levels, level)
  table[names(kinds)] <- Map(kinds, names(kinds), f = function(kind, field) {
    report_thresholds(
      cuts_by_stratum(rule, kind, is_high = field == "cutoff_high")[order(
        levels,
        method = "radix"
      )],
      cell$markers$scale[[cell$j]],
      kind == "cutoff" && rule$lower
    )
  })
  table
}

# The threshold or the cut-off, in the marker's numbers, in the order of the strata's codes.
cuts_by_stratum <- function(rule, kind, is_high = FALSE) {
  cell <- rule$scorer
  cpp_threshold_by_stratum(
    marker_values(cell$markers, cell$j),
    cell$samples,
    kind,
    kind == "cutoff" && rule$lower,
    rule[[
      if (kind == "range") {
        "threshold"
      } else if (is_high) {
        "cutoff_high"
      } else {
        "cutoff"
      }
    ]],
    length(cell$outcome$design$strata$levels)
  )
}
