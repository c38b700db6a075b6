# Curves and products of the covariates. A class or a marker rarely follows age in a straight line,
# and what a linear adjustment leaves is found as an effect of the marker.

most_products <- 300
most_flexible <- 100

# For each column of the covariates' matrix: its `term` if that is a main effect, and whether it
# `bends`. A term in I() is taken as it is.
covariate_roles <- function(frame, assign) {
  terms <- attr(frame, "terms")
  variable <- vapply(assign, function(k) which(attr(terms, "factors")[, k] > 0)[1], 0L)
  is_main <- attr(terms, "order")[assign] == 1 & !vapply(frame, inherits, NA, "AsIs")[variable]
  is_number <- vapply(
    frame,
    function(x) NCOL(x) == 1 && is.numeric(unclass(x)) && !is.factor(x),
    NA
  )
  list(term = replace(assign, !is_main, NA), bends = unname(is_main & is_number[variable]))
}

# A number enters by its normal score, so that a skewed one such as CRP is as good as its logarithm.
# New values are interpolated between some that lie about a fifth of a score apart.
score_grid <- function(x, shares) {
  values <- sort(unique(x))
  share <- as.vector(rowsum(shares, match(x, values)))
  scores <- stats::qnorm(pmin(cumsum(share) - share / 2, 1 - 1e-12))
  distance <- abs(5 * scores - round(5 * scores))
  is_kept <- distance <= stats::ave(distance, round(5 * scores), FUN = min) + 1e-9
  is_kept[c(1, length(values))] <- TRUE
  list(x = values[is_kept], y = scores[is_kept])
}

as_scores <- function(x, grids) {
  for (k in which(lengths(grids) > 0)) {
    x[, k] <- stats::approx(grids[[k]], xout = x[, k], rule = 2, ties = "ordered")$y
  }
  x
}

# A block is the natural spline of a `column`, with 3 degrees of freedom, or the products of the
# columns of two terms.
flexible_blocks <- function(x, roles) {
  curves <- lapply(which(roles$bends), function(k) {
    values <- unique(x[, k])
    if (length(values) > 2) {
      list(column = k, knots = stats::quantile(values, 0:3 / 3, names = FALSE))
    }
  })
  pairs <- unname(which(outer(roles$term, roles$term, "<"), arr.ind = TRUE))
  products <- if (nrow(pairs) <= most_products) {
    rows <- split(seq_len(nrow(pairs)), paste(roles$term[pairs[, 1]], roles$term[pairs[, 2]]))
    lapply(unname(rows), function(own) list(left = pairs[own, 1], right = pairs[own, 2]))
  }
  c(Filter(Negate(is.null), curves), products)
}

block_columns <- function(block, x) {
  if (is.null(block$column)) {
    return(x[, block$left, drop = FALSE] * x[, block$right, drop = FALSE])
  }
  splines::ns(x[, block$column], knots = block$knots[2:3], Boundary.knots = block$knots[c(1, 4)])
}

# For the linear columns `x`, of the fit or of new data.
flexible_columns <- function(x, flexible) {
  centred <- sweep(replace(x, is.na(x), 0), 2, flexible$centres)
  raw <- do.call(cbind, c(list(1, centred), lapply(flexible$blocks, block_columns, centred)))
  unname(raw %*% flexible$mixing + 0 * rowSums(x))
}

# The `mixing` of the `columns` that makes them orthonormal, each to those before it, so that a
# ridge shrinks them alike however the covariates are coded. `kept` are those that add to the ones
# before.
orthonormalise <- function(columns, shares, tolerance = 1e-6) {
  sizes <- pmax(sqrt(colSums(columns^2 * shares)), 1e-300)
  decomposed <- qr(sweep(columns * sqrt(shares), 2, sizes, "/"), tol = tolerance)
  kept <- decomposed$pivot[seq_len(decomposed$rank)]
  mixing <- matrix(0, ncol(columns), length(kept))
  if (length(kept) > 0) {
    mixing[kept, ] <- backsolve(qr.R(decomposed), diag(length(kept)), length(kept)) / sizes[kept]
  }
  list(mixing = mixing, kept = kept)
}

# The share of the study's information that it takes to fit each of some centred columns: 1 / n
# among n independent samples in equal classes, and more in a small class or for what subjects
# share.
covariate_costs <- function(x, samples) {
  weights <- samples$weights
  squares <- if (samples$are_counts) weights else weights^2
  of_class <- function(rows) sum(squares[rows]) / sum(weights[rows])^2
  clustering <- if (!is.null(samples$subjects)) {
    colSums(rowsum(x * weights, samples$subjects)^2) / colSums(x^2 * squares)
  }
  each <- (of_class(samples$labels %in% TRUE) + of_class(samples$labels %in% FALSE)) / 4
  each * pmax(clustering %||% 1, rep(1, ncol(x)), na.rm = TRUE)
}

# For each block, its `cost`, and how clearly the class follows it beyond the linear terms, as a
# `z`.
weigh_blocks <- function(blocks, x, samples) {
  root <- sqrt(samples$weights / sum(samples$weights))
  linear <- qr(cbind(1, x) * root)
  class <- qr.resid(linear, (samples$labels %in% TRUE) * root)
  weigh <- function(block) {
    columns <- block_columns(block, x) * root
    parts <- svd(qr.resid(linear, columns), nv = 0)
    basis <- parts$u[, parts$d > 1e-6 * sqrt(sum(columns^2)), drop = FALSE]
    cost <- sum(covariate_costs(basis / root, samples))
    statistic <- sum(crossprod(basis, class)^2) / sum(class^2) * ncol(basis) / cost
    tail <- stats::pchisq(statistic, ncol(basis), lower.tail = FALSE)
    c(n = ncol(basis), cost = cost, z = stats::qnorm(tail / 2, lower.tail = FALSE))
  }
  as.data.frame(t(vapply(blocks, weigh, c(n = 0, cost = 0, z = 0))))
}

# The covariates may take a tenth of the information, or in a small study as much as six terms do,
# up to a quarter. All blocks are shrunk alike to fit into that, but not one that the class clearly
# follows. Each share changes smoothly with the data.
block_shares <- function(weighed, linear_costs) {
  spare <- min(0.25, max(0.1, 6 * mean(linear_costs))) - sum(linear_costs)
  alike <- if (sum(weighed$n) <= most_flexible) (spare / sum(weighed$cost) - 0.2) / 0.8 else 0
  shares <- pmin(1, pmax(alike, weighed$z - 1.5, 0, na.rm = TRUE))
  shares * (weighed$n > 0)
}

check_covariate_cost <- function(costs, name) {
  if (isTRUE(sum(costs) > 0.25) && length(costs) > 1) {
    fail(
      "overlap",
      sprintf(
        "%s has too few samples in a class to adjust for %s covariates and levels.",
        quote_name(name),
        length(costs)
      ),
      sprintf("Keep at most %s, those that matter most.", max(1, floor(0.25 / mean(costs))))
    )
  }
}

add_flexible <- function(outcome, roles) {
  all <- outcome$samples
  used <- in_use(all) & (all$weights %||% 1) > 0
  weights <- all$weights[used] %||% rep(1, sum(used))
  shares <- weights / sum(weights)
  grids <- lapply(seq_along(roles$bends), function(k) {
    x <- all$covariates[used, k]
    if (roles$bends[k] && length(unique(x)) > 2) score_grid(x, shares)
  })
  outcome$design$covariates$grids <- grids
  outcome$samples$covariates <- all$covariates <- as_scores(all$covariates, grids)
  samples <- with_fields(take_samples(all, used), weights = weights)
  centres <- unname(colSums(samples$covariates * shares))
  x <- unname(sweep(samples$covariates, 2, centres))
  linear <- orthonormalise(x, shares)
  costs <- covariate_costs(x %*% linear$mixing, samples)
  check_covariate_cost(costs, outcome$name)
  # Age beside its logarithm needs no second spline.
  adds <- seq_len(ncol(x)) %in% orthonormalise(x, shares, 0.02)$kept
  blocks <- flexible_blocks(
    x,
    list(term = replace(roles$term, !adds, NA), bends = roles$bends & adds)
  )
  if (length(blocks) == 0 || !isTRUE(sum(costs) > 0)) {
    return(outcome)
  }
  flexibility <- block_shares(weigh_blocks(blocks, x, samples), costs)
  chosen <- utils::head(order(-flexibility), sum(flexibility > 0.01))
  columns <- lapply(blocks[chosen], block_columns, x)
  basis <- orthonormalise(do.call(cbind, c(list(1, x), columns)), shares)
  is_flexible <- basis$kept > ncol(x) + 1
  if (any(is_flexible)) {
    flexible <- list(
      centres = centres,
      blocks = blocks[chosen],
      mixing = basis$mixing[, is_flexible, drop = FALSE]
    )
    outcome$design$covariates$flexible <- flexible
    outcome$samples$covariates <- cbind(all$covariates, flexible_columns(all$covariates, flexible))
    outcome$samples$flexibility <- rep(flexibility[chosen], vapply(columns, ncol, 0L))[
      basis$kept[is_flexible] - ncol(x) - 1
    ]
  }
  outcome
}
