#' Simulate flow cytometry samples and cohorts
#'
#' Draws each sample's shares of the leaves, then its counts, then each event from its leaf's
#' normal. Normals cross gates, so gating the events again gives counts a little off the true ones.
#'
#' @section Cases:
#' Cases differ from controls at one `node`. Each case is a responder with chance `responders`, and
#' a responder's mean share of that node is the model's plus `shift`. With `spread`, each responder
#' has a mean of its own, from a beta distribution with that standard deviation; the model's own
#' spread comes on top. Shares add up to 1, so the other nodes move too, and are no true negatives.
#'
#' @section Power:
#' A model can be the `generator` of [rroc_power()]. That takes `node`, `shift`, `spread`,
#' `responders` and `n_events` as here, and `marker`, the node whose share of all events is tested;
#' the default is `node`.
#'
#' @inheritParams cyto_shift
#' @inheritParams rocrange-input
#' @param n,n_cases The numbers of controls, which follow the model, and of cases; whole numbers.
#' @param n_events The events in each sample; a whole number, or one for each sample.
#' @param node The name of the node at which cases differ.
#' @param shift,spread In shares of all events, so 0.05 is five percentage points; numbers.
#' @param responders The chance that a case differs from the controls; a number from 0 to 1.
#' @param output `"events"`, at most 500 million values; `"files"`, to write FCS files to `dir`; or
#'   `"counts"` alone. One seed gives the same counts for all three.
#' @param dir A folder, which is made if need be. No file in it is replaced.
#' @return An object of class `cyto_cohort`, a list of
#'   * `samples`, which `tidy()` gives too: a tibble of `sample`, `case` (0 or 1), `responder`, a
#'     responder's `target` mean, and its `file`;
#'   * `shares` and `counts`: the truth, as matrices of samples by leaves;
#'   * `events` and `leaves`: each sample's events, and their true leaves;
#'   * `tree`.
#' @family flow cytometry
#' @export
#' @examples
#' set.seed(1)
#' cohort <- cyto_simulate(
#'   cyto_example(), n = 50, n_cases = 50, output = "counts",
#'   node = "CD4-CD8+/Temra", shift = 0.25, responders = 0.3, threads = 2
#' )
#' cohort
#' rroc_screen(case ~ . - sample, cyto_frequencies(cohort), n_perm = 1000, threads = 2)
cyto_simulate <- function(
  model,
  n = 1,
  n_events = 10000,
  ...,
  n_cases = 0,
  node = NULL,
  shift = 0,
  spread = 0,
  responders = 1,
  output = if (!is.null(dir)) {
    "files"
  } else if (is.null(model$cells)) {
    "counts"
  } else {
    "events"
  },
  dir = NULL,
  threads = NULL
) {
  check_given("model")
  check_no_dots(...)
  model <- check_cyto_model(model)
  tree <- model$tree
  case <- rep(0:1, c(check_count(n, 0, 1e6), check_count(n_cases, 0, 1e6)))
  effect <- case_effect(model, node, shift, spread, responders)
  if (length(case) == 0 || (n_cases == 0 && !is.null(node))) {
    fail(
      "argument",
      if (length(case) == 0) {
        "There are no samples to simulate."
      } else {
        "`node` is for cases, and `n_cases` is 0."
      }
    )
  }
  if (!is.numeric(n_events) || !length(n_events) %in% c(1, length(case))) {
    fail_argument("n_events", "one number, or one for each sample", n_events)
  }
  n_events <- rep_len(vapply(n_events, check_count, 0, 0, 1e9, "n_events"), length(case))
  names <- sprintf(
    "%s_%0*d",
    c("control", "case")[case + 1],
    nchar(format_count(max(n, n_cases))),
    sequence(c(n, n_cases))
  )
  files <- check_output(output, dir, model, n_events, names)
  threads <- resolve_threads(threads)

  draw <- function(group, effect) {
    cpp_cyto_donors(
      model_for_core(model),
      effect,
      n_events[case == group],
      !tree$nodes$leaf,
      draw_seed(),
      new_runner(threads)
    )
  }
  groups <- list(draw(0, no_effect), draw(1, effect))
  truth <- function(part) {
    by_leaf <- t(cbind(groups[[1]][[part]], groups[[2]][[part]])[tree$nodes$leaf, , drop = FALSE])
    structure(by_leaf, dimnames = list(names, tree_leaves(tree)))
  }
  target <- c(groups[[1]]$target, groups[[2]]$target)
  samples <- as_table(sample = names, case = case, responder = !is.na(target), target = target)
  samples$file <- files
  cohort <- list(
    samples = samples,
    shares = truth("shares"),
    counts = truth("counts"),
    events = NULL,
    leaves = NULL,
    tree = tree
  )
  if (output != "counts") {
    drawn <- draw_samples(model$cells, cohort$counts, files, threads)
    cohort$leaves <- lapply(drawn, `[[`, "leaf")
    cohort["events"] <- list(if (is.null(files)) lapply(drawn, `[[`, "events"))
  }
  new_saved(cohort, "cyto_cohort")
}

no_effect <- list(node = 1L, mean = 0, sd = 0, responders = 0, table = NULL)

case_effect <- function(model, node, shift, spread, responders) {
  check_number(shift)
  check_rate(spread)
  check_rate(responders)
  if (is.null(node)) {
    if (shift != 0 || spread != 0 || responders != 1) {
      fail("argument", "`shift`, `spread` and `responders` need a `node`.")
    }
    return(no_effect)
  }
  index <- find_node(node, model$tree)
  mean <- node_means(model)[index] + shift
  if (mean <= 0 || mean >= 1 || spread^2 >= mean * (1 - mean)) {
    fail(
      "argument",
      sprintf(
        "No share has the mean %.3g and the SD %g that `shift` and `spread` would give %s.",
        mean,
        spread,
        quote_name(node)
      ),
      "Both are shares of all events: five percentage points are 0.05."
    )
  }
  cyto_shift(model, rlang::set_names(mean, node))
  table <- if (is_joint(model)) location_table(model, index, mean, spread)
  list(node = index, mean = mean, sd = spread, responders = responders, table = table)
}

# Solving for each responder's own mean would be slow, so the core interpolates between these.
location_table <- function(model, node, mean, spread) {
  logits <- stats::qlogis(mean)
  if (spread > 0) {
    precision <- mean * (1 - mean) / spread^2 - 1
    ends <- suppressWarnings(stats::qbeta(
      c(1e-5, 1 - 1e-5),
      precision * mean,
      precision * (1 - mean)
    ))
    ends <- stats::qlogis(pmin(pmax(ends, 1e-6), 1 - 1e-4))
    logits <- unique(seq(ends[1], ends[2], length.out = 25))
  }
  alphas <- lapply(stats::plogis(logits), shifted_alpha, model = model, nodes = node)
  list(logits = logits, locations = cpp_cyto_locate(model_for_core(model), alphas))
}

# The files to write, or NULL.
check_output <- function(output, dir, model, n_events, names) {
  if ((check_choice(output, c("events", "files", "counts")) == "files") == is.null(dir)) {
    fail("argument", "`output = \"files\"` and `dir` go together.")
  }
  if (output != "counts" && is.null(model$cells)) {
    fail(
      "argument",
      "This model was made from counts alone, so it has no events.",
      "Use `output = \"counts\"`."
    )
  }
  n_values <- max(
    as.double(length(names)) * length(model$alpha),
    switch(output, events = sum(n_events), files = max(n_events), 0) * NROW(model$cells$mean)
  )
  if (n_values > 5e8) {
    fail_limit("A simulation", 5e8, n_values, "values in memory", "Simulate fewer, or write files.")
  }
  if (output != "files") {
    return(NULL)
  }
  files <- file.path(check_path(dir), paste0(names, ".fcs"))
  if (any(file.exists(files))) {
    fail(
      "file",
      sprintf("There is a file %s already.", quote_text(files[file.exists(files)][1])),
      "Choose another `dir`."
    )
  }
  dir.create(dir, showWarnings = FALSE, recursive = TRUE)
  files
}

draw_samples <- function(cells, counts, files, threads) {
  progress <- new_runner(threads)$report
  lapply(rlang::set_names(seq_len(nrow(counts)), rownames(counts)), function(i) {
    progress("events", (i - 1) / nrow(counts))
    seed <- draw_seed()
    cells$size <- counts[i, ]
    drawn <- cpp_cyto_events(cells, seed, quiet_runner(threads))
    keywords <- c(
      "$COM" = "Synthetic data, simulated by the R package rocrange",
      ROCRANGE_SCALE = "that of the model; not to be compensated or transformed again",
      ROCRANGE_SEED = paste(seed, collapse = " ")
    )
    events <- new_events(drawn$events, keywords = keywords, markers = cells$markers)
    if (!is.null(files)) {
      write_fcs(events, files[i])
    }
    list(
      events = if (is.null(files)) events,
      leaf = structure(drawn$leaf, levels = colnames(counts), class = "factor")
    )
  })
}

# nolint start: object_name_linter.
#' @export
as_generator.cyto_model <- function(
  x,
  ...,
  node = NULL,
  shift = 0,
  spread = 0,
  responders = 1,
  n_events = 10000,
  marker = node
) {
  check_no_dots(...)
  x <- read_saved(x)
  effect <- case_effect(x, node, shift, spread, responders)
  marker <- nodes_of(marker, x$tree)
  # Only the splits above the marker need drawing.
  above <- lapply(marker, function(node) utils::head(path_to(node, tree_parents(x$tree)), -1))
  is_divided <- seq_along(x$alpha) %in% unlist(above)
  share_generator(model_for_core(x), effect, check_count(n_events, 1, 1e9), marker, is_divided)
}
# nolint end

share_generator <- function(core, effect, n_events, marker, is_divided) {
  force(list(core, effect, n_events, marker, is_divided))
  draw <- function(n, effect) {
    drawn <- cpp_cyto_donors(
      core,
      effect,
      rep(n_events, n),
      is_divided,
      draw_seed(),
      quiet_runner(1)
    )
    colSums(drawn$counts[marker, , drop = FALSE]) / n_events
  }
  function(n_pos, n_neg) list(positive = draw(n_pos, effect), negative = draw(n_neg, no_effect))
}

#' @export
tidy.cyto_cohort <- function(x, ...) {
  check_no_dots(...)
  x <- read_saved(x)
  x$samples
}

#' @export
print.cyto_cohort <- function(x, ...) {
  x <- read_saved(x)
  samples <- x$samples
  say(
    sprintf(
      "A simulated cohort of %s and %s",
      count_of(sum(samples$case == 0), "control"),
      count_of(sum(samples$case), "case")
    ),
    if (any(samples$responder)) sprintf("(%s)", count_of(sum(samples$responder), "responder")),
    sprintf("with %s in all.", count_of(sum(x$counts), "event"))
  )
  parts <- names(Filter(Negate(is.null), x[-1]))
  say(
    sprintf("It holds %s.", list_some(paste0("$", parts))),
    if (!is.null(samples[["file"]])) {
      sprintf("The events are in %s.", quote_text(dirname(samples$file[1])))
    }
  )
  invisible(x)
}
