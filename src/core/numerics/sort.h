// A stable sort of numbers that deals them into buckets by value, and so mostly takes linear time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "interrupt.h"

namespace rocrange {

// Equal slices of a range. Values beyond it go to the buckets at its ends.
class Buckets {
 public:
  Buckets(double lowest, double highest, std::uint32_t count)
      : lowest_(lowest), per_unit_(count / (highest - lowest)), last_(count - 1) {}

  // False for a range too narrow or too wide to be sliced in doubles.
  bool can_separate() const { return per_unit_ > 0 && std::isfinite(per_unit_); }

  std::uint32_t operator()(double value) const {
    const double place = (value - lowest_) * per_unit_;
    const double at_least_first = place > 0 ? place : 0;
    return static_cast<std::uint32_t>(at_least_first < last_ ? at_least_first : last_);
  }

 private:
  double lowest_;
  double per_unit_;
  double last_;
};

namespace detail {

constexpr std::size_t kMostToInsert = 16;
constexpr std::size_t kMostInCache = 32768;
constexpr std::uint32_t kBucketsPastCache = 1024;

template <class Item, class Value>
void insertion_sort(Item* items, std::size_t n, Value value) {
  for (std::size_t i = 1; i < n; ++i) {
    const Item item = items[i];
    std::size_t place = i;
    for (; place > 0 && value(item) < value(items[place - 1]); --place) {
      items[place] = items[place - 1];
    }
    items[place] = item;
  }
}

// Inlined, it would keep its minimum in memory, since its caller needs that across calls.
template <class Item, class Value, class Counts>
[[gnu::noinline]] std::pair<double, double> range_of(const Item* items, std::size_t n, Value value,
                                                     Counts counts) {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  for (std::size_t i = 0; i < n; ++i) {
    if (!counts(value(items[i]))) continue;
    lowest = std::min(lowest, value(items[i]));
    highest = std::max(highest, value(items[i]));
  }
  return {lowest, highest};
}

template <class Item, class Value>
void bucket_sort(Item* items, Item* scratch, std::size_t n, Value value, int rounds_left) {
  if (n <= kMostToInsert) return insertion_sort(items, n, value);
  allow_interrupt(n);
  auto range = range_of(items, n, value, [](double /*value*/) { return true; });
  if (range.first == range.second) return;
  if (std::isinf(range.first) || std::isinf(range.second)) {
    range = range_of(items, n, value, [](double x) { return std::isfinite(x); });
  }
  const auto count = n <= kMostInCache ? static_cast<std::uint32_t>(2 * n) : kBucketsPastCache;
  const Buckets bucket_of(range.first, range.second, count);
  if (rounds_left == 0 || !bucket_of.can_separate()) {
    return std::stable_sort(items, items + n,
                            [&](const Item& a, const Item& b) { return value(a) < value(b); });
  }

  std::vector<std::uint32_t> next(count);
  for (std::size_t i = 0; i < n; ++i) ++next[bucket_of(value(items[i]))];
  std::vector<std::pair<std::uint32_t, std::uint32_t>> crowded;
  std::uint32_t start = 0;
  for (std::uint32_t& entry : next) {
    if (entry > kMostToInsert) crowded.emplace_back(start, entry);
    start += std::exchange(entry, start);
  }
  for (std::size_t i = 0; i < n; ++i) scratch[next[bucket_of(value(items[i]))]++] = items[i];
  for (const auto& [first, size] : crowded) {
    bucket_sort(scratch + first, items + first, size, value, rounds_left - 1);
  }
  allow_interrupt(n);
  std::copy_n(scratch, n, items);
  insertion_sort(items, n, value);
}

}  // namespace detail

// Lowest first. No value may be NaN, and n is below 2^32.
template <class Item, class Value>
void sort_by_value(Item* items, std::size_t n, std::vector<Item>& scratch, Value value) {
  constexpr int kMostRounds = 6;
  if (scratch.size() < n) scratch.resize(n);
  detail::bucket_sort(items, scratch.data(), n, value, kMostRounds);
}

inline void sort_values(double* values, std::size_t n, std::vector<double>& scratch) {
  sort_by_value(values, n, scratch, [](double value) { return value; });
}

}  // namespace rocrange
