# Which columns have an order, and so can be markers; and what to say of those that have none.

has_order <- function(x) {
  if (is.factor(x)) {
    return(is.ordered(x))
  }
  length(dim(x)) < 2 && (typeof(x) %in% c("double", "integer", "logical") || inherits(x, "POSIXlt"))
}

number_pattern <- "^\\s*[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?\\s*$"

is_mostly_numbers <- function(x) {
  (is.character(x) || is.factor(x)) &&
    isTRUE(mean(grepl("^[-+<>= ]*[0-9][0-9.,eE% +-]*$", filled_text(x), useBytes = TRUE)) >= 0.5)
}

explain_unordered <- function(x, name) {
  if (is_failed_term(x)) {
    return(x$cause)
  }
  name <- quote_name(name)
  if (!is.character(x) && !is.factor(x)) {
    return(sprintf("%s is of class <%s>, which has no order. Give numbers.", name, class(x)[1]))
  }
  text <- filled_text(x)
  odd <- text[!grepl(number_pattern, text, useBytes = TRUE)]
  cure <- if (length(odd) == 0) {
    "Convert it by value with as.numeric(as.character(x))."
  } else if (grepl("^\\s*[-+]?[0-9.]*,[0-9]", odd[1], useBytes = TRUE)) {
    "If the comma is a decimal mark, read the file with dec = \",\"; else remove it."
  } else if (grepl("^\\s*[0-9]+[-/.][0-9]+[-/.][0-9]+", odd[1], useBytes = TRUE)) {
    "If these are dates, convert them with as.Date() and their `format`."
  } else if (grepl("^\\s*[<>]", odd[1], useBytes = TRUE)) {
    "read_study() makes such values a tie beyond all the measured ones."
  } else if (is_mostly_numbers(x)) {
    paste(
      "If that means below the detection limit, give it to read_study() as `below`.",
      "Else replace it with a number or NA, then use as.numeric(as.character(x))."
    )
  } else {
    "If its values have an order, state it with ordered(x, levels = ...), or as.Date() for dates."
  }
  type <- if (is.factor(x)) "an unordered factor" else "text (character)"
  sprintf("%s is %s, with values such as %s. %s", name, type, quote_text(c(odd, text, "")[1]), cure)
}
