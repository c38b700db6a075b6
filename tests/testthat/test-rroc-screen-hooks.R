cohort <- withr::with_seed(1, {
  y <- rep(0:1, 40)
  data.frame(y, a = exp(rnorm(80, 0, 1 + 3 * y)), b = exp(rnorm(80, 0, 4 - 3 * y)))
})
logged <- transform(cohort, b = log(b))
hits <- rroc_screen(y ~ a + b, cohort, n_perm = 0)
other <- rroc_screen(y ~ a + b, logged, n_perm = 0)

test_that("a screen keeps its rules through dplyr's verbs", {
  skip_if_not_installed("dplyr")
  grouped <- dplyr::group_by(hits, part)
  tables <- list(
    dplyr::mutate(hits, rzauc = round(rzauc, 1), gain = rauc - auc),
    dplyr::select(
      hits,
      marker,
      part,
      threshold,
      dplyr::any_of(c("restrict", "cutoff", "direction"))
    ),
    grouped,
    dplyr::ungroup(grouped),
    dplyr::ungroup(dplyr::mutate(dplyr::filter(grouped, auc > 0), n = dplyr::n())),
    dplyr::ungroup(dplyr::slice_max(dplyr::group_by(hits, marker), rauc)),
    dplyr::ungroup(dplyr::rename(dplyr::rowwise(hits), z = rzauc)),
    dplyr::left_join(hits, data.frame(marker = "a", gene = "A"), "marker"),
    dplyr::bind_rows(hits[1, ], hits[2, ]),
    rbind(hits[1, ], dplyr::mutate(hits[2, ], rzauc = 0)),
    vctrs::vec_rbind(hits[1, ], hits[2, ]),
    dplyr::distinct(dplyr::bind_rows(hits, hits))
  )
  for (table in tables) {
    expect_identical(rroc_transform(table)[c("a", "b")], rroc_transform(hits)[c("a", "b")])
    expect_setequal(rroc_validate(table, cohort)$rauc, rroc_validate(hits, cohort)$rauc)
  }
  expect_identical(printed(dplyr::ungroup(grouped)), printed(hits))
  expect_match(printed(grouped), "Groups: part")
  expect_identical(sum(dplyr::count(hits, part)$n), 2L)
  expect_identical(nrow(dplyr::summarise(grouped, n = dplyr::n())), dplyr::n_groups(grouped))
})

test_that("an edited range is the one that is applied", {
  edited <- hits[hits$marker == "a", ]
  edited$restrict <- TRUE
  edited$part <- "high"
  edited$threshold <- 2
  expect_identical(rroc_transform(edited, cohort)$a, pmax(cohort$a, 2))
  expect_identical(tidy(edited, "heatmap")$call == "excluded", cohort$a < 2)
  validated <- rroc_validate(edited, cohort)
  expect_identical(validated$range[1], ">= 2")
  expect_identical(validated$classifiable[1], mean(cohort$a >= 2))
  expect_error(rroc_validate(edited), class = "rocrange_error_edited")
  edited[c("restrict", "direction", "cutoff")] <- list(FALSE, "lower", 1.5)
  expect_identical(tidy(edited, "heatmap")$call == "predicted positive", cohort$a <= 1.5)
  edited$part <- "middle"
  expect_error(rroc_transform(edited), "`part` must be")

  rounded <- hits
  rounded$threshold <- signif(rounded$threshold, 2)
  rounded$cutoff <- round(rounded$cutoff, 1)
  expect_identical(nrow(rroc_validate(rounded, n_repeats = 1, n_boot = 20)), 6L)
})

test_that("rows of another screen bring their own ranges, and nothing of this one's", {
  skip_if_not_installed("dplyr")
  own <- hits[hits$marker == "a", ]
  foreign <- other[other$marker == "b", ]
  assigned <- hits
  assigned[assigned$marker == "b", ] <- foreign
  tables <- list(
    dplyr::bind_rows(own, foreign),
    rbind(own, foreign),
    vctrs::vec_rbind(own, foreign),
    dplyr::union(own, foreign),
    assigned,
    dplyr::bind_rows(tidy(own), tidy(foreign))
  )
  for (mixed in tables) {
    expect_identical(rroc_transform(mixed, logged), rroc_transform(other, logged))
    expect_error(rroc_transform(mixed), "Give `newdata`")
    expect_error(rroc_validate(mixed, logged), "screen")
  }
  expect_draws(autoplot(tables[[1]]))
})

test_that("a direction can be named by marker wherever there is one", {
  lower <- c(b = "lower")
  screen <- rroc_screen(y ~ a + b, cohort, n_perm = 0, direction = lower)
  expected <- roc_area(y ~ a + b, cohort, direction = lower)
  expect_identical(screen$auc, unname(expected[screen$marker]))
  expect_match(printed(screen), "but lower ones for `b`")
  expect_identical(glance(rroc_fit(y ~ b, cohort, direction = lower))$auc, expected[["b"]])
  sample <- withr::with_seed(1, tds_simulate(tds_model(), tds_design(n = 120)))
  expect_identical(
    tds_fit(d ~ y, sample, direction = c(y = "lower")),
    tds_fit(d ~ y, sample, direction = "lower")
  )
  for (analyse in list(roc_fit, roc_area, rroc_fit, rroc_screen)) {
    expect_error(analyse(y ~ a, cohort, direction = lower), "named by marker")
  }
})

test_that("rounded p-values, factors, empty rows and two rules of one marker are all taken", {
  tested <- withr::with_seed(
    1,
    rroc_screen(y ~ a + b + I(ifelse(y == 1, NA, a)), cohort, n_perm = 200)
  )
  expect_identical(
    rroc_transform(tested[tested$q.value < 0.05, ], cohort),
    rroc_transform(tested, cohort)
  )
  tested$p.value <- round(tested$p.value, 1)
  tested$marker <- factor(tested$marker)
  expect_draws(autoplot(tested))
  expect_match(printed(tested), "tibble")
  twice <- rbind(hits[1, ], hits[1, ])
  twice$cutoff[2] <- 1
  expect_match(printed(rroc_validate(twice, cohort)), "tibble: 6")
})
