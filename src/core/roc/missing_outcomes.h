// Whether having an outcome goes with a marker. If so, the samples that have one mislead.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "summary.h"

namespace rocrange {

// The positives of `study` are the samples without an outcome. Studies verify one end of a marker
// or both, so this is Bonferroni's p-value for its ranks and for their distance from the middle.
inline double missing_outcomes_p(const Study& study, const Column& marker) {
  const Cohort& cohort = study.whole().cohort();
  const Ranking ranking = rank_marker(marker, cohort);
  std::vector<double> distances(cohort.n_rows(), kNaN);
  for (std::uint32_t tie = 0; tie < ranking.n_ties(); ++tie) {
    const double distance =
        std::abs(0.0 + ranking.start_of(tie) + ranking.ends[tie] - ranking.size());
    for (std::uint32_t rank = ranking.start_of(tie); rank < ranking.ends[tie]; ++rank)
      distances[cohort[ranking.order[rank]].row] = distance;
  }
  const auto p_of = [&](const Column& values) {
    return study.summarise({values}, {}, AucInterval::wald, 0.95).p_value;
  };
  return 2 * std::fmin(p_of(marker), p_of(Column(distances.data())));
}

}  // namespace rocrange
