// How the optimum moves when the samples are drawn again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../roc/resample.h"
#include "scan.h"

namespace rocrange {

struct Restriction {
  Side side = Side::all;
  double threshold = kNaN;
};

// The ranking with each sample as often as it was drawn.
inline Ranking repeat_samples(const Ranking& ranking, const std::vector<double>& times) {
  Ranking drawn;
  std::uint32_t rank = 0;
  for (const std::uint32_t end : ranking.ends) {
    const std::uint32_t before = drawn.size();
    for (; rank < end; ++rank) {
      const std::uint32_t sample = ranking.order[rank];
      drawn.order.insert(drawn.order.end(), static_cast<std::size_t>(times[sample]), sample);
    }
    if (drawn.size() > before) drawn.ends.push_back(drawn.size());
  }
  return drawn;
}

inline std::vector<Restriction> bootstrap_optimum(const Column& marker, const Cohort& all,
                                                  MinKept min_kept, const BootPlan& plan,
                                                  Executor& executor) {
  const WeightedCohort samples = WeightedCohort{all}.complete_in({marker});
  const Ranking ranking = rank_marker(marker, samples.cohort);
  std::vector<Restriction> found(plan.n_boot);
  executor.start_stage("stability", 1);
  for_each_replicate(samples, plan, executor, [&](Replicate& replicate, RandomStream& /*more*/) {
    const Ranking drawn = repeat_samples(ranking, replicate.weights);
    const Part best = find_optimum(drawn, observed_labels(samples.cohort), min_kept).best;
    found[replicate.index] = {best.side, threshold_of(best, drawn, marker, samples.cohort)};
  });
  return found;
}

}  // namespace rocrange
