// The bias of a partial area in strata or folds that have few controls.
//
// Among n controls a curve moves in steps of about 1 / (n + 1), which a partial area feels at its
// ends. In one study that is small beside the standard error, but more strata or folds do not
// average it out.
#pragma once

#include <algorithm>

#include <cstdint>
#include <vector>

#include "../design/design.h"
#include "area.h"

namespace rocrange {

// The step in a case's own stratum, as a mean over the cases. It is 1 if no stratum is large, since
// the curve then ignores the strata.
inline double mean_step(const Design& design) {
  const Cohort& cohort = design.cohort();
  if (cohort.n_strata() > 1 && cohort.largest_kind() != StratumKind::large) return 1;
  std::vector<double> n_controls(cohort.n_strata());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    if (!cohort[i].positive && design.weights()[i] > 0)
      n_controls[cohort[i].stratum] += cohort.copies(i);
  }
  double sum = 0;
  double n_pos = 0;
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    if (!cohort[i].positive) continue;
    sum += design.weights()[i] / (n_controls[cohort[i].stratum] + 1);
    n_pos += design.weights()[i];
  }
  return sum / n_pos;
}

// Up to the rate f it is slope * f (1 - f) / 2. A concave curve's slope lies between tpr / f and
// (1 - tpr) / (1 - f), and we take their mean, which is exact for a useless marker.
inline double bias_per_step(const Curve& curve, const AreaScope& scope, bool is_fold) {
  const Rectangle& rates = scope.rates;
  const auto up_to = [&](double tpr_limit) {
    const double fpr = std::clamp(fpr_at(curve, tpr_limit), rates.left, rates.right);
    const double tpr = tpr_at(curve, fpr);
    return fpr > 0 && fpr < 1 ? (tpr * (1 - fpr) + (1 - tpr) * fpr) / 4 : 0;
  };
  // In a fold, the biases at a cut in each rate have the same sign.
  const double sign = is_fold && rates.bottom > 0 && rates.right < 1 ? 1 : -1;
  return (up_to(rates.top) + sign * up_to(rates.bottom)) * scope.slope();
}

}  // namespace rocrange
