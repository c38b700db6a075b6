// The events within a leaf: a multivariate normal over all channels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../data/column.h"
#include "../numerics/draws.h"
#include "../numerics/eigen.h"
#include "../numerics/executor.h"
#include "symmetric_root.h"

namespace rocrange::cyto {

// Views of arrays whose last index is the leaf. `spread` holds scatter or covariance matrices.
struct Leaves {
  std::size_t n_leaves = 0;
  std::size_t n_channels = 0;
  double* size = nullptr;
  double* mean = nullptr;
  double* spread = nullptr;

  double* mean_of(std::size_t leaf) const { return mean + leaf * n_channels; }
  double* spread_of(std::size_t leaf) const { return spread + leaf * n_channels * n_channels; }
};

// Welford's update of each leaf's mean and scatter. Events with a negative leaf are left out.
inline void add_events(const Leaves& leaves, const std::vector<Column>& channels,
                       const int* leaf_of, std::size_t n_events) {
  const std::size_t p = leaves.n_channels;
  std::vector<double> gap(p);
  for (std::size_t event = 0; event < n_events; ++event) {
    if (leaf_of[event] < 0) continue;
    const double size = ++leaves.size[leaf_of[event]];
    double* mean = leaves.mean_of(leaf_of[event]);
    double* scatter = leaves.spread_of(leaf_of[event]);
    for (std::size_t j = 0; j < p; ++j) {
      gap[j] = channels[j][event] - mean[j];
      mean[j] += gap[j] / size;
    }
    for (std::size_t j = 0; j < p; ++j) {
      const double scaled = gap[j] * (size - 1) / size;
      for (std::size_t k = 0; k <= j; ++k) scatter[j * p + k] += scaled * gap[k];
    }
  }
}

// Turns scatter into covariance. A leaf with fewer events than twice the channels borrows the
// pooled covariance for those it lacks. Returns which did.
inline std::vector<bool> finish_covariances(const Leaves& leaves) {
  const std::size_t p = leaves.n_channels;
  std::vector<double> pooled(p * p);
  double freedom = 0;
  for (std::size_t leaf = 0; leaf < leaves.n_leaves; ++leaf) {
    freedom += std::max(0.0, leaves.size[leaf] - 1);
    for (std::size_t i = 0; i < p * p; ++i) pooled[i] += leaves.spread_of(leaf)[i];
  }
  std::vector<bool> is_shrunk;
  for (std::size_t leaf = 0; leaf < leaves.n_leaves; ++leaf) {
    const double own = std::max(0.0, leaves.size[leaf] - 1);
    const double borrowed = std::max(0.0, 2 * static_cast<double>(p) - 1 - own);
    double* spread = leaves.spread_of(leaf);
    for (std::size_t j = 0; j < p; ++j) {
      for (std::size_t k = 0; k <= j; ++k) {
        spread[k * p + j] = spread[j * p + k] =
            (spread[j * p + k] + borrowed * pooled[j * p + k] / std::max(1.0, freedom)) /
            (own + borrowed);
      }
    }
    is_shrunk.push_back(borrowed > 0 && leaves.size[leaf] > 0);
  }
  return is_shrunk;
}

// Draws `size` events of each leaf, in random order, by columns. `leaves.spread` is covariance.
inline void draw_events(const Leaves& leaves, std::uint64_t seed, int* leaf_of, double* events,
                        Executor& executor) {
  const std::size_t p = leaves.n_channels;
  std::vector<std::vector<double>> roots(leaves.n_leaves);
  std::size_t n_events = 0;
  for (std::size_t leaf = 0; leaf < leaves.n_leaves; ++leaf) {
    const auto size = static_cast<std::size_t>(leaves.size[leaf]);
    if (size > 0) roots[leaf] = symmetric_root(leaves.spread_of(leaf), p);
    std::fill_n(leaf_of + n_events, size, static_cast<int>(leaf));
    n_events += size;
  }
  RandomStream order(seed, n_events);
  shuffle(leaf_of, n_events, order);

  executor.start_stage("events", 1);
  for_each_range(executor, n_events, 4096, 1, [&](std::size_t first, std::size_t last) {
    Draws draws(seed, first);
    const auto n = static_cast<Index>(p);
    Vector normals(n);
    Vector noise(n);
    for (std::size_t event = first; event < last; ++event) {
      for (Index j = 0; j < n; ++j) normals[j] = draws.normal();
      noise.noalias() = Matrix::Map(roots[leaf_of[event]].data(), n, n) * normals;
      const double* mean = leaves.mean_of(leaf_of[event]);
      for (Index j = 0; j < n; ++j) events[j * n_events + event] = mean[j] + noise[j];
    }
  });
}

}  // namespace rocrange::cyto
