# Strata and subjects. Their codes follow from the data alone, so that their names change no result.

# `are_sets` makes them matched sets whatever their size.
add_strata <- function(outcome, strata, are_sets = FALSE) {
  coded <- code_groups(strata$values, "strata")
  labels <- outcome$samples$labels
  n_of <- function(class) tabulate(coded$codes[labels %in% class] + 1L, length(coded$levels))
  by_size <- order(n_of(TRUE) + n_of(FALSE), pmin(n_of(TRUE), n_of(FALSE)))
  is_compared <- (n_of(TRUE) > 0 & n_of(FALSE) > 0)[by_size]
  if (!any(is_compared)) {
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
  samples <- with_strata(outcome$samples, order(by_size)[coded$codes + 1L] - 1L, are_sets)
  is_small <- samples$stratum_kinds != "large"
  in_small <- is_small[samples$strata[!is.na(labels)] + 1L]
  outcome$samples <- samples
  outcome$design$strata <- c(
    strata[c("name", "recipe")],
    list(
      levels = coded$levels[by_size],
      kind = stratum_kinds[min(as.integer(samples$stratum_kinds))],
      are_sets = are_sets || (sum(is_small & is_compared) >= 8 && mean(in_small) > 0.5),
      n_compared = sum(is_compared)
    )
  )
  outcome
}

# What a stratum of 8 or more samples, of 3 or more, and of fewer is large enough for.
stratum_kinds <- c("large", "small", "pair")

# Each stratum's kind goes by its own size.
with_strata <- function(samples, codes, are_sets = FALSE) {
  copies <- if (samples$are_counts) samples$weights else sign(samples$weights %||% 1)
  copies <- rep_len(copies %||% 1, length(codes)) / (max(samples$repeats, 0) + 1)
  n_of <- function(class) {
    as.vector(rowsum(
      c(copies * (samples$labels %in% class), double(max(codes) + 1)),
      c(codes, 0:max(codes))
    ))
  }
  n_pos <- n_of(TRUE)
  n_neg <- n_of(FALSE)
  kind <- 1L + (n_pos + n_neg < 8 | are_sets) + (n_pos + n_neg <= 2)
  is_compared <- n_pos > 0 & n_neg > 0
  # A stratum of one class is in no comparison, and so decides nothing.
  kind <- pmax(kind, min(kind[is_compared], 3L))
  samples <- with_fields(
    samples,
    strata = codes,
    stratum_kinds = factor(stratum_kinds[kind], stratum_kinds)
  )
  # Fewer sets than folds could not be resampled whole.
  samples$has_matched_sets <- (are_sets || sum(kind > 1 & is_compared) >= 5) &&
    !has_crossed_subjects(samples)
  samples
}

in_matched_set <- function(samples) {
  if (isTRUE(samples$has_matched_sets)) {
    samples$stratum_kinds[samples$strata + 1L] != "large"
  } else {
    FALSE
  }
}

add_subjects <- function(outcome, subject) {
  codes <- code_groups(subject$values, "subjects")$codes
  outcome$samples <- with_subjects(outcome$samples, codes)
  outcome$design$subject <- c(
    subject[c("name", "recipe")],
    list(
      n = length(unique(codes[in_use(outcome$samples)])),
      codes = if (!is.null(outcome$design$by)) codes
    )
  )
  outcome
}

# With one sample each, the samples are independent.
with_subjects <- function(samples, codes) {
  has_copies <- samples$are_counts && any(samples$weights > 1)
  with_fields(
    samples,
    subjects = if (has_copies || anyDuplicated(codes[in_use(samples)]) > 0) codes
  )
}

# How many of `others` each of the used rows' `codes` comes with.
n_within <- function(codes, others, used) {
  pairs <- vctrs::vec_unique(vctrs::data_frame(code = codes[used], other = others[used]))
  vctrs::vec_count(pairs$code)$count
}

has_crossed_subjects <- function(samples) {
  !is.null(samples$subjects) &&
    !is.null(samples$strata) &&
    any(n_within(samples$subjects, samples$strata, in_use(samples)) > 1)
}
