// More relabellings for the markers whose corrected p-values the floor 1 / (B + 1) would decide.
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

// The rounds of one test. All markers that are still undecided have had the same relabellings.
class ExtraRounds {
 public:
  ExtraRounds(Test test, const TestProblem& problem, Executor& executor, TestedMarkers& tested)
      : test_(test),
        problem_(problem),
        executor_(executor),
        tested_(tested),
        undecided_(testable_markers(tested.observed)),
        n_markers_(static_cast<double>(undecided_.size())),
        n_done_(problem.n_perm) {
    // A bound that passes any correction with room to spare leaves nothing to decide.
    n_overwhelming_ = remove_if([&](std::size_t marker) {
      const TestResult& result = tested.results[marker][test];
      return (result.is_bound() ? result.bound : result.computed) * n_markers_ <= kLevel / 5;
    });
    remove_if([&](std::size_t marker) { return !needs_relabelling(tested, marker); });
  }

  // With k markers at the top among m, B relabellings resolve q down to 10 m / (k B). The rounds
  // end when that is 0.05, so one costs at most what 200 more relabellings of every marker would.
  void resolve_false_discovery_rate() {
    run_until([&](double n_undecided) {
      return kEnoughAsExtreme * n_markers_ / kLevel / (n_undecided + n_overwhelming_);
    });
  }

  // Holm's method needs p-values down to 0.05 / m for the `separate` markers. These rounds allow
  // four relabellings as extreme there, and each costs at most twice what the first round did.
  void resolve_holm(const std::vector<std::size_t>& separate) {
    remove_if([&](std::size_t marker) {
      return !std::binary_search(separate.begin(), separate.end(), marker);
    });
    run_until([&](double n_undecided) {
      return n_markers_ * std::min(5 / kLevel, 2.0 * problem_.n_perm / n_undecided);
    });
  }

 private:
  static constexpr std::uint32_t kEnoughAsExtreme = 10;
  static constexpr double kLevel = 0.05;

  // Returns how many were removed.
  template <class IsDecided>
  double remove_if(IsDecided is_decided) {
    const auto first = std::remove_if(undecided_.begin(), undecided_.end(), is_decided);
    const auto n_removed = static_cast<double>(undecided_.end() - first);
    undecided_.erase(first, undecided_.end());
    return n_removed;
  }

  template <class Needed>
  void run_until(Needed needed) {
    for (;;) {
      remove_if([&](std::size_t marker) {
        const PermutationCount& count = tested_.results[marker][test_].count;
        return count.is_exact || count.n_as_extreme >= kEnoughAsExtreme;
      });
      if (undecided_.empty()) return;
      const auto n_wanted = static_cast<std::uint32_t>(
          std::min({4.0 * n_done_, std::ceil(needed(static_cast<double>(undecided_.size()))),
                    static_cast<double>(problem_.max_perm)}));
      if (n_wanted <= n_done_) return;
      run({n_wanted - n_done_, derive_seed(problem_.seed, ~++n_rounds_), {test_}});
      n_done_ = n_wanted;
    }
  }

  void run(const Round& round) {
    executor_.start_stage("more permutations", static_cast<double>(undecided_.size()));
    for (std::size_t first = 0; first < undecided_.size(); first += problem_.batch_size()) {
      MarginalTests batch;
      const std::size_t end = std::min(undecided_.size(), first + problem_.batch_size());
      for (std::size_t i = first; i < end; ++i) {
        batch.add(undecided_[i],
                  null_model(problem_.rank(undecided_[i], problem_.cohort), problem_.cohort));
      }
      batch.run(problem_, round, executor_, tested_);
    }
  }

  Test test_;
  const TestProblem& problem_;
  Executor& executor_;
  TestedMarkers& tested_;
  std::vector<std::size_t> undecided_;
  double n_markers_;
  double n_overwhelming_ = 0;
  std::uint32_t n_done_;
  std::uint64_t n_rounds_ = 0;
};

}  // namespace rocrange
