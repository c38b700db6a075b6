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
  double cutoff = kNaN;  // NaN if the marker tells nothing, so that no sample is classifiable

  bool keeps(double value) const {
    return side == Side::all || (side == Side::low ? value < threshold : value >= threshold);
  }

  Call call(double value) const {
    if (std::isnan(value)) return Call::missing;
    if (!keeps(value) || std::isnan(cutoff)) return Call::unclassifiable;
    return (lower ? value <= cutoff : value >= cutoff) ? Call::positive : Call::negative;
  }
};

// The cut-off is Youden's among the kept samples; of several, the middle one.
inline Rule learn_rule(const Part& part, const Ranking& ranking, const Column& values,
                       const Cohort& cohort) {
  if (part.pairs() == 0) return {};
  Rule rule{part.side, threshold_of(part, ranking, values, cohort), part.concordance < 0};
  if (part.concordance == 0) return rule;
  const Marker marker{values, rule.lower};
  const auto size = static_cast<std::size_t>(part.size());
  const std::uint32_t* kept = &ranking.order[part.side == Side::high ? ranking.size() - size : 0];
  const Curve curve = Scores(marker, cohort, kept, size).curve([](std::uint32_t) { return 1.0; });
  const std::vector<std::size_t> best = choose_points(curve, {});
  rule.cutoff = marker.to_score(curve.threshold(best[(best.size() - 1) / 2]));
  return rule;
}

}  // namespace rocrange
