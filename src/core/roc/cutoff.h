// Choosing a cut-off, and what it achieves.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../numerics/intervals.h"
#include "curve.h"

namespace rocrange {

// What makes one cut-off better than another.
struct Criterion {
  enum class Kind : std::uint8_t {
    youden,
    cost,
    sensitivity,
    specificity,
    threshold,
    rule_out,
    rule_in
  };

  Kind kind = Kind::youden;
  double value = 0;           // a missed case's cost in false alarms, a required rate, or a score
  double prevalence = kNaN;   // NaN for the sample's
  double specificity = kNaN;  // required to rule in, where `value` is the sensitivity to rule out
};

namespace detail {

// The points that maximise gain * tp - loss * fp.
inline std::vector<std::size_t> most_gainful(const Curve& curve, double gain, double loss) {
  const auto net = [&](const Point& point) { return gain * point.tp - loss * point.fp; };
  double best = 0;
  for (const Point& point : curve.points) best = std::max(best, net(point));
  // Whole numbers compare exactly; fractions differ by rounding when they are equal.
  const double reach = gain * curve.n_pos() + loss * curve.n_neg();
  const bool is_exact = gain == std::floor(gain) && loss == std::floor(loss) && reach < 0x1p53;
  const double slack = is_exact ? std::min(0.25, 1e-13 * reach) : 1e-13 * reach;
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < curve.points.size(); ++i) {
    if (net(curve.points[i]) >= best - slack) chosen.push_back(i);
  }
  return chosen;
}

// A required rate has one best point: one that does as well on the other rate and better on the
// required one beats the rest.
inline std::vector<std::size_t> points_by(const Curve& curve, const Criterion& criterion) {
  // A rate such as 0.07 of 100 is a hair above 7 in binary.
  const double rate = criterion.value * (1 - 1e-14);
  const auto n_with = [&](auto holds) -> std::size_t {
    return std::partition_point(curve.points.begin(), curve.points.end(), holds) -
           curve.points.begin();
  };
  switch (criterion.kind) {
    case Criterion::Kind::youden:
      return most_gainful(curve, curve.n_neg(), curve.n_pos());
    case Criterion::Kind::cost:
      if (std::isnan(criterion.prevalence)) return most_gainful(curve, criterion.value, 1);
      return most_gainful(curve, criterion.value * criterion.prevalence * curve.n_neg(),
                          (1 - criterion.prevalence) * curve.n_pos());
    case Criterion::Kind::sensitivity: {
      const std::size_t first = n_with([&](const Point& p) { return p.tp < rate * curve.n_pos(); });
      return {n_with([&](const Point& p) { return p.fp <= curve.points[first].fp; }) - 1};
    }
    case Criterion::Kind::specificity: {
      const std::size_t last =
          n_with([&](const Point& p) { return curve.n_neg() - p.fp >= rate * curve.n_neg(); }) - 1;
      return {n_with([&](const Point& p) { return p.tp < curve.points[last].tp; })};
    }
    default:
      return {curve.point_at(criterion.value)};
  }
}

// Where one cut-off can reach both rates there is no grey zone, and the best of those serves twice.
inline std::size_t edge_of_grey_zone(const Curve& curve, const Criterion& criterion) {
  const std::size_t out = points_by(curve, {Criterion::Kind::sensitivity, criterion.value})[0];
  const std::size_t in = points_by(curve, {Criterion::Kind::specificity, criterion.specificity})[0];
  if (out > in) return criterion.kind == Criterion::Kind::rule_out ? out : in;
  const auto net = [&](const Point& p) { return p.tp * curve.n_neg() - p.fp * curve.n_pos(); };
  const Point* first = curve.points.data();
  return std::max_element(first + out, first + in + 1,
                          [&](const Point& a, const Point& b) { return net(a) < net(b); }) -
         first;
}

}  // namespace detail

// Every point that is best by the criterion.
inline std::vector<std::size_t> choose_points(const Curve& curve, const Criterion& criterion) {
  if (criterion.kind < Criterion::Kind::rule_out) return detail::points_by(curve, criterion);
  return {detail::edge_of_grey_zone(curve, criterion)};
}

// The samples, or their weights, by true class and call.
struct Confusion {
  double tp = 0;
  double fp = 0;
  double tn = 0;
  double fn = 0;
};

// Scores at or above the threshold are called positive.
struct Cutoff {
  double threshold = kNaN;  // a score
  Confusion counts;
};

inline Cutoff cutoff_at(const Curve& curve, std::size_t point, const Criterion& criterion) {
  const Point& at = curve.points[point];
  return {criterion.kind == Criterion::Kind::threshold ? criterion.value : curve.threshold(point),
          {at.tp, at.fp, curve.n_neg() - at.fp, curve.n_pos() - at.tp}};
}

constexpr std::array<const char*, 7> kMeasureNames = {
    "sensitivity", "specificity", "accuracy", "ppv", "npv", "lr_pos", "lr_neg"};
using Measures = std::array<Estimate, kMeasureNames.size()>;

// With z = NaN, only the values are computed.
inline Measures measure(const Confusion& c, double prevalence, double z) {
  const double n_pos = c.tp + c.fn;
  const double n_neg = c.tn + c.fp;
  const auto rate = [&](double hits, double n) {
    return std::isnan(z) ? Estimate{hits / n} : wilson_interval(hits, n, z);
  };
  const auto ratio = [&](double of_pos, double of_neg) {
    return std::isnan(z) ? Estimate{(of_pos / n_pos) / (of_neg / n_neg)}
                         : koopman_interval(of_pos, n_pos, of_neg, n_neg, z);
  };
  const Estimate lr_pos = ratio(c.tp, c.fp);
  const Estimate lr_neg = ratio(c.fn, c.tn);
  Estimate ppv = rate(c.tp, c.tp + c.fp);
  Estimate npv = rate(c.tn, c.tn + c.fn);
  if (!std::isnan(prevalence)) {
    // By Bayes' rule each is a monotone function of a likelihood ratio, and so is its interval.
    const double odds = prevalence / (1 - prevalence);
    const auto healthy = [&](double lr) { return 1 / (1 + odds * lr); };
    const auto ill = [&](double lr) { return 1 / (1 + 1 / (odds * lr)); };
    ppv = {ill(lr_pos.value), ill(lr_pos.low), ill(lr_pos.high)};
    npv = {healthy(lr_neg.value), healthy(lr_neg.high), healthy(lr_neg.low)};
  }
  return {rate(c.tp, n_pos),
          rate(c.tn, n_neg),
          rate(c.tp + c.tn, n_pos + n_neg),
          ppv,
          npv,
          lr_pos,
          lr_neg};
}

inline Confusion one_call(bool is_positive, bool is_called_positive) {
  Confusion c;
  (is_called_positive ? (is_positive ? c.tp : c.fp) : (is_positive ? c.fn : c.tn)) = 1;
  return c;
}

// The first five of kMeasureNames.
using ConfusionRates = std::array<Proportion, 5>;

inline ConfusionRates rates_of(const Confusion& c) {
  return {{{c.tp, c.tp + c.fn},
           {c.tn, c.tn + c.fp},
           {c.tp + c.tn, c.tp + c.fp + c.tn + c.fn},
           {c.tp, c.tp + c.fp},
           {c.tn, c.tn + c.fn}}};
}

// For rates that each have their own effective number of samples. The likelihood ratios, and the
// predictive values at a given prevalence, follow from the first two.
inline Measures measure_rates(const ConfusionRates& rates, double prevalence, double z) {
  const Proportion& of_pos = rates[0];
  const Proportion& of_neg = rates[1];
  Measures measures = measure(
      {of_pos.hits, of_neg.n - of_neg.hits, of_neg.hits, of_pos.n - of_pos.hits}, prevalence, z);
  for (std::size_t m = 2; m < (std::isnan(prevalence) ? rates.size() : 3); ++m) {
    measures[m] = wilson_interval(rates[m].hits, rates[m].n, z);
  }
  return measures;
}

}  // namespace rocrange
