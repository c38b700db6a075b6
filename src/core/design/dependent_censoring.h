// Whether a marker goes with being censored before the horizon. The weights assume that it does
// not: a value at which nobody is followed that long has cases, but can have no controls.
#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "../data/ranks.h"
#include "../numerics/normal.h"
#include "censoring.h"

namespace rocrange {

// The two-sided p-value of the log-rank score test of censoring on the marker's ranks, within
// strata and with a sandwich variance. `residuals` are the cohort's, from Censoring.
inline double dependent_censoring_p(const Column& marker, const Cohort& cohort,
                                    const std::vector<double>& residuals) {
  const Ranking ranking = rank_marker(marker, cohort);
  std::vector<double> ranks(cohort.size());
  std::vector<double> sums(cohort.n_strata());
  std::vector<double> sizes(cohort.n_strata());
  std::uint32_t first = 0;
  for (const std::uint32_t end : ranking.ends) {
    for (std::uint32_t rank = first; rank < end; ++rank) {
      const std::uint32_t i = ranking.order[rank];
      ranks[i] = static_cast<double>(first + end);
      sums[cohort[i].stratum] += ranks[i];
      ++sizes[cohort[i].stratum];
    }
    first = end;
  }
  std::vector<double> scores(cohort.n_clusters());
  for (const std::uint32_t i : ranking.order) {
    const std::uint32_t stratum = cohort[i].stratum;
    scores[cohort.cluster(i)] += residuals[i] * (ranks[i] - sums[stratum] / sizes[stratum]);
  }
  const double score = std::accumulate(scores.begin(), scores.end(), 0.0);
  const double variance = std::inner_product(scores.begin(), scores.end(), scores.begin(), 0.0);
  return variance > 0 ? 2 * normal_cdf(-std::abs(score) / std::sqrt(variance)) : 1;
}

}  // namespace rocrange
