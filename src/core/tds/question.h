// What can be asked of a fit, and the empirical and the binormal answer.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "../roc/estimator.h"
#include "targets.h"

namespace rocrange::tds {

// The true positive rate at `from`, or the area between two false positive rates.
struct Question {
  double from = 0;
  double to = kNaN;
  bool is_pooled = true;
  std::vector<double> covariates;

  bool is_area() const { return !std::isnan(to); }
  double most() const { return is_area() ? to - from : 1; }

  // Inside a tie the curve is a straight line, so its area is the AUC.
  double read(const Curve& curve) const {
    return is_area() ? area_under(curve, {{from, to, 0, 1}}) : tpr_at(curve, from);
  }
  Linearised ask(const Estimator& estimator) const {
    return is_area() ? estimator.area({{from, to, 0, 1}}) : estimator.tpr(from);
  }
};

// The weighted empirical curve of one value for each subject. `values` must outlive it.
inline Estimator empirical(const Verified& verified, const std::vector<double>& values) {
  std::array<Index, 2> n_used{};
  const Design& design = verified.design();
  for (std::uint32_t i = 0; i < design.cohort().size(); ++i)
    n_used[design.cohort()[i].positive] += static_cast<Index>(design.weights()[i] > 0);
  for (const int d : {0, 1}) {
    if (n_used[d] < 2) throw Failure(Cause::too_few, d, n_used[d]);
  }
  Estimator estimator(verified.aligned(), {Column(values.data())});
  // Sorted now, so that several threads can ask it.
  estimator.scores();
  return estimator;
}

// On the probit scale: a plain interval covers too seldom near 1.
inline Estimate probit_interval(double value, double std_error, double most, double z) {
  const double share = std::clamp(value / most, 0.0, 1.0);
  if (share == 0 || share == 1) return {most * share, most * share, most * share, std_error};
  const double probit = normal_quantile(share);
  const double reach = z * std_error / most / normal_density(probit);
  return {value, most * normal_cdf(probit - reach), most * normal_cdf(probit + reach), std_error};
}

inline Target target_of(const Fit& fit, const Question& question) {
  if (!question.is_area() && (question.from == 0 || question.from == 1)) {
    Target corner = fit.new_target();
    corner.value = question.from;
    return corner;
  }
  if (question.is_pooled) {
    return question.is_area() ? pooled_area(fit, question.from, question.to)
                              : pooled_roc(fit, question.from);
  }
  const Matrix z = fit.frame.units.regressors(
      Eigen::Map<const Matrix>(question.covariates.data(), fit.frame.z.rows() - 1, 1));
  return question.is_area() ? specific_area(fit, z.data(), question.from, question.to)
                            : specific_roc(fit, z.data(), question.from);
}

inline Estimate answer(const Fit& fit, const Question& question, double z) {
  const Target target = target_of(fit, question);
  return probit_interval(target.value, fit.influence(target).norm(), question.most(), z);
}

}  // namespace rocrange::tds
