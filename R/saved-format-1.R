# From format 1 (version 0.1.0) to format 2. This describes both formats as they were, so it calls
# none of the constructors, which follow today's.

from_format_1 <- function(x, read) {
  if (is.data.frame(x)) {
    return(table_from_format_1(x, read))
  }
  switch(
    class(x)[1],
    roc_fit = roc_fit_from_format_1(x),
    rroc_fit = rroc_fit_from_format_1(x),
    tds_fit = tds_fit_from_format_1(x),
    step_restrict = replace(x, c("rule", "removed"), list("restricted", character())),
    x
  )
}

samples_of_format_2 <- function(labels, ...) {
  utils::modifyList(
    list(
      labels = labels,
      weights = NULL,
      are_counts = TRUE,
      strata = NULL,
      strata_kind = 0L,
      subjects = NULL,
      covariates = NULL,
      times = NULL,
      lost = NULL,
      regions = NULL,
      region_counts = NULL
    ),
    list(...),
    keep.null = TRUE
  )
}

roc_fit_from_format_1 <- function(fit) {
  data <- fit$data
  fit$data <- list(
    values = data$values,
    lower = data$lower,
    samples = samples_of_format_2(data$labels, weights = data$weights, are_counts = data$are_counts)
  )
  fit
}

rroc_fit_from_format_1 <- function(fit) {
  fit$samples <- samples_of_format_2(fit$labels)
  fit[c("labels", "strata")] <- NULL
  fit$rules <- rules_from_format_1(fit$rules)
  fit$result <- with_rule_columns(fit$result, fit$rules$restricted, 1L, fit$markers$scale)
  fit$settings <- settings_from_format_1(fit$settings)
  tests <- c("priced", "restricted", "global")
  fit$is_bound <- stats::setNames(logical(3), tests)
  fit$n_perm <- stats::setNames(rep(fit$result$n_perm, 3), tests)
  fit
}

# Format 1 had no priced test, and applied every restriction. A rule that was locked stays so.
rules_from_format_1 <- function(rules) {
  rules$rzauc <- NULL
  rules$restrict <- rules$restricted$side != 0
  rules
}

# Its strata changed only the tests, so its rules and estimates are those of a cohort without any.
settings_from_format_1 <- function(settings) {
  settings$verdict <- "restricted"
  if (!is.null(settings$strata)) {
    settings$caveat <- sprintf(
      "This result is from version 0.1.0, where only the p-values allowed for %s. Fit it again.",
      quote_name(settings$strata)
    )
  }
  settings[names(settings) != "strata"]
}

# `j` are the rows' markers in `rule`.
with_rule_columns <- function(rows, rule, j, scales) {
  cutoff <- rule$cutoff[j]
  columns <- list(
    restrict = if (!is.null(rows[["part"]])) rows$part != "all",
    direction = ifelse(is.na(cutoff), NA_character_, ifelse(rule$lower[j], "lower", "higher")),
    cutoff = as.double(Map(report_thresholds, cutoff, scales[j], rule$lower[j] %in% TRUE)),
    p.value = rows[["p_restricted"]],
    q.value = rows[["q_restricted"]],
    fwer = rows[["fwer_restricted"]],
    p_is_bound = logical(nrow(rows))
  )
  # The user may have added one since.
  for (name in setdiff(names(columns), names(rows))) {
    rows[[name]] <- columns[[name]]
  }
  rows
}

tds_fit_from_format_1 <- function(fit) {
  data <- fit$data
  components <- ifelse(data$is_random, 0L, as.integer(data$region))
  if (data$flipped) {
    components[!data$is_random] <- length(data$cutpoints) + 2L - components[!data$is_random]
  }
  fit$data <- c(
    list(samples = samples_of_format_2(data$d, strata = components, covariates = data$covariates)),
    data[setdiff(names(data), c("d", "covariates", "is_random"))]
  )
  fit
}

table_from_format_1 <- function(table, read) {
  analysis <- attr(table, "analysis")
  rows <- tibble::new_tibble(lapply(table, identity), nrow = nrow(table))
  is_own <- if (all(analysis$columns %in% names(rows))) {
    rows <- rows[analysis$columns]
    keys <- keys_of_format_1(rows)
    vctrs::vec_in(number_repeats(keys), number_repeats(analysis$keys))
  }
  analysis$rows <- rows[which(as.logical(is_own)), ]
  analysis$keys <- NULL
  if (inherits(table, "roc_boot")) {
    analysis$fit <- read(analysis$fit)
  }
  if (inherits(table, "rroc_validation")) {
    analysis$settings <- settings_from_format_1(analysis$settings)
  }
  attr(table, "analysis") <- analysis
  switch(
    class(table)[1],
    rroc_screen = screen_from_format_1(table),
    rroc_validation = with_columns(table, validation_from_format_1),
    roc_boot = with_columns(table, function(rows) {
      replace(rows, "corrected", list(rep(NA_real_, nrow(rows))))
    }),
    table
  )
}

# Format 1 knew a table's own rows by a sum over their numbers.
keys_of_format_1 <- function(table) {
  keys <- double(nrow(table))
  for (column in Filter(is.numeric, as.list(table))) {
    keys <- 0.75 * keys + replace(column, !is.finite(column), 0)
  }
  keys
}

# Each value with the number of times that it has come up so far.
number_repeats <- function(values) {
  group <- vctrs::vec_group_id(values)
  vctrs::data_frame(values = values, repeats = stats::ave(group, group, FUN = seq_along))
}

screen_from_format_1 <- function(screen) {
  analysis <- attr(screen, "analysis")
  classes <- class(screen)
  class(screen) <- "data.frame"
  if (!is.null(analysis$data)) {
    analysis$data <- list(
      values = analysis$data$values,
      samples = lapply(analysis$data$labels, samples_of_format_2)
    )
  }
  complete <- function(rows) {
    if (!all(c("outcome", "marker") %in% names(rows))) {
      return(rows)
    }
    j <- match(rows$marker, analysis$markers$name)
    if (anyDuplicated(analysis$markers$name) > 0) {
      rows$position <- positions_of_format_1(rows, analysis)
      j <- ifelse(is.na(rows$position), j, rows$position)
    }
    # The rules of all outcomes, one after another.
    rules <- vctrs::vec_rbind(!!!lapply(analysis$rules, function(each) list2DF(each$restricted)))
    k <- match(rows$outcome, vapply(analysis$outcomes, `[[`, "", "name"))
    scales <- rep(analysis$markers$scale, length(analysis$rules))
    with_rule_columns(rows, rules, (k - 1) * length(analysis$markers$name) + j, scales)
  }
  screen <- complete(screen)
  analysis$rows <- complete(analysis$rows)
  analysis$columns <- union(
    analysis$columns,
    intersect(
      names(analysis$rows),
      c("position", "restrict", "direction", "cutoff", "p.value", "q.value", "fwer", "p_is_bound")
    )
  )
  analysis$rules <- lapply(analysis$rules, rules_from_format_1)
  analysis$settings <- settings_from_format_1(analysis$settings)
  structure(screen, class = classes, analysis = analysis)
}

# The table and its analysis, with the columns that complete(rows) adds.
with_columns <- function(table, complete) {
  analysis <- attr(table, "analysis")
  analysis$rows <- complete(analysis$rows)
  analysis$columns <- union(analysis$columns, names(analysis$rows))
  structure(complete(table), analysis = analysis)
}

# The measures over all samples follow from the counts. They get no intervals.
validation_from_format_1 <- function(rows) {
  if (!all(c("rule", "tp", "tn", "n_pos", "n_neg") %in% names(rows))) {
    return(rows)
  }
  rows$chosen <- rows$rule == "restricted"
  rows$sensitivity_all <- rows$tp / rows$n_pos
  rows$specificity_all <- rows$tn / rows$n_neg
  rows$accuracy_all <- (rows$tp + rows$tn) / (rows$n_pos + rows$n_neg)
  for (limit in outer(
    c("sensitivity_all", "specificity_all", "accuracy_all"),
    c("_low", "_high"),
    paste0
  )) {
    rows[[limit]] <- rep(NA_real_, nrow(rows))
  }
  rows
}

# Format 1 told markers of one name apart by their rzAUC.
positions_of_format_1 <- function(rows, analysis) {
  positions <- rep(NA_integer_, nrow(rows))
  for (k in seq_along(analysis$outcomes)[!is.null(rows[["rzauc"]])]) {
    these <- which(rows[["outcome"]] == analysis$outcomes[[k]]$name)
    key <- function(name, rzauc) number_repeats(vctrs::data_frame(name = name, rzauc = rzauc))
    positions[these] <- vctrs::vec_match(
      key(rows$marker[these], rows$rzauc[these]),
      key(analysis$markers$name, analysis$rules[[k]]$rzauc)
    )
  }
  positions
}
