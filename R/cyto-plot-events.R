#' @rdname cyto_transform
#' @param object,x Events from `cyto_transform()` or [read_fcs()].
#' @param channels The channels to draw; the default is the first 12 that were changed, or else all.
#' @param type `"density"`, the default for two `channels`, draws one against the other, as they
#'   would be gated. `"histogram"` draws each on its own.
#' @export
autoplot.cyto_events <- function(object, channels = NULL, type = NULL, ...) {
  check_no_dots(...)
  type <- type %||% if (length(channels) == 2) "density" else "histogram"
  if (check_choice(type, c("density", "histogram")) == "density") {
    return(plot_event_density(compensated(object), channels))
  }
  steps <- attr(object, "transform")$channels
  changed <- which(!is.na(steps$cofactor) | !is.na(steps$low))
  columns <- if (is.null(channels)) {
    utils::head(if (length(changed) > 0) changed else seq_len(ncol(object)), 12)
  } else {
    find_channels(channels, object)
  }
  rows <- unique(round(seq(1, nrow(object), length.out = min(nrow(object), 1e5))))
  labels <- channel_titles(object)
  bars <- vctrs::vec_rbind(
    !!!lapply(columns, function(j) {
      stages <- undo_steps(object[rows, j], steps[j, ])
      vctrs::vec_rbind(!!!Map(histogram_bars, stages, paste0(labels[j], ": ", names(stages))))
    })
  )
  bars$panel <- factor(bars$panel, unique(bars$panel))
  ggplot2::ggplot(bars) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$from, xmax = .data$to, ymin = 0, ymax = .data$n),
      fill = colours[["blue"]]
    ) +
    ggplot2::facet_wrap(
      "panel",
      scales = "free",
      ncol = 3,
      labeller = ggplot2::label_wrap_gen(24)
    ) +
    ggplot2::scale_x_continuous("Value", n.breaks = 4) +
    ggplot2::scale_y_continuous("Events", breaks = NULL) +
    plot_theme()
}

#' @rdname cyto_transform
#' @export
plot.cyto_events <- function(x, ...) draw_autoplot(x, ...)

# As in "CD4 (FL1-A)".
channel_titles <- function(events) {
  labels <- attr(events, "markers") %||% rep(NA, ncol(events))
  as_shown(ifelse(
    is.na(labels) | labels == colnames(events),
    colnames(events),
    sprintf("%s (%s)", labels, colnames(events))
  ))
}

plot_event_density <- function(events, channels) {
  if (!is.character(channels) || length(channels) != 2) {
    fail_argument("channels", "the names of two channels", channels)
  }
  columns <- find_channels(channels, events)
  bins <- lapply(columns, function(j) bin_values(events[, j], 128))
  n <- tabulate((bins[[2]]$bin - 1L) * 128L + bins[[1]]$bin, 128^2)
  centres <- lapply(bins, function(of) of$breaks[-1] - diff(of$breaks) / 2)
  tiles <- as_table(x = rep(centres[[1]], 128), y = rep(centres[[2]], each = 128), n = n)
  titles <- channel_titles(events)[columns]
  ggplot2::ggplot(tiles[n > 0, ], ggplot2::aes(.data$x, .data$y, fill = .data$n)) +
    ggplot2::geom_tile(width = diff(bins[[1]]$breaks)[1], height = diff(bins[[2]]$breaks)[1]) +
    ggplot2::scale_fill_viridis_c("Events", trans = "log10") +
    ggplot2::labs(
      x = titles[1],
      y = titles[2],
      caption = if (sum(n) < nrow(events)) {
        sprintf("%s outside the plot.", count_of(nrow(events) - sum(n), "event is", "events are"))
      }
    ) +
    plot_theme() +
    ggplot2::theme(aspect.ratio = 1, legend.position = "right")
}

undo_steps <- function(values, step) {
  if (is.null(step)) {
    return(list("as read" = values))
  }
  unscaled <- if (is.na(step$low)) {
    values
  } else {
    step$low + values * if (is.na(step$high)) 1 else step$high - step$low
  }
  stages <- list(
    if (is.na(step$cofactor)) unscaled else step$cofactor * sinh(unscaled),
    unscaled,
    values
  )
  rlang::set_names(
    stages,
    c(
      "linear",
      if (is.na(step$cofactor)) "no asinh" else "asinh",
      if (is.na(step$low)) "not rescaled" else "rescaled"
    )
  )
}

# Without the outermost events, which would squeeze the rest into one bar.
bin_values <- function(values, n_bins) {
  ends <- stats::quantile(
    c(values[is.finite(values)], if (!any(is.finite(values))) 0),
    c(0.001, 0.999),
    names = FALSE
  )
  breaks <- seq(ends[1], ends[2] + (ends[1] == ends[2]), length.out = n_bins + 1)
  bin <- findInterval(values, breaks, rightmost.closed = TRUE)
  list(breaks = breaks, bin = replace(bin, !bin %in% seq_len(n_bins), NA))
}

histogram_bars <- function(values, panel) {
  bins <- bin_values(values, 80)
  as_table(
    from = bins$breaks[-81],
    to = bins$breaks[-1],
    n = tabulate(bins$bin, 80),
    panel = rep(panel, 80)
  )
}
