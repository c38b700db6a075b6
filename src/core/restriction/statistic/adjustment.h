// The restricted statistic where labels are exchanged only within sets, or for whole subjects.
//
// A part's concordance C then has another mean E and variance V over the relabellings than it has
// where labels are exchanged freely, which is 0 and V0. So its z is the published one, with
// (C - E) sqrt(V0 / V) in place of C. E is the `centre` and V0 / V the `scale`; neither depends on
// the labels. Without them a two-sided test would miss effects that run against the strata's, a
// marker of the strata would drown all others in max-T, and the price of a restriction would mean
// nothing.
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
inline std::vector<Adjustment> adjust_parts(const Ranking& slots, const ExchangeSets& sets,
                                            Side side) {
  std::vector<SetMoments<double>> of_set(sets.size());
  for (std::size_t s = 0; s < sets.size(); ++s) of_set[s].start(sets[s].size, sets[s].n_pos);
  const std::vector<std::uint32_t> set_of_slot = sets_of_slots(sets);
  std::vector<RankSums<double>> of_slot(set_of_slot.size());
  std::vector<Adjustment> adjustments(slots.ends.size());
  NullMoments<double> moments;
  for (std::size_t step = 0; step < slots.ends.size(); ++step) {
    const std::size_t tie = side == Side::low ? step : slots.ends.size() - 1 - step;
    const std::uint32_t start = slots.start_of(tie);
    allow_interrupt_at(step);
    moments.start_tie(slots.ends[tie] - start);
    for (std::uint32_t rank = start; rank < slots.ends[tie]; ++rank) {
      const std::uint32_t slot = slots.order[rank];
      moments.take_in(1, of_slot[slot], of_set[set_of_slot[slot]]);
    }
    moments.adjust(adjustments[tie].centre, adjustments[tie].scale);
    if (side == Side::high) adjustments[tie].centre *= -1;
  }
  return adjustments;
}

inline Pattern make_pattern(Ranking slots, const ExchangeSets& sets, const Cohort& cohort) {
  Pattern pattern{std::move(slots)};
  if (cohort.is_exchangeable()) return pattern;
  pattern.low = adjust_parts(pattern, sets, Side::low);
  pattern.high = adjust_parts(pattern, sets, Side::high);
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
    if (signal < most * (1 - 1e-12) * part.variance() || part.size() < fewest) return;
    const double strength = signal / part.variance();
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
  const ExchangeSets sets = assign_slots(cohort, ranking.order);
  return make_pattern(std::move(ranking), sets, cohort);
}

// Under the true labels, and the cohort's design.
inline Optimum observed_optimum(const Ranking& ranking, const Cohort& cohort, MinKept min_kept) {
  if (cohort.is_exchangeable()) return find_optimum(ranking, observed_labels(cohort), min_kept);
  return find_optimum(ranking, pattern_of(ranking, cohort), observed_labels(cohort), min_kept);
}

}  // namespace rocrange
