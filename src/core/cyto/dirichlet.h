// Maximum likelihood for the Dirichlet and the Dirichlet-multinomial (after Minka 2000).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace rocrange::cyto {

// Both climb to where their asymptotic series is exact in doubles.
inline double digamma(double x) {
  double sum = 0;
  while (x < 15) sum -= 1 / x++;
  const double s = 1 / (x * x);
  return sum + std::log(x) - 0.5 / x -
         s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s / 132))));
}

inline double trigamma(double x) {
  double sum = 0;
  while (x < 15) {
    sum += 1 / (x * x);
    ++x;
  }
  const double s = 1 / (x * x);
  return sum + (1 + 0.5 / x + s * (1.0 / 6 - s * (1.0 / 30 - s * (1.0 / 42 - s / 30)))) / x;
}

// For each category, its count in each sample.
using Counts = std::vector<std::vector<double>>;

// The precision of samples that vary no more than counting explains, and of all-or-none ones.
constexpr double kMostPrecision = 1e6;
constexpr double kLeastPrecision = 1e-2;

inline double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

inline std::vector<double> sample_totals(const Counts& counts) {
  std::vector<double> totals(counts.front().size());
  for (const auto& category : counts) {
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += category[i];
  }
  return totals;
}

// The derivative of the log of the rising factorials, in log alpha.
inline double pull(const std::vector<double>& counts, double alpha) {
  const double base = alpha > 0 ? digamma(alpha) : 0;
  double sum = 0;
  for (const double count : counts) sum += count > 0 ? digamma(count + alpha) - base : 0;
  return alpha * sum;
}

// Takes turns between the means' fixed point and a Newton step in the log precision; the joint
// fixed point crawls when the precision is large. A category never seen gets alpha 0.
inline std::vector<double> fit_dirichlet_multinomial(const Counts& counts) {
  const std::vector<double> totals = sample_totals(counts);
  const double total = sum_of(totals);
  std::vector<double> mean;
  for (const auto& category : counts) mean.push_back(total > 0 ? sum_of(category) / total : 0);
  const auto slope = [&](double precision) {
    double sum = -pull(totals, precision);
    for (std::size_t k = 0; k < mean.size(); ++k) sum += pull(counts[k], precision * mean[k]);
    return sum;
  };

  const bool tells_spread = *std::max_element(totals.begin(), totals.end()) > 1 &&
                            *std::max_element(mean.begin(), mean.end()) < 1;
  double precision = tells_spread ? 10 : kMostPrecision;
  double change = tells_spread ? 1 : 0;
  for (int round = 0; round < 2000 && change > 1e-10; ++round) {
    std::vector<double> next = mean;
    for (std::size_t k = 0; k < mean.size(); ++k) next[k] = pull(counts[k], precision * mean[k]);
    const double sum = sum_of(next);
    change = 0;
    for (std::size_t k = 0; k < mean.size(); ++k) {
      if (mean[k] > 0) change = std::max(change, std::abs(next[k] / sum / mean[k] - 1));
      mean[k] = next[k] / sum;
    }
    const double here = slope(precision);
    const double curvature = (slope(precision * std::exp(0.01)) - here) / 0.01;
    const double step =
        curvature < 0 ? std::clamp(-here / curvature, -1.0, 1.0) : std::copysign(1.0, here);
    const double before = precision;
    precision = std::clamp(precision * std::exp(step), kLeastPrecision, kMostPrecision);
    // Rounding in the slope grows with the precision.
    change = std::max(change, std::abs(precision / before - 1) / std::max(1.0, precision / 10));
  }
  for (double& alpha : mean) alpha *= precision;
  return mean;
}

// The fit of Glehr et al., to shares: `pseudo_share` is added throughout a sample that has a zero.
inline std::vector<double> fit_dirichlet(const Counts& counts, double pseudo_share) {
  const std::vector<double> totals = sample_totals(counts);
  const auto n = static_cast<double>(totals.size());
  std::vector<double> mean_log(counts.size());
  std::vector<double> alpha(counts.size());
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const bool has_zero =
        std::any_of(counts.begin(), counts.end(), [i](const auto& c) { return c[i] == 0; });
    const double added = has_zero ? pseudo_share : 0;
    for (std::size_t k = 0; k < counts.size(); ++k) {
      const double share =
          (counts[k][i] / totals[i] + added) / (1 + added * static_cast<double>(counts.size()));
      mean_log[k] += std::log(share) / n;
      alpha[k] += 10 * share / n;
    }
  }

  std::vector<double> gradient(alpha.size());
  double change = 1;
  for (int round = 0; round < 1000 && change > 1e-11 && sum_of(alpha) < kMostPrecision; ++round) {
    const double precision = sum_of(alpha);
    double top = 0;
    double bottom = 1 / trigamma(precision);
    for (std::size_t k = 0; k < alpha.size(); ++k) {
      gradient[k] = digamma(precision) - digamma(alpha[k]) + mean_log[k];
      top -= gradient[k] / trigamma(alpha[k]);
      bottom -= 1 / trigamma(alpha[k]);
    }
    std::vector<double> step(alpha.size());
    double length = 1;
    for (std::size_t k = 0; k < alpha.size(); ++k) {
      step[k] = (gradient[k] - top / bottom) / trigamma(alpha[k]);
      while (alpha[k] + length * step[k] <= 0 && length > 0) length /= 2;
    }
    change = 0;
    for (std::size_t k = 0; k < alpha.size(); ++k) {
      change = std::max(change, std::abs(step[k]) / alpha[k]);
      alpha[k] += length * step[k];
    }
  }
  const double excess = std::max(1.0, sum_of(alpha) / kMostPrecision);
  for (double& value : alpha) value /= excess;
  return alpha;
}

}  // namespace rocrange::cyto
