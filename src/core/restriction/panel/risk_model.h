// The logistic model of a panel, under a study's design. Vectors have an element for every sample
// of the cohort, and those that are held out have no weight.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "../../design/design.h"
#include "../../numerics/logistic.h"

namespace rocrange {

class RiskModel {
 public:
  // With a constant and the covariates alone. `by_stratum` gives each stratum its own constant.
  // The last `n_bends` covariates are further slopes of others, and are shrunk a little.
  RiskModel(const Cohort& cohort, const Cohort& training, bool by_stratum, std::size_t n_bends)
      : cohort_(&cohort),
        blind_(training),
        offsets_(Vector::Zero(by_stratum ? cohort.n_strata() : 0)),
        x_(Matrix::Ones(cohort.size(), 1 + static_cast<Index>(cohort.n_covariates()))),
        n_base_(x_.cols()),
        spreads_(Vector::Ones(n_base_)),
        means_(Vector::Zero(n_base_)) {
    size_ = effective_size(blind_.cohort(), blind_.given(), every_sample);
    if (!cohort.has_subjects()) size_.of_units = size_.of_samples;
    response_.offset = Vector::Zero(cohort.size());
    take_outcomes(blind_);
    for (Index k = 1; k < n_base_; ++k) {
      for (std::uint32_t i = 0; i < cohort.size(); ++i) x_(i, k) = cohort.covariate(i, k - 1);
      const auto mean_of = [&](const Vector& x) {
        return response_.weight.dot(x) / size_.of_samples;
      };
      means_[k] = mean_of(x_.col(k));
      x_.col(k).array() -= means_[k];
      spreads_[k] = std::sqrt(mean_of(x_.col(k).cwiseAbs2()));
      if (!(spreads_[k] > 1e-12 * std::abs(means_[k]))) spreads_[k] = kInfinity;
      x_.col(k) /= spreads_[k];
    }
    // Just enough to keep a covariate finite that separates the classes.
    penalty_ = Vector::Constant(n_base_, kSlightPenalty);
    penalty_[0] = 1e-6;
    penalty_.tail(static_cast<Index>(n_bends)).setConstant(1);
    fit();
  }

  const EffectiveSize& size() const { return size_; }
  const Response& response() const { return response_; }
  const Vector& log_odds() const { return fit_.log_odds; }
  auto base() const { return x_.leftCols(n_base_); }
  const Vector& offsets() const { return offsets_; }

  Vector of_markers() const { return fit_.coefficients.tail(x_.cols() - n_base_); }

  // The constant, and the covariates' in their own units.
  Vector of_base() const {
    Vector own = fit_.coefficients.head(n_base_).cwiseQuotient(spreads_);
    own[0] -= own.dot(means_);
    return own;
  }

  void add(const Matrix& features, double penalty) {
    x_.conservativeResize(Eigen::NoChange, x_.cols() + features.cols());
    x_.rightCols(features.cols()) = features;
    penalty_.conservativeResize(x_.cols());
    penalty_.tail(features.cols()).setConstant(penalty);
  }

  // With the outcomes and the strata's constants as they stand.
  void fit_slopes() { fit_ = fit_logistic(x_, response_, penalty_, fit_.coefficients); }

  // The strata's constants, and the chances that censored samples are cases, depend on the slopes,
  // so these are found in turns.
  void fit() {
    fit_slopes();
    const bool reads_markers = blind_.reads_marker() && x_.cols() > n_base_;
    for (int turn = 0; turn < (reads_markers || offsets_.size() > 0 ? 4 : 0); ++turn) {
      if (reads_markers) share_out_censored();
      if (offsets_.size() > 0) move_offsets();
      fit_slopes();
    }
  }

 private:
  static constexpr double kSlightPenalty = 0.1;

  // The weights add up to the number of samples that they are worth.
  void take_outcomes(const Design& design) {
    Eigen::Array2Xd by_row = Eigen::Array2Xd::Zero(2, static_cast<Index>(cohort_->n_rows()));
    for (std::uint32_t i = 0; i < design.cohort().size(); ++i)
      by_row(design.cohort()[i].positive ? 1 : 0, design.cohort()[i].row) += design.corrected()[i];
    response_.weight = response_.share = Vector::Zero(cohort_->size());
    for (std::uint32_t i = 0; i < cohort_->size(); ++i) {
      response_.weight[i] = by_row.col((*cohort_)[i].row).sum();
      if (response_.weight[i] > 0)
        response_.share[i] = by_row(1, (*cohort_)[i].row) / response_.weight[i];
    }
    response_.weight *= size_.of_samples / response_.weight.sum();
  }

  void share_out_censored() {
    const Vector scores = x_.rightCols(x_.cols() - n_base_) * of_markers();
    std::vector<double> by_row(cohort_->n_rows());
    // Rounded, so that equal scores stay tied.
    for (std::uint32_t i = 0; i < cohort_->size(); ++i)
      by_row[(*cohort_)[i].row] = std::round(scores[i] * 0x1p30);
    take_outcomes(Design(blind_, blind_.given(), Column(by_row.data())));
  }

  // One step of Newton's in each stratum. One without training samples stays at 0.
  void move_offsets() {
    const Vector chances = logistic(fit_.log_odds);
    const Vector residuals = response_.residuals(chances);
    const Vector information = response_.information(chances);
    constexpr double kPenalty = 0.5;
    Vector scores = -kPenalty * offsets_;
    Vector totals = Vector::Constant(offsets_.size(), kPenalty);
    for (std::uint32_t i = 0; i < cohort_->size(); ++i) {
      scores[(*cohort_)[i].stratum] += residuals[i];
      totals[(*cohort_)[i].stratum] += information[i];
    }
    offsets_ += scores.cwiseQuotient(totals).cwiseMax(-1.5).cwiseMin(1.5);
    for (std::uint32_t i = 0; i < cohort_->size(); ++i)
      response_.offset[i] = offsets_[(*cohort_)[i].stratum];
  }

  const Cohort* cohort_;
  Design blind_;
  EffectiveSize size_;
  Response response_;
  Vector offsets_;
  Matrix x_;  // the constant, the standardised covariates, and the markers' slopes
  Index n_base_;
  Vector spreads_;
  Vector means_;
  Vector penalty_;
  LogisticFit fit_;
};

}  // namespace rocrange
