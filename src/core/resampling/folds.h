// Folds for cross-validation. Each class and each large stratum is spread evenly, and matched sets
// and subjects stay whole.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../numerics/random.h"
#include "units.h"

namespace rocrange {

using Folds = std::vector<std::uint8_t>;

// Deals the listed samples into folds. A deal depends only on the random stream and on the order of
// the list, so a list in rank order gives folds that ignore the order of the rows.
class FoldDealer {
 public:
  // The class that leads is dealt first.
  FoldDealer(const Cohort& cohort, const std::vector<std::uint32_t>& samples, bool positive_leads)
      : units_(cohort, samples, Within::classes, positive_leads), cards_(units_.count) {
    allow_interrupt(samples.size());
    std::vector<std::uint32_t> card_of_unit(units_.count);
    std::uint32_t card = 0;
    for (const auto& pool : units_.pools) {
      for (const std::uint32_t unit : pool) card_of_unit[unit] = card++;
    }
    card_of_listed_.reserve(samples.size());
    for (const std::uint32_t unit : units_.of_listed) card_of_listed_.push_back(card_of_unit[unit]);
  }

  // With more folds than this, some would lack a class.
  std::uint32_t most_folds() const { return units_.n_in_smaller_class; }

  // The fold of each listed sample, from 0 to below `n_folds`, which is at most 256.
  void deal(std::uint32_t n_folds, RandomStream& random, Folds& folds) {
    for (std::uint32_t card = 0, fold = 0; card < cards_.size(); ++card) {
      cards_[card] = static_cast<std::uint8_t>(fold);
      fold = fold + 1 == n_folds ? 0 : fold + 1;
    }
    std::uint8_t* first = cards_.data();
    for (const auto& pool : units_.pools) {
      shuffle(first, pool.size(), random);
      first += pool.size();
    }
    folds.resize(card_of_listed_.size());
    for (std::size_t i = 0; i < folds.size(); ++i) folds[i] = cards_[card_of_listed_[i]];
  }

 private:
  Units units_;
  Folds cards_;
  std::vector<std::uint32_t> card_of_listed_;
};

// The fold of each sample of the cohort.
inline Folds deal_folds(const Cohort& cohort, std::uint32_t n_folds, RandomStream random) {
  Folds folds;
  FoldDealer(cohort, all_samples(cohort), false).deal(n_folds, random, folds);
  return folds;
}

}  // namespace rocrange
