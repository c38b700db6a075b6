#' @section Find your function:
#' Start with `vignette("rocrange")`. All analyses take their data by the rules of [rocrange-input].
#' For batches, covariates, repeated samples, follow-up and subgroups, see [rocrange-design].
#'
#' | Question | Functions |
#' |---|---|
#' | How do I read my spreadsheet? | [read_study()] |
#' | Which markers separate my classes, and over what range? | [rroc_screen()], [rroc_fit()] |
#' | Will that hold in the next cohort? | [rroc_validate()], [predict.rroc_fit()] |
#' | Which few markers make a panel, and are its risks true? | [rroc_panel()], [rocrange-risks] |
#' | How do I use the ranges in a model? | [rroc_transform()], [step_restrict()] |
#' | How many samples do I need? | [roc_size()], [rroc_power()], [rroc_generators] |
#' | What are the ROC curve and its area? | [roc_fit()], [roc_area()], [roc_boot()] |
#' | Where to cut, and which marker is better? | [roc_cutoff()], [roc_validate()], [roc_compare()] |
#' | How good is my model, and does a marker add to it? | [roc_fit()], [roc_compare()] |
#' | How do I put a result in my paper? | [rocrange-format] |
#' | Whom should I verify, if that is costly? | [tds_design()], [tds_plan()], [tds_sample()] |
#' | How do I analyse such a study? | [tds_fit()], [tds_roc()], [tds_auc()], [tds_check()] |
#' | How do I count cells in FCS files? | [read_fcs()], [cyto_transform()], [cyto_frequencies()] |
#' | How do I make synthetic samples? | [cyto_fit()], [cyto_simulate()], [cyto_app()] |
#'
#' @section Results:
#' Results are plain R objects that survive [saveRDS()]. They work with `print()`, `tidy()` and
#' `autoplot()`, fits also with `glance()`, and tables with dplyr. In R Markdown they print as text
#' and tables; an explicit `print()` gives the console's form. RStudio lists two report templates
#' under File, New File, R Markdown, From Template.
#' @keywords internal
#' @useDynLib rocrange, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom RcppParallel RcppParallelLibs
#' @importFrom rlang .data %||%
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot
