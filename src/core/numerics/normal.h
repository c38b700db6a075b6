// The standard normal distribution.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace rocrange {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLogRootTwoPi = 0.91893853320467274;

inline double normal_density(double z) { return std::exp(-z * z / 2 - kLogRootTwoPi); }

inline double normal_cdf(double z) { return std::erfc(-z * std::sqrt(0.5)) / 2; }

// To within 0.003, for 0 < p < 1 (Abramowitz and Stegun, 26.2.22).
inline double rough_normal_quantile(double p) {
  const double t = std::sqrt(-2 * std::log(std::min(p, 1 - p)));
  const double z = (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)) - t;
  return p <= 0.5 ? z : -z;
}

// Halley's iteration from a rough start in the lower tail, where the cdf keeps its precision.
inline double normal_quantile(double p) {
  if (p <= 0 || p >= 1) return p <= 0 ? -kInfinity : kInfinity;
  const double tail = std::min(p, 1 - p);
  double z = rough_normal_quantile(tail);
  for (int step = 0; step < 3; ++step) {
    const double newton = (normal_cdf(z) - tail) / normal_density(z);
    z -= newton / (1 + z * newton / 2);
  }
  return p < 0.5 ? z : -z;
}

// The z of a two-sided interval.
inline double critical_value(double confidence) { return -normal_quantile((1 - confidence) / 2); }

}  // namespace rocrange
