#' Ready generators for power calculations
#'
#' In each, the negative class is standard normal, apart from its responders.
#'
#' @param shift How far the positive class, or a responder, lies above the rest, in standard
#'   deviations; a number.
#' @param ratio The positive class's standard deviation; a positive number.
#' @param share,background The shares of responders in the positive and in the negative class;
#'   numbers from 0 to 1.
#' @return A function of the two class sizes, for [rroc_power()].
#' @name rroc_generators
#' @family restricted ROC functions
#' @examples
#' generate <- rroc_gen_responders(share = 0.2, shift = 3, background = 0.02)
#' generate(n_pos = 5, n_neg = 5)
NULL

#' @rdname rroc_generators
#' @export
rroc_gen_shift <- function(shift) {
  check_number(shift)
  function(n_pos, n_neg) list(positive = stats::rnorm(n_pos, shift), negative = stats::rnorm(n_neg))
}

#' @rdname rroc_generators
#' @export
rroc_gen_spread <- function(ratio) {
  check_number(ratio, above = 0)
  function(n_pos, n_neg) {
    list(positive = stats::rnorm(n_pos, sd = ratio), negative = stats::rnorm(n_neg))
  }
}

#' @rdname rroc_generators
#' @export
rroc_gen_responders <- function(share, shift, background = 0) {
  check_rate(share)
  check_number(shift)
  check_rate(background)
  draw <- function(n, share) stats::rnorm(n, shift * (stats::runif(n) < share))
  function(n_pos, n_neg) list(positive = draw(n_pos, share), negative = draw(n_neg, background))
}

# A function of the class sizes. Other families add methods for their models.
as_generator <- function(x, ...) UseMethod("as_generator")

#' @export
as_generator.default <- function(x, ...) {
  fail_argument("generator", "a function of the two class sizes, a formula or a fit", x)
}

#' @export
as_generator.function <- function(x, ...) {
  check_no_dots(...)
  if (length(formals(args(x))) < 2) {
    fail(
      "argument",
      "`generator` must take two arguments: the sizes of the positive and the negative class."
    )
  }
  x
}

#' @export
as_generator.formula <- function(x, ..., data = NULL, positive = NULL, negative = NULL) {
  check_no_dots(...)
  as_generator(rroc_fit(x, data, positive = positive, negative = negative, n_perm = 0))
}

#' @export
as_generator.rroc_fit <- function(x, ...) {
  check_no_dots(...)
  cells <- cells_of(x)
  check_supported("pilot", cells)
  rows <- fit_rows(cells[[1]])
  classes <- split(fit_values(cells[[1]])[rows], cells[[1]]$samples$labels[rows])
  pilot_generator(classes$`TRUE`, classes$`FALSE`)
}

pilot_generator <- function(positive, negative) {
  force(positive)
  force(negative)
  draw <- function(values, n) values[sample.int(length(values), n, replace = TRUE)]
  structure(
    function(n_pos, n_neg) list(positive = draw(positive, n_pos), negative = draw(negative, n_neg)),
    pilot = length(positive) + length(negative)
  )
}
