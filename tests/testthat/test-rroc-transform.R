signed <- data.frame(y = c(1, 0, 0, 0, 0, 0, 1, 1, 1, 1), x = c(1, 2, 2, 3, 4, 5, 5, 6, 7, 8) - 4)

restricted <- function(...) rroc_transform(..., rule = "restricted")

test_that("values outside the range are clamped, whatever their sign", {
  screen <- rroc_screen(y ~ x + I(-x), signed, n_perm = 0)
  new <- data.frame(id = letters[1:4], x = c(-9, -1, NA, 3))
  expect_identical(
    restricted(screen, new, indicator = TRUE),
    tibble::tibble(
      id = new$id,
      x = c(-2.5, -1, NA, 3),
      `I(-x)` = c(2.5, 1, NA, -3),
      x_kept = c(0L, 1L, NA, 1L),
      `I(-x)_kept` = x_kept
    )
  )
  expect_identical(restricted(screen, new, outside = NA)$x, c(NA, -1, NA, 3))
  expect_identical(restricted(screen, new, outside = -99)$x, c(-99, -1, NA, 3))
  expect_error(restricted(screen, new, outside = -1), "among the kept values of `x`")
  expect_named(restricted(screen[1, ]), "x")
  expect_error(restricted(screen, new["id"]), "no column `x`")
})

test_that("a screen of several outcomes needs one named", {
  screen <- rroc_screen(cbind(y, z = 1 - y) ~ x, signed, n_perm = 0)
  expect_error(restricted(screen, signed), "`outcome` must be")
  expect_identical(restricted(screen, signed, outcome = "z")$x[1], -2.5)
})

test_that("the recipe step learns in prep() alone", {
  skip_if_not_installed("recipes")
  training <- transform(signed, y = factor(y, labels = c("control", "case")))
  recipe <- step_restrict(
    recipes::recipe(y ~ x, training),
    recipes::all_predictors(),
    indicator = TRUE,
    rule = "restricted"
  )
  expect_identical(tidy(recipe, 1)$threshold, NA_real_)
  trained <- recipes::prep(recipe)
  expect_identical(unlist(tidy(trained, 1)[1:3]), c(terms = "x", part = "high", threshold = "-2.5"))
  expect_identical(
    recipes::bake(trained, data.frame(x = c(-9, 9))),
    tibble::tibble(x = c(-2.5, 9), x_kept = 0:1)
  )
  expect_identical(
    recipes::bake(trained, transform(training, y = rev(y)))$x,
    recipes::bake(trained, NULL)$x
  )
  again <- recipes::prep(trained, transform(training, x = x + 1), fresh = TRUE)
  expect_identical(tidy(again, 1)$threshold, -1.5)
  expect_true("rocrange" %in% generics::required_pkgs(trained))
  expect_null(trained$steps[[1]]$screen |> attr("analysis") |> getElement("data"))
  empty <- recipes::prep(step_restrict(recipes::recipe(y ~ x, training)))
  expect_identical(recipes::bake(empty, NULL)$x, training$x)
})

test_that("by default only the markers that earn their restriction are recoded", {
  cohort <- data.frame(y = factor(rep(0:1, each = 50)), z = qnorm(ppoints(50)))
  cohort <- transform(
    cohort,
    shifted = replace(z + (y == 1), 1, 9),
    spread = z * (1 + 3 * (y == 1))
  )
  screen <- rroc_screen(y ~ shifted + spread, cohort, n_perm = 0)
  expect_identical(screen$part == "all", c(FALSE, FALSE))
  recoded <- rroc_transform(screen, cohort, outside = NA)
  expect_identical(vapply(recoded[3:4], anyNA, NA), c(shifted = FALSE, spread = TRUE))
  expect_identical(rroc_transform(screen, cohort, rule = "unrestricted"), tibble::as_tibble(cohort))
  cells <- tidy(screen, "heatmap")
  expect_false(any(cells$call == "excluded"))
  one_end <- tidy(replace(screen, "direction", "higher"), "heatmap")
  expect_identical(unique(one_end$marker[one_end$call == "excluded"]), "spread")
  skip_if_not_installed("recipes")
  step <- step_restrict(
    recipes::recipe(y ~ shifted + spread, cohort),
    shifted,
    spread,
    outside = NA
  )
  trained <- recipes::prep(step)
  expect_identical(recipes::bake(trained, NULL)[1:2], recoded[3:4])
  expect_identical(with(tidy(trained, 1), part[terms == "shifted"]), "all")
})

test_that("the step keeps its best markers, can be tuned, and names what it cannot use", {
  for (package in c("recipes", "MASS")) {
    skip_if_not_installed(package)
  }
  pima <- transform(MASS::Pima.tr, site = "a", lab = factor(1:2))
  start <- recipes::recipe(type ~ ., pima)
  best <- step_restrict(start, recipes::all_numeric_predictors(), n_best = 2)
  expect_named(
    recipes::bake(recipes::prep(best), pima),
    c("glu", "age", "site", "lab", "type"),
    ignore.order = TRUE
  )
  expect_identical(generics::tunable(best$steps[[1]])$name, c("min_kept", "n_best"))
  expect_error(
    recipes::prep(step_restrict(start, recipes::all_predictors())),
    "cannot use `site` and `lab`"
  )
})

test_that("the step honours case weights", {
  for (package in c("recipes", "hardhat")) {
    skip_if_not_installed(package)
  }
  withr::local_seed(1)
  study <- data.frame(y = factor(0:1), x = round(rnorm(80, sd = 1:2), 1))
  learn <- function(data) {
    step <- step_restrict(recipes::recipe(y ~ ., data), x, rule = "restricted")
    tidy(recipes::prep(step), 1)[c("part", "threshold")]
  }
  w <- rpois(80, 1)
  expect_identical(
    learn(cbind(study, w = hardhat::frequency_weights(w))),
    learn(study[rep(1:80, w), ])
  )
  weighted <- function(w) learn(cbind(study, w = hardhat::importance_weights(w)))
  expect_identical(weighted(0.3 * (w > 0)), learn(study[w > 0, ]))

  w <- runif(80, 0.1, 3)
  strength <- function(kept) {
    if (length(unique(study$y[kept])) < 2) {
      return(0)
    }
    n <- tapply(w[kept], study$y[kept], function(w) sum(w)^2 / sum(w^2))
    (roc_area(study$x[kept], study$y[kept], weights = w[kept]) - 0.5)^2 * prod(n) / (sum(n) + 1)
  }
  found <- weighted(w)
  expect_equal(
    strength((study$x >= found$threshold) == (found$part != "low")),
    max(vapply(study$x, function(cut) max(strength(study$x >= cut), strength(study$x < cut)), 0))
  )
})
