#' Draw a test-result-dependent sample
#'
#' `tds_simulate()` draws from a model. `tds_sample()` chooses whom to verify in a real cohort:
#' first the random component, then each stratum from those who are left.
#'
#' @param model A [tds_model()].
#' @param design A [tds_design()].
#' @param ... Must be empty.
#' @param n_cohort The least size of the simulated parent cohort, which inverse-probability weights
#'   count; a whole number.
#' @return A tibble with a row for each subject and their `component`: `y`, `d` and `x` from a
#'   model, or the cohort's columns. It remembers its cutpoints and the cohort's size in each
#'   region, which [tds_fit()] then needs no telling. The other analyses refuse it unless you give
#'   `weights`, since it is no random sample. The design stays with the column `component`, so you
#'   can add the results by `merge()`, a join, `cbind()` or `transform()`. A CSV file does not keep
#'   it, but [saveRDS()] does.
#' @family test-result-dependent sampling
#' @export
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' set.seed(1)
#' tds_simulate(tds_model(), tds_design(n = 300))
#' tds_sample(survival::flchain, log(kappa + lambda), tds_design(n = 600))
tds_simulate <- function(model, design, ..., n_cohort = 0) {
  check_given("model", "design")
  check_no_dots(...)
  model <- check_tds_model(model)
  design <- place_design(design, model)
  check_fillable(design, model)
  drawn <- cpp_tds_draw(model, design, check_count(n_cohort, 0, tds_most_screened), draw_seed())
  table <- do.call(as_table, drawn[c("y", "d", if (model$covariate_sd > 0) "x", "component")])
  remember_design(table[order(table$component), ], "y", design, drawn$cohort_counts)
}

tds_most_screened <- 2e7

remember_design <- function(table, marker, design, cohort_counts, recipe = NULL) {
  sampling <- list(
    marker = marker,
    recipe = recipe,
    cutpoints = design$cutpoints,
    cohort_counts = cohort_counts,
    n = nrow(table)
  )
  table$component <- new_components(table$component, sampling)
  structure(table, sampling = sampling)
}

check_fillable <- function(design, model) {
  above <- if (inherits(model, "tds_model")) {
    cpp_tds_population(model, design$cutpoints)$above
  } else {
    vapply(design$cutpoints, function(cut) stats::weighted.mean(model$y > cut, model$weight), 0)
  }
  share <- -diff(c(1, above, 0))
  k <- match(TRUE, design$sizes[-1] > pmax(share, 0) * tds_most_screened)
  if (!is.na(k)) {
    fail(
      "region",
      sprintf(
        "Region %s, %s, holds %.2g%% of people: finding %s there would take over %s tests.",
        k,
        region_names(design$cutpoints)[k],
        100 * max(share[k], 0),
        format_count(design$sizes[k + 1]),
        format_count(tds_most_screened)
      ),
      "Move the cutpoints towards the mean, or check their unit."
    )
  }
}

#' @rdname tds_simulate
#' @param cohort A data frame with a row for each person who can be verified.
#' @param marker The marker that the cutpoints are on: a column, or an expression such as `log(y)`.
#' @export
tds_sample <- function(cohort, marker, design) {
  check_given("cohort", "marker", "design")
  if (!is.data.frame(cohort)) {
    fail_argument("cohort", "a data frame", cohort)
  }
  if ("component" %in% names(cohort)) {
    fail("column", "The cohort has a column `component` already.", "Rename it.")
  }
  marker <- read_extras(list(marker = rlang::enquo(marker)), cohort)
  check_extra_rows(marker, nrow(cohort))
  values <- tds_numbers(marker$marker$values, marker$marker$name %||% "marker")
  if (anyNA(values)) {
    tell("dropped", sprintf("Left out %s without the marker.", count_of(sum(is.na(values)), "row")))
  }
  design <- place_design(design, values)
  region <- region_of(values, design$cutpoints)
  n_regions <- length(design$cutpoints) + 1
  draw <- function(rows, k) {
    if (length(rows) < design$sizes[k + 1]) {
      fail_short_region(
        k,
        design,
        sum(if (k == 0) !is.na(region) else region == k, na.rm = TRUE),
        length(rows)
      )
    }
    sort(rows[sample.int(length(rows), design$sizes[k + 1])])
  }
  random <- draw(which(!is.na(region)), 0)
  strata <- lapply(seq_len(n_regions), function(k) draw(setdiff(which(region == k), random), k))
  table <- tibble::as_tibble(
    cohort[c(random, unlist(strata)), , drop = FALSE],
    .name_repair = "minimal"
  )
  table$component <- rep(0:n_regions, design$sizes)
  remember_design(
    table,
    marker$marker$name,
    design,
    tabulate(region, n_regions),
    marker$marker$recipe
  )
}

fail_short_region <- function(k, design, n_in_cohort, n_left) {
  place <- if (k == 0) {
    "The cohort"
  } else {
    sprintf("Region %s, %s,", k, region_names(design$cutpoints)[k])
  }
  fail(
    "region",
    sprintf(
      "%s holds %s%s, but the design asks for %s.",
      place,
      count_of(n_in_cohort, "person", "people"),
      if (n_left < n_in_cohort) {
        sprintf(" (%s after the random sample)", format_count(n_left))
      } else {
        ""
      },
      format_count(design$sizes[k + 1])
    ),
    if (k > 0) "Ask for fewer, or widen the region."
  )
}
