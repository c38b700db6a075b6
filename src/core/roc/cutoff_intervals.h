// What a cut-off achieves, with intervals that allow for how it was chosen.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "estimator.h"

namespace rocrange {

// A rate is read where the curve has a required value of the other rate, but `n` samples place that
// point only within a binomial error. rate_at(required) reads the curve, and falls as that rises.
// Beyond the last sample it runs on to the corner, as it does in the population. The distances
// along the curve join those of the rate's `own` interval (Newcombe 1998).
template <class RateAt>
Estimate along_curve(const Estimate& own, double required, double n, double z, RateAt rate_at) {
  const double reach = z * std::sqrt(required * (1 - required) / n);
  const auto beyond = [&](double excess) { return std::clamp(excess * n, 0.0, 1.0); };
  const double low = rate_at(std::min(1.0, required + reach)) * (1 - beyond(required + reach - 1));
  const double high =
      1 - (1 - rate_at(std::max(0.0, required - reach))) * (1 - beyond(reach - required));
  return {
      own.value,
      std::max(0.0, own.value - std::hypot(own.value - own.low, std::max(0.0, own.value - low))),
      std::min(1.0, own.value + std::hypot(own.high - own.value, std::max(0.0, high - own.value))),
      own.std_error};
}

inline Estimate sensitivity_at(const Curve& curve, const Estimate& own, double specificity,
                               double n_neg, double z) {
  return along_curve(own, specificity, n_neg, z,
                     [&](double rate) { return tpr_at(curve, 1 - rate); });
}

namespace detail {

// The best cut-off lies where chance helped most. So the limits on the poor side are those that
// hold for all cut-offs at once: Massart's (1990), or Bonferroni's if there are few to choose from.
inline Measures at_best_cutoff(const Curve& curve, const ConfusionRates& rates, double prevalence,
                               double confidence) {
  const double tail = (1 - confidence) / 2;
  const double n_cutoffs = std::max(1.0, static_cast<double>(curve.points.size()) - 2);
  const double z = std::min(std::sqrt(-2 * std::log(tail)), -normal_quantile(tail / n_cutoffs));
  Measures measures = measure_rates(rates, prevalence, critical_value(confidence));
  const Measures for_all = measure_rates(rates, prevalence, z);
  for (std::size_t m = 0; m + 1 < measures.size(); ++m) measures[m].low = for_all[m].low;
  measures.back().high = for_all.back().high;
  return measures;
}

// The rate numbered `other` is read at a required value of the first. The measures that depend on
// both take it as from as few samples as give its interval.
inline Measures at_required_rate(const Curve& curve, ConfusionRates rates, std::size_t other,
                                 double required, double prevalence, double z) {
  const Estimate own = wilson_interval(rates[other].hits, rates[other].n, z);
  const Estimate found = other == 0 ? sensitivity_at(curve, own, required, rates[1].n, z)
                                    : along_curve(own, required, rates[0].n, z, [&](double rate) {
                                        return 1 - fpr_at(curve, rate);
                                      });
  const double share = std::pow((own.high - own.low) / (found.high - found.low), 2);
  for (std::size_t m = 0; m < rates.size(); ++m) {
    if (m != 1 - other && share < 1) rates[m] = {rates[m].hits * share, rates[m].n * share};
  }
  Measures measures = measure_rates(rates, prevalence, z);
  measures[other] = found;
  return measures;
}

}  // namespace detail

// The intervals cover what this cut-off achieves in the population. At a required rate they also
// cover what the cut-off does that truly has that rate. A threshold that is a quantile of the
// controls is a required specificity. `curve` is the estimator's.
inline Measures measure_cutoff(const Estimator& estimator, const Curve& curve, const Cutoff& cutoff,
                               const Criterion& criterion, double confidence) {
  using Kind = Criterion::Kind;
  const ConfusionRates rates = estimator.rates(cutoff, confidence);
  const double z = critical_value(confidence);
  const auto at = [&](std::size_t other, double required) {
    return detail::at_required_rate(curve, rates, other, required, criterion.prevalence, z);
  };
  switch (criterion.kind) {
    case Kind::youden:
    case Kind::cost:
      return detail::at_best_cutoff(curve, rates, criterion.prevalence, confidence);
    case Kind::sensitivity:
    case Kind::rule_out:
      return at(1, criterion.value);
    case Kind::specificity:
      return at(0, criterion.value);
    case Kind::rule_in:
      return at(0, criterion.specificity);
    default:
      return estimator.has_quantiles() ? at(0, rates[1].hits / rates[1].n)
                                       : measure_rates(rates, criterion.prevalence, z);
  }
}

}  // namespace rocrange
