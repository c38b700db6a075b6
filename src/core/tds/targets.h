// ROC points and areas of a binormal fit, at given covariates or pooled over their estimated law.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "fit.h"
#include "quadrature.h"

namespace rocrange::tds {

// Adds `weight` times the true positive rate at the false positive rate Phi(z_t).
inline void add_specific_point(const Fit& fit, const double* regressors, double z_t, double weight,
                               Target& target) {
  const Frame& frame = fit.frame;
  const double gap = frame.mean(fit.psi(), 1, regressors) - frame.mean(fit.psi(), 0, regressors);
  const double h = (gap + fit.sd[0] * z_t) / fit.sd[1];
  const double slope = weight * normal_density(h) / fit.sd[1];
  target.value += weight * normal_cdf(h);
  frame.lift(target.in_psi, 1, regressors, slope, -slope * h * fit.sd[1]);
  frame.lift(target.in_psi, 0, regressors, -slope, slope * fit.sd[0] * z_t);
}

inline Target specific_roc(const Fit& fit, const double* regressors, double fpr) {
  Target target = fit.new_target();
  add_specific_point(fit, regressors, normal_quantile(fpr), 1, target);
  return target;
}

// The width of the sharpest feature in a product of the classes' densities.
inline double joint_sd(const Fit& fit) {
  return fit.sd[0] * fit.sd[1] / std::hypot(fit.sd[0], fit.sd[1]);
}

inline std::vector<Node> checked_quadrature(double from, double to, double sd) {
  constexpr double kMostWidths = 1e6;
  if (!((to - from) / sd < kMostWidths)) throw Failure(Cause::no_spread, -1);
  return quadrature(from, to, sd);
}

inline Target specific_area(const Fit& fit, const double* regressors, double from, double to) {
  const auto limit = [](double fpr) { return std::clamp(normal_quantile(fpr), -kReach, kReach); };
  Target target = fit.new_target();
  for (const Node& node : checked_quadrature(limit(from), limit(to), joint_sd(fit) / fit.sd[0])) {
    add_specific_point(fit, regressors, node.at, node.weight * normal_density(node.at), target);
  }
  return target;
}

// The threshold that this share of the negatives exceed: Newton's method, kept inside a bracket.
inline double pooled_threshold(const Fit& fit, double fpr) {
  double low = kInfinity;
  double high = -kInfinity;
  double mean = 0;
  double square = 0;
  for (Index i = 0; i < fit.frame.size(); ++i) {
    if (fit.frame.subjects[i].d == 1) continue;
    low = std::min(low, fit.mean[i]);
    high = std::max(high, fit.mean[i]);
    mean += fit.share_of_class(i) * fit.mean[i];
    square += fit.share_of_class(i) * fit.mean[i] * fit.mean[i];
  }
  const double sd = fit.sd[0];
  if (fpr <= 0 || fpr >= 1) return fpr <= 0 ? high + kReach * sd : low - kReach * sd;
  const double z_t = normal_quantile(fpr);
  low -= sd * z_t;
  high -= sd * z_t;
  double cut =
      std::clamp(mean - z_t * std::sqrt(sd * sd + std::max(0.0, square - mean * mean)), low, high);
  for (int n_steps = 0; n_steps < 200 && high - low > 1e-13 * sd; ++n_steps) {
    double excess = -fpr;
    double density = 0;
    for (Index i = 0; i < fit.frame.size(); ++i) {
      if (fit.frame.subjects[i].d == 1) continue;
      const double h = (fit.mean[i] - cut) / sd;
      excess += fit.share_of_class(i) * normal_cdf(h);
      density += fit.share_of_class(i) * normal_density(h);
    }
    (excess > 0 ? low : high) = cut;
    const double step = excess / density;
    if (std::abs(step) < 1e-6) return cut + sd * step;
    cut += sd * step;
    if (!(cut > low && cut < high)) cut = (low + high) / 2;
  }
  return cut;
}

// Both pooled targets are the positives' survival less the negatives', each under a linear
// functional. This holds what the functionals give for one subject's Phi(H), H = (mean - c) / sd.
struct Exceedance {
  double chance = 0;
  double density = 0;
  double density_times_h = 0;

  void add(double h, double weight) {
    const double weighted = weight * normal_density(h);
    chance += weight * normal_cdf(h);
    density += weighted;
    density_times_h += weighted * h;
  }
};

inline Target combine_classes(const Fit& fit, const std::vector<Exceedance>& subjects,
                              double factor_of_negatives) {
  std::array<double, 2> survival{};
  for (Index i = 0; i < fit.frame.size(); ++i) {
    survival[fit.frame.subjects[i].d] += fit.share_of_class(i) * subjects[i].chance;
  }
  Target target = fit.new_target();
  target.value = survival[1];
  for (Index i = 0; i < fit.frame.size(); ++i) {
    const int d = fit.frame.subjects[i].d;
    const double factor = (d == 1 ? 1 : -factor_of_negatives) / fit.class_mass[d];
    target.in_mass[i] = factor * (subjects[i].chance - survival[d]);
    fit.frame.lift(target.in_psi, i, factor * fit.mass(i) * subjects[i].density / fit.sd[d],
                   -factor * fit.mass(i) * subjects[i].density_times_h);
  }
  return target;
}

inline Target pooled_roc(const Fit& fit, double fpr) {
  const double cut = pooled_threshold(fit, fpr);
  std::vector<Exceedance> subjects(fit.frame.size());
  std::array<double, 2> density{};
  for (Index i = 0; i < fit.frame.size(); ++i) {
    const int d = fit.frame.subjects[i].d;
    subjects[i].add((fit.mean[i] - cut) / fit.sd[d], 1);
    density[d] += fit.share_of_class(i) * subjects[i].density / fit.sd[d];
  }
  return combine_classes(fit, subjects, density[1] / density[0]);
}

// An integral over thresholds, in which each subject meets only the nodes near its mean: linear in
// the subjects, where a sum over pairs would be quadratic.
inline Target pooled_area(const Fit& fit, double from, double to) {
  const std::vector<Node> nodes =
      checked_quadrature(pooled_threshold(fit, to), pooled_threshold(fit, from), joint_sd(fit));
  const auto nodes_near = [&](Index i) {
    const auto n_below = [&](double c) -> std::size_t {
      return std::partition_point(nodes.begin(), nodes.end(),
                                  [c](const Node& n) { return n.at < c; }) -
             nodes.begin();
    };
    const double reach = kReach * fit.sd[fit.frame.subjects[i].d];
    return std::pair(n_below(fit.mean[i] - reach), n_below(fit.mean[i] + reach));
  };

  // Each class's mass at each node, and below it.
  std::vector<std::array<double, 2>> at_node(nodes.size());
  for (Index i = 0; i < fit.frame.size(); ++i) {
    const int d = fit.frame.subjects[i].d;
    const double height = fit.share_of_class(i) / fit.sd[d];
    for (auto [k, last] = nodes_near(i); k < last; ++k) {
      at_node[k][d] +=
          height * nodes[k].weight * normal_density((fit.mean[i] - nodes[k].at) / fit.sd[d]);
    }
  }
  std::vector<std::array<double, 2>> below(nodes.size() + 1);
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    below[k + 1] = {below[k][0] + at_node[k][0], below[k][1] + at_node[k][1]};
  }

  std::vector<Exceedance> subjects(fit.frame.size());
  for (Index i = 0; i < fit.frame.size(); ++i) {
    const int d = fit.frame.subjects[i].d;
    auto [k, last] = nodes_near(i);
    subjects[i].chance = below[k][1 - d];
    for (; k < last; ++k)
      subjects[i].add((fit.mean[i] - nodes[k].at) / fit.sd[d], at_node[k][1 - d]);
  }
  return combine_classes(fit, subjects, 1);
}

}  // namespace rocrange::tds
