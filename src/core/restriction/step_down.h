// Family-wise error by step-down max-T (Westfall and Young 1993).
//
// Every marker sees the same relabellings of the whole cohort, less its missing samples. Markers
// are taken weakest first, so all that a relabelling must remember is the highest level so far.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../executor.h"
#include "ladder.h"
#include "relabelling.h"
#include "study.h"

namespace rocrange {

inline Design design_of(const Cohort& cohort) {
  Design design(cohort.empty() ? 0 : cohort.back().stratum + 1);
  for (const Sample& sample : cohort) {
    ++design[sample.stratum].size;
    design[sample.stratum].n_pos += static_cast<std::uint32_t>(sample.positive);
  }
  return design;
}

class StepDown {
 public:
  StepDown(Test test, const Study& study, Ladder ladder)
      : test_(test),
        study_(study),
        ladder_(std::move(ladder)),
        relabeller_(design_of(study.cohort), study.n_perm, study.seed),
        levels_(relabeller_.count()),
        changes_(ladder_.size() + std::size_t{1}) {}

  // Needs the markers' own p-values, below which no adjusted one may fall.
  // Reports one unit of work for each marker.
  void run(Executor& executor, std::vector<Finding>& findings) {
    const auto panel_size = static_cast<std::uint32_t>(std::min(study_.panel_size(), kFitsCache));
    for (std::uint32_t first = 0; first < ladder_.size(); first += panel_size) {
      climb_panel(first, std::min(panel_size, ladder_.size() - first), executor);
    }

    std::int64_t n_as_extreme = 0;
    std::int64_t most = 0;
    for (std::uint32_t rung = ladder_.size(); rung-- > 0;) {
      n_as_extreme -= changes_[rung + 1];
      most = std::max(most, n_as_extreme);
      Finding& finding = findings[ladder_.marker(rung)];
      finding.fwer[test_] = std::max(finding.p[test_], relabeller_.p_value(most));
    }
  }

 private:
  static constexpr std::size_t kFitsCache = 1024;

  void climb_panel(std::uint32_t first_rung, std::uint32_t size, Executor& executor) {
    std::vector<ChunkedRanking> panel(size);
    executor.for_each(size, 0, [&](std::size_t i, std::size_t /*worker*/) {
      const std::size_t marker = ladder_.marker(first_rung + static_cast<std::uint32_t>(i));
      panel[i] = ChunkedRanking(rank_marker(study_.markers[marker], study_.cohort));
    });
    executor.for_each(relabeller_.n_blocks(), size, [&](std::size_t block, std::size_t /*worker*/) {
      climb_block(block, panel, first_rung);
    });
  }

  // A value matters only if it beats both its marker's own and the maximum so far, which is rare.
  void climb_block(std::size_t block, const std::vector<ChunkedRanking>& panel,
                   std::uint32_t rung) {
    Scorer scorer(study_.path, study_.min_kept, relabeller_, block);
    std::uint32_t* levels = &levels_[block * kLanes];
    Interest interest;
    interest.lane_floor.fill(kOutOfReach);
    for (std::uint32_t lane = 0; lane < relabeller_.lanes_in(block); ++lane) {
      interest.lane_floor[lane] = ladder_.floor(levels[lane]);
    }
    for (const ChunkedRanking& marker : panel) {
      interest.floor = ladder_.floor(rung);
      scorer.score(test_, marker, interest);
      const auto matters = [&](std::uint32_t lane) {
        const float strength = scorer.strengths(test_)[lane];
        return static_cast<std::uint32_t>((strength >= interest.floor) &
                                          (strength >= interest.lane_floor[lane]));
      };
      std::uint32_t n_mattering = 0;
      for (std::uint32_t lane = 0; lane < kLanes; ++lane) n_mattering += matters(lane);
      for (std::uint32_t lane = 0; n_mattering > 0 && lane < kLanes; ++lane) {
        if (matters(lane) == 0) continue;
        raise(levels[lane], rung, scorer.level(test_, lane, ladder_));
        interest.lane_floor[lane] = ladder_.floor(levels[lane]);
      }
      ++rung;
    }
  }

  // From `rung` on, the relabelling counts against every marker below `reached`.
  void raise(std::uint32_t& level, std::uint32_t rung, std::uint32_t reached) {
    const std::uint32_t first_uncounted = std::max(level, rung);
    if (reached <= first_uncounted) return;
    changes_[first_uncounted].fetch_add(1, std::memory_order_relaxed);
    changes_[reached].fetch_sub(1, std::memory_order_relaxed);
    level = reached;
  }

  Test test_;
  const Study& study_;
  Ladder ladder_;
  Relabeller relabeller_;
  std::vector<std::uint32_t> levels_;               // of each relabelling
  std::vector<std::atomic<std::int32_t>> changes_;  // in the count, from one rung to the next
};

}  // namespace rocrange
