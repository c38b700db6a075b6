#' A generator of synthetic samples, fitted to real ones
#'
#' Models how a sample's events spread over the leaves of a tree, and, given events, each leaf as a
#' multivariate normal over all channels but time.
#'
#' @section Proportions:
#' By default the proportions are `"joint"`. A synthetic sample starts from one of the real ones,
#' taken as the logarithms of the ratios at every split, and is blurred with normal noise that has
#' the covariance of all of them. That keeps the means, the spreads and the correlations of the real
#' samples. It cannot know of kinds of donor that they do not include, so fit as many as you can.
#'
#' Glehr et al. (2024) use one Dirichlet distribution over all leaves. On their reference samples
#' that understates the spread of large populations about threefold, which flatters every power
#' estimate. A Dirichlet for each split comes closer. Both are fitted to the counts as
#' Dirichlet-multinomials, with a precision of at most a million.
#'
#' `autoplot()` sets each node's modelled standard deviation against the observed one. A leaf that
#' is empty in every sample gets no events.
#'
#' @section Cells:
#' A leaf's mean and covariance pool all samples. A leaf with fewer events than twice the channels
#' borrows the pooled within-leaf covariance for those it lacks.
#'
#' @inheritParams cyto_frequencies
#' @param samples Files, events, labels or counts, as a list or a table; see [cyto_frequencies()].
#' @param proportions `"joint"` or `"dirichlet"`.
#' @param subject For joint proportions, whom each sample came from: a vector, or a column of a
#'   table of counts. Every subject then counts equally, however many samples they gave.
#' @param dirichlet `"split"` or `"single"`. Giving it selects the Dirichlet models, whose default
#'   is `"split"`.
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
  proportions = if (is.null(dirichlet)) "joint" else "dirichlet",
  subject = NULL,
  dirichlet = NULL,
  markers = NULL,
  compensate = TRUE,
  dataset = NULL,
  pseudo_share = NULL,
  threads = NULL
) {
  check_no_dots(...)
  tree <- check_tree(tree %||% if (inherits(samples, "cyto_cohort")) samples$tree)
  by_dirichlet <- check_choice(proportions, c("joint", "dirichlet")) == "dirichlet"
  subject <- read_extras(rlang::enquos(subject = subject), if (is.data.frame(samples)) samples)
  if (if (by_dirichlet) length(subject) > 0 else !is.null(dirichlet)) {
    fail("argument", "`subject` is for joint proportions, and `dirichlet` for Dirichlet ones.")
  }
  dirichlet <- dirichlet %||% "split"
  is_single <- check_choice(dirichlet, c("split", "single")) == "single"
  if (!is.null(pseudo_share) && !is_single) {
    fail("argument", "`pseudo_share` is for `dirichlet = \"single\"`.")
  }
  pseudo_share <- if (is.null(pseudo_share)) 0 else check_share(pseudo_share)
  cells <- NULL
  counts <- count_events(
    if (inherits(samples, "cyto_cohort")) simulated_samples(read_saved(samples)) else samples,
    tree,
    sample_reader(prepare, compensate, dataset, markers),
    threads,
    function(events, leaves) {
      cells <<- add_cells(cells, events, leaves)
    }
  )
  if (!is.null(cells) && any(cells$size != colSums(counts))) {
    fail("data", "Some samples are events and some are labels.", "Give all of them one way.")
  }
  check_extra_rows(subject, nrow(counts))
  has_events <- rowSums(counts) > 0
  counts <- add_up(counts[has_events, , drop = FALSE], tree)
  observed <- observe_samples(counts, subject$subject$values[has_events])
  weights <- observed$weights
  alpha <- if (by_dirichlet) fit_dirichlet(tree, counts, is_single, pseudo_share) else observed$mean
  model <- new_cyto_model(
    tree,
    alpha,
    if (by_dirichlet) dirichlet else NA_character_,
    if (!is.null(cells)) cpp_cyto_covariances(cells),
    observed[names(observed) != "weights"]
  )
  if (!by_dirichlet) {
    model$joint <- list(
      deviations = cpp_cyto_deviations(core_parents(tree), counts, weights),
      weights = weights
    )
  }
  with_alpha(model, model$alpha)
}

observe_samples <- function(counts, subjects) {
  if (any(is_blank(subjects))) {
    fail("missing", "Some samples lack their `subject`.")
  }
  codes <- if (is.null(subjects)) {
    seq_len(nrow(counts))
  } else {
    code_groups(subjects, "subjects")$codes + 1L
  }
  n_subjects <- length(unique(codes))
  if (n_subjects < 2) {
    units <- if (is.null(subjects)) "samples" else "subjects"
    fail(
      "too_few",
      sprintf("The spread between %s needs 2 with events, not %s.", units, n_subjects)
    )
  }
  weights <- 1 / tabulate(codes)[codes] / n_subjects
  shares <- unname(counts / counts[, 1])
  mean <- colSums(weights * shares)
  list(
    n_samples = nrow(counts),
    n_subjects = if (!is.null(subjects)) n_subjects,
    n_events = unname(colSums(counts)),
    per_event = sum(weights / counts[, 1]),
    mean = mean,
    sd = sqrt(colSums(weights * sweep(shares, 2, mean)^2) / (1 - sum(weights^2))),
    weights = weights
  )
}

fit_dirichlet <- function(tree, counts, is_single, pseudo_share) {
  alpha <- cpp_cyto_fit(core_parents(tree), counts, is_single, pseudo_share)
  if (alpha[1] > 0.999e6 && max(alpha[tree$nodes$parent %in% "root"]) < alpha[1]) {
    caution(
      "precision",
      "The samples differ no more than counting explains, so the precision is capped at a million.",
      "Synthetic samples will hardly vary. Fit different donors, not replicates."
    )
  }
  alpha
}

add_cells <- function(cells, events, leaves) {
  if (is.null(cells)) {
    channels <- colnames(events)[!time_channels(events)]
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
