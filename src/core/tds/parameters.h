// A fit's parameters in the data's own units, as the paper writes them.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "fit.h"
#include "question.h"

namespace rocrange::tds {

namespace detail {

// Adds `sign` times class d's intercept (j = 0) or slope.
inline void add_coefficient(const Fit& fit, int d, Index j, double sign, Target& target) {
  const Standardiser& units = fit.frame.units;
  const auto add = [&](Index k, double factor) {
    const Index place = d * fit.frame.block() + k;
    target.in_psi[place] += sign * units.unit[0] * factor;
    target.value += sign * units.unit[0] * factor * fit.psi()[place];
  };
  if (j > 0) return add(j, 1 / units.unit[j]);
  add(0, 1);
  for (Index k = 1; k < units.unit.size(); ++k) add(k, -units.centre[k] / units.unit[k]);
  target.value += sign * units.centre[0];
}

inline void centre_masses(const Fit& fit, Target& target) {
  for (Index i = 0; i < fit.frame.size(); ++i) target.value += fit.mass(i) * target.in_mass[i];
  target.in_mass.array() -= target.value;
}

inline Target region_share(const Fit& fit, int k) {
  const Frame& frame = fit.frame;
  Target target = fit.new_target();
  std::vector<RegionTerms> terms;
  for (Index i = 0; i < frame.size(); ++i) {
    const Subject& subject = frame.subjects[i];
    if (fit.is_weighted()) {
      target.in_mass[i] = static_cast<double>(subject.region == k);
      continue;
    }
    region_terms(frame.cutpoints, fit.mean[i], fit.sd[subject.d], terms);
    target.in_mass[i] = terms[k].chance;
    frame.lift(target.in_psi, i, -fit.mass(i) * terms[k].moment[0] / fit.sd[subject.d],
               -fit.mass(i) * terms[k].moment[1]);
  }
  centre_masses(fit, target);
  return target;
}

}  // namespace detail

// Calls visit(target) for the intercept, the class's effect, the slopes, their interactions with
// the class, both sds, the prevalence and each region's share.
template <class Visit>
void for_each_parameter(const Fit& fit, Visit visit) {
  const Index n_regressors = fit.frame.z.rows();
  const auto coefficient = [&](Index j, bool is_contrast) {
    Target target = fit.new_target();
    detail::add_coefficient(fit, 0, j, is_contrast ? -1 : 1, target);
    if (is_contrast) detail::add_coefficient(fit, 1, j, 1, target);
    visit(target);
  };
  coefficient(0, false);
  coefficient(0, true);
  for (Index j = 1; j < n_regressors; ++j) coefficient(j, false);
  for (Index j = 1; j < n_regressors; ++j) coefficient(j, true);
  for (const int d : {0, 1}) {
    Target sd = fit.new_target();
    sd.value = sd.in_psi[d * fit.frame.block() + n_regressors] =
        fit.sd[d] * fit.frame.units.unit[0];
    visit(sd);
  }
  Target prevalence = fit.new_target();
  for (Index i = 0; i < fit.frame.size(); ++i) prevalence.in_mass[i] = fit.frame.subjects[i].d;
  detail::centre_masses(fit, prevalence);
  visit(prevalence);
  for (int k = 0; k < fit.frame.n_regions(); ++k) visit(detail::region_share(fit, k));
}

enum class ParameterKind : std::uint8_t { mean, sd, share };

// A standard deviation's interval is on the log scale, and a share's on the probit scale. Only the
// terms of the mean are tested against 0.
inline WaldTest test_parameter(ParameterKind kind, double value, double variance, double z) {
  const double error = std::sqrt(variance);
  if (kind == ParameterKind::share) return {probit_interval(value, error, 1, z)};
  if (kind == ParameterKind::sd) {
    const double factor = std::exp(z * error / value);
    return {{value, value / factor, value * factor, error}};
  }
  const double statistic = value / error;
  return {{value, value - z * error, value + z * error, error},
          statistic,
          2 * normal_cdf(-std::abs(statistic))};
}

}  // namespace rocrange::tds
