// Logistic regression with weights, an offset and a ridge penalty, by Newton's method.
#pragma once

#include <cmath>
#include <utility>

#include "eigen.h"
#include "interrupt.h"

namespace rocrange {

inline double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }
inline double logit(double chance) { return std::log(chance / (1 - chance)); }

inline Vector logistic(const Vector& log_odds) {
  return (1 + (-log_odds.array()).min(700).exp()).inverse();
}

// What is regressed. A sample can be a case in part.
struct Response {
  Vector share;
  Vector weight;
  Vector offset;

  Vector residuals(const Vector& chances) const { return weight.cwiseProduct(share - chances); }
  Vector information(const Vector& chances) const {
    return weight.array() * chances.array() * (1 - chances.array());
  }
};

struct LogisticFit {
  Vector coefficients;
  Vector log_odds;
  Matrix information;  // with the penalty
  bool has_converged = false;
};

// Each coefficient costs half its square times its `penalty`. Those past the end of `start` start
// at 0.
inline LogisticFit fit_logistic(const Eigen::Ref<const Matrix>& x, const Response& response,
                                const Vector& penalty, const Vector& start = {}) {
  LogisticFit fit{Vector::Zero(x.cols()), {}, {}};
  fit.coefficients.head(start.size()) = start;
  fit.log_odds = x * fit.coefficients + response.offset;
  const auto gradient_at = [&](const Vector& coefficients, const Vector& chances) -> Vector {
    return x.transpose() * response.residuals(chances) - penalty.cwiseProduct(coefficients);
  };
  Vector chances = logistic(fit.log_odds);
  Vector gradient = gradient_at(fit.coefficients, chances);
  for (int iteration = 0; iteration < 50 && !fit.has_converged; ++iteration) {
    allow_interrupt(x.size());
    fit.information = x.transpose() * response.information(chances).asDiagonal() * x;
    fit.information.diagonal() += penalty;
    Vector step = fit.information.ldlt().solve(gradient);
    Vector change = x * step;
    fit.has_converged = change.cwiseAbs().maxCoeff() < 1e-5;
    // A step that overshoots the maximum along its line by far is halved.
    const double slope = gradient.dot(step);
    for (int halvings = 0; halvings <= 30; ++halvings) {
      chances = logistic(fit.log_odds + change);
      gradient = gradient_at(fit.coefficients + step, chances);
      if (fit.has_converged || std::ldexp(gradient.dot(step), halvings) > -slope / 2) break;
      step /= 2;
      change /= 2;
    }
    fit.coefficients += step;
    fit.log_odds += change;
  }
  return fit;
}

}  // namespace rocrange
