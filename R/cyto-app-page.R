# The page of cyto_app(), which inst/app/app.js brings to life.

# The nodes whose mean can be moved.
is_movable <- function(model) node_means(model) > 0 & node_means(model) < 1

app_page <- function(model) {
  tags <- shiny::tags
  nodes <- which(is_movable(model))
  labelled <- function(label, input) tags$label(label, input)
  asset <- function(name) system.file("app", name, package = "rocrange")
  shiny::fluidPage(
    title = "Synthetic flow cytometry",
    shiny::includeCSS(asset("app.css")),
    shiny::h3("Synthetic flow cytometry"),
    shiny::p(model$note, "Click a node in the tree, or choose it below."),
    tags$div(
      id = "controls",
      labelled(
        "Node",
        tags$select(
          id = "node",
          class = "form-control",
          unname(Map(tags$option, model$tree$nodes$node[nodes], value = nodes))
        )
      ),
      # A number input would follow the wheel, and drop a decimal comma.
      labelled(
        "Mean, % of all events",
        tags$input(id = "mean", inputmode = "decimal", autocomplete = "off", class = "form-control")
      ),
      labelled(
        "The same, as a slider",
        tags$input(id = "slider", type = "range", min = -12, max = 7, step = 0.01)
      ),
      tags$div(
        tags$button("Reset", id = "reset", class = "btn btn-default"),
        tags$button("Draw another sample", id = "redraw", class = "btn btn-default"),
        shiny::downloadButton("download", "Download this sample")
      )
    ),
    tags$div(
      id = "status",
      "aria-live" = "polite",
      tags$p(id = "summary"),
      tags$p(tags$span(id = "moved"), tags$strong(id = "notice"))
    ),
    tags$div(
      id = "panes",
      tags$div(id = "tree", app_tiles(model)),
      tags$div(id = "plot", shiny::plotOutput("gates", height = "auto"))
    ),
    shiny::includeScript(asset("app.js"))
  )
}

app_tiles <- function(model) {
  tiles <- tree_tiles(model$tree)
  parents <- core_parents(model$tree) + 1L
  width <- max(tiles$right) - 0.5
  style <- sprintf(
    "left:%.3f%%;width:%.3f%%;top:%.0fpx;height:%.0fpx",
    100 * (tiles$left - 0.5) / width,
    100 * (tiles$right - tiles$left) / width,
    30 * tiles$top,
    30 * (tiles$bottom - tiles$top)
  )
  tile <- function(i, name, is_movable) {
    shiny::tags$button(
      class = "tile",
      "data-node" = i,
      "data-parent" = parents[i],
      title = tiles$node[i],
      style = style[i],
      disabled = if (!is_movable) NA,
      shiny::tags$span(name),
      shiny::tags$b()
    )
  }
  shiny::tags$div(
    style = sprintf("min-width:%.0fpx;height:%.0fpx", 92 * width, 30 * tiles$bottom[1]),
    unname(Map(tile, seq_len(nrow(tiles)), node_labels(model$tree, 200), is_movable(model)))
  )
}
