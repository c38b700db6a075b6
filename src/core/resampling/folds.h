// Folds for cross-validation. Each class and each large stratum is spread evenly, and matched sets
// and subjects stay whole.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <vector>

#include "../numerics/random.h"
#include "units.h"

namespace rocrange {

using Folds = std::vector<std::uint8_t>;

// Deals the listed samples into folds. A deal depends only on the random stream and on the order of
// the list. For a list in rank order, whose ties end at `tie_ends`, it ignores the order of the
// rows.
class FoldDealer {
 public:
  // The class that leads is dealt first.
  FoldDealer(const Cohort& cohort, const std::vector<std::uint32_t>& samples, bool positive_leads,
             const std::vector<std::uint32_t>& tie_ends = {})
      : units_(cohort, samples, Within::classes, positive_leads), cards_(units_.count) {
    allow_interrupt(samples.size());
    if (!tie_ends.empty() && cohort.has_design())
      order_by_ranks(cohort, samples, positive_leads, tie_ends);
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
  // Tied units differ in their other samples, their follow-up and their strata. They are told apart
  // by a hash of those, and not by their numbers.
  void order_by_ranks(const Cohort& cohort, const std::vector<std::uint32_t>& samples,
                      bool positive_leads, const std::vector<std::uint32_t>& tie_ends) {
    struct Key {
      std::uint32_t first_tie = ~std::uint32_t{0};
      std::uint32_t stratum = 0;
      std::uint64_t hash = 0;
    };
    std::vector<Key> keys(units_.count);
    std::vector<std::uint64_t> of_stratum(cohort.n_strata());
    for (std::uint32_t rank = 0, tie = 0; rank < samples.size(); ++rank) {
      allow_interrupt_at(rank);
      tie += static_cast<std::uint32_t>(rank == tie_ends[tie]);
      const Sample& sample = cohort[samples[rank]];
      const std::uint64_t hash =
          scramble(std::uint64_t{2} * tie + (sample.positive == positive_leads ? 1 : 2));
      const double time = cohort.is_censored() ? cohort.time(samples[rank]) : 0;
      std::uint64_t time_bits = 0;
      std::memcpy(&time_bits, &time, sizeof time);
      Key& key = keys[units_.of_listed[rank]];
      key = {std::min(key.first_tie, tie), sample.stratum, key.hash + scramble(hash ^ time_bits)};
      of_stratum[sample.stratum] += hash;
    }
    const auto is_before = [&](std::uint32_t a, std::uint32_t b) {
      return std::tie(keys[a].first_tie, keys[a].hash, of_stratum[keys[a].stratum]) <
             std::tie(keys[b].first_tie, keys[b].hash, of_stratum[keys[b].stratum]);
    };
    auto& pools = units_.pools;
    for (auto& pool : pools) {
      if (!std::is_sorted(pool.begin(), pool.end(), is_before))
        std::sort(pool.begin(), pool.end(), is_before);
    }
    const auto per_kind = static_cast<std::ptrdiff_t>(pools.size() / Units::kKinds);
    for (auto first = pools.begin(); first != pools.end(); first += per_kind) {
      std::sort(first, first + per_kind, [&](const auto& a, const auto& b) {
        return !a.empty() && (b.empty() || is_before(a[0], b[0]));
      });
    }
  }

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
