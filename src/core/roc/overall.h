// One AUC for several classes, from those of each two.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "summary.h"

namespace rocrange {

// Stages give the concordance over all pairs of samples from two stages. Other classes give Hand
// and Till's (2001) mean, with each two in their better direction.
//
// The interval adds up how far each pair's own reaches, by their correlations (Zou and Donner
// 2008), and so keeps what those do for a small class or a design.
class OverallArea {
 public:
  OverallArea(bool are_stages, AucInterval kind, double confidence)
      : are_stages_(are_stages), kind_(kind), confidence_(confidence) {}

  // The study has two of the classes. Of stages, the later is positive.
  void add(const Study& pair, const Marker& marker) {
    const AreaSummary summary = pair.summarise(marker, {}, kind_, confidence_);
    const auto [auc, low, high, error] = summary.area;
    if (std::isnan(auc)) return;
    const Estimator estimator(pair.whole(), marker);
    const Cohort& cohort = estimator.cohort();
    std::array<double, 2> totals{};
    for (std::uint32_t i = 0; i < cohort.size(); ++i)
      totals[cohort[i].positive] += estimator.design().given()[i];
    const double weight = are_stages_ ? totals[0] * totals[1] : 1;
    const bool is_turned = !are_stages_ && auc < 0.5;
    weights_ += weight;
    sum_ += weight * (is_turned ? 1 - auc : auc);
    if (summary.constant) return;
    if (!are_stages_ && error > 0) {
      // Picking the better direction flatters a pair that hardly differs.
      const double z = std::max(0.0, std::abs(auc - 0.5) / error - 1);
      flattery_ += 2 * error * (normal_density(z) - z * normal_cdf(-z));
    }
    const std::array<double, 3> reaches{is_turned ? high - auc : auc - low,
                                        is_turned ? auc - low : high - auc, error};
    const std::vector<double> terms = terms_of_units(estimator, estimator.area());
    double squares = 0;
    for (const double term : terms) squares += term * term;
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      sums_[k].terms.resize(terms.size());
      if (!(squares > 1e-24)) {
        sums_[k].unknown += weight * reaches[k];
        continue;
      }
      const double factor = (is_turned ? -weight : weight) * reaches[k] / std::sqrt(squares);
      for (std::size_t unit = 0; unit < terms.size(); ++unit)
        sums_[k].terms[unit] += factor * terms[unit];
    }
  }

  Estimate estimate() const {
    const double auc = sum_ / weights_;
    const double low = auc - (sums_[0].total() + flattery_) / weights_;
    const double high = auc + sums_[1].total() / weights_;
    if (!(high > low)) return {auc};
    return {auc, std::max(low, are_stages_ ? 0 : 0.5), std::min(high, 1.0),
            sums_[2].total() / weights_};
  }

 private:
  struct Reach {
    std::vector<double> terms;
    double unknown = 0;  // of pairs without variance, which are taken to err together

    double total() const {
      double squares = unknown * unknown;
      for (const double term : terms) squares += term * term;
      return std::sqrt(squares);
    }
  };

  // Units are matched sets, subjects or rows, and have the same number in every pair.
  static std::vector<double> terms_of_units(const Estimator& estimator, const Linearised& area) {
    const Cohort& cohort = estimator.cohort();
    std::vector<double> terms(2 * cohort.n_rows());
    for (std::uint32_t i = 0; i < area.influence.size(); ++i) {
      const std::uint32_t stratum = cohort[i].stratum;
      const std::size_t unit = cohort.is_matched_set(stratum) ? cohort.n_rows() + stratum
                               : cohort.has_subjects()        ? cohort.subject(i)
                                                              : cohort[i].row;
      terms[unit] += area.influence[i] * cohort.weight_of_copy(i) * std::sqrt(cohort.copies(i));
    }
    return terms;
  }

  bool are_stages_;
  AucInterval kind_;
  double confidence_;
  double sum_ = 0;
  double weights_ = 0;
  double flattery_ = 0;
  std::array<Reach, 3> sums_;  // down, up, and the standard error
};

}  // namespace rocrange
