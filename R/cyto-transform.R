#' Compensate, transform and rescale events
#'
#' Three steps, in this order, each of which can be left out:
#' 1. Compensation, `events %*% solve(spillover)`.
#' 2. `asinh(x / cofactor)`.
#' 3. Rescaling, so that a channel's negative population is at 0 and its positive one at 1. Nothing
#'    is clipped. This puts the samples of a study on one scale, so that one set of gates fits all.
#'
#' @inheritParams read_fcs
#' @param events A numeric matrix or data frame, events by channels, of linear values.
#' @param cofactor Positive numbers named by channel or marker label; or one number, for every
#'   channel but time and scatter (`FSC-A`, `SS` and the like); or `NULL` for no transform.
#' @param landmarks The channels to rescale, as a character vector or a named list. In the list, an
#'   element is two numbers on the asinh scale, the negative and the positive centre; one number, to
#'   subtract; `"both"`, to find the two centres in this sample; or `"centre"`, to subtract its
#'   median. A character vector means `"both"`: the medians either side of Otsu's split. That is
#'   refused if the channel does not show two populations.
#' @param spillover A square matrix with channels as its column names, whose rows are the dyes; or
#'   `NULL` for events that are compensated already. The default is the file's.
#' @return The events, of class `cyto_events`. The attribute `transform` has the `spillover` used
#'   and a table of each channel's `cofactor`, `low` and `high`. `autoplot()` draws each changed
#'   channel before and after each step.
#' @family flow cytometry
#' @export
#' @examples
#' set.seed(1)
#' raw <- cbind(CD4 = c(rnorm(600, 0, 60), rlnorm(400, 8, 0.4)), CD3 = rlnorm(1000, 9, 0.3))
#' events <- cyto_transform(raw, 150, list(CD4 = "both", CD3 = "centre"), spillover = NULL)
#' attr(events, "transform")$channels
#' autoplot(events)
cyto_transform <- function(
  events,
  cofactor = NULL,
  landmarks = NULL,
  ...,
  spillover = attr(events, "spillover")
) {
  check_no_dots(...)
  if (missing(spillover) && is.null(spillover) && !is_transformed(events)) {
    tell(
      "spillover",
      "The events have no spillover matrix, so they are not compensated.",
      "Give one, or `spillover = NULL` if they are compensated already."
    )
  }
  force(spillover)
  events <- as_events(events)
  if (is_transformed(events)) {
    fail(
      "channel",
      "These events are transformed already, or simulated on a model's scale.",
      "Do all steps in one call, on the linear values. To go on regardless, pass as.matrix(events)."
    )
  }
  spillover <- check_spillover(spillover, events)
  values <- as.matrix(events)
  if (!is.null(spillover)) {
    inverse <- tryCatch(solve(spillover), error = function(e) {
      fail("spillover", "The spillover matrix is singular.")
    })
    values[, colnames(spillover)] <- values[, colnames(spillover), drop = FALSE] %*% inverse
  }
  steps <- as_table(
    channel = colnames(events),
    cofactor = channel_cofactors(cofactor, events),
    low = rep(NA_real_, ncol(events)),
    high = rep(NA_real_, ncol(events))
  )
  for (j in which(!is.na(steps$cofactor))) {
    values[, j] <- asinh(values[, j] / steps$cofactor[j])
  }
  landmarks <- as_landmarks(landmarks)
  columns <- find_channels(as.character(names(landmarks)), events)
  for (k in seq_along(columns)) {
    j <- columns[k]
    ends <- find_landmarks(landmarks[[k]], values[, j], names(landmarks)[k])
    values[, j] <- (values[, j] - ends[1]) / if (is.na(ends[2])) 1 else diff(ends)
    steps[j, c("low", "high")] <- as.list(ends)
  }
  keywords <- attr(events, "keywords")
  new_events(
    values,
    keywords = c(
      keywords[!names(keywords) %in% spillover_keywords],
      ROCRANGE_SCALE = describe_steps(steps, spillover)
    ),
    markers = attr(events, "markers"),
    transform = list(spillover = spillover, channels = steps)
  )
}

is_transformed <- function(events) "ROCRANGE_SCALE" %in% names(attr(events, "keywords"))

channel_cofactors <- function(cofactor, events) {
  all <- rep(NA_real_, ncol(events))
  if (is.null(cofactor)) {
    return(all)
  }
  if (
    !is.numeric(cofactor) ||
      !all(is.finite(cofactor) & cofactor > 0) ||
      !(rlang::is_named(cofactor) || length(cofactor) == 1)
  ) {
    fail_argument("cofactor", "one positive number, or several named by channel", cofactor)
  }
  is_scatter <- grepl("^[FS]SC?($|[^[:alpha:]])", colnames(events), ignore.case = TRUE)
  columns <- if (rlang::is_named(cofactor)) {
    find_channels(names(cofactor), events)
  } else {
    !is_scatter & !is_time_channel(colnames(events))
  }
  replace(all, columns, cofactor)
}

as_landmarks <- function(landmarks) {
  if (is.character(landmarks) && is.null(names(landmarks))) {
    landmarks <- rlang::rep_named(landmarks, "both")
  }
  if (
    length(landmarks) > 0 && (!rlang::is_named(landmarks) || anyDuplicated(names(landmarks)) > 0)
  ) {
    fail_argument("landmarks", "channels, or a list named by channel, each once", landmarks)
  }
  as.list(landmarks)
}

# The low and the high one, which is NA if the channel is only to be centred.
find_landmarks <- function(how, values, name) {
  values <- values[is.finite(values)]
  if (identical(how, "centre")) {
    return(c(stats::median(values), NA))
  }
  if (identical(how, "both")) {
    found <- cpp_cyto_landmarks(values)
    if (!isTRUE(found$separation > 2.2)) {
      fail(
        "landmarks",
        sprintf("%s does not show a negative and a positive population.", quote_name(name)),
        "Give its landmarks as numbers, from a control or another sample."
      )
    }
    return(c(found$low, found$high))
  }
  if (
    !is.numeric(how) ||
      !length(how) %in% 1:2 ||
      !all(is.finite(how)) ||
      is.unsorted(how, strictly = TRUE)
  ) {
    fail_argument(
      paste0("landmarks$", as_shown(name)),
      "one number, two rising ones, \"both\" or \"centre\"",
      how
    )
  }
  as.double(how)[1:2]
}

describe_steps <- function(steps, spillover) {
  changed <- steps[!is.na(steps$cofactor) | !is.na(steps$low), ]
  each <- sprintf(
    "%s cofactor %g low %g high %g",
    changed$channel,
    changed$cofactor,
    changed$low,
    changed$high
  )
  paste(c(if (is.null(spillover)) "not compensated here" else "compensated", each), collapse = "; ")
}

#' @rdname cyto_transform
#' @param object,x Events from `cyto_transform()` or [read_fcs()].
#' @param channels The channels to draw; the default is the first 12 that were changed, or else all.
#' @export
autoplot.cyto_events <- function(object, ..., channels = NULL) {
  check_no_dots(...)
  steps <- attr(object, "transform")$channels
  changed <- which(!is.na(steps$cofactor) | !is.na(steps$low))
  columns <- if (is.null(channels)) {
    utils::head(if (length(changed) > 0) changed else seq_len(ncol(object)), 12)
  } else {
    find_channels(channels, object)
  }
  rows <- unique(round(seq(1, nrow(object), length.out = min(nrow(object), 1e5))))
  labels <- shorten(channel_labels(object), 16)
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
    ggplot2::facet_wrap("panel", scales = "free", ncol = 3) +
    ggplot2::scale_x_continuous("Value", n.breaks = 4) +
    ggplot2::scale_y_continuous("Events", breaks = NULL) +
    plot_theme()
}

#' @rdname cyto_transform
#' @export
plot.cyto_events <- function(x, ...) draw_autoplot(x, ...)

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
histogram_bars <- function(values, panel) {
  ends <- stats::quantile(
    c(values[is.finite(values)], if (!any(is.finite(values))) 0),
    c(0.001, 0.999),
    names = FALSE
  )
  breaks <- seq(ends[1], ends[2] + (ends[1] == ends[2]), length.out = 81)
  n <- tabulate(findInterval(values, breaks, rightmost.closed = TRUE), 80)
  as_table(from = breaks[-81], to = breaks[-1], n = n, panel = rep(panel, 80))
}
