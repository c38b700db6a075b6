// Student's t distribution. With infinite degrees of freedom it is the standard normal.
#pragma once

#include <cmath>

#include "normal.h"

namespace rocrange {

namespace detail {

// Beyond this the two distributions differ by less than the continued fraction can resolve.
constexpr double kAsNormal = 1e8;

// log(Gamma(a + 1/2) / Gamma(a)), by its series, since the two logarithms would cancel.
inline double log_half_step_ratio(double a) {
  double shift = 0;
  while (a < 100) {
    shift += std::log(a / (a + 0.5));
    a += 1;
  }
  return shift + std::log(a) / 2 - 1 / (8 * a) + 1 / (192 * a * a * a) - 1 / (640 * std::pow(a, 5));
}

// The continued fraction of the incomplete beta function (Abramowitz and Stegun, 26.5.8).
inline double beta_fraction(double x, double a, double b) {
  constexpr int kMostTerms = 100000;
  double numerator_ratio = 1;
  double denominator_ratio = 0;
  double value = 1;
  for (int term = 1; term < kMostTerms; ++term) {
    const int pair = term / 2;
    const double factor = (term % 2 == 1 ? -(a + pair) * (a + b + pair) : pair * (b - pair)) * x /
                          ((a + term - 1) * (a + term));
    denominator_ratio = 1 / (1 + factor * denominator_ratio);
    numerator_ratio = 1 + factor / numerator_ratio;
    const double change = numerator_ratio * denominator_ratio;
    value *= change;
    if (term % 2 == 1 && std::abs(change - 1) < 1e-15) break;
  }
  return 1 / value;
}

}  // namespace detail

inline double student_density(double t, double df) {
  return std::exp(detail::log_half_step_ratio(df / 2) - std::log(df / 2) / 2 - kLogRootTwoPi -
                  (df + 1) / 2 * std::log1p(t * t / df));
}

// The probability of a value above t.
inline double student_tail(double t, double df) {
  if (std::isnan(t) || std::isnan(df)) return kNaN;
  if (df > detail::kAsNormal || std::isinf(t)) return normal_cdf(-t);
  if (t < 0) return 1 - student_tail(-t, df);
  const double front = t * student_density(t, df);
  // The fraction converges quickly only on its own side of the beta distribution's mean.
  if (t * t * (df + 2) > 3 * df) {
    return front / df * detail::beta_fraction(df / (df + t * t), df / 2, 0.5);
  }
  return 0.5 - front * detail::beta_fraction(t * t / (df + t * t), 0.5, df / 2);
}

// The t that leaves `tail` above it. The tail is convex, so Newton's steps from the normal's
// quantile rise to it steadily.
inline double student_critical_value(double tail, double df) {
  if (tail > 0.5) return -student_critical_value(1 - tail, df);
  double t = -normal_quantile(tail);
  if (df > detail::kAsNormal) return t;
  for (int step = 0; step < 200; ++step) {
    const double change = (student_tail(t, df) - tail) / student_density(t, df);
    t += change;
    if (!(change > 1e-13 * t)) break;
  }
  return t;
}

// The t of a two-sided interval.
inline double critical_value(double confidence, double df) {
  return student_critical_value((1 - confidence) / 2, df);
}

// The factor on a variance that gives a normal interval the width of Student's.
inline double t_widening(double confidence, double df) {
  return std::pow(critical_value(confidence, df) / critical_value(confidence), 2);
}

}  // namespace rocrange
