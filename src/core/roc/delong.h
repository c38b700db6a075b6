// The AUC's variance (DeLong, DeLong and Clarke-Pearson 1988), interval and test.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../numerics/intervals.h"
#include "area.h"

namespace rocrange {

// For each sample, the share of the other class that it is in order with, less the AUC.
// NaN for a sample without a value.
inline std::vector<double> centred_placements(const Scores& scores, const Curve& curve,
                                              const Cohort& samples) {
  const double auc = area_under(curve);
  std::vector<double> placements(samples.size(), kNaN);
  std::size_t point = 1;
  for (const Scores::Entry& entry : scores.entries()) {
    if (samples.weight(entry.sample) == 0) continue;
    if (curve.points[point].score != entry.score) ++point;
    const Point& before = curve.points[point - 1];
    const Point& after = curve.points[point];
    const double placement = entry.positive
                                 ? (curve.n_neg() - (before.fp + after.fp) / 2) / curve.n_neg()
                                 : (before.tp + after.tp) / 2 / curve.n_pos();
    placements[entry.sample] = curve.has_both_classes() ? placement - auc : 0;
  }
  return placements;
}

// With sampling weights this is the linearised (sandwich) variance.
inline Spread placement_spread(const std::vector<double>& placements, const Cohort& samples) {
  std::array<double, 2> size{};
  std::array<double, 2> weight{};
  std::array<double, 2> squares{};
  double largest = 0;
  for (std::uint32_t sample = 0; sample < placements.size(); ++sample) {
    if (std::isnan(placements[sample])) continue;
    const auto side = static_cast<std::size_t>(samples[sample].positive);
    const double pull = samples.weight_of_copy(sample) * placements[sample];
    size[side] += samples.copies(sample);
    weight[side] += samples.weight(sample);
    squares[side] += samples.copies(sample) * pull * pull;
    largest = std::max(largest, std::abs(placements[sample]));
  }
  if (std::min(size[0], size[1]) < 2) return {kNaN, size[1], size[0]};
  const auto term = [&](std::size_t side) {
    return squares[side] / (weight[side] * weight[side]) * size[side] / (size[side] - 1);
  };
  constexpr double kRoundingOnly = 1e-13;
  return {largest < kRoundingOnly ? 0 : term(0) + term(1), size[1], size[0]};
}

enum class AucInterval : std::uint8_t { logit, wald };

// A variance of 0 gives no interval.
inline Estimate auc_estimate(double auc, double variance, AucInterval interval, double z) {
  const double error = std::sqrt(variance);
  if (!(variance > 0)) return {auc, kNaN, kNaN, error};
  if (interval == AucInterval::wald) {
    return {auc, std::max(0.0, auc - z * error), std::min(1.0, auc + z * error), error};
  }
  const double factor = std::exp(z * error / (auc * (1 - auc)));
  return {auc, auc / (auc + (1 - auc) * factor), auc / (auc + (1 - auc) / factor), error};
}

// The Mann-Whitney variance of the AUC if the classes are alike, corrected for ties.
inline double null_variance(const Curve& curve) {
  const double n = curve.n_pos() + curve.n_neg();
  double untied = 0;  // (n^3 - sum of ties^3) / 3, added up without cancellation
  for (std::size_t i = 1; i < curve.points.size(); ++i) {
    const double before = curve.points[i - 1].tp + curve.points[i - 1].fp;
    const double after = curve.points[i].tp + curve.points[i].fp;
    untied += before * after * (after - before);
  }
  return untied / (4 * n * (n - 1) * curve.n_pos() * curve.n_neg());
}

// Where ranks are not exchangeable, the test against one half is Wald's, of the AUC's logit.
inline double logit_p_value(double auc, const Spread& spread) {
  const double statistic = std::log(auc / (1 - auc)) * auc * (1 - auc) / std::sqrt(spread.variance);
  return spread.variance > 0 ? 2 * student_tail(std::abs(statistic), spread.df) : kNaN;
}

// One marker's AUC with its interval, and the test against one half.
struct AucSummary {
  Estimate auc;
  double p_value = kNaN;
  Spread spread;
  bool constant = false;
};

inline AucSummary summarise_auc(const Marker& marker, const Cohort& samples, AucInterval interval,
                                double confidence) {
  const Scores scores(marker, samples);
  const Curve curve = weighted_curve(scores, samples);
  const Spread spread = placement_spread(centred_placements(scores, curve, samples), samples);
  if (!curve.has_both_classes()) return {{}, kNaN, spread, false};
  const double auc = area_under(curve);
  const double p_value =
      samples.weights_are_counts()
          ? 2 * normal_cdf(-std::abs(auc - 0.5) / std::sqrt(null_variance(curve)))
          : logit_p_value(auc, spread);
  return {auc_estimate(auc, spread.variance, interval, critical_value(confidence)),
          curve.is_constant() ? 1 : p_value, spread, curve.is_constant()};
}

}  // namespace rocrange
