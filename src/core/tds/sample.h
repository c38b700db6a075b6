// A test-result-dependent sample (Wang, Ma and George 2013), and why one cannot be fitted.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "../data/cohort.h"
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

// The cohort's strata are the design's components, and `regions` has each row's region, from 1.
inline DependentSample make_sample(const Cohort& cohort, const Column& marker, const int* regions,
                                   std::vector<double> cutpoints,
                                   std::vector<double> cohort_counts) {
  DependentSample sample{{},
                         Matrix(cohort.n_covariates(), cohort.size()),
                         std::move(cutpoints),
                         std::move(cohort_counts)};
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    const std::uint32_t row = cohort[i].row;
    sample.subjects.push_back({marker[row], static_cast<int>(cohort[i].positive), regions[row] - 1,
                               cohort[i].stratum == 0});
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

// Weights that give each region its share of a reference count.
struct RegionWeights {
  RegionWeights(const std::vector<double>& counts, const std::vector<double>& sampled) {
    for (const double count : counts) total += count;
    for (std::size_t k = 0; k < counts.size(); ++k) {
      if (counts[k] > 0 && sampled[k] == 0) {
        throw Failure(Cause::empty_region, 0, static_cast<Index>(k));
      }
      share.push_back(counts[k] / total);
      of_subject.push_back(sampled[k] > 0 ? share[k] / sampled[k] : 0);
    }
  }

  double total = 0;
  std::vector<double> share;
  std::vector<double> of_subject;
};

inline RegionWeights design_weights(const DependentSample& sample, Method method) {
  const Tally tally(sample);
  if (method == Method::srs) return {tally.sampled, tally.sampled};
  const bool by_cohort =
      method == Method::ipw || (method == Method::robust && !sample.cohort_counts.empty());
  return {by_cohort ? sample.cohort_counts : tally.random, tally.sampled};
}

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
