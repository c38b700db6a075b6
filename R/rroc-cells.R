# The cells of a fit, or of some rows of a screen, ready to apply.
#
# Each has the numbers `j` of its rows' markers, and those markers' `rules` as the rows, which are
# `shown`, state them.
# `found` has them as the search left them.
rroc_cells <- function(x, n_best = Inf, leads_higher = FALSE) {
  x <- read_saved(x)
  if (inherits(x, "rroc_fit")) {
    return(lapply(cells_of(x), function(cell) with_rows(cell, cell$result)))
  }
  check_screen(x)
  cells <- cells_of(x)
  rows <- rule_rows(x)
  own <- lapply(cells, function(cell) which(is_of_outcome(rows, cell$outcome)))
  if (any(tabulate(unlist(own), nrow(rows)) != 1)) {
    fail("data", "Not every row says which of the screen's outcomes or groups it is for.")
  }
  has_rows <- lengths(own) > 0
  Map(
    function(cell, own) {
      with_rows(
        cell,
        utils::head(if (leads_higher) higher_first(rows[own, ], cell) else rows[own, ], n_best)
      )
    },
    cells[has_rows],
    own[has_rows]
  )
}

# What marks a class against the rest is what it has more of.
higher_first <- function(rows, cell) {
  if (!is_against_rest(cell$outcome) || is.null(rows[["auc"]])) {
    return(rows)
  }
  j <- marker_positions(rows, cell$markers$name)
  is_lower <- rep_len(cell$settings$direction == "lower", length(cell$markers$name))[j]
  is_higher <- (rows$auc > 0.5) != is_lower & rows$auc != 0.5
  is_hit <- (rows[["q.value"]] %||% rep(NA, nrow(rows))) < 0.05
  rows[order(!is_hit %in% TRUE, !is_higher %in% TRUE), ]
}

with_rows <- function(cell, rows, j = marker_positions(rows, cell$markers$name)) {
  if (anyNA(j)) {
    fail(
      "data",
      sprintf("The screen has no marker %s.", quote_name(rows$marker[is.na(j)][1])),
      "A row finds its marker by `marker`, and among several of one name by `position`."
    )
  }
  cell$j <- j
  cell$shown <- rows
  cell$found <- take_rules(cell$rules, j)
  cell$rules <- shown_rules(rows, cell)
  cell
}

# The one cell that is for `outcome`.
one_rroc_cell <- function(x, outcome = NULL) {
  cells <- rroc_cells(x)
  names <- vapply(cells, function(cell) cell$outcome$name, "")
  cells <- cells[names == one_outcome(outcome, unique(names))]
  check_supported("transform", cells)
  cells[[1]]
}

one_outcome <- function(outcome, outcomes) {
  check_choice(outcome %||% if (length(outcomes) == 1) outcomes, outcomes, "outcome")
}

check_screen <- function(x) {
  if (!inherits(x, "rroc_screen")) {
    fail_argument("x", "a result of rroc_fit() or rroc_screen()", x)
  }
  if (is.null(attr(x, "analysis"))) {
    fail(
      "data",
      "Rows were bound to this table that are not its screen's, or were edited before.",
      c(
        "Use one screen at a time, and edit its rows after binding them, or bind with rbind().",
        "Only rroc_transform() with `newdata` takes rows of several screens."
      )
    )
  }
}

# The rows that state a rule.
rule_rows <- function(x) {
  check_has_columns(x, c("marker", "part", "threshold"))
  rows <- plain_table(x)[!is.na(x$part), ]
  if (nrow(rows) == 0) {
    fail("data", "The table has no row for an analysed marker.")
  }
  rows$marker <- as.character(rows$marker)
  rows
}

marker_positions <- function(rows, names) {
  j <- match(rows$marker, names)
  is_repeated <- rows$marker %in% names[duplicated(names)]
  j[is_repeated] <- rows[["position"]][is_repeated] %||% NA
  replace(j, !(names[j] == rows$marker) %in% TRUE, NA)
}

# Rows without a screen behind them have what they show, in plain numbers, and nothing else.
bare_cell <- function(x, outcome) {
  rows <- rule_rows(x)
  outcomes <- as.character(unique(rows[["outcome"]]))
  if (length(outcomes) > 1 || !is.null(outcome)) {
    rows <- rows[rows[["outcome"]] %in% one_outcome(outcome, outcomes), ]
  }
  if ("quantile" %in% rows[["threshold_scale"]]) {
    fail("data", "These thresholds are quantiles, which only their own screen can apply.")
  }
  # A range applies unless its row says that it does not.
  if (is.logical(rows[["restrict"]])) {
    rows$restrict <- !rows$restrict %in% FALSE
  }
  rows <- rows[!names(rows) %in% c("direction", "cutoff", "cutoff_high")]
  n <- nrow(rows)
  whole <- new_rule(rep(NA_real_, n), FALSE)
  cell <- list(
    markers = list(name = rows$marker, scale = vector("list", n)),
    rules = list(
      restricted = whole,
      unrestricted = whole,
      both_ends = whole,
      restrict = rep(TRUE, n)
    )
  )
  with_rows(cell, rows, seq_len(n))
}
