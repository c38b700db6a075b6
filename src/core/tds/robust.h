// Curves that assume no distribution, and a test of whether the binormal model would do.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "question.h"

namespace rocrange::tds {

// Over all covariates, the weighted empirical curve. At given ones, that of the markers after each
// is moved along its class's regression to those covariates (Pepe 1998).
class Robust {
 public:
  // `weighting` is the method whose weights to use. The sample must outlive this.
  Robust(const DependentSample& sample, Method weighting, const std::vector<Question>& questions)
      : verified_(sample, weighting), pooled_(empirical(verified_, verified_.markers())) {
    const auto is_pooled = [](const Question& question) { return question.is_pooled; };
    if (!std::all_of(questions.begin(), questions.end(), is_pooled))
      fit_.emplace(sample, weighting);
  }

  Estimate answer(const Question& question, double z) const {
    if (!question.is_pooled && fit_) return at_covariates(*fit_, question, z);
    const Linearised found = question.ask(pooled_);
    const AreaVariance variance = pooled_.variance(found);
    const Estimate usual = interval(question, found.value, std::sqrt(variance.value), z);
    if (question.is_area())
      return for_small_classes(usual, variance, 2 * normal_cdf(z) - 1,
                               {{question.from, question.to, 0, 1}});
    return variance.n[1] < kFewCases && question.from < 1 ? for_few_cases(usual, question.from, z)
                                                          : usual;
  }

 private:
  static constexpr double kFewCases = 50;

  // A point of the curve is no surer than the sensitivity of its cut-off.
  Estimate for_few_cases(Estimate rate, double fpr, double z) const {
    const Criterion criterion{Criterion::Kind::specificity, 1 - fpr};
    const Curve curve = pooled_.curve();
    const Cutoff cutoff = cutoff_at(curve, choose_points(curve, criterion)[0], criterion);
    const double n = pooled_.rates(cutoff, 2 * normal_cdf(z) - 1)[0].n;
    const Estimate safer = wilson_interval(std::min(1.0, rate.value) * n, n, z);
    return widened(rate, safer);
  }

  // Where every case or none is found the data show no variance, and only the cases can be counted.
  Estimate interval(const Question& question, double value, double error, double z) const {
    const double share = value / question.most();
    if (share > 1e-12 && share < 1 - 1e-12)
      return probit_interval(value, error, question.most(), z);
    const auto is_case = [](std::uint32_t /*sample*/, bool is_positive) {
      return Proportion{0, static_cast<double>(is_positive)};
    };
    const double n = pooled_.design().effective_proportion(is_case, 2 * normal_cdf(z) - 1).n;
    const Estimate counted = wilson_interval(std::round(share) * n, n, z);
    const bool is_corner = !question.is_area() && question.from == 1;
    return {value, is_corner ? 1 : counted.low * question.most(), counted.high * question.most(),
            error};
  }

  Estimate at_covariates(const Fit& fit, const Question& question, double z) const {
    const Frame& frame = fit.frame;
    const Matrix at = frame.units.regressors(
        Eigen::Map<const Matrix>(question.covariates.data(), frame.z.rows() - 1, 1));
    const auto moved = [&](double shift_of_cases) {
      std::vector<double> values(frame.subjects.size());
      for (Index i = 0; i < frame.size(); ++i) {
        const int d = frame.subjects[i].d;
        values[i] = frame.subjects[i].y + frame.mean(fit.psi(), d, at.data()) - fit.mean[i] +
                    d * shift_of_cases;
      }
      return question.ask(empirical(verified_, values));
    };
    // The slopes matter through how far they move the cases against the controls.
    Target target = fit.new_target();
    for (const int d : {0, 1}) frame.lift(target.in_psi, d, at.data(), 2 * d - 1, 0);
    const double reach = 2 * fit.influence(target).norm();
    for (Index i = 0; i < frame.size(); ++i) {
      frame.lift(target.in_psi, i, (1 - 2 * frame.subjects[i].d) * fit.share_of_class(i), 0);
    }
    target.in_psi *= (moved(reach).value - moved(-reach).value) / (2 * reach);
    const Linearised found = moved(0);
    return interval(question, found.value,
                    (fit.influence(target) + Verified::as_vector(found)).norm(), z);
  }

  Verified verified_;
  Estimator pooled_;
  std::optional<Fit> fit_;
};

// If the model holds, each class's residuals are uniform as probabilities, and their first four
// Legendre polynomials have weighted means of 0 (Neyman 1937). These are bounded, so one outlier
// cannot hide the misfit. The p-value is Bonferroni's, and errs on the large side.
inline double binormal_p_value(const Fit& fit, const Verified& verified) {
  const std::vector<double> masses = verified.masses();
  const std::vector<Subject>& subjects = fit.frame.subjects;
  Vector uniform(fit.frame.size());
  for (Index i = 0; i < uniform.size(); ++i)
    uniform[i] = 2 * normal_cdf((subjects[i].y - fit.mean[i]) / fit.sd[subjects[i].d]) - 1;
  // Coefficients from the constant up.
  constexpr std::array<std::array<double, 5>, 4> kLegendre{
      {{0, 1}, {-0.5, 0, 1.5}, {0, -1.5, 0, 2.5}, {0.375, 0, -3.75, 0, 4.375}}};
  double least = 1;
  for (const int d : {0, 1}) {
    for (const auto& c : kLegendre) {
      double mean = 0;
      const Linearised found = verified.linearise([&](Index i) {
        const double u = uniform[i];
        const double term = static_cast<double>(subjects[i].d == d) *
                            (c[0] + u * (c[1] + u * (c[2] + u * (c[3] + u * c[4]))));
        mean += masses[subjects[i].region] * term;
        return term;
      });
      const double error = Verified::as_vector(found).norm();
      if (error > 0) least = std::min(least, 2 * normal_cdf(-std::abs(mean) / error));
    }
  }
  return std::min(1.0, least * 2 * kLegendre.size());
}

}  // namespace rocrange::tds
