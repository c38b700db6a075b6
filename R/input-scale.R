# A marker's scale says what its plain numbers stand for. NULL means themselves.

marker_scale <- function(x) {
  if (is.ordered(x)) {
    list(kind = "ordered", levels = levels(x)[!is.na(levels(x))])
  } else if (is.logical(x)) {
    list(kind = "logical")
  } else if (inherits(x, "Date")) {
    list(kind = "date")
  } else if (inherits(x, "POSIXt")) {
    list(kind = "time", zone = attr(x, "tzone")[1] %||% "")
  } else if (inherits(x, "difftime")) {
    list(kind = "duration", units = units(x))
  } else if (inherits(x, "integer64")) {
    integer64_scale(x)
  }
}

# Past 2^53 doubles merge neighbouring integers, so ranks stand in for them.
integer64_scale <- function(x) {
  rlang::check_installed("bit64", "to read integer64 values.")
  x <- as_bare_integer64(x)
  if (any(abs(integer64_as_double(x)) >= 2^53, na.rm = TRUE)) {
    list(kind = "ranked", levels = sort(unique(x[!is.na(x)])))
  }
}

as_bare_integer64 <- function(x) structure(as.vector(unclass(x)), class = "integer64")

integer64_as_double <- function(x) suppressWarnings(bit64::as.double.integer64(x))

encode_marker <- function(x, scale) {
  if (is.ordered(x)) {
    return(match(levels(x), scale$levels)[x])
  }
  if (identical(scale$kind, "ranked")) {
    return(rank_among(as_bare_integer64(x), scale$levels))
  }
  if (inherits(x, "integer64")) {
    return(integer64_as_double(x))
  }
  if (inherits(x, "POSIXlt")) {
    x <- as.POSIXct(x)
  }
  if (inherits(x, "difftime")) {
    return(as.double(x, units = scale$units))
  }
  plain_values(x)
}

# is.na() knows the codes that an SPSS file declares missing.
plain_values <- function(x) {
  if (!is.object(x)) {
    return(x)
  }
  if (inherits(x, "haven_labelled")) {
    rlang::check_installed("haven", "to read labelled values.")
  }
  replace(as.vector(unclass(x)), is.na(x), NA)
}

# The position of the highest level that is at most x, or 0.
rank_among <- function(x, levels) {
  sorted <- bit64::order(c(levels, x))
  is_level <- sorted <= length(levels)
  rank <- integer(length(x))
  rank[sorted[!is_level] - length(levels)] <- cumsum(is_level)[!is_level]
  replace(rank, is.na(x), NA)
}

# Thresholds as results report them: in the marker's own numbers, not the ranks that stood in.
# `lower` says that they call `x <= threshold`.
report_thresholds <- function(thresholds, scale, lower = FALSE) {
  if (identical(scale$kind, "ranked")) {
    finite <- is.finite(thresholds)
    ranks <- if (lower) floor(thresholds[finite]) else ceiling(thresholds[finite])
    thresholds[finite] <- integer64_as_double(scale$levels[ranks])
  }
  thresholds
}

# A user's thresholds, plain numbers as reported or of the marker's type, in the marker's numbers.
encode_thresholds <- function(thresholds, scale, lower) {
  if (length(thresholds) == 0 || !is.atomic(thresholds) || anyNA(thresholds)) {
    fail_argument("threshold", "one or more values of the marker", thresholds)
  }
  if (identical(scale$kind, "ranked")) {
    thresholds <- bit64::as.integer64(thresholds)
    rank <- rank_among(thresholds, scale$levels)
    return(rank + (!lower & !bit64::`%in%`(thresholds, scale$levels)))
  }
  if (is.numeric(thresholds) && !is.object(thresholds)) {
    return(as.double(thresholds))
  }
  as.double(match_scale(thresholds, scale, "threshold", ""))
}

decode_marker <- function(values, scale) {
  switch(
    scale$kind %||% "number",
    number = values,
    ordered = ordered(scale$levels[values], scale$levels),
    ranked = scale$levels[values],
    logical = as.logical(values),
    date = .Date(values),
    time = .POSIXct(values, scale$zone),
    duration = as.difftime(values, units = scale$units)
  )
}

# The values that a marker can take, if they are a fixed few, by their numbers.
scale_levels <- function(scale) {
  switch(
    scale$kind %||% "number",
    ordered = rlang::set_names(seq_along(scale$levels), scale$levels),
    logical = c("FALSE" = 0, "TRUE" = 1)
  )
}

# A threshold between two levels or days is shown as the upper one, which cuts in the same place.
format_marker <- function(values, scale, digits = 4) {
  level <- function() replace(ceiling(values), !ceiling(values) %in% seq_along(scale$levels), NA)
  number <- function() gsub(" ", "", formatC(values, digits = digits, format = "g"), fixed = TRUE)
  text <- switch(
    scale$kind %||% "number",
    number = number(),
    ordered = ,
    ranked = as.character(scale$levels[level()]),
    logical = as.character(values > 0),
    date = format(.Date(ceiling(values))),
    time = format(.POSIXct(values, scale$zone), "%Y-%m-%d %H:%M:%S"),
    duration = paste(number(), scale$units)
  )
  ifelse(is.infinite(values), as.character(values), text)
}

# With as many digits as it takes for the printed number to split the values as the threshold does.
# Each threshold is of one `marker` among the `values` and their `scales`.
format_thresholds <- function(thresholds, values, scales, marker = 1L, lower = FALSE, digits = 4) {
  marker <- rep_len(marker, length(thresholds))
  lower <- rep_len(lower, length(thresholds))
  n_rows <- if (is_grid(values)) nrow(values) else length(values[[1]])
  rounded <- cpp_round_cuts(thresholds, values, marker, n_rows, lower, digits)
  format_scaled(rounded$cut, scales, marker, lower, rounded$digits, rounded$nearest)
}

# `nearest` is the first value that each cut calls, if that is known.
format_scaled <- function(cuts, scales, marker, lower, digits, nearest = cuts + NA) {
  text <- paste(replace(cuts, is.finite(cuts), 0))
  digits <- rep_len(digits, length(cuts))
  # Plain numbers go together.
  alike <- marker * (lengths(scales) > 0)[marker] * 100 + digits
  for (rows in split(which(is.finite(cuts)), alike[is.finite(cuts)])) {
    scale <- scales[[marker[rows[1]]]]
    sign <- ifelse(lower[rows], -1, 1)
    text[rows] <- switch(
      scale$kind %||% "number",
      ordered = ,
      ranked = ,
      logical = format_level_cuts(cuts[rows], scale, sign),
      date = ,
      time = mapply(
        format_time_cut,
        cuts[rows],
        nearest[rows],
        sign,
        MoreArgs = list(scale = scale)
      ),
      format_marker(cuts[rows], scale, digits[rows[1]])
    )
  }
  text
}

# The first level that each cut calls. One that calls none is infinite.
format_level_cuts <- function(cuts, scale, sign) {
  ends <- if (scale$kind == "logical") 0:1 else c(1, length(scale$levels))
  first <- sign * ceiling(sign * cuts)
  calls_none <- ifelse(sign > 0, first > ends[2], first < ends[1])
  format_marker(ifelse(calls_none, sign * Inf, pmin(pmax(first, ends[1]), ends[2])), scale)
}

# The first day, second or part of one that the cut calls, which must not lie past the `nearest`.
format_time_cut <- function(cut, nearest, sign, scale) {
  is_date <- scale$kind == "date"
  unit <- if (is_date) 86400 else 1
  steps <- c(86400, 1, 1e-3, 1e-6)
  firsts <- sign * ceiling(sign * cut * unit / steps) * steps
  is_past <- (sign * firsts > sign * nearest * unit) %in% TRUE
  k <- match(TRUE, !is_past & c(is_date, TRUE, TRUE, TRUE), nomatch = 4)
  # A fraction of a second is printed by cutting it off.
  time <- .POSIXct(firsts[k] + (k > 2) * steps[k] / 2, if (is_date) "UTC" else scale$zone)
  format(
    time,
    paste0("%Y-%m-%d", c("", " %H:%M:%S", " %H:%M:%OS3", " %H:%M:%OS6")[k]),
    usetz = !is_date
  )
}

describe_scale <- function(scale) {
  switch(
    scale$kind %||% "number",
    number = ,
    ranked = "a number",
    ordered = "an ordered factor",
    logical = "logical",
    paste("a", scale$kind)
  )
}

match_scale <- function(x, scale, name, where = " in `newdata`") {
  if (is.logical(x) && all(is.na(x))) {
    return(rep(NA_real_, length(x)))
  }
  if (identical(scale$kind, "ordered") && (is.factor(x) || is.character(x))) {
    unseen <- setdiff(filled_text(x), scale$levels)
    if (length(unseen) > 0) {
      fail(
        "marker",
        sprintf("%s has the new level %s%s.", quote_name(name), quote_text(unseen[1]), where),
        sprintf("The fit knows %s.", list_some(quote_text(scale$levels)))
      )
    }
    return(match(as.character(x), scale$levels))
  }
  if (!has_order(x)) {
    fail("marker", explain_unordered(x, name))
  }
  kinds <- c(describe_scale(scale), describe_scale(marker_scale(x)))
  if (kinds[1] != kinds[2]) {
    fail(
      "marker",
      sprintf(
        "%s is %s%s, but the fit's marker is %s.",
        quote_name(name),
        kinds[2],
        where,
        kinds[1]
      ),
      "Convert it, so that the threshold means the same."
    )
  }
  if (identical(scale$kind, "ranked")) {
    x <- bit64::as.integer64(x)
  }
  as.vector(encode_marker(x, scale))
}
