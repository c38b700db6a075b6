// Confidence intervals for proportions, their ratios, and resampled statistics.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "normal.h"
#include "student.h"

namespace rocrange {

// A value with its interval and standard error. What is not known is NaN.
struct Estimate {
  double value = kNaN;
  double low = kNaN;
  double high = kNaN;
  double std_error = kNaN;
};

// An estimate, divided by its standard error and tested against 0.
struct WaldTest {
  Estimate estimate;
  double statistic = kNaN;
  double p_value = kNaN;
};

// So many of some samples.
struct Proportion {
  double hits = 0;
  double n = 0;
};

constexpr double kSlack = 0.2;

// The `usual` width or p-value serves, unless a `safer` one is larger by more than the share
// `slack`. From twice that on it gives way in full. So ordinary studies keep the textbook's
// figures.
inline double if_much_larger(double usual, double safer, double slack = kSlack) {
  if (!(safer > (1 + slack) * usual)) return usual;
  return usual + (safer - usual) * std::min(1.0, (safer / usual - 1) / slack - 1);
}

// Likewise for each limit of an interval.
inline Estimate widened(Estimate usual, const Estimate& safer) {
  usual.low -=
      if_much_larger(usual.value - usual.low, usual.value - safer.low) - (usual.value - usual.low);
  usual.high += if_much_larger(usual.high - usual.value, safer.high - usual.value) -
                (usual.high - usual.value);
  return usual;
}

// Wilson's (1927) score interval.
inline Estimate wilson_interval(double hits, double n, double z) {
  if (n == 0) return {};
  const double centre = (hits + z * z / 2) / (n + z * z);
  const double reach = z * std::sqrt(hits * (n - hits) / n + z * z / 4) / (n + z * z);
  return {hits / n, hits == 0 ? 0 : centre - reach, hits == n ? 1 : centre + reach,
          std::sqrt(hits * (n - hits) / n) / n};
}

// Where f turns positive on the way from `from` to `last`, or `last` if it never does. Steps that
// double find a bracket, which the Illinois method (Dowell and Jarratt 1971) closes.
template <class F>
double first_root(F f, double from, double step, double last) {
  double f_from = f(from);
  double to = from;
  double f_to = f_from;
  for (; !(f_to > 0); step *= 2) {
    if (to == last || !(std::abs(step) > 0)) return to;
    from = std::exchange(to, std::abs(step) < std::abs(last - to) ? to + step : last);
    f_from = std::exchange(f_to, f(to));
  }
  constexpr int kMostSteps = 200;
  for (int i = 0; i < kMostSteps && f_to != 0 && std::abs(to - from) > 1e-13; ++i) {
    const double next = to - f_to * (to - from) / (f_to - f_from);
    const double f_next = f(next);
    if ((f_next > 0) == (f_to > 0)) {
      f_from /= 2;
    } else {
      from = to;
      f_from = f_to;
    }
    to = next;
    f_to = f_next;
  }
  return to;
}

// Koopman's (1984) score interval for (a / m) / (b / n), which stays sound when a or b is 0.
inline Estimate koopman_interval(double a, double m, double b, double n, double z) {
  if (m == 0 || n == 0 || a + b == 0) return {};
  const auto excess = [&](double log_ratio) {
    const double ratio = std::exp(log_ratio);
    const double linear = ratio * (m + b) + a + n;
    const double root = std::sqrt(std::max(0.0, linear * linear - 4 * ratio * (m + n) * (a + b)));
    const double bottom = std::min(1.0, 2 * (a + b) / (linear + root));
    const double top = std::min(1.0, ratio * bottom);
    const double gap = a / m - ratio * b / n;
    const double variance = top * (1 - top) / m + ratio * ratio * bottom * (1 - bottom) / n;
    return variance > 0 ? std::abs(gap) / std::sqrt(variance) - z : -z;
  };
  constexpr double kFar = 60;
  const double ratio = (a / m) / (b / n);
  const auto limit = [&](double outside) {
    const double step = std::copysign(z * std::sqrt(1 / (a + 1) + 1 / (b + 1)), outside);
    return std::exp(first_root(excess, std::clamp(std::log(ratio), -kFar, kFar), step, outside));
  };
  return {ratio, a == 0 ? 0 : limit(-kFar), b == 0 ? kInfinity : limit(kFar)};
}

// The mean and the variance, updated one value at a time (Welford 1962).
class Moments {
 public:
  void add(double value) {
    const double step = value - mean_;
    mean_ += step / ++count_;
    squares_ += step * (value - mean_);
  }

  double count() const { return count_; }
  double mean() const { return count_ > 0 ? mean_ : kNaN; }
  double variance() const { return count_ > 1 ? squares_ / (count_ - 1) : kNaN; }

 private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

// The percentile interval of the replicates that are not NaN. Its limits are replicates themselves,
// as infinite ones cannot be interpolated.
inline Estimate percentile_interval(double value, std::vector<double> replicates,
                                    double confidence) {
  const auto is_lost = [](double replicate) { return std::isnan(replicate); };
  replicates.erase(std::remove_if(replicates.begin(), replicates.end(), is_lost), replicates.end());
  if (replicates.empty()) return {value};
  Moments moments;
  for (const double replicate : replicates) moments.add(replicate);
  const double in_tail = (moments.count() + 1) * (1 - confidence) / 2;
  const auto outside = static_cast<std::ptrdiff_t>(std::max(1.0, in_tail * (1 + 1e-12))) - 1;
  const auto ranked = [&](std::vector<double>::iterator place) {
    std::nth_element(replicates.begin(), place, replicates.end());
    return *place;
  };
  return {value, ranked(replicates.begin() + outside), ranked(replicates.end() - 1 - outside),
          std::sqrt(moments.variance())};
}

}  // namespace rocrange
