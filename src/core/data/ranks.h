// A marker's order and ties, which are all that a rank statistic sees of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "../numerics/interrupt.h"
#include "../numerics/sort.h"
#include "cohort.h"
#include "column.h"

namespace rocrange {

// The samples that have a value, in order of value, and where their ties lie.
struct Ranking {
  std::vector<std::uint32_t> order;  // samples with a value, lowest first
  std::vector<std::uint32_t> ends;   // where each run of equal values ends in `order`

  std::uint32_t size() const { return static_cast<std::uint32_t>(order.size()); }
  std::uint32_t n_ties() const { return static_cast<std::uint32_t>(ends.size()); }

  // Where a tie starts in `order`; for n_ties(), where the last one ends.
  std::uint32_t start_of(std::size_t tie) const { return tie == 0 ? 0 : ends[tie - 1]; }

  bool operator<(const Ranking& other) const {
    return std::tie(ends, order) < std::tie(other.ends, other.order);
  }
};

inline Ranking rank_marker(const Column& marker, const Cohort& cohort) {
  struct Entry {
    double value;
    std::uint32_t sample;
  };
  // Zeros need no sorting, and in single-cell data they are nearly all.
  std::vector<Entry> entries;
  std::vector<std::uint32_t> zeros;
  entries.reserve(cohort.size());
  Column::Reader read(marker);
  for (std::uint32_t sample = 0; sample < cohort.size(); ++sample) {
    allow_interrupt_at(sample);
    const double value = read(cohort[sample].row);
    if (value == 0) {
      zeros.push_back(sample);
    } else if (!std::isnan(value)) {
      // Field by field: copying a whole entry would wait for its two halves to be stored.
      Entry& entry = entries.emplace_back();
      entry.value = value;
      entry.sample = sample;
    }
  }
  std::vector<Entry> scratch;
  sort_by_value(entries.data(), entries.size(), scratch, [](const Entry& e) { return e.value; });
  allow_interrupt(cohort.size());

  Ranking ranking;
  ranking.order.resize(entries.size() + zeros.size());
  ranking.ends.resize(entries.size() + 1);
  std::uint32_t n_ranked = 0;
  std::uint32_t n_ties = 0;
  const auto append = [&](const Entry* first, const Entry* last) {
    for (; first < last; ++first) {
      ranking.order[n_ranked++] = first->sample;
      ranking.ends[n_ties] = n_ranked;
      n_ties += static_cast<std::uint32_t>(first + 1 == last || first[1].value != first->value);
    }
  };
  const Entry* first = entries.data();
  const Entry* last = first + entries.size();
  const Entry* above_zero =
      std::partition_point(first, last, [](const Entry& e) { return e.value < 0; });
  append(first, above_zero);
  for (const std::uint32_t sample : zeros) ranking.order[n_ranked++] = sample;
  if (!zeros.empty()) ranking.ends[n_ties++] = n_ranked;
  append(above_zero, last);
  ranking.ends.resize(n_ties);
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
