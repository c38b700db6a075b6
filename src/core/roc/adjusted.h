// A marker's curve and AUC under a study's design.
//
// The curve is that of its scores among comparable controls, under the balanced weights. With
// strata alone, the AUC counts the pairs within each stratum. Otherwise it is the curve's area.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "../design/scale.h"
#include "cutoff.h"
#include "delong.h"
#include "pairs.h"

namespace rocrange {

inline bool every_sample(std::uint32_t /*sample*/) { return true; }

// The marker must have a value for every sample of the design, which must outlive this. Functions
// that take `keep` use only the samples for which it is true, and give AUCs for higher values
// unless they say otherwise.
class AdjustedMarker {
 public:
  AdjustedMarker(const AlignedDesign& aligned, const Column& values)
      : design_(aligned.design),
        is_within_strata_(cohort().is_confounded() && cohort().n_covariates() == 0),
        scale_(aligned.on_controls, values),
        by_score_(rank_marker(scale_.scores(), cohort())),
        pairs_(is_within_strata_ ? PairOrder(rank_marker(values, cohort()), cohort(), true)
                                 : PairOrder(by_score_, cohort(), false)) {}

  const Design& design() const { return design_; }
  const Cohort& cohort() const { return design_.cohort(); }
  Column scores() const { return scale_.scores(); }
  const PairOrder& pairs() const { return pairs_; }

  // A sample's weight in the AUC.
  double pair_weight(std::uint32_t i) const {
    return is_within_strata_ ? design_.weight_in_pairs(i) : design_.balanced()[i];
  }

  template <class Keep>
  double auc(Keep keep) const {
    return pairs_.count([&](std::uint32_t i) { return keep(i) ? pair_weight(i) : 0; }).auc();
  }

  template <class Keep>
  Curve curve(bool lower, Keep keep) const {
    return Scores({scores(), lower}, cohort(), by_score_.order.data(), by_score_.size())
        .curve([&](std::uint32_t i) { return keep(i) ? design_.balanced()[i] : 0; });
  }

  double area(bool lower, const AreaScope& region) const {
    if (region.rates.size() < 1) return area_under(curve(lower, every_sample), region);
    return lower ? 1 - auc(every_sample) : auc(every_sample);
  }

  // The AUC's derivatives in the corrected weights.
  template <class Keep>
  Influence influence(Keep keep) const {
    const auto weight_of = [&](std::uint32_t i) { return keep(i) ? pair_weight(i) : 0; };
    const PairCount all = pairs_.count(weight_of);
    Influence influence(cohort().size());
    if (!(all.pairs > 0)) return influence;
    std::vector<PairCount> own(cohort().size());
    pairs_.for_each_sample(weight_of, [&](const PairOrder::Entry& entry, const PairCount& count) {
      if (keep(entry.sample)) own[entry.sample] = count;
    });
    for (std::uint32_t i = 0; i < own.size(); ++i) {
      influence[i] = (own[i].ordered - all.auc() * own[i].pairs) / all.pairs;
    }
    if (!is_within_strata_) return design_.through_balance(std::move(influence));
    if (!cohort().is_matched()) return within_fixed_strata(own, all, std::move(influence));
    // A set's sum would count each of its pairs twice.
    for (double& of_sample : influence) of_sample /= 2;
    return influence;
  }

  // The AUC's variance if the classes are alike within each stratum, for single unweighted samples.
  double null_variance() const {
    double sum = 0;
    double all_pairs = 0;
    const auto& entries = pairs_.entries();
    for (std::uint32_t first = 0; first < entries.size(); first = entries[first].group_end) {
      std::array<double, 2> n{};
      double untied = 0;
      for (std::uint32_t tie = first; tie < entries[first].group_end; tie = entries[tie].tie_end) {
        const double before = n[0] + n[1];
        for (std::uint32_t place = tie; place < entries[tie].tie_end; ++place) {
          n[entries[place].positive ? 1 : 0] += pair_weight(entries[place].sample);
        }
        untied += before * (n[0] + n[1]) * (n[0] + n[1] - before);
      }
      if (n[0] * n[1] > 0) sum += n[0] * n[1] * untied / (4 * (n[0] + n[1]) * (n[0] + n[1] - 1));
      all_pairs += n[0] * n[1];
    }
    return sum / (all_pairs * all_pairs);
  }

  bool is_constant() const {
    const auto& entries = pairs_.entries();
    return std::all_of(entries.begin(), entries.end(), [](const PairOrder::Entry& entry) {
      return entry.tie_first == entry.group_first && entry.tie_end == entry.group_end;
    });
  }

 private:
  // As DeLong's variance within each stratum: about its own AUC, and with its own n / (n - 1). A
  // stratum's lone case or control stands for the whole stratum's distance from the common AUC.
  Influence within_fixed_strata(const std::vector<PairCount>& own, const PairCount& all,
                                Influence about_all) const {
    struct Totals {
      PairCount count;
      std::array<double, 2> n{};
    };
    std::vector<Totals> strata(cohort().n_strata());
    std::array<double, 2> n_all{};
    for (std::uint32_t i = 0; i < own.size(); ++i) {
      if (own[i].pairs == 0 || pair_weight(i) == 0) continue;
      Totals& stratum = strata[cohort()[i].stratum];
      stratum.count.pairs += pair_weight(i) * own[i].pairs;
      stratum.count.ordered += pair_weight(i) * own[i].ordered;
      stratum.n[cohort()[i].positive ? 1 : 0] += cohort().copies(i);
      n_all[cohort()[i].positive ? 1 : 0] += cohort().copies(i);
    }
    for (std::uint32_t i = 0; i < own.size(); ++i) {
      const Totals& stratum = strata[cohort()[i].stratum];
      const std::size_t side = cohort()[i].positive ? 1 : 0;
      const double n = stratum.n[side];
      if (std::min(stratum.n[0], stratum.n[1]) < 2) {
        if (side != (stratum.n[1] == 1 ? 1 : 0)) about_all[i] = 0;
      } else if (!cohort().has_subjects()) {
        about_all[i] = (own[i].ordered - stratum.count.auc() * own[i].pairs) / all.pairs *
                       std::sqrt(n / (n - 1) * (n_all[side] - 1) / n_all[side]);
      }
    }
    return about_all;
  }

  const Design& design_;
  bool is_within_strata_;
  Scale scale_;
  Ranking by_score_;
  PairOrder pairs_;
};

// In matched pairs the AUC is the share of them that is in order, so Wilson's interval serves. Ties
// and weights change the number of pairs that its variance is worth.
inline Estimate share_of_pairs(double auc, const Spread& spread, double confidence) {
  const double n = spread.df + 1;
  const double worth = spread.variance > 0 ? auc * (1 - auc) / spread.variance * n / (n - 1) : n;
  const Estimate share = wilson_interval(auc * worth, worth, critical_value(confidence));
  return {auc, share.low, share.high, std::sqrt(spread.variance)};
}

inline AucSummary summarise_adjusted(const AlignedDesign& aligned, const Marker& marker,
                                     AucInterval interval, double confidence) {
  const AdjustedMarker adjusted(aligned, marker.values);
  const Cohort& cohort = adjusted.cohort();
  const double auc = adjusted.area(marker.lower, {});
  const Spread spread = aligned.design.spread(adjusted.influence(every_sample));
  if (std::isnan(auc)) return {{}, kNaN, spread, false};
  const bool is_exchangeable = cohort.weights_are_counts() && !cohort.has_subjects() &&
                               !cohort.is_censored() && !cohort.has_regions() &&
                               cohort.n_covariates() == 0;
  const double p_value =
      is_exchangeable ? 2 * normal_cdf(-std::abs(auc - 0.5) / std::sqrt(adjusted.null_variance()))
                      : logit_p_value(auc, spread);
  const bool is_share = cohort.is_paired() && interval == AucInterval::logit;
  return {is_share
              ? share_of_pairs(auc, spread, confidence)
              : auc_estimate(auc, spread.variance, interval, critical_value(confidence, spread.df)),
          adjusted.is_constant() ? 1 : p_value, spread, adjusted.is_constant()};
}

// The shares at a threshold of the scores, as counts of independent samples.
inline ConfusionRates adjusted_shares(const AdjustedMarker& adjusted, bool lower, double threshold,
                                      double confidence) {
  const Cohort& cohort = adjusted.cohort();
  const Marker marker{adjusted.scores(), lower};
  ConfusionRates shares;
  for (std::size_t m = 0; m < shares.size(); ++m) {
    const auto of_sample = [&](std::uint32_t i) {
      return rates_of(one_call(cohort[i].positive, marker.score(cohort[i].row) >= threshold))[m];
    };
    shares[m] = adjusted.design().effective_share(of_sample, confidence);
  }
  return shares;
}

// Gives the shares at a marker's cut-offs as counts of independent samples, under any design.
class CutoffShares {
 public:
  CutoffShares(const Marker& marker, const Cohort& cohort, double confidence)
      : lower_(marker.lower), confidence_(confidence) {
    if (cohort.counts_independent_samples()) return;
    aligned_.emplace(Design(cohort.complete_in(marker.values)));
    adjusted_.emplace(*aligned_, marker.values);
  }

  ConfusionRates at(const Cutoff& cutoff) const {
    return adjusted_ ? adjusted_shares(*adjusted_, lower_, cutoff.threshold, confidence_)
                     : rates_of(cutoff.counts);
  }

 private:
  bool lower_;
  double confidence_;
  std::optional<AlignedDesign> aligned_;
  std::optional<AdjustedMarker> adjusted_;
};

}  // namespace rocrange
