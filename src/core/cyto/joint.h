// Proportions with the spread and the correlations of real samples: a smoothed bootstrap.
//
// Each node has a logarithm, and siblings share their parent in proportion to its exponential. A
// draw's logarithms are the model's locations, plus most of one real sample's deviations, plus
// normal noise with the covariance of all the samples'.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "proportions.h"

namespace rocrange::cyto {

// The real samples' deviations from their mean, which has these weights.
struct Deviations {
  static constexpr double kBandwidth = 0.5;

  std::vector<ByNode> of_sample;
  std::vector<double> weights;  // which add up to 1

  std::size_t sample_at(double share) const {
    std::size_t sample = 0;
    while (sample + 1 < weights.size() && (share -= weights[sample]) > 0) ++sample;
    return sample;
  }

  ByNode draw_noise(Draws& draws) const {
    ByNode noise(of_sample.front().size());
    for (std::size_t sample = 0; sample < weights.size(); ++sample) {
      const double factor = std::sqrt(weights[sample]) * draws.normal();
      for (std::size_t node = 0; node < noise.size(); ++node)
        noise[node] += factor * of_sample[sample][node];
    }
    return noise;
  }

  ByNode smoothed(std::size_t sample, ByNode noise, double sign = 1) const {
    for (std::size_t node = 0; node < noise.size(); ++node) {
      noise[node] = std::sqrt(1 - kBandwidth * kBandwidth) * of_sample[sample][node] +
                    sign * kBandwidth * noise[node];
    }
    return noise;
  }
};

// `counts` is by node. Half an event is added to every count. A sample without events in a split
// says nothing of it, and a node that no sample has stays empty.
inline Deviations fit_deviations(const Tree& tree, const Counts& counts,
                                 const std::vector<double>& weights) {
  Deviations fitted{std::vector<ByNode>(weights.size(), ByNode(tree.size())), weights};
  double squares = 0;
  for (const double weight : weights) squares += weight * weight;
  for (int parent = 0; parent < tree.size(); ++parent) {
    std::vector<int> seen;
    for (const int child : tree.children[parent]) {
      if (sum_of(counts[child]) > 0) seen.push_back(child);
    }
    std::vector<double> centres(weights.size());
    double total = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      for (const int child : seen)
        centres[i] += std::log(counts[child][i] + 0.5) / static_cast<double>(seen.size());
      total += counts[parent][i] > 0 ? weights[i] : 0;
    }
    for (const int child : seen) {
      const auto centred = [&](std::size_t i) {
        return std::log(counts[child][i] + 0.5) - centres[i];
      };
      double mean = 0;
      for (std::size_t i = 0; i < weights.size(); ++i)
        mean += counts[parent][i] > 0 ? weights[i] * centred(i) / total : 0;
      for (std::size_t i = 0; i < weights.size(); ++i) {
        if (counts[parent][i] > 0)
          fitted.of_sample[i][child] = (centred(i) - mean) / std::sqrt(1 - squares);
      }
    }
  }
  return fitted;
}

// A fixed set of draws that stands for the model's distribution, to find its means and spreads.
class JointDraws {
 public:
  JointDraws(const Tree& tree, const Deviations& deviations)
      : tree_(tree), factors_(tree.size(), std::vector<double>(kDraws)), shares_(factors_) {
    for (std::size_t pair = 0; pair < kDraws / 2; ++pair) {
      Draws draws(0, pair);
      const ByNode noise = deviations.draw_noise(draws);
      const std::size_t sample =
          deviations.sample_at((static_cast<double>(pair) + 0.5) * 2 / kDraws);
      for (const std::size_t twin : {0, 1}) {
        const ByNode drawn = deviations.smoothed(sample, noise, twin == 0 ? 1 : -1);
        for (int node = 0; node < tree.size(); ++node)
          factors_[node][2 * pair + twin] = std::exp(drawn[node]);
      }
    }
    shares_[0].assign(kDraws, 1);
  }

  // The locations that give these mean shares, split by split from the root, by proportional
  // fitting.
  ByNode locate(const ByNode& means) {
    ByNode scales = means;
    for (int parent = 0; parent < tree_.size(); ++parent) {
      for (int step = 0; step < 1000 && !tree_.is_leaf(parent); ++step) {
        divide(parent, scales);
        double worst = 0;
        for (const int child : tree_.children[parent]) {
          if (means[child] == 0) continue;
          const double ratio =
              means[child] / means[parent] * sum_of(shares_[parent]) / sum_of(shares_[child]);
          worst = std::max(worst, std::abs(ratio - 1));
          scales[child] *= ratio;
        }
        if (worst < 1e-5) break;
      }
    }
    for (double& scale : scales) scale = std::log(scale);
    return scales;
  }

  // The mean square of each node's share.
  ByNode mean_squares(const ByNode& means) {
    locate(means);
    ByNode squares(tree_.size());
    for (int node = 0; node < tree_.size(); ++node) {
      const double correction = means[node] > 0 ? means[node] * kDraws / sum_of(shares_[node]) : 0;
      for (const double share : shares_[node])
        squares[node] += std::pow(share * correction, 2) / kDraws;
    }
    return squares;
  }

 private:
  static constexpr std::size_t kDraws = 4000;

  void divide(int parent, const ByNode& scales) {
    for (std::size_t draw = 0; draw < kDraws; ++draw) {
      double total = 0;
      for (const int child : tree_.children[parent]) total += scales[child] * factors_[child][draw];
      const double unit = total > 0 ? shares_[parent][draw] / total : 0;
      for (const int child : tree_.children[parent])
        shares_[child][draw] = unit * scales[child] * factors_[child][draw];
    }
  }

  const Tree& tree_;
  std::vector<std::vector<double>> factors_;  // by node, then draw
  std::vector<std::vector<double>> shares_;
};

// The locations for each of some means of one node, between which a case's own are interpolated.
struct LocationTable {
  std::vector<double> logits;  // rising
  std::vector<ByNode> locations;

  ByNode at(double mean) const {
    if (logits.size() == 1) return locations.front();
    const double logit = std::clamp(std::log(mean / (1 - mean)), logits.front(), logits.back());
    const auto next = static_cast<std::size_t>(
        std::lower_bound(logits.begin() + 1, logits.end(), logit) - logits.begin());
    const double along = (logit - logits[next - 1]) / (logits[next] - logits[next - 1]);
    ByNode mixed = locations[next];
    for (std::size_t node = 0; node < mixed.size(); ++node) {
      if (std::isfinite(mixed[node]))
        mixed[node] = along * mixed[node] + (1 - along) * locations[next - 1][node];
    }
    return mixed;
  }
};

// What it takes to draw from the joint model, for controls and for cases.
struct Joint {
  Deviations deviations;
  ByNode locations;
  LocationTable of_cases;

  Donor draw_donor(const Tree& tree, const Effect& effect, double n_events,
                   const std::vector<int>& is_divided, Draws draws) const {
    const double target = effect.draw_target(draws);
    const ByNode centres = std::isnan(target) ? locations : of_cases.at(target);
    const std::size_t sample = deviations.sample_at(draws.uniform());
    const ByNode drawn = deviations.smoothed(sample, deviations.draw_noise(draws));
    return {target, compose(
                        tree, [&](int node) { return centres[node] + drawn[node]; }, n_events,
                        is_divided, draws)};
  }
};

}  // namespace rocrange::cyto
