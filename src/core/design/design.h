// What a study's design means for every estimate: the weight of each sample, and the variance of a
// weighted statistic. Nothing here depends on a marker, beyond which samples have it.
//
// The weights come in three stages. The given ones are the user's, or a bootstrap replicate's. The
// corrected ones also make up for censoring. The balanced ones also give both classes the same
// strata and covariates, so that a marker of those alone has the curve of chance.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../numerics/intervals.h"
#include "censoring.h"
#include "propensity.h"
#include "regions.h"

namespace rocrange {

// For each sample, the derivative of a statistic in its weight.
using Influence = std::vector<double>;

// A cohort with its weights.
class Design {
 public:
  explicit Design(const Cohort& cohort) : Design(cohort, cohort.weights()) {}

  Design(Cohort cohort, std::vector<double> given)
      : cohort_(std::move(cohort)), given_(std::move(given)), corrected_(given_) {
    if (cohort_.is_censored()) {
      censoring_ = Censoring(cohort_, given_);
      for (std::uint32_t i = 0; i < size(); ++i) corrected_[i] *= censoring_.factor(i);
    }
    if (cohort_.has_regions()) {
      const std::vector<double> weights = region_weights(cohort_, all_samples(cohort_));
      for (std::uint32_t i = 0; i < size(); ++i)
        given_[i] = corrected_[i] = weights[cohort_.region(i)];
    }
    balance();
  }

  const Cohort& cohort() const { return cohort_; }
  std::uint32_t size() const { return cohort_.size(); }
  const std::vector<double>& corrected() const { return corrected_; }
  const std::vector<double>& balanced() const { return balanced_; }

  // A sample's weight in the pairs of its stratum. A matched set that a bootstrap draws twice is
  // two sets, whose samples do not pair with each other, so only its cases count twice.
  double weight_in_pairs(std::uint32_t i) const {
    return cohort_.is_matched() && !cohort_[i].positive && given_[i] > 0 ? cohort_.weight(i)
                                                                         : corrected_[i];
  }

  // How much the covariates leave of the information that the strata alone would: from 1 down to 0
  // where they separate the classes.
  double overlap() const {
    const auto totals = class_weights(cohort_, corrected_);
    double with = 0;
    double without = 0;
    for (std::uint32_t i = 0; i < size(); ++i) {
      with += corrected_[i] * propensity_.chance(i) * (1 - propensity_.chance(i));
    }
    for (const auto& [negative, positive] : totals) {
      without += positive > 0 ? negative * positive / (negative + positive) : 0;
    }
    return with / without;
  }

  // From derivatives in the balanced weights to those in the corrected ones.
  Influence through_balance(Influence influence) const {
    if (cohort_.n_covariates() == 0) {
      for (std::uint32_t i = 0; i < size(); ++i) influence[i] *= balance_[i];
      return influence;
    }
    // Fitting the propensity removes what the covariates explain of the statistic.
    std::vector<double> in_log_odds(size());
    for (std::uint32_t i = 0; i < size(); ++i) {
      in_log_odds[i] = influence[i] * (cohort_[i].positive ? -to_total_[1] : to_total_[0]);
    }
    const LinearFit fit = propensity_.information().fit(cohort_, in_log_odds);
    for (std::uint32_t i = 0; i < size(); ++i) {
      const double residual = static_cast<double>(cohort_[i].positive) - propensity_.chance(i);
      influence[i] =
          influence[i] * balance_[i] + (balanced_[i] > 0 ? fit.at(cohort_, i) * residual : 0);
    }
    return influence;
  }

  // The variance of a statistic, from its derivatives in the corrected weights. With clusters it is
  // Obuchowski's (1997), and with single samples DeLong's.
  Spread spread(Influence influence) const {
    if (cohort_.is_censored()) censoring_.carry_back(cohort_, given_, influence);
    const Sums sums = add_up(influence);
    Spread spread{kNaN, sums.n_samples[1], sums.n_samples[0]};
    if (std::min(sums.n_units[0], sums.n_units[1]) < 2) return spread;
    const auto unbiased = [](double n) { return n / (n - 1); };
    // With censoring the class sizes were not fixed, and in matched sets they do not vary apart.
    const bool is_one_pool = cohort_.is_censored() || cohort_.is_matched();
    std::array<double, 2> terms{};
    for (const std::size_t side : {0, 1}) {
      terms[side] = sums.squares[side] * unbiased(is_one_pool ? sums.n_all : sums.n_units[side]);
    }
    spread.variance = terms[0] + terms[1] + 2 * sums.products * unbiased(sums.n_all);
    if (cohort_.has_regions()) {
      for (std::uint32_t i = 0; i < size(); ++i) influence[i] *= given_[i];
      spread.variance = variance_by_region(cohort_, influence);
    }
    constexpr double kRoundingOnly = 1e-26;
    if (spread.variance < kRoundingOnly) spread.variance = 0;
    if (cohort_.is_matched()) {
      spread.df = sums.n_all - 1;
    } else if (cohort_.has_clusters() && spread.variance > 0) {
      // Welch's, with clusters of unequal weight counting for fewer.
      const auto part = [&](std::size_t side) {
        return terms[side] * terms[side] / std::max(1.0, sums.effective_units(side) - 1);
      };
      spread.df = std::pow(terms[0] + terms[1], 2) / (part(0) + part(1));
    }
    return spread;
  }

  // A share of the balanced weight, as the counts of independent samples that would estimate it as
  // well (Korn and Graubard 1998). of(sample) gives the sample's own share: its hits and n, 0 or 1.
  template <class ShareOf>
  Proportion effective_share(ShareOf of, double confidence) const {
    Proportion sum;
    for (std::uint32_t i = 0; i < size(); ++i) {
      sum = {sum.hits + balanced_[i] * of(i).hits, sum.n + balanced_[i] * of(i).n};
    }
    if (!(sum.n > 0)) return {};
    const double rate = sum.hits / sum.n;
    Influence influence(size());
    Influence of_weight(size());
    for (std::uint32_t i = 0; i < size(); ++i) {
      influence[i] = (of(i).hits - rate * of(i).n) / sum.n;
      of_weight[i] = of(i).n * balanced_[i] / (given_[i] > 0 ? given_[i] * sum.n : 1);
    }
    const Spread found = spread(through_balance(std::move(influence)));
    // At a rate of 0 or 1 the data show no variance, and only the units can be counted.
    const Sums units = add_up(of_weight);
    const double n = found.variance > 0 && rate > 0 && rate < 1
                         ? rate * (1 - rate) / (found.variance * t_widening(confidence, found.df))
                         : 1 / (units.squares[0] + units.squares[1] + 2 * units.products);
    return {rate * n, n};
  }

 private:
  // Over the independent units. Arrays are by class.
  struct Sums {
    std::array<double, 2> squares{};
    double products = 0;  // of the two classes within a unit
    std::array<double, 2> n_samples{};
    std::array<double, 2> n_units{};
    double n_all = 0;
    std::array<double, 2> weight{};
    std::array<double, 2> squared_weight{};

    double effective_units(std::size_t side) const {
      return weight[side] * weight[side] / squared_weight[side];
    }
  };

  Sums add_up(const Influence& influence) const {
    struct Unit {
      std::array<double, 2> sum{};
      std::array<double, 2> weight{};
      double copies = 0;
    };
    Sums sums;
    const bool is_clustered = cohort_.has_clusters();
    std::vector<Unit> units(is_clustered ? cohort_.n_clusters() : size());
    for (std::uint32_t i = 0; i < size(); ++i) {
      if (given_[i] == 0) continue;
      const std::size_t side = cohort_[i].positive ? 1 : 0;
      Unit& unit = units[is_clustered ? cohort_.cluster(i) : i];
      unit.sum[side] +=
          influence[i] *
          (is_clustered || cohort_.has_regions() ? given_[i] : cohort_.weight_of_copy(i));
      unit.weight[side] += balanced_[i];
      unit.copies = is_clustered ? 1 : cohort_.copies(i);
      sums.n_samples[side] += cohort_[i].lost ? 0 : cohort_.copies(i);
    }
    for (const Unit& unit : units) {
      for (const std::size_t side : {0, 1}) {
        sums.squares[side] += unit.copies * unit.sum[side] * unit.sum[side];
        sums.n_units[side] += unit.weight[side] > 0 ? unit.copies : 0;
        sums.weight[side] += unit.weight[side];
        sums.squared_weight[side] += unit.weight[side] * unit.weight[side];
      }
      sums.products += unit.sum[0] * unit.sum[1];
      sums.n_all += unit.copies;
    }
    return sums;
  }

  // A sample is weighted by how common the other class is among samples like it (overlap weights,
  // Li et al. 2018). Strata then count in proportion to their pairs. Each class keeps its total.
  void balance() {
    balance_.assign(size(), 1);
    balanced_ = corrected_;
    if (!cohort_.is_confounded()) return;
    const bool has_covariates = cohort_.n_covariates() > 0;
    if (has_covariates) propensity_ = Propensity(cohort_, corrected_);
    const auto totals =
        class_weights(cohort_, cohort_.is_matched() ? cohort_.weights() : corrected_);
    std::array<double, 2> before{};
    std::array<double, 2> after{};
    for (std::uint32_t i = 0; i < size(); ++i) {
      const std::size_t side = cohort_[i].positive ? 1 : 0;
      balance_[i] = has_covariates ? std::abs(static_cast<double>(side) - propensity_.chance(i))
                                   : totals[cohort_[i].stratum][1 - side];
      before[side] += corrected_[i];
      after[side] += corrected_[i] * balance_[i];
    }
    for (const std::size_t side : {0, 1})
      to_total_[side] = after[side] > 0 ? before[side] / after[side] : 0;
    for (std::uint32_t i = 0; i < size(); ++i) {
      balance_[i] *= to_total_[cohort_[i].positive ? 1 : 0];
      balanced_[i] *= balance_[i];
    }
  }

  Cohort cohort_;
  std::vector<double> given_;
  std::vector<double> corrected_;
  std::vector<double> balance_;  // the factor from corrected to balanced
  std::vector<double> balanced_;
  std::array<double, 2> to_total_{};
  Censoring censoring_;
  Propensity propensity_;
};

}  // namespace rocrange
