// What the permutation tests are given, and what they find for each marker.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../../data/cohort.h"
#include "../../data/column.h"
#include "../kernel/kernel.h"
#include "../statistic/aligned_marker.h"
#include "../statistic/tests.h"

namespace rocrange {

// Markers to test against one outcome, and how to relabel them.
struct TestProblem {
  TestProblem(std::vector<Column> columns, const Cohort& all)
      : markers(std::move(columns)),
        cohort(relabelled_cohort(all)),
        design(all.has_design() ? std::make_shared<SearchDesign>(all, cohort) : nullptr) {}

  std::vector<Column> markers;
  Cohort cohort;  // the samples that are relabelled
  std::shared_ptr<const SearchDesign> design;
  MinKept min_kept;
  std::uint32_t n_perm = 0;
  std::uint32_t max_perm = 0;   // with extra rounds
  bool stops_early = false;     // whether a test may stop short of n_perm once it is precise enough
  bool computes_tails = false;  // in place of relabelling, for the markers that allow it
  std::uint64_t seed = 0;
  ChooseKernel choose_kernel;
  // Rankings are held for one batch of markers at a time, about this many values in all.
  std::size_t batch_values = std::size_t{1} << 21U;

  std::size_t batch_size() const {
    const std::size_t fitting = batch_values / std::max<std::size_t>(1, cohort.size());
    // A batch draws its relabellings anew, which among many samples takes longer than scanning a
    // few markers does. Adjusted patterns are too large for more.
    const std::size_t worthwhile =
        cohort.is_exchangeable() ? std::min<std::size_t>(1024, 8 * fitting) : 0;
    return std::max({std::size_t{1}, fitting, worthwhile});
  }

  SearchedMarker searched(std::size_t marker) const { return {markers[marker], design.get()}; }

  // On the searched scale, among `samples`.
  Ranking rank(std::size_t marker, const Cohort& samples) const {
    return rank_marker(searched(marker).tested(), samples);
  }
};

// One test of one marker.
struct TestResult {
  PermutationCount count;
  double bound = 1;        // proven to be at least the true p-value
  double computed = kNaN;  // in place of a count
  double fwer = kNaN;

  // Whether no relabelling was as extreme, so that the p-value is only an upper limit.
  bool is_bound() const { return count.n_perm > 0 && count.n_as_extreme == 0; }

  double p_value() const {
    if (count.n_perm == 0) return computed;
    return is_bound() ? std::min(bound, count.p_value()) : count.p_value();
  }
};

// Each marker's statistics and the results of its tests, in the markers' order.
struct TestedMarkers {
  std::vector<Observed> observed;
  std::vector<PerTest<TestResult>> results;
};

inline bool needs_relabelling(const TestedMarkers& tested, std::size_t marker) {
  return tested.observed[marker].is_testable && std::isnan(tested.results[marker][0].computed);
}

// For a Workload.
inline double samples_per_slot(const std::vector<std::size_t>& markers,
                               const std::vector<Observed>& observed,
                               const Relabeller& relabeller) {
  double sum = 0;
  for (const std::size_t marker : markers)
    sum +=
        static_cast<double>(observed[marker].optimum.whole.size() - observed[marker].largest_tie);
  return sum / static_cast<double>(markers.size() * relabeller.n_slots());
}

// The markers that can be tested.
inline std::vector<std::size_t> testable_markers(const std::vector<Observed>& observed) {
  std::vector<std::size_t> markers;
  for (std::size_t marker = 0; marker < observed.size(); ++marker) {
    if (observed[marker].is_testable) markers.push_back(marker);
  }
  return markers;
}

}  // namespace rocrange
