# A whole cohort in one table, with no outcome for those who were not verified.

# For a table without components. It is an error if the method cannot do without them.
is_whole_cohort <- function(input, table, method) {
  is_whole <- any(input$lacks_outcome) && is.null(sampling_of(table))
  if (is_whole && !method %in% c("robust", "ipw", "srs")) {
    fail(
      "method",
      sprintf(
        "`method = \"%s\"` needs a random component, which a cohort's table does not have.",
        method
      ),
      "Use the default method."
    )
  }
  if (!is_whole && !method %in% c("ipw", "srs")) {
    fail(
      "column",
      "There is no column `component`, and no row lacks its outcome.",
      c(
        "Give the whole cohort, with NA as the outcome of those who were not verified.",
        "Or, for the verified alone, give their `component` or the `cohort`."
      )
    )
  }
  is_whole && method != "srs"
}

# The `regions` as read_regions() gives them, the cohort's `counts` in each, and what a fit keeps of
# its `verification`.
read_cohort <- function(input, table, covariates, cutpoints, cutpoint_scale) {
  check_all_classed(input$outcomes[[1]])
  markers <- input$markers
  first <- first_marker(markers, table, cutpoints, input$extras$sampled_on)
  is_verified <- !input$lacks_outcome
  has_marker <- !is.na(first$values %||% marker_values(markers, 1))
  x <- read_covariates(covariates, table, has_marker)$x
  check_lacking_covariates(x, replace(is_verified, !has_marker, NA))
  if (is.null(cutpoints)) {
    check_unused("cutpoint_scale", "%s needs `cutpoints`.", frame = parent.frame())
    name <- first$name %||% markers$name
    values <- if (is.null(first)) {
      as.double(marker_values(markers, 1))
    } else {
      tds_numbers(first$values, name)
    }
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
  region <- found$region %||% region_of(regions$values, regions$cutpoints)
  if (is.null(found)) {
    variables <- cbind(along, x)
    colnames(variables)[1] <- regions$name
    check_cutpoints_explain(variables, is_verified, region)
  }

  in_order <- order(along, na.last = NA, method = "radix")
  ranges <- verified_ranges(
    along[in_order],
    is_verified[in_order],
    if (is.null(found)) regions$cutpoints,
    if (is.null(first)) markers$scale[[1]]
  )
  list(
    regions = regions,
    counts = as.double(tabulate(region, length(regions$cutpoints) + 1)),
    verification = list(
      is_found = !is.null(found),
      by_covariates = by_covariates,

      ranges = ranges(if (is.null(found)) 1 else 5),
      along = ranges(25)
    )
  )
}

# A third value could be a verdict or the lack of one, and the figures differ much between the two.
check_all_classed <- function(outcome) {
  if (outcome$n_other > 0) {
    fail(
      "verification",
      sprintf(
        "%s is %s in %s. Were they verified?",
        quote_name(outcome$name),
        list_some(quote_text(outcome$ignored), last = "or"),
        count_of(outcome$n_other, "row")
      ),
      "If not, make their outcome NA. If so, give them a class in `positive` or `negative`."
    )
  }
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
  if (length(found$gap) > 0) {
    fail_gap(found$gap, cbind(values, x), c(name, colnames(x)), used)
  }
  cutpoints <- if (ncol(x) > 0) {
    seq_len(length(found$highest) - 1) + 0.5
  } else {
    utils::head(pmax(found$highest, -.Machine$double.xmax), -1)
  }
  list(region = found$region, cutpoints = cutpoints)
}

# Names the variables that set those rows apart.
fail_gap <- function(rows, variables, names, used) {
  limits <- apply(variables[rows, , drop = FALSE], 2, range)
  within <- t(variables[used, , drop = FALSE])
  shares <- rowMeans(within >= limits[1, ] & within <= limits[2, ])
  telling <- utils::head(order(shares), min(5, max(1, sum(shares < 0.9))))
  ranges <- vapply(
    telling,
    function(k) {
      ends <- unique(format_marker(limits[, k], NULL))
      paste(quote_name(names[k]), c("of", "from")[length(ends)], paste(ends, collapse = " to "))
    },
    ""
  )
  fail(
    "empty_region",
    sprintf(
      "Nobody with %s was verified: %s, or %.0f%% of the cohort.",
      paste(ranges, collapse = " and "),
      count_of(length(rows), "person", "people"),
      100 * length(rows) / sum(used)
    ),
    unknown_cure
  )
}

# Which of the `variables` being verified clearly goes with, within each `region`.
goes_with_verification <- function(variables, is_verified, region = NULL) {
  strata <- if (!is.null(region)) replace(region, is.na(region), 1L) - 1L
  samples <- new_samples(replace(is_verified, is.na(region), NA), strata = strata)
  p <- cpp_missing_outcomes(variables, samples)
  colnames(variables)[which(p < 0.0005 / length(p))]
}

# Rows that lack a covariate are dropped, which must not undo the weights.
check_lacking_covariates <- function(x, is_verified) {
  lacking <- if (anyNA(x) && anyNA(x[!is.na(is_verified), ])) {
    goes_with_verification(1 * is.na(x), is_verified)
  }
  if (length(lacking) > 0) {
    fail(
      "verification",
      sprintf(
        paste(
          "Whether %s is known goes with being verified, so dropping",
          "the rows without it would bias the figures."
        ),
        list_some(quote_name(lacking))
      ),
      "Leave it out of `covariates`, or fill in its missing values."
    )
  }
}

check_cutpoints_explain <- function(variables, is_verified, region) {
  causes <- goes_with_verification(variables, is_verified, region)
  if (length(causes) > 0) {
    fail(
      "verification",
      sprintf(
        "Within the regions of `cutpoints`, being verified still goes with %s.",
        list_some(quote_name(causes))
      ),
      "Leave out `cutpoints`, and the fit finds regions that allow for that."
    )
  }
}

# A function that counts the people and the verified between the `cutpoints`, after cutting the
# sorted `values` into `n` ranges of about equal size too.
verified_ranges <- function(values, is_verified, cutpoints, scale) {
  n_verified <- c(0L, cumsum(is_verified))
  finite <- findInterval(c(-Inf, .Machine$double.xmax), values) + 1:0
  limits <- values[pmin(pmax(finite, 1), length(values))]
  function(n) {
    quantiles <- values[ceiling(seq_len(n - 1) * length(values) / n)]
    cuts <- sort(unique(c(cutpoints, quantiles[is.finite(quantiles)])))
    ends <- c(0L, findInterval(cuts, values), length(values))
    table <- as_table(
      range = region_names(cuts, scale),
      from = pmax(c(-Inf, cuts), limits[1]),
      to = pmin(c(cuts, Inf), limits[2]),
      n = diff(ends),
      n_verified = diff(n_verified[ends + 1])
    )
    table[table$n > 0, ]
  }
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
    paste(
      "The verified stand for the others in each of %s. This",
      "assumes that being verified depended only on %s."
    ),
    count_of(length(fit$regions$sampled), if (verification$is_found) "small region" else "region"),
    if (verification$is_found) list_some(quote_name(causes)) else "the region"
  )
}

plot_verification <- function(fit) {
  rows <- fit$verification$along %||%
    fail("argument", "The share that was verified needs a fit of a whole cohort's table.")
  rows <- cbind(rows, cpp_wilson_intervals(rows$n_verified, rows$n, 0.95))
  rows$end <- cumsum(rows$n) / sum(rows$n)
  rows$start <- rows$end - rows$n / sum(rows$n)
  scale <- if (!isTRUE(fit$regions$is_second)) fit$markers$scale[[1]]
  ticks <- unique(findInterval(1:4 / 5 + 1e-9, rows$end, all.inside = TRUE))
  ggplot2::ggplot(rows, ggplot2::aes(xmin = .data$start, xmax = .data$end)) +
    ggplot2::geom_rect(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      fill = "grey85"
    ) +
    ggplot2::geom_linerange(ggplot2::aes(y = .data$estimate), linewidth = 0.8, orientation = "y") +
    ggplot2::scale_x_continuous(
      breaks = c(0, rows$end[ticks], 1),
      labels = format_marker(c(rows$from[1], rows$to[c(ticks, nrow(rows))]), scale, 3)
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
