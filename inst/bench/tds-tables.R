# Tables S1 to S4 and S6 of the supplement of Wang, Ma and George (2013), beside ours.
# Each line has a figure at the false positive rates 0.1, 0.3, 0.5 and 0.7.
library(rocrange)
set.seed(1)
n_sim <- 10000
coverage <- NULL

plan_of <- function(a, sizes, methods = "sl", x = c(0, NA), model = tds_model()) {
  design <- tds_design(if (length(sizes) == 4) c(-a, a) else a, sizes, unit = "sd")
  plan <- tidy(tds_plan(model, design, n_sim, methods = methods, x = x, auc = FALSE))
  stopifnot(plan$n_failed == 0)
  plan <- plan[plan$method != "srs", ]
  if (model$errors == "normal") {
    coverage <<- rbind(coverage, plan[c("method", "coverage")])
  }
  plan
}

pick <- function(plan, column, method = "sl", x = 0) {
  plan[[column]][plan$method == method & plan$x %in% x]
}

tally <- c(within = 0, all = 0)
show <- function(label, paper, ours, tolerance, relative = TRUE) {
  within <- abs(ours - paper) <= tolerance * if (relative) paper else 1
  tally <<- tally + c(sum(within), length(within))
  line <- function(values) {
    paste(formatC(values, digits = 3, format = "fg", width = 6), collapse = " ")
  }
  cat(sprintf(
    "%-34s paper %s | ours %s %s\n",
    label,
    line(paper),
    line(ours),
    strrep("*", sum(!within))
  ))
}
end_table <- function(name) {
  cat(sprintf(
    "%s: %s of %s within tolerance; a star marks each miss\n\n",
    name,
    tally[1],
    tally[2]
  ))
  tally[] <<- 0
}
numbers <- function(text) as.matrix(read.table(text = text))

plan <- plan_of(1, c(150, 50, 50, 50), c("sl", "wl", "ipw"))
show("S1 mean, sl, x = 0", c(0.409, 0.657, 0.8, 0.899), pick(plan, "estimate"), 0.003, FALSE)
show(
  "S1 mean, sl, pooled",
  c(0.386, 0.592, 0.723, 0.83),
  pick(plan, "estimate", x = NA),
  0.003,
  FALSE
)
s1 <- numbers(
  "448 414 344 248 428 410 369 300
               484 447 368 262 474 458 407 313
               475 434 357 255 426 395 366 280"
)
for (i in 1:3) {
  method <- c("sl", "wl", "ipw")[i]
  show(paste("S1 SE,", method, "x = 0"), s1[i, 1:4], 1e4 * pick(plan, "se", method), 0.07)
  show(paste("S1 SE,", method, "pooled"), s1[i, 5:8], 1e4 * pick(plan, "se", method, NA), 0.07)
}
end_table("Table S1")

s2 <- numbers(
  "1   50 50 50  .88 .86 .80 .67  .83 .82 .82 .83  1.65 1.77 1.76 1.58
               1   75  0 75  .69 .64 .65 .63  .65 .64 .65 .73  1.87 2.27 2.18 1.91
               1.5 75  0 75  .49 .45 .48 .50  .42 .38 .38 .40  1.91 1.94 1.92 1.93"
)
for (i in 1:3) {
  plan <- plan_of(s2[i, 1], c(150, s2[i, 2:4]), c("sl", "wl", "np"))
  over_wl <- function(method, x) pick(plan, "mse", method, x) / pick(plan, "mse", "wl", x)
  label <- sprintf("S2 a = %g, %s,", s2[i, 1], paste(s2[i, 2:4], collapse = "/"))
  show(paste(label, "sl x = 0"), s2[i, 5:8], over_wl("sl", 0), 0.1, FALSE)
  show(paste(label, "sl pooled"), s2[i, 9:12], over_wl("sl", NA), 0.1, FALSE)
  show(paste(label, "np pooled"), s2[i, 13:16], over_wl("np", NA), 0.18)
}
end_table("Table S2")

# A row has the cutpoint in SDs, the strata, and the SEs times 10,000 at x = 0 and pooled.
se_table <- function(name, rows, tolerance) {
  for (i in seq_len(nrow(rows))) {
    strata <- rows[i, 2:(ncol(rows) - 8)]
    plan <- plan_of(rows[i, 1], c(150, strata))
    label <- sprintf("%s a = %g, %s,", name, rows[i, 1], paste(strata, collapse = "/"))
    paper <- utils::tail(rows[i, ], 8)
    show(paste(label, "x = 0"), paper[1:4], 1e4 * pick(plan, "se"), tolerance)
    show(paste(label, "pooled"), paper[5:8], 1e4 * pick(plan, "se", x = NA), tolerance)
  }
  end_table(paste("Table", name))
}
s3 <- "
  0.5 100  50   512 463 381 274 488 472 427 357
  0.5  75  75   493 467 392 284 468 469 433 366
  0.5  50 100   476 473 407 300 448 475 451 388
  1   100  50   479 458 385 279 453 469 435 366
  1    75  75   462 466 402 294 439 475 450 383
  1    50 100   468 488 422 308 436 484 464 396
  1.5 100  50   469 465 394 284 441 467 437 369
  1.5  75  75   458 470 403 294 433 478 454 386
  1.5  50 100   457 480 416 303 425 487 470 404"
se_table("S3", numbers(s3), 0.07)
s4 <- "
  0.5 100  50   0   640 525 390 260 597 530 438 339
  0.5  25 100  25   563 507 418 301 559 547 491 404
  0.5   0  50 100   499 510 443 328 474 526 508 439
  0.5  50  50  50   503 453 371 267 479 467 423 354
  0.5  75   0  75   490 438 357 254 446 426 381 317
  1   100  50   0   626 509 380 270 592 512 412 315
  1    25 100  25   514 473 390 279 495 481 433 358
  1     0  50 100   468 495 431 317 449 512 497 428
  1    50  50  50   457 417 342 244 424 407 364 302
  1    75   0  75   438 396 323 230 386 374 335 277
  1.5 100  50   0   652 528 375 233 627 527 410 307
  1.5  25 100  25   488 438 352 246 465 439 381 305
  1.5  50  50  50   443 399 321 224 414 392 338 266
  1.5   0  50 100   478 518 452 330 433 511 499 429
  1.5  75   0  75   424 383 307 214 390 363 307 238"
se_table("S4", numbers(s4), 0.08)

s6 <- numbers(
  ".417 .663 .804 .902
               .462 .703 .833 .919
               .406 .652 .796 .896
               .263 .503 .674 .816"
)
for (i in 1:4) {
  model <- tds_model(
    errors = if (i < 4) "skew-normal" else "logistic",
    shape = c(0.1, 0.5, -0.5, 0)[i]
  )
  plan <- plan_of(1, c(150, 50, 50, 50), x = 0, model = model)
  show(paste("S6 mean,", model$errors, model$shape), s6[i, ], plan$estimate, 0.005, FALSE)
}
end_table("Table S6")

cat("Coverage of the 95% intervals under normal errors, lowest and highest:\n")
print(aggregate(coverage ~ method, coverage, range), digits = 3)
