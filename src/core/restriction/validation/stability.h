// How the optimum moves when the samples are drawn again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../numerics/intervals.h"
#include "../../resampling/bootstrap.h"
#include "../statistic/weighted.h"

namespace rocrange {

// The part that one bootstrap sample chose.
struct Restriction {
  Side side = Side::all;
  double threshold = kNaN;
};

// Writes to `drawn` the ranking with each sample as often as it was drawn.
inline void repeat_samples(const Ranking& ranking, const std::vector<double>& times,
                           Ranking& drawn) {
  drawn.order.clear();
  drawn.ends.clear();
  std::uint32_t rank = 0;
  for (const std::uint32_t end : ranking.ends) {
    const std::uint32_t before = drawn.size();
    for (; rank < end; ++rank) {
      const std::uint32_t sample = ranking.order[rank];
      drawn.order.insert(drawn.order.end(), static_cast<std::size_t>(times[sample]), sample);
    }
    if (drawn.size() > before) drawn.ends.push_back(drawn.size());
  }
}

// `marker` is on the searched scale, and `all` is the relabelled cohort.
inline std::vector<Restriction> bootstrap_optimum(const Column& marker, const Cohort& all,
                                                  MinKept min_kept, const BootPlan& plan,
                                                  Executor& executor) {
  const Cohort cohort = all.complete_in(marker);
  const Ranking ranking = rank_marker(marker, cohort);
  std::vector<Restriction> found(plan.n_boot);
  executor.start_stage("stability", 1);
  const auto search = [&](const Replicate& replicate, Ranking& drawn) {
    repeat_samples(ranking, replicate.weights, drawn);
    const Part best = estimated_optimum(drawn, cohort, min_kept).best;
    found[replicate.index] = {best.side, threshold_of(best, drawn, marker, cohort)};
  };
  for_each_replicate<Ranking>(cohort, plan, executor, search);
  return found;
}

// The share of the replicates that chose a side, and the percentile interval of their thresholds.
struct Stability {
  double share = 0;
  Estimate threshold;
};

inline Stability stability_of(Side side, const std::vector<Restriction>& replicates,
                              double confidence) {
  std::vector<double> thresholds;
  for (const Restriction& replicate : replicates) {
    if (replicate.side == side) thresholds.push_back(replicate.threshold);
  }
  return {static_cast<double>(thresholds.size()) / static_cast<double>(replicates.size()),
          side == Side::all ? Estimate{} : percentile_interval(kNaN, thresholds, confidence)};
}

}  // namespace rocrange
