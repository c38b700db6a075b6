// The one variance of every estimate: the sum of its squared influence over the independent units.
// For the AUC of single samples that is DeLong's (1988), and with subjects Obuchowski's (1997).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../numerics/normal.h"
#include "stage.h"

namespace rocrange {

// A statistic, and its influence in the weights that the samples were given.
struct Linearised {
  double value = kNaN;
  Influence influence;
  std::vector<bool> is_unit;  // for each stratum, whether it counts as one unit
  // Errors that no sample's weight accounts for, whose squares add to the variance.
  std::vector<double> other_errors{};
  double other_df = kInfinity;

  // Both must be of the same samples, but each can have its own design.
  Linearised& operator-=(const Linearised& other) {
    value -= other.value;
    for (std::size_t i = 0; i < influence.size(); ++i) influence[i] -= other.influence[i];
    for (std::size_t k = 0; k < other_errors.size(); ++k) other_errors[k] -= other.other_errors[k];
    return *this;
  }
};

struct Variance {
  double value = kNaN;    // NaN unless each class has two units
  double df = kInfinity;  // where it rests on few clusters
  double n_pairs = 0;     // matched pairs among the units
  double in_pairs = 0;    // their share of the weight
  // By class: its term, and how many independent samples of equal weight the class is worth.
  std::array<double, 2> of_class{};
  std::array<double, 2> n{kInfinity, kInfinity};

  // With Welch's for those terms, as far as they are below 30. Above that the normal will do.
  double df_of_classes() const {
    double uncertainty = 0;
    for (const std::size_t side : {0, 1})
      uncertainty += std::pow(of_class[side] / value, 2) / std::max(1.0, n[side] - 1);
    return std::min(df, 1 / std::fmax(0, uncertainty - 1.0 / 30));
  }
};

// The number of equal weights that would give a mean the same variance (Kish 1965).
class KishSize {
 public:
  void add(double weight, double copies = 1) {
    sum_ += weight;
    squares_ += copies == 1 ? weight * weight : weight * weight / copies;
  }
  double value() const { return squares_ > 0 ? sum_ * sum_ / squares_ : 0; }

 private:
  double sum_ = 0;
  double squares_ = 0;
};

// If all samples were independent, and if those of a subject or a matched set were all alike.
struct EffectiveSize {
  double of_samples = 0;
  double of_units = 0;
};

// Of the samples for which keep(sample) is true. Twins add nothing.
template <class Keep>
EffectiveSize effective_size(const Cohort& cohort, const Weights& weights, Keep keep) {
  KishSize samples;
  KishSize units;
  std::vector<double> clusters(cohort.has_clusters() ? cohort.n_clusters() : 0);
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    if (!keep(i) || weights[i] == 0 || cohort[i].is_twin()) continue;
    samples.add(weights[i], cohort.copies(i));
    if (cohort.is_in_cluster(i)) {
      clusters[cohort.cluster(i)] += weights[i];
    } else {
      units.add(weights[i], cohort.copies(i));
    }
  }
  for (const double weight : clusters) units.add(weight);
  return {samples.value(), units.value()};
}

// Sums over single samples, subjects or strata. Arrays are by class.
struct UnitSums {
  struct Unit {
    std::array<double, 2> influence{};
    std::array<double, 2> weight{};  // in the statistic
    bool is_counted = false;
  };

  // Copies of a unit's samples in one class.
  void add(std::size_t side, double influence, double own_weight, double copies = 1) {
    squares[side] += copies * influence * influence;
    n_with[side] += own_weight > 0 ? copies : 0;
    weight[side] += own_weight;
    squared_weight[side] += own_weight * own_weight;
  }

  void add(const Unit& unit) {
    for (const std::size_t side : {0, 1}) add(side, unit.influence[side], unit.weight[side]);
    products += unit.influence[0] * unit.influence[1];
    n += static_cast<double>(unit.is_counted);
  }

  // Of a term of the variance. Units of unequal weight count for fewer (Kish 1965).
  double df(std::size_t side) const {
    return weight[side] > 0 ? std::max(1.0, weight[side] * weight[side] / squared_weight[side] - 1)
                            : 1;
  }

  std::array<double, 2> squares{};
  double products = 0;
  std::array<double, 2> n_with{};
  double n = 0;
  std::array<double, 2> weight{};
  std::array<double, 2> squared_weight{};
};

// A statistic's influence, added up within each unit. It weights the samples by `weights`, and is
// of those for which keep(sample) is true.
class UnitInfluence {
 public:
  template <class Keep>
  UnitInfluence(const Cohort& cohort, const Linearised& statistic, const Weights& weights,
                Keep keep)
      : cohort_(cohort), strata_(statistic.is_unit.size()), further_{0, statistic.other_df} {
    std::vector<UnitSums::Unit> subjects(cohort.has_subjects() ? cohort.n_subjects() : 0);
    if (cohort.has_regions()) allow_for_regions(statistic.influence);

    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      const std::size_t side = cohort[i].positive ? 1 : 0;
      const bool is_in_stratum = !strata_.empty() && statistic.is_unit[cohort[i].stratum];
      const double weight = keep(i) && !cohort[i].is_twin() ? weights[i] : 0;
      if (weight > 0) samples_[side].add(weight, cohort.copies(i));
      if (!is_in_stratum && subjects.empty()) {
        const double copies = cohort.copies(i);
        others_.add(side, statistic.influence[i] * cohort.weight_of_copy(i), weight, copies);
        others_.n += keep(i) ? copies : 0;
        continue;
      }
      UnitSums::Unit& unit =
          is_in_stratum ? strata_[cohort[i].stratum] : subjects[cohort.subject(i)];
      unit.influence[side] += statistic.influence[i] * cohort.weight(i);
      unit.weight[side] += weight;
      unit.is_counted |= keep(i) && cohort.weight(i) > 0;
    }
    if (cohort.has_subjects()) find_likeness(statistic.influence, weights, keep);
    for (const auto& subject : subjects) others_.add(subject);
    for (const auto& stratum : strata_) of_strata_.add(stratum);
    for (std::size_t k = cohort.size(); k < statistic.influence.size(); ++k)
      further_.value += statistic.influence[k] * statistic.influence[k];
    for (const double error : statistic.other_errors) further_.value += error * error;
  }

  Variance variance() const {
    for (const std::size_t side : {0, 1}) {
      if (others_.n_with[side] + of_strata_.n_with[side] < 2 - 1e-9) return {};
    }
    // Each class loses a degree of freedom to its mean, unless censoring leaves its size open.
    const auto unbiased = [&](double n) {
      return cohort_.has_regions() || n < 1.5 ? 1 : n / (n - 1);
    };
    std::array<double, 2> terms{};
    for (const std::size_t side : {0, 1}) {
      terms[side] = others_.squares[side] *
                    unbiased(cohort_.is_censored() ? others_.n : others_.n_with[side]);
    }
    Variance found = between_strata();
    // Welch and Satterthwaite's degrees of freedom.
    double uncertainty =
        found.value * found.value / found.df + further_.value * further_.value / further_.df;
    for (std::size_t side = 0; cohort_.has_subjects() && side < 2; ++side)
      uncertainty += terms[side] * terms[side] / others_.df(side);
    found.value += terms[0] + terms[1] + further_.value + of_regions_;
    uncertainty += fourth_powers_ / 2;

    found.df = uncertainty > 0 ? found.value * found.value / uncertainty : kInfinity;
    found.value += 2 * others_.products * unbiased(others_.n);
    constexpr double kRoundingOnly = 1e-29;
    if (found.value < kRoundingOnly) found.value = 0;
    for (const std::size_t side : {0, 1})
      found.n[side] =
          1 / ((1 - likeness_) / samples_[side].value() + likeness_ / n_subjects_[side]);
    // What belongs to neither class is shared as if their samples varied alike.
    const double rest = found.value - terms[0] - terms[1];
    for (const std::size_t side : {0, 1})
      found.of_class[side] =
          std::max(0.0, terms[side] + rest * found.n[1 - side] / (found.n[0] + found.n[1]));
    return found;
  }

 private:
  // Each region loses a degree of freedom to its mean. And the variance can rest on a few heavy
  // samples, which their fourth powers tell. From 16 samples on a region needs neither.
  void allow_for_regions(const Influence& influence) {
    std::vector<std::array<double, 3>> sums(cohort_.n_regions());
    for (std::uint32_t i = 0; i < cohort_.size(); ++i) {
      const double square = std::pow(influence[i] * cohort_.weight_of_copy(i), 2);
      sums[cohort_.region(i)][0] += cohort_.copies(i);
      sums[cohort_.region(i)][1] += cohort_.copies(i) * square;
      sums[cohort_.region(i)][2] += cohort_.copies(i) * square * square;
    }
    for (const auto& [n, squares, fourth_powers] : sums) {
      if (n < 1.5 || n >= 16) continue;
      of_regions_ += squares / (n - 1);
      fourth_powers_ += fourth_powers;
    }
  }

  // How far the influences of one subject's samples of a class agree, from 0 to 1. If there are
  // none to tell by, they are taken to agree.
  template <class Keep>
  void find_likeness(const Influence& influence, const Weights& weights, Keep keep) {
    std::vector<std::array<double, 2>> sums(2 * std::size_t{cohort_.n_subjects()});
    std::vector<double> totals(sums.size());
    double squares = 0;
    for (std::uint32_t i = 0; i < cohort_.size(); ++i) {
      const std::size_t unit = 2 * std::size_t{cohort_.subject(i)} + cohort_[i].positive;
      const double own = influence[i] * cohort_.weight(i);
      sums[unit] = {sums[unit][0] + own, sums[unit][1] + std::abs(own)};
      squares += own * influence[i] * cohort_.weight_of_copy(i);
      totals[unit] += keep(i) && !cohort_[i].is_twin() ? weights[i] : 0;
    }
    double products = -squares;
    double most = -squares;
    std::array<KishSize, 2> sizes;
    for (std::size_t unit = 0; unit < sums.size(); ++unit) {
      products += sums[unit][0] * sums[unit][0];
      most += sums[unit][1] * sums[unit][1];
      sizes[unit % 2].add(totals[unit]);
    }
    likeness_ = most > 1e-9 * squares + 1e-29 ? std::max(0.0, products / most) : 1;
    n_subjects_ = {sizes[0].value(), sizes[1].value()};
  }

  // The jackknife's: a stratum with the share h of the weight draws the estimate towards itself,
  // which leaves 1 - h of its distance.
  Variance between_strata() const {
    const double total = others_.weight[1] + of_strata_.weight[1];
    Variance found{0, of_strata_.df(1)};
    for (std::uint32_t s = 0; s < strata_.size(); ++s) {
      const double share = strata_[s].weight[1] / total;
      found.value += std::pow((strata_[s].influence[0] + strata_[s].influence[1]) / (1 - share), 2);
      if (share > 0 && cohort_.kind_of(s) == StratumKind::pair) {
        ++found.n_pairs;
        found.in_pairs += share;
      }
    }
    found.value *= 1 - of_strata_.weight[1] / total / std::max(1.0, of_strata_.n_with[1]);
    return found;
  }

  const Cohort& cohort_;
  std::vector<UnitSums::Unit> strata_;
  UnitSums of_strata_;
  UnitSums others_;
  Variance further_;
  std::array<KishSize, 2> samples_;
  std::array<double, 2> n_subjects_{1, 1};
  double likeness_ = 0;
  double of_regions_ = 0;
  double fourth_powers_ = 0;
};

}  // namespace rocrange
