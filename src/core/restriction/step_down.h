// Family-wise error by step-down max-T (Westfall and Young 1993).
//
// Every marker sees the same relabellings of the whole cohort, less its missing samples. It counts
// against a marker if that one or a weaker one reaches its statistic, so all that a relabelling
// must remember is a few spans of the ladder.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../executor.h"
#include "ladder.h"
#include "relabelling.h"
#include "spans.h"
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

using Spans = PerTest<std::vector<Span>>;

// Climbs the whole family's ladders with the study's markers, which are its markers from `offset`
// on. The spans of any division of the family add up to the same counts.
class StepDown {
 public:
  StepDown(const Study& study, const PerTest<Ladder>& ladders, std::size_t offset)
      : study_(study),
        ladders_(ladders),
        offset_(offset),
        relabeller_(design_of(study.cohort), study.n_perm, study.seed),
        longest_{std::vector<Span>(relabeller_.count()), std::vector<Span>(relabeller_.count())} {}

  // One scan serves both tests. Taking the weakest restricted statistic first lets it skip most.
  Spans climb(Executor& executor) {
    std::vector<PerTest<std::uint32_t>> rungs(study_.markers.size());
    std::vector<std::size_t> order;
    for (const Test test : kBothTests) {
      order.clear();
      for (std::uint32_t rung = 0; rung < ladders_[test].size(); ++rung) {
        const std::size_t marker = ladders_[test].marker(rung);
        if (marker < offset_ || marker >= offset_ + rungs.size()) continue;
        order.push_back(marker - offset_);
        rungs[order.back()][test] = rung;
      }
    }
    executor.start_stage("family-wise error", static_cast<double>(order.size()));
    std::vector<Spans> others(executor.workers());
    const std::size_t panel_size = std::min(study_.panel_size(), kFitsCache);
    for (std::size_t first = 0; first < order.size(); first += panel_size) {
      std::vector<Climber> panel(std::min(panel_size, order.size() - first));
      executor.for_each(panel.size(), 0, [&](std::size_t i, std::size_t /*worker*/) {
        const std::size_t marker = order[first + i];
        panel[i] = {rungs[marker],
                    ChunkedRanking(rank_marker(study_.markers[marker], study_.cohort))};
      });
      executor.for_each(relabeller_.n_blocks(), static_cast<double>(panel.size()),
                        [&](std::size_t block, std::size_t worker) {
                          climb_block(block, panel, others[worker]);
                        });
    }
    Spans spans = std::move(longest_);
    for (const Test test : kBothTests) {
      for (const Spans& more : others) {
        spans[test].insert(spans[test].end(), more[test].begin(), more[test].end());
      }
    }
    return spans;
  }

 private:
  static constexpr std::size_t kFitsCache = 1024;

  struct Climber {
    PerTest<std::uint32_t> rung{};
    ChunkedRanking marker;
  };

  void climb_block(std::size_t block, const std::vector<Climber>& panel, Spans& others) {
    Scorer scorer(study_.path, study_.min_kept, relabeller_, block);
    const auto cover = [&](Test test) {
      return Cover(ladders_[test], longest_[test], block, relabeller_.lanes_in(block));
    };
    PerTest<Cover> covers{cover(Test::global), cover(Test::restricted)};
    for (const auto& [rung, marker] : panel) {
      scorer.score(marker, covers.restricted.interest_above(rung.restricted));
      for (const Test test : kBothTests) {
        covers[test].take(rung[test], scorer.strengths(test), [&](std::uint32_t lane) {
          return scorer.level(test, lane, ladders_[test]);
        });
      }
    }
    for (const Test test : kBothTests) covers[test].hand_over(others[test]);
  }

  const Study& study_;
  const PerTest<Ladder>& ladders_;
  std::size_t offset_;
  Relabeller relabeller_;
  Spans longest_;  // of each relabelling
};

// Needs the markers' own p-values, below which no adjusted one may fall.
inline void adjust_family_wise(Test test, const Study& study, const Ladder& ladder,
                               std::vector<Span> spans, std::vector<Finding>& findings) {
  unite(spans);
  std::vector<std::int64_t> changes(ladder.size() + std::size_t{1});
  for (const Span& span : spans) {
    ++changes.at(span.first);
    --changes.at(span.end);
  }

  const Relabeller relabeller(design_of(study.cohort), study.n_perm, study.seed);
  std::int64_t n_as_extreme = 0;
  std::int64_t most = 0;
  for (std::uint32_t rung = ladder.size(); rung-- > 0;) {
    n_as_extreme -= changes[rung + 1];
    most = std::max(most, n_as_extreme);
    Finding& finding = findings[ladder.marker(rung)];
    finding.fwer[test] =
        std::max(finding.p(test), relabeller.evidence(static_cast<std::uint32_t>(most)).p_value());
  }
}

}  // namespace rocrange
