#' Plot ROC curves
#'
#' @param object,x A fit from [roc_fit()]; or a result of [roc_boot()], which adds its band.
#' @param type `"curve"`, which overlays markers and groups; `"density"` for one marker's
#'   distribution in each class; or `"time"` for the AUC at each `horizon` of a censored outcome.
#' @param fpr,tpr The ranges of an area to shade, as in [roc_area()].
#' @param scale The scale of that area in the legend, as in [roc_area()].
#' @param threshold Cut-offs to mark: thresholds, rows of [roc_cutoff()], or `TRUE` for the best by
#'   Youden's index.
#' @param marker Names of the markers to draw. Of more than 8 curves, the 8 best are drawn.
#' @param ... For `plot()`, passed to `autoplot()`; otherwise empty.
#' @return A ggplot.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- roc_fit(type ~ glu + bmi + age, MASS::Pima.tr, positive = "Yes")
#' autoplot(fit)
#' autoplot(fit, marker = "glu", fpr = c(0, 0.4), tpr = c(0.5, 1), threshold = TRUE)
#' autoplot(fit, "density", marker = "glu", threshold = 140)
autoplot.roc_fit <- function(
  object,
  type = "curve",
  ...,
  fpr = c(0, 1),
  tpr = c(0, 1),
  scale = "raw",
  threshold = NULL,
  marker = NULL
) {
  check_no_dots(...)
  object <- read_saved(object)
  density <- function(fit) plot_roc_density(fit, one_fit_marker(fit, marker), threshold)
  switch(
    check_choice(type, c("curve", "density", "time")),
    curve = plot_curves(object, marker, roc_region(fpr, tpr, scale), threshold),
    density = stack_plots(lapply(fits_of(object), density)),
    time = plot_over_time(object, marker)
  )
}

#' @rdname autoplot.roc_fit
#' @export
autoplot.roc_boot <- function(object, ..., threshold = NULL, marker = NULL) {
  check_no_dots(...)
  object <- read_saved(object)
  analysis <- analysis_of(object, "roc_boot")
  plot_curves(analysis$fit, marker, analysis$settings$region, threshold, object)
}

#' @rdname autoplot.roc_fit
#' @export
plot.roc_fit <- function(x, ...) draw_autoplot(x, ...)

#' @rdname autoplot.roc_fit
#' @export
plot.roc_boot <- function(x, ...) draw_autoplot(x, ...)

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

plot_curves <- function(x, marker, region, threshold, boot = NULL) {
  chosen <- list_curves(x, marker, boot)
  n_curves <- length(chosen)
  if (n_curves > 8) {
    chosen <- chosen[order(-vapply(chosen, function(one) one$fit$result$auc[one$j], 0))[1:8]]
  }
  fit <- chosen[[1]]$fit
  keys <- factor(seq_along(chosen))
  for_each <- function(table_of) {
    with_key <- function(table, key) replace(table, "key", list(rep(key, nrow(table))))
    vctrs::vec_rbind(!!!Map(with_key, lapply(chosen, table_of), keys))
  }
  curves <- for_each(function(one) drawn_curve(roc_subset(one$fit$data, one$j)))
  cutoffs <- for_each(function(one) marked_cutoffs(one$fit, one$j, threshold))
  labels <- vapply(chosen, curve_label, "", region)
  if (length(chosen) > 1) {
    rules <- vapply(split(cutoffs$rule, cutoffs$key), list_some, "", most = 2)
    labels <- paste0(labels, ifelse(nzchar(rules), "; marked: ", ""), rules)
  }
  level <- 100 * (attr(boot, "analysis")$settings %||% fit$settings)$conf_level
  contrasts <- unique(vapply(chosen, function(one) describe_contrast(one$fit$outcome), ""))
  roc_canvas() +
    (if (!is.null(boot)) band_layer(for_each(function(one) tidy(one$boot, "band")))) +
    (if (!is_whole_square(region)) area_layers(curves, region)) +
    ggplot2::geom_path(
      ggplot2::aes(.data$fpr, .data$tpr, colour = .data$key, linetype = .data$key),
      curves,
      linewidth = 0.7
    ) +
    cutoff_layers(cutoffs, labelled = length(chosen) == 1) +
    series_scales(NULL, levels(keys), labels) +
    ggplot2::coord_equal() +
    ggplot2::labs(
      title = wrap_text(
        if (is_grouped(x)) as_shown(fit$outcome$name) else describe_outcome(fit$outcome),
        50
      ),
      subtitle = wrap_text(
        c(if (length(contrasts) == 1) contrasts, describe_adjustment(fit$outcome)),
        60
      ),
      caption = wrap_text(
        c(
          if (n_curves > 8) {
            sprintf(
              "The best 8 of %s %s.",
              format_count(n_curves),
              if (is_grouped(x)) "curves" else "markers"
            )
          },
          if (is_matched(fit$data$samples)) {
            "The AUC compares within the matched sets, the curve across them."
          },
          if (!is_whole_square(region)) sprintf("Shaded: %s.", describe_region(region)),
          if (!is.null(boot)) sprintf("Pointwise band and intervals: %g%%, by bootstrap.", level),
          if (is.null(boot) && is_whole_square(region)) sprintf("With %g%% intervals.", level)
        ),
        60
      )
    ) +
    ggplot2::theme(legend.direction = "vertical")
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
    list(estimate = cpp_roc_areas(roc_subset(curve$fit$data, curve$j), region, new_runner(1))$area)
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
  cuts <- if (!is.null(threshold) && !rlang::is_bool(threshold)) given_thresholds(fit, j, threshold)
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
    rule = describe_rules(fit, j, found$threshold)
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

plot_roc_density <- function(fit, j, threshold) {
  values <- cutoff_values(fit, j)
  weights <- cpp_balanced_weights(marker_values(fit$data, j), fit$data$samples)
  used <- which(!is.na(values) & !is.na(fit$data$samples$labels) & weights > 0)
  name <- fit$markers$name[j]
  cutoffs <- marked_cutoffs(fit, j, threshold)
  plot_classes(
    values[used],
    fit$data$samples$labels[used],
    if (rescaled(fit$outcome)[["cutoff"]]) "Quantile among comparable controls" else name,
    cutoff_scale(fit, j),
    fit$outcome,
    weights[used]
  ) +
    ggplot2::geom_vline(
      xintercept = cutoffs$threshold[is.finite(cutoffs$threshold)],
      linetype = "dashed",
      colour = "grey25"
    ) +
    ggplot2::labs(
      title = marker_title(name, describe_outcome(fit$outcome)),
      subtitle = if (nrow(cutoffs) %in% 1:3) {
        paste(
          collapse = "\n",
          sprintf(
            "Positive if %s: sensitivity %s, specificity %s",
            cutoffs$rule,
            format_fixed(cutoffs$tpr, 2),
            format_fixed(1 - cutoffs$fpr, 2)
          )
        )
      }
    )
}
