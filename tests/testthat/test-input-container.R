counts <- withr::with_seed(
  1,
  matrix(rpois(120, 1), 30, dimnames = list(paste0("s", 1:30), paste0("g", 1:4)))
)
ill <- rep(c(FALSE, TRUE), each = 15)
expected <- roc_area(counts, ill)

test_that("every class of the Matrix package gives the plain matrix's result", {
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(counts, sparse = TRUE)
  for (class in c("TsparseMatrix", "RsparseMatrix", "denseMatrix")) {
    expect_identical(roc_area(methods::as(sparse, class), ill), expected)
  }
  expect_identical(roc_area(sparse > 0, ill), roc_area(counts > 0, ill))
  expect_identical(roc_area(methods::as(sparse, "nMatrix"), ill), roc_area(counts > 0, ill))
})

test_that("Bioconductor's containers have their markers in rows", {
  for (package in c("Biobase", "limma", "SummarizedExperiment")) {
    skip_if_not_installed(package)
  }
  about <- data.frame(ill, row.names = rownames(counts))
  runs <- SummarizedExperiment::SummarizedExperiment(list(t(counts)), colData = about)
  runs$ill <- methods::as(factor(ill), "Rle")
  containers <- list(
    Biobase::ExpressionSet(t(counts), Biobase::AnnotatedDataFrame(about)),
    methods::new(
      methods::getClass("EList", where = asNamespace("limma")),
      list(E = t(counts), targets = about)
    ),
    runs
  )
  for (container in containers) {
    expect_identical(roc_area(ill ~ ., container), expected)
    fit <- rroc_fit(ill ~ g2, container, n_perm = 0)
    expect_identical(predict(fit, container), predict(fit))
  }
  expect_identical(roc_area(counts, runs$ill), expected)
})

test_that("a name that two markers share is never taken for the first", {
  colnames(counts)[2] <- "g1"
  fit <- roc_fit(counts, ill)
  expect_error(roc_cutoff(fit, marker = "g1"), "1 and 2 are all named")
  expect_error(roc_compare(fit, reference = "g1"), "all named")
  expect_error(roc_boot(fit), "all named")
  expect_error(roc_fit(ill ~ g1, counts), "Several columns")
  found <- suppressMessages(roc_cutoff(fit, marker = 2, threshold = 1))
  expect_equal(found$tp, sum(counts[ill, 2] >= 1))
})

test_that("arguments in pROC's order are pointed out", {
  expect_error(roc_fit(ifelse(ill, "case", "control"), counts[, 1]), "swapped")
})
