// The classifier that a restriction gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../roc/cutoff.h"
#include "scan.h"

namespace rocrange {

enum class Call : std::uint8_t { negative, positive, unclassifiable, missing };

// A range of the marker, and a cut-off that classifies the samples within it.
struct Rule {
  Side side = Side::all;
  double threshold = kNaN;
  bool lower = false;    // within the range, lower values point to the positive class
  double cutoff = kNaN;  // NaN if the marker is constant, so that no sample is classifiable

  bool keeps(double value) const {
    return side == Side::all || (side == Side::low ? value < threshold : value >= threshold);
  }

  Call call(double value) const {
    if (std::isnan(value)) return Call::missing;
    if (!keeps(value) || std::isnan(cutoff)) return Call::unclassifiable;
    return (lower ? value <= cutoff : value >= cutoff) ? Call::positive : Call::negative;
  }
};

inline double best_youden_index(const Curve& curve) {
  const Point& best = curve.points[choose_points(curve, {}).front()];
  return best.tp / curve.n_pos() - best.fp / curve.n_neg();
}

// The cut-off is Youden's among the kept samples; of several, the middle one. The direction is the
// one that their AUC shows, or at exactly one half, the one with the better cut-off.
inline Rule learn_rule(const Part& part, const Ranking& ranking, const Column& values,
                       const Cohort& cohort) {
  if (part.pairs() == 0) return {};
  const auto size = static_cast<std::size_t>(part.size());
  const std::uint32_t* kept = &ranking.order[part.side == Side::high ? ranking.size() - size : 0];
  const auto curve_of = [&](bool lower) {
    return weighted_curve(Scores({values, lower}, cohort, kept, size), cohort);
  };
  const bool lower = part.concordance != 0 ? part.concordance < 0
                                           : best_youden_index(curve_of(true)) >
                                                 best_youden_index(curve_of(false)) + 1e-12;
  Rule rule{part.side, threshold_of(part, ranking, values, cohort), lower};
  const Curve curve = curve_of(lower);
  if (curve.is_constant()) return rule;
  const std::vector<std::size_t> best = choose_points(curve, {});
  rule.cutoff = Marker{values, lower}.to_score(curve.threshold(best[(best.size() - 1) / 2]));
  return rule;
}

}  // namespace rocrange
