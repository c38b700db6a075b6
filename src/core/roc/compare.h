// The difference between two markers' areas, its variance and its test.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../resampling/bootstrap.h"
#include "../student.h"
#include "delong.h"

namespace rocrange {

// Two areas, and the spread of the first less the second.
struct Difference {
  double first = kNaN;
  double second = kNaN;
  Spread spread;
  double df = kInfinity;  // of the statistic's t distribution
};

enum class Alternative : std::uint8_t { two_sided, greater, less };

// The interval is one-sided if the test is. Without a variance above 0 there is neither.
inline WaldTest test_difference(const Difference& difference, Alternative alternative,
                                double confidence) {
  const double value = difference.first - difference.second;
  const double error = std::sqrt(difference.spread.variance);
  if (!(error > 0)) return {{value, kNaN, kNaN, error}};
  const double statistic = value / error;
  const bool is_two_sided = alternative == Alternative::two_sided;
  const double n_tails = is_two_sided ? 2 : 1;
  const double signed_statistic = alternative == Alternative::less ? -statistic : statistic;
  const double reach = error * student_critical_value((1 - confidence) / n_tails, difference.df);
  const double edge = std::max(1.0, std::abs(value));
  return {
      {value, alternative == Alternative::less ? -edge : std::max(-edge, value - reach),
       alternative == Alternative::greater ? edge : std::min(edge, value + reach), error},
      statistic,
      n_tails * student_tail(is_two_sided ? std::abs(statistic) : signed_statistic, difference.df)};
}

// DeLong's variance if `plan.n_boot` is 0, which needs the whole square as the region.
class Comparison {
 public:
  Comparison(const Region& region, const BootPlan& plan, Executor& executor)
      : region_(region), plan_(plan), executor_(executor) {}

  // On the samples that have both markers.
  Difference paired(const Marker& first, const Marker& second, const Cohort& cohort) const {
    const Cohort samples = cohort.complete_in(first.values).complete_in(second.values);
    const Side a(first, samples);
    const Side b(second, samples);
    std::vector<double> gaps = a.placements;
    for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] -= b.placements[i];
    const Spread spread =
        spread_of(gaps, samples, plan_, [&](const Weights& weights, Curve& scratch) {
          const double of_first = area_under(replicate_curve(a.scores, weights, scratch), region_);
          return of_first - area_under(replicate_curve(b.scores, weights, scratch), region_);
        });
    return {area_under(a.curve, region_), area_under(b.curve, region_), spread};
  }

  // The degrees of freedom are Welch's.
  Difference unpaired(const Marker& first, const Cohort& first_cohort, const Marker& second,
                      const Cohort& second_cohort) const {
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
  using Weights = std::vector<double>;

  struct Side {
    Side(const Marker& marker, const Cohort& samples)
        : scores(marker, samples),
          curve(weighted_curve(scores, samples)),
          placements(centred_placements(scores, curve, samples)) {}

    Scores scores;
    Curve curve;
    std::vector<double> placements;
  };

  Difference alone(const Marker& marker, const Cohort& cohort, std::uint64_t stream) const {
    const Cohort samples = cohort.complete_in(marker.values);
    const Side side(marker, samples);
    const BootPlan plan{plan_.n_boot, derive_seed(plan_.seed, stream), plan_.within};
    return {area_under(side.curve, region_), kNaN,
            spread_of(side.placements, samples, plan, [&](const Weights& weights, Curve& scratch) {
              return area_under(replicate_curve(side.scores, weights, scratch), region_);
            })};
  }

  template <class Statistic>
  Spread spread_of(const std::vector<double>& placements, const Cohort& samples,
                   const BootPlan& plan, Statistic statistic) const {
    Spread spread = placement_spread(placements, samples);
    if (plan.n_boot == 0 || std::isnan(spread.variance)) return spread;
    std::vector<double> values(plan.n_boot);
    for_each_replicate<Curve>(samples, plan, executor_,
                              [&](const Replicate& replicate, Curve& scratch) {
                                values[replicate.index] = statistic(replicate.weights, scratch);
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
