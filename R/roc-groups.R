#' Put fits of several cohorts together
#'
#' Joins fits from [roc_fit()] under the names that you give them. The result behaves like a fit
#' with `by`: `glance()` gives one table, `autoplot()` overlays the curves, and [roc_compare()]
#' tests the difference between the cohorts.
#'
#' @param ... Fits, each with a name. A fit that is passed as a variable is named after it.
#' @return A grouped fit, whose tables have the column `group`.
#' @family classical ROC functions
#' @export
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' training <- roc_fit(type ~ glu, MASS::Pima.tr, positive = "Yes")
#' validation <- roc_fit(type ~ glu, MASS::Pima.te, positive = "Yes")
#' autoplot(c(training, validation))
#' roc_compare(c(training, validation))
c.roc_fit <- function(...) {
  fits <- lapply(rlang::dots_list(...), check_roc_fit)
  spelled <- as.list(sys.call())[-1]
  names <- fit_names(if (length(spelled) == length(fits)) spelled else fits)
  if (anyDuplicated(names) > 0 || any(vapply(fits, is_grouped, NA))) {
    fail("argument", "Each fit needs a name of its own, and none may have groups already.")
  }
  name_fit <- function(fit, name) {
    fit$result <- with_group(fit$result, list(group = list(group = name)))
    fit$outcome$group <- c(list(group = name), fit$outcome$group)
    fit
  }
  new_grouped_fit(unname(Map(name_fit, fits, names)), "roc_fits")
}

# The names that fits were given in a call, or else their variables', or else their numbers.
fit_names <- function(spelled) {
  names <- rlang::names2(spelled)
  is_variable <- !nzchar(names) & vapply(spelled, is.name, NA)
  names[is_variable] <- vapply(spelled[is_variable], as.character, "")
  ifelse(nzchar(names), names, paste("fit", seq_along(names)))
}

# What tells each fit of a grouped one from the others, as in "sex = f".
group_labels <- function(fits) {
  groups <- lapply(fits, function(fit) fit$outcome$group)
  is_shared <- function(name) length(fits) > 1 && length(unique(lapply(groups, `[[`, name))) == 1
  vapply(
    groups,
    function(group) {
      group <- group[!vapply(names(group), is_shared, NA)]
      if (identical(names(group), "group")) as_shown(group$group) else describe_group(group)
    },
    ""
  )
}

#' @export
confint.roc_fits <- function(object, parm = NULL, level = 0.95, ...) {
  object <- read_saved(object)
  limits <- lapply(object$fits, stats::confint, parm, level, ...)
  names <- paste0(
    unlist(lapply(limits, rownames)),
    ", ",
    rep(group_labels(object$fits), vapply(limits, nrow, 0L))
  )
  `rownames<-`(do.call(rbind, limits), names)
}

#' @export
print.roc_fits <- function(x, ..., n = 20) {
  x <- read_saved(x)
  first <- x$fits[[1]]
  all <- glance(x)
  rows <- utils::head(all, n)
  labels <- rep(group_labels(x$fits), vapply(x$fits, function(fit) nrow(fit$result), 0L))
  is_single <- length(unique(all$marker)) == 1
  say(
    "ROC curves of",
    if (is_single) as_shown(all$marker[1]) else count_of(length(unique(all$marker)), "marker"),
    "for",
    as_shown(first$outcome$name)
  )
  say(
    describe_groups(x$fits),
    if (max(all$n_dropped, na.rm = TRUE) > 0) "glance() counts the rows dropped for missing values."
  )
  say()
  names <- if (is_single) labels else paste0(labels, ": ", shorten(all$marker, 40))
  say_table(
    if (in_markdown()) {
      lapply(utils::head(format(x), n), as_shown)
    } else {
      c(
        list(group = utils::head(names, n), AUC = format_fixed(rows$auc)),
        interval_column(rows, first$settings$conf_level),
        list(p = format_p(rows$p.value)),
        lapply(rows[c("n_pos", "n_neg")], format_count)
      )
    }
  )
  say_more(nrow(all) - n, "more curve")
  say_notes(as_table(marker = names, note = all$note), n)
  say()
  say(
    describe_directions(first),
    if (are_folds(x)) {
      describe_means(x)
    } else if (!is.null(x$rows)) {
      "roc_compare() tests the difference between groups."
    }
  )
  invisible(x)
}

describe_means <- function(x) {
  means <- utils::head(mean_tables(x, "auc"), 5)
  sprintf(
    "The mean AUC of %s is %s (%g%% CI %s).",
    as_shown(means$marker),
    format_fixed(means$auc),
    100 * fit_level(x),
    format_interval(means$conf.low, means$conf.high)
  )
}

# The classes, and what all the groups' designs have in common.
describe_groups <- function(fits) {
  outcomes <- lapply(fits, `[[`, "outcome")
  contrasts <- unique(vapply(outcomes, describe_contrast, ""))
  design <- outcomes[[1]]$design
  adjusted <- c(design$strata$name, design$covariates$columns, design$subject$name)
  c(
    if (length(contrasts) == 1) {
      paste0("Classes: ", contrasts, ".")
    } else {
      paste0(
        "Positive classes: ",
        list_some(vapply(outcomes, function(outcome) as_shown(class_name(outcome$positive)), "")),
        "."
      )
    },
    if (!is.null(outcomes[[1]]$horizon)) {
      "Weights make up for the samples censored before the horizon."
    },
    if (length(adjusted) > 0) sprintf("The figures allow for %s.", list_some(quote_name(adjusted)))
  )
}

plot_over_time <- function(x, marker) {
  fits <- fits_of(x)
  if (is.null(fits[[1]]$outcome$horizon)) {
    fail("argument", "The AUC over time needs a `Surv()` outcome, with several times as `horizon`.")
  }
  rows <- vctrs::vec_rbind(
    !!!lapply(fits, function(fit) {
      rows <- fit$result[fit_markers(fit, marker), ]
      others <- fit$outcome$group[names(fit$outcome$group) != "horizon"]
      rows$key <- paste0(
        shorten(rows$marker, 40),
        if (length(others) > 0) paste0(", ", describe_group(others))
      )
      rows
    })
  )
  keys <- unique(rows$key)
  if (length(keys) > 8) {
    fail_limit("A plot over time", 8, length(keys), "curves", "Choose some with `marker`.")
  }
  ggplot2::ggplot(rows, ggplot2::aes(.data$horizon, .data$auc, colour = .data$key)) +
    ggplot2::geom_hline(yintercept = 0.5, colour = "grey70", linetype = "dotted") +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high, fill = .data$key),
      colour = NA,
      alpha = 0.15,
      na.rm = TRUE
    ) +
    (if (length(unique(rows$horizon)) > 1) ggplot2::geom_line(ggplot2::aes(linetype = .data$key))) +
    ggplot2::geom_point() +
    series_scales(NULL, keys) +
    ggplot2::labs(
      title = wrap_text(as_shown(fits[[1]]$outcome$name), 50),
      x = "Horizon",
      y = "AUC for an event by the horizon",
      caption = sprintf("Bands: pointwise %g%% intervals.", 100 * fits[[1]]$settings$conf_level)
    ) +
    plot_theme()
}
