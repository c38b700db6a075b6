// An area's interval and its test against chance, from its variance.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "../design/variance.h"
#include "../numerics/intervals.h"
#include "area.h"

namespace rocrange {

enum class AucInterval : std::uint8_t { logit, wald };

// An area's variance, and how far ties let a sample of each class move the AUC down and up.
struct AreaVariance : Variance {
  std::array<double, 2> least{0, 0};
  std::array<double, 2> most{1, 1};
  double slack = kSlack;  // 0 where there is no textbook interval to keep

  // Of 1 less the AUC.
  AreaVariance mirrored() const {
    return {*this, {1 - most[0], 1 - most[1]}, {1 - least[0], 1 - least[1]}, slack};
  }
};

// How far the true area can lie below or above `p`, by the variance that it would have there. A few
// samples can all miss the part of their class that lies elsewhere. So each class is mixed with
// samples whose placements lie about one half away, as in Wilson's interval. That may raise the
// variance to a quarter more than is usual for such an area (Newcombe 2006). A reach below
// `of_interest` is given as 0.
inline double score_reach(double p, const AreaVariance& variance, double z, bool upwards,
                          double of_interest) {
  std::array<double, 2> rooms{};
  std::array<double, 2> shares{};  // of the distance
  for (const std::size_t side : {0, 1}) {
    rooms[side] = std::clamp(upwards ? variance.most[side] - p : p - variance.least[side], 1e-12,
                             0.5 + std::pow(2 / variance.n[side], 2));
    shares[side] = variance.of_class[side] + std::pow(z * rooms[side] / variance.n[side], 2);
  }
  const auto is_inside = [&](double reach) {
    double mixed = 0;
    for (const std::size_t side : {0, 1}) {
      const double own = std::min(rooms[side], reach * shares[side] / (shares[0] + shares[1]));
      mixed += (1 - own / rooms[side]) *
               (variance.of_class[side] + own * rooms[side] / variance.n[side]);
    }
    const double area = upwards ? p + reach : p - reach;
    const double usual = area * (1 - area) * ((1 - area) / (2 - area) + area / (1 + area)) / 2 *
                         (1 / variance.n[0] + 1 / variance.n[1]);
    return reach * reach <= z * z * std::min(mixed, 1.25 * usual);
  };
  double inside = of_interest;
  double outside = upwards ? 1 - p : p;
  if (inside >= outside || !is_inside(inside)) return 0;
  for (int step = 0; step < 40; ++step) {
    const double middle = (inside + outside) / 2;
    (is_inside(middle) ? inside : outside) = middle;
  }
  return inside;
}

// `usual` is any interval of the area, and reaches further where a class is too small for it.
inline Estimate for_small_classes(Estimate usual, const AreaVariance& variance, double confidence,
                                  const AreaScope& scope) {
  if (std::isnan(variance.value) || std::isinf(variance.n[0])) return usual;
  const double width = scope.most() - scope.least();
  AreaVariance of_share = scope.rates.is_whole() ? variance : AreaVariance{Variance(variance)};
  // A heavy sample draws its class's mean towards itself, and so hides its own distance.
  for (const std::size_t side : {0, 1})
    of_share.of_class[side] /=
        width * width * std::max(0.25, 1 - std::pow(2 / variance.n[side], 2));
  const double z = critical_value(confidence);
  const auto reach = [&](double limit, bool upwards) {
    const double own = std::fmax(0, std::abs(limit - usual.value));
    const double p = (usual.value - scope.least()) / width;
    const double safer = score_reach(p, of_share, z, upwards, (1 + variance.slack) * own / width);
    return if_much_larger(own, width * safer, variance.slack) - own;
  };
  const double down = reach(usual.low, false);
  const double up = reach(usual.high, true);
  if (down + up == 0) return usual;
  return {usual.value, (std::isnan(usual.low) ? usual.value : usual.low) - down,
          (std::isnan(usual.high) ? usual.value : usual.high) + up, usual.std_error};
}

// The AUC of matched pairs is the proportion of them that is in order, so Wilson's interval serves
// for their share of the weight.
inline Estimate area_interval(double area, const AreaVariance& variance, AucInterval kind,
                              double confidence, const AreaScope& scope = {}) {
  const double width = scope.most() - scope.least();
  const double p = (area - scope.least()) / width;
  const double error = std::sqrt(variance.value) / width;
  const double reach = error * critical_value(confidence, variance.df);
  const double factor = std::exp(reach / (p * (1 - p)));
  Estimate found{p, p / (p + (1 - p) * factor), p / (p + (1 - p) / factor)};
  if (kind == AucInterval::wald) found = {p, std::max(0.0, p - reach), std::min(1.0, p + reach)};
  if (!(error > 0)) found = {p};
  if (kind == AucInterval::logit && scope.rates.is_whole() && variance.in_pairs > 0 && error >= 0) {
    // Ties and weights change the number of pairs that the variance is worth.
    const double n =
        error > 0 ? p * (1 - p) / (error * error) * (1 + 1 / variance.df) : variance.n_pairs;
    const Estimate wilson = wilson_interval(p * n, n, critical_value(confidence));
    const auto mix = [&](double own, double of_pairs) {
      return error > 0 ? own + variance.in_pairs * (of_pairs - own) : of_pairs;
    };
    found = {p, mix(found.low, wilson.low), mix(found.high, wilson.high)};
  }
  found = {area, scope.least() + width * found.low, scope.least() + width * found.high,
           width * error};
  return kind == AucInterval::wald ? found : for_small_classes(found, variance, confidence, scope);
}

// Wald's test of the AUC's logit against 0.
inline double logit_p_value(double auc, const Variance& variance) {
  const double statistic = std::log(auc / (1 - auc)) * auc * (1 - auc) / std::sqrt(variance.value);
  return variance.value > 0 ? 2 * student_tail(std::abs(statistic), variance.df) : kNaN;
}

}  // namespace rocrange
