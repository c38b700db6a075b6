# Markers as the core takes them: plain numbers in the marker's own order.

# `values`: a plain matrix or a list of plain vectors. `scale`: what the numbers stand for, NULL for
# themselves. `problem`: why a marker cannot be analysed, else NA; its values are then missing.
new_markers <- function(columns, n_rows) {
  name <- column_names(columns)
  markers <- list(
    values = columns,
    name = name,
    scale = vector("list", length(name)),
    problem = rep(NA_character_, length(name))
  )
  if (is_grid(columns)) {
    return(markers)
  }
  all_missing <- rep(NA, n_rows)
  for (j in which(!vapply(columns, function(x) is_plain_number(x) && !is.logical(x), NA))) {
    if (has_order(columns[[j]])) {
      scale <- marker_scale(columns[[j]])
      markers$scale[j] <- list(scale)
      markers$values[[j]] <- encode_marker(columns[[j]], scale)
    } else {
      markers$problem[j] <- explain_unordered(columns[[j]], name[j])
      markers$values[[j]] <- all_missing
    }
  }
  if (!anyNA(markers$problem)) {
    fail("marker", markers$problem[1])
  }
  markers
}

marker_values <- function(markers, j) {
  if (is_view(markers$values)) {
    return(view_values(markers$values, j))
  }
  if (is.matrix(markers$values)) as.vector(markers$values[, j]) else as.vector(markers$values[[j]])
}
