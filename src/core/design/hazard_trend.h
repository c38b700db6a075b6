// Cox's regression of the event on a marker's normal score and its square, on top of the risks that
// strata and covariates give.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <vector>

#include "risk_sets.h"
#include "stage.h"

namespace rocrange {

// Ties are Breslow's. A ridge keeps the slopes finite where the score separates the classes, and
// the square's small unless the data ask for it.
class HazardTrend {
 public:
  using Terms = Eigen::Vector2d;

  // `quantiles` are the marker's.
  HazardTrend(const Cohort& cohort, const RiskSets& sets, const Weights& weights,
              const std::vector<double>& quantiles)
      : terms_(sets.order.size()), risks_(sets.relative_risks), at_steps_(sets.steps.size()) {
    for (const std::uint32_t i : sets.order) {
      const double score = rough_normal_quantile(std::clamp(quantiles[i], 1e-9, 1 - 1e-9));
      terms_[i] = {score, (score * score - 1) / 12};
    }
    const double ridge = sets.mean_weight / 9;
    Terms slopes = Terms::Zero();
    for (int step = 0; step < 30; ++step) {
      const Terms gradient = evaluate(cohort, sets, weights) - ridge * slopes;
      information_.diagonal().array() += ridge;
      if (step == 0) find_information_share(cohort, sets, weights, ridge);
      Terms change = information_.inverse() * gradient;
      const double size = change.cwiseAbs().maxCoeff();
      if (std::isnan(size)) break;
      slopes += change /= std::max(1.0, size);
      // Newton's last steps are so small that a series will do.
      for (const std::uint32_t i : sets.order) {
        const double x = change.dot(terms_[i]);
        risks_[i] *=
            std::abs(x) < 1e-2 ? 1 + x * (1 + x / 2 * (1 + x / 3 * (1 + x / 4))) : std::exp(x);
      }
      if (size < 1e-4) break;
    }
  }

  const Terms& terms(std::uint32_t sample) const { return terms_[sample]; }
  double information_share() const { return information_share_; }
  double risk(std::uint32_t sample) const { return risks_[sample]; }

  // From a statistic's derivatives in the slopes, by the score residuals.
  void carry_back(const Cohort& cohort, const RiskSets& sets, const Terms& in_slopes,
                  Influence& influence) const {
    const Terms direction = information_.inverse() * in_slopes;
    double hazard = 0;
    double of_means = 0;
    for (std::size_t s = 0; s < at_steps_.size(); ++s) {
      const double mean = direction.dot(at_steps_[s].mean);
      hazard += at_steps_[s].hazard;
      of_means += at_steps_[s].hazard * mean;
      for (std::uint32_t k = sets.steps[s].first; k < sets.steps[s].end; ++k) {
        const std::uint32_t i = sets.order[k];
        const double own = direction.dot(terms_[i]);
        influence[i] +=
            (cohort[i].positive ? own - mean : 0) - risks_[i] * (hazard * own - of_means);
      }
    }
  }

 private:
  struct AtStep {
    double hazard = 0;
    Terms mean = Terms::Zero();  // of those at risk
  };

  // Without a trend, the events tell of the slope by how much the scores of those at risk still
  // vary.
  void find_information_share(const Cohort& cohort, const RiskSets& sets, const Weights& weights,
                              double ridge) {
    double events = 0;
    double total = 0;
    Terms sum = Terms::Zero();
    Eigen::Matrix2d squares = Eigen::Matrix2d::Zero();
    for (const std::uint32_t i : sets.order) {
      events += cohort[i].positive ? weights[i] : 0;
      total += weights[i];
      sum += weights[i] * terms_[i];
      squares += weights[i] * terms_[i] * terms_[i].transpose();
    }
    Eigen::Matrix2d if_all_stayed = events / total * (squares - sum * sum.transpose() / total);
    if_all_stayed.diagonal().array() += ridge;
    // In a heavily tied marker the two terms are nearly one, and only the ridge tells them apart.
    const double share = std::fmin(if_all_stayed.inverse()(0, 0) / information_.inverse()(0, 0),
                                   information_(0, 0) / if_all_stayed(0, 0));
    // The power, which is from simulations, is for carrying the trend to where few stay.
    information_share_ = std::pow(std::fmin(1, share), 1.5);
  }

  // Returns the gradient of the log-likelihood.
  Terms evaluate(const Cohort& cohort, const RiskSets& sets, const Weights& weights) {
    information_.setZero();
    Terms gradient = Terms::Zero();
    double at_risk = 0;
    Terms sum = Terms::Zero();
    Eigen::Matrix2d squares = Eigen::Matrix2d::Zero();
    for (std::size_t s = at_steps_.size(); s-- > 0;) {
      double events = 0;
      for (std::uint32_t k = sets.steps[s].first; k < sets.steps[s].end; ++k) {
        const std::uint32_t i = sets.order[k];
        const double weight = weights[i] * risks_[i];
        at_risk += weight;
        sum += weight * terms_[i];
        squares += weight * terms_[i] * terms_[i].transpose();
        const double if_event = weights[i] * static_cast<double>(cohort[i].positive);
        events += if_event;
        gradient += if_event * terms_[i];
      }
      if (events == 0) continue;
      const double per_risk = 1 / at_risk;
      const Terms mean = sum * per_risk;
      at_steps_[s] = {events * per_risk, mean};
      gradient -= events * mean;
      information_ += events * (squares * per_risk - mean * mean.transpose());
    }
    return gradient;
  }

  std::vector<Terms> terms_;
  std::vector<double> risks_;
  std::vector<AtStep> at_steps_;
  Eigen::Matrix2d information_;
  double information_share_ = 1;
};

}  // namespace rocrange
