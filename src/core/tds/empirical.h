// The weighted empirical curve of some values, and each subject's influence on what is read off it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../roc/area.h"
#include "question.h"

namespace rocrange::tds {

// Its strata are the design's components.
inline Cohort cohort_of(const std::vector<Subject>& subjects) {
  std::vector<rocrange::Sample> samples;
  samples.reserve(subjects.size());
  for (std::uint32_t i = 0; i < subjects.size(); ++i) {
    samples.push_back({i, static_cast<std::uint32_t>(subjects[i].component()), subjects[i].d == 1});
  }
  const SampleColumns columns{samples.size()};
  return {columns, std::move(samples)};
}

inline std::vector<double> markers_of(const std::vector<Subject>& subjects) {
  std::vector<double> values(subjects.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = subjects[i].y;
  return values;
}

// Inside a tie the curve is a straight line, so its area is the AUC.
inline double read(const Curve& curve, const Question& question) {
  if (question.is_area()) return area_under(curve, {{question.from, question.to, 0, 1}});
  double rate = kNaN;
  read_curve(curve, {question.from * (1 + 1e-12)}, [&](double tpr) { rate = tpr; });
  return rate;
}

// The subjects and the weights must outlive it.
class Empirical {
 public:
  Empirical(const std::vector<Subject>& subjects, const RegionWeights& weights,
            const std::vector<double>& values)
      : subjects_(subjects),
        weights_(weights),
        scores_({Column(values.data())}, cohort_of(subjects)),
        curve_(scores_.curve([this](std::uint32_t i) { return weight(i); })) {
    std::array<Index, 2> n_used{};
    for (std::uint32_t i = 0; i < subjects.size(); ++i)
      n_used[subjects[i].d] += static_cast<Index>(weight(i) > 0);
    for (const int d : {0, 1}) {
      if (n_used[d] < 2) throw Failure(Cause::too_few, d, n_used[d]);
    }
  }

  const Scores& scores() const { return scores_; }
  double value(const Question& question) const { return read(curve_, question); }

  // The derivative of value() in each subject's weight.
  Vector influence(const Question& question) const {
    if (question.is_area()) {
      const double low = rate_at(question.from);
      const double high = rate_at(question.to);
      return centred([&](bool positive, const Point& from, const Point& to) {
        return positive ? -mean_within(from.fp / curve_.n_neg(), to.fp / curve_.n_neg(),
                                       question.from, question.to)
                        : mean_within(from.tp / curve_.n_pos(), to.tp / curve_.n_pos(), low, high);
      });
    }
    const double along = question.from + value(question);
    const auto called = [&](const Point& from, const Point& to) {
      const auto way = [&](const Point& p) {
        return p.tp / curve_.n_pos() + p.fp / curve_.n_neg();
      };
      return std::clamp((along - way(from)) / (way(to) - way(from)), 0.0, 1.0);
    };
    // The slope is taken on either side, as far as the false positive rate itself is uncertain. The
    // variance needs its mean square.
    const double reach = 2 * error(centred([&](bool positive, const Point& from, const Point& to) {
                           return positive ? 0 : called(from, to);
                         }));
    Moments squares;
    for (const double end :
         {std::max(0.0, question.from - reach), std::min(1.0, question.from + reach)}) {
      if (end != question.from)
        squares.add(std::pow((rate_at(end) - value(question)) / (end - question.from), 2));
    }
    const double slope = squares.count() > 0 ? std::sqrt(squares.mean()) : 0;
    return centred([&](bool positive, const Point& from, const Point& to) {
      return called(from, to) * (positive ? 1 : -slope);
    });
  }

  double error(const Vector& influence) const {
    return weighted_influence(subjects_, weights_, influence).norm();
  }

  // Kish's effective number.
  double effective_cases() const {
    double squares = 0;
    for (std::uint32_t i = 0; i < subjects_.size(); ++i)
      squares += subjects_[i].d * weight(i) * weight(i);
    return curve_.n_pos() * curve_.n_pos() / squares;
  }

 private:
  double weight(Index i) const { return weights_.of_subject[subjects_[i].region]; }

  double rate_at(double fpr) const { return read(curve_, {fpr, kNaN, true, {}}); }

  // The mean of a value that runs evenly from a to b, when it is held between low and high.
  static double mean_within(double a, double b, double low, double high) {
    const double first = std::clamp(a, low, high);
    const double last = std::clamp(b, low, high);
    if (first == last) return first;
    return ((first - a) * low + (last - first) * (first + last) / 2 + (b - last) * high) / (b - a);
  }

  // From of(class, the ends of the subject's step on the curve), less its mean in the class.
  template <class Of>
  Vector centred(Of of) const {
    Vector g = Vector::Zero(static_cast<Index>(subjects_.size()));
    std::array<double, 2> sums{};
    std::size_t k = 1;
    for (const Scores::Entry& entry : scores_.entries()) {
      if (weight(entry.sample) == 0) continue;
      if (curve_.points[k].score != entry.score) ++k;
      g[entry.sample] = of(entry.positive, curve_.points[k - 1], curve_.points[k]);
      sums[entry.positive ? 1 : 0] += weight(entry.sample) * g[entry.sample];
    }
    for (Index i = 0; i < g.size(); ++i) {
      const double mass = subjects_[i].d == 1 ? curve_.n_pos() : curve_.n_neg();
      g[i] = weight(i) > 0 ? (g[i] - sums[subjects_[i].d] / mass) / mass : 0;
    }
    return g;
  }

  const std::vector<Subject>& subjects_;
  const RegionWeights& weights_;
  Scores scores_;
  Curve curve_;
};

}  // namespace rocrange::tds
