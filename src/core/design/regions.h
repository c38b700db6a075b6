// Weights and variances for a sample that holds fixed numbers from regions of a marker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../resampling/units.h"

namespace rocrange {

// The weight of a sample in each region, if the `listed` samples are to stand for the population.
// Their mean weight is 1.
inline std::vector<double> region_weights(const Cohort& cohort,
                                          const std::vector<std::uint32_t>& listed) {
  std::vector<double> weights(cohort.n_regions());
  for (const std::uint32_t i : listed) weights[cohort.region(i)] += 1;
  double total = 0;
  for (std::size_t k = 0; k < weights.size(); ++k)
    total += weights[k] > 0 ? cohort.region_count(k) : 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    if (weights[k] > 0)
      weights[k] = cohort.region_count(k) / total * static_cast<double>(listed.size()) / weights[k];
  }
  return weights;
}

// The variance of a sum of `terms`, one for each sample: from sampling within the regions, and from
// estimating their shares.
inline double variance_by_region(const Cohort& cohort, const std::vector<double>& terms) {
  std::vector<double> sums(cohort.n_regions());
  std::vector<double> sizes(sums.size());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    sums[cohort.region(i)] += terms[i];
    sizes[cohort.region(i)] += 1;
  }
  double variance = 0;
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    const double n = sizes[cohort.region(i)];
    const double gap = terms[i] - sums[cohort.region(i)] / n;
    variance += n > 1 ? gap * gap * n / (n - 1) : terms[i] * terms[i];
  }
  for (std::size_t k = 0; k < sums.size(); ++k) {
    if (cohort.region_count(k) > 0) variance += sums[k] * sums[k] / cohort.region_count(k);
  }
  return variance;
}

}  // namespace rocrange
