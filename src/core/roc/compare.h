// The difference between two markers' areas, and its variance.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "delong.h"
#include "resample.h"

namespace rocrange {

struct Difference {
  double first = kNaN;
  double second = kNaN;
  Spread spread;
  double df = kInfinity;  // of the statistic's t distribution
};

// DeLong's variance if `plan.n_boot` is 0, which needs the whole square as the region.
class Comparison {
 public:
  Comparison(const Region& region, const BootPlan& plan, Executor& executor)
      : region_(region), plan_(plan), executor_(executor) {}

  // On the samples that have both markers.
  Difference paired(const Marker& first, const Marker& second, const WeightedCohort& cohort) const {
    const WeightedCohort samples = cohort.complete_in(first).complete_in(second);
    const Side a(first, samples);
    const Side b(second, samples);
    std::vector<double> gaps = a.placements;
    for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] -= b.placements[i];
    const Spread spread = spread_of(gaps, samples, plan_, [&](Replicate& replicate) {
      const double of_first = area_under(replicate.curve(a.scores), region_);
      return of_first - area_under(replicate.curve(b.scores), region_);
    });
    return {area_under(a.curve, region_), area_under(b.curve, region_), spread};
  }

  // The degrees of freedom are Welch's.
  Difference unpaired(const Marker& first, const WeightedCohort& first_cohort, const Marker& second,
                      const WeightedCohort& second_cohort) const {
    const Difference a = alone(first, first_cohort, 1);
    const Difference b = alone(second, second_cohort, 2);
    const double variance = a.spread.variance + b.spread.variance;
    const auto term = [](const Spread& s) {
      return s.variance * s.variance / (s.n_pos + s.n_neg - 1);
    };
    return {a.first,
            b.first,
            {variance, a.spread.n_pos + b.spread.n_pos, a.spread.n_neg + b.spread.n_neg},
            plan_.n_boot > 0 ? kInfinity : variance * variance / (term(a.spread) + term(b.spread))};
  }

 private:
  struct Side {
    Side(const Marker& marker, const WeightedCohort& samples)
        : scores(marker, samples.cohort),
          curve(samples.curve(scores)),
          placements(centred_placements(scores, curve, samples)) {}

    Scores scores;
    Curve curve;
    std::vector<double> placements;
  };

  Difference alone(const Marker& marker, const WeightedCohort& cohort, std::uint64_t stream) const {
    const WeightedCohort samples = cohort.complete_in(marker);
    const Side side(marker, samples);
    const BootPlan plan{plan_.n_boot, derive_seed(plan_.seed, stream), plan_.stratified};
    return {area_under(side.curve, region_), kNaN,
            spread_of(side.placements, samples, plan, [&](Replicate& replicate) {
              return area_under(replicate.curve(side.scores), region_);
            })};
  }

  template <class Statistic>
  Spread spread_of(const std::vector<double>& placements, const WeightedCohort& samples,
                   const BootPlan& plan, Statistic statistic) const {
    Spread spread = placement_spread(placements, samples);
    if (plan.n_boot == 0 || std::isnan(spread.variance)) return spread;
    std::vector<double> values(plan.n_boot);
    for_each_replicate(samples, plan, executor_, [&](Replicate& replicate, RandomStream& /*more*/) {
      values[replicate.index] = statistic(replicate);
    });
    Moments moments;
    for (const double value : values) moments.add(value);
    constexpr double kRoundingOnly = 1e-28;
    spread.variance = moments.variance() < kRoundingOnly ? 0 : moments.variance();
    return spread;
  }

  Region region_;
  BootPlan plan_;
  Executor& executor_;
};

}  // namespace rocrange
