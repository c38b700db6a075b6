# Events: a numeric matrix, with or without what an FCS file says about it.

new_events <- function(events, ...) {
  structure(events, ..., class = c("cyto_events", "matrix", "array"))
}

as_events <- function(events) {
  if (is.data.frame(events)) {
    odd <- match(FALSE, vapply(events, function(x) is.numeric(x) && !is.object(x), NA))
    if (!is.na(odd)) {
      fail("channel", explain_unordered(events[[odd]], names(events)[odd]))
    }
    events <- as.matrix(events)
  }
  if (
    !is.matrix(events) ||
      !is.numeric(events) ||
      !rlang::is_named(rlang::set_names(seq_len(ncol(events)), colnames(events)))
  ) {
    fail_argument("events", "a numeric matrix with a named column for each channel", events)
  }
  check_one_each(colnames(events), rlang::set_names(colnames(events)))
  events
}

# Column numbers, by the channel's name or else by its marker's label.
find_channels <- function(names, events) {
  labels <- attr(events, "markers")
  found <- match(names, colnames(events))
  shared <- intersect(names[is.na(found)], labels[duplicated(labels)])
  if (length(shared) > 0) {
    fail(
      "channel",
      sprintf("Several channels are labelled %s.", quote_name(shared[1])),
      "Use the channel's name."
    )
  }
  found[is.na(found)] <- match(names[is.na(found)], labels)
  if (anyNA(found)) {
    fail_no_column(
      names[is.na(found)][1],
      unique(c(colnames(events), labels[!is.na(labels)])),
      " in the events"
    )
  }
  found
}

channel_labels <- function(events) {
  labels <- attr(events, "markers") %||% rep(NA, ncol(events))
  make.unique(as.character(ifelse(is.na(labels), colnames(events), labels)))
}

check_spillover <- function(spillover, events) {
  if (is.null(spillover)) {
    return(NULL)
  }
  matrix <- if (is.data.frame(spillover)) as.matrix(spillover) else spillover
  if (
    !is.numeric(matrix) ||
      is.null(colnames(matrix)) ||
      nrow(matrix) != ncol(matrix) ||
      !all(is.finite(matrix))
  ) {
    fail_argument(
      "spillover",
      "a square numeric matrix with channels as its column names",
      spillover
    )
  }
  if (setequal(rownames(matrix), colnames(matrix))) {
    matrix <- matrix[colnames(matrix), , drop = FALSE]
  }
  absent <- setdiff(colnames(matrix), c(colnames(events), attr(events, "markers")))
  if (length(absent) > 0) {
    fail(
      "spillover",
      sprintf(
        "The spillover matrix needs %s, which the events lack.",
        list_some(quote_name(absent))
      ),
      "Compensate before you drop channels, or give `spillover = NULL`."
    )
  }
  colnames(matrix) <- colnames(events)[find_channels(colnames(matrix), events)]
  matrix
}

#' @export
`[.cyto_events` <- function(x, i, j, ..., drop = TRUE) {
  taken <- NextMethod()
  if (!is.matrix(taken)) {
    return(taken)
  }
  kept <- attributes(x)
  columns <- match(colnames(taken), colnames(x))
  kept$markers <- kept$markers[columns]
  if (!is.null(kept$transform)) {
    kept$transform$channels <- kept$transform$channels[columns, ]
  }
  attributes(taken) <- c(attributes(taken), kept[!names(kept) %in% c("dim", "dimnames")])
  taken
}

#' @export
as.matrix.cyto_events <- function(x, ...) {
  attributes(x) <- list(dim = dim(x), dimnames = dimnames(x))
  x
}

#' @importFrom tibble as_tibble
#' @export
as_tibble.cyto_events <- function(x, ...) tibble::as_tibble(as.matrix(x), ...)

#' @export
print.cyto_events <- function(x, ..., n = 6) {
  labels <- attr(x, "markers")
  is_labelled <- !is.na(labels) & labels != colnames(x)
  say(
    count_of(nrow(x), "event"),
    "in",
    paste0(count_of(ncol(x), "channel"), if (!is.null(attr(x, "transform"))) ", transformed", "."),
    if (!is.null(attr(x, "spillover"))) "A spillover matrix is attached, not applied.",
    if (any(is_labelled)) {
      sprintf(
        "Labels: %s.",
        list_some(as_shown(paste(colnames(x), "=", labels))[is_labelled], most = 40)
      )
    }
  )
  print(as.matrix(x[seq_len(min(n, nrow(x))), , drop = FALSE]), ...)
  say_more(nrow(x) - n, "more event")
  invisible(x)
}
