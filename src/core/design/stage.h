// One step from the weights that samples were given to those that an estimate uses.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "../data/cohort.h"

namespace rocrange {

// Laid out as Cohort::weights() is.
using Weights = std::vector<double>;

// A statistic's derivative in each weight. That in a region's count is for one standard error.
using Influence = std::vector<double>;

// A stage that estimates something to find its weights must account for that in carry_back(). This
// base leaves the weights as they are.
class Stage {
 public:
  explicit Stage(Weights before) : weights_(std::move(before)) {}
  virtual ~Stage() = default;

  const Weights& weights() const { return weights_; }

  // The chain rule: from the derivatives in this stage's weights to those in the ones `before` it.
  // The statistic must not depend on the scale of the weights.
  virtual void carry_back(const Cohort& /*cohort*/, const Weights& /*before*/,
                          Influence& /*influence*/) const {}

  // The share of the events' information on a marker that is left, where follow-up goes with it.
  virtual double information_share() const { return 1; }

 protected:
  Weights weights_;
};

// The weight of the negative and the positive class in each stratum.
inline std::vector<std::array<double, 2>> class_weights(const Cohort& cohort,
                                                        const Weights& weights) {
  std::vector<std::array<double, 2>> totals(cohort.n_strata());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    totals[cohort[i].stratum][cohort[i].positive ? 1 : 0] += weights[i];
  }
  return totals;
}

}  // namespace rocrange
