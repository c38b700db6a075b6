test_that("the app listens on loopback, whatever Shiny's option says", {
  skip_if_not_installed("shiny")
  withr::local_options(shiny.host = "0.0.0.0")
  expect_identical(cyto_app()$options$host, "127.0.0.1")
})

test_that("in a browser, list, box, text and tree agree after every quick step", {
  app <- local_app()
  app$shows("CD4+CD8-: mean 55% of all events. In this sample")
  names <- cyto_tcell_tree()$nodes$node
  percents <- 100 * tidy(cyto_example())$mean
  app$run("$('#node')[0].focus()")
  for (k in 1:12) {
    app$press("ArrowDown")
    seen <- app$run(
      "[$('#node option:selected').text(), $('.tile.chosen').attr('title'),
        $('#summary').text().split(': ')[0], $('#mean').val()]"
    )
    expect_identical(unlist(seen[1:3]), rep(names[2 + k], 3))
    expect_equal(as.double(seen[[4]]), percents[2 + k], tolerance = 0.01)
    Sys.sleep(c(0, 0.1, 0.45, 0.7)[1 + k %% 4])
  }
  expect_identical(app$run("$('#moved').text()"), "No node has been moved.")

  # The controls and the plot stay in sight at the foot of the tree.
  app$click(sprintf(".tile[data-node='%d']", max(grep(temra, names, fixed = TRUE))))
  app$shows(paste0(temra, "/"))
  for (id in c("mean", "summary", "plot")) {
    expect_true(app$run(sprintf("$('#%s')[0].getBoundingClientRect().top >= 0", id)))
  }
  expect_identical(app$run("$('#gates img').length"), 1L)
  if (nzchar(Sys.getenv("ROCRANGE_SCREENSHOT"))) {
    app$page$screenshot(Sys.getenv("ROCRANGE_SCREENSHOT"))
  }
  app$page$Emulation$setDeviceMetricsOverride(375, 700, 1, TRUE)
  app$wait_for(function() app$run("document.documentElement.scrollWidth") <= 375)
})

test_that("in a browser, typed means hold or say why not, and reach the download", {
  app <- local_app()
  app$shows("CD4+CD8-: mean 55%")
  names <- cyto_tcell_tree()$nodes$node
  choose <- function(node) app$run(sprintf("$('#node').val(%d).change(); 0", match(node, names)))
  set <- function(node, text) {
    choose(node)
    app$type("#mean", text)
    app$press("Enter")
  }
  text_of <- function(id) app$run(sprintf("$('#%s').text()", id))
  set("DP", "5")
  set(temra, "30")
  set("CD4-CD8+", "25")
  app$shows("CD4-CD8+: mean 25% of all events. In this sample")
  expect_identical(text_of("moved"), "Moved: DP to 5%; CD4-CD8+ to 25%.")
  expect_match(text_of("notice"), paste(temra, "to 30%"), fixed = TRUE)

  for (text in c("150", "0", "-3", "much", "1,2,3")) {
    set("DP", text)
    expect_match(text_of("notice"), "above 0 and below 100")
    expect_identical(app$run("$('#mean').val()"), text)
  }
  set("DP", "0,008")
  app$press("ArrowUp")
  box <- app$centre("#mean")
  app$page$Input$dispatchMouseEvent("mouseWheel", box$x, box$y, deltaX = 0, deltaY = -120)
  app$shows("DP: mean 0.0081% of all events. In this sample")
  expect_identical(app$run("$('#mean').val()"), "0.0081")

  app$click("#reset")
  choose(temra)
  app$type("#mean", "60")
  events <- read_fcs(app$download())
  expect_identical(nrow(events), 10000L)
  expect_gt(cyto_frequencies(events, cyto_tcell_tree())[[temra]], 0.25)
  app$click("#redraw")
  expect_false(identical(as.matrix(read_fcs(app$download())), as.matrix(events)))

  app$run("$('#slider').val(0).change(); 0")
  app$shows(paste0(temra, ": mean 50%"))
  app$click("#reset")
  app$shows(paste0(temra, ": mean 6%"))
  expect_identical(app$run("$('#mean').val()"), "6")
})

test_that("only the moves in conflict give way", {
  holds <- function(...) moves_that_hold(cyto_example(), c(...))
  expect_identical(holds(DN = 0.5, DP = 0.2, "CD4+CD8-" = 0.6), c(FALSE, TRUE, TRUE))
  expect_identical(
    holds(DP = 0.05, "CD4-CD8+/Temra" = 0.3, "CD4-CD8+" = 0.25),
    c(TRUE, FALSE, TRUE)
  )
})
