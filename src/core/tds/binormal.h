// The binormal model in standard units, and its weighted fit.
//
// Each class has a block of the parameters: its intercept and slopes, then the log of its sd.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "sample.h"

namespace rocrange::tds {

// A sample in standard units, as the likelihoods work on it.
struct Frame {
  explicit Frame(const DependentSample& sample)
      : units(sample), subjects(sample.subjects), z(units.regressors(sample.covariates)) {
    for (Subject& subject : subjects) subject.y = units.marker(subject.y);
    for (const double cutpoint : sample.cutpoints) cutpoints.push_back(units.marker(cutpoint));
  }

  Index size() const { return z.cols(); }
  Index block() const { return z.rows() + 1; }
  int n_regions() const { return static_cast<int>(cutpoints.size()) + 1; }

  double mean(const Vector& psi, int d, const double* regressors) const {
    double sum = 0;
    for (Index j = 0; j < z.rows(); ++j) sum += psi[d * block() + j] * regressors[j];
    return sum;
  }
  double mean(const Vector& psi, Index i) const { return mean(psi, subjects[i].d, &z(0, i)); }

  double log_sd(const Vector& psi, int d) const { return psi[d * block() + z.rows()]; }
  std::array<double, 2> sds(const Vector& psi) const {
    return {std::exp(log_sd(psi, 0)), std::exp(log_sd(psi, 1))};
  }

  // Adds derivatives in a mean and a log sd to a gradient in the parameters.
  void lift(Vector& gradient, int d, const double* regressors, double in_mean,
            double in_log_sd) const {
    double* to = &gradient[d * block()];
    for (Index j = 0; j < z.rows(); ++j) to[j] += in_mean * regressors[j];
    to[z.rows()] += in_log_sd;
  }
  void lift(Vector& gradient, Index i, double in_mean, double in_log_sd) const {
    lift(gradient, subjects[i].d, &z(0, i), in_mean, in_log_sd);
  }

  // Adds second derivatives likewise, to the lower triangle.
  void lift(Matrix& hessian, Index i, double mean_mean, double mean_sd, double sd_sd) const {
    const Index first = subjects[i].d * block();
    const Index last = first + z.rows();
    const double* regressors = &z(0, i);
    for (Index j = 0; j < z.rows(); ++j) {
      double* column = &hessian(first, first + j);
      for (Index k = j; k < z.rows(); ++k) column[k] += mean_mean * regressors[j] * regressors[k];
      column[z.rows()] += mean_sd * regressors[j];
    }
    hessian(last, last) += sd_sd;
  }

  Standardiser units;
  std::vector<Subject> subjects;
  Matrix z;
  std::vector<double> cutpoints;
};

namespace detail {

// The first of the leading columns of `moments` that adds nothing to those before it, or -1. The
// last row is the marker's, which leaves the residual sum of squares in the factor's corner.
inline Index first_dependent(const Matrix& moments, Eigen::LLT<Matrix>& factor) {
  constexpr double kLeastNewShare = 1e-11;
  const auto is_regular = [&](Index n) {
    return factor.compute(moments.topLeftCorner(n, n)).info() == Eigen::Success &&
           (factor.matrixLLT().diagonal().array().square() >
            kLeastNewShare * moments.diagonal().head(n).array())
               .all();
  };
  if (is_regular(moments.rows())) return -1;
  Index n = 1;
  while (is_regular(n)) ++n;
  return n - 1;
}

}  // namespace detail

// Weighted least squares in each class, with no correction for degrees of freedom.
inline Vector weighted_binormal(const Frame& frame, const std::vector<double>& by_region) {
  const Index block = frame.block();
  const Index last = block - 1;
  Matrix moments = Matrix::Zero(2 * block, 2 * block);
  std::array<Index, 2> n_used{};
  for (Index i = 0; i < frame.size(); ++i) {
    const Subject& subject = frame.subjects[i];
    const double weight = by_region[subject.region];
    frame.lift(moments, i, weight, weight * subject.y, weight * subject.y * subject.y);
    n_used[subject.d] += static_cast<Index>(weight > 0);
  }
  Vector psi(2 * block);
  for (const int d : {0, 1}) {
    if (n_used[d] < block) throw Failure(Cause::too_few, d, n_used[d]);
    Eigen::LLT<Matrix> cholesky;
    const Index j =
        detail::first_dependent(moments.block(d * block, d * block, block, block), cholesky);
    if (j >= 0) throw Failure(j == last ? Cause::no_spread : Cause::collinear, d, j - 1);
    const Matrix& factor = cholesky.matrixLLT();
    psi.segment(d * block, last) = factor.topLeftCorner(last, last)
                                       .transpose()
                                       .triangularView<Eigen::Upper>()
                                       .solve(factor.row(last).head(last).transpose());
    psi[d * block + last] = std::log(factor(last, last) / factor(0, 0));
  }
  return psi;
}

}  // namespace rocrange::tds
