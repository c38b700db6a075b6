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
#include <vector>

#include "../../intervals.h"
#include "../../resampling/folds.h"
#include "../statistic/scan.h"

namespace rocrange {

constexpr std::uint32_t kFolds = 5;
constexpr std::uint32_t kRepeats = 6;

// One repeat of a marker's cross-validation. Samples are named by their rank.
struct FoldedMarker {
  const std::vector<std::uint32_t>& ends;  // of each tie
  std::vector<std::uint8_t> positive;
  Folds folds;
  std::uint32_t n_folds = 0;  // at most kFolds
  MinKept min_kept;           // a share

  std::uint32_t n_ties() const { return static_cast<std::uint32_t>(ends.size()); }
  std::uint32_t start_of(std::uint32_t tie) const { return tie == 0 ? 0 : ends[tie - 1]; }
};

// The ties that a fold's training samples chose to keep, and the direction that they showed there.
// The default keeps nothing.
struct KeptTies {
  std::uint32_t first = 1;
  std::uint32_t last = 0;
  bool rising = true;
};

using FoldRanges = std::array<KeptTies, kFolds>;
using ChooseRanges = FoldRanges (*)(const FoldedMarker&);

// For a cut between two ties that have training samples, with only held-out samples between them.
// Each part takes the nearer half of those.
inline KeptTies ties_beside_cut(Side side, std::uint32_t tie_below, std::uint32_t tie_above,
                                std::uint32_t n_ties, bool rising) {
  const std::uint32_t first_high = (tie_below + tie_above + 1) / 2;
  return side == Side::low ? KeptTies{0, first_high - 1, rising}
                           : KeptTies{first_high, n_ties - 1, rising};
}

// search(marker, training) gives the optimum of a fold's training samples, which are ranks.
template <class Search>
FoldRanges choose_ranges_by(const FoldedMarker& marker, Search search) {
  FoldRanges ranges;
  for (std::uint32_t fold = 0; fold < marker.n_folds; ++fold) {
    Ranking training;
    std::vector<std::uint32_t> tie_of;
    for (auto* list : {&training.order, &training.ends, &tie_of})
      list->reserve(marker.folds.size());
    for (std::uint32_t tie = 0; tie < marker.n_ties(); ++tie) {
      const std::uint32_t before = training.size();
      for (std::uint32_t rank = marker.start_of(tie); rank < marker.ends[tie]; ++rank) {
        if (marker.folds[rank] != fold) training.order.push_back(rank);
      }
      tie_of.resize(training.size(), tie);
      if (training.size() > before) training.ends.push_back(training.size());
    }
    const Optimum optimum = search(marker, training);
    const Part& best = optimum.best;
    if (optimum.of_best.signal(best) == 0) continue;
    const bool rising = optimum.of_best.gap(best) > 0;
    const std::int64_t n_below =
        best.side == Side::low ? best.size() : training.size() - best.size();
    ranges[fold] = best.side == Side::all
                       ? KeptTies{0, marker.n_ties() - 1, rising}
                       : ties_beside_cut(best.side, tie_of[n_below - 1], tie_of[n_below],
                                         marker.n_ties(), rising);
  }
  return ranges;
}

// The plain way, which defines the result: the reference scan on each fold's training samples.
inline FoldRanges choose_ranges_one_by_one(const FoldedMarker& marker) {
  return choose_ranges_by(marker, [](const FoldedMarker& folded, const Ranking& training) {
    return find_optimum(
        training, [&](std::uint32_t rank) { return folded.positive[rank]; }, folded.min_kept);
  });
}

// Each fold's held-out samples within its range, in its direction.
inline std::array<Part, kFolds> held_out_parts(const FoldedMarker& marker,
                                               const FoldRanges& ranges) {
  std::array<Part, kFolds> parts{};
  for (std::uint32_t tie = 0; tie < marker.n_ties(); ++tie) {
    // Twice over a tie, so that its samples meet only those below it.
    for (const bool counting : {false, true}) {
      for (std::uint32_t rank = marker.start_of(tie); rank < marker.ends[tie]; ++rank) {
        const KeptTies& range = ranges[marker.folds[rank]];
        Part& part = parts[marker.folds[rank]];
        const std::int64_t is_kept = (tie >= range.first) & (tie <= range.last);
        const std::int64_t pos = is_kept & marker.positive[rank];
        const std::int64_t neg = is_kept - pos;
        part.concordance += counting ? 0 : pos * part.n_neg - neg * part.n_pos;
        part.n_pos += counting ? pos : 0;
        part.n_neg += counting ? neg : 0;
      }
    }
  }
  for (std::uint32_t fold = 0; fold < kFolds; ++fold) {
    if (!ranges[fold].rising) parts[fold] = parts[fold].reversed();
  }
  return parts;
}

// From how many samples of the leading class each tie has.
inline std::uint64_t seed_from_classes(const FoldedMarker& marker, bool positive_leads) {
  std::uint64_t seed = 0;
  for (std::uint32_t tie = 0; tie < marker.n_ties(); ++tie) {
    std::uint64_t n_leading = 0;
    for (std::uint32_t rank = marker.start_of(tie); rank < marker.ends[tie]; ++rank) {
      n_leading += static_cast<std::uint64_t>((marker.positive[rank] != 0) == positive_leads);
    }
    seed += scramble(n_leading << 32U | marker.ends[tie]);
  }
  return seed;
}

// Calls visit(folded) for each repeat; not at all if the marker is too poor to be cross-validated.
template <class Visit>
void for_each_repeat(const Ranking& ranking, const Cohort& cohort, const Optimum& optimum,
                     MinKept min_kept, Visit visit) {
  const Part& whole = optimum.whole;
  // Chosen so that swapping the classes leaves the folds as they are.
  const bool positive_leads =
      whole.n_pos != whole.n_neg ? whole.n_pos < whole.n_neg : optimum.best.concordance > 0;
  FoldDealer dealer(cohort, ranking.order, positive_leads);
  if (dealer.most_folds() < 2 || ranking.ends.size() < 2) return;
  FoldedMarker marker{ranking.ends,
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
    dealer.deal(marker.n_folds, random, marker.folds);
    allow_interrupt(ranking.size());
    visit(marker);
    allow_interrupt(ranking.size());
  }
}

// The mean over all folds. One whose held-out samples in range lack a class counts as chance, 1/2:
// leaving it out would put noise below 1/2. NaN if that is every fold.
inline double cross_validated_rauc(const Ranking& ranking, const Cohort& cohort,
                                   const Optimum& optimum, MinKept min_kept,
                                   ChooseRanges choose_ranges) {
  Moments aucs;
  bool has_pairs = false;
  for_each_repeat(ranking, cohort, optimum, min_kept, [&](const FoldedMarker& marker) {
    const auto parts = held_out_parts(marker, choose_ranges(marker));
    for (std::uint32_t fold = 0; fold < marker.n_folds; ++fold) {
      has_pairs |= parts[fold].pairs() > 0;
      aucs.add(parts[fold].pairs() > 0 ? parts[fold].auc() : 0.5);
    }
  });
  return has_pairs ? aucs.mean() : kNaN;
}

}  // namespace rocrange
