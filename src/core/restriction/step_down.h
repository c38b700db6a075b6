// Family-wise error by step-down max-T (Westfall and Young 1993).
//
// Every marker sees the same relabellings of the whole cohort, less its missing samples. Markers
// are taken weakest first, so all that a relabelling must remember is the highest level so far.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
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

// A relabelling counts against the markers on the rungs from `first` up to, but not at, `end`.
struct Span {
  std::uint32_t relabelling = 0;
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

// Climbs the whole family's ladder with the study's markers, which are its markers from `offset`
// on. The spans of any division of the family add up to the same counts.
class StepDown {
 public:
  StepDown(Test test, const Study& study, const Ladder& ladder, std::size_t offset)
      : test_(test),
        study_(study),
        ladder_(ladder),
        offset_(offset),
        relabeller_(design_of(study.cohort), study.n_perm, study.seed),
        open_(relabeller_.count()) {}

  std::vector<Span> climb(Executor& executor) {
    std::vector<std::uint32_t> rungs;
    for (std::uint32_t rung = 0; rung < ladder_.size(); ++rung) {
      const std::size_t marker = ladder_.marker(rung);
      if (marker >= offset_ && marker < offset_ + study_.markers.size()) rungs.push_back(rung);
    }
    executor.start_stage(test_ == Test::global ? "global FWER" : "restricted FWER",
                         static_cast<double>(rungs.size()));
    closed_.resize(executor.workers());
    const std::size_t panel_size = std::min(study_.panel_size(), kFitsCache);
    for (std::size_t first = 0; first < rungs.size(); first += panel_size) {
      climb_panel(&rungs[first], std::min(panel_size, rungs.size() - first), executor);
    }
    std::vector<Span> spans = std::move(open_);
    for (const auto& closed : closed_) spans.insert(spans.end(), closed.begin(), closed.end());
    return spans;
  }

 private:
  static constexpr std::size_t kFitsCache = 1024;

  struct Climber {
    std::uint32_t rung = 0;
    ChunkedRanking marker;
  };

  void climb_panel(const std::uint32_t* rungs, std::size_t size, Executor& executor) {
    std::vector<Climber> panel(size);
    executor.for_each(size, 0, [&](std::size_t i, std::size_t /*worker*/) {
      const Column& values = study_.markers[ladder_.marker(rungs[i]) - offset_];
      panel[i] = {rungs[i], ChunkedRanking(rank_marker(values, study_.cohort))};
    });
    executor.for_each(
        relabeller_.n_blocks(), static_cast<double>(size),
        [&](std::size_t block, std::size_t worker) { climb_block(block, panel, closed_[worker]); });
  }

  // A value matters only if it beats both its marker's own and the maximum so far, which is rare.
  void climb_block(std::size_t block, const std::vector<Climber>& panel,
                   std::vector<Span>& closed) {
    Scorer scorer(study_.path, study_.min_kept, relabeller_, block);
    Span* open = &open_[block * kLanes];
    Interest interest;
    interest.lane_floor.fill(kOutOfReach);
    for (std::uint32_t lane = 0; lane < relabeller_.lanes_in(block); ++lane) {
      open[lane].relabelling = static_cast<std::uint32_t>(block * kLanes + lane);
      interest.lane_floor[lane] = ladder_.floor(open[lane].end);
    }
    float lowest = 0;
    for (const auto& [rung, marker] : panel) {
      interest.floor = std::max(lowest, ladder_.floor(rung));
      scorer.score(test_, marker, interest);
      const auto matters = [&](std::uint32_t lane) {
        const float strength = scorer.strengths(test_)[lane];
        return static_cast<std::uint32_t>((strength >= interest.floor) &
                                          (strength >= interest.lane_floor[lane]));
      };
      std::uint32_t n_mattering = 0;
      for (std::uint32_t lane = 0; lane < kLanes; ++lane) n_mattering += matters(lane);
      if (n_mattering == 0) continue;
      for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
        if (matters(lane) == 0) continue;
        raise(open[lane], rung, scorer.level(test_, lane, ladder_), closed);
        interest.lane_floor[lane] = ladder_.floor(open[lane].end);
      }
      lowest = *std::min_element(interest.lane_floor.begin(), interest.lane_floor.end());
    }
  }

  // From `rung` on, the relabelling counts against every marker below `reached`.
  static void raise(Span& open, std::uint32_t rung, std::uint32_t reached,
                    std::vector<Span>& closed) {
    if (reached <= std::max(open.end, rung)) return;
    if (rung > open.end) {
      if (open.end > 0) closed.push_back(open);
      open.first = rung;
    }
    open.end = reached;
  }

  Test test_;
  const Study& study_;
  const Ladder& ladder_;
  std::size_t offset_;
  Relabeller relabeller_;
  std::vector<Span> open_;                 // the last of each relabelling
  std::vector<std::vector<Span>> closed_;  // by worker
};

// Needs the markers' own p-values, below which no adjusted one may fall.
inline void adjust_family_wise(Test test, const Study& study, const Ladder& ladder,
                               std::vector<Span> spans, std::vector<Finding>& findings) {
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) {
    return std::tie(a.relabelling, a.first) < std::tie(b.relabelling, b.first);
  });
  std::vector<std::int64_t> changes(ladder.size() + std::size_t{1});
  Span counted;
  for (const Span& span : spans) {
    if (span.relabelling != counted.relabelling) counted = {span.relabelling};
    if (span.end <= counted.end) continue;
    ++changes.at(std::max(span.first, counted.end));
    --changes.at(span.end);
    counted.end = span.end;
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
