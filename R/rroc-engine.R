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
  core_settings(
    check_direction(direction),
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
    min_kept = as.double(min_kept),
    seed = if (n_perm > 0) draw_seed() else c(0L, 0L),
    with_fwer = in_full,
    with_cv = in_full,
    with_rules = in_full,
    # For the tests: every path gives the same result.
    path = check_choice(
      getOption("rocrange.path", "fastest"),
      c("fastest", "avx2", "portable", "reference")
    )
  )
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

# Codes from 0, or NULL. They follow the strata's values, so that row order changes nothing.
read_strata <- function(input) {
  strata <- input$extras$strata
  if (is.null(strata)) {
    return(NULL)
  }
  values <- if (is.factor(strata$values)) strata$values else as.vector(plain_values(strata$values))
  if (inherits(strata$values, "integer64")) {
    values <- as.character(strata$values)
  }
  distinct <- sort(unique(values[!is_blank(values)]), method = "radix")
  check_spelled_alike(distinct, "strata")
  codes <- match(values, distinct, nomatch = 1L) - 1L
  for (outcome in input$outcomes) {
    if (!any(codes[which(outcome$labels)] %in% codes[which(!outcome$labels)])) {
      fail(
        "strata",
        sprintf(
          "No stratum of %s has both classes of %s.",
          quote_name(strata$name),
          quote_name(outcome$name)
        ),
        "The strata's effect cannot be told from the outcome's, so there is nothing to test."
      )
    }
  }
  codes
}

# What a result keeps of its settings.
kept_settings <- function(settings, input) {
  c(settings[c("direction", "n_perm", "min_kept")], list(strata = input$extras$strata$name))
}

best_first <- function(p_restricted, rzauc) order(p_restricted, -abs(rzauc))

# Each marker's rules, with what it takes to find them from a row of the table.
kept_rules <- function(found) {
  c(
    found$rules,
    list(rank = order(best_first(found$p_restricted, found$best$z)), rzauc = found$best$z)
  )
}

part_name <- function(side) c("all", "high", "low")[side + 1L]

# A row for each marker, in the markers' order. `found` is the core's answer.
rroc_table <- function(found, markers, outcome) {
  whole <- found$whole
  note <- marker_notes(markers, outcome, whole)
  unreadable <- !is.na(markers$problem)
  if_analysed <- function(values) replace(values, is.na(whole$auc), NA)
  if_readable <- function(values) replace(values, unreadable, NA)
  note[found$constant & is.na(note)] <- constant_note

  threshold <- found$threshold
  for (j in which(lengths(markers$scale) > 0)) {
    threshold[j] <- report_thresholds(threshold[j], markers$scale[[j]])
  }
  tibble::new_tibble(
    list(
      outcome = rep(outcome$name, length(note)),
      marker = markers$name,
      n_pos = if_readable(whole$n_pos),
      n_neg = if_readable(whole$n_neg),
      auc = whole$auc,
      part = if_analysed(part_name(found$best$side)),
      threshold = threshold,
      n_kept = if_analysed(found$best$n_pos + found$best$n_neg),
      rauc = found$best$auc,
      rzauc = found$best$z,
      rauc_cv = found$rauc_cv,
      p_restricted = found$p_restricted,
      p_global = found$p_global,
      q_restricted = stats::p.adjust(found$p_restricted, "BH"),
      q_global = stats::p.adjust(found$p_global, "BH"),
      fwer_restricted = found$fwer_restricted,
      fwer_global = found$fwer_global,
      n_perm = if_analysed(found$n_perm),
      n_dropped = if_readable(count_dropped(outcome, whole$n_pos, whole$n_neg)),
      note = note
    ),
    nrow = length(note)
  )
}
