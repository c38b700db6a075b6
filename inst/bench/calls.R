# Seconds for each analysis, and for each method of its result, on one thread: for a small study, a
# wide one and a long one. cyto.R and tds.R time the other two families. Needs pROC.
source(system.file("bench", "common.R", package = "rocrange"))
options(rocrange.threads = 1)
grDevices::pdf(NULL)
set.seed(1)

study <- function(n, n_markers) {
  y <- rep(0:1, n / 2)
  x <- matrix(rnorm(n * n_markers), n) + outer(y, 0.8 * (seq_len(n_markers) <= 3))
  data.frame(y, x)
}
studies <- list(small = study(100, 5), wide = study(200, 20000), long = study(1e5, 5))

analyses <- alist(
  fit = roc_fit(y ~ ., data),
  area = roc_area(y ~ ., data),
  cutoff = roc_cutoff(fit),
  "grey zone" = roc_cutoff(fit, sensitivity = 0.9, specificity = 0.9),
  one = roc_fit(y ~ X1, data),
  boot = roc_boot(one),
  compare = roc_compare(roc_fit(y ~ X1 + X2, data)),
  size = roc_size(one, null = 0.6),
  validation = roc_validate(one),
  restricted = rroc_fit(y ~ X1, data),
  screen = rroc_screen(y ~ ., data),
  transform = rroc_transform(screen, data),
  replication = rroc_validate(screen, data),
  panel = rroc_panel(y ~ ., data)
)
methods <- list(
  print = function(x, data) utils::capture.output(print(x)),
  format = function(x, data) format(x),
  summary = function(x, data) utils::capture.output(summary(x)),
  tidy = function(x, data) tidy(x),
  glance = function(x, data) glance(x),
  confint = function(x, data) confint(x),
  predict = function(x, data) predict(x, data),
  augment = function(x, data) augment(x, newdata = data),
  autoplot = function(x, data) print(autoplot(x))
)

# NA for a call that these data do not allow.
seconds <- function(code) {
  time <- system.time(found <- tryCatch(suppressMessages(code), rocrange_error = identity))
  if (inherits(found, "error")) NA else time[["elapsed"]]
}
has_method <- function(verb, x) any(paste0(verb, ".", class(x)) %in% names(asNamespace("rocrange")))

for (name in names(studies)) {
  results <- list2env(list(data = studies[[name]]))
  rows <- sapply(names(analyses), function(call) {
    own <- seconds(results[[call]] <- eval(analyses[[call]], results))
    of_method <- function(verb) {
      x <- results[[call]]
      if (has_method(verb, x)) seconds(methods[[verb]](x, results$data)) else NA
    }
    c(call = own, sapply(names(methods), of_method))
  })
  show(sprintf("%s: %d x %d", name, nrow(results$data), ncol(results$data) - 1), round(t(rows), 2))
}

small <- studies$small
report(
  "One fit of 100 samples",
  race(
    rocrange = function() roc_fit(y ~ X1, small),
    "pROC::roc(ci = TRUE)" = function() pROC::roc(y ~ X1, small, ci = TRUE, quiet = TRUE)
  )
)
covariates <- data.frame(matrix(rnorm(2000 * 5), 2000))
adjusted <- roc_fit(y ~ X1, study(2000, 2), covariates = covariates)
cat("roc_boot() of 2,000 samples with 5 covariates:", seconds(roc_boot(adjusted)), "s\n")
