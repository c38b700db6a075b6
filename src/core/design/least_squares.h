// Weighted least squares on a cohort's covariates, with an intercept for each stratum.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../data/cohort.h"
#include "../numerics/eigen.h"
#include "../numerics/normal.h"

namespace rocrange {

// A linear function of the covariates. It is NaN in a stratum that had no weight in its fit.
struct LinearFit {
  std::vector<double> intercepts;
  std::vector<double> slopes;

  double at(const Cohort& cohort, std::uint32_t sample) const {
    double value =
        cohort[sample].stratum < intercepts.size() ? intercepts[cohort[sample].stratum] : kNaN;
    for (std::size_t k = 0; k < slopes.size(); ++k)
      value += slopes[k] * cohort.covariate(sample, k);
    return value;
  }
};

// Factorises once, for any number of responses. The covariates are centred within strata, so that
// thousands of strata cost no more than one. A covariate that adds nothing to the others gets a
// slope of 0.
class LeastSquares {
 public:
  LeastSquares() = default;

  LeastSquares(const Cohort& cohort, std::vector<double> weights)
      : p_(cohort.n_covariates()),
        weights_(std::move(weights)),
        totals_(cohort.n_strata()),
        means_(cohort.n_strata() * p_) {
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      if (weights_[i] == 0) continue;
      const std::size_t stratum = cohort[i].stratum;
      totals_[stratum] += weights_[i];
      // A running mean stays exact for a covariate that is constant within the stratum.
      for (std::size_t k = 0; k < p_; ++k) {
        means_[stratum * p_ + k] += centred(cohort, i, k) * (weights_[i] / totals_[stratum]);
      }
    }
    if (p_ == 0) return;
    Matrix moments = Matrix::Zero(p_, p_);
    std::vector<double> x(p_);
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      for (std::size_t k = 0; k < p_ && weights_[i] > 0; ++k) {
        x[k] = centred(cohort, i, k);
        for (std::size_t l = 0; l <= k; ++l) moments(l, k) += weights_[i] * x[k] * x[l];
      }
    }
    // As correlations, so that the covariates' units do not decide what counts as collinear.
    per_unit_ = moments.diagonal().unaryExpr([](double v) { return v > 0 ? 1 / std::sqrt(v) : 0; });
    for (std::size_t k = 0; k < p_; ++k) {
      for (std::size_t l = 0; l <= k; ++l)
        moments(k, l) = moments(l, k) =
            l == k ? (per_unit_[k] > 0 ? 1 : 0) : moments(l, k) * per_unit_[k] * per_unit_[l];
    }
    factors_.setThreshold(1e-10).compute(moments);
  }

  // `cohort` is the one that this was made with.
  LinearFit fit(const Cohort& cohort, const std::vector<double>& response) const {
    LinearFit fitted{std::vector<double>(totals_.size()), std::vector<double>(p_)};
    std::vector<double>& slopes = fitted.slopes;
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      if (weights_[i] == 0) continue;
      fitted.intercepts[cohort[i].stratum] += weights_[i] * response[i];
      for (std::size_t k = 0; k < p_; ++k)
        slopes[k] += weights_[i] * response[i] * centred(cohort, i, k);
    }
    if (p_ > 0) {
      Eigen::Map<Vector> solved(slopes.data(), per_unit_.size());
      solved = per_unit_.cwiseProduct(factors_.solve(Vector(per_unit_.cwiseProduct(solved))));
    }
    for (std::size_t s = 0; s < totals_.size(); ++s) {
      fitted.intercepts[s] = totals_[s] > 0 ? fitted.intercepts[s] / totals_[s] : kNaN;
      for (std::size_t k = 0; k < p_; ++k) fitted.intercepts[s] -= slopes[k] * means_[s * p_ + k];
    }
    return fitted;
  }

 private:
  double centred(const Cohort& cohort, std::uint32_t sample, std::size_t k) const {
    return cohort.covariate(sample, k) - means_[cohort[sample].stratum * p_ + k];
  }

  std::size_t p_ = 0;
  std::vector<double> weights_;
  std::vector<double> totals_;  // the weight of each stratum
  std::vector<double> means_;   // of each covariate in each stratum
  Vector per_unit_;
  Eigen::FullPivLU<Matrix> factors_;
};

}  // namespace rocrange
