#' Plot a validation
#'
#' @param object,x A result of [rroc_validate()], or some of its rows. The first 10 markers are
#'   drawn. With groups, the table and the stability take at most 10 markers times groups.
#' @param type `"performance"`: each rule's measures with their intervals. `"table"`: predicted
#'   against true classes. `"stability"`: the parts and thresholds that the bootstrap chose.
#' @param ... For `plot()`, passed to `autoplot()`; otherwise empty.
#' @return A ggplot.
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' early <- survival::pbc[1:200, ]
#' fit <- rroc_fit(Surv(time, status == 2) ~ chol, early, horizon = 1826, n_perm = 0)
#' validation <- rroc_validate(fit, survival::pbc[201:312, ])
#' autoplot(validation)
#' autoplot(validation, "table")
autoplot.rroc_validation <- function(object, type = "performance", ...) {
  check_no_dots(...)
  object <- read_saved(object)
  settings <- analysis_of(object, "rroc_validate")$settings
  plots <- list(performance = plot_performance, table = plot_confusion, stability = plot_stability)
  draw <- plots[[check_choice(type, names(plots))]]
  ranks <- unique(object$rank)
  object <- object[object$rank %in% utils::head(ranks, 10), ]
  by_rank <- is_by_rank(settings) && type != "stability"
  if (by_rank) {
    object$marker <- sprintf("Rank %s: %s", object$rank, object$marker)
  }
  n_keys <- nlevels(marker_keys(object))
  is_crowded <- n_keys > 10 && length(unique(outcome_labels(object))) > 1
  if (is_crowded && type != "performance") {
    fail_limit("This plot", 10, n_keys, "markers times groups", "Keep some of the rows.")
  }
  (if (is_crowded) plot_by_cohort else draw)(object) +
    ggplot2::labs(
      title = wrap_text(as_shown(list_some(unique(object$outcome))), 60),
      subtitle = if (type == "stability") {
        sprintf("The optimum in %s", count_of(settings$n_boot, "bootstrap sample"))
      } else {
        paste("Validated", describe_validation(settings))
      },
      caption = wrap_text(
        c(
          if (is_crowded) {
            "The chosen rules."
          } else if (type == "performance") {
            performance_note
          },
          if (by_rank) by_rank_note,
          if (anyNA(object$tp)) lacks_controls_note,
          describe_other_scale(markers_on_other_scale(object))[1],
          if (length(ranks) > 10) {
            sprintf("The first 10 of %s markers.", format_count(length(ranks)))
          }
        ),
        80
      )
    ) +
    plot_theme()
}

#' @rdname autoplot.rroc_validation
#' @export
plot.rroc_validation <- function(x, ...) draw_autoplot(x, ...)

performance_note <- "Filled: the chosen rule. Of all samples, the unclassifiable count as missed."

marker_keys <- function(rows, width = 30) {
  keys <- shorten(rows$marker, width)
  outcomes <- outcome_labels(rows)
  if (length(unique(outcomes)) > 1) {
    keys <- paste0(keys, "\n", shorten(outcomes, width + 10))
  }
  id <- paste(outcomes, rows$marker)
  factor(id, unique(id), make.unique(keys[!duplicated(id)]))
}

plot_performance <- function(rows) {
  long <- vctrs::vec_rbind(
    !!!lapply(names(shown_measures), function(measure) {
      as_table(
        key = marker_keys(rows),
        rule = rows$rule,
        chosen = ifelse(rows$chosen, "chosen", "other"),
        measure = factor(rep(measure, nrow(rows)), names(shown_measures), shown_measures),
        estimate = rows[[measure]],
        low = rows[[limit_names(measure)[1]]],
        high = rows[[limit_names(measure)[2]]]
      )
    })
  )
  apart <- ggplot2::position_dodge(0.5)
  ggplot2::ggplot(long, ggplot2::aes(.data$estimate, .data$key, colour = .data$rule)) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = 0.5),
      long[long$measure == shown_measures[["rauc"]], ][1, ],
      linetype = "dotted"
    ) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$low, xmax = .data$high),
      position = apart,
      orientation = "y",
      na.rm = TRUE
    ) +
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$chosen, group = .data$rule),
      position = apart,
      size = 2,
      na.rm = TRUE
    ) +
    ggplot2::facet_wrap("measure", ncol = 4) +
    ggplot2::scale_x_continuous(
      NULL,
      limits = 0:1,
      breaks = c(0, 0.5, 1),
      labels = c("0", "0.5", "1")
    ) +
    ggplot2::scale_y_discrete(NULL, limits = rev) +
    ggplot2::scale_colour_manual(
      "Rule",
      values = rlang::set_names(colours[c("black", "vermilion", "blue")], rule_names),
      limits = intersect(rule_names, rows$rule)
    ) +
    ggplot2::scale_shape_manual(values = c(chosen = 16, other = 1), guide = "none")
}

# A row for each marker, with a point for each group.
plot_by_cohort <- function(rows) {
  rows <- if (any(rows$chosen)) rows[rows$chosen, ] else rows
  labels <- outcome_labels(rows)
  if (length(unique(rows$outcome)) == 1) {
    labels <- substring(sub("[)]$", "", labels), nchar(as_shown(rows$outcome)) + 3)
  }
  groups <- unique(labels)
  measures <- shown_measures[c("rauc", "sensitivity_all", "specificity_all")]
  long <- stack_tables(lapply(names(measures), function(measure) {
    as_table(
      marker = factor(rows$marker, unique(rows$marker)),
      key = factor(labels, groups),
      measure = factor(rep(measure, nrow(rows)), names(measures), measures),
      estimate = rows[[measure]],
      low = rows[[limit_names(measure)[1]]],
      high = rows[[limit_names(measure)[2]]]
    )
  }))
  apart <- ggplot2::position_dodge(0.75)
  points <- if (length(groups) <= 8) {
    list(
      ggplot2::geom_linerange(
        ggplot2::aes(xmin = .data$low, xmax = .data$high, colour = .data$key),
        position = apart,
        orientation = "y",
        na.rm = TRUE
      ),
      ggplot2::geom_point(
        ggplot2::aes(colour = .data$key),
        position = apart,
        size = 1.2,
        na.rm = TRUE
      ),
      series_scales(NULL, groups, shorten(groups, 30))[[1]],
      ggplot2::guides(colour = ggplot2::guide_legend(ncol = 3))
    )
  } else {
    ggplot2::geom_point(colour = colours[["blue"]], alpha = 0.3, na.rm = TRUE)
  }
  ggplot2::ggplot(long, ggplot2::aes(.data$estimate, .data$marker)) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = 0.5), long[1, ], linetype = "dotted") +
    points +
    ggplot2::facet_wrap("measure") +
    ggplot2::scale_x_continuous(NULL, limits = 0:1, breaks = 0:2 / 2, labels = c("0", "0.5", "1")) +
    ggplot2::scale_y_discrete(NULL, limits = rev, labels = function(x) shorten(x, 30))
}

plot_confusion <- function(rows) {
  cells <- confusion_table(rows)
  in_order <- function(classes) factor(shorten(classes, 16), unique(shorten(classes, 16)))
  cells$key <- marker_keys(cells, 20)
  cells$truth <- in_order(cells$truth)
  cells$predicted <- in_order(cells$predicted)
  ggplot2::ggplot(cells, ggplot2::aes(.data$truth, .data$predicted)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$n), colour = "grey60", show.legend = FALSE) +
    ggplot2::geom_text(ggplot2::aes(label = round(.data$n, 1))) +
    ggplot2::facet_grid(rule ~ key) +
    ggplot2::scale_fill_gradient(low = "white", high = colours[["sky"]]) +
    ggplot2::scale_y_discrete("Predicted", limits = rev) +
    ggplot2::labs(x = "True class")
}

plot_stability <- function(rows) {
  replicates <- stability_table(rows)
  key <- marker_keys(replicates)
  unrestricted <- tapply(replicates$part == "all", key, mean)
  levels(key) <- sprintf("%s\nunrestricted in %.0f%%", levels(key), 100 * unrestricted)
  replicates$key <- key
  drawn <- replicates[is.finite(replicates$threshold), ]
  if (nrow(drawn) == 0) {
    fail("data", "No bootstrap sample chose a restriction, so there are no thresholds to draw.")
  }
  ggplot2::ggplot(drawn, ggplot2::aes(.data$threshold, fill = .data$part)) +
    ggplot2::geom_histogram(bins = 40, show.legend = TRUE) +
    ggplot2::facet_wrap("key", scales = "free", drop = FALSE) +
    part_scale("fill") +
    ggplot2::labs(x = "Threshold", y = "Bootstrap samples")
}
