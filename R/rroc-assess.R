# A validation's table, from the rules' calls on one new cohort or on many folds.

# Two rows for each marker: its restricted rule, then its unrestricted one.
validation_table <- function(model, tests, settings) {
  n <- length(model$j)
  values <- if (is.null(model$data)) list(NULL) else model_values(model, NULL)
  ranges <- function(rules) {
    unlist(Map(describe_kept, rules$side, rules$threshold, model$markers$scale, values))
  }
  assess <- function(rule) {
    tests <- lapply(tests, function(test) replace(test, "rules", test$rules[rule]))
    found <- cpp_rroc_assess(tests, settings$n_folds, settings$prevalence, settings$conf_level)
    counts <- found$counts
    n_pos <- counts$tp + counts$fn + counts$pos_unclassified
    n_neg <- counts$tn + counts$fp + counts$neg_unclassified
    about <- list(
      outcome = rep(model$outcome$name, n),
      marker = model$markers$name,
      rule = rep(rule, n),
      rank = model$rules$rank,
      range = ranges(model$rules[[rule]]),
      n_pos = n_pos,
      n_neg = n_neg,
      n_dropped = round(length(tests[[1]]$samples$labels) - n_pos - n_neg, 9)
    )
    do.call(
      as_table,
      c(about, counts, estimate_columns(found$measures), limit_columns(found$measures))
    )
  }
  table <- vctrs::vec_rbind(!!!lapply(c("restricted", "unrestricted"), assess))
  table[order(rep(seq_len(n), 2)), ]
}
