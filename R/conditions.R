# Messages are built with sprintf(), never interpolated, so that users' text stays text.

# `kind` gives the subclass, such as "rocrange_error_marker"; `cure` is a hint for each element.
fail <- function(kind, cause, cure = NULL) {
  rlang::abort(
    c(cause, hints(cure)),
    class = c(paste0("rocrange_error_", kind), "rocrange_error"),
    call = user_call()
  )
}

caution <- function(kind, cause, cure = NULL) {
  rlang::warn(
    c(cause, hints(cure)),
    class = c(paste0("rocrange_warning_", kind), "rocrange_warning")
  )
}

tell <- function(kind, text, cure = NULL) {
  rlang::inform(
    c(text, hints(cure)),
    class = c(paste0("rocrange_message_", kind), "rocrange_message")
  )
}

hints <- function(cure) {
  rlang::set_names(as.character(cure), rep("i", length(cure)))
}

# The outermost of our functions among the callers: the one that the user called.
user_call <- function() {
  parents <- sys.parents()
  frame <- sys.nframe()
  call <- NULL
  while (frame > 0) {
    if (identical(environment(sys.function(frame)), topenv())) {
      call <- sys.call(frame)
    }
    frame <- if (parents[frame] < frame) parents[frame] else 0
  }
  call
}
