#' ROC estimation under test-result-dependent sampling
#'
#' When a study verifies only some people, and more from some ranges of the marker than from others,
#' ordinary ROC analysis is biased. This fit allows for the design. [tds_roc()] and [tds_auc()] give
#' its curve and area, and [roc_cutoff()], [roc_validate()], [roc_compare()], [rroc_fit()] and
#' `predict()` take it too. Those use the weighted samples, whatever the method and the covariates.
#'
#' @section A cohort in which only some were verified:
#' Give the whole cohort, with `NA` as the outcome wherever the reference test was not done. The
#' verified then stand for the others like them. This assumes that being verified depended only on
#' the marker and on the `covariates`, such as symptoms, and not on anything else that tells of the
#' disease.
#'
#' With `cutpoints`, it may have depended only on their regions, and the fit stops if the data
#' clearly deny that. Without, the fit finds up to 50
#' small regions itself, of 8 or more verified people each, from who was verified and never from the
#' outcomes. It cuts wherever the verified share changes with the marker, a covariate, or their
#' logistic regression, and goes on halving where it does not. So both a sharp rule and a smooth
#' one are followed. It is an error if a large group has nobody verified, since nothing can be known
#' of it. `autoplot(fit, "verified")` shows the share along the marker. Where few cases were
#' verified, as at a prevalence of 1 or 2%, a heavily weighted range often shows none. The intervals
#' allow for that, but the estimates lean high: by 0.02 for the AUC and 0.05 for the sensitivity
#' with 40 cases in the cohort and a tenth of the low values verified.
#'
#' Where verification went with covariates, [rroc_fit()] adjusts for them, since its permutations
#' are valid only among people who were as likely to be verified.
#'
#' @section Rare diseases:
#' A region in which few were verified can show none of its cases. Intervals allow for half a case
#' more there, and are wide if that matters. [tds_plan()] says how many each region can expect.
#'
#' @section Methods:
#' The default, `"robust"`, assumes no distribution. Each subject is weighted so that every region
#' has its true share: that in the parent `cohort` if the sample knows it or you give it, and
#' otherwise that in the random sample. The curve is the empirical one of those weighted subjects.
#' At given covariates, each marker value is first moved along its class's weighted regression to
#' those covariates (Pepe 1998). That assumes that the covariates shift the marker linearly, and do
#' not change the shape of its distribution.
#'
#' The other methods are those of Wang, Ma and George (2013). All but `"np"` fit a binormal model:
#' in each class the marker is normal, with its own intercept, slopes and standard deviation. They
#' warn if the data contradict that; see [tds_check()].
#' * `"sl"`, semiparametric empirical likelihood, leaves the distribution of class and covariates
#'   free. It is the most precise if the model holds, and biased if not.
#' * `"wl"`, weighted likelihood, weights each region up to its share of the random sample.
#' * `"np"` is the empirical curve under those weights. It needs no model, and ignores covariates.
#' * `"ipw"` weights each region up to its share of the parent `cohort`.
#' * `"srs"` takes all rows for a simple random sample, and is biased if they are not.
#'
#' Standard errors are sandwich estimates that include the uncertainty of the regions' shares and of
#' the covariates' distribution. The formulas were derived from the paper's supplement, without its
#' main text; `vignette("papers")` says which of its figures they reproduce.
#'
#' @section A second marker:
#' Another marker that was measured in the same sample is fitted in the same way, by any method but
#' `"sl"`. In a cohort's table, name the first in `sampled_on`, and give the same
#' `covariates`. `roc_compare()` of the two fits then pairs them by row.
#'
#' @inheritParams rocrange-input
#' @param sampled_on The marker on which the sample was drawn, if it is not this one: a column of
#'   the data, or a vector. A sample from [tds_sample()] knows it.
#' @param covariates A formula such as `~ age + sex`, for up to 100 columns; or `NULL`.
#' @param cutpoints The rising numbers that divided the marker into regions, each closed above. A
#'   sample from [tds_sample()] or [tds_simulate()] knows its own.
#' @param component A column of the data or a vector: 0 for the random sample, else the number of
#'   the region that the subject was drawn for, from 1 at the lowest. A whole cohort,
#'   `"ipw"` and `"srs"` do without; `NULL` passes over a column of that name.
#' @param method `"robust"`, `"sl"`, `"wl"`, `"np"`, `"ipw"` or `"srs"`.
#' @param cutpoint_scale For a marker such as `log(y)`, you must say whether the cutpoints are
#'   `"original"` values of `y` or `"transformed"` ones.
#' @param cohort For `"robust"` and `"ipw"`, everyone who could have been sampled, the sample
#'   included: a data frame, the marker's values on the cutpoints' scale, or the count in each
#'   region.
#' @param max_iterations The most Newton steps of `"sl"`; a whole number.
#' @return An object of class `tds_fit`; see [tidy.tds_fit()] for its methods.
#' @references Pepe MS (1998). Three approaches to regression analysis of receiver operating
#'   characteristic curves for continuous test results. *Biometrics* 54, 124-135.
#'
#'   Wang X, Ma J, George SL (2013). ROC curve estimation under test-result-dependent sampling.
#'   *Biostatistics* 14, 160-172.
#' @family test-result-dependent sampling
#' @export
#' @examples
#' set.seed(1)
#' sample <- tds_simulate(tds_model(), tds_design(c(-1.1, 1.7), c(150, 50, 50, 50)))
#' fit <- tds_fit(d ~ y, sample, covariates = ~x, cutpoints = c(-1.1, 1.7))
#' summary(fit)
#' tds_auc(fit, newdata = data.frame(x = c(0, 1)))
#'
#' # A simulated cohort, in which higher values were verified more often
#' cohort <- data.frame(ill = rbinom(2000, 1, 0.2))
#' cohort$marker <- rnorm(2000, cohort$ill)
#' cohort$ill[runif(2000) > 0.1 + 0.8 * pnorm(cohort$marker - 1)] <- NA
#' tds_fit(ill ~ marker, cohort)
tds_fit <- function(
  x,
  y = NULL,
  covariates = NULL,
  cutpoints = NULL,
  component = "component",
  method = "robust",
  ...,
  data = NULL,
  positive = NULL,
  negative = NULL,
  direction = "higher",
  na_rm = TRUE,
  cutpoint_scale = NULL,
  cohort = NULL,
  sampled_on = NULL,
  max_iterations = 100
) {
  check_design_arguments("tds_fit", ...names())
  check_no_dots(...)
  settings <- list(
    method = check_choice(method, names(tds_methods)),
    max_iterations = check_count(max_iterations, 1, 1e4)
  )
  if (!is.null(cohort) && !method %in% c("robust", "ipw")) {
    fail("argument", "`cohort` is for the methods \"robust\" and \"ipw\".")
  }
  table <- if (!missing(x)) data_of_call(x, y, data)
  if (length(grouping_of(table)) > 0) {
    check_design_arguments("tds_fit", "by")
  }
  if (method != "sl") {
    check_unused("max_iterations", "%s is for `method = \"sl\"`.")
  }
  extras <- rlang::enquos(component = component, sampled_on = sampled_on)
  has_component <- if (identical(rlang::quo_get_expr(extras$component), "component")) {
    "component" %in% colnames(table)
  } else {
    !rlang::quo_is_null(extras$component)
  }
  input <- read_input(extras[c(has_component, TRUE)], is_sampled = TRUE, covariates = NULL)
  check_one_marker(input$markers)
  check_one_outcome(input)
  settings$direction <- marker_directions(direction, input$markers$name)
  whole <- if (!has_component && is.null(cohort) && is_whole_cohort(input, table, method)) {
    read_cohort(input, table, covariates, cutpoints, cutpoint_scale)
  }
  if (is.null(whole)) {
    check_numeric_scale(input$markers$scale[[1]], input$markers$name)
    check_components(input$extras$component)
  }
  regions <- if (method == "srs") {
    list(
      cutpoints = double(),
      values = double(length(input$outcomes[[1]]$samples$labels)),
      model = double(),
      rises = TRUE
    )
  } else {
    c(
      whole$regions %||%
        read_regions(input$markers, table, cutpoints, cutpoint_scale, input$extras$sampled_on),
      list(recipes = input$markers$recipes)
    )
  }
  if (isTRUE(regions$is_second) && method == "sl") {
    fail(
      "method",
      sprintf(
        "`method = \"sl\"` models the marker on which the sample was drawn, which is %s.",
        quote_name(regions$name)
      ),
      "Use the default method for another marker."
    )
  }
  if (method == "np") {
    # Unused, but a misspelt one should not pass.
    read_covariates(covariates, table, !is.na(input$outcomes[[1]]$samples$labels))
  }
  fit <- read_tds_sample(
    input,
    table,
    if (method != "np") covariates,
    regions,
    cohort,
    settings,
    na_rm,
    whole$counts
  )
  if (!is.null(whole)) {
    fit$verification <- whole$verification
    fit$outcome$n_missing <- fit$outcome$n_missing -
      (sum(fit$verification$ranges$n) - sum(fit$verification$ranges$n_verified))
  }
  fit$weights <- reorder_regions(
    check_fitted(cpp_tds_weights(fit$data, method), fit)$weight,
    fit$data
  )
  # A cohort's model is fitted when it is asked for.
  if (method != "np" && is.null(whole)) {
    fit$parameters <- estimate_parameters(fit)
  }
  fit <- new_saved(fit, "tds_fit")
  fit$auc <- tds_auc(fit)
  report_design(fit, if (method == "srs") input$extras$component$values)
  fit
}

# `counts` are those of a whole cohort's regions.
read_tds_sample <- function(input, table, covariates, regions, cohort, settings, na_rm, counts) {
  y <- as.double(marker_values(input$markers, 1))
  covariates <- add_covariates(
    drop_rows_without(input$outcomes[[1]], is.na(y) | is.na(regions$values)),
    covariates,
    table,
    na_rm
  )
  outcome <- covariates$outcome
  used <- !is.na(outcome$samples$labels)
  if (sum(used) > tds_most_subjects) {
    fail_limit("A fit", tds_most_subjects, sum(used), "subjects")
  }
  if (any(is.infinite(y[used])) && settings$method != "np" && is.null(counts)) {
    fail(
      "marker",
      sprintf(
        "%s has infinite values, which no normal model allows.",
        quote_name(input$markers$name)
      ),
      "Transform it otherwise, or use `method = \"np\"`."
    )
  }
  component <- if (is.null(input$extras$component) || settings$method == "srs") {
    rep(0, sum(used))
  } else {
    read_components(input$extras$component, regions, used)
  }
  samples <- take_samples(outcome$samples, used)
  samples$components <- as.integer(component)
  region <- region_of(regions$values[used], regions$cutpoints)
  sampled <- tabulate(region, length(regions$cutpoints) + 1)
  counts <- counts %||%
    if (settings$method %in% c("ipw", "robust")) {
      read_cohort_counts(cohort, regions, sampled, table, settings$method == "ipw")
    } else {
      double()
    }
  if (!any(component == 0) && length(counts) == 0) {
    fail(
      "design",
      "The sample has no random component: no subject has component 0.",
      c(random_component_cure, "If the whole cohort's markers are known, give them as `cohort`.")
    )
  }
  sign <- if (settings$direction == "lower") -1 else 1
  list(
    outcome = outcome_summary(outcome),
    markers = marker_specs(input$markers),
    covariates = covariates$spec,
    roles = covariates$roles,
    regions = c(
      regions[intersect(c("cutpoints", "name", "is_second", "recipe"), names(regions))],
      list(sampled = sampled, random = tabulate(region[component == 0], length(sampled)))
    ),
    rows = which(used),
    data = tds_data(
      y[used],
      samples,
      region,
      regions,
      counts,
      sign
    ),
    settings = settings
  )
}

# In the marker's own sign, and the user's order of regions.
estimate_parameters <- function(fit) {
  check_numeric_scale(fit$markers$scale[[1]], fit$markers$name)
  data <- fit$data
  found <- check_fitted(
    cpp_tds_fit(data, fit$settings$method, fit$settings$max_iterations),
    fit
  )
  covariates <- colnames(data$samples$covariates)
  class <- fit$outcome$name
  regions <- seq_along(fit$regions$sampled)
  means <- c("(Intercept)", class, covariates, sprintf("%s:%s", class, covariates))
  terms <- c(means, "sigma_0", "sigma_1", "prevalence", paste0("theta_", regions))
  order <- c(seq_len(length(means) + 3), length(means) + 3 + reorder_regions(regions, data))
  sign <- ifelse(seq_along(terms) <= length(means), data$sign, 1)
  list(
    estimate = rlang::set_names(sign * found$estimate[order], terms),
    covariance = structure(
      found$covariance[order, order] * outer(sign, sign),
      dimnames = list(terms, terms)
    ),
    kind = rep(c("mean", "sd", "share"), c(length(means), 2, length(regions) + 1)),
    log_likelihood = if (fit$settings$method %in% c("sl", "srs")) {
      found$log_likelihood
    } else {
      NA_real_
    },
    p_binormal = found$p_binormal
  )
}

contradicts_model <- function(p_binormal) isTRUE(p_binormal < 0.01)

is_misfit <- function(fit) {
  fit$settings$method != "robust" && contradicts_model(fit$parameters$p_binormal)
}

misfit_note <- "The data contradict the binormal model, so this curve is likely to be biased."

report_design <- function(fit, ignored_components) {
  if (is_misfit(fit) && !any(as.character(ignored_components[fit$rows]) != "0")) {
    caution(
      "binormal",
      misfit_note,
      "Use the default method, which assumes no distribution, or see tds_check()."
    )
  }
  lost <- which(fit$weights == 0 & fit$regions$sampled > 0)
  if (length(lost) > 0 && fit$settings$method != "sl") {
    caution(
      "region",
      sprintf(
        "The random sample has nobody in region %s, so its %s get no weight.",
        list_some(lost),
        count_of(sum(fit$regions$sampled[lost]), "subject")
      ),
      "Give the parent `cohort` to the default method, which then uses them."
    )
  }
  if (any(as.character(ignored_components[fit$rows]) != "0")) {
    caution(
      "design",
      "`method = \"srs\"` ignores the design, so it is biased for this sample.",
      "Use the default method, or only component 0."
    )
  }
}
