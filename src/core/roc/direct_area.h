// Areas straight from unweighted values: each class is sorted alone, and no curve is built.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../numerics/executor.h"
#include "../numerics/sort.h"
#include "area.h"

namespace rocrange {

// A marker's area, and the samples that have a value of it.
struct MarkerArea {
  double area = kNaN;
  double n_pos = 0;
  double n_neg = 0;
};

namespace detail {

// Part of one class. Its keys are negated scores, so that sorted keys follow the curve.
struct Run {
  double* keys = nullptr;
  std::size_t size = 0;
  std::size_t n_before = 0;
};

template <class Visit>
void for_each_key(const Marker& marker, const SampleColumns& samples, std::size_t first,
                  std::size_t last, Visit visit) {
  const double sign = marker.to_score(-1);
  for (std::size_t row = first; row < last; ++row) {
    const auto label = static_cast<unsigned>(samples.labels[row]);
    const double key = sign * marker.values[row];
    if (label <= 1 && !std::isnan(key)) visit(key, label);
  }
}

inline AreaSum add_runs(AreaSum sum, Run pos, Run neg, std::vector<double>& scratch) {
  if (pos.size > 0 && neg.size > 0) {
    sort_values(pos.keys, pos.size, scratch);
    sort_values(neg.keys, neg.size, scratch);
  }
  std::size_t i = 0;
  std::size_t j = 0;
  const auto count = [](std::size_t n) {
    return static_cast<double>(static_cast<std::int64_t>(n));
  };
  const auto step_to = [&](std::size_t next_i, std::size_t next_j) {
    sum.add_step(count(neg.n_before + j), count(pos.n_before + i), count(neg.n_before + next_j),
                 count(pos.n_before + next_i));
    i = next_i;
    j = next_j;
  };
  while (i < pos.size && j < neg.size) {
    const double key = pos.keys[i];
    if (key == neg.keys[j]) {
      step_to(std::upper_bound(pos.keys + i, pos.keys + pos.size, key) - pos.keys,
              std::upper_bound(neg.keys + j, neg.keys + neg.size, key) - neg.keys);
    } else {
      const auto positive_first = static_cast<std::size_t>(key < neg.keys[j]);
      step_to(i + positive_first, j + 1 - positive_first);
    }
  }
  step_to(pos.size, neg.size);
  return sum;
}

struct AreaScratch {
  std::array<std::vector<double>, 2> keys;
  std::vector<double> sorting;
};

inline MarkerArea short_marker_area(const Marker& marker, const SampleColumns& samples,
                                    const AreaScope& scope, AreaScratch& scratch) {
  std::array<Run, 2> runs;
  for (const unsigned label : {0U, 1U}) {
    scratch.keys[label].resize(samples.n_rows);
    runs[label].keys = scratch.keys[label].data();
  }
  for_each_key(marker, samples, 0, samples.n_rows,
               [&](double key, unsigned label) { runs[label].keys[runs[label].size++] = key; });
  const auto n_pos = static_cast<double>(runs[1].size);
  const auto n_neg = static_cast<double>(runs[0].size);
  const AreaSum sum = add_runs({scope.rates, n_pos, n_neg}, runs[1], runs[0], scratch.sorting);
  return {scope.rescale(sum.raw()), n_pos, n_neg};
}

constexpr std::uint32_t kSlices = 512;

// Slices the range of a few evenly spaced rows, less their extremes.
inline Buckets slice_keys(const Marker& marker, const SampleColumns& samples) {
  std::vector<double> keys;
  for (std::size_t row = 0; row < samples.n_rows; row += samples.n_rows / 2000 + 1) {
    for_each_key(marker, samples, row, row + 1, [&](double key, unsigned /*label*/) {
      if (std::isfinite(key)) keys.push_back(key);
    });
  }
  if (keys.empty()) return {0, 1, kSlices};
  std::sort(keys.begin(), keys.end());
  const std::size_t n_extreme = keys.size() / 500;
  return {keys[n_extreme], keys[keys.size() - 1 - n_extreme], kSlices};
}

// Deals the values into slices of their range, which threads then take one by one.
inline MarkerArea long_marker_area(const Marker& marker, const SampleColumns& samples,
                                   const AreaScope& scope, Executor& executor) {
  constexpr std::size_t kStripes = 16;
  const Buckets slice_of = slice_keys(marker, samples);
  std::vector<std::array<std::size_t, std::size_t{2} * kSlices>> next(kStripes);
  const auto deal = [&](auto take) {
    executor.for_each(kStripes, 0.25, [&](std::size_t stripe, std::size_t /*worker*/) {
      for_each_key(marker, samples, samples.n_rows * stripe / kStripes,
                   samples.n_rows * (stripe + 1) / kStripes,
                   [take, slice_of, places = next[stripe].data()](double key, unsigned label) {
                     take(key, places[2 * slice_of(key) + label]++);
                   });
    });
  };
  deal([](double /*key*/, std::size_t /*place*/) {});

  // A vector would first fill it with zeros, on one thread.
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  const std::unique_ptr<double[]> keys(new double[samples.n_rows]);
  std::vector<Run> runs(next[0].size());
  std::array<std::size_t, 2> n_dealt{};
  for (std::size_t r = 0; r < runs.size(); ++r) {
    const std::size_t start = n_dealt[0] + n_dealt[1];
    runs[r] = {keys.get() + start, 0, n_dealt[r % 2]};
    for (auto& stripe : next) runs[r].size += std::exchange(stripe[r], start + runs[r].size);
    n_dealt[r % 2] += runs[r].size;
  }
  deal([to = keys.get()](double key, std::size_t place) { to[place] = key; });

  const auto n_pos = static_cast<double>(n_dealt[1]);
  const auto n_neg = static_cast<double>(n_dealt[0]);
  AreaSum total(scope.rates, n_pos, n_neg);
  std::vector<AreaSum> sums(kSlices, total);
  std::vector<std::vector<double>> scratch(executor.workers());
  executor.for_each(kSlices, 0.5, [&](std::size_t slice, std::size_t worker) {
    sums[slice] = add_runs(total, runs[2 * slice + 1], runs[2 * slice], scratch[worker]);
  });
  for (const AreaSum& sum : sums) total.add(sum);
  return {scope.rescale(total.raw()), n_pos, n_neg};
}

}  // namespace detail

inline std::vector<MarkerArea> direct_areas(const std::vector<Marker>& markers,
                                            const SampleColumns& samples, const AreaScope& scope,
                                            Executor& executor) {
  constexpr std::size_t kRowsPerItem = 50000;
  std::vector<MarkerArea> areas(markers.size());
  executor.start_stage("areas", static_cast<double>(markers.size()));
  if (samples.n_rows > kRowsPerItem) {
    for (std::size_t j = 0; j < markers.size(); ++j) {
      areas[j] = detail::long_marker_area(markers[j], samples, scope, executor);
    }
    return areas;
  }
  for_each_range(executor, markers.size(), kRowsPerItem / std::max<std::size_t>(samples.n_rows, 1),
                 static_cast<double>(markers.size()), [&](std::size_t first, std::size_t last) {
                   detail::AreaScratch scratch;
                   for (std::size_t j = first; j < last; ++j) {
                     areas[j] = detail::short_marker_area(markers[j], samples, scope, scratch);
                   }
                 });
  return areas;
}

}  // namespace rocrange
