// How a rule does on samples that had no part in making it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "estimator.h"
#include "rule.h"

namespace rocrange {

// A rule's calls on one set of samples.
struct Assessment {
  Confusion counts;
  double pos_unclassified = 0;
  double neg_unclassified = 0;
  double auc = kNaN;  // of the classifiable samples, in the rule's direction
  AreaVariance variance{};

  void add(bool is_positive, Call call, double weight = 1) {
    if (call == Call::unclassifiable) {
      (is_positive ? pos_unclassified : neg_unclassified) += weight;
    } else if (call != Call::missing) {
      (call == Call::positive ? (is_positive ? counts.tp : counts.fp)
                              : (is_positive ? counts.fn : counts.tn)) += weight;
    }
  }
};

// The rates over all samples, in which an unclassifiable sample counts as missed.
constexpr std::array<const char*, 4> kOverallNames = {"classifiable", "sensitivity_all",
                                                      "specificity_all", "accuracy_all"};

// Those; the rates among the classifiable samples; and the unclassifiable of each class.
using RuleRates = std::array<Proportion, kOverallNames.size() + ConfusionRates().size() + 2>;

inline RuleRates rates_of(const Assessment& found) {
  const Confusion& c = found.counts;
  const double n_pos = c.tp + c.fn + found.pos_unclassified;
  const double n_neg = c.tn + c.fp + found.neg_unclassified;
  RuleRates rates{{{c.tp + c.fp + c.tn + c.fn, n_pos + n_neg},
                   {c.tp, n_pos},
                   {c.tn, n_neg},
                   {c.tp + c.tn, n_pos + n_neg}}};
  const ConfusionRates in_range = rates_of(c);
  std::copy(in_range.begin(), in_range.end(), rates.begin() + kOverallNames.size());
  rates[rates.size() - 2] = {found.pos_unclassified, n_pos};
  rates.back() = {found.neg_unclassified, n_neg};
  return rates;
}

inline bool is_classified(Call call) { return call == Call::positive || call == Call::negative; }

// `calls` has a rule's call for each row; here `missing` is a row that is not to be counted. Calls
// are counted as the samples stand for the population. The AUC allows for strata and covariates
// too. `estimator` is for higher values.
inline Assessment assess(const std::vector<Call>& calls, const Estimator& estimator, bool lower) {
  const Cohort& cohort = estimator.cohort();
  Assessment result;
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    result.add(cohort[i].positive, calls[cohort[i].row], estimator.design().corrected()[i]);
  }
  const auto keep = [&](std::uint32_t i) { return is_classified(calls[cohort[i].row]); };
  const Linearised auc = estimator.area({}, keep);
  result.auc = lower ? 1 - auc.value : auc.value;
  result.variance = estimator.variance(auc, keep);
  if (lower) result.variance = result.variance.mirrored();
  return result;
}

// The rates of those calls, as counts of independent samples.
inline RuleRates effective_rates(const std::vector<Call>& calls, const Design& design,
                                 double confidence) {
  const Design unbalanced = design.unbalanced();
  std::array<std::array<RuleRates, 2>, 4> of_one;  // by call and class
  for (const Call call : {Call::negative, Call::positive, Call::unclassifiable, Call::missing}) {
    for (const bool is_positive : {false, true}) {
      Assessment one;
      one.add(is_positive, call);
      of_one[static_cast<std::size_t>(call)][is_positive] = rates_of(one);
    }
  }
  RuleRates rates;
  for (std::size_t m = 0; m < rates.size(); ++m) {
    const auto of_sample = [&](std::uint32_t i, bool is_positive) {
      return of_one[static_cast<std::size_t>(calls[design.cohort()[i].row])][is_positive][m];
    };
    rates[m] = unbalanced.effective_proportion(of_sample, confidence);
  }
  return rates;
}

}  // namespace rocrange
