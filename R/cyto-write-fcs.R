#' @rdname read_fcs
#' @param events A numeric matrix or data frame, events by channels, with column names and finite
#'   values.
#' @param spillover A square matrix with channels as its column names, or `NULL`.
#' @param keywords Further keywords; a named character vector. Those that describe the data's layout
#'   are written anew.
#' @param type `"float"`, which keeps 7 digits, or `"double"`.
#' @export
write_fcs <- function(
  events,
  path,
  ...,
  markers = attr(events, "markers"),
  spillover = attr(events, "spillover"),
  keywords = attr(events, "keywords"),
  type = "float"
) {
  check_given("events", "path")
  check_no_dots(...)
  if (!dir.exists(dirname(check_path(path))) || dir.exists(path)) {
    fail(
      "file",
      sprintf("Cannot write %s: it is a folder, or its folder does not exist.", quote_text(path))
    )
  }
  width <- c(float = 4, double = 8)[[check_choice(type, c("float", "double"))]]
  values <- as_events(events)
  # Without all its channels the events' own matrix is of no use, but must not be forgotten.
  problem <- if (missing(spillover)) attr(events, "spillover_problem")
  if (missing(spillover)) {
    spillover <- tryCatch(
      check_spillover(spillover, values),
      rocrange_error_spillover = function(e) {
        problem <<- "The events were written without some channels of their spillover matrix."
        NULL
      }
    )
  }
  layout <- layout_keywords(values, width, markers, spillover)
  carried <- c(carried_keywords(keywords, values), ROCRANGE_SPILLOVER = problem)
  text <- fcs_text(c(layout, carried), as.double(length(values)) * width)

  target <- follow_links(path)
  if (file.exists(target) && file.access(target, 2) != 0) {
    fail("file", sprintf("Cannot write %s: it is read-only.", quote_text(path)))
  }
  temporary <- tempfile(".fcs", dirname(target))
  on.exit(unlink(temporary))
  refuse <- function(condition) {
    fail("file", sprintf("Cannot write %s: %s", quote_text(path), conditionMessage(condition)))
  }
  # R only warns of a full disk or a failed rename.
  failure <- tryCatch(
    {
      file.create(temporary)
      if (file.exists(target)) {
        Sys.chmod(temporary, file.mode(target), use_umask = FALSE)
      }
      write_segments(temporary, text, values, width)
      file.rename(temporary, target)
    },
    warning = identity,
    error = identity
  )
  if (inherits(failure, "condition")) {
    refuse(failure)
  }
  invisible(path)
}

# Also a link to a file that is not there yet.
follow_links <- function(path) {
  path <- normalizePath(path, mustWork = FALSE)
  link <- Sys.readlink(path)
  if (link %in% c(NA, "")) {
    path
  } else if (startsWith(link, "/")) {
    link
  } else {
    file.path(dirname(path), link)
  }
}

write_segments <- function(path, text, events, width) {
  connection <- file(path, "wb")
  on.exit(close(connection))
  writeBin(text, connection)
  per_block <- ceiling(1e6 / ncol(events))
  for (first in seq(0, by = per_block, length.out = ceiling(nrow(events) / per_block))) {
    rows <- (first + 1):min(nrow(events), first + per_block)
    writeBin(
      as.double(t(events[rows, , drop = FALSE])),
      connection,
      size = width,
      endian = "little"
    )
  }
  writeBin(charToRaw("00000000"), connection)
}

layout_keywords <- function(events, width, markers, spillover) {
  names <- colnames(events)
  if (any(grepl(",", names, fixed = TRUE)) || any(names != trimws(names))) {
    fail("channel", "An FCS channel's name can have no comma, and no space at either end.")
  }
  ranges <- vapply(seq_along(names), function(j) range(events[, j], 0), c(0, 0))
  odd <- match(FALSE, colSums(is.finite(ranges) & (width == 8 | abs(ranges) < 3.4e38)) == 2)
  if (!is.na(odd)) {
    fail(
      "channel",
      sprintf(
        "%s has missing or infinite values, or ones too large to store.",
        quote_name(names[odd])
      )
    )
  }
  if (!is.null(markers) && (!is.atomic(markers) || length(markers) != length(names))) {
    fail_argument(
      "markers",
      sprintf("a label or NA for each of the %s", count_of(length(names), "channel")),
      markers
    )
  }
  if (rlang::is_named(markers) && setequal(names(markers), names)) {
    markers <- markers[names]
  }
  each <- function(letter, values) {
    rlang::set_names(
      rep_len(as.character(values), length(names)),
      sprintf("$P%d%s", seq_along(names), letter)
    )
  }
  spillover <- check_spillover(spillover, events)
  c(
    "$BYTEORD" = "1,2,3,4",
    "$DATATYPE" = if (width == 4) "F" else "D",
    "$MODE" = "L",
    rlang::rep_named(
      c("$NEXTDATA", "$BEGINANALYSIS", "$ENDANALYSIS", "$BEGINSTEXT", "$ENDSTEXT"),
      "0"
    ),
    "$PAR" = sprintf("%d", length(names)),
    "$TOT" = sprintf("%d", nrow(events)),
    each("N", names),
    each("S", markers %||% NA),
    each("B", 8 * width),
    each("E", "0,0"),
    each("R", sprintf("%.0f", floor(ranges[2, ] * (1 + 1e-6)) + 1)),
    "$SPILLOVER" = if (!is.null(spillover)) {
      paste(c(ncol(spillover), colnames(spillover), sprintf("%.17g", t(spillover))), collapse = ",")
    }
  )
}

# Keywords about the old file's layout, or about a scale that has been undone, would mislead.
carried_keywords <- function(keywords, events) {
  if (length(keywords) > 0 && (!is.atomic(keywords) || !rlang::is_named(keywords))) {
    fail_argument("keywords", "a named character vector", keywords)
  }
  keywords <- rlang::set_names(as.character(keywords), toupper(trimws(rlang::names2(keywords))))
  is_stale <- grepl(layout_pattern, names(keywords)) |
    names(keywords) %in% c(spillover_keywords, "ROCRANGE_SPILLOVER")
  if (!"$PAR" %in% names(keywords)) {
    return(keywords[!is_stale & !duplicated(names(keywords))])
  }
  n_channels <- min(length(keywords), whole_number(keywords["$PAR"]), na.rm = TRUE)
  old <- match(
    names_in_file(events),
    make.unique(paste(channel_keyword(keywords, n_channels, "N")))
  )
  is_changed <- is_edited(events) || is_transformed(events)
  is_stored <- isTRUE(attr(events, "as_stored")) && !is_changed
  if (is_stored) {
    check_linear(events)
  }
  outdated <- c(
    "FIL|ORIGINALITY|LAST_MODIFIE[DR]|PKN?[0-9]+|GATE|GATING|[GR][0-9]+[A-Z]+|UNSTAINEDCENTERS",
    if (!is_stored) "P[0-9]+G",
    if (is_changed) "P[0-9]+(D|CALIBRATION|DISPLAY)",
    if (is_edited(events) || !"time" %in% tolower(colnames(events))) "TIMESTEP",
    if (!isTRUE(whole_number(keywords["$TOT"]) == nrow(events))) "VOL",
    if (!sub(",.*", "", keywords["$TR"]) %in% colnames(events)) "TR"
  )
  is_stale <- is_stale |
    grepl(sprintf("^[$]?(GUID|%s)$", paste(outdated, collapse = "|")), names(keywords))
  if (!is_stored) {
    keywords[names(keywords) == "$TIMESTEP"] <- "1"
  }
  keywords <- renumber_keywords(keywords[!is_stale], old)
  c("$ORIGINALITY" = "DataModified", keywords[!duplicated(names(keywords))])
}

layout_pattern <- paste0(
  "^[$]((BEGIN|END)(DATA|ANALYSIS|STEXT)|BYTEORD|DATATYPE|MODE|NEXTDATA|PAR|TOT|COMP|DFC.*",
  "|P[0-9]+([NSBER]|DATATYPE))$"
)

# A channel's keywords follow it to its new place. `old` has each channel's number in the old file.
renumber_keywords <- function(keywords, old) {
  pattern <- "^([$@#]?P)([0-9]+)(.+)$"
  is_of_channel <- grepl(pattern, names(keywords))
  part <- function(k) sub(pattern, k, names(keywords)[is_of_channel])
  new <- match(as.double(part("\\2")), old)
  moved <- rlang::set_names(keywords[is_of_channel], paste0(part("\\1"), new, part("\\3")))
  c(keywords[!is_of_channel], moved[!is.na(new)])
}

# The header and the TEXT segment, as bytes.
fcs_text <- function(keywords, n_data_bytes) {
  keywords <- keywords[!is_blank(keywords)]
  fields <- enc2utf8(c(rbind(names(keywords), keywords)))
  # A delimiter that no field has needs no escapes, which not every reader gets right.
  delimiter <- Find(
    function(mark) !any(grepl(mark, fields, fixed = TRUE, useBytes = TRUE)),
    c("|", "/", "\\", "\f", "\036")
  )
  if (is.null(delimiter)) {
    fail("argument", "`keywords` holds every character that could delimit them.")
  }
  text_with <- function(data) {
    offsets <- c("$BEGINDATA", sprintf("%015.0f", data[1]), "$ENDDATA", sprintf("%015.0f", data[2]))
    charToRaw(paste(c("", offsets, fields, ""), collapse = delimiter))
  }
  start <- 58 + length(text_with(c(0, 0)))
  if (start > 99999999) {
    fail_limit("An FCS file", 99999999, start, "bytes of keywords")
  }
  data <- if (n_data_bytes > 0) start + c(0, n_data_bytes - 1) else c(0, 0)
  in_header <- c(58, start - 1, if (data[2] > 99999999) c(0, 0) else data, 0, 0)
  c(charToRaw(paste(c("FCS3.1    ", sprintf("%8.0f", in_header)), collapse = "")), text_with(data))
}
