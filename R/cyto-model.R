#' Models of flow cytometry samples
#'
#' `cyto_model()` makes a model from known parameters, with one Dirichlet over the leaves.
#' [cyto_fit()] estimates one.
#'
#' `cyto_example()` is an illustration, built from round numbers and fitted to no data. On
#' [cyto_tcell_tree()], 55% of cells are CD4+, 30% CD8+, 13% double negative and 2% double positive.
#' CD4+ cells are 45% naive, 40% Tcm, 12% Tem and 3% Temra; CD8+ cells 35%, 15%, 30% and 20%. The
#' precision is 30 at the root and 15 below. A marker is 0 (SD 0.05) where a leaf is negative for
#' it, 1 (SD 0.18) where it is positive, and 0.5 (SD 0.3) where it is not gated. Channels have a
#' correlation of 0.1.
#'
#' @inheritParams cyto_gate
#' @param alpha The Dirichlet's parameters: numbers named by leaf. Leaves left out get no events.
#' @param means A matrix of leaves by channels, with their names; or `NULL` for counts alone.
#' @param covariances A list of matrices named by leaf, or one matrix for all.
#' @return An object of class `cyto_model`. `tidy()` has a row for each `node`: its `parent`,
#'   whether it is a `leaf`, its `alpha` in a Dirichlet model, and the `mean` and `sd` of its share
#'   of all events. A fitted model adds `sd_counted`, which includes the noise of counting,
#'   `observed_mean`, `observed_sd`, `n_events`, and whether the covariance is `shrunk`. `glance()`
#'   has one row, in which `sd_ratio` and `sd_ratio_worst` set the modelled against the observed
#'   standard deviations of the nodes above 1%.
#' @seealso [autoplot.cyto_tree()]
#' @family flow cytometry
#' @export
#' @examples
#' cyto_example()
#' tidy(cyto_example())
cyto_model <- function(tree, alpha, means = NULL, covariances = NULL) {
  check_given("tree", "alpha")
  tree <- check_tree(tree)
  leaves <- tree_leaves(tree)
  is_valid <- is.numeric(alpha) && all(is.finite(alpha) & alpha >= 0) && any(alpha > 0)
  if (!is_valid || !all(rlang::names2(alpha) %in% leaves) || anyDuplicated(names(alpha)) > 0) {
    fail_argument(
      "alpha",
      sprintf("numbers of 0 or more, named by leaf (%s)", list_some(quote_name(leaves), 4)),
      alpha
    )
  }
  by_leaf <- replace(double(length(leaves)), match(names(alpha), leaves), alpha)
  cells <- if (!is.null(means) || !is.null(covariances)) {
    given_cells(leaves, by_leaf > 0, means, covariances)
  }
  new_cyto_model(tree, add_up(rbind(by_leaf), tree)[1, ], "single", cells)
}

given_cells <- function(leaves, is_used, means, covariances) {
  means <- as_events(means)
  cells <- empty_cells(colnames(means), leaves)
  for (leaf in leaves[is_used]) {
    covariance <- if (is.list(covariances)) covariances[[leaf]] else covariances
    if (all(colnames(means) %in% colnames(covariance))) {
      order <- match(colnames(means), colnames(covariance))
      covariance <- covariance[order, order, drop = FALSE]
    }
    if (
      !leaf %in% rownames(means) ||
        !all(is.finite(means[leaf, ])) ||
        !is_covariance(covariance, ncol(means))
    ) {
      fail(
        "argument",
        sprintf(
          "The leaf %s needs a row of `means` and a valid covariance matrix.",
          quote_name(leaf)
        )
      )
    }
    cells$mean[, leaf] <- means[leaf, ]
    cells$spread[,, leaf] <- covariance
  }
  cells
}

is_covariance <- function(x, p) {
  is.numeric(x) &&
    identical(dim(x), c(p, p)) &&
    all(is.finite(x)) &&
    isSymmetric(unname(x), tol = 1e-8) &&
    min(eigen(x, TRUE, TRUE)$values) >= -1e-8 * max(abs(x))
}

new_cyto_model <- function(tree, alpha, dirichlet, cells = NULL, observed = NULL) {
  model <- list(
    tree = tree,
    alpha = unname(alpha),
    dirichlet = dirichlet,
    cells = cells,
    observed = observed
  )
  new_saved(model, "cyto_model")
}

check_cyto_model <- function(model, name = "model") {
  if (!inherits(model, "cyto_model")) {
    fail_argument(name, "a result of cyto_fit(), cyto_model() or cyto_example()", model)
  }
  read_saved(model)
}

model_for_core <- function(model) {
  list(
    parents = core_parents(model$tree),
    alpha = model$alpha,
    is_single = model$dirichlet %in% "single",
    joint = model[["joint"]]
  )
}

node_means <- function(model) cpp_cyto_means(model_for_core(model))

is_joint <- function(model) !is.null(model[["joint"]])

# A joint model's `alpha` holds only its means, which its locations must follow.
with_alpha <- function(model, alpha) {
  model$alpha <- alpha
  if (is_joint(model)) {
    model$joint$locations <- cpp_cyto_locate(model_for_core(model), list(alpha))[[1]]
  }
  model
}

#' @rdname cyto_model
#' @param x A model.
#' @param ... Must be empty.
#' @export
tidy.cyto_model <- function(x, ...) {
  check_no_dots(...)
  x <- read_saved(x)
  observed <- x$observed
  is_leaf <- x$tree$nodes$leaf
  columns <- c(
    x$tree$nodes,
    list(
      alpha = replace(x$alpha, is_joint(x), NA),
      mean = node_means(x),
      sd = cpp_cyto_sds(model_for_core(x), 0)
    ),
    if (!is.null(observed)) {
      list(
        sd_counted = cpp_cyto_sds(model_for_core(x), observed$per_event),
        observed_mean = observed$mean,
        observed_sd = observed$sd,
        n_events = observed$n_events,
        shrunk = replace(rep(NA, length(is_leaf)), is_leaf, x$cells$is_shrunk %||% NA)
      )
    }
  )
  do.call(as_table, columns)
}

#' @rdname cyto_model
#' @export
glance.cyto_model <- function(x, ...) {
  check_no_dots(...)
  x <- read_saved(x)
  nodes <- tidy(x)
  ratios <- sd_ratios(nodes)
  as_table(
    proportions = if (is_joint(x)) "joint" else "dirichlet",
    dirichlet = x$dirichlet,
    precision = nodes$alpha[1],
    n_nodes = nrow(nodes),
    n_leaves = sum(nodes$leaf),
    n_channels = NROW(x$cells$mean),
    n_samples = x$observed$n_samples %||% NA_integer_,
    sd_ratio = stats::median(ratios),
    sd_ratio_worst = unname(ratios[1])
  )
}

# Modelled over observed, for the nodes above 1%, from the worst down. Empty without a fit.
sd_ratios <- function(nodes) {
  if (is.null(nodes[["observed_sd"]])) {
    return(double())
  }
  ratios <- rlang::set_names(nodes$sd_counted / nodes$observed_sd, nodes$node)
  ratios <- ratios[nodes$mean > 0.01 & nodes$mean < 1 & !is.nan(ratios)]
  ratios[order(-abs(log(ratios)))]
}

#' @export
print.cyto_model <- function(x, ..., n = 8) {
  x <- read_saved(x)
  about <- glance(x)
  nodes <- tidy(x)
  is_fitted <- !is.null(x$observed)
  say(
    sprintf(
      "A model of %s, with %s,",
      count_of(about$n_leaves, "leaf", "leaves"),
      if (is_joint(x)) {
        "joint proportions"
      } else {
        c(split = "a Dirichlet for each split", single = "a single Dirichlet")[[x$dirichlet]]
      }
    ),
    if (about$n_channels > 0) {
      sprintf("and %s.", count_of(about$n_channels, "channel"))
    } else {
      "for counts alone."
    },
    x$note,
    if (is_fitted) {
      paste0(
        "Fitted to ",
        paste(
          c(
            count_of(about$n_samples, "sample"),
            if (!is.null(x$observed[["n_subjects"]])) count_of(x$observed$n_subjects, "subject")
          ),
          collapse = " of "
        ),
        "."
      )
    },
    if (!is.null(x$shifted)) sprintf("Shifted: %s.", list_some(quote_name(x$shifted)))
  )
  say()
  rows <- nodes[utils::head(order(node_depths(x$tree$nodes))[-1], n), ]
  percent <- function(share) format_fixed(100 * share, 2)
  say_table(c(
    list(
      "% of all events" = shorten(rows$node, 50),
      mean = percent(rows$mean),
      SD = percent(rows[[if (is_fitted) "sd_counted" else "sd"]])
    ),
    if (is_fitted) list("observed SD" = percent(rows$observed_sd))
  ))
  say_more(nrow(nodes) - 1 - n, "more node")
  if (is_fitted) {
    empty <- nodes$node[nodes$leaf & nodes$n_events == 0]
    shrunk <- nodes$node[nodes$shrunk %in% TRUE]
    say()
    say(
      sprintf(
        paste(
          "Among nodes above 1%%, the modelled SD is typically %.2f times the",
          "observed, and at worst %.2f times, for %s."
        ),
        about$sd_ratio,
        about$sd_ratio_worst,
        quote_name(names(sd_ratios(nodes))[1])
      ),
      if (length(empty) > 0) sprintf("Never seen: %s.", list_some(quote_name(empty), 3)),
      if (length(shrunk) > 0) {
        sprintf("Covariance shrunk for few events: %s.", list_some(quote_name(shrunk), 3))
      }
    )
  }
  invisible(x)
}

empty_cells <- function(channels, leaves) {
  p <- length(channels)
  if (as.double(p)^2 * length(leaves) > 1e8) {
    fail_limit("A model", 1e8, as.double(p)^2 * length(leaves), "covariances")
  }
  list(
    size = double(length(leaves)),
    mean = matrix(0, p, length(leaves), dimnames = list(channels, leaves)),
    spread = array(0, c(p, p, length(leaves)), list(channels, channels, leaves))
  )
}
