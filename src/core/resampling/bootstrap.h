// Bootstrap samples, as new weights on the same cohort, so that nothing is sorted again.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../numerics/draws.h"
#include "../numerics/executor.h"
#include "units.h"

namespace rocrange {

// How many replicates to draw, and how. Replicate b depends on the seed and b alone.
struct BootPlan {
  std::size_t n_boot = 0;
  std::uint64_t seed = 0;
  Within within = Within::classes;
};

// Draws units with replacement. A single row whose weight is a count is that many units. A sample
// that was drawn by regions has fixed numbers of those, and not of the classes.
class Resampler {
 public:
  Resampler(const Cohort& cohort, Within within)
      : cohort_(cohort),
        units_(cohort, all_samples(cohort),
               cohort.has_regions() && within == Within::classes ? Within::regions : within),
        redraws_regions_(within != Within::components),
        weight_of_draw_(units_.count, 1) {
    std::vector<std::size_t> copies(units_.count, 1);
    for (std::uint32_t sample = 0; sample < cohort.size(); ++sample) {
      if (cohort.is_in_cluster(sample)) continue;
      copies[units_.of_listed[sample]] = static_cast<std::size_t>(cohort.copies(sample));
      weight_of_draw_[units_.of_listed[sample]] = cohort.weight_of_copy(sample);
    }
    for (auto& pool : units_.pools) {
      for (const std::uint32_t unit : std::exchange(pool, {}))
        pool.insert(pool.end(), copies[unit], unit);
      n_draws_ += pool.size();
    }
  }

  std::size_t n_draws() const { return n_draws_; }

  // One replicate, laid out as Cohort::weights() is.
  void draw(RandomStream& random, std::vector<double>& weights) const {
    weights.assign(units_.count, 0);
    for (const auto& pool : units_.pools) {
      const auto size = static_cast<std::uint32_t>(pool.size());
      for (std::uint32_t i = 0; i < size; ++i) {
        const std::uint32_t unit = pool[random.below(size)];
        weights[unit] += weight_of_draw_[unit];
      }
    }
    if (cohort_.has_clusters()) weights = weights_of_samples(weights);
    // Gamma variates give the regions' shares the variance of multinomial counts.
    for (std::size_t k = 0; k < cohort_.n_regions(); ++k) {
      const double count = cohort_.region_counts()[k];
      weights.push_back(redraws_regions_ && count > 0
                            ? std::exp(Draws(random.next(), k).log_gamma(count))
                            : count);
    }
  }

 private:
  std::vector<double> weights_of_samples(const std::vector<double>& of_units) const {
    std::vector<double> weights(cohort_.size());
    for (std::uint32_t i = 0; i < cohort_.size(); ++i)
      weights[i] =
          of_units[units_.of_listed[i]] * (cohort_.is_in_cluster(i) ? cohort_.weight(i) : 1);
    return weights;
  }

  const Cohort& cohort_;
  Units units_;
  bool redraws_regions_;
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
