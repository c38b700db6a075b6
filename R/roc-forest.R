# Each stratum's or cohort's AUC beside the pooled one.

# `values` are one marker's, and may be NA outside a range.
forest_rows <- function(cell, values, lower, pooled) {
  by <- forest_groups(cell)
  data <- list(values = list(values), lower = lower, samples = cell$samples)
  rows <- aucs_by(data, by$codes, by$levels, cell$settings$conf_level %||% 0.95)
  rows$stratum <- class_text(rows$stratum)
  pooled <- pooled %||% aucs_by(data, integer(length(values)), "", 0.95, keeps_strata = TRUE)
  rows <- vctrs::vec_rbind(rows[!is.na(rows$auc), ], pooled[c("auc", "conf.low", "conf.high")])
  replace(rows, "is_pooled", list(seq_len(nrow(rows)) == nrow(rows)))
}

# Cohorts that were left out in turn, or else the strata.
forest_groups <- function(cell) {
  design <- cell$outcome$design
  if (!is.null(design$folds$levels)) {
    return(c(design$folds, list(codes = cell$samples$folds)))
  }
  strata <- design$strata %||% fail("argument", "This fit has no `strata`.")
  if (strata$are_sets) {
    fail("argument", "Matched sets are too small to have an AUC each.")
  }
  c(strata, list(codes = cell$samples$strata))
}

plot_strata <- function(cells, marker) {
  all <- list_curves(cells, marker, NULL)
  tables <- lapply(strongest_curves(all), function(one) {
    row <- one$cell$result[one$j, ]
    values <- marker_values(one$cell$markers, one$j)
    rows <- forest_rows(one$cell, values, one$cell$markers$lower[one$j], row)
    replace(rows, "key", list(forest_title(one$name, row)))
  })
  plot_forest(tables, cells[[1]], if (length(all) > 8) sprintf("The best 8 of %s.", length(all)))
}

forest_title <- function(name, row) {
  p <- row[["p_heterogeneity"]]
  paste0(name, if (isTRUE(p >= 0)) paste0("\nheterogeneity ", state_p(p)))
}

plot_forest <- function(tables, cell, note = NULL) {
  keys <- make.unique(vapply(tables, function(rows) rows$key[1], ""))
  rows <- stack_tables(Map(replace, tables, "key", keys))
  rows$key <- factor(rows$key, keys)
  strata <- unique(rows$stratum[!rows$is_pooled])
  rows$place <- ifelse(rows$is_pooled, length(strata) * 1.02 + 1.2, match(rows$stratum, strata))
  named <- if (length(strata) <= 30) seq_along(strata)
  ggplot2::ggplot(rows, ggplot2::aes(.data$auc, .data$place, colour = .data$is_pooled)) +
    ggplot2::geom_vline(xintercept = 0.5, colour = "grey60", linetype = "dotted") +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$conf.low, xmax = .data$conf.high),
      orientation = "y",
      na.rm = TRUE
    ) +
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$is_pooled, size = .data$is_pooled),
      na.rm = TRUE
    ) +
    ggplot2::facet_wrap(~key, ncol = if (length(keys) == 4) 2 else 3) +
    ggplot2::scale_colour_manual(values = c(colours[["blue"]], "black"), guide = "none") +
    ggplot2::scale_shape_manual(values = c(16, 18), guide = "none") +
    ggplot2::scale_size_manual(values = c(if (is.null(named)) 0.6 else 1.8, 3.5), guide = "none") +
    ggplot2::scale_x_continuous(limits = 0:1, breaks = 0:2 / 2, labels = c("0", "0.5", "1")) +
    ggplot2::scale_y_reverse(
      breaks = c(named, max(rows$place)),
      labels = c(shorten(strata[named], 20), "Pooled")
    ) +
    ggplot2::labs(
      title = wrap_text(
        sprintf("%s, by %s", as_shown(cell$outcome$name), shorten(forest_groups(cell)$name, 30)),
        60
      ),
      x = "AUC",
      y = NULL,
      caption = wrap_text(c(
        note,
        sprintf("With %g%% intervals.", 100 * (cell$settings$conf_level %||% 0.95))
      ))
    ) +
    plot_theme() +
    ggplot2::theme(strip.text = ggplot2::element_text(size = ggplot2::rel(0.7)))
}
