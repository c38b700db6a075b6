// The kernel that the others are tested against: the exact scan, one relabelling after another.
#pragma once

#include <cstdint>
#include <limits>

#include "kernel.h"

namespace rocrange {

// Its only error is the rounding of each strength to a float.
class ReferenceMethod {
 public:
  using Marker = PlainPattern;

  static KernelContract contract(const Workload& /*workload*/) {
    return {std::numeric_limits<std::uint32_t>::max(), std::numeric_limits<float>::epsilon()};
  }

  ReferenceMethod(const Workload& workload, const LabelBlock& labels)
      : min_kept_(workload.min_kept), labels_(labels) {}

  bool scan(const Marker& marker, const SearchLimits& /*limits*/, LaneScores& scores) const {
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      const Optimum optimum =
          find_optimum(marker.pattern, marker.pattern, lane_labels(labels_, lane), min_kept_);
      scores.n_pos[lane] = static_cast<double>(optimum.whole.n_pos);
      scores.concordance[lane] = static_cast<double>(optimum.whole.concordance);
      scores.whole[lane] = static_cast<float>(optimum.of_whole.strength(optimum.whole));
      scores.best[lane] = static_cast<float>(optimum.of_best.strength(optimum.best));
    }
    return true;
  }

 private:
  MinKept min_kept_;
  const LabelBlock& labels_;
};

}  // namespace rocrange
