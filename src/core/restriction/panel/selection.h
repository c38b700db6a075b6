// Picks a panel's markers one at a time, each for what it adds to those before it.
//
// Those before are fitted under a heavy ridge penalty. As on the lasso's path, that leaves most of
// their signal for the next to confirm, which picks less noise than a stepwise search does.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "risk_model.h"
#include "slopes.h"

namespace rocrange {

struct Term {
  std::size_t marker = 0;
  Shape shape;
  // From slope_table(), scaled so that each column has the variance 1 beyond the covariates and the
  // other column.
  Matrix table{};
  Vector direction{};    // of the marker's own effect, in those columns
  double repeated = 0;   // the share of that effect's variance that the picked markers explain
  Index n_compared = 0;  // columns of the basis that `repeated` has taken in
};

class Selection {
 public:
  Selection(const SteppedMarkers& markers, const RiskModel& base)
      : markers_(markers), model_(base) {
    const Vector chances = logistic(base.log_odds());
    residuals_ = first_residuals_ = base.response().residuals(chances);
    information_ = base.response().information(chances);
    left_.of_samples.resize(2, chances.size());
    left_.of_samples << residuals_.transpose().array(), information_.transpose().array();
    left_.dispersion = residuals_.squaredNorm() / information_.sum() * base.size().of_samples /
                       base.size().of_units;
    left_.price = 1 + std::log(base.size().of_units);
    basis_.resize(chances.size(), 0);
    extend_basis(base.base());
    n_base_ = basis_.cols();
    for (std::size_t j = 0; j < markers.size(); ++j) {
      allow_interrupt(chances.size());
      const Shape shape = find_shape(markers.codes(j), markers.levels(j), left_);
      if (!std::isnan(shape.strength)) ranked_.emplace_back(j, shape);
    }
    // Rounded, so that the order of the rows cannot decide between equals.
    std::stable_sort(ranked_.begin(), ranked_.end(), [](const auto& a, const auto& b) {
      return static_cast<float>(a.second.strength) > static_cast<float>(b.second.strength);
    });
    estimate_share_of_real();
  }

  // False if every marker is picked, or repeats those that are.
  bool pick(Term& picked) {
    fill_candidates();
    auto best = candidates_.end();
    double most = -1;
    for (auto term = candidates_.begin(); term != candidates_.end(); ++term) {
      const double strength = std::max(1e-9, term->shape.strength);
      const double gain = project(*term, residuals_).squaredNorm() * strength /
                          (strength + (term->shape.bend > 0 ? left_.price : 0));
      if (gain > most * (1 + 1e-9)) {
        most = gain;
        best = term;
      }
    }
    if (best == candidates_.end()) return false;
    picked = std::move(*best);
    candidates_.erase(best);
    const Matrix own = features(picked);
    extend_basis(own);
    model_.add(own, kHeavy * information_.sum());
    model_.fit_slopes();
    residuals_ = model_.response().residuals(logistic(model_.log_odds()));
    return true;
  }

  Matrix features(const Term& term) const {
    Matrix x(information_.size(), term.table.cols());
    for (Index i = 0; i < x.rows(); ++i) x.row(i) = term.table.row(markers_.codes(term.marker)[i]);
    return x;
  }

  // It must pay Akaike's price, and have one chance in five of being no mere luck among so many.
  bool is_worth_an_assay(const Term& term) const {
    return term.shape.strength >= 2 && chance_of_real(term.shape.strength) >= 0.2;
  }

  // The ridge penalty that shrinks a marker by that chance, and a little for having won.
  double penalty(const Term& term) const {
    const double share = std::max(0.02, chance_of_real(term.shape.strength)) /
                         (1 + 2 / std::max(1.0, term.shape.strength));
    return information_.sum() * (1 / share - 1);
  }

 private:
  static constexpr double kHeavy = 4;  // times the information
  static constexpr std::size_t kCandidates = 200;
  static constexpr double kMostRepeated = 0.5;

  // A real marker's z has the variance 16, and a useless one's 1.
  double chance_of_real(double strength) const {
    return logistic(logit(share_of_real_) + strength * 15 / 32 - std::log(4));
  }

  // By the EM algorithm. The weaker markers are taken to be useless.
  void estimate_share_of_real() {
    for (int turn = 0; turn < 20; ++turn) {
      double n_real = 1;
      for (std::size_t k = 0; k < std::min(kCandidates, ranked_.size()); ++k)
        n_real += chance_of_real(ranked_[k].second.strength);
      share_of_real_ = n_real / (static_cast<double>(ranked_.size()) + 2);
    }
  }

  // The sum of each slope's feature times `values`.
  Vector project(const Term& term, const Eigen::Ref<const Vector>& values) const {
    Eigen::Matrix<double, kMostSteps + 1, 1> sums = decltype(sums)::Zero();
    const std::uint8_t* codes = markers_.codes(term.marker);
    for (Index i = 0; i < values.size(); ++i) sums[codes[i]] += values[i];
    return term.table.transpose() * sums;
  }

  // Gram and Schmidt's, with the information as weights.
  void extend_basis(const Matrix& columns) {
    const Vector root = information_.cwiseSqrt();
    for (Index k = 0; k < columns.cols(); ++k) {
      Vector own = root.cwiseProduct(columns.col(k));
      const double before = own.norm();
      own -= basis_ * (basis_.transpose() * own);
      if (!(own.norm() > 1e-6 * before)) continue;
      basis_.conservativeResize(Eigen::NoChange, basis_.cols() + 1);
      basis_.rightCols(1) = own.normalized();
    }
    weighted_basis_ = root.asDiagonal() * basis_;
  }

  // False for a marker that the covariates fix.
  bool prepare(Term& term) const {
    const std::uint8_t* codes = markers_.codes(term.marker);
    term.table = slope_table(codes, markers_.levels(term.marker), term.shape.bend, left_);
    const Vector of_steps = sum_by_step(codes, left_.of_samples).row(1).transpose();
    Matrix variance = term.table.transpose() * of_steps.asDiagonal() * term.table;
    const double in_all = variance.determinant();
    for (Index k = 0; k < n_base_; ++k) {
      const Vector along = project(term, weighted_basis_.col(k));
      variance -= along * along.transpose();
    }
    if (!(variance.determinant() > 1e-4 * in_all)) return false;
    const Matrix root = (variance / information_.sum()).llt().matrixU();
    term.table *= root.inverse();
    const Vector score = project(term, first_residuals_);
    term.shape.strength = score.squaredNorm() / information_.sum() / left_.dispersion -
                          (term.shape.bend > 0 ? left_.price : 0);
    term.direction = score.norm() > 1e-9 ? score.normalized() : Vector::Unit(score.size(), 0);
    term.n_compared = n_base_;
    return true;
  }

  bool repeats_picked(Term& term) const {
    for (; term.n_compared < basis_.cols(); ++term.n_compared) {
      const double along = term.direction.dot(project(term, weighted_basis_.col(term.n_compared)));
      term.repeated += along * along / information_.sum();
    }
    return term.repeated > kMostRepeated;
  }

  // The strongest markers that do not repeat the picked ones.
  void fill_candidates() {
    std::vector<Term> kept;
    for (Term& term : candidates_) {
      if (!repeats_picked(term)) kept.push_back(std::move(term));
    }
    for (; kept.size() < kCandidates && n_seen_ < ranked_.size(); ++n_seen_) {
      allow_interrupt(information_.size());
      Term term{ranked_[n_seen_].first, ranked_[n_seen_].second};
      if (prepare(term) && !repeats_picked(term)) kept.push_back(std::move(term));
    }
    candidates_ = std::move(kept);
  }

  const SteppedMarkers& markers_;
  RiskModel model_;
  Unexplained left_;
  Vector information_;
  Vector first_residuals_;
  Vector residuals_;
  Matrix basis_;  // orthonormal: of the covariates, and then of the picked markers
  Matrix weighted_basis_;
  Index n_base_ = 0;
  std::vector<std::pair<std::size_t, Shape>> ranked_;
  std::size_t n_seen_ = 0;
  std::vector<Term> candidates_;
  double share_of_real_ = 0.05;
};

}  // namespace rocrange
