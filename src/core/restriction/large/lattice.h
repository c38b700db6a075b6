// The rank test of a marker that has one value, such as zero, in most samples.
//
// Its statistic moves in large steps, one for each case outside that tie. Where such cases are few,
// no smooth tail fits. So their number is summed over exactly, and only what varies between the
// steps is approximated. Low counts have a second such tie above the first, and so on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../roc/rank_test.h"

namespace rocrange {

// The size of the tie that is `step` from one end. `ends` are those of the marker's ties.
inline double tie_from_end(const std::vector<std::uint32_t>& ends, bool from_top,
                           std::size_t step) {
  const std::size_t tie = from_top ? ends.size() - 1 - step : step;
  return ends[tie] - (tie == 0 ? 0 : ends[tie - 1]);
}

class Lattice {
 public:
  // `ends` are those of the marker's ties.
  void take(const std::vector<std::uint32_t>& ends) {
    levels_.clear();
    const std::size_t n_ties = ends.size();
    if (n_ties < 2) return;
    const bool from_top = tie_from_end(ends, true, 0) > tie_from_end(ends, false, 0);
    const auto size_of = [&](std::size_t step) { return tie_from_end(ends, from_top, step); };
    double left = ends.back();
    for (std::size_t k = 0; k + 1 < n_ties && k < 3 && 2 * size_of(k) >= left; ++k) {
      Level& level = levels_.emplace_back(Level{size_of(k), {}});
      for (std::size_t step = k + 1; step < n_ties; ++step) level.rest.add(size_of(step));
      left -= level.tie;
    }
  }

  bool has_floor() const { return !levels_.empty(); }

  // Whether the steps matter, for a class of this size.
  bool is_coarse(double n_cases, std::size_t depth = 0) const {
    if (depth >= levels_.size()) return false;
    const double n = levels_[depth].tie + levels_[depth].rest.n();
    return std::min(n_cases, n - n_cases) * levels_[depth].rest.n() / n < 25;
  }

  // The chance that the class's centred rank sum is at least this far from 0.
  double p_value(double n_cases, double distance) const {
    return std::min(1.0, tail(0, n_cases, distance, 1) + tail(0, n_cases, distance, -1));
  }

 private:
  struct Level {
    double tie = 0;  // its size
    RankMoments rest;
  };

  // The chance that `sign` times the centred rank sum of some of a level's samples reaches `least`.
  double tail(std::size_t depth, double n_cases, double least, double sign) const {
    const double tie = levels_[depth].tie;
    const double m = levels_[depth].rest.n();
    const double n = tie + m;
    if (2 * n_cases > n) return tail(depth, n - n_cases, least, -sign);
    const double expected = n_cases * m / n;
    double chance = std::exp(std::lgamma(tie + 1) - std::lgamma(tie - n_cases + 1) -
                             std::lgamma(n + 1) + std::lgamma(n - n_cases + 1));
    double sum = 0;
    for (int j = 0; j <= std::min(m, n_cases) && chance > 1e-6 * sum * (j > expected); ++j) {
      const double within = least - sign * n / 2 * (j - expected);
      // Rank sums are multiples of a half, and so a quarter spares rounding.
      const double reach = j * (m - j) / 2;
      if (within - 0.25 < -reach) {
        sum += chance;
      } else if (within - 0.25 < reach) {
        sum += chance * tail_of_rest(depth, j, within, sign);
      }
      chance *= (m - j) * (n_cases - j) / ((j + 1) * (tie - n_cases + j + 1));
    }
    return sum;
  }

  double tail_of_rest(std::size_t depth, double n_cases, double least, double sign) const {
    if (is_coarse(n_cases, depth + 1)) return tail(depth + 1, n_cases, least, sign);
    const RankMoments& rest = levels_[depth].rest;
    if (!(rest.squares() > 0)) return least < 0.25 ? 1 : 0;
    RankTest test;
    test.add_group(rest.n() - n_cases, n_cases, 1, rest);
    return test.p_at_least(least, sign);
  }

  std::vector<Level> levels_;
};

}  // namespace rocrange
