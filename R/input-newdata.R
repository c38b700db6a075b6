# New data, matched by name and read as the data of the fit were.

# All that a result keeps of its markers, less their values.
marker_specs <- function(markers, j = seq_along(markers$name)) {
  list(
    name = markers$name[j],
    scale = markers$scale[j],
    assay = markers$assay,
    recipes = markers$recipes[names(markers$recipes) %in% markers$name[j]]
  )
}

# A bare vector can stand for the one marker that `specs` has.
new_columns <- function(newdata, specs = NULL) {
  if (is_s4_table(newdata)) {
    wanted <- c(specs$name, unlist(lapply(specs$recipes, `[[`, "columns")))
    newdata <- as_container(newdata, specs$assay %||% if (is.null(specs)) 1)
    if (is_container(newdata)) {
      return(container_columns(newdata, wanted))
    }
  }
  if (is.data.frame(newdata) || is.matrix(newdata)) {
    return(formula_data(as_plain(newdata)))
  }
  recipe <- specs$recipes[[specs$name[1]]]
  if (length(specs$name) > 1 || is.call(recipe$call) || !is.atomic(newdata) || is.null(newdata)) {
    fail_argument("newdata", "a data frame", newdata)
  }
  rlang::set_names(list(newdata), recipe$columns %||% specs$name)
}

# A list of plain vectors, in the numbers of the fit.
read_new_markers <- function(specs, newdata) {
  columns <- new_columns(newdata, specs)
  unname(Map(match_scale, find_new(specs$name, specs$recipes, columns), specs$scale, specs$name))
}

find_new <- function(names, recipes, columns) {
  is_computed <- names %in% names(recipes)
  found <- vector("list", length(names))
  found[!is_computed] <- pick_columns(names[!is_computed], columns, spread = TRUE)
  for (j in which(is_computed)) {
    found[[j]] <- compute_again(names[j], recipes[[names[j]]], columns)
  }
  found
}

fail_not_by_row <- function(name) {
  fail(
    "newdata",
    sprintf("%s cannot be computed for one new sample at a time.", quote_name(name)),
    "Fit a plain column, or a term such as log(x) or I(x / 10) that needs no other rows."
  )
}

compute_again <- function(name, recipe, columns) {
  if (!recipe$by_row) {
    fail_not_by_row(name)
  }
  used <- pick_columns(recipe$columns, columns)
  value <- tryCatch(eval(recipe$call, used, recipe$env), error = function(e) {
    fail("marker", sprintf("%s failed in `newdata`: %s", quote_name(name), conditionMessage(e)))
  })
  spread_tables(rlang::set_names(list(value), name))[[name]]
}

# The labels of `newdata` by the classes of the fit's `outcome`.
read_new_labels <- function(outcome, newdata) {
  if (length(dim(newdata)) != 2) {
    fail_argument("newdata", "a data frame with the markers and the outcome", newdata)
  }
  values <- find_new(outcome$name, outcome$recipes, new_columns(newdata))[[1]]
  coded <- code_outcome(values, outcome$name)
  classes <- c(outcome$positive, outcome$negative)
  levels <- coded$levels
  if (length(classes) == 2 && setequal(truth_of(classes), c(TRUE, FALSE))) {
    by_truth <- !is.na(truth_of(levels))
    levels[by_truth] <- classes[match(truth_of(levels[by_truth]), truth_of(classes))]
  }
  unseen <- setdiff(levels[coded$counts > 0], c(classes, outcome$ignored))
  if (length(unseen) > 0) {
    fail(
      "classes",
      sprintf(
        "The outcome %s has %s in `newdata`, which the fit has not seen.",
        quote_name(outcome$name),
        list_some(quote_text(unseen))
      ),
      sprintf("The classes are %s.", list_some(quote_text(classes)))
    )
  }
  coded$label(class_roles(levels, outcome))
}

# `is_positive` is TRUE, FALSE or NA; `extra` are further levels.
class_factor <- function(is_positive, outcome, extra = NULL) {
  classes <- c(class_name(outcome$negative), class_name(outcome$positive))
  structure(is_positive + 1L, levels = make.unique(c(classes, extra)), class = "factor")
}

# `newdata` with the dot-prefixed `columns` added.
add_columns <- function(newdata, specs, columns) {
  given <- if (is.data.frame(newdata)) as.list(newdata) else new_columns(newdata, specs)
  all <- c(given[!names(given) %in% names(columns)], columns)
  tibble::new_tibble(all, nrow = length(columns[[1]]))
}
