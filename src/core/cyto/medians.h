// A marker's median in populations, each of which is some of the leaves.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "../data/column.h"
#include "../numerics/interrupt.h"
#include "../numerics/normal.h"

namespace rocrange::cyto {

// Reorders the values. NaN if there are none.
inline double median_of(std::vector<double>& values) {
  if (values.empty()) return kNaN;
  const auto upper = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), upper, values.end());
  return values.size() % 2 == 1 ? *upper
                                : *std::max_element(values.begin(), upper) / 2 + *upper / 2;
}

// Leaves are numbered from 1. Events without a leaf or a value are left out.
inline std::vector<double> population_medians(const Column& marker, const int* leaves,
                                              std::size_t n_events, std::size_t n_leaves,
                                              const std::vector<std::vector<int>>& populations) {
  std::vector<std::vector<double>> of_leaf(n_leaves + 1);
  for (std::size_t event = 0; event < n_events; ++event) {
    if (leaves[event] > 0 && !std::isnan(marker[event]))
      of_leaf[leaves[event]].push_back(marker[event]);
  }
  std::vector<double> medians;
  std::vector<double> values;
  for (const std::vector<int>& population : populations) {
    values.clear();
    for (const int leaf : population)
      values.insert(values.end(), of_leaf[leaf].begin(), of_leaf[leaf].end());
    allow_interrupt(values.size());
    medians.push_back(median_of(values));
  }
  return medians;
}

}  // namespace rocrange::cyto
