// The loop that the core is handed for its parallel work.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>

#include "interrupt.h"

namespace rocrange {

// Runs a loop's items, perhaps on several threads, and may stop the run between them.
class Executor {
 public:
  // `worker` is below workers(), and no two items run on one worker at once, so it can index
  // scratch space. Keep an item well under a second: a run can stop only between items.
  using Body = std::function<void(std::size_t item, std::size_t worker)>;

  virtual ~Executor() = default;

  virtual std::size_t workers() const = 0;

  // Names what follows for a progress report; the `work` of its loops adds up to `total_work`.
  virtual void start_stage(const std::string& name, double total_work) = 0;

  // Runs every item once, in any order, and rethrows the first exception.
  virtual void for_each(std::size_t n_items, double work, const Body& body) = 0;
};

// For a loop inside another's item.
class SerialExecutor final : public Executor {
 public:
  std::size_t workers() const override { return 1; }
  void start_stage(const std::string& /*name*/, double /*total_work*/) override {}
  void for_each(std::size_t n_items, double /*work*/, const Body& body) override {
    for (std::size_t item = 0; item < n_items; ++item) {
      allow_interrupt();
      body(item, 0);
    }
  }
};

// For items too quick to hand out one by one: calls body(first, last) on runs of `per_run`.
template <class Body>
void for_each_range(Executor& executor, std::size_t n_items, std::size_t per_run, double work,
                    Body body) {
  per_run = std::max<std::size_t>(per_run, 1);
  executor.for_each((n_items + per_run - 1) / per_run, work,
                    [&](std::size_t run, std::size_t /*worker*/) {
                      body(run * per_run, std::min(n_items, (run + 1) * per_run));
                    });
}

}  // namespace rocrange
