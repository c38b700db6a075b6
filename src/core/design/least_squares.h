// Weighted least squares on a cohort's covariates, with an intercept for each stratum.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "../data/cohort.h"
#include "../numerics/eigen.h"
#include "../numerics/normal.h"

namespace rocrange {

// A linear function of the covariates. It is NaN in a stratum that had no weight in its fit.
struct LinearFit {
  std::vector<double> intercepts;
  Vector slopes;

  double at(const Cohort& cohort, std::uint32_t sample) const {
    double value =
        cohort[sample].stratum < intercepts.size() ? intercepts[cohort[sample].stratum] : kNaN;
    for (Index k = 0; k < slopes.size(); ++k) value += slopes[k] * cohort.covariate(sample, k);
    return value;
  }
};

// Factorises once, for any number of responses. The covariates are centred within strata, so that
// thousands of strata cost no more than one. A covariate that adds nothing to the others gets a
// slope of 0, and the slopes of the flexible ones are shrunk by a ridge.
class LeastSquares {
 public:
  LeastSquares() = default;

  LeastSquares(const Cohort& cohort, std::vector<double> weights)
      : weights_(std::move(weights)),
        totals_(cohort.n_strata()),
        means_(Matrix::Zero(cohort.n_covariates(), cohort.n_strata())),
        centred_(cohort.n_covariates(), cohort.size()) {
    const Index p = means_.rows();
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      for (Index k = 0; k < p; ++k) centred_(k, i) = cohort.covariate(i, k);
      if (weights_[i] == 0) continue;
      const std::uint32_t s = cohort[i].stratum;
      totals_[s] += weights_[i];
      // A running mean stays exact for a covariate that is constant within the stratum.
      means_.col(s) += (centred_.col(i) - means_.col(s)) * (weights_[i] / totals_[s]);
    }
    if (p == 0) return;
    for (std::uint32_t i = 0; i < cohort.size(); ++i)
      centred_.col(i) -= means_.col(cohort[i].stratum);
    Matrix moments = lower_moments();
    const auto n_flexible = static_cast<Index>(cohort.n_flexible());
    if (n_flexible > 0) {
      auto flexible = moments.diagonal().tail(n_flexible);
      const double usual = flexible.mean();
      for (Index k = 0; k < n_flexible; ++k) flexible[k] += usual * (1 / cohort.flexibility(k) - 1);
    }
    // As correlations, so that the covariates' units do not decide what counts as collinear.
    const Vector per_unit =
        moments.diagonal().unaryExpr([](double v) { return v > 0 ? 1 / std::sqrt(v) : 0; });
    const Matrix whole = moments.selfadjointView<Eigen::Lower>();
    Eigen::FullPivLU<Matrix> factors;
    factors.setThreshold(1e-10).compute(per_unit.asDiagonal() * whole * per_unit.asDiagonal());
    inverse_.resize(p, p);
    for (Index k = 0; k < p; ++k)
      inverse_.col(k) =
          per_unit.cwiseProduct(factors.solve(Vector(per_unit[k] * Vector::Unit(p, k))));
  }

  // `cohort` is the one that this was made with, here and below.
  LinearFit fit(const Cohort& cohort, const std::vector<double>& response) const {
    LinearFit fitted{std::vector<double>(totals_.size()), Vector::Zero(means_.rows())};
    Vector products = fitted.slopes;
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      if (weights_[i] == 0) continue;
      fitted.intercepts[cohort[i].stratum] += weights_[i] * response[i];
      products += weights_[i] * response[i] * centred_.col(i);
    }
    if (products.size() > 0) fitted.slopes = inverse_.lazyProduct(products);
    for (std::uint32_t s = 0; s < totals_.size(); ++s) {
      fitted.intercepts[s] = totals_[s] > 0 ? fitted.intercepts[s] / totals_[s] : kNaN;
      fitted.intercepts[s] -= fitted.slopes.dot(means_.col(s));
    }
    return fitted;
  }

  // As fit.at() for each sample, but quicker.
  std::vector<double> fitted(const Cohort& cohort, const LinearFit& fit) const {
    std::vector<double> at_means = fit.intercepts;
    for (std::uint32_t s = 0; s < at_means.size(); ++s)
      at_means[s] += fit.slopes.dot(means_.col(s));
    std::vector<double> values(cohort.size());
    for (std::uint32_t i = 0; i < cohort.size(); ++i)
      values[i] = at_means[cohort[i].stratum] + fit.slopes.dot(centred_.col(i));
    return values;
  }

  // The share of a shift in a subject's responses that the slopes take up, for each of its samples.
  // With `of_strata`, so do the intercepts, beyond one for all. A row of counts is several
  // subjects.
  std::vector<double> leverages(const Cohort& cohort, bool of_strata) const {
    const double total = std::accumulate(totals_.begin(), totals_.end(), 0.0);
    Matrix sums = Matrix::Zero(means_.rows(), cohort.n_subjects());
    std::vector<double> weights(cohort.n_subjects());
    std::vector<double> shares(cohort.n_subjects());
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      if (weights_[i] == 0) continue;
      sums.col(cohort.subject(i)) += weights_[i] * centred_.col(i);
      weights[cohort.subject(i)] += weights_[i];
      shares[cohort.subject(i)] += weights_[i] * (1 / totals_[cohort[i].stratum] - 1 / total);
    }
    for (std::uint32_t u = 0; u < shares.size(); ++u) {
      shares[u] *= static_cast<double>(of_strata);
      if (weights[u] > 0 && sums.rows() > 0)
        shares[u] += sums.col(u).dot(inverse_.lazyProduct(sums.col(u))) / weights[u];
    }
    std::vector<double> all(cohort.size());
    for (std::uint32_t i = 0; i < cohort.size(); ++i)
      all[i] = shares[cohort.subject(i)] /
               (cohort.has_subjects() ? 1 : std::max(1.0, cohort.copies_of_row(i)));
    return all;
  }

  // The share of the subjects' variance that the slopes leave in the residuals.
  double retained(const Cohort& cohort) const {
    const std::vector<double> taken = leverages(cohort, false);
    return 1 - std::inner_product(taken.begin(), taken.end(), weights_.begin(), 0.0) /
                   std::accumulate(totals_.begin(), totals_.end(), 0.0);
  }

 private:
  // A run of samples at a time, laid out so that each moment is one long product.
  Matrix lower_moments() const {
    constexpr Index kRun = 128;
    const Index p = centred_.rows();
    Matrix moments = Matrix::Zero(p, p);
    Matrix run(kRun, p);
    for (Index i = 0; i < centred_.cols();) {
      Index n = 0;
      for (; n < kRun && i < centred_.cols(); ++i) {
        if (weights_[i] > 0) run.row(n++) = std::sqrt(weights_[i]) * centred_.col(i).transpose();
      }
      for (Index k = 0; k < p; ++k) {
        for (Index j = k; j < p; ++j) moments(j, k) += run.col(j).head(n).dot(run.col(k).head(n));
      }
    }
    return moments;
  }

  std::vector<double> weights_;
  std::vector<double> totals_;  // the weight of each stratum
  Matrix means_;                // a column for each stratum
  Matrix centred_;              // a column for each sample
  Matrix inverse_;              // of the covariates' moments
};

}  // namespace rocrange
