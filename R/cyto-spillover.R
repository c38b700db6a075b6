# Spillover matrices as files and people hold them, and compensation.

spillover_keywords <- c("$SPILLOVER", "SPILL", "$SPILL", "SPILLOVER")

is_identity <- function(matrix) all(matrix == diag(nrow(matrix)))

# A data set's `matrix`; or the `problem` that stands in the way of compensating it; or neither.
# `settings` are the keywords that hold its $DFCiTOj, unless the instrument has applied those.
read_spillover <- function(keywords, channels, settings) {
  given <- keywords[names(keywords) %in% spillover_keywords]
  found <- Filter(Negate(is.null), lapply(given, parse_spillover, channels))
  valid <- Filter(is.matrix, found)
  telling <- lapply(Filter(Negate(is_identity), valid), function(matrix) {
    matrix[order(colnames(matrix)), order(colnames(matrix))]
  })
  if (
    !all(vapply(
      telling,
      function(matrix) isTRUE(all.equal(matrix, telling[[1]], tolerance = 1e-4)),
      NA
    ))
  ) {
    return(list(
      problem = sprintf("The file's spillover matrices %s disagree.", list_some(names(telling)))
    ))
  }
  if (length(telling) > 0) {
    return(list(matrix = valid[[names(telling)[1]]]))
  }
  if (length(found) > length(valid)) {
    return(list(problem = "The file's spillover matrix is not valid."))
  }
  other <- other_spillover(keywords, channels, settings)
  if (length(other) > 0) other else list(matrix = valid[1][[1]])
}

# NULL if there are no numbers, and NA if they make no matrix of these channels.
parse_spillover <- function(text, channels) {
  fields <- trimws(strsplit(text, ",")[[1]])
  n <- whole_number(fields[1])
  if (length(fields) <= 1 || isTRUE(length(fields) == n + 1)) {
    return(NULL)
  }
  if (!isTRUE(length(fields) == 1 + n + n^2)) {
    return(NA)
  }
  names <- fields[1 + seq_len(n)]
  if (!all(names %in% channels)) {
    names <- channels[match(whole_number(names), seq_along(channels))]
  }
  values <- suppressWarnings(as.double(fields[-seq_len(n + 1)]))
  if (anyNA(names) || !all(is.finite(values))) {
    NA
  } else {
    matrix(values, n, byrow = TRUE, dimnames = list(unname(names), unname(names)))
  }
}

other_spillover <- function(keywords, channels, settings) {
  if ("ROCRANGE_SPILLOVER" %in% names(keywords)) {
    return(list(problem = unname(keywords["ROCRANGE_SPILLOVER"])))
  }
  percents <- suppressWarnings(as.double(settings[grepl(
    "^[$]DFC[0-9]+TO[0-9]+$",
    names(settings)
  )]))
  if (!all(percents %in% 0)) {
    return(spillover_of_percents(
      percents,
      grep("^[$]DFC[0-9]+TO[0-9]+$", names(settings), value = TRUE),
      channels
    ))
  }
  numbers <- suppressWarnings(as.double(strsplit(keywords["$COMP"], ",")[[1]]))
  if ("$COMP" %in% names(keywords) && !all(numbers[-1] %in% c(0, 1, 100))) {
    list(
      problem = paste(
        paste(
          "The file has only a $COMP matrix. That names no channels,",
          "and instruments differ in whether it"
        ),
        "is the spillover or its inverse, and in whether it has been applied."
      )
    )
  }
}

# $DFCiTOj is the percentage of detector FLi that is seen in FLj. Area spills into area, and height
# into height.
spillover_of_percents <- function(percents, names, channels) {
  pattern <- "^FL ?([0-9]+)(.*)$"
  channels <- grep(pattern, channels, value = TRUE, ignore.case = TRUE)
  detector <- as.integer(sub(pattern, "\\1", channels, ignore.case = TRUE))
  kind <- sub(pattern, "\\2", channels, ignore.case = TRUE)
  from <- as.integer(sub("^[$]DFC([0-9]+).*", "\\1", names))
  to <- as.integer(sub(".*TO", "", names))
  if (
    !all(is.finite(percents)) ||
      length(channels) == 0 ||
      !all(from[percents != 0 & to %in% detector] %in% detector)
  ) {
    return(list(problem = "The file's $DFCiTOj percentages cannot be matched to its channels."))
  }
  spill <- percents[match(outer(detector, detector, paste), paste(from, to))] / 100
  matrix <- replace(spill, is.na(spill), 0) * outer(kind, kind, `==`)
  diag(matrix) <- 1
  list(matrix = `dimnames<-`(matrix, list(channels, channels)))
}

# The events' own matrix, or NULL.
own_spillover <- function(events) {
  problem <- attr(events, "spillover_problem")
  if (!is.null(problem)) {
    fail("spillover", problem, "Give the right matrix to cyto_transform() as `spillover`.")
  }
  attr(events, "spillover")
}

# Column numbers, or NA. Names count as they are, then as read.csv() or an export may have changed
# them.
match_spillover <- function(names, events, is_own) {
  simplify <- function(text) {
    gsub(
      "[^[:alnum:]]",
      "",
      tolower(gsub("^(Comp.|X(?=[0-9]))|(\\s*::|[.]{4}).*$", "", text, perl = TRUE))
    )
  }
  known <- list(colnames(events), names_in_file(events), attr(events, "markers"))[c(
    if (is_own) 2,
    1:3
  )]
  found <- rep(NA_integer_, length(names))
  for (spell in list(identity, simplify)) {
    for (candidates in lapply(known, function(text) spell(as.character(text)))) {
      candidates[candidates %in% c("", candidates[duplicated(candidates)])] <- NA
      found[is.na(found)] <- match(spell(names[is.na(found)]), candidates, incomparables = NA)
    }
  }
  found
}

as_square_matrix <- function(spillover) {
  matrix <- spillover
  if (is.data.frame(matrix)) {
    has_names <- ncol(matrix) == nrow(matrix) + 1
    matrix <- as.matrix(spillover[seq_along(spillover) > has_names])
    if (has_names) {
      rownames(matrix) <- as.character(spillover[[1]])
    }
  }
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
  matrix
}

# As shares, with the events' names for both rows and columns.
check_spillover <- function(spillover, events) {
  if (is.null(spillover)) {
    return(NULL)
  }
  matrix <- as_square_matrix(spillover)
  is_own <- identical(spillover, attr(events, "spillover"))
  columns <- match_spillover(colnames(matrix), events, is_own)
  rows <- match(match_spillover(rownames(matrix), events, is_own), columns, incomparables = NA)
  rows[is.na(rows)] <- match(make.names(rownames(matrix)), make.names(colnames(matrix)))[is.na(
    rows
  )]
  if (setequal(rows, seq_along(columns))) {
    matrix <- matrix[order(rows), , drop = FALSE]
  }
  matrix <- as_spillover_shares(matrix)
  # A channel that is gone matters only if its dye spills into the others.
  is_gone <- is.na(columns)
  is_needed <- is_gone & (!is_own | rowSums(matrix[, !is_gone, drop = FALSE] != 0) > 0)
  if (any(is_needed) || anyDuplicated(columns[!is_gone]) > 0) {
    fail(
      "spillover",
      if (any(is_needed)) {
        sprintf(
          "The spillover matrix needs %s, which the events lack.",
          list_some(quote_name(colnames(matrix)[is_needed]))
        )
      } else {
        "The spillover matrix names one channel twice."
      },
      sprintf(
        "Compensate before you drop channels, and name them as the events do: %s.",
        list_some(quote_name(colnames(events)))
      )
    )
  }
  names <- colnames(events)[columns[!is_gone]]
  if (!all(is_gone)) `dimnames<-`(matrix[!is_gone, !is_gone, drop = FALSE], list(names, names))
}

as_spillover_shares <- function(matrix) {
  unit <- Find(function(unit) all(abs(diag(matrix) / unit - 1) < 1e-3), c(1, 100))
  if (is.null(unit)) {
    fail(
      "spillover",
      sprintf(
        "A spillover matrix has 1 or 100 all along its diagonal, but this has %s.",
        list_some(unique(signif(diag(matrix), 3)), 4)
      ),
      paste(
        "Name its rows or put them in the columns' order. If it is the",
        "inverse, the compensation matrix, give solve() of it."
      )
    )
  }
  if (max(matrix) / unit > 10) {
    fail(
      "spillover",
      sprintf(
        "The spillover matrix has %g on its diagonal but %g beside it: are its units mixed?",
        unit,
        max(matrix)
      ),
      "Give all of it as shares, or all as percentages."
    )
  }
  matrix / unit
}

# A plain matrix. `spillover` comes from check_spillover().
apply_spillover <- function(events, spillover) {
  values <- as.matrix(events)
  if (!is.null(spillover)) {
    inverse <- tryCatch(solve(spillover), error = function(e) {
      fail("spillover", "The spillover matrix is singular.")
    })
    values[, colnames(spillover)] <- values[, colnames(spillover), drop = FALSE] %*% inverse
  }
  values
}

needs_compensation <- function(events) {
  !is.null(attr(events, "spillover_problem")) ||
    !is_identity(attr(events, "spillover") %||% diag(1))
}

fail_uncompensated <- function(what) {
  fail(
    "spillover",
    sprintf("The file has a spillover matrix, but %s, and it is too late to apply it.", what),
    paste(
      "Use cyto_transform(), which compensates first. If you have",
      "compensated them yourself, set `compensate = FALSE`."
    )
  )
}

# With their own matrix applied, if they have one.
compensated <- function(events) {
  if (!needs_compensation(events)) {
    return(events)
  }
  if (is_edited(events)) {
    fail_uncompensated("the events have been changed by arithmetic")
  }
  values <- apply_spillover(events, check_spillover(own_spillover(events), events))
  new_events(values, keywords = attr(events, "keywords"), markers = attr(events, "markers"))
}
