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
  expect_identical(attr(events, "markers"), c(`a/b` = NA, c = "\u00b5m"))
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

two_channels <- c(
  "$PAR" = 2,
  "$TOT" = 2,
  "$DATATYPE" = "F",
  "$BYTEORD" = "1,2,3,4",
  "$P1N" = "FL1-A",
  "$P1B" = 32,
  "$P1R" = 1024,
  "$P2N" = "FL2-A",
  "$P2B" = 32,
  "$P2R" = 1024
)
floats <- function(...) writeBin(c(...), raw(), size = 4, endian = "little")

test_that("FCS 3.2 has a type for each channel, and can name its clock freely", {
  keywords <- c(two_channels, "$P2DATATYPE" = "I", "$P2TYPE" = "Time", "$TIMESTEP" = 0.5)
  events <- read_fcs(raw_fcs(keywords, c(floats(1.5), floats(6L), floats(-2), floats(8L)), "3.2"))
  expect_identical(unname(as.matrix(events)), cbind(c(1.5, -2), c(3, 4)))
  expect_identical(cyto_transform(events, 5, spillover = NULL)[, 2], c(3, 4))
})

test_that("of two pairs of offsets, the one that the file bears out is taken", {
  data <- floats(1, 2, 3, 4)
  with_offsets <- function(first, last) {
    c(two_channels, "$BEGINDATA" = sprintf("%04d", first), "$ENDDATA" = sprintf("%04d", last))
  }
  start <- file.size(raw_fcs(with_offsets(0, 0), data)) - 16
  for (shift in c(-40, 4, 4000)) {
    path <- raw_fcs(with_offsets(start + shift, start + shift + 15), data)
    expect_identical(c(read_fcs(path)), c(1, 3, 2, 4))
  }
  bytes <- readBin(raw_fcs(with_offsets(start, start + 15), data), "raw", 1000)
  for (in_header in list(c(start + 4, start + 19), c(start, 99999999), c(0, 0))) {
    writeBin(replace(bytes, 27:42, charToRaw(sprintf("%8d%8d", in_header[1], in_header[2]))), path)
    expect_identical(c(read_fcs(path)), c(1, 3, 2, 4))
  }
  expect_identical(
    sum(read_fcs(reference_path("fcs", "coulter_cyan.fcs"), scale = FALSE)),
    1171813574
  )
})

test_that("a file's spillover is found in any keyword, or is refused with the cause", {
  read <- function(...) {
    suppressWarnings(read_fcs(raw_fcs(c(two_channels, ...), floats(100, 20, 0, 50))))
  }
  spill <- "2,FL1-A,FL2-A,1,0.2,0,1"
  usable <- list(
    read(SPILL = spill, "$SPILLOVER" = "2,FL1-A,FL2-A,1,0,0,1"),
    read("$SPILLOVER" = "2,FL1-A,FL2-A", SPILL = spill, "$COMP" = "2,1,-0.2,0,1"),
    read("$SPILLOVER" = "2,FL2-A,FL1-A,1,0,0.2,1", SPILL = spill),
    read("$SPILLOVER" = "2,FL1-A,FL2-A,100,20,0,100"),
    read("$DFC1TO2" = "20.0", "$DFC2TO1" = 0)
  )
  for (events in usable) {
    expect_equal(c(cyto_transform(events)), c(100, 0, 0, 50))
  }
  expect_error(cyto_transform(read(SPILL = spill, "$SPILLOVER" = "2,1,2,1,0.3,0,1")), "disagree")
  expect_error(cyto_transform(read("$COMP" = "2,1,-0.2,0,1")), "only a \\$COMP")
  expect_error(cyto_transform(read("$DFC7TO2" = 5)), "cannot be matched")
  lmd <- suppressMessages(read_fcs(reference_path("fcs", "coulter_fc500.lmd")))
  expect_identical(attr(lmd, "spillover")["FL1", "FL3"], 0.284)
})

test_that("a written file keeps its values, and only the keywords that are still true", {
  keywords <- c(
    replace(two_channels, "$P1N", "Time"),
    "$TIMESTEP" = 0.1,
    "$P2G" = 4,
    "$P2V" = 500,
    "$VOL" = 9,
    "$ORIGINALITY" = "Original",
    "$FIL" = "old.fcs"
  )
  source <- raw_fcs(keywords, floats(10, 8, 20, 16))
  stored <- read_fcs(source, scale = FALSE)
  again <- function(events, ...) {
    read_fcs(write_fcs(events, withr::local_tempfile(), type = "double"), ...)
  }
  expect_equal(as.matrix(again(stored[, 2:1])), as.matrix(read_fcs(source))[, 2:1])
  expect_equal(as.matrix(again(stored[, 2:1], scale = FALSE)), as.matrix(stored)[, 2:1])
  for (changed in list(
    log(stored),
    stored * 2,
    cyto_transform(stored, 5, spillover = NULL),
    read_fcs(source)
  )) {
    expect_equal(as.matrix(again(changed)), as.matrix(changed))
  }
  expect_false(
    "$TIMESTEP" %in% names(attr(again(cyto_transform(stored, 5, spillover = NULL)), "keywords"))
  )
  kept <- attr(again(stored[1, 2, drop = FALSE]), "keywords")
  expect_identical(
    unname(kept[c("$P1V", "$ORIGINALITY", "$P2V", "$VOL", "$FIL", "$TIMESTEP")]),
    c("500", "DataModified", rep(NA, 4))
  )
})

test_that("overwriting follows a link and keeps the permissions", {
  skip_on_os("windows")
  path <- write_fcs(cbind(a = 1), withr::local_tempfile())
  Sys.chmod(path, "600")
  link <- withr::local_tempfile()
  file.symlink(path, link)
  write_fcs(cbind(a = 2), link)
  expect_identical(
    c(read_fcs(path)[[1]], Sys.readlink(link), format(file.mode(path))),
    c("2", path, "600")
  )
})
