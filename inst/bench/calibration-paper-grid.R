# Simulated diagnostic studies whose truth is known, for calibration-paper.R and the tests.

covers <- function(low, high, truth) unname(low <= truth & truth <= high) %in% TRUE

classes <- function(n) rep(1:0, n)

# The true measures of a cut-off on a normal marker that is shifted by `shift` in the cases.
true_measures <- function(cut, shift, n) {
  se <- stats::pnorm(shift - cut)
  sp <- stats::pnorm(cut)
  c(
    sensitivity = se,
    specificity = sp,
    accuracy = sum(n * c(se, sp)) / sum(n),
    ppv = n[1] * se / (n[1] * se + n[2] * (1 - sp)),
    npv = n[2] * sp / (n[2] * sp + n[1] * (1 - se)),
    lr_pos = se / (1 - sp),
    lr_neg = (1 - se) / sp
  )
}

wide_covers <- function(row, truth) {
  limit <- function(side) unlist(row[paste0(names(truth), side)])
  stats::setNames(covers(limit("_low"), limit("_high"), truth), names(truth))
}

# By roc_boot() and by roc_validate(), with the mean Youden index: apparent, corrected and true.
cutoff_coverage <- function(n, shift, n_studies, ...) {
  one <- function(...) {
    fit <- roc_fit(stats::rnorm(sum(n), shift * classes(n)), classes(n), threads = 1)
    boot <- roc_boot(fit, 300, ..., threads = 1)
    truth <- true_measures(boot$estimate[2], shift, n)
    validated <- suppressMessages(roc_validate(fit, ..., n_repeats = 4))
    rbind(
      roc_boot = c(
        covers(boot$conf.low[3:9], boot$conf.high[3:9], truth),
        apparent = sum(boot$estimate[3:4]) - 1,
        corrected = sum(boot$corrected[3:4]) - 1,
        true = sum(truth[1:2]) - 1
      ),
      roc_validate = c(
        wide_covers(validated, truth),
        validated$youden_apparent,
        validated$youden,
        sum(truth[1:2]) - 1
      )
    )
  }
  found <- Reduce(`+`, lapply(seq_len(n_studies), function(i) one(...))) / n_studies
  colnames(found)[1:7] <- names(true_measures(0, 0, n))
  found
}

# The grey zone's share and likelihood ratio by resampling, and the average precision.
other_coverage <- function(n, shift, n_studies) {
  precision_at <- function(x) {
    stats::dnorm(x, shift) / (1 + n[2] / n[1] * stats::pnorm(-x) / stats::pnorm(shift - x))
  }
  average <- stats::integrate(precision_at, -8, 12)$value
  rowMeans(replicate(n_studies, {
    fit <- roc_fit(stats::rnorm(sum(n), shift * classes(n)), classes(n), threads = 1)
    zone <- suppressMessages(roc_validate(fit, sensitivity = 0.9, specificity = 0.9, n_repeats = 4))
    inside <- c(diff(stats::pnorm(zone$threshold, shift)), diff(stats::pnorm(zone$threshold)))
    precision <- glance(fit, "precision")
    c(
      wide_covers(zone[1, ], c(grey = sum(n * inside) / sum(n), lr_grey = inside[1] / inside[2])),
      precision = covers(precision$conf.low, precision$conf.high, average)
    )
  }))
}

# Independent normal predictors, shifted by `shifts` in the cases.
model_study <- function(n, shifts) {
  y <- classes(n)
  data.frame(y, x = matrix(stats::rnorm(sum(n) * length(shifts)), sum(n)) + outer(y, shifts))
}

true_separation <- function(model, shifts) {
  slopes <- stats::coef(model)[-1]
  sum(slopes * shifts[seq_along(slopes)]) / sqrt(sum(slopes^2))
}

true_auc <- function(model, shifts) stats::pnorm(true_separation(model, shifts) / sqrt(2))

# A model's AUC and its band at an FPR of 0.2; and the same from held-out predictions by fold.
model_coverage <- function(n, shifts, n_studies) {
  rowMeans(replicate(n_studies, {
    study <- model_study(n, shifts)
    model <- stats::glm(y ~ ., stats::binomial, study)
    fit <- suppressMessages(roc_fit(model))
    fold <- c(sample(rep_len(1:5, n[1])), sample(rep_len(1:5, n[2])))
    held_out <- unsplit(
      lapply(1:5, function(k) {
        stats::predict(stats::glm(y ~ ., stats::binomial, study[fold != k, ]), study[fold == k, ])
      }),
      fold
    )
    folds <- suppressWarnings(roc_fit(unname(held_out), study$y, folds = fold, threads = 1))
    auc <- true_auc(model, shifts)
    tpr <- stats::pnorm(true_separation(model, shifts) + stats::qnorm(0.2))
    holds <- function(row, truth) covers(row$conf.low, row$conf.high, truth)
    c(
      true = auc,
      unlist(glance(fit)[c("auc", "auc_apparent")]),
      covers = holds(glance(fit), auc),
      band = holds(tidy(fit)[21, ], tpr),
      by_fold = holds(glance(folds), auc),
      its_band = holds(tidy(folds)[21, ], tpr)
    )
  }))
}

# The last predictor is added to the others.
added_value <- function(n, shifts, n_studies) {
  rowMeans(replicate(n_studies, {
    study <- model_study(n, shifts)
    models <- lapply(list(study[-ncol(study)], study), function(data) {
      stats::glm(y ~ ., stats::binomial, data)
    })
    found <- suppressMessages(roc_compare(models[[1]], models[[2]]))
    gain <- true_auc(models[[2]], shifts) - true_auc(models[[1]], shifts)
    c(
      true = gain,
      gain = found$estimate,
      covers = covers(found$conf.low, found$conf.high, gain),
      rejects = found$p.value < 0.05
    )
  }))
}

# The power that roc_size() promises, and that of simulated studies of its size.
achieved_power <- function(auc, n_studies, null = NULL, correlation = NULL, ...) {
  plan <- roc_size(auc, null = null, correlation = correlation, ...)
  y <- classes(c(plan$n_pos, plan$n_neg))
  draw <- function() matrix(stats::rnorm(length(y) * n_studies), length(y))
  noise <- draw()
  first <- noise + sqrt(2) * stats::qnorm(auc[1]) * y
  rejects <- if (length(auc) == 1) {
    found <- glance(suppressWarnings(roc_fit(first, y)))
    if (is.null(null)) found$p.value < 0.05 else (found$conf.low > null) %in% c(TRUE, NA)
  } else {
    r <- correlation %||% 0
    second <- r * noise + sqrt(1 - r^2) * draw() + sqrt(2) * stats::qnorm(auc[2]) * y
    vapply(
      seq_len(n_studies),
      function(i) {
        found <- suppressMessages(roc_compare(
          cbind(first[, i], second[, i]),
          y,
          paired = !is.null(correlation),
          threads = 1
        ))
        found$conf.low > (null %||% 0)
      },
      NA
    )
  }
  c(n_pos = plan$n_pos, n_neg = plan$n_neg, planned = plan$power, achieved = mean(rejects))
}

`%||%` <- rlang::`%||%`
