// The samples that a restriction keeps, and their statistics (Glehr et al. 2024).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "../../numerics/exact.h"
#include "../../roc/rule.h"

namespace rocrange {

// The samples on one side of a threshold, as the counts that every statistic is made of.
struct Part {
  Side side = Side::all;
  std::int64_t n_pos = 0;
  std::int64_t n_neg = 0;
  std::int64_t concordance = 0;  // pairs with the positive higher, less those with it lower

  // A tie above all its samples.
  void take_in(std::int64_t positives, std::int64_t negatives) {
    concordance += positives * n_neg - negatives * n_pos;
    n_pos += positives;
    n_neg += negatives;
  }

  std::int64_t size() const { return n_pos + n_neg; }
  std::int64_t pairs() const { return n_pos * n_neg; }

  double auc() const {
    if (pairs() == 0) return std::numeric_limits<double>::quiet_NaN();
    return static_cast<double>(pairs() + concordance) / static_cast<double>(2 * pairs());
  }

  // As published, the variance has no tie correction.
  double z() const {
    if (pairs() == 0) return std::numeric_limits<double>::quiet_NaN();
    return static_cast<double>(concordance) * std::sqrt(3 / variance());
  }

  // The strength is z^2 / 3, a ratio of integers that orders parts as |z| does. It is 0 for a part
  // that lacks a class.
  double strength() const { return signal() / variance(); }

  double signal() const {
    return static_cast<double>(concordance) * static_cast<double>(concordance);
  }

  // Three times that of the concordance, without a correction for ties.
  double variance() const {
    return static_cast<double>(std::max<std::int64_t>(pairs(), 1)) *
           static_cast<double>(size() + 1);
  }

  // The same part when lower values point to the positive class.
  Part reversed() const { return {side, n_pos, n_neg, -concordance}; }
};

// Moves a part's concordance and scales its strength, for a design; see adjustment.h.
struct Adjustment {
  double centre = 0;
  double scale = 1;

  double gap(const Part& part) const { return static_cast<double>(part.concordance) - centre; }
  double signal(const Part& part) const {
    return part.pairs() > 0 ? scale * gap(part) * gap(part) : 0;
  }
  double strength(const Part& part) const { return signal(part) / part.variance(); }

  double z(const Part& part) const {
    if (part.pairs() == 0) return std::numeric_limits<double>::quiet_NaN();
    return gap(part) * std::sqrt(3 * scale / part.variance());
  }
};

namespace detail {

inline Factors cross_factors(const Part& top, const Part& bottom) {
  const auto magnitude = static_cast<std::uint64_t>(std::abs(top.concordance));
  return {magnitude, magnitude,
          static_cast<std::uint64_t>(std::max<std::int64_t>(bottom.pairs(), 1)),
          static_cast<std::uint64_t>(bottom.size() + 1)};
}

// Kept out of line, so that the quick test before it is inlined into every scan.
[[gnu::noinline]] inline int compare_exactly(const Part& a, const Part& b) {
  if (a.pairs() == b.pairs() && a.size() == b.size()) {
    const std::int64_t lead = std::abs(a.concordance) - std::abs(b.concordance);
    return static_cast<int>(lead > 0) - static_cast<int>(lead < 0);
  }
  return compare_products(cross_factors(a, b), cross_factors(b, a));
}

}  // namespace detail

// The sign of a's strength less b's, exactly: rounding would split equal statistics, and a
// permutation test that loses its ties gives p-values that are too small.
inline int compare_strength(const Part& a, const Part& b) {
  constexpr double kBeyondRounding = 1 + 1e-12;
  const double left = a.signal() * b.variance();
  const double right = b.signal() * a.variance();
  if (left * kBeyondRounding < right) return -1;
  if (right * kBeyondRounding < left) return 1;
  return detail::compare_exactly(a, b);
}

// Of equally strong parts, the one that keeps more samples wins, and then HIGH.
inline bool wins_tie(const Part& a, const Part& b) {
  return a.size() != b.size() ? a.size() > b.size() : a.side < b.side;
}

inline bool is_better(const Part& a, const Part& b) {
  const int order = compare_strength(a, b);
  return order != 0 ? order > 0 : wins_tie(a, b);
}

}  // namespace rocrange
