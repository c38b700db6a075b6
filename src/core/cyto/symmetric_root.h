// The square root of a covariance matrix, which may be singular, as Cholesky's may not.
#pragma once

#include <cstddef>
#include <vector>

#include "../numerics/eigenvalues.h"

namespace rocrange::cyto {

// It is unique, so that draws do not depend on the signs that eigenvectors happen to get.
inline std::vector<double> symmetric_root(const double* covariance, std::size_t n) {
  const auto p = static_cast<Index>(n);
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(
      Matrix(Eigen::Map<const Matrix>(covariance, p, p)));
  const Matrix& vectors = solver.eigenvectors();
  std::vector<double> root(n * n);
  for (Index e = 0; e < p; ++e) {
    const double scale = std::sqrt(std::max(0.0, solver.eigenvalues()[e]));
    for (Index i = 0; i < p * p; ++i) root[i] += scale * vectors(i / p, e) * vectors(i % p, e);
  }
  return root;
}

}  // namespace rocrange::cyto
