// The power and precision of a planned study, for the tests and intervals that this core computes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "compare.h"

namespace rocrange {

// The variances of which an AUC's is made: of one pair's order, and of each class's placements.
struct AucComponents {
  double pair = 0;
  double of_pos = 0;
  double of_neg = 0;

  double variance(double n_pos, double n_neg) const {
    return (pair + (n_neg - 1) * of_pos + (n_pos - 1) * of_neg) / (n_pos * n_neg);
  }
};

// The covariance of the events that two standard normals lie below their quantiles p and q, by
// Simpson's rule on Plackett's (1954) integral.
inline double orthant_covariance(double p, double q, double correlation) {
  constexpr int kSteps = 200;
  const double a = normal_quantile(p);
  const double b = normal_quantile(q);
  const double step = std::asin(correlation) / kSteps;
  double sum = 0;
  for (int i = 0; i <= kSteps; ++i) {
    const double r = std::sin(i * step);
    const double weight = i == 0 || i == kSteps ? 1 : 2 + 2 * (i % 2);
    sum +=
        weight * std::exp(-(a * a - 2 * r * a * b + b * b) / (2 * (1 - r * r)) - 2 * kLogRootTwoPi);
  }
  return sum * step / 3;
}

// For a marker that some transformation makes normal, with one spread in both classes.
inline AucComponents binormal_components(double auc) {
  const double of_placement = orthant_covariance(auc, auc, 0.5);
  return {auc * (1 - auc), of_placement, of_placement};
}

// For the difference between two such markers, with this correlation within each class.
inline AucComponents binormal_components(double first, double second, double correlation) {
  const AucComponents a = binormal_components(first);
  const AucComponents b = binormal_components(second);
  const double of_placement =
      a.of_pos + b.of_pos - 2 * orthant_covariance(first, second, correlation / 2);
  return {a.pair + b.pair - 2 * orthant_covariance(first, second, correlation), of_placement,
          of_placement};
}

// What a plan takes to be true.
struct Assumption {
  enum class Kind : std::uint8_t { auc, difference, sensitivity, specificity };

  Kind kind = Kind::auc;
  double value = kNaN;
  AucComponents components{};
  double untied = 1;  // the share of the Mann-Whitney variance that ties leave
};

// Of one marker of a pilot study, or of the first less the second.
inline Assumption assume_as_pilot(const std::vector<Marker>& markers, const Cohort& cohort,
                                  bool paired) {
  const Designs designs(
      cohort.complete_in(markers.front().values).complete_in(markers.back().values));
  const Cohort& samples = designs.cohort();
  const auto [n_neg, n_pos] = class_sizes(samples, markers.front().values);
  Assumption assumed{markers.size() == 1 ? Assumption::Kind::auc : Assumption::Kind::difference, 0};
  std::vector<std::vector<double>> placements;
  for (const Marker& marker : markers) {
    Linearised auc = centred_placements(marker, designs);
    assumed.value += (placements.empty() ? 1 : -1) * auc.value;
    placements.push_back(std::move(auc.influence));
  }
  for (std::uint32_t i = 0; i < samples.size(); ++i) {
    if (samples.weight(i) == 0) continue;
    const double a = placements[0][i];
    const double b = markers.size() == 1 ? 0 : placements[1][i];
    const double square = samples.weight(i) * (a * a + b * b - (paired ? 2 * a * b : 0));
    if (samples[i].positive) {
      assumed.components.of_pos += square / (n_pos - 1);
    } else {
      assumed.components.of_neg += square / (n_neg - 1);
    }
  }
  // DeLong's variance, which already holds the pairs' own term.
  assumed.components.pair = assumed.components.of_pos + assumed.components.of_neg;
  assumed.untied = Estimator(designs, markers.back()).rank_test().variance() * 12 * n_pos * n_neg /
                   (n_pos + n_neg + 1);
  return assumed;
}

// One study of `n_pos` cases and `n_neg` controls.
class PlannedStudy {
 public:
  PlannedStudy(const Assumption& assumed, double n_pos, double n_neg)
      : assumed_(assumed),
        n_pos_(n_pos),
        n_neg_(n_neg),
        error_(std::sqrt(assumed.components.variance(n_pos, n_neg))) {}

  // Half the width of the interval.
  double margin(double confidence) const {
    const double z = critical_value(confidence);
    if (assumed_.kind == Assumption::Kind::difference) return z * error_;
    const Estimate interval =
        assumed_.kind == Assumption::Kind::auc
            ? area_interval(assumed_.value, {{error_ * error_}}, AucInterval::logit, confidence)
            : wilson_interval(assumed_.value * n_of_rate(), n_of_rate(), z);
    return (interval.high - interval.low) / 2;
  }

  // The chance of rejecting `null` towards the truth, with `tail` as that side's level.
  double power(double null, double tail) const {
    const double z = -normal_quantile(tail);
    const double sign = assumed_.value > null ? 1 : -1;
    if (assumed_.kind == Assumption::Kind::difference) {
      return normal_cdf(std::abs(assumed_.value - null) / error_ - z);
    }
    if (assumed_.kind != Assumption::Kind::auc) return power_of_rate(null, sign, z);
    // The Mann-Whitney test, or else the logit interval. Estimates are nearly normal as probits.
    const double critical =
        null == 0.5
            ? 0.5 + sign * z *
                        std::sqrt(assumed_.untied * (n_pos_ + n_neg_ + 1) / (12 * n_pos_ * n_neg_))
            : first_rejecting(null, sign, z);
    const double probit = normal_quantile(assumed_.value);
    return normal_cdf(sign * (probit - normal_quantile(critical)) * normal_density(probit) /
                      error_);
  }

 private:
  double n_of_rate() const {
    return assumed_.kind == Assumption::Kind::sensitivity ? n_pos_ : n_neg_;
  }

  // The binomial chance that Wilson's interval leaves out `null`.
  double power_of_rate(double null, double sign, double z) const {
    const double n = n_of_rate();
    const double p = sign > 0 ? assumed_.value : 1 - assumed_.value;
    const double edge = n * (sign > 0 ? null : 1 - null) + z * std::sqrt(n * null * (1 - null));
    const double reach = 10 * std::sqrt(n * p * (1 - p)) + 10;
    const auto last = static_cast<std::int64_t>(std::min(n, n * p + reach));
    double chance = 0;
    for (auto hits = static_cast<std::int64_t>(std::max(edge + 1, n * p - reach)); hits <= last;
         ++hits) {
      const auto k = static_cast<double>(hits);
      chance += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                         k * std::log(p) + (n - k) * std::log1p(-p));
    }
    return std::min(1.0, chance);
  }

  // The estimate nearest to `null` whose interval leaves it out. Its standard error changes with
  // the estimate as a binormal marker's does.
  double first_rejecting(double null, double sign, double z) const {
    const auto binormal = [&](double auc) {
      const double of_placement = binormal_components(auc).of_pos;
      return of_placement / n_pos_ + of_placement / n_neg_;
    };
    const double factor = error_ * error_ / binormal(assumed_.value);
    double inside = null;
    double outside = sign > 0 ? 1 : 0;
    for (int step = 0; step < 30; ++step) {
      const double auc = (inside + outside) / 2;
      const Estimate interval =
          area_interval(auc, {{factor * binormal(auc)}}, AucInterval::logit, 2 * normal_cdf(z) - 1);
      (interval.low > null || interval.high < null ? outside : inside) = auc;
    }
    return outside;
  }

  Assumption assumed_;
  double n_pos_;
  double n_neg_;
  double error_;
};

// The fewest cases, up to `most`, for which is_enough(n_pos) holds; NaN if none. A binomial test's
// power rises in teeth, so it must also hold for the next `n_after` sizes.
template <class IsEnough>
double fewest_cases(IsEnough is_enough, double most, int n_after) {
  const auto stays_enough = [&](double n) {
    for (int more = 0; more <= n_after; ++more) {
      if (!is_enough(n + more)) return false;
    }
    return true;
  };
  if (!stays_enough(most)) return kNaN;
  double too_few = 1;
  while (most - too_few > 1) {
    const double middle = std::floor((too_few + most) / 2);
    (stays_enough(middle) ? most : too_few) = middle;
  }
  return most;
}

}  // namespace rocrange
