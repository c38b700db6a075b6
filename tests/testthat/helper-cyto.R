temra <- "CD4-CD8+/Temra"

tcells <- function(name) {
  utils::read.csv(reference_path("tcells", paste0(name, ".csv")), check.names = FALSE)
}

# Leaves a, b and c, along one marker.
three_leaves <- function() {
  cyto_tree(data.frame(
    node = c("a", "b", "b", "c"),
    parent = NA,
    marker = "m",
    side = c("-", "+", "-", "+"),
    cutoff = c(1, 1, 2, 2)
  ))
}

node_row <- function(model, node) tidy(model)[match(node, tidy(model)$node), ]

# A file laid out from the standard, without the package's writer.
raw_fcs <- function(keywords, data, version = "3.0", frame = parent.frame()) {
  text <- charToRaw(paste0("/", paste0(names(keywords), "/", keywords, "/", collapse = "")))
  ends <- cumsum(c(58, length(text), length(data)))
  header <- sprintf(
    "FCS%s    %8d%8d%8d%8d%16s",
    version,
    ends[1],
    ends[2] - 1,
    ends[2],
    ends[3] - 1,
    ""
  )
  path <- withr::local_tempfile(.local_envir = frame)
  writeBin(c(charToRaw(header), text, data), path)
  path
}
