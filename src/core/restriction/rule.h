// The classifier that a restriction gives, and how it does on other samples.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../roc/cutoff.h"
#include "../roc/delong.h"
#include "scan.h"

namespace rocrange {

enum class Call : std::uint8_t { negative, positive, unclassifiable, missing };

struct Rule {
  Side side = Side::all;
  double threshold = kNaN;
  bool lower = false;    // within the range, lower values point to the positive class
  double cutoff = kNaN;  // NaN if the marker tells nothing, so that no sample is classifiable

  Call call(double value) const {
    if (std::isnan(value)) return Call::missing;
    const bool is_kept = side == Side::low ? value < threshold : value >= threshold;
    if (!is_kept || std::isnan(cutoff)) return Call::unclassifiable;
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

struct Assessment {
  Confusion counts;
  double pos_unclassified = 0;
  double neg_unclassified = 0;
  double auc = kNaN;  // of the classifiable samples, in the rule's direction
  double variance = kNaN;
};

inline Assessment assess(const Rule& rule, const Column& values, const Cohort& cohort) {
  Assessment result;
  WeightedCohort kept;
  for (const Sample& sample : cohort) {
    const Call call = rule.call(values[sample.row]);
    if (call == Call::unclassifiable) {
      ++(sample.positive ? result.pos_unclassified : result.neg_unclassified);
    } else if (call != Call::missing) {
      Confusion& c = result.counts;
      ++(call == Call::positive ? (sample.positive ? c.tp : c.fp)
                                : (sample.positive ? c.fn : c.tn));
      kept.cohort.push_back(sample);
    }
  }
  const Scores scores({values, rule.lower}, kept.cohort);
  const Curve curve = kept.curve(scores);
  result.auc = area_under(curve);
  result.variance = placement_spread(centred_placements(scores, curve, kept), kept).variance;
  return result;
}

}  // namespace rocrange
