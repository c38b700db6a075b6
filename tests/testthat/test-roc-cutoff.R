test_that("each criterion finds what a search of all thresholds finds", {
  withr::local_seed(1)
  for (trial in 1:30) {
    y <- c(0, 0, 1, 1, rbinom(sample(5:30, 1), 1, 0.5))
    fit <- suppressWarnings(roc_fit(sample(8, length(y), TRUE) + y, y))
    all <- tidy(fit)
    cutoff <- function(...) suppressMessages(roc_cutoff(fit, ...))$threshold
    best <- function(score) all$threshold[score == max(score)]
    expect_identical(cutoff(), best(all$tp * sum(y == 0) - all$fp * sum(y)))
    expect_identical(cutoff(costs = c(fp = 0.3, fn = 0.1)), best(-3 * all$fp - all$fn))
    expect_identical(
      cutoff(costs = c(fn = 9, fp = 1), prevalence = 0.1),
      best(-all$fn * sum(y == 0) - all$fp * sum(y))
    )
    expect_identical(
      cutoff(sensitivity = 0.7),
      best((10 * all$tp >= 7 * sum(y)) * (100 * all$tn + all$tp))
    )
    expect_identical(
      cutoff(specificity = 0.7),
      best((10 * all$tn >= 7 * sum(y == 0)) * (100 * all$tp + all$tn))
    )
  }
})

test_that("equality is decided on counts, and a threshold gives back its row", {
  # The rounded rates of these cut-offs have unequal sums.
  fit <- roc_fit(1:20, rep(0:1, 10))
  rows <- roc_cutoff(fit)
  expect_identical(nrow(rows), 10L)
  figures <- setdiff(grep("_(low|high)$", names(rows), value = TRUE, invert = TRUE), "criterion")
  expect_equal(tidy(roc_cutoff(fit, threshold = rows$threshold))[figures], tidy(rows)[figures])
  expect_identical(roc_cutoff(roc_fit(1:200, rep(0:1, 100)), sensitivity = 0.07)$tp, 7)
})

test_that("measures and their intervals match base R and a published example", {
  g <- rep(c("control", "case"), each = 3)
  row <- roc_cutoff(roc_fit(c(1, 2, 5, 3, 6, 7), g, positive = "case"), threshold = 2.5)
  expect_equal(c(row$sensitivity, row$specificity, row$lr_pos, row$lr_neg), c(1, 2 / 3, 3, 0))

  # Koopman (1984): 36 of 40 against 16 of 80 has the interval 2.94 to 7.15.
  fit <- roc_fit(c(1, 0, 1, 0), c(1, 1, 0, 0), weights = c(36, 4, 16, 64), weight_type = "counts")
  row <- roc_cutoff(fit)
  expect_equal(round(c(row$lr_pos, row$lr_pos_low, row$lr_pos_high), 2), c(4.5, 2.94, 7.15))
  wilson <- function(hits, n) as.vector(prop.test(hits, n, correct = FALSE)$conf.int)
  expect_equal(c(row$sensitivity_low, row$sensitivity_high), wilson(36, 40))
  expect_equal(c(row$npv_low, row$npv_high), wilson(64, 68))
  expect_equal(c(row$accuracy, row$ppv), c(100 / 120, 36 / 52))

  rare <- roc_cutoff(fit, prevalence = 0.01)
  expect_equal(c(rare$ppv, rare$npv), c(0.009 / (0.009 + 0.198), 0.792 / (0.792 + 0.001)))
  expect_true(rare$ppv_low < rare$ppv && rare$ppv < rare$ppv_high && rare$npv_low < rare$npv)
})

test_that("an empty cell leaves a likelihood ratio one finite limit", {
  row <- roc_cutoff(
    roc_fit(c(1, 0, 0), c(1, 1, 0), weights = c(10, 10, 20), weight_type = "counts"),
    prevalence = 0.1
  )
  expect_identical(c(row$lr_pos, row$lr_pos_high, row$ppv), c(Inf, Inf, 1))
  expect_true(row$lr_pos_low > 2 && row$lr_pos_low < 10)
})

test_that("rules speak in the marker's own terms", {
  grade <- ordered(c("none", "none", "mild", "mild", "severe", "none"), c("none", "mild", "severe"))
  y <- c(0, 0, 1, 1, 1, 1)
  expect_identical(roc_cutoff(roc_fit(grade, y))$rule, ">= mild")
  expect_identical(roc_cutoff(roc_fit(grade, 1 - y, direction = "lower"))$rule, "<= none")
  expect_identical(roc_cutoff(roc_fit(grade, y), threshold = "severe")$tp, 1)
  day <- as.Date("2024-03-01") + c(0, 0, 1, 1, 2, 0)
  expect_identical(roc_cutoff(roc_fit(day, y), threshold = day[5])$rule, ">= 2024-03-03")
  expect_error(roc_cutoff(roc_fit(day, y), threshold = "soon"), class = "rocrange_error_marker")
})

test_that("conflicting or impossible criteria are errors", {
  fit <- roc_fit(c(1, 3, 2, 4), c(0, 0, 1, 1))
  expect_error(roc_cutoff(fit, sensitivity = 0.9, threshold = 2), "only one")
  expect_error(roc_cutoff(fit, sensitivity = 90), "from 0 to 1")
  expect_error(roc_cutoff(fit, costs = c(5, 1)), "named")
  expect_error(roc_cutoff(fit, prevalence = 0), "between 0 and 1")
  expect_error(roc_cutoff(1:3), "roc_fit")
})

test_that("predictions apply the cut-off to new data, found by name", {
  d <- data.frame(
    y = rep(c("no", "yes"), each = 4),
    x = c(1, 2, 3, 6, 5, 7, 8, 4),
    z = c(8:5, 1:3, 9)
  )
  fit <- roc_fit(y ~ log(x) + z, d, positive = "yes", direction = c(z = "lower"))
  new <- data.frame(z = c(1, NA, 9), x = c(2, 4, NA))
  classes <- function(...) factor(c(...), c("no", "yes"))
  expect_identical(predict(fit, new, marker = "log(x)"), classes("no", "yes", NA))
  expect_identical(
    predict(fit, new, threshold = roc_cutoff(fit, marker = "z")),
    classes("yes", NA, "no")
  )
  expect_identical(
    augment(fit, new, marker = "z", threshold = 9)$.pred_class,
    classes("yes", NA, "yes")
  )
  expect_named(augment(fit, marker = "z"), c("y", "z", ".pred_class"))
  expect_error(predict(fit, new), "Choose one")
  expect_error(predict(fit, new["z"], marker = "log(x)"), "no column `x` in `newdata`")
  expect_message(predict(roc_fit(1:6, rep(0:1, 3)), 3), "3 cut-offs are equally good")
  expect_identical(predict(roc_fit(d$x, d$y, positive = "yes"), new), classes("no", "yes", NA))
})

test_that("many markers at once have the cut-offs and curves that each has alone", {
  withr::local_seed(1)
  ill <- rep(0:1, 30)
  data <- data.frame(
    ill,
    a = rnorm(60, ill),
    gone = NA_real_,
    b = replace(round(rnorm(60, -ill), 1), 1:5, NA),
    stage = ordered(letters[1 + rbinom(60, 3, 0.3 + ill / 3)]),
    site = rep(1:2, each = 30)
  )
  directions <- c(a = "higher", gone = "higher", b = "lower", stage = "higher")
  for (strata in list(NULL, data$site)) {
    fit <- function(names) {
      roc_fit(data[names], data$ill, direction = directions[names], strata = strata)
    }
    tables <- list(
      \(fit) tidy(roc_cutoff(fit)),
      \(fit) tidy(roc_cutoff(fit, sensitivity = c(0.5, 0.9))),
      \(fit) tidy(roc_cutoff(fit, sensitivity = 0.95, specificity = 0.95)),
      \(fit) tidy(roc_cutoff(fit, threshold = c(0.2, 1))),
      \(fit) tidy(fit, conf.int = TRUE)
    )
    for (table_of in tables) {
      expect_identical(
        table_of(suppressMessages(fit(names(directions)))),
        vctrs::vec_rbind(!!!lapply(c("a", "b", "stage"), \(name) table_of(fit(name))))
      )
    }
  }
})
