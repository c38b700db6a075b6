// The derivatives, in each sample's weight, of what is read off an empirical curve.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../design/stage.h"
#include "../numerics/intervals.h"
#include "area.h"

namespace rocrange {

// A curve with the samples that made it. weight_of(sample) gives the weights that it was traced
// with.
template <class WeightOf>
class CurveInfluence {
 public:
  CurveInfluence(const Scores& scores, const Curve& curve, std::size_t n_weights,
                 WeightOf weight_of)
      : scores_(scores), curve_(curve), n_weights_(n_weights), weight_of_(weight_of) {}

  // A sample's placement is the share of the other class that it is in order with (DeLong et al.
  // 1988). For a partial area it is held within the stretch of the curve that crosses the
  // rectangle.
  Influence of_area(const AreaScope& scope) const {
    const Rectangle& rates = scope.rates;
    const double left = std::clamp(fpr_at(curve_, rates.bottom), rates.left, rates.right);
    const double right = std::clamp(fpr_at(curve_, rates.top), rates.left, rates.right);
    const auto height = [&](double fpr) {
      return std::clamp(tpr_at(curve_, fpr), rates.bottom, rates.top) * curve_.n_pos();
    };
    const double bottom = rates.left > 0 ? height(rates.left) : rates.bottom * curve_.n_pos();
    const double top = rates.right < 1 ? height(rates.right) : rates.top * curve_.n_pos();
    const double n_neg = curve_.n_neg();

    return centred({scope.slope() / curve_.n_pos(), -scope.slope() / n_neg},
                   [&](const Point& from, const Point& to) -> ByClass {
                     return {mean_within(from.tp, to.tp, bottom, top),
                             mean_within(from.fp, to.fp, left * n_neg, right * n_neg)};
                   });
  }

  // The true positive rate at `fpr`. error_of(influence) gives a standard error.
  template <class ErrorOf>
  Influence of_tpr(double fpr, ErrorOf error_of) const {
    const double tpr = tpr_at(curve_, fpr);
    const auto way = [per_pos = 1 / curve_.n_pos(), per_neg = 1 / curve_.n_neg()](const Point& p) {
      return p.tp * per_pos + p.fp * per_neg;
    };
    const auto is_called = [&](const Point& from, const Point& to) -> ByClass {
      const double before = fpr + tpr - way(from);
      const double step = way(to) - way(from);
      const double share = before <= 0 ? 0 : (before >= step ? 1 : before / step);
      return {share, share};
    };
    // The slope is taken on either side, as far as the false positive rate itself is uncertain. The
    // variance needs its mean square.
    const double reach = 2 * error_of(centred({1, 0}, is_called));
    Moments squares;
    for (const double end : {std::max(0.0, fpr - reach), std::min(1.0, fpr + reach)}) {
      if (end != fpr) squares.add(std::pow((tpr_at(curve_, end) - tpr) / (end - fpr), 2));
    }
    return centred({squares.count() > 0 ? -std::sqrt(squares.mean()) : 0, 1}, is_called);
  }

  // The mean, over the cases, of the PPV at each one's own value; returned in `mean`. The share of
  // cases counts as estimated too.
  Influence of_average_precision(double& mean) const {
    const auto precision = [](const Point& at) { return at.tp / (at.tp + at.fp); };
    // By class, what a sample at each point changes in the precision there and further down.
    std::vector<ByClass> pulls(curve_.points.size() + 1);
    mean = 0;
    for (std::size_t k = curve_.points.size() - 1; k > 0; --k) {
      const Point& at = curve_.points[k];
      const double step = (at.tp - curve_.points[k - 1].tp) / curve_.n_pos() / (at.tp + at.fp);
      mean += step * at.tp;
      pulls[k] = {pulls[k + 1][0] - step * precision(at),
                  pulls[k + 1][1] + step * (1 - precision(at))};
    }
    Influence influence(n_weights_);
    for_each_sample([&](const Scores::Entry& entry, std::size_t k) {
      influence[entry.sample] =
          entry.positive ? pulls[k][1] + (precision(curve_.points[k]) - mean) / curve_.n_pos()
                         : pulls[k][0];
    });
    return influence;
  }

 private:
  using ByClass = std::array<double, 2>;

  // The mean of a value that runs evenly from a to b, when it is held between low and high.
  static double mean_within(double a, double b, double low, double high) {
    if (a >= low && b <= high) return (a + b) / 2;
    const double first = std::clamp(a, low, high);
    const double last = std::clamp(b, low, high);
    if (first == last) return first;
    return ((first - a) * low + (last - first) * (first + last) / 2 + (b - last) * high) / (b - a);
  }

  // Calls visit(entry, k) for each sample with a weight, whose step ends at the k-th point.
  template <class Visit>
  void for_each_sample(Visit visit) const {
    std::size_t k = 1;
    bool has_moved = false;
    for (const Scores::Entry& entry : scores_.entries()) {
      if (weight_of_(entry.sample) > 0) {
        visit(entry, k);
        has_moved = true;
      }
      k += static_cast<std::size_t>(has_moved && entry.ends_tie);
      has_moved = has_moved && !entry.ends_tie;
    }
  }

  // The influence on the sum over the classes of `factors` times their means of of(the ends of the
  // sample's step).
  template <class Of>
  Influence centred(ByClass factors, Of of) const {
    const std::vector<Point>& points = curve_.points;
    ByClass means{};
    for (std::size_t k = 1; k < points.size(); ++k) {
      const ByClass own = of(points[k - 1], points[k]);
      means = {means[0] + (points[k].fp - points[k - 1].fp) * own[0],
               means[1] + (points[k].tp - points[k - 1].tp) * own[1]};
    }
    means = {means[0] / curve_.n_neg(), means[1] / curve_.n_pos()};
    factors = {factors[0] / curve_.n_neg(), factors[1] / curve_.n_pos()};
    Influence influence(n_weights_);
    for_each_sample([&](const Scores::Entry& entry, std::size_t k) {
      const std::size_t side = entry.positive ? 1 : 0;
      influence[entry.sample] = (of(points[k - 1], points[k])[side] - means[side]) * factors[side];
    });
    return influence;
  }

  const Scores& scores_;
  const Curve& curve_;
  std::size_t n_weights_;
  WeightOf weight_of_;
};

}  // namespace rocrange
