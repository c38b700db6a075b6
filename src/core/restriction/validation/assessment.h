// How a rule does on samples that had no part in making it.
#pragma once

#include <cstdint>

#include "../../roc/delong.h"
#include "../statistic/rule.h"

namespace rocrange {

// A rule's calls on one set of samples.
struct Assessment {
  Confusion counts;
  double pos_unclassified = 0;
  double neg_unclassified = 0;
  double auc = kNaN;  // of the classifiable samples, in the rule's direction
  double variance = kNaN;
};

inline Assessment assess(const Rule& rule, const Column& values, const Cohort& cohort) {
  Assessment result;
  for (const Sample& sample : cohort) {
    const Call call = rule.call(values[sample.row]);
    if (call == Call::unclassifiable) {
      ++(sample.positive ? result.pos_unclassified : result.neg_unclassified);
    } else if (call != Call::missing) {
      Confusion& c = result.counts;
      ++(call == Call::positive ? (sample.positive ? c.tp : c.fp)
                                : (sample.positive ? c.fn : c.tn));
    }
  }
  const Cohort kept = cohort.subset([&](std::uint32_t sample) {
    const Call call = rule.call(values[cohort[sample].row]);
    return call == Call::positive || call == Call::negative;
  });
  const Scores scores({values, rule.lower}, kept);
  const Curve curve = weighted_curve(scores, kept);
  result.auc = area_under(curve);
  result.variance = placement_spread(centred_placements(scores, curve, kept), kept).variance;
  return result;
}

}  // namespace rocrange
