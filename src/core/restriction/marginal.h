// Each marker's own permutation p-values.
//
// A marker's null distribution depends only on its class sizes and ties (and on how its ranks fall
// into strata). Markers that agree in these share one, and row order cannot change a p-value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "../executor.h"
#include "ladder.h"
#include "relabelling.h"
#include "study.h"

namespace rocrange {

// All that a null distribution depends on. `pattern.order` holds slots of the design.
struct NullModel {
  Design design;
  Ranking pattern;
};

inline NullModel null_model(Ranking ranking, const Cohort& cohort) {
  Design design(cohort.empty() ? 0 : cohort.back().stratum + 1);
  for (const std::uint32_t sample : ranking.order) {
    Stratum& stratum = design[cohort[sample].stratum];
    ++stratum.size;
    stratum.n_pos += static_cast<std::uint32_t>(cohort[sample].positive);
  }
  std::vector<std::uint32_t> next_slot(design.size());
  for (std::size_t s = 1; s < design.size(); ++s) {
    next_slot[s] = next_slot[s - 1] + design[s - 1].size;
  }
  for (std::uint32_t& entry : ranking.order) entry = next_slot[cohort[entry].stratum]++;
  return {std::move(design), std::move(ranking)};
}

// Relabellings to add to the evidence of one test or both.
struct Round {
  std::uint32_t n_perm = 0;
  std::uint64_t seed = 0;
  PerTest<bool> counts{true, true};
};

class MarginalTests {
 public:
  void add(std::size_t marker, NullModel model) {
    markers_[std::move(model.design)][std::move(model.pattern)].push_back(marker);
  }

  // Reports one unit of work for each marker.
  void run(const Study& study, const Round& round, Executor& executor,
           std::vector<Finding>& findings) const {
    for (const auto& [design, by_pattern] : markers_) {
      run_design(design, by_pattern, study, round, executor, findings);
    }
  }

 private:
  using ByPattern = std::map<Ranking, std::vector<std::size_t>>;

  struct SharedNull {
    ChunkedRanking pattern;
    PerTest<Ladder> ladders;
    std::size_t first_level;  // in the tally, which has a count for levels 0 to the ladder's size
  };

  // Level 0 is not counted. The first loop has no branch, and often leaves the second nothing.
  static void tally(const Scorer& scorer, Test test, std::uint32_t n_lanes, const Ladder& ladder,
                    std::uint32_t* at_level) {
    const LaneStrengths& strengths = scorer.strengths(test);
    const float floor = ladder.floor(0);
    const float ceiling = ladder.top_ceiling();
    std::uint32_t n_over_floor = 0;
    std::uint32_t n_over_ceiling = 0;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      n_over_floor += static_cast<std::uint32_t>((strengths[lane] >= floor) & (lane < n_lanes));
      n_over_ceiling += static_cast<std::uint32_t>((strengths[lane] >= ceiling) & (lane < n_lanes));
    }
    at_level[ladder.size()] += n_over_ceiling;
    for (std::uint32_t lane = 0; n_over_floor > n_over_ceiling && lane < n_lanes; ++lane) {
      if (strengths[lane] >= floor && strengths[lane] < ceiling) {
        ++at_level[scorer.level(test, lane, ladder)];
      }
    }
  }

  static void run_design(const Design& design, const ByPattern& by_pattern, const Study& study,
                         const Round& round, Executor& executor, std::vector<Finding>& findings) {
    const Relabeller relabeller(design, round.n_perm, round.seed);
    std::vector<SharedNull> nulls;
    std::size_t n_levels = 0;
    for (const auto& [pattern, markers] : by_pattern) {
      nulls.push_back({ChunkedRanking(pattern),
                       {make_ladder(Test::global, markers, findings),
                        make_ladder(Test::restricted, markers, findings)},
                       n_levels});
      n_levels += markers.size() + 1;
    }

    // Striding pays where few relabellings come near the observed statistic, as in later rounds.
    const bool in_order = round.counts.global && round.counts.restricted && design.size() == 1 &&
                          design.front().size <= kMostSamplesInFloats && nulls.size() > 2;

    // Each worker counts for itself.
    const std::vector<std::uint32_t> zeros(n_levels);
    std::vector<PerTest<std::vector<std::uint32_t>>> tallies(executor.workers(), {zeros, zeros});
    const auto count_levels = [&](std::size_t block, std::size_t worker) {
      Scorer scorer(study.path, study.min_kept, relabeller, block);
      for (const SharedNull& null : nulls) {
        const Ladder& ladder = null.ladders.restricted;
        if (in_order) {
          scorer.score_in_order(null.pattern);
        } else {
          const float floor = round.counts.restricted ? ladder.floor(0) : kOutOfReach;
          scorer.score(null.pattern, {floor, ladder.top_ceiling(), {}});
        }
        for (const Test test : kBothTests) {
          if (!round.counts[test]) continue;
          tally(scorer, test, relabeller.lanes_in(block), null.ladders[test],
                &tallies[worker][test][null.first_level]);
        }
      }
    };
    executor.for_each(relabeller.n_blocks(), static_cast<double>(n_levels - nulls.size()),
                      count_levels);

    for (const SharedNull& null : nulls) {
      for (const Test test : kBothTests) {
        if (!round.counts[test]) continue;
        std::uint32_t n_as_extreme = 0;
        for (std::uint32_t level = null.ladders[test].size(); level > 0; --level) {
          for (const auto& counts : tallies) n_as_extreme += counts[test][null.first_level + level];
          findings[null.ladders[test].marker(level - 1)].evidence[test].add(
              relabeller.evidence(n_as_extreme));
        }
      }
    }
  }

  std::map<Design, ByPattern> markers_;
};

}  // namespace rocrange
