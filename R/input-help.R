#' Markers and outcomes: the rules for every analysis
#'
#' Every analysis takes its data in three spellings:
#' ```
#' f(outcome ~ marker, data)
#' data |> f(outcome ~ marker)
#' f(x, y)   # x: a vector, or a matrix or data frame with samples in rows
#' ```
#'
#' @section Formulas:
#' Join markers with `+`. `.` stands for every column that can be a marker, less those that the
#' outcome or the design uses, and `- id` leaves one out. A marker can be computed, as in
#' `log(x)` or `I(a / b)`. A name such as `IL-6` needs backticks. Names come back unchanged. Several
#' outcomes are written `cbind(a, b) ~ .`.
#'
#' `.` leaves out, and names, a column that only counts the rows, such as a patient number: in a
#' table sorted by class it would be the best marker. To analyse such a column, name it.
#'
#' New data are matched by name, and a computed marker is computed again. That is refused for a term
#' such as `rank(x)` or `x / mean(x)`, whose value for one sample depends on the others.
#'
#' @section Outcomes:
#' An outcome coded 0/1 or `FALSE`/`TRUE`, also as text or factor levels, has 1 or `TRUE` as its
#' positive class. Any other needs `positive`, because R packages disagree on which level is the
#' event. With more than two values it needs `negative` too, so `"Yes"` and `"yes"` are never merged
#' unasked. Rows in neither class are left out and counted. Blank text counts as missing.
#'
#' Rows without an outcome are dropped, unless their lack clearly goes with a marker. That is so
#' when the marker decided who had the reference test, and every figure from the rest is then
#' biased. The call stops: use [tds_fit()], or remove those rows yourself. Outcomes that are missing
#' at random raise this alarm in fewer than 1 of 1,000 tables, however many markers there are.
#'
#' @section Markers:
#' A marker is anything with a meaningful order: numbers, logicals, ordered factors, dates, times,
#' and classed numbers such as `integer64` or labelled values. Infinite values keep their place in
#' the order. Text and unordered factors are refused, since `"10"` sorts before `"9"`. A value such
#' as -999 that is repeated far outside all others is pointed out, as it often stands for "missing".
#'
#' In results a threshold is a plain number: the level's position for an ordered factor, days since
#' 1970 for a date, seconds for a time.
#'
#' @section Large tables:
#' Integer matrices and sparse ones (`dgCMatrix`) are read where they are, never copied or made
#' dense; Matrix's other sparse classes are converted to that one. A `SummarizedExperiment`, an
#' `ExpressionSet` and limma's `EList` are read in place too, with their markers in rows: in
#' `f(outcome ~ ., experiment)` the outcome is a column of its `colData`, `.` is every row of the
#' assay, and a name can be either. If markers and outcome both have sample names, they must agree.
#'
#' @section What you can rely on:
#' The order of the rows changes a result only by the error of its permutations, folds or bootstrap.
#' The names of columns and levels change nothing, and an increasing transformation of a marker only
#' the units of its thresholds. An argument that does not apply is an error. A result holds only the
#' columns that it used, without row names. Of your workspace it keeps just the functions that its
#' terms call, with the values that those use. A new sample's class depends on that sample alone.
#'
#' @section Conditions:
#' Errors have class `rocrange_error`, warnings `rocrange_warning` and messages `rocrange_message`.
#'
#' @param x A formula; or the data frame, with the formula as `y`; or the markers as a vector, a
#'   matrix or a data frame. See [rocrange-input].
#' @param y The data frame for a formula `x`; or the formula; or the outcome, a vector with a value
#'   for each sample.
#' @param ... Must be empty: the arguments that follow are given by name.
#' @param data A data frame, as another place for a formula's data.
#' @param assay For a `SummarizedExperiment` with several assays, the name or number of one.
#' @param positive,negative The outcome's values in each class; vectors. Not needed for 0/1 and
#'   logical outcomes. With several outcomes, they apply to all, or are lists named by outcome.
#' @param direction `"higher"` if higher values point to the positive class, or `"lower"`; one
#'   string, one for each marker, or named by marker, as in `c(albumin = "lower")`. It is never
#'   guessed from the data, which would bias the AUC upwards.
#' @param na_rm `TRUE` drops rows with a missing value, marker by marker, and counts them. `FALSE`
#'   makes them an error.
#' @param threads The most threads to use, a whole number. The default is
#'   `getOption("rocrange.threads")`, else the environment variable `RCPP_PARALLEL_NUM_THREADS`,
#'   else [parallelly::availableCores()]. Results do not depend on it.
#' @name rocrange-input
#' @examples
#' visits <- data.frame(
#'   group = rep(c("control", "case"), each = 4),
#'   `IL-6` = c(1, 2, 4, 6, 3, 5, 7, 8),
#'   check.names = FALSE
#' )
#' try(rroc_fit(group ~ `IL-6`, visits))
#' rroc_fit(group ~ `IL-6`, visits, positive = "case")
NULL
