// A rule's performance, from one new cohort or pooled over the folds of a cross-validation.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include "../../student.h"
#include "assessment.h"

namespace rocrange {

// A measure that is a share of some samples.
struct Share {
  double hits = 0;
  double n = 0;
};

// The shares over all samples, in which an unclassifiable sample counts as missed.
constexpr std::array<const char*, 4> kOverallNames = {"classifiable", "sensitivity_all",
                                                      "specificity_all", "accuracy_all"};

inline std::array<Share, kOverallNames.size()> overall_shares(const Assessment& found) {
  const Confusion& c = found.counts;
  const double n_pos = c.tp + c.fn + found.pos_unclassified;
  const double n_neg = c.tn + c.fp + found.neg_unclassified;
  return {{{c.tp + c.fp + c.tn + c.fn, n_pos + n_neg},
           {c.tp, n_pos},
           {c.tn, n_neg},
           {c.tp + c.tn, n_pos + n_neg}}};
}

// The first five of kMeasureNames, among the classifiable samples.
inline std::array<Share, 5> in_range_shares(const Assessment& found) {
  const Confusion& c = found.counts;
  return {{{c.tp, c.tp + c.fn},
           {c.tn, c.tn + c.fp},
           {c.tp + c.tn, c.tp + c.fp + c.tn + c.fn},
           {c.tp, c.tp + c.fp},
           {c.tn, c.tn + c.fn}}};
}

// A rule's counts, and each measure with its interval.
struct Performance {
  Assessment mean;  // counts for one pass over the samples
  std::array<Estimate, kOverallNames.size()> overall;
  Estimate auc;  // this and the measures are of the classifiable samples
  Measures measures;
};

inline Performance performance(const Assessment& found, double prevalence, double confidence) {
  const double z = critical_value(confidence);
  Performance result{found,
                     {},
                     auc_estimate(found.auc, found.variance, AucInterval::logit, z),
                     measure(found.counts, prevalence, z)};
  const auto shares = overall_shares(found);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    result.overall[i] = share_estimate(shares[i].hits, shares[i].n, z);
  }
  return result;
}

// Pools the folds of repeated K-fold cross-validation.
//
// Training sets overlap, so J folds are worth far less than J test sets: the variance of their mean
// is 1 / J + 1 / (K - 1) times that of one (Nadeau and Bengio 2003). The variance of one is taken
// from the spread of the folds, with Student's t. Folds that share their samples can agree more
// than chance allows, so it is never taken to be below the sampling variance within a fold.
class FoldPooler {
 public:
  FoldPooler(const std::vector<Assessment>& folds, double n_folds, double confidence)
      : folds_(folds), n_folds_(n_folds), confidence_(confidence), z_(critical_value(confidence)) {}

  Performance pool(double prevalence) const {
    Performance pooled;
    const double factor = n_folds_ / static_cast<double>(folds_.size());
    for (const Assessment& fold : folds_) {
      pooled.mean.counts.tp += factor * fold.counts.tp;
      pooled.mean.counts.fp += factor * fold.counts.fp;
      pooled.mean.counts.tn += factor * fold.counts.tn;
      pooled.mean.counts.fn += factor * fold.counts.fn;
      pooled.mean.pos_unclassified += factor * fold.pos_unclassified;
      pooled.mean.neg_unclassified += factor * fold.neg_unclassified;
    }
    for (std::size_t i = 0; i < pooled.overall.size(); ++i) {
      pooled.overall[i] = estimate(effective(overall_shares, i));
    }
    // The likelihood ratios, and the predictive values at a given prevalence, follow from these
    // two.
    const Share of_pos = effective(in_range_shares, 0);
    const Share of_neg = effective(in_range_shares, 1);
    pooled.measures = measure(
        {of_pos.hits, of_neg.n - of_neg.hits, of_neg.hits, of_pos.n - of_pos.hits}, prevalence, z_);
    for (std::size_t i = 2; i < (std::isnan(prevalence) ? 5 : 3); ++i) {
      pooled.measures[i] = estimate(effective(in_range_shares, i));
    }
    pooled.auc = pool_aucs();
    return pooled;
  }

 private:
  double overlap(double n_used) const { return 1 / n_used + 1 / (n_folds_ - 1); }

  // The factor by which t widens a variance that is estimated from `n_used` folds.
  double widening(double n_used) const {
    return std::pow(student_critical_value((1 - confidence_) / 2, n_used - 1) / z_, 2);
  }

  Estimate estimate(const Share& share) const { return share_estimate(share.hits, share.n, z_); }

  // The i-th share, as counts of independent samples that would tell as much as the folds do.
  template <class Shares>
  Share effective(Shares shares_of, std::size_t i) const {
    const auto n_used = static_cast<double>(folds_.size());
    Share sum;
    for (const Assessment& fold : folds_) {
      sum = {sum.hits + shares_of(fold)[i].hits, sum.n + shares_of(fold)[i].n};
    }
    if (sum.n == 0) return {};
    const double rate = sum.hits / sum.n;
    Moments residuals;
    for (const Assessment& fold : folds_) {
      residuals.add(shares_of(fold)[i].hits - rate * shares_of(fold)[i].n);
    }
    const double binomial = rate * (1 - rate) * sum.n / n_used;
    const double excess = binomial > 0 ? widening(n_used) * residuals.variance() / binomial : 1;
    const double n = sum.n / (n_used * overlap(n_used) * std::max(1.0, excess));
    return {rate * n, n};
  }

  // As in cross_validated_rauc(), a fold counts as chance if its range has lost it a class.
  Estimate pool_aucs() const {
    const auto has_auc = [](const Assessment& fold) { return !std::isnan(fold.auc); };
    if (std::none_of(folds_.begin(), folds_.end(), has_auc)) return {};
    Moments aucs;
    Moments within;
    for (const Assessment& fold : folds_) {
      const auto shares = overall_shares(fold);
      if (shares[1].n > 0 && shares[2].n > 0) aucs.add(has_auc(fold) ? fold.auc : 0.5);
      if (!std::isnan(fold.variance)) within.add(fold.variance);
    }
    if (aucs.count() < 2) return {aucs.mean()};
    const double of_one = std::fmax(widening(aucs.count()) * aucs.variance(), within.mean());
    return auc_estimate(aucs.mean(), of_one * overlap(aucs.count()), AucInterval::logit, z_);
  }

  const std::vector<Assessment>& folds_;
  double n_folds_;
  double confidence_;
  double z_;
};

}  // namespace rocrange
