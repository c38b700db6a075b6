#' Explore a model in the browser
#'
#' A Shiny app that shows the gating tree, with each node's mean share of all events. Select a node,
#' move its mean with the slider or the number box, watch the gates change, and download a synthetic
#' sample of 10,000 cells as an FCS file. All the means that you have moved hold at once. One that
#' cannot hold with your later moves is taken back, and the page says so. The box takes a decimal
#' point or comma, and the arrow keys.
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

# Which of the `moves` hold: shares named by node, from the earliest on. Each gives way only if it
# cannot hold with the later ones.
moves_that_hold <- function(model, moves) {
  holds <- logical(length(moves))
  for (k in rev(seq_along(moves))) {
    tried <- moves[replace(holds, k, TRUE)]
    alpha <- tryCatch(
      shifted_alpha(model, find_model_nodes(names(tried), model$tree), tried),
      rocrange_error = function(e) NULL
    )
    holds[k] <- !is.null(alpha)
  }
  holds
}

# The page asks for a sample by its `moves`, or for the last sample's plot by its node, and waits
# for each answer before it asks again.
app_server <- function(start) {
  tree <- start$tree
  names <- tree$nodes$node
  populations <- tree_populations(tree)
  function(input, output, session) {
    events <- NULL
    n_drawn <- 0L
    shiny::observeEvent(input$moves, {
      asked <- input$moves$all
      field <- function(name) as.double(unlist(lapply(asked, `[[`, name)))
      moves <- rlang::set_names(field("percent") / 100, names[field("node")])
      holds <- moves_that_hold(start, moves)
      model <- if (any(holds)) cyto_shift(start, moves[holds]) else start
      events <<- cyto_simulate(model, n_events = 10000)$events[[1]]
      n_drawn <<- n_drawn + 1L
      session$sendCustomMessage(
        "sample",
        list(
          number = n_drawn,
          holds = I(holds),
          percents = 100 * node_means(model),
          counts = unname(gated_counts(cyto_gate(events, tree), tree))
        )
      )
    })
    node <- shiny::reactive(names[shiny::req(intersect(input$plotted$node, seq_along(names)))])
    shiny::observeEvent(input$plotted, {
      session$onFlushed(function() session$sendCustomMessage("plotted", TRUE))
    })
    n_columns <- shiny::reactive(2 - isTRUE(session$clientData$output_gates_width < 480))
    output$gates <- shiny::renderPlot(
      {
        chosen <- node()
        plot_gates(tree, events, chosen, n_columns())
      },
      height = function() {
        n_panels <- length(gate_panels(populations, match(node(), populations$node)))
        300 * ceiling(n_panels / n_columns())
      },
      res = 90,
      alt = "The events in each gate that leads to the chosen node."
    )
    output$download <- shiny::downloadHandler(
      function() sprintf("synthetic-%d.fcs", n_drawn),
      function(file) write_fcs(events, file)
    )
  }
}
