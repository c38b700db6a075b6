// How a rule does on samples that had no part in making it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "adjusted.h"

namespace rocrange {

// A rule's calls on one set of samples.
struct Assessment {
  Confusion counts;
  double pos_unclassified = 0;
  double neg_unclassified = 0;
  double auc = kNaN;  // of the classifiable samples, in the rule's direction
  double variance = kNaN;
  double df = kInfinity;

  void add(bool is_positive, Call call, double weight = 1) {
    if (call == Call::unclassifiable) {
      (is_positive ? pos_unclassified : neg_unclassified) += weight;
    } else if (call != Call::missing) {
      (call == Call::positive ? (is_positive ? counts.tp : counts.fp)
                              : (is_positive ? counts.fn : counts.tn)) += weight;
    }
  }
};

// The shares over all samples, in which an unclassifiable sample counts as missed.
constexpr std::array<const char*, 4> kOverallNames = {"classifiable", "sensitivity_all",
                                                      "specificity_all", "accuracy_all"};

// Those; the shares among the classifiable samples; and the unclassifiable of each class.
using RuleRates = std::array<Proportion, kOverallNames.size() + ConfusionRates().size() + 2>;

inline RuleRates rates_of(const Assessment& found) {
  const Confusion& c = found.counts;
  const double n_pos = c.tp + c.fn + found.pos_unclassified;
  const double n_neg = c.tn + c.fp + found.neg_unclassified;
  RuleRates shares{{{c.tp + c.fp + c.tn + c.fn, n_pos + n_neg},
                    {c.tp, n_pos},
                    {c.tn, n_neg},
                    {c.tp + c.tn, n_pos + n_neg}}};
  const ConfusionRates in_range = rates_of(c);
  std::copy(in_range.begin(), in_range.end(), shares.begin() + kOverallNames.size());
  shares[shares.size() - 2] = {found.pos_unclassified, n_pos};
  shares.back() = {found.neg_unclassified, n_neg};
  return shares;
}

inline bool is_classified(Call call) { return call == Call::positive || call == Call::negative; }

// `calls` has a rule's call for each row; here `missing` is a row that is not to be counted.
inline Assessment assess(const std::vector<Call>& calls, const Marker& marker,
                         const Cohort& cohort) {
  Assessment result;
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    result.add(cohort[i].positive, calls[cohort[i].row], cohort.weight(i));
  }
  const Cohort kept =
      cohort.subset([&](std::uint32_t i) { return is_classified(calls[cohort[i].row]); });
  const Scores scores(marker, kept);
  const Curve curve = weighted_curve(scores, kept);
  result.auc = area_under(curve);
  result.variance = placement_spread(centred_placements(scores, curve, kept), kept).variance;
  return result;
}

// The same under a design or sampling weights, whose weights are those of the whole cohort even if
// few rows are counted.
inline Assessment assess(const std::vector<Call>& calls, const AdjustedMarker& adjusted,
                         bool lower) {
  const Cohort& cohort = adjusted.cohort();
  Assessment result;
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    result.add(cohort[i].positive, calls[cohort[i].row], adjusted.design().balanced()[i]);
  }
  const auto keep = [&](std::uint32_t i) { return is_classified(calls[cohort[i].row]); };
  const double auc = adjusted.auc(keep);
  if (std::isnan(auc)) return result;
  const Spread spread = adjusted.design().spread(adjusted.influence(keep));
  result.auc = lower ? 1 - auc : auc;
  result.variance = spread.variance;
  result.df = spread.df;
  return result;
}

inline RuleRates effective_shares(const std::vector<Call>& calls, const Design& design,
                                  double confidence) {
  RuleRates shares;
  for (std::size_t m = 0; m < shares.size(); ++m) {
    const auto of_sample = [&](std::uint32_t i) {
      Assessment one;
      one.add(design.cohort()[i].positive, calls[design.cohort()[i].row]);
      return rates_of(one)[m];
    };
    shares[m] = design.effective_share(of_sample, confidence);
  }
  return shares;
}

}  // namespace rocrange
