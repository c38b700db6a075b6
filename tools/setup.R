# Installs rocrange and whatever it lacks, without root. Sourced by the other scripts.

# The first library that this user can write to, made if there is none.
own_library <- function() {
  writable <- Filter(function(path) file.access(path, 2) == 0, .libPaths())
  if (length(writable) > 0) {
    return(writable[1])
  }
  library <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1])
  dir.create(library, recursive = TRUE, showWarnings = FALSE)
  .libPaths(c(library, .libPaths()))
  library
}

# Entries such as "cli (>= 3.6.0)".
declared <- function(root, fields) {
  entries <- read.dcf(file.path(root, "DESCRIPTION"), fields)
  trimws(unlist(strsplit(entries[!is.na(entries)], ",")))
}

lacking <- function(entries) {
  packages <- sub("\\s*[(].*", "", entries)
  least <- ifelse(grepl(">=", entries), sub(".*>=\\s*([0-9.-]+).*", "\\1", entries), "0.0")
  is_there <- function(package, least) {
    nzchar(system.file(package = package)) && utils::packageVersion(package) >= least
  }
  unique(packages[!mapply(is_there, packages, least)])
}

install_lacking <- function(entries) {
  wanted <- lacking(entries)
  if (length(wanted) == 0) {
    return(invisible())
  }
  message("Installing ", toString(wanted), ". From source this takes some minutes.")
  if ("@CRAN@" %in% getOption("repos", "@CRAN@")) {
    utils::chooseCRANmirror(ind = 1)
  }
  library <- own_library()
  # fs, which testthat needs, otherwise asks for a system library.
  Sys.setenv(USE_BUNDLED_LIBUV = "1")
  from_source <- .Platform$pkgType == "source"
  if ("RcppParallel" %in% wanted && from_source && !nzchar(Sys.which("cmake"))) {
    # From version 6 on, RcppParallel needs CMake to build.
    archived <- "Archive/RcppParallel/RcppParallel_5.1.10.tar.gz"
    repository <- c(getOption("repos")["CRAN"], getOption("repos"))
    url <- file.path(utils::contrib.url(stats::na.omit(repository)[1], "source"), archived)
    utils::install.packages(url, library, repos = NULL, type = "source")
    wanted <- setdiff(wanted, "RcppParallel")
  }
  if (length(wanted) > 0) {
    utils::install.packages(wanted, library, Ncpus = min(4, parallel::detectCores(), na.rm = TRUE))
  }
  if (length(lacking(entries)) > 0) {
    stop("Could not install ", toString(lacking(entries)), "; the reason is above.", call. = FALSE)
  }
}

# Skipped when the installed copy is newer than every source file.
install_rocrange <- function(root, also = character()) {
  install_lacking(c(declared(root, c("Imports", "LinkingTo")), also))
  sources <- c(
    file.path(root, c("DESCRIPTION", "NAMESPACE")),
    list.files(file.path(root, c("R", "src", "man", "inst")), recursive = TRUE, full.names = TRUE)
  )
  # An installation compiles these after it has written its date.
  sources <- grep("[.](o|so|dll)$", sources, value = TRUE, invert = TRUE)
  installed <- system.file("Meta", "package.rds", package = "rocrange")
  if (nzchar(installed) && all(file.mtime(sources) < file.mtime(installed))) {
    return(invisible())
  }
  message("Compiling and installing rocrange.")
  library <- own_library()
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
    Sys.setenv(MAKEFLAGS = "-j2")
  }
  log <- tempfile()
  arguments <- c("CMD", "INSTALL", "-l", shQuote(library), shQuote(root))
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    writeLines(readLines(log))
    stop("Could not install rocrange; the reason is above.", call. = FALSE)
  }
  .libPaths(c(library, .libPaths()))
}
