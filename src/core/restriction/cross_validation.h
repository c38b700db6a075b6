// The rAUC that a marker's best restriction reaches on samples that did not choose it.
//
// Folds are dealt by rank within each class, from a fixed seed, and a threshold lies midway in
// rank. So the result is the same in every run, row order and monotone transform.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../intervals.h"
#include "../random.h"
#include "scan.h"

namespace rocrange {

constexpr std::uint32_t kFolds = 5;
constexpr std::uint32_t kRepeats = 6;

class CrossValidator {
 public:
  // The mean over the folds whose held-out samples in range have both classes, else NaN.
  double rauc(const Ranking& ranking, const Cohort& cohort, const Optimum& optimum,
              MinKept min_kept) {
    const Part& whole = optimum.whole;
    n_folds_ = std::min<std::int64_t>({kFolds, whole.n_pos, whole.n_neg});
    if (n_folds_ < 2 || ranking.ends.size() < 2) return kNaN;
    share_kept_ = {min_kept.limit < 1 ? min_kept.limit : min_kept.limit / (ranking.size() + 1e-9)};
    // Chosen so that swapping the classes leaves the folds as they are.
    const bool positive_leads =
        whole.n_pos != whole.n_neg ? whole.n_pos < whole.n_neg : optimum.best.concordance > 0;
    deal(std::min(whole.n_pos, whole.n_neg), ranking.size());
    list_samples(ranking, cohort, positive_leads);

    Moments aucs;
    for (std::uint32_t repeat = 0; repeat < kRepeats; ++repeat) {
      folds_ = &dealt_[std::size_t{repeat} * ranking.size()];
      const auto lows = search<Side::low>();
      const auto highs = search<Side::high>();
      std::array<Range, kFolds> ranges;
      for (std::uint32_t fold = 0; fold < n_folds_; ++fold) {
        ranges[fold] = choose(lows[fold], highs[fold], fold, ranking);
      }
      add_held_out(ranges, ranking, aucs);
    }
    return aucs.mean();
  }

  // For tests: the fold of the sample of each rank in a repeat of the last call.
  std::uint32_t fold_of(std::uint32_t rank, std::uint32_t repeat) const {
    return dealt_[repeat * samples_.size() + samples_[rank].card];
  }

 private:
  struct Entry {
    std::uint32_t card;  // its place in a deal
    std::uint32_t tie;   // the number of its run of equal values
    bool positive;
  };

  // A fold's best part on one side. Strengths that are equal round alike.
  struct Best {
    double strength = 0;
    double concordance = 0;  // as the part grows, so negated for HIGH
    double size = 0;
    std::uint32_t edge = 0;  // the last tie before the next training sample's
  };

  using Pair = double __attribute__((vector_size(16)));
  static constexpr std::size_t kPairs = (kFolds + 1) / 2;

  // For a sample of each fold, 1 in the folds that train on it.
  static constexpr std::array<std::array<Pair, kPairs>, kFolds> kTrains = {
      {{{{0, 1}, {1, 1}, {1, 1}}},
       {{{1, 0}, {1, 1}, {1, 1}}},
       {{{1, 1}, {0, 1}, {1, 1}}},
       {{{1, 1}, {1, 0}, {1, 1}}},
       {{{1, 1}, {1, 1}, {0, 1}}}}};

  struct FoldPair {
    Pair fewest, size, n_pos, concordance;
    Pair strength, best_concordance, best_size, edge;

    void take_in(Pair tied, Pair tied_pos, double tie) {
      concordance += tied_pos * size - tied * n_pos;
      n_pos += tied_pos;
      size += tied;
      const Pair now = concordance * concordance / (n_pos * (size - n_pos) * (size + 1));
      const auto is_best = (now >= strength) & (size >= fewest);
      strength = is_best ? now : strength;
      best_concordance = is_best ? concordance : best_concordance;
      best_size = is_best ? size : best_size;
      edge = is_best ? Pair{tie, tie} : edge;
    }
  };

  struct Range {
    std::uint32_t first_tie = 1;
    std::uint32_t last_tie = 0;
    bool rising = true;
  };

  void deal(std::size_t n_leading, std::size_t n) {
    if (dealt_.size() == n * kRepeats && n_leading == n_leading_) return;
    n_leading_ = n_leading;
    dealt_.resize(n * kRepeats);
    for (std::uint32_t repeat = 0; repeat < kRepeats; ++repeat) {
      std::uint8_t* folds = &dealt_[repeat * n];
      for (std::size_t i = 0; i < n; ++i) folds[i] = static_cast<std::uint8_t>(i % n_folds_);
      RandomStream random(n_leading, repeat);
      shuffle(folds, n_leading, random);
      shuffle(folds + n_leading, n - n_leading, random);
    }
  }

  void list_samples(const Ranking& ranking, const Cohort& cohort, bool positive_leads) {
    std::array<std::uint32_t, 2> next_card{static_cast<std::uint32_t>(n_leading_), 0};
    samples_.resize(ranking.size());
    std::uint32_t tie = 0;
    for (std::uint32_t rank = 0; rank < ranking.size(); ++rank) {
      const bool positive = cohort[ranking.order[rank]].positive;
      samples_[rank] = {next_card[positive == positive_leads ? 1 : 0]++, tie, positive};
      tie += static_cast<std::uint32_t>(rank + 1 == ranking.ends[tie]);
    }
  }

  // Two folds to a vector, and no branch on the data but at ties.
  template <Side kSide>
  std::array<Best, kFolds> search() const {
    const std::size_t n = samples_.size();
    std::array<FoldPair, kPairs> pairs{};
    for (std::uint32_t fold = 0; fold < n_folds_; ++fold) {
      const std::size_t n_held_out = (n + n_folds_ - 1 - fold) / n_folds_;
      pairs[fold / 2].fewest[fold % 2] = share_kept_.of(static_cast<std::uint32_t>(n - n_held_out));
    }
    const auto at = [&](std::size_t i) { return samples_[kSide == Side::low ? i : n - 1 - i]; };
    for (std::size_t i = 0; i < n;) {
      const std::uint32_t tie = at(i).tie;
      std::array<Pair, kPairs> tied{};
      std::array<Pair, kPairs> tied_pos{};
      do {
        const auto& trains = kTrains[folds_[at(i).card]];
        const auto positive = static_cast<double>(at(i).positive);
#pragma GCC unroll 3
        for (std::size_t p = 0; p < kPairs; ++p) {
          tied[p] += trains[p];
          tied_pos[p] += trains[p] * positive;
        }
      } while (++i < n && at(i).tie == tie);
#pragma GCC unroll 3
      for (std::size_t p = 0; p < kPairs; ++p) pairs[p].take_in(tied[p], tied_pos[p], tie);
    }
    std::array<Best, kFolds> best;
    for (std::uint32_t fold = 0; fold < n_folds_; ++fold) {
      const FoldPair& pair = pairs[fold / 2];
      best[fold] = {pair.strength[fold % 2], pair.best_concordance[fold % 2],
                    pair.best_size[fold % 2], static_cast<std::uint32_t>(pair.edge[fold % 2])};
    }
    return best;
  }

  Range choose(const Best& low, const Best& high, std::uint32_t fold,
               const Ranking& ranking) const {
    const bool is_low = std::pair(low.strength, low.size) > std::pair(high.strength, high.size);
    const Best& best = is_low ? low : high;
    if (best.strength == 0) return {};
    const auto top = static_cast<std::uint32_t>(ranking.ends.size() - 1);
    const auto is_held_out = [&](std::uint32_t tie) {
      return std::all_of(samples_.begin() + (tie == 0 ? 0 : ranking.ends[tie - 1]),
                         samples_.begin() + ranking.ends[tie],
                         [&](const Entry& entry) { return folds_[entry.card] == fold; });
    };
    // Of the ties between two training samples, the part takes the nearer half.
    std::uint32_t n_between = 0;
    if (best.edge != (is_low ? top : 0)) {
      while (is_held_out(is_low ? best.edge - n_between : best.edge + n_between)) ++n_between;
    }
    if (is_low) return {0, best.edge - (n_between + 1) / 2, best.concordance > 0};
    return {best.edge + n_between / 2, top, best.concordance < 0};
  }

  void add_held_out(const std::array<Range, kFolds>& ranges, const Ranking& ranking,
                    Moments& aucs) const {
    std::array<Part, kFolds> parts{};
    std::uint32_t start = 0;
    for (const std::uint32_t end : ranking.ends) {
      // Twice over a tie, so that its samples meet only those below it.
      for (const bool counting : {false, true}) {
        for (std::uint32_t rank = start; rank < end; ++rank) {
          const Entry& entry = samples_[rank];
          const Range& range = ranges[folds_[entry.card]];
          Part& part = parts[folds_[entry.card]];
          const bool is_kept = (entry.tie >= range.first_tie) & (entry.tie <= range.last_tie);
          const std::int64_t pos = is_kept & entry.positive;
          const std::int64_t neg = is_kept & !entry.positive;
          part.concordance += counting ? 0 : pos * part.n_neg - neg * part.n_pos;
          part.n_pos += counting ? pos : 0;
          part.n_neg += counting ? neg : 0;
        }
      }
      start = end;
    }
    for (std::uint32_t fold = 0; fold < n_folds_; ++fold) {
      const Part& part = parts[fold];
      if (part.pairs() > 0) aucs.add((ranges[fold].rising ? part : part.reversed()).auc());
    }
  }

  std::uint32_t n_folds_ = 0;
  MinKept share_kept_;
  std::size_t n_leading_ = 0;
  std::vector<std::uint8_t> dealt_;  // for each repeat, the smaller class's folds and the other's
  const std::uint8_t* folds_ = nullptr;
  std::vector<Entry> samples_;
};

}  // namespace rocrange
