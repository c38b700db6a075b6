// Each marker's own permutation p-values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "../../executor.h"
#include "null_model.h"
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

// A count of this many gives a p-value a relative error of 5% (Besag and Clifford 1991).
constexpr std::uint32_t kPreciseCount = 400;

inline Round first_round(const TestProblem& problem) {
  Round round{problem.n_perm, problem.seed, {}, problem.stops_early};
  for (Test test = 0; test < kTests.size(); ++test) round.tests.push_back(test);
  return round;
}

// Collects markers, and scans each null distribution once for all the markers that share it.
class MarginalTests {
 public:
  void add(std::size_t marker, NullModel model) {
    markers_[std::move(model.strata)][std::move(model.pattern)].push_back(marker);
  }

  // Reports one unit of work for each marker.
  void run(const TestProblem& problem, const Round& round, Executor& executor,
           TestedMarkers& tested) const {
    for (const auto& [strata, by_pattern] : markers_) {
      run_strata(strata, by_pattern, problem, round, executor, tested);
    }
  }

 private:
  using ByPattern = std::map<Ranking, std::vector<std::size_t>>;

  // The markers of one null distribution.
  struct SharedNull {
    PerTest<Formula> formulas;
    PerTest<OrderedStatistics> observed;
    float floor = kOutOfReach;  // of the search
    float ceiling = 0;
    std::size_t first_count = 0;  // where its part of a histogram starts
    std::size_t in_kernel = 0;
    bool stops_early = false;
  };

  // For each null distribution, the relabellings that reach 0, 1, ... or all of its statistics.
  using Histogram = std::vector<std::uint32_t>;

  static SharedNull share_null(const std::vector<std::size_t>& markers, const Round& round,
                               const std::vector<Observed>& observed, float relative_error) {
    SharedNull null;
    null.formulas = formulas_of(observed[markers.front()]);
    for (const Test test : round.tests) {
      const Formula& formula = null.formulas[test];
      null.observed[test] = OrderedStatistics(test, markers, observed, relative_error);
      if (!formula.searches()) continue;
      null.floor = std::min(null.floor, strength_needed(formula, null.observed[test].floor(0)));
      null.ceiling =
          std::max(null.ceiling, strength_needed(formula, null.observed[test].top_ceiling()));
    }
    return null;
  }

  // Those that reach none are not counted. The first loop has no branch, and often leaves the
  // second nothing to do.
  static void tally(RelabelledBlock& block, std::uint32_t n_lanes, const Formula& formula,
                    const OrderedStatistics& observed, std::uint32_t* histogram) {
    const LaneValues& values = block.statistics(formula);
    const float floor = observed.floor(0);
    const float ceiling = observed.top_ceiling();
    std::uint32_t n_over_floor = 0;
    std::uint32_t n_over_ceiling = 0;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      n_over_floor += static_cast<std::uint32_t>((values[lane] >= floor) & (lane < n_lanes));
      n_over_ceiling += static_cast<std::uint32_t>((values[lane] >= ceiling) & (lane < n_lanes));
    }
    histogram[observed.size()] += n_over_ceiling;
    for (std::uint32_t lane = 0; n_over_floor > n_over_ceiling && lane < n_lanes; ++lane) {
      if (values[lane] >= floor && values[lane] < ceiling) {
        const auto exact = [&] { return block.exact_statistic(formula, lane); };
        ++histogram[observed.n_reached(values[lane], exact)];
      }
    }
  }

  static Workload workload_of(const ByPattern& by_pattern, const TestProblem& problem,
                              const Round& round) {
    Workload workload{by_pattern.size(), 0, problem.min_kept, !problem.cohort.is_exchangeable()};
    for (const auto& entry : by_pattern) {
      workload.n_samples = std::max(workload.n_samples, entry.first.size());
    }
    // Later rounds are for statistics that few relabellings come near, so they search little.
    workload.is_in_slot_order = round.tests.size() == kTests.size() && !workload.is_adjusted;
    return workload;
  }

  // All complete markers without ties share one null distribution, which costs next to nothing.
  static bool is_common_null(const Ranking& pattern, const Cohort& cohort) {
    return cohort.is_exchangeable() && pattern.ends.size() == cohort.size();
  }

  static void run_strata(const Strata& strata, const ByPattern& by_pattern,
                         const TestProblem& problem, const Round& round, Executor& executor,
                         TestedMarkers& tested) {
    const Relabeller relabeller(strata, round.n_perm, round.seed);
    const auto kernel = problem.choose_kernel(workload_of(by_pattern, problem, round));
    std::vector<SharedNull> nulls;
    for (const auto& [pattern, markers] : by_pattern) {
      kernel->load(nulls.size(), make_pattern(pattern, strata, problem.cohort));
      nulls.push_back(
          share_null(markers, round, tested.observed, kernel->contract().relative_error));
      nulls.back().in_kernel = nulls.size() - 1;
      nulls.back().stops_early =
          round.stops_early && !relabeller.is_exact() && !is_common_null(pattern, problem.cohort);
    }
    const bool stops_early = std::any_of(nulls.begin(), nulls.end(),
                                         [](const SharedNull& null) { return null.stops_early; });
    for (std::size_t first = 0; first < relabeller.n_blocks() && !nulls.empty();) {
      constexpr std::size_t kFirstLook = 12;
      const std::size_t end =
          stops_early ? std::min(relabeller.n_blocks(), std::max(kFirstLook, first * 3 / 2))
                      : relabeller.n_blocks();
      const auto histograms =
          count_blocks(*kernel, relabeller, first, end, problem.min_kept, round, nulls, executor);
      const auto is_finished = [&](const SharedNull& null) {
        return add_counts(null, histograms, relabeller, first, end, round, tested);
      };
      nulls.erase(std::remove_if(nulls.begin(), nulls.end(), is_finished), nulls.end());
      first = end;
    }
  }

  // A histogram for each test, of the blocks from `first` up to `end`.
  static PerTest<Histogram> count_blocks(const Kernel& kernel, const Relabeller& relabeller,
                                         std::size_t first, std::size_t end, MinKept min_kept,
                                         const Round& round, std::vector<SharedNull>& nulls,
                                         Executor& executor) {
    std::size_t n_counts = 0;
    for (SharedNull& null : nulls) {
      null.first_count = n_counts;
      n_counts += null.observed[round.tests.front()].size() + 1;
    }
    PerTest<Histogram> sums;
    for (const Test test : round.tests) sums[test].resize(n_counts);
    std::vector<PerTest<Histogram>> by_worker(executor.workers(), sums);
    const auto count_block = [&](std::size_t i, std::size_t worker) {
      RelabelledBlock block(kernel, min_kept, relabeller, first + i);
      SearchLimits limits;
      for (const SharedNull& null : nulls) {
        limits.floor = null.floor;
        limits.ceiling = null.ceiling;
        block.scan(null.in_kernel, limits);
        for (const Test test : round.tests) {
          tally(block, relabeller.lanes_in(first + i), null.formulas[test], null.observed[test],
                &by_worker[worker][test][null.first_count]);
        }
      }
    };
    const double share =
        static_cast<double>(end - first) / static_cast<double>(relabeller.n_blocks());
    executor.for_each(end - first, share * static_cast<double>(n_counts - nulls.size()),
                      count_block);
    for (const auto& of_worker : by_worker) {
      for (const Test test : round.tests) {
        std::transform(sums[test].begin(), sums[test].end(), of_worker[test].begin(),
                       sums[test].begin(), std::plus<>());
      }
    }
    return sums;
  }

  // Returns whether every test of these markers has stopped. Each stops by its own count, so that
  // its p-value does not depend on the markers that share its null distribution.
  static bool add_counts(const SharedNull& null, const PerTest<Histogram>& histograms,
                         const Relabeller& relabeller, std::size_t first, std::size_t end,
                         const Round& round, TestedMarkers& tested) {
    const auto n_perm =
        static_cast<std::uint32_t>((end - 1 - first) * kLanes + relabeller.lanes_in(end - 1));
    const auto has_stopped = [&](const PermutationCount& count) {
      return null.stops_early && count.n_as_extreme >= kPreciseCount;
    };
    bool is_finished = true;
    for (const Test test : round.tests) {
      std::uint32_t n_as_extreme = 0;
      for (std::uint32_t reached = null.observed[test].size(); reached > 0; --reached) {
        n_as_extreme += histograms[test][null.first_count + reached];
        PermutationCount& count =
            tested.results[null.observed[test].marker(reached - 1)][test].count;
        if (!has_stopped(count)) count.add({n_as_extreme, n_perm, relabeller.is_exact()});
        is_finished &= has_stopped(count);
      }
    }
    return is_finished;
  }

  std::map<Strata, ByPattern> markers_;
};

}  // namespace rocrange
