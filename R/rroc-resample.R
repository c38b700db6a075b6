# Validation without new data: the whole analysis again in each fold, and a bootstrap.

validate_by_resampling <- function(cell, settings, threads) {
  check_as_found(cell)
  cell$rules <- cell$found
  outcome <- cell$outcome
  if (is.null(cell$cohorts)) {
    names <- cell$markers$name[cell$j]
    check_enough_for_folds(own_batch(cell)$values, names, cell$samples, settings$n_folds)
  }
  # Its seed is drawn after the folds.
  delayedAssign(
    "core",
    core_settings(
      "higher",
      n_perm = if (settings$is_screen) min(settings$n_perm, cell$settings$n_perm) else 0L,
      min_kept = cpp_share_kept(cell$settings$min_kept, outcome$n_pos + outcome$n_neg)
    )
  )
  names <- rule_names[c(2, 3, 1)]
  learn <- function(training) compared_rules(screen_again(cell, training, core, threads), names)
  found <- try_in_folds(cell$samples, learn, settings, new_runner(threads, outcome$name)$report)
  n_rows <- sum(in_use(cell$samples)) + outcome$n_missing + outcome$n_other
  found$n_dropped <- round(n_rows - found$n_pos - found$n_neg, 6)
  table <- validation_table(cell, names, found)
  marker <- rep(seq_along(cell$j), each = length(names))
  share_of_folds <- function(holds) {
    rowMeans(vapply(attr(found, "rules"), function(rule) holds(rule$scorer), marker > 0))
  }
  table$picked <- share_of_folds(function(scorer) scorer$j == cell$j[marker])
  table$restricting <- replace(
    share_of_folds(function(scorer) scorer$rules$restrict[marker]),
    !table$chosen,
    NA
  )
  stability <- lapply(seq_along(cell$j), bootstrap_marker, cell, settings, threads)
  summary <- stack_tables(lapply(stability, `[[`, "summary"))
  table[names(summary)] <- summary[replace(marker, table$rule != "restricted", NA), ]
  spreads <- spread_columns(found, c("auc", "sensitivity_all", "specificity_all"))
  table[sub("^auc", "rauc", names(spreads))] <- spreads
  folds <- by_fold_table(found, cell$cohorts, function(own, k) {
    own$n_dropped <- 0
    scorer <- attr(found, "rules")[[k]]$scorer
    scorer$j <- scorer$j[seq(1, length(marker), length(names))]
    scorer$rules$rank <- cell$rules$rank
    rows <- validation_table(scorer, names, own)
    rows[names(rows) != "n_dropped"]
  })
  Filter(
    Negate(is.null),
    list(
      table = table,
      stability = stack_tables(lapply(stability, `[[`, "replicates")),
      folds = folds
    )
  )
}

# Resampling judges the search, so it has nothing to say of a rule that the search did not give.
check_as_found <- function(cell) {
  batch <- own_batch(cell)
  calls_of <- function(rules, rule) classify(with_scorer(pick_rule(rules, rule), cell), batch)
  # Rounding may move a few samples.
  is_alike <- function(shown, found) !isTRUE(mean(shown != found, na.rm = TRUE) > 0.05)
  is_same <- cell$rules$restrict == cell$found$restrict
  for (rule in rule_names) {
    is_same <- is_same & mapply(is_alike, calls_of(cell$rules, rule), calls_of(cell$found, rule))
  }
  if (!all(is_same)) {
    fail(
      "edited",
      sprintf(
        "The rule of %s was edited, but resampling repeats the search and cannot judge that rule.",
        quote_name(cell$markers$name[cell$j][!is_same][1])
      ),
      "Give `newdata` to validate it on another cohort."
    )
  }
}

# The cell with the markers that have its ranks among the `training` samples, and their rules there.
screen_again <- function(cell, training, core, threads) {
  verdict <- cell$settings$verdict
  core$may_compute <- core$n_perm > 0 && isTRUE(cell$settings$may_compute)
  screen <- function(values, core) cpp_rroc_screen(values, training, core, quiet_runner(threads))
  cell$j <- best_first(list(screen(cell$markers$values, core)), verdict)[cell$rules$rank]
  found <- screen(
    own_batch(cell)$values,
    utils::modifyList(core, list(n_perm = 0L, may_compute = FALSE, with_estimates = TRUE))
  )
  # The restricted test asks no price, so where it gives the verdict every restriction is applied.
  cell$rules <- c(
    found$rules,
    list(restrict = if (verdict == "restricted") found$best$part != "all" else found$restrict)
  )
  if (!isTRUE(cell$settings$has_both_ends)) {
    cell$rules <- without_both_ends(cell$rules)
  }
  cell
}

bootstrap_marker <- function(i, cell, settings, threads) {
  name <- cell$markers$name[cell$j][i]
  found <- cpp_rroc_stability(
    marker_values(cell$markers, cell$j[i]),
    cell$samples,
    cell$settings$min_kept,
    cell$rules$restricted$part[i],
    settings$conf_level,
    list(n_boot = settings$n_boot, seed = draw_seed(), stratified = TRUE),
    new_runner(threads, name)
  )
  scale <- rule_scales(cell, "range")[[i]]
  thresholds <- report_thresholds(found$threshold, scale)
  limits <- report_thresholds(
    c(found$limits$conf.low, found$limits$conf.high),
    scale
  )
  n <- settings$n_boot
  list(
    summary = as_table(
      same_part = found$same_side,
      threshold_low = limits[1],
      threshold_high = limits[2]
    ),
    replicates = as_table(
      outcome = rep(cell$outcome$name, n),
      marker = rep(name, n),
      rank = rep(cell$rules$rank[i], n),
      part = found$part,
      threshold = thresholds
    )
  )
}
