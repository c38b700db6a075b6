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

// The chance that a standardised binomial count with this skewness and excess kurtosis is above z,
// by the saddlepoint (Barndorff-Nielsen 1986). Where none has them, it is nearly a Poisson count.
inline double skewed_tail(double z, double skewness, double kurtosis) {
  const double trials = 2 / std::max(1e-7, skewness * skewness - kurtosis);
  const double rate = (1 - skewness / std::sqrt(skewness * skewness + 4 / trials)) / 2;
  const double seen = rate + z * std::sqrt(rate * (1 - rate) / trials);
  if (seen >= 1) return 0;
  const double up = std::log(seen / rate);
  const double down = std::log((1 - seen) / (1 - rate));
  const double root = std::sqrt(2 * trials * (seen * up + (1 - seen) * down));
  const double wald = (up - down) * std::sqrt(trials * seen * (1 - seen));
  return normal_cdf(z < 0.1 ? -z : -root - std::log(wald / root) / root);
}

// The exact cumulants of the ordered pairs, where classes are exchanged within groups.
class RankTest {
 public:
  // A pair of the group counts `factor`.
  void start_group(double n_neg, double n_pos, double factor) { group_ = {n_neg, n_pos, factor}; }

  // Ties must come in order.
  void add_tie(double size) {
    Group& g = group_;
    const double rank = g.below + (size - g.n_neg - g.n_pos) / 2;
    g.sums = {g.sums[0] + size * rank * rank, g.sums[1] + size * rank * rank * rank,
              g.sums[2] + size * rank * rank * rank * rank};
    if (g.below > 0 && size + g.last_size > 2 * g.widest) {
      g.widest = (size + g.last_size) / 2;
      g.below_widest = g.below;
    }
    g.below += size;
    g.last_size = size;
  }

  void end_group() {
    const Group& g = group_;
    if (!(g.n_neg * g.n_pos > 0)) return;
    const double n = g.n_neg + g.n_pos;
    // The chances that 1 to 4 given samples are all in the smaller class.
    std::array<double, 5> all{1};
    for (int k = 0; k < 4; ++k)
      all[k + 1] = n > k ? all[k] * std::max(0.0, std::min(g.n_neg, g.n_pos) - k) / (n - k) : 0;
    const double unit = g.factor * g.factor * (all[1] - all[2]);
    const double variance = unit * g.sums[0];
    const double fourth = g.sums[2] * (all[1] - 7 * all[2] + 12 * all[3] - 6 * all[4]) +
                          3 * g.sums[0] * g.sums[0] * (all[2] - 2 * all[3] + all[4]);
    pairs_ += g.factor * g.n_neg * g.n_pos;
    variance_ += variance;
    third_ += std::pow(g.n_pos < g.n_neg ? g.factor : -g.factor, 3) * g.sums[1] *
              (all[1] - 3 * all[2] + 2 * all[3]);
    fourth_ += std::pow(g.factor, 4) * fourth - 3 * variance * variance;
    steps_ += variance * g.factor * g.widest;
    between_steps_ += variance - unit * n * g.below_widest * (n - g.below_widest) / 4;
  }

  // Of the AUC. It is 0 for a marker that is constant within each group.
  double variance() const { return variance_ / (pairs_ * pairs_); }

  // Mann and Whitney's, or van Elteren's, by the normal approximation. But where a few samples
  // outside a large tie decide, the statistic is skewed and moves in steps, and that is too small.
  double p_value(double auc) const {
    const double error = std::sqrt(variance_);
    const double z = std::abs(auc - 0.5) * pairs_ / error;
    const double normal = 2 * normal_cdf(-z);
    const double step = steps_ / variance_;
    // What varies between the steps smooths them out.
    const double sharpness = std::exp(-2 * std::max(0.0, between_steps_) / (step * step) * 9.87);
    const double corrected = std::max(0.0, z - sharpness * step / error / 2);
    const double skewness = third_ / (variance_ * error);
    const double kurtosis = fourth_ / (variance_ * variance_);
    const double skewed =
        skewed_tail(corrected, skewness, kurtosis) + skewed_tail(corrected, -skewness, kurtosis);
    return std::min(1.0, if_much_larger(normal, skewed, 0.1));
  }

  // One-sided, for an AUC above one half. A range can hold very few samples, so this always takes
  // the correction for continuity, and the heavier of the two tails.
  double p_greater(double auc) const {
    const double error = std::sqrt(variance_);
    const double z = ((auc - 0.5) * pairs_ - steps_ / variance_ / 2) / error;
    const double skewness = std::abs(third_) / (variance_ * error);
    return std::fmax(normal_cdf(-z), skewed_tail(z, skewness, fourth_ / (variance_ * variance_)));
  }

 private:
  struct Group {
    double n_neg = 0;
    double n_pos = 0;
    double factor = 1;
    double below = 0;
    double last_size = 0;
    double widest = 0;  // gap between the ranks of two ties
    double below_widest = 0;
    std::array<double, 3> sums{};  // of the centred ranks to the powers 2, 3 and 4
  };

  Group group_;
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
