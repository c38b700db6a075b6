// The centres of a channel's negative and positive populations.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "../normal.h"
#include "../sort.h"

namespace rocrange::cyto {

// Where a channel's negative and positive populations lie.
struct Landmarks {
  double low = kNaN;
  double high = kNaN;
  double separation = 0;  // their distance in interquartile ranges: about 1.6 for one normal
};

// The medians either side of the split that leaves least variance (Otsu 1979). Extremes are drawn
// in first, so that no outlier can pass for a population.
inline Landmarks find_landmarks(std::vector<double> values) {
  const std::size_t n = values.size();
  if (n < 20) return {};
  std::vector<double> scratch;
  sort_values(values.data(), n, scratch);
  const double lowest = values[n / 100 + 1];
  const double highest = values[n - 2 - n / 100];
  double total = 0;
  for (double& value : values) total += value = std::clamp(value, lowest, highest);

  std::size_t split = 0;
  double best = 0;
  double sum = 0;
  for (std::size_t k = 1; k < n; ++k) {
    sum += values[k - 1] - total / static_cast<double>(n);
    const double between = sum * sum / (static_cast<double>(k) * static_cast<double>(n - k));
    if (between > best && values[k] > values[k - 1]) {
      best = between;
      split = k;
    }
  }
  if (split == 0) return {};
  const auto below = [&](std::size_t quarter) { return values[split * quarter / 4]; };
  const auto above = [&](std::size_t quarter) { return values[split + (n - split) * quarter / 4]; };
  return {below(2), above(2),
          2 * (above(2) - below(2)) / (below(3) - below(1) + above(3) - above(1))};
}

}  // namespace rocrange::cyto
