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
#include "cutoff.h"
#include "influence.h"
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

  // The pairs that the AUC counts, and a sample's weight in them.
  const PairOrder& pairs() const {
    if (!pairs_) {
      const Column values = cohort().n_covariates() > 0 ? for_auc().scale.scores() : marker_.values;
      pairs_.emplace(rank_marker(values, cohort()), cohort(), is_within_strata());
    }
    return *pairs_;
  }
  double pair_weight(std::uint32_t i) const {
    return is_within_strata() ? design().weight_in_stratum(i) : design().weights()[i];
  }

  // The value alone, which is quicker.
  template <class Keep = Every>
  double area_value(const AreaScope& scope = {}, const Keep& keep = every_sample) const {
    if (!scope.rates.is_whole()) return area_under(curve(keep), scope);
    if (!is_within_strata()) return area_under(for_auc().scores.curve(weights_of(keep)), scope);
    const double auc =
        pairs().count([&](std::uint32_t i) { return keep(i) ? pair_weight(i) : 0; }).auc();
    return marker_.lower ? 1 - auc : auc;
  }

  template <class Keep = Every>
  Linearised area(const AreaScope& scope = {}, const Keep& keep = every_sample) const {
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
      const auto of_sample = [&](std::uint32_t i) {
        return rates_of(
            one_call(cohort()[i].positive, scored.score(cohort()[i].row) >= cutoff.threshold))[m];
      };
      all[m] = design().effective_proportion(of_sample, confidence);
    }
    return all;
  }

  // The AUC's variance if the samples are single, and the classes alike within each stratum. It is
  // 0 for a marker that is constant within each.
  double null_variance() const {
    double sum = 0;
    double n_pairs = 0;
    NullVariance group;
    std::array<double, 2> tied{};
    const auto take = [&](double weight, bool positive, bool ends_tie, bool ends_group) {
      const double if_positive = weight * static_cast<double>(positive);
      tied = {tied[0] + (weight - if_positive), tied[1] + if_positive};
      if (ends_tie) group.add_tie(std::exchange(tied[1], 0), std::exchange(tied[0], 0));
      if (!ends_group) return;
      sum += group.value();
      n_pairs += std::exchange(group, {}).pairs();
    };
    std::uint32_t end = 0;
    if (is_within_strata()) {
      for (const auto& at : pairs().entries()) {
        ++end;
        take(pair_weight(at.sample), at.positive, end == at.tie_end, end == at.group_end);
      }
    } else {
      const auto weight_of = weights_of(every_sample);
      for (const auto& at : for_auc().scores.entries())
        take(weight_of(at.sample), at.positive, at.ends_tie, ++end == cohort().size());
    }
    return sum / (n_pairs * n_pairs);
  }

 private:
  bool is_within_strata() const { return cohort().is_confounded() && cohort().n_covariates() == 0; }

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
