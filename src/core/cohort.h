// The samples of an analysis: the rows that are in either class.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace rocrange {

struct Sample {
  std::uint32_t row = 0;
  std::uint32_t stratum = 0;
  bool positive = false;
};

// Sorted by stratum; strata are numbered from 0.
using Cohort = std::vector<Sample>;

// A label is 1 (positive), 0 (negative) or anything else (left out). `strata` may be null.
inline Cohort make_cohort(const int* labels, const int* strata, std::size_t n_rows) {
  Cohort cohort;
  cohort.reserve(n_rows);
  for (std::size_t row = 0; row < n_rows; ++row) {
    if (labels[row] != 0 && labels[row] != 1) continue;
    const auto stratum = static_cast<std::uint32_t>(strata == nullptr ? 0 : strata[row]);
    cohort.push_back({static_cast<std::uint32_t>(row), stratum, labels[row] == 1});
  }
  if (strata != nullptr) {
    std::stable_sort(cohort.begin(), cohort.end(),
                     [](const Sample& a, const Sample& b) { return a.stratum < b.stratum; });
  }
  return cohort;
}

}  // namespace rocrange
