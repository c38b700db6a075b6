# New data, matched by name and read as the data of the fit were.

# All that a result keeps of its markers, less their values.
marker_specs <- function(markers, j = seq_along(markers$name)) {
  list(
    name = markers$name[j],
    scale = markers$scale[j],
    assay = markers$assay,
    model = markers$model,
    recipes = markers$recipes[names(markers$recipes) %in% markers$name[j]]
  )
}

# A bare vector can stand for the one marker that `specs` has.
new_columns <- function(newdata, specs = NULL) {
  if (is_s4_table(newdata)) {
    wanted <- c(
      specs$name,
      specs$model$spec$columns,
      unlist(lapply(specs$recipes, `[[`, "columns"))
    )
    newdata <- withCallingHandlers(
      as_container(newdata, specs$assay %||% if (is.null(specs)) 1),
      rocrange_error_argument = function(e) {
        fail(
          "argument",
          "`newdata` lacks the fit's assay, or has several.",
          "Keep only the one to use."
        )
      }
    )
    if (is_container(newdata)) {
      return(container_columns(newdata, wanted))
    }
  }
  if (is.data.frame(newdata) || is.matrix(newdata)) {
    return(formula_data(as_plain(newdata)))
  }
  recipe <- specs$recipes[[specs$name[1]]]
  is_single <- length(unique(specs$name)) == 1 && is.null(specs$model) && !is.call(recipe$call)
  if (!is_single || !is.atomic(newdata) || is.null(newdata)) {
    fail_argument("newdata", "a data frame", newdata)
  }
  structure(list(newdata), names = recipe$columns %||% specs$name[1], is_bare = TRUE)
}

# A list of plain vectors, in the numbers of the fit.
read_new_markers <- function(specs, columns) {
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

new_column <- function(name, recipe, columns) {
  find_new(name, if (!is.null(recipe)) rlang::set_names(list(recipe), name), columns)[[1]]
}

# Which rows of new data are in the outcome's group.
in_new_group <- function(outcome, columns) {
  is_same <- lapply(names(outcome$design$by), function(name) {
    values <- plain_groups(new_column(name, outcome$design$by[[name]], columns))
    class_text(values) %in% class_text(outcome$group[[name]])
  })
  Reduce(`&`, is_same, rep(TRUE, NROW(columns[[1]])))
}

fail_not_by_row <- function(name) {
  fail(
    "newdata",
    sprintf("%s cannot be computed for one new sample at a time.", quote_name(name)),
    c(
      "Fit a plain column, or a term that needs no other rows, such as cut(x, c(0, 50, Inf)).",
      "Any other object in the term must stay unchanged until the fit is made."
    )
  )
}

compute_again <- function(name, recipe, columns) {
  spread_tables(rlang::set_names(list(compute_term(name, recipe, columns)), name))[[name]]
}

compute_term <- function(name, recipe, columns) {
  if (!recipe$by_row) {
    fail_not_by_row(name)
  }
  used <- pick_columns(recipe$columns, columns)
  for (column in names(recipe$prototypes)) {
    used[[column]] <- like_prototype(used[[column]], column, recipe)
  }
  value <- tryCatch(evaluate_recipe(recipe, used), error = function(e) {
    fail("marker", sprintf("%s failed in `newdata`: %s", quote_name(name), conditionMessage(e)))
  })
  # A term can look at other rows only for values that the fit's data lacked, as an imputation does.
  is_checked <- length(recipe$prototypes) > 0 && !isTRUE(recipe$may_use_others) && NROW(value) > 1
  if (is_checked && isFALSE(works_by_row(recipe, value, used))) {
    fail_not_by_row(name)
  }
  value
}

# A new column as the term saw its own: of that type, with the same codes, units or time zone.
like_prototype <- function(x, name, recipe) {
  prototype <- recipe$prototypes[[name]]
  if (is.factor(prototype)) {
    unseen <- setdiff(as.character(x[!is_blank(x)]), levels(prototype))
    if (length(unseen) > 0 && (is.ordered(prototype) || !recipe$takes_new_levels)) {
      fail(
        "marker",
        sprintf(
          "%s has %s in `newdata`, which the fit has not seen.",
          quote_name(name),
          list_some(quote_text(unseen))
        )
      )
    }
    return(factor(as.character(x), c(levels(prototype), unseen), ordered = is.ordered(prototype)))
  }
  if (is.character(prototype)) {
    return(if (is.atomic(x) && is.null(dim(x))) as.character(x) else x)
  }
  if ((is.character(x) || is.factor(x)) && !all(is_blank(x))) {
    fail("marker", sprintf("%s is text in `newdata`, but it was not in the fit.", quote_name(name)))
  }
  times <- function(x) intersect(c("difftime", "Date", "POSIXt"), class(x))
  if (!identical(times(x), times(prototype)) && !all(is.na(x))) {
    kinds <- lapply(list(x, prototype), function(x) describe_scale(marker_scale(x)))
    fail(
      "marker",
      sprintf(
        "%s is %s in `newdata`, but was %s in the fit.",
        quote_name(name),
        kinds[[1]],
        kinds[[2]]
      )
    )
  }
  if (inherits(x, "difftime") && inherits(prototype, "difftime")) {
    units(x) <- units(prototype)
  }
  if (inherits(x, "POSIXct") && inherits(prototype, "POSIXct")) {
    attr(x, "tzone") <- attr(prototype, "tzone")
  }
  x
}

# The samples of new data, by the classes of the fit's `outcome`.
read_new_classes <- function(outcome, columns) {
  recipe <- outcome$recipes[[outcome$name]]
  values <- as_outcome(new_column(outcome$name, recipe, columns), recipe$call)
  if (!is.null(outcome$horizon)) {
    follow_up <- as_follow_up(values, outcome$name, outcome[c("event", "censored", "competing")])
    return(samples_at(follow_up, outcome$horizon, outcome[["censoring"]]))
  }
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
  structure(new_samples(coded$label(class_roles(levels, outcome))), is_missing = is_blank(values))
}

# `is_positive` is TRUE, FALSE or NA; `extra` are further levels.
class_factor <- function(is_positive, outcome, extra = NULL) {
  classes <- c(class_name(outcome$negative), class_name(outcome$positive))
  structure(is_positive + 1L, levels = make.unique(c(classes, extra)), class = "factor")
}

# `newdata` with the dot-prefixed `columns` added.
add_columns <- function(newdata, specs, columns) {
  given <- if (is.data.frame(newdata)) as.list(newdata) else new_columns(newdata, specs)
  like_newdata(c(given[!names(given) %in% names(columns)], columns), newdata)
}

# A tibble of the `columns`, with any groups of `newdata`.
like_newdata <- function(columns, newdata) {
  table <- tibble::new_tibble(lapply(columns, identity), nrow = NROW(columns[[length(columns)]]))
  if (length(grouping_of(newdata)) > 0) dplyr::grouped_df(table, grouping_of(newdata)) else table
}

# The outcome and the one marker of a fit, as a table.
fitted_data <- function(specs, values, outcome, labels) {
  columns <- list(class_factor(labels, outcome), decode_marker(values, specs$scale[[1]]))
  tibble::new_tibble(rlang::set_names(columns, c(outcome$name, specs$name)), nrow = length(labels))
}
