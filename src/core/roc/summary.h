// An area with its interval and its test against chance, of one study or over held-out folds.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "estimator.h"

namespace rocrange {

enum class AucInterval : std::uint8_t { logit, wald };

// A variance of 0 gives no interval. The AUC of matched pairs is the proportion of them that is in
// order, so Wilson's interval serves for their share of the weight.
inline Estimate area_interval(double area, const Variance& variance, AucInterval kind,
                              double confidence, const AreaScope& scope = {}) {
  const double width = scope.most() - scope.least();
  const double p = (area - scope.least()) / width;
  const double error = std::sqrt(variance.value) / width;
  const double reach = error * critical_value(confidence, variance.df);
  const double factor = std::exp(reach / (p * (1 - p)));
  Estimate found{p, p / (p + (1 - p) * factor), p / (p + (1 - p) / factor)};
  if (kind == AucInterval::wald) found = {p, std::max(0.0, p - reach), std::min(1.0, p + reach)};
  if (!(error > 0)) found = {p};
  if (kind == AucInterval::logit && scope.rates.is_whole() && variance.in_pairs > 0 && error >= 0) {
    // Ties and weights change the number of pairs that the variance is worth.
    const double n =
        error > 0 ? p * (1 - p) / (error * error) * (1 + 1 / variance.df) : variance.n_pairs;
    const Estimate wilson = wilson_interval(p * n, n, critical_value(confidence));
    const auto mix = [&](double own, double of_pairs) {
      return error > 0 ? own + variance.in_pairs * (of_pairs - own) : of_pairs;
    };
    found = {p, mix(found.low, wilson.low), mix(found.high, wilson.high)};
  }
  return {area, scope.least() + width * found.low, scope.least() + width * found.high,
          width * error};
}

// Wald's test of the AUC's logit against 0.
inline double logit_p_value(double auc, const Variance& variance) {
  const double statistic = std::log(auc / (1 - auc)) * auc * (1 - auc) / std::sqrt(variance.value);
  return variance.value > 0 ? 2 * student_tail(std::abs(statistic), variance.df) : kNaN;
}

// The mean over the folds of one or more repeats of K-fold cross-validation. Only predictions of
// one fold are compared: those of different folds come from different models, and leaving a case
// out lowers its own prediction. Each fold is in the others' training sets, which can double its
// sampling variance without showing in the folds' spread.
class FoldMean {
 public:
  void add(double value, double sampling_variance) {
    if (!std::isnan(value)) values_.add(value);
    if (!std::isnan(sampling_variance)) within_.add(sampling_variance);
  }

  double mean() const { return values_.mean(); }

  // Widened so that a normal interval will do.
  double variance(double n_repeats, double confidence) const {
    const double between = t_widening(confidence, values_.count() - 1) * values_.variance();
    return std::fmax(between, 2 * within_.mean()) / std::max(1.0, values_.count() / n_repeats);
  }

 private:
  Moments values_;
  Moments within_;
};

// The area of one marker, or those of two with the variance of their difference.
struct Areas {
  double first = kNaN;
  double second = 0;
  Variance variance{};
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
};

// A study, which is one fold unless its markers are held-out predictions.
class Study {
 public:
  explicit Study(Cohort cohort) : whole_(std::move(cohort)) {
    if (!whole_.cohort().has_folds()) return;
    for (Cohort& fold : whole_.cohort().folds()) folds_.emplace_back(std::move(fold));
  }

  const Designs& whole() const { return whole_; }
  const std::vector<Designs>& folds() const { return folds_; }

  double area(const Marker& marker, const AreaScope& scope) const {
    const auto of_fold = [&](const Designs& fold) {
      return Areas{Estimator(fold, marker).area_value(scope)};
    };
    return over_folds(of_fold, kNaN).first;
  }

  // The first less the second, if there is one. Both must have the same gaps.
  Areas contrast(const std::vector<Marker>& markers, const AreaScope& scope,
                 double confidence) const {
    const auto of_fold = [&](const Designs& fold) {
      const Estimator estimator(fold, markers[0]);
      Linearised difference = estimator.area(scope);
      Areas areas{difference.value};
      if (markers.size() > 1) {
        const Linearised second = Estimator(fold, markers[1]).area(scope);
        areas.second = second.value;
        difference -= second;
      }
      areas.variance = estimator.design().variance(difference);
      return areas;
    };
    return over_folds(of_fold, confidence);
  }

  // The test is Mann and Whitney's where the classes can be exchanged within strata. A partial
  // area has none: it rests on too few controls for a normal tail.
  AreaSummary summarise(const Marker& marker, const AreaScope& scope, AucInterval kind,
                        double confidence) const {
    double null_variance = 0;
    const auto of_fold = [&](const Designs& fold) {
      const Estimator estimator(fold, marker);
      const Linearised area = estimator.area(scope);
      if (!std::isnan(area.value)) null_variance += std::abs(estimator.null_variance());
      return Areas{area.value, 0, estimator.design().variance(area)};
    };
    const Areas found = over_folds(of_fold, confidence);
    if (std::isnan(found.first)) return {};
    const Cohort& cohort = whole_.cohort();
    const bool is_rank_test = folds_.empty() && cohort.weights_are_counts() &&
                              !cohort.has_subjects() && cohort.n_covariates() == 0 &&
                              corrections_of(cohort).empty();
    const double p_value =
        is_rank_test ? 2 * normal_cdf(-std::abs(found.first - 0.5) / std::sqrt(null_variance))
                     : logit_p_value(found.first, found.variance);
    return {area_interval(found.first, found.variance, kind, confidence, scope),
            scope.rates.is_whole() ? (null_variance == 0 ? 1 : p_value) : kNaN, null_variance == 0};
  }

 private:
  template <class OfFold>
  Areas over_folds(OfFold of_fold, double confidence) const {
    if (folds_.empty()) return of_fold(whole_);
    FoldMean difference;
    Moments second;
    for (const Designs& fold : folds_) {
      const Areas own = of_fold(fold);
      difference.add(own.first - own.second, own.variance.value);
      if (!std::isnan(own.first)) second.add(own.second);
    }
    return {
        difference.mean() + second.mean(),
        second.mean(),
        {std::isnan(confidence) ? kNaN
                                : difference.variance(whole_.cohort().n_repeats(), confidence)}};
  }

  Designs whole_;
  std::vector<Designs> folds_;
};

}  // namespace rocrange
