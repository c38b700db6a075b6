// The empirical ROC curve under the design's weights, with bootstrap intervals.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../numerics/executor.h"
#include "../resampling/bootstrap.h"
#include "empirical.h"

namespace rocrange::tds {

// The weighted curve of one sample, which must outlive it.
class Nonparametric {
 public:
  explicit Nonparametric(const DependentSample& sample)
      : sample_(sample),
        weights_(design_weights(sample, Method::np)),
        empirical_(sample.subjects, weights_, markers_of(sample.subjects)) {}
  Nonparametric(const Nonparametric&) = delete;
  Nonparametric& operator=(const Nonparametric&) = delete;

  // The full AUC has an analytic variance. The rest get percentile intervals, if `n_boot` is not 0.
  std::vector<Estimate> answers(const std::vector<Question>& questions, double confidence,
                                std::size_t n_boot, std::uint64_t seed, Executor& executor) const {
    std::vector<std::vector<double>> replicates(questions.size(),
                                                std::vector<double>(n_boot, kNaN));
    const BootPlan plan{n_boot, seed, Within::strata};
    for_each_replicate<Curve>(
        cohort_of(sample_.subjects), plan, executor, [&](const Replicate& replicate, Curve& curve) {
          reweigh(replicate.weights, curve);
          for (std::size_t q = 0; q < questions.size() && curve.has_both_classes(); ++q) {
            replicates[q][replicate.index] = read(curve, questions[q]);
          }
        });
    std::vector<Estimate> estimates;
    for (std::size_t q = 0; q < questions.size(); ++q) {
      const double value = empirical_.value(questions[q]);
      estimates.push_back(
          questions[q].from == 0 && questions[q].to == 1
              ? probit_interval(value, empirical_.error(empirical_.influence(questions[q])), 1,
                                critical_value(confidence))
              : percentile_interval(value, replicates[q], confidence));
    }
    return estimates;
  }

 private:
  // The curve of a bootstrap sample, whose weights are estimated anew.
  void reweigh(const std::vector<double>& times, Curve& curve) const {
    Tally tally(sample_.n_regions());
    for (std::size_t i = 0; i < times.size(); ++i) tally.add(sample_.subjects[i], times[i]);
    const RegionWeights weights(tally.random, tally.sampled);
    empirical_.scores().trace(
        [&](std::uint32_t i) { return times[i] * weights.of_subject[sample_.subjects[i].region]; },
        curve);
  }

  const DependentSample& sample_;
  RegionWeights weights_;
  Empirical empirical_;
};

}  // namespace rocrange::tds
