# The list of tests, which decides the columns of results and what printouts and plots show.

# `name` is the test's name in the core's kTests, and `label` is what readers see. `p`, `q` and
# `fwer` name its columns. The first test gives the verdict, unless a result's settings name
# another.
rroc_tests <- data.frame(
  name = c("priced", "restricted", "global"),
  label = c("priced", "restricted", "classical"),
  p = c("p.value", "p_restricted", "p_global"),
  q = c("q.value", "q_restricted", "q_global"),
  fwer = c("fwer", "fwer_restricted", "fwer_global")
)

# The columns of some `tests`, by kind: their p-values, their q-values, their family-wise errors.
# `found` is the core's answer.
test_columns <- function(found, tests) {
  results <- found$tests[tests$name]
  p <- lapply(results, `[[`, "p")
  rlang::set_names(
    c(p, lapply(p, stats::p.adjust, "BH"), lapply(results, `[[`, "fwer")),
    c(tests$p, tests$q, tests$fwer)
  )
}

# The markers from the best down, by a test's p-value and then by its statistic. `found` is a list
# of the core's answers, whose markers are numbered one answer after another.
best_first <- function(found, test = rroc_tests$name[1]) {
  results <- vctrs::vec_rbind(
    !!!lapply(found, function(each) {
      result <- each$tests[[test]]
      as_table(p = result$p, statistic = replace(result$statistic, is.na(each$whole$auc), NA))
    })
  )
  order(results$p, -results$statistic)
}
