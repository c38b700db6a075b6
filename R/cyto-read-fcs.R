#' Read and write FCS files
#'
#' `read_fcs()` reads list-mode files of FCS 2.0 to 3.1, Beckman Coulter's LMD among them.
#' `write_fcs()` writes FCS 3.1. It replaces a file of that name only once the new one is complete.
#'
#' @param path A file name; a string.
#' @param ... Must be empty.
#' @param dataset Which of a file's data sets to read; a whole number. The default is the first, but
#'   in an LMD file the second, which is linear and uncompensated. Its channels need not be in the
#'   order of the first's, so it does not get their labels.
#' @param scale `TRUE` undoes logarithmic amplification (`$PnE`) and gain (`$PnG`), and gives time
#'   in seconds. `FALSE` gives the values as stored. Compensation is left to [cyto_transform()].
#' @return `read_fcs()` gives a numeric matrix of class `cyto_events`, events by channels, with the
#'   attributes `keywords`, `markers` (each channel's label, or `NA`), `spillover` (a matrix, or
#'   `NULL`) and `dataset`. Subsetting keeps them, and `as.matrix()` drops them. `write_fcs()`
#'   returns `path`, invisibly.
#' @family flow cytometry
#' @export
#' @examples
#' path <- tempfile(fileext = ".fcs")
#' write_fcs(cbind(`FL1-A` = c(10, 250), `FL2-A` = c(3, 4)), path, markers = c("CD4", "CD8"))
#' read_fcs(path)
read_fcs <- function(path, ..., dataset = NULL, scale = TRUE) {
  check_no_dots(...)
  check_flag(scale)
  if (!file.exists(check_path(path)) || dir.exists(path) || file.access(path, 4) != 0) {
    fail("file", sprintf("There is no readable file %s.", quote_text(path)))
  }
  file <- list(
    path = path,
    size = file.size(path),
    connection = file(normalizePath(path), "rb", raw = TRUE)
  )
  on.exit(close(file$connection))
  sets <- read_data_sets(file, if (is.null(dataset)) Inf else check_count(dataset, 1, 1000))
  dataset <- choose_data_set(sets, dataset, file)
  keywords <- sets[[dataset]]$keywords
  channels <- read_channels(keywords, file)
  events <- read_events(sets[[dataset]], channels, file)
  scales <- if (scale) channel_scales(keywords, channels, file)
  for (j in which(!vapply(scales, is.null, NA))) {
    events[, j] <- scales[[j]](events[, j])
  }
  colnames(events) <- channels$name
  new_events(
    events,
    keywords = keywords,
    markers = rlang::set_names(channels$marker, channels$name),
    spillover = read_spillover(keywords, channels$name, file),
    dataset = as.integer(dataset),
    as_stored = !scale
  )
}

check_path <- function(path, name = deparse1(substitute(path))) {
  if (!rlang::is_string(path) || !nzchar(path)) {
    fail_argument(name, "one file name", path)
  }
  path
}

fail_fcs <- function(file, ...) {
  fail("fcs", sprintf("%s cannot be read: %s.", quote_text(file$path), sprintf(...)))
}

# No more is ever allocated than the file holds.
read_bytes <- function(file, first, n, what) {
  if (anyNA(c(first, n)) || first < 0 || n < 0) {
    fail_fcs(file, "the offsets of its %s are not valid", what)
  }
  if (first + n > file$size) {
    fail_fcs(
      file,
      "its %s would end at byte %s of %s, so it is truncated or damaged",
      what,
      format_count(first + n),
      format_count(file$size)
    )
  }
  seek(file$connection, first)
  readBin(file$connection, "raw", n)
}

# NA for anything else.
whole_number <- function(text) {
  as.double(replace(text, !grepl("^\\s*[0-9]{1,20}([.]0*)?\\s*$", text), NA))
}

read_data_sets <- function(file, most) {
  sets <- list(read_data_set(file, 0))
  while (length(sets) < most) {
    last <- sets[[length(sets)]]
    step <- whole_number(last$keywords["$NEXTDATA"])
    if (is.na(step) || step == 0) {
      break
    }
    if (length(sets) == 1000) {
      fail_fcs(file, "it has more than 1,000 data sets")
    }
    sets <- c(sets, list(read_data_set(file, last$start + step)))
  }
  sets
}

read_data_set <- function(file, start) {
  header <- read_bytes(file, start, if (start == 0) min(58, file$size) else 58, "next data set")
  header <- rawToChar(replace(header, header < 32 | header > 126, charToRaw("?")))
  if (!grepl("^FCS(2[.]0|3[.][01])", header) || nchar(header) < 58) {
    fail_fcs(
      file,
      "it has no whole header of FCS 2.0 to 3.1, but starts %s",
      quote_text(substr(header, 1, 6))
    )
  }
  offsets <- whole_number(sub("^ +$", "0", substring(header, 11 + 8 * 0:3, 18 + 8 * 0:3)))
  segment <- function(ends, what) {
    n <- ends[2] - ends[1] + 1
    if (isTRUE(n > 1e8 && start + ends[2] < file$size)) {
      fail_fcs(file, "its %s has more than 100 MB", what)
    }
    read_bytes(file, start + ends[1], n, what)
  }
  text <- segment(offsets[1:2], "TEXT")
  keywords <- read_keywords(text)
  ends <- whole_number(keywords[c("$BEGINSTEXT", "$ENDSTEXT")])
  if (isTRUE(all(ends > 0))) {
    # Some instruments keep a zip archive here.
    more <- segment(ends, "supplemental TEXT")
    keywords <- c(keywords, if (identical(more[1], text[1])) read_keywords(more))
  }
  list(
    start = start,
    version = substr(header, 4, 6),
    data = offsets[3:4],
    keywords = keywords[!duplicated(names(keywords))]
  )
}

read_keywords <- function(bytes) {
  fields <- trimws(iconv(cpp_fcs_text(bytes), "UTF-8", "UTF-8", sub = "byte"))
  is_key <- seq_along(fields) %% 2 == 1
  keywords <- rlang::set_names(fields[!is_key], toupper(fields[is_key]))
  keywords[nzchar(names(keywords))]
}

choose_data_set <- function(sets, dataset, file) {
  if (!is.null(dataset)) {
    if (dataset > length(sets)) {
      fail_fcs(file, "it has %s, so no number %s", count_of(length(sets), "data set"), dataset)
    }
    return(dataset)
  }
  is_lmd <- length(sets) > 1 && sets[[1]]$version == "2.0" && sets[[2]]$version != "2.0"
  if (length(sets) > 1) {
    tell(
      "dataset",
      sprintf(
        "Read data set %s of %s in %s%s.",
        1 + is_lmd,
        length(sets),
        quote_text(basename(file$path)),
        if (is_lmd) ": the linear, uncompensated one" else ""
      )
    )
  }
  1 + is_lmd
}

channel_keyword <- function(keywords, n, letter) {
  unname(keywords[sprintf("$P%d%s", seq_len(n), letter)])
}

read_channels <- function(keywords, file) {
  type <- toupper(keywords["$DATATYPE"])
  if (!type %in% c("I", "F", "D") || !toupper(keywords["$MODE"]) %in% c("L", NA)) {
    fail_fcs(file, "only list mode ($MODE L) in binary ($DATATYPE I, F or D) is read")
  }
  n <- whole_number(keywords["$PAR"])
  if (!isTRUE(n >= 1 && n <= length(keywords))) {
    fail_fcs(file, "$PAR is missing, or is not the number of its channels")
  }
  bits <- whole_number(channel_keyword(keywords, n, "B"))
  odd <- match(FALSE, bits %in% switch(type, I = 8 * 1:8, F = 32, D = 64))
  if (!is.na(odd)) {
    fail_fcs(
      file,
      "$P%dB is %s: missing, bit-packed, or wrong for $DATATYPE %s",
      odd,
      bits[odd],
      type
    )
  }
  range <- suppressWarnings(as.double(channel_keyword(keywords, n, "R")))
  if (type == "I" && !all(is.finite(range) & range >= 1)) {
    fail_fcs(file, "$P%dR is not a range", match(FALSE, is.finite(range) & range >= 1))
  }
  filled <- function(text) replace(text, !nzchar(text), NA)
  name <- filled(channel_keyword(keywords, n, "N"))
  list(
    type = unname(type),
    name = make.unique(ifelse(is.na(name), paste0("P", seq_len(n)), name)),
    marker = filled(channel_keyword(keywords, n, "S")),
    bytes = bits / 8,
    range = range
  )
}

read_events <- function(set, channels, file) {
  order <- gsub(" ", "", set$keywords["$BYTEORD"])
  if (!order %in% c("1,2,3,4", "1,2", "4,3,2,1", "2,1")) {
    fail_fcs(file, "its byte order ($BYTEORD) is neither little-endian nor big-endian")
  }
  in_text <- whole_number(set$keywords[c("$BEGINDATA", "$ENDDATA")])
  ends <- if (isTRUE(all(set$data > 0))) set$data else in_text
  if (isTRUE(in_text[1] > 0 && in_text[1] != ends[1])) {
    fail_fcs(file, "its header and its TEXT disagree on where the DATA begins")
  }
  per_event <- sum(channels$bytes)
  n_bytes <- ends[2] - ends[1] + 1
  has_total <- "$TOT" %in% names(set$keywords) || set$version != "2.0"
  n_events <- if (has_total) whole_number(set$keywords["$TOT"]) else n_bytes %/% per_event
  if (isTRUE(n_events == 0) && !isTRUE(n_bytes > max(1, per_event))) {
    return(matrix(0, 0, length(channels$name)))
  }
  # Some instruments put the end one byte too far.
  spare <- n_bytes - n_events * per_event
  if (!isTRUE(spare >= 0 && spare < max(2, per_event) && ends[1] >= 58)) {
    fail_fcs(
      file,
      "its DATA of %s bytes does not hold %s events ($TOT) of %s bytes",
      format_count(n_bytes),
      format_count(n_events),
      per_event
    )
  }
  bytes <- read_bytes(file, set$start + ends[1], n_events * per_event, "DATA")
  used_bits <- if (channels$type == "I") pmin(64, ceiling(log2(channels$range))) else integer()
  cpp_fcs_events(
    bytes,
    channels$bytes,
    used_bits,
    !startsWith(order, "1"),
    check_count(n_events, 0, .Machine$integer.max, "$TOT")
  )
}

is_time_channel <- function(names) tolower(names) == "time"

# For each channel, the function from stored to linear values, or NULL if they are the same.
channel_scales <- function(keywords, channels, file) {
  numbers <- function(text, default) {
    if (text %in% c(NA, "")) default else suppressWarnings(as.double(strsplit(text, ",")[[1]]))
  }
  scale_of <- function(j, amplifier, gain) {
    amplifier <- numbers(amplifier, c(0, 0))
    is_time <- is_time_channel(channels$name[j])
    factor <- if (is_time) numbers(keywords["$TIMESTEP"], 1) else 1 / numbers(gain, 1)
    if (
      length(amplifier) != 2 ||
        !all(is.finite(amplifier)) ||
        !isTRUE(is.finite(factor) & factor > 0)
    ) {
      fail_fcs(
        file,
        "the scale of channel %d ($PnE, $PnG or $TIMESTEP) is not valid; try `scale = FALSE`",
        j
      )
    }
    if (amplifier[1] > 0 && channels$type == "I") {
      function(x) (amplifier[2] + (amplifier[2] == 0)) * 10^(amplifier[1] * x / channels$range[j])
    } else if (factor != 1) {
      function(x) x * factor
    }
  }
  n <- length(channels$name)
  Map(scale_of, seq_len(n), channel_keyword(keywords, n, "E"), channel_keyword(keywords, n, "G"))
}

spillover_keywords <- c("$SPILLOVER", "SPILL", "$SPILL", "SPILLOVER")

read_spillover <- function(keywords, channels, file) {
  fields <- trimws(unlist(strsplit(
    utils::head(keywords[names(keywords) %in% spillover_keywords], 1),
    ","
  )))
  n <- whole_number(fields[1])
  if (length(fields) <= 1 || isTRUE(length(fields) == n + 1)) {
    return(NULL)
  }
  if (isTRUE(length(fields) == 1 + n + n^2)) {
    names <- fields[1 + seq_len(n)]
    names <- if (all(names %in% channels)) {
      names
    } else {
      channels[match(whole_number(names), seq_along(channels))]
    }
    values <- suppressWarnings(as.double(fields[-seq_len(n + 1)]))
    if (!anyNA(names) && all(is.finite(values))) {
      return(matrix(values, n, byrow = TRUE, dimnames = list(unname(names), unname(names))))
    }
  }
  caution(
    "spillover",
    sprintf("The spillover matrix of %s is not valid, and is left out.", quote_text(file$path))
  )
  NULL
}
