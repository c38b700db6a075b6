withr::local_options(
  rocrange.threads = 2,
  cli.progress_show_after = Inf,
  .local_envir = teardown_env()
)

# Without a time zone R asks the system for one, which warns in containers.
withr::local_envvar(TZ = "UTC", .local_envir = testthat::teardown_env())
