// A population to simulate: Y = intercept_d + slope_d X + sd_d e, with X normal; and its truths.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "../numerics/draws.h"
#include "question.h"

namespace rocrange::tds {

// The errors' kernel, neither centred nor rescaled.
enum class Errors : std::uint8_t { normal, skew_normal, logistic };

struct Person {
  double y = 0;
  int d = 0;
  double x = 0;
};

// A population whose true curves are known. Arrays are by class.
struct Population {
  double prevalence = 0.3;
  std::array<double, 2> intercept{0, 1};
  std::array<double, 2> slope{0.5, 1};
  std::array<double, 2> sd{1, 1.2};
  double covariate_sd = 1.2;
  Errors errors = Errors::normal;
  double shape = 0;

  double skew() const { return errors == Errors::skew_normal ? shape / std::hypot(1, shape) : 0; }

  double draw_error(Draws& draws) const {
    if (errors == Errors::normal) return draws.normal();
    if (errors == Errors::logistic) return std::log(1 / draws.uniform() - 1);
    const double folded = std::abs(draws.normal());
    return skew() * folded + draws.normal() / std::hypot(1, shape);
  }

  Person draw(Draws& draws) const {
    const int d = static_cast<int>(draws.uniform() < prevalence);
    const double x = covariate_sd * draws.normal();
    return {intercept[d] + slope[d] * x + sd[d] * draw_error(draws), d, x};
  }

  double class_mean(int d) const { return intercept[d] + sd[d] * skew() * std::sqrt(2 / kPi); }

  double class_variance(int d) const {
    const double of_error =
        errors == Errors::logistic ? kPi * kPi / 3 : 1 - 2 * skew() * skew() / kPi;
    return std::pow(slope[d] * covariate_sd, 2) + sd[d] * sd[d] * of_error;
  }

  double mean() const { return (1 - prevalence) * class_mean(0) + prevalence * class_mean(1); }

  double variance() const {
    return (1 - prevalence) * class_variance(0) + prevalence * class_variance(1) +
           prevalence * (1 - prevalence) * std::pow(class_mean(1) - class_mean(0), 2);
  }

  // P(Y > c) in class d.
  double survival(int d, double c) const {
    const double spread = std::abs(slope[d]) * covariate_sd;
    if (errors == Errors::logistic) return logistic_survival(c - intercept[d], sd[d], spread);
    // A skew-normal plus a normal is skew-normal, whose tail needs Owen's T.
    const double scale = std::hypot(sd[d], spread);
    const double z = (c - intercept[d]) / scale;
    const double angle = std::asin(skew() * sd[d] / scale);
    double owen = 0;
    if (angle != 0) {
      for (const Node& node : quadrature(0, std::abs(angle), 0.05)) {
        owen += node.weight * std::exp(-std::pow(z / std::cos(node.at), 2) / 2);
      }
    }
    return normal_cdf(-z) + std::copysign(owen, angle) / kPi;
  }

  double survival(double c) const {
    return (1 - prevalence) * survival(0, c) + prevalence * survival(1, c);
  }

  // The marker's value with this share of all people below it.
  double quantile(double share) const {
    double low = mean() - 40 * std::sqrt(variance());
    double high = 2 * mean() - low;
    for (int step = 0; step < 60; ++step) {
      const double middle = (low + high) / 2;
      (survival(middle) > 1 - share ? low : high) = middle;
    }
    return low;
  }

  double truth(const Question& question) const {
    const Population those = question.is_pooled ? *this : at(question.covariates.at(0));
    if (!question.is_area()) return those.roc(question.from);
    const auto limit = [](double fpr) { return std::clamp(normal_quantile(fpr), -7.0, 7.0); };
    double area = 0;
    for (const Node& node : quadrature(limit(question.from), limit(question.to), 0.2)) {
      area += node.weight * normal_density(node.at) * those.roc(normal_cdf(node.at));
    }
    return area;
  }

 private:
  Population at(double x) const {
    Population those = *this;
    those.intercept = {intercept[0] + slope[0] * x, intercept[1] + slope[1] * x};
    those.slope = {0, 0};
    return those;
  }

  // Integrates over the narrower of the two terms, so that the integrand is smooth.
  static double logistic_survival(double gap, double scale, double spread) {
    const auto tail = [](double e) { return 1 / (1 + std::exp(e)); };
    if (spread == 0) return tail(gap / scale);
    const bool over_normal = spread < scale;
    const double reach = over_normal ? kReach : 32;
    double sum = 0;
    for (const Node& node : quadrature(-reach, reach, 0.7)) {
      sum += node.weight *
             (over_normal
                  ? normal_density(node.at) * tail((gap - spread * node.at) / scale)
                  : tail(node.at) * tail(-node.at) * normal_cdf((scale * node.at - gap) / spread));
    }
    return sum;
  }

  double roc(double fpr) const {
    if (fpr <= 0 || fpr >= 1) return fpr;
    double low = class_mean(0) - 40 * std::sqrt(class_variance(0));
    double high = 2 * class_mean(0) - low;
    for (int step = 0; step < 50; ++step) {
      const double middle = (low + high) / 2;
      (survival(0, middle) > fpr ? low : high) = middle;
    }
    return survival(1, low);
  }
};

}  // namespace rocrange::tds
