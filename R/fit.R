# A fit is a list of cells: one for each outcome, group and horizon, and so often just one.
#
# A cell has the `outcome` without its rows, the `samples`, its group's `rows` of the data, the
# `markers` with their `values` and whether they run `lower`, its `settings` and its `result`.

as_cell <- function(outcome, markers = NULL) {
  list(
    outcome = outcome_summary(outcome),
    samples = outcome$samples,
    rows = outcome$group_rows,
    markers = markers
  )
}

# As they are saved: a cell leaves out markers that are those of the cell before.
stored_cells <- function(cells, keep_data = TRUE) {
  before <- c(list(NULL), lapply(cells, `[[`, "markers"))
  store <- function(cell, before) {
    cell$samples <- if (keep_data) own_copy(cell$samples)
    if (identical(cell$markers, before)) {
      cell$markers <- NULL
    } else {
      cell$markers$problem <- NULL
      cell$markers$values <- if (keep_data) own_values(cell$markers$values)
    }
    cell
  }
  Map(store, cells, before[seq_along(cells)])
}

new_fit <- function(cells, class) new_saved(list(cells = stored_cells(cells)), class)

# Of a fit, or of a screen.
cells_of <- function(x) {
  cells <- saved_fields(read_saved(x))$cells
  for (k in seq_along(cells)[-1]) {
    cells[[k]]$markers <- cells[[k]]$markers %||% cells[[k - 1]]$markers
  }
  cells
}

# Errors say which group they are about.
map_cells <- function(cells, f, ...) {
  lapply(cells, function(cell) in_group(cell$outcome, f(cell, ...)))
}

# table_of(cell) for all, one below the other, with the groups' columns in front.
stack_cells <- function(cells, table_of, ...) {
  stack_tables(map_cells(cells, function(cell) with_group(table_of(cell, ...), cell$outcome)))
}

cell_results <- function(cells) stack_tables(lapply(cells, `[[`, "result"))

has_groups <- function(cells) length(cells) > 1 || !is.null(cells[[1]]$outcome$design$by)

# What the core's classical bindings take, for all markers or those numbered `j`.
roc_data <- function(cell, j = NULL) {
  markers <- cell$markers
  list(
    values = if (is.null(j)) markers$values else some_markers(markers$values, j),
    lower = markers$lower[j %||% TRUE],
    samples = cell$samples
  )
}

# What tells each cell from the others, as in "sex = f".
group_labels <- function(cells) {
  groups <- lapply(cells, function(cell) cell$outcome$group)
  is_shared <- function(name) length(cells) > 1 && length(unique(lapply(groups, `[[`, name))) == 1
  differing <- Filter(Negate(is_shared), unique(unlist(lapply(groups, names))))
  label <- function(cell) {
    group <- cell$outcome$group[names(cell$outcome$group) %in% differing]
    if (isTRUE(cell$outcome$is_cohort) && length(group) == 1) {
      as_shown(group[[1]])
    } else {
      describe_group(group)
    }
  }
  vapply(cells, label, "")
}

# The classes and the design of one cell, or what those of several have in common.
describe_cells <- function(cells, n_pos, n_neg, n_dropped) {
  outcomes <- lapply(cells, `[[`, "outcome")
  first <- outcomes[[1]]
  if (!has_groups(cells)) {
    return(c(
      describe_classes(first, max(n_pos, na.rm = TRUE), max(n_neg, na.rm = TRUE)),
      describe_dropped(first, stats::na.omit(n_dropped)),
      describe_design(first)
    ))
  }
  contrasts <- unique(vapply(outcomes, describe_contrast, ""))
  positives <- vapply(outcomes, function(outcome) as_shown(class_name(outcome$positive)), "")
  adjusted <- c(
    first$design$strata$name,
    first$design$covariates$columns,
    first$design$subject$name
  )
  c(
    if (length(contrasts) == 1) {
      paste0("Classes: ", contrasts, ".")
    } else {
      paste0("Positive classes: ", list_some(positives), ".")
    },
    describe_states(first),
    if (!is.null(first$horizon)) "The figures allow for the samples censored before the horizon.",
    if (length(adjusted) > 0) sprintf("The figures allow for %s.", list_some(quote_name(adjusted))),
    if (any(n_dropped > 0, na.rm = TRUE)) "glance() counts the rows dropped for missing values."
  )
}
