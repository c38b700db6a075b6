// One AUC for several classes, from those of each two.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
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

  // The study has two of the classes. Of stages, the later is positive. Without an AUC for
  // one pair there is none for all.
  void add(const Study& pair, const Marker& marker) {
    const AreaSummary summary = pair.summarise(marker, {}, kind_, confidence_);
    const auto [auc, low, high, error] = summary.area;
    if (std::isnan(auc)) {
      sum_ = kNaN;
      return;
    }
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
    const std::vector<Term> terms = terms_of_units(estimator, estimator.area());
    double squares = 0;
    for (const Term& term : terms) squares += term.value * term.value;
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      sums_[k].terms.resize(of_unit_.size());
      if (!(squares > 1e-24)) {
        sums_[k].unknown += weight * reaches[k];
        continue;
      }
      const double factor = (is_turned ? -weight : weight) * reaches[k] / std::sqrt(squares);
      for (const Term& term : terms) sums_[k].terms[term.unit] += factor * term.value;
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

  struct Term {
    std::size_t unit;
    double value;
  };

  // Units are matched sets, subjects or rows, and have the same number in every pair.
  std::vector<Term> terms_of_units(const Estimator& estimator, const Linearised& area) {
    const Cohort& cohort = estimator.cohort();
    of_unit_.resize(2 * cohort.n_rows());
    std::vector<Term> terms;
    for (std::uint32_t i = 0; i < area.influence.size(); ++i) {
      const std::uint32_t stratum = cohort[i].stratum;
      const std::size_t unit = cohort.is_matched_set(stratum) ? cohort.n_rows() + stratum
                               : cohort.has_subjects()        ? cohort.subject(i)
                                                              : cohort[i].row;
      if (of_unit_[unit] == 0) terms.push_back({unit, 0});
      of_unit_[unit] += area.influence[i] * cohort.weight_of_copy(i) * std::sqrt(cohort.copies(i));
    }
    for (Term& term : terms) term.value = std::exchange(of_unit_[term.unit], 0);
    return terms;
  }

  bool are_stages_;
  AucInterval kind_;
  double confidence_;
  double sum_ = 0;
  double weights_ = 0;
  double flattery_ = 0;
  std::vector<double> of_unit_;  // 0 between two pairs
  std::array<Reach, 3> sums_;    // down, up, and the standard error
};

}  // namespace rocrange
