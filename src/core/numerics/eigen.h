// Eigen, as a system header: its warnings under newer compilers are not ours to fix.
#pragma once
#pragma GCC system_header

#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/LU>

namespace rocrange {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

}  // namespace rocrange
