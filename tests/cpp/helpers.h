#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/data/cohort.h"
#include "core/numerics/executor.h"
#include "core/numerics/random.h"

// Runs items last first, spread over pretend workers, so that a result that depends on either
// shows.
class BackwardsExecutor final : public rocrange::Executor {
 public:
  explicit BackwardsExecutor(std::size_t n_workers = 1) : n_workers_(n_workers) {}

  std::size_t workers() const override { return n_workers_; }
  void start_stage(const std::string& /*name*/, double /*total_work*/) override {}
  void for_each(std::size_t n_items, double /*work*/, const Body& body) override {
    for (std::size_t item = n_items; item-- > 0;) body(item, item % n_workers_);
  }

 private:
  std::size_t n_workers_;
};

inline std::vector<double> random_marker(rocrange::RandomStream& random, std::size_t n,
                                         std::uint32_t n_values, std::uint32_t percent_missing = 0,
                                         std::uint32_t percent_zero = 0) {
  std::vector<double> values(n);
  for (double& value : values) {
    value = random.below(n_values);
    if (random.below(100) < percent_zero) value = 0;
    if (random.below(100) < percent_missing) value = NAN;
  }
  return values;
}

// Catch2 version 2 cannot skip a test, so the test command counts those that give this warning.
#define SKIP(reason)          \
  do {                        \
    WARN("skipped: " reason); \
    return;                   \
  } while (false)

// The first two samples are of different classes.
inline std::vector<int> random_labels(rocrange::RandomStream& random, std::size_t n,
                                      std::uint32_t percent_positive = 50) {
  std::vector<int> labels(n);
  for (int& label : labels) label = static_cast<int>(random.below(100) < percent_positive);
  labels[0] = 1;
  labels[1] = 0;
  return labels;
}

inline rocrange::Cohort cohort_of(const std::vector<int>& labels) {
  return rocrange::Cohort({labels.size(), labels.data()});
}

// Subjects of up to `most_visits` samples, in one of three strata, with two covariates.
struct Simulated {
  Simulated(rocrange::RandomStream& random, std::size_t n, std::uint32_t most_visits) {
    for (int subject = 0; labels.size() < n; ++subject) {
      const std::uint32_t stratum = random.below(3);
      const int label = static_cast<int>(random.below(4) <= stratum);
      for (std::uint32_t visit = random.below(most_visits) + 1; visit > 0 && labels.size() < n;
           --visit) {
        labels.push_back(label);
        strata.push_back(static_cast<int>(stratum));
        subjects.push_back(subject);
      }
    }
    covariates = random_marker(random, 2 * n, 1000);
    for (std::size_t i = 0; i < n; ++i) covariates[i] += 300 * labels[i];
    columns = {n,    labels.data(), nullptr,
               true, strata.data(), most_visits > 1 ? subjects.data() : nullptr};
  }

  std::vector<int> labels;
  std::vector<int> strata;
  std::vector<int> subjects;
  std::vector<double> covariates;
  rocrange::SampleColumns columns;
};

// Strata, with or without subjects, as batches, as matched sets or with covariates.
inline Simulated random_design(rocrange::RandomStream& random, std::size_t n, std::uint32_t trial) {
  Simulated study(random, n, trial % 3 == 2 ? 4 : 1);
  if (trial % 4 == 1) {
    using Kind = rocrange::StratumKind;
    study.columns.stratum_kinds = std::make_shared<std::vector<Kind>>(
        std::vector{Kind::small, Kind::small, trial % 8 == 1 ? Kind::small : Kind::large});
    study.columns.has_matched_sets = true;
  }
  if (trial % 4 == 3) {
    study.columns.covariates = study.covariates.data();
    study.columns.n_covariates = 2;
  }
  return study;
}
