# A sample's column of components: integers that carry the design wherever the column goes.

new_components <- function(codes, sampling) {
  structure(as.integer(codes), sampling = sampling, class = c("tds_component", "integer"))
}

#' @export
`[.tds_component` <- function(x, ...) new_components(as.integer(x)[...], attr(x, "sampling"))

#' @export
print.tds_component <- function(x, ...) {
  print(as.integer(x), ...)
  invisible(x)
}

# What is computed from the components is no column of them.
#' @export
Ops.tds_component <- function(e1, e2) c(unclass(NextMethod()))

# nolint start: object_name_linter, object_length_linter.
#' @exportS3Method vctrs::vec_ptype_abbr
vec_ptype_abbr.tds_component <- function(x, ...) "int"

#' @method vec_ptype2 tds_component.tds_component
#' @export
vec_ptype2.tds_component.tds_component <- function(x, y, ...) x[0]

#' @method vec_cast tds_component.tds_component
#' @export
vec_cast.tds_component.tds_component <- function(x, to, ...) new_components(x, attr(to, "sampling"))

#' @method vec_ptype2 tds_component.integer
#' @export
vec_ptype2.tds_component.integer <- function(x, y, ...) integer()

#' @method vec_ptype2 integer.tds_component
#' @export
vec_ptype2.integer.tds_component <- function(x, y, ...) integer()

#' @method vec_ptype2 tds_component.double
#' @export
vec_ptype2.tds_component.double <- function(x, y, ...) double()

#' @method vec_ptype2 double.tds_component
#' @export
vec_ptype2.double.tds_component <- function(x, y, ...) double()

#' @method vec_cast integer.tds_component
#' @export
vec_cast.integer.tds_component <- function(x, to, ...) as.integer(x)

#' @method vec_cast double.tds_component
#' @export
vec_cast.double.tds_component <- function(x, to, ...) as.double(x)
# nolint end
