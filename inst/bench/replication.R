# How often the hits of one colorectal cohort replicate in the other four. Needs the cohorts under
# ROCRANGE_REFERENCE_DATA.
source(system.file("bench", "common.R", package = "rocrange"))
set.seed(1)
folder <- Sys.getenv("ROCRANGE_REFERENCE_DATA")
species <- utils::read.csv(file.path(folder, "cohorts", "colorectal-species.csv.gz"))

# A hit has p < 0.05 in its own cohort. Its rule is carried over in the marker's units, and its four
# p-values are combined by Stouffer's method.
tried <- function(study) {
  screen <- rroc_screen(cancer ~ ., species[species$study == study, -1])
  hits <- screen[which(screen$p.value < 0.05), ]
  others <- split(species[species$study != study, ], ~study)
  z <- vapply(others, FUN.VALUE = double(nrow(hits)), function(cohort) {
    rows <- tidy(suppressWarnings(rroc_validate(hits, cohort)))
    p <- rows$p.value[rows$chosen]
    # A cohort in which the rule has nothing to compare says nothing.
    replace(stats::qnorm(p, lower.tail = FALSE), p == 1, NA)
  })
  z <- rowSums(z, na.rm = TRUE) / sqrt(pmax(1, rowSums(!is.na(z))))
  data.frame(restricted = hits$restrict, is_strong = hits$q.value < 0.05, replicated = z > 1.645)
}
found <- do.call(rbind, lapply(unique(species$study), tried))
counts <- function(rows) {
  cbind(hits = table(rows$restricted), replicated = tapply(rows$replicated, rows$restricted, sum))
}
show("Hits with p < 0.05, by whether they are restricted", counts(found))
show("Those with q < 0.05", counts(found[found$is_strong, ]))
