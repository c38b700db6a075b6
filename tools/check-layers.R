# Fails if files of R/ or of the core use each other in a cycle, or use a layer above their own.
# Fails too if two files of R/ define one name.

# A row for each file (`from`) that uses something defined in another (`to`).
r_uses <- function() {
  files <- list.files("R", full.names = TRUE)
  assignments <- lapply(files, function(file) {
    Filter(function(code) is.call(code) && identical(code[[1]], quote(`<-`)), parse(file))
  })
  defined <- lapply(assignments, vapply, function(code) as.character(code[[2]]), "")
  home <- stats::setNames(rep(files, lengths(defined)), unlist(defined))
  if (anyDuplicated(names(home)) > 0) {
    stop("Defined twice: ", toString(names(home)[duplicated(names(home))]))
  }
  used <- lapply(assignments, function(codes) {
    names <- lapply(codes, function(code) codetools::findGlobals(as.function(list(code[[3]]))))
    unique(home[intersect(unlist(names), names(home))])
  })
  data.frame(from = rep(files, lengths(used)), to = unlist(used))
}

core_uses <- function() {
  files <- list.files("src/core", recursive = TRUE, full.names = TRUE)
  used <- lapply(files, function(file) {
    included <- sub("#include \"(.*)\"", "\\1", grep("^#include \"", readLines(file), value = TRUE))
    files[match(normalizePath(file.path(dirname(file), included)), normalizePath(files))]
  })
  data.frame(from = rep(files, lengths(used)), to = unlist(used))
}

# Only a cycle is left when files that use nothing, or that nothing uses, are taken away in turn.
in_cycles <- function(uses) {
  uses <- uses[uses$from != uses$to, ]
  repeat {
    inner <- uses$from %in% uses$to & uses$to %in% uses$from
    if (all(inner)) {
      return(uses)
    }
    uses <- uses[inner, ]
  }
}

# `layers` are patterns, from the bottom up. A file is in the last that it matches, or below all.
upwards <- function(uses, layers) {
  layer_of <- function(file) max(0, which(vapply(layers, grepl, NA, file)))
  uses[vapply(uses$to, layer_of, 0) > vapply(uses$from, layer_of, 0), ]
}

in_r <- r_uses()
in_core <- core_uses()
restriction <- c(
  "statistic/",
  "kernel/",
  "permutation/",
  "validation/",
  "result",
  "large/",
  "screen",
  "panel/"
)
is_outside_kernels <- !grepl("/kernel/", in_core$from)
faults <- rbind(
  in_cycles(in_r),
  in_cycles(in_core),
  upwards(in_r, c("/roc-", "/rroc-", "/tds-", "/cyto-")),
  upwards(
    in_core,
    c(
      "/data/",
      "/resampling/",
      "/design/",
      "/roc/",
      paste0("/restriction/", restriction),
      "/tds/",
      "/cyto/"
    )
  ),
  in_core[is_outside_kernels & grepl("/kernel/(?!kernel\\.h)", in_core$to, perl = TRUE), ]
)
writeLines(sprintf("%s must not use %s.", faults$from, faults$to))
quit(status = as.integer(nrow(faults) > 0))
