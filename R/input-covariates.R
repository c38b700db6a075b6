# Covariates as a matrix without an intercept, by R's usual rules for model formulas.

# The outcome with `covariates` in its samples, less the rows that lack one, and their `spec`.
add_covariates <- function(outcome, covariates, table, na_rm) {
  if (
    is.data.frame(covariates) &&
      ncol(covariates) > 0 &&
      nrow(covariates) == length(outcome$samples$labels)
  ) {
    table <- covariates
    covariates <- stats::reformulate(sprintf("`%s`", names(table)), env = baseenv())
  }
  read <- read_covariates(covariates, table, in_use(outcome$samples))
  lacking <- if (anyNA(read$x)) in_use(outcome$samples) & rowSums(is.na(read$x)) > 0 else FALSE
  if (!na_rm && any(lacking)) {
    fail(
      "missing",
      sprintf("The covariates have missing values in %s.", count_of(sum(lacking), "row")),
      "Use `na_rm = TRUE` to drop those rows."
    )
  }
  outcome$samples$covariates <- read$x
  list(outcome = drop_rows_without(outcome, lacking), spec = read$spec, roles = read$roles)
}

# `spec` is what it takes to code new data alike. Rows of `x` with a missing value have NA.
read_covariates <- function(covariates, table, used) {
  if (is.null(covariates)) {
    return(list(x = matrix(0, length(used), 0)))
  }
  if (rlang::is_formula(covariates) && "." %in% all.vars(covariates)) {
    fail("argument", "`covariates` takes no `.`.", "Name them, as in ~ age + sex.")
  }
  if (!rlang::is_formula(covariates, lhs = FALSE)) {
    fail_argument("covariates", "a formula that names them, such as ~ age + sex", covariates)
  }
  columns <- formula_data(as_plain(table))
  env <- environment(covariates) %||% baseenv()
  variables <- lapply(rlang::set_names(all.vars(covariates)), function(name) {
    evaluate_term(as.name(name), columns, env)
  })
  variables <- Filter(function(x) NROW(x) == length(used), variables)
  if (length(variables) == 0 && length(all.vars(covariates)) > 0) {
    fail("covariate", sprintf("The covariates must have %s.", count_of(length(used), "row")))
  }
  terms <- stats::terms(covariates)
  if (!is.null(attr(terms, "offset"))) {
    fail("covariate", "`covariates` takes no offset().")
  }
  attr(terms, "intercept") <- 1L
  # poly() stops at a missing value.
  in_poly <- Filter(function(term) "poly" %in% all.names(term), as.list(attr(terms, "variables")))
  for (x in variables[names(variables) %in% unlist(lapply(in_poly, all.vars))]) {
    used <- used & stats::complete.cases(x)
  }
  variables <- clean_covariates(lapply(variables, take_rows, used), sum(used))
  frame <- covariate_frame(terms, variables)
  for (name in names(frame)[!vapply(frame, is.numeric, NA)]) {
    if (length(unique(stats::na.omit(frame[[name]]))) < 2) {
      fail("collinear", sprintf("%s is constant.", quote_name(name)), "Leave it out.")
    }
  }
  check_covariate_count(frame)
  x <- covariate_matrix(attr(frame, "terms"), frame)
  list(
    x = x[replace(cumsum(used), !used, NA), , drop = FALSE],
    spec = lock_terms(frame, as.list(variables), attr(x, "contrasts")),
    roles = covariate_roles(frame, attr(x, "assign"))
  )
}

most_covariates <- 100

# From the frame, since an ID given as a factor would make a matrix of gigabytes.
check_covariate_count <- function(frame) {
  factors <- attr(attr(frame, "terms"), "factors")
  if (length(factors) == 0) {
    return(invisible())
  }
  is_level <- !vapply(frame, function(x) is.numeric(unclass(x)) && !is.factor(x), NA)
  sizes <- mapply(
    function(x, is_level) if (is_level) length(unique(stats::na.omit(x))) else NCOL(x),
    frame,
    is_level
  )
  # A 1 in `factors` is a variable coded by contrasts, and a 2 one with a column for every level.
  widths <- apply(factors, 2, function(codes) prod((sizes - (is_level & codes == 1))[codes > 0]))
  if (sum(widths) > most_covariates) {
    fail(
      "limit",
      sprintf(
        "A fit takes at most %d covariates and levels, not %s. %s alone has %s.",
        most_covariates,
        format_count(sum(widths)),
        quote_name(names(which.max(widths))),
        format_count(max(widths))
      ),
      "Give an ID as `subject`, and batches or sites as `strata`."
    )
  }
}

# What it takes to code new data as the model `frame` was, and nothing else of the caller's.
# `variables` are those with a value for each of its rows.
lock_terms <- function(frame, variables, contrasts) {
  terms <- stats::delete.response(attr(frame, "terms"))
  calls <- as.list(attr(terms, "predvars"))[-1]
  frame <- frame[attr(attr(frame, "terms"), "response") + seq_along(calls)]
  # In y ~ . - id, the frame has `id` though no term does.
  is_used <- seq_along(calls) %in%
    c(which(rowSums(as.matrix(attr(terms, "factors"))) > 0), attr(terms, "offset"))
  used <- names(frame)[is_used]
  recipes <- Map(
    lock_call,
    calls[is_used],
    frame[is_used],
    list(variables),
    list(environment(terms))
  )
  names(recipes) <- used
  levels <- stats::.getXlevels(terms, frame)
  calls <- replace(rep(list(quote(.row)), length(calls)), is_used, lapply(used, as.name))
  attr(terms, "predvars") <- as.call(c(quote(list), calls))
  attr(terms, "dataClasses") <- attr(terms, "dataClasses")[used] # nolint: object_name_linter.
  environment(terms) <- baseenv()
  list(
    terms = terms,
    columns = unique(as.character(unlist(lapply(recipes, `[[`, "columns")))),
    recipes = recipes,
    levels = levels[names(levels) %in% used],
    contrasts = contrasts[names(contrasts) %in% used]
  )
}

# The model frame of new `variables`, which are the spec's columns.
locked_frame <- function(spec, variables, n_rows) {
  values <- Map(compute_term, names(spec$recipes), spec$recipes, list(variables))
  # The spec has the contrasts.
  values <- lapply(values, `attr<-`, "contrasts", NULL)
  for (name in names(spec$levels)) {
    unseen <- setdiff(filled_text(values[[name]]), spec$levels[[name]])
    if (length(unseen) > 0) {
      fail(
        "covariate",
        sprintf("%s has the new level %s in `newdata`.", quote_name(name), quote_text(unseen[1])),
        sprintf(
          "The fit knows %s. Leave the other rows out.",
          list_some(quote_text(spec$levels[[name]]))
        )
      )
    }
  }
  covariate_frame(spec$terms, c(values, variables, list(.row = seq_len(n_rows))), spec$levels)
}

clean_covariates <- function(variables, n_rows, levels = NULL) {
  clean <- function(x, name) {
    if (is.character(x) && is.null(levels[[name]]) && is_mostly_numbers(x)) {
      fail("covariate", explain_unordered(x, name), "If it is a category, make it a factor().")
    }
    if (is.character(x) || is.factor(x)) {
      check_spelled_alike(unique(filled_text(x)), sprintf("levels of %s", quote_name(name)))
      return(replace(x, is_blank(x), NA))
    }
    if (inherits(x, c("integer64", "haven_labelled"))) encode_marker(x, NULL) else x
  }
  tibble::new_tibble(
    Map(clean, variables, as.character(names(variables))),
    nrow = n_rows
  )
}

covariate_frame <- function(terms, variables, levels = NULL) {
  as_covariate_error({
    frame <- stats::model.frame(
      terms,
      variables,
      na.action = stats::na.pass,
      drop.unused.levels = TRUE,
      xlev = levels
    )
    stats::.checkMFClasses(attr(terms, "dataClasses") %||% character(), frame)
    frame
  })
}

covariate_matrix <- function(terms, frame, contrasts = NULL) {
  x <- as_covariate_error(stats::model.matrix(terms, frame, contrasts))
  if (any(is.infinite(x))) {
    fail(
      "covariate",
      sprintf("%s has infinite values.", quote_name(colnames(x)[colSums(is.infinite(x)) > 0][1]))
    )
  }
  rownames(x) <- NULL
  kept <- attr(x, "assign") > 0
  structure(
    x[, kept, drop = FALSE],
    contrasts = attr(x, "contrasts"),
    assign = attr(x, "assign")[kept]
  )
}

as_covariate_error <- function(code) {
  tryCatch(code, error = function(e) {
    fail("covariate", paste("The covariates cannot be used:", conditionMessage(e)))
  })
}

new_covariates <- function(spec, newdata) {
  if (!is.data.frame(newdata) || nrow(newdata) == 0) {
    fail_argument("newdata", "a data frame with a row for each set of covariates", newdata)
  }
  if (is.null(spec)) {
    return(matrix(0, nrow(newdata), 0))
  }
  variables <- clean_covariates(
    pick_columns(spec$columns, new_columns(newdata)),
    nrow(newdata),
    spec$levels
  )
  frame <- locked_frame(spec, variables, nrow(newdata))
  x <- as_scores(covariate_matrix(spec$terms, frame, spec$contrasts), spec$grids)
  if (is.null(spec$flexible)) x else cbind(x, flexible_columns(x, spec$flexible))
}
