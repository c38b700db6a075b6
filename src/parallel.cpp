#include "parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <stdexcept>
#include <thread>
#include <vector>

#include "core/numerics/interrupt.h"
#include "rcpp_parallel.h"

namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kBatchTime{100};

std::thread::id main_thread;
std::atomic<bool> is_interrupted{false};

// Only the main thread may ask R. It tells the others.
void stop_if_interrupted() {
  if (std::this_thread::get_id() == main_thread) {
    // Asking may take RStudio a while.
    static Clock::time_point next_time;
    if (Clock::now() < next_time) return;
    next_time = Clock::now() + kBatchTime;
    try {
      Rcpp::checkUserInterrupt();
    } catch (...) {
      is_interrupted = true;
      throw;
    }
  } else if (is_interrupted) {
    throw Rcpp::internal::InterruptedException();
  }
}

// One task for each thread, all pulling items from one counter. That holds the thread count under
// the tinythread backend, which ignores the count it is given and swallows exceptions.
class Batch final : public RcppParallel::Worker {
 public:
  Batch(std::size_t first, std::size_t n_items, Clock::time_point deadline,
        const rocrange::Executor::Body& body)
      : next_(first), n_items_(n_items), deadline_(deadline), body_(body) {}

  void operator()(std::size_t first_worker, std::size_t last_worker) override {
    try {
      for (std::size_t worker = first_worker; worker < last_worker; ++worker) work(worker);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  // The first item that is left for the next batch.
  std::size_t finish() const {
    if (error_) std::rethrow_exception(error_);
    return std::min(next_.load(), n_items_);
  }

 private:
  void work(std::size_t worker) {
    do {
      const std::size_t item = next_++;
      if (item >= n_items_) return;
      body_(item, worker);
    } while (!failed_ && Clock::now() < deadline_);
  }

  std::atomic<std::size_t> next_;
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
  std::size_t n_items_;
  Clock::time_point deadline_;
  const rocrange::Executor::Body& body_;
};

std::size_t usable_threads(int asked) {
  const std::size_t cores = std::max(2U, std::thread::hardware_concurrency());
  return std::clamp<std::size_t>(asked, 1, cores);
}

}  // namespace

RExecutor::RExecutor(const Rcpp::List& runner)
    : threads_(usable_threads(Rcpp::as<int>(runner["threads"]))),
      report_(Rcpp::as<Rcpp::Function>(runner["report"])),
      next_pause_(Clock::now() + kBatchTime) {
  main_thread = std::this_thread::get_id();
  is_interrupted = false;
  rocrange::check_for_interrupt = stop_if_interrupted;
}

void RExecutor::start_stage(const std::string& name, double total_work) {
  stage_ = name;
  total_work_ = std::max(total_work, 1.0);
  work_done_ = 0;
}

void RExecutor::for_each(std::size_t n_items, double work, const Body& body) {
  for (std::size_t first = 0; first < n_items;) {
    Batch batch(first, n_items, next_pause_, body);
    const std::size_t n_tasks = std::min(threads_, n_items - first);
    if (n_tasks == 1) {
      // Forked children come this way too: TBB does not survive a fork.
      batch(0, 1);
    } else {
      RcppParallel::parallelFor(0, n_tasks, batch, 1, static_cast<int>(n_tasks));
    }
    const std::size_t next = batch.finish();
    work_done_ += work * static_cast<double>(next - first) / static_cast<double>(n_items);
    first = next;

    if (Clock::now() >= next_pause_) {
      Rcpp::checkUserInterrupt();
      report_(stage_, std::min(1.0, work_done_ / total_work_));
      next_pause_ = Clock::now() + kBatchTime;
    }
  }
}

// For the tests: the thread that ran each item. Item `failing` (from 1) throws.
// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_trace_threads(int n_items, int milliseconds, int failing,
                                           const Rcpp::List& runner) {
  std::vector<std::string> threads(n_items);
  RExecutor(runner).for_each(threads.size(), 1, [&](std::size_t item, std::size_t /*worker*/) {
    if (static_cast<int>(item) + 1 == failing) throw std::runtime_error("a worker failed");
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    threads[item] = std::to_string(std::hash<std::thread::id>()(std::this_thread::get_id()));
  });
  return threads;
}
