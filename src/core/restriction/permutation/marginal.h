// Each marker's own permutation p-values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "null_model.h"
#include "shared_nulls.h"

namespace rocrange {

inline Round first_round(const TestProblem& problem) {
  Round round{problem.n_perm, problem.seed, {}, problem.stops_early};
  for (Test test = 0; test < kTests.size(); ++test) round.tests.push_back(test);
  return round;
}

// Collects markers, and scans each null distribution once for all the markers that share it.
class MarginalTests {
 public:
  void add(std::size_t marker, NullModel model) {
    markers_[std::move(model.sets)][std::move(model.pattern)].push_back(marker);
  }

  // Reports one unit of work for each marker. If there are many quick batches, each thread takes
  // whole ones. Otherwise the threads share the relabellings of one batch at a time.
  void run(const TestProblem& problem, const Round& round, Executor& executor,
           TestedMarkers& tested) const {
    const std::vector<Batch> batches = make_batches();
    const auto run_batch = [&](const Batch& batch, Executor& by) {
      NullCounts(problem, round, *batch.sets, batch.nulls, by, tested).run();
    };
    constexpr double kMostQuickSteps = 1e9;
    const auto is_quick = [&](const Batch& batch) {
      // Drawing a block can take as long as 16 scans of it.
      const auto n_scans = static_cast<double>(batch.nulls.size() + 16);
      return n_scans * problem.cohort.size() * round.n_perm <= kMostQuickSteps;
    };
    if (batches.size() < 4 * executor.workers() ||
        !std::all_of(batches.begin(), batches.end(), is_quick)) {
      for (const Batch& batch : batches) run_batch(batch, executor);
      return;
    }
    double n_markers = 0;
    for (const Batch& batch : batches) {
      for (const SharedNull& null : batch.nulls)
        n_markers += static_cast<double>(null.markers->size());
    }
    executor.for_each(batches.size(), n_markers, [&](std::size_t i, std::size_t /*worker*/) {
      SerialExecutor serial;
      run_batch(batches[i], serial);
    });
  }

 private:
  struct Batch {
    const ExchangeSets* sets;
    std::vector<SharedNull> nulls;
  };

  std::vector<Batch> make_batches() const {
    std::vector<Batch> batches;
    for (const auto& [sets, by_pattern] : markers_) {
      std::size_t n_taken = 0;
      for (const auto& [pattern, markers] : by_pattern) {
        if (n_taken++ % kMarkersInCache == 0) batches.push_back({&sets, {}});
        batches.back().nulls.push_back({&pattern, &markers});
      }
    }
    return batches;
  }

  std::map<ExchangeSets, std::map<Ranking, std::vector<std::size_t>>> markers_;
};

}  // namespace rocrange
