// The kernel for markers whose ranks are the slots in order, so that all see the same sequence of
// labels and differ only in their ties. What depends on a cut's place alone is computed once for
// them all, which leaves a few multiplications for each cut and none for the samples within a tie.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "lane_groups.h"

namespace rocrange {

// The positives in every LOW and HIGH part, under one block of relabellings.
template <std::uint32_t Width>
class RunningCounts {
 public:
  ROCRANGE_INLINE RunningCounts(std::uint32_t n_samples, SimdStore& store)
      : n_(n_samples), rows_(store.take<Row>(2 * (std::size_t{n_} + 1))) {}

  ROCRANGE_INLINE void fill(const LabelBlock& labels, std::uint32_t fewest) {
    for (const Side side : {Side::low, Side::high}) {
      Row* rows = rows_of(side);
      rows[0] = Row{};
      for (std::uint32_t size = 1; size <= n_; ++size) {
        const LabelSlot& slot = labels[side == Side::low ? size - 1 : n_ - size];
        const auto kept = static_cast<float>(size);
#pragma GCC unroll 4
        for (std::uint32_t v = 0; v < kVectors; ++v) {
          Reals n_pos;
          Lanes::load_labels(slot, Lane(v * Width), n_pos);
          n_pos += rows[size - 1][v].n_pos;
          // A part with one class has no concordance, so any finite factor will do for it.
          rows[size][v] = {n_pos, static_cast<float>(size >= fewest) /
                                      (n_pos * (kept - n_pos) * (kept + 1) + 1e-10F)};
        }
      }
    }
  }

  // `ends` is where each tie ends.
  ROCRANGE_INLINE void score(const std::vector<std::uint32_t>& ends, LaneScores& scores) const {
    for (std::uint32_t first = 0; first < kVectors; first += kTogether) {
      std::array<Reals, kTogether> best{};
      std::array<Reals, kTogether> concordance;
      grow<Side::high>(ends, first, best, concordance);
      grow<Side::low>(ends, first, best, concordance);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kTogether; ++v) {
        const Kept& whole = rows_of(Side::low)[n_][first + v];
        const std::size_t lane = (first + v) * Width;
        Lanes::store(best[v], &scores.best[lane]);
        Lanes::store(concordance[v] * concordance[v] * whole.per_variance, &scores.whole[lane]);
        Lanes::store(whole.n_pos, &scores.n_pos[lane]);
        Lanes::store(concordance[v], &scores.concordance[lane]);
      }
    }
  }

 private:
  using Lanes = LaneReals<float, Width>;
  using Reals = typename Lanes::Reals;
  static constexpr std::uint32_t kVectors = Lanes::kVectors;
  static constexpr std::uint32_t kTogether = 4;  // as many as the registers hold

  struct Kept {
    Reals n_pos;
    Reals per_variance;  // 0 if the part is too small to count
  };
  using Row = std::array<Kept, kVectors>;

  // A row for each size of the part.
  ROCRANGE_INLINE Row* rows_of(Side side) const {
    return side == Side::low ? rows_ : rows_ + n_ + 1;
  }

  template <Side kSide>
  ROCRANGE_INLINE void grow(const std::vector<std::uint32_t>& ends, std::uint32_t first,
                            std::array<Reals, kTogether>& best,
                            std::array<Reals, kTogether>& concordance) const {
    concordance = {};
    std::array<Reals, kTogether> n_pos{};
    float size = 0;
    for (std::size_t i = 1; i <= ends.size(); ++i) {
      const std::uint32_t next =
          kSide == Side::low ? ends[i - 1] : n_ - (i < ends.size() ? ends[ends.size() - 1 - i] : 0);
      const auto next_size = static_cast<float>(static_cast<std::int32_t>(next));
      const Kept* kept = &rows_of(kSide)[next][first];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kTogether; ++v) {
        concordance[v] += kept[v].n_pos * size - n_pos[v] * next_size;
        n_pos[v] = kept[v].n_pos;
        const Reals strength = concordance[v] * concordance[v] * kept[v].per_variance;
        best[v] = strength > best[v] ? strength : best[v];
      }
      size = next_size;
    }
  }

  std::uint32_t n_;
  Row* rows_;
};

// The running counts as a kernel's method. It always searches in full.
template <class Instructions>
class RunningCountMethod {
 public:
  using Marker = PlainPattern;

  static KernelContract contract(const Workload& /*workload*/) {
    return lane_contract<float>(false);
  }

  RunningCountMethod(const Workload& workload, const LabelBlock& labels)
      : workload_(workload), labels_(labels) {}

  bool scan(const Marker& marker, const SearchLimits& /*limits*/, LaneScores& scores) {
    Instructions::run(Job{*this, marker, scores});
    return true;
  }

 private:
  struct Job {
    RunningCountMethod& method;
    const Marker& marker;
    LaneScores& scores;

    template <std::uint32_t Bytes>
    ROCRANGE_INLINE void run() const {
      const std::uint32_t n = method.workload_.n_samples;
      RunningCounts<Bytes / sizeof(float)> counts(n, method.store_);
      if (!std::exchange(method.is_filled_, true)) {
        counts.fill(method.labels_, method.workload_.min_kept.of(n));
      }
      counts.score(marker.pattern.ends, scores);
    }
  };

  const Workload& workload_;
  const LabelBlock& labels_;
  SimdStore store_;
  bool is_filled_ = false;
};

}  // namespace rocrange
