// Weights for a sample that holds fixed numbers from regions of a marker.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stage.h"

namespace rocrange {

// The factor on a weight in each region, if those `sampled` there are to make up its share of
// `counts`. The weights keep their total.
inline std::vector<double> region_factors(const double* counts, std::vector<double> sampled) {
  double n_counted = 0;
  double n_sampled = 0;
  for (std::size_t k = 0; k < sampled.size(); ++k) {
    n_counted += sampled[k] > 0 ? counts[k] : 0;
    n_sampled += sampled[k];
  }
  for (std::size_t k = 0; k < sampled.size(); ++k) {
    if (sampled[k] > 0) sampled[k] = counts[k] / n_counted * n_sampled / sampled[k];
  }
  return sampled;
}

// Inverse-probability weights, with the regions' shares estimated from their counts.
class Verification final : public Stage {
 public:
  Verification(const Cohort& cohort, const Weights& before)
      : Stage(before), sampled_(cohort.n_regions()) {
    for (std::uint32_t i = 0; i < cohort.size(); ++i) sampled_[cohort.region(i)] += before[i];
    factors_ = region_factors(&before[cohort.size()], sampled_);
    for (std::uint32_t i = 0; i < cohort.size(); ++i) weights_[i] *= factors_[cohort.region(i)];
  }

  // A region's total weight is fixed by its count, so a sample acts only by how it differs from its
  // region's mean, and the count by that mean.
  void carry_back(const Cohort& cohort, const Weights& before,
                  Influence& influence) const override {
    std::vector<double> sums(sampled_.size());
    for (std::uint32_t i = 0; i < cohort.size(); ++i)
      sums[cohort.region(i)] += weights_[i] * influence[i];
    std::vector<double> means(sums.size());
    for (std::size_t k = 0; k < sums.size(); ++k) {
      const double count = before[cohort.size() + k];
      influence[cohort.size() + k] = count > 0 ? sums[k] / std::sqrt(count) : 0;
      means[k] = sampled_[k] > 0 ? sums[k] / sampled_[k] : 0;
    }
    for (std::uint32_t i = 0; i < cohort.size(); ++i)
      influence[i] = factors_[cohort.region(i)] * influence[i] - means[cohort.region(i)];
  }

 private:
  std::vector<double> sampled_;
  std::vector<double> factors_;
};

}  // namespace rocrange
