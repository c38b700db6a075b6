// Whether the strata differ in their AUC: Cochran's Q.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "estimator.h"

namespace rocrange {

// Chi-squared, if all strata have one AUC.
struct Heterogeneity {
  double statistic = kNaN;
  double df = 0;
};

namespace detail {

// Arrays are by class.
struct StratumAuc {
  std::array<double, 2> weight{};
  std::array<KishSize, 2> size{};
  std::array<double, 2> below{};
  std::array<double, 2> tied{};
  std::array<double, 2> sums{};  // of the placements, by weight
  std::array<double, 2> squares{};
  double of_quantiles = 0;  // their squares, about one half

  // A sample of the tie in hand.
  void add(std::size_t side, double own) {
    const auto under = [&](std::size_t c) { return (below[c] + tied[c] / 2) / weight[c]; };
    const double placement = side == 1 ? under(0) : 1 - under(1);
    sums[side] += own * placement;
    squares[side] += own * placement * placement;
    const double quantile = (n(0) * under(0) + n(1) * under(1)) / (n(0) + n(1));
    of_quantiles += own / weight[side] * n(side) * (quantile - 0.5) * (quantile - 0.5);
  }

  double n(std::size_t side) const { return size[side].value(); }
  bool is_large() const { return std::min(n(0), n(1)) > 5 - 1e-9; }
  double auc() const { return sums[1] / weight[1]; }

  // Of a class's placements, times its degrees of freedom.
  double spread(std::size_t side) const {
    return n(side) * (squares[side] / weight[side] - auc() * auc());
  }

  // DeLong's. But few samples, or a rarely detected marker, can show too little. So it is at least
  // what the placements' `usual` variances in all strata give, and the variance under the null
  // hypothesis, less what an AUC as far out as the `common` one saves.
  double variance(double common, const std::array<double, 2>& usual) const {
    const double own = spread(0) / (n(0) - 1) / n(0) + spread(1) / (n(1) - 1) / n(1);
    // A constant marker counts as if one sample stood out.
    const double if_null = std::max(0.2, of_quantiles) / (n(0) + n(1) - 1) * (1 / n(0) + 1 / n(1));
    return std::max({own, usual[0] / n(0) + usual[1] / n(1), if_null * 4 * common * (1 - common)});
  }
};

}  // namespace detail

// Of the samples for which keep(sample) is true, in the strata that have 5 of each class. A
// subject's samples count as one, which is on the safe side.
template <class Keep>
Heterogeneity find_heterogeneity(const Estimator& estimator, const Keep& keep) {
  const Cohort& cohort = estimator.cohort();
  if (cohort.n_strata() < 2 || cohort.largest_kind() != StratumKind::large) return {};
  std::vector<detail::StratumAuc> strata(cohort.n_strata());
  std::vector<double> weights(cohort.size());
  std::vector<std::array<double, 2>> of_subjects(cohort.has_subjects() ? cohort.n_subjects() : 0);
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    weights[i] = keep(i) ? estimator.design().weights()[i] : 0;
    strata[cohort[i].stratum].weight[cohort[i].positive] += weights[i];
    if (cohort.has_subjects()) of_subjects[cohort.subject(i)][cohort[i].positive] += weights[i];
  }
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    if (weights[i] == 0) continue;
    const double copies = cohort.has_subjects()
                              ? weights[i] / of_subjects[cohort.subject(i)][cohort[i].positive]
                              : cohort.copies_of_row(i);
    strata[cohort[i].stratum].size[cohort[i].positive].add(weights[i], copies);
  }
  const auto& entries = estimator.pairs().entries();
  for (std::size_t first = 0; first < entries.size(); first = entries[first].tie_end) {
    const auto for_tie = [&](auto visit) {
      for (std::size_t k = first; k < entries[first].tie_end; ++k) {
        const std::uint32_t i = entries[k].sample;
        if (weights[i] > 0) visit(strata[cohort[i].stratum], entries[k].positive, weights[i]);
      }
    };
    for_tie([](auto& s, std::size_t side, double weight) { s.tied[side] += weight; });
    for_tie([](auto& s, std::size_t side, double weight) { s.add(side, weight); });
    for_tie([](auto& s, std::size_t side, double weight) {
      s.below[side] += weight;
      s.tied[side] = 0;
    });
  }
  const auto is_small = [](const auto& s) { return !s.is_large(); };
  strata.erase(std::remove_if(strata.begin(), strata.end(), is_small), strata.end());
  if (strata.size() < 2) return {};
  std::array<double, 2> usual{};
  for (const std::size_t side : {0, 1}) {
    double df = 0;
    for (const auto& s : strata) {
      usual[side] += s.spread(side);
      df += s.n(side) - 1;
    }
    usual[side] /= df;
  }
  const auto mean_by = [&](double common) {
    std::array<double, 2> sums{};
    for (const auto& s : strata)
      sums = {sums[0] + s.auc() / s.variance(common, usual),
              sums[1] + 1 / s.variance(common, usual)};
    return sums[0] / sums[1];
  };
  const double common = std::clamp(mean_by(0.5), 1e-3, 1 - 1e-3);
  const double mean = mean_by(common);
  Heterogeneity found{0, static_cast<double>(strata.size() - 1)};
  for (const auto& s : strata)
    found.statistic += std::pow(s.auc() - mean, 2) / s.variance(common, usual);
  return found;
}

}  // namespace rocrange
