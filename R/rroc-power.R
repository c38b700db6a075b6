#' Power of restricted ROC analysis
#'
#' Simulates studies of one marker at each sample size, and counts how often each permutation test
#' of [rroc_fit()] gives `p <= alpha`. Plan a study by the priced test, which gives the verdict; the
#' other two show what it gains or costs against each published test alone.
#'
#' If you have set a [future::plan()], blocks of studies go to its workers, with the same result.
#'
#' A pilot data set is resampled with replacement, so whatever chance put into it is taken for the
#' truth. Power from a small pilot, or for a marker picked as the best of many, is too high.
#'
#' @inheritParams rroc_fit
#' @param generator The source of the simulated marker:
#'   * a `function(n_pos, n_neg)` that returns `list(positive = , negative = )`, two numeric vectors
#'     of those lengths, such as one of the [rroc_generators];
#'   * a pilot data set, as a fit from [rroc_fit()], or as a formula with `data`, `positive` and
#'     `negative` in `...`;
#'   * a [cyto_model()], with the cases' effect in `...`; see [cyto_simulate()].
#' @param n The sizes of the positive class to try; whole numbers.
#' @param ... Named arguments that belong to `generator`.
#' @param ratio Negative samples for each positive one; a number.
#' @param n_sim The simulated studies at each size, a whole number up to a million.
#' @param alpha The significance level; a number between 0 and 1. For a screen of `m` markers,
#'   `0.05 / m` is on the safe side.
#' @param n_perm The permutations in each test, a whole number. The default suits `alpha`.
#' @return A tibble of class `rroc_power`, with a row for each size (`n_pos`, `n_neg`) and `test`
#'   (`"priced"`, `"restricted"` or `"global"`, the classical one): the `power`, its Monte Carlo
#'   `std.error`, and its 95% interval, `conf.low` and `conf.high`.
#' @family restricted ROC functions
#' @export
#' @examples
#' set.seed(1)
#' power <- rroc_power(rroc_gen_spread(2), n = c(15, 30, 60), n_sim = 500, threads = 2)
#' power
#' autoplot(power)
rroc_power <- function(
  generator,
  n,
  ...,
  ratio = 1,
  n_sim = 2000,
  alpha = 0.05,
  n_perm = ceiling(100 / alpha) - 1,
  min_kept = 0,
  threads = NULL
) {
  generator <- as_generator(generator, ...)
  if (missing(n) || !is.numeric(n) || length(n) == 0) {
    fail_argument("n", "one or more sizes of the positive class", if (!missing(n)) n)
  }
  n_pos <- vapply(unname(n), check_count, 0L, 1, rroc_most_samples / 100, "n")
  n_neg <- vapply(
    round(n_pos * check_number(ratio, above = 0)),
    check_count,
    0L,
    1,
    rroc_most_samples / 100,
    "n * ratio"
  )
  n_sim <- check_count(n_sim, 1, 1e6)
  check_share(alpha)
  n_perm <- check_count(n_perm, ceiling(1 / alpha) - 1, rroc_most_relabellings)
  check_min_kept(min_kept, min(n_pos + n_neg))

  # Studies in a block share relabellings, so small blocks keep the Monte Carlo error binomial.
  per_block <- diff(unique(c(seq(0, n_sim, by = 100), n_sim)))
  size <- rep(seq_along(n_pos), each = length(per_block))
  blocks <- Map(
    function(size, n_sim) {
      list(n_pos = n_pos[size], n_neg = n_neg[size], n_sim = n_sim, seed = draw_seed()[1])
    },
    size,
    per_block
  )
  hits <- run_blocks(
    blocks,
    simulate_block,
    threads,
    "power",
    generator = if (count_workers() > 0) self_contained(generator) else generator,
    alpha = alpha,
    n_perm = n_perm,
    min_kept = min_kept
  )
  hits <- as.vector(t(rowsum(do.call(rbind, hits), size)))
  found <- cpp_wilson_intervals(hits, n_sim, 0.95)
  table <- as_table(
    n_pos = rep(n_pos, each = nrow(rroc_tests)),
    n_neg = rep(n_neg, each = nrow(rroc_tests)),
    test = rep(rroc_tests$name, length(n_pos)),
    power = found$estimate,
    std.error = found$std.error,
    conf.low = found$conf.low,
    conf.high = found$conf.high
  )
  settings <- list(n_sim = n_sim, alpha = alpha, n_perm = n_perm, pilot = attr(generator, "pilot"))
  new_result_table(table, "rroc_power", settings = settings)
}

# The rejections of each test in one block of studies.
simulate_block <- function(block, threads, generator, alpha, n_perm, min_kept) {
  withr::local_seed(
    block$seed,
    .rng_kind = "Mersenne-Twister",
    .rng_normal_kind = "Inversion",
    .rng_sample_kind = "Rejection"
  )
  markers <- replicate(
    block$n_sim,
    draw_study(generator, block$n_pos, block$n_neg),
    simplify = FALSE
  )
  samples <- new_samples(rep(c(TRUE, FALSE), c(block$n_pos, block$n_neg)))
  core <- core_settings("higher", n_perm, min_kept)
  tests <- cpp_rroc_screen(markers, samples, core, quiet_runner(threads))$tests[rroc_tests$name]
  vapply(tests, function(test) sum(test$p <= alpha * (1 + 1e-12), na.rm = TRUE), 0)
}

draw_study <- function(generator, n_pos, n_neg) {
  drawn <- generator(n_pos, n_neg)
  has <- function(class, n) is.numeric(drawn[[class]]) && length(drawn[[class]]) == n
  if (!is.list(drawn) || !has("positive", n_pos) || !has("negative", n_neg)) {
    fail(
      "generator",
      sprintf("`generator(%s, %s)` returned %s.", n_pos, n_neg, describe_object(drawn)),
      sprintf(
        "It must return list(positive = <%s numbers>, negative = <%s numbers>).",
        n_pos,
        n_neg
      )
    )
  }
  as.double(c(drawn[["positive"]], drawn[["negative"]]))
}

#' @rdname rroc_power
#' @param x,object A result of `rroc_power()`.
#' @export
tidy.rroc_power <- function(x, ...) tidy_table(x, ...)

#' @export
print.rroc_power <- function(x, ...) {
  x <- read_saved(x)
  if (!is_whole_result(x) || ...length() > 0) {
    return(print_plain(x, ...))
  }
  settings <- attr(x, "analysis")$settings
  say(describe_power(settings), "(with its Monte Carlo standard error)")
  say()
  size <- paste(format_count(x$n_pos), "+", format_count(x$n_neg))
  figure <- sprintf("%s (%s)", format_fixed(x$power), format_fixed(x$std.error))
  of_test <- function(test) figure[match(paste(unique(size), test), paste(size, x$test))]
  tests <- rroc_tests[rroc_tests$name %in% x$test, ]
  say_table(c(
    list("positive + negative" = unique(size)),
    rlang::set_names(lapply(tests$name, of_test), tests$label)
  ))
  if (rroc_tests$name[1] %in% x$test) {
    say()
    say(sprintf("Plan by the %s test, which gives `p.value`.", rroc_tests$label[1]))
  }
  if (!is.null(settings$pilot)) {
    say()
    say(sprintf(
      "The pilot's %s stand for the truth, chance and all, so this is optimistic.",
      count_of(settings$pilot, "sample")
    ))
  }
  invisible(x)
}

describe_power <- function(settings) {
  sprintf(
    "Power at level %g in %s",
    settings$alpha,
    count_of(settings$n_sim, "simulated study", "simulated studies")
  )
}

#' @rdname rroc_power
#' @export
autoplot.rroc_power <- function(object, ...) {
  check_no_dots(...)
  object <- read_saved(object)
  settings <- analysis_of(object, "rroc_power")$settings
  rows <- plain_table(object)
  tests <- rroc_tests[rroc_tests$name %in% rows$test, ]
  ggplot2::ggplot(rows, ggplot2::aes(.data$n_pos, .data$power, colour = .data$test)) +
    ggplot2::geom_hline(yintercept = settings$alpha, colour = "grey60", linetype = "dotted") +
    (if (length(unique(rows$n_pos)) > 1) ggplot2::geom_line(ggplot2::aes(linetype = .data$test))) +
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      size = 0.25
    ) +
    series_scales("Test", tests$name, tests$label) +
    ggplot2::coord_cartesian(ylim = 0:1) +
    ggplot2::labs(
      x = "Samples in the positive class",
      y = "Power",
      subtitle = describe_power(settings),
      caption = "Bars: 95% Monte Carlo intervals. Dotted: the level."
    ) +
    plot_theme()
}

#' @rdname rroc_power
#' @export
plot.rroc_power <- function(x, ...) draw_autoplot(x, ...)

#' @rdname rocrange-format
#' @export
format.rroc_power <- function(x, ..., digits = 2) {
  columns_of <- function(x) {
    c(
      size_columns(x),
      text_column("Test", rroc_tests$label[match(x$test, rroc_tests$name)]),
      number_column("Power", x$power),
      number_column("Simulation error", x$std.error, more = 1)
    )
  }
  format_result(x, columns_of, digits, ...)
}
