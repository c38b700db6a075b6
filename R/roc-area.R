#' Full, partial and two-way partial AUC
#'
#' The area under the ROC curve within the rectangle that `fpr` and `tpr` span. Limiting one gives a
#' partial AUC, and limiting both the two-way partial AUC (Yang et al. 2019). The curve is a
#' straight line across a tie. Given values rather than a fit, it builds no curve, which makes it
#' the quick way to many or large AUCs. For an interval, give the same ranges to `glance()` of a
#' fit.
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
  censoring = "conditional",
  by = NULL,
  folds = NULL,
  repeats = NULL,
  threads = NULL
) {
  check_no_dots(...)
  scope <- area_scope(fpr, tpr, scale)
  areas_of <- function(data) {
    cpp_roc_areas(data, scope, new_runner(threads, n_values = n_values(data)))
  }
  if (!missing(x) && inherits(x, c("roc_fit", "tds_fit"))) {
    check_only_fit()
    if (!is.null(y)) {
      fail("argument", "A fit takes no `y`.", "Name a range, as in `fpr = c(0, 0.2)`.")
    }
    cells <- roc_cells(x)
    check_scope(scope, cells)
    of_cell <- function(cell) {
      if (is_whole_square(scope)) cell$result$auc else areas_of(roc_data(cell))$area
    }
    return(present_areas(lapply(cells, of_cell), cells, scope))
  }
  if (!missing(x) && inherits(x, "glm")) {
    fail("model", "A model's area needs cross-validation.", "Use roc_area(roc_fit(model)).")
  }
  input <- read_input(needs_weight_type = FALSE)
  check_one_outcome(input)
  cells <- lapply(input$outcomes, as_cell, input$markers)
  check_scope(scope, cells)
  found <- tallied_areas(cells, scope, threads) %||%
    map_cells(cells, \(cell) areas_of(roc_data(cell)))
  areas <- Map(cells, found, f = function(cell, found) {
    in_group(cell$outcome, report_gaps(cell, found))
    found$area
  })
  present_areas(areas, cells, scope)
}

# A fast path for several classes, and for sparse matrices. NULL where it does not serve.
tallied_areas <- function(cells, scope, threads) {
  data <- roc_data(cells[[1]])
  if (!is_whole_square(scope) || !has_no_design(data$samples)) {
    return(NULL)
  }
  areas_of <- function(codes, n) {
    runner <- new_runner(threads, n_values = n_values(data))
    cpp_class_areas(data$values, codes, n, data$lower, runner)
  }
  codes <- class_codes(cells)
  if (!is.null(codes)) {
    areas_of(codes, length(cells))
  } else if (is_sparse(data$values)) {
    lapply(cells, function(cell) areas_of(as.integer(cell$samples$labels), 2)[[2]])
  }
}

# A bare number has no printout to say what was dropped.
report_gaps <- function(cell, found) {
  names <- cell$markers$name
  n_dropped <- count_dropped_rows(cell$outcome, found, roc_data(cell))
  lost <- which(is.na(found$area))
  if (length(lost) > 0) {
    notes <- paste0(
      quote_name(names),
      ": ",
      marker_notes(cell$markers$problem, found, n_dropped, found$area)
    )
    if (length(lost) == length(names)) {
      fail("one_class", notes[1])
    }
    cause <- sprintf("No area for %s.", count_of(length(lost), "marker"))
    tell("no_area", cause, utils::head(notes[lost], 3))
    n_dropped <- n_dropped[-lost]
  }
  if (max(n_dropped) > 0) {
    tell("dropped", describe_dropped(cell$outcome, n_dropped))
  }
}

# `areas` has a vector for each of `cells`.
present_areas <- function(areas, cells, scope) {
  names <- unlist(lapply(cells, function(cell) cell$markers$name))
  if (length(cells) > 1) {
    names <- paste0(names, ", ", rep(group_labels(cells), lengths(areas)))
  }
  areas <- unlist(areas)
  if (scope$scale == "mcclish" && !is_whole_square(scope)) {
    note_markers(tell, "below_chance", names, areas < 0.5, "below chance in this range.")
  }
  structure(
    areas,
    names = if (length(areas) > 1) names,
    scale = if (!is_whole_square(scope)) describe_scope(scope)
  )
}
