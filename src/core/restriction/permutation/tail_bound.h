// A proven upper bound on a p-value, for markers that no relabelling comes near.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "../statistic/tests.h"

namespace rocrange {

namespace detail {

// Given its class sizes, a part's concordance is sub-Gaussian with the variance that it has without
// ties. This is the chance of a strength at least as large, in either direction.
inline double sub_gaussian_tail(double strength) { return 2 * std::exp(-1.5 * strength); }

inline double log_choose(std::int64_t n, std::int64_t k) {
  double sum = 0;
  for (std::int64_t i = 0; i < std::min(k, n - k); ++i) {
    sum += std::log(static_cast<double>(n - i) / static_cast<double>(i + 1));
  }
  return sum;
}

// Samples that share a score.
struct ScoredTie {
  double score;
  double size;
};

// Chernoff's bound on the log of how many sets of `n_pos` samples have scores that add up to at
// least `total`. For any a >= 0 and any b, their number is at most
//   exp(-a total - b n_pos) times the product of (1 + exp(a score + b)) over all samples.
// So the search for the best a and b decides how tight the bound is, and never whether it holds.
inline double log_sets_reaching(const std::vector<ScoredTie>& ties, double n, double n_pos,
                                double total) {
  const auto log_bound = [&](double a, double b) {
    double sum = -a * total - b * n_pos;
    for (const ScoredTie& tie : ties) {
      const double x = a * tie.score + b;
      sum += tie.size * (std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))));
    }
    return sum;
  };
  double a = 0;
  double b = std::log(n_pos / (n - n_pos));
  double least = log_bound(a, b);
  // Newton's method, with steps halved until they help. Below 0 there is no such set at all.
  for (int step = 0; step < 50 && least > -1; ++step) {
    double slope_a = -total;
    double slope_b = -n_pos;
    double aa = 0;
    double ab = 0;
    double bb = 0;
    for (const ScoredTie& tie : ties) {
      const double share = 1 / (1 + std::exp(-(a * tie.score + b)));
      const double variance = tie.size * share * (1 - share);
      slope_a += tie.size * share * tie.score;
      slope_b += tie.size * share;
      aa += variance * tie.score * tie.score;
      ab += variance * tie.score;
      bb += variance;
    }
    const double determinant = aa * bb - ab * ab;
    const double before = least;
    for (int halvings = 0; halvings < 20 && least == before; ++halvings) {
      const double length = std::ldexp(1 / determinant, -halvings);
      const double next_a = a - length * (bb * slope_a - ab * slope_b);
      const double next_b = b - length * (aa * slope_b - ab * slope_a);
      if (!(next_a >= 0 && next_a < 1e4 && log_bound(next_a, next_b) < least)) continue;
      a = next_a;
      b = next_b;
      least = log_bound(a, b);
    }
    if (before - least < 1e-3) break;
  }
  return least < -1 ? -kInfinity : least;
}

// The same chance for the whole sample, from its ties as they are.
inline double tied_tail(const Ranking& ranking, const Part& whole, double strength) {
  const auto n = static_cast<double>(whole.size());
  // The concordance is the sum over the positives of twice the midrank, less n + 1.
  std::vector<ScoredTie> ties;
  std::uint32_t start = 0;
  for (const std::uint32_t end : ranking.ends) {
    ties.push_back({(start + end - n) / n, static_cast<double>(end - start)});
    start = end;
  }
  const double total = std::sqrt(strength * whole.variance()) / n * (1 - 1e-9);
  const double log_sets = log_choose(whole.size(), whole.n_pos);
  const auto one_side = [&] {
    return std::exp(log_sets_reaching(ties, n, static_cast<double>(whole.n_pos), total) - log_sets);
  };
  const double upper = one_side();
  for (ScoredTie& tie : ties) tie.score = -tie.score;
  // The margin is for rounding, where a single set reaches the total and the bound is exact.
  return (upper + one_side()) * (1 + 1e-6);
}

}  // namespace detail

// The sum of the chances of the statistic's two terms. It holds if every relabelling of the
// samples is equally likely, so not within strata or for whole subjects.
inline double p_value_bound(Test test, const Observed& marker, const Ranking& ranking) {
  const Formula formula = kTests[test].formula(marker);
  const double value = formula.of(marker.optimum).value();
  const double strength = value / formula.whole_factor;
  double of_whole = detail::sub_gaussian_tail(strength);
  // Heavy ties make that far too large. The better bound is slow, so it is only for strong markers.
  constexpr double kHeavyTies = 1.1;
  if (marker.tie_correction > kHeavyTies &&
      detail::sub_gaussian_tail(strength * marker.tie_correction) < 1e-3) {
    of_whole = std::min(of_whole, detail::tied_tail(ranking, marker.optimum.whole, strength));
  }
  // With two distinct values, each part is constant.
  const auto n_cuts = static_cast<double>(ranking.ends.size() - 1);
  const double of_parts = formula.searches() && n_cuts > 1
                              ? 2 * n_cuts * detail::sub_gaussian_tail(value + formula.price)
                              : 0;
  return std::clamp(of_whole + of_parts, std::numeric_limits<double>::min(), 1.0);
}

}  // namespace rocrange
