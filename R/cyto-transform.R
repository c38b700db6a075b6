#' Compensate, transform and rescale events
#'
#' Three steps, in this order, each of which can be left out:
#' 1. Compensation, `events %*% solve(spillover)`.
#' 2. `asinh(x / cofactor)`.
#' 3. Rescaling, so that a channel's negative population is at 0 and its positive one at 1. Nothing
#'    is clipped. This puts the samples of a study on one scale, so that one set of gates fits all.
#'
#' @section Landmarks:
#' The two populations are the events either side of the deepest valley in the channel's density. A
#' channel without a clear valley is refused, so that one population is never split in two. The
#' landmarks are their medians. A negative population that is over twice as wide as the cofactor
#' gets a somewhat higher one, so that its upper tail does not pass for positive.
#'
#' Some samples have no positive cells. For a study with such samples, transform a reference sample
#' or all samples together first, and give that result as the `landmarks` of each.
#'
#' @inheritParams read_fcs
#' @param events A numeric matrix or data frame, events by channels, of linear values. Or the names
#'   of FCS files, or a list of samples, which are pooled; each gives an equal share of at most a
#'   million events.
#' @param cofactor The value below which asinh is nearly linear, and above which it is nearly
#'   logarithmic; 150 is usual for fluorescence, and 5 for mass cytometry. Positive numbers named by
#'   channel or marker label; or one number, for every channel but time and scatter, which are
#'   known by the file's `$PnTYPE` or by names such as `FSC-A` and `SS`; or `NULL` for no transform.
#' @param landmarks The channels to rescale, as a character vector or a named list. In the list, an
#'   element is two numbers on the asinh scale, the negative and the positive centre; one number, to
#'   subtract; `"both"`, to find the two centres in this sample; or `"centre"`, to subtract its
#'   median. A character vector means `"both"`. An earlier result of `cyto_transform()` gives its
#'   landmarks and its cofactors.
#' @param spillover A square matrix with channels as its column names, whose rows are the dyes, as
#'   shares or as percentages; or `NULL` for events that are compensated already. The default is the
#'   file's.
#' @return The events, of class `cyto_events`. The attribute `transform` has the `spillover` used
#'   and a table of each channel's `cofactor`, `low` and `high`. `autoplot()` draws two channels
#'   against each other, or each changed channel before and after each step.
#' @family flow cytometry
#' @order 1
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
  spillover = attr(events, "spillover"),
  markers = NULL
) {
  check_no_dots(...)
  samples <- if (is.character(events) || rlang::is_bare_list(events)) {
    list_samples(events)
  } else {
    list(events)
  }
  given <- if (!missing(spillover)) list(spillover)
  most <- if (length(samples) > 1) 1e6 %/% length(samples) else Inf
  linear <- lapply(samples, linear_events, given, most, markers)
  events <- linear[[1]]$events
  spillover <- linear[[1]]$spillover
  values <- if (length(linear) == 1) {
    as.matrix(events)
  } else {
    do.call(
      rbind,
      lapply(linear, function(sample) {
        as.matrix(sample$events)[, find_channels(colnames(events), sample$events), drop = FALSE]
      })
    )
  }
  if (inherits(landmarks, "cyto_events")) {
    reference <- reference_steps(landmarks, cofactor)
    cofactor <- reference$cofactor
    landmarks <- reference$landmarks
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
    ends <- find_landmarks(
      landmarks[[k]],
      values[, j],
      names(landmarks)[k],
      !is.na(steps$cofactor[j]),
      length(samples) > 1
    )
    values[, j] <- (values[, j] - ends[1]) / if (is.na(ends[2])) 1 else diff(ends)
    steps[j, c("low", "high")] <- as.list(ends)
  }
  keywords <- attr(events, "keywords")
  if (any(time_channels(events) & !(is.na(steps$cofactor) & is.na(steps$low)))) {
    keywords <- keywords[names(keywords) != "$TIMESTEP"]
  }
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

# At most `most` of one sample's `events`, compensated, and the `spillover` used. `given` is a list
# that holds the user's matrix or NULL, or else is NULL itself.
linear_events <- function(sample, given, most, markers) {
  events <- as_events(if (rlang::is_string(sample)) read_fcs(sample) else sample)
  events <- with_labels(events, markers)
  if (is_transformed(events)) {
    fail(
      "channel",
      "These events are transformed already, or simulated on a model's scale.",
      "Do all steps in one call, on the linear values. To go on regardless, pass as.matrix(events)."
    )
  }
  check_linear(events)
  keywords <- attr(events, "keywords")
  spillover <- if (is.null(given)) own_spillover(events) else given[[1]]
  if (is.null(given) && is.null(spillover) && !any(startsWith(rlang::names2(keywords), "$DFC"))) {
    tell(
      "spillover",
      "The events have no spillover matrix, so they are not compensated.",
      "Give one, or `spillover = NULL` if they are compensated already."
    )
  }
  spillover <- check_spillover(spillover, events)
  if (nrow(events) > most) {
    events <- events[round(seq(1, nrow(events), length.out = most)), , drop = FALSE]
  }
  # Only a scaled clock is known to count seconds.
  if (isTRUE(attr(events, "as_stored")) || is_edited(events)) {
    keywords <- keywords[names(keywords) != "$TIMESTEP"]
  }
  values <- new_events(
    apply_spillover(events, spillover),
    keywords = keywords,
    markers = attr(events, "markers")
  )
  list(events = values, spillover = spillover)
}

# The cofactors and landmarks of an earlier result. Its landmarks hold only for its cofactors.
reference_steps <- function(reference, cofactor) {
  steps <- attr(reference, "transform")$channels %||%
    fail("argument", "`landmarks` must be a result of cyto_transform(), if it is events.")
  if (!is.null(cofactor) && !identical(channel_cofactors(cofactor, reference), steps$cofactor)) {
    fail(
      "argument",
      "The reference's landmarks were found with other cofactors.",
      "Leave `cofactor` out, and the reference's are used."
    )
  }
  named <- function(values) rlang::set_names(values, steps$channel)
  list(
    cofactor = if (!all(is.na(steps$cofactor))) named(steps$cofactor)[!is.na(steps$cofactor)],
    landmarks = named(Map(function(low, high) c(low, high[!is.na(high)]), steps$low, steps$high))[
      !is.na(steps$low)
    ]
  )
}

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
  columns <- if (rlang::is_named(cofactor)) {
    find_channels(names(cofactor), events)
  } else {
    dye_channels(events)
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
find_landmarks <- function(how, values, name, are_asinh, is_pooled) {
  values <- values[is.finite(values)]
  if (identical(how, "centre")) {
    return(c(stats::median(values), NA))
  }
  if (identical(how, "both")) {
    found <- cpp_cyto_landmarks(values, are_asinh)
    if (anyNA(found)) {
      fail(
        "landmarks",
        sprintf("%s does not show a negative and a positive population.", quote_name(name)),
        c(
          if (!is_pooled) {
            "Give as `landmarks` the cyto_transform() of a sample that has both, or of all samples."
          },
          sprintf(
            "Give its two centres on the asinh scale, as in `landmarks = list(%s = c(0, 4))`.",
            quote_text(name)
          ),
          "Or leave it out of `landmarks`, and gate it on the asinh scale."
        )
      )
    }
    return(found)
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
