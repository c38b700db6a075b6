# The one road from checked input to the core's restricted analysis, and back to a table.

rroc_most_samples <- 1e7
rroc_most_relabellings <- 1e8

# `n_perm` is NULL for the default, under which a test can stop early, or be computed.
rroc_settings <- function(input, n_perm, min_kept, max_perm = 0) {
  # The step-down remembers something of every relabelling.
  most <- rroc_most_relabellings / if (length(input$markers$name) > 1) 10 else 1
  n_relabellings <- check_count(n_perm %||% 10000, 0, most, "n_perm")
  n_samples <- vapply(input$outcomes, function(outcome) outcome$n_pos + outcome$n_neg, 0)
  if (max(n_samples) > rroc_most_samples) {
    fail_limit("A restricted analysis", rroc_most_samples, max(n_samples), "samples")
  }
  check_min_kept(min_kept, min(n_samples))
  lower <- input$markers$lower
  direction <- c("higher", "lower")[1 + if (length(unique(lower)) == 1) lower[1] else lower]
  settings <- core_settings(
    direction,
    n_relabellings,
    min_kept,
    check_count(max_perm, 0, 1e9),
    TRUE
  )
  replace(settings, c("stops_early", "may_compute"), is.null(n_perm))
}

# Simulations and folds need only the optima and their p-values.
core_settings <- function(direction, n_perm, min_kept, max_perm = 0, in_full = FALSE) {
  list(
    direction = direction,
    n_perm = n_perm,
    max_perm = max_perm,
    stops_early = FALSE,
    may_compute = FALSE,
    min_kept = as.double(min_kept),
    seed = if (n_perm > 0) draw_seed() else c(0L, 0L),
    with_fwer = in_full,
    with_cv = in_full,
    with_estimates = in_full,
    path = kernel_path()
  )
}

# The option is for the tests: every path gives the same result.
kernel_path <- function() {
  paths <- cpp_kernel_paths()
  path <- check_choice(
    getOption("rocrange.path", "fastest"),
    c("fastest", paths),
    "options(rocrange.path)"
  )
  if (path == "fastest") paths[length(paths)] else path
}

check_min_kept <- function(min_kept, n_samples) {
  is_valid <- is_number(min_kept) &&
    min_kept >= 0 &&
    min_kept <= n_samples &&
    (min_kept < 1 || min_kept == trunc(min_kept))
  if (!is_valid) {
    wanted <- sprintf("a share below 1, or a count up to the %s", count_of(n_samples, "sample"))
    fail_argument("min_kept", wanted, min_kept)
  }
}

# What a result keeps of its settings.
kept_settings <- function(settings) {
  c(
    settings[c("direction", "n_perm", "min_kept", "may_compute")],
    list(verdict = rroc_tests$name[1], has_both_ends = TRUE)
  )
}

# A row for each marker, in the markers' order. `found` is the core's answer.
rroc_table <- function(found, cell, non_zero = NULL) {
  markers <- cell$markers
  outcome <- cell$outcome
  whole <- found$whole
  n_dropped <- count_dropped(outcome, whole$n_pos, whole$n_neg)
  note <- marker_notes(markers$problem, whole, n_dropped, whole$auc)
  unreadable <- !is.na(markers$problem)
  if_analysed <- function(values) replace(values, is.na(whole$auc), NA)
  if_readable <- function(values) replace(values, unreadable, NA)
  note[found$constant & is.na(note)] <- constant_note

  samples <- list(
    outcome = rep(outcome$name, length(note)),
    marker = markers$name,
    n_pos = if_readable(whole$n_pos),
    n_neg = if_readable(whole$n_neg)
  )
  estimates <- c(
    list(auc = whole$auc),
    non_zero,
    rule_columns(c(found$rules, found["restrict"]), cell),
    scale_columns(outcome, length(note)),
    list(
      n_kept = if_analysed(found$best$n_pos + found$best$n_neg),
      rauc = found$best$auc,
      rzauc = found$best$z,
      rauc_cv = found$rauc_cv
    )
  )
  about <- list(
    n_perm = if_analysed(do.call(pmax, unname(lapply(found$tests, `[[`, "n_perm")))),
    p_is_bound = if_analysed(found$tests[[rroc_tests$name[1]]]$is_bound),
    n_dropped = if_readable(n_dropped),
    note = note
  )
  # Probes often share a gene's name, and a row must say which of them it is.
  if (anyDuplicated(markers$name) > 0) {
    about$position <- seq_along(note)
  }
  columns <- c(
    samples,
    test_columns(found, rroc_tests[1, ]),
    estimates,
    test_columns(found, rroc_tests[-1, ]),
    heterogeneity_column(found$heterogeneity, cell$samples),
    about
  )
  with_group(do.call(as_table, columns), outcome, after = 1)
}
