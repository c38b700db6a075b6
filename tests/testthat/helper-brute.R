# The definitions, by subsetting and counting pairs.

brute_auc <- function(x, y) {
  mean(outer(x[y == 1], x[y == 0], ">") + outer(x[y == 1], x[y == 0], "==") / 2)
}

brute_z <- function(x, y) {
  m <- sum(y == 1)
  n <- sum(y == 0)
  if (m * n == 0) 0 else (brute_auc(x, y) - 0.5) / sqrt((m + n + 1) / (12 * m * n))
}

brute_optimum <- function(x, y, min_kept = 0) {
  y <- y[!is.na(x)]
  x <- x[!is.na(x)]
  cuts <- sort(unique(x))[-1]
  kept <- c(list(rep(TRUE, length(x))), lapply(cuts, `<=`, x), lapply(cuts, `>`, x))
  part <- rep(c("all", "high", "low"), c(1, length(cuts), length(cuts)))
  z <- vapply(kept, function(rows) brute_z(x[rows], y[rows]), 0)
  size <- vapply(kept, sum, 0)
  best <- order(size < min_kept & part != "all", -round(abs(z), 10), -size, part)[1]
  list(part = part[best], kept = kept[[best]], rzauc = z[best], zauc = z[1])
}

all_labellings <- function(y) {
  lapply(utils::combn(length(y), sum(y), simplify = FALSE), function(rows) seq_along(y) %in% rows)
}

# The priced, the restricted and the classical statistic, as squares.
brute_statistics <- function(x, y, min_kept = 0) {
  best <- brute_optimum(x, y, min_kept)
  n <- length(x)
  ties <- table(x)
  corrected <- if (length(ties) > 1) best$zauc^2 / (1 - sum(ties^3 - ties) / (n^3 - n)) else 0
  c(max(corrected, best$rzauc^2 - 1 - log(n)), best$rzauc^2, best$zauc^2)
}

brute_p <- function(x, y, min_kept = 0) {
  y <- y[!is.na(x)]
  x <- x[!is.na(x)]
  null <- vapply(all_labellings(y), brute_statistics, double(3), x = x, min_kept = min_kept)
  rowMeans(null >= brute_statistics(x, y, min_kept) - 1e-10)
}
