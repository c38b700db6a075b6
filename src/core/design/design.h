// What a study's design means for every estimate: the weight of each sample, and the variance of a
// weighted statistic.
//
// The weights pass through stages. The given ones are the user's, or a bootstrap replicate's.
// Corrections make up for censoring or verification, and the last stage balances the classes in
// their strata and covariates. Plain data has no stage but the first.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <memory>
#include <utility>
#include <vector>

#include "../data/column.h"
#include "../numerics/intervals.h"
#include "balance.h"
#include "censoring.h"
#include "conditional_censoring.h"
#include "variance.h"
#include "verification.h"

namespace rocrange {

// A cohort with its stages. Copies share them.
class Design {
 public:
  // Under the cohort's own weights, and for a marker that tells nothing.
  explicit Design(Cohort cohort)
      : cohort_(std::make_shared<Cohort>(cohort.is_conditional() ? cohort.with_twins()
                                                                 : std::move(cohort))),
        risk_sets_(cohort_->is_conditional() ? std::make_shared<RiskSets>(*cohort_) : nullptr) {
    add_stages(cohort_->weights(), std::vector<double>(reads_marker() ? cohort_->size() : 0, 0.5));
  }

  // Of the same samples under `given` weights, for a marker with these `scores` among comparable
  // samples.
  Design(const Design& like, Weights given, const Column& scores)
      : cohort_(like.cohort_), risk_sets_(like.risk_sets_) {
    given.resize(like.weights().size());
    add_stages(std::move(given),
               reads_marker() ? mid_quantiles(scores, *cohort_) : std::vector<double>());
  }

  bool reads_marker() const { return risk_sets_ != nullptr; }

  const Cohort& cohort() const { return *cohort_; }
  const Weights& given() const { return stages_.front()->weights(); }
  const Weights& weights() const { return stages_.back()->weights(); }

  double information_share() const { return stages_[n_unbalanced_ - 1]->information_share(); }

  bool has_unit_weights() const { return has_unit_weights_; }

  // The samples as they stand for the population, whatever their strata and covariates.
  const Weights& corrected() const { return stages_[n_unbalanced_ - 1]->weights(); }
  Design unbalanced() const {
    Design design = *this;
    design.stages_.resize(n_unbalanced_);
    return design;
  }

  // The other part of a lost sample that is shared between the classes; else the sample itself.
  std::uint32_t twin_of(std::uint32_t i) const {
    return reads_marker() ? risk_sets_->twin_of[i] : i;
  }

  double factor_of_pairs(std::uint32_t stratum) const { return pair_factors_[stratum]; }

  // The factor on a sample's corrected weight in the pairs of its own stratum.
  double pair_factor(std::uint32_t i) const {
    return cohort()[i].positive ? pair_factors_[cohort()[i].stratum] : 1;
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

  // How much each sample's rank counts in an AUC if the marker tells nothing: its influence on the
  // log odds of the classes, with the balancing held fixed. Among plain samples that is 1 / n for
  // one of n cases, and -1 / n for one of n controls.
  Influence contrast() const {
    std::array<double, 2> totals{};
    for (std::uint32_t i = 0; i < cohort().size(); ++i)
      totals[cohort()[i].positive] += weights()[i];
    Influence influence(cohort().size());
    for (std::uint32_t i = 0; i < cohort().size(); ++i) {
      if (corrected()[i] > 0)
        influence[i] =
            weights()[i] / corrected()[i] / (cohort()[i].positive ? totals[1] : -totals[0]);
    }
    return unbalanced().linearise(kNaN, std::move(influence)).influence;
  }

  // Of a statistic of the samples for which keep(sample) is true.
  template <class Keep = decltype(every_sample)>
  Variance variance(const Linearised& statistic, const Keep& keep = every_sample) const {
    return UnitInfluence(cohort(), statistic, weights(), keep).variance();
  }

  // A weighted proportion, as the counts of independent samples that would estimate it as well
  // (Korn and Graubard 1998). of(sample, is_positive) gives the hits and n, each 0 or 1, that the
  // sample would have in that class.
  template <class Of>
  Proportion effective_proportion(Of in_class, double confidence) const {
    const auto of = [&](std::uint32_t i) { return in_class(i, cohort()[i].positive); };
    const Weights& weight = weights();
    Proportion sum;
    for (std::uint32_t i = 0; i < cohort().size(); ++i)
      sum = {sum.hits + weight[i] * of(i).hits, sum.n + weight[i] * of(i).n};
    if (!(sum.n > 0) || counts_independent_samples()) return sum;
    const double rate = sum.hits / sum.n;
    Influence influence(cohort().size());
    for (std::uint32_t i = 0; i < cohort().size(); ++i)
      influence[i] = (of(i).hits - rate * of(i).n) / sum.n;
    const Variance found = variance(linearise(rate, std::move(influence)));
    if (cohort().has_regions()) {
      const double n =
          size_with_unseen(in_class, sum, found.value * t_widening(confidence, found.df));
      return {rate * n, n};
    }
    const double n_shown = rate * (1 - rate) / (found.value * t_widening(confidence, found.df));
    // Near a rate of 0 or 1 the data show too little variance, and at it only units can be counted.
    const auto is_counted = [&](std::uint32_t i) { return of(i).n > 0; };
    const bool has_variance = found.value > 0 && rate > 1e-12 && rate < 1 - 1e-12;
    const EffectiveSize size = effective_size(cohort(), weight, is_counted);
    const double n =
        has_variance ? std::min(n_shown, size.of_samples * information_share()) : size.of_units;
    return {rate * n, n};
  }

 private:
  // A region that stands for many people can show none of its few cases, and their variance with
  // them. So the hits and the misses of each class get half a sample more, of the weight that is
  // usual among those who would be there if they had that class.
  template <class Of>
  double size_with_unseen(Of in_class, Proportion sum, double variance) const {
    std::array<std::array<double, 2>, 4> cells{};
    for (std::uint32_t i = 0; i < cohort().size(); ++i) {
      for (const bool positive : {false, true}) {
        const Proportion own = in_class(i, positive);
        auto& cell =
            cells[2 * static_cast<std::size_t>(positive) + static_cast<std::size_t>(own.hits)];
        cell = {cell[0] + own.n * weights()[i], cell[1] + own.n * weights()[i] * weights()[i]};
      }
    }
    std::array<double, 2> squares{};
    const double seen = sum.n;
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const double weight = cells[k][0] > 0 ? cells[k][1] / cells[k][0] : 0;
      sum = {sum.hits + static_cast<double>(k % 2) * weight / 2, sum.n + weight / 2};
      squares[k % 2] += weight * weight / 2;
    }
    const double rate = sum.hits / sum.n;
    const double all = std::fmax(0, variance) * seen * seen + squares[0] * rate * rate +
                       squares[1] * (1 - rate) * (1 - rate);
    // A cut-off that calls everyone alike has no such cell.
    return rate > 0 && rate < 1 ? rate * (1 - rate) * sum.n * sum.n / all
                                : seen / std::sqrt(2 * (squares[0] + squares[1]));
  }

  void add_stages(Weights given, const std::vector<double>& quantiles) {
    const Cohort& cohort = *cohort_;
    stages_ = {std::make_shared<Stage>(std::move(given))};
    if (reads_marker()) {
      stages_.push_back(
          std::make_shared<ConditionalCensoring>(cohort, weights(), risk_sets_, quantiles));
    } else if (cohort.is_censored()) {
      stages_.push_back(std::make_shared<Censoring>(cohort, weights()));
    }
    if (cohort.has_regions()) stages_.push_back(std::make_shared<Verification>(cohort, weights()));
    n_unbalanced_ = stages_.size();
    if (cohort.is_confounded()) {
      pair_factors_ = pair_factors(cohort, stages_[0]->weights());
      stages_.push_back(std::make_shared<Balance>(cohort, weights(), pair_factors_));
    } else {
      has_unit_weights_ =
          std::all_of(weights().begin(), weights().end(), [](double w) { return w == 1; });
    }
  }

  std::shared_ptr<const Cohort> cohort_;
  std::shared_ptr<const RiskSets> risk_sets_;
  std::vector<std::shared_ptr<const Stage>> stages_;
  std::size_t n_unbalanced_ = 0;
  bool has_unit_weights_ = false;
  std::vector<double> pair_factors_;
};

}  // namespace rocrange
