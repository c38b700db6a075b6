test_that("the app listens on loopback, whatever Shiny's option says", {
  skip_if_not_installed("shiny")
  withr::local_options(shiny.host = "0.0.0.0")
  expect_identical(cyto_app()$options$host, "127.0.0.1")
})

test_that("in a browser, a node can be clicked, moved and downloaded", {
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
    wait_for(function() {
      grepl(
        text,
        run("window.$ && !$('.shiny-busy, .recalculating').length ? $('#summary').text() : ''") %||%
          "",
        fixed = TRUE
      )
    })
  }
  page$Page$navigate(address)
  shows("CD4+CD8-: mean 55%")
  wait_for(function() run("$('#tree img').length + $('#gates img').length") == 2)

  # Where the tile of CD8+ Temra is drawn.
  box <- run("$('#tree img')[0].getBoundingClientRect().toJSON()")
  for (type in c("mousePressed", "mouseReleased")) {
    page$Input$dispatchMouseEvent(
      type,
      box$x + 0.31 * box$width,
      box$y + 0.78 * box$height,
      button = "left",
      clickCount = 1
    )
  }
  shows(paste0(temra, ": mean 6%"))
  wait_for(function() run("$('#mean').val()") == "6")
  gates <- run("$('#gates img').attr('src')")
  run("$('#mean').data('ionRangeSlider').update({from: 60}); $('#mean').trigger('change'); 0")
  shows(paste0(temra, ": mean 60%"))
  wait_for(function() run("$('#gates img').attr('src')") != gates)
  if (nzchar(Sys.getenv("ROCRANGE_SCREENSHOT"))) {
    page$screenshot(Sys.getenv("ROCRANGE_SCREENSHOT"))
  }

  path <- withr::local_tempfile()
  utils::download.file(run("$('#download')[0].href"), path, mode = "wb", quiet = TRUE)
  events <- read_fcs(path)
  expect_identical(nrow(events), 10000L)
  expect_gt(cyto_frequencies(events, cyto_tcell_tree())[[temra]], 0.25)
  run("$('#reset').click(); 0")
  shows(paste0(temra, ": mean 6%"))
})
