// The empirical ROC curve under the design's weights.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../executor.h"
#include "../random.h"
#include "../roc/delong.h"
#include "question.h"

namespace rocrange::tds {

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
    const auto members = members_of_components();
    executor.for_each(n_boot, 1, [&](std::size_t b, std::size_t /*worker*/) {
      const Curve curve = resample(members, RandomStream(seed, b));
      for (std::size_t q = 0; q < questions.size() && curve.has_both_classes(); ++q) {
        replicates[q][b] = read(curve, questions[q]);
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
  using Members = std::vector<std::vector<std::uint32_t>>;

  static Cohort cohort_of(const Sample& sample) {
    Cohort cohort;
    for (std::uint32_t i = 0; i < sample.subjects.size(); ++i) {
      cohort.push_back({i, 0, sample.subjects[i].d == 1});
    }
    return cohort;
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
        centred_placements(scores_, curve_, {cohort_of(sample_), of_subject_.data(), false});
    Vector g(sample_.size());
    for (Index i = 0; i < g.size(); ++i) {
      const double class_mass = sample_.subjects[i].d == 1 ? curve_.n_pos() : curve_.n_neg();
      g[i] = of_subject_[i] > 0 ? placements[i] / class_mass : 0;
    }
    return weighted_influence(sample_.subjects, weights_, g).norm();
  }

  Members members_of_components() const {
    Members members(sample_.n_regions() + 1);
    for (std::uint32_t i = 0; i < sample_.subjects.size(); ++i) {
      members[sample_.subjects[i].component()].push_back(i);
    }
    return members;
  }

  // Draws within components, and estimates the weights anew.
  Curve resample(const Members& members, RandomStream random) const {
    std::vector<double> times(sample_.subjects.size());
    Tally tally(sample_.n_regions());
    for (const auto& component : members) {
      for (std::size_t draw = 0; draw < component.size(); ++draw) {
        const std::uint32_t i =
            component[random.below(static_cast<std::uint32_t>(component.size()))];
        times[i] += 1;
        tally.add(sample_.subjects[i]);
      }
    }
    const RegionWeights weights(tally.random, tally.sampled);
    return scores_.curve(
        [&](std::uint32_t i) { return times[i] * weights.of_subject[sample_.subjects[i].region]; });
  }

  const Sample& sample_;
  RegionWeights weights_;
  Scores scores_;
  std::vector<double> of_subject_;
  Curve curve_;
};

}  // namespace rocrange::tds
