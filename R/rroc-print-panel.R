# A panel's tables, on the console and in a manuscript.

panel_types <- c("markers", "points", "selection", "size")

#' @rdname autoplot.rroc_panel
#' @export
tidy.rroc_panel <- function(x, type = "markers", ...) {
  if (!check_choice(type, c(panel_types, roc_table_types)) %in% panel_types) {
    return(tidy.roc_fit(x, type, ...))
  }
  cells <- cells_of(x)
  check_tidy_dots(..., level = fit_level(cells))
  stack_cells(
    cells,
    switch(
      type,
      markers = panel_markers,
      points = points_table,
      selection = function(cell) cell$selection,
      size = size_table
    )
  )
}

panel_markers <- function(cell) {
  model <- cell$markers$model
  inputs <- model$inputs
  of_steps <- function(f, kind = 0) vapply(model$steps, f, kind)
  as_table(
    marker = inputs$markers$name,
    direction = of_steps(function(steps) steps_direction(steps$points), ""),
    bend = as_reported(
      of_steps(function(steps) steps$starts[steps$bend]),
      rule_scales(inputs, "range")
    ),
    span = of_steps(function(steps) diff(range(steps$points))),
    picked = cell$selection$picked[cell$selection$in_panel],
    n_missing = vapply(
      inputs$markers$values,
      function(x) sum(is.na(x) & in_use(inputs$samples)),
      0L
    )
  )
}

# Both ends count if the smaller arm has a quarter of the larger one's height.
steps_direction <- function(points) {
  ends <- points[c(1, length(points))]
  if (min(ends) - min(points) > (max(ends) - min(points)) / 4) {
    "outside"
  } else if (max(points) - max(ends) > (max(points) - min(ends)) / 4) {
    "inside"
  } else if (ends[2] >= ends[1]) {
    "higher"
  } else {
    "lower"
  }
}

points_table <- function(cell) {
  model <- cell$markers$model
  of_marker <- function(steps, name, scale) {
    cuts <- report_thresholds(steps$starts[-1], scale)
    as_table(
      marker = rep(name, length(steps$points)),
      from = c(-Inf, cuts),
      below = c(cuts, Inf),
      points = steps$points
    )
  }
  inputs <- model$inputs
  stack_tables(Map(of_marker, model$steps, inputs$markers$name, rule_scales(inputs, "range")))
}

size_table <- function(cell) {
  sizes <- cell$sizes[c("auc", "std.error", "conf.low", "conf.high")]
  do.call(as_table, c(list(size = seq_len(nrow(sizes))), sizes))
}

#' @rdname rocrange-format
#' @export
format.rroc_panel <- function(x, ..., digits = 2) {
  rows <- stack_cells(cells_of(x), hand_table)
  values <- as.list(rows)[seq(match(".term", names(rows)) + 1, ncol(rows) - 1)]
  columns <- c(
    group_columns(rows, ".term"),
    text_column("Term", rows$.term),
    unlist(
      unname(Map(text_column, names(values), lapply(values, \(x) replace(x, is.na(x), "")))),
      FALSE
    ),
    new_column_spec("Points", function(digits) {
      # A coefficient is multiplied, and so is its rounding error.
      is_rate <- grepl("^times ", values[[1]])
      ifelse(
        is_rate,
        format_marker(rows$.points, NULL, digits + 3),
        format_figure(rows$.points, digits)
      )
    })
  )
  manuscript_table(columns, digits, ...)
}

# Under strata there is a column of values for each.
hand_table <- function(cell) {
  model <- cell$markers$model
  strata <- model$inputs$outcome$design$strata
  levels <- class_text(strata$levels)
  shown <- if (is.null(strata)) list(NULL) else as.list(order(strata$levels, method = "radix"))
  headers <- if (is.null(strata)) "Value" else paste("Value in", levels[unlist(shown)])
  block <- function(term, values, points) {
    values <- rlang::set_names(rep_len(values, length(headers)), headers)
    columns <- lapply(c(list(.term = term), values), rep_len, length(points))
    do.call(as_table, c(columns, list(.points = unname(points))))
  }
  covariates <- covariate_rows(model)
  of_marker <- function(j) {
    ranges <- lapply(shown, function(stratum) c(step_ranges(model, j, stratum), "missing"))
    block(model$inputs$markers$name[j], ranges, c(model$steps[[j]]$points, 0))
  }
  stack_tables(c(
    list(
      block("Constant", list("always"), model$constant),
      block(covariates$term, list(covariates$value), model$coefficients),
      block(strata$name %||% "", list(levels[unlist(shown)]), model$offsets[unlist(shown)])
    ),
    lapply(seq_along(model$steps), of_marker),
    list(block("Risk", list("1 / (1 + exp(-sum of points))"), NA_real_))
  ))
}

# What each coefficient is for. A computed term is spelt out with the numbers that it has locked.
covariate_rows <- function(model) {
  spec <- model$covariates
  term <- as.character(model$columns)
  value <- rep("times its value", length(term))
  for (name in names(spec$recipes)) {
    levels <- spec$levels[[name]] %||% "TRUE"
    level <- match(model$columns, paste0(name, levels))
    value[!is.na(level)] <- levels[level[!is.na(level)]]
    time <- Find(is.object, spec$recipes[[name]]$prototypes)
    value[model$columns == name & inherits(time, "Date")] <- "times its days since 1970-01-01"
    value[model$columns == name & inherits(time, "POSIXt")] <- "times its seconds since 1970-01-01"
    part <- substring(model$columns, nchar(name) + 1)
    is_own <- startsWith(model$columns, name) & (!is.na(level) | grepl("^[0-9]*$", part))
    is_own <- is_own & (model$columns == name | !model$columns %in% names(spec$recipes))
    part <- ifelse(is.na(level) & nzchar(part), paste(", column", part), "")
    term[is_own] <- paste0(term_name(spec$recipes[[name]]$call), part[is_own])
  }
  knots <- model$knots
  list(
    term = c(term, term[knots$column]),
    value = c(value, sprintf("times any excess over %s", format_marker(knots$at, NULL, 10)))
  )
}

# As in "2.5 to < 4", in the marker's units: in those of one `stratum`, if they differ.
step_ranges <- function(model, j, stratum = NULL) {
  inputs <- model$inputs
  values <- inputs$markers$values[[j]]
  cuts <- model$steps[[j]]$starts[-1]
  if (!is.null(stratum)) {
    in_units <- function(cut) {
      cpp_threshold_by_stratum(values, inputs$samples, "range", FALSE, cut, stratum)[stratum]
    }
    cuts <- vapply(cuts, in_units, 0)
  }
  scale <- inputs$markers$scale[[j]]
  from <- c(-Inf, cuts)
  to <- c(cuts, Inf)
  levels <- scale_levels(scale)
  if (!is.null(levels)) {
    return(mapply(from, to, FUN = function(a, b) toString(names(levels)[levels >= a & levels < b])))
  }
  texts <- format_thresholds(cuts, if (!is.null(values)) list(values), list(scale), digits = 6)
  low <- c("", texts)
  high <- c(texts, "")
  ranges <- ifelse(nzchar(low), sprintf("%s to < %s", low, high), paste("<", high))
  ranges[!nzchar(high)] <- ifelse(nzchar(low), paste(">=", low), "any")[!nzchar(high)]
  # In a stratum, a step can be too narrow to have values.
  replace(ranges, !(from < to) %in% TRUE & !(is.null(stratum) & to == Inf), "")
}

#' @export
print.rroc_panel <- function(x, ...) {
  check_no_dots(...)
  cells <- cells_of(x)
  for (cell in cells) {
    print_panel_cell(cell)
  }
  say(
    sprintf(
      "The AUCs are those of held-out samples, %s. Each fold picked its markers again.",
      describe_validation(cells[[1]]$settings)
    ),
    "The direction says where the cases lie, and the span how far a marker moves the log odds.",
    "format() gives the points from which to compute a risk."
  )
  invisible(x)
}

print_panel_cell <- function(cell) {
  row <- cell$result
  markers <- panel_markers(cell)
  covariates <- cell$markers$model$covariates$columns
  say(
    "Panel of",
    count_of(nrow(markers), "marker"),
    "for",
    paste0(describe_outcome(cell$outcome), ","),
    "picked among",
    format_count(cell$settings$n_candidates)
  )
  say(
    describe_samples(list(replace(cell, "outcome", list(without_group(cell$outcome))))),
    if (length(covariates) > 0) sprintf("Every model has %s.", list_some(quote_name(covariates))),
    if (sum(markers$n_missing) > 0) {
      sprintf(
        "In the panel's markers, %s counted as the average.",
        count_of(sum(markers$n_missing), "missing value")
      )
    }
  )
  say()
  aucs <- with_markers(cell, c(list(panel = cell$markers$values[[1]]), cell$rivals))$result
  level <- cell$settings$conf_level
  say_columns(c(
    text_column(c(" ", "Model"), sub("^(.)", "\\U\\1", aucs$marker, perl = TRUE)),
    estimate_column(c("AUC", "Cross-validated AUC"), aucs$auc, aucs$conf.low, aucs$conf.high, level)
  ))
  say()
  verdict <- c(
    if (length(covariates) > 0) {
      sprintf(
        "The markers add %s to the covariates' AUC.",
        with_interval(row$gain, row$gain_low, row$gain_high, 3)
      )
    },
    describe_fold_aucs(cell),
    if (!isTRUE(row$conf.low > 0.5)) "The panel may be no better than chance."
  )
  if (length(verdict) > 0) {
    say(verdict)
    say()
  }
  say_columns(c(
    text_column(c("marker", "Marker"), markers$marker, shorten(markers$marker, 60)),
    text_column(c("direction", "Direction"), markers$direction),
    number_column(c("span", "Span"), markers$span, 2),
    text_column(c("picked", "Picked in folds"), sprintf("%.0f%%", 100 * markers$picked))
  ))
  say()
}

without_group <- function(outcome) {
  outcome$design$by <- NULL
  outcome
}
