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
#' @param n_best How many of the first markers to show for each outcome; a whole number. The default
#'   is 8 names, or 20 rows of the heatmap.
#' @param newdata For the heatmap, a data frame of other samples, with the markers and the outcome.
#' @param rule For the heatmap, the rule to apply; see [predict.rroc_fit()].
#' @param ... For `plot()`, passed to `autoplot()`; otherwise empty.
#' @return A ggplot; for several outcomes, a patchwork with one for each. `tidy()` gives a tibble.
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
  plots <- if (is_heatmap(type)) {
    lapply(
      heatmap_tables(object, newdata, check_count(n_best %||% 20, 1, 100, "n_best"), rule),
      plot_heatmap
    )
  } else {
    evidence_plots(object, check_count(n_best %||% 8, 0, 100, "n_best"))
  }
  stack_plots(plots)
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
  if (is_heatmap(type)) {
    return(vctrs::vec_rbind(!!!heatmap_tables(x, newdata, n_best %||% 20, rule)))
  }
  if (!is.null(n_best)) {
    fail("argument", "`n_best` is for the heatmap's table.", "Use head() for the first rows.")
  }
  plain_table(x)
}

is_heatmap <- function(type, frame = parent.frame()) {
  if (check_choice(type, c("evidence", "heatmap")) == "evidence") {
    check_unused(c("newdata", "rule"), "%s is for `type = \"heatmap\"`.", frame = frame)
  }
  type == "heatmap"
}

evidence_plots <- function(object, n_labels) {
  check_has_columns(
    object,
    c("outcome", "marker", "auc", "rauc", "rzauc", "restrict", "p_global", "p.value", "q.value")
  )
  rows <- plain_table(object)[!is.na(object$rzauc), ]
  if (nrow(rows) == 0) {
    fail("data", "The screen has no analysed markers to plot.")
  }

  rows$outcome <- outcome_labels(rows)
  lapply(unique(rows$outcome), function(outcome) {
    plot_evidence(rows[rows$outcome == outcome, ], n_labels)
  })
}

#' @rdname autoplot.rroc_screen
#' @export
plot.rroc_screen <- function(x, ...) draw_autoplot(x, ...)

verdict_kinds <- c("not significant", "whole range", "restricted")

# A p-value that was rounded to 0 is drawn a little beyond the others.
evidence <- function(p) -log10(replace(p, p == 0, min(p[p > 0], 0.01, na.rm = TRUE) / 10))

plot_evidence <- function(rows, n_labels) {
  tested <- !anyNA(rows$p.value)
  rows <- rows[order(rows$p.value), ]
  rows$x <- if (tested) evidence(rows$p_global) else rows$auc
  rows$y <- if (tested) evidence(rows$p.value) else rows$rauc
  rows$kind <- verdict_kinds[1 + (rows$q.value < 0.05 | !tested) * (1 + rows$restrict)]
  rows$is_bound <- (rows[["p_is_bound"]] %||% FALSE) %in% TRUE
  top <- max(1, rows$x, rows$y)
  # Markers that would be drawn on one spot are drawn once.
  spot <- round(rows$x / top * 400) * 401 + round(rows$y / top * 400)
  drawn <- if (nrow(rows) > 5000) rows[!duplicated(spot), ] else rows

  ggplot2::ggplot(drawn, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_abline(colour = "grey70", linetype = "dotted") +
    name_in_margin(utils::head(rows, n_labels), top) +
    verdict_points(tested) +
    ggplot2::coord_cartesian(xlim = c(0, top * 1.12), ylim = c(0, top)) +
    ggplot2::labs(
      title = wrap_text(as_shown(rows$outcome[1]), 60),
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

# Names go on a second axis, evenly spaced, where they can neither overlap nor be clipped.
name_in_margin <- function(best, top) {
  if (nrow(best) == 0) {
    return(NULL)
  }
  best <- best[order(-best$y, best$x), ]
  best$slot <- top * (1 - (seq_len(nrow(best)) - 1) / max(11, nrow(best) - 1))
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
        labels = shorten(best$marker, 44)
      )
    )
  )
}
