// More relabellings for the markers whose false discovery rate the p-value's floor would decide.
//
// A test goes on only while it has fewer than a fixed number of relabellings as extreme, which
// keeps its p-value valid (after Besag and Clifford 1991). Each test stops by its own count.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "marginal.h"

namespace rocrange {

constexpr std::uint32_t kEnoughAsExtreme = 10;

inline void run_round(const TestProblem& problem, const Round& round,
                      const std::vector<std::size_t>& markers, Executor& executor,
                      TestedMarkers& tested) {
  executor.start_stage("more relabellings", static_cast<double>(markers.size()));
  for (std::size_t first = 0; first < markers.size(); first += problem.batch_size()) {
    MarginalTests batch;
    for (std::size_t i = first; i < std::min(markers.size(), first + problem.batch_size()); ++i) {
      batch.add(markers[i], null_model(problem.rank(markers[i]), problem.cohort));
    }
    batch.run(problem, round, executor, tested);
  }
}

// With k markers undecided among m, B relabellings resolve q down to 10 m / (k B). The rounds end
// when that is 0.05, so one costs at most what 200 more relabellings of every marker would.
inline void run_extra_rounds(Test test, const TestProblem& problem, Executor& executor,
                             TestedMarkers& tested) {
  constexpr double kResolvedQ = 0.05;
  std::vector<std::size_t> undecided = testable_markers(tested.observed);
  const double needed_in_all =
      kEnoughAsExtreme * static_cast<double>(undecided.size()) / kResolvedQ;
  const auto is_decided = [&](std::size_t marker) {
    const PermutationCount& count = tested.results[marker][test].count;
    return count.is_exact || count.n_as_extreme >= kEnoughAsExtreme;
  };
  std::uint32_t n_done = problem.n_perm;
  for (std::uint64_t round = 1;; ++round) {
    undecided.erase(std::remove_if(undecided.begin(), undecided.end(), is_decided),
                    undecided.end());
    if (undecided.empty()) return;
    const auto n_wanted = static_cast<std::uint32_t>(
        std::min({4.0 * n_done, std::ceil(needed_in_all / static_cast<double>(undecided.size())),
                  static_cast<double>(problem.max_perm)}));
    if (n_wanted <= n_done) return;
    run_round(problem, {n_wanted - n_done, derive_seed(problem.seed, ~round), {test}}, undecided,
              executor, tested);
    n_done = n_wanted;
  }
}

}  // namespace rocrange
