# Weights, and whether they count identical samples or undo unequal sampling.

# `type` is NULL where the user gave none, and `needs_type` is FALSE if the result cannot depend on
# it.
add_weights <- function(samples, weights, type, needs_type) {
  if (!is.null(type)) {
    check_choice(type, c("counts", "sampling"), "weight_type")
  }
  if (is.null(weights)) {
    if (!is.null(type)) {
      fail("argument", "`weight_type` needs `weights`.")
    }
    return(samples)
  }
  numbers <- replace(weight_numbers(weights), !in_use(samples), 0)
  odd <- numbers < 0 | numbers > 1e12 | (numbers > 0 & numbers < 1e-100)
  if (any(odd)) {
    fail_argument("weights", "0, or from 1e-100 to 1e12", numbers[odd][1])
  }
  type <- type_of_weights(weights, numbers, type, needs_type)
  with_fields(samples, weights = numbers, are_counts = type == "counts")
}

weight_numbers <- function(weights) {
  if (!has_order(weights) || !describe_scale(marker_scale(weights)) %in% c("a number", "logical")) {
    fail_argument("weights", "numbers", weights)
  }
  as.double(encode_marker(weights, NULL))
}

type_of_weights <- function(weights, numbers, type, needs_type) {
  classes <- c(counts = "hardhat_frequency_weights", sampling = "hardhat_importance_weights")
  by_class <- names(classes)[classes %in% class(weights)]
  if (length(unique(c(type, by_class))) > 1) {
    fail(
      "weights",
      sprintf("`weight_type` is \"%s\", but the class of the weights says %s.", type, by_class)
    )
  }
  type <- c(type, by_class)[1]
  if (any(numbers != trunc(numbers))) {
    if (identical(type, "counts")) {
      fail_argument(
        "weights",
        "whole numbers if they are counts",
        numbers[numbers != trunc(numbers)][1]
      )
    }
    return("sampling")
  }
  if (length(type) == 1 && !is.na(type)) {
    return(type)
  }
  # Weights of 0 and 1 only pick rows.
  if (needs_type && any(numbers > 1)) {
    fail(
      "weights",
      "The weights are whole numbers, so they could be counts or sampling weights.",
      c(
        paste(
          "If a row with weight 3 stands for three identical",
          "samples, add `weight_type = \"counts\"`."
        ),
        paste(
          "If it is one sample that stands for three in the",
          "population, add `weight_type = \"sampling\"`."
        )
      )
    )
  }
  "counts"
}
