// A test-result-dependent sample (Wang, Ma and George 2013), and why one cannot be fitted.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "../design/designs.h"
#include "../numerics/eigen.h"

namespace rocrange::tds {

enum class Method : std::uint8_t { sl, wl, np, ipw, srs, robust };

// Regions are numbered from 0 and closed above.
struct Subject {
  double y = 0;
  int d = 0;
  int region = 0;
  bool is_random = true;  // else drawn for lying in its region

  int component() const { return is_random ? 0 : region + 1; }
};

// The verified subjects, and the regions that they were drawn from.
struct DependentSample {
  std::vector<Subject> subjects;
  Matrix covariates;  // a column for each subject
  std::vector<double> cutpoints;
  std::vector<double> cohort_counts;  // by region; empty if they are not known

  Index size() const { return static_cast<Index>(subjects.size()); }
  int n_regions() const { return static_cast<int>(cutpoints.size()) + 1; }
};

// `regions` has each row's region, from 1.
inline DependentSample make_sample(const Cohort& cohort, const Column& marker, const int* regions,
                                   std::vector<double> cutpoints,
                                   std::vector<double> cohort_counts) {
  DependentSample sample{{},
                         Matrix(cohort.n_covariates(), cohort.size()),
                         std::move(cutpoints),
                         std::move(cohort_counts)};
  sample.subjects.reserve(cohort.size());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    const std::uint32_t row = cohort[i].row;
    sample.subjects.push_back({marker[row], static_cast<int>(cohort[i].positive), regions[row] - 1,
                               cohort.component(i) == 0});
    for (Index k = 0; k < sample.covariates.rows(); ++k)
      sample.covariates(k, i) = cohort.covariate(i, k);
  }
  return sample;
}

inline int region_of(double y, const std::vector<double>& cutpoints) {
  return static_cast<int>(std::lower_bound(cutpoints.begin(), cutpoints.end(), y) -
                          cutpoints.begin());
}

enum class Cause : std::uint8_t { too_few, collinear, no_spread, empty_region, no_convergence };
constexpr int kCauses = 5;

// Thrown when a sample cannot be fitted; R words the message.
struct Failure : std::runtime_error {
  explicit Failure(Cause why, int in_class = 0, Index which = 0)
      : std::runtime_error("the sample cannot be fitted"), cause(why), d(in_class), index(which) {}

  Cause cause;
  int d;
  Index index;  // of the covariate or the region
};

// Subjects by region.
struct Tally {
  explicit Tally(int n_regions) : random(n_regions), sampled(n_regions) {}

  explicit Tally(const DependentSample& sample) : Tally(sample.n_regions()) {
    for (const Subject& subject : sample.subjects) add(subject);
  }

  void add(const Subject& subject, double times = 1) {
    random[subject.region] += subject.is_random ? times : 0;
    sampled[subject.region] += times;
  }

  std::vector<double> random;
  std::vector<double> sampled;
};

// A sample as the estimators take it: a cohort whose design is its verification by regions.
class Verified {
 public:
  // `method` says which counts give the regions' shares.
  Verified(const DependentSample& sample, Method method)
      : labels_(sample.size()),
        regions_(sample.size()),
        components_(sample.size()),
        markers_(sample.size()) {
    const Tally tally(sample);
    const bool by_cohort =
        method == Method::ipw || (method == Method::robust && !sample.cohort_counts.empty());
    counts_ =
        method == Method::srs ? tally.sampled : (by_cohort ? sample.cohort_counts : tally.random);
    for (std::size_t k = 0; k < counts_.size(); ++k) {
      if (counts_[k] > 0 && tally.sampled[k] == 0)
        throw Failure(Cause::empty_region, 0, static_cast<Index>(k));
    }
    factors_ = region_factors(counts_.data(), tally.sampled);
    for (Index i = 0; i < sample.size(); ++i) {
      const Subject& subject = sample.subjects[i];
      labels_[i] = subject.d;
      regions_[i] = subject.region;
      components_[i] = subject.component();
      markers_[i] = subject.y;
    }
    SampleColumns columns{labels_.size(), labels_.data()};
    columns.regions = regions_.data();
    columns.region_counts = counts_.data();
    columns.n_regions = counts_.size();
    columns.components = components_.data();
    aligned_ = std::make_shared<AlignedDesign>(Design(Cohort(columns)));
  }
  Verified(const Verified&) = delete;
  Verified& operator=(const Verified&) = delete;

  const Designs::Pointer& aligned() const { return aligned_; }
  const Design& design() const { return aligned_->design; }
  const std::vector<double>& markers() const { return markers_; }

  // A subject's mass in each region. Those of all subjects add up to 1.
  std::vector<double> masses() const {
    std::vector<double> all = factors_;
    for (double& mass : all) mass /= static_cast<double>(labels_.size());
    return all;
  }

  // From in_mass(i), a statistic's derivative in each mass. The squares of the result's influence
  // add up to its variance.
  template <class InMass>
  Linearised linearise(InMass in_mass) const {
    Influence in_weight(design().weights().size());
    const double per_subject = 1 / static_cast<double>(labels_.size());
    for (std::uint32_t i = 0; i < labels_.size(); ++i) in_weight[i] = in_mass(i) * per_subject;
    return design().linearise(kNaN, std::move(in_weight));
  }

  static Eigen::Map<const Vector> as_vector(const Linearised& statistic) {
    return {statistic.influence.data(), static_cast<Index>(statistic.influence.size())};
  }

 private:
  std::vector<int> labels_;
  std::vector<int> regions_;
  std::vector<int> components_;
  std::vector<double> markers_;
  std::vector<double> counts_;
  std::vector<double> factors_;
  Designs::Pointer aligned_;
};

// Centres and scales the marker and the covariates, so that their units cannot harm the numerics.
struct Standardiser {
  explicit Standardiser(const DependentSample& sample)
      : centre(Vector::Zero(sample.covariates.rows() + 1)), unit(centre) {
    const auto value = [&](Index row, Index i) {
      return row == 0 ? sample.subjects[i].y : sample.covariates(row - 1, i);
    };
    const auto n = static_cast<double>(sample.size());
    for (Index row = 0; row < centre.size(); ++row) {
      for (Index i = 0; i < sample.size(); ++i) centre[row] += value(row, i) / n;
      for (Index i = 0; i < sample.size(); ++i)
        unit[row] += std::abs(value(row, i) - centre[row]) / n;
      if (unit[row] == 0) unit[row] = 1;
    }
  }

  double marker(double y) const { return (y - centre[0]) / unit[0]; }

  // A column for each subject: 1, then the covariates.
  Matrix regressors(const Matrix& covariates) const {
    Matrix z = Matrix::Ones(centre.size(), covariates.cols());
    for (Index i = 0; i < z.cols(); ++i) {
      for (Index j = 1; j < z.rows(); ++j) z(j, i) = (covariates(j - 1, i) - centre[j]) / unit[j];
    }
    return z;
  }

  Vector centre;  // of the marker, then of each covariate
  Vector unit;
};

}  // namespace rocrange::tds
