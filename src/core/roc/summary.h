// An area with its interval and its test against chance, of one study or over held-out folds.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "area_interval.h"
#include "estimator.h"
#include "fold_mean.h"
#include "heterogeneity.h"
#include "steps.h"

namespace rocrange {

// The area of one marker, or those of two with the variance of their difference.
struct Areas {
  double first = kNaN;
  double second = 0;
  AreaVariance variance{};
  double bias = 0;  // from the curves' steps, as far as it can be told
};

// The independent samples of each class that have a value of the marker.
inline std::array<double, 2> class_sizes(const Cohort& cohort, const Column& marker) {
  std::array<double, 2> n{};
  Column::Reader read(marker);
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    if (cohort[i].lost || std::isnan(read(cohort[i].row))) continue;
    const double if_positive = cohort.copies(i) * static_cast<double>(cohort[i].positive);
    n = {n[0] + (cohort.copies(i) - if_positive), n[1] + if_positive};
  }
  return {std::round(n[0]), std::round(n[1])};
}

struct AreaSummary {
  Estimate area;
  double p_value = kNaN;
  bool constant = false;
  Heterogeneity heterogeneity{};
};

// A study, which is one fold unless its markers are held-out predictions.
class Study {
 public:
  explicit Study(Cohort cohort) : whole_(std::move(cohort)) {
    if (!whole_.cohort().has_folds()) return;
    for (Cohort& fold : whole_.cohort().folds()) folds_.emplace_back(std::move(fold));
    double sum = 0;
    double squares = 0;
    for (const Designs& fold : folds_) {
      sum += size_of(fold);
      squares += size_of(fold) * size_of(fold);
    }
    full_size_ = squares / sum / 2;
  }

  const Designs& whole() const { return whole_; }
  const std::vector<Designs>& folds() const { return folds_; }

  // Folds count alike, as is usual, unless one has less than half the size of a typical sample's.
  double weight_of(const Designs& fold) const { return std::min(1.0, size_of(fold) / full_size_); }

  // What strata and folds add to the step of the pooled curve. A fold's area is read off its own
  // curve, so where that is cut at a true positive rate its cases make steps too.
  double extra_step(const Column& marker, const AreaScope& scope) const {
    if (scope.rates.is_whole() || (folds_.empty() && whole_.cohort().n_strata() < 2)) return 0;
    const auto of_fold = [&](const Designs& fold) {
      return Areas{mean_step(fold.of(marker)->design),
                   1 / (class_sizes(fold.cohort(), marker)[1] + 1)};
    };
    const Areas steps = over_folds(of_fold, kNaN);
    const auto n = class_sizes(whole_.cohort(), marker);
    const double of_controls = std::fmax(0, steps.first - 1 / (n[0] + 1));
    const double of_cases = scope.rates.bottom > 0 || scope.rates.top < 1
                                ? std::fmax(0, steps.second - 1 / (n[1] + 1))
                                : 0;
    return scope.rates.left > 0 || scope.rates.right < 1 ? of_controls + of_cases
                                                         : std::max(of_controls, of_cases);
  }

  double area(const Marker& marker, const AreaScope& scope) const {
    const auto of_fold = [&](const Designs& fold) {
      return Areas{Estimator(fold, marker).area_value(scope)};
    };
    return over_folds(of_fold, kNaN).first;
  }

  // The first less the second, if there is one. Both must have the same gaps.
  Areas contrast(const std::vector<Marker>& markers, const AreaScope& scope,
                 double confidence) const {
    const double step = extra_step(markers[0].values, scope);
    const auto of_fold = [&](const Designs& fold) {
      const Estimator estimator(fold, markers[0]);
      Linearised difference = estimator.area(scope);
      Areas areas{difference.value, 0, {}, bias_of(estimator, scope, step)};
      if (markers.size() > 1) {
        const Estimator other(fold, markers[1]);
        const Linearised second = other.area(scope);
        areas.second = second.value;
        areas.bias -= bias_of(other, scope, step);
        difference -= second;
      }
      areas.variance = estimator.variance(difference);
      // DeLong's test of plain samples is referred to the normal, as published.
      if (!estimator.design().counts_independent_samples())
        areas.variance.df = areas.variance.df_of_classes();
      return areas;
    };
    return over_folds(of_fold, confidence);
  }

  // The test is Mann and Whitney's where the classes can be exchanged within strata. Elsewhere it
  // takes the null variance, or the estimate's own if the classes differ too much in spread for
  // that. A partial area has no test: it rests on too few controls for a normal tail.
  AreaSummary summarise(const Marker& marker, const AreaScope& scope, AucInterval kind,
                        double confidence) const {
    const double step = extra_step(marker.values, scope);
    double null_variance = 0;
    double p_value = kNaN;
    Heterogeneity heterogeneity;
    const auto of_fold = [&](const Designs& fold) {
      const Estimator estimator(fold, marker);
      const Linearised area = estimator.area(scope);
      if (std::isnan(area.value)) return Areas{};
      const AreaVariance variance = estimator.variance(area);
      if (folds_.empty() && scope.rates.is_whole())
        heterogeneity = find_heterogeneity(estimator, every_sample);
      if (estimator.cohort().has_rank_test()) {
        const RankTest test = estimator.rank_test();
        null_variance += test.variance();
        p_value = test.p_value(area.value);
      } else {
        const double own = estimator.null_variance(variance.n);
        null_variance += own;
        p_value =
            2 * normal_cdf(-std::abs(area.value - 0.5) / std::sqrt(std::max(variance.value, own)));
      }
      return Areas{area.value, 0, variance, bias_of(estimator, scope, step)};
    };
    const Areas found = over_folds(of_fold, confidence);
    if (std::isnan(found.first)) return {};
    if (!folds_.empty()) p_value = logit_p_value(found.first, found.variance);
    const auto around = [&](double shift) {
      const double area = found.first + shift;
      const bool is_inside = area > scope.least() && area < scope.most();
      return shift == 0 || is_inside ? area_interval(area, found.variance, kind, confidence, scope)
                                     : Estimate{area, scope.least(), scope.most()};
    };
    Estimate estimate =
        null_variance == 0 ? Estimate{found.first, kNaN, kNaN, around(0).std_error} : around(0);
    if (found.bias != 0 && !std::isnan(estimate.low)) {
      estimate.low = std::min(estimate.low, around(-std::abs(found.bias)).low);
      estimate.high = std::max(estimate.high, around(std::abs(found.bias)).high);
    }
    return {estimate, scope.rates.is_whole() ? (null_variance == 0 ? 1 : p_value) : kNaN,
            null_variance == 0, heterogeneity};
  }

  // The one-sided test of an AUC above one half. It is 1 where nothing can be compared.
  double p_greater(const Marker& marker) const {
    const Estimator estimator(whole_, marker);
    const double auc = estimator.area_value();
    if (std::isnan(auc)) return 1;
    if (estimator.cohort().has_rank_test()) {
      const RankTest test = estimator.rank_test();
      return test.variance() > 0 ? test.p_greater(auc, estimator.variance(estimator.area()).value)
                                 : 1;
    }
    const double p = summarise(marker, {}, AucInterval::wald, 0.95).p_value;
    return p < 1 ? (auc > 0.5 ? p / 2 : 1 - p / 2) : 1;
  }

 private:
  static double size_of(const Designs& fold) {
    double n = 0;
    for (std::uint32_t i = 0; i < fold.cohort().size(); ++i) n += fold.cohort().copies(i);
    return n;
  }

  double bias_of(const Estimator& estimator, const AreaScope& scope, double step) const {
    return step > 0 ? step * bias_per_step(estimator.curve(), scope, !folds_.empty()) : 0;
  }

  template <class OfFold>
  Areas over_folds(OfFold of_fold, double confidence) const {
    if (folds_.empty()) return of_fold(whole_);
    FoldMean difference;
    FoldMean second;
    FoldMean bias;
    std::array<double, 2> n{};
    for (const Designs& fold : folds_) {
      const Areas own = of_fold(fold);
      if (std::isnan(own.first)) continue;
      const double weight = weight_of(fold);
      difference.add(own.first - own.second, own.variance.value, weight);
      second.add(own.second, 0, weight);
      bias.add(own.bias, 0, weight);
      for (const std::size_t side : {0, 1})
        n[side] += std::isinf(own.variance.n[side]) ? 1 : own.variance.n[side];
    }
    const Cohort& cohort = whole_.cohort();
    AreaVariance variance{
        {std::isnan(confidence) ? kNaN : difference.variance(cohort, confidence)}};
    // For a small class or an AUC near 1. As the folds overlap, their samples count half.
    for (const std::size_t side : {0, 1}) {
      variance.n[side] = n[side] / cohort.n_repeats() / (2 * cohort.selection_factor());
      variance.of_class[side] = variance.value * n[1 - side] / (n[0] + n[1]);
    }
    return {difference.mean() + second.mean(), second.mean(), variance, bias.mean()};
  }

  Designs whole_;
  std::vector<Designs> folds_;
  double full_size_ = 0;
};

}  // namespace rocrange
