# The list of tests, which decides the columns of results and what printouts and plots show.

# `name` is the test's name in the core's kTests, and `label` is what readers see. `p`, `q` and
# `fwer` name its columns. The first test orders a screen.
rroc_tests <- data.frame(
  name = c("restricted", "global"),
  label = c("restricted", "classical"),
  p = c("p_restricted", "p_global"),
  q = c("q_restricted", "q_global"),
  fwer = c("fwer_restricted", "fwer_global")
)

# `tests` is from the core's answer. The columns come by kind: all p-values, all q-values, and so on.
test_columns <- function(tests) {
  tests <- tests[rroc_tests$name]
  p <- lapply(tests, `[[`, "p")
  rlang::set_names(
    c(p, lapply(p, stats::p.adjust, "BH"), lapply(tests, `[[`, "fwer")),
    c(rroc_tests$p, rroc_tests$q, rroc_tests$fwer)
  )
}

# The markers from the best down, by the first test's p-value and then by its statistic. `found` is
# a list of the core's answers, whose markers are numbered one answer after another.
best_first <- function(found) {
  leading <- vctrs::vec_rbind(
    !!!lapply(found, function(each) {
      test <- each$tests[[rroc_tests$name[1]]]
      as_table(p = test$p, statistic = replace(test$statistic, is.na(each$whole$auc), NA))
    })
  )
  order(leading$p, -leading$statistic)
}
