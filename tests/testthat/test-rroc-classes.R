# Simulated cells of three clusters: sparse counts, values of both signs, and missing ones.
cells_of_clusters <- function(n = 2400) {
  withr::with_seed(1, {
    cluster <- factor(sample(c("T", "B", "NK"), n, TRUE, c(6, 3, 1)))
    x <- cbind(
      counts = rpois(n, 0.3 + (cluster == "B")),
      rare = rexp(n) * (runif(n) < 0.01 + 0.1 * (cluster == "NK")),
      signed = rnorm(n) * (runif(n) < 0.5),
      spread = rnorm(n, 0, 1 + (cluster == "T")),
      gaps = replace(rnorm(n, cluster == "NK"), sample(n, 200), NA)
    )
    list(x = round(x, 1), cluster = cluster)
  })
}
cells <- cells_of_clusters()

test_that("each class gets the optimum and the cut-off that a search of all cuts finds", {
  cluster <- cells$cluster
  hits <- suppressMessages(rroc_screen(cells$x, cluster, by = cluster))
  expect_equal(unique(hits$n_perm), 0)
  auc_of <- function(x, y) (mean(rank(x)[y]) - (sum(y) + 1) / 2) / sum(!y)
  z_of <- function(x, y) (auc_of(x, y) - 0.5) * sqrt(12 * sum(y) * sum(!y) / (length(y) + 1))
  for (row in split(tidy(hits), seq_len(nrow(hits)))) {
    x <- cells$x[, row$marker]
    y <- (cluster == row$cluster)[!is.na(x)]
    x <- x[!is.na(x)]
    cuts <- sort(unique(x))
    parts <- c(lapply(cuts, `<=`, x), lapply(cuts, `>`, x))
    best <- parts[[which.max(abs(vapply(parts, \(kept) z_of(x[kept], y[kept]), 0)))]]
    expect_equal(if (row$part == "low") x < row$threshold else x >= row$threshold, best)
    expect_equal(c(row$auc, row$rauc), c(auc_of(x, y), auc_of(x[best], y[best])))
    if (!row$restrict) {
      youden <- function(cut) (mean(x[y] >= cut) - mean(x[!y] >= cut)) * sign(row$auc - 0.5)
      found <- youden(row$cutoff + 1e-9)
      expect_equal(found, max(vapply(cuts, youden, 0)))
    }
  }
  expect_true(any(hits$restrict))
})

test_that("the cross-validated rAUC of a large study is what new samples show", {
  withr::local_seed(1)
  y <- seq_len(2000) <= 400
  draw <- function(spread) matrix(rnorm(2000 * 200, 0, 1 + spread * y), 2000)
  hits <- rroc_screen(draw(1), y, n_perm = 0)
  new <- subset(tidy(rroc_validate(hits, draw(1), y)), rule == "restricted")
  expect_lt(abs(mean(hits$rauc_cv) - mean(new$rauc)), 0.01)
  expect_lt(abs(mean(rroc_screen(draw(0), y, n_perm = 0)$rauc_cv) - 0.5), 0.015)
})

test_that("a SingleCellExperiment gives the same, with the shares that are not zero", {
  skip_if_not_installed("SingleCellExperiment")
  cluster <- cells$cluster
  experiment <- SingleCellExperiment::SingleCellExperiment(
    list(logcounts = Matrix::Matrix(t(cells$x), sparse = TRUE)),
    colData = data.frame(cluster)
  )
  hits <- suppressMessages(rroc_screen(cluster ~ ., experiment, by = cluster))
  columns <- c("cluster", "marker", "auc", "threshold", "p.value", "fwer")
  dense <- suppressMessages(rroc_screen(cells$x, cluster, by = cluster))
  expect_equal(tidy(hits)[columns], tidy(dense)[columns])

  row <- hits[hits$cluster == "NK" & hits$marker == "gaps", ]
  expect_equal(
    c(row$nonzero_neg, row$nonzero_pos),
    as.vector(tapply(cells$x[, "gaps"] != 0, cluster == "NK", mean, na.rm = TRUE))
  )
  expect_match(printed(hits), "computed")
  expect_error(rroc_screen(cluster ~ ., experiment), "by = cluster")
  areas <- suppressMessages(roc_area(cluster ~ ., experiment, by = cluster))
  expect_equal(sort(as.vector(unlist(Filter(is.double, as.data.frame(areas))[1]))), sort(hits$auc))
})

test_that("a rare binary marker's computed p-value is the hypergeometric one, without a floor", {
  y <- seq_len(3000) <= 60
  n_seen <- c(2, 3, 5, 12, 30)
  x <- vapply(n_seen, function(k) as.double(seq_along(y) %in% c(seq_len(k), 100 + k:39)), y + 0)
  hits <- rroc_screen(x, y)
  expected <- phyper(n_seen - 1, 40, 2960, 60, lower.tail = FALSE)
  expect_equal(hits$p_global / sort(expected), rep(1, 5), tolerance = 1e-5)
  expect_equal(log(hits$p.value), log(sort(expected)), tolerance = 0.01)
  expect_equal(hits$fwer, p.adjust(hits$p.value, "holm"))
})

test_that("computed p-values agree with those of permutations", {
  withr::local_seed(1)
  n <- 2000
  y <- seq_len(n) <= 100
  draws <- list(
    function(shift) rnorm(n, shift * y),
    function(shift) rpois(n, 0.1 + 0.4 * shift * y),
    function(shift) rexp(n) * (runif(n) < 0.01 + 0.15 * shift * y),
    function(shift) -rpois(n, 0.05 + 0.3 * shift * y)
  )
  x <- do.call(cbind, lapply(draws, function(draw) vapply(runif(15, 0.1, 0.3), draw, y + 0)))
  for (strata in list(NULL, rep(1:2, n / 2))) {
    computed <- rroc_screen(x, y, strata = strata)
    permuted <- rroc_screen(x, y, strata = strata, n_perm = 20000, max_perm = 20000)
    permuted <- permuted[match(computed$marker, permuted$marker), ]
    is_precise <- permuted$p.value > 0.005 & permuted$p.value < 0.1
    expect_gt(sum(is_precise), 10)
    ratio <- (computed$p.value / permuted$p.value)[is_precise]
    expect_gt(min(ratio), 0.7)
    expect_lt(max(ratio), 3)
  }
})

test_that("markers and strata for which the formulas do not hold are permuted", {
  withr::local_seed(1)
  y <- rep(1:0, c(30, 1970))
  x <- cbind(
    signed = replace(0 * y, c(1:3, 101:105, 201:208), rep(c(1, -1), each = 8)),
    few = replace(NA * y, c(1:3, 31:33), 6:1),
    plain = rnorm(2000, y)
  )
  hits <- suppressMessages(rroc_screen(x, y))
  hits <- hits[match(colnames(x), hits$marker), ]
  expect_equal(hits$n_perm > 0, c(TRUE, TRUE, FALSE))
  expect_equal(hits$p_global[2], 0.1)
  expect_equal(hits$fwer, p.adjust(hits$p.value, "holm"))
  expect_match(printed(hits), "p-value of 1 marker is computed")
  each <- suppressMessages(rroc_screen(x, y, by = y))
  expect_equal(each$p_global[each$marker == "few"], c(0.1, 0.1))

  ways <- outer(0:8, 0:8, \(up, down) {
    choose(8, up) * choose(8, down) * choose(1984, 30 - up - down)
  })
  exact <- sum(ways[abs(outer(0:8, 0:8, "-")) >= 3]) / sum(ways)
  expect_gt(hits$p_global[1], exact / 10)
  ratio <- glance(suppressWarnings(roc_fit(x[, "signed"], y)))$p.value / exact
  expect_true(ratio > 0.8 && ratio < 3)

  site <- rep(1:2, each = 1000)
  n_perm <- function(x, n_cases) {
    y <- rep(c(1, 0, 1, 0), c(rbind(n_cases, 1000 - n_cases)))
    glance(rroc_fit(x, y, strata = site))$n_perm
  }
  expect_equal(n_perm(rnorm(2000), c(100, 300)), 0)
  expect_gt(n_perm(rnorm(2000), c(100, 900)), 0)
  expect_gt(n_perm(as.double(1:2000 %in% c(1, 1500, 1501)), c(100, 300)), 0)
})

test_that("computed p-values keep their level with a tie in the middle", {
  withr::local_seed(1)
  x <- matrix(rnorm(4e6) * (runif(4e6) < 0.06), 2000)
  hits <- rroc_screen(x, rep(0:1, 1000))
  for (p in list(hits$p.value, hits$p_restricted)) {
    expect_lt(mean(p < 0.05), 0.065)
    expect_gt(min(p), 1e-6)
  }
})
