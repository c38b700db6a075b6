// The centres of a channel's negative and positive populations.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "../numerics/normal.h"
#include "../numerics/sort.h"

namespace rocrange::cyto {

// NaN unless the channel shows both populations.
struct Landmarks {
  double low = kNaN;
  double high = kNaN;
};

namespace detail {

// A place with fewer events than some place on either side has.
struct Valley {
  double at = kNaN;
  double depth = 0;  // in standard errors of counting
};

// Counts the events in windows of one width. Only a valley above `lowest` counts.
inline Valley deepest_valley(const std::vector<double>& sorted, double from, double to,
                             double width, double lowest) {
  constexpr double kStepsInWindow = 8;
  constexpr double kShallowest = 0.75;  // of the lower peak
  const auto n_below = [&](double value) {
    return static_cast<double>(std::lower_bound(sorted.begin(), sorted.end(), value) -
                               sorted.begin());
  };
  const auto centre = [&](std::size_t step) {
    return from + static_cast<double>(step) * width / kStepsInWindow;
  };
  std::vector<double> counts(static_cast<std::size_t>((to - from) / width * kStepsInWindow) + 2);
  for (std::size_t i = 0; i < counts.size(); ++i)
    counts[i] = n_below(centre(i) + width / 2) - n_below(centre(i) - width / 2);
  std::vector<double> peak_after(counts);
  for (std::size_t i = counts.size() - 1; i-- > 0;)
    peak_after[i] = std::max(counts[i], peak_after[i + 1]);
  Valley deepest;
  double peak_before = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    peak_before = std::max(peak_before, counts[i]);
    const double peak = std::min(peak_before, peak_after[i]);
    if (centre(i) <= lowest || !(counts[i] < kShallowest * peak)) continue;
    const double depth = (peak - counts[i]) / std::sqrt(peak + counts[i]);
    if (depth > deepest.depth) deepest = {centre(i), depth};
  }
  return deepest;
}

// The typical step from an event's value to the next, which is large if the values are few.
inline double resolution(const std::vector<double>& sorted) {
  std::vector<double> gaps(sorted.size());
  for (std::size_t i = sorted.size() - 1; i-- > 0;)
    gaps[i] = sorted[i + 1] > sorted[i] ? sorted[i + 1] - sorted[i] : gaps[i + 1];
  const auto middle = gaps.begin() + static_cast<std::ptrdiff_t>(gaps.size() / 2);
  std::nth_element(gaps.begin(), middle, gaps.end());
  return *middle;
}

}  // namespace detail

// The medians either side of the most certain valley in the density.
//
// asinh digs a false valley at 0 into any population that is wider than the cofactor. So if the
// values `are_asinh`, the search uses a cofactor as wide as the negative values show it to be.
inline Landmarks find_landmarks(std::vector<double> values, bool are_asinh) {
  constexpr double kLeastDepth = 3.5;
  const std::size_t n = values.size();
  if (n < 20) return {};
  std::vector<double> searched;
  sort_values(values.data(), n, searched);
  searched = values;
  if (are_asinh) {
    const auto n_negative = std::lower_bound(values.begin(), values.end(), 0.0) - values.begin();
    const double spread = n_negative < 10 ? 1 : std::max(1.0, -std::sinh(values[n_negative / 10]));
    for (double& value : searched) value = std::asinh(std::sinh(value) / spread);
  }
  // Events past the detector's range pile up at its end, and are no population.
  searched.erase(std::lower_bound(searched.begin(), searched.end(), searched.back()),
                 searched.end());
  if (searched.size() < 20) return {};
  const std::size_t n_outliers = std::min<std::size_t>(5, n / 20) + n / 20000;
  const double from = searched[std::min(n_outliers, searched.size() - 1)];
  const double to = searched[searched.size() - 1 - std::min(n_outliers, searched.size() - 1)];
  const double narrowest = 4 * detail::resolution(searched);
  detail::Valley best;
  for (const double share : {0.04, 0.06, 0.09, 0.13, 0.2}) {
    const double width = share * (to - from);
    if (!(width > narrowest && std::isfinite(width))) continue;
    const detail::Valley valley =
        detail::deepest_valley(searched, from, to, width, are_asinh ? 0 : -kInfinity);
    if (valley.depth > best.depth) best = valley;
  }
  if (best.depth < kLeastDepth) return {};
  const auto split = static_cast<std::size_t>(
      std::lower_bound(searched.begin(), searched.end(), best.at) - searched.begin());
  // A negative population that is over twice as wide as the cofactor would reach far up the
  // rescaled axis, and past a gate halfway. So its upper shoulder is held where it would be at that
  // width.
  const double shoulder = are_asinh ? values[split * 84 / 100] - std::asinh(2.0) : -kInfinity;
  return {std::max(values[split / 2], shoulder), values[(split + n) / 2]};
}

}  // namespace rocrange::cyto
