# Repeated test-result-dependent samples from a known population, for tds.R and the tests.

covers <- function(low, high, truth) unname(low <= truth & truth <= high) %in% TRUE

tails_design <- function() tds_design(c(0.15, 0.85), c(300, 100, 100, 100), unit = "quantile")

# `people` has `y` and `d`. Each study's cohort is `n_cohort` of them, drawn with replacement;
# unless `knows_cohort`, the fit is not told its counts. The cut-off is the 75th percentile.
tds_coverage <- function(people, n_studies, knows_cohort = TRUE, n_cohort = 5000) {
  people <- stats::na.omit(people)
  whole <- roc_fit(d ~ y, people)
  curve <- tidy(whole)
  cut <- stats::quantile(people$y, 0.75, names = FALSE)
  measures <- c("sensitivity", "specificity", "ppv")
  truth <- c(
    auc = roc_area(whole),
    partial = roc_area(whole, fpr = c(0, 0.1)),
    tpr = stats::approx(curve$fpr, curve$tpr, 0.1, ties = "ordered")$y,
    unlist(roc_cutoff(whole, threshold = cut)[measures])
  )
  draw <- function(n) people[sample.int(nrow(people), n, replace = TRUE), ]
  found <- replicate(n_studies, {
    sample <- tds_sample(draw(n_cohort), "y", tails_design())
    attr(sample, "sampling")$n <- if (knows_cohort) nrow(sample) else 0
    fit <- tds_fit(d ~ y, sample)
    limits <- c("conf.low", "conf.high")
    at_cut <- suppressMessages(roc_cutoff(fit, threshold = cut))
    rows <- rbind(
      tds_auc(fit)[limits],
      tds_auc(fit, fpr = c(0, 0.1))[limits],
      tds_roc(fit, 0.1)[limits],
      data.frame(
        conf.low = unlist(at_cut[paste0(measures, "_low")]),
        conf.high = unlist(at_cut[paste0(measures, "_high")])
      )
    )
    c(covers(rows$conf.low, rows$conf.high, truth), glance(fit)$auc, roc_area(d ~ y, draw(600)))
  })
  c(
    stats::setNames(rowMeans(found[1:6, ]), names(truth)),
    se = stats::sd(found[7, ]),
    se_random = stats::sd(found[8, ])
  )
}

# The curve at x = 1, where the errors are skew-normal.
covariate_coverage <- function(n_studies) {
  model <- tds_model(errors = "skew-normal", shape = 8, shift = 0.4, interaction = 0.2)
  at <- data.frame(x = 1)
  ask <- function(fit) {
    rbind(
      tds_auc(fit, at)[-(1:4)],
      tds_auc(fit, at, c(0, 0.1))[-(1:4)],
      tds_roc(fit, 0.1, at)[-(1:3)]
    )
  }
  truth <- ask(model)$estimate
  found <- replicate(n_studies, {
    rows <- ask(tds_fit(d ~ y, tds_simulate(model, tails_design(), n_cohort = 5000), ~x))
    cbind(bias = rows$estimate - truth, coverage = covers(rows$conf.low, rows$conf.high, truth))
  })
  `rownames<-`(apply(found, 1:2, mean), c("auc", "partial", "tpr"))
}
