// The semiparametric empirical likelihood, and its maximum.
//
// With a free parameter alpha for each stratum that has subjects, profiling out the law of class
// and covariates leaves an ordinary maximum in eta = (psi, alpha):
//   l = sum_i [log f(y_i) - log W_i] + sum_k n_k alpha_k,   W_i = n_0 + sum_k n_k e^alpha_k F_ik,
// where F_ik is the chance of region k at subject i's class and covariates. The masses are 1 / W_i.
#pragma once

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "../numerics/normal.h"
#include "binormal.h"

namespace rocrange::tds {

// A region's chance, and the differences of u^j phi(u) between its ends.
struct RegionTerms {
  double chance = 0;
  std::array<double, 4> moment{};
};

inline void region_terms(const std::vector<double>& cutpoints, double mean, double sd,
                         std::vector<RegionTerms>& terms) {
  terms.resize(cutpoints.size() + 1);
  RegionTerms below;
  bool is_past_mean = false;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    // Past the mean, `chance` is the cdf less 1, which keeps the upper tail's precision.
    RegionTerms above;
    const bool was_past_mean = is_past_mean;
    is_past_mean = true;
    if (k < cutpoints.size()) {
      const double u = (cutpoints[k] - mean) / sd;
      const double density = normal_density(u);
      is_past_mean = u > 0;
      above = {std::copysign(normal_cdf(-std::abs(u)), is_past_mean ? -1 : 1),
               {density, density * u, density * u * u, density * u * u * u}};
    }
    terms[k].chance = above.chance - below.chance + (is_past_mean != was_past_mean ? 1 : 0);
    for (std::size_t j = 0; j < 4; ++j) terms[k].moment[j] = above.moment[j] - below.moment[j];
    below = above;
  }
}

// A subject's derivatives have a row for the mean, the log sd, and each alpha.
struct Evaluation {
  Vector eta;
  double value = 0;
  Vector gradient;
  Matrix information;  // minus the Hessian; the lower triangle
  Vector mass;
  Matrix scores;
  Matrix log_weight_slopes;  // of log W
};

// The semiparametric likelihood of a frame, which must outlive it.
class Likelihood {
 public:
  Likelihood(const Frame& frame, const Tally& tally) : frame_(frame) {
    for (int k = 0; k < frame.n_regions(); ++k) {
      n_random_ += tally.random[k];
      const double size = tally.sampled[k] - tally.random[k];
      if (size > 0) components_.push_back({k, size});
    }
    for (int k = 0; k < frame.n_regions(); ++k) {
      const double share = (tally.random[k] + 0.5) / (n_random_ + 0.5 * frame.n_regions());
      start_share_.push_back(share);
      start_weight_.push_back(1 / (n_random_ + (tally.sampled[k] - tally.random[k]) / share));
    }
  }

  Vector start() const {
    Vector eta(n_psi() + n_alpha());
    eta.head(n_psi()) = weighted_binormal(frame_, start_weight_);
    for (Index a = 0; a < n_alpha(); ++a)
      eta[n_psi() + a] = -std::log(start_share_[components_[a].region]);
    return eta;
  }

  void evaluate(const Vector& eta, Evaluation& at) const {
    at.eta = eta;
    at.value = 0;
    at.gradient.setZero(eta.size());
    at.information.setZero(eta.size(), eta.size());
    at.mass.resize(frame_.size());
    at.scores.resize(2 + n_alpha(), frame_.size());
    at.log_weight_slopes.resize(2 + n_alpha(), frame_.size());
    std::vector<double> rates;
    for (Index a = 0; a < n_alpha(); ++a) {
      rates.push_back(components_[a].size * std::exp(eta[n_psi() + a]));
      at.value += components_[a].size * eta[n_psi() + a];
    }
    const std::array<double, 2> sds = frame_.sds(eta);
    std::vector<RegionTerms> terms;
    for (Index i = 0; i < frame_.size(); ++i) add_subject(i, sds, rates, terms, at);
  }

  // Damped Newton steps.
  Evaluation maximise(int most_steps) const {
    Evaluation at;
    Evaluation trial;
    evaluate(start(), at);
    for (int n_steps = 0; at.information.allFinite() && std::isfinite(at.value); ++n_steps) {
      const auto [step, is_concave] = newton_step(at);
      const double rise = step.dot(at.gradient);
      if (is_concave && rise < 1e-16) {
        if (!(std::abs(at.mass.sum() - 1) < 1e-6)) break;
        return at;
      }
      if (n_steps >= most_steps || !(rise > 0)) break;
      double length = 1;
      for (int n_halvings = 0; n_halvings < 60; ++n_halvings, length /= 2) {
        evaluate(at.eta + length * step, trial);
        if ((is_concave && rise <= 1e-6) || trial.value >= at.value + 1e-4 * length * rise) break;
      }
      std::swap(at, trial);
    }
    throw Failure(Cause::no_convergence);
  }

 private:
  struct Component {
    int region;
    double size;
  };

  Index n_psi() const { return 2 * frame_.block(); }
  Index n_alpha() const { return static_cast<Index>(components_.size()); }

  void add_subject(Index i, const std::array<double, 2>& sds, const std::vector<double>& rates,
                   std::vector<RegionTerms>& terms, Evaluation& at) const {
    const Subject& subject = frame_.subjects[i];
    const double mean = frame_.mean(at.eta, i);
    const double per_sd = 1 / sds[subject.d];
    const double e = (subject.y - mean) * per_sd;
    if (n_alpha() > 0) region_terms(frame_.cutpoints, mean, sds[subject.d], terms);
    double weight = n_random_;
    std::array<double, 4> h{};
    for (Index a = 0; a < n_alpha(); ++a) {
      const RegionTerms& region = terms[components_[a].region];
      weight += rates[a] * region.chance;
      for (std::size_t j = 0; j < 4; ++j) h[j] += rates[a] * region.moment[j];
    }
    const double mass = at.mass[i] = 1 / weight;
    for (double& term : h) term *= mass;
    at.value -= e * e / 2 + kLogRootTwoPi + frame_.log_sd(at.eta, subject.d) + std::log(weight);

    double* slope = &at.log_weight_slopes(0, i);
    double* score = &at.scores(0, i);
    slope[0] = -h[0] * per_sd;
    slope[1] = -h[1];
    score[0] = e * per_sd - slope[0];
    score[1] = e * e - 1 - slope[1];
    frame_.lift(at.gradient, i, score[0], score[1]);
    frame_.lift(at.information, i, (1 - h[1]) * per_sd * per_sd - slope[0] * slope[0],
                (2 * e + h[0] - h[2]) * per_sd - slope[0] * slope[1],
                2 * e * e + h[1] - h[3] - slope[1] * slope[1]);

    const Index first = subject.d * frame_.block();
    const Index n_regressors = frame_.z.rows();
    for (Index a = 0; a < n_alpha(); ++a) {
      const RegionTerms& region = terms[components_[a].region];
      const Index row = n_psi() + a;
      const double rate = rates[a] * mass;
      const double share = slope[2 + a] = rate * region.chance;
      score[2 + a] = static_cast<double>(subject.component() == components_[a].region + 1) - share;
      at.gradient[row] += score[2 + a];
      const double with_mean = -rate * region.moment[0] * per_sd - share * slope[0];
      for (Index j = 0; j < n_regressors; ++j)
        at.information(row, first + j) += with_mean * frame_.z(j, i);
      at.information(row, first + n_regressors) -= rate * region.moment[1] + share * slope[1];
      for (Index b = 0; b <= a; ++b) at.information(row, n_psi() + b) -= share * slope[2 + b];
      at.information(row, row) += share;
    }
  }

  // The step, and whether the information was positive definite without a ridge.
  static std::pair<Vector, bool> newton_step(const Evaluation& at) {
    Matrix ridged = at.information;
    Eigen::LLT<Matrix> factor(ridged);
    const bool is_concave = factor.info() == Eigen::Success;
    for (int power = -3; factor.info() != Eigen::Success; ++power) {
      if (power > 12) throw Failure(Cause::no_convergence);
      ridged.diagonal() =
          at.information.diagonal() + std::pow(10.0, power) * at.information.diagonal().cwiseAbs();
      factor.compute(ridged);
    }
    return {factor.solve(at.gradient), is_concave};
  }

  const Frame& frame_;
  double n_random_ = 0;
  std::vector<Component> components_;
  std::vector<double> start_share_;
  std::vector<double> start_weight_;
};

}  // namespace rocrange::tds
