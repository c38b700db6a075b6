# A validation's table, from the rules' calls on one new cohort or on many folds.

# For each marker, a row for its restricted and its unrestricted rule. On new data one of those is
# the chosen rule. Resampling chooses again in every fold, which takes a third row.
#
# Each test has `markers`, their `rules`, and scores_of(rule), which is NA for rows that it does not
# count. `n_rows` is how many there could be.
validation_table <- function(model, tests, samples, n_rows, settings) {
  rules <- c("restricted", "unrestricted", if (settings$resampled) "chosen")
  table <- vctrs::vec_rbind(!!!lapply(rules, assess_rule, model, tests, samples, n_rows, settings))
  table[order(rep(seq_along(model$j), length(rules))), ]
}

assess_rule <- function(rule, model, tests, samples, n_rows, settings) {
  n <- length(model$j)
  tests <- lapply(tests, function(test) {
    rules <- pick_rule(test$rules, rule)
    list(
      values = test$markers,
      lower = rules$lower,
      calls = cpp_rroc_classify(test$scores_of(rules), rules)
    )
  })
  found <- cpp_assess(
    tests,
    samples,
    settings$n_folds,
    settings$prevalence,
    settings$conf_level
  )
  counts <- found$counts
  n_pos <- counts$tp + counts$fn + counts$pos_unclassified
  n_neg <- counts$tn + counts$fp + counts$neg_unclassified
  about <- list(
    outcome = rep(model$outcome$name, n),
    marker = model$markers$name,
    rule = rep(rule, n),
    chosen = if (settings$resampled) {
      rep(rule == "chosen", n)
    } else {
      model$rules$restrict == (rule == "restricted")
    },
    rank = model$rules$rank,
    range = describe_ranges(model, pick_rule(model$rules, rule)),
    n_pos = n_pos,
    n_neg = n_neg,
    n_dropped = round(n_rows - n_pos - n_neg, 6)
  )
  measures <- c(found$overall[1], list(rauc = found$auc), found$measures, found$overall[-1])
  do.call(as_table, c(about, counts, estimate_columns(measures), limit_columns(measures)))
}
