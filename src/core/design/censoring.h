// Weights that make up for the samples censored before the horizon: the inverse of the Kaplan-Meier
// probability of remaining uncensored (Uno et al. 2007), estimated within each stratum.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "../resampling/units.h"
#include "stage.h"

namespace rocrange {

// A sample with an event is weighted at its time, and one without at the horizon. At equal times an
// event comes before a censoring.
class Censoring final : public Stage {
 public:
  Censoring(const Cohort& cohort, const Weights& weights)
      : Stage(weights), order_(all_samples(cohort)), factors_(cohort.size()) {
    const auto key = [&](std::uint32_t i) {
      return std::make_tuple(cohort[i].stratum, cohort.time(i), cohort[i].lost);
    };
    std::stable_sort(order_.begin(), order_.end(),
                     [&](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); });
    // From the last time back, so that the risk sets are sums and not differences.
    for (std::size_t end = order_.size(); end > 0;) {
      Step step{end - 1, end, 0, 0, false};
      while (step.first > 0 && key(order_[step.first - 1]) == key(order_[end - 1])) --step.first;
      step.starts_stratum = step.first == 0 || cohort[order_[step.first - 1]].stratum !=
                                                   cohort[order_[end - 1]].stratum;
      double weight = 0;
      for (std::size_t k = step.first; k < end; ++k) weight += weights[order_[k]];
      step.at_risk =
          weight + (steps_.empty() || steps_.back().starts_stratum ? 0 : steps_.back().at_risk);
      step.hazard = cohort[order_[step.first]].lost && weight > 0 ? weight / step.at_risk : 0;
      steps_.push_back(step);
      end = step.first;
    }
    std::reverse(steps_.begin(), steps_.end());
    double uncensored = 1;
    for (const Step& step : steps_) {
      uncensored = (step.starts_stratum ? 1 : uncensored) * (1 - step.hazard);
      for (std::size_t k = step.first; k < step.end; ++k) {
        factors_[order_[k]] = cohort[order_[k]].lost || uncensored <= 0 ? 0 : 1 / uncensored;
        weights_[order_[k]] *= factors_[order_[k]];
      }
    }
  }

  double factor(std::uint32_t sample) const { return factors_[sample]; }

  // Calls visit(first, n) for the samples of a stratum that were censored, or were not, at one
  // time. Times come in order, and the samples of a time in that of the rows.
  template <class Visit>
  void for_each_time(Visit visit) const {
    for (const Step& step : steps_) visit(&order_[step.first], step.end - step.first);
  }

  // The weights also act through the Kaplan-Meier estimate (Blanche et al. 2013).
  void carry_back(const Cohort& cohort, const Weights& weights,
                  Influence& influence) const override {
    // For each step, the effect of all the samples that come after it.
    std::vector<double> later(steps_.size());
    double sum = 0;
    for (std::size_t s = steps_.size(); s-- > 0;) {
      later[s] = sum;
      for (std::size_t k = steps_[s].first; k < steps_[s].end; ++k) {
        influence[order_[k]] *= factors_[order_[k]];
        sum += weights[order_[k]] * influence[order_[k]];
      }
      if (steps_[s].starts_stratum) sum = 0;
    }
    double expected = 0;
    for (std::size_t s = 0; s < steps_.size(); ++s) {
      const Step& step = steps_[s];
      const double effect = step.hazard > 0 ? later[s] / step.at_risk : 0;
      expected = (step.starts_stratum ? 0 : expected) + effect * step.hazard;
      for (std::size_t k = step.first; k < step.end; ++k) {
        influence[order_[k]] += (cohort[order_[k]].lost ? effect : 0) - expected;
      }
    }
  }

 private:
  // The samples of one stratum that were censored, or were not, at one time.
  struct Step {
    std::size_t first;
    std::size_t end;
    double at_risk;
    double hazard;  // of censoring
    bool starts_stratum;
  };

  std::vector<std::uint32_t> order_;
  std::vector<Step> steps_;
  std::vector<double> factors_;
};

}  // namespace rocrange
