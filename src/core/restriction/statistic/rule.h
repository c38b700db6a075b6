// The classifier that a restriction gives.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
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

// For a marker that is informative at both ends. The cut-offs lie where one class's distribution
// function leads the other's most, if each lead is significant by itself, in Smirnov's one-sided
// test at 5%. `n` are the classes' sizes.
inline Rule learn_both_ends(const Curve& curve, std::array<double, 2> n) {
  std::array<std::size_t, 2> at{};
  std::array<double, 2> leads{};
  for (std::size_t k = 0; k < curve.points.size(); ++k) {
    const double youden = curve.points[k].tp / curve.n_pos() - curve.points[k].fp / curve.n_neg();
    const std::size_t side = youden > 0 ? 1 : 0;
    if (std::abs(youden) > leads[side] + 1e-12) {
      leads[side] = std::abs(youden);
      at[side] = k;
    }
  }
  Rule rule{Side::all, -kInfinity};
  if (!(2 * std::pow(std::min(leads[0], leads[1]), 2) / (1 / n[0] + 1 / n[1]) > std::log(20)))
    return rule;
  rule.rule_out = rule.cutoff = curve.threshold(std::max(at[0], at[1]));
  rule.cutoff_high = curve.threshold(std::min(at[0], at[1]));
  rule.outside = at[1] < at[0];
  return rule;
}

}  // namespace rocrange
