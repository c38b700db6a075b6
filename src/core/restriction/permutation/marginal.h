// Each marker's own permutation p-values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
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
    std::vector<Batch> batches = make_batches(round);
    const auto run_batch = [&](Batch& batch, Executor& by) {
      // The last batch with these sets frees their relabellings.
      const std::shared_ptr<const DrawnBlocks> drawn = std::move(batch.drawn);
      NullCounts(problem, round, *drawn, batch.nulls, by, tested).run();
    };
    constexpr double kMostQuickSteps = 1e9;
    const auto is_quick = [&](const Batch& batch) {
      // Drawing a block can take as long as 16 scans of it.
      const auto n_scans = static_cast<double>(batch.nulls.size() + 16);
      return n_scans * problem.cohort.size() * round.n_perm <= kMostQuickSteps;
    };
    if (batches.size() < 4 * executor.workers() ||
        !std::all_of(batches.begin(), batches.end(), is_quick)) {
      for (Batch& batch : batches) run_batch(batch, executor);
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
    std::shared_ptr<const DrawnBlocks> drawn;
    std::vector<SharedNull> nulls;
  };

  std::vector<Batch> make_batches(const Round& round) const {
    std::vector<Batch> batches;
    for (const auto& [sets, by_pattern] : markers_) {
      const auto drawn = std::make_shared<const DrawnBlocks>(
          Relabeller(sets, round.n_perm, round.seed), by_pattern.size() > kMarkersInCache);
      std::size_t n_taken = 0;
      for (const auto& [pattern, markers] : by_pattern) {
        if (n_taken++ % kMarkersInCache == 0) batches.push_back({drawn, {}});
        batches.back().nulls.push_back({&pattern, &markers});
      }
    }
    return batches;
  }

  std::map<ExchangeSets, std::map<Ranking, std::vector<std::size_t>>> markers_;
};

}  // namespace rocrange
