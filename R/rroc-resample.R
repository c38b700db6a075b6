# Validation without new data: the whole analysis again in each fold, and a bootstrap.

validate_by_resampling <- function(model, settings, threads) {
  data <- training_data(model)
  n_smaller <- min(sum(data$labels, na.rm = TRUE), sum(!data$labels, na.rm = TRUE))
  if (n_smaller < settings$n_folds) {
    fail(
      "too_few",
      sprintf(
        "The smaller class has %s, too few for %s folds.",
        count_of(n_smaller, "sample"),
        settings$n_folds
      ),
      if (n_smaller > 1) sprintf("Use `n_folds = %s`.", n_smaller)
    )
  }
  held_out <- unlist(
    replicate(settings$n_repeats, deal_folds(data$labels, settings$n_folds), simplify = FALSE),
    recursive = FALSE
  )
  core <- core_settings(
    model$settings$direction,
    n_perm = if (settings$is_screen) min(settings$n_perm, model$settings$n_perm) else 0L,
    min_kept = as_share_kept(model$settings$min_kept, sum(!is.na(data$labels)))
  )
  progress <- new_runner(threads, model$outcome$name)$report
  tests <- lapply(seq_along(held_out), function(i) {
    progress("cross-validation", (i - 1) / length(held_out))
    test_fold(data, held_out[[i]], model$rules$rank, core, threads)
  })
  table <- validation_table(model, tests, settings)
  picked <- rowMeans(matrix(
    vapply(tests, function(test) test$j == model$j, model$j > 0),
    length(model$j)
  ))
  stability <- lapply(seq_along(model$j), bootstrap_marker, model, settings, threads)
  summary <- stack_tables(lapply(stability, `[[`, "summary"))
  restricted <- table$rule == "restricted"
  table$picked <- rep(picked, each = 2)
  table[names(summary)] <- summary[replace(cumsum(restricted), !restricted, NA), ]
  list(table = table, stability = stack_tables(lapply(stability, `[[`, "replicates")))
}

# The rows of each fold, with the classes spread evenly.
deal_folds <- function(labels, n_folds) {
  rows <- order(labels, stats::runif(length(labels)), na.last = NA)
  unname(split(rows, rep_len(seq_len(n_folds), length(rows))))
}

# A count of the whole sample would be too strict for a training set.
as_share_kept <- function(min_kept, n) if (min_kept < 1) min_kept else min_kept / (n + 1e-9)

# The markers that have `ranks` without the held-out rows, with the rules that they then get.
test_fold <- function(data, held_out, ranks, core, threads) {
  training <- replace(data$labels, held_out, NA)
  screen <- function(values, core) {
    cpp_rroc_screen(values, training, data$strata, core, quiet_runner(threads))
  }
  found <- screen(data$values, core)
  j <- best_first(found$p_restricted, found$best$z)[ranks]
  values <- lapply(j, marker_values, markers = data)
  list(
    j = j,
    markers = values,
    rules = screen(values, utils::modifyList(core, list(n_perm = 0L, with_rules = TRUE)))$rules,
    labels = replace(data$labels, -held_out, NA)
  )
}

bootstrap_marker <- function(i, model, settings, threads) {
  name <- model$markers$name[i]
  found <- cpp_rroc_stability(
    marker_values(model$data, model$j[i]),
    model$data$labels,
    model$settings$min_kept,
    list(n_boot = settings$n_boot, seed = draw_seed(), stratified = TRUE),
    new_runner(threads, name)
  )
  thresholds <- report_thresholds(found$threshold, model$markers$scale[[i]])
  is_same <- found$side == model$rules$restricted$side[i]
  tail <- (1 - settings$conf_level) / 2
  limits <- stats::quantile(
    thresholds[is_same & found$side != 0],
    c(tail, 1 - tail),
    type = 1,
    names = FALSE
  )
  n <- settings$n_boot
  list(
    summary = as_table(
      same_part = mean(is_same),
      threshold_low = limits[1],
      threshold_high = limits[2]
    ),
    replicates = as_table(
      outcome = rep(model$outcome$name, n),
      marker = rep(name, n),
      rank = rep(model$rules$rank[i], n),
      part = part_name(found$side),
      threshold = thresholds
    )
  )
}
