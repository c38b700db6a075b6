# From checked input to the sample that the core takes.

unknown_cure <- c(
  "How many there are ill cannot be known, and so neither can sensitivity, specificity or the AUC.",
  "Verify some of them. Or remove their rows, for figures that hold for the other people alone."
)

tds_methods <- c(
  sl = "semiparametric empirical likelihood",
  wl = "weighted likelihood",
  np = "nonparametric",
  ipw = "inverse-probability weighting",
  srs = "as a simple random sample",
  robust = "assuming no distribution"
)

# A binormal model needs distances, not only an order.
tds_numbers <- function(x, name) {
  if (!has_order(x)) {
    fail("marker", explain_unordered(x, name))
  }
  check_numeric_scale(marker_scale(x), name)
  as.double(encode_marker(x, NULL))
}

check_numeric_scale <- function(scale, name) {
  if (!is.null(scale) && scale$kind != "duration") {
    fail(
      "marker",
      sprintf(
        "%s is %s, but this analysis needs a continuous marker.",
        quote_name(name),
        describe_scale(scale)
      ),
      sprintf("To use its order alone, write as.integer(%s).", name)
    )
  }
}

# `regions` has the `cutpoints` as given, and the `values` and `name` of what they cut. `model` has
# the same cutpoints on the marker's scale.
read_regions <- function(markers, table, cutpoints, cutpoint_scale, sampled_on) {
  name <- markers$name
  values <- as.double(marker_values(markers, 1))
  recipe <- markers$recipes[[name]]
  remembered <- sampling_of(table)
  first <- first_marker(markers, table, cutpoints, sampled_on)
  if (!is.null(first)) {
    return(regions_of_first(first, cutpoints %||% remembered$cutpoints))
  }
  if (is.null(cutpoints) && isTRUE(remembered$marker %in% c(name, recipe$columns))) {
    cutpoints <- remembered$cutpoints
    cutpoint_scale <- if (remembered$marker == name) "transformed" else "original"
  }
  cutpoints <- check_has_cutpoints(cutpoints)
  if (!is.null(cutpoint_scale)) {
    check_choice(cutpoint_scale, c("original", "transformed"))
  }
  if (!is.call(recipe$call) || identical(cutpoint_scale, "transformed")) {
    return(list(
      cutpoints = cutpoints,
      values = values,
      name = name,
      model = cutpoints,
      rises = TRUE
    ))
  }
  if (is.null(cutpoint_scale)) {
    fail(
      "cutpoints",
      sprintf(
        "Are the cutpoints values of %s, or of %s?",
        list_some(quote_name(recipe$columns)),
        quote_name(name)
      ),
      "Add `cutpoint_scale = \"original\"` or `cutpoint_scale = \"transformed\"`."
    )
  }
  transform_regions(cutpoints, recipe, name, values, table)
}

check_has_cutpoints <- function(cutpoints) {
  check_cutpoints(
    cutpoints %||%
      fail(
        "cutpoints",
        "`cutpoints` is missing.",
        c(
          "Give the values that divided the marker into regions when the sample was drawn.",
          other_component_cure
        )
      )
  )
}

# The marker on which the sample was drawn, as read_extras() gives it; NULL if it is the fit's own.
first_marker <- function(markers, table, cutpoints, sampled_on) {
  remembered <- sampling_of(table)
  own <- c(
    markers$name,
    if (length(markers$recipes[[markers$name]]$columns) == 1) {
      markers$recipes[[markers$name]]$columns
    }
  )
  if (!is.null(sampled_on)) {
    return(if (sampled_on$name != markers$name) sampled_on)
  }
  is_remembered <- !is.null(remembered) &&
    (is.null(cutpoints) || identical(as.double(cutpoints), remembered$cutpoints))
  is_at_hand <- all((remembered$recipe$columns %||% remembered$marker) %in% colnames(table))
  if (!is_remembered || remembered$marker %in% own || (!is_at_hand && !is.null(cutpoints))) {
    return(NULL)
  }
  list(
    name = remembered$marker,
    recipe = remembered$recipe,
    values = new_column(remembered$marker, remembered$recipe, new_columns(table))
  )
}

# Its `recipe` finds the region of a new sample.
regions_of_first <- function(first, cutpoints) {
  cutpoints <- check_has_cutpoints(cutpoints)
  recipe <- first$recipe %||%
    list(call = as.name(first$name), columns = first$name, env = baseenv(), by_row = TRUE)
  recipe$call <- bquote(findInterval(.(recipe$call), .(cutpoints), left.open = TRUE) + 1L)
  list(
    cutpoints = cutpoints,
    values = tds_numbers(first$values, first$name),
    name = first$name,
    model = cutpoints,
    rises = TRUE,
    is_second = TRUE,
    recipe = recipe,
    recipes = if (!is.null(first$recipe)) rlang::set_names(list(first$recipe), first$name)
  )
}

transform_regions <- function(cutpoints, recipe, name, values, table) {
  column <- recipe$columns
  if (length(column) != 1 || !recipe$by_row || !column %in% colnames(table)) {
    fail(
      "cutpoints",
      sprintf(
        "%s is no function of one column, so cutpoints cannot be carried over to it.",
        quote_name(name)
      ),
      "Give them on its scale, with `cutpoint_scale = \"transformed\"`."
    )
  }
  original <- tds_numbers(formula_data(as_plain(table))[[column]], column)
  model <- as.double(compute_again(name, recipe, rlang::set_names(list(cutpoints), column)))
  steps <- diff(c(values, model)[order(c(original, cutpoints))] |> stats::na.omit())
  rises <- all(steps >= 0, na.rm = TRUE)
  if (
    !all(is.finite(model)) || anyDuplicated(model) > 0 || !(rises || all(steps <= 0, na.rm = TRUE))
  ) {
    fail(
      "cutpoints",
      sprintf(
        "%s is not finite and monotone in %s, so it does not keep the regions.",
        quote_name(name),
        quote_name(column)
      )
    )
  }
  list(cutpoints = cutpoints, values = original, name = column, model = model, rises = rises)
}

component_codes <- function(values) {
  suppressWarnings(as.double(if (is.factor(values)) as.character(values) else plain_values(values)))
}

# The column is taken by its name, which a cohort's table can have for something else.
check_components <- function(component) {
  if (!is.null(component) && !any(component_codes(component$values) %in% 0:1000)) {
    fail(
      "component",
      sprintf("%s does not number the components of a sample.", quote_name(component$name)),
      other_component_cure
    )
  }
}

other_component_cure <- "For a whole cohort, say `component = NULL`."

read_components <- function(component, regions, used) {
  values <- component$values
  codes <- component_codes(values)
  n_regions <- length(regions$cutpoints) + 1
  odd <- match(TRUE, used & !codes %in% 0:n_regions)
  if (!is.na(odd)) {
    fail(
      "component",
      sprintf(
        "%s is %s in row %s.",
        quote_name(component$name),
        quote_text(as.character(values[odd])),
        odd
      ),
      sprintf(
        "It must be 0 for the random sample, or the number of a region: 1 to %s here.",
        n_regions
      )
    )
  }
  astray <- which(used & codes != 0 & codes != region_of(regions$values, regions$cutpoints))
  if (length(astray) > 0) {
    row <- astray[1]
    fail(
      "region",
      sprintf(
        "Row %s is in stratum %s, but its %s of %g is outside that region, %s (%s in all).",
        row,
        codes[row],
        quote_name(regions$name),
        regions$values[row],
        region_names(regions$cutpoints)[codes[row]],
        count_of(length(astray), "such row")
      ),
      c(
        "Check the cutpoints and their scale. A value on a cutpoint belongs to the region below.",
        "If the sample was drawn on another marker, name that in `sampled_on`."
      )
    )
  }
  codes[used]
}

read_cohort_counts <- function(cohort, regions, sampled, table, is_needed) {
  n_regions <- length(regions$cutpoints) + 1
  remembered <- sampling_of(table)
  if (
    is.null(cohort) &&
      identical(remembered$cutpoints, regions$cutpoints) &&
      sum(!is.na(components_of(table) %||% seq_len(NROW(table)))) == remembered$n
  ) {
    return(as.double(remembered$cohort_counts))
  }
  if (is.null(cohort) && !is_needed) {
    return(double())
  }
  if (is.null(cohort)) {
    fail(
      "argument",
      "Inverse-probability weights need the parent `cohort`.",
      "Give everyone's marker, or the count in each region; for a subgroup, the subgroup's."
    )
  }
  if (is.data.frame(cohort)) {
    cohort <- find_new(regions$name, regions$recipes, new_columns(cohort))[[1]]
  }
  cohort <- tds_numbers(cohort, "cohort")
  counts <- if (length(cohort) == n_regions) {
    cohort
  } else {
    tabulate(region_of(cohort, regions$cutpoints), n_regions)
  }
  k <- match(FALSE, is.finite(counts) & counts >= sampled)
  if (!is.na(k)) {
    fail(
      "region",
      sprintf(
        "Region %s has %s in the cohort, but %s in the sample.",
        k,
        format_count(counts[k]),
        format_count(sampled[k])
      ),
      sprintf(
        "The cohort must include the sample, and be on the scale of %s.",
        quote_name(regions$name)
      )
    )
  }
  as.double(counts)
}

# The core wants higher values to point to the positive class, and regions in that order.
tds_data <- function(y, samples, region, regions, cohort_counts, sign) {
  flipped <- regions$rises != (sign > 0)
  list(
    y = sign * y,
    samples = samples,
    region = if (flipped) length(regions$cutpoints) + 2L - region else region,
    cutpoints = sort(sign * regions$model),
    cohort_counts = if (flipped) rev(cohort_counts) else cohort_counts,
    sign = sign,
    flipped = flipped
  )
}

# Between the user's order of regions and the core's, either way.
reorder_regions <- function(by_region, data) if (data$flipped) rev(by_region) else by_region

# `found` is the core's answer.
check_fitted <- function(found, fit) {
  if (is.null(found[["failure"]])) {
    return(found)
  }
  class <- sprintf("the %s class", c("negative", "positive")[max(found$class, 0) + 1])
  covariates <- colnames(fit$data$samples$covariates)
  cause <- found$failure
  switch(
    cause,
    too_few = fail(
      cause,
      sprintf(
        "There are too few subjects in %s: it has %s that can be used, and the model needs %s.",
        class,
        found$index,
        length(covariates) + 2
      )
    ),
    collinear = fail(
      cause,
      sprintf(
        "%s is constant, or collinear with the other covariates, in %s.",
        quote_name(covariates[found$index + 1]),
        class
      ),
      "Leave it out, or merge rare levels."
    ),
    no_spread = fail(
      cause,
      sprintf(
        "The marker hardly varies within %s, given the covariates.",
        if (found$class < 0) "a class" else class
      )
    ),
    empty_region = fail(
      cause,
      sprintf(
        "Nobody in region %s was verified, so the sample has none to stand for its people.",
        reorder_regions(seq_along(fit$data$cohort_counts), fit$data)[found$index + 1]
      ),
      unknown_cure
    ),
    fail(
      cause,
      sprintf(
        "The fit did not converge within %s.",
        count_of(fit$settings$max_iterations, "iteration")
      ),
      "Look for outliers, transform the marker, or try `method = \"wl\"`."
    )
  )
}
