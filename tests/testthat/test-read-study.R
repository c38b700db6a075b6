read_lines <- function(lines, ..., extension = "", write = file) {
  skip_if_not_installed("data.table")
  path <- withr::local_tempfile(fileext = extension)
  connection <- write(path, "wb")
  writeLines(lines, connection, useBytes = TRUE)
  close(connection)
  read_study(path, ...)
}

saved_lines <- c("group,a,b", paste(rep(c("ill", "well"), 4), c(1.5, 1:7), 8:1 / 2, sep = ","))

test_that("a file gives the clean table, however it was saved", {
  clean <- read_lines(saved_lines)
  expect_equal(as.data.frame(clean), utils::read.csv(text = saved_lines))
  habits <- list(
    chartr(",.", ";,", saved_lines),
    chartr(",", "\t", saved_lines),
    paste0(saved_lines, ","),
    c("My study", "", saved_lines),
    append(saved_lines, "-,-,-", 1),
    c("My study,,", saved_lines, ",,"),
    append(saved_lines, "   ", 3),
    gsub(",", " , ", saved_lines),
    paste0(saved_lines, "\r"),
    c("My study", chartr(",.", ";,", saved_lines))
  )
  for (lines in habits) {
    expect_identical(suppressMessages(read_lines(lines)), clean)
  }
  expect_identical(read_lines(replace(saved_lines, 2, "ill,n/a,4"))$a, replace(clean$a, 1, NA))
  expect_identical(
    suppressMessages(read_lines(utils::capture.output(utils::write.table(clean, sep = ","))))[-1],
    clean
  )
  expect_identical(read_lines(replace(saved_lines, 2, "ill,inf,4"))$a, replace(clean$a, 1, Inf))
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

test_that("no row is lost in silence, wherever a line does not fit", {
  lines <- c(
    "id,group,crp,note",
    sprintf("P%d,%s,%.1f,ok", 1:300, c("case", "control"), 1:300 / 10)
  )
  for (k in c(2, 3, 4, 50, 100, 101, 200, 300, 301)) {
    for (odd in c("P0,case,1.5", "P0,case,1.5,ok,", "P0,case,1,5,ok")) {
      expect_error(read_lines(replace(lines, k, odd)), sprintf("line %d has", k))
    }
    for (note in c("\"late\" draw", "\"late draw", "5\" tube", "\"two\nlines\"", "\"a, b\"")) {
      found <- tryCatch(
        read_lines(replace(lines, k, sprintf("P0,case,%.1f,%s", (k - 1) / 10, note)))$crp,
        rocrange_error = conditionMessage
      )
      if (is.character(found)) expect_match(found, "quote") else expect_equal(found, 1:300 / 10)
    }
  }
  joined <- replace(lines, c(20, 40), c("P0,case,1,\"late", "P0,case,1,draw\""))
  expect_error(read_lines(joined), "quote that is not closed")
  expect_message(
    found <- read_lines(c(lines, "", "Note: fasting, in serum", "By AB")),
    "2 lines below"
  )
  expect_identical(found, read_lines(lines))
})

test_that("the header is found, or its doubt names the line and the argument", {
  body <- sprintf("P%d,%s,%d,7", 1:6, c("ill", "well"), 11:16)
  names_of <- function(...) names(suppressMessages(read_lines(c(...))))
  expect_identical(names_of("id,case,IL6,", body), c("id", "case", "IL6", "V4"))
  expect_identical(names_of(",,IL6,V4", body), c("V1", "V2", "IL6", "V4"))
  expect_identical(names_of("id,case,101.5,102", body), c("id", "case", "101.5", "102"))
  expect_identical(
    names_of(",,Serum,", "id,case,a,b", ",,pg/mL,%", body),
    c("id", "case", "a", "b")
  )
  expect_identical(names_of("id,case,a,b", paste0(body, ",")), c("id", "case", "a", "b"))
  expect_error(read_lines(body), "line 1 looks like a sample.*skip = 0")
  expect_identical(names(read_lines(body, skip = 0))[1], "P1")
  expect_error(read_lines(c("id,case,IL6", body)), "line 1 has 3 names for 4 columns")
  titled <- c("My,study,of,2020s", "id,case,a,b", body)
  expect_error(read_lines(titled), "line 2 has words.*skip = 1")
  expect_named(read_lines(titled, skip = 1), c("id", "case", "a", "b"))
  turned <- c("marker,P1,P2,P3", "group,ill,ill,well", "IL6,1,2,3", "CRP,4,5,6", "TNF,7,8,9")
  expect_error(read_lines(turned), "markers are in rows")
  unclear <- c("CRP, mg/L;IL6, pg/mL", sprintf("%d,5;%d,2", 1:5, 1:5))
  expect_error(read_lines(unclear), "Give `sep`")
  expect_identical(read_lines(unclear, sep = ";")[[2]], 1:5 + 0.2)
})

test_that("limits are ties beyond all measured values, and other laboratory habits are read", {
  column <- function(..., below = NULL) {
    read_lines(c("y;x", paste0("ill;", c(...))), below = below)$x
  }
  expect_identical(
    column("<0,5", "< 1", "0,5", "12", ">1000", "<LOD"),
    c(0.25, 0.25, 0.5, 12, 2000, 0.25)
  )
  expect_identical(column("nd", "4", "-", "-3", below = "ND"), c(-4, 4, NA, -3))
  expect_identical(column("ND", "4", "5", "6"), c("ND", "4", "5", "6"))
  expect_warning(column("<50", 1:10), "among its measured values")
  expect_identical(column("5 %", "0", "12.5%"), c(5, 0, 12.5))
  expect_message(expect_type(column("5%", "0.07"), "character"), "mixes percentages")
  days <- as.Date(c("2024-03-31", "2024-04-01", NA))
  for (spelling in c("%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d")) {
    expect_identical(column(format(days, spelling)), days)
  }
  expect_identical(column("31-Mar-2024", "1-apr-2024", "n/a"), days)
  expect_identical(column("01/02/2024", "03/04/2024"), c("01/02/2024", "03/04/2024"))
  flowjo <- c(
    ",CD4 | Freq. of Parent,",
    sprintf("s%d.fcs,%d %%,", 1:5, 1:5),
    "Mean,3 %,",
    "SD,1.58 %,"
  )
  expect_message(expect_identical(read_lines(flowjo)[[2]], 1:5 + 0), "summary rows")
  ids <- c("1.1", "1.10", "1.1", "2")
  expect_identical(
    read_lines(c("x,patient", paste0(c("5", "5.0", "5", "6"), ",", ids))),
    tibble::tibble(x = c(5, 5, 5, 6), patient = ids)
  )
  for (write in list(gzfile, bzfile, xzfile)) {
    expect_identical(read_lines(saved_lines, write = write), read_lines(saved_lines))
  }
})

test_that("summaries and repeated headers are no samples, wherever they stand", {
  header <- "id,group,crp,il6"
  ill <- sprintf("%d,ill,%d,2.5", 1:60, 1:60)
  well <- sprintf("%d,well,%d,3.5", 61:120, 1:60)
  clean <- read_lines(c(header, ill, well))
  extras <- list(
    c("Mean,ill,30.5,2.5", "SD,ill,17.5,0"),
    c("n,,60,60", "Mean (n = 60),,30.5,2.5", "St. dev.,,17.5,0", "p-value,,0.5,0.01"),
    ",Mittelwert,30.5,2.5",
    c("ill Average,ill,30.5,2.5", "Grand Total,,1830,150"),
    toupper(header)
  )
  for (extra in extras) {
    expect_message(found <- read_lines(c(header, ill, extra, well, extra)), "Left out")
    expect_identical(found, clean)
  }
  expect_message(found <- read_lines(c(header, "Reference,,<5,<7", ill, well)), "Reference")
  expect_identical(found, clean)
  classes <- c("SD", "SD", "Total", "Total", "N", "PR", "SD", "average", "average")
  expect_identical(read_lines(c("class,crp", paste0(classes, ",1")))$class, classes)
  ids <- c(paste("T", 1:6), paste("N", 1:6), "Max")
  rows <- sprintf("%s,%s,%d", ids, rep_len(c("SD", "PR", "PD"), 13), 1:13)
  for (summary in list("Mean,,7", c(",Mean,7", ",SD,3.9"), "Ref range,,0-5")) {
    said <- capture_messages(found <- read_lines(c("id,class,crp", rows, summary)))
    expect_match(paste(said, collapse = ""), "Kept \"Max\".*summary rows")
    expect_identical(found$id, ids)
  }
  expect_message(read_lines(c("id,class,crp", rows[-13], ",PR,7")), "empty in row 13")
  units <- c(header, ",,mg/L,pg/mL")
  expect_identical(suppressMessages(read_lines(c(units, ill, units, well))), clean)
  expect_error(read_lines(c(header, ill, "id,group,il6,crp", well)), "line 62 .* second table")
  closed <- c("class,crp", paste0(classes, ",1"), "Mean,1", "SD,0")
  expect_identical(suppressMessages(read_lines(closed))$class, classes)
  risks <- c("low", "high", "average", "low")
  expect_identical(read_lines(c("id,risk,crp", paste0(1:4, ",", risks, ",1")))$risk, risks)
  standards <- c("", "Standard,Position,Conc,OD", "S1,A1,100,2.3", "S2,A2,10,0.4")
  expect_error(read_lines(c(header, ill, well, standards)), "line 123 .* second table")
})

test_that("a header of two rows is never cut to one, or taken for a sample", {
  body <- sprintf("P%d,%s,%d,7,8,9", 1:6, c("ill", "well"), 11:16)
  headers <- list(
    c(",,IL6,TNF,CRP,ALB", "Sample,Group,pg/mL,pg/mL,mg/L,g/L"),
    c("id,dx,CRP,,IL6,", ",,d0,d7,d0,d7"),
    c("id,dx,CRP,,IL6,", ",,0,7,0,7"),
    c("id,dx,CRP,CRP,IL6,IL6", ",,0,7,0,7"),
    c(",,CRP,,IL6,", "id,dx,d0,d7,d0,d7"),
    c(",,IL6,TNF,CRP,ALB", "P0,ill,ND,ND,ND,ND")
  )
  for (header in headers) {
    expect_error(read_lines(c(header, body)), "lines 1 and 2", class = "rocrange_error_header")
  }
  expect_identical(read_lines(c(headers[[6]], body), below = "ND")$IL6, c(5.5, 11:16))
  for (first in c("P0,1,N/D,N/D", "P0,pending,lost,QNS")) {
    lines <- c("id,ill,a,b", first, sprintf("P%d,%d,1,2", 1:6, 0:1), first)
    expect_identical(nrow(read_lines(lines)), 8L)
  }
  expect_named(read_lines(c(",y,V1", "a,ill,1", "b,ill,2")), c("V1.1", "y", "V1"))
  expect_message(read_lines(c("y,age,age", "ill,1,2", "ill,3,4")), "Several columns")
  expect_message(read_lines(c("Study", "id,dx,a,b,c,d", body)), "1 line above")
})

test_that("a unit with a number is no ID", {
  lines <- c("wbc,group,crp", "10^9/L,,mg/L", sprintf("%d,%s,2.5", 1:4, c("ill", "well")))
  expect_message(expect_identical(read_lines(lines), read_lines(lines[-2])), "row of units")
})

test_that("a stray cell or a ditto mark changes no other value", {
  lines <- c("visits,crp,il6", sprintf("%s,%d.125,%d", c("\"1,2\"", 1:5), 1:6, 1:6))
  expect_identical(read_lines(lines)$crp, 1:6 + 0.125)
  expect_error(read_lines(c(lines, "1,7,7")), class = "rocrange_error_decimal")
  expect_error(read_lines(c("y,crp", "ill,1.234", "well,\"1,250\"")), "decimal mark")
  for (columns in c("id,note", "id,crp,note")) {
    rows <- sprintf(if (columns == "id,note") "P%d,ok" else "P%d,1,ok", 1:300)
    rows[150:151] <- sub("ok", "\"", rows[150:151])
    expect_error(read_lines(c(columns, rows)), "quote that is not closed")
  }
})

test_that("IDs keep their digits under any name, and row names need no quotes", {
  for (ids in list(c("007", "7", "8"), c("123456789012345678", "123456789012345679", "5"))) {
    expect_identical(read_lines(c("y,tag", paste0("ill,", ids)))$tag, ids)
  }
  table <- data.frame(y = c("ill", "well"), crp = c(1.5, 2), row.names = c("P1", "P2"))
  lines <- utils::capture.output(utils::write.table(table, sep = "\t", quote = FALSE))
  expect_message(found <- read_lines(lines), "row names")
  expect_identical(found, tibble::tibble(V1 = c("P1", "P2"), y = table$y, crp = table$crp))
})

test_that("`below` can name a word for a missing value, in a file of any size", {
  for (word in c("NaN", "#N/A", "NA")) {
    for (n in c(2, 15e4)) {
      lines <- c("group,crp", rep(paste0("ill,", c("4.5", word)), n))
      expect_identical(read_lines(lines, below = word)$crp, rep(c(4.5, 2.25), n))
    }
  }
  expect_error(read_lines(saved_lines, below = "9999"), "must be words")
})

test_that("a large file gives what its parts do", {
  withr::local_seed(1)
  rows <- sprintf("%06d;ill;%.2f;%d;%s", 1:80000, runif(80000), 1:80000, c("<1", "2.5"))
  whole <- suppressMessages(read_lines(c("Study", "id;group;a;b;c", rows)))
  expect_identical(whole[1:50, -1], read_lines(c("id;group;a;b;c", rows[1:50]))[-1])
  expect_identical(anyDuplicated(whole$id), 0L)
  expect_error(
    read_lines(c("group;crp", rep(c("ill;2.033", "well;210"), 2e5))),
    class = "rocrange_error_decimal"
  )
})

test_that("tables that lack a whole row for each sample are pointed out", {
  long <- c("id,assay,result", sprintf("P%d,%s,%d", rep(1:3, each = 2), c("IL6", "CRP"), 1:6))
  expect_warning(table <- read_lines(long), "long table")
  expect_error(roc_fit(id ~ IL6, table), "long table")
  expect_warning(read_lines(c("patient,crp", "P1,1", ",2", "P2,3", ",4")), "merged cells")
  expect_warning(read_lines(c("ill,crp", paste0(c(1, "", 0, "", 1, ""), ",", 1:6))), "merged cells")
})

test_that("a workbook's percentages are never put on two scales", {
  read <- function(...) read_values(list(x = list(...)), c(".", ","), NULL, NULL)$x
  expect_message(expect_type(read(0.178, "14.2 %", 0.5), "character"), "mixes percentages")
  expect_identical(read(17.8, "14.2 %"), c(17.8, 14.2))
  expect_no_warning(found <- do.call(read, c(as.list(2:11 / 100), "<1%")))
  expect_identical(found, c(2:11 / 100, 0.005))
})

test_that("a workbook's notes are left out, and its dates kept", {
  skip_if_not_installed("readxl")
  path <- readxl::readxl_example("deaths.xlsx")
  said <- capture_messages(table <- read_study(path))
  expect_match(paste(said, collapse = ""), "\"other\", give `sheet`.*4 lines above.*4 lines below")
  expected <- readxl::read_excel(path, range = "A5:F15")
  expected[5:6] <- lapply(expected[5:6], as.Date)
  expect_identical(table, expected)
})

test_that("values that differ only in their case are never set against each other unasked", {
  x <- c(1, 3, 2, 4, 5, 0)
  outcome <- c("No", "No", "Yes", "yes", "Yes", "No")
  expect_error(roc_area(x, outcome, positive = "Yes"), "differ only in their case")
  expect_error(roc_area(x, outcome, positive = "Yes", negative = "No"), "differ only in their case")
  expect_error(roc_area(x[3:5], outcome[3:5], positive = "Yes"), "differ only in their case")
  expect_equal(roc_area(x, outcome, positive = c("Yes", "yes"), negative = "No"), 8 / 9)
  expect_identical(roc_area(1:3, c("aa", "Aa", "AA"), positive = "AA", negative = "aa"), 1)
})
