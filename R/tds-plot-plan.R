plan_axes <- c(
  central = "Share of the strata's subjects in the central region",
  right = "Share of the strata's subjects in the top region",
  dependent = "Share of the sample that is test-result-dependent",
  n = "Subjects verified"
)

#' Plot a comparison of designs
#'
#' A panel for each target. The dotted line is the simple random sample of the same size.
#'
#' @param object,x A result of [tds_plan()], or some of its rows.
#' @param ... For `plot()`, passed to `autoplot()`; otherwise empty.
#' @param by What to set the designs out by: `"design"`, their names; or one of the columns
#'   `"central"`, `"right"`, `"dependent"` and `"n"`.
#' @param measure `"se"`, `"bias"`, `"mse"`, `"coverage"` or `"efficiency"`.
#' @return A ggplot.
#' @export
#' @examples
#' set.seed(1)
#' designs <- lapply(c(0, 50, 100), function(central) {
#'   tails <- (150 - central) / 2
#'   tds_design(c(-1, 1), c(150, tails, central, tails), unit = "sd")
#' })
#' plan <- tds_plan(tds_model(), designs, n_sim = 200, auc = FALSE, threads = 2)
#' autoplot(plan, by = "central")
autoplot.tds_plan <- function(object, ..., by = "design", measure = "se") {
  check_no_dots(...)
  object <- read_saved(object)
  analysis <- analysis_of(object, "tds_plan")
  check_choice(by, c("design", names(plan_axes)))
  rows <- plain_table(object)
  rows$value <- rows[[check_choice(measure, names(plan_measures))]]
  rows$panel <- target_names(rows)
  is_yardstick <- rows$design %in% analysis$yardsticks
  yardsticks <- rows[is_yardstick, ]
  rows <- rows[!is_yardstick & !is.na(rows$value) & !is.na(rows[[by]]), ]
  if (nrow(rows) == 0) {
    fail("data", sprintf("No design has a value of `%s` to plot.", measure))
  }
  layers <- if (by == "design") {
    layers_by_name(rows, yardsticks, measure)
  } else {
    layers_by_number(rows, yardsticks, measure, by)
  }
  ggplot2::ggplot(mapping = ggplot2::aes(colour = .data$method)) +
    layers +
    ggplot2::facet_wrap("panel") +
    series_scales("Method", unique(rows$method))[[1]] +
    ggplot2::labs(
      shape = "Method",
      caption = if (nrow(yardsticks) > 0) "Dotted: a simple random sample of the same size."
    ) +
    plot_theme()
}

layers_by_name <- function(rows, yardsticks, measure) {
  designs <- unique(rows$design)
  list(
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$value), yardsticks, linetype = "dotted"),
    ggplot2::geom_point(
      ggplot2::aes(.data$value, .data$design, shape = .data$method),
      rows,
      size = 2
    ),
    ggplot2::scale_shape_discrete(limits = unique(rows$method)),
    ggplot2::scale_x_continuous(plan_measures[[measure]], n.breaks = 4),
    ggplot2::scale_y_discrete(NULL, limits = rev(designs), labels = shorten(rev(designs), 40))
  )
}

layers_by_number <- function(rows, yardsticks, measure, by) {
  at <- ggplot2::aes(.data[[by]], .data$value)
  has_line <- length(unique(rows[[by]])) > 1
  list(
    if (by != "n") {
      ggplot2::geom_hline(ggplot2::aes(yintercept = .data$value), yardsticks, linetype = "dotted")
    },
    if (by == "n" && has_line) {
      ggplot2::geom_line(at, yardsticks, colour = "black", linetype = "dotted")
    },
    if (has_line) ggplot2::geom_line(at, rows),
    ggplot2::geom_point(ggplot2::aes(.data[[by]], .data$value, shape = .data$method), rows),
    ggplot2::scale_shape_discrete(limits = unique(rows$method)),
    ggplot2::scale_x_continuous(plan_axes[[by]], n.breaks = 4),
    ggplot2::labs(y = plan_measures[[measure]])
  )
}

#' @rdname autoplot.tds_plan
#' @export
plot.tds_plan <- function(x, ...) draw_autoplot(x, ...)
