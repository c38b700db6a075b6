// A gate drawn on two channels.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../data/column.h"
#include "../numerics/simd.h"

namespace rocrange::cyto {

// A point is inside if it is on the outline, or a ray from it crosses that an odd number of times.
// A grid remembers the answer for every cell that the outline stays clear of.
class Polygon {
 public:
  // The corners must be finite, and vary in both x and y.
  Polygon(std::vector<double> x, std::vector<double> y)
      : x_(std::move(x)),
        y_(std::move(y)),
        across_(x_),
        up_(y_),
        cells_(std::size_t{kSide} * kSide, kOutside) {
    for (std::size_t i = 0, j = x_.size() - 1; i < x_.size(); j = i++) mark_edge(i, j);
    for (int column = 0; column < kSide; ++column) {
      std::uint8_t state = kOutside;
      for (int row = 0; row < kSide; ++row) {
        std::uint8_t& cell = cells_[column * kSide + row];
        if (cell != kBorder && state == kBorder) {
          state = contains(across_.centre_of(column), up_.centre_of(row)) ? kInside : kOutside;
        }
        cell = state = cell == kBorder ? kBorder : state;
      }
    }
  }

  // For each event from `first` up to `last`: 1 inside, 0 outside, and missing if a value is.
  void mark(Column x, Column y, std::size_t first, std::size_t last, int* inside) const {
    // As a pair, the two axes are clamped without a branch, which would often be guessed wrongly.
    using Pair = Simd<double, 2>;
    const Pair low{across_.low, up_.low};
    const Pair per_unit{across_.per_unit, up_.per_unit};
    const std::uint8_t* cells = cells_.data();
    for (std::size_t i = first; i < last; ++i) {
      const Pair point{x[i], y[i]};
      Pair place{};
      raise_to(place, (point - low) * per_unit + kMargin);
      lower_to(place, Pair{} + (kSide - 1));
      const std::uint8_t cell =
          cells[static_cast<int>(place[0]) * kSide + static_cast<int>(place[1])];
      inside[i] = cell == kBorder ? static_cast<int>(contains(point[0], point[1])) : cell;
      if (std::isunordered(point[0], point[1])) inside[i] = Column::kMissingInteger;
    }
  }

  // The definition. A point within rounding of an edge is on it, so that none falls between two
  // polygons that share that edge.
  bool contains(double x, double y) const {
    bool is_inside = false;
    for (std::size_t i = 0, j = x_.size() - 1; i < x_.size(); j = i++) {
      if (!(y >= std::min(y_[i], y_[j]) - up_.slack && y <= std::max(y_[i], y_[j]) + up_.slack))
        continue;
      const double run = x_[j] - x_[i];
      const double rise = y_[j] - y_[i];
      const double side = (y - y_[i]) * run - (x - x_[i]) * rise;
      if (std::abs(side) <= up_.slack * std::abs(run) + across_.slack * std::abs(rise) &&
          x >= std::min(x_[i], x_[j]) - across_.slack &&
          x <= std::max(x_[i], x_[j]) + across_.slack)
        return true;
      is_inside ^= (y_[i] > y) != (y_[j] > y) && (side > 0) == (rise > 0);
    }
    return is_inside;
  }

 private:
  static constexpr int kSide = 512;
  static constexpr int kMargin = 3;  // cells around the polygon; the outermost take all beyond
  static constexpr std::uint8_t kOutside = 0;
  static constexpr std::uint8_t kInside = 1;
  static constexpr std::uint8_t kBorder = 2;

  struct Axis {
    explicit Axis(const std::vector<double>& corners)
        : low(*std::min_element(corners.begin(), corners.end())),
          per_unit((kSide - 2 * kMargin) /
                   (*std::max_element(corners.begin(), corners.end()) - low)),
          slack(1e-13 * (std::abs(low) + kSide / per_unit)) {}

    double place_of(double value) const { return (value - low) * per_unit + kMargin; }
    double centre_of(int cell) const { return low + (cell + 0.5 - kMargin) / per_unit; }

    double low;
    double per_unit;
    double slack;
  };

  // The cells that an edge touches: between two steps it stays within a quarter of a cell of one.
  void mark_edge(std::size_t from, std::size_t to) {
    const double column = across_.place_of(x_[from]);
    const double row = up_.place_of(y_[from]);
    const double run = across_.place_of(x_[to]) - column;
    const double rise = up_.place_of(y_[to]) - row;
    const int n_steps = 1 + static_cast<int>(2 * std::max(std::abs(run), std::abs(rise)));
    constexpr double kReach = 0.3;
    for (int step = 0; step <= n_steps; ++step) {
      const double along = static_cast<double>(step) / n_steps;
      for (const double left : {-kReach, kReach}) {
        for (const double down : {-kReach, kReach})
          cells_[static_cast<int>(column + along * run + left) * kSide +
                 static_cast<int>(row + along * rise + down)] = kBorder;
      }
    }
  }

  std::vector<double> x_;
  std::vector<double> y_;
  Axis across_;
  Axis up_;
  std::vector<std::uint8_t> cells_;
};

}  // namespace rocrange::cyto
