# Validation without new data: the whole analysis again in each fold, and a bootstrap.

validate_by_resampling <- function(model, settings, threads) {
  data <- training_data(model)
  check_as_found(model)
  model$rules <- model$found
  check_enough_for_folds(
    model_values(model, NULL),
    model$markers$name,
    data$samples,
    settings$n_folds
  )
  held_out <- held_out_rows(deal_folds(data$samples, settings$n_folds, settings$n_repeats))
  core <- core_settings(
    "higher",
    n_perm = if (settings$is_screen) min(settings$n_perm, model$settings$n_perm) else 0L,
    min_kept = cpp_share_kept(model$settings$min_kept, model$outcome$n_pos + model$outcome$n_neg)
  )
  progress <- new_runner(threads, model$outcome$name)$report
  tests <- lapply(seq_along(held_out), function(i) {
    progress("cross-validation", (i - 1) / length(held_out))
    test_fold(model, held_out[[i]], core, threads)
  })
  outcome <- model$outcome
  n_rows <- sum(in_use(data$samples)) + outcome$n_missing + outcome$n_other
  table <- validation_table(model, tests, data$samples, n_rows, settings)
  share_of_folds <- function(holds) {
    rowMeans(matrix(vapply(tests, holds, model$j > 0), length(model$j)))
  }
  marker <- rep(seq_along(model$j), each = nrow(table) / length(model$j))
  table$picked <- share_of_folds(function(test) test$j == model$j)[marker]
  restricting <- share_of_folds(function(test) test$rules$restrict)
  table$restricting <- restricting[replace(marker, !table$chosen, NA)]
  stability <- lapply(seq_along(model$j), bootstrap_marker, model, settings, threads)
  summary <- vctrs::vec_rbind(!!!lapply(stability, `[[`, "summary"))
  table[names(summary)] <- summary[replace(marker, table$rule != "restricted", NA), ]
  list(table = table, stability = vctrs::vec_rbind(!!!lapply(stability, `[[`, "replicates")))
}

# Resampling judges the search, so it has nothing to say of a rule that the search did not give.
check_as_found <- function(model) {
  values <- model_values(model, NULL)
  calls_of <- function(rules, rule) {
    rule <- pick_rule(rules, rule)
    cpp_rroc_classify(rule_scores(model, rule, values, model$data$samples), rule)
  }
  # Rounding may move a few samples.
  is_alike <- function(shown, found) !isTRUE(mean(shown != found, na.rm = TRUE) > 0.05)
  is_same <- model$rules$restrict == model$found$restrict
  for (rule in c("restricted", "unrestricted")) {
    is_same <- is_same & mapply(is_alike, calls_of(model$rules, rule), calls_of(model$found, rule))
  }
  if (!all(is_same)) {
    fail(
      "edited",
      sprintf(
        "The rule of %s was edited, but resampling repeats the search and cannot judge that rule.",
        quote_name(model$markers$name[!is_same][1])
      ),
      "Give `newdata` to validate it on another cohort."
    )
  }
}

# The markers that have the model's ranks without the held-out rows, with the rules they then get.
test_fold <- function(model, held_out, core, threads) {
  data <- model$data
  verdict <- model$settings$verdict
  training <- leave_out(data$samples, held_out)
  screen <- function(values, core) cpp_rroc_screen(values, training, core, quiet_runner(threads))
  j <- best_first(list(screen(data$values, core)), verdict)[model$rules$rank]
  values <- lapply(j, marker_values, markers = data)
  found <- screen(values, utils::modifyList(core, list(n_perm = 0L, with_estimates = TRUE)))
  # Where the restricted test gave the verdict, every restriction was applied.
  restrict <- if (verdict == "restricted") found$best$side != 0 else found$restrict
  # The range's scale never looks at the classes, so it can be that of all samples.
  scores_of <- function(rule) {
    scores <- list(range = values, cutoff = values)
    for (kind in names(which(rescaled(model$outcome)))) {
      reference <- if (kind == "range") data$samples else training
      scores[[kind]] <- design_scores(
        values,
        reference,
        kind,
        kind == "cutoff" & rule$lower,
        values,
        data$samples
      )
    }
    scores$range <- lapply(scores$range, replace, -held_out, NA)
    scores
  }
  list(
    j = j,
    markers = values,
    rules = c(found$rules, list(restrict = restrict)),
    scores_of = scores_of
  )
}

bootstrap_marker <- function(i, model, settings, threads) {
  name <- model$markers$name[i]
  found <- cpp_rroc_stability(
    marker_values(model$data, model$j[i]),
    model$data$samples,
    model$settings$min_kept,
    model$rules$restricted$side[i],
    settings$conf_level,
    list(n_boot = settings$n_boot, seed = draw_seed(), stratified = TRUE),
    new_runner(threads, name)
  )
  scale <- rule_scales(model$markers$scale, model$outcome, "range")[[i]]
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
      outcome = rep(model$outcome$name, n),
      marker = rep(name, n),
      rank = rep(model$rules$rank[i], n),
      part = part_name(found$side),
      threshold = thresholds
    )
  )
}
