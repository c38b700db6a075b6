// The one description of an analysis's samples. Every relabelling, fold and bootstrap sample is
// drawn from it, by the code in resampling/.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "column.h"

namespace rocrange {

// What is known of each row, in the caller's memory. A null pointer means that the design has no
// such column.
struct SampleColumns {
  std::size_t n_rows = 0;
  const int* labels = nullptr;  // 1 (positive), 0 (negative) or anything else (left out)
  const double* weights = nullptr;
  bool weights_are_counts = true;      // of identical samples; else they are sampling weights
  const int* strata = nullptr;         // numbered from 0
  const int* subjects = nullptr;       // numbered from 0
  const double* covariates = nullptr;  // one column after another
  std::size_t n_covariates = 0;
};

// A row that is in either class.
struct Sample {
  std::uint32_t row = 0;
  std::uint32_t stratum = 0;
  bool positive = false;
};

// The samples in row order, with their class, weight, stratum, subject and covariates. Elsewhere a
// "sample" that is a number is a position in the cohort. The columns must outlive it.
class Cohort {
 public:
  Cohort() = default;

  explicit Cohort(const SampleColumns& columns) : Cohort(columns, classified_rows(columns)) {}

  Cohort(const SampleColumns& columns, std::vector<Sample> samples)
      : columns_(columns), samples_(std::move(samples)) {
    for (const Sample& sample : samples_) {
      n_strata_ = std::max(n_strata_, sample.stratum + 1);
      if (has_subjects()) {
        n_subjects_ = std::max<std::uint32_t>(n_subjects_, columns_.subjects[sample.row] + 1);
      }
    }
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(samples_.size()); }
  const Sample& operator[](std::size_t sample) const { return samples_[sample]; }
  auto begin() const { return samples_.begin(); }
  auto end() const { return samples_.end(); }

  // Some of the strata and subjects below these counts may have no samples.
  std::uint32_t n_strata() const { return n_strata_; }
  std::uint32_t n_subjects() const { return has_subjects() ? n_subjects_ : size(); }

  // Without subjects, every sample is its own.
  bool has_subjects() const { return columns_.subjects != nullptr; }
  std::uint32_t subject(std::uint32_t sample) const {
    return has_subjects() ? columns_.subjects[samples_[sample].row] : sample;
  }

  bool has_weights() const { return columns_.weights != nullptr; }
  bool weights_are_counts() const { return columns_.weights_are_counts; }
  double weight(std::uint32_t sample) const {
    return has_weights() ? columns_.weights[samples_[sample].row] : 1;
  }

  // How many independent samples a row stands for, and the weight of each.
  double copies(std::uint32_t sample) const {
    return weights_are_counts() ? weight(sample) : static_cast<double>(weight(sample) > 0);
  }
  double weight_of_copy(std::uint32_t sample) const {
    return weights_are_counts() ? 1 : weight(sample);
  }

  std::size_t n_covariates() const { return columns_.n_covariates; }
  double covariate(std::uint32_t sample, std::size_t k) const {
    return columns_.covariates[k * columns_.n_rows + samples_[sample].row];
  }

  // The samples for which keep(sample) is true.
  template <class Keep>
  Cohort subset(Keep keep) const {
    std::vector<Sample> kept;
    for (std::uint32_t sample = 0; sample < size(); ++sample) {
      if (keep(sample)) kept.push_back(samples_[sample]);
    }
    return {columns_, std::move(kept)};
  }

  // The samples that have a value of the marker.
  Cohort complete_in(const Column& marker) const {
    return subset([&](std::uint32_t sample) { return !std::isnan(marker[samples_[sample].row]); });
  }

 private:
  static std::vector<Sample> classified_rows(const SampleColumns& columns) {
    std::vector<Sample> samples;
    samples.reserve(columns.n_rows);
    for (std::uint32_t row = 0; row < columns.n_rows; ++row) {
      const int label = columns.labels[row];
      if (label != 0 && label != 1) continue;
      const int stratum = columns.strata == nullptr ? 0 : columns.strata[row];
      samples.push_back({row, static_cast<std::uint32_t>(stratum), label == 1});
    }
    return samples;
  }

  SampleColumns columns_;
  std::vector<Sample> samples_;
  std::uint32_t n_strata_ = 0;
  std::uint32_t n_subjects_ = 0;
};

}  // namespace rocrange
