// The observed statistics of one test, from the smallest up. A relabelling is summed up by how many
// of them it reaches, which turns every count of a permutation test into arithmetic on integers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "../kernel/kernel.h"
#include "../statistic/tests.h"

namespace rocrange {

// A marker's position here is its place in the order, from 0 for the smallest statistic.
class OrderedStatistics {
 public:
  OrderedStatistics() = default;

  // Rounded statistics that are compared with these come from a kernel with `relative_error`.
  OrderedStatistics(Test test, const std::vector<std::size_t>& markers,
                    const std::vector<Observed>& observed, float relative_error = 0) {
    double highest_price = 0;
    entries_.reserve(markers.size());
    for (const std::size_t marker : markers) {
      const Formula formula = kTests[test].formula(observed[marker]);
      if (formula.searches()) highest_price = std::max(highest_price, formula.price);
      entries_.push_back(
          {statistic_of(test, observed[marker]), static_cast<std::uint32_t>(marker)});
    }
    std::stable_sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
      return compare(a.statistic, b.statistic) < 0;
    });
    // Applying a formula rounds a few times more. The error of a priced term is relative to its
    // value before the price.
    const double error = relative_error + 4 * std::numeric_limits<float>::epsilon();
    // Equal statistics may round differently; the running maximum keeps the limits sorted.
    double value = 0;
    for (const Entry& entry : entries_) {
      value = std::max(value, entry.statistic.value());
      floors_.push_back(static_cast<float>(value - error * (value + highest_price)));
      ceilings_.push_back(static_cast<float>(value + error * (value + highest_price)));
    }
    floors_.push_back(kOutOfReach);
    for (std::uint32_t end = size(), i = size(); i-- > 0;) {
      if (i + 1 < end && compare(entries_[i].statistic, entries_[i + 1].statistic) != 0)
        end = i + 1;
      entries_[i].end_of_equals = end;
    }
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(entries_.size()); }
  std::size_t marker(std::uint32_t position) const { return entries_[position].marker; }

  // A rounded statistic below a position's floor surely misses the observed one there. The floor
  // after the last position is out of reach.
  float floor(std::uint32_t position) const { return floors_[position]; }

  // A rounded statistic at or above this surely reaches them all.
  float top_ceiling() const { return ceilings_.back(); }

  // How many observed statistics are at most this one, but no fewer than `reached`. exact() gives
  // the statistic behind the rounded value, and is called only if that is too close to one of them.
  template <class Exact>
  std::uint32_t n_reached(float rounded, std::uint32_t reached, Exact exact) const {
    // A search by halves, without a branch on the values.
    for (std::uint32_t n = size() + 1 - reached; n > 1; n -= n / 2) {
      reached += static_cast<std::uint32_t>(ceilings_[reached + n / 2 - 1] <= rounded) * (n / 2);
    }
    if (rounded < floors_[reached]) return reached;
    const Statistic statistic = exact();
    while (rounded >= floors_[reached] && compare(entries_[reached].statistic, statistic) <= 0) {
      reached = entries_[reached].end_of_equals;
    }
    return reached;
  }

 private:
  struct Entry {
    Statistic statistic;
    std::uint32_t marker = 0;
    std::uint32_t end_of_equals = 0;
  };

  std::vector<Entry> entries_;
  std::vector<float> floors_;
  std::vector<float> ceilings_;
};

}  // namespace rocrange
