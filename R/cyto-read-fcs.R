#' Read and write FCS files
#'
#' `read_fcs()` reads list-mode files of FCS 2.0 to 3.2, Beckman Coulter's LMD among them.
#' `write_fcs()` writes FCS 3.1. It replaces a file of that name only once the new one is complete,
#' and keeps its permissions. Events that came from a file are marked as modified, and lose the
#' keywords that are no longer true.
#'
#' @param path A file name; a string.
#' @param ... Must be empty.
#' @param dataset Which of a file's data sets to read; a whole number. The default is the first, but
#'   in an LMD file the second, which is linear and uncompensated. Its channels need not be in the
#'   order of the first's, so it does not get their labels. It does get their compensation settings,
#'   as its spillover matrix.
#' @param scale `TRUE` undoes logarithmic amplification (`$PnE`) and gain (`$PnG`), and gives the
#'   channel `Time` in seconds if the file has a `$TIMESTEP`.
#'   `FALSE` gives the values as stored. Compensation is left to [cyto_transform()].
#' @param markers Labels for the channels, named by channel, as in ``c(`FL1-A` = "CD4")``. They take
#'   the place of the file's. For `write_fcs()`, each channel's label or `NA`.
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
read_fcs <- function(path, ..., dataset = NULL, scale = TRUE, markers = NULL) {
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
  # FCS 2.0 data have had their $DFCiTOj applied. An LMD file keeps those of its linear data there
  # too.
  settings <- if (sets[[dataset]]$version != "2.0") {
    c(keywords, if (dataset == 2 && is_lmd(sets)) sets[[1]]$keywords)
  }
  spillover <- read_spillover(keywords, channels$name, settings)
  if (!is.null(spillover$problem)) {
    caution("spillover", sprintf("%s: %s", quote_text(path), spillover$problem))
  }
  events <- new_events(
    events,
    keywords = keywords,
    markers = rlang::set_names(channels$marker, channels$name),
    spillover = spillover$matrix,
    spillover_problem = spillover$problem,
    dataset = as.integer(dataset),
    as_stored = !scale
  )
  with_labels(events, markers)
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
  if (!grepl("^FCS(2[.]0|3[.][012])", header) || nchar(header) < 58) {
    fail_fcs(
      file,
      "it has no whole header of FCS 2.0 to 3.2, but starts %s",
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
    text = offsets[1:2],
    data = offsets[3:4],
    keywords = keywords[!duplicated(names(keywords))]
  )
}

read_keywords <- function(bytes) {
  fields <- cpp_fcs_text(bytes)
  # The standard asks for UTF-8, and many instruments write Latin-1.
  fields <- trimws(enc2utf8(`Encoding<-`(
    fields,
    c(ifelse(validUTF8(fields), "UTF-8", "latin1"), "UTF-8")
  )))
  is_key <- seq_along(fields) %% 2 == 1
  keywords <- rlang::set_names(fields[!is_key], toupper(fields[is_key]))
  keywords[nzchar(names(keywords))]
}

is_lmd <- function(sets) {
  length(sets) > 1 && sets[[1]]$version == "2.0" && sets[[2]]$version != "2.0"
}

choose_data_set <- function(sets, dataset, file) {
  if (!is.null(dataset)) {
    if (dataset > length(sets)) {
      fail_fcs(file, "it has %s, so no number %s", count_of(length(sets), "data set"), dataset)
    }
    return(dataset)
  }
  if (length(sets) > 1) {
    tell(
      "dataset",
      sprintf(
        "Read data set %s of %s in %s%s.",
        1 + is_lmd(sets),
        length(sets),
        quote_text(basename(file$path)),
        if (is_lmd(sets)) ": the linear, uncompensated one" else ""
      )
    )
  }
  1 + is_lmd(sets)
}

channel_keyword <- function(keywords, n, letter) {
  unname(keywords[sprintf("$P%d%s", seq_len(n), letter)])
}

read_channels <- function(keywords, file) {
  n <- whole_number(keywords["$PAR"])
  if (!isTRUE(n >= 1 && n <= length(keywords))) {
    fail_fcs(file, "$PAR is missing, or is not the number of its channels")
  }
  type <- channel_keyword(keywords, n, "DATATYPE")
  type <- toupper(replace(type, is.na(type), keywords["$DATATYPE"]))
  if (!all(type %in% c("I", "F", "D")) || !toupper(keywords["$MODE"]) %in% c("L", NA)) {
    fail_fcs(file, "only list mode ($MODE L) in binary ($DATATYPE I, F or D) is read")
  }
  bits <- whole_number(channel_keyword(keywords, n, "B"))
  odd <- match(FALSE, paste0(type, bits) %in% c(paste0("I", 8 * 1:8), "F32", "D64"))
  if (!is.na(odd)) {
    fail_fcs(
      file,
      "$P%dB is %s: missing, bit-packed, or wrong for $DATATYPE %s",
      odd,
      bits[odd],
      type[odd]
    )
  }
  range <- suppressWarnings(as.double(channel_keyword(keywords, n, "R")))
  odd <- match(TRUE, type == "I" & !(is.finite(range) & range >= 1))
  if (!is.na(odd)) {
    fail_fcs(file, "$P%dR is not a range", odd)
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
  data <- find_data(set, sum(channels$bytes), file)
  if (data$n_events == 0) {
    return(matrix(0, 0, length(channels$name)))
  }
  bytes <- read_bytes(file, set$start + data$first, data$n_events * sum(channels$bytes), "DATA")
  used_bits <- ifelse(channels$type == "I", pmin(64, ceiling(log2(pmax(2, channels$range)))), 0)
  cpp_fcs_events(
    bytes,
    channels$bytes,
    used_bits,
    !startsWith(order, "1"),
    check_count(data$n_events, 0, .Machine$integer.max, "$TOT")
  )
}

# The header and the TEXT both give the DATA's offsets, and either can be wrong. A pair is borne out
# by its length, and then by how closely it fits between the TEXT and the end of the data set.
find_data <- function(set, per_event, file) {
  pairs <- rbind(set$data, whole_number(set$keywords[c("$BEGINDATA", "$ENDDATA")]))
  first <- pairs[, 1]
  n_bytes <- pairs[, 2] - first + 1
  has_total <- "$TOT" %in% names(set$keywords) || set$version != "2.0"
  n_events <- if (has_total) rep(whole_number(set$keywords["$TOT"]), 2) else n_bytes %/% per_event
  if (n_events[1] %in% 0 && !any(n_bytes > max(1, per_event), na.rm = TRUE)) {
    return(list(n_events = 0))
  }
  # Some instruments put the end one byte too far.
  spare <- n_bytes - n_events * per_event
  last <- first + n_events * per_event - 1
  fits <- which(
    spare >= 0 &
      spare < max(2, per_event) &
      first >= 58 &
      (first > set$text[2] - 1 | last < set$text[1])
  )
  if (length(fits) == 0) {
    fail_fcs(
      file,
      "its DATA of %s bytes does not hold %s events ($TOT) of %s bytes",
      format_count(n_bytes[1 + !isTRUE(first[1] > 0)]),
      format_count(n_events[1]),
      per_event
    )
  }
  end <- whole_number(set$keywords["$NEXTDATA"])
  to_end <- (if (isTRUE(end > 0)) end else file$size - set$start) - last - 1
  support <- ((first == set$text[2] + 1) + to_end %in% c(0, 8) - 3 * (to_end < 0))[fits]
  if (length(unique(first[fits[support == max(support)]])) > 1) {
    fail_fcs(
      file,
      "its header and its TEXT disagree on where the DATA begins, and either could be right"
    )
  }
  list(first = first[fits[which.max(support)]], n_events = n_events[fits[which.max(support)]])
}

# For each channel, the function from stored to linear values, or NULL if they are the same.
channel_scales <- function(keywords, channels, file) {
  numbers <- function(text, default) {
    if (text %in% c(NA, "")) default else suppressWarnings(as.double(strsplit(text, ",")[[1]]))
  }
  n <- length(channels$name)
  # A clock that is split over two channels does not give seconds in either.
  is_clock <- (tolower(channels$name) == "time" |
    tolower(channel_keyword(keywords, n, "TYPE")) %in% "time") &
    !any(grepl("^time.?[lm]sw$", channels$name, ignore.case = TRUE))
  scale_of <- function(j, amplifier, gain) {
    amplifier <- numbers(amplifier, c(0, 0))
    factor <- if (is_clock[j]) {
      numbers(keywords["$TIMESTEP"], 1)
    } else if (is_time_name(channels$name[j])) {
      1
    } else {
      1 / numbers(gain, 1)
    }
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
    if (amplifier[1] > 0 && channels$type[j] == "I") {
      function(x) (amplifier[2] + (amplifier[2] == 0)) * 10^(amplifier[1] * x / channels$range[j])
    } else if (factor != 1) {
      function(x) x * factor
    }
  }
  Map(scale_of, seq_len(n), channel_keyword(keywords, n, "E"), channel_keyword(keywords, n, "G"))
}
