# How a screen's best markers call each sample.

heatmap_calls <- c("predicted positive", "predicted negative", "excluded")

heatmap_tables <- function(screen, newdata, n_best, rule) {
  models <- rroc_models(screen, check_count(n_best, 1, .Machine$integer.max))
  lapply(models, heatmap_table, newdata, rule)
}

heatmap_table <- function(model, newdata, rule) {
  rule <- pick_rule(model$rules, rule)
  scored <- model_samples(model, newdata)
  labels <- scored$labels
  samples <- which(!is.na(labels))
  values <- model_values(model, newdata)
  codes <- unlist(lapply(
    cpp_rroc_classify(rule_scores(model, rule, values, scored), rule),
    `[`,
    samples
  ))
  values <- lapply(values, `[`, samples)
  each_marker <- function(x) rep(x, each = length(samples))
  table <- as_table(
    outcome = rep(model$outcome$name, length(codes)),
    marker = each_marker(model$markers$name),
    rank = each_marker(model$rules$rank),
    sample = rep(samples, length(values)),
    class = rep(class_factor(labels[samples], model$outcome), length(values)),
    value = as.double(unlist(values)),
    call = factor(codes, c(2, 1, 3), heatmap_calls)
  )
  with_group(table, model$outcome, after = 1)
}

plot_heatmap <- function(cells) {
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
    ggplot2::geom_tile() +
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
      )
    ) +
    ggplot2::labs(title = wrap_text(outcome_labels(cells[1, ]), 60)) +
    plot_theme()
}
