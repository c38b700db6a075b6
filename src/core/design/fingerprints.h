// Numbers that tell samples and subjects apart by what the design knows of them, and never by their
// rows or their names. Whatever is chosen by these does not depend on the order of the data.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../numerics/random.h"
#include "least_squares.h"

namespace rocrange {

struct Fingerprints {
  explicit Fingerprints(const Cohort& cohort)
      : of_sample(cohort.size()), of_subject(cohort.n_subjects()) {
    const std::vector<double> distances = covariate_distances(cohort);
    std::vector<std::uint64_t> of_stratum(cohort.n_strata());
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      of_sample[i] =
          derive_seed(bits_of(cohort.is_censored() ? cohort.time(i) : 0) + cohort[i].lost,
                      bits_of(static_cast<float>(distances[i] + 1e-3)));
      of_stratum[cohort[i].stratum] += of_sample[i];
    }
    for (std::uint32_t i = 0; i < cohort.size(); ++i)
      of_subject[cohort.subject(i)] += derive_seed(of_sample[i], of_stratum[cohort[i].stratum]);
  }

  std::vector<std::uint64_t> of_sample;
  std::vector<std::uint64_t> of_subject;

 private:
  static std::uint64_t bits_of(double value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
  }

  // Mahalanobis's, which depend neither on the covariates' units nor on how factors are coded.
  static std::vector<double> covariate_distances(const Cohort& cohort) {
    if (cohort.n_covariates() == 0) return std::vector<double>(cohort.size());
    const Cohort alone = cohort.without_subjects();
    return LeastSquares(alone, std::vector<double>(cohort.size(), 1)).leverages(alone, false);
  }
};

}  // namespace rocrange
