#' A test-result-dependent design
#'
#' Cutpoints divide the marker into regions, each closed above. The study verifies a simple random
#' sample (component 0), and a fixed number of further people from each region (components 1 to K).
#'
#' Given only `n`, this is the advice of Wang, Ma and George (2013): half the sample random, and the
#' rest in equal parts from three regions cut 1.5 standard deviations either side of the mean.
#'
#' @param cutpoints Rising numbers; at most 50.
#' @param sizes The sizes of the components, `c(n0, n1, ..., nK)`: two more than the cutpoints.
#' @param ... Must be empty.
#' @param n The total size, instead of `sizes`; a whole number. Half of it is random, and the rest
#'   is spread evenly over the regions.
#' @param unit `"value"` if the cutpoints are values of the marker, or `"sd"` if they are standard
#'   deviations from its mean.
#' @param population What gives that mean and standard deviation: a [tds_model()], or the marker's
#'   values in a random pilot sample. Without it they are those of the model or cohort that the
#'   design is used on.
#' @return An object of class `tds_design`, with `cutpoints`, `sizes` and `unit`.
#' @references Wang X, Ma J, George SL (2013). ROC curve estimation under test-result-dependent
#'   sampling. *Biostatistics* 14, 160-172.
#' @family test-result-dependent sampling
#' @export
#' @examples
#' tds_design(c(-1.1, 1.7), c(150, 50, 50, 50))
#' tds_design(c(-1, 1), c(150, 75, 0, 75), unit = "sd")
#' tds_design(n = 300, population = tds_model())
tds_design <- function(
  cutpoints = NULL,
  sizes = NULL,
  ...,
  n = NULL,
  unit = if (is.null(cutpoints)) "sd" else "value",
  population = NULL
) {
  check_no_dots(...)
  check_choice(unit, c("value", "sd"))
  if (is.null(sizes) == is.null(n) || (is.null(cutpoints) && (is.null(n) || unit != "sd"))) {
    fail("argument", "Give `cutpoints` and `sizes`, or a total size `n`.")
  }
  cutpoints <- check_cutpoints(cutpoints %||% c(-1.5, 1.5))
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
  if (unit != "sd") {
    fail(
      "argument",
      "`population` is for cutpoints in standard deviations.",
      "Add `unit = \"sd\"`."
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
  marker <- if (inherits(population, "tds_model")) {
    cpp_tds_population(read_saved(population), double())
  } else if (is.numeric(population) && is.null(dim(population))) {
    list(mean = mean(population, na.rm = TRUE), sd = stats::sd(population, na.rm = TRUE))
  }
  if (!isTRUE(marker$sd > 0)) {
    fail_argument(
      "population",
      "a tds_model(), or finite values of the marker that vary",
      population
    )
  }
  utils::modifyList(
    design,
    list(cutpoints = marker$mean + marker$sd * design$cutpoints, unit = "value")
  )
}

region_of <- function(values, cutpoints) findInterval(values, cutpoints, left.open = TRUE) + 1L

region_names <- function(cutpoints) {
  text <- format_marker(cutpoints, NULL)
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
    if (design$unit == "sd") " SD" else ""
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
  names(columns)[1] <- if (x$unit == "sd") "marker, in SDs from its mean" else "marker"
  say_table(columns)
  invisible(x)
}
