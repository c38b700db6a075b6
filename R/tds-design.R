#' A test-result-dependent design
#'
#' Cutpoints divide the marker into regions, each closed above. The study verifies a simple random
#' sample (component 0), and a fixed number of further people from each region (components 1 to K).
#'
#' Given only `n`, half the sample is random, and the rest comes in equal parts from the lowest 7%
#' of the marker, the highest 7%, and all between. For a normal marker that is the advice of Wang,
#' Ma and George (2013), who cut 1.5 standard deviations either side of the mean.
#'
#' @param cutpoints Rising numbers; at most 50.
#' @param sizes The sizes of the components, `c(n0, n1, ..., nK)`: two more than the cutpoints.
#' @param ... Must be empty.
#' @param n The total size, instead of `sizes`; a whole number. Half of it is random, and the rest
#'   is spread evenly over the regions.
#' @param unit `"value"` if the cutpoints are values of the marker, `"quantile"` if they are the
#'   shares of people below them, or `"sd"` if they are standard deviations from the mean.
#' @param population What gives those quantiles, or that mean and standard deviation: a
#'   [tds_model()], or the marker's values in a random pilot sample. Without it they are those of
#'   the model or cohort that the design is used on.
#' @return An object of class `tds_design`, with `cutpoints`, `sizes` and `unit`.
#' @references Wang X, Ma J, George SL (2013). ROC curve estimation under test-result-dependent
#'   sampling. *Biostatistics* 14, 160-172.
#' @family test-result-dependent sampling
#' @export
#' @examples
#' tds_design(c(-1.1, 1.7), c(150, 50, 50, 50))
#' tds_design(c(-1, 1), c(150, 75, 0, 75), unit = "sd")
#' tds_design(c(0.15, 0.85), n = 600, unit = "quantile")
#' tds_design(n = 300, population = tds_model())
tds_design <- function(
  cutpoints = NULL,
  sizes = NULL,
  ...,
  n = NULL,
  unit = if (is.null(cutpoints)) "quantile" else "value",
  population = NULL
) {
  check_no_dots(...)
  check_choice(unit, c("value", "quantile", "sd"))
  if (is.null(sizes) == is.null(n) || (is.null(cutpoints) && (is.null(n) || unit == "value"))) {
    fail("argument", "Give `cutpoints` and `sizes`, or a total size `n`.")
  }
  cutpoints <- check_cutpoints(cutpoints %||% if (unit == "sd") c(-1.5, 1.5) else c(0.07, 0.93))
  if (unit == "quantile" && any(cutpoints <= 0 | cutpoints >= 1)) {
    fail_argument("cutpoints", "between 0 and 1 if they are quantiles", cutpoints)
  }
  n_regions <- length(cutpoints) + 1
  if (!is.null(n)) {
    each <- check_count(n, 2 * n_regions, tds_most_subjects) %/% (2 * n_regions)
    sizes <- c(n - each * n_regions, rep(each, n_regions))
  }
  if (!is.numeric(sizes) || length(sizes) != n_regions + 1) {
    wanted <- sprintf("%s numbers: the random sample's size, then each region's", n_regions + 1)
    fail_argument("sizes", wanted, sizes)
  }
  sizes <- vapply(unname(sizes), check_count, 0L, 0, tds_most_subjects, "sizes")
  if (sizes[1] == 0) {
    fail(
      "design",
      "The design has no random component: the first of `sizes` is 0.",
      random_component_cure
    )
  }
  if (sum(as.double(sizes)) > tds_most_subjects) {
    fail_limit("A design", tds_most_subjects, sum(as.double(sizes)), "subjects")
  }
  design <- new_saved(list(cutpoints = cutpoints, sizes = sizes, unit = unit), "tds_design")
  if (is.null(population)) {
    return(design)
  }
  if (unit == "value") {
    fail(
      "argument",
      "`population` is for cutpoints that are quantiles or standard deviations.",
      "Add `unit = \"quantile\"` or `unit = \"sd\"`."
    )
  }
  place_design(design, population)
}

tds_most_subjects <- 1e7

random_component_cure <- "Without a random sample, the regions' shares are unknown."

check_cutpoints <- function(cutpoints) {
  if (!is.numeric(cutpoints) || length(cutpoints) > 50 || !all(is.finite(cutpoints))) {
    fail_argument("cutpoints", "up to 50 finite numbers", cutpoints)
  }
  if (is.unsorted(cutpoints, strictly = TRUE)) {
    fail(
      "cutpoints",
      sprintf("The cutpoints are not sorted: %s.", toString(signif(cutpoints, 6))),
      "Give them in rising order, each once."
    )
  }
  as.double(cutpoints)
}

# The design with its cutpoints as values.
place_design <- function(design, population) {
  if (!inherits(design, "tds_design")) {
    fail_argument("design", "a result of tds_design()", design)
  }
  design <- read_saved(design)
  if (design$unit == "value") {
    return(design)
  }
  if (is.numeric(population) && is.null(dim(population))) {
    y <- population[!is.na(population)]
    population <- structure(list(y = y, weight = rep(1, length(y))), class = "tds_pilot")
  }
  cutpoints <- if (inherits(population, c("tds_model", "tds_pilot"))) {
    place_cutpoints(design, population)
  }
  if (
    is.null(cutpoints) ||
      !all(is.finite(cutpoints)) ||
      (design$unit == "sd" && anyDuplicated(cutpoints) > 0)
  ) {
    fail_argument(
      "population",
      "a tds_model(), or finite values of the marker that vary",
      population
    )
  }
  if (anyDuplicated(cutpoints) > 0) {
    fail(
      "cutpoints",
      sprintf(
        "The marker is %g at two of the quantiles, so no region lies between them.",
        cutpoints[anyDuplicated(cutpoints)]
      ),
      "Choose quantiles that are further apart, or fewer."
    )
  }
  utils::modifyList(design, list(cutpoints = cutpoints, unit = "value"))
}

place_cutpoints <- function(design, population) {
  if (inherits(population, "tds_model")) {
    population <- read_saved(population)
    marker <- cpp_tds_population(population, double())
    return(
      if (design$unit == "sd") {
        marker$mean + marker$sd * design$cutpoints
      } else {
        cpp_tds_quantiles(population, design$cutpoints)
      }
    )
  }
  y <- population$y
  share <- population$weight / sum(population$weight)
  if (design$unit == "sd") {
    return(
      sum(share * y) +
        sqrt(sum(share * (y - sum(share * y))^2) / (1 - sum(share^2))) * design$cutpoints
    )
  }
  at <- sort(y)[findInterval(design$cutpoints - 1e-9, cumsum(share[order(y)])) + 1]
  # Halfway to the next value, so that rounding in a file moves nobody to another region.
  vapply(
    at,
    function(value) if (isTRUE(value < max(y))) value / 2 + min(y[y > value]) / 2 else value,
    0
  )
}

region_of <- function(values, cutpoints) findInterval(values, cutpoints, left.open = TRUE) + 1L

region_names <- function(cutpoints, scale = NULL) {
  text <- format_marker(cutpoints, scale)
  paste0("(", c("-Inf", text), ", ", c(text, "Inf"), rep(c("]", ")"), c(length(text), 1)))
}

design_name <- function(design) {
  if (all(design$sizes[-1] == 0)) {
    return(paste("random", design$sizes[1]))
  }
  sprintf(
    "%s + %s at %s%s",
    design$sizes[1],
    paste(design$sizes[-1], collapse = "/"),
    toString(signif(design$cutpoints, 3)),
    c(value = "", quantile = " (quantiles)", sd = " SD")[[design$unit]]
  )
}

#' @export
print.tds_design <- function(x, ...) {
  x <- read_saved(x)
  say("A test-result-dependent design of", count_of(sum(x$sizes), "subject"))
  say()
  columns <- list(
    c("anywhere", region_names(x$cutpoints)),
    component = as.character(seq_along(x$sizes) - 1),
    size = format_count(x$sizes)
  )
  names(columns)[1] <- c(
    value = "marker",
    quantile = "quantile of the marker",
    sd = "marker, in SDs from its mean"
  )[[x$unit]]
  say_table(columns)
  invisible(x)
}
