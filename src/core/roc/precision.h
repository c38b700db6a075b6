// Average precision: the mean, over the cases, of the PPV at each one's own value.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../design/design.h"
#include "delong.h"

namespace rocrange {

// The variance is the delta method's. It counts the share of cases as estimated too.
inline Estimate average_precision(const Marker& marker, const Design& design, double confidence) {
  const Scores scores(marker, design.cohort());
  const Curve curve = scores.curve([&](std::uint32_t i) { return design.corrected()[i]; });
  if (!curve.has_both_classes()) return {};
  // By class, what a sample at each point changes in the precision there and further down.
  std::vector<std::array<double, 2>> pulls(curve.points.size() + 1);
  double mean = 0;
  for (std::size_t k = curve.points.size() - 1; k > 0; --k) {
    const Point& at = curve.points[k];
    const double step = (at.tp - curve.points[k - 1].tp) / curve.n_pos() / (at.tp + at.fp);
    mean += step * at.tp;
    pulls[k] = {pulls[k + 1][0] - step * at.tp / (at.tp + at.fp),
                pulls[k + 1][1] + step * at.fp / (at.tp + at.fp)};
  }
  Influence influence(design.size());
  std::size_t k = 1;
  for (const Scores::Entry& entry : scores.entries()) {
    if (design.corrected()[entry.sample] == 0) continue;
    if (curve.points[k].score != entry.score) ++k;
    const Point& at = curve.points[k];
    influence[entry.sample] = entry.positive
                                  ? pulls[k][1] + (at.tp / (at.tp + at.fp) - mean) / curve.n_pos()
                                  : pulls[k][0];
  }
  const Spread spread = design.spread(std::move(influence));
  return auc_estimate(mean, spread.variance, AucInterval::logit,
                      critical_value(confidence, spread.df));
}

}  // namespace rocrange
