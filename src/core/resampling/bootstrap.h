// Bootstrap samples, as new weights on the same cohort, so that nothing is sorted again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../cohort.h"
#include "../executor.h"
#include "../random.h"

namespace rocrange {

// The groups whose sizes every replicate keeps.
enum class Within : std::uint8_t { cohort, classes, strata };

// How many replicates to draw, and how. Replicate b depends on the seed and b alone.
struct BootPlan {
  std::size_t n_boot = 0;
  std::uint64_t seed = 0;
  Within within = Within::classes;
};

// Draws samples with replacement, or whole subjects if the cohort has any.
class Resampler {
 public:
  Resampler(const Cohort& cohort, Within within)
      : cohort_(cohort), pools_(within == Within::strata ? cohort.n_strata() : kClassPools) {
    const std::vector<std::uint32_t> pool_of = pools_of_subjects(within);
    for (std::uint32_t subject = 0; subject < pool_of.size(); ++subject) {
      if (pool_of[subject] == kNoPool) continue;
      const auto copies =
          static_cast<std::size_t>(cohort.has_subjects() ? 1 : cohort.copies(subject));
      pools_[pool_of[subject]].insert(pools_[pool_of[subject]].end(), copies, subject);
      weight_of_draw_.resize(pool_of.size(), 1);
      if (!cohort.has_subjects()) weight_of_draw_[subject] = cohort.weight_of_copy(subject);
      n_draws_ += copies;
    }
  }

  std::size_t n_draws() const { return n_draws_; }

  // The weight of each sample in one replicate.
  void draw(RandomStream& random, std::vector<double>& weights) const {
    weights.assign(weight_of_draw_.size(), 0);
    for (const auto& pool : pools_) {
      const auto size = static_cast<std::uint32_t>(pool.size());
      for (std::uint32_t i = 0; i < size; ++i) {
        const std::uint32_t subject = pool[random.below(size)];
        weights[subject] += weight_of_draw_[subject];
      }
    }
    if (cohort_.has_subjects()) weights = spread_over_samples(weights);
  }

 private:
  // Negative, positive, and subjects with samples of both classes.
  static constexpr std::uint32_t kClassPools = 3;
  static constexpr std::uint32_t kNoPool = ~std::uint32_t{0};

  std::vector<std::uint32_t> pools_of_subjects(Within within) const {
    std::vector<std::uint32_t> pool_of(cohort_.n_subjects(), kNoPool);
    for (std::uint32_t sample = 0; sample < cohort_.size(); ++sample) {
      std::uint32_t& pool = pool_of[cohort_.subject(sample)];
      if (within == Within::classes) {
        const auto own = static_cast<std::uint32_t>(cohort_[sample].positive);
        pool = pool == kNoPool || pool == own ? own : kClassPools - 1;
      } else {
        pool = within == Within::strata ? cohort_[sample].stratum : 0;
      }
    }
    return pool_of;
  }

  std::vector<double> spread_over_samples(const std::vector<double>& times_drawn) const {
    std::vector<double> weights(cohort_.size());
    for (std::uint32_t sample = 0; sample < cohort_.size(); ++sample) {
      weights[sample] = times_drawn[cohort_.subject(sample)] * cohort_.weight(sample);
    }
    return weights;
  }

  const Cohort& cohort_;
  std::vector<std::vector<std::uint32_t>> pools_;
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
