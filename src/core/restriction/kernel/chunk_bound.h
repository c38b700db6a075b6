// A bound on the strength at any cut within a chunk, from the chunk's class sizes alone.
//
// Let a part have p positives and n negatives, and the chunk q and r. Its concordance rises most if
// the positives come first, by q n, and falls most if the negatives do, by r p. The pairs grow by
// just as much. A positive that is added on top never weakens a rising part, so the strongest one
// has all of the chunk's positives, with some of its negatives below them. In the number of those,
// its z is a linear term over a concave one, and so is largest with none or with all. A falling
// part is the same with the classes swapped.
//
// With a centre other than 0, a positive on top is sure to be harmless only if the part's size is
// held at its least, and the centre is within its pairs. So the pairs may grow by no more than
// their `room`, which is their lead over the centre, and where that is negative they shrink.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "lane_groups.h"

namespace rocrange {

constexpr std::size_t index_of(Side side) { return side == Side::low ? 0 : 1; }

// Taken off the pairs, it gives a part with one class a negative strength.
constexpr float kHair = 1e-10F;

// What the cuts of one chunk and side have in common.
struct CutRange {
  double lowest_centre = kInfinity;
  double highest_centre = -kInfinity;
  double largest_scale = 0;
  double largest_factor = 0;
  double greatest_strength = 0;  // with room for rounding

  // `factor` is the scale over size + 1.
  void add(const Adjustment& adjustment, double factor, double size) {
    // A concordance is at most the pairs, and the strength is then convex in their number.
    const auto at = [&, off = std::abs(adjustment.centre)](double pairs) {
      return off == 0 ? pairs : (pairs + off) * (pairs + off) / pairs;
    };
    add({adjustment.centre, adjustment.centre, adjustment.scale, factor,
         1.001 * factor * std::max(at(size - 1), at(size * size / 4))});
  }

  void add(const CutRange& other) {
    lowest_centre = std::min(lowest_centre, other.lowest_centre);
    highest_centre = std::max(highest_centre, other.highest_centre);
    largest_scale = std::max(largest_scale, other.largest_scale);
    largest_factor = std::max(largest_factor, other.largest_factor);
    greatest_strength = std::max(greatest_strength, other.greatest_strength);
  }
};

// A part that takes in a chunk, in every lane of a group.
template <class Counts>
struct Growth {
  Counts before;  // the concordance
  Counts pairs;   // before
  Counts more_pos;
  Counts more_neg;
  Counts rise;
  Counts fall;
  Counts mixed;  // the concordance before, plus `rise`, less `fall`

  template <class Count>
  ROCRANGE_INLINE void take(const Counts& n_pos, const Counts& concordance, Count size,
                            const Counts& next_pos, Count next_size) {
    const Counts n_neg = size - n_pos;
    before = concordance;
    pairs = n_pos * n_neg;
    more_pos = next_pos;
    more_neg = next_size - next_pos;
    rise = more_pos * n_neg;
    fall = more_neg * n_pos;
    mixed = before + rise - fall;
  }
};

// Strengths in 16-bit lanes are multiples of 1 / 1024, up to 32.
constexpr float kShortsPerStrength = 1024;

// The numbers that the bound needs of a chunk, each rounded towards a looser bound.
template <class Count>
class ChunkBound {
 public:
  ChunkBound() = default;

  ChunkBound(const CutRange& range, double size_before, double length) {
    const double farthest = std::ceil(std::max(-range.lowest_centre, range.highest_centre));
    const double per_sample = farthest == 0 ? 1 / range.largest_scale : 0;
    const double variance =
        farthest == 0 ? (size_before + 1) * per_sample : 1 / range.largest_factor;
    double unit = 1 - 1e-6;
    if constexpr (std::is_integral_v<Count>) {
      constexpr double kMost = INT16_MAX;
      const double widest_gap = (size_before + length) * (size_before + length) / 4 +
                                length * length + kMostOwnPairs + farthest;
      greatest_ = static_cast<Count>(std::min(kMost, range.greatest_strength * kShortsPerStrength));
      // With its factors left at 0, the bound passes every lane that has both classes.
      if (widest_gap > kMost) return;
      // Each multiply_high() divides by 65536. The variance's unit makes both sides of the
      // comparison come out times gap_factor^2 / 65536. The factors are as large as fits, to keep
      // digits.
      pairs_factor_ = static_cast<Count>(kMost / widest_gap);
      unit *= 65536 / kShortsPerStrength / pairs_factor_;
      const double largest_unit = kMost / (variance + length * per_sample);
      gap_factor_ =
          static_cast<Count>(std::clamp<double>(std::sqrt(largest_unit / unit), 1, pairs_factor_));
      unit = std::min(largest_unit, unit * gap_factor_ * gap_factor_);
    } else {
      greatest_ = static_cast<Count>(range.greatest_strength);
    }
    variance_ = static_cast<Count>(variance * unit);
    variance_per_sample_ = static_cast<Count>(per_sample * unit);
    first_variance_ = static_cast<Count>((variance + per_sample) * unit);
    lowest_centre_ = static_cast<Count>(std::floor(range.lowest_centre));
    highest_centre_ = static_cast<Count>(std::ceil(range.highest_centre));
    // Without a centre any room is right. This much is plenty, and cannot overflow.
    constexpr double kPlenty = INT16_MAX - kMostInShorts * kMostInShorts / 4.0;
    centre_margin_ = static_cast<Count>(farthest == 0 ? kPlenty : -farthest);
  }

  // Whether, in any lane, a cut could reach `limit`.
  template <class Counts>
  ROCRANGE_INLINE bool may_reach(const Growth<Counts>& growth, const Counts& limit) const {
    const Counts own_pairs = growth.more_pos * growth.more_neg;
    Counts up = growth.fall;
    Counts down = growth.rise;
    raise_to(up, own_pairs);
    raise_to(down, own_pairs);
    up += growth.mixed - lowest_centre_;
    down += highest_centre_ - growth.mixed;
    const Counts room = growth.pairs + centre_margin_;
    Counts rise = growth.rise;
    Counts fall = growth.fall;
    lower_to(rise, room);
    lower_to(fall, room);
    Counts lead_up;
    Counts lead_down;
    find_lead(up, growth.pairs + rise, growth.more_pos * variance_per_sample_ + variance_, limit,
              lead_up);
    find_lead(down, growth.pairs + fall, growth.more_neg * variance_per_sample_ + variance_, limit,
              lead_down);
    // A gap of 0 is no strength, even without pairs.
    lower_to(lead_up, up - 1);
    lower_to(lead_down, down - 1);
    raise_to(lead_up, lead_down);
    lower_to(lead_up, greatest_ - limit);
    return !all_negative(lead_up);
  }

  // The same by the wider of the two gaps over the smaller of their variances, which is quicker,
  // and close enough in a large part.
  template <bool kCentred, class Counts>
  ROCRANGE_INLINE bool may_reach_roughly(const Growth<Counts>& growth, const Counts& limit) const {
    Counts gap = growth.before + growth.rise;
    Counts down = growth.fall - growth.before;
    Counts room = growth.rise;
    lower_to(room, growth.fall);
    if constexpr (kCentred) {
      gap -= lowest_centre_;
      down += highest_centre_;
      lower_to(room, growth.pairs + centre_margin_);
    }
    raise_to(gap, down);
    Counts lead;
    find_lead(gap + kMostOwnPairs, growth.pairs + room, first_variance_, limit, lead);
    return !all_negative(lead);
  }

 private:
  static constexpr auto kMostOwnPairs =
      static_cast<Count>(kChunkSize<Count> * kChunkSize<Count> >> 2U);

  // The lead is negative only if gap^2 / (pairs variance) is below the limit.
  template <class Counts, class Factor>
  ROCRANGE_INLINE void find_lead(const Counts& gap, const Counts& pairs, const Factor& variance,
                                 const Counts& limit, Counts& lead) const {
    if constexpr (std::is_integral_v<Count>) {
      Counts needed = limit;
      multiply_high(needed, variance);
      multiply_high(needed, pairs * pairs_factor_);
      Counts square = gap * gap_factor_;
      multiply_high(square, square);
      lead = square - needed;
    } else {
      lead = gap * gap - limit * variance * pairs;
    }
  }

  Count greatest_ = 0;  // strength
  Count lowest_centre_ = 0;
  Count highest_centre_ = 0;
  Count centre_margin_ = 0;
  // Size + 1 over the scale: before the chunk, its growth, and at the first sample.
  Count variance_ = 0;
  Count variance_per_sample_ = 0;
  Count first_variance_ = 0;
  Count pairs_factor_ = 0;
  Count gap_factor_ = 0;
};

}  // namespace rocrange
