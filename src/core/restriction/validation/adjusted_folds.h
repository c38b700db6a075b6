// held_out_pairs() under a study's design, which compares the samples as the design does.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "../../roc/estimator.h"
#include "cross_validation.h"

namespace rocrange {

// `marker` is of the relabelled cohort, on the searched scale.
inline HeldOutPairs adjusted_held_out_pairs(const FoldedMarker& marker, const FoldRanges& ranges,
                                            const Estimator& estimator) {
  struct Place {
    std::uint32_t rank = 0;
    std::uint32_t tie = ~std::uint32_t{0};  // in no range, for a sample that is not relabelled
  };
  std::vector<Place> of_row(marker.cohort.n_rows());
  for (std::uint32_t rank = 0, tie = 0; rank < marker.ranking.size(); ++rank) {
    allow_interrupt_at(rank);
    of_row[marker.cohort[marker.ranking.order[rank]].row] = {rank, tie};
    tie += static_cast<std::uint32_t>(rank + 1 == marker.ranking.ends[tie]);
  }
  return estimator.pairs().count_by<kSplits>([&](std::uint32_t sample, auto add) {
    const Place place = of_row[estimator.cohort()[sample].row];
    const std::array<double, 2> weights{0, estimator.pair_weight(sample)};
#pragma GCC unroll 6
    for (std::uint32_t repeat = 0; repeat < kRepeats; ++repeat) {
      const std::uint32_t split = marker.split_without(repeat, place.rank);
      add(split, weights[ranges[split].keeps(place.tie)]);
    }
  });
}

}  // namespace rocrange
