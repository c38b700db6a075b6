# Cut-offs that differ by sample.

# measure(samples, tree) of each sample, under the tree with its own `cutoffs`.
with_own_cutoffs <- function(samples, tree, cutoffs, measure) {
  samples <- list_samples(samples)
  changes <- read_own_cutoffs(cutoffs, tree, names(samples))
  if (!all(vapply(samples, has_events, NA))) {
    fail("argument", "`cutoffs` needs each sample's events, not its counts or labels.")
  }
  tables <- lapply(seq_along(samples), function(i) {
    own <- changes[changes$sample == names(samples)[i], ]
    if (nrow(own) > 0) {
      tree$rules$cutoff[own$row] <- own$cutoff
      tree <- in_sample(names(samples)[i], with_combinations(tree))
    }
    measure(samples[i], tree)
  })
  odd <- match(FALSE, vapply(tables, \(own) identical(colnames(own), colnames(tables[[1]])), NA))
  if (!is.na(odd)) {
    fail(
      "argument",
      sprintf(
        "With these `cutoffs`, the gates have other combinations or rests in %s than in %s.",
        quote_text(names(samples)[odd]),
        quote_text(names(samples)[1])
      ),
      "Ask for shares without `combinations`, or move a marker's cut-off alike in all its gates."
    )
  }
  do.call(rbind, tables)
}

# A row for each `sample` and `row` of the tree's rules that gets a new `cutoff`.
read_own_cutoffs <- function(cutoffs, tree, names) {
  if (!is.data.frame(cutoffs)) {
    fail_argument("cutoffs", "a data frame", cutoffs)
  }
  columns <- as.list(cutoffs)
  is_key <- tolower(trimws(names(columns))) %in%
    c("sample", "node") &
    !names(columns) %in% tree_markers(tree)
  names(columns)[is_key] <- tolower(trimws(names(columns)[is_key]))
  check_one_each(names(columns), columns)
  sample <- trimws(class_text(pick_columns("sample", columns, where = " in `cutoffs`")[[1]]))
  node <- trimws(columns[["node"]] %||% rep(NA, length(sample)))
  of_marker <- function(values, marker) {
    if (!marker %in% tree_markers(tree)) {
      fail(
        "argument",
        sprintf("The tree has no cut-off on %s, a column of `cutoffs`.", quote_name(marker)),
        sprintf("It has cut-offs on %s.", list_some(quote_name(tree_markers(tree)), 20))
      )
    }
    values <- read_cutoffs(values, marker)
    given <- which(!is.na(values))
    rows <- lapply(node[given], rows_of_cutoff, tree = tree, marker = marker)
    times <- lengths(rows)
    as_table(
      sample = rep(sample[given], times),
      row = as.integer(unlist(rows)),
      cutoff = rep(values[given], times),
      is_general = rep(is_blank(node[given]), times)
    )
  }
  changes <- unique(vctrs::vec_rbind(
    as_table(sample = character(), row = integer(), cutoff = double(), is_general = logical()),
    !!!unname(Map(of_marker, columns[!is_key], names(columns)[!is_key]))
  ))
  keys <- changes[c("sample", "row")]
  changes <- changes[!(changes$is_general & vctrs::vec_in(keys, keys[!changes$is_general, ])), ]
  check_own_cutoffs(changes, tree, names)
  changes
}

check_own_cutoffs <- function(changes, tree, names) {
  unknown <- setdiff(changes$sample, names)
  if (length(unknown) > 0) {
    fail(
      "argument",
      sprintf("`cutoffs` has the sample %s, which is not among `samples`.", quote_text(unknown[1])),
      sprintf("Their names are %s.", list_some(quote_text(names)))
    )
  }
  odd <- match(TRUE, duplicated(changes[c("sample", "row")]) | !is.finite(changes$cutoff))
  if (!is.na(odd)) {
    fail(
      "argument",
      sprintf(
        "`cutoffs` must give %s one finite cut-off on %s.",
        quote_text(changes$sample[odd]),
        quote_name(tree$rules$marker[changes$row[odd]])
      )
    )
  }
}

# The conditions that share the one cut-off on `marker`, in the tree or in `node` and its siblings.
rows_of_cutoff <- function(node, tree, marker) {
  rules <- tree$rules
  is_near <- is_own <- rules$marker %in% marker
  if (!is_blank(node)) {
    gates <- tree_gates(tree)
    is_near <- is_near & rules$parent %in% gates$parent[find_node(node, gates$node)]
    is_own <- is_own & rules$node == node
  }
  cutoff <- unique(rules$cutoff[is_own])
  if (length(cutoff) != 1) {
    fail(
      "argument",
      sprintf(
        "%s has %s on %s, so `cutoffs` does not say which to change.",
        if (is_blank(node)) "The tree" else quote_name(node),
        count_of(length(cutoff), "cut-off"),
        quote_name(marker)
      ),
      "In its column `node`, name a gate that has only that cut-off on the marker."
    )
  }
  which(is_near & rules$cutoff %in% cutoff)
}
