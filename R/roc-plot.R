#' Plot ROC curves
#'
#' @param object,x A fit from [roc_fit()]; or a result of [roc_boot()], which adds its band.
#' @param type `"curve"`, or `"density"` for one marker's distribution in each class.
#' @param fpr,tpr The ranges of an area to shade, as in [roc_area()].
#' @param scale The scale of that area in the legend, as in [roc_area()].
#' @param threshold Cut-offs to mark: thresholds, rows of [roc_cutoff()], or `TRUE` for the best by
#'   Youden's index.
#' @param marker Names of the markers to draw, at most 8. The default is the 8 best.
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
  if (check_choice(type, c("curve", "density")) == "density") {
    return(plot_roc_density(object, one_fit_marker(object, marker), threshold))
  }
  plot_curves(object, marker, roc_region(fpr, tpr, scale), threshold)
}

#' @rdname autoplot.roc_fit
#' @export
autoplot.roc_boot <- function(object, ..., threshold = NULL, marker = NULL) {
  check_no_dots(...)
  object <- read_saved(object)
  analysis <- analysis_of(object, "roc_boot")
  fit <- analysis$fit
  fit$result$auc[!fit$result$marker %in% object$marker] <- NA
  plot_curves(fit, marker, analysis$settings$region, threshold, object)
}

#' @rdname autoplot.roc_fit
#' @export
plot.roc_fit <- function(x, ...) draw_autoplot(x, ...)

#' @rdname autoplot.roc_fit
#' @export
plot.roc_boot <- function(x, ...) draw_autoplot(x, ...)

plot_curves <- function(fit, marker, region, threshold, boot = NULL) {
  chosen <- fit_markers(fit, marker)
  n_markers <- length(chosen)
  if (n_markers > 8) {
    chosen <- chosen[order(-fit$result$auc[chosen])[1:8]]
  }
  keys <- factor(seq_along(chosen))
  for_each <- function(table_of) {
    vctrs::vec_rbind(
      !!!Map(
        function(j, key) {
          table <- table_of(j)
          table$key <- rep(key, nrow(table))
          table
        },
        chosen,
        keys
      )
    )
  }
  curves <- for_each(function(j) drawn_curve(fit, j))
  cutoffs <- for_each(function(j) marked_cutoffs(fit, j, threshold))
  labels <- curve_labels(fit, chosen, region, boot)
  if (length(chosen) > 1) {
    rules <- vapply(split(cutoffs$rule, cutoffs$key), list_some, "", most = 2)
    labels <- paste0(labels, ifelse(nzchar(rules), "; marked: ", ""), rules)
  }
  level <- 100 * (attr(boot, "analysis")$settings %||% fit$settings)$conf_level
  roc_canvas() +
    (if (!is.null(boot)) band_layer(for_each(function(j) band_of(boot, fit$markers$name[j])))) +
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
      title = wrap_text(as_shown(fit$outcome$name), 50),
      subtitle = wrap_text(describe_contrast(fit$outcome), 60),
      caption = wrap_text(
        c(
          if (n_markers > 8) sprintf("The best 8 of %s markers.", format_count(n_markers)),
          if (!is_whole_square(region)) sprintf("Shaded: %s.", describe_region(region)),
          if (!is.null(boot)) sprintf("Pointwise band and intervals: %g%%, by bootstrap.", level),
          if (is.null(boot) && is_whole_square(region)) sprintf("With %g%% intervals.", level)
        ),
        60
      )
    ) +
    ggplot2::theme(legend.direction = "vertical")
}

drawn_curve <- function(fit, j) {
  curve <- cpp_roc_curve(roc_subset(fit$data, j))
  n_pos <- curve$tp[length(curve$tp)]
  n_neg <- curve$fp[length(curve$fp)]
  rows <- thin_curve(curve$tp / n_pos + curve$fp / n_neg)
  as_table(fpr = curve$fp[rows] / n_neg, tpr = curve$tp[rows] / n_pos)
}

curve_labels <- function(fit, chosen, region, boot) {
  names <- fit$markers$name[chosen]
  areas <- if (!is.null(boot)) {
    plain_table(boot)[match(names, replace(boot$marker, !is.na(boot$criterion), NA)), ]
  } else if (is_whole_square(region)) {
    c(list(estimate = fit$result$auc[chosen]), fit$result[chosen, ])
  } else {
    list(estimate = cpp_roc_areas(roc_subset(fit$data, chosen), region, new_runner(1))$area)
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
    shorten(names, 36),
    if (is_whole_square(region)) "AUC" else "area",
    format_fixed(areas$estimate, digits),
    sub(" (NA)", "", interval, fixed = TRUE)
  )
}

band_of <- function(boot, name) {
  band <- tidy(boot, "band")
  band[band$marker == name, ]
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
  values <- marker_values(fit$data, j)
  weights <- fit$data$samples$weights
  used <- which(!is.na(values) & !is.na(fit$data$samples$labels) & (weights %||% 1) > 0)
  name <- fit$markers$name[j]
  cutoffs <- marked_cutoffs(fit, j, threshold)
  plot_classes(
    values[used],
    fit$data$samples$labels[used],
    name,
    fit$markers$scale[[j]],
    fit$outcome,
    weights[used]
  ) +
    ggplot2::geom_vline(
      xintercept = cutoffs$threshold[is.finite(cutoffs$threshold)],
      linetype = "dashed",
      colour = "grey25"
    ) +
    ggplot2::labs(
      title = marker_title(name, fit$outcome$name),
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
