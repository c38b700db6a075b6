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
      " in the events",
      "To give a channel that label, name it in `markers`."
    )
  }
  found
}


# The events with the labels of `markers`, which is named by channel.
with_labels <- function(events, markers) {
  if (is.null(markers)) {
    return(events)
  }
  if (!is.character(markers) || !rlang::is_named(markers) || anyDuplicated(names(markers)) > 0) {
    fail_argument("markers", "labels named by channel, as in c(`FL1-A` = \"CD4\")", markers)
  }
  events <- as_events(events)
  if (all(markers %in% colnames(events)) && !any(names(markers) %in% colnames(events))) {
    fail(
      "argument",
      "`markers` has the channels as its values, but they must be its names.",
      sprintf("Write c(%s = %s).", quote_name(markers[[1]]), quote_text(names(markers)[1]))
    )
  }
  labels <- attr(events, "markers") %||% rlang::rep_named(colnames(events), NA_character_)
  labels[find_channels(names(markers), events)] <- markers
  new_events(events, markers = labels)
}

# The channels' names in the file, whatever they have been renamed to since.
names_in_file <- function(events) names(attr(events, "markers")) %||% colnames(events)

# Clocks and counters, under the names that instruments give them.
is_time_name <- function(names) {
  grepl(
    paste0(
      "(^|[^[:alpha:]])time($|[^[:alpha:]])|^time(stamp|r)|",
      "^hdr.?(t|ce|se|v)$|^event.?(count|number|#)"
    ),
    names,
    ignore.case = TRUE
  )
}

# What the file's $PnTYPE says that each channel measures, in lower case, or NA.
channel_types <- function(events) {
  keywords <- attr(events, "keywords") %||% character()
  keys <- grep("^[$]P[0-9]+TYPE$", names(keywords), value = TRUE)
  named <- keywords[sub("TYPE$", "N", keys)]
  tolower(as_shown(trimws(keywords[keys])))[match(names_in_file(events), named)]
}

time_channels <- function(events) {
  is_time_name(colnames(events)) |
    is_time_name(names_in_file(events)) |
    channel_types(events) %in% "time"
}

# All but time, scatter and the like. The file's word counts before the channel's name.
dye_channels <- function(events) {
  is_scatter <- function(names) grepl("^[FS]SC?($|[^[:alpha:]])", names, ignore.case = TRUE)
  types <- channel_types(events)
  grepl("fluorescence|mass", types) |
    !(grepl("scatter|volume|index|classification", types) |
      is_scatter(colnames(events)) |
      is_scatter(names_in_file(events)) |
      time_channels(events))
}

# After arithmetic, what the file said of its values' scale no longer holds.
as_edited <- function(x) if (inherits(x, "cyto_events")) `attr<-`(x, "is_edited", TRUE) else x

is_edited <- function(events) isTRUE(attr(events, "is_edited"))

#' @export
Ops.cyto_events <- function(e1, e2) as_edited(NextMethod())

#' @export
Math.cyto_events <- function(x, ...) as_edited(NextMethod())

#' @export
`[<-.cyto_events` <- function(x, ..., value) as_edited(NextMethod())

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
    attr(x, "spillover_problem"),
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

# NA for anything else.
whole_number <- function(text) {
  as.double(replace(text, !grepl("^\\s*[0-9]{1,20}([.]0*)?\\s*$", text), NA))
}

is_transformed <- function(events) "ROCRANGE_SCALE" %in% names(attr(events, "keywords"))

# Events as stored can be on a logarithmic amplifier's scale.
check_linear <- function(events) {
  keywords <- attr(events, "keywords")
  amplifiers <- keywords[grepl("^[$]P[0-9]+E$", names(keywords))]
  is_log <- suppressWarnings(as.double(sub(",.*", "", amplifiers))) > 0
  logarithmic <- keywords[sub("E$", "N", names(amplifiers)[which(is_log)])]
  if (
    isTRUE(attr(events, "as_stored")) &&
      !is_edited(events) &&
      any(names_in_file(events) %in% logarithmic)
  ) {
    fail(
      "channel",
      "These events are logarithmic as stored, and linear values are needed.",
      "Read them with `scale = TRUE`."
    )
  }
}

# A named list of files, matrices or labels.
list_samples <- function(samples) {
  if (is.character(samples) && is.null(dim(samples))) {
    samples <- as.list(samples)
  } else if (!is.list(samples) || is.data.frame(samples)) {
    samples <- list(samples)
  }
  if (length(samples) == 0) {
    fail("data", "There are no samples.")
  }
  is_file <- vapply(samples, rlang::is_string, NA)
  names <- as.character(seq_along(samples))
  files <- as.character(unlist(samples[is_file]))
  names[is_file] <- if (anyDuplicated(basename(files)) > 0) files else basename(files)
  rlang::set_names(samples, ifelse(nzchar(rlang::names2(samples)), rlang::names2(samples), names))
}
