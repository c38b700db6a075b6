// What the follow-up says without any marker: who is at risk when, and how much the strata and the
// covariates raise each sample's hazard.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "least_squares.h"

namespace rocrange {

// Of a cohort with twins.
struct RiskSets {
  // The samples that leave at one time, from `first` in the order: those of known class, and from
  // `first_lost` the lost ones. At equal times an event comes before a censoring.
  struct Step {
    std::uint32_t first;
    std::uint32_t first_lost;
    std::uint32_t end;
  };

  explicit RiskSets(const Cohort& cohort)
      : twin_of(cohort.size()), relative_risks(cohort.size(), 1) {
    double last_event = -kInfinity;
    double total = 0;
    for (std::uint32_t i = 0; i < cohort.size() && !cohort[i].is_twin(); ++i) {
      order.push_back(i);
      n_samples += cohort.copies(i);
      total += cohort.weight(i);
      if (cohort[i].positive) last_event = std::max(last_event, cohort.time(i));
    }
    if (total > 0) mean_weight = total / n_samples;
    auto twin = static_cast<std::uint32_t>(order.size());
    for (const std::uint32_t i : order) {
      twin_of[i] = cohort[i].lost ? twin++ : i;
      twin_of[twin_of[i]] = i;
    }
    // After the last event no time tells more than another.
    const auto time = [&](std::uint32_t i) {
      return cohort.time(i) > last_event ? kInfinity : cohort.time(i);
    };
    std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
      return std::make_tuple(time(a), cohort[a].lost, a) <
             std::make_tuple(time(b), cohort[b].lost, b);
    });
    for (std::uint32_t k = 0; k < order.size(); ++k) {
      if (k == 0 || time(order[k]) != time(order[k - 1])) steps.push_back({k, k, k});
      steps.back().first_lost += static_cast<std::uint32_t>(!cohort[order[k]].lost);
      ++steps.back().end;
    }
    for (const Step& step : steps)
      n_known_times += static_cast<std::size_t>(step.first < step.first_lost);
    if (cohort.is_confounded()) fit_relative_risks(cohort);
  }

  std::vector<std::uint32_t> order;  // of the samples that are no twins
  std::vector<Step> steps;
  std::vector<std::uint32_t> twin_of;  // both ways; itself for a sample of known class
  std::vector<double> relative_risks;

  double n_samples = 0;
  double mean_weight = 1;
  std::size_t n_known_times = 0;

 private:
  // Cox's model, by turns of Breslow's baseline and a step of the Poisson regression on it.
  void fit_relative_risks(const Cohort& cohort) {
    constexpr double kMostLogRisk = 6;
    std::vector<double> log_risks(cohort.size());
    std::vector<double> expected(cohort.size());
    std::vector<double> response(cohort.size());
    for (int turn = 0; turn < 12; ++turn) {
      std::vector<double> hazards(steps.size());
      double at_risk = 0;
      for (std::size_t s = steps.size(); s-- > 0;) {
        for (std::uint32_t k = steps[s].first; k < steps[s].end; ++k) {
          at_risk += cohort.weight(order[k]) * relative_risks[order[k]];
          hazards[s] += cohort[order[k]].positive ? cohort.weight(order[k]) : 0;
        }
        if (hazards[s] > 0) hazards[s] /= at_risk;
      }
      double baseline = 0;
      for (std::size_t s = 0; s < steps.size(); ++s) {
        baseline += hazards[s];
        for (std::uint32_t k = steps[s].first; k < steps[s].end && baseline > 0; ++k) {
          const std::uint32_t i = order[k];
          const double mean = baseline * relative_risks[i];
          expected[i] = cohort.weight(i) * mean;
          response[i] = log_risks[i] + static_cast<double>(cohort[i].positive) / mean - 1;
        }
      }
      const LeastSquares regression(cohort, expected);
      const std::vector<double> fitted =
          regression.fitted(cohort, regression.fit(cohort, response));
      for (const std::uint32_t i : order) {
        if (!std::isnan(fitted[i]))
          log_risks[i] = std::clamp(fitted[i], -kMostLogRisk, kMostLogRisk);
        relative_risks[i] = std::exp(log_risks[i]);
      }
    }
  }
};

}  // namespace rocrange
