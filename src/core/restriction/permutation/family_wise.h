// Family-wise errors, for the two kinds of group in families.h. None is below its marker's p-value.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "families.h"
#include "step_down.h"

namespace rocrange {

// Step-down max-T within one group, at the group's share of the level.
inline void adjust_jointly(Test test, const std::vector<std::size_t>& group, std::size_t n_markers,
                           const StepDownCounts& counts, TestedMarkers& tested) {
  const OrderedStatistics observed(test, group, tested.observed);
  const auto n_in_all = static_cast<double>(n_markers);
  double most = 0;
  for (std::uint32_t position = observed.size(); position-- > 0;) {
    most = std::max(most, counts.at(position).p_value());
    TestResult& result = tested.results[observed.marker(position)][test];
    result.fwer = std::min(1.0, std::max(result.p_value(), most) * (n_in_all / observed.size()));
    // At levels below max-T's floor it rejects nothing, so Bonferroni's method can take over there.
    if (counts.at(position).n_as_extreme == 0)
      result.fwer = std::min(result.fwer, n_in_all * result.p_value());
  }
}

// Holm's method, at these markers' share of the level.
inline void adjust_separately(Test test, std::vector<std::size_t> markers, std::size_t n_markers,
                              TestedMarkers& tested) {
  const auto p_value = [&](std::size_t marker) { return tested.results[marker][test].p_value(); };
  std::sort(markers.begin(), markers.end(),
            [&](std::size_t a, std::size_t b) { return p_value(a) < p_value(b); });
  const double per_marker = static_cast<double>(n_markers) / static_cast<double>(markers.size());
  double most = 0;
  for (std::size_t i = 0; i < markers.size(); ++i) {
    most =
        std::max(most, per_marker * static_cast<double>(markers.size() - i) * p_value(markers[i]));
    tested.results[markers[i]][test].fwer = std::min(1.0, most);
  }
}

}  // namespace rocrange
