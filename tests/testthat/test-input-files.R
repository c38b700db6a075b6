# Tables as people save them give the clean table's result, or a message that names the cause.
saved_lines <- c("group,a,b", paste(rep(c("ill", "well"), 4), c(1.5, 1:7), 8:1 / 2, sep = ","))
areas_of <- function(lines, read = utils::read.csv) {
  roc_area(group ~ ., read(text = lines), positive = "ill")
}

test_that("separators and empty rows change nothing", {
  clean <- areas_of(saved_lines)
  expect_identical(areas_of(chartr(",.", ";,", saved_lines), utils::read.csv2), clean)
  expect_message(
    expect_identical(areas_of(append(saved_lines, c(",,", ""), 3)), clean),
    "Dropped 1 of 9"
  )
})

test_that("other habits are named", {
  with_commas <- function(text) utils::read.csv(text = text, sep = ";")
  expect_error(
    expect_message(areas_of(chartr(",.", ";,", saved_lines), with_commas), "decimal mark"),
    "no markers"
  )
  expect_error(areas_of(chartr(",", ";", saved_lines)), "separator")
  expect_message(areas_of(sub("^ill,1.5", "ill,<LOD", saved_lines)), "`a` is text.*\"<LOD\"")
  expect_error(areas_of(sub("^ill,1.5", "ill ,1.5", saved_lines)), "\"ill \"")
  expect_error(areas_of(c("My study,,", saved_lines)), "title above the header")
})

test_that("an Excel sheet is read as it comes", {
  skip_if_not_installed("readxl")
  sheet <- readxl::read_excel(readxl::readxl_example("datasets.xlsx"), "mtcars")
  expect_equal(roc_area(am ~ ., sheet), roc_area(am ~ ., datasets::mtcars))
  titled <- suppressMessages(readxl::read_excel(readxl::readxl_example("deaths.xlsx")))
  expect_error(roc_area(`Has kids` ~ Age, titled), "row 4: is there a title")
})

test_that("a running number is no marker, and a code for missing values is pointed out", {
  table <- data.frame(
    ill = rep(0:1, each = 10),
    id = c(1001:1010, 2001:2010),
    crp = c(-999, -999, sqrt(1:18))
  )
  expect_message(
    expect_message(areas <- roc_area(ill ~ ., table), "running number.*`id`"),
    "-999 in `crp`"
  )
  expect_length(areas, 1)
  expect_no_message(expect_identical(roc_area(ill ~ id, table), 1))
})
