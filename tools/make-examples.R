# Writes the simulated cohorts of the manual, and the README's figure. Run it from the top folder.
library(rocrange)
set.seed(4)

cohort <- function(n) {
  ill <- runif(n) < 0.45
  level <- function(centre, z, digits = 1) round(centre * exp(0.35 * z), digits)
  data.frame(
    diagnosis = ifelse(ill, "hepatitis", "control"),
    CRP = level(5, rnorm(n, 0.9 * ill)),
    # Low in some patients and high in others, so that the ordinary AUC sees nothing.
    CXCL9 = round(500 + 45 * rnorm(n, 0, 1 + 2.2 * ill)),
    albumin = round(rnorm(n, 42 - 2.4 * ill, 3.5), 1),
    `IL-6` = replace(level(3, rnorm(n)), sample(n, 8), NA),
    ferritin = level(120, rnorm(n), 0),
    check.names = FALSE
  )
}
first <- cohort(240)
write.csv(first, "inst/extdata/simulated-cohort.csv", row.names = FALSE, quote = FALSE)
write.csv(cohort(160), "inst/extdata/simulated-second-cohort.csv", row.names = FALSE, quote = FALSE)

figure <- autoplot(rroc_fit(diagnosis ~ CXCL9, first, positive = "hepatitis"))
ggplot2::ggsave("man/figures/README-fit.png", figure, width = 7.2, height = 7.8, dpi = 100)
