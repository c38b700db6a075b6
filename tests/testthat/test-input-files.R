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

read_lines <- function(lines, ...) {
  skip_if_not_installed("data.table")
  path <- withr::local_tempfile()
  writeLines(lines, path, useBytes = TRUE)
  read_study(path, ...)
}

test_that("a file gives the clean table, however it was saved", {
  clean <- read_lines(saved_lines)
  expect_equal(as.data.frame(clean), utils::read.csv(text = saved_lines))
  habits <- list(
    chartr(",.", ";,", saved_lines),
    chartr(",", "\t", saved_lines),
    paste0(saved_lines, ","),
    c("My study", "", saved_lines),
    c("My study,,", saved_lines, ",,"),
    append(saved_lines, "   ", 3),
    gsub(",", " , ", saved_lines),
    paste0(saved_lines, "\r"),
    c("My study", chartr(",.", ";,", saved_lines))
  )
  for (lines in habits) {
    expect_identical(read_lines(lines), clean)
  }
  expect_identical(read_lines(replace(saved_lines, 2, "ill,1.5"))$b, replace(clean$b, 1, NA))
  expect_identical(read_lines(replace(saved_lines, 2, "ill,n/a,4"))$a, replace(clean$a, 1, NA))
  expect_identical(
    read_lines(utils::capture.output(utils::write.table(clean, sep = ",")))[-1],
    clean
  )
  expect_identical(read_lines(replace(saved_lines, 2, "ill,inf,4"))$a, replace(clean$a, 1, Inf))
  expect_error(read_lines(replace(saved_lines, 4, "ill,2,5,3")), "Row 3 .* more cells")
})

test_that("thousands are never taken for decimals, and an encoding is named", {
  lines <- c("group;crp", "ill;2.033", "well;210")
  expect_error(read_lines(lines), "\"2.033\" in row 1", class = "rocrange_error_decimal")
  expect_identical(read_lines(lines, dec = ",")$crp, c(2033, 210))
  expect_identical(read_lines(paste0(lines, c(";il6", ";5,1", ";6")))$crp, c(2033, 210))
  expect_identical(read_lines(c("group,crp", "ill,\"2,033.5\"", "well,210"))$crp, c(2033.5, 210))
  latin <- c("group,crp", "tum\xf6r,1", "normal,2")
  expect_message(read_lines(latin), "encoding")
  expect_identical(read_lines(latin, encoding = "latin1")$group[1], "tum\u00f6r")
})

test_that("a workbook is read, with its titles left out", {
  skip_if_not_installed("readxl")
  cars <- read_study(readxl::readxl_example("datasets.xlsx"), sheet = "mtcars")
  expect_equal(as.data.frame(cars), datasets::mtcars, ignore_attr = TRUE)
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
