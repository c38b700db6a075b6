skip_if_not_installed("MASS")
fit <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
new <- MASS::Pima.te
ill <- new$type == "Yes"

test_that("a locked cut-off is counted on the new cohort", {
  found <- roc_validate(fit, new)
  expected <- roc_cutoff(roc_fit(new$glu, ill), threshold = 123.5)
  shared <- setdiff(intersect(names(found), names(expected)), c("marker", "criterion"))
  expect_equal(tidy(found)[shared], tidy(expected)[shared])
  expect_equal(found$auc, brute_auc(new$glu, ill))
  expect_equal(found$sensitivity_apparent, 53 / 68)
  lower <- roc_fit(type ~ I(-glu), MASS::Pima.tr, positive = "Yes", direction = "lower")
  expect_equal(roc_validate(lower, new)$youden, found$youden)
})

test_that("resampling chooses the cut-off again in every fold", {
  old <- MASS::Pima.tr
  folds <- withr::with_seed(1, held_out_rows(deal_folds(cells_of(fit)[[1]]$samples, 5, 1)))
  n_found <- vapply(
    folds,
    function(rows) {
      cut <- roc_cutoff(roc_fit(type ~ glu, old[-rows, ], positive = "Yes"), sensitivity = 0.9)
      sum(old$glu[rows] >= cut$threshold & old$type[rows] == "Yes")
    },
    0
  )
  expect_equal(
    withr::with_seed(1, roc_validate(fit, sensitivity = 0.9, n_repeats = 1))$tp,
    sum(n_found)
  )
  expect_error(roc_validate(fit, threshold = roc_cutoff(fit)), "need `newdata`")
})

test_that("a validation follows the fit's design and weights", {
  withr::local_seed(1)
  study <- data.frame(y = 0:1, batch = rep(1:2, each = 200), w = c(1, 3), id = rep(1:200, 2))
  study$x <- rnorm(400, study$y + 5 * study$batch)
  fits <- list(
    roc_fit(y ~ x, study, strata = batch),
    roc_fit(y ~ x, study, subject = id, by = batch)
  )
  for (each in fits) {
    expect_equal(roc_validate(each, study)$youden, roc_validate(each)$youden_apparent)
    expect_lt(max(abs(roc_validate(each)$youden - 0.38)), 0.2)
  }
  for (type in c("counts", "sampling")) {
    weighted <- roc_fit(y ~ x, study[1:200, ], weights = w, weight_type = type)
    expect_error(roc_validate(weighted, study), "has weights")
    expect_equal(
      roc_validate(weighted, study[1:200, ], weights = w, weight_type = type)$ppv,
      roc_cutoff(weighted)$ppv[1],
      tolerance = 0.02
    )
    expect_gt(roc_validate(weighted)$ppv, 0.8)
  }
})

test_that("a grey zone lies between the cut-offs to rule out and to rule in", {
  zone <- roc_cutoff(fit, sensitivity = 0.95, specificity = 0.95)
  alone <- c(
    roc_cutoff(fit, sensitivity = 0.95)$threshold,
    roc_cutoff(fit, specificity = 0.95)$threshold
  )
  expect_identical(zone$threshold, alone)
  is_grey <- new$glu >= alone[1] & new$glu < alone[2]
  expect_identical(predict(fit, new, threshold = zone) == "unclassifiable", is_grey)
  validated <- roc_validate(fit, new, threshold = zone[2:1, ])
  expect_equal(validated$grey, rep(mean(is_grey), 2))
  expect_equal(validated$lr_grey[1], mean(is_grey[ill]) / mean(is_grey[!ill]))
  expect_equal(zone$grey[1], mean(predict(fit, threshold = zone) == "unclassifiable"))
  expect_draws(autoplot(fit, threshold = zone))
  expect_draws(autoplot(fit, "density", threshold = zone))
  none <- roc_cutoff(fit, sensitivity = 0.5, specificity = 0.5)
  expect_identical(c(none$threshold, none$grey), c(123.5, 123.5, 0, 0))
  expect_match(printed(none), "no grey zone")
})

test_that("average precision is the mean PPV at the cases, with the jackknife's error", {
  average <- function(x, y) mean(vapply(x[y], function(cut) mean(y[x >= cut]), 0))
  found <- glance(roc_fit(new$glu, ill), "precision")
  expect_equal(found$average_precision, average(new$glu, ill))
  left_out <- vapply(seq_along(ill), function(i) average(new$glu[-i], ill[-i]), 0)
  expect_equal(
    found$std.error,
    sd(left_out) * (length(ill) - 1) / sqrt(length(ill)),
    tolerance = 0.05
  )
  expect_draws(autoplot(fit, "precision"))
  expect_error(
    glance(roc_fit(new$glu, ill, strata = new$age > 30), "precision"),
    "cannot be combined"
  )
})

test_that("a marker that runs the other way is pointed out", {
  withr::local_seed(1)
  x <- noise(332, 10)
  x[, 10] <- -new$glu
  colnames(x) <- c(letters[1:9], "reversed")
  many <- roc_fit(x, ill)
  expect_message(roc_compare(cbind(a = new$glu, b = -new$glu), ill), "would be 0.00, not 0.59")
  expect_message(predict(many, marker = "reversed", threshold = -120), "other way")
  expect_match(
    ggplot2::ggplot_build(autoplot(many))$plot$scales$get_scales("colour")$labels[1],
    "^reversed"
  )
})
