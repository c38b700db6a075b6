// Bootstrap samples, as new weights on the same cohort, so that nothing is sorted again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../numerics/executor.h"
#include "../numerics/random.h"
#include "units.h"

namespace rocrange {

// How many replicates to draw, and how. Replicate b depends on the seed and b alone.
struct BootPlan {
  std::size_t n_boot = 0;
  std::uint64_t seed = 0;
  Within within = Within::classes;
};

// Draws units with replacement. A row whose weight is a count is that many units.
class Resampler {
 public:
  Resampler(const Cohort& cohort, Within within)
      : cohort_(cohort),
        units_(cohort, all_samples(cohort), within),
        weight_of_draw_(units_.count, 1) {
    for (auto& pool : units_.pools) {
      if (!cohort.has_clusters()) pool = copies_of(pool);
      n_draws_ += pool.size();
    }
  }

  std::size_t n_draws() const { return n_draws_; }

  // The weight of each sample in one replicate.
  void draw(RandomStream& random, std::vector<double>& weights) const {
    weights.assign(units_.count, 0);
    for (const auto& pool : units_.pools) {
      const auto size = static_cast<std::uint32_t>(pool.size());
      for (std::uint32_t i = 0; i < size; ++i) {
        const std::uint32_t unit = pool[random.below(size)];
        weights[unit] += weight_of_draw_[unit];
      }
    }
    if (cohort_.has_clusters()) weights = spread_over_samples(weights);
  }

 private:
  std::vector<std::uint32_t> copies_of(const std::vector<std::uint32_t>& samples) {
    std::vector<std::uint32_t> copies;
    for (const std::uint32_t sample : samples) {
      copies.insert(copies.end(), static_cast<std::size_t>(cohort_.copies(sample)), sample);
      weight_of_draw_[sample] = cohort_.weight_of_copy(sample);
    }
    return copies;
  }

  std::vector<double> spread_over_samples(const std::vector<double>& times_drawn) const {
    std::vector<double> weights(cohort_.size());
    for (std::uint32_t sample = 0; sample < cohort_.size(); ++sample) {
      weights[sample] = times_drawn[units_.of_listed[sample]] * cohort_.weight(sample);
    }
    return weights;
  }

  const Cohort& cohort_;
  Units units_;
  std::vector<double> weight_of_draw_;
  std::size_t n_draws_ = 0;
};

// One bootstrap sample. `random` has been used for its draw, and may be used for more.
struct Replicate {
  std::size_t index;
  const std::vector<double>& weights;
  RandomStream& random;
};

// Calls visit(replicate, scratch) for each replicate, with a `Scratch` that no other thread has at
// the time. Reports one unit of work.
template <class Scratch, class Visit>
void for_each_replicate(const Cohort& cohort, const BootPlan& plan, Executor& executor,
                        Visit visit) {
  const Resampler resampler(cohort, plan.within);
  const std::size_t per_item = 50000 / (resampler.n_draws() + cohort.size() + 200);
  for_each_range(executor, plan.n_boot, per_item, 1, [&](std::size_t first, std::size_t last) {
    std::vector<double> weights;
    Scratch scratch{};
    for (std::size_t index = first; index < last; ++index) {
      RandomStream random(plan.seed, index);
      resampler.draw(random, weights);
      visit(Replicate{index, weights, random}, scratch);
    }
  });
}

}  // namespace rocrange
