#' A generator of synthetic samples, fitted to real ones
#'
#' Models how a sample's events spread over the leaves of a tree, and, given events, each leaf as a
#' multivariate normal over all channels but time.
#'
#' @section Proportions:
#' By default each split of the tree has its own Dirichlet distribution, fitted to the counts as a
#' Dirichlet-multinomial. Glehr et al. (2024) use one Dirichlet over all leaves. On their reference
#' samples that understates the spread of large populations about threefold, which flatters every
#' power estimate. One for each split comes closer but can still fall short, so `autoplot()` sets
#' each node's modelled standard deviation against the observed one.
#'
#' A leaf that is empty in every sample gets no events. A precision is at most a million, which is
#' what samples get that differ no more than counting explains.
#'
#' @section Cells:
#' A leaf's mean and covariance pool all samples. A leaf with fewer events than twice the channels
#' borrows the pooled within-leaf covariance for those it lacks.
#'
#' @inheritParams cyto_gate
#' @param dirichlet `"split"` or `"single"`.
#' @param pseudo_share For the authors' own estimate of a single Dirichlet, from shares rather than
#'   counts: the small number to add to every leaf of a sample that has a zero. The result depends
#'   on it.
#' @return An object of class `cyto_model`; see [cyto_model()] for its methods.
#' @family flow cytometry
#' @export
#' @examples
#' set.seed(1)
#' donors <- cyto_simulate(cyto_example(), n = 12, threads = 2)
#' model <- cyto_fit(donors$events, cyto_tcell_tree(), threads = 2)
#' model
#' autoplot(model)
cyto_fit <- function(
  samples,
  tree = NULL,
  ...,
  prepare = NULL,
  dirichlet = "split",
  pseudo_share = NULL,
  threads = NULL
) {
  check_no_dots(...)
  tree <- check_tree(tree %||% if (inherits(samples, "cyto_cohort")) samples$tree)
  is_single <- check_choice(dirichlet, c("split", "single")) == "single"
  if (!is.null(pseudo_share) && !is_single) {
    fail("argument", "`pseudo_share` is for `dirichlet = \"single\"`.")
  }
  pseudo_share <- if (is.null(pseudo_share)) 0 else check_share(pseudo_share)
  cells <- NULL
  counts <- count_events(samples, tree, prepare, threads, function(events, leaves) {
    cells <<- add_cells(cells, events, leaves)
  })
  if (!is.null(cells) && any(cells$size != colSums(counts))) {
    fail("data", "Some samples are events and some are labels.", "Give all of them one way.")
  }
  counts <- add_up(counts[rowSums(counts) > 0, , drop = FALSE], tree)
  if (nrow(counts) < 2) {
    fail(
      "too_few",
      sprintf("The spread between samples needs 2 with events, not %s.", nrow(counts))
    )
  }
  alpha <- cpp_cyto_fit(tree_for_core(tree)$parents, counts, is_single, pseudo_share)
  if (alpha[1] > 0.999e6 && max(alpha[tree$nodes$parent %in% "root"]) < alpha[1]) {
    caution(
      "precision",
      "The samples differ no more than counting explains, so the precision is capped at a million.",
      "Synthetic samples will hardly vary. Fit different donors, not replicates."
    )
  }
  shares <- counts / counts[, 1]
  observed <- list(
    n_samples = nrow(counts),
    n_events = colSums(counts),
    per_event = mean(1 / counts[, 1]),
    mean = colMeans(shares),
    sd = apply(shares, 2, stats::sd)
  )
  new_cyto_model(
    tree,
    alpha,
    dirichlet,
    if (!is.null(cells)) cpp_cyto_covariances(cells),
    rapply(observed, unname, how = "list")
  )
}

add_cells <- function(cells, events, leaves) {
  if (is.null(cells)) {
    channels <- colnames(events)[!is_time_channel(colnames(events))]
    cells <- empty_cells(channels, levels(leaves))
    cells$markers <- attr(events, "markers")[match(channels, colnames(events))]
  }
  values <- events[, find_channels(rownames(cells$mean), events), drop = FALSE]
  is_odd <- colSums(!is.finite(values[!is.na(leaves), , drop = FALSE])) > 0
  if (any(is_odd)) {
    fail(
      "channel",
      sprintf("%s has missing or infinite values.", quote_name(colnames(values)[is_odd][1]))
    )
  }
  cpp_cyto_add_events(cells, values, as.integer(leaves) - 1L)
}
