// A fast path for choose_ranges_one_by_one(): every training set in a vector lane of its own.
//
// It compares strengths as doubles. Without a design and up to 16,384 samples their terms are
// exact, so equal strengths round alike. Beyond that, two parts whose strengths agree to 15 digits
// may change places.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "cross_validation.h"

namespace rocrange {

namespace detail {

constexpr std::uint32_t kSplitLanes = 32;
static_assert(kSplits <= kSplitLanes);

// The bits of each byte, as numbers.
inline constexpr auto kBitsOfByte = [] {
  std::array<std::array<double, 8>, 256> bits{};
  for (std::size_t byte = 0; byte < bits.size(); ++byte) {
    for (std::size_t bit = 0; bit < 8; ++bit)
      bits[byte][bit] = static_cast<double>(byte >> bit & 1U);
  }
  return bits;
}();

// Each split's best part on one side.
struct BestOfSide {
  using BySplit = std::array<double, kSplitLanes>;
  BySplit strength{};
  BySplit gap{};  // of its concordance from the centre as the part grows, so negated for HIGH
  BySplit size{};
  BySplit edge{};  // the last tie that it took in before the next training sample's
};

// kAdjusted says that the marker's cohort is not exchangeable.
template <bool kAdjusted>
class FoldScan {
 public:
  explicit FoldScan(const FoldedMarker& marker)
      : marker_(marker), trains_(marker.ranking.size(), ~0U) {
    std::array<std::uint32_t, kSplitLanes> n_held_out{};
    for (std::uint32_t repeat = 0; repeat < kRepeats; ++repeat) {
      for (std::uint32_t rank = 0; rank < marker.ranking.size(); ++rank) {
        trains_[rank] ^= 1U << marker.split_without(repeat, rank);
      }
      for (std::uint32_t rank = 0; marker.min_kept.limit > 0 && rank < marker.ranking.size();
           ++rank) {
        ++n_held_out[marker.split_without(repeat, rank)];
      }
    }
    for (std::uint32_t split = 0; split < kSplitLanes; ++split)
      fewest_[split] = marker.min_kept.of(marker.ranking.size() - n_held_out[split]);
    if (!kAdjusted) return;
    slots_ = marker.ranking.order;
    set_of_slot_ = sets_of_slots(assign_slots(marker.cohort, slots_));
    rank_in_slot_.resize(set_of_slot_.size());
    for (std::uint32_t rank = 0; rank < marker.ranking.size(); ++rank)
      rank_in_slot_[slots_[rank]] = rank;
  }

  template <class Instructions>
  FoldRanges choose_ranges() {
    Instructions::run(Job{*this});
    FoldRanges ranges;
    for (std::uint32_t split = 0; split < kSplits; ++split) {
      if (split % kFolds < marker_.n_folds) ranges[split] = better_side(split);
    }
    return ranges;
  }

 private:
  // As in find_optimum(), adjusted strengths that only rounding could part count as equal.
  static constexpr double kAsStrong = kAdjusted ? 1 - 1e-12 : 1;

  struct Job {
    FoldScan& scan;

    template <std::uint32_t Bytes>
    ROCRANGE_INLINE void run() const {
      constexpr std::uint32_t kWidth = Bytes / sizeof(double);
      for (std::uint32_t first = 0; first < kSplits; first += kWidth) {
        scan.search<Side::low, Simd<double, kWidth>>(first, scan.low_);
        scan.search<Side::high, Simd<double, kWidth>>(first, scan.high_);
      }
    }
  };

  // 1 in the lanes, from the split `first` on, that train on this sample.
  template <class Lanes>
  ROCRANGE_INLINE void load_trains(std::uint32_t rank, std::uint32_t first, Lanes& to) const {
    std::memcpy(&to, &kBitsOfByte[trains_[rank] >> first & 0xffU], sizeof to);
  }

  // A slot's samples are in one fold, so any of them can stand for it.
  template <class Lanes>
  ROCRANGE_INLINE void start_sets(std::uint32_t first, SetMoments<Lanes>* sets) const {
    for (std::size_t slot = 0; slot < set_of_slot_.size();) {
      const std::uint32_t set = set_of_slot_[slot];
      Lanes n_slots{};
      Lanes n_pos{};
      for (; slot < set_of_slot_.size() && set_of_slot_[slot] == set; ++slot) {
        Lanes trains;
        load_trains(rank_in_slot_[slot], first, trains);
        n_slots += trains;
        n_pos += trains * static_cast<double>(marker_.positive[rank_in_slot_[slot]]);
      }
      sets[set].start(n_slots, n_pos);
    }
  }

  // There is no branch on the data but at ties.
  template <Side kSide, class Lanes>
  ROCRANGE_INLINE void search(std::uint32_t first, BestOfSide& found) {
    allow_interrupt(marker_.ranking.size());
    const std::size_t n_shared_slots = marker_.cohort.has_subjects() ? set_of_slot_.size() : 0;
    auto* sets = sets_.take<SetMoments<Lanes>>(kAdjusted ? marker_.cohort.n_sets() : 0);
    auto* of_slot = of_slot_.take<RankSums<Lanes>>(n_shared_slots);
    for (std::size_t slot = 0; slot < n_shared_slots; ++slot) of_slot[slot] = {};
    start_sets(first, sets);

    NullMoments<Lanes> moments;
    Lanes fewest;
    std::memcpy(&fewest, &fewest_[first], sizeof fewest);
    Lanes size{};
    Lanes n_pos{};
    Lanes concordance{};
    Lanes best{};
    Lanes best_gap{};
    Lanes best_size{};
    Lanes best_edge{};
    const std::uint32_t n_ties = marker_.ranking.n_ties();
    for (std::uint32_t step = 0; step < n_ties; ++step) {
      const std::uint32_t tie = kSide == Side::low ? step : n_ties - 1 - step;
      const std::uint32_t start = marker_.ranking.start_of(tie);
      const std::uint32_t end = marker_.ranking.start_of(tie + 1);
      Lanes trains;
      Lanes tied{};
      Lanes tied_pos{};
      for (std::uint32_t rank = start; rank < end; ++rank) {
        load_trains(rank, first, trains);
        tied += trains;
        tied_pos += trains * static_cast<double>(marker_.positive[rank]);
      }
      concordance += tied_pos * size - tied * n_pos;
      n_pos += tied_pos;
      size += tied;
      Lanes gap = concordance;
      const Lanes pairs = n_pos * (size - n_pos);
      Lanes signal = gap * gap;
      if constexpr (kAdjusted) {
        moments.start_tie(tied);
        for (std::uint32_t rank = start; rank < end; ++rank) {
          load_trains(rank, first, trains);
          RankSums<Lanes> alone;
          moments.take_in(trains, n_shared_slots > 0 ? of_slot[slots_[rank]] : alone,
                          sets[set_of_slot_[slots_[rank]]]);
        }
        Lanes centre;
        Lanes scale;
        moments.adjust(centre, scale);
        gap -= centre;
        signal = pairs > 0 ? scale * gap * gap : Lanes{};
      }
      // A part with one class gives 0 / 0, which compares false.
      const Lanes strength = size >= fewest ? signal / (pairs * (size + 1)) : Lanes{} - 1;
      const Lanes to_match = best * kAsStrong;
      best_gap = strength >= to_match ? gap : best_gap;
      best_size = strength >= to_match ? size : best_size;
      best_edge = strength >= to_match ? Lanes{} + static_cast<double>(tie) : best_edge;
      raise_to(best, strength);
    }
    std::memcpy(&found.strength[first], &best, sizeof best);
    std::memcpy(&found.gap[first], &best_gap, sizeof best);
    std::memcpy(&found.size[first], &best_size, sizeof best);
    std::memcpy(&found.edge[first], &best_edge, sizeof best);
  }

  KeptTies better_side(std::uint32_t split) const {
    const bool is_low = low_.size[split] > high_.size[split]
                            ? low_.strength[split] >= high_.strength[split] * kAsStrong
                            : low_.strength[split] * kAsStrong > high_.strength[split];
    const BestOfSide& best = is_low ? low_ : high_;
    if (best.strength[split] == 0) return {};
    const bool rising = is_low ? best.gap[split] > 0 : best.gap[split] < 0;
    const auto edge = static_cast<std::uint32_t>(best.edge[split]);
    const std::uint32_t top = marker_.ranking.n_ties() - 1;
    if (edge == (is_low ? top : 0)) return {0, top, rising};
    const auto is_held_out = [&](std::uint32_t tie) {
      return std::none_of(trains_.begin() + marker_.ranking.start_of(tie),
                          trains_.begin() + marker_.ranking.start_of(tie + 1),
                          [&](std::uint32_t trains) { return (trains >> split & 1U) != 0; });
    };
    std::uint32_t last_trained = edge;
    while (is_held_out(last_trained)) last_trained = is_low ? last_trained - 1 : last_trained + 1;
    return is_low ? ties_beside_cut(Side::low, last_trained, edge + 1, top + 1, rising)
                  : ties_beside_cut(Side::high, edge - 1, last_trained, top + 1, rising);
  }

  const FoldedMarker& marker_;
  std::vector<std::uint32_t> trains_;  // by rank, a bit for each split that trains on the sample
  BestOfSide::BySplit fewest_{};
  BestOfSide low_;
  BestOfSide high_;
  // Only if kAdjusted.
  std::vector<std::uint32_t> slots_;  // by rank
  std::vector<std::uint32_t> set_of_slot_;
  std::vector<std::uint32_t> rank_in_slot_;
  SimdStore sets_;
  SimdStore of_slot_;
};

template <class Instructions>
FoldRanges choose_ranges_at_once(const FoldedMarker& marker) {
  if (marker.cohort.has_regions()) return choose_ranges_one_by_one(marker);
  return marker.cohort.is_exchangeable() ? FoldScan<false>(marker).choose_ranges<Instructions>()
                                         : FoldScan<true>(marker).choose_ranges<Instructions>();
}

}  // namespace detail

inline ChooseRanges choose_ranges_on(Path path) {
  if (path == Path::reference) return choose_ranges_one_by_one;
  return on_path(path, [](auto instructions) {
    return &detail::choose_ranges_at_once<decltype(instructions)>;
  });
}

}  // namespace rocrange
