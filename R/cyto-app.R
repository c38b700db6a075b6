#' Explore a model in the browser
#'
#' A Shiny app that shows the gating tree coloured by frequency. Select a node to see its mean, move
#' that with the slider, watch the gates change, and download a synthetic sample of 10,000 cells as
#' an FCS file.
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
movable_nodes <- function(model) {
  model$tree$nodes$node[node_means(model) > 0 & node_means(model) < 1]
}

app_page <- function(model) {
  shiny::fluidPage(
    title = "Synthetic flow cytometry",
    shiny::h3("Synthetic flow cytometry"),
    shiny::p(model$note, "Click a node in the tree, or choose it below."),
    shiny::fluidRow(
      shiny::column(
        3,
        shiny::selectInput("node", "Node", movable_nodes(model), selectize = FALSE, width = "100%")
      ),
      # Room is kept for the slider, so that the tree does not move under a click when it appears.
      shiny::column(5, shiny::uiOutput("slider"), style = "height: 95px"),
      shiny::column(
        4,
        shiny::p(shiny::textOutput("summary", inline = TRUE)),
        shiny::actionButton("reset", "Reset"),
        shiny::downloadButton("download", "Download 10,000 cells")
      )
    ),
    shiny::fluidRow(
      shiny::column(6, shiny::plotOutput("tree", height = "640px", click = "click")),
      shiny::column(6, shiny::plotOutput("gates", height = "640px"))
    )
  )
}

app_server <- function(start) {
  tiles <- tree_tiles(start$tree)
  function(input, output, session) {
    model <- shiny::reactiveVal(start)
    node <- shiny::reactive(shiny::req(intersect(input$node, movable_nodes(start))))
    percent <- function() 100 * node_means(model())[find_node(node(), start$tree)]
    on_slider <- function() min(max(round(percent(), 1), 0.1), 99.9)
    events <- shiny::reactive(cyto_simulate(model(), n_events = 10000)$events[[1]])

    shiny::observeEvent(input$click, {
      at <- input$click
      hit <- tiles$node[
        tiles$left <= at$x & at$x < tiles$right & tiles$top <= at$y & at$y < tiles$bottom
      ]
      shiny::updateSelectInput(
        session,
        "node",
        selected = shiny::req(intersect(hit, movable_nodes(start)))
      )
    })
    shiny::observeEvent(input$reset, model(start), priority = 1)
    # A new slider reports its rounded start, which must not count as a move.
    shiny::observeEvent(input$mean, {
      if (isTRUE(input$mean > 0 && input$mean < 100 && abs(input$mean - on_slider()) > 0.01)) {
        model(cyto_shift(model(), rlang::set_names(input$mean / 100, node())))
      }
    })

    output$slider <- shiny::renderUI({
      force(list(node(), input$reset))
      shiny::sliderInput(
        "mean",
        "Mean, % of all events",
        0.1,
        99.9,
        shiny::isolate(on_slider()),
        0.1,
        ticks = FALSE,
        width = "100%"
      )
    })
    output$summary <- shiny::renderText(sprintf("%s: mean %.3g%%", node(), percent()))
    output$tree <- shiny::renderPlot(
      autoplot(model(), "tree", node = node()) + ggplot2::labs(caption = NULL),
      res = 90
    )
    output$gates <- shiny::renderPlot(plot_gates(start$tree, events(), node()), res = 90)
    output$download <- shiny::downloadHandler("synthetic.fcs", function(file) {
      write_fcs(events(), file)
    })
  }
}
