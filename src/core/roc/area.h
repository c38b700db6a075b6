// The area under a curve within a rectangle: the full, partial and two-way partial AUC.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "curve.h"

namespace rocrange {

// A range of false positives (left to right) by a range of true positives (bottom to top).
struct Rectangle {
  double left = 0;
  double right = 1;
  double bottom = 0;
  double top = 1;

  double size() const { return (right - left) * (top - bottom); }
  bool is_whole() const { return size() == 1; }

  // The part of the rectangle that lies under a rising straight line.
  double under(double x0, double y0, double x1, double y1) const {
    const double from = std::max(x0, left);
    const double to = std::min(x1, right);
    if (to <= from || y1 <= bottom) return 0;
    if (y0 >= top || y0 == y1) return (to - from) * (std::min(y0, top) - bottom);
    const double slope = (y1 - y0) / (x1 - x0);
    const double enters = std::clamp(x0 + (bottom - y0) / slope, from, to);
    const double leaves = std::clamp(x0 + (top - y0) / slope, from, to);
    const double mean_height = y0 + slope * ((enters + leaves) / 2 - x0) - bottom;
    return (leaves - enters) * mean_height + (to - leaves) * (top - bottom);
  }
};

enum class AreaScale : std::uint8_t { raw, rectangle, mcclish };

// The part of the unit square whose area is wanted, and the scale to give it on.
struct AreaScope {
  Rectangle rates;
  AreaScale scale = AreaScale::raw;

  // McClish's (1989) scale has chance at 1/2. It is NaN if chance fills the rectangle.
  double rescale(double raw) const {
    raw = std::min(raw, rates.size());
    if (scale == AreaScale::raw) return raw;
    if (scale == AreaScale::rectangle) return raw / rates.size();
    if (rates.top <= rates.left) return kNaN;
    const double chance = rates.under(0, 0, 1, 1);
    return (1 + (raw - chance) / (rates.size() - chance)) / 2;
  }

  double least() const { return rescale(0); }
  double most() const { return rescale(rates.size()); }
  double slope() const { return (most() - least()) / rates.size(); }
};

// Adds up a curve's steps in counts, so that a full AUC is rounded only once.
class AreaSum {
 public:
  AreaSum(const Rectangle& rates, double n_pos, double n_neg)
      : counts_{rates.left * n_neg, rates.right * n_neg, rates.bottom * n_pos, rates.top * n_pos},
        pairs_(n_pos * n_neg) {}

  void add_step(double fp0, double tp0, double fp1, double tp1) {
    if (fp0 >= counts_.left && fp1 <= counts_.right && tp0 >= counts_.bottom &&
        tp1 <= counts_.top) {
      area_ += (fp1 - fp0) * ((tp0 + tp1) / 2 - counts_.bottom);
    } else if (fp1 > counts_.left && fp0 < counts_.right) {
      area_ += counts_.under(fp0, tp0, fp1, tp1);
    }
  }

  void add(const AreaSum& other) { area_ += other.area_; }

  double raw() const { return pairs_ > 0 ? area_ / pairs_ : kNaN; }

 private:
  Rectangle counts_;
  double pairs_;
  double area_ = 0;
};

inline double area_under(const Curve& curve, const AreaScope& scope = {}) {
  AreaSum sum(scope.rates, curve.n_pos(), curve.n_neg());
  for (std::size_t i = 1; i < curve.points.size(); ++i) {
    const Point& from = curve.points[i - 1];
    sum.add_step(from.fp, from.tp, curve.points[i].fp, curve.points[i].tp);
  }
  return scope.rescale(sum.raw());
}

}  // namespace rocrange
