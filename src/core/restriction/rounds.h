// More relabellings for the markers whose false discovery rate the p-value's floor would decide.
//
// A test goes on only while it has fewer than a fixed number of relabellings as extreme, which
// keeps its p-value valid (after Besag and Clifford 1991). Each test stops by its own count.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "marginal.h"

namespace rocrange {

constexpr std::uint32_t kEnoughAsExtreme = 10;

// With k markers undecided among m, B relabellings resolve q down to 10 m / (k B). The rounds end
// when that is 0.05, so one costs at most what 200 more relabellings of every marker would.
inline void deepen(Test test, const Study& study, Executor& executor,
                   std::vector<Finding>& findings) {
  constexpr double kResolvedQ = 0.05;
  std::vector<std::size_t> undecided = analysed_markers(findings);
  const double needed_in_all =
      kEnoughAsExtreme * static_cast<double>(undecided.size()) / kResolvedQ;
  const auto is_decided = [&](std::size_t marker) {
    const Evidence& evidence = findings[marker].evidence[test];
    return evidence.is_exact || evidence.n_as_extreme >= kEnoughAsExtreme;
  };
  std::uint32_t depth = study.n_perm;
  for (std::uint64_t round = 1;; ++round) {
    undecided.erase(std::remove_if(undecided.begin(), undecided.end(), is_decided),
                    undecided.end());
    if (undecided.empty()) return;
    const auto next = static_cast<std::uint32_t>(
        std::min({4.0 * depth, std::ceil(needed_in_all / static_cast<double>(undecided.size())),
                  static_cast<double>(study.max_perm)}));
    if (next <= depth) return;

    executor.start_stage("more relabellings", static_cast<double>(undecided.size()));
    const Round more{next - depth,
                     derive_seed(study.seed, ~round),
                     {test == Test::global, test == Test::restricted}};
    for (std::size_t first = 0; first < undecided.size(); first += study.panel_size()) {
      MarginalTests tests;
      for (std::size_t i = first; i < std::min(undecided.size(), first + study.panel_size()); ++i) {
        tests.add(undecided[i],
                  null_model(rank_marker(study.markers[undecided[i]], study.cohort), study.cohort));
      }
      tests.run(study, more, executor, findings);
    }
    depth = next;
  }
}

}  // namespace rocrange
