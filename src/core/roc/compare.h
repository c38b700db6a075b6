// The difference between two markers' areas, its variance and its test.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../numerics/student.h"
#include "../resampling/bootstrap.h"
#include "adjusted.h"
#include "delong.h"

namespace rocrange {

// Two areas, and the spread of the first less the second.
struct Difference {
  double first = kNaN;
  double second = kNaN;
  Spread spread;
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
  const double reach =
      error * student_critical_value((1 - confidence) / n_tails, difference.spread.df);
  const double edge = std::max(1.0, std::abs(value));
  return {{value, alternative == Alternative::less ? -edge : std::max(-edge, value - reach),
           alternative == Alternative::greater ? edge : std::min(edge, value + reach), error},
          statistic,
          n_tails * student_tail(is_two_sided ? std::abs(statistic) : signed_statistic,
                                 difference.spread.df)};
}

// DeLong's variance if `plan.n_boot` is 0, which needs the whole square as the region.
class Comparison {
 public:
  Comparison(const AreaScope& region, const BootPlan& plan, Executor& executor)
      : region_(region), plan_(plan), executor_(executor) {}

  // On the samples that have both markers.
  Difference paired(const Marker& first, const Marker& second, const Cohort& cohort) const {
    return contrast({first, second}, cohort.complete_in(first.values).complete_in(second.values),
                    plan_);
  }

  // The degrees of freedom are Welch's.
  Difference unpaired(const Marker& first, const Cohort& first_cohort, const Marker& second,
                      const Cohort& second_cohort) const {
    const auto alone = [&](const Marker& marker, const Cohort& cohort, std::uint64_t stream) {
      const BootPlan plan{plan_.n_boot, derive_seed(plan_.seed, stream), plan_.within};
      return contrast({marker}, cohort.complete_in(marker.values), plan);
    };
    const Difference a = alone(first, first_cohort, 1);
    const Difference b = alone(second, second_cohort, 2);
    const double variance = a.spread.variance + b.spread.variance;
    const auto term = [&](const Spread& s) {
      return s.variance * s.variance /
             std::min(s.df, plan_.n_boot > 0 ? kInfinity : s.n_pos + s.n_neg - 1);
    };
    return {a.first,
            b.first,
            {variance, a.spread.n_pos + b.spread.n_pos, a.spread.n_neg + b.spread.n_neg,
             variance * variance / (term(a.spread) + term(b.spread))}};
  }

 private:
  using Areas = std::array<double, 2>;

  // The area of one marker, or that of the first less that of the second.
  Difference contrast(const std::vector<Marker>& markers, const Cohort& samples,
                      const BootPlan& plan) const {
    std::vector<Scores> scores;
    scores.reserve(markers.size());
    for (const Marker& marker : markers) scores.emplace_back(marker, samples);
    const auto areas_under = [&](const std::vector<double>& weights, Curve& scratch) {
      Areas areas{};
      const auto aligned = samples.has_design()
                               ? std::make_unique<AlignedDesign>(Design(samples, weights))
                               : nullptr;
      for (std::size_t m = 0; m < markers.size(); ++m) {
        areas[m] = aligned
                       ? AdjustedMarker(*aligned, markers[m].values).area(markers[m].lower, region_)
                       : area_under(replicate_curve(scores[m], weights, scratch), region_);
      }
      return areas;
    };
    Curve own;
    const Areas areas = areas_under(samples.weights(), own);
    Spread spread =
        samples.has_design() ? adjusted_spread(markers, samples) : plain_spread(scores, samples);
    if (plan.n_boot == 0 || std::isnan(spread.variance)) return {areas[0], areas[1], spread};

    std::vector<double> values(plan.n_boot);
    for_each_replicate<Curve>(samples, plan, executor_,
                              [&](const Replicate& replicate, Curve& scratch) {
                                const Areas drawn = areas_under(replicate.weights, scratch);
                                values[replicate.index] = drawn[0] - drawn[1];
                              });
    Moments moments;
    for (const double value : values) {
      if (!std::isnan(value)) moments.add(value);
    }
    constexpr double kRoundingOnly = 1e-28;
    spread.variance = moments.variance() < kRoundingOnly ? 0 : moments.variance();
    return {areas[0], areas[1], spread};
  }

  static Spread plain_spread(const std::vector<Scores>& scores, const Cohort& samples) {
    std::vector<double> gaps(samples.size());
    for (std::size_t m = 0; m < scores.size(); ++m) {
      const auto placements =
          centred_placements(scores[m], weighted_curve(scores[m], samples), samples);
      for (std::size_t i = 0; i < gaps.size(); ++i)
        gaps[i] += m == 0 ? placements[i] : -placements[i];
    }
    return placement_spread(gaps, samples);
  }

  static Spread adjusted_spread(const std::vector<Marker>& markers, const Cohort& samples) {
    const AlignedDesign aligned{Design(samples)};
    Influence gaps(samples.size());
    for (std::size_t m = 0; m < markers.size(); ++m) {
      const Influence own = AdjustedMarker(aligned, markers[m].values).influence(every_sample);
      for (std::size_t i = 0; i < gaps.size(); ++i)
        gaps[i] += (m == 0) != markers[m].lower ? own[i] : -own[i];
    }
    return aligned.design.spread(std::move(gaps));
  }

  AreaScope region_;
  BootPlan plan_;
  Executor& executor_;
};

}  // namespace rocrange
