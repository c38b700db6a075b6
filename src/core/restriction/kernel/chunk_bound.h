// A bound on the strength at any cut within a chunk, from the chunk's class sizes alone.
//
// Let a part have p positives and n negatives, and the chunk q and r. Its concordance rises most if
// the positives come first, by a = q n, and falls most if the negatives do, by b = r p. The pairs
// rise by just as much. A positive that is added on top never weakens a rising part, as long as the
// centre is within the part's pairs. So the strongest rising part has all of the chunk's positives,
// with some of its negatives below them. In the number of those its strength is convex, so it has
// none or all. A falling part is the same with the classes swapped. The bound takes the largest of
// these four concordances over the fewest of their pairs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "lane_groups.h"

namespace rocrange {

// What the cuts of one chunk and side have in common.
struct CutRange {
  double lowest_centre = kInfinity;
  double highest_centre = -kInfinity;
  double largest_factor = 0;  // of scale / (size + 1)
  double greatest_strength = 0;

  void add(const Adjustment& adjustment, double size) {
    lowest_centre = std::min(lowest_centre, adjustment.centre);
    highest_centre = std::max(highest_centre, adjustment.centre);
    const double factor = adjustment.scale / (size + 1);
    largest_factor = std::max(largest_factor, factor);
    // A concordance is at most the pairs, and this is convex in their number.
    const double off = std::abs(adjustment.centre);
    const auto at = [&](double pairs) { return pairs + off * (2 + (off > 0 ? off / pairs : 0)); };
    greatest_strength =
        std::max(greatest_strength, factor * std::max(at(size - 1), at(size * size / 4)));
  }

  double farthest_centre() const { return std::max(-lowest_centre, highest_centre); }
};

// Strengths in 16-bit lanes are multiples of 1 / 1024, up to 32.
constexpr float kShortsPerStrength = 1024;

// The numbers that the bound needs of a chunk, each rounded towards a looser bound. By default it
// rules out nothing.
template <class Count>
struct ChunkBound {
  ChunkBound() = default;

  ChunkBound(const CutRange& range, std::uint32_t size_before, std::uint32_t length) {
    const std::uint32_t own_pairs = length * length / 4;
    const double farthest = std::ceil(range.farthest_centre());
    const double size = size_before + length;
    const double widest_gap = size * size / 4 + farthest + own_pairs;
    double spread = (1 - 1e-6) / range.largest_factor;
    if constexpr (std::is_integral_v<Count>) {
      constexpr double kMost = INT16_MAX;
      if (widest_gap > kMost) return;
      // As large as fits, so that the products keep their digits. Two of those drop 16 bits on the
      // side of the pairs, and one on that of the gap.
      pairs_factor = static_cast<Count>(kMost / widest_gap);
      spread *= 65536 / kShortsPerStrength / pairs_factor;
      gap_factor =
          static_cast<Count>(std::clamp<double>(std::sqrt(kMost / spread), 1, pairs_factor));
      spread = std::min(kMost, spread * gap_factor * gap_factor);
    }
    limit_factor = static_cast<Count>(spread);
    most_own_pairs = static_cast<Count>(own_pairs);
    lowest_centre = static_cast<Count>(std::floor(range.lowest_centre));
    highest_centre = static_cast<Count>(std::ceil(range.highest_centre));
    farthest_centre = static_cast<Count>(farthest);
  }

  // Whether, in any lane, a cut could reach `limit`. `mixed` is the part's concordance plus `rise`
  // less `fall`, which are a and b above.
  template <class Counts>
  ROCRANGE_INLINE bool may_reach(const Counts& pairs, const Counts& rise, const Counts& fall,
                                 const Counts& mixed, const Counts& limit) const {
    const Counts own_pairs = Counts{} + most_own_pairs;
    Counts up = own_pairs;
    Counts down = own_pairs;
    raise_to(up, fall);
    raise_to(down, rise);
    up += mixed - lowest_centre;
    down += highest_centre - mixed;
    raise_to(up, down);
    // Where the centre is beyond the pairs, this leaves no more of them than the part has now.
    Counts fewest = pairs - farthest_centre;
    lower_to(fewest, rise);
    lower_to(fewest, fall);
    fewest += pairs;
    if constexpr (std::is_integral_v<Count>) {
      Counts needed = limit;
      multiply_high(needed, limit_factor);
      multiply_high(needed, fewest * pairs_factor);
      up *= gap_factor;
      multiply_high(up, up);
      return any_at_least(up, needed);
    } else {
      return any_at_least(up * up, limit * limit_factor * fewest);
    }
  }

  Count most_own_pairs = 0;
  Count lowest_centre = 0;
  Count highest_centre = 0;
  Count farthest_centre = 0;
  Count limit_factor = 0;
  Count pairs_factor = 0;
  Count gap_factor = 0;
};

}  // namespace rocrange
