// The one way to estimate: a marker under a design answers a question with a value and its
// influence, from which the design gives the variance.
//
// The curve is that of the marker's scores among comparable controls, under the design's weights,
// and areas are read off it. But the full AUC treats both classes alike: with strata alone it
// counts the pairs within each, and with covariates those of residuals from a regression in both
// classes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "../design/designs.h"
#include "area_interval.h"
#include "cutoff.h"
#include "influence.h"
#include "rank_test.h"
#include "within_strata.h"

namespace rocrange {

// Functions that take `keep` use only the samples for which keep(sample) is true. The weights stay
// those of the whole design. An estimator serves one thread, until it has been asked for scores().
class Estimator {
  template <class Keep>
  auto weights_of(const Keep& keep) const {
    // Looking up weights of 1 in order of score would miss the cache in a large study.
    return [&keep, weights = design().weights().data(), are_ones = design().has_unit_weights()](
               std::uint32_t i) { return keep(i) ? (are_ones ? 1 : weights[i]) : 0; };
  }

 public:
  using Every = decltype(every_sample);

  // The marker must have a value for every sample of the design.
  Estimator(Designs::Pointer aligned, const Marker& marker)
      : aligned_(std::move(aligned)), marker_(marker) {}

  Estimator(const Designs& designs, const Marker& marker)
      : Estimator(designs.of(marker.values), marker) {}

  const Design& design() const { return aligned_->design; }
  const Cohort& cohort() const { return design().cohort(); }
  bool has_quantiles() const { return aligned_->on_controls.is_needed; }
  const Scores& scores() const { return on_controls().scores; }

  template <class Keep = Every>
  Curve curve(const Keep& keep = every_sample) const {
    return scores().curve(weights_of(keep));
  }

  // As if the marker had the other direction.
  template <class Keep>
  Curve reversed_curve(const Keep& keep) const {
    return Scores({on_controls().scale.scores(), !marker_.lower}, cohort()).curve(weights_of(keep));
  }

  bool is_within_strata() const { return cohort().is_confounded() && cohort().n_covariates() == 0; }

  // The pairs that the AUC counts, and a sample's weight in them.
  const PairOrder& pairs() const {
    if (!pairs_) {
      const Column values = cohort().n_covariates() > 0 ? for_auc().scale.scores() : marker_.values;
      pairs_.emplace(rank_marker(values, cohort()), cohort(), is_within_strata());
    }
    return *pairs_;
  }
  double pair_weight(std::uint32_t i) const {
    return is_within_strata() ? design().corrected()[i] * design().pair_factor(i)
                              : design().weights()[i];
  }

  // The value alone, which is quicker.
  template <class Keep = Every>
  double area_value(const AreaScope& scope = {}, const Keep& keep = every_sample) const {
    if (!knows_both_classes(keep)) return kNaN;
    if (!scope.rates.is_whole()) return area_under(curve(keep), scope);
    if (!is_within_strata()) return area_under(for_auc().scores.curve(weights_of(keep)), scope);
    if (design().reads_marker()) return area(scope, keep).value;
    const double auc =
        pairs().count([&](std::uint32_t i) { return keep(i) ? pair_weight(i) : 0; }).auc();
    return marker_.lower ? 1 - auc : auc;
  }

  template <class Keep = Every>
  Linearised area(const AreaScope& scope = {}, const Keep& keep = every_sample) const {
    if (!knows_both_classes(keep)) return design().linearise(kNaN, {});
    if (!is_within_strata() || !scope.rates.is_whole()) {
      return from_curve(scope.rates.is_whole() ? for_auc().scores : scores(), keep,
                        [&](const Curve& traced, const auto& influence, double& value) {
                          value = area_under(traced, scope);
                          return influence.of_area(scope);
                        });
    }
    Linearised auc = auc_within_strata(
        pairs(), design(), [&](std::uint32_t i) { return keep(i) ? pair_weight(i) : 0; });
    if (!marker_.lower) return auc;
    auc.value = 1 - auc.value;
    for (auto* terms : {&auc.influence, &auc.other_errors}) {
      for (double& term : *terms) term = -term;
    }
    return auc;
  }

  Linearised tpr(double fpr) const {
    return from_curve(
        scores(), every_sample, [&](const Curve& traced, const auto& influence, double& value) {
          value = tpr_at(traced, fpr);
          return influence.of_tpr(fpr, [&](Influence of_fpr) {
            return std::sqrt(design().variance(design().linearise(fpr, std::move(of_fpr))).value);
          });
        });
  }

  Linearised average_precision() const {
    return from_curve(scores(), every_sample,
                      [](const Curve& /*traced*/, const auto& influence, double& value) {
                        return influence.of_average_precision(value);
                      });
  }

  // At a cut-off on the curve, as counts of independent samples.
  ConfusionRates rates(const Cutoff& cutoff, double confidence) const {
    ConfusionRates all = rates_of(cutoff.counts);
    const Marker scored{on_controls().scale.scores(), marker_.lower};
    for (std::size_t m = 0; m < all.size() && !design().counts_independent_samples(); ++m) {
      const auto of_sample = [&](std::uint32_t i, bool is_positive) {
        return rates_of(
            one_call(is_positive, scored.score(cohort()[i].row) >= cutoff.threshold))[m];
      };
      all[m] = design().effective_proportion(of_sample, confidence);
    }
    return all;
  }

  // Of an area, or of a difference from one. Fitted slopes hide some of it.
  template <class Keep = Every>
  AreaVariance variance(const Linearised& area, const Keep& keep = every_sample) const {
    AreaVariance found{design().variance(area, keep)};
    const double factor = 1 / std::pow(retained(), 2);
    found.value *= factor;
    for (double& term : found.of_class) term *= factor;
    found.n[1] *= design().information_share();
    // A case at the lowest value is still above half of the controls that share it.
    std::array<double, 2> totals{};
    std::array<Point, 2> ends{Point{kInfinity}, Point{-kInfinity}};
    Column::Reader read(marker_.values);
    const auto weight_of = weights_of(keep);
    for (std::uint32_t i = 0; i < cohort().size(); ++i) {
      const double score = marker_.to_score(read(cohort()[i].row));
      const double weight = weight_of(i);
      totals[cohort()[i].positive] += weight;
      if (weight == 0 || (score > ends[0].score && score < ends[1].score)) continue;
      if (score < ends[0].score) ends[0] = {score};
      if (score > ends[1].score) ends[1] = {score};
      for (Point& end : ends)
        (cohort()[i].positive ? end.tp : end.fp) += score == end.score ? weight : 0;
    }
    if (cohort().has_regions()) {
      // A case that a heavy region failed to show would move the area most. By simulation, a class
      // is worth at most 1.5 times the samples of that weight that it holds.
      const double heavy =
          (totals[0] + totals[1]) / effective_size(cohort(), design().weights(), keep).of_samples;
      for (const std::size_t side : {0, 1})
        found.n[side] = std::min(found.n[side], 1.5 * totals[side] / heavy);
      found.slack = 0;
    }
    found.least = {ends[1].tp / totals[1] / 2, ends[0].fp / totals[0] / 2};
    found.most = {1 - ends[0].tp / totals[1] / 2, 1 - ends[1].fp / totals[0] / 2};
    return found;
  }

  // Only if the cohort has one.
  [[gnu::flatten]] RankTest rank_test() const {
    const auto totals = class_weights(cohort(), design().corrected());
    RankTest test;
    RankMoments ranks;
    double tied = 0;
    const auto take = [&](std::uint32_t i, bool ends_tie, bool ends_group) {
      tied += design().has_unit_weights() ? 1 : design().corrected()[i];
      if (ends_tie && tied > 0) ranks.add(std::exchange(tied, 0));
      if (!ends_group) return;
      const std::uint32_t s = cohort()[i].stratum;
      test.add_group(totals[s][0], totals[s][1],
                     is_within_strata() ? design().factor_of_pairs(s) : 1,
                     std::exchange(ranks, {}));
    };
    for_each_in_order(take);
    return test;
  }

  // The AUC's, where there is no rank test. It is 0 for a marker that is constant within each
  // stratum. The classes are pooled by their effective `sizes`, or one heavy sample would move the
  // quantiles of all others.
  double null_variance(const std::array<double, 2>& sizes) const {
    std::array<double, 2> totals{};
    for (std::uint32_t i = 0; i < cohort().size(); ++i)
      totals[cohort()[i].positive] += design().weights()[i];
    const std::array<double, 2> factors{(std::isfinite(sizes[0]) ? sizes[0] : 1) / totals[0],
                                        (std::isfinite(sizes[1]) ? sizes[1] : 1) / totals[1]};
    std::vector<double> quantiles(cohort().size());
    std::vector<std::uint32_t> members;
    std::size_t n_ranked = 0;
    double below = 0;
    double tied = 0;
    for_each_in_order([&](std::uint32_t i, bool ends_tie, bool ends_group) {
      members.push_back(i);
      tied += design().weights()[i] * factors[cohort()[i].positive];
      for (; ends_tie && n_ranked < members.size(); ++n_ranked)
        quantiles[members[n_ranked]] = below + tied / 2;
      if (ends_tie) below += std::exchange(tied, 0);
      if (!ends_group) return;
      for (const std::uint32_t member : members)
        quantiles[member] = below > 0 ? quantiles[member] / below : 0;
      members.clear();
      n_ranked = 0;
      below = 0;
    });
    if (cohort().n_covariates() > 0) {
      // Balancing takes out what the covariates explain.
      const LeastSquares& regression = aligned_->on_both.regression;
      const std::vector<double> fitted =
          regression.fitted(cohort(), regression.fit(cohort(), quantiles));
      for (std::uint32_t i = 0; i < cohort().size(); ++i)
        quantiles[i] -= std::isnan(fitted[i]) ? quantiles[i] : fitted[i];
    }
    const auto group_of = [&](std::uint32_t i) {
      return is_within_strata() ? cohort()[i].stratum : 0;
    };
    return null_variance_of(cohort(), *aligned_->contrast, quantiles,
                            is_within_strata() ? cohort().n_strata() : 1, group_of) /
           std::pow(retained(), 2) / design().information_share();
  }

 private:
  // Lost samples alone make no class.
  template <class Keep>
  bool knows_both_classes(const Keep& keep) const {
    std::array<bool, 2> is_known{!design().reads_marker(), !design().reads_marker()};
    for (std::uint32_t i = 0; i < cohort().size() && !(is_known[0] && is_known[1]); ++i)
      is_known[cohort()[i].positive] |= !cohort()[i].lost && keep(i) && design().given()[i] > 0;
    return is_known[0] && is_known[1];
  }

  double retained() const { return std::max(0.1, aligned_->on_both.retained); }

  // Calls visit(sample, ends_tie, ends_group) in the order that the AUC compares.
  template <class Visit>
  void for_each_in_order(Visit visit) const {
    std::uint32_t end = 0;
    if (is_within_strata()) {
      for (const auto& at : pairs().entries()) {
        ++end;
        visit(at.sample, end == at.tie_end, end == at.group_end);
      }
      return;
    }
    const auto& entries = for_auc().scores.entries();
    for (const auto& at : entries) visit(at.sample, at.ends_tie, ++end == entries.size());
  }

  // The marker on one scale, sorted.
  struct Sorted {
    Sorted(const Alignment& alignment, const Marker& marker)
        : scale(alignment, marker.values),
          scores({scale.scores(), marker.lower}, alignment.cohort) {}

    Scale scale;

    Scores scores;
  };

  const Sorted& on_controls() const {
    return on_controls_ ? *on_controls_ : on_controls_.emplace(aligned_->on_controls, marker_);
  }
  const Sorted& for_auc() const {
    if (cohort().n_covariates() == 0) return on_controls();
    return on_both_ ? *on_both_ : on_both_.emplace(aligned_->on_both, marker_);
  }

  // ask(curve, its CurveInfluence, value) sets the value and returns its influence.
  template <class Keep, class Ask>
  Linearised from_curve(const Scores& sorted, const Keep& keep, Ask ask) const {
    const Curve traced = sorted.curve(weights_of(keep));
    double value = kNaN;
    Influence influence;
    if (traced.has_both_classes())
      influence =
          ask(traced, CurveInfluence(sorted, traced, design().weights().size(), weights_of(keep)),
              value);
    return design().linearise(value, std::move(influence));
  }

  Designs::Pointer aligned_;
  Marker marker_;
  // Each is made when it is first needed.
  mutable std::optional<Sorted> on_controls_;
  mutable std::optional<Sorted> on_both_;
  mutable std::optional<PairOrder> pairs_;
};

// The AUC of samples without strata, and each one's placement less that AUC.
inline Linearised centred_placements(const Marker& marker, const Designs& designs) {
  const Estimator estimator(designs, marker);
  Linearised auc = estimator.area();
  const auto totals = class_weights(designs.cohort(), estimator.design().weights());
  for (std::uint32_t i = 0; i < designs.cohort().size(); ++i)
    auc.influence[i] *= totals[0][designs.cohort()[i].positive];
  return auc;
}

// A marker's curve and area under a bootstrap replicate's weights. Everything that the design
// estimates is estimated again; without a design, nothing needs sorting again.
class Replicator {
 public:
  // The marker must have no gaps in the cohort of `designs`, which must outlive this.
  Replicator(const Designs& designs, const Marker& marker, const AreaScope& scope)
      : designs_(designs), marker_(marker), scope_(scope), scores_(marker, designs.cohort()) {}

  // Returns the area, and writes the curve.
  double operator()(const Weights& weights, Curve& curve) const {
    if (!designs_.cohort().has_design()) {
      scores_.trace([from = weights.data()](std::uint32_t sample) { return from[sample]; }, curve);
      return area_under(curve, scope_);
    }
    const Estimator estimator(designs_.of(marker_.values, weights), marker_);
    curve = estimator.curve();
    return estimator.area_value(scope_);
  }

 private:
  const Designs& designs_;
  Marker marker_;
  AreaScope scope_;
  Scores scores_;
};

}  // namespace rocrange
