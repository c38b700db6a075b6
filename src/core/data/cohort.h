// The one description of an analysis's samples. Every relabelling, fold and bootstrap sample is
// drawn from it, by the code in resampling/.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../numerics/interrupt.h"
#include "column.h"

namespace rocrange {

// What a stratum is large enough for: quantiles of its own, a mean of its own, or neither.
enum class StratumKind : std::uint8_t { large, small, pair };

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

  std::shared_ptr<const std::vector<StratumKind>> stratum_kinds{};  // null if all are large
  bool has_matched_sets = false;  // whether the strata that are not large are independent units
  bool counts_strata_by_pairs = false;  // and not by their size
  bool has_plain_scores = false;        // with no control held out, and no tie kept; see scale.h
  bool is_conditional = false;          // whether censoring may depend on the marker
  const double* times = nullptr;        // of follow-up, for an outcome at a horizon
  const int* lost = nullptr;            // 1 if censored before the horizon, and so in neither class
  const int* regions = nullptr;         // from 0: of the marker on which the sample was drawn
  const double* region_counts = nullptr;  // in the cohort or random sample that gives their shares
  std::size_t n_regions = 0;
  const int* components = nullptr;  // of such a sample: 0 if drawn at random, else from 1
  const int* folds = nullptr;       // of held-out predictions, from 0 on through all repeats
  double n_repeats = 1;             // each repeat has a row for every sample
  double selection_factor = 1;      // on the folds' variance, where each picked its own markers
  // The last covariates are orthonormal curves and products. Each keeps this share of its fit.
  const double* flexibility = nullptr;
  std::size_t n_flexible = 0;

  bool are_plain() const {
    return weights == nullptr && strata == nullptr && subjects == nullptr && n_covariates == 0 &&
           times == nullptr && regions == nullptr && folds == nullptr;
  }
};

// A row that is in either class, or was lost to follow-up before its class was known.
struct Sample {
  std::uint32_t row = 0;
  std::uint32_t stratum = 0;
  bool positive = false;
  bool lost = false;
  std::uint32_t set = stratum;  // labels are exchanged only within a set

  // See Cohort::with_twins().
  bool is_twin() const { return positive && lost; }
};

// The samples in row order, with their class, weight, stratum, subject, covariates and follow-up.
// Elsewhere a "sample" that is a number is a position in the cohort. The columns must outlive it.
class Cohort {
 public:
  Cohort() = default;

  explicit Cohort(const SampleColumns& columns) : Cohort(columns, rows_in_use(columns)) {}

  Cohort(SampleColumns columns, std::vector<Sample> samples)
      : columns_(std::move(columns)), samples_(std::move(samples)) {
    allow_interrupt(samples_.size());
    for (const Sample& sample : samples_) {
      n_strata_ = std::max(n_strata_, sample.stratum + 1);
      n_sets_ = std::max(n_sets_, sample.set + 1);
      if (has_subjects()) {
        n_subjects_ = std::max<std::uint32_t>(n_subjects_, columns_.subjects[sample.row] + 1);
      }
    }
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(samples_.size()); }
  const Sample& operator[](std::size_t sample) const { return samples_[sample]; }
  auto begin() const { return samples_.begin(); }
  auto end() const { return samples_.end(); }

  std::size_t n_rows() const { return columns_.n_rows; }

  // Some of the strata, sets and subjects below these counts may have no samples.
  std::uint32_t n_strata() const { return n_strata_; }
  std::uint32_t n_sets() const { return n_sets_; }
  std::uint32_t n_subjects() const { return has_subjects() ? n_subjects_ : size(); }

  // Without subjects, every sample is its own.
  bool has_subjects() const { return columns_.subjects != nullptr; }
  std::uint32_t subject(std::uint32_t sample) const {
    return has_subjects() ? columns_.subjects[samples_[sample].row] : sample;
  }

  StratumKind kind_of(std::uint32_t stratum) const {
    return columns_.stratum_kinds ? (*columns_.stratum_kinds)[stratum] : StratumKind::large;
  }
  StratumKind largest_kind() const {
    const auto& kinds = columns_.stratum_kinds;
    return kinds ? *std::min_element(kinds->begin(), kinds->end()) : StratumKind::large;
  }

  bool counts_strata_by_pairs() const { return columns_.counts_strata_by_pairs; }

  bool has_plain_scores() const { return columns_.has_plain_scores; }

  bool is_matched_set(std::uint32_t stratum) const {
    return columns_.has_matched_sets && kind_of(stratum) != StratumKind::large;
  }

  // A cluster is a matched set, or else a subject. Its samples are not independent.
  bool has_clusters() const { return columns_.has_matched_sets || has_subjects(); }
  bool is_in_cluster(std::uint32_t sample) const {
    return has_subjects() || is_matched_set(samples_[sample].stratum);
  }
  std::uint32_t n_clusters() const { return n_strata() + n_subjects(); }
  std::uint32_t cluster(std::uint32_t sample) const {
    const std::uint32_t stratum = samples_[sample].stratum;
    return is_matched_set(stratum) ? stratum : n_strata() + subject(sample);
  }

  bool is_censored() const { return columns_.times != nullptr; }
  bool is_conditional() const { return is_censored() && columns_.is_conditional; }
  double time(std::uint32_t sample) const { return columns_.times[samples_[sample].row]; }

  // A test-result-dependent sample holds more of some regions than the population does.
  bool has_regions() const { return columns_.regions != nullptr; }
  std::size_t n_regions() const { return columns_.n_regions; }
  std::size_t region(std::uint32_t sample) const { return columns_.regions[samples_[sample].row]; }
  const double* region_counts() const { return columns_.region_counts; }
  std::size_t component(std::uint32_t sample) const {
    return columns_.components[samples_[sample].row];
  }

  bool has_folds() const { return columns_.folds != nullptr; }
  double n_repeats() const { return columns_.n_repeats; }
  double selection_factor() const { return columns_.selection_factor; }

  // The samples of each fold, as a study of their own.
  std::vector<Cohort> folds() const {
    std::vector<std::vector<Sample>> by_fold;
    for (const Sample& sample : samples_) {
      const std::size_t fold = columns_.folds[sample.row];
      by_fold.resize(std::max(by_fold.size(), fold + 1));
      by_fold[fold].push_back(sample);
    }
    SampleColumns columns = columns_;
    columns.folds = nullptr;
    columns.n_repeats = 1;
    std::vector<Cohort> all;
    all.reserve(by_fold.size());
    for (auto& samples : by_fold) all.emplace_back(columns, std::move(samples));
    return all;
  }

  // Whether strata or covariates decide which samples may be compared.
  bool is_confounded() const { return columns_.strata != nullptr || n_covariates() > 0; }

  // Whether the classes can be shuffled freely among the samples, if the marker tells nothing.
  bool is_exchangeable() const { return !is_confounded() && !has_subjects(); }

  // Whether that is so within each stratum, and all samples count alike.
  bool has_rank_test() const {
    return weights_are_counts() && !has_subjects() && n_covariates() == 0 && !is_censored() &&
           !has_regions();
  }

  // Whether estimates need more than the samples' classes and weights.
  bool has_design() const { return !is_exchangeable() || is_censored() || has_regions(); }

  bool has_weights() const { return columns_.weights != nullptr || n_repeats() > 1; }
  bool weights_are_counts() const { return columns_.weights_are_counts; }
  double weight(std::uint32_t sample) const {
    if (is_twin(sample)) return 0;
    return has_weights() ? row_weight(sample) / n_repeats() : 1;
  }

  // Those of the samples, and after them the counts of any regions.
  std::vector<double> weights() const {
    std::vector<double> all(size() + n_regions(), 1);
    for (std::uint32_t i = 0; (has_weights() || is_censored()) && i < size(); ++i)
      all[i] = weight(i);
    std::copy_n(columns_.region_counts, n_regions(), all.begin() + size());
    return all;
  }

  // How many independent samples a row stands for, and the weight of each.
  double copies(std::uint32_t sample) const {
    return weights_are_counts() ? weight(sample) : (weight(sample) > 0 ? 1 / n_repeats() : 0);
  }
  double copies_of_row(std::uint32_t sample) const {
    return weights_are_counts() ? row_weight(sample) : 1;
  }
  double weight_of_copy(std::uint32_t sample) const {
    return weights_are_counts() ? 1 : row_weight(sample);
  }

  std::size_t n_covariates() const { return columns_.n_covariates; }
  std::size_t n_flexible() const { return columns_.n_flexible; }
  double flexibility(std::size_t k) const { return columns_.flexibility[k]; }
  double covariate(std::uint32_t sample, std::size_t k) const {
    return columns_.covariates[k * columns_.n_rows + samples_[sample].row];
  }

  // The samples for which keep(sample) is true.
  template <class Keep>
  Cohort subset(Keep keep) const {
    std::vector<Sample> kept;
    kept.reserve(size());
    for (std::uint32_t sample = 0; sample < size(); ++sample) {
      if (keep(sample)) kept.push_back(samples_[sample]);
    }
    return {columns_, std::move(kept)};
  }

  // The samples whose class is known.
  Cohort classified() const {
    return subset([&](std::uint32_t sample) { return !samples_[sample].lost; });
  }

  // With those of the lost samples, as controls, for which stands_in(sample) is true.
  template <class StandsIn>
  Cohort classified(StandsIn stands_in) const {
    Cohort kept =
        subset([&](std::uint32_t sample) { return !samples_[sample].lost || stands_in(sample); });
    for (Sample& sample : kept.samples_) sample.lost = false;
    return kept;
  }

  // A lost sample can turn out to be of either class. It stands for its part as a control, and a
  // twin at the end of the cohort for its part as a case. A twin has no weight of its own.
  Cohort with_twins() const {
    std::vector<Sample> samples = samples_;
    for (const Sample& sample : samples_) {
      if (sample.lost) samples.emplace_back(sample).positive = true;
    }
    return {columns_, std::move(samples)};
  }

  Cohort without_subjects() const {
    SampleColumns columns = columns_;
    columns.subjects = nullptr;
    return {std::move(columns), samples_};
  }

  // With the classes as they stand.
  Cohort without_follow_up() const {
    SampleColumns columns = columns_;
    columns.times = nullptr;
    return {std::move(columns), samples_};
  }

  template <class SetOf>
  Cohort with_sets(SetOf set_of) const {
    std::vector<Sample> samples = samples_;
    for (std::uint32_t sample = 0; sample < size(); ++sample) samples[sample].set = set_of(sample);
    return {columns_, std::move(samples)};
  }

  Cohort with_sets_as_strata() const {
    std::vector<Sample> samples = samples_;
    for (Sample& sample : samples) sample.stratum = sample.set;
    return {columns_, std::move(samples)};
  }

  bool is_complete_in(const Column& marker) const {
    Column::Reader read(marker);
    return std::none_of(begin(), end(),
                        [&](const Sample& sample) { return std::isnan(read(sample.row)); });
  }

  // The samples that have a value of the marker.
  Cohort complete_in(const Column& marker) const {
    return subset([&](std::uint32_t sample) { return !std::isnan(marker[samples_[sample].row]); });
  }

 private:
  bool is_twin(std::uint32_t sample) const { return is_censored() && samples_[sample].is_twin(); }

  double row_weight(std::uint32_t sample) const {
    return columns_.weights == nullptr ? 1 : columns_.weights[samples_[sample].row];
  }

  static std::vector<Sample> rows_in_use(const SampleColumns& columns) {
    std::vector<Sample> samples;
    samples.reserve(columns.n_rows);
    for (std::uint32_t row = 0; row < columns.n_rows; ++row) {
      const int label = columns.labels[row];
      const bool lost = columns.lost != nullptr && columns.lost[row] == 1;
      if (label != 0 && label != 1 && !lost) continue;
      Sample& sample = samples.emplace_back();
      sample.row = row;
      sample.set = sample.stratum = columns.strata == nullptr ? 0 : columns.strata[row];
      sample.positive = label == 1;
      sample.lost = lost;
    }
    return samples;
  }

  SampleColumns columns_;
  std::vector<Sample> samples_;
  std::uint32_t n_strata_ = 0;
  std::uint32_t n_sets_ = 0;
  std::uint32_t n_subjects_ = 0;
};

// An object, since a pointer to a function would not be inlined.
inline constexpr auto every_sample = [](std::uint32_t /*sample*/) { return true; };

}  // namespace rocrange
