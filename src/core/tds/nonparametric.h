// The empirical ROC curve under the design's weights.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../executor.h"
#include "../resampling/bootstrap.h"
#include "../roc/delong.h"
#include "question.h"

namespace rocrange::tds {

// The weighted curve of one sample, which must outlive it.
class Nonparametric {
 public:
  // `weighting` is the method whose weights to use.
  explicit Nonparametric(const Sample& sample, Method weighting = Method::np)
      : sample_(sample), weights_(design_weights(sample, weighting)), scores_(rank(sample)) {
    std::array<Index, 2> n_used{};
    for (const Subject& subject : sample.subjects) {
      of_subject_.push_back(weights_.of_subject[subject.region]);
      n_used[subject.d] += static_cast<Index>(of_subject_.back() > 0);
    }
    for (const int d : {0, 1}) {
      if (n_used[d] < 2) throw Failure(Cause::too_few, d, n_used[d]);
    }
    curve_ = scores_.curve([this](std::uint32_t i) { return of_subject_[i]; });
  }

  // The full AUC has an analytic variance. The rest get percentile intervals, if `n_boot` is not 0.
  std::vector<Estimate> answers(const std::vector<Question>& questions, double confidence,
                                std::size_t n_boot, std::uint64_t seed, Executor& executor) const {
    std::vector<std::vector<double>> replicates(questions.size(),
                                                std::vector<double>(n_boot, kNaN));
    const BootPlan plan{n_boot, seed, Within::strata};
    for_each_replicate<Curve>(
        cohort_of(sample_), plan, executor, [&](const Replicate& replicate, Curve& curve) {
          reweigh(replicate.weights, curve);
          for (std::size_t q = 0; q < questions.size() && curve.has_both_classes(); ++q) {
            replicates[q][replicate.index] = read(curve, questions[q]);
          }
        });
    std::vector<Estimate> estimates;
    for (std::size_t q = 0; q < questions.size(); ++q) {
      const double value = read(curve_, questions[q]);
      estimates.push_back(questions[q].from == 0 && questions[q].to == 1
                              ? probit_estimate(value, auc_error(), 1, critical_value(confidence))
                              : percentile_estimate(value, replicates[q], confidence));
    }
    return estimates;
  }

 private:
  // Its strata are the design's components.
  static Cohort cohort_of(const Sample& sample, const double* weights = nullptr) {
    std::vector<rocrange::Sample> samples;
    samples.reserve(sample.subjects.size());
    for (std::uint32_t i = 0; i < sample.subjects.size(); ++i) {
      const Subject& subject = sample.subjects[i];
      samples.push_back({i, static_cast<std::uint32_t>(subject.component()), subject.d == 1});
    }
    const SampleColumns columns{samples.size(), nullptr, weights, weights == nullptr};
    return {columns, std::move(samples)};
  }

  static Scores rank(const Sample& sample) {
    std::vector<double> values;
    values.reserve(sample.subjects.size());
    for (const Subject& subject : sample.subjects) values.push_back(subject.y);
    return {{Column(values.data())}, cohort_of(sample)};
  }

  // A point is the highest that does not pass the false positive rate.
  static double read(const Curve& curve, const Question& question) {
    if (question.is_area()) return area_under(curve, {{question.from, question.to, 0, 1}});
    const auto is_within = [&](const Point& p) {
      return p.fp / curve.n_neg() <= question.from + 1e-12;
    };
    return (std::partition_point(curve.points.begin(), curve.points.end(), is_within) - 1)->tp /
           curve.n_pos();
  }

  double auc_error() const {
    const std::vector<double> placements =
        centred_placements(scores_, curve_, cohort_of(sample_, of_subject_.data()));
    Vector g(sample_.size());
    for (Index i = 0; i < g.size(); ++i) {
      const double class_mass = sample_.subjects[i].d == 1 ? curve_.n_pos() : curve_.n_neg();
      g[i] = of_subject_[i] > 0 ? placements[i] / class_mass : 0;
    }
    return weighted_influence(sample_.subjects, weights_, g).norm();
  }

  // The curve of a bootstrap sample, whose weights are estimated anew.
  void reweigh(const std::vector<double>& times, Curve& curve) const {
    Tally tally(sample_.n_regions());
    for (std::size_t i = 0; i < times.size(); ++i) tally.add(sample_.subjects[i], times[i]);
    const RegionWeights weights(tally.random, tally.sampled);
    scores_.trace(
        [&](std::uint32_t i) { return times[i] * weights.of_subject[sample_.subjects[i].region]; },
        curve);
  }

  const Sample& sample_;
  RegionWeights weights_;
  Scores scores_;
  std::vector<double> of_subject_;
  Curve curve_;
};

}  // namespace rocrange::tds
