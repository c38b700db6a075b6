# A marker's axis, which is logarithmic where a linear one would hide most samples.

# NULL for a linear axis. Otherwise one that is linear only near 0, so that zeros keep a place.
skewed_axis <- function(values, scale) {
  values <- values[is.finite(values)]
  positive <- values[values > 0]
  if (!is.null(scale) || length(positive) < 2 || any(values < 0)) {
    return(NULL)
  }
  if (max(positive) <= 10 * stats::median(positive)) {
    return(NULL)
  }
  low <- stats::quantile(positive, 0.02, names = FALSE)
  has_zeros <- length(positive) < length(values)
  powers <- ceiling(log10(low)):floor(log10(max(positive)))
  powers <- powers[seq(length(powers), 1, by = -ceiling(length(powers) / 3))]
  list(
    transform = scales::pseudo_log_trans(low / 10, 10),
    breaks = c(if (has_zeros) 0, 10^rev(powers), if (length(powers) == 1) 3 * 10^(powers - 1:0))
  )
}

# `axis` is scale_x_continuous or scale_y_continuous.
marker_axis <- function(axis, name, scale, values = NULL) {
  name <- shorten(name, if (identical(axis, ggplot2::scale_y_continuous)) 20 else 40)
  levels <- scale_levels(scale)
  if (!is.null(levels)) {
    return(axis(name, breaks = unname(levels), labels = shorten(names(levels), 16)))
  }
  skewed <- skewed_axis(values, scale)
  if (!is.null(skewed)) {
    # ggplot2 3.5 renamed this argument.
    names(skewed)[1] <- intersect(c("transform", "trans"), names(formals(axis)))[1]
    return(rlang::exec(axis, name, !!!skewed, labels = function(x) format_marker(x, NULL)))
  }
  if (is.null(scale)) {
    return(axis(name))
  }
  axis(name, n.breaks = 4, labels = function(values) format_marker(values, scale))
}
