# How a screen's best markers call each sample.

heatmap_calls <- c("predicted positive", "predicted negative", "excluded")

heatmap_tables <- function(screen, newdata, n_best, rule) {
  cells <- rroc_cells(screen, check_count(n_best, 1, .Machine$integer.max), leads_higher = TRUE)
  map_cells(
    if (is.null(newdata)) cells else new_cohorts(cells, newdata, cells_of(screen)),
    heatmap_table,
    rule
  )
}

heatmap_table <- function(cell, rule) {
  rule <- cell_rule(cell, rule)
  cohort <- cell$cohort
  batch <- if (is.null(cohort)) {
    own_batch(rule$scorer)
  } else {
    new_batch(rule$scorer, cohort$columns, cohort$rows)
  }
  labels <- (cohort %||% cell)$samples$labels
  shown <- which(!is.na(labels))
  calls <- unlist(lapply(classify(rule, batch), function(calls) as.character(calls[shown])))
  each_marker <- function(x) rep(x, each = length(shown))
  table <- as_table(
    outcome = rep(cell$outcome$name, length(calls)),
    marker = each_marker(cell$markers$name[cell$j]),
    rank = each_marker(cell$rules$rank),
    sample = rep(cohort$rows[shown] %||% shown, length(cell$j)),
    class = rep(class_factor(labels[shown], cell$outcome), length(cell$j)),
    value = as.double(unlist(lapply(batch$values, `[`, shown))),
    call = factor(calls, c("positive", "negative", "unclassifiable"), heatmap_calls)
  )
  with_group(table, cell$outcome, after = 1)
}

plot_heatmap <- function(cells, has_missing) {
  if (nrow(cells) == 0) {
    fail("data", "No sample is in either class, so there is nothing to draw.")
  }
  ranks <- unique(cells$rank)
  n_samples <- nrow(cells) / length(ranks)
  # Samples that the best markers call alike sit together.
  by_marker <- unname(split(as.integer(cells$call), factor(cells$rank, ranks)))
  place <- order(do.call(order, c(list(cells$class[seq_len(n_samples)]), by_marker)))
  cells$place <- rep(place, length(ranks))
  cells$row <- match(cells$rank, ranks)
  cells$call <- factor(
    replace(as.integer(cells$call), is.na(cells$call), 4),
    1:4,
    c(heatmap_calls[1:2], "unclassifiable", "missing")
  )
  levels(cells$class) <- make.unique(shorten(levels(cells$class), 20))
  ggplot2::ggplot(cells, ggplot2::aes(.data$place, .data$row, fill = .data$call)) +
    ggplot2::geom_tile(show.legend = TRUE) +
    ggplot2::facet_grid(. ~ class, scales = "free_x", space = "free_x") +
    ggplot2::scale_x_continuous("Samples, by true class", breaks = NULL, expand = c(0, 0)) +
    ggplot2::scale_y_reverse(
      NULL,
      breaks = seq_along(ranks),
      labels = shorten(cells$marker[!duplicated(cells$rank)], 44),
      expand = c(0, 0)
    ) +
    ggplot2::scale_fill_manual(
      NULL,
      values = rlang::set_names(
        c(colours[c("vermilion", "blue")], "grey88", "grey20"),
        levels(cells$call)
      ),
      limits = levels(cells$call)[c(1:3, if (has_missing) 4)]
    ) +
    ggplot2::labs(title = wrap_text(outcome_labels(cells[1, ]), 60)) +
    plot_theme()
}
