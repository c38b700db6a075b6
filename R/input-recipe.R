# What a result keeps of a computed term, such as log(x), to compute it again for new data.

# `value` is the term on `data`. Variables with a value for each row are `columns`, which new data
# must bring; the others are kept, and nothing else of the caller's.
new_recipe <- function(term, value, data, env) {
  call <- stats::makepredictcall(value, term)
  variables <- lapply(rlang::set_names(free_names(call)), function(name) {
    if (name %in% names(data)) data[[name]] else get0(name, env)
  })
  lock_call(
    call,
    value,
    Filter(function(x) !is.function(x) && NROW(x) == NROW(value), variables),
    env
  )
}

lock_call <- function(call, value, columns, env) {
  call <- fold_constants(call, names(columns), env)
  recipe <- list(
    call = call,
    columns = as.character(intersect(free_names(call), names(columns))),
    env = keep_only(setdiff(all.names(call), names(columns)), env, free_names(call))
  )
  if (is.name(call) && !inherits(value, c("difftime", "Date", "POSIXt"))) {
    return(c(recipe, by_row = TRUE))
  }
  columns <- columns[recipe$columns]
  recipe$call <- with_locked_status(call, columns, env)
  recipe$prototypes <- lapply(columns, function(x) unname(take_rows(x, 0)))
  recipe$takes_new_levels <- !is.numeric(value)
  by_row <- works_by_row(recipe, value, columns)
  if (is.na(by_row)) {
    # A term such as relevel(factor(x), "b") needs company, though not any rows in particular.
    rows <- if (is.factor(value)) which(!duplicated(value)) else seq_len(min(NROW(value), 10))
    recipe$company <- lapply(columns, function(x) unname(take_rows(x, rows)))
    by_row <- works_by_row(recipe, value, columns)
  }
  c(recipe, by_row = isTRUE(by_row))
}

# Surv() takes 1 for an event unless it sees a 2. If the fit's status had a 2, a cohort of only 1s
# has no event.
with_locked_status <- function(call, columns, env) {
  k <- 1 + match("event", rlang::names2(call)[-1], 2)
  status <- if (rlang::is_call(call, "Surv", n = 2)) eval(call[[k]], columns, env)
  if (is.numeric(status) && 2 %in% status) {
    call[[k]] <- as.call(list(censored_if_all_ones, call[[k]]))
  }
  call
}

censored_if_all_ones <- function(x) if (is.numeric(x) && all(x %in% c(1, NA))) 0 * x else x

# The term's value for some rows of its columns.
evaluate_recipe <- function(recipe, columns) {
  if (is.null(recipe$company)) {
    return(eval(recipe$call, columns, recipe$env))
  }
  value <- eval(recipe$call, Map(vctrs::vec_c, recipe$company, columns), recipe$env)
  take_rows(value, -seq_len(NROW(recipe$company[[1]])))
}

# As all.vars(), but `b` in a$b is no variable.
free_names <- function(call) {
  if (!is.call(call) || rlang::is_call(call, c("::", ":::"))) {
    return(setdiff(as.character(if (is.name(call)) call), ""))
  }
  arguments <- if (rlang::is_call(call, c("$", "@"))) list(call[[2]]) else as.list(call)[-1]
  unique(as.character(unlist(lapply(arguments, free_names))))
}

# With its value in place of each part that needs no column, such as mean(controls$x), so that the
# workspace's objects need not be kept. In a function's body only fields such as d$x are safe to
# read.
fold_constants <- function(call, columns, env, only_fields = FALSE) {
  used <- free_names(call)
  if (!is.call(call) || length(used) == 0) {
    return(call)
  }
  if (!any(used %in% columns) && (!only_fields || rlang::is_call(call, c("$", "[[")))) {
    value <- tryCatch(eval(call, env), error = function(e) NULL)
    return(if (is.atomic(value) && !is.null(value)) value else call)
  }
  for (k in which(vapply(as.list(call), is.call, NA))) {
    call[[k]] <- fold_constants(call[[k]], columns, env, only_fields)
  }
  call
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
      if (!"<<-" %in% all.names(body(value))) {
        locals <- setdiff(free_names(body(value)), codetools::findGlobals(value))
        body(value) <- fold_constants(body(value), locals, environment(value), only_fields = TRUE)
      }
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

# FALSE for a term such as rank(x) or x / mean(x), whose value in a row depends on the other rows.
# NA if it cannot be computed for a few.
works_by_row <- function(recipe, value, columns) {
  as_cells <- function(x) unname(as.vector(as.matrix(x)))
  telling_rows <- function(x) {
    if (is.atomic(x) && is.null(dim(x))) {
      c(match(TRUE, is.na(x), 1), if (has_order(x)) c(which.min(xtfrm(x)), which.max(xtfrm(x))))
    }
  }
  parts <- as.list(unique(c(
    round(seq(1, NROW(value), length.out = 4 * length(columns)^2)),
    unlist(lapply(c(list(value), columns), telling_rows))
  )))
  # In company, a row's value can be right by luck. A whole half's cannot.
  for (x in if (!is.null(recipe$company)) Filter(is.numeric, columns)) {
    parts <- c(parts, split(seq_len(NROW(x)), rank(as.matrix(x)[, 1]) > NROW(x) / 2))
  }
  is_same_alone <- function(rows) {
    alone <- suppressWarnings(evaluate_recipe(recipe, lapply(columns, take_rows, rows)))
    NROW(alone) == length(rows) &&
      isTRUE(all.equal(as_cells(alone), as_cells(take_rows(value, rows))))
  }
  length(columns) > 0 && tryCatch(all(vapply(parts, is_same_alone, NA)), error = function(e) NA)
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
