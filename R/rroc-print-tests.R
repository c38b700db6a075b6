# Says where p-values come from: permutations, a proven bound, or tail formulas.

untested_note <- "No tests were run (n_perm = 0)."

# Permutations alone cannot show a p-value below their floor.
is_proven <- function(p, is_bound, n_perm) is_bound & p * (n_perm + 1) < 1 - 1e-9

# As in "10,000 random permutations". `exact` is NA where a result does not record it.
describe_permutations <- function(n_perm, exact) {
  counts <- paste(format_count(unique(range(n_perm))), collapse = " to ")
  noun <- if (max(n_perm) == 1) "permutation" else "permutations"
  paste(c(if (isTRUE(exact)) "all", counts, if (isFALSE(exact)) "random", noun), collapse = " ")
}

# Of a fit's one cell. Each test stops by itself, so each has its own number.
describe_tests <- function(cell) {
  if (is.na(cell$result$p.value)) {
    return(untested_note)
  }
  n_perm <- cell$n_perm[rroc_tests$name]
  is_bound <- cell$is_bound[rroc_tests$name]
  proven <- is_proven(unlist(cell$result[rroc_tests$p]), is_bound, n_perm)
  permutations <- describe_permutations(n_perm[1], cell$exact)
  alone <- function(i) {
    paste0(
      sprintf("the %s test gives %s", rroc_tests$label[i], fit_p(cell, rroc_tests[i, ])),
      if (proven[i] != proven[1]) {
        if (proven[i]) " (a proven bound)" else " (by permutation)"
      }
    )
  }
  c(
    "The p-value allows for the choice of range, and",
    if (n_perm[1] == 0) {
      "is computed, since the study is large."
    } else if (proven[1]) {
      sprintf("is a proven upper bound, given because none of %s was as extreme.", permutations)
    } else {
      paste0("comes from ", permutations, if (is_bound[1]) ", of which none was as extreme", ".")
    },
    sprintf("Taken alone, %s.", list_some(vapply(seq_along(n_perm)[-1], alone, "")))
  )
}

describe_group_tests <- function(cells, rows) {
  n_perm <- vapply(cells, function(cell) cell$n_perm[[rroc_tests$name[1]]], 0)
  exact <- vapply(cells, `[[`, NA, "exact")
  describe_sources(rows, n_perm, exact, "group") %||% untested_note
}

# Of some `rows` of a screen's cell. Their own `n_perm` is the largest of all tests.
describe_screen_tests <- function(rows, cell) {
  own <- cell[["permutations"]]
  j <- marker_positions(rows, cell$markers$name)
  describe_sources(rows, own$n_perm[j] %||% rows$n_perm, own$exact[j] %||% NA, "marker")
}

# A sentence for each source that the rows have.
describe_sources <- function(rows, n_perm, exact, noun) {
  kinds <- ifelse(exact %in% TRUE, "exact", ifelse(is.na(exact), "permuted", "random"))
  kinds <- rep_len(kinds, nrow(rows))
  kinds[which(is_proven(rows$p.value, rows$p_is_bound, n_perm))] <- "proven"
  kinds[which(n_perm == 0)] <- "computed"
  kinds[is.na(rows$p.value)] <- NA
  found <- intersect(c("computed", "random", "exact", "permuted", "proven"), kinds)
  sentence <- function(kind) {
    own <- which(kinds == kind)
    form <- function(one, several) if (length(own) == 1) one else several
    permutations <- describe_permutations(
      n_perm[own],
      switch(kind, exact = TRUE, random = FALSE, NA)
    )
    paste0(
      form("The p-value", "The p-values"),
      if (length(found) > 1) paste(" of", count_of(length(own), noun)),
      switch(
        kind,
        computed = paste(
          form(" is", " are"),
          "computed, without permutations, since the study is large"
        ),
        proven = paste(
          form(" is a proven upper bound,", " are proven upper bounds,"),
          "given because no permutation was as extreme"
        ),
        paste(form(" comes from", " come from"), permutations)
      ),
      if (kind != "proven" && any(rows$p_is_bound[own])) {
        sprintf(
          "; %snone was as extreme, so that p is an upper limit",
          form("", sprintf("for %s, ", count_of(sum(rows$p_is_bound[own]), noun)))
        )
      },
      "."
    )
  }
  unlist(lapply(found, sentence))
}
