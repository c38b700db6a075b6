#' Change the means of a model's nodes
#'
#' Sets all the given means at once. The other leaves make room in proportion. The spread of the
#' ratios between nodes stays, or a Dirichlet's precision, so a node's own spread changes with its
#' mean; the cells within a leaf stay too.
#'
#' @param model A [cyto_model()].
#' @param means The new means: shares between 0 and 1, named by node.
#' @param of What they are shares of: `"root"`, all events; or `"parent"`, which moves only a node's
#'   siblings.
#' @return The changed model.
#' @family flow cytometry
#' @export
#' @examples
#' raised <- cyto_shift(cyto_example(), c("CD4-CD8+/Temra" = 0.33))
#' subset(tidy(raised), parent == "CD4-CD8+")
cyto_shift <- function(model, means, of = "root") {
  check_given("model", "means")
  model <- check_cyto_model(model)
  tree <- model$tree
  if (
    !is.numeric(means) ||
      !rlang::is_named(means) ||
      anyDuplicated(names(means)) > 0 ||
      !isTRUE(all(means > 0 & means < 1))
  ) {
    fail_argument("means", "shares between 0 and 1, named by node", means)
  }
  nodes <- find_model_nodes(names(means), tree)
  now <- node_means(model)[nodes]
  fixed <- match(TRUE, now == 0 | now == 1)
  if (!is.na(fixed)) {
    fail(
      "node",
      sprintf(
        "%s holds %s events, so its mean cannot be moved.",
        quote_name(names(means)[fixed]),
        if (now[fixed] == 0) "no" else "all"
      )
    )
  }
  model <- with_alpha(
    model,
    shifted_alpha(model, nodes, means, check_choice(of, c("root", "parent")))
  )
  model$shifted <- union(model$shifted, names(means))
  model
}

shifted_alpha <- function(model, nodes, means, of = "root") {
  targets <- replace(rep(NA_real_, length(model$alpha)), nodes, means)
  found <- cpp_cyto_shift(model_for_core(model), targets, of == "parent")
  found$alpha %||%
    fail(
      "node",
      sprintf(
        "The means within %s add up to more than it holds, or leave a rest that nothing can fill.",
        quote_name(model$tree$nodes$node[found$no_room])
      )
    )
}
