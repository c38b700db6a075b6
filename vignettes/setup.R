knitr::opts_chunk$set(collapse = TRUE, comment = "#>", fig.width = 7, fig.height = 4.5, dpi = 90)
options(rocrange.threads = 2)
set.seed(1)
