// The empirical ROC curve of a marker under any weights, from one sort.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../data/ranks.h"
#include "../numerics/normal.h"

namespace rocrange {

// A marker's score is its value, negated if lower values point to the positive class.
struct Marker {
  Column values;
  bool lower = false;

  double to_score(double value) const { return lower ? -value : value; }
  double score(std::size_t row) const { return to_score(values[row]); }
};

// The weight of each class among the samples that score at least `score`.
struct Point {
  double score = kInfinity;
  double tp = 0;
  double fp = 0;
};

// The origin, then a point for each distinct score from the highest down.
struct Curve {
  std::vector<Point> points;

  double n_pos() const { return points.back().tp; }
  double n_neg() const { return points.back().fp; }
  bool has_both_classes() const { return n_pos() > 0 && n_neg() > 0; }
  bool is_constant() const { return points.size() == 2; }

  // The t for which `score >= t` gives this point. None gives the origin if a score is infinite.
  double threshold(std::size_t point) const {
    if (point + 1 == points.size()) return -kInfinity;
    if (point == 0) return points[1].score == kInfinity ? kNaN : kInfinity;
    return threshold_between(points[point + 1].score, points[point].score);
  }

  std::size_t point_at(double threshold) const {
    const auto is_called = [&](const Point& point) { return point.score >= threshold; };
    return std::partition_point(points.begin() + 1, points.end(), is_called) - points.begin() - 1;
  }
};

// Calls visit(tpr) at each rate: the curve's highest point there, interpolated inside ties.
template <class Visit>
void read_curve(const Curve& curve, const std::vector<double>& rising_fpr, Visit visit) {
  std::size_t i = 0;
  for (const double fpr : rising_fpr) {
    const double fp = fpr * curve.n_neg();
    while (i + 1 < curve.points.size() && curve.points[i + 1].fp <= fp * (1 + 1e-14)) ++i;
    const Point& from = curve.points[i];
    double tp = from.tp;
    if (i + 1 < curve.points.size() && fp > from.fp) {
      const Point& to = curve.points[i + 1];
      tp += (to.tp - from.tp) * (fp - from.fp) / (to.fp - from.fp);
    }
    visit(tp / curve.n_pos());
  }
}

inline double tpr_at(const Curve& curve, double fpr) {
  double rate = kNaN;
  read_curve(curve, {fpr * (1 + 1e-12)}, [&](double tpr) { rate = tpr; });
  return rate;
}

// The least false positive rate at which the curve reaches `tpr`.
inline double fpr_at(const Curve& curve, double tpr) {
  const double tp = tpr * curve.n_pos();
  const auto to = std::partition_point(curve.points.begin(), curve.points.end() - 1,
                                       [&](const Point& point) { return point.tp < tp; });
  if (to == curve.points.begin()) return 0;
  const Point& from = to[-1];
  return (to->fp - (to->fp - from.fp) * (to->tp - tp) / (to->tp - from.tp)) / curve.n_neg();
}

// A marker's samples from the highest score down.
class Scores {
 public:
  struct Entry {
    double score;
    std::uint32_t sample;
    bool positive;
    bool ends_tie;
  };

  Scores(const Marker& marker, const Cohort& cohort)
      : Scores(marker, cohort, cohort.size(), [](std::uint32_t k) { return k; }) {}

  // Of the `n` samples sample_at(0), sample_at(1), and so on, less those without a value.
  template <class SampleAt>
  Scores(const Marker& marker, const Cohort& cohort, std::uint32_t n, SampleAt sample_at) {
    entries_.reserve(n);
    Column::Reader read(marker.values);
    for (std::uint32_t k = 0; k < n; ++k) {
      allow_interrupt_at(k);
      const Sample& sample = cohort[sample_at(k)];
      const double score = marker.to_score(read(sample.row));
      if (std::isnan(score)) continue;
      Entry& entry = entries_.emplace_back();
      entry.score = score;
      entry.sample = sample_at(k);
      entry.positive = sample.positive;
    }
    std::vector<Entry> scratch;
    const auto is_before = [](const Entry& a, const Entry& b) { return a.score > b.score; };
    if (!std::is_sorted(entries_.begin(), entries_.end(), is_before)) {
      sort_by_value(entries_.data(), entries_.size(), scratch,
                    [](const Entry& entry) { return -entry.score; });
    }
    for (std::size_t k = 0; k < entries_.size(); ++k)
      entries_[k].ends_tie = k + 1 == entries_.size() || entries_[k].score != entries_[k + 1].score;
  }

  const std::vector<Entry>& entries() const { return entries_; }

  // Samples of weight 0 leave no point. The loop has no branch, since a bootstrap runs it often.
  template <class WeightOf>
  void trace(WeightOf weight_of, Curve& curve) const {
    allow_interrupt(entries_.size());
    curve.points.resize(entries_.size() + 1);
    allow_interrupt(entries_.size());
    Point* next = curve.points.data() + 1;
    double tp = 0;
    double fp = 0;
    bool has_moved = false;
    for (const Entry& entry : entries_) {
      const double weight = weight_of(entry.sample);
      const double if_positive = weight * static_cast<double>(entry.positive);
      tp += if_positive;
      fp += weight - if_positive;
      *next = {entry.score, tp, fp};
      has_moved |= weight > 0;
      next += has_moved & entry.ends_tie;
      has_moved &= !entry.ends_tie;
    }
    curve.points.resize(next - curve.points.data());
  }

  template <class WeightOf>
  Curve curve(WeightOf weight_of) const {
    Curve traced;
    trace(weight_of, traced);
    return traced;
  }

 private:
  std::vector<Entry> entries_;
};

// Under the cohort's own weights.
inline Curve weighted_curve(const Scores& scores, const Cohort& cohort) {
  return scores.curve([&](std::uint32_t sample) { return cohort.weight(sample); });
}

}  // namespace rocrange
