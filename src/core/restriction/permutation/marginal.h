// Each marker's own permutation p-values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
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
};

inline Round first_round(const TestProblem& problem) {
  Round round{problem.n_perm, problem.seed, {}};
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

  static void run_strata(const Strata& strata, const ByPattern& by_pattern,
                         const TestProblem& problem, const Round& round, Executor& executor,
                         TestedMarkers& tested) {
    const Relabeller relabeller(strata, round.n_perm, round.seed);
    const auto kernel = problem.choose_kernel(workload_of(by_pattern, problem, round));
    std::vector<SharedNull> nulls;
    std::size_t n_counts = 0;
    for (const auto& [pattern, markers] : by_pattern) {
      kernel->load(nulls.size(), make_pattern(pattern, strata, problem.cohort));
      nulls.push_back(
          share_null(markers, round, tested.observed, kernel->contract().relative_error));
      nulls.back().first_count = n_counts;
      n_counts += markers.size() + 1;
    }

    PerTest<Histogram> zeros;
    for (const Test test : round.tests) zeros[test].resize(n_counts);
    std::vector<PerTest<Histogram>> by_worker(executor.workers(), zeros);
    const auto count_block = [&](std::size_t index, std::size_t worker) {
      RelabelledBlock block(*kernel, problem.min_kept, relabeller, index);
      SearchLimits limits;
      for (std::size_t i = 0; i < nulls.size(); ++i) {
        const SharedNull& null = nulls[i];
        limits.floor = null.floor;
        limits.ceiling = null.ceiling;
        block.scan(i, limits);
        for (const Test test : round.tests) {
          tally(block, relabeller.lanes_in(index), null.formulas[test], null.observed[test],
                &by_worker[worker][test][null.first_count]);
        }
      }
    };
    executor.for_each(relabeller.n_blocks(), static_cast<double>(n_counts - nulls.size()),
                      count_block);

    for (const SharedNull& null : nulls) {
      for (const Test test : round.tests) {
        std::uint32_t n_as_extreme = 0;
        for (std::uint32_t reached = null.observed[test].size(); reached > 0; --reached) {
          for (const auto& of : by_worker) n_as_extreme += of[test][null.first_count + reached];
          tested.results[null.observed[test].marker(reached - 1)][test].count.add(
              relabeller.count_of(n_as_extreme));
        }
      }
    }
  }

  std::map<Strata, ByPattern> markers_;
};

}  // namespace rocrange
