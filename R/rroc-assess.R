# The rules that a validation sets side by side, and its table.

# Marker by marker, each of its rules of these `names`.
compared_rules <- function(cell, names) {
  rules <- lapply(names, pick_rule, rules = cell$rules)
  interleaved <- lapply(rlang::set_names(names(rules[[1]])), function(field) {
    c(do.call(rbind, lapply(rules, `[[`, field)))
  })
  with_scorer(interleaved, cell, rep(cell$j, each = length(names)))
}

both_ends_range <- "both ends"

# On new data the chosen rule needs a row of its own only if it is neither of the others.
validate_on_cohort <- function(cell, controls, settings) {
  has_two <- has_two_cutoffs(cell$rules$both_ends)
  names <- c(rule_names[-1], if (any(has_two)) "chosen")
  found <- try_on_cohort(compared_rules(cell, names), controls, settings)
  table <- validation_table(cell, names, found)
  table[c("p.value", "q.value", "other_scale")] <- found[c("p.value", "p.value", "other_scale")]
  chosen <- ifelse(has_two, "chosen", ifelse(cell$rules$restrict, "restricted", "unrestricted"))
  table$chosen <- table$rule == rep(chosen, each = length(names))
  table <- table[table$chosen | table$rule != "chosen", ]
  # The chosen rules are a family of their own, since they are the ones to report.
  table$q.value <- stats::p.adjust(table$p.value, "BH")
  table$q.value[table$chosen] <- stats::p.adjust(table$p.value[table$chosen], "BH")
  table
}

# Quoted, with their groups.
markers_on_other_scale <- function(table) {
  rows <- plain_table(table)[which(as.logical(table[["other_scale"]])), ]
  keys <- rows[seq_len(match("marker", names(rows)) - 1)][-1]
  lapply(seq_len(nrow(rows)), function(i) in_cohort(quote_name(rows$marker[i]), keys[i, ]))
}

# `found` has a row for each of compared_rules().
validation_table <- function(cell, names, found) {
  each <- function(x) rep(x, each = length(names))
  rule <- rep(names, length(cell$j))
  rules <- compared_rules(cell, names)
  about <- list(
    outcome = rep(cell$outcome$name, length(rule)),
    marker = each(cell$markers$name[cell$j]),
    rule = rule,
    chosen = rule == "chosen",
    rank = each(cell$rules$rank),
    range = replace(
      describe_ranges(rules),
      has_two_cutoffs(rules) & rules$part == "all",
      both_ends_range
    )
  )
  names(found) <- sub("^auc", "rauc", names(found))
  counts <- c(
    "n_pos",
    "n_neg",
    "n_dropped",
    "tp",
    "fp",
    "tn",
    "fn",
    "pos_unclassified",
    "neg_unclassified"
  )
  measures <- c(
    "classifiable",
    "rauc",
    cutoff_terms[-1],
    "sensitivity_all",
    "specificity_all",
    "accuracy_all"
  )
  do.call(as_table, c(about, found[c(counts, measures, limit_names(measures))]))
}
