// How the markers of a screen are divided for the family-wise error.
//
// Max-T is valid only if one relabelling gives every marker its own null distribution, so it takes
// only markers that have values for the same samples. The level is shared out among such groups in
// proportion to their sizes. Markers that fit no group share theirs by Holm's method. The division
// never looks at which samples are positive.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "../statistic/tests.h"

namespace rocrange {

// Markers by their numbers, which rise within each list.
struct Families {
  std::vector<std::vector<std::size_t>> joint;
  std::vector<std::size_t> separate;
  std::size_t n_markers = 0;
};

// A marker with few samples outside one large tie reaches a huge tie-corrected z whenever those few
// fall into a small class. In max-T, such markers would drown all others.
inline bool has_heavy_tail(const Observed& marker) {
  constexpr double kFewestExpected = 5;
  constexpr double kFewestToDrown = 20;  // no z^2 is above the number of samples
  const Part& whole = marker.optimum.whole;
  const auto n = static_cast<double>(whole.size());
  const double smaller_share = static_cast<double>(std::min(whole.n_pos, whole.n_neg)) / n;
  const double n_outside = n - marker.largest_tie;
  return n > kFewestToDrown && smaller_share < 0.3 && n_outside > 0 && n_outside < n / 2 &&
         n_outside * smaller_share < kFewestExpected;
}

inline Families divide_family(const std::vector<Observed>& observed) {
  // A smaller group's share of the level would be finer than its relabellings can resolve.
  constexpr std::size_t kMostGroups = 32;
  Families families;
  std::map<std::uint64_t, std::vector<std::size_t>> by_samples;
  for (std::size_t marker = 0; marker < observed.size(); ++marker) {
    if (!observed[marker].is_testable) continue;
    ++families.n_markers;
    (has_heavy_tail(observed[marker]) ? families.separate
                                      : by_samples[observed[marker].samples_key])
        .push_back(marker);
  }
  for (auto& [key, markers] : by_samples) {
    if (markers.size() > 1 && markers.size() * kMostGroups >= families.n_markers) {
      families.joint.push_back(std::move(markers));
    } else {
      families.separate.insert(families.separate.end(), markers.begin(), markers.end());
    }
  }
  std::sort(families.separate.begin(), families.separate.end());
  return families;
}

}  // namespace rocrange
