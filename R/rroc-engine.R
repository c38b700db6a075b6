# The one road from checked input to the core's restricted analysis, and back to a table.

rroc_most_samples <- 1e7
rroc_most_relabellings <- 1e8

rroc_settings <- function(input, direction, n_perm, min_kept, max_perm = 0) {
  n_markers <- length(input$markers$name)
  # The step-down remembers something of every relabelling.
  n_perm <- check_count(n_perm, 0, rroc_most_relabellings / if (n_markers > 1) 10 else 1)
  n_samples <- vapply(input$outcomes, function(outcome) outcome$n_pos + outcome$n_neg, 0)
  if (max(n_samples) > rroc_most_samples) {
    fail_limit("A restricted analysis", rroc_most_samples, max(n_samples), "samples")
  }
  check_min_kept(min_kept, min(n_samples))
  direction <- marker_directions(direction, input$markers$name)
  core_settings(
    if (length(unique(direction)) == 1) direction[1] else direction,
    n_perm,
    min_kept,
    check_count(max_perm, 0, 1e9),
    in_full = TRUE
  )
}

# Simulations and folds need only the optima and their p-values.
core_settings <- function(direction, n_perm, min_kept, max_perm = 0, in_full = FALSE) {
  list(
    direction = direction,
    n_perm = n_perm,
    max_perm = max_perm,
    stops_early = FALSE,
    min_kept = as.double(min_kept),
    seed = if (n_perm > 0) draw_seed() else c(0L, 0L),
    with_fwer = in_full,
    with_cv = in_full,
    with_estimates = in_full,
    path = kernel_path()
  )
}

# In the order of the core's Path.
kernel_paths <- c("reference", "portable", "avx2", "avx512")

# The option is for the tests: every path gives the same result.
kernel_path <- function() {
  fastest <- cpp_fastest_path()
  path <- getOption("rocrange.path", "fastest")
  check_choice(path, c("fastest", kernel_paths[0:fastest + 1]), "options(rocrange.path)")
  match(path, kernel_paths, nomatch = fastest + 1L) - 1L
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
  c(settings[c("direction", "n_perm", "min_kept")], list(verdict = rroc_tests$name[1]))
}

# A row for each marker, in the markers' order. `found` is the core's answer.
rroc_table <- function(found, markers, outcome) {
  whole <- found$whole
  note <- marker_notes(markers, outcome, whole, estimates = whole$auc)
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
    rule_columns(c(found$rules, found["restrict"]), markers$scale, outcome),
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
    n_dropped = if_readable(count_dropped(outcome, whole$n_pos, whole$n_neg)),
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
    about
  )
  with_group(do.call(as_table, columns), outcome, after = 1)
}
