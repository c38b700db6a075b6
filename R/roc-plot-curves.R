# Overlaid curves: ROC, precision against recall, and the mean of folds.

# Each curve to draw: its `fit`, its marker `j`, its `name`, and its rows of `boot`.
list_curves <- function(x, marker, boot) {
  fits <- fits_of(x)
  groups <- if (is_grouped(x)) group_labels(fits) else ""
  of_fit <- function(fit, group) {
    rows <- if (!is.null(boot)) boot[is_of_outcome(boot, fit$outcome), ]
    chosen <- fit_markers(fit, marker)
    lapply(chosen[is.null(boot) | fit$markers$name[chosen] %in% rows$marker], function(j) {
      name <- fit$markers$name[j]
      label <- paste0(shorten(name, 36), if (nzchar(group)) ", ", shorten(group, 36))
      list(fit = fit, j = j, name = label, boot = if (!is.null(boot)) rows[rows$marker == name, ])
    })
  }
  unlist(unname(Map(of_fit, fits, groups)), recursive = FALSE)
}

# At most 8 of the curves.
strongest_curves <- function(curves) {
  if (length(curves) <= 8) {
    return(curves)
  }
  curves[strongest_first(vapply(curves, curve_auc, 0))[1:8]]
}

curve_auc <- function(curve) curve$fit$result$auc[curve$j]

describe_strongest <- function(x, n_curves, drawn) {
  c(
    if (n_curves > 8) {
      sprintf(
        "The best 8 of %s %s, in either direction.",
        format_count(n_curves),
        if (is_grouped(x)) "curves" else "markers"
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

curve_titles <- function(x, curves, caption) {
  outcome <- curves[[1]]$fit$outcome
  contrasts <- unique(vapply(curves, function(one) describe_contrast(one$fit$outcome), ""))
  list(
    ggplot2::labs(
      title = wrap_text(
        if (is_grouped(x)) as_shown(outcome$name) else describe_outcome(outcome),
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

label_with <- function(name, measure, estimate, rows) {
  interval <- estimate_column(measure, estimate, rows$conf.low, rows$conf.high, 1, 2)[[1]]
  sprintf("%s: %s %s", name, measure, interval)
}

plot_precision <- function(x, marker) {
  all <- list_curves(x, marker, NULL)
  chosen <- strongest_curves(all)
  curves <- stack_curves(chosen, function(one) {
    curve <- precision_curve(one$fit, one$j)
    curve <- curve[c(1, thin_curve(curve$recall + cumsum(abs(diff(c(0, curve$precision)))))), ]
    curve$recall[1] <- 0
    curve
  })
  means <- stack_curves(chosen, function(one) precision_summary(one$fit, one$j))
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
      x,
      chosen,
      c(
        describe_strongest(x, length(all), chosen),
        sprintf(
          "AP: average precision, with its %g%% interval. Dotted: the share of cases.",
          100 * fit_level(x)
        )
      )
    )
}

plot_mean_curves <- function(x, marker) {
  check_has_folds(x)
  all <- list_curves(fits_of(x)[[1]], marker, NULL)
  chosen <- lapply(all, function(one) c(one, mean_of_folds(x, one$j)))
  chosen <- chosen[sort(utils::head(
    strongest_first(vapply(chosen, function(one) one$auc$auc, 0)),
    8
  ))]
  bands <- stack_curves(chosen, function(one) one$band)
  means <- stack_curves(chosen, function(one) one$auc)
  roc_canvas() +
    band_layer(bands) +
    path_layer(stack_curves(chosen, function(one) from_origin(one$band))) +
    series_scales(
      NULL,
      levels(means$key),
      label_with(vapply(chosen, `[[`, "", "name"), "mean AUC", means$auc, means)
    ) +
    curve_titles(
      x,
      chosen,
      c(
        describe_strongest(x, length(all), NULL),
        sprintf(
          "The mean of %s folds, with a pointwise %g%% band.",
          means$n_folds[1],
          100 * fit_level(x)
        )
      )
    )
}

from_origin <- function(curve) as_table(fpr = c(0, curve$fpr), tpr = c(0, curve$tpr))

plot_curves <- function(x, marker, region, threshold, boot = NULL) {
  all <- list_curves(x, marker, boot)
  chosen <- strongest_curves(all)
  fit <- chosen[[1]]$fit
  has_models <- any(vapply(chosen, function(one) is_model_fit(one$fit), NA))
  for_each <- function(table_of) stack_curves(chosen, table_of)
  curves <- for_each(function(one) {
    if (is_model_fit(one$fit)) {
      from_origin(tidy(one$fit))
    } else {
      drawn_curve(roc_subset(one$fit$data, one$j))
    }
  })
  cutoffs <- for_each(function(one) marked_cutoffs(one$fit, one$j, threshold))
  labels <- vapply(chosen, curve_label, "", region)
  if (length(chosen) > 1) {
    rules <- vapply(split(cutoffs$rule, cutoffs$key), list_some, "", most = 2)
    labels <- paste0(labels, ifelse(nzchar(rules), "; marked: ", ""), rules)
  }
  level <- 100 * (attr(boot, "analysis")$settings %||% fit$settings)$conf_level
  roc_canvas() +
    (if (!is.null(boot)) band_layer(for_each(function(one) tidy(one$boot, "band")))) +
    (if (has_models && length(chosen) == 1) band_layer(for_each(function(one) tidy(one$fit)))) +
    (if (!is_whole_square(region)) area_layers(curves, region)) +
    grey_layer(curves, cutoffs) +
    path_layer(curves) +
    cutoff_layers(cutoffs, labelled = length(chosen) == 1) +
    series_scales(NULL, levels(curves$key), labels) +
    curve_titles(
      x,
      chosen,
      c(
        describe_strongest(x, length(all), chosen),
        if (has_models) "A model's curve is cross-validated.",
        if (is_matched(fit$data$samples)) {
          "The AUC compares within the matched sets, the curve across them."
        },
        if (!is_whole_square(region)) sprintf("Shaded: %s.", describe_region(region)),
        if (any(cutoffs$is_grey)) "The grey zone lies between the two cut-offs.",
        if (!is.null(boot)) sprintf("Pointwise band and intervals: %g%%, by bootstrap.", level),
        if (is.null(boot) && is_whole_square(region)) sprintf("With %g%% intervals.", level)
      )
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

curve_label <- function(curve, region) {
  result <- curve$fit$result[curve$j, ]
  areas <- if (!is.null(curve$boot)) {
    plain_table(curve$boot)[match(NA, curve$boot$criterion), ]
  } else if (is_whole_square(region)) {
    c(list(estimate = result$auc), result)
  } else {
    list(estimate = marker_area(curve$fit, curve$j, region))
  }
  digits <- if (is_whole_square(region)) 2 else 3
  interval <- sprintf(
    " (%s)",
    format_interval(areas$conf.low %||% NA, areas$conf.high %||% NA, function(x) {
      format_fixed(x, digits)
    })
  )
  sprintf(
    "%s: %s %s%s",
    curve$name,
    if (is_whole_square(region)) "AUC" else "area",
    format_fixed(areas$estimate, digits),
    sub(" (NA)", "", interval, fixed = TRUE)
  )
}

# A curve pressed into the rectangle outlines its area there, once it has points on the edges.
area_layers <- function(curves, region) {
  outline <- function(curve) {
    along <- curve$fpr + curve$tpr
    at <- sort(c(along, seq(0, 2, length.out = 1001)))
    press <- function(rate, range) {
      pmin(pmax(stats::approx(along, rate, at, ties = "ordered", rule = 2)$y, range[1]), range[2])
    }
    as_table(
      fpr = c(press(curve$fpr, region$fpr), region$fpr[2]),
      tpr = c(press(curve$tpr, region$tpr), region$tpr[1]),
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
      xmin = region$fpr[1],
      xmax = region$fpr[2],
      ymin = region$tpr[1],
      ymax = region$tpr[2],
      fill = NA,
      colour = "grey40",
      linetype = "dashed"
    )
  )
}

marked_cutoffs <- function(fit, j, threshold) {
  grey <- grey_thresholds(fit, j, threshold)
  cuts <- grey %||%
    if (!is.null(threshold) && !rlang::is_bool(threshold)) given_thresholds(fit, j, threshold)
  criteria <- roc_criteria(threshold = as.double(cuts[!is.na(cuts)]))
  found <- list(tp = double(), fp = double(), threshold = double())
  if (isTRUE(threshold) || length(criteria$values) > 0) {
    found <- cpp_roc_cutoffs(
      roc_subset(fit$data, j),
      if (isTRUE(threshold)) roc_criteria() else criteria
    )
  }
  as_table(
    threshold = found$threshold,
    fpr = found$fp / (found$fp + found$tn),
    tpr = found$tp / (found$tp + found$fn),
    rule = describe_rules(fit, j, found$threshold),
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
