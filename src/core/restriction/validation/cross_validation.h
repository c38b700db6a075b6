// The rAUC that a marker's best restriction reaches on samples that did not choose it.
//
// Folds are dealt by rank within each class, and a threshold lies midway in rank. The deal is
// seeded from the marker's own sequence of classes, so the result is the same in every run, row
// order and monotone transform, and yet no two markers share the luck of one deal.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "../../numerics/intervals.h"
#include "../../resampling/folds.h"
#include "../../roc/pairs.h"
#include "../statistic/weighted.h"

namespace rocrange {

constexpr std::uint32_t kFolds = 5;
constexpr std::uint32_t kRepeats = 6;

// A split holds out one fold of one repeat. They are numbered repeat by repeat.
constexpr std::uint32_t kSplits = kFolds * kRepeats;

// A marker's samples, named by their rank, and their folds in each repeat.
struct FoldedMarker {
  const Ranking& ranking;
  const Cohort& cohort;
  std::vector<std::uint8_t> positive;
  std::array<Folds, kRepeats> folds;
  std::uint32_t n_folds = 0;  // at most kFolds
  MinKept min_kept;           // a share

  std::uint32_t split_without(std::uint32_t repeat, std::uint32_t rank) const {
    return repeat * kFolds + folds[repeat][rank];
  }
};

// The ties that a split's training samples chose to keep, and the direction that they showed there.
// The default keeps nothing.
struct KeptTies {
  std::uint32_t first = 1;
  std::uint32_t last = 0;
  bool rising = true;

  // 1 or 0, without a branch.
  int keeps(std::uint32_t tie) const {
    return static_cast<int>(tie >= first) & static_cast<int>(tie <= last);
  }
};

using FoldRanges = std::array<KeptTies, kSplits>;
using ChooseRanges = FoldRanges (*)(const FoldedMarker&);

// For a cut between two ties that have training samples, with only held-out samples between them.
// Each part takes the nearer half of those.
inline KeptTies ties_beside_cut(Side side, std::uint32_t tie_below, std::uint32_t tie_above,
                                std::uint32_t n_ties, bool rising) {
  const std::uint32_t first_high = (tie_below + tie_above + 1) / 2;
  return side == Side::low ? KeptTies{0, first_high - 1, rising}
                           : KeptTies{first_high, n_ties - 1, rising};
}

inline KeptTies choose_range(const FoldedMarker& marker, std::uint32_t split) {
  Ranking training;
  std::vector<std::uint32_t> tie_of;
  for (auto* list : {&training.order, &training.ends, &tie_of})
    list->reserve(marker.ranking.size());
  for (std::uint32_t tie = 0; tie < marker.ranking.n_ties(); ++tie) {
    const std::uint32_t before = training.size();
    for (std::uint32_t rank = marker.ranking.start_of(tie); rank < marker.ranking.start_of(tie + 1);
         ++rank) {
      if (marker.split_without(split / kFolds, rank) != split)
        training.order.push_back(marker.ranking.order[rank]);
    }
    tie_of.resize(training.size(), tie);
    if (training.size() > before) training.ends.push_back(training.size());
  }
  const Optimum optimum = estimated_optimum(training, marker.cohort, marker.min_kept);
  const Part& best = optimum.best;
  if (optimum.of_best.signal(best) == 0) return {};
  const bool rising = optimum.of_best.gap(best) > 0;
  if (best.side == Side::all) return {0, marker.ranking.n_ties() - 1, rising};
  const std::int64_t n_below = best.side == Side::low ? best.size() : training.size() - best.size();
  return ties_beside_cut(best.side, tie_of[n_below - 1], tie_of[n_below], marker.ranking.n_ties(),
                         rising);
}

// The plain way, which defines the result: the reference scan on each split's training samples.
inline FoldRanges choose_ranges_one_by_one(const FoldedMarker& marker) {
  FoldRanges ranges;
  for (std::uint32_t split = 0; split < kSplits; ++split) {
    if (split % kFolds < marker.n_folds) ranges[split] = choose_range(marker, split);
  }
  return ranges;
}

// The pairs among each split's held-out samples within its range, for higher values.
using HeldOutPairs = std::array<PairCount, kSplits>;

inline HeldOutPairs held_out_pairs(const FoldedMarker& marker, const FoldRanges& ranges) {
  std::array<Part, kSplits> parts{};
  const auto take_in = [&](std::uint32_t split, std::uint32_t tie, std::int64_t n_neg,
                           std::int64_t n_pos) {
    const std::int64_t is_kept = ranges[split].keeps(tie);
    Part& part = parts[split];
    part.concordance += is_kept * (n_pos * part.n_neg - n_neg * part.n_pos);
    part.n_pos += is_kept * n_pos;
    part.n_neg += is_kept * n_neg;
  };
  for (std::uint32_t tie = 0; tie < marker.ranking.n_ties(); ++tie) {
    allow_interrupt_at(tie);
    const std::uint32_t start = marker.ranking.start_of(tie);
    const std::uint32_t end = marker.ranking.start_of(tie + 1);
    if (end - start == 1) {
      const std::int64_t positive = marker.positive[start];
      for (std::uint32_t repeat = 0; repeat < kRepeats; ++repeat)
        take_in(marker.split_without(repeat, start), tie, 1 - positive, positive);
      continue;
    }
    std::array<std::array<std::uint32_t, 2>, kSplits> n{};
    for (std::uint32_t rank = start; rank < end; ++rank) {
#pragma GCC unroll 6
      for (std::uint32_t repeat = 0; repeat < kRepeats; ++repeat)
        ++n[marker.split_without(repeat, rank)][marker.positive[rank]];
    }
    for (std::uint32_t split = 0; split < kSplits; ++split)
      take_in(split, tie, n[split][0], n[split][1]);
  }
  HeldOutPairs counts;
  for (std::uint32_t split = 0; split < kSplits; ++split) {
    const std::int64_t pairs = parts[split].pairs();
    counts[split] = {static_cast<double>(pairs),
                     static_cast<double>(pairs + parts[split].concordance) / 2};
  }
  return counts;
}

// From how many samples of the leading class each tie has.
inline std::uint64_t seed_from_classes(const FoldedMarker& marker, bool positive_leads) {
  std::uint64_t seed = 0;
  for (std::uint32_t tie = 0; tie < marker.ranking.n_ties(); ++tie) {
    std::uint64_t n_leading = 0;
    for (std::uint32_t rank = marker.ranking.start_of(tie); rank < marker.ranking.start_of(tie + 1);
         ++rank) {
      n_leading += static_cast<std::uint64_t>((marker.positive[rank] != 0) == positive_leads);
    }
    seed += scramble(n_leading << 32U | marker.ranking.start_of(tie + 1));
  }
  return seed;
}

// Nothing if the marker is too poor to be cross-validated.
inline std::optional<FoldedMarker> fold_marker(const Ranking& ranking, const Cohort& cohort,
                                               const Optimum& optimum, MinKept min_kept) {
  const Part& whole = optimum.whole;
  // Chosen so that swapping the classes leaves the folds as they are.
  const bool positive_leads =
      whole.n_pos != whole.n_neg ? whole.n_pos < whole.n_neg : optimum.best.concordance > 0;
  FoldDealer dealer(cohort, ranking.order, positive_leads, ranking.ends);
  if (dealer.most_folds() < 2 || ranking.ends.size() < 2) return std::nullopt;
  FoldedMarker marker{ranking,
                      cohort,
                      {},
                      {},
                      std::min(kFolds, dealer.most_folds()),
                      min_kept.as_share(ranking.size())};
  marker.positive.reserve(ranking.size());
  for (const std::uint32_t sample : ranking.order)
    marker.positive.push_back(cohort[sample].positive);
  const std::uint64_t seed = seed_from_classes(marker, positive_leads);
  for (std::uint32_t repeat = 0; repeat < kRepeats; ++repeat) {
    RandomStream random(seed, repeat);
    dealer.deal(marker.n_folds, random, marker.folds[repeat]);
    allow_interrupt(ranking.size());
  }
  return marker;
}

// The mean over all splits, each in the direction that it chose. One whose held-out samples in
// range lack a class counts as chance, 1/2: leaving it out would put noise below 1/2. NaN if that
// is every split. count_pairs(marker, ranges) gives their HeldOutPairs.
template <class CountPairs>
double cross_validated_rauc(const std::optional<FoldedMarker>& marker, ChooseRanges choose_ranges,
                            CountPairs count_pairs) {
  if (!marker) return kNaN;
  const FoldRanges ranges = choose_ranges(*marker);
  const HeldOutPairs counts = count_pairs(*marker, ranges);
  Moments aucs;
  bool has_pairs = false;
  for (std::uint32_t split = 0; split < kSplits; ++split) {
    if (split % kFolds >= marker->n_folds) continue;
    has_pairs |= counts[split].pairs > 0;
    const double auc = counts[split].pairs > 0 ? counts[split].auc() : 0.5;
    aucs.add(ranges[split].rising ? auc : 1 - auc);
  }
  return has_pairs ? aucs.mean() : kNaN;
}

}  // namespace rocrange
