# Small pieces of text for messages and printouts.

# With control characters and invalid bytes escaped, and everything else as the user wrote it.
as_shown <- function(text) gsub("\\\\", "\\", encodeString(as.character(text)), fixed = TRUE)

quote_name <- function(name) paste0("`", as_shown(name), "`")

quote_text <- function(text) encodeString(text, quote = "\"")

format_count <- function(n) {
  formatC(as.double(n), format = "f", digits = 0, big.mark = ",", decimal.mark = ".")
}

count_of <- function(n, noun, plural = paste0(noun, "s")) {
  paste(format_count(n), ifelse(round(n) == 1, noun, plural))
}

list_some <- function(items, most = 8, last = "and") {
  n <- length(items)
  if (n > most) {
    items <- c(items[seq_len(most - 1)], paste(format_count(n - most + 1), "more"))
  }
  if (n < 2) {
    return(paste(items, collapse = ""))
  }
  paste(toString(utils::head(items, -1)), last, utils::tail(items, 1))
}

describe_object <- function(x) {
  if (is.null(x)) {
    return("NULL")
  }
  if (is.atomic(x) && !is.object(x) && length(x) %in% 1:3) {
    return(deparse1(as.vector(x), control = NULL))
  }
  sprintf("an object of class <%s> and length %s", class(x)[1], format_count(length(x)))
}

format_fixed <- function(x, digits = 3) {
  sub("^-(0[.,]?0*)$", "\\1", formatC(x, format = "f", digits = digits))
}

format_interval <- function(low, high, format = format_fixed) {
  ifelse(is.na(low), "NA", paste(trimws(format(low)), "to", trimws(format(high))))
}

interval_column <- function(rows, conf_level, format = format_fixed) {
  column <- list(format_interval(rows$conf.low, rows$conf.high, format))
  rlang::set_names(column, sprintf("%g%% CI", 100 * conf_level))
}

# A bound is rounded upwards, so that it stays true.
format_p <- function(p, is_bound = FALSE) {
  is_bound <- rep_len(is_bound %in% TRUE, length(p)) & p < 0.99
  unit <- 10^(floor(log10(p)) - 1)
  p <- ifelse(is_bound & p > 1e-300, ceiling(p / unit * (1 - 1e-12)) * unit, p)
  text <- ifelse(
    p < 9.95e-5,
    formatC(p, format = "e", digits = 1),
    ifelse(p >= 0.995, "1", formatC(signif(p, 2), format = "fg", digits = 2, flag = "#"))
  )
  text <- paste0(ifelse(is_bound, "<", ""), trimws(text))
  ifelse(is.na(p), "NA", ifelse(p < 1e-300, "<1e-300", text))
}

# As in "p = 0.012" or "p < 1.0e-09".
state_p <- function(p, is_bound = FALSE) {
  sub("= <", "< ", paste("p =", format_p(p, is_bound)), fixed = TRUE)
}

# Keeps both ends, which is where the names of gated populations differ. Names that would then read
# alike keep the place where they first differ.
shorten <- function(text, width) {
  text <- as_shown(text)
  n <- nchar(text)
  cut <- paste0(substr(text, 1, width %/% 3), "...", substring(text, n - width + width %/% 3 + 4))
  short <- ifelse(n > width, cut, text)
  are_alike <- function() short %in% short[!duplicated(text) & duplicated(short)]
  for (rows in split(which(are_alike()), short[are_alike()])) {
    ends <- strsplit(sort(text[rows], method = "radix")[c(1, length(rows))], "")
    first <- match(FALSE, ends[[1]] == ends[[2]][seq_along(ends[[1]])], length(ends[[1]]) + 1)
    from <- max(1, first - (width - 6) %/% 2)
    to <- from + width - 7
    short[rows] <- paste0(
      if (from > 1) "...",
      substr(text[rows], from, to),
      ifelse(n[rows] > to, "...", "")
    )
  }
  ifelse(are_alike(), text, short)
}

say <- function(...) {
  text <- paste(c(...), collapse = " ")
  if (in_markdown()) {
    return(writeLines(c(as_paragraph(text), "")))
  }
  writeLines(strwrap(text, width = min(getOption("width"), 90)))
}

say_more <- function(n, noun) if (n > 0) say("...", count_of(n, noun))

say_notes <- function(rows, n) {
  noted <- which(!is.na(rows$note))
  for (row in utils::head(noted, n)) {
    say("Note on", paste0(quote_name(rows$marker[row]), ":"), rows$note[row])
  }
  say_more(length(noted) - n, "more note")
}

# Named character columns, the first of them names. Names too long for the line go last, where
# running over leaves the numbers aligned.
say_table <- function(columns) {
  if (in_markdown()) {
    return(writeLines(markdown_table(columns)))
  }
  names <- c(names(columns)[1], columns[[1]])
  pad <- function(column, name) format(c(name, column), justify = "right")
  numbers <- do.call(paste, c(unname(Map(pad, columns[-1], names(columns)[-1])), sep = "  "))
  lines <- paste0("  ", format(names), "  ", numbers)
  if (nchar(lines[1]) > getOption("width")) {
    lines <- paste0("  ", numbers, "  ", names)
  }
  writeLines(lines)
}

# A page may be narrow. So empty columns go, and what all rows share is said once, below them.
say_short_table <- function(columns) {
  if (!in_markdown()) {
    return(say_table(columns))
  }
  columns <- columns[vapply(columns, function(x) any(nzchar(trimws(x))), NA)]
  is_shared <- vapply(columns, function(x) length(x) > 1 && all(x == x[1]), NA) %in% TRUE
  if (sum(!is_shared) < 2) {
    return(say_table(columns))
  }
  say_table(columns[!is_shared])
  if (any(is_shared)) {
    shared <- trimws(vapply(columns[is_shared], `[`, "", 1))
    facts <- paste0(names(shared), ifelse(grepl("^[<>]", shared), " ", " = "), shared)
    say(sprintf("In every row: %s.", paste(facts, collapse = "; ")))
  }
}
