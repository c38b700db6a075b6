// A binormal fit by any method, and the sandwich variance of anything computed from it.
#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "likelihood.h"

namespace rocrange::tds {

// A quantity with its derivatives in the parameters and in the masses, each with the other fixed.
struct Target {
  double value = 0;
  Vector in_psi;
  Vector in_mass;
};

// A binormal model fitted by one method, with what its variances need.
class Fit {
 public:
  Fit(const DependentSample& sample, Method method, int most_steps = 100) : frame(sample) {
    if (method == Method::sl) {
      at_ = Likelihood(frame, Tally(sample)).maximise(most_steps);
    } else {
      verified_ = std::make_shared<Verified>(sample, method);
      fit_weighted();
    }
    information_.compute(at_.information);
    if (information_.info() != Eigen::Success) throw Failure(Cause::no_convergence);
    summarise();
  }

  // For numerical derivatives of a target.
  Fit moved(const Vector& in_psi, const Vector& in_mass) const {
    Fit other = *this;
    other.at_.eta += in_psi;
    other.at_.mass += in_mass;
    other.summarise();
    return other;
  }

  // The alphas follow the parameters of the model.
  const Vector& psi() const { return at_.eta; }
  double mass(Index i) const { return at_.mass[i]; }
  double share_of_class(Index i) const { return mass(i) / class_mass[frame.subjects[i].d]; }
  bool is_weighted() const { return verified_ != nullptr; }
  const std::shared_ptr<const Verified>& verified() const { return verified_; }

  // With weights, a log-likelihood only if they are equal.
  double log_likelihood() const {
    return at_.value - static_cast<double>(frame.size()) * std::log(frame.units.unit[0]);
  }

  Target new_target() const { return {0, Vector::Zero(psi().size()), Vector::Zero(frame.size())}; }

  // Products of two targets' influences add up to their covariance.
  Vector influence(const Target& target) const {
    const Index n_alpha = at_.scores.rows() - 2;
    Vector slope = target.in_psi;
    for (Index i = 0; !is_weighted() && i < frame.size(); ++i) {
      const double pull = mass(i) * target.in_mass[i];
      const double* of_weight = &at_.log_weight_slopes(0, i);
      frame.lift(slope, i, -pull * of_weight[0], -pull * of_weight[1]);
      for (Index a = 0; a < n_alpha; ++a) slope[2 * frame.block() + a] -= pull * of_weight[2 + a];
    }
    const Vector direction = information_.solve(slope);
    const auto term = [&](Index i) {
      const double* score = &at_.scores(0, i);
      double sum = (is_weighted() ? 1 : mass(i)) * target.in_mass[i] +
                   score[0] * frame.mean(direction, i) +
                   score[1] * frame.log_sd(direction, frame.subjects[i].d);
      for (Index a = 0; a < n_alpha; ++a) sum += score[2 + a] * direction[2 * frame.block() + a];
      return sum;
    };
    if (verified_) return Verified::as_vector(verified_->linearise(term));
    return centred_in_components(Vector::NullaryExpr(frame.size(), term));
  }

  Frame frame;
  Vector mean;
  std::array<double, 2> sd{};
  std::array<double, 2> class_mass{};

 private:
  void summarise() {
    sd = frame.sds(psi());
    mean.resize(frame.size());
    class_mass = {};
    for (Index i = 0; i < frame.size(); ++i) {
      mean[i] = frame.mean(psi(), i);
      class_mass[frame.subjects[i].d] += mass(i);
    }
  }

  void fit_weighted() {
    const std::vector<double> masses = verified_->masses();
    at_.eta = weighted_binormal(frame, masses);
    at_.information.setZero(psi().size(), psi().size());
    at_.mass.resize(frame.size());
    at_.scores.resize(2, frame.size());
    const std::array<double, 2> sds = frame.sds(psi());
    for (Index i = 0; i < frame.size(); ++i) {
      const Subject& subject = frame.subjects[i];
      const double weight = at_.mass[i] = masses[subject.region];
      const double per_sd = 1 / sds[subject.d];
      const double e = (subject.y - frame.mean(psi(), i)) * per_sd;
      at_.scores(0, i) = e * per_sd;
      at_.scores(1, i) = e * e - 1;
      frame.lift(at_.information, i, weight * per_sd * per_sd, 2 * weight * e * per_sd,
                 2 * weight * e * e);
      at_.value -= e * e / 2 + kLogRootTwoPi + frame.log_sd(psi(), subject.d);
    }
  }

  // The components' sizes are fixed, so their means are no source of variance.
  Vector centred_in_components(Vector terms) const {
    std::vector<double> sums(frame.n_regions() + 1);
    std::vector<double> sizes(sums.size());
    for (Index i = 0; i < terms.size(); ++i) {
      sums[frame.subjects[i].component()] += terms[i];
      sizes[frame.subjects[i].component()] += 1;
    }
    for (Index i = 0; i < terms.size(); ++i) {
      const int component = frame.subjects[i].component();
      terms[i] -= sums[component] / sizes[component];
    }
    return terms;
  }

  Evaluation at_;
  std::shared_ptr<const Verified> verified_;
  Eigen::LLT<Matrix> information_;
};

}  // namespace rocrange::tds
