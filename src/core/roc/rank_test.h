// The test of an AUC against one half, with the variance that it has if the marker tells nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../design/design.h"

namespace rocrange {

// Barndorff-Nielsen's (1986) saddlepoint tail.
inline double saddlepoint_tail(double z, double root, double wald) {
  return normal_cdf(z < 0.1 ? -z : -root - std::log(wald / root) / root);
}

// The share of a statistic's kurtosis that rare steps in one direction do not explain.
inline double two_sidedness(double skewness, double kurtosis) {
  return kurtosis > 1e-4 ? std::max(0.0, 1 - skewness * skewness / kurtosis) : 0;
}

// The chance that a standardised count with this skewness and excess kurtosis is above z. It is a
// binomial count or, where none has them, the difference of two Poisson counts.
inline double skewed_tail(double z, double skewness, double kurtosis) {
  if (two_sidedness(skewness, kurtosis) > 1e-4) {
    const double lean = skewness / std::sqrt(kurtosis);
    const double seen = z / std::sqrt(kurtosis) + lean / kurtosis;
    const double curvature = std::hypot(seen, std::sqrt(1 - lean * lean) / kurtosis);
    const double saddle = std::log((seen + curvature) * kurtosis / (1 + lean));
    return saddlepoint_tail(z, std::sqrt(2 * (saddle * seen - curvature + 1 / kurtosis)),
                            saddle * std::sqrt(curvature));
  }
  const double trials = 2 / std::max(1e-7, skewness * skewness - kurtosis);
  const double rate = (1 - skewness / std::sqrt(skewness * skewness + 4 / trials)) / 2;
  const double seen = rate + z * std::sqrt(rate * (1 - rate) / trials);
  if (seen >= 1) return 0;
  const double up = std::log(seen / rate);
  const double down = std::log((1 - seen) / (1 - rate));
  const double root = std::sqrt(2 * trials * (seen * up + (1 - seen) * down));
  return saddlepoint_tail(z, root, (up - down) * std::sqrt(trials * seen * (1 - seen)));
}

// The midranks of a group's samples, whose ties come in order.
class RankMoments {
 public:
  void add(double size) {
    const double middle = n_ + size / 2;
    const double square = size * middle * middle;
    squares_ += n_ * (n_ + size) * size / 4;
    raw_ = {raw_[0] + square * middle, raw_[1] + square * middle * middle};
    if (n_ > 0 && size + last_size_ > 2 * widest_) {
      widest_ = (size + last_size_) / 2;
      below_widest_ = n_;
    }
    n_ += size;
    last_size_ = size;
  }

  double n() const { return n_; }

  // The sums of the centred ranks' powers.
  double squares() const { return squares_; }
  double cubes() const { return raw_[0] - n_ / 2 * (3 * squares_ + n_ * n_ * n_ / 4); }
  double fourth_powers() const {
    return raw_[1] - n_ / 2 * (4 * cubes() + n_ / 2 * (6 * squares_ + n_ * n_ * n_ / 4));
  }
  double without_ties() const { return (n_ - 1) * n_ * (n_ + 1) / 12; }

  // The widest gap between the ranks of two ties, and what the squares would be with no other.
  double widest() const { return widest_; }
  double squares_of_widest() const { return n_ * below_widest_ * (n_ - below_widest_) / 4; }

 private:
  double n_ = 0;
  double squares_ = 0;
  std::array<double, 2> raw_{};
  double last_size_ = 0;
  double widest_ = 0;
  double below_widest_ = 0;
};

// The exact cumulants of the ordered pairs, where classes are exchanged within groups.
class RankTest {
 public:
  // A pair of the group counts `factor`.
  void add_group(double n_neg, double n_pos, double factor, const RankMoments& ranks) {
    if (!(n_neg * n_pos > 0)) return;
    const double n = n_neg + n_pos;
    // The chances that 1 to 4 given samples are all in the smaller class.
    std::array<double, 5> all{1};
    for (int k = 0; k < 4; ++k)
      all[k + 1] = n > k ? all[k] * std::max(0.0, std::min(n_neg, n_pos) - k) / (n - k) : 0;
    const double unit = factor * factor * (all[1] - all[2]);
    const double variance = unit * ranks.squares();
    const double fourth = ranks.fourth_powers() * (all[1] - 7 * all[2] + 12 * all[3] - 6 * all[4]) +
                          3 * ranks.squares() * ranks.squares() * (all[2] - 2 * all[3] + all[4]);
    pairs_ += factor * n_neg * n_pos;
    variance_ += variance;
    third_ += std::pow(n_pos < n_neg ? factor : -factor, 3) * ranks.cubes() *
              (all[1] - 3 * all[2] + 2 * all[3]);
    fourth_ += std::pow(factor, 4) * fourth - 3 * variance * variance;
    steps_ += variance * factor * ranks.widest();
    between_steps_ += variance - unit * ranks.squares_of_widest();
  }

  // Of the AUC. It is 0 for a marker that is constant within each group.
  double variance() const { return variance_ / (pairs_ * pairs_); }

  // Whether the statistic's SD is only a few of its steps.
  bool is_coarse() const { return variance_ < 20 * std::pow(steps_ / variance_, 2); }

  // Mann and Whitney's, or van Elteren's, by the normal approximation. But where a few samples
  // outside a large tie decide, the statistic is skewed and moves in steps, and that is too small.
  double p_value(double auc) const {
    return p_of_z(std::abs(auc - 0.5) * pairs_ / std::sqrt(variance_));
  }

  double p_of_z(double z) const {
    const double error = std::sqrt(variance_);
    const double normal = 2 * normal_cdf(-z);
    const double step = steps_ / variance_;
    // What varies between the steps smooths them out.
    const double sharpness = std::exp(-2 * std::max(0.0, between_steps_) / (step * step) * 9.87);
    const double skewness = third_ / (variance_ * error);
    const double kurtosis = fourth_ / (variance_ * variance_);
    // But steps down from a tie in the middle do not smooth out those up from it.
    const double both_ways = std::min(1.0, 4 * two_sidedness(skewness, kurtosis)) *
                             std::min(step / error, std::sqrt(std::abs(kurtosis)));
    const double corrected = std::max(0.0, z - std::max(sharpness * step / error, both_ways) / 2);
    const double skewed =
        skewed_tail(corrected, skewness, kurtosis) + skewed_tail(corrected, -skewness, kurtosis);
    return std::min(1.0, if_much_larger(normal, skewed, 0.1));
  }

  // The chance that `sign` times the cases' centred rank sum reaches `least`.
  double p_at_least(double least, double sign) const {
    const double error = std::sqrt(variance_);
    return skewed_tail((least - steps_ / variance_ / 2) / error,
                       sign * third_ / (variance_ * error), fourth_ / (variance_ * variance_));
  }

  // One-sided, for an AUC above one half. A range can hold very few samples, so this always takes
  // the correction for continuity, and the heavier of the two tails. A restricted marker's
  // classes differ in spread, so the AUC's `own` variance serves where it is the larger.
  double p_greater(double auc, double own) const {
    const double error = std::sqrt(variance_);
    const double z = ((auc - 0.5) * pairs_ - steps_ / variance_ / 2) / error /
                     std::sqrt(std::fmax(1, own / variance()));
    const double skewness = std::abs(third_) / (variance_ * error);
    return std::fmax(normal_cdf(-z), skewed_tail(z, skewness, fourth_ / (variance_ * variance_)));
  }

 private:
  double pairs_ = 0;
  double variance_ = 0;
  double third_ = 0;
  double fourth_ = 0;
  double steps_ = 0;
  double between_steps_ = 0;
};

// The AUC's variance under any design, if a sample's `quantile` has nothing to do with its class.
// The quantiles of each of `n_groups` are pooled over the classes, so the few samples of a small
// class need not show their own spread (Kish 1965), nor how far a subject's samples agree.
// `contrast` is the design's.
template <class GroupOf>
double null_variance_of(const Cohort& cohort, Influence contrast,
                        const std::vector<double>& quantiles, std::uint32_t n_groups,
                        GroupOf group_of) {
  std::array<double, 2> squares{};
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    contrast[i] *= cohort.weight_of_copy(i);
    squares[cohort[i].positive] += cohort.copies(i) * contrast[i] * contrast[i];
  }
  const std::array<double, 2> sizes{1 / squares[0], 1 / squares[1]};
  // Within its class, a sample says as much of the spread as it adds to the variance.
  struct Group {
    double weight = 0;
    double of_itself = 0;
    double sum = 0;
    double squares = 0;
  };
  std::vector<Group> groups(n_groups);
  const auto say_of = [&](std::uint32_t i) {
    const double own = contrast[i] * sizes[cohort[i].positive];
    return own * own;
  };
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    if (cohort.copies(i) == 0 || contrast[i] == 0) continue;
    Group& group = groups[group_of(i)];
    const double weight = cohort.copies(i) * say_of(i);
    group = {group.weight + weight, group.of_itself + weight * say_of(i),
             group.sum + weight * quantiles[i],
             group.squares + weight * quantiles[i] * quantiles[i]};
  }
  std::vector<double> spreads(n_groups);
  double n_compared = 0;
  for (std::uint32_t g = 0; g < n_groups; ++g) {
    const Group& group = groups[g];
    const double of_others = group.weight * group.weight - group.of_itself;
    if (!(of_others > 1e-9 * group.of_itself)) continue;
    spreads[g] =
        std::sqrt(std::max(0.0, group.squares * group.weight - group.sum * group.sum) / of_others);
    ++n_compared;
  }
  struct Subject {
    double contrast = 0;
    double deviation = 0;
    double n = 0;
  };
  std::vector<Subject> subjects(cohort.has_subjects() ? cohort.n_subjects() : 0);
  double independent = 0;
  double products = 0;
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    const double spread = spreads[group_of(i)];
    if (cohort.copies(i) == 0 || contrast[i] == 0 || spread < 1e-7) continue;
    independent += cohort.copies(i) * std::pow(contrast[i] * spread, 2);
    if (subjects.empty()) continue;
    const double deviation =
        (quantiles[i] - groups[group_of(i)].sum / groups[group_of(i)].weight) / spread;
    Subject& subject = subjects[cohort.subject(i)];
    subject = {subject.contrast + cohort.copies(i) * contrast[i] * spread,
               subject.deviation + cohort.copies(i) * deviation, subject.n + cohort.copies(i)};
    products -= cohort.copies(i) * deviation * deviation;
  }
  double alike = 0;
  double n_products = 0;
  KishSize n_subjects;
  for (const Subject& subject : subjects) {
    alike += subject.contrast * subject.contrast;
    products += subject.deviation * subject.deviation;
    n_products += subject.n * (subject.n - 1);
    n_subjects.add(subject.n);
  }
  if (!(n_products > 0)) return independent;
  const double correlation = std::clamp(products / n_products, 0.0, 1.0);
  // Each group's mean takes up one subject's worth.
  return ((1 - correlation) * independent + correlation * alike) /
         std::max(0.5, 1 - n_compared / n_subjects.value());
}

}  // namespace rocrange
