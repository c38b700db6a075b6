# A later version may add columns, but gives every value that was given before.
expect_as_saved <- function(objects, expected) {
  for (call in names(expected)) {
    found <- withr::with_seed(1, suppressMessages(eval(str2lang(call), objects)))
    wanted <- expected[[call]]
    # A new analysis of a saved fit has today's intervals, which allow for small classes and for the
    # choice of a cut-off.
    if (grepl("roc_(boot|cutoff|validate)\\(", call) && is.data.frame(wanted)) {
      wanted <- wanted[!grepl("[._](low|high)$", names(wanted))]
    }
    if (is.data.frame(wanted)) {
      found <- lapply(found[names(wanted)], identity)
      wanted <- lapply(wanted, identity)
    }
    expect_equal(found, wanted, label = call, tolerance = 1e-10)
  }
}

expect_opens <- function(objects) {
  for (name in names(objects)) {
    object <- objects[[name]]
    if (inherits(object, "recipe")) {
      next
    }
    # A result that has lost its analysis falls back on a tibble's printout.
    expect_identical(grepl("A tibble", printed(object)), class(object)[1] == "tbl_df", label = name)
    method <- utils::getS3method("autoplot", class(object)[1], optional = TRUE)
    # Only a model's validation has a plot.
    if (!is.null(method) && !inherits(object, "roc_validation")) {
      expect_draws(autoplot(object))
    }
  }
}

format_1 <- function() readRDS(test_path("fixtures", "format-1.rds"))

test_that("simulated results of format 1 open, and give what they gave", {
  saved <- format_1()
  expect_opens(saved$objects[names(saved$objects) != "np"])
  expect_as_saved(c(saved$objects, saved["later"]), saved$expected)
  resampled <- withr::with_seed(1, rroc_validate(saved$objects$hits, n_repeats = 1, n_boot = 20))
  expect_setequal(resampled$marker, saved$objects$hits$marker)
})

test_that("what version 0.1.0 saved of real data opens, and gives what it gave", {
  objects <- readRDS(reference_path("released", "objects.rds"))
  for (package in c("MASS", "recipes", "survival")) {
    skip_if_not_installed(package)
  }
  expect_opens(objects)
  expect_as_saved(
    c(objects, list(later = survival::pbc[313:418, ])),
    readRDS(reference_path("released", "expected.rds"))
  )
  expect_identical(
    as.matrix(read_fcs(reference_path("released", "events.fcs"))),
    as.matrix(objects$events)
  )
})

test_that("simulated results of format 2 open, and give what they gave", {
  skip_if_not_installed("survival")
  saved <- readRDS(test_path("fixtures", "format-2.rds"))
  expect_opens(saved$objects[names(saved$objects) != "np"])
  expect_as_saved(c(saved$objects, saved[c("later", "sample")]), saved$expected)
  expect_match(printed(saved$objects$validation), "Validate again, with `controls`")
  expect_identical(roc_validate(saved$objects$model, saved$later)$n_dropped, 0)
})

test_that("what version 0.2.0 saved of real data opens, and gives what it gave", {
  objects <- readRDS(reference_path("released", "0.2.0", "objects.rds"))
  for (package in c("MASS", "recipes", "survival")) {
    skip_if_not_installed(package)
  }
  expect_opens(objects[!names(objects) %in% c("events", "second", "later")])
  expect_as_saved(objects, readRDS(reference_path("released", "0.2.0", "expected.rds")))
})

test_that("a screen of format 1 can be filtered, grouped and bound before it is read", {
  skip_if_not_installed("dplyr")
  saved <- format_1()
  hits <- saved$objects$hits
  again <- dplyr::ungroup(dplyr::group_by(dplyr::bind_rows(hits[2, ], hits[3, ]), part))
  expect_identical(rroc_transform(again), saved$expected[["rroc_transform(hits[2:3, ])"]])
  expect_match(printed(again), "screen of 2 markers.*only the p-values allowed for `site`")
  whole <- dplyr::mutate(hits[hits$marker == "spread", ], restrict = FALSE)
  expect_identical(rroc_transform(whole, saved$later)$spread, saved$later$spread)
})

test_that("every method refuses a result of a later format", {
  objects <- lapply(format_1()$objects, function(object) {
    saved_fields(object)$format <- saved_format + 1L
    object
  })
  names(objects) <- vapply(objects, function(object) class(object)[1], "")
  methods <- getNamespaceInfo("rocrange", "S3methods")
  generics <- "^(print|tidy|glance|autoplot|plot|augment|predict|confint|coef|vcov|logLik|nobs)$"
  is_reader <- grepl(generics, methods[, 1]) & methods[, 2] %in% names(objects)
  expect_gt(sum(is_reader), 50)
  for (i in which(is_reader)) {
    method <- get(methods[[i, 3]], asNamespace("rocrange"))
    expect_error(
      method(objects[[methods[[i, 2]]]]),
      "newer version|no single",
      label = methods[[i, 3]]
    )
  }
  for (call in alist(
    roc_area(roc_fit),
    roc_cutoff(roc_fit),
    roc_compare(roc_fit),
    rroc_validate(rroc_fit),
    rroc_transform(rroc_screen),
    tds_auc(tds_fit),
    tds_simulate(rocrange::tds_model(), tds_design),
    cyto_frequencies(cyto_cohort),
    cyto_simulate(cyto_model, 2)
  )) {
    expect_error(eval(call, objects), class = "rocrange_error_format")
  }
})
