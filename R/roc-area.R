#' Full, partial and two-way partial AUC
#'
#' The area under the ROC curve within the rectangle that `fpr` and `tpr` span. Limiting one gives a
#' partial AUC, and limiting both the two-way partial AUC (Yang et al. 2019). The curve is a
#' straight line across a tie. Given values rather than a fit, it builds no curve, which makes it
#' the quick way to many or large AUCs.
#'
#' @inheritParams roc_fit
#' @param x A fit from [roc_fit()], or data in any of the spellings of [rocrange-input].
#' @param fpr,tpr Ranges of the false and the true positive rate; two rising numbers from 0 to 1.
#'   Specificity is `1 - fpr`, so specificities of 0.9 to 1 are `fpr = c(0, 0.1)`.
#' @param scale `"raw"`; `"rectangle"`, divided by the rectangle's area; or `"mcclish"`, stretched
#'   so that chance is 0.5 and a perfect marker 1 (McClish 1989).
#' @return A number, or a named one for each of several markers or groups; `NA` with a message for a
#'   marker that cannot be analysed. A partial area says what it is in its attribute `scale`.
#' @references McClish DK (1989). Analyzing a portion of the ROC curve. *Medical Decision Making* 9,
#'   190-195.
#'
#'   Yang H, Lu K, Lyu X, Hu F (2019). Two-way partial AUC and its properties. *Statistical Methods
#'   in Medical Research* 28, 184-195.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' pima <- MASS::Pima.tr
#' roc_area(pima[1:7], pima$type, positive = "Yes")
#' fit <- roc_fit(type ~ glu, pima, positive = "Yes")
#' roc_area(fit, fpr = c(0, 0.2), scale = "mcclish")
#' roc_area(fit, fpr = c(0, 0.4), tpr = c(0.6, 1))
roc_area <- function(
  x,
  y = NULL,
  ...,
  fpr = c(0, 1),
  tpr = c(0, 1),
  scale = "raw",
  data = NULL,
  assay = NULL,
  positive = NULL,
  negative = NULL,
  direction = "higher",
  na_rm = TRUE,
  weights = NULL,
  weight_type = NULL,
  strata = NULL,
  covariates = NULL,
  subject = NULL,
  horizon = NULL,
  by = NULL,
  threads = NULL
) {
  check_no_dots(...)
  region <- roc_region(fpr, tpr, scale)
  areas_of <- function(data) {
    cpp_roc_areas(data, region, new_runner(threads, n_values = n_values(data)))
  }
  if (!missing(x) && inherits(x, c("roc_fit", "tds_fit"))) {
    check_only_fit(match.call())
    if (!is.null(y)) {
      fail("argument", "A fit takes no `y`.", "Name a range, as in `fpr = c(0, 0.2)`.")
    }
    fits <- fits_of(check_roc_fit(x))
    of_fit <- function(fit) {
      if (is_model_fit(fit)) marker_area(fit, 1, region) else areas_of(fit$data)$area
    }
    return(present_areas(lapply(fits, of_fit), fits, region))
  }
  if (!missing(x) && is_model(x)) {
    fail("model", "A model's area needs cross-validation.", "Use roc_area(roc_fit(model)).")
  }
  spelled <- list(x = substitute(x), y = substitute(y))
  extras <- rlang::enquos(weights = weights, strata = strata, subject = subject, by = by)
  design <- list(
    covariates = covariates,
    horizon = horizon,
    weight_type = weight_type,
    needs_weight_type = FALSE
  )
  input <- read_input(x, y, data, spelled, positive, negative, na_rm, extras, assay, design)
  check_one_outcome(input)
  parts <- lapply(input$outcomes, function(outcome) {
    list(markers = input$markers, outcome = outcome)
  })
  areas <- lapply(input$outcomes, function(outcome) {
    data <- roc_data(input$markers, outcome, direction)
    found <- areas_of(data)
    in_group(outcome, report_gaps(input$markers, outcome, found, data))
    found$area
  })
  present_areas(areas, parts, region)
}

# A bare number has no printout to say what was dropped.
report_gaps <- function(markers, outcome, found, data) {
  names <- markers$name
  n_dropped <- count_dropped_rows(outcome, found, data)
  lost <- which(is.na(found$area))
  if (length(lost) > 0) {
    notes <- paste0(
      quote_name(names),
      ": ",
      marker_notes(markers, outcome, found, n_dropped, found$area)
    )
    if (length(lost) == length(names)) {
      fail("one_class", notes[1])
    }
    cause <- sprintf("No area for %s.", count_of(length(lost), "marker"))
    tell("no_area", cause, utils::head(notes[lost], 3))
    n_dropped <- n_dropped[-lost]
  }
  if (max(n_dropped) > 0) {
    tell("dropped", describe_dropped(outcome, n_dropped))
  }
}

# `areas` has a vector for each of `fits`.
present_areas <- function(areas, fits, region) {
  names <- unlist(lapply(fits, function(fit) fit$markers$name))
  if (length(fits) > 1) {
    names <- paste0(names, ", ", rep(group_labels(fits), lengths(areas)))
  }
  areas <- unlist(areas)
  if (region$scale == "mcclish" && !is_whole_square(region)) {
    note_markers(tell, "below_chance", names, areas < 0.5, "below chance in this range.")
  }
  structure(
    areas,
    names = if (length(areas) > 1) names,
    scale = if (!is_whole_square(region)) describe_region(region)
  )
}
