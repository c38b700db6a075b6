# Single cells: every gene for each of 10 clusters against the rest, on one thread, beside scran and
# presto. Give a number of cells for another size; the peers run only at 30,000.
source(system.file("bench", "common.R", package = "rocrange"))
n_cells <- as.integer(c(commandArgs(TRUE), 30000)[1])
options(rocrange.threads = 1)

# Counts of 3,000 genes, about 10% of them not zero. A twentieth of the genes mark a cluster.
simulate_cells <- function(n_cells, n_genes = 3000) {
  set.seed(1)
  cluster <- sample(10, n_cells, TRUE, prob = c(25, 20, 15, 10, 10, 7, 5, 4, 2, 2))
  depth <- exp(stats::rnorm(n_cells, 0, 0.3))
  means <- exp(stats::rnorm(n_genes, -2.9, 1.4)) *
    matrix(1 + 2 * (stats::runif(n_genes * 10) < 0.005), n_genes)
  of_cells <- function(cells) {
    mu <- means[, cluster[cells]] * rep(depth[cells], each = n_genes)
    methods::as(matrix(as.double(stats::rnbinom(length(mu), 2, mu = mu)), n_genes), "CsparseMatrix")
  }
  counts <- do.call(
    cbind,
    lapply(split(seq_len(n_cells), ceiling(seq_len(n_cells) / 2000)), of_cells)
  )
  logs <- counts
  logs@x <- log1p(counts@x / rep(depth, diff(counts@p)))
  SingleCellExperiment::SingleCellExperiment(
    list(counts = counts, logcounts = logs),
    colData = data.frame(cluster = factor(cluster)),
    rowData = data.frame(row.names = paste0("gene", seq_len(n_genes)))
  )
}

invisible(loadNamespace("Matrix"))
cells <- simulate_cells(n_cells)
has <- function(peer) n_cells == 30000 && requireNamespace(peer, quietly = TRUE)
for (assay in c("logcounts", "counts")) {
  values <- SummarizedExperiment::assay(cells, assay)
  seconds <- race(
    screen = function() rroc_screen(cluster ~ ., cells, assay = assay, by = cluster),
    area = function() roc_area(cluster ~ ., cells, assay = assay, by = cluster),
    scran = if (has("scran")) {
      function() scran::findMarkers(values, cells$cluster, test.type = "wilcox")
    },
    presto = if (has("presto")) function() presto::wilcoxauc(values, cells$cluster),
    times = 2
  )
  cat(sprintf("%s, %.0f%% not zero\n", assay, 100 * length(values@x) / prod(dim(values))))
  print(round(seconds, 2))
  report("rroc_screen()", seconds[names(seconds) != "area"], "screen")
  report("roc_area()", seconds[names(seconds) != "screen"], "area")
}
saved <- tempfile()
saveRDS(cells, saved, compress = FALSE)
prepare <- eval(bquote(function() {
  loadNamespace("SingleCellExperiment")
  readRDS(.(saved))
}))
memory <- peak_megabytes(prepare, function(cells) {
  rocrange::rroc_screen(cluster ~ ., cells, assay = "logcounts", by = cluster, threads = 1)
})
cat(sprintf("The screen adds %.0f MB to the memory of its input\n", memory[["added"]]))
