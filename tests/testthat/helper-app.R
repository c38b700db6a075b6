# cyto_app() in a browser of 1280 x 800, with the keys and the mouse that a user has.
local_app <- function(frame = parent.frame()) {
  skip_on_cran()
  for (package in c("shiny", "chromote", "callr")) {
    skip_if_not_installed(package)
  }
  skip_if(is.null(suppressMessages(chromote::find_chrome())), "no Chromium")
  server <- callr::r_bg(function() shiny::runApp(rocrange::cyto_app(), launch.browser = FALSE))
  withr::defer(server$kill(), frame)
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

  withr::local_options(chromote.timeout = 60, .local_envir = frame)
  browser <- chromote::Chromote$new(chromote::Chrome$new(
    args = c(chromote::default_chrome_args(), "--no-sandbox", "--disable-background-networking")
  ))
  withr::defer(browser$close(), frame)
  page <- browser$new_session(width = 1280, height = 800)
  folder <- withr::local_tempdir(.local_envir = frame)
  page$Page$setDownloadBehavior("allow", downloadPath = folder)
  page$Page$navigate(address)

  run <- function(script) page$Runtime$evaluate(script, returnByValue = TRUE)$result$value
  centre <- function(selector) {
    run(sprintf(
      "(e => {
        e.scrollIntoView({block: 'nearest'});
        const box = e.getBoundingClientRect();
        return {x: box.x + box.width / 2, y: box.y + box.height / 2};
      })($(\"%s\")[0])",
      selector
    ))
  }
  click <- function(selector) {
    at <- centre(selector)
    for (type in c("mousePressed", "mouseReleased")) {
      page$Input$dispatchMouseEvent(type, at$x, at$y, button = "left", clickCount = 1)
    }
  }
  list(
    page = page,
    run = run,
    wait_for = wait_for,
    centre = centre,
    click = click,
    press = function(key) {
      code <- c(Enter = 13, ArrowUp = 38, ArrowDown = 40)[[key]]
      text <- if (key == "Enter") "\r"
      page$Input$dispatchKeyEvent("keyDown", text = text, key = key, windowsVirtualKeyCode = code)
      page$Input$dispatchKeyEvent("keyUp", key = key, windowsVirtualKeyCode = code)
    },
    type = function(selector, text) {
      run(sprintf("$('%s').focus()[0].select()", selector))
      page$Input$insertText(text)
    },
    # Once the sample and its plot have come.
    shows = function(text) {
      settled <- "window.$ && !$('.shiny-busy, .stale').length ? $('#summary').text() : ''"
      wait_for(function() grepl(text, run(settled) %||% "", fixed = TRUE))
    },
    download = function() {
      unlink(dir(folder, full.names = TRUE))
      click("#download")
      wait_for(function() length(dir(folder, "[.]fcs$")) == 1)
      dir(folder, "[.]fcs$", full.names = TRUE)
    }
  )
}
