// A marker's order and ties, which are all that a rank statistic sees of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "cohort.h"
#include "column.h"
#include "sort.h"

namespace rocrange {

// The samples that have a value, in order of value, and where their ties lie.
struct Ranking {
  std::vector<std::uint32_t> order;  // samples with a value, lowest first
  std::vector<std::uint32_t> ends;   // where each run of equal values ends in `order`

  std::uint32_t size() const { return static_cast<std::uint32_t>(order.size()); }

  bool operator<(const Ranking& other) const {
    return std::tie(ends, order) < std::tie(other.ends, other.order);
  }
};

inline Ranking rank_marker(const Column& marker, const Cohort& cohort) {
  struct Entry {
    double value;
    std::uint32_t sample;
  };
  std::vector<Entry> entries;
  entries.reserve(cohort.size());
  for (std::uint32_t sample = 0; sample < cohort.size(); ++sample) {
    const double value = marker[cohort[sample].row];
    if (!std::isnan(value)) entries.push_back({value, sample});
  }
  std::vector<Entry> scratch;
  sort_by_value(entries.data(), entries.size(), scratch, [](const Entry& e) { return e.value; });

  Ranking ranking;
  ranking.order.reserve(entries.size());
  ranking.ends.reserve(entries.size());
  for (std::uint32_t rank = 0; rank < entries.size(); ++rank) {
    ranking.order.push_back(entries[rank].sample);
    if (rank + 1 == entries.size() || entries[rank + 1].value != entries[rank].value) {
      ranking.ends.push_back(rank + 1);
    }
  }
  return ranking;
}

inline std::uint32_t largest_tie(const Ranking& ranking) {
  std::uint32_t largest = 0;
  std::uint32_t start = 0;
  for (const std::uint32_t end : ranking.ends)
    largest = std::max(largest, end - std::exchange(start, end));
  return largest;
}

// A threshold t with lower < t <= upper: the midpoint, unless rounding or an infinity spoils it.
inline double threshold_between(double lower, double upper) {
  const double midpoint = lower / 2 + upper / 2;
  return lower < midpoint && midpoint <= upper ? midpoint : upper;
}

}  // namespace rocrange
