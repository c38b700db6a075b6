library(testthat)
library(rocrange)

test_check("rocrange")
