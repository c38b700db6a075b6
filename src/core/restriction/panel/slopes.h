// How the log odds run along a marker's steps: on one slope, or on two that meet at a bend.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../numerics/eigen.h"
#include "steps.h"

namespace rocrange {

// What a model without the marker leaves to explain.
struct Unexplained {
  Eigen::Array2Xd of_samples;  // each one's residual and information, by its weight
  double dispersion = 1;       // the variance of a score, over its information
  double price = 0;            // of a bend, in chi-squared
};

struct Shape {
  double strength = 0;   // the score test's chi-squared, less any price
  std::size_t bend = 0;  // the step at which the slopes meet; 0 for one slope
};

using StepSums = Eigen::Array<double, 2, kMostSteps + 1>;

inline StepSums sum_by_step(const std::uint8_t* codes, const Eigen::Array2Xd& of_samples) {
  StepSums sums = StepSums::Zero();
  for (Index i = 0; i < of_samples.cols(); ++i) sums.col(codes[i]) += of_samples.col(i);
  return sums;
}

// A second slope is the hinge max(0, level - bend), less its part along the first. Like a
// restriction, it must earn a price.
inline Shape find_shape(const std::uint8_t* codes, const std::vector<double>& levels,
                        const Unexplained& left) {
  const StepSums sums = sum_by_step(codes, left.of_samples);
  // Of the residuals and the information, times the level to the powers 0, 1 and 2.
  using Moments = Eigen::Array<double, 2, 3>;
  const auto moments_of = [&](std::size_t k) -> Moments {
    return sums.col(static_cast<Index>(k)).matrix() *
           Eigen::RowVector3d(1, levels[k], levels[k] * levels[k]);
  };
  Moments all = Moments::Zero();
  for (std::size_t k = 0; k < levels.size(); ++k) all += moments_of(k);
  const double total = all(1, 0);
  const double mean = all(1, 1) / total;
  const double variance = all(1, 2) - mean * all(1, 1);
  if (!(variance > 1e-9 * total)) return {kNaN};
  const double score = all(0, 1) - mean * all(0, 0);
  Shape shape;
  double best_gain = left.price * left.dispersion;
  Moments above = Moments::Zero();
  for (std::size_t bend = levels.size() - 2; bend > 0; --bend) {
    above += moments_of(bend + 1);
    const Eigen::Array2d hinge = above.col(1) - levels[bend] * above.col(0);
    const double by_level = above(1, 2) - levels[bend] * above(1, 1);
    const double along = by_level - mean * hinge[1];
    const double own_variance =
        by_level - (levels[bend] + hinge[1] / total) * hinge[1] - along * along / variance;
    const double own_score = hinge[0] - hinge[1] / total * all(0, 0) - along / variance * score;
    if (own_variance > 1e-9 * total && own_score * own_score > best_gain * own_variance) {
      best_gain = own_score * own_score / own_variance;
      shape.bend = bend;
    }
  }
  shape.strength = (score * score / variance + best_gain) / left.dispersion - left.price;
  return shape;
}

// A row for each step and a column for each slope. They are centred, so that a missing value, with
// its row of zeros, counts as the marker's average.
inline Matrix slope_table(const std::uint8_t* codes, const std::vector<double>& levels,
                          std::size_t bend, const Unexplained& left) {
  const auto n = static_cast<Index>(levels.size());
  const Vector information = sum_by_step(codes, left.of_samples).row(1).head(n).transpose();
  Matrix table = Matrix::Zero(kMostSteps + 1, bend > 0 ? 2 : 1);
  table.col(0).head(n) = Eigen::Map<const Vector>(levels.data(), n);
  if (bend > 0) table.col(1).head(n) = (table.col(0).head(n).array() - levels[bend]).max(0);
  const Eigen::RowVectorXd means = information.transpose() * table.topRows(n) / information.sum();
  table.topRows(n).rowwise() -= means;
  return table;
}

}  // namespace rocrange
