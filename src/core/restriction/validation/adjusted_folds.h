// cross_validated_rauc() under a study's design: ranges are chosen by the adjusted statistic, and
// the held-out samples are compared as the design compares them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../roc/adjusted.h"
#include "../statistic/weighted.h"
#include "cross_validation.h"

namespace rocrange {

// `ranking` is of the relabelled `cohort`, on the searched scale. `choose_ranges` serves where that
// cohort is exchangeable.
inline double cross_validated_rauc(const Ranking& ranking, const Cohort& cohort,
                                   const Optimum& optimum, MinKept min_kept,
                                   ChooseRanges choose_ranges, const AdjustedMarker& adjusted) {
  constexpr std::uint32_t kUnranked = ~std::uint32_t{0};
  std::vector<std::uint32_t> rank_of_row(cohort.n_rows(), kUnranked);
  std::vector<std::uint32_t> tie_of_rank(ranking.size());
  for (std::uint32_t rank = 0, tie = 0; rank < ranking.size(); ++rank) {
    rank_of_row[cohort[ranking.order[rank]].row] = rank;
    tie_of_rank[rank] = tie;
    tie += static_cast<std::uint32_t>(rank + 1 == ranking.ends[tie]);
  }
  const auto search = [&](const FoldedMarker& marker, Ranking training) {
    for (std::uint32_t& rank : training.order) rank = ranking.order[rank];
    return estimated_optimum(training, cohort, marker.min_kept);
  };

  const Cohort& compared = adjusted.cohort();
  std::vector<std::uint8_t> folds(compared.size());
  std::vector<double> weights(compared.size());
  Moments aucs;
  bool has_pairs = false;
  for_each_repeat(ranking, cohort, optimum, min_kept, [&](const FoldedMarker& marker) {
    const FoldRanges ranges = cohort.is_exchangeable() && !cohort.has_regions()
                                  ? choose_ranges(marker)
                                  : choose_ranges_by(marker, search);
    for (std::uint32_t i = 0; i < compared.size(); ++i) {
      const std::uint32_t rank = rank_of_row[compared[i].row];
      if (rank == kUnranked) continue;
      folds[i] = marker.folds[rank];
      const KeptTies& range = ranges[folds[i]];
      weights[i] = tie_of_rank[rank] >= range.first && tie_of_rank[rank] <= range.last
                       ? adjusted.pair_weight(i)
                       : 0;
    }
    const auto counts = adjusted.pairs().count_by<kFolds>(
        [&](std::uint32_t i) { return folds[i]; }, [&](std::uint32_t i) { return weights[i]; });
    for (std::uint32_t fold = 0; fold < marker.n_folds; ++fold) {
      has_pairs |= counts[fold].pairs > 0;
      const double auc = counts[fold].pairs > 0 ? counts[fold].auc() : 0.5;
      aucs.add(ranges[fold].rising ? auc : 1 - auc);
    }
  });
  return has_pairs ? aucs.mean() : kNaN;
}

}  // namespace rocrange
