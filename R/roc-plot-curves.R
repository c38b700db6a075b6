# Overlaid curves: ROC, and precision against recall.

# Each curve to draw: its `cell`, its marker `j`, its `name`, and its rows of `boot`.
list_curves <- function(cells, marker, boot) {
  groups <- if (has_groups(cells)) group_labels(cells) else ""
  of_cell <- function(cell, group) {
    rows <- if (!is.null(boot)) boot[is_of_outcome(boot, cell$outcome), ]
    chosen <- fit_markers(cell, marker)
    chosen <- chosen[is.null(boot) | cell$markers$name[chosen] %in% rows$marker]
    names <- cell$markers$name[chosen]
    labels <- paste0(
      shorten(names, 36),
      if (nzchar(group)) ", " else "",
      shorten(group, 36),
      recycle0 = TRUE
    )
    Map(chosen, names, labels, f = function(j, name, label) {
      list(
        cell = cell,
        j = j,
        group = group,
        name = label,
        boot = if (!is.null(boot)) rows[rows$marker == name, ]
      )
    })
  }
  unlist(unname(Map(of_cell, cells, groups)), recursive = FALSE)
}

# At most 8 of the curves.
strongest_curves <- function(curves) {
  if (length(curves) <= 8) {
    return(curves)
  }
  curves[strongest_first(vapply(curves, curve_auc, 0))[1:8]]
}

curve_auc <- function(curve) curve$cell$result$auc[curve$j]

describe_strongest <- function(cells, n_curves, drawn) {
  c(
    if (n_curves > 8) {
      sprintf(
        "The best 8 of %s %s, in either direction.",
        format_count(n_curves),
        if (has_groups(cells)) "curves" else "markers"
      )
    },
    if (any(vapply(drawn, curve_auc, 0) < 0.5)) {
      "A marker with an AUC below 0.5 runs the other way: see `direction`."
    }
  )
}

# table_of(curve) for all, in one table whose `key` numbers them.
stack_curves <- function(curves, table_of) {
  with_key <- function(table, key) replace(table, "key", list(rep(key, nrow(table))))
  vctrs::vec_rbind(!!!Map(with_key, lapply(curves, table_of), factor(seq_along(curves))))
}

curve_titles <- function(cells, curves, caption) {
  outcome <- curves[[1]]$cell$outcome
  contrasts <- unique(vapply(curves, function(one) describe_contrast(one$cell$outcome), ""))
  list(
    ggplot2::labs(
      title = wrap_text(
        if (has_groups(cells)) as_shown(outcome$name) else describe_outcome(outcome),
        50
      ),
      subtitle = wrap_text(
        c(if (length(contrasts) == 1) contrasts, describe_adjustment(outcome)),
        60
      ),
      caption = wrap_text(caption, 60)
    ),
    ggplot2::theme(legend.direction = "vertical")
  )
}

path_layer <- function(curves, x = "fpr", y = "tpr", geom = ggplot2::geom_path, ...) {
  geom(
    ggplot2::aes(.data[[x]], .data[[y]], colour = .data$key, linetype = .data$key),
    curves,
    linewidth = 0.7,
    ...
  )
}

label_with <- function(name, measure, estimate, rows, digits = 2) {
  sprintf(
    "%s: %s %s",
    name,
    measure,
    with_interval(estimate, rows$conf.low, rows$conf.high, digits)
  )
}

plot_precision <- function(cells, marker) {
  all <- list_curves(cells, marker, NULL)
  chosen <- strongest_curves(all)
  curves <- stack_curves(chosen, function(one) {
    curve <- precision_curve(one$cell, one$j)
    curve <- curve[c(1, thin_curve(curve$recall + cumsum(abs(diff(c(0, curve$precision)))))), ]
    curve$recall[1] <- 0
    curve
  })
  means <- stack_curves(chosen, function(one) precision_summary(one$cell, one$j))
  labels <- label_with(vapply(chosen, `[[`, "", "name"), "AP", means$average_precision, means)
  ggplot2::ggplot() +
    ggplot2::geom_hline(
      yintercept = unique(means$prevalence),
      colour = "grey60",
      linetype = "dotted"
    ) +
    path_layer(curves, "recall", "precision", ggplot2::geom_step, direction = "vh") +
    series_scales(NULL, levels(means$key), labels) +
    ggplot2::coord_equal(xlim = 0:1, ylim = 0:1) +
    ggplot2::labs(x = "Recall (sensitivity)", y = "Precision (PPV)") +
    plot_theme() +
    curve_titles(
      cells,
      chosen,
      c(
        describe_strongest(cells, length(all), chosen),
        sprintf(
          "AP: average precision, with its %g%% interval. Dotted: the share of cases.",
          100 * fit_level(cells)
        )
      )
    )
}

plot_curves <- function(cells, marker, scope, threshold, boot = NULL) {
  all <- list_curves(cells, marker, boot)
  if (
    length(all) > 8 && length(cells) > 1 && is.null(c(boot, threshold)) && is_whole_square(scope)
  ) {
    return(plot_curves_by_marker(cells, all))
  }
  chosen <- strongest_curves(all)
  cell <- chosen[[1]]$cell
  is_folded <- vapply(chosen, function(one) has_folds(one$cell), NA)
  for_each <- function(table_of) stack_curves(chosen, table_of)
  curves <- for_each(curve_points)
  cutoffs <- for_each(function(one) marked_cutoffs(one$cell, one$j, threshold))
  labels <- vapply(chosen, curve_label, "", scope)
  if (length(chosen) > 1) {
    rules <- vapply(split(cutoffs$rule, cutoffs$key), list_some, "", most = 2)
    labels <- paste0(labels, ifelse(nzchar(rules), "; marked: ", ""), rules)
  }
  level <- 100 * (attr(boot, "analysis")$settings %||% cell$settings)$conf_level
  roc_canvas() +
    (if (!is.null(boot)) band_layer(for_each(function(one) tidy(one$boot, "band")))) +
    (if (all(is_folded)) band_layer(for_each(function(one) mean_curve(one$cell, one$j)))) +
    (if (!is_whole_square(scope)) area_layers(curves, scope)) +
    grey_layer(curves, cutoffs) +
    path_layer(curves) +
    cutoff_layers(cutoffs, labelled = length(chosen) == 1) +
    series_scales(NULL, levels(curves$key), labels) +
    curve_titles(
      cells,
      chosen,
      c(
        describe_strongest(cells, length(all), chosen),
        if (all(is_folded)) {
          sprintf("The mean of %s folds, with a pointwise band.", max(cell$samples$folds) + 1)
        } else if (any(is_folded)) {
          "A model's curve is cross-validated."
        },
        if (is_confounded(cell$samples) && !rescaled(cell$outcome)[["cutoff"]]) {
          "The AUC compares within the strata, the curve across them."
        },
        if (!is_whole_square(scope)) sprintf("Shaded: %s.", describe_scope(scope)),
        if (any(cutoffs$is_grey)) "The grey zone lies between the two cut-offs.",
        if (!is.null(boot)) sprintf("Pointwise band and intervals: %g%%, by bootstrap.", level),
        if (is.null(boot)) sprintf("With %g%% intervals.", level)
      )
    )
}

curve_points <- function(curve) {
  if (has_folds(curve$cell)) {
    vctrs::vec_rbind(as_table(fpr = 0, tpr = 0), mean_curve(curve$cell, curve$j)[1:2])
  } else {
    drawn_curve(roc_data(curve$cell, curve$j))
  }
}

# A panel for each of the markers whose AUCs are furthest from one half on average. More than 8
# groups cannot be told apart by colour, and show only how much they differ.
plot_curves_by_marker <- function(cells, curves) {
  names <- vapply(curves, function(one) one$cell$markers$name[one$j], "")
  aucs <- split(vapply(curves, curve_auc, 0), factor(names, unique(names)))
  best <- utils::head(names(aucs)[strongest_first(vapply(aucs, mean, 0))], 8)
  titles <- vapply(
    aucs[best],
    function(x) format_interval(min(x), max(x), \(x) format_fixed(x, 2)),
    ""
  )
  titles <- make.unique(paste0(shorten(best, 26), "\nAUC ", titles))
  rows <- stack_tables(Map(
    curves[names %in% best],
    names[names %in% best],
    f = function(one, name) {
      replace(curve_points(one), c("key", "marker"), list(one$group, factor(name, best, titles)))
    }
  ))
  groups <- group_labels(cells)
  lines <- if (length(groups) <= 8) {
    list(
      path_layer(rows),
      series_scales(NULL, groups, shorten(groups, 30)),
      ggplot2::guides(colour = ggplot2::guide_legend(ncol = 3))
    )
  } else {
    ggplot2::geom_path(
      ggplot2::aes(.data$fpr, .data$tpr, group = .data$key),
      rows,
      colour = colours[["blue"]],
      alpha = 0.3
    )
  }
  roc_canvas() +
    lines +
    ggplot2::facet_wrap(~marker, ncol = if (length(best) > 3) ceiling(length(best) / 2)) +
    ggplot2::scale_x_continuous(breaks = 0:2 / 2, labels = c("0", "0.5", "1")) +
    ggplot2::scale_y_continuous(breaks = 0:2 / 2, labels = c("0", "0.5", "1")) +
    ggplot2::labs(
      title = wrap_text(
        sprintf("%s, in %s groups", as_shown(cells[[1]]$outcome$name), length(groups)),
        50
      ),
      caption = if (length(aucs) > 8) {
        sprintf("The best 8 of %s markers.", format_count(length(aucs)))
      }
    ) +
    ggplot2::theme(
      strip.text = ggplot2::element_text(size = ggplot2::rel(0.65)),
      aspect.ratio = if (length(best) == 1) 1
    )
}

# The stretch of each curve between the cut-offs of its grey zone.
grey_layer <- function(curves, cutoffs) {
  zones <- lapply(split(cutoffs[cutoffs$is_grey, ], ~key, drop = TRUE), function(ends) {
    curve <- curves[curves$key == ends$key[1], ]
    along <- curve$fpr + curve$tpr
    limits <- range(ends$fpr + ends$tpr)
    inside <- curve[along >= limits[1] - 1e-9 & along <= limits[2] + 1e-9, ]
    ggplot2::geom_path(ggplot2::aes(.data$fpr, .data$tpr), inside, colour = "grey80", linewidth = 3)
  })
  unname(zones)
}

drawn_curve <- function(data) {
  curve <- cpp_roc_curve(data)
  n_pos <- curve$tp[length(curve$tp)]
  n_neg <- curve$fp[length(curve$fp)]
  rows <- thin_curve(curve$tp / n_pos + curve$fp / n_neg)
  as_table(fpr = curve$fp[rows] / n_neg, tpr = curve$tp[rows] / n_pos)
}

curve_label <- function(curve, scope) {
  is_whole <- is_whole_square(scope)
  row <- if (!is.null(curve$boot)) {
    plain_table(curve$boot)[match(NA, curve$boot$criterion), ]
  } else if (is_whole) {
    curve$cell$result[curve$j, ]
  } else {
    area_table(curve$cell, scope, j = curve$j)
  }
  area <- row[[if (is.null(curve$boot)) "auc" else "estimate"]]
  label_with(curve$name, if (is_whole) "AUC" else "area", area, row, if (is_whole) 2 else 3)
}

# A curve pressed into the rectangle outlines its area there, once it has points on the edges.
area_layers <- function(curves, scope) {
  outline <- function(curve) {
    along <- curve$fpr + curve$tpr
    at <- sort(c(along, seq(0, 2, length.out = 1001)))
    press <- function(rate, range) {
      pmin(pmax(stats::approx(along, rate, at, ties = "ordered", rule = 2)$y, range[1]), range[2])
    }
    as_table(
      fpr = c(press(curve$fpr, scope$fpr), scope$fpr[2]),
      tpr = c(press(curve$tpr, scope$tpr), scope$tpr[1]),
      key = rep(curve$key[1], length(at) + 1)
    )
  }
  list(
    ggplot2::geom_polygon(
      ggplot2::aes(.data$fpr, .data$tpr, fill = .data$key),
      vctrs::vec_rbind(!!!lapply(split(curves, curves$key), outline)),
      alpha = 0.3,
      show.legend = FALSE
    ),
    ggplot2::annotate(
      "rect",
      xmin = scope$fpr[1],
      xmax = scope$fpr[2],
      ymin = scope$tpr[1],
      ymax = scope$tpr[2],
      fill = NA,
      colour = "grey40",
      linetype = "dashed"
    )
  )
}

marked_cutoffs <- function(cell, j, threshold) {
  grey <- grey_thresholds(cell, j, threshold)
  cuts <- grey %||%
    if (!is.null(threshold) && !rlang::is_bool(threshold)) given_thresholds(cell, j, threshold)
  criteria <- roc_criteria(threshold = as.double(cuts[!is.na(cuts)]))
  found <- list(tp = double(), fp = double(), threshold = double())
  if (isTRUE(threshold) || length(criteria$values) > 0) {
    found <- cpp_roc_cutoffs(
      roc_data(cell, j),
      if (isTRUE(threshold)) roc_criteria() else criteria
    )
  }
  as_table(
    threshold = found$threshold,
    fpr = found$fp / (found$fp + found$tn),
    tpr = found$tp / (found$tp + found$fn),
    rule = describe_cutoffs(cutoff_rule(cell, j, found$threshold)),
    is_grey = rep(!is.null(grey), length(found$threshold))
  )
}

cutoff_layers <- function(cutoffs, labelled) {
  if (nrow(cutoffs) == 0) {
    return(NULL)
  }
  cutoffs$hjust <- ifelse(cutoffs$fpr > 0.75, 1, 0)
  at <- ggplot2::aes(.data$fpr, .data$tpr, colour = .data$key)
  list(
    ggplot2::geom_point(at, cutoffs, size = 2.5, show.legend = FALSE),
    if (labelled) {
      ggplot2::geom_text(
        ggplot2::aes(.data$fpr, .data$tpr, label = .data$rule, hjust = .data$hjust),
        cutoffs,
        vjust = 1.8,
        size = 3.2,
        check_overlap = TRUE
      )
    }
  )
}
