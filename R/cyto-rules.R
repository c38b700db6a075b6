# The table of rules, as users write it, with a row for each condition and one name for each gate.

# A node in `drawn` has a polygon, and so needs no condition.
read_rules <- function(rules, drawn) {
  if (!is.data.frame(rules)) {
    fail_argument("rules", "a data frame", rules)
  }
  columns <- rlang::set_names(
    as.list(rules),
    sub("^cut(.?off)?([0-9]*)$", "cutoff\\2", tolower(trimws(names(rules))))
  )
  if (length(drawn) > 0 && !any(startsWith(names(columns), "marker"))) {
    columns[c("marker", "side", "cutoff")] <- list(rep(NA, nrow(rules)))
  }
  suffixes <- sub("marker", "", grep("^marker[0-9]*$", names(columns), value = TRUE))
  text <- function(name) {
    values <- trimws(pick_columns(name, columns, where = " in `rules`")[[1]])
    replace(values, is_blank(values), NA)
  }
  long <- vctrs::vec_rbind(
    !!!lapply(if (length(suffixes) > 0) suffixes else "", function(suffix) {
      cutoff <- paste0("cutoff", suffix)
      as_table(
        node = text("node"),
        parent = text("parent"),
        marker = text(paste0("marker", suffix)),
        side = text(paste0("side", suffix)),
        cutoff = read_cutoffs(pick_columns(cutoff, columns, where = " in `rules`")[[1]], cutoff),
        row = seq_len(nrow(rules))
      )
    })
  )
  long$parent[is.na(long$parent)] <- "root"
  is_filled <- !is.na(long$marker) | !is.na(long$side) | !is.na(long$cutoff)
  paths <- paste0(long$parent, "/", long$node)
  is_needed <- is_filled | (!long$node %in% c(NA, "root") & !paths %in% paths[is_filled])
  absent <- setdiff(drawn, c(long$node, paths))
  if (length(absent) > 0) {
    fail("tree", sprintf("The polygon %s is no node of `rules`.", quote_name(absent[1])))
  }
  needed <- long[is_needed, ]
  check_conditions(needed, (!is_filled & (long$node %in% drawn | paths %in% drawn))[is_needed])
}

read_cutoffs <- function(values, name) {
  if (is.numeric(values)) {
    return(as.double(values))
  }
  text <- replace(trimws(values), is_blank(values), NA)
  if (!all(is.na(text) | grepl(number_pattern, text))) {
    fail("tree", explain_unordered(text, name))
  }
  as.double(text)
}

check_conditions <- function(rules, is_drawn) {
  rules$side <- unname(c("+" = "+", ">" = "+", "-" = "-", "<=" = "-")[rules$side])
  odd <- match(
    TRUE,
    rules$node %in%
      c(NA, "root", "parent") |
      (!is_drawn & (is.na(rules$marker) | is.na(rules$side) | !is.finite(rules$cutoff)))
  )
  if (nrow(rules) == 0 || !is.na(odd)) {
    fail(
      "tree",
      if (is.na(odd)) {
        "`rules` has no conditions."
      } else {
        sprintf("Row %s of `rules` is not a whole condition.", rules$row[odd])
      },
      "It needs a node (not named root or parent), a marker, a side (+ or -) and a finite cutoff."
    )
  }
  unique(rules[names(rules) != "row"])
}

# A name that is used under several parents becomes its path.
with_paths <- function(rules) {
  links <- unique(rules[c("node", "parent")])
  shared <- unique(links$node[duplicated(links$node)])
  unclear <- match(TRUE, links$parent %in% shared)
  if (!is.na(unclear)) {
    meant <- links[links$node == links$parent[unclear], ]
    fail(
      "tree",
      sprintf(
        "Several gates are named %s, the parent of %s.",
        quote_name(meant$node[1]),
        quote_name(links$node[unclear])
      ),
      sprintf(
        "Write %s.",
        list_some(quote_name(paste0(meant$parent, "/", meant$node)), last = "or")
      )
    )
  }
  is_shared <- rules$node %in% shared
  rules$node[is_shared] <- paste0(rules$parent, "/", rules$node)[is_shared]
  if (length(unique(rules$node)) < nrow(links)) {
    twice <- intersect(rules$node[is_shared], rules$node[!is_shared])
    fail(
      "tree",
      sprintf("Two gates would have the name %s.", quote_name(twice[1])),
      "Rename one of them."
    )
  }
  rules
}
