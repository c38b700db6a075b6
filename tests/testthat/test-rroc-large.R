test_that("a lone true marker among 20,000 passes the FDR correction by default", {
  withr::local_seed(1)
  y <- rep(0:1, each = 100)
  x <- noise(200, 20000)
  # Too weak for the proven bound to pass the correction.
  x[, 777] <- qnorm(ppoints(100)) + 0.77 * y
  screen <- rroc_screen(x, y)
  expect_identical(screen$marker[1], "V777")
  expect_lt(max(screen$q.value[1], screen$q_global[1]), 0.05)
  expect_gt(screen$n_perm[1], 1e6)
  expect_gt(mean(screen$n_perm == 10000), 0.99)
  expect_true(all(screen$p_is_bound | screen$p.value >= 1 / (screen$n_perm + 1)))
  expect_true(all(screen$fwer >= screen$p.value & screen$fwer_restricted >= screen$p_restricted))
  expect_identical(unique(rroc_screen(x[, 700:800], y, n_perm = 200, max_perm = 200)$n_perm), 200L)
})

test_that("an overwhelming marker passes by its bound, without extra rounds", {
  withr::local_seed(1)
  y <- rep(0:1, each = 100)
  x <- noise(200, 2000)
  x[y == 1, 777] <- 5 * x[y == 1, 777]
  x[, 5] <- rep(0:1, c(170, 30))
  screen <- rroc_screen(x, y)
  expect_setequal(screen$marker[1:2], c("V5", "V777"))
  expect_lt(max(screen[1:2, c("q.value", "fwer")]), 1e-3)
  expect_lt(screen$q_restricted[screen$marker == "V777"], 0.05)
  expect_identical(screen$n_perm[screen$marker == "V777"], 10000L)
  expect_identical(screen$p_is_bound[1:2], c(TRUE, TRUE))
  expect_match(printed(screen), "V777 <[0-9.]+e-")
})

test_that("extra rounds keep small p-values valid", {
  withr::local_seed(1)
  p <- replicate(
    60,
    unlist(rroc_screen(noise(40, 1000), rep(0:1, 20), n_perm = 50)[rroc_tests$p])
  )
  for (level in c(0.001, 0.01, 0.1)) {
    expect_lt(abs(mean(p <= level) / level - 0.95), 0.25)
  }
})

test_that("FDR and family-wise error hold with correlated and with zero-inflated markers", {
  withr::local_seed(1)
  y <- rep(0:1, 20)
  for (shape in list(identity, function(x) pmax(x, 0.5))) {
    errors <- replicate(300, {
      x <- shape(
        0.8 *
          noise(40, 100) +
          0.6 * noise(40, 5)[, rep(1:5, 20)] +
          outer(y, rep(c(2.5, 0), c(5, 95)))
      )
      screen <- rroc_screen(x, y, n_perm = 199)
      is_null <- !screen$marker %in% paste0("V", 1:5)
      passed <- screen[c("q_restricted", "q_global", "fwer_restricted", "fwer_global")] <= 0.05
      c(
        colSums(passed[is_null, 1:2]) / pmax(1, colSums(passed[, 1:2])),
        colSums(passed[is_null, 3:4]) > 0,
        power = mean(passed[!is_null, ])
      )
    })
    expect_true(all(rowMeans(errors)[1:4] < 0.05 + 2.5 * sqrt(0.05 * 0.95 / 300)))
    expect_gt(mean(errors["power", ]), 0.8)
  }
})

test_that("the leukaemia data give multtest's family-wise errors", {
  skip_if_not_installed("multtest")
  withr::local_seed(1)
  golub <- new.env()
  utils::data("golub", package = "multtest", envir = golub)
  utils::capture.output(peer <- multtest::mt.maxT(golub$golub, golub$golub.cl, test = "wilcoxon"))
  ours <- rroc_screen(t(golub$golub), golub$golub.cl)
  ours <- ours$fwer_global[match(paste0("V", peer$index), ours$marker)]
  expect_lt(max(abs(ours - peer$adjp) / sqrt(2 * (ours * (1 - ours) + 1e-3) / 10000)), 4)
  expect_gt(sum(ours < 0.05), 50)
})

counts <- withr::with_seed(
  1,
  matrix(rpois(30 * 12, 0.8), 30, dimnames = list(paste0("s", 1:30), paste0("g", 1:12)))
)
counts[2, 3] <- NA
group <- rep(0:1, 15)
# Without the columns that only a sparse matrix gets.
screened <- function(...) {
  rows <- tidy(withr::with_seed(1, rroc_screen(..., n_perm = 200)))[-1]
  rows[!startsWith(names(rows), "nonzero_")]
}

test_that("sparse and integer matrices give the dense result", {
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(counts, sparse = TRUE)
  expect_identical(screened(counts, group), screened(counts + 0, group))
  expect_identical(screened(sparse, group), screened(counts, group))
  expect_identical(screened(group ~ . - g2, sparse), screened(counts[, -2], group))
  expect_identical(
    suppressMessages(roc_area(sparse, group)),
    suppressMessages(roc_area(counts, group))
  )
  screen <- rroc_screen(sparse, group, n_perm = 0)
  expect_identical(rroc_transform(screen, sparse), rroc_transform(screen, counts))
  expect_identical(tidy(screen, "heatmap"), tidy(rroc_screen(counts, group, n_perm = 0), "heatmap"))
  expect_error(rroc_screen(Matrix::t(sparse), group), "transpose")
  expect_error(rroc_screen(sparse, setNames(group, rev(rownames(counts)))), "names disagree")
  expect_error(
    rroc_screen(t(counts[1:12, ]) |> `rownames<-`(NULL), setNames(group, rownames(counts))[1:12]),
    "transpose"
  )
})

test_that("a SummarizedExperiment gives its assay's result", {
  skip_if_not_installed("SummarizedExperiment")
  batch <- rep(1:2, each = 15)
  experiment <- SummarizedExperiment::SummarizedExperiment(
    list(counts = t(counts), sparse = Matrix::Matrix(t(counts), sparse = TRUE)),
    colData = data.frame(ill = group, site = batch)
  )
  expected <- screened(counts, group, strata = batch)
  for (assay in list("counts", 2)) {
    expect_identical(screened(ill ~ ., experiment, assay = assay, strata = site), expected)
    expect_identical(screened(experiment, "ill", assay = assay, strata = "site"), expected)
    expect_identical(screened(experiment, experiment$ill, assay = assay, strata = batch), expected)
  }
  expect_error(rroc_screen(ill ~ ., experiment), "\"counts\" or \"sparse\"")
  expect_error(rroc_screen(sick ~ ., experiment, assay = 1), "no column `sick`")
  expect_error(rroc_screen(counts, group, assay = 1), "SummarizedExperiment")
  fit <- rroc_fit(ill ~ log1p(g4), experiment, assay = "counts", n_perm = 0)
  expect_identical(predict(fit, experiment), predict(fit, counts))
  expect_identical(
    rroc_validate(fit, experiment),
    rroc_validate(fit, data.frame(counts, ill = group))
  )
})

test_that("large tables are neither copied nor made dense", {
  skip_if_not_installed("SummarizedExperiment")
  skip_if_not(capabilities("profmem"))
  dense <- matrix(
    rep_len(c(0L, 0L, 0L, 0L, 0L, 1L, 2L), 2e6),
    500,
    dimnames = list(paste0("g", 1:500), NULL)
  )
  y <- rep(0:1, 2000)
  wrap <- function(assay) SummarizedExperiment::SummarizedExperiment(list(assay))
  log <- withr::local_tempfile()
  for (table in list(
    t(dense),
    Matrix::Matrix(t(dense), sparse = TRUE),
    wrap(dense),
    wrap(Matrix::Matrix(dense, sparse = TRUE))
  )) {
    rroc_screen(table, y, n_perm = 0)
    utils::Rprofmem(log, threshold = 1e6)
    rroc_screen(table, y, n_perm = 64, max_perm = 0)
    utils::Rprofmem(NULL)
    expect_identical(grep("^[0-9]", readLines(log), value = TRUE), character())
  }
})

test_that("sizes past the limits are refused", {
  expect_error(rroc_screen(counts, group, n_perm = 1e7 + 1), "to 10,000,000")
  expect_error(rroc_screen(matrix(0L, 2, 1e7 + 1), 0:1), class = "rocrange_error_limit")
})

test_that("donors with many cells each have the counts of the reference scan", {
  withr::local_seed(1)
  donor <- rep(1:8, 1000)
  cells <- matrix(rnorm(8 * 3, 0, 0.3), 8)[donor, ] + rnorm(8000 * 3)
  cells[, 3] <- round(3 * cells[, 3])
  screen <- function(path) {
    withr::local_options(rocrange.path = path)
    tidy(withr::with_seed(2, rroc_screen(cells, donor > 4, subject = donor)))
  }
  tests <- c("p.value", "fwer", "p_restricted", "fwer_restricted", "p_global")
  expect_identical(screen("fastest")[tests], screen("reference")[tests])
})
