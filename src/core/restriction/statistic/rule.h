// The classifier that a restriction gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../roc/cutoff.h"
#include "scan.h"

namespace rocrange {

inline double best_youden_index(const Curve& curve) {
  const Point& best = curve.points[choose_points(curve, {}).front()];
  return best.tp / curve.n_pos() - best.fp / curve.n_neg();
}

// The cut-off is Youden's on curve_of(lower), the curve of the kept samples; of several, the middle
// one. The direction is the sign of `lead`, their AUC's lead over one half. At exactly one half it
// is the one with the better cut-off.
template <class CurveOf>
Rule with_cutoff(Rule rule, double lead, CurveOf curve_of) {
  rule.lower = lead != 0
                   ? lead < 0
                   : best_youden_index(curve_of(true)) > best_youden_index(curve_of(false)) + 1e-12;
  const Curve curve = curve_of(rule.lower);
  if (curve.is_constant() || !curve.has_both_classes()) return rule;
  const std::vector<std::size_t> best = choose_points(curve, {});
  rule.rule_out = rule.cutoff =
      curve.threshold(best[(best.size() - 1) / 2]) * (rule.lower ? -1 : 1);
  return rule;
}

inline Rule learn_rule(const Part& part, const Ranking& ranking, const Column& values,
                       const Cohort& cohort) {
  if (part.pairs() == 0) return {};
  const auto size = static_cast<std::size_t>(part.size());
  const std::uint32_t* kept = &ranking.order[part.side == Side::high ? ranking.size() - size : 0];
  return with_cutoff({part.side, threshold_of(part, ranking, values, cohort)},
                     static_cast<double>(part.concordance), [&](bool lower) {
                       return weighted_curve(
                           Scores({values, lower}, cohort, size,
                                  [&](std::uint32_t k) { return kept[lower ? k : size - 1 - k]; }),
                           cohort);
                     });
}

}  // namespace rocrange
