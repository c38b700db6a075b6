// The counts of markers whose null distributions have the same sets, and so can be scanned under
// the same relabellings.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <vector>

#include "../../numerics/executor.h"
#include "problem.h"
#include "relabelled_block.h"

namespace rocrange {

// Relabellings to add to the counts of some tests.
struct Round {
  std::uint32_t n_perm = 0;
  std::uint64_t seed = 0;
  std::vector<Test> tests;
  bool stops_early = false;
};

// A pattern of slots, and the markers that have it.
struct SharedNull {
  const Ranking* pattern;
  const std::vector<std::size_t>* markers;
};

// One round of relabellings for some null distributions. It changes only their markers' results.
class NullCounts {
 public:
  NullCounts(const TestProblem& problem, const Round& round, const DrawnBlocks& drawn,
             const std::vector<SharedNull>& shared, Executor& executor, TestedMarkers& tested)
      : min_kept_(problem.min_kept),
        drawn_(drawn),
        relabeller_(drawn.relabeller()),
        kernel_(problem.choose_kernel(workload_of(shared, problem, round, tested))),
        executor_(executor),
        tested_(tested),
        nulls_(shared.size()) {
    executor.for_each(shared.size(), 0, [&](std::size_t i, std::size_t /*worker*/) {
      const Ranking& pattern = *shared[i].pattern;
      const std::vector<std::size_t>& markers = *shared[i].markers;
      kernel_->load(i, make_pattern(pattern, relabeller_.sets(), problem.cohort));
      // All complete markers without ties share one null distribution, which costs next to nothing.
      const bool is_common =
          problem.cohort.is_exchangeable() && pattern.ends.size() == problem.cohort.size();
      Null& null = nulls_[i];
      null.in_kernel = i;
      null.n_markers = static_cast<std::uint32_t>(markers.size());
      null.stops_early = round.stops_early && !relabeller_.is_exact() && !is_common;
      for (const Test test : round.tests) {
        null.open.push_back({test,
                             kTests[test].formula(tested.observed[markers.front()]),
                             {test, markers, tested.observed, kernel_->contract().relative_error}});
      }
    });
  }

  // Reports one unit of work for each marker.
  void run() {
    const bool stops_early =
        std::any_of(nulls_.begin(), nulls_.end(), [](const Null& n) { return n.stops_early; });
    const std::size_t n_blocks = relabeller_.n_blocks();
    for (std::size_t first = 0; first < n_blocks && !nulls_.empty();) {
      constexpr std::size_t kFirstLook = 8;
      const std::size_t end =
          stops_early ? std::min(n_blocks, std::max(kFirstLook, first * 9 / 8)) : n_blocks;
      const Histogram histogram = count_blocks(first, end);
      const auto n_perm =
          static_cast<std::uint32_t>((end - 1 - first) * kLanes + relabeller_.lanes_in(end - 1));
      for (Null& null : nulls_) add_counts(null, histogram, n_perm);
      const auto is_finished = [](const Null& null) { return null.open.empty(); };
      nulls_.erase(std::remove_if(nulls_.begin(), nulls_.end(), is_finished), nulls_.end());
      first = end;
    }
  }

 private:
  // A test that has not stopped for all the markers. The weakest of them stop first.
  struct OpenTest {
    Test test;
    Formula formula;
    OrderedStatistics observed;
    std::uint32_t n_stopped = 0;
    std::size_t first_count = 0;  // where its part of a histogram starts
  };

  struct Null {
    std::size_t in_kernel = 0;
    std::uint32_t n_markers = 0;
    bool stops_early = false;
    std::vector<OpenTest> open;
    float floor = 0;  // of the search, as in SearchLimits
    float ceiling = 0;
    std::array<float, 2> gap{};
  };

  // For each open test, the relabellings that reach 0, 1, ... or all of its statistics.
  using Histogram = std::vector<std::uint32_t>;

  Workload workload_of(const std::vector<SharedNull>& shared, const TestProblem& problem,
                       const Round& round, const TestedMarkers& tested) const {
    std::vector<std::size_t> markers;
    Workload workload{shared.size(), 0, problem.min_kept, !problem.cohort.is_exchangeable()};
    for (const SharedNull& null : shared) {
      workload.n_samples = std::max(workload.n_samples, null.pattern->size());
      markers.push_back(null.markers->front());
    }
    // Later rounds are for statistics that few relabellings come near, so they search little.
    workload.is_in_slot_order = round.tests.size() == kTests.size() && !workload.is_adjusted;
    workload.samples_per_slot = samples_per_slot(markers, tested.observed, relabeller_);
    return workload;
  }

  // Each test needs the strengths in a range of its own. The gap is the one after the lowest.
  static void set_limits(Null& null) {
    std::vector<std::array<float, 2>> ranges{{kOutOfReach, 0}};
    for (const OpenTest& open : null.open) {
      if (!open.formula.searches()) continue;
      ranges.push_back({strength_needed(open.formula, open.observed.floor(open.n_stopped)),
                        strength_needed(open.formula, open.observed.top_ceiling())});
    }
    std::sort(ranges.begin(), ranges.end());
    null.floor = ranges[0][0];
    null.gap = {ranges[0][1], ranges.size() > 1 ? ranges[1][0] : 0};
    null.ceiling = 0;
    for (const auto& range : ranges) null.ceiling = std::max(null.ceiling, range[1]);
  }

  // Those that reach no open marker are not counted. The first loop has no branch, and often leaves
  // the others nothing to do.
  static void tally(RelabelledBlock& block, std::uint32_t n_lanes, const OpenTest& open,
                    std::uint32_t* histogram) {
    const LaneValues& values = block.statistics(open.formula);
    const float floor = open.observed.floor(open.n_stopped);
    const float ceiling = open.observed.top_ceiling();
    std::uint32_t n_over_floor = 0;
    std::uint32_t n_over_ceiling = 0;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      n_over_floor += static_cast<std::uint32_t>(values[lane] >= floor);
      n_over_ceiling += static_cast<std::uint32_t>(values[lane] >= ceiling);
    }
    for (std::uint32_t lane = n_lanes; lane < kLanes; ++lane) {
      n_over_floor -= static_cast<std::uint32_t>(values[lane] >= floor);
      n_over_ceiling -= static_cast<std::uint32_t>(values[lane] >= ceiling);
    }
    histogram[open.observed.size()] += n_over_ceiling;
    if (n_over_floor == n_over_ceiling) return;
    std::array<std::uint8_t, kLanes> between{};
    std::uint32_t n_between = 0;
    for (std::uint32_t lane = 0; lane < n_lanes; ++lane) {
      between[n_between] = static_cast<std::uint8_t>(lane);
      n_between += static_cast<std::uint32_t>(values[lane] >= floor) &
                   static_cast<std::uint32_t>(values[lane] < ceiling);
    }
    for (std::uint32_t i = 0; i < n_between; ++i) {
      const auto exact = [&] { return block.exact_statistic(open.formula, between[i]); };
      ++histogram[open.observed.n_reached(values[between[i]], open.n_stopped, exact)];
    }
  }

  // Of the blocks from `first` up to `end`.
  Histogram count_blocks(std::size_t first, std::size_t end) {
    std::size_t n_counts = 0;
    double n_markers = 0;
    for (Null& null : nulls_) {
      set_limits(null);
      n_markers += null.n_markers;
      for (OpenTest& open : null.open) {
        open.first_count = n_counts;
        n_counts += null.n_markers + 1;
      }
    }
    std::vector<Histogram> by_worker(executor_.workers(), Histogram(n_counts));
    // Where the blocks are too few to keep all threads busy, they share out the markers as well.
    const std::size_t n_workers = executor_.workers();
    const std::size_t n_slices =
        end - first >= 4 * n_workers
            ? 1
            : std::min(nulls_.size(), n_workers / std::gcd(n_workers, end - first));
    const auto count_block = [&](std::size_t item, std::size_t worker) {
      const std::size_t index = first + item / n_slices;
      RelabelledBlock block(*kernel_, min_kept_, drawn_, index);
      SearchLimits limits;
      for (std::size_t i = item % n_slices; i < nulls_.size(); i += n_slices) {
        limits.floor = nulls_[i].floor;
        limits.ceiling = nulls_[i].ceiling;
        limits.gap = nulls_[i].gap;
        block.scan(nulls_[i].in_kernel, limits);
        for (const OpenTest& open : nulls_[i].open) {
          tally(block, relabeller_.lanes_in(index), open, &by_worker[worker][open.first_count]);
        }
      }
    };
    const double share =
        static_cast<double>(end - first) / static_cast<double>(relabeller_.n_blocks());
    executor_.for_each((end - first) * n_slices, share * n_markers, count_block);
    Histogram& sums = by_worker.front();
    for (std::size_t worker = 1; worker < by_worker.size(); ++worker) {
      std::transform(sums.begin(), sums.end(), by_worker[worker].begin(), sums.begin(),
                     std::plus<>());
    }
    return std::move(sums);
  }

  // Each test stops by its own count, so that its p-value does not depend on the markers that share
  // its null distribution.
  void add_counts(Null& null, const Histogram& histogram, std::uint32_t n_perm) {
    for (OpenTest& open : null.open) {
      std::uint32_t n_as_extreme = 0;
      for (std::uint32_t reached = null.n_markers; reached > open.n_stopped; --reached) {
        n_as_extreme += histogram[open.first_count + reached];
        count_of(open, reached - 1).add({n_as_extreme, n_perm, relabeller_.is_exact()});
      }
      while (null.stops_early && open.n_stopped < null.n_markers &&
             count_of(open, open.n_stopped).n_as_extreme >= kPreciseCount) {
        ++open.n_stopped;
      }
    }
    const auto has_stopped = [&](const OpenTest& open) { return open.n_stopped == null.n_markers; };
    null.open.erase(std::remove_if(null.open.begin(), null.open.end(), has_stopped),
                    null.open.end());
  }

  PermutationCount& count_of(const OpenTest& open, std::uint32_t position) {
    return tested_.results[open.observed.marker(position)][open.test].count;
  }

  MinKept min_kept_;
  const DrawnBlocks& drawn_;
  const Relabeller& relabeller_;
  std::unique_ptr<Kernel> kernel_;
  Executor& executor_;
  TestedMarkers& tested_;
  std::vector<Null> nulls_;
};

}  // namespace rocrange
