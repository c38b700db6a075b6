# A column that holds no numbers: logical values, dates or text.

read_words <- function(part) {
  text <- part$text
  if (!is.null(part$values)) {
    text <- ifelse(is.na(part$values), text, sprintf("%.15g", part$values))
  }
  some <- cpp_with_word(text, missing_words)
  some <- some[is_one_of(text[some], missing_words)]
  if (length(some) > 0) {
    text[some] <- NA
  }
  first <- text[if (is.na(text[1])) which.min(is.na(text)) else 1]
  if (
    is_one_of(first, c("true", "false")) && all(is.na(text) | is_one_of(text, c("true", "false")))
  ) {
    return(is_one_of(text, "true") | ifelse(is.na(text), NA, FALSE))
  }
  if (grepl("^[0-9]{1,4}[-./ ]", first) || is_one_of(first, missing_numbers)) {
    read_dates(text) %||% text
  } else {
    text
  }
}

# NULL unless all are dates or times, in one spelling that leaves no doubt.
read_dates <- function(text) {
  text[is_one_of(text, missing_numbers)] <- NA
  distinct <- unique(text[!is.na(text)])
  plain <- distinct
  for (month in 1:12) {
    plain <- sub(
      sprintf("^([0-9]{1,2})[- ]%s[- ]", month.abb[month]),
      sprintf("\\1.%d.", month),
      plain,
      TRUE
    )
  }
  clock <- "(?:[ T]([0-9]{1,2}:[0-9]{2})(:[0-9]{2}(?:[.][0-9]+)?)?Z?)?$"
  spellings <- c(
    "\\1-\\2-\\3" = "^([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})",
    "\\3-\\2-\\1" = "^([0-9]{1,2})[-./]([0-9]{1,2})[-./]([0-9]{4})",
    "\\3-\\1-\\2" = "^([0-9]{1,2})[-/]([0-9]{1,2})[-/]([0-9]{4})"
  )
  read <- function(pattern, order) {
    if (!all(grepl(pattern, plain, perl = TRUE))) {
      return(NULL)
    }
    part <- function(which) sub(pattern, which, plain, perl = TRUE)
    time <- paste0(sub("^$", "0:00", part("\\4")), sub("^$", ":00", part("\\5")))
    as.POSIXct(paste(part(order), time), "UTC", format = "%Y-%m-%d %H:%M:%OS")
  }
  found <- unique(unname(Filter(
    function(times) length(times) > 0 && !anyNA(times),
    Map(read, paste0(spellings, clock), names(spellings))
  )))
  if (length(found) == 1) {
    times <- found[[1]][match(text, distinct)]
    if (all(as.double(found[[1]]) %% 86400 == 0)) as.Date(times) else times
  }
}
