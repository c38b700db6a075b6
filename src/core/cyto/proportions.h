// How a sample's events spread over the tree: a Dirichlet at each split.
//
// One Dirichlet over all leaves is the case in which each node's alpha is the sum of its leaves'.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "../numerics/draws.h"
#include "../numerics/normal.h"
#include "dirichlet.h"
#include "tree.h"

namespace rocrange::cyto {

using ByNode = std::vector<double>;

// Dirichlet parameters for each split of a tree, or for all its leaves at once.
struct Proportions {
  ByNode alpha;
  bool is_single = false;
};

// `counts` is by node. A `pseudo_share` above 0 asks for the fit to shares, of a single Dirichlet.
inline Proportions fit_proportions(const Tree& tree, const Counts& counts, bool is_single,
                                   double pseudo_share) {
  Proportions model{ByNode(tree.size()), is_single};
  const auto fit = [&](const std::vector<int>& nodes) {
    Counts theirs;
    for (const int node : nodes) theirs.push_back(counts[node]);
    const std::vector<double> alpha =
        pseudo_share > 0 ? fit_dirichlet(theirs, pseudo_share) : fit_dirichlet_multinomial(theirs);
    for (std::size_t k = 0; k < nodes.size(); ++k)
      model.alpha[nodes[k]] = sum_of(theirs[k]) > 0 ? alpha[k] : 0;
  };
  if (is_single) {
    fit(tree.leaves);
    tree.add_up(model.alpha);
    return model;
  }
  for (const std::vector<int>& siblings : tree.children) {
    if (!siblings.empty()) fit(siblings);
  }
  model.alpha[0] = tree.sum_of_children(0, model.alpha);
  return model;
}

// Down the tree, the product of factor(alpha, the sum of its siblings' and its own).
template <class Factor>
ByNode multiply_down(const Tree& tree, const ByNode& alpha, Factor factor) {
  ByNode product(tree.size(), 1);
  for (int node = 0; node < tree.size(); ++node) {
    const double precision = tree.sum_of_children(node, alpha);
    for (const int child : tree.children[node]) {
      product[child] = precision > 0 ? product[node] * factor(alpha[child], precision) : 0;
    }
  }
  return product;
}

inline ByNode mean_shares(const Tree& tree, const ByNode& alpha) {
  return multiply_down(tree, alpha, [](double a, double s) { return a / s; });
}

// From the mean squares of the true shares, the SDs of those counted in samples whose sizes have
// this mean reciprocal; 0 for the true shares.
inline ByNode counted_sds(const ByNode& mean, ByNode squares, double per_event) {
  for (std::size_t node = 0; node < mean.size(); ++node) {
    const double square = squares[node];
    squares[node] = std::sqrt(
        std::max(0.0, square - mean[node] * mean[node] + per_event * (mean[node] - square)));
  }
  return squares;
}

inline ByNode share_sds(const Tree& tree, const ByNode& alpha, double per_event) {
  const auto of_square = [](double a, double s) { return a / s * (a + 1) / (s + 1); };
  return counted_sds(mean_shares(tree, alpha), multiply_down(tree, alpha, of_square), per_event);
}

// The targets within `node` leave too much or too little for the rest of it.
struct NoRoom : std::runtime_error {
  explicit NoRoom(int within) : std::runtime_error("the means cannot all hold"), node(within) {}

  int node;
};

namespace detail {

// What the rest of a node is multiplied by, to go from one share to another.
inline double rest_factor(double from, double to, int node) {
  constexpr double kNothing = 1e-13;
  if (from < kNothing && std::abs(to) < 1e-9) return 0;
  if (from < kNothing || to <= 0) throw NoRoom(node);
  return to / from;
}

inline ByNode with_shares_of_all(const Tree& tree, const ByNode& mean, ByNode targets) {
  targets[0] = 1;
  // A node's owner is the nearest node at or above it that has a target.
  std::vector<int> owner(tree.size());
  ByNode old_rest = mean;
  ByNode new_rest = targets;
  for (int node = 1; node < tree.size(); ++node) {
    const int above = owner[tree.parent[node]];
    owner[node] = std::isnan(targets[node]) ? above : node;
    if (owner[node] == above) continue;
    old_rest[above] -= mean[node];
    new_rest[above] -= targets[node];
  }
  ByNode moved(tree.size());
  for (int node = 0; node < tree.size(); ++node) {
    moved[node] =
        mean[node] * rest_factor(old_rest[owner[node]], new_rest[owner[node]], owner[node]);
  }
  tree.add_up(moved);
  return moved;
}

inline ByNode with_shares_of_parent(const Tree& tree, const ByNode& mean, const ByNode& targets) {
  ByNode moved(tree.size(), 1);
  for (int node = 0; node < tree.size(); ++node) {
    double old_rest = 1;
    double new_rest = 1;
    for (const int child : tree.children[node]) {
      if (std::isnan(targets[child])) continue;
      old_rest -= mean[child] / mean[node];
      new_rest -= targets[child];
    }
    const double factor = rest_factor(old_rest, new_rest, node);
    for (const int child : tree.children[node]) {
      const double share = mean[node] > 0 ? mean[child] / mean[node] : 0;
      moved[child] = moved[node] * (std::isnan(targets[child]) ? factor * share : targets[child]);
    }
  }
  return moved;
}

}  // namespace detail

// Sets all the means that are not NaN at once. Precisions stay, as do the ratios among the rest.
inline Proportions shift(const Tree& tree, Proportions model, const ByNode& targets,
                         bool of_parent) {
  const ByNode before = mean_shares(tree, model.alpha);
  const ByNode mean = of_parent ? detail::with_shares_of_parent(tree, before, targets)
                                : detail::with_shares_of_all(tree, before, targets);
  for (int node = 0; node < tree.size(); ++node) {
    if (mean[node] == 0 && !model.is_single) continue;
    const double per_share =
        model.is_single ? model.alpha[0] : tree.sum_of_children(node, model.alpha) / mean[node];
    for (const int child : tree.children[node]) model.alpha[child] = per_share * mean[child];
  }
  return model;
}

// One sample's true share of each population, and its events there.
struct Composition {
  ByNode share;
  ByNode count;
};

// Siblings share their parent in proportion to exp(log_weight(node)). Only the nodes marked in
// `is_divided` are split; the counts below the others stay 0.
template <class LogWeight>
Composition compose(const Tree& tree, LogWeight log_weight, double n_events,
                    const std::vector<int>& is_divided, Draws& draws) {
  Composition drawn{ByNode(tree.size()), ByNode(tree.size())};
  drawn.share[0] = 1;
  drawn.count[0] = n_events;
  std::vector<double> weight;
  std::vector<double> later;
  for (int node = 0; node < tree.size(); ++node) {
    const std::vector<int>& children = tree.children[node];
    if (children.empty() || is_divided[node] == 0 || drawn.share[node] == 0) continue;
    weight.clear();
    for (const int child : children) weight.push_back(log_weight(child));
    const double largest = *std::max_element(weight.begin(), weight.end());
    later.assign(weight.size() + 1, 0);
    for (std::size_t k = weight.size(); k-- > 0;) {
      weight[k] = std::exp(weight[k] - largest);
      later[k] = later[k + 1] + weight[k];
    }
    auto left = static_cast<std::int64_t>(drawn.count[node]);
    for (std::size_t k = 0; k < children.size(); ++k) {
      const std::int64_t count = weight[k] > 0 ? draws.binomial(left, weight[k] / later[k]) : 0;
      drawn.share[children[k]] = drawn.share[node] * weight[k] / later[0];
      drawn.count[children[k]] = static_cast<double>(count);
      left -= count;
    }
  }
  return drawn;
}

inline Composition draw_composition(const Tree& tree, const ByNode& alpha, double n_events,
                                    const std::vector<int>& is_divided, Draws& draws) {
  const auto log_gamma = [&](int node) {
    return alpha[node] > 0 ? draws.log_gamma(alpha[node]) : -kInfinity;
  };
  return compose(tree, log_gamma, n_events, is_divided, draws);
}

// What sets a case apart: with chance `responders`, the node's mean is a beta variate of its own.
struct Effect {
  int node = 0;  // 0 for no effect
  double mean = 0;
  double sd = 0;
  double responders = 1;

  // NaN for a sample that is like the controls.
  double draw_target(Draws& draws) const {
    if (node == 0 || draws.uniform() >= responders) return kNaN;
    if (sd == 0) return mean;
    const double precision = mean * (1 - mean) / (sd * sd) - 1;
    return std::clamp(draws.beta(precision * mean, precision * (1 - mean)), 1e-9, 1 - 1e-9);
  }
};

// A simulated sample, with the share that an effect gave its population, if any.
struct Donor {
  double target = kNaN;
  Composition composition;
};

inline Donor draw_donor(const Tree& tree, const Proportions& model, const Effect& effect,
                        double n_events, const std::vector<int>& is_divided, Draws draws) {
  const double target = effect.draw_target(draws);
  if (std::isnan(target))
    return {target, draw_composition(tree, model.alpha, n_events, is_divided, draws)};
  ByNode targets(tree.size(), kNaN);
  targets[effect.node] = target;
  return {target, draw_composition(tree, shift(tree, model, targets, false).alpha, n_events,
                                   is_divided, draws)};
}

}  // namespace rocrange::cyto
