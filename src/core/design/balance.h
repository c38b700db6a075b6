// Weights that give both classes the same strata and covariates, so that a marker of those alone
// has the curve of chance.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "propensity.h"
#include "stage.h"

namespace rocrange {

// What a pair counts in each stratum: 1 / (n + 1) in one of n samples (van Elteren 1960), so that a
// stratum counts by its size and not by its square. Those of the largest count 1.
//
// Under a bootstrap's `given` weights, two copies of a matched set are two sets, whose samples do
// not pair with each other.
inline std::vector<double> pair_factors(const Cohort& cohort, const Weights& given) {
  const auto own = class_weights(cohort, cohort.weights());
  const auto drawn = class_weights(cohort, given);
  std::vector<double> sizes(cohort.n_strata());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) sizes[cohort[i].stratum] += cohort.copies(i);
  for (std::size_t s = 0; s < sizes.size(); ++s)
    sizes[s] = sizes[s] > 0 ? (own[s][0] + own[s][1]) * (1 + 1 / sizes[s]) : 0;
  const double largest = sizes.empty() ? 0 : *std::max_element(sizes.begin(), sizes.end());
  std::vector<double> factors(sizes.size(), 1);
  for (std::size_t s = 0; s < sizes.size(); ++s) {
    if (sizes[s] > 0 && !cohort.counts_strata_by_pairs()) factors[s] = largest / sizes[s];
    if (drawn[s][0] * drawn[s][1] > 0)
      factors[s] /= std::sqrt(drawn[s][0] / own[s][0] * drawn[s][1] / own[s][1]);
  }
  return factors;
}

// A sample is weighted by how common the other class is among samples like it (overlap weights, Li
// et al. 2018). Each class keeps its total.
class Balance final : public Stage {
 public:
  Balance(const Cohort& cohort, const Weights& before, const std::vector<double>& pair_factors)
      : Stage(before), factors_(cohort.size()) {
    if (cohort.n_covariates() > 0) propensity_ = Propensity(cohort, before);
    const auto totals = class_weights(cohort, before);
    std::array<double, 2> wanted{};
    std::array<double, 2> found{};
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      const std::size_t side = cohort[i].positive ? 1 : 0;
      factors_[i] = cohort.n_covariates() > 0
                        ? std::abs(static_cast<double>(side) - propensity_.chance(i))
                        : totals[cohort[i].stratum][1 - side] * pair_factors[cohort[i].stratum];
      wanted[side] += before[i];
      found[side] += before[i] * factors_[i];
    }
    for (const std::size_t side : {0, 1})
      to_total_[side] = found[side] > 0 ? wanted[side] / found[side] : 0;
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      factors_[i] *= to_total_[cohort[i].positive ? 1 : 0];
      weights_[i] *= factors_[i];
    }
  }

  // The strata's weights count as fixed. Fitting the propensity removes what the covariates explain
  // of the statistic.
  void carry_back(const Cohort& cohort, const Weights& /*before*/,
                  Influence& influence) const override {
    std::vector<double> in_log_odds(cohort.size());
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      in_log_odds[i] = influence[i] * (cohort[i].positive ? -to_total_[1] : to_total_[0]);
      influence[i] *= factors_[i];
    }
    if (cohort.n_covariates() == 0) return;
    const LeastSquares& information = propensity_.information();
    const std::vector<double> fitted =
        information.fitted(cohort, information.fit(cohort, in_log_odds));
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      const double residual = static_cast<double>(cohort[i].positive) - propensity_.chance(i);
      if (weights_[i] > 0) influence[i] += fitted[i] * residual;
    }
  }

 private:
  std::vector<double> factors_;
  std::array<double, 2> to_total_{};
  Propensity propensity_;
};

// How much the covariates leave of the information that the strata alone would: from 1 down to 0
// where they separate the classes.
inline double overlap(const Cohort& cohort, const Weights& weights) {
  const Propensity propensity(cohort, weights);
  double with = 0;
  double without = 0;
  for (std::uint32_t i = 0; i < cohort.size(); ++i)
    with += weights[i] * propensity.chance(i) * (1 - propensity.chance(i));
  for (const auto& [negative, positive] : class_weights(cohort, weights))
    without += positive > 0 ? negative * positive / (negative + positive) : 0;
  return with / without;
}

}  // namespace rocrange
