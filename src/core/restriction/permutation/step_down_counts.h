// From the step-down's exceedances to a count for each marker.
//
// A count may stop at the first block by which it is precise. The weaker markers stop with it,
// since their family-wise errors are at least as large. So those that have stopped are always the
// lowest positions, and what later relabellings say of them is never read.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "exceedances.h"

namespace rocrange {

class StepDownCounts {
 public:
  // Of the relabeller's first `n_blocks`.
  StepDownCounts(Exceedances ranges, std::uint32_t n_positions, const Relabeller& relabeller,
                 std::size_t n_blocks, bool stops_early)
      : counts_(n_positions), changes_(n_positions + std::size_t{1}) {
    unite(ranges);
    const bool looks = stops_early && !relabeller.is_exact();
    auto next = ranges.begin();
    for (std::size_t block = looks ? 0 : n_blocks - 1; block < n_blocks; ++block) {
      const auto n_perm = static_cast<std::uint32_t>(block * kLanes + relabeller.lanes_in(block));
      for (; next != ranges.end() && next->relabelling < n_perm; ++next) {
        ++changes_.at(next->first);
        --changes_.at(next->end);
      }
      look({0, n_perm, relabeller.is_exact()}, looks);
    }
  }

  // The largest among those of this position and the ones above it.
  const PermutationCount& at(std::uint32_t position) const { return counts_[position]; }
  std::uint32_t n_stopped() const { return n_stopped_; }

 private:
  void look(PermutationCount most, bool may_stop) {
    const std::uint32_t first_open = n_stopped_;
    std::int64_t n_as_extreme = 0;
    for (auto position = static_cast<std::uint32_t>(counts_.size()); position-- > first_open;) {
      n_as_extreme -= changes_[position + 1];
      most.n_as_extreme = std::max(most.n_as_extreme, static_cast<std::uint32_t>(n_as_extreme));
      counts_[position] = most;
      if (may_stop && most.n_as_extreme >= kPreciseCount)
        n_stopped_ = std::max(n_stopped_, position + 1);
    }
  }

  std::vector<PermutationCount> counts_;
  std::vector<std::int64_t> changes_;  // of the count, from the position before
  std::uint32_t n_stopped_ = 0;
};

}  // namespace rocrange
