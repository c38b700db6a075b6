# Results as saveRDS() stores them. Each carries the number of its format, and every function that
# is given a result passes it through read_saved() first.

saved_format <- 3L

new_saved <- function(fields, class = NULL) {
  structure(c(list(format = saved_format), fields), class = class)
}

# A result in today's format. A table keeps its fields in the attribute `analysis`.
read_saved <- function(x) {
  format <- saved_fields(x)[["format"]] %||% unmarked_format(x) %||% saved_format
  if (format > saved_format) {
    fail(
      "format",
      sprintf("This %s was saved by a newer version of rocrange.", class(x)[1]),
      "Update rocrange to open it."
    )
  }
  while (format < saved_format) {
    x <- migrations[[format]](x, read_saved)
    format <- format + 1L
    saved_fields(x)$format <- format
  }
  x
}

saved_fields <- function(x) {
  if (is.data.frame(x)) {
    attr(x, "analysis")
  } else if (is.list(x)) {
    x
  }
}

`saved_fields<-` <- function(x, value) {
  if (is.data.frame(x)) `attr<-`(x, "analysis", value) else value
}

# The k-th takes a result from format k to the next. It reads nested results with `read`.
migrations <- list(function(x, read) from_format_1(x, read), function(x, read) {
  from_format_2(x, read)
})
