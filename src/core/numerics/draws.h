// Draws from continuous distributions. The standard library's differ between compilers.
#pragma once

#include <cmath>
#include <cstdint>

#include "random.h"

namespace rocrange {

// The continuous draws of one work item.
class Draws {
 public:
  Draws(std::uint64_t seed, std::uint64_t item) : bits_(seed, item) {}

  RandomStream& bits() { return bits_; }

  // Never 0 or 1.
  double uniform() {
    return (static_cast<double>(static_cast<std::int64_t>(bits_.next() >> 12U)) + 0.5) * 0x1p-52;
  }

  // Marsaglia's polar method, which gives two at a time.
  double normal() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    for (;;) {
      const double u = 2 * uniform() - 1;
      const double v = 2 * uniform() - 1;
      const double radius = u * u + v * v;
      if (radius >= 1) continue;
      const double factor = std::sqrt(-2 * std::log(radius) / radius);
      spare_ = v * factor;
      return u * factor;
    }
  }

  // The logarithm of a gamma variate (Marsaglia and Tsang 2000), since small shapes underflow.
  double log_gamma(double shape) {
    const double boost = shape < 1 ? std::log(uniform()) / shape : 0;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    for (;;) {
      const double z = normal();
      const double step = z / std::sqrt(9 * d);
      if (step <= -1) continue;
      const double log_cube = 3 * std::log1p(step);
      if (std::log(uniform()) < z * z / 2 + d * (log_cube - std::expm1(log_cube))) {
        return std::log(d) + log_cube + boost;
      }
    }
  }

  double beta(double a, double b) {
    const double first = log_gamma(a);
    return 1 / (1 + std::exp(log_gamma(b) - first));
  }

  // Halves n by the median order statistic, which is a beta variate (Devroye 1986).
  std::int64_t binomial(std::int64_t n, double p) {
    std::int64_t hits = 0;
    while (n > 24 && p > 0 && p < 1) {
      const std::int64_t rank = (n + 1) / 2;
      const double value = beta(static_cast<double>(rank), static_cast<double>(n + 1 - rank));
      if (value <= p) {
        hits += rank;
        n -= rank;
        p = (p - value) / (1 - value);
      } else {
        n = rank - 1;
        p /= value;
      }
    }
    if (p <= 0 || p >= 1) return hits + (p >= 1 ? n : 0);
    for (; n > 0; --n) hits += static_cast<std::int64_t>(uniform() < p);
    return hits;
  }

 private:
  RandomStream bits_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace rocrange
