#' Plot a screen, or get the table behind the plot
#'
#' @param object,x A screen from [rroc_screen()], or some of its rows.
#' @param type A string.
#'   * `"evidence"`: each marker's verdict, `p.value`, against its classical p-value, with the best
#'     named. Markers above the diagonal gain from restriction, and a triangle is a p-value at
#'     the floor or a bound. A screen without tests shows the rAUC against the AUC. Its table is the
#'     screen as a plain tibble.
#'   * `"heatmap"`: how the best markers' rules call each sample. Its table has a row for each
#'     marker and `sample` (a row number), with the true `class`, the `value` and the `call`.
#'   * `"strata"`: each stratum's AUC beside the pooled one; for a restricted marker, in its range.
#' @param n_best How many of the first markers to show for each outcome; a whole number. The default
#'   is 8 names, 20 rows of the heatmap, or 6 markers by stratum.
#' @param newdata For the heatmap, a data frame of other samples, with the markers and the outcome.
#' @param rule For the heatmap, the rule to apply; see [predict.rroc_fit()].
#' @param ... For `plot()`, passed to `autoplot()`; otherwise empty.
#' @return A ggplot; for several heatmaps, a patchwork. `tidy()` gives a tibble.
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' set.seed(1)
#' hits <- rroc_screen(
#'   Surv(time, status == 2) ~ age + bili + chol + albumin + copper + platelet, survival::pbc,
#'   horizon = 1826, threads = 2
#' )
#' autoplot(hits)
#' autoplot(hits, "heatmap")
autoplot.rroc_screen <- function(
  object,
  type = "evidence",
  ...,
  n_best = NULL,
  newdata = NULL,
  rule = "chosen"
) {
  check_no_dots(...)
  object <- read_saved(object)
  type <- screen_type(type)
  if (type == "evidence") {
    return(plot_evidence(evidence_rows(object), check_count(n_best %||% 8, 0, 100, "n_best")))
  }
  n_best <- check_count(n_best %||% c(heatmap = 20, strata = 6)[[type]], 1, 100, "n_best")
  if (type == "strata") {
    return(plot_hits_by_stratum(rroc_cells(object, n_best)))
  }
  tables <- heatmap_tables(object, newdata, n_best, rule)
  has_missing <- anyNA(lapply(tables, `[[`, "call"), recursive = TRUE)
  labels <- vapply(tables, function(table) outcome_labels(table[1, ]), "")
  stack_plots(lapply(tables, plot_heatmap, has_missing), labels, NULL, 1 + (length(tables) > 4))
}

#' @rdname autoplot.rroc_screen
#' @export
tidy.rroc_screen <- function(
  x,
  type = "evidence",
  ...,
  n_best = NULL,
  newdata = NULL,
  rule = "chosen"
) {
  check_tidy_dots(...)
  x <- read_saved(x)
  type <- screen_type(type)
  if (type == "heatmap") {
    return(vctrs::vec_rbind(!!!heatmap_tables(x, newdata, n_best %||% 20, rule)))
  }
  if (type == "strata") {
    return(stack_cells(rroc_cells(x, check_count(n_best %||% 6, 1, 1e7, "n_best")), function(cell) {
      named <- function(rows, name) with_group(rows, list(group = list(marker = name)))
      stack_tables(Map(named, hits_by_stratum(cell), cell$markers$name[cell$j]))
    }))
  }
  if (!is.null(n_best)) {
    fail(
      "argument",
      "`n_best` is for the heatmap and the strata.",
      "Use head() for the first rows."
    )
  }
  plain_table(x)
}

screen_type <- function(type, frame = parent.frame()) {
  if (check_choice(type, c("evidence", "heatmap", "strata")) != "heatmap") {
    check_unused(c("newdata", "rule"), "%s is for `type = \"heatmap\"`.", frame = frame)
  }
  type
}

# With their outcome and group as `facet`, in the order of the groups.
evidence_rows <- function(object) {
  check_has_columns(
    object,
    c("outcome", "marker", "auc", "rauc", "rzauc", "restrict", "p_global", "p.value", "q.value")
  )
  rows <- plain_table(object)[!is.na(object$rzauc), ]
  if (nrow(rows) == 0) {
    fail("data", "The screen has no analysed markers to plot.")
  }

  groups <- rows[seq_len(match("marker", names(rows)) - 1)]
  groups <- c(
    list(match(rows$outcome, unique(rows$outcome))),
    unname(groups[names(groups) != "outcome"])
  )
  labels <- outcome_labels(rows)
  rows$facet <- factor(labels, unique(labels[do.call(order, c(groups, method = "radix"))]))
  rows
}

#' @rdname autoplot.rroc_screen
#' @export
plot.rroc_screen <- function(x, ...) draw_autoplot(x, ...)

verdict_kinds <- c("not significant", "whole range", "restricted")

# A p-value that was rounded to 0 is drawn a little beyond the others.
evidence <- function(p) -log10(replace(p, p == 0, min(p[p > 0], 0.01, na.rm = TRUE) / 10))

plot_evidence <- function(rows, n_labels) {
  tested <- !anyNA(rows$p.value)
  is_of_class <- rows$outcome %in%
    sub("^by_", "", names(rows)[-1][seq_len(match("marker", names(rows)) - 2)])
  rows <- rows[order(is_of_class & rows$auc <= 0.5, rows$p.value), ]
  rows$x <- if (tested) evidence(rows$p_global) else rows$auc
  rows$y <- if (tested) evidence(rows$p.value) else rows$rauc
  rows$kind <- verdict_kinds[1 + (rows$q.value < 0.05 | !tested) * (1 + rows$restrict)]
  rows$is_bound <- (rows[["p_is_bound"]] %||% FALSE) %in% TRUE
  top <- max(1, rows$x, rows$y)
  n_facets <- nlevels(rows$facet)
  # Markers that would be drawn on one spot are drawn once.
  spot <- paste(rows$facet, round(rows$x / top * 400), round(rows$y / top * 400))
  drawn <- if (nrow(rows) > 5000) rows[!duplicated(spot), ] else rows

  ggplot2::ggplot(drawn, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_abline(colour = "grey70", linetype = "dotted") +
    (if (n_facets == 1) name_in_margin(named_spots(rows, n_labels, top), top)) +
    (if (n_facets > 1) evidence_facets(rows, if (n_facets <= 6) min(n_labels, 4) else 0, top)) +
    verdict_points(tested) +
    ggplot2::coord_cartesian(
      xlim = c(0, top * if (n_facets %in% 2:6) 1.9 else 1.12),
      ylim = c(0, top)
    ) +
    ggplot2::labs(
      title = if (n_facets == 1) wrap_text(as_shown(levels(rows$facet)), 60),
      x = if (tested) "Classical evidence, -log10(p_global)" else "AUC",
      y = if (tested) "Evidence, -log10(p.value)" else "In-sample rAUC",
      caption = if (any(rows$is_bound)) {
        "Triangles: no permutation was as extreme, so the p-value is the floor or a bound."
      }
    ) +
    plot_theme()
}

verdict_points <- function(tested) {
  kinds <- if (tested) verdict_kinds else verdict_kinds[-1]
  list(
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$kind, shape = .data$is_bound),
      size = 2,
      alpha = 0.85,
      show.legend = c(colour = TRUE, shape = FALSE)
    ),
    ggplot2::scale_colour_manual(
      if (tested) "Verdict at q < 0.05" else "Chosen rule",
      values = rlang::set_names(colours[c("grey", "blue", "vermilion")], verdict_kinds),
      limits = kinds
    ),
    ggplot2::scale_shape_manual(values = c("FALSE" = 16, "TRUE" = 17), guide = "none")
  )
}

# The best `n` spots, of which up to two are restricted hits. Markers on one spot share its label.
named_spots <- function(rows, n, top, width = 44) {
  spot <- vctrs::vec_group_id(round(cbind(rows$x, rows$y) / top * 100))
  firsts <- which(!duplicated(spot))
  restricted <- firsts[rows$kind[firsts] == verdict_kinds[3]]
  best <- utils::head(union(utils::head(restricted, min(2, n - 1 + (n == 0))), firsts), n)
  n_more <- tabulate(spot[rows$kind != verdict_kinds[1]], max(spot))[spot[best]] - 1
  more <- ifelse(n_more > 0, sprintf(" and %s more", format_count(n_more)), "")
  rows <- rows[best, ]
  rows$marker <- paste0(shorten(rows$marker, width - nchar(more)), more)
  rows <- rows[order(-rows$y, rows$x), ]
  rows$slot <- top * (1 - (seq_len(nrow(rows)) - 1) / max(if (n > 4) 11 else 7, nrow(rows) - 1))
  rows
}

evidence_facets <- function(rows, n_labels, top) {
  best <- stack_tables(lapply(unname(split(rows, rows$facet)), named_spots, n_labels, top, 26))
  list(
    ggplot2::facet_wrap(~facet, ncol = if (nlevels(rows$facet) <= 6) 2, labeller = function(x) {
      list(shorten(x$facet, 40))
    }),
    ggplot2::geom_segment(
      ggplot2::aes(xend = 1.03 * top, yend = .data$slot),
      best,
      colour = "grey65",
      linewidth = 0.3
    ),
    ggplot2::geom_text(
      ggplot2::aes(1.05 * top, .data$slot, label = .data$marker),
      best,
      hjust = 0,
      size = 2.4
    ),
    ggplot2::scale_x_continuous(breaks = Filter(function(x) x <= top, pretty(c(0, top), 4)))
  )
}

# Names go on a second axis, evenly spaced, where they can neither overlap nor be clipped.
name_in_margin <- function(best, top) {
  if (nrow(best) == 0) {
    return(NULL)
  }
  list(
    ggplot2::geom_segment(
      ggplot2::aes(xend = Inf, yend = .data$slot),
      best,
      colour = "grey65",
      linewidth = 0.3
    ),
    ggplot2::scale_y_continuous(
      sec.axis = ggplot2::dup_axis(
        name = NULL,
        breaks = best$slot,
        labels = best$marker
      )
    )
  )
}
