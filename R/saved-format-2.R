# From format 2 (version 0.2.0) to format 3. This describes both formats as they were, so it calls
# none of the constructors of results, which follow today's.

# Before format 3, a recipe's step had no number.
unmarked_format <- function(x) if (inherits(x, "step_restrict")) 1L + !is.null(x[["rule"]])

from_format_2 <- function(x, read) {
  if (is.data.frame(x)) {
    return(`attr<-`(x, "analysis", analysis_from_format_2(attr(x, "analysis"), class(x), read)))
  }
  if (inherits(x, "tds_fit")) {
    samples <- x$data$samples
    x$data$samples <- samples_from_format_2(utils::modifyList(
      samples,
      list(strata = NULL, components = samples$strata)
    ))
  }
  if (!inherits(x, c("roc_fit", "rroc_fit"))) {
    return(x)
  }
  fits <- x[["fits"]] %||% list(x)
  cells <- Map(cell_from_format_2, fits, x[["rows"]] %||% list(NULL))
  for (k in seq_along(cells)[!is.null(x[["fits"]])]) {
    outcome <- cells[[k]]$outcome
    cells[[k]]$outcome$is_cohort <- "group" %in%
      setdiff(names(outcome$group), c(names(outcome$design$by), outcome$name))
  }
  means <- if (inherits(x, "roc_fits") && length(x$rows) > 1) list(mean_from_format_2(cells))
  structure(list(cells = cells, means = means), class = class(fits[[1]]))
}

cell_from_format_2 <- function(fit, rows) {
  data <- fit[["data"]] %||%
    list(
      values = list(fit$values),
      lower = fit$settings$direction == "lower",
      samples = fit$samples
    )
  cell <- unclass(fit)[setdiff(names(fit), c("format", "data", "values", "model", "held_out"))]
  cell$outcome <- outcome_from_format_2(fit$outcome)
  cell$samples <- samples_from_format_2(data$samples)
  cell$rows <- rows
  cell$markers[c("values", "lower")] <- data[c("values", "lower")]
  cell$rules <- rules_from_format_2(fit[["rules"]])
  if (!is.null(fit[["model"]])) {
    fold <- rep(seq_along(fit$held_out), lengths(fit$held_out)) - 1L
    cell$samples[c("folds", "repeats")] <- list(fold, fold %/% as.integer(fit$settings$n_folds))
    weights <- data$samples$weights * fit$settings$n_repeats
    cell$samples$weights <- if (any(abs(weights - 1) > 1e-9)) weights
    cell$markers$model <- lock_model(fit$model)
    cell$settings$df <- Inf
  }
  cell
}

# Format 2 gave all strata of a study one kind, and so they keep it.
kinds_of_format_2 <- c(batches = "large", "matched sets" = "small", "matched pairs" = "pair")

outcome_from_format_2 <- function(outcome) {
  kind <- outcome$design$strata$kind
  if (!is.null(kind)) {
    outcome$design$strata[c("kind", "are_sets")] <- list(
      kinds_of_format_2[[kind]],
      kind != "batches"
    )
  }
  outcome
}

samples_from_format_2 <- function(samples) {
  if (!is.null(samples[["strata"]])) {
    kind <- kinds_of_format_2[[samples$strata_kind + 1]]
    samples$stratum_kinds <- factor(rep(kind, max(samples$strata) + 1), unname(kinds_of_format_2))
    samples$has_matched_sets <- kind != "large"
    samples$counts_strata_by_pairs <- TRUE
  }
  if (length(samples[["strata"]]) + length(samples[["covariates"]]) > 0) {
    samples$has_plain_scores <- TRUE
  }
  samples$strata_kind <- NULL
  Filter(Negate(is.null), samples)
}

rules_from_format_2 <- function(rules) {
  for (name in intersect(c("restricted", "unrestricted"), names(rules))) {
    rule <- rules[[name]]
    n <- length(rule$cutoff)
    rules[[name]] <- c(
      list(part = c("all", "high", "low")[rule$side + 1]),
      rule[c("threshold", "lower", "cutoff")],
      list(rule_out = rule$cutoff, cutoff_high = rep(NA_real_, n), outside = logical(n))
    )
    # No rule had two cut-offs.
    rules$both_ends <- rules[[name]]
  }
  rules
}

# Format 2 took groups for folds when it was asked for their mean. Names such as "Fold2.Rep3" told
# the fold from the repeat.
mean_from_format_2 <- function(cells) {
  merged <- cells[[1]]
  names <- vapply(cells, function(cell) toString(cell$outcome$group), "")
  fold <- sub(".*(fold\\D?\\d+).*", "\\1", names, ignore.case = TRUE)
  round <- stats::ave(seq_along(fold), fold, FUN = seq_along) - 1L
  merged$samples$folds <- merged$samples$repeats <- integer(length(merged$samples$labels))
  for (k in seq_along(cells)) {
    rows <- cells[[k]]$rows
    own <- c(
      cells[[k]]$samples,
      list(folds = rep(k - 1L, max(rows)), repeats = rep(round[k], max(rows)))
    )
    for (field in intersect(c("labels", "weights", "lost", "folds", "repeats"), names(own))) {
      merged$samples[[field]][rows] <- own[[field]][rows]
    }
    if (!is.null(own$covariates)) merged$samples$covariates[rows, ] <- own$covariates[rows, ]
  }
  data <- c(merged$markers[c("values", "lower")], merged["samples"])
  scope <- list(fpr = 0:1, tpr = 0:1, scale = "raw")
  area <- cpp_roc_summary(data, scope, "logit", merged$settings$conf_level, quiet_runner(1))$area
  merged$result <- tibble::as_tibble(c(
    list(marker = merged$markers$name, auc = area$estimate),
    area[-1]
  ))
  merged$outcome[c("group", "design")] <- NULL
  merged
}

analysis_from_format_2 <- function(analysis, class, read) {
  if ("rroc_screen" %in% class) {
    return(screen_from_format_2(analysis))
  }
  if (!is.null(analysis[["outcome"]])) {
    analysis$outcome <- outcome_from_format_2(analysis$outcome)
  }
  if (!is.null(analysis[["outcomes"]])) {
    analysis$outcomes <- lapply(analysis$outcomes, outcome_from_format_2)
  }
  if ("roc_boot" %in% class) {
    analysis$fit <- read(analysis$fit)
    names(analysis$settings)[names(analysis$settings) == "region"] <- "scope"
  }
  if ("roc_size" %in% class) {
    analysis$settings$kind <- c("auc", "difference", "sensitivity", "specificity")[
      analysis$settings$kind + 1
    ]
  }
  if (length(analysis[["unseen"]]) > 0) {
    analysis$settings$caveat <- paste(
      "This result is from version 0.2.0, which set the cut-offs of new strata on the very samples",
      "that judged them. Validate again, with `controls`."
    )
  }
  analysis
}

screen_from_format_2 <- function(analysis) {
  markers <- analysis$markers
  markers$values <- analysis$data$values
  markers$lower <- rep_len(analysis$settings$direction == "lower", length(markers$name))
  cells <- lapply(seq_along(analysis$outcomes), function(k) {
    list(
      outcome = outcome_from_format_2(analysis$outcomes[[k]]),
      samples = if (!is.null(analysis$data)) samples_from_format_2(analysis$data$samples[[k]]),
      markers = if (k == 1) markers,
      rules = rules_from_format_2(analysis$rules[[k]]),
      settings = analysis$settings
    )
  })
  c(analysis[c("format", "skipped", "columns", "rows")], list(cells = cells))
}
