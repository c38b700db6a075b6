// Bootstrap replicates as new weights on the same samples, so that nothing is sorted again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../executor.h"
#include "../random.h"
#include "curve.h"

namespace rocrange {

struct BootPlan {
  std::size_t n_boot = 0;
  std::uint64_t seed = 0;
  bool stratified = true;
};

class Resampler {
 public:
  Resampler(const WeightedCohort& samples, bool stratified) : pools_(stratified ? 2 : 1) {
    for (std::uint32_t sample = 0; sample < samples.cohort.size(); ++sample) {
      auto& pool = pools_[stratified && samples.cohort[sample].positive ? 1 : 0];
      pool.insert(pool.end(), static_cast<std::size_t>(samples.copies(sample)), sample);
      weight_of_copy_.push_back(samples.weight_of_copy(sample));
    }
  }

  std::size_t n_draws() const { return pools_.front().size() + pools_.back().size(); }

  // The weight of each sample in one replicate.
  void draw(RandomStream& random, std::vector<double>& weights) const {
    weights.assign(weight_of_copy_.size(), 0);
    for (const auto& pool : pools_) {
      const auto size = static_cast<std::uint32_t>(pool.size());
      for (std::uint32_t i = 0; i < size; ++i) {
        const std::uint32_t sample = pool[random.below(size)];
        weights[sample] += weight_of_copy_[sample];
      }
    }
  }

 private:
  std::vector<std::vector<std::uint32_t>> pools_;
  std::vector<double> weight_of_copy_;
};

// One replicate's samples, and scratch space for its curves.
struct Replicate {
  std::size_t index = 0;
  std::vector<double> weights;
  Curve traced;

  const Curve& curve(const Scores& scores) {
    scores.trace([from = weights.data()](std::uint32_t sample) { return from[sample]; }, traced);
    return traced;
  }
};

// Calls visit(replicate, random) for each replicate. Reports one unit of work.
template <class Visit>
void for_each_replicate(const WeightedCohort& samples, const BootPlan& plan, Executor& executor,
                        Visit visit) {
  const Resampler resampler(samples, plan.stratified);
  const std::size_t per_item = 50000 / (resampler.n_draws() + 200);
  for_each_range(executor, plan.n_boot, per_item, 1, [&](std::size_t first, std::size_t last) {
    Replicate replicate;
    for (replicate.index = first; replicate.index < last; ++replicate.index) {
      RandomStream random(plan.seed, replicate.index);
      resampler.draw(random, replicate.weights);
      visit(replicate, random);
    }
  });
}

}  // namespace rocrange
