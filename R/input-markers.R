# Markers as the core takes them: plain numbers in the marker's own order.

# `values`: a plain matrix or a list of plain vectors. `scale`: what the numbers stand for, NULL for
# themselves. `problem`: why a marker cannot be analysed, else NA; its values are then missing.
new_markers <- function(columns, n_rows) {
  name <- column_names(columns)
  markers <- list(
    values = columns,
    name = name,
    scale = vector("list", length(name)),
    problem = rep(NA_character_, length(name))
  )
  if (is_grid(columns)) {
    return(markers)
  }
  all_missing <- rep(NA, n_rows)
  for (j in which(!vapply(columns, function(x) is_plain_number(x) && !is.logical(x), NA))) {
    if (has_order(columns[[j]])) {
      scale <- marker_scale(columns[[j]])
      markers$scale[j] <- list(scale)
      markers$values[[j]] <- encode_marker(columns[[j]], scale)
    } else {
      markers$problem[j] <- explain_unordered(columns[[j]], name[j])
      markers$values[[j]] <- all_missing
    }
  }
  if (!anyNA(markers$problem)) {
    fail("marker", markers$problem[1])
  }
  markers
}

marker_values <- function(markers, j) {
  if (is_view(markers$values)) {
    return(view_values(markers$values, j))
  }
  if (is.matrix(markers$values)) as.vector(markers$values[, j]) else as.vector(markers$values[[j]])
}

# For a result to keep. data.table sorts and changes the columns of a table in place.
own_copy <- function(values) if (is_grid(values)) values else rlang::duplicate(values)

is_plain_number <- function(x) !is.object(x) && (is.numeric(x) || is.logical(x))

has_order <- function(x) {
  if (is.factor(x)) {
    return(is.ordered(x))
  }
  length(dim(x)) < 2 && (typeof(x) %in% c("double", "integer", "logical") || inherits(x, "POSIXlt"))
}

number_pattern <- "^\\s*[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?\\s*$"

filled_text <- function(x) {
  text <- as.character(x)
  text[grepl("\\S", text, useBytes = TRUE)]
}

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
  } else if (grepl("^\\s*[<>]", odd[1], useBytes = TRUE)) {
    "Give such values one number beyond all measured ones (only order matters); then as.numeric()."
  } else if (is_mostly_numbers(x)) {
    "Replace such values with a number or NA, then use as.numeric(as.character(x))."
  } else {
    "If its values have an order, state it with ordered(x, levels = ...), or as.Date() for dates."
  }
  type <- if (is.factor(x)) "an unordered factor" else "text (character)"
  sprintf("%s is %s, with values such as %s. %s", name, type, quote_text(c(odd, text, "")[1]), cure)
}
