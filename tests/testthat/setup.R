withr::local_options(rocrange.threads = 2, .local_envir = teardown_env())
