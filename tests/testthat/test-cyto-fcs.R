test_that("files of six instruments give their expected values", {
  expected <- read.csv(reference_path("fcs", "expected.csv"))
  for (row in split(expected, seq_len(nrow(expected)))) {
    events <- read_fcs(reference_path("fcs", row$file), dataset = row$dataset, scale = FALSE)
    last <- ncol(events)
    expect_identical(dim(events), c(row$events, row$channels))
    expect_identical(colnames(events)[c(1, last)], c(row$first_channel, row$last_channel))
    ours <- c(
      events[1, 1],
      sum(events[, 1]),
      events[nrow(events), last],
      sum(events[, last]),
      sum(events)
    )
    theirs <- unlist(row[c(
      "first_value",
      "first_column_sum",
      "last_value",
      "last_column_sum",
      "total_sum"
    )])
    expect_true(all(abs(ours - theirs) <= 1e-9 * abs(theirs)))
  }
})

test_that("labels, spillover, scales and the LMD's linear set are read, and survive writing", {
  read <- function(name, ...) read_fcs(reference_path("fcs", name), ...)
  expect_message(lmd <- read("coulter_fc500.lmd"), "data set 2 of 2")
  expect_identical(lmd[[1, 1]], 61056)
  expect_identical(attr(read("macsquant_vyb.fcs"), "markers")[[8]], "GFP/FITC-A")
  expect_identical(attr(read("attune_nxt.fcs"), "markers")[[6]], "Alexa Fluor\u2122 405-A")
  expect_equal(read("coulter_fc500.lmd", dataset = 1)[[18110, 8]], 0.1024 * 10^(4 * 571 / 1024))
  expect_equal(read("bd_fortessa.fcs")[[11585, "Time"]], 9.919, tolerance = 1e-6)

  path <- withr::local_tempfile()
  for (name in c("accuri_c6plus.fcs", "attune_nxt.fcs", "bd_fortessa.fcs", "cyflow_cube8.fcs")) {
    for (scale in c(TRUE, FALSE)) {
      write_fcs(read(name, scale = scale), path, type = "double")
      expect_equal(read_fcs(path), read(name), ignore_attr = "keywords")
    }
  }
  expect_identical(dim(attr(read("bd_fortessa.fcs"), "spillover")), c(4L, 4L))
  expect_error(
    write_fcs(read("coulter_fc500.lmd", dataset = 1, scale = FALSE), path),
    "logarithmic"
  )
})

test_that("odd widths, masks, escapes, empty values and old text are read", {
  keywords <- c(
    "$par" = " 2 ",
    "$TOT" = 2,
    "$DATATYPE" = "I",
    "$BYTEORD" = "4,3,2,1",
    "$MODE" = "L",
    "$OP" = "",
    "$P1B" = 24,
    "$P1R" = 1024,
    "$P1N" = "a//b",
    "$P1G" = 2,
    "$P2B" = 32,
    "$P2R" = "4294967296",
    "$P2N" = "c",
    "$P2S" = "\xb5m",
    "$SPILLOVER" = "2,2,1,1,0.1,0,1"
  )
  data <- as.raw(c(0xff, 0xfc, 0x05, 0xff, 0xff, 0xff, 0xff, 0, 1, 0, 0, 0, 0, 7))
  events <- read_fcs(raw_fcs(keywords, data))
  expect_identical(as.matrix(events), cbind(`a/b` = c(2.5, 128), c = c(2^32 - 1, 7)))
  expect_identical(attr(events, "markers"), c(`a/b` = NA, c = "<b5>m"))
  expect_identical(attr(events, "spillover")["c", "a/b"], 0.1)

  lying <- function(...) read_fcs(raw_fcs(replace(keywords, names(c(...)), c(...)), data))
  expect_error(lying("$TOT" = "99999999999"), "does not hold")
  expect_error(lying("$TOT" = "1"), "does not hold")
  expect_error(lying("$par" = "2000000000"), "\\$PAR")
  expect_error(lying("$NEXTDATA" = "99999"), "truncated")
  expect_error(lying("$P1B" = "10"), "bit-packed")
  expect_error(lying("$DATATYPE" = "A"), "binary")
  expect_error(lying("$BYTEORD" = "3,4,1,2"), "byte order")
  expect_warning(lying("$SPILLOVER" = "2,x,y,1,0,0,1"), "not valid")
})

test_that("written files come back, with users' text as it was", {
  path <- withr::local_tempfile()
  events <- cbind(`a|b/c` = c(-1.5, 1e5), `IFN-g` = 1:2)
  write_fcs(events, path, markers = c("IFN\u03b3", NA), keywords = c(note = "|x\\"))
  again <- read_fcs(path)
  expect_identical(as.matrix(again), events)
  expect_identical(attr(again[2:1, ], "markers"), c(`a|b/c` = "IFN\u03b3", `IFN-g` = NA))
  expect_identical(attr(again, "keywords")[["NOTE"]], "|x\\")
  expect_match(printed(again), "2 events in 2 channels")
  expect_identical(dim(read_fcs(write_fcs(events[0, ], path))), c(0L, 2L))
})

test_that("a failed write harms no file and leaves none", {
  folder <- withr::local_tempdir()
  path <- write_fcs(cbind(a = 1), file.path(folder, "old.fcs"))
  expect_error(write_fcs(cbind(a = NA_real_), path), "missing or infinite")
  expect_error(write_fcs(cbind(a = 1e39), path), "too large")
  expect_error(write_fcs(matrix(1), path), "named column")
  expect_error(
    write_fcs(cbind(a = 2), file.path(folder, strrep("x", 300))),
    class = "rocrange_error_file"
  )
  expect_identical(list.files(folder, all.files = TRUE, no.. = TRUE), "old.fcs")
  expect_identical(read_fcs(path)[[1]], 1)
})

test_that("truncated and damaged files are refused or read, and nothing else", {
  withr::local_seed(1)
  path <- withr::local_tempfile()
  spillover <- matrix(c(1, 0, 0.1, 1), 2, dimnames = list(NULL, c("a", "b")))
  write_fcs(cbind(a = rnorm(9), b = 1, Time = 1:9), path, spillover = spillover)
  bytes <- readBin(path, "raw", 1e4)
  outcome <- function(bytes) {
    writeBin(bytes, path)
    tryCatch(
      class(suppressWarnings(read_fcs(path), "rocrange_warning"))[1],
      rocrange_error = function(e) "refused"
    )
  }
  expect_setequal(
    vapply(seq(0, length(bytes) - 9, by = 5), function(n) outcome(bytes[seq_len(n)]), ""),
    "refused"
  )
  damaged <- replicate(
    600,
    outcome(replace(bytes, sample(length(bytes), 2), as.raw(sample(c(0:255, rep(48:57, 20)), 2))))
  )
  expect_setequal(damaged, c("refused", "cyto_events"))
  expect_error(read_fcs(tempdir()), "no readable file")
})

test_that("FlowIO reads our files, one of them over 100 MB", {
  python <- Sys.getenv("ROCRANGE_FLOWIO_PYTHON")
  skip_if(!nzchar(python), "ROCRANGE_FLOWIO_PYTHON is not set")
  script <- "import flowio, math, sys
f = flowio.FlowData(sys.argv[1])
print(f.event_count, f.channel_count, repr(math.fsum(f.events)), f.events[-1], f.pns_labels[1])"
  path <- withr::local_tempfile()
  for (n in c(3, 2.1e6)) {
    events <- matrix(seq_len(13 * n) %% 1009 / 4, n, dimnames = list(NULL, letters[1:13]))
    write_fcs(events, path, markers = c(NA, "CD4/FITC", rep(NA, 11)))
    theirs <- strsplit(system2(python, shQuote(c("-c", script, path)), stdout = TRUE), " ")[[1]]
    expect_identical(as.double(theirs[1:4]), c(n, 13, sum(events), events[[n, 13]]))
    expect_identical(theirs[5], "CD4/FITC")
    expect_true(identical(as.matrix(read_fcs(path)), events))
  }
  expect_gt(file.size(path), 1e8)
})
