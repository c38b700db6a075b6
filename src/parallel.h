// The one place where threads are started.
#pragma once

#include <Rcpp.h>

#include <chrono>
#include <cstddef>
#include <string>

#include "core/numerics/executor.h"

// Runs the core's loops on RcppParallel, in short batches. Between batches the main thread, which
// alone may call R, looks for an interrupt and reports progress.
class RExecutor final : public rocrange::Executor {
 public:
  // `runner` comes from new_runner(): `threads`, and `report(stage, share_done)`.
  explicit RExecutor(const Rcpp::List& runner);

  std::size_t workers() const override { return threads_; }
  void start_stage(const std::string& name, double total_work) override;
  void for_each(std::size_t n_items, double work, const Body& body) override;

 private:
  std::size_t threads_;
  Rcpp::Function report_;
  std::chrono::steady_clock::time_point next_pause_;
  std::string stage_;
  double total_work_ = 1;
  double work_done_ = 0;
};
