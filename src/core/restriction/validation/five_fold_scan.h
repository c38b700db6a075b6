// A fast path for choose_ranges_one_by_one(): all five folds in one pass, two to a vector.
//
// It compares strengths as doubles. Up to 16,384 samples their terms are exact, so equal strengths
// round alike. Beyond that, two parts whose strengths agree to 15 digits may change places.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "cross_validation.h"

namespace rocrange {

namespace detail {

using FoldPair = double __attribute__((vector_size(16)));
constexpr std::size_t kFoldPairs = (kFolds + 1) / 2;
using AllFolds = std::array<FoldPair, kFoldPairs>;

// For a sample of each fold, 1 in the folds that train on it.
constexpr std::array<AllFolds, kFolds> kTrains = {{{{{0, 1}, {1, 1}, {1, 1}}},
                                                   {{{1, 0}, {1, 1}, {1, 1}}},
                                                   {{{1, 1}, {0, 1}, {1, 1}}},
                                                   {{{1, 1}, {1, 0}, {1, 1}}},
                                                   {{{1, 1}, {1, 1}, {0, 1}}}}};

// A fold's best part on one side.
struct BestOfSide {
  double strength = 0;
  double concordance = 0;  // as the part grows, so negated for HIGH
  double size = 0;
  std::uint32_t edge = 0;  // the last tie that it took in before the next training sample's
};

// Two folds' parts as they grow, and the best of each so far.
struct GrowingPair {
  FoldPair fewest, size, n_pos, concordance;
  FoldPair strength, best_concordance, best_size, edge;

  void take_in(FoldPair tied, FoldPair tied_pos, double tie) {
    concordance += tied_pos * size - tied * n_pos;
    n_pos += tied_pos;
    size += tied;
    const FoldPair now = concordance * concordance / (n_pos * (size - n_pos) * (size + 1));
    const auto is_best = (now >= strength) & (size >= fewest);
    strength = is_best ? now : strength;
    best_concordance = is_best ? concordance : best_concordance;
    best_size = is_best ? size : best_size;
    edge = is_best ? FoldPair{tie, tie} : edge;
  }
};

// There is no branch on the data but at ties.
template <Side kSide>
std::array<BestOfSide, kFolds> search_side(const FoldedMarker& marker,
                                           const std::array<std::uint32_t, kFolds>& fewest) {
  std::array<GrowingPair, kFoldPairs> pairs{};
  for (std::uint32_t fold = 0; fold < kFolds; ++fold)
    pairs[fold / 2].fewest[fold % 2] = fewest[fold];
  for (std::uint32_t step = 0; step < marker.n_ties(); ++step) {
    const std::uint32_t tie = kSide == Side::low ? step : marker.n_ties() - 1 - step;
    AllFolds tied{};
    AllFolds tied_pos{};
    for (std::uint32_t rank = marker.start_of(tie); rank < marker.ends[tie]; ++rank) {
      const AllFolds& trains = kTrains[marker.folds[rank]];
      const auto positive = static_cast<double>(marker.positive[rank]);
#pragma GCC unroll 3
      for (std::size_t p = 0; p < kFoldPairs; ++p) {
        tied[p] += trains[p];
        tied_pos[p] += trains[p] * positive;
      }
    }
#pragma GCC unroll 3
    for (std::size_t p = 0; p < kFoldPairs; ++p) pairs[p].take_in(tied[p], tied_pos[p], tie);
  }
  std::array<BestOfSide, kFolds> best;
  for (std::uint32_t fold = 0; fold < kFolds; ++fold) {
    const GrowingPair& pair = pairs[fold / 2];
    best[fold] = {pair.strength[fold % 2], pair.best_concordance[fold % 2],
                  pair.best_size[fold % 2], static_cast<std::uint32_t>(pair.edge[fold % 2])};
  }
  return best;
}

inline KeptTies better_side(const FoldedMarker& marker, std::uint32_t fold, const BestOfSide& low,
                            const BestOfSide& high) {
  const bool is_low = std::pair(low.strength, low.size) > std::pair(high.strength, high.size);
  const BestOfSide& best = is_low ? low : high;
  if (best.strength == 0) return {};
  const bool rising = is_low ? best.concordance > 0 : best.concordance < 0;
  const std::uint32_t top = marker.n_ties() - 1;
  if (best.edge == (is_low ? top : 0)) return {0, top, rising};
  const auto is_held_out = [&](std::uint32_t tie) {
    return std::all_of(marker.folds.begin() + marker.start_of(tie),
                       marker.folds.begin() + marker.ends[tie],
                       [&](std::uint8_t of_sample) { return of_sample == fold; });
  };
  std::uint32_t last_trained = best.edge;
  while (is_held_out(last_trained)) last_trained = is_low ? last_trained - 1 : last_trained + 1;
  return is_low ? ties_beside_cut(Side::low, last_trained, best.edge + 1, top + 1, rising)
                : ties_beside_cut(Side::high, best.edge - 1, last_trained, top + 1, rising);
}

}  // namespace detail

inline FoldRanges choose_ranges_at_once(const FoldedMarker& marker) {
  std::array<std::uint32_t, kFolds> fewest{};
  if (marker.min_kept.limit > 0) {
    fewest.fill(static_cast<std::uint32_t>(marker.folds.size()));
    for (const std::uint8_t fold : marker.folds) --fewest[fold];
    for (std::uint32_t& n_training : fewest) n_training = marker.min_kept.of(n_training);
  }
  const auto lows = detail::search_side<Side::low>(marker, fewest);
  const auto highs = detail::search_side<Side::high>(marker, fewest);
  FoldRanges ranges;
  for (std::uint32_t fold = 0; fold < marker.n_folds; ++fold) {
    ranges[fold] = detail::better_side(marker, fold, lows[fold], highs[fold]);
  }
  return ranges;
}

}  // namespace rocrange
