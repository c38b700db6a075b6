# Panels against a forest and the lasso on real studies, their honesty on simulated ones, and their
# speed. Needs glmnet, ranger, callr, and for the real studies ROCRANGE_REFERENCE_DATA. Name any of
# "real", "simulated", "honest", "ends" and "speed" to run only those.
source(system.file("bench", "common.R", package = "rocrange"))
parts <- commandArgs(TRUE)
runs <- function(part) length(parts) == 0 || part %in% parts
options(rocrange.threads = 1)

learners <- list(
  panel = function(x, y, new) {
    predict(rroc_panel(x, y, n_folds = 2, n_repeats = 1), new, type = "prob")
  },
  forest = function(x, y, new) {
    forest <- ranger::ranger(x = x, y = factor(y), probability = TRUE, num.threads = 1)
    predict(forest, new, num.threads = 1)$predictions[, "1"]
  },
  lasso = function(x, y, new) {
    c(predict(glmnet::cv.glmnet(x, y, family = "binomial"), new, s = "lambda.min"))
  }
)

# Each learner's mean AUC on the same held-out rows.
judge <- function(x, y, held_out) {
  x <- `colnames<-`(as.matrix(x), paste0("m", seq_len(ncol(x))))
  of_fold <- function(rows) {
    vapply(learners, function(f) roc_area(f(x[-rows, ], y[-rows], x[rows, ]), y[rows]), 0)
  }
  rowMeans(suppressMessages(suppressWarnings(vapply(held_out, of_fold, double(3)))))
}

random_folds <- function(y, n_folds = 5, n_repeats = 10) {
  deal <- function(i) {
    split(seq_along(y), stats::ave(y, y, FUN = \(v) sample(rep_len(1:n_folds, length(v)))))
  }
  unlist(lapply(seq_len(n_repeats), deal), recursive = FALSE)
}

folder <- Sys.getenv("ROCRANGE_REFERENCE_DATA")
if (runs("real") && nzchar(folder)) {
  set.seed(1)
  read <- function(name) utils::read.csv(file.path(folder, "cohorts", paste0(name, ".csv.gz")))
  melanoma <- utils::read.csv(file.path(folder, "melanoma", "cohort.csv"))
  melanoma <- melanoma[melanoma$cohort == "training" & !is.na(melanoma$hepatitis), ]
  markers <- melanoma[!names(melanoma) %in% c("cohort", "hepatitis", "colitis")]
  hepatitis <- as.integer(melanoma$hepatitis)
  species <- read("colorectal-species")
  breast <- read("breast-genes")
  rows <- list(
    melanoma = judge(markers, hepatitis, random_folds(hepatitis)),
    colorectal = judge(
      species[-(1:2)],
      species$cancer,
      split(seq_len(nrow(species)), species$study)
    ),
    breast = judge(breast[-(1:2)], breast$relapse, list(which(breast$cohort != "training")))
  )
  for (name in c("yachida", "sinha", "gastric")) {
    study <- read(paste0(name, "-metabolites"))
    rows[[name]] <- judge(study[-1], study$case, random_folds(study$case))
  }
  rows <- do.call(rbind, rows)
  print(round(rbind(rows, mean = colMeans(rows)), 3))
}

# The first markers are shifted in the cases, and the next have twice their SD there.
simulate <- function(n, n_markers = 300, n_shifted = 3, n_spread = 3, shift = 0.55) {
  y <- rep(0:1, n / 2)
  x <- matrix(stats::rnorm(n * n_markers), n, dimnames = list(NULL, paste0("m", 1:n_markers)))
  x[, seq_len(n_shifted)] <- x[, seq_len(n_shifted)] + shift * y
  x[, n_shifted + seq_len(n_spread)] <- x[, n_shifted + seq_len(n_spread)] * (1 + y)
  list(x = x, y = y)
}

if (runs("simulated")) {
  set.seed(2)
  of_kind <- function(...) {
    draw <- function() simulate(1200, ...)
    rowMeans(replicate(30, with(draw(), judge(x, y, list(201:1200)))))
  }
  print(round(rbind(mix = of_kind(), shifted = of_kind(n_shifted = 6, n_spread = 0)), 3))
}

if (runs("honest")) {
  set.seed(3)
  noise <- replicate(400, {
    row <- with(simulate(80, 5000, 0, 0), glance(rroc_panel(x, y)))
    c(auc = row$auc, above_half = row$conf.low > 0.5)
  })
  print(round(rowMeans(noise), 3))
  with_signal <- function(n, ...) {
    new <- simulate(6000, ...)
    draw <- function() simulate(n, ...)
    found <- replicate(150, {
      panel <- with(draw(), rroc_panel(x, y))
      risks <- predict(panel, new$x, type = "prob")
      truth <- roc_area(risks, new$y)
      row <- glance(panel)
      slope <- stats::coef(stats::glm(new$y ~ stats::qlogis(risks), stats::binomial))[[2]]
      c(row$auc, truth, row$conf.low <= truth && truth <= row$conf.high, slope)
    })
    c(
      rlang::set_names(rowMeans(found[1:3, ]), c("auc", "true", "coverage")),
      slope = stats::quantile(found[4, ], c(0.1, 0.5, 0.9))
    )
  }
  print(round(
    digits = 3,
    rbind(
      "mix, 80" = with_signal(80),
      "mix, 200" = with_signal(200),
      "mix, 500" = with_signal(500),
      "weak, 200" = with_signal(200, 300, 6, 0, 0.35),
      "weak, 500" = with_signal(500, 300, 6, 0, 0.35),
      "strong, 80" = with_signal(80, 300, 4, 0, 1.5),
      "strong, 500" = with_signal(500, 300, 4, 0, 1.5)
    )
  ))
}

if (runs("ends")) {
  set.seed(4)
  of_cases <- list(
    "3 SD lower or higher" = function(n) stats::rnorm(n) + sample(c(-3, 3), n, TRUE),
    "three times the SD" = function(n) stats::rnorm(n, 0, 3),
    "a third of the SD" = function(n) stats::rnorm(n, 0, 1 / 3),
    "twice the SD" = function(n) stats::rnorm(n, 0, 2),
    "noise" = stats::rnorm,
    "a shift" = function(n) stats::rnorm(n, 1),
    "20% responders" = function(n) stats::rnorm(n) + 3 * (stats::runif(n) < 0.2),
    "a shift with twice the SD" = function(n) stats::rnorm(n, 1.5, 2)
  )
  try_rules <- function(cases) {
    draw <- function(n) data.frame(y = rep(0:1, each = n), x = c(stats::rnorm(n), cases(n)))
    fit <- rroc_fit(y ~ x, draw(100), n_perm = 0)
    new <- draw(1000)
    right <- function(rule) mean(as.character(predict(fit, new, rule = rule)) == new$y)
    row <- glance(fit)
    one <- right(if (row$restrict) "restricted" else "unrestricted")
    c(two_cutoffs = !is.na(row$cutoff_high), right_with_one = one, right = right("chosen"))
  }
  print(round(t(vapply(of_cases, \(f) rowMeans(replicate(400, try_rules(f))), double(3))), 2))
}

if (runs("speed")) {
  set.seed(5)
  study <- simulate(200, 20000)
  held_out <- c(random_folds(study$y, 10, 5), list(201))
  lasso <- function(rows) glmnet::glmnet(study$x[-rows, ], study$y[-rows], "binomial")
  seconds <- race(
    rocrange = function() rroc_panel(study$x, study$y),
    glmnet = function() lapply(held_out, lasso),
    times = 2
  )
  report("A panel of 200 x 20,000, in 50 folds", seconds)
  print(peak_megabytes(
    function() matrix(stats::rnorm(4e6), 200),
    function(x) rocrange::rroc_panel(x, rep(0:1, 100), threads = 1)
  ))
}
