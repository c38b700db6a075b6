test_that("the app listens on loopback, whatever Shiny's option says", {
  skip_if_not_installed("shiny")
  withr::local_options(shiny.host = "0.0.0.0")
  expect_identical(cyto_app()$options$host, "127.0.0.1")
})

test_that("in a browser, the last of several quick actions holds", {
  skip_on_cran()
  for (package in c("shiny", "chromote", "callr")) {
    skip_if_not_installed(package)
  }
  skip_if(is.null(suppressMessages(chromote::find_chrome())), "no Chromium")
  server <- callr::r_bg(function() shiny::runApp(rocrange::cyto_app(), launch.browser = FALSE))
  withr::defer(server$kill())
  wait_for <- function(is_done) {
    deadline <- Sys.time() + 60
    while (!isTRUE(done <- is_done()) && Sys.time() < deadline) {
      Sys.sleep(0.1)
    }
    expect_true(done)
  }
  log <- ""
  wait_for(function() grepl("http://\\S+\n", log <<- paste0(log, server$read_error())))
  address <- regmatches(log, regexpr("http://\\S+", log))
  expect_match(address, "^http://127.0.0.1:")

  withr::local_options(chromote.timeout = 60)
  browser <- chromote::Chromote$new(chromote::Chrome$new(
    args = c(chromote::default_chrome_args(), "--no-sandbox", "--disable-background-networking")
  ))
  withr::defer(browser$close())
  page <- browser$new_session(width = 1300, height = 900)
  run <- function(script) page$Runtime$evaluate(script, returnByValue = TRUE)$result$value
  shows <- function(text) {
    settled <- paste(
      "window.$ && !$('.shiny-busy, .recalculating, #download.disabled').length",
      "? $('#summary').text() : ''"
    )
    wait_for(function() grepl(text, run(settled) %||% "", fixed = TRUE))
  }
  set <- function(id, value) run(sprintf("$('#%s').val(%s).trigger('change'); 0", id, value))
  number_of <- function(node) match(node, cyto_tcell_tree()$nodes$node)
  download <- function() {
    path <- withr::local_tempfile()
    utils::download.file(run("$('#download')[0].href"), path, mode = "wb", quiet = TRUE)
    read_fcs(path)
  }
  page$Page$navigate(address)
  shows("CD4+CD8-: mean 55% of all events. In this sample")

  # Stepping through the nodes, at any pace, moves none.
  for (pause in c(0, 0.1, 0.45, 0.45, 0.45, 0)) {
    set("node", "$('#node option:selected').next().val()")
    Sys.sleep(pause)
  }
  run(sprintf("$('.tile[data-node=%s]').click(); 0", number_of(temra)))
  shows(paste0(temra, ": mean 6%"))
  expect_identical(run("$('#moved').text()"), "No node has been moved.")

  # A move, a reset and two more moves, without waiting for any.
  set("mean", 10)
  run("$('#reset').click(); 0")
  set("node", number_of("DP"))
  set("mean", 0.004)
  set("node", number_of(temra))
  set("slider", qlogis(0.6))
  shows(paste0(temra, ": mean 60.1%"))
  expect_identical(run("$('#moved').text()"), paste0("Moved: DP to 0.004%; ", temra, " to 60.1%."))
  expect_identical(run("$('#mean').val()"), "60.1")
  wait_for(function() run("$('#gates img').length") == 1)
  if (nzchar(Sys.getenv("ROCRANGE_SCREENSHOT"))) {
    page$screenshot(Sys.getenv("ROCRANGE_SCREENSHOT"))
  }

  events <- download()
  expect_identical(nrow(events), 10000L)
  expect_gt(cyto_frequencies(events, cyto_tcell_tree())[[temra]], 0.25)
  run("$('#redraw').click(); 0")
  shows(paste0(temra, ": mean 60.1%"))
  expect_false(identical(as.matrix(download()), as.matrix(events)))

  set("mean", 20)
  run("$('#reset').click(); 0")
  shows(paste0(temra, ": mean 6%"))
  expect_identical(run("$('#mean').val()"), "6")

  page$Emulation$setDeviceMetricsOverride(375, 700, 1, TRUE)
  wait_for(function() run("document.documentElement.scrollWidth") <= 375)
})

test_that("of moves that cannot all hold, the earliest give way", {
  found <- with_moves(cyto_example(), c(DN = 0.5, DP = 0.2, "CD4+CD8-" = 0.6))
  expect_named(found$moves, c("DP", "CD4+CD8-"))
  expect_equal(node_row(found$model, "CD4+CD8-")$mean, 0.6)
})
