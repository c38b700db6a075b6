# A whole cohort in one table, with no outcome for those who were not verified.

unknown_cure <- c(
  "How many there are ill cannot be known, and so neither can sensitivity, specificity or the AUC.",
  "Verify some of them. Or remove their rows, for figures that hold for the other people alone."
)

# The `regions` as read_regions() gives them, the cohort's `counts` in each, and what a fit keeps of
# its `verification`.
read_cohort <- function(input, table, covariates, cutpoints, cutpoint_scale) {
  markers <- input$markers
  first <- first_marker(markers, table, cutpoints, input$extras$sampled_on)
  is_verified <- !input$lacks_outcome
  if (is.null(cutpoints)) {
    check_unused("cutpoint_scale", "%s needs `cutpoints`.", frame = parent.frame())
    name <- first$name %||% markers$name
    values <- if (is.null(first)) {
      as.double(marker_values(markers, 1))
    } else {
      tds_numbers(first$values, name)
    }
    x <- read_covariates(covariates, table, !is.na(values))$x
    found <- find_regions(values, name, x, is_verified)
    cutpoints <- found$cutpoints
    cutpoint_scale <- "transformed"
  } else {
    found <- NULL
  }
  regions <- read_regions(markers, table, cutpoints, cutpoint_scale, input$extras$sampled_on)
  along <- regions$values
  by_covariates <- !is.null(found) && ncol(x) > 0
  if (by_covariates) {
    regions[c("values", "recipe")] <- list(found$region, NULL)
    along[is.na(found$region)] <- NA
  }
  region <- region_of(regions$values, regions$cutpoints)
  count <- function(is_counted) tabulate(region[is_counted], length(regions$cutpoints) + 1)
  # Those verified to be in neither class stand for their like among the others.
  in_a_class <- count(in_use(input$outcomes[[1]]$samples)) / pmax(1, count(is_verified))
  list(
    regions = regions,
    counts = count(TRUE) * ifelse(count(is_verified) > 0, in_a_class, 1),
    verification = list(
      is_found = !is.null(found),
      by_covariates = by_covariates,

      ranges = verified_ranges(along, is_verified, if (is.null(found)) regions$cutpoints, 5),
      along = verified_ranges(along, is_verified, if (is.null(found)) regions$cutpoints, 25, TRUE)
    )
  )
}

# With covariates the regions are no ranges of the marker, and the cutpoints part their numbers.
find_regions <- function(values, name, x, is_verified) {
  used <- !is.na(values) & stats::complete.cases(x)
  if (!any(used & !is_verified)) {
    fail(
      "verification",
      sprintf("Nobody without an outcome has %s, so they cannot be allowed for.", quote_name(name)),
      "If verification went by another marker, name that in `sampled_on`."
    )
  }
  samples <- new_samples(replace(is_verified, !used, NA))
  variables <- if (ncol(x) == 0) list(values) else cbind(values, x)
  if (ncol(x) > 0) {
    grids <- lapply(seq_len(ncol(variables)), function(k) {
      own <- pmin(pmax(variables[used, k], -1e300), 1e300)
      if (length(unique(own)) > 2) score_grid(own, rep(1 / length(own), length(own)))
    })
    samples$covariates <- as_scores(variables, grids)
  }
  found <- cpp_tds_regions(variables, samples)
  gap <- found$gap
  if (gap$n > 0) {
    limits <- unique(format_marker(c(gap$first, gap$last), NULL))
    fail(
      "empty_region",
      sprintf(
        "Nobody with %s %s %s was verified: %s, or %.0f%% of the cohort.",
        quote_name(c(name, colnames(x))[gap$variable]),
        if (length(limits) == 1) "of" else "from",
        paste(limits, collapse = " to "),
        count_of(gap$n, "person", "people"),
        100 * gap$n / sum(used)
      ),
      unknown_cure
    )
  }
  n_regions <- max(found$region, na.rm = TRUE)
  cutpoints <- if (ncol(x) > 0) {
    seq_len(n_regions - 1) + 0.5
  } else {
    highest <- vapply(vctrs::vec_chop(values, vctrs::vec_group_loc(found$region)$loc), max, 0)
    utils::head(sort(pmax(highest, -.Machine$double.xmax)), -1)
  }
  list(region = found$region, cutpoints = cutpoints)
}

# The people and the verified between the `cutpoints`, or in `n` ranges of about equal size, or
# both.
verified_ranges <- function(values, is_verified, cutpoints, n, has_both = FALSE) {
  if (is.null(cutpoints) || has_both) {
    quantiles <- stats::quantile(values, seq_len(n - 1) / n, na.rm = TRUE, names = FALSE, type = 1)
    cutpoints <- sort(unique(c(cutpoints, quantiles[is.finite(quantiles)])))
  }
  region <- region_of(values, cutpoints)
  count <- function(is_counted) tabulate(region[is_counted], length(cutpoints) + 1)
  limits <- range(values, finite = TRUE)
  table <- as_table(
    range = region_names(cutpoints),
    from = pmax(c(-Inf, cutpoints), limits[1]),
    to = pmin(c(cutpoints, Inf), limits[2]),
    n = count(TRUE),
    n_verified = count(is_verified)
  )
  table[table$n > 0, ]
}

say_verification <- function(fit) {
  verification <- fit$verification
  rows <- verification$ranges
  say(
    sprintf(
      "Of %s, %s were verified.",
      count_of(sum(rows$n), "person", "people"),
      format_count(sum(rows$n_verified))
    ),
    if (fit$outcome$n_missing > 0) {
      sprintf("Dropped %s for missing values.", count_of(fit$outcome$n_missing, "row"))
    }
  )
  say()
  say_table(rlang::set_names(
    list(
      rows$range,
      format_count(rows$n),
      format_count(rows$n_verified),
      sprintf("%.0f%%", 100 * rows$n_verified / rows$n)
    ),
    c(shorten(fit$regions$name, 40), "people", "verified", "share")
  ))
}

describe_verification <- function(fit) {
  verification <- fit$verification
  causes <- c(fit$regions$name, if (verification$by_covariates) fit$covariates$columns)
  sprintf(
    "The verified stand for the others in each of %s. This assumes that being verified depended only on %s.",
    count_of(length(fit$regions$sampled), if (verification$is_found) "small group" else "region"),
    if (verification$is_found) list_some(quote_name(causes)) else "the region"
  )
}

plot_verification <- function(fit) {
  rows <- fit$verification$along %||%
    fail("argument", "The share that was verified needs a fit of a whole cohort's table.")
  rows <- cbind(rows, cpp_wilson_intervals(rows$n_verified, rows$n, 0.95))
  rows$end <- cumsum(rows$n) / sum(rows$n)
  rows$start <- rows$end - rows$n / sum(rows$n)
  ticks <- unique(findInterval(1:4 / 5 + 1e-9, rows$end, all.inside = TRUE))
  ggplot2::ggplot(rows, ggplot2::aes(xmin = .data$start, xmax = .data$end)) +
    ggplot2::geom_rect(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      fill = "grey85"
    ) +
    ggplot2::geom_linerange(ggplot2::aes(y = .data$estimate), linewidth = 0.8, orientation = "y") +
    ggplot2::scale_x_continuous(
      breaks = c(0, rows$end[ticks], 1),
      labels = format_marker(c(rows$from[1], rows$to[c(ticks, nrow(rows))]), NULL, 3)
    ) +
    ggplot2::coord_cartesian(ylim = 0:1) +
    ggplot2::labs(
      title = "Who was verified",
      x = paste0(shorten(fit$regions$name, 40), ", spaced by the share of the cohort"),
      y = "Share verified",
      caption = "Grey: 95% intervals."
    ) +
    plot_theme()
}
