// Folds for cross-validation. Each class is spread evenly, and a subject's samples stay together.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "../cohort.h"
#include "../random.h"

namespace rocrange {

using Folds = std::vector<std::uint8_t>;

// Deals the listed samples into folds. A deal depends only on the random stream and on the order of
// the list, so a list in rank order gives folds that ignore the order of the rows.
class FoldDealer {
 public:
  // The class that leads is dealt first.
  FoldDealer(const Cohort& cohort, const std::vector<std::uint32_t>& samples, bool positive_leads)
      : places_(samples.size()) {
    constexpr std::uint32_t kUnseen = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint32_t> seen_at(cohort.has_subjects() ? cohort.n_subjects() : 0, kUnseen);
    for (std::uint32_t i = 0; i < samples.size(); ++i) {
      if (cohort.has_subjects()) {
        std::uint32_t& first = seen_at[cohort.subject(samples[i])];
        if (first != kUnseen) {
          places_[i] = places_[first];
          continue;
        }
        first = i;
      }
      const std::uint32_t pool = cohort[samples[i]].positive == positive_leads ? 0 : 1;
      places_[i] = {pool, pool_sizes_[pool]++};
    }
  }

  // The fold of each listed sample, from 0 to below `n_folds`, which is at most 256.
  void deal(std::uint32_t n_folds, RandomStream& random, Folds& folds) {
    cards_.resize(pool_sizes_[0] + pool_sizes_[1]);
    for (std::uint32_t card = 0, fold = 0; card < cards_.size(); ++card) {
      cards_[card] = static_cast<std::uint8_t>(fold);
      fold = fold + 1 == n_folds ? 0 : fold + 1;
    }
    const std::array<std::uint8_t*, 2> pools{cards_.data(), cards_.data() + pool_sizes_[0]};
    for (const std::size_t pool : {0, 1}) shuffle(pools[pool], pool_sizes_[pool], random);
    folds.resize(places_.size());
    for (std::size_t i = 0; i < folds.size(); ++i) {
      folds[i] = pools[places_[i].pool][places_[i].member];
    }
  }

 private:
  struct Place {
    std::uint32_t pool = 0;
    std::uint32_t member = 0;
  };

  std::vector<Place> places_;
  std::array<std::uint32_t, 2> pool_sizes_{};
  Folds cards_;
};

// The fold of each sample of the cohort.
inline Folds deal_folds(const Cohort& cohort, std::uint32_t n_folds, RandomStream random) {
  std::vector<std::uint32_t> samples(cohort.size());
  std::iota(samples.begin(), samples.end(), 0);
  Folds folds;
  FoldDealer(cohort, samples, false).deal(n_folds, random, folds);
  return folds;
}

}  // namespace rocrange
