#' Explore a model in the browser
#'
#' A Shiny app that shows the gating tree, with each node's mean share of all events. Select a node,
#' move its mean with the slider or the number box, watch the gates change, and download a synthetic
#' sample of 10,000 cells as an FCS file. All the means that you have moved hold at once. If they
#' cannot, the earliest give way.
#'
#' @param model A [cyto_model()] with events.
#' @param ... Must be empty.
#' @param host The address to listen on; a string. The default is reachable from this computer
#'   alone.
#' @param port The port, a whole number; or `NULL` for any free one.
#' @return A Shiny app, which runs when it is printed.
#' @family flow cytometry
#' @export
#' @examplesIf interactive()
#' cyto_app()
cyto_app <- function(model = cyto_example(), ..., host = "127.0.0.1", port = NULL) {
  check_no_dots(...)
  rlang::check_installed("shiny", "for cyto_app().")
  model <- check_cyto_model(model)
  if (is.null(model$cells)) {
    fail("argument", "This model was made from counts alone, so it has no events to show.")
  }
  if (!rlang::is_string(host)) {
    fail_argument("host", "an address", host)
  }
  options <- c(list(host = host), if (!is.null(port)) list(port = check_count(port, 1, 65535)))
  shiny::shinyApp(app_page(model), app_server(model), options = options)
}

# The nodes whose mean can be moved.
is_movable <- function(model) node_means(model) > 0 & node_means(model) < 1

# The page keeps the whole state, and sends all of it with every action. The server's answer is a
# function of that state alone, so no order of messages can mix two actions up.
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
      labelled(
        "Mean, % of all events",
        tags$input(id = "mean", type = "number", step = "any", class = "form-control")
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
    tags$p(id = "summary", "aria-live" = "polite"),
    tags$p(id = "moved"),
    shiny::fluidRow(
      shiny::column(6, tags$div(id = "tree", app_tiles(model))),
      shiny::column(6, shiny::plotOutput("gates", height = "auto"))
    ),
    shiny::includeScript(asset("app.js"))
  )
}

app_tiles <- function(model) {
  tiles <- tree_tiles(model$tree)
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
      title = tiles$node[i],
      style = style[i],
      disabled = if (!is_movable) NA,
      shiny::tags$span(name),
      shiny::tags$b()
    )
  }
  shiny::tags$div(
    style = sprintf("min-width:%.0fpx;height:%.0fpx", 92 * width, 30 * tiles$bottom[1]),
    unname(Map(tile, seq_len(nrow(tiles)), short_names(model$tree), is_movable(model)))
  )
}

# `moves` are shares named by node, from the earliest on.
with_moves <- function(model, moves) {
  while (length(moves) > 0) {
    moved <- tryCatch(cyto_shift(model, moves), rocrange_error = function(e) NULL)
    if (!is.null(moved)) {
      return(list(model = moved, moves = moves))
    }
    moves <- moves[-1]
  }
  list(model = model, moves = moves)
}

describe_node <- function(model, node, events) {
  tree <- model$tree
  counts <- gated_counts(cyto_gate(events, tree), tree)
  parent <- tree_parents(tree)[node]
  sprintf(
    "%s: mean %.3g%% of all events. In this sample it is %.3g%% of all events%s.",
    tree$nodes$node[node],
    100 * node_means(model)[node],
    100 * counts[node] / counts[1],
    if (parent > 1) {
      sprintf(
        ", and %.3g%% of %s",
        100 * counts[node] / max(1, counts[parent]),
        tree$nodes$node[parent]
      )
    } else {
      ""
    }
  )
}

app_server <- function(start) {
  names <- start$tree$nodes$node
  movable <- which(is_movable(start))
  function(input, output, session) {
    node <- shiny::reactive(shiny::req(intersect(input$state$node, movable)))
    # It changes only with the moves or the draw, so choosing a node keeps the sample.
    wanted <- shiny::reactiveVal()
    shiny::observe(wanted(input$state[c("moves", "draw")]), priority = 1)
    moved <- shiny::reactive({
      moves <- shiny::req(wanted())$moves
      field <- function(name) as.double(unlist(lapply(moves, `[[`, name)))
      with_moves(start, rlang::set_names(field("percent") / 100, names[field("node")]))
    })
    events <- shiny::reactive(cyto_simulate(moved()$model, n_events = 10000)$events[[1]])

    shiny::observe(session$sendCustomMessage(
      "answer",
      list(
        action = input$state$action,
        summary = describe_node(moved()$model, node(), events()),
        percents = 100 * node_means(moved()$model),
        n_moves = length(moved()$moves)
      )
    ))
    is_narrow <- shiny::reactive(isTRUE(session$clientData$output_gates_width < 480))
    output$gates <- shiny::renderPlot(
      plot_gates(start$tree, events(), names[node()], 2 - is_narrow()),
      height = function() {
        320 *
          ceiling(
            min(6, node_depths(start$tree)[node()] + !start$tree$nodes$leaf[node()]) /
              (2 - is_narrow())
          )
      },
      res = 90,
      alt = "The events in each gate that leads to the chosen node."
    )
    output$download <- shiny::downloadHandler(
      function() sprintf("synthetic-%d.fcs", as.integer(input$state$draw)),
      function(file) write_fcs(events(), file)
    )
  }
}
