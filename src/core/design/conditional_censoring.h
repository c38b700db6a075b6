// Shares each lost sample between the classes, by its chance of the event by the horizon given its
// marker and its time (Li, Greene and Hu 2018). Censoring may then go with the marker.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../data/ranks.h"
#include "hazard_trend.h"

namespace rocrange {

// Each sample's quantile among all. A twin has its sample's.
inline std::vector<double> mid_quantiles(const Column& scores, const Cohort& cohort) {
  const Ranking ranking = rank_marker(scores, cohort);
  std::vector<double> quantiles(cohort.size());
  double below = 0;
  for (std::uint32_t tie = 0; tie < ranking.n_ties(); ++tie) {
    const double before = below;
    for (std::uint32_t rank = ranking.start_of(tie); rank < ranking.ends[tie]; ++rank)
      below += cohort.weight(ranking.order[rank]);
    for (std::uint32_t rank = ranking.start_of(tie); rank < ranking.ends[tie]; ++rank)
      quantiles[ranking.order[rank]] = (before + below) / 2;
  }
  for (double& quantile : quantiles) quantile = below > 0 ? quantile / below : 0;
  return quantiles;
}

// The chances come from Aalen and Johansen's estimate, which is Kaplan and Meier's where nothing
// competes, among the neighbours of 21 quantiles of the marker. A normal kernel of the width
// n^(-1/4) / 4 says who is a neighbour.
//
// Neighbours differ in risk, and at some values hardly any are followed up to the horizon. So all
// samples count as a few neighbours more, and each by its relative risk in a Cox model of the
// strata, the covariates and the marker. The kernel mends what that model misses.
class ConditionalCensoring final : public Stage {
  static constexpr int kPoints = 21;
  using AtPoints = Eigen::Array<double, kPoints, 1>;

  // The sample's weight in the neighbourhood of each point.
  auto nearness(std::uint32_t i) const {
    const double* from = &kernel_[kPoints - 1 - places_[i].below];
    return (1 - places_[i].way) * Eigen::Map<const AtPoints>(from) +
           places_[i].way * Eigen::Map<const AtPoints>(from - 1) + floor_;
  }

 public:
  // Flattened, or each small array expression would be a call.
  [[gnu::flatten]] ConditionalCensoring(const Cohort& cohort, const Weights& before,
                                        std::shared_ptr<const RiskSets> sets,
                                        const std::vector<double>& quantiles)
      : Stage(before),
        sets_(std::move(sets)),
        trend_(cohort, *sets_, before, quantiles),
        places_(sets_->order.size()) {
    for (std::uint32_t i = 0; i < places_.size(); ++i) {
      const int below = std::min(kPoints - 2, static_cast<int>(quantiles[i] * (kPoints - 1)));
      places_[i] = {below, quantiles[i] * (kPoints - 1) - below};
    }
    make_kernel(cohort);
    estimates_.reserve(sets_->n_known_times);
    // From the last time back, so that the risk sets are sums and not differences.
    AtPoints at_risk = AtPoints::Zero();
    AtPoints chance = AtPoints::Zero();
    for (std::size_t s = sets_->steps.size(); s-- > 0;) {
      const RiskSets::Step& step = sets_->steps[s];
      for (std::uint32_t k = step.first_lost; k < step.end; ++k) {
        const std::uint32_t i = sets_->order[k];
        const double share = share_out(i, chance);
        weights_[sets_->twin_of[i]] = before[i] * share;
        weights_[i] = before[i] * (1 - share);
        at_risk += before[i] * trend_.risk(i) * nearness(i);
      }
      if (step.first == step.first_lost) continue;
      AtPoints events = AtPoints::Zero();
      AtPoints of_events = AtPoints::Zero();
      const AtPoints staying = at_risk * per_risk_;
      for (std::uint32_t k = step.first; k < step.first_lost; ++k) {
        const std::uint32_t i = sets_->order[k];
        (cohort[i].positive ? of_events : at_risk) += before[i] * trend_.risk(i) * nearness(i);
        if (cohort[i].positive) events += before[i] * nearness(i);
      }
      Estimate& estimate = estimates_.emplace_back();
      estimate.per_weight = (at_risk * per_risk_ + events + 1e-200).inverse();
      estimate.staying = staying * estimate.per_weight;
      estimate.chance = chance = chance * estimate.staying + events * estimate.per_weight;
      at_risk += of_events;
    }
  }

  double information_share() const override { return trend_.information_share(); }

  // The neighbourhoods, and the risks of the strata and the covariates, count as fixed.
  [[gnu::flatten]] void carry_back(const Cohort& cohort, const Weights& before,
                                   Influence& influence) const override {
    // The statistic's derivatives in the chances and in the weights at risk, as time goes on.
    AtPoints in_chance = AtPoints::Zero();
    AtPoints in_risk = AtPoints::Zero();
    AtPoints in_unit = AtPoints::Zero();  // the log of per_risk_
    AtPoints in_floor = AtPoints::Zero();
    HazardTrend::Terms in_slopes = HazardTrend::Terms::Zero();
    const auto add_at_risk = [&](std::uint32_t i, const AtPoints& derivatives) {
      const double own = trend_.risk(i) * (nearness(i) * derivatives).sum();
      influence[i] += own;
      in_floor += before[i] * trend_.risk(i) * derivatives;

      in_slopes += before[i] * own * trend_.terms(i);
    };
    auto estimate = estimates_.rbegin();
    for (const RiskSets::Step& step : sets_->steps) {
      if (step.first < step.first_lost) {
        const AtPoints pull = in_chance * estimate->per_weight;
        const AtPoints of_control = in_risk - pull * estimate->chance * per_risk_;
        for (std::uint32_t k = step.first; k < step.first_lost; ++k) {
          const std::uint32_t i = sets_->order[k];
          add_at_risk(i, cohort[i].positive ? in_risk : of_control);
          if (!cohort[i].positive) continue;
          influence[i] += (nearness(i) * pull * (1 - estimate->chance)).sum();
          in_floor += before[i] * pull * (1 - estimate->chance);
        }
        const auto next = estimate + 1;
        const AtPoints later = next == estimates_.rend() ? AtPoints::Zero() : next->chance;
        in_risk += pull * (later - estimate->chance) * per_risk_;
        in_unit -=
            in_chance * (estimate->chance - later * estimate->staying) * (1 - estimate->chance);
        in_chance *= estimate++->staying;
      }
      for (std::uint32_t k = step.first_lost; k < step.end; ++k) {
        const std::uint32_t i = sets_->order[k];
        const Place& place = places_[i];
        const double gain = std::exchange(influence[sets_->twin_of[i]], 0) - influence[i];
        influence[i] += place.share * gain;
        add_at_risk(i, in_risk);
        for (const int side : {0, 1}) {
          in_chance[place.below + side] += before[i] * gain * place.in_chances[side];
          in_unit[place.below + side] += before[i] * gain * place.in_log_risks[side];
          in_slopes += before[i] * gain * place.in_log_risks[side] * trend_.terms(i);
        }
      }
    }
    for (int point = 0; point < kPoints; ++point)
      in_slopes += in_floor[point] * floor_slopes_[point] - in_unit[point] * mean_terms_[point];
    trend_.carry_back(cohort, *sets_, in_slopes, influence);
  }

 private:
  // A sample lies between two points, this share of the way to the upper. A lost one has its chance
  // of the event, with its derivatives in those of the two points and in its risk relative to
  // theirs.
  struct Place {
    int below = 0;
    double way = 0;
    double share = 0;
    std::array<double, 2> in_chances{};
    std::array<double, 2> in_log_risks{};
  };

  // At a time at which some of known class leave.
  struct Estimate {
    AtPoints chance;      // of the event, for those at risk
    AtPoints staying;     // the share that stays at risk
    AtPoints per_weight;  // at risk
  };

  void make_kernel(const Cohort& cohort) {
    constexpr double kFurtherNeighbours = 10;
    const double n = std::max(sets_->n_samples, 1.0);
    const double width = (kPoints - 1) * 0.25 / std::pow(n, 0.25);
    for (int k = 0; k < kPoints; ++k)
      kernel_[kPoints - 1 - k] = kernel_[kPoints - 1 + k] = std::exp(-std::pow(k / width, 2) / 2);
    // Each point's own samples have a relative risk of about 1.
    AtPoints weights = AtPoints::Constant(1e-9 * sets_->mean_weight);
    AtPoints risks = weights;
    mean_terms_.fill(HazardTrend::Terms::Zero());
    for (const std::uint32_t i : sets_->order) {
      for (const int side : {0, 1}) {
        const double weight = cohort.weight(i) * (side == 1 ? places_[i].way : 1 - places_[i].way);
        weights[places_[i].below + side] += weight;
        risks[places_[i].below + side] += weight * trend_.risk(i);
        mean_terms_[places_[i].below + side] += weight * trend_.risk(i) * trend_.terms(i);
      }
    }
    per_risk_ = weights / risks;
    // At a point of low risk, one sample of high risk would count for many.
    const AtPoints relative = weights.sum() / risks.sum() / per_risk_;
    floor_ = relative.min(1) * kFurtherNeighbours / n;
    HazardTrend::Terms of_all = HazardTrend::Terms::Zero();
    for (const auto& sum : mean_terms_) of_all += sum / risks.sum();
    for (int point = 0; point < kPoints; ++point) {
      mean_terms_[point] /= risks[point];
      floor_slopes_[point] =
          (relative[point] < 1 ? floor_[point] : 0) * (mean_terms_[point] - of_all);
    }
  }

  double share_out(std::uint32_t i, const AtPoints& chances) {
    Place& place = places_[i];
    for (const int side : {0, 1}) {
      const double way = side == 1 ? place.way : 1 - place.way;
      const double power = trend_.risk(i) * per_risk_[place.below + side];
      const double spared = std::max(1e-12, 1 - chances[place.below + side]);
      const double hazard = -power * std::log(spared);
      const double own = std::exp(-hazard);
      place.share += way * (1 - own);
      place.in_chances[side] = way * power * own / spared;
      place.in_log_risks[side] = way * own * hazard;
    }
    return place.share = std::min(1.0, place.share);
  }

  std::shared_ptr<const RiskSets> sets_;
  HazardTrend trend_;
  std::vector<Place> places_;
  std::vector<Estimate> estimates_;  // from the last time back
  std::array<double, 2 * kPoints - 1> kernel_{};
  AtPoints floor_;  // of the kernel
  AtPoints per_risk_;
  std::array<HazardTrend::Terms, kPoints> mean_terms_;    // by relative risk
  std::array<HazardTrend::Terms, kPoints> floor_slopes_;  // its derivatives in the trend's
};

}  // namespace rocrange
