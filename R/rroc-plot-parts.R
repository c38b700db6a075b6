# What the panels of a restricted fit share.

part_colours <- c(high = "#E69F00", low = "#0072B2", all = "#999999")

part_scale <- function(aesthetic) {
  ggplot2::scale_discrete_manual(
    aesthetic,
    name = "Part",
    values = part_colours,
    limits = c("high", "low"),
    labels = c("HIGH", "LOW")
  )
}

# The marker's informative range, from and to.
kept_range <- function(cell) {
  if (cell$result$part == "low") c(-Inf, fit_cut(cell)) else c(fit_cut(cell), Inf)
}

shade <- function(cell, x, y) {
  if (!cell$result$restrict) {
    return(NULL)
  }
  ggplot2::annotate(
    "rect",
    xmin = x[1],
    xmax = x[2],
    ymin = y[1],
    ymax = y[2],
    fill = part_colours[[cell$result$part]],
    alpha = 0.18
  )
}

threshold_line <- function(cell, line, ...) {
  if (cell$result$restrict) line(..., linetype = "dashed", colour = "grey25")
}

rule_cutoffs <- function(rule) Filter(is.finite, c(rule$cutoff, rule$cutoff_high))

cutoff_line <- function(cell, line, intercept) {
  cutoffs <- rule_cutoffs(cell_rule(cell))
  if (length(cutoffs) > 0) do.call(line, rlang::set_names(list(cutoffs), intercept))
}

fit_limits <- function(cell) cpp_rroc_limits(fit_values(cell), cell$samples, cell$settings$min_kept)

thinned <- function(candidates) {
  rows <- c(thin_curve(candidates$fpr + candidates$tpr), which(candidates$optimum))
  candidates[sort(unique(rows)), ]
}

# `curves` are the candidates to draw, and `best` the optimum's row.
rzauc_layers <- function(cell, curves, best) {
  break_even <- fit_limits(cell)[[cell$settings$verdict]]$break_even
  list(
    ggplot2::geom_hline(yintercept = 0, colour = "grey70"),
    ggplot2::geom_hline(yintercept = c(-1, 1) * break_even, linetype = "dotted"),
    if (nrow(curves) > 2) ggplot2::geom_path(ggplot2::aes(colour = .data$part)),
    ggplot2::geom_point(data = best, size = 2),
    part_scale("colour"),
    ggplot2::labs(y = "rzAUC"),
    plot_theme()
  )
}
