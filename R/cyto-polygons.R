# Gates drawn on two channels. Each is a matrix of corners, with the channels as its column names.

read_polygons <- function(polygons) {
  if (length(polygons) == 0) {
    return(NULL)
  }
  if (
    !rlang::is_bare_list(polygons) ||
      !rlang::is_named(polygons) ||
      anyDuplicated(names(polygons)) > 0
  ) {
    fail_argument("polygons", "a list named by node", polygons)
  }
  if (length(polygons) > 100) {
    fail_limit("A tree", 100, length(polygons), "polygons")
  }
  Map(read_polygon, polygons, names(polygons))
}

read_polygon <- function(corners, name) {
  corners <- if (is.data.frame(corners)) as.matrix(corners) else corners
  is_valid <- is.matrix(corners) &&
    is.numeric(corners) &&
    nrow(corners) %in% 3:1000 &&
    length(unique(colnames(corners))) == 2 &&
    ncol(corners) == 2 &&
    all(abs(corners) < 1e100 & !is.na(corners)) &&
    all(apply(corners, 2, stats::sd) > 1e-100)
  if (!is_valid) {
    fail(
      "tree",
      sprintf("The polygon %s needs 3 to 1,000 corners that enclose an area.", quote_name(name)),
      "Give a row of finite numbers for each corner, and name the two columns by channel."
    )
  }
  matrix(as.double(corners), ncol = 2, dimnames = list(NULL, colnames(corners)))
}

# Named as the `gates` are. A name that the `written` rules use twice gives both its polygon.
polygons_by_gate <- function(polygons, written, gates) {
  own <- match(paste0(written$parent, "/", written$node), names(polygons))
  own[is.na(own)] <- match(written$node[is.na(own)], names(polygons))
  rows <- which(!is.na(own) & !duplicated(gates))
  rows <- rows[order(own[rows])]
  if (length(rows) > 0) rlang::set_names(polygons[own[rows]], gates[rows])
}

polygon_for_core <- function(corners, events) {
  list(corners = corners, columns = find_channels(colnames(corners), events))
}

in_polygon <- function(events, corners) cpp_cyto_inside(events, polygon_for_core(corners, events))

# For each two polygons, whether they are on the same channels.
polygons_alike <- function(polygons) {
  keys <- vapply(polygons, function(corners) toString(sort(colnames(corners))), "")
  outer(keys, keys, `==`)
}

# Hand-drawn neighbours may share a sliver, of up to 1% of either.
check_polygons_apart <- function(polygons, links) {
  parents <- links$parent[match(names(polygons), links$node)]
  pairs <- which(
    outer(parents, parents, `==`) & polygons_alike(polygons) & !diag(length(polygons)),
    arr.ind = TRUE
  )
  for (k in seq_len(nrow(pairs))) {
    own <- polygons[[pairs[k, 1]]]
    # Off centre, so that the points do not lie along a shared edge.
    along <- function(values, offset) min(values) + diff(range(values)) * (1:100 - offset) / 100
    steps <- Map(along, as_column_list(own), sqrt(c(0.2, 0.3)))
    grid <- as.matrix(expand.grid(steps))
    if (isTRUE(mean(in_polygon(grid, polygons[[pairs[k, 2]]])[in_polygon(grid, own)]) > 0.01)) {
      fail(
        "tree",
        sprintf(
          "The polygons %s overlap, but their nodes are siblings.",
          list_some(quote_name(names(polygons)[sort(pairs[k, ])]))
        )
      )
    }
  }
}
