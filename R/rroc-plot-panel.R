#' Plots and tables of a panel
#'
#' @param object,x A panel from [rroc_panel()].
#' @param type One of these, or any type that [autoplot.roc_fit()] or `tidy()` of a [roc_fit()]
#'   takes, such as `"calibration"` and `"benefit"`.
#'   * `"curve"`: the held-out ROC curve, beside the best single marker's.
#'   * `"points"`: each marker's effect along its range. In the table, a step has the values `from`
#'     one cut to `below` the next. Under `strata` those are quantiles.
#'   * `"selection"`: the share of folds in which each marker was `picked`.
#'   * `"size"`: the cross-validated AUC of a panel of at most 1 marker, 2 markers, and so on.
#'   * `"markers"`: the table that [rroc_panel()] describes.
#' @param ... Passed to the method for a [roc_fit()].
#' @return A ggplot, or a tibble.
#' @family restricted ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' set.seed(1)
#' panel <- rroc_panel(type ~ ., MASS::Pima.tr, positive = "Yes")
#' autoplot(panel)
#' autoplot(panel, "points")
#' autoplot(panel, "size")
#' tidy(panel, "selection")
autoplot.rroc_panel <- function(object, type = "curve", ...) {
  plots <- list(points = plot_points, selection = plot_selection, size = plot_sizes)
  cells <- cells_of(object)
  if (check_choice(type, c(names(plots), roc_plot_types)) %in% names(plots)) {
    check_no_dots(...)
    if (type == "points") {
      return(plot_points(cells))
    }
    return(stack_plots(
      lapply(cells, plots[[type]]),
      group_labels(cells),
      as_shown(cells[[1]]$outcome$name)
    ))
  }
  if (type == "curve" && length(cells) == 1 && ...length() == 0) {
    object <- new_fit(beside_rivals(object, NULL, NULL), "roc_fit")
  }
  autoplot.roc_fit(object, type, ...)
}

panel_title <- function(what, cell) {
  wrap_text(paste(what, "for", describe_outcome(cell$outcome)), 60)
}

# The steps are equally wide, so the axis runs by quantiles and is labelled in the marker's units.
plot_points <- function(cells) {
  cell <- cells[[1]]
  inputs <- cell$markers$model$inputs
  of_cells <- function(f) unlist(lapply(cells, function(cell) f(cell$markers$model)), FALSE)
  names <- shorten(of_cells(function(model) model$inputs$markers$name), 26)
  if (length(cells) > 1) {
    sizes <- of_cells(function(model) length(model$steps))
    names <- paste0(names, "\n", rep(shorten(group_labels(cells), 26), sizes))
    cell$outcome$group <- NULL
  }
  names <- make.unique(names)
  of_marker <- function(steps, j, scale) {
    n <- length(steps$points)
    ticks <- unique(round(seq(2, n, length.out = if (n < 8) 2 else 3)))
    labels_at <- function(digits) format_marker(steps$starts[ticks], scale, digits)
    digits <- Find(function(digits) anyDuplicated(labels_at(digits)) == 0, 3:15, nomatch = 3)
    # Each marker has a stretch of the axis to itself, which lets each facet have its own labels.
    as_table(
      marker = factor(rep(names[j], n + 1), names),
      x = 100 * j + 0:n,
      points = steps$points[c(seq_len(n), n)],
      label = replace(rep(NA, n + 1), ticks, labels_at(digits))
    )
  }
  scales <- of_cells(function(model) rule_scales(model$inputs, "range"))
  rows <- stack_tables(Map(
    of_marker,
    of_cells(function(model) model$steps),
    seq_along(names),
    scales
  ))
  ticks <- rows[!is.na(rows$label), ]
  ggplot2::ggplot(rows, ggplot2::aes(.data$x, .data$points)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey70") +
    ggplot2::geom_step(colour = colours[["blue"]], linewidth = 0.7) +
    ggplot2::facet_wrap(~marker, scales = "free_x") +
    ggplot2::scale_x_continuous(
      breaks = ticks$x,
      labels = shorten(ticks$label, 12),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::labs(
      title = panel_title("The panel's points", cell),
      x = if (rescaled(inputs$outcome)[["range"]]) "Quantile in the stratum" else "Value, in steps",
      y = "Points (log odds)"
    ) +
    plot_theme()
}

plot_selection <- function(cell) {
  all <- cell$selection
  rows <- all[all$in_panel | seq_len(nrow(all)) <= 20, ]
  rows <- rows[order(-rows$picked), ]
  rows$place <- seq_len(nrow(rows))
  kinds <- c("In the panel", "Only in folds")
  rows$kind <- kinds[2 - rows$in_panel]
  ggplot2::ggplot(rows, ggplot2::aes(.data$picked, .data$place, fill = .data$kind)) +
    ggplot2::geom_col(orientation = "y", width = 0.7) +
    ggplot2::scale_y_reverse(NULL, breaks = rows$place, labels = shorten(rows$marker, 36)) +
    ggplot2::scale_fill_manual(NULL, values = c(colours[["blue"]], "grey70"), limits = kinds) +
    ggplot2::coord_cartesian(xlim = 0:1) +
    ggplot2::labs(
      title = panel_title("Markers picked", cell),
      x = "Share of the folds",
      caption = if (nrow(all) > nrow(rows)) {
        paste(count_of(nrow(all) - nrow(rows), "rarer marker"), "not shown")
      }
    ) +
    plot_theme() +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
}

plot_sizes <- function(cell) {
  rows <- size_table(cell)
  of_covariates <- cell$result[["auc_covariates"]]
  ggplot2::ggplot(rows, ggplot2::aes(.data$size, .data$auc)) +
    ggplot2::geom_hline(
      yintercept = of_covariates %||% 0.5,
      colour = "grey50",
      linetype = "dotted"
    ) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      colour = colours[["sky"]],
      na.rm = TRUE
    ) +
    ggplot2::geom_point(colour = colours[["blue"]]) +
    ggplot2::scale_x_continuous(breaks = unique(pmax(1, round(pretty(rows$size, 8))))) +
    ggplot2::labs(
      title = panel_title("The AUC by size", cell),
      x = "Most markers in the panel",
      y = "Cross-validated AUC",
      caption = sprintf(
        "With %g%% intervals. Dotted: %s.",
        100 * cell$settings$conf_level,
        if (is.null(of_covariates)) "chance" else "the covariates alone"
      )
    ) +
    plot_theme()
}
