// A rule's performance, from one new cohort or pooled over the folds of a cross-validation.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include "../numerics/student.h"
#include "assessment.h"
#include "summary.h"

namespace rocrange {

// A rule's counts, and each measure with its interval.
struct Performance {
  Assessment mean;  // counts for one pass over the samples
  std::array<Estimate, kOverallNames.size()> overall;
  Estimate auc;  // this and the measures are of the classifiable samples
  Measures measures;
  Estimate youden{};
  Estimate lr_unclassified{};  // the likelihood ratio of being unclassifiable
};

// The interval joins those of the two rates (Newcombe 1998).
inline Estimate youden_index(const Estimate& sensitivity, const Estimate& specificity) {
  const double value = sensitivity.value + specificity.value - 1;
  return {
      value,
      value - std::hypot(sensitivity.value - sensitivity.low, specificity.value - specificity.low),
      value +
          std::hypot(sensitivity.high - sensitivity.value, specificity.high - specificity.value)};
}

// `rates` are as counts of independent samples.
inline Performance performance(const Assessment& found, const RuleRates& rates, double prevalence,
                               double confidence) {
  const double z = critical_value(confidence);
  ConfusionRates in_range;
  std::copy_n(rates.begin() + kOverallNames.size(), in_range.size(), in_range.begin());
  Performance result{found,
                     {},
                     area_interval(found.auc, found.variance, AucInterval::logit, confidence),
                     measure_rates(in_range, prevalence, z)};
  for (std::size_t i = 0; i < result.overall.size(); ++i) {
    result.overall[i] = wilson_interval(rates[i].hits, rates[i].n, z);
  }
  result.youden = youden_index(result.measures[0], result.measures[1]);
  const Proportion& of_pos = rates[rates.size() - 2];
  result.lr_unclassified =
      koopman_interval(of_pos.hits, of_pos.n, rates.back().hits, rates.back().n, z);
  return result;
}

// Pools the folds of repeated K-fold cross-validation.
//
// Training sets overlap, so J folds are worth far less than J test sets: the variance of their mean
// is 1 / J + 1 / (K - 1) times that of one (Nadeau and Bengio 2003). The variance of one is taken
// from the spread of the folds, with Student's t. Folds that share their samples can agree more
// than chance allows, so it is never taken to be below the sampling variance within a fold.
//
// What the folds vary beyond that comes from their different rules. The rule of all samples is one
// more such rule, so that part does not average out.
class FoldPooler {
 public:
  FoldPooler(const std::vector<Assessment>& folds, double n_folds, double confidence)
      : folds_(folds), n_folds_(n_folds), confidence_(confidence) {}

  Performance pool(double prevalence) const {
    Assessment mean = pool_aucs();
    const double factor = n_folds_ / static_cast<double>(folds_.size());
    for (const Assessment& fold : folds_) {
      mean.counts.tp += factor * fold.counts.tp;
      mean.counts.fp += factor * fold.counts.fp;
      mean.counts.tn += factor * fold.counts.tn;
      mean.counts.fn += factor * fold.counts.fn;
      mean.pos_unclassified += factor * fold.pos_unclassified;
      mean.neg_unclassified += factor * fold.neg_unclassified;
    }
    RuleRates rates;
    for (std::size_t i = 0; i < rates.size(); ++i) rates[i] = effective_rate(i);
    return performance(mean, rates, prevalence, confidence_);
  }

 private:
  // The variance of the mean of `folds`, widened so that a normal interval will do.
  double variance_of_mean(const Moments& folds, double within) const {
    const double overlap = 1 / folds.count() + 1 / (n_folds_ - 1);
    const double of_rules = std::fmax(0, folds.variance() - within);
    return overlap *
               std::fmax(t_widening(confidence_, folds.count() - 1) * folds.variance(), within) +
           std::max(0.0, 1 - overlap) * of_rules;
  }

  // The i-th rate, as counts of independent samples that would tell as much as the folds do.
  Proportion effective_rate(std::size_t i) const {
    Proportion sum;
    for (const Assessment& fold : folds_) {
      sum = {sum.hits + rates_of(fold)[i].hits, sum.n + rates_of(fold)[i].n};
    }
    if (sum.n == 0) return {};
    const double rate = sum.hits / sum.n;
    const double n_in_fold = sum.n / static_cast<double>(folds_.size());
    const double of_sample = rate * (1 - rate);
    // In units of one sample's variance, which a rate of 0 or 1 does not show.
    Moments residuals;
    for (const Assessment& fold : folds_) {
      const Proportion own = rates_of(fold)[i];
      residuals.add(of_sample > 0 ? (own.hits - rate * own.n) / n_in_fold / std::sqrt(of_sample)
                                  : 0);
    }
    const double n = 1 / variance_of_mean(residuals, 1 / n_in_fold);
    return {rate * n, n};
  }

  // A fold counts as chance if its range has lost it a class.
  Assessment pool_aucs() const {
    const auto has_auc = [](const Assessment& fold) { return !std::isnan(fold.auc); };
    if (std::none_of(folds_.begin(), folds_.end(), has_auc)) return {};
    Moments aucs;
    Moments within;
    for (const Assessment& fold : folds_) {
      const RuleRates rates = rates_of(fold);
      if (rates[1].n > 0 && rates[2].n > 0) aucs.add(has_auc(fold) ? fold.auc : 0.5);
      if (!std::isnan(fold.variance.value)) within.add(fold.variance.value);
    }
    return {
        {}, 0, 0, aucs.mean(), {{aucs.count() < 2 ? kNaN : variance_of_mean(aucs, within.mean())}}};
  }

  const std::vector<Assessment>& folds_;
  double n_folds_;
  double confidence_;
};

}  // namespace rocrange
