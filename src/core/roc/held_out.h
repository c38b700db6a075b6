// The mean curve of held-out predictions, and the AUC of a model that is refitted in folds.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "compare.h"

namespace rocrange {

// The mean of the folds' true positive rates at each of `rising_fpr`, with a pointwise band.
inline std::vector<Estimate> mean_curve(const Study& study, const Marker& marker,
                                        const std::vector<double>& rising_fpr, double confidence) {
  const Cohort& cohort = study.whole().cohort();
  const double n_pos = class_sizes(cohort, marker.values)[1];
  std::vector<FoldMean> rates(rising_fpr.size());
  for (const Designs& fold : study.folds()) {
    const Curve curve = Estimator(fold, marker).curve();
    auto rate = rates.begin();
    const double weight = study.weight_of(fold);
    if (curve.has_both_classes())
      read_curve(curve, rising_fpr, [&](double tpr) { rate++->add(tpr, 0, weight); });
  }
  std::vector<Estimate> band;
  for (const FoldMean& rate : rates) {
    const double of_sample = rate.mean() * (1 - rate.mean());
    const double n = std::fmin(n_pos / 2, of_sample / rate.variance(cohort, confidence));
    band.push_back(wilson_interval(rate.mean() * n, n, critical_value(confidence)));
  }
  return band;
}

// Every row's score by the model of all rows, and by each fold's.
struct Refits {
  Column full;
  std::vector<Column> of_fold;  // round by round
};

// A model's AUC by repeated cross-validation, or the difference between two models'.
//
// Its variance is DeLong's plus a term for the samples' second role, as training data. That term is
// what the fitted coefficients add to the variance of a sample's placement. A fold's model lacks
// one part in K of the data, so it differs from the full model by 1 / (K - 1) of that.
class ModelValidation {
 public:
  // `folds` has each row's fold, from 1, in each round.
  ModelValidation(const Cohort& cohort, std::vector<Column> folds, std::size_t n_folds)
      : designs_(cohort), folds_(std::move(folds)), n_folds_(n_folds) {}

  Areas compare(const std::vector<Refits>& models) const {
    const Cohort& cohort = designs_.cohort();
    std::array<Moments, 2> aucs;
    std::vector<double> placements(cohort.n_rows());
    Moments of_training;
    const std::vector<double> full =
        gaps(models, designs_, [](const Refits& model) { return model.full; });
    for (std::size_t k = 0; k < folds_.size() * n_folds_; ++k) {
      const auto of_fold = [k](const Refits& model) { return model.of_fold[k]; };
      const auto is_held_out = [&](std::uint32_t i) {
        return folds_[k / n_folds_][cohort[i].row] == static_cast<double>(k % n_folds_ + 1);
      };
      const Designs fold(cohort.subset(is_held_out));
      const Cohort& held_out = fold.cohort();
      std::array<double, 2> own{};
      const std::vector<double> within = gaps(models, fold, of_fold, &own);
      if (std::isnan(own[0])) continue;
      for (std::size_t m = 0; m < own.size(); ++m) aucs[m].add(own[m]);
      for (std::uint32_t i = 0; i < held_out.size(); ++i) {
        placements[held_out[i].row] +=
            (within[i] + own[0] - own[1]) / static_cast<double>(folds_.size());
      }
      std::vector<double> shifts = gaps(models, designs_, of_fold);
      for (std::uint32_t i = 0; i < cohort.size(); ++i) shifts[i] -= full[i];
      of_training.add(variance_of(shifts).value);
    }
    std::vector<double> centred(cohort.size());
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      centred[i] = placements[cohort[i].row] - (aucs[0].mean() - aucs[1].mean());
    }
    Variance variance = variance_of(centred);
    variance.value += static_cast<double>(n_folds_ - 1) * of_training.mean();
    return {aucs[0].mean(), aucs[1].mean(), {{variance.value, variance.df}}};
  }

 private:
  // Each sample's centred placement by the first model, less that by the second.
  template <class ScoresOf>
  static std::vector<double> gaps(const std::vector<Refits>& models, const Designs& samples,
                                  ScoresOf scores_of, std::array<double, 2>* aucs = nullptr) {
    std::vector<double> all(samples.cohort().size());
    for (std::size_t m = 0; m < models.size(); ++m) {
      const Linearised own = centred_placements({scores_of(models[m])}, samples);
      for (std::size_t i = 0; i < all.size(); ++i) all[i] += (m == 0 ? 1 : -1) * own.influence[i];
      if (aucs != nullptr) (*aucs)[m] = own.value;
    }
    return all;
  }

  Variance variance_of(std::vector<double> placements) const {
    const Cohort& cohort = designs_.cohort();
    const Design& design = designs_.blind()->design;
    const auto totals = class_weights(cohort, design.corrected()).front();
    for (std::uint32_t i = 0; i < cohort.size(); ++i)
      placements[i] /= totals[cohort[i].positive ? 1 : 0];
    return design.variance(design.linearise(kNaN, std::move(placements)));
  }

  Designs designs_;
  std::vector<Column> folds_;
  std::size_t n_folds_;
};

}  // namespace rocrange
