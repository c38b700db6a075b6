# Plots of calibration and of net benefit, with a facet for each group and marker.

plot_risks <- function(cells, type, prevalence, threshold, marker = NULL) {
  labels <- if (has_groups(cells)) group_labels(cells) else ""
  level <- fit_level(cells)
  tables <- Map(cells, labels, f = function(cell, label) {
    chosen <- fit_markers(cell, marker)
    cell$result$auc[-chosen] <- NA
    cell$outcome$group <- NULL
    rows <- risk_table(list(cell), type, prevalence, threshold, level)
    name <- if (length(chosen) > 1 || !nzchar(label)) shorten(rows$marker, 40)
    replace(rows, "key", list(trimws(paste(name, shorten(label, 40)))))
  })
  rows <- stack_tables(tables)
  rows$key <- factor(rows$key, unique(rows$key))
  if (nlevels(rows$key) > 16) {
    fail_limit("This plot", 16, nlevels(rows$key), "panels", "Choose some markers or groups.")
  }
  prevalence <- prevalence %||% Find(is.finite, cells[[1]]$settings$prevalence)
  (if (type == "benefit") plot_benefit(rows) else plot_calibration(rows)) +
    (if (nlevels(rows$key) > 1) ggplot2::facet_wrap(~key)) +
    ggplot2::labs(
      title = wrap_text(
        paste0(
          c(benefit = "Net benefit", calibration = "Calibration")[[type]],
          if (nlevels(rows$key) == 1) paste(" of", levels(rows$key)),
          " for ",
          as_shown(cells[[1]]$outcome$name)
        ),
        60
      ),
      caption = wrap_text(c(
        if (has_folds(cells[[1]])) "Held-out risks.",
        if (!is.null(prevalence)) sprintf("At a prevalence of %g.", prevalence),
        sprintf("With %g%% intervals.", 100 * level)
      ))
    )
}

plot_calibration <- function(rows) {
  groups <- rows[rows$term == "observed", ]
  top <- min(1, 1.05 * max(groups$predicted, groups$conf.high, groups$estimate, na.rm = TRUE))
  figures <- rows[rows$term != "observed" & !is.na(rows$estimate), ]
  lines <- paste(
    c(intercept = "Intercept", slope = "Slope", brier = "Brier")[figures$term],
    as.character(Map(
      with_interval,
      figures$estimate,
      figures$conf.low,
      figures$conf.high,
      2 + (figures$term == "brier")
    ))
  )
  texts <- vapply(split(lines, figures$key), paste, "", collapse = "\n")
  is_one <- length(texts) == 1
  ggplot2::ggplot(groups, ggplot2::aes(.data$predicted, .data$estimate)) +
    ggplot2::geom_abline(colour = "grey60", linetype = "dotted") +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      colour = colours[["blue"]],
      na.rm = TRUE
    ) +
    ggplot2::geom_point(colour = colours[["blue"]]) +
    ggplot2::geom_text(
      ggplot2::aes(0, top, label = .data$text),
      as_table(key = factor(names(texts), names(texts)), text = unname(texts)),
      hjust = 0,
      vjust = 1,
      size = if (is_one) 3.2 else 2.2
    ) +
    ggplot2::coord_cartesian(xlim = c(0, top), ylim = c(0, top)) +
    ggplot2::labs(x = "Predicted risk", y = "Observed share of cases") +
    plot_theme() +
    ggplot2::theme(aspect.ratio = 1)
}

plot_benefit <- function(rows) {
  strategies <- c("model", "treat all", "treat none")
  top <- max(rows$estimate, rows$conf.high, 1e-3, na.rm = TRUE)
  # Beyond this the model calls hardly anybody.
  last <- max(rows$threshold[rows$estimate > top / 100], min(rows$threshold))
  shown <- rows[rows$threshold <= last * 1.1, ]
  model <- shown[shown$strategy == "model", ]
  none <- replace(model, c("strategy", "estimate"), list(strategies[3], 0))
  geom <- if (length(unique(shown$threshold)) > 1) ggplot2::geom_line else ggplot2::geom_point
  ggplot2::ggplot(vctrs::vec_rbind(shown, none), ggplot2::aes(.data$threshold)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high),
      model,
      fill = colours[["blue"]],
      alpha = 0.15
    ) +
    geom(ggplot2::aes(y = .data$estimate, colour = .data$strategy, linetype = .data$strategy)) +
    series_scales(NULL, strategies, c("Model", "Treat all", "Treat none")) +
    ggplot2::coord_cartesian(ylim = c(-top / 5, top)) +
    ggplot2::labs(x = "Risk from which one would treat", y = "Net benefit") +
    plot_theme()
}

#' @rdname rocrange-risks
#' @export
autoplot.roc_validation <- function(
  object,
  type = "calibration",
  ...,
  prevalence = NULL,
  threshold = NULL
) {
  check_no_dots(...)
  cells <- validated_risks(object)
  if (check_choice(type, c(risk_types, "curve")) != "curve") {
    return(plot_risks(cells, type, prevalence, threshold))
  }
  check_unused(c("prevalence", "threshold"), "%s is for calibration or net benefit.")
  plot_curves(cells, NULL, area_scope(), NULL)
}

#' @rdname rocrange-risks
#' @export
plot.roc_validation <- function(x, ...) draw_autoplot(x, ...)
