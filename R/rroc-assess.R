# The rules that a validation sets side by side, and its table.

# Marker by marker, each of its rules of these `names`.
compared_rules <- function(cell, names) {
  rules <- lapply(names, pick_rule, rules = cell$rules)
  interleaved <- lapply(rlang::set_names(names(rules[[1]])), function(field) {
    c(do.call(rbind, lapply(rules, `[[`, field)))
  })
  with_scorer(interleaved, cell, rep(cell$j, each = length(names)))
}

# `found` has a row for each of compared_rules(). Unless the chosen rule has a row of its own, it is
# one of the others.
validation_table <- function(cell, names, found) {
  each <- function(x) rep(x, each = length(names))
  rule <- rep(names, length(cell$j))
  about <- list(
    outcome = rep(cell$outcome$name, length(rule)),
    marker = each(cell$markers$name[cell$j]),
    rule = rule,
    chosen = if ("chosen" %in% names) {
      rule == "chosen"
    } else {
      each(cell$rules$restrict) == (rule == "restricted")
    },
    rank = each(cell$rules$rank),
    range = describe_ranges(compared_rules(cell, names))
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
