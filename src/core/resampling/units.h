// The independent units that folds and bootstrap samples take whole, and the pools that they are
// taken from.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "../data/cohort.h"
#include "../numerics/interrupt.h"

namespace rocrange {

// The groups whose sizes every resample keeps. `classes` keeps them within large strata too.
enum class Within : std::uint8_t { cohort, classes, regions, components };

inline std::vector<std::uint32_t> all_samples(const Cohort& cohort) {
  std::vector<std::uint32_t> samples(cohort.size());
  std::iota(samples.begin(), samples.end(), 0);
  return samples;
}

// A unit is a matched set, else a subject, else a sample. Units are numbered in the order in which
// a list of samples first meets them.
struct Units {
  Units(const Cohort& cohort, const std::vector<std::uint32_t>& samples, Within within,
        bool positive_leads = false)
      : of_listed(samples.size()) {
    constexpr std::uint32_t kUnseen = ~std::uint32_t{0};
    std::vector<std::uint32_t> of_cluster(cohort.has_clusters() ? cohort.n_clusters() : 0, kUnseen);
    std::vector<Cell> cells;
    cells.reserve(samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      allow_interrupt_at(i);
      const Sample& sample = cohort[samples[i]];
      const std::uint32_t kind = sample.lost ? kOther : (sample.positive == positive_leads ? 0 : 1);
      std::uint32_t alone = kUnseen;
      std::uint32_t& unit = cohort.has_clusters() ? of_cluster[cohort.cluster(samples[i])] : alone;
      if (unit == kUnseen) {
        unit = static_cast<std::uint32_t>(cells.size());
        cells.push_back({kind, group_of(cohort, samples[i], within)});
      } else if (cells[unit].kind != kind) {
        cells[unit].kind = kOther;
      }
      of_listed[i] = unit;
    }
    count = static_cast<std::uint32_t>(cells.size());
    fill_pools(cells, within);
  }

  std::vector<std::uint32_t> of_listed;
  std::uint32_t count = 0;
  std::vector<std::vector<std::uint32_t>> pools;  // those of the leading class come first
  std::uint32_t n_in_smaller_class = 0;           // a unit with both classes counts in each

  // A unit is of the leading class, of the other, or of both or neither. Each kind has as many
  // pools.
  static constexpr std::uint32_t kKinds = 3;

 private:
  static constexpr std::uint32_t kOther = 2;

  struct Cell {
    std::uint32_t kind;
    std::uint32_t group;
  };

  // The matched sets are one group, ahead of the other strata.
  static std::uint32_t group_of(const Cohort& cohort, std::uint32_t sample, Within within) {
    if (within == Within::regions) return cohort.region(sample);
    if (within == Within::components) return cohort.component(sample);
    const std::uint32_t stratum = cohort[sample].stratum;
    return within == Within::cohort || cohort.is_matched_set(stratum) ? 0 : stratum + 1;
  }

  void fill_pools(const std::vector<Cell>& cells, Within within) {
    std::size_t n_groups = 0;
    for (const Cell& cell : cells) n_groups = std::max<std::size_t>(n_groups, cell.group + 1);
    // Resampling a smaller cell by itself would hardly vary it, so those of a class are merged.
    constexpr std::uint32_t kFewestInPool = 5;
    const auto pool_of = [&](const Cell& cell) {
      return cell.kind * (n_groups + 1) + cell.group + 1;
    };
    std::vector<std::uint32_t> sizes(kKinds * (n_groups + 1));
    std::array<std::uint32_t, kKinds> of_kind{};
    for (const Cell& cell : cells) {
      ++sizes[pool_of(cell)];
      ++of_kind[cell.kind];
    }
    n_in_smaller_class = std::min(of_kind[0], of_kind[1]) + of_kind[kOther];
    pools.resize(sizes.size());
    for (std::uint32_t unit = 0; unit < cells.size(); ++unit) {
      const Cell& cell = cells[unit];
      std::size_t pool = cell.group;
      if (within == Within::classes) {
        pool = pool_of(cell) - (sizes[pool_of(cell)] < kFewestInPool ? cell.group + 1 : 0);
      }
      pools[pool].push_back(unit);
    }
  }
};

}  // namespace rocrange
