// Work on millions of samples can outlast a user's patience within one item of a loop.
#pragma once

#include <cstddef>

namespace rocrange {

// Set by the core's host. Any thread may call it, and it throws if the run is to stop.
inline void (*check_for_interrupt)() = nullptr;

inline void allow_interrupt() {
  if (check_for_interrupt != nullptr) check_for_interrupt();
}

// Called between the steps of work on this many samples.
inline void allow_interrupt(std::size_t n_samples) {
  constexpr std::size_t kQuickBelow = 100000;
  if (n_samples >= kQuickBelow) allow_interrupt();
}

// Called at each step of a loop that by itself could take seconds.
inline void allow_interrupt_at(std::size_t step) {
  constexpr std::size_t kEvery = 1U << 14U;
  if (step % kEvery == kEvery - 1) allow_interrupt();
}

}  // namespace rocrange
