// Composite Gauss-Legendre quadrature.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace rocrange::tds {

// One point of a quadrature rule.
struct Node {
  double at = 0;
  double weight = 0;
};

constexpr int kNodesPerPanel = 16;
constexpr double kPi = 3.14159265358979324;

// On [-1, 1], rising: the roots of the Legendre polynomial by Newton's method.
inline std::array<Node, kNodesPerPanel> legendre_nodes() {
  std::array<Node, kNodesPerPanel> nodes;
  for (int i = 0; i < kNodesPerPanel; ++i) {
    double x = -std::cos(kPi * (i + 0.75) / (kNodesPerPanel + 0.5));
    double slope = 1;
    for (int step = 0; step < 6; ++step) {
      double value = 1;
      double before = 0;
      for (int degree = 1; degree <= kNodesPerPanel; ++degree) {
        before =
            std::exchange(value, ((2 * degree - 1) * x * value - (degree - 1) * before) / degree);
      }
      slope = kNodesPerPanel * (x * value - before) / (x * x - 1);
      x -= value / slope;
    }
    nodes[i] = {x, 2 / ((1 - x * x) * slope * slope)};
  }
  return nodes;
}

// Good to about 1e-12 for an integrand no sharper than a normal density of that `sd`.
inline std::vector<Node> quadrature(double from, double to, double sd) {
  static const std::array<Node, kNodesPerPanel> unit = legendre_nodes();
  const auto n_panels = static_cast<std::size_t>(std::max(1.0, std::ceil((to - from) / (6 * sd))));
  const double half = (to - from) / static_cast<double>(2 * n_panels);
  std::vector<Node> nodes;
  nodes.reserve(n_panels * kNodesPerPanel);
  for (std::size_t panel = 0; panel < n_panels; ++panel) {
    const double middle = from + half * static_cast<double>(2 * panel + 1);
    for (const Node& node : unit) nodes.push_back({middle + half * node.at, half * node.weight});
  }
  return nodes;
}

// Beyond this many standard deviations a normal tail is below 1e-15.
constexpr double kReach = 8;

}  // namespace rocrange::tds
