// Where the tests meet a kernel: its strengths become each test's statistic.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "../../resampling/drawn_blocks.h"
#include "../kernel/kernel.h"
#include "ordered_statistics.h"

namespace rocrange {

// The strength that the best part needs for a test's statistic to reach `value` through it.
inline float strength_needed(const Formula& formula, float value) {
  return formula.searches() ? std::min(kOutOfReach, value + static_cast<float>(formula.price))
                            : kOutOfReach;
}

// One block of relabellings, and the statistics of the marker that was last scanned under it.
class RelabelledBlock {
 public:
  RelabelledBlock(const Kernel& kernel, MinKept min_kept, const DrawnBlocks& blocks,
                  std::size_t block)
      : kernel_(kernel),
        min_kept_(min_kept),
        labels_(blocks[block]),
        scanner_(kernel.scanner(*labels_)) {}

  // False if there is nothing to read, since no relabelling reaches a floor.
  bool scan(std::size_t marker, const SearchLimits& limits) {
    marker_ = marker;
    return scanner_->scan(marker, limits, scores_);
  }

  // Rounded, and right only within the limits of the scan. Valid until the next call.
  const LaneValues& statistics(const Formula& formula) {
    if (formula.whole_factor == 1 && !formula.searches()) return scores_.whole;
    if (formula.whole_factor == 1 && formula.price == 0) return scores_.best;
    const auto factor = static_cast<float>(formula.whole_factor);
    const float price = strength_needed(formula, 0);
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      const float whole = factor * scores_.whole[lane];
      const float best = scores_.best[lane] - price;
      statistics_[lane] = whole > best ? whole : best;
    }
    return statistics_;
  }

  Statistic exact_statistic(const Formula& formula, std::uint32_t lane) const {
    const Pattern& pattern = kernel_.pattern(marker_);
    const auto n_pos = static_cast<std::int64_t>(scores_.n_pos[lane]);
    const Part whole{Side::all, n_pos, pattern.size() - n_pos,
                     static_cast<std::int64_t>(scores_.concordance[lane])};
    const double margin = 1 + 4 * kernel_.contract().relative_error + 1e-6;
    const double best = scores_.best[lane];
    // Most close calls are ties of the whole sample's statistic, which need no second search.
    if (margin * best < formula.whole_factor * scores_.whole[lane] + formula.price)
      return formula.of_whole({whole, whole, pattern.of_whole()});
    return formula.of(find_optimum(pattern, pattern, lane_labels(*labels_, lane), min_kept_, whole,
                                   best / margin));
  }

 private:
  const Kernel& kernel_;
  MinKept min_kept_;
  std::shared_ptr<const LabelBlock> labels_;
  std::unique_ptr<Scanner> scanner_;
  std::size_t marker_ = 0;
  LaneScores scores_;
  LaneValues statistics_{};
};

}  // namespace rocrange
