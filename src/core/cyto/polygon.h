// A gate drawn on two channels.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace rocrange::cyto {

// A point is inside if a ray from it crosses the outline an odd number of times. A grid remembers
// the answer for every cell that the outline stays clear of.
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
          state = crosses_oddly(across_.centre_of(column), up_.centre_of(row)) ? kInside : kOutside;
        }
        cell = state = cell == kBorder ? kBorder : state;
      }
    }
  }

  // False if either value is NaN.
  bool holds(double x, double y) const {
    const std::uint8_t cell = cells_[across_.cell_of(x) * kSide + up_.cell_of(y)];
    return cell == kBorder ? crosses_oddly(x, y) : cell == kInside;
  }

  // The definition.
  bool crosses_oddly(double x, double y) const {
    bool is_inside = false;
    for (std::size_t i = 0, j = x_.size() - 1; i < x_.size(); j = i++) {
      if ((y_[i] > y) != (y_[j] > y) && x < x_[i] + (y - y_[i]) * (x_[j] - x_[i]) / (y_[j] - y_[i]))
        is_inside = !is_inside;
    }
    return is_inside;
  }

 private:
  static constexpr int kSide = 256;
  static constexpr int kMargin = 3;  // cells around the polygon; the outermost take all beyond
  static constexpr std::uint8_t kOutside = 0;
  static constexpr std::uint8_t kInside = 1;
  static constexpr std::uint8_t kBorder = 2;

  struct Axis {
    explicit Axis(const std::vector<double>& corners)
        : low(*std::min_element(corners.begin(), corners.end())),
          per_unit((kSide - 2 * kMargin) /
                   (*std::max_element(corners.begin(), corners.end()) - low)) {}

    double place_of(double value) const { return (value - low) * per_unit + kMargin; }
    double centre_of(int cell) const { return low + (cell + 0.5 - kMargin) / per_unit; }
    int cell_of(double value) const {
      return static_cast<int>(std::min(std::max(0.0, place_of(value)), kSide - 1.0));
    }

    double low;
    double per_unit;
  };

  // The cells along an edge, and their neighbours.
  void mark_edge(std::size_t from, std::size_t to) {
    for (int step = 0; step <= 2 * kSide; ++step) {
      const double along = step / (2.0 * kSide);
      const int column =
          std::clamp(across_.cell_of(x_[from] + along * (x_[to] - x_[from])), 1, kSide - 2);
      const int row = std::clamp(up_.cell_of(y_[from] + along * (y_[to] - y_[from])), 1, kSide - 2);
      for (const int near : {column - 1, column, column + 1})
        std::fill_n(&cells_[near * kSide + row - 1], 3, kBorder);
    }
  }

  std::vector<double> x_;
  std::vector<double> y_;
  Axis across_;
  Axis up_;
  std::vector<std::uint8_t> cells_;
};

}  // namespace rocrange::cyto
