# Which area is meant: the rectangle of rates that it lies in, and its scale.

area_scope <- function(fpr = c(0, 1), tpr = c(0, 1), scale = "raw") {
  scope <- list(
    fpr = check_rate_range(fpr),
    tpr = check_rate_range(tpr),
    scale = check_choice(scale, c("raw", "rectangle", "mcclish"))
  )
  if (scale == "mcclish" && scope$tpr[2] <= scope$fpr[1]) {
    fail(
      "argument",
      "This rectangle lies wholly under the diagonal, where McClish's scale is undefined.",
      "Use `scale = \"rectangle\"`."
    )
  }
  scope
}

is_whole_square <- function(scope) all(c(scope$fpr, scope$tpr) == c(0, 1))

describe_scope <- function(scope) {
  if (is_whole_square(scope)) {
    return("AUC")
  }
  limits <- function(rate, range) {
    if (any(range != 0:1)) sprintf("%s %g to %g", rate, range[1], range[2])
  }
  sprintf(
    "%s partial AUC, %s",
    c(raw = "raw", rectangle = "rectangle-scaled", mcclish = "McClish-standardised")[[
      scope$scale
    ]],
    toString(c(limits("FPR", scope$fpr), limits("TPR", scope$tpr)))
  )
}
