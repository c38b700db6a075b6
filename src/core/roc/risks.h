// Whether predicted risks are true (calibration), and whether acting on them pays (net benefit;
// Vickers and Elkin 2006).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../design/designs.h"
#include "../numerics/logistic.h"

namespace rocrange {

struct RiskGroup {
  double predicted = kNaN;
  Estimate observed;
};

// The share of cases among the people that the samples stand for.
inline double share_of_cases(const Design& design) {
  std::array<double, 2> totals{};
  for (std::uint32_t i = 0; i < design.cohort().size(); ++i)
    totals[design.cohort()[i].positive ? 1 : 0] += design.corrected()[i];
  return totals[1] / (totals[0] + totals[1]);
}

class JudgedRisks {
 public:
  // Unless `prevalence` is NaN, the classes are weighted to it.
  JudgedRisks(const Designs& designs, const Column& risks, double prevalence, double confidence)
      : design_(designs.of(risks)->design.unbalanced()),
        confidence_(confidence),
        is_weighted_(!std::isnan(prevalence)),
        log_odds_(cohort().size()),
        risks_(cohort().size()),
        response_{Vector(cohort().size()), Vector(cohort().size()), Vector::Zero(cohort().size())} {
    const double seen = share_of_cases(design_);
    if (is_weighted_) factors_ = {(1 - prevalence) / (1 - seen), prevalence / seen};
    for (std::uint32_t i = 0; i < cohort().size(); ++i) {
      risks_[i] = risks[cohort()[i].row];
      log_odds_[i] = logit(std::clamp(risks_[i], 1e-12, 1 - 1e-12));
      response_.share[i] = static_cast<double>(cohort()[i].positive);
      response_.weight[i] = design_.weights()[i] * factors_[side(i)];
    }
  }

  // What the log odds lack on average; 0 if the risks are right.
  Estimate intercept() const {
    return last_coefficient(Matrix::Ones(log_odds_.size(), 1),
                            {response_.share, response_.weight, log_odds_});
  }

  // 1 if the risks are right, and less if they are too extreme.
  Estimate slope() const {
    if (!(log_odds_.maxCoeff() > log_odds_.minCoeff())) return {};
    Matrix x = Matrix::Ones(log_odds_.size(), 2);
    x.col(1) = log_odds_;
    return last_coefficient(x, response_);
  }

  Estimate brier() const {
    Estimate found = mean_of((response_.share - risks_).cwiseAbs2());
    if (found.low < 0) found.low = 0;
    return found;
  }

  // Of treating those whose risk reaches the threshold, or everyone.
  Estimate net_benefit(double threshold, bool treats_all) const {
    const double harm = threshold / (1 - threshold);
    const Vector if_treated = (1 + harm) * response_.share.array() - harm;
    return mean_of((risks_.array() >= (treats_all ? 0 : threshold)).select(if_treated, 0));
  }

  // From 3 to 10 groups of about equal weight, one for every 10 samples of the smaller class.
  std::vector<RiskGroup> groups() const {
    std::array<double, 2> n{};
    for (std::uint32_t i = 0; i < cohort().size(); ++i) n[side(i)] += cohort().copies(i);
    const double n_groups = std::clamp(std::floor(std::min(n[0], n[1]) / 10 + 1e-9), 3.0, 10.0);
    std::vector<double> by_row(cohort().n_rows());
    for (std::uint32_t i = 0; i < cohort().size(); ++i) by_row[cohort()[i].row] = risks_[i];
    const std::vector<double> quantiles = mid_quantiles(Column(by_row.data()), cohort());
    std::vector<RiskGroup> all;
    for (int group = 0; group < n_groups; ++group) {
      const auto is_in = [&](std::uint32_t i) {
        return static_cast<int>(quantiles[i] * n_groups * (1 - 1e-12)) == group;
      };
      std::array<double, 2> sums{};
      for (std::uint32_t i = 0; i < cohort().size(); ++i) {
        if (is_in(i))
          sums = {sums[0] + response_.weight[i] * risks_[i], sums[1] + response_.weight[i]};
      }
      if (sums[1] > 0) all.push_back({sums[0] / sums[1], observed(is_in)});
    }
    return all;
  }

 private:
  const Cohort& cohort() const { return design_.cohort(); }
  std::size_t side(std::uint32_t i) const { return cohort()[i].positive ? 1 : 0; }

  // Weighting the classes multiplies the odds, and so those of Wilson's limits.
  template <class IsIn>
  Estimate observed(IsIn is_in) const {
    const Proportion cases = design_.effective_proportion(
        [&](std::uint32_t i, bool is_positive) {
          return Proportion{static_cast<double>(is_in(i) && is_positive),
                            static_cast<double>(is_in(i))};
        },
        confidence_);
    const Estimate seen = wilson_interval(cases.hits, cases.n, critical_value(confidence_));
    const auto weighted = [&](double rate) {
      return rate * factors_[1] / (rate * factors_[1] + (1 - rate) * factors_[0]);
    };
    return {weighted(seen.value), weighted(seen.low), weighted(seen.high)};
  }

  // `derivatives` are in the weights of response_.
  Estimate with_interval(double value, const Vector& derivatives) const {
    std::array<double, 2> sums{};
    std::array<double, 2> totals{};
    for (std::uint32_t i = 0; i < cohort().size(); ++i) {
      sums[side(i)] += is_weighted_ ? response_.weight[i] * derivatives[i] : 0;
      totals[side(i)] += response_.weight[i];
    }
    Influence influence(cohort().size());
    for (std::uint32_t i = 0; i < cohort().size(); ++i)
      influence[i] = factors_[side(i)] * (derivatives[i] - sums[side(i)] / totals[side(i)]);
    const Variance variance = design_.variance(design_.linearise(value, std::move(influence)));
    const double error = std::sqrt(variance.value);
    const double reach =
        error * student_critical_value((1 - confidence_) / 2, variance.df_of_classes());
    return {value, value - reach, value + reach, error};
  }

  Estimate mean_of(const Vector& values) const {
    const double total = response_.weight.sum();
    const double mean = response_.weight.dot(values) / total;
    return with_interval(mean, (values.array() - mean) / total);
  }

  // There is none if the risks separate the classes, or call impossible what happened.
  Estimate last_coefficient(const Matrix& x, const Response& response) const {
    const Eigen::ArrayXd errors = (response.share - risks_).array().abs();
    if ((errors == 1 && response.weight.array() > 0).any()) return {};
    const LogisticFit fit = fit_logistic(x, response, Vector::Zero(x.cols()));
    const Vector residuals = response.share - logistic(fit.log_odds);
    if (!fit.has_converged || residuals.cwiseAbs().maxCoeff() < 1e-6) return {};
    const Vector along = x * fit.information.inverse().rightCols(1);
    return with_interval(fit.coefficients[x.cols() - 1], along.cwiseProduct(residuals));
  }

  Design design_;
  double confidence_;
  bool is_weighted_;
  std::array<double, 2> factors_{1, 1};  // on each class's weights
  Vector log_odds_;
  Vector risks_;
  Response response_;
};

}  // namespace rocrange
