# What a result keeps of a computed term, such as log(x), to compute it again for new data.

# `value` is the term on `data`. Variables with a value for each row are `columns`, which new data
# must bring; the others are kept, and nothing else of the caller's.
new_recipe <- function(term, value, data, env) {
  call <- stats::makepredictcall(value, term)
  variables <- lapply(rlang::set_names(all.vars(call)), function(name) {
    if (name %in% names(data)) data[[name]] else get0(name, env)
  })
  columns <- Filter(function(x) !is.function(x) && NROW(x) == NROW(value), variables)
  recipe <- list(
    call = call,
    columns = names(columns),
    env = keep_only(setdiff(all.names(call), names(columns)), env, all.vars(call))
  )
  c(recipe, by_row = works_by_row(recipe, value, columns))
}

# A new environment with these objects of `env`, and what the user's own functions among them need.
keep_only <- function(names, env, variables = names, seen = character()) {
  kept <- new.env(parent = baseenv())
  for (name in setdiff(names, seen)) {
    value <- get0(name, env, mode = if (name %in% variables) "any" else "function")
    if (is.null(value) || identical(value, baseenv()[[name]])) {
      next
    }
    if (rlang::is_closure(value) && !isNamespace(environment(value))) {
      needs <- codetools::findGlobals(value, merge = FALSE)
      own <- keep_only(unlist(needs), environment(value), needs$variables, c(seen, name))
      parent.env(own) <- kept
      value <- rlang::set_env(utils::removeSource(value), own)
    }
    kept[[name]] <- value
  }
  kept
}

# A function that brings along what it needs of the user's workspace.
self_contained <- function(f) get("f", keep_only("f", environment()))

# FALSE for a term such as rank(x) or x / mean(x), which would mean something else in new data.
works_by_row <- function(recipe, value, columns) {
  as_cells <- function(x, row) unname(as.vector(as.matrix(take_rows(x, row))))
  telling_rows <- function(x) {
    if (is.atomic(x) && is.null(dim(x))) {
      c(match(TRUE, is.na(x), 1), if (has_order(x)) c(which.min(xtfrm(x)), which.max(xtfrm(x))))
    }
  }
  rows <- unique(c(1, NROW(value), unlist(lapply(c(list(value), columns), telling_rows))))
  is_same_alone <- function(row) {
    alone <- suppressWarnings(eval(recipe$call, lapply(columns, take_rows, row), recipe$env))
    NROW(alone) == 1 && isTRUE(all.equal(as_cells(alone, 1), as_cells(value, row)))
  }
  length(columns) > 0 && tryCatch(all(vapply(rows, is_same_alone, NA)), error = function(e) FALSE)
}

# Recipes by the name of each column that the computed terms gave.
term_recipes <- function(terms, values, data, env) {
  recipes <- list()
  is_plain <- vapply(terms, is.name, NA) & vapply(terms, term_name, "") == names(terms)
  for (j in which(!is_plain & !vapply(values, is_failed_term, NA))) {
    recipe <- new_recipe(terms[[j]], values[[j]], data, env)
    recipes[names(spread_tables(values[j]))] <- list(recipe)
  }
  recipes
}

# In f(d$x, d$y), new data have the columns x and y.
spelled_recipe <- function(spelled) {
  if (rlang::is_call(spelled, c("$", "[["), n = 2)) {
    column <- spelled[[3]]
    if (is.character(column) || rlang::is_call(spelled, "$")) {
      recipe <- list(
        call = as.name(column),
        columns = as.character(column),
        env = baseenv(),
        by_row = TRUE
      )
      rlang::set_names(list(recipe), rlang::as_label(spelled))
    }
  }
}
