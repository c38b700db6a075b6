// What a study's design means for every estimate: the weight of each sample, and the variance of a
// weighted statistic.
//
// The weights pass through stages. The given ones are the user's, or a bootstrap replicate's.
// Corrections make up for censoring or verification, and the last stage balances the classes in
// their strata and covariates. Plain data has no stage but the first.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "../data/column.h"
#include "../numerics/intervals.h"
#include "balance.h"
#include "censoring.h"
#include "variance.h"
#include "verification.h"

namespace rocrange {

// How to make a stage. Markers share a design unless one of its corrections reads their values.
struct Correction {
  std::function<std::shared_ptr<Stage>(const Cohort&, const Weights&, const Column* marker)> make;
  bool reads_marker = false;

  template <class Kind>
  static Correction by() {
    return {[](const Cohort& cohort, const Weights& before, const Column* /*marker*/) {
      return std::make_shared<Kind>(cohort, before);
    }};
  }
};

inline std::vector<Correction> corrections_of(const Cohort& cohort) {
  std::vector<Correction> all;
  if (cohort.is_censored()) all.push_back(Correction::by<Censoring>());
  if (cohort.has_regions()) all.push_back(Correction::by<Verification>());
  return all;
}

// A cohort with its stages. Copies share them.
class Design {
 public:
  Design(std::shared_ptr<const Cohort> cohort, Weights given,
         const std::vector<Correction>& corrections, const Column* marker = nullptr)
      : cohort_(std::move(cohort)), stages_{std::make_shared<Stage>(std::move(given))} {
    for (const Correction& correction : corrections)
      stages_.push_back(correction.make(*cohort_, weights(), marker));
    n_unbalanced_ = stages_.size();
    if (!cohort_->is_confounded()) {
      has_unit_weights_ =
          std::all_of(weights().begin(), weights().end(), [](double w) { return w == 1; });
      return;
    }
    const auto own = class_weights(*cohort_, cohort_->weights());
    for (const auto& [negative, positive] : class_weights(*cohort_, stages_[0]->weights())) {
      const auto& before = own[times_drawn_.size()];
      times_drawn_.push_back(
          negative * positive > 0 ? std::sqrt(negative / before[0] * positive / before[1]) : 1);
    }
    stages_.push_back(std::make_shared<Balance>(*cohort_, weights(), times_drawn_));
  }

  explicit Design(Cohort cohort) : Design(std::make_shared<const Cohort>(std::move(cohort))) {}

  const Cohort& cohort() const { return *cohort_; }
  const Weights& weights() const { return stages_.back()->weights(); }

  bool has_unit_weights() const { return has_unit_weights_; }

  // The samples as they stand for the population, whatever their strata and covariates.
  const Weights& corrected() const { return stages_[n_unbalanced_ - 1]->weights(); }
  Design unbalanced() const {
    Design design = *this;
    design.stages_.resize(n_unbalanced_);
    return design;
  }

  // A sample's weight in the pairs of its own stratum.
  double weight_in_stratum(std::uint32_t i) const {
    return corrected()[i] / (cohort()[i].positive ? times_drawn_[cohort()[i].stratum] : 1);
  }

  bool counts_independent_samples() const {
    return stages_.size() == 1 && cohort().weights_are_counts() && !cohort().has_clusters();
  }

  // From a statistic's derivatives in weights().
  Linearised linearise(double value, Influence influence) const {
    influence.resize(weights().size());
    for (std::size_t stage = stages_.size(); stage-- > 1;)
      stages_[stage]->carry_back(cohort(), stages_[stage - 1]->weights(), influence);
    Linearised statistic{value, std::move(influence), {}};
    for (std::uint32_t s = 0; cohort().has_clusters() && s < cohort().n_strata(); ++s)
      statistic.is_unit.push_back(cohort().is_matched_set(s));
    return statistic;
  }

  // Of a statistic of the samples for which keep(sample) is true.
  template <class Keep = decltype(every_sample)>
  Variance variance(const Linearised& statistic, const Keep& keep = every_sample) const {
    return UnitInfluence(cohort(), statistic, weights(), keep).variance();
  }

  // A weighted proportion, as the counts of independent samples that would estimate it as well
  // (Korn and Graubard 1998). of(sample) gives the sample's own hits and n, each 0 or 1.
  template <class Of>
  Proportion effective_proportion(Of of, double confidence) const {
    const Weights& weight = weights();
    Proportion sum;
    for (std::uint32_t i = 0; i < cohort().size(); ++i)
      sum = {sum.hits + weight[i] * of(i).hits, sum.n + weight[i] * of(i).n};
    if (!(sum.n > 0) || counts_independent_samples()) return sum;
    const double rate = sum.hits / sum.n;
    Influence influence(cohort().size());
    for (std::uint32_t i = 0; i < cohort().size(); ++i)
      influence[i] = (of(i).hits - rate * of(i).n) / sum.n;
    Linearised statistic = linearise(rate, std::move(influence));
    const Variance found = variance(statistic);
    double n = rate * (1 - rate) / (found.value * t_widening(confidence, found.df));
    // At a rate of 0 or 1 the data show no variance, and only the units can be counted.
    if (!(found.value > 0 && rate > 0 && rate < 1)) {
      for (std::uint32_t i = 0; i < cohort().size(); ++i)
        statistic.influence[i] =
            weight[i] > 0 ? of(i).n * weight[i] / cohort().weight(i) / sum.n : 0;
      n = 1 / UnitInfluence(cohort(), statistic, weight, every_sample).total_squares();
    }
    return {rate * n, n};
  }

 private:
  explicit Design(const std::shared_ptr<const Cohort>& cohort)
      : Design(cohort, cohort->weights(), corrections_of(*cohort)) {}

  std::shared_ptr<const Cohort> cohort_;
  std::vector<std::shared_ptr<const Stage>> stages_;
  std::size_t n_unbalanced_ = 0;
  bool has_unit_weights_ = false;
  std::vector<double> times_drawn_;  // of each stratum: 1, except in a bootstrap replicate
};

}  // namespace rocrange
