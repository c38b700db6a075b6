test_that("the ROC panel's rectangle holds the rAUC, in either direction", {
  for (direction in c("higher", "lower")) {
    fit <- pbc_fit(direction = direction, n_perm = 0)
    plot <- autoplot(fit, "roc")
    box <- layers_of(plot, "GeomRect")[[1]]
    curve <- layers_of(plot, "GeomPath")[[1]]
    inside <- curve[curve$x >= box$xmin & curve$x <= box$xmax, ]
    area <- sum(diff(inside$x) * ((inside$y[-1] + inside$y[-nrow(inside)]) / 2 - box$ymin))
    expect_equal(area / (box$xmax - box$xmin) / (box$ymax - box$ymin), glance(fit)$rauc)
  }
})

test_that("the rzAUC and null panels mark the optimum", {
  fit <- pbc_fit(n_perm = 500)
  curves <- layers_of(autoplot(fit, "rzauc"), "GeomPath")[[1]]
  expect_equal(min(curves$y), glance(fit)$rzauc)
  points <- layers_of(autoplot(fit, "null"), "GeomPoint")
  expect_equal(points[[2]]$y, glance(fit)$rzauc)
  expect_equal((sum(abs(points[[1]]$x) >= abs(points[[2]]$x)) + 1) / 501, glance(fit)$p_global)
  expect_error(autoplot(pbc_fit(n_perm = 0), "null"), "n_perm", class = "rocrange_error")
  expect_error(autoplot(fit, "nope"), "type", class = "rocrange_error")
})

test_that("the panels draw the chosen rule, and the null panel the p-value's region", {
  fit <- pbc_fit(n_perm = 2000)
  found <- glance(fit)
  lines <- layers_of(autoplot(fit, "density"), "GeomVline")
  expect_equal(unname(vapply(lines, `[[`, 0, "xintercept")), c(found$threshold, found$cutoff))
  point <- layers_of(autoplot(fit, "roc"), "GeomPoint")[[1]]
  is_above <- survival::pbc$platelet > found$cutoff
  expect_equal(point$y, mean(is_above[survival::pbc$status == 2], na.rm = TRUE))
  null <- autoplot(fit, "null")
  box <- layers_of(null, "GeomRect")[[1]]
  drawn <- layers_of(null, "GeomPoint")[[1]]
  expect_equal((sum(abs(drawn$x) >= box$xmax | abs(drawn$y) >= box$ymax) + 1) / 2001, found$p.value)

  whole <- rroc_fit(status ~ protime, survival::pbc, positive = 2, negative = 0, n_perm = 0)
  expect_length(layers_of(autoplot(whole, "density"), "GeomRect"), 0)
})

test_that("every kind of marker draws without complaint", {
  y <- c(1, 0, 0, 0, 1, 1, 1, 0)
  markers <- list(
    c(-Inf, -Inf, 3, 4, 5, 6, Inf, 2),
    ordered(c(1, 2, 2, 2, 3, 3, 4, 1)),
    1:8 > 4,
    rep(7, 8),
    as.Date("2024-03-01") + 1:8,
    c(1, 2, 3, 4, NA, NA, NA, 5)
  )
  for (x in markers) {
    expect_draws(autoplot(suppressMessages(rroc_fit(x, y))))
  }
})

test_that("long curves are thinned for drawing", {
  withr::local_seed(1)
  fit <- rroc_fit(rnorm(50000), rep(0:1, 25000), n_perm = 0)
  expect_lt(nrow(layers_of(autoplot(fit, "roc"), "GeomPath")[[1]]), 2100)
})

test_that("a screen's plot shows both p-values and names the best as plain text", {
  withr::local_seed(1)
  y <- rep(0:1, 20)
  x <- cbind(noise(40, 5), `a|b {x} <b>` = y * 3 + rnorm(40))
  screen <- rroc_screen(x, y, n_perm = 500)
  plot <- autoplot(screen, n_best = 1)
  expect_equal(layers_of(plot, "GeomPoint")[[1]]$y, -log10(screen$p.value))
  expect_equal(layers_of(plot, "GeomPoint")[[1]]$x, -log10(screen$p_global))
  expect_equal(plot$scales$get_scales("y")$secondary.axis$labels, "a|b {x} <b>")
  expect_draws(plot)
  expect_draws(autoplot(rroc_screen(x, cbind(a = y, b = 1 - y), n_perm = 0)))
  expect_error(autoplot(screen[1:2]), "lacks", class = "rocrange_error")
})
