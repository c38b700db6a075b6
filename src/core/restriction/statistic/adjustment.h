// The restricted statistic where labels are exchanged only within sets, or for whole subjects.
//
// A part's concordance then has another mean and variance than the published ones. Uncorrected, a
// two-sided test would miss effects that run against the strata's, a marker of the strata would
// drown all others in max-T, and the price of a restriction would mean nothing. So each part is
// centred on its exact mean under the relabellings, and scaled by its design effect. Neither
// depends on the labels. Where labels are exchanged freely they are 0 and 1.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../../resampling/relabelling.h"
#include "null_moments.h"
#include "scan.h"

namespace rocrange {

// A ranking of slots, with the adjustments of the parts that end (LOW) or start (HIGH) at each tie.
// They are empty where labels are exchanged freely.
struct Pattern : Ranking {
  std::vector<Adjustment> low{};
  std::vector<Adjustment> high{};

  bool is_adjusted() const { return !low.empty(); }
  Adjustment of_whole() const { return is_adjusted() ? low.back() : Adjustment{}; }
};

// The adjustment of each part as it grows from the bottom, or from the top.
inline std::vector<Adjustment> adjust_parts(const Ranking& slots, const Strata& strata, Side side) {
  std::vector<StratumMoments<double>> of_stratum(strata.size());
  for (std::size_t s = 0; s < strata.size(); ++s)
    of_stratum[s].start(strata[s].size, strata[s].n_pos);
  const std::vector<std::uint32_t> stratum_of_slot = strata_of_slots(strata);
  std::vector<RankSums<double>> of_slot(stratum_of_slot.size());
  std::vector<Adjustment> adjustments(slots.ends.size());
  NullMoments<double> moments;
  for (std::size_t step = 0; step < slots.ends.size(); ++step) {
    const std::size_t tie = side == Side::low ? step : slots.ends.size() - 1 - step;
    const std::uint32_t start = slots.start_of(tie);
    allow_interrupt_at(step);
    moments.start_tie(slots.ends[tie] - start);
    for (std::uint32_t rank = start; rank < slots.ends[tie]; ++rank) {
      const std::uint32_t slot = slots.order[rank];
      moments.take_in(1, of_slot[slot], of_stratum[stratum_of_slot[slot]]);
    }
    moments.adjust(adjustments[tie].centre, adjustments[tie].scale);
    if (side == Side::high) adjustments[tie].centre *= -1;
  }
  return adjustments;
}

inline Pattern make_pattern(Ranking slots, const Strata& strata, const Cohort& cohort) {
  Pattern pattern{std::move(slots)};
  if (cohort.is_exchangeable()) return pattern;
  pattern.low = adjust_parts(pattern, strata, Side::low);
  pattern.high = adjust_parts(pattern, strata, Side::high);
  return pattern;
}

// The optimum by adjusted strength. is_positive() takes what `ranking` lists, which has the ties of
// `pattern`. Strengths that only rounding could part count as equal.
template <class IsPositive>
Optimum find_optimum(const Ranking& ranking, const Pattern& pattern, IsPositive is_positive,
                     MinKept min_kept, const Part& whole, double at_least) {
  if (!pattern.is_adjusted()) return find_optimum(ranking, is_positive, min_kept, whole, at_least);
  Optimum optimum{whole, whole, pattern.of_whole(), pattern.of_whole()};
  const std::int64_t fewest = min_kept.of(ranking.size());
  double most = std::max(at_least, optimum.of_whole.strength(whole));
  const auto consider = [&](const Part& part, const Adjustment& adjustment) {
    const double signal = adjustment.signal(part);
    if (signal < most * (1 - 1e-12) * part.spread() || part.size() < fewest) return;
    const double strength = signal / part.spread();
    if (strength <= most * (1 + 1e-12) && !wins_tie(part, optimum.best)) return;
    most = strength;
    optimum.best = part;
    optimum.of_best = adjustment;
  };
  std::size_t tie = 0;
  for_each_cut(ranking, is_positive, whole, [&](const Part& low, const Part& high) {
    consider(high, pattern.high[tie + 1]);
    consider(low, pattern.low[tie++]);
  });
  return optimum;
}

template <class IsPositive>
Optimum find_optimum(const Ranking& ranking, const Pattern& pattern, IsPositive is_positive,
                     MinKept min_kept) {
  return find_optimum(ranking, pattern, is_positive, min_kept, whole_sample(ranking, is_positive),
                      0);
}

// The pattern of a ranking of the cohort's samples.
inline Pattern pattern_of(Ranking ranking, const Cohort& cohort) {
  if (cohort.is_exchangeable()) return {};
  const Strata strata = assign_slots(cohort, ranking.order);
  return make_pattern(std::move(ranking), strata, cohort);
}

// Under the true labels, and the cohort's design.
inline Optimum observed_optimum(const Ranking& ranking, const Cohort& cohort, MinKept min_kept) {
  if (cohort.is_exchangeable()) return find_optimum(ranking, observed_labels(cohort), min_kept);
  return find_optimum(ranking, pattern_of(ranking, cohort), observed_labels(cohort), min_kept);
}

}  // namespace rocrange
