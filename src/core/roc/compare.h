// The difference between two markers' areas, its variance and its test.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../resampling/bootstrap.h"
#include "summary.h"

namespace rocrange {

enum class Alternative : std::uint8_t { two_sided, greater, less };

// The interval is one-sided if the test is. Without a variance above 0 there is neither.
inline WaldTest test_difference(const Areas& difference, Alternative alternative,
                                double confidence) {
  const double value = difference.first - difference.second;
  const double error = std::sqrt(difference.variance.value);
  if (!(error > 0)) return {{value, kNaN, kNaN, error}};
  const double statistic = value / error;
  const double df = difference.variance.df;
  const bool is_two_sided = alternative == Alternative::two_sided;
  const double n_tails = is_two_sided ? 2 : 1;
  const double signed_statistic = alternative == Alternative::less ? -statistic : statistic;
  const double reach = error * student_critical_value((1 - confidence) / n_tails, df);
  const double edge = std::max(1.0, std::abs(value));
  return {{value, alternative == Alternative::less ? -edge : std::max(-edge, value - reach),
           alternative == Alternative::greater ? edge : std::min(edge, value + reach), error},
          statistic,
          n_tails * student_tail(is_two_sided ? std::abs(statistic) : signed_statistic, df)};
}

// Two areas, and the samples that they rest on.
struct Compared {
  Areas areas;
  std::array<double, 2> n{};  // of each class
};

// The variance is that of the influence if `plan.n_boot` is 0, and else the bootstrap's.
class Comparison {
 public:
  Comparison(const AreaScope& scope, const BootPlan& plan, double confidence, Executor& executor)
      : scope_(scope), plan_(plan), confidence_(confidence), executor_(executor) {}

  // On the samples that have both markers.
  Compared paired(const Marker& first, const Marker& second, const Cohort& cohort) const {
    return contrast({first, second}, cohort.complete_in(first.values).complete_in(second.values),
                    plan_);
  }

  // The degrees of freedom are Welch's.
  Compared unpaired(const Marker& first, const Cohort& first_cohort, const Marker& second,
                    const Cohort& second_cohort) const {
    const auto alone = [&](const Marker& marker, const Cohort& cohort, std::uint64_t stream) {
      const BootPlan plan{plan_.n_boot, derive_seed(plan_.seed, stream), plan_.within};
      return contrast({marker}, cohort.complete_in(marker.values), plan);
    };
    const Compared a = alone(first, first_cohort, 1);
    const Compared b = alone(second, second_cohort, 2);
    const double variance = a.areas.variance.value + b.areas.variance.value;
    const auto term = [&](const Compared& one) {
      const Variance& own = one.areas.variance;
      return own.value * own.value /
             std::min(own.df, plan_.n_boot > 0 ? kInfinity : one.n[0] + one.n[1] - 1);
    };
    return {{a.areas.first, b.areas.first, {{variance, variance * variance / (term(a) + term(b))}}},
            {a.n[0] + b.n[0], a.n[1] + b.n[1]}};
  }

 private:
  Compared contrast(const std::vector<Marker>& markers, Cohort samples,
                    const BootPlan& plan) const {
    const Study study(std::move(samples));

    Compared found{study.contrast(markers, scope_, confidence_),
                   class_sizes(study.whole().cohort(), markers[0].values)};
    double& variance = found.areas.variance.value;
    if (plan.n_boot > 0 && !std::isnan(variance))
      variance = bootstrap_variance(markers, study.whole(), plan);
    variance += found.areas.bias * found.areas.bias;
    return found;
  }

  double bootstrap_variance(const std::vector<Marker>& markers, const Designs& designs,
                            const BootPlan& plan) const {
    std::vector<Replicator> areas;
    areas.reserve(markers.size());
    for (const Marker& marker : markers) areas.emplace_back(designs, marker, scope_);
    std::vector<double> values(plan.n_boot);
    for_each_replicate<Curve>(designs.cohort(), plan, executor_,
                              [&](const Replicate& drawn, Curve& scratch) {
                                values[drawn.index] = areas[0](drawn.weights, scratch);
                                if (areas.size() > 1)
                                  values[drawn.index] -= areas[1](drawn.weights, scratch);
                              });
    Moments moments;
    for (const double value : values) {
      if (!std::isnan(value)) moments.add(value);
    }
    constexpr double kRoundingOnly = 1e-28;
    return moments.variance() < kRoundingOnly ? 0 : moments.variance();
  }

  AreaScope scope_;
  BootPlan plan_;
  double confidence_;
  Executor& executor_;
};

}  // namespace rocrange
