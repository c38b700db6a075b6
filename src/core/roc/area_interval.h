// An area's interval and its test against chance, from its variance.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "../design/variance.h"
#include "../numerics/intervals.h"
#include "area.h"

namespace rocrange {

enum class AucInterval : std::uint8_t { logit, wald };

// A variance of 0 gives no interval. The AUC of matched pairs is the proportion of them that is in
// order, so Wilson's interval serves for their share of the weight.
inline Estimate area_interval(double area, const Variance& variance, AucInterval kind,
                              double confidence, const AreaScope& scope = {}) {
  const double width = scope.most() - scope.least();
  const double p = (area - scope.least()) / width;
  const double error = std::sqrt(variance.value) / width;
  const double reach = error * critical_value(confidence, variance.df);
  const double factor = std::exp(reach / (p * (1 - p)));
  Estimate found{p, p / (p + (1 - p) * factor), p / (p + (1 - p) / factor)};
  if (kind == AucInterval::wald) found = {p, std::max(0.0, p - reach), std::min(1.0, p + reach)};
  if (!(error > 0)) found = {p};
  if (kind == AucInterval::logit && scope.rates.is_whole() && variance.in_pairs > 0 && error >= 0) {
    // Ties and weights change the number of pairs that the variance is worth.
    const double n =
        error > 0 ? p * (1 - p) / (error * error) * (1 + 1 / variance.df) : variance.n_pairs;
    const Estimate wilson = wilson_interval(p * n, n, critical_value(confidence));
    const auto mix = [&](double own, double of_pairs) {
      return error > 0 ? own + variance.in_pairs * (of_pairs - own) : of_pairs;
    };
    found = {p, mix(found.low, wilson.low), mix(found.high, wilson.high)};
  }
  return {area, scope.least() + width * found.low, scope.least() + width * found.high,
          width * error};
}

// Wald's test of the AUC's logit against 0.
inline double logit_p_value(double auc, const Variance& variance) {
  const double statistic = std::log(auc / (1 - auc)) * auc * (1 - auc) / std::sqrt(variance.value);
  return variance.value > 0 ? 2 * student_tail(std::abs(statistic), variance.df) : kNaN;
}

}  // namespace rocrange
