// The empirical ROC curve under the design's weights, with bootstrap intervals.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../numerics/executor.h"
#include "../resampling/bootstrap.h"
#include "question.h"

namespace rocrange::tds {

// The weighted curve of one sample, which must outlive it.
class Nonparametric {
 public:
  explicit Nonparametric(const DependentSample& sample)
      : sample_(sample),
        verified_(sample, Method::np),
        empirical_(empirical(verified_, verified_.markers())) {}

  // The full AUC has an analytic variance. The rest get percentile intervals, if `n_boot` is not 0.
  std::vector<Estimate> answers(const std::vector<Question>& questions, double confidence,
                                std::size_t n_boot, std::uint64_t seed, Executor& executor) const {
    std::vector<std::vector<double>> replicates(questions.size(),
                                                std::vector<double>(n_boot, kNaN));
    const BootPlan plan{n_boot, seed, Within::components};
    for_each_replicate<Curve>(
        empirical_.cohort(), plan, executor, [&](const Replicate& replicate, Curve& curve) {
          reweigh(replicate.weights, curve);
          for (std::size_t q = 0; q < questions.size() && curve.has_both_classes(); ++q) {
            replicates[q][replicate.index] = questions[q].read(curve);
          }
        });
    std::vector<Estimate> estimates;
    for (std::size_t q = 0; q < questions.size(); ++q) {
      const Linearised found = questions[q].ask(empirical_);
      const double error = std::sqrt(empirical_.design().variance(found).value);
      estimates.push_back(questions[q].from == 0 && questions[q].to == 1
                              ? probit_interval(found.value, error, 1, critical_value(confidence))
                              : percentile_interval(found.value, replicates[q], confidence));
    }
    return estimates;
  }

 private:
  // The curve of a bootstrap sample, whose weights are estimated anew.
  void reweigh(const std::vector<double>& times, Curve& curve) const {
    Tally tally(sample_.n_regions());
    for (std::size_t i = 0; i < sample_.subjects.size(); ++i)
      tally.add(sample_.subjects[i], times[i]);
    const std::vector<double> factors = region_factors(tally.random.data(), tally.sampled);
    empirical_.scores().trace(
        [&](std::uint32_t i) { return times[i] * factors[sample_.subjects[i].region]; }, curve);
  }

  const DependentSample& sample_;
  Verified verified_;
  Estimator empirical_;
};

}  // namespace rocrange::tds
