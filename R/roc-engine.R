# What the classical analyses share.

roc_most_resampled <- 5e7

n_values <- function(data) as.double(length(data$samples$labels)) * length(data$lower)

as_count <- function(n) if (all(n <= .Machine$integer.max)) as.integer(n) else n

# For each marker. With weights or repeats, the core's class sizes are not numbers of rows.
count_dropped_rows <- function(outcome, found, data) {
  if (is.null(c(data$samples$weights, data$samples$repeats))) {
    return(count_dropped(outcome, found$n_pos, found$n_neg))
  }
  n_missing <- function(j) sum(is.na(marker_values(data, j)) & !is.na(data$samples$labels))
  outcome$n_missing + vapply(seq_along(data$lower), n_missing, 0)
}

boot_plan <- function(n_boot, samples, stratified = TRUE) {
  n_boot <- check_count(n_boot, 20, 1e6)
  n_samples <- if (samples$are_counts) {
    sum(samples$weights %||% length(samples$labels))
  } else {
    length(samples$labels)
  }
  if (n_samples > roc_most_resampled) {
    fail_limit("A bootstrap", roc_most_resampled, n_samples, "samples")
  }
  list(n_boot = n_boot, seed = draw_seed(), stratified = check_flag(stratified))
}

roc_cells <- function(fit) {
  if (!inherits(fit, c("roc_fit", "tds_fit"))) {
    fail_argument("fit", "a fit from roc_fit() or tds_fit()", fit)
  }
  cells_of(as_roc_fit(read_saved(fit)))
}

# A fit has settled its data.
check_only_fit <- function(frame = parent.frame()) {
  check_unused(data_arguments, "Give %s to roc_fit(), not with a fit.", frame = frame)
}

# Other families' fits can stand in for a classical one. Given a `partner` of the same samples, the
# result has both their markers.
as_roc_fit <- function(x, partner = NULL) UseMethod("as_roc_fit")

#' @export
as_roc_fit.roc_fit <- function(x, partner = NULL) x

# The numbers of the fit's analysed markers, or of those named.
fit_markers <- function(cell, marker = NULL) {
  analysed <- which(!is.na(cell$result$auc))
  if (is.null(marker)) {
    return(analysed)
  }
  names <- cell$result$marker
  chosen <- analysed[match(marker, if (is.numeric(marker)) analysed else names[analysed])]
  if (length(chosen) == 0 || anyNA(chosen)) {
    wanted <- sprintf("among the analysed markers (%s)", list_some(quote_name(names[analysed])))
    fail_argument("marker", wanted, marker)
  }
  if (!is.numeric(marker)) {
    check_one_marker_each(marker, names)
  }
  chosen
}

check_one_marker_each <- function(wanted, names) {
  shared <- intersect(wanted, names[duplicated(names)])
  if (length(shared) > 0) {
    fail(
      "marker",
      sprintf(
        "Markers %s are all named %s.",
        list_some(which(names == shared[1])),
        quote_name(shared[1])
      ),
      "Give each its own name, or choose one by its number in `marker`."
    )
  }
}

fit_level <- function(cells, conf_level = NULL) {
  check_share(conf_level %||% cells[[1]]$settings$conf_level, "conf_level")
}

# Whether the counts at a cut-off are numbers of samples.
are_counted <- function(samples) samples$are_counts && is.null(c(samples$regions, samples$times))

has_folds <- function(cell) !is.null(cell$samples$folds)

# Cut-offs and comparisons take a marker in its stated direction, which may be the wrong one.
note_reversed <- function(cell, j) {
  note_markers(
    tell,
    "direction",
    cell$markers$name[j],
    cell$result$auc[j] < 0.5 & is.null(cell$markers$model),
    "the AUC is below 0.5, so it runs the other way and its cut-offs are poor.",
    "If the other direction is the expected one, set `direction` in roc_fit()."
  )
}

# The markers that separate the classes best, in either direction, come first.
strongest_first <- function(aucs) order(-abs(aucs - 0.5))

one_fit_marker <- function(cell, marker) {
  chosen <- fit_markers(cell, marker)
  if (length(chosen) > 1) {
    fail(
      "marker",
      sprintf("Expected one marker, not %s.", format_count(length(chosen))),
      sprintf("Choose one, as in `marker = %s`.", quote_text(cell$result$marker[chosen[1]]))
    )
  }
  chosen
}

# Says one thing about the markers for which `applies` is TRUE.
note_markers <- function(signal, kind, names, applies, text, cure = NULL) {
  if (any(applies, na.rm = TRUE)) {
    signal(kind, paste0(list_some(quote_name(unique(names[which(applies)]))), ": ", text), cure)
  }
}

describe_directions <- function(cell) {
  if (length(unique(cell$markers$lower)) == 1) {
    describe_direction(if (cell$markers$lower[1]) "lower" else "higher")
  }
}

roc_notes <- c(
  constant = constant_note,
  too_few = "There is no interval: each class needs 2 samples, from different subjects.",
  no_variance = "The estimated variance is zero, so any interval rests on the class sizes alone."
)

# A row for each marker, or for those numbered `j`.
area_table <- function(
  cell,
  scope = area_scope(),
  conf_level = cell$settings$conf_level,
  threads = 1,
  j = NULL
) {
  check_scope(scope, list(cell))
  data <- roc_data(cell, j)
  runner <- new_runner(threads, n_values = n_values(data))
  found <- cpp_roc_summary(data, scope, cell$settings$interval, conf_level, runner)
  area <- found$area
  problem <- cell$markers$problem %||% rep(NA_character_, length(data$lower))
  n_dropped <- count_dropped_rows(cell$outcome, found, data)
  note <- marker_notes(problem, found, n_dropped, area$estimate)
  note[is.na(note) & found$constant] <- roc_notes[["constant"]]
  note[is.na(note) & is.na(area$std.error)] <- roc_notes[["too_few"]]
  note[is.na(note) & area$std.error %in% 0] <- roc_notes[["no_variance"]]
  if_readable <- function(counts) replace(as_count(counts), !is.na(problem), NA)
  table <- as_table(
    marker = cell$markers$name[j %||% TRUE],
    auc = area$estimate,
    std.error = area$std.error,
    conf.low = area$conf.low,
    conf.high = area$conf.high,
    p.value = found$p.value,
    n_pos = if_readable(found$n_pos),
    n_neg = if_readable(found$n_neg),
    n_dropped = if_readable(n_dropped),
    note = note
  )
  heterogeneity <- if (is_whole_square(scope)) {
    heterogeneity_column(found$heterogeneity, data$samples)
  }
  if (is.null(heterogeneity)) table else do.call(as_table, append(as.list(table), heterogeneity, 6))
}

# table_of(cell, j) for every analysed marker.
stack_markers <- function(cells, table_of) {
  stack_cells(cells, function(cell) {
    analysed <- fit_markers(cell)
    tables <- lapply(analysed, table_of, cell = cell)
    marker <- rep(cell$markers$name[analysed], vctrs::list_sizes(tables))
    vctrs::vec_cbind(as_table(marker = marker), stack_tables(tables))
  })
}
