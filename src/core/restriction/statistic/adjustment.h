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
#include "scan.h"

namespace rocrange {

// Centres are multiples of this, so that a kernel can subtract them without rounding.
constexpr double kCentreStep = 1.0 / 16;

// A ranking of slots, with the adjustments of the parts that end (LOW) or start (HIGH) at each tie.
// They are empty where labels are exchanged freely.
struct Pattern : Ranking {
  std::vector<Adjustment> low{};
  std::vector<Adjustment> high{};

  bool is_adjusted() const { return !low.empty(); }
  Adjustment of_whole() const { return is_adjusted() ? low.back() : Adjustment{}; }
};

// The moments of a growing part's concordance, when each stratum's slots share its labels at
// random. The concordance is the sum over the positives of `rank - size`, with `rank` twice the
// midrank less 1.
class NullMoments {
 public:
  explicit NullMoments(const Strata& strata) {
    for (const Stratum& stratum : strata) {
      const double n = stratum.size;
      const double share = n > 0 ? stratum.n_pos / n : 0;
      const double spread = n > 1 ? share * (1 - share) / (n - 1) : 0;
      strata_.push_back({share, spread, n * spread});
      stratum_of_slot_.insert(stratum_of_slot_.end(), stratum.size, strata_.size() - 1);
    }
  }

  // The adjustment of each part as it grows from the bottom, or from the top.
  std::vector<Adjustment> grow(const Ranking& slots, Side side) const {
    std::vector<Adjustment> adjustments(slots.ends.size());
    std::vector<Sums> of_slot(stratum_of_slot_.size());
    std::vector<Sums> of_stratum(strata_.size());
    Sums mean;
    Squares variance;
    double size = 0;
    double untied = 0;
    for (std::size_t step = 0; step < slots.ends.size(); ++step) {
      const std::size_t tie = side == Side::low ? step : slots.ends.size() - 1 - step;
      const std::uint32_t start = tie == 0 ? 0 : slots.ends[tie - 1];
      const double next = size + slots.ends[tie] - start;
      const double rank = size + next;
      for (std::uint32_t i = start; i < slots.ends[tie]; ++i) {
        const std::uint32_t slot = slots.order[i];
        const Weights& weights = strata_[stratum_of_slot_[slot]];
        mean = {mean.ranks + weights.share * rank, mean.count + weights.share};
        variance.add(of_slot[slot], rank, weights.of_slot);
        variance.add(of_stratum[stratum_of_slot_[slot]], rank, -weights.of_stratum);
      }
      untied += size * next * (next - size);
      size = next;
      adjustments[tie] = adjust(mean, variance, size, untied);
      if (side == Side::high) adjustments[tie].centre *= -1;
    }
    return adjustments;
  }

 private:
  struct Weights {
    double share;
    double of_stratum;
    double of_slot;
  };

  struct Sums {
    double ranks = 0;
    double count = 0;
  };

  // Weighted sums of the squares and products of several Sums.
  struct Squares {
    double ranks = 0;
    double both = 0;
    double count = 0;

    void add(Sums& sums, double rank, double weight) {
      ranks += weight * rank * (2 * sums.ranks + rank);
      both += weight * (sums.ranks + rank * sums.count + rank);
      count += weight * (2 * sums.count + 1);
      sums = {sums.ranks + rank, sums.count + 1};
    }
  };

  // With free exchange, the variance is the mean number of pairs times untied / (size (size - 1)).
  static Adjustment adjust(const Sums& mean, const Squares& squares, double size, double untied) {
    const double variance = squares.ranks - 2 * size * squares.both + size * size * squares.count;
    const double pairs = mean.count * (size - mean.count) - squares.count;
    const double rounding = 1e-12 * size * size * (mean.count + squares.count);
    if (!(variance > rounding && pairs > 0)) return {0, 0};
    return {std::round((mean.ranks - size * mean.count) / kCentreStep) * kCentreStep,
            pairs * untied / (size * (size - 1) * variance)};
  }

  std::vector<Weights> strata_;
  std::vector<std::uint32_t> stratum_of_slot_;
};

inline Pattern make_pattern(Ranking slots, const Strata& strata, const Cohort& cohort) {
  Pattern pattern{std::move(slots)};
  if (cohort.is_exchangeable()) return pattern;
  const NullMoments moments(strata);
  pattern.low = moments.grow(pattern, Side::low);
  pattern.high = moments.grow(pattern, Side::high);
  return pattern;
}

// The optimum by adjusted strength. is_positive() takes what `ranking` lists, which has the ties of
// `pattern`. Strengths that only rounding could part count as equal.
template <class IsPositive>
Optimum find_optimum(const Ranking& ranking, const Pattern& pattern, IsPositive is_positive,
                     MinKept min_kept) {
  if (!pattern.is_adjusted()) return find_optimum(ranking, is_positive, min_kept);
  const Part whole = whole_sample(ranking, is_positive);
  Optimum optimum{whole, whole, pattern.of_whole(), pattern.of_whole()};
  const std::int64_t fewest = min_kept.of(ranking.size());
  double most = optimum.of_whole.strength(whole);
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
