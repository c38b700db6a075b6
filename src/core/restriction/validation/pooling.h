// A rule's performance, from one new cohort or pooled over the folds of a cross-validation.
#pragma once

#include <algorithm>
#include <vector>

#include "assessment.h"

namespace rocrange {

// A rule's counts, and each measure with its interval.
struct Performance {
  Assessment mean;  // counts for one pass over the samples
  Estimate classifiable;
  Estimate auc;
  Measures measures;
};

namespace detail {

inline Assessment add_counts(const std::vector<Assessment>& parts, double factor) {
  Assessment sum;
  for (const Assessment& part : parts) {
    sum.counts.tp += factor * part.counts.tp;
    sum.counts.fp += factor * part.counts.fp;
    sum.counts.tn += factor * part.counts.tn;
    sum.counts.fn += factor * part.counts.fn;
    sum.pos_unclassified += factor * part.pos_unclassified;
    sum.neg_unclassified += factor * part.neg_unclassified;
  }
  return sum;
}

}  // namespace detail

inline Performance performance(const Assessment& found, double prevalence, double z) {
  const Confusion& c = found.counts;
  const double n_kept = c.tp + c.fp + c.tn + c.fn;
  return {
      found, share_estimate(n_kept, n_kept + found.pos_unclassified + found.neg_unclassified, z),
      auc_estimate(found.auc, found.variance, AucInterval::logit, z), measure(c, prevalence, z)};
}

// Training sets overlap, so J folds are worth far less than J test sets: the variance of their mean
// is 1 / J + 1 / (K - 1) times that of one (Nadeau and Bengio 2003).
inline Performance pooled_performance(const std::vector<Assessment>& folds, double n_folds,
                                      double prevalence, double z) {
  const auto inflation = [&](double n_used) { return 1 / n_used + 1 / (n_folds - 1); };
  const auto n_used = static_cast<double>(folds.size());
  Assessment effective = detail::add_counts(folds, 1 / (n_used * inflation(n_used)));
  Moments aucs;
  for (const Assessment& fold : folds) {
    if (!std::isnan(fold.auc)) aucs.add(fold.auc);
  }
  effective.auc = aucs.mean();
  effective.variance = aucs.variance() * inflation(aucs.count());
  Performance pooled = performance(effective, prevalence, z);
  pooled.mean = detail::add_counts(folds, n_folds / n_used);
  return pooled;
}

}  // namespace rocrange
