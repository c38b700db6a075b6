// Each sample's chance of being positive, given its covariates and stratum, and the sets of samples
// with nearly equal chances within which labels may be exchanged (Rosenbaum 1984).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "../numerics/logistic.h"
#include "least_squares.h"
#include "stage.h"

namespace rocrange {

// Logistic regression by reweighted least squares. In a stratum with one class the chance is 0
// or 1.
class Propensity {
 public:
  Propensity() = default;

  Propensity(const Cohort& cohort, const std::vector<double>& weights) : log_odds_(cohort.size()) {
    // Where the covariates separate the classes, the log odds would grow for ever.
    constexpr double kSure = 25;
    const auto totals = class_weights(cohort, weights);
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      const auto [negative, positive] = totals[cohort[i].stratum];
      log_odds_[i] = negative * positive > 0 ? 0 : (positive > 0 ? kInfinity : -kInfinity);
    }
    chances_.resize(cohort.size());
    for (std::uint32_t i = 0; i < cohort.size(); ++i) chances_[i] = logistic(log_odds_[i]);
    std::vector<double> information(cohort.size());
    std::vector<double> response(cohort.size());
    double change = kInfinity;
    for (int step = 0; step < 30 && change > 1e-9; ++step) {
      for (std::uint32_t i = 0; i < cohort.size(); ++i) {
        const double variance = chance(i) * (1 - chance(i));
        information[i] = weights[i] * variance;
        response[i] =
            log_odds_[i] + (static_cast<double>(cohort[i].positive) - chance(i)) / variance;
      }
      last_step_ = LeastSquares(cohort, information);
      const std::vector<double> fitted =
          last_step_.fitted(cohort, last_step_.fit(cohort, response));
      change = 0;
      for (std::uint32_t i = 0; i < cohort.size(); ++i) {
        if (std::isinf(log_odds_[i])) continue;
        const double before = chance(i);
        log_odds_[i] = std::clamp(fitted[i], -kSure, kSure);
        chances_[i] = logistic(log_odds_[i]);
        change = std::max(change, std::abs(chance(i) - before));
      }
    }
  }

  double log_odds(std::uint32_t sample) const { return log_odds_[sample]; }
  double chance(std::uint32_t sample) const { return chances_[sample]; }

  // Least squares with the weights of the model's information.
  const LeastSquares& information() const { return last_step_; }

 private:
  std::vector<double> log_odds_;
  std::vector<double> chances_;
  LeastSquares last_step_;
};

// The cohort with each stratum cut into sets of subjects, by their chance of being positive. A set
// of n loses 1 / n of its information, so it has at least 8 subjects, and takes in more while their
// log odds stay within a caliper. That narrows as the cohort grows, faster than its standard
// errors. Equal chances are never parted, since the order of the rows may follow the classes.
inline Cohort with_propensity_sets(const Cohort& cohort) {
  constexpr std::size_t kSetSize = 8;
  struct Subject {
    std::uint32_t stratum = 0;
    double log_odds = 0;
    double n_samples = 0;
    std::uint32_t set = 0;
  };
  std::vector<Subject> subjects(cohort.n_subjects());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) ++subjects[cohort.subject(i)].n_samples;
  std::vector<double> weights(cohort.size());
  for (std::uint32_t i = 0; i < cohort.size(); ++i)
    weights[i] = cohort[i].lost ? 0 : 1 / subjects[cohort.subject(i)].n_samples;
  const Propensity propensity(cohort, weights);
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    Subject& subject = subjects[cohort.subject(i)];
    subject.stratum = cohort[i].stratum;
    subject.log_odds += propensity.log_odds(i) / subject.n_samples;
  }

  std::vector<Subject*> order;
  for (Subject& subject : subjects) {
    subject.log_odds = std::round(subject.log_odds * 0x1p30) * 0x1p-30;
    if (subject.n_samples > 0) order.push_back(&subject);
  }
  const auto is_before = [](const Subject* a, const Subject* b) {
    return std::tie(a->stratum, a->log_odds) < std::tie(b->stratum, b->log_odds);
  };
  std::sort(order.begin(), order.end(), is_before);
  std::uint32_t set = 0;
  std::size_t n_in_set = 0;
  const double caliper = 10 / std::sqrt(static_cast<double>(order.size()));
  for (auto first = order.begin(); first != order.end();) {
    const auto last = std::upper_bound(first, order.end(), *first, is_before);
    const auto n_tied = static_cast<std::size_t>(last - first);
    const Subject& lowest = *first[-static_cast<std::ptrdiff_t>(n_in_set)];
    const bool is_far = (*first)->log_odds > lowest.log_odds + caliper;
    if (lowest.stratum != (*first)->stratum || (is_far && std::max(n_in_set, n_tied) >= kSetSize)) {
      ++set;
      n_in_set = 0;
    }
    n_in_set += n_tied;
    for (; first != last; ++first) (*first)->set = set;
  }
  return cohort.with_sets([&](std::uint32_t i) { return subjects[cohort.subject(i)].set; });
}

}  // namespace rocrange
