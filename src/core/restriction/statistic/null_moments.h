// The mean and the variance of a growing part's concordance, when labels are shuffled among the
// slots of each set.
//
// The concordance is a linear rank statistic: the sum, over the positive slots, of their scores a.
// A slot's score adds up `rank - size` over its samples in the part, with `rank` twice the midrank
// less 1. A set of n slots, of which the share p is positive, adds p sum(a) to the mean, and
// p (1 - p) / (n - 1) (n sum(a^2) - sum(a)^2) to the variance. As `size` changes with every sample,
// those sums are kept as polynomials in it.
//
// A `Number` is a double, or a vector of them for as many sets of samples.
#pragma once

#include "../../numerics/simd.h"

namespace rocrange {

// Centres are multiples of this, so that a kernel can subtract them without rounding.
constexpr double kCentreStep = 1.0 / 16;

// Of the samples that a part has from one slot, or from one set.
template <class Number>
struct RankSums {
  Number ranks{};
  Number count{};
};

template <class Number>
struct SetMoments {
  ROCRANGE_INLINE void start(const Number& n_slots, const Number& n_pos) {
    share = n_slots > 0 ? n_pos / n_slots : Number{};
    of_set = n_slots > 1 ? share * (share - 1) / (n_slots - 1) : Number{};
    of_slot = -n_slots * of_set;
    sums = {};
  }

  Number share;  // of positives
  // The factors on sum(a)^2 and on sum(a^2).
  Number of_set;
  Number of_slot;
  RankSums<Number> sums;
};

template <class Number>
class NullMoments {
 public:
  // The next `n_tied` samples that are taken in have one value.
  ROCRANGE_INLINE void start_tie(const Number& n_tied) {
    const Number next = size_ + n_tied;
    rank_ = size_ + next;
    untied_ += size_ * next * n_tied;
    size_ = next;
  }

  // `count` is 1, or 0 for a set that lacks the sample.
  ROCRANGE_INLINE void take_in(const Number& count, RankSums<Number>& slot,
                               SetMoments<Number>& set) {
    const RankSums<Number> sample{count * rank_, count};
    mean_.ranks += set.share * sample.ranks;
    mean_.count += set.share * count;
    add_square(slot, sample, set.of_slot);
    add_square(set.sums, sample, set.of_set);
  }

  // The part's Adjustment, which is 0 and 0 if no relabelling changes its concordance. With free
  // exchange, the variance is the mean number of pairs times untied / (size (size - 1)).
  ROCRANGE_INLINE void adjust(Number& centre, Number& scale) const {
    const Number variance = ranks_ - 2 * size_ * both_ + size_ * size_ * count_;
    const Number pairs = mean_.count * (size_ - mean_.count) - count_;
    const Number rounding = 1e-12 * size_ * size_ * (mean_.count + count_);
    const Number ratio = pairs * untied_ / (size_ * (size_ - 1) * variance);
    Number least = variance - rounding;
    lower_to(least, pairs);
    scale = least > 0 ? ratio : Number{};
    // The nudge sends a half the same way on every processor. Adding kWhole drops the fraction.
    constexpr double kWhole = 0x1.8p52;
    const Number steps = (mean_.ranks - size_ * mean_.count) / kCentreStep;
    const Number nudged = steps > 0 ? steps + 1e-6 : steps - 1e-6;
    centre = least > 0 ? (nudged + kWhole - kWhole) * kCentreStep : Number{};
  }

 private:
  ROCRANGE_INLINE void add_square(RankSums<Number>& sums, const RankSums<Number>& sample,
                                  const Number& weight) {
    const Number ranks = sums.ranks + sample.ranks;
    const Number count = sums.count + sample.count;
    ranks_ += weight * sample.ranks * (sums.ranks + ranks);
    both_ += weight * (sums.ranks * sample.count + sample.ranks * count);
    count_ += weight * sample.count * (sums.count + count);
    sums.ranks = ranks;
    sums.count = count;
  }

  Number size_{};
  Number rank_{};
  Number untied_{};
  RankSums<Number> mean_;
  // Weighted sums of the squares and products of RankSums.
  Number ranks_{};
  Number both_{};
  Number count_{};
};

}  // namespace rocrange
