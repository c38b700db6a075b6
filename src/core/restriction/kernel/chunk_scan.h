// The kernel for markers in any order. It takes a chunk of samples at a time, and tries the cuts
// inside a chunk only if a bound says that one of them could matter.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include "chunks.h"
#include "lane_sums.h"

namespace rocrange {

// One marker under one block of relabellings, `Width` of them to a vector.
template <class Scalar, std::uint32_t Width>
class ChunkScan {
 public:
  ROCRANGE_INLINE ChunkScan(const ChunkedRanking& marker, const LabelBlock& labels,
                            const SearchLimits& limits, std::uint32_t fewest)
      : marker_(marker),
        labels_(labels.data()),
        fewest_(fewest),
        floor_(limits.floor),
        ceiling_(limits.ceiling) {
#pragma GCC unroll 16
    for (std::size_t v = 0; v < kVectors; ++v) {
      Floats floor;
      std::memcpy(&floor, &limits.lane_floor[v * Width], sizeof floor);
      floor = floor > limits.floor ? floor : Floats{} + limits.floor;
      searches_[v] = {Reals{}, __builtin_convertvector(floor, Reals)};
    }
  }

  // HIGH grows from the top, which only flips the sign of its concordance.
  // `n_positive` is that of all the block's slots, which is the same in every lane.
  ROCRANGE_INLINE void score(std::uint32_t n_positive, std::size_t n_slots, VectorStore& scratch,
                             LaneScores& scores) {
    auto* sums = scratch.take<Block>(n_chunks());
    sum_chunks(n_positive, marker_.pattern.size() == n_slots ? marker_.vast_tie : n_chunks(), sums);
    Block part{};
    for (std::size_t first = 0; first < n_chunks(); first += kRun) {
      grow<Side::low>(part,
                      {&marker_.chunks[first], sums + first, std::min(kRun, n_chunks() - first)});
    }
    store_whole(part, scores);
    if (floor_ >= kOutOfReach) return;

    part = Block{};
    for (std::size_t end = n_chunks(); end > 0;) {
      const std::size_t length = std::min(kRun, end);
      end -= length;
      grow<Side::high>(part, {&marker_.chunks[end], sums + end, length});
    }
#pragma GCC unroll 16
    for (std::size_t v = 0; v < kVectors; ++v) {
      store_lanes<Floats>(searches_[v].best, &scores.best[v * Width]);
    }
  }

 private:
  using Sums = LaneSums<Scalar, Width>;
  using Reals = typename Sums::Reals;
  using Parts = typename Sums::Parts;
  using Block = typename Sums::Block;
  using Floats = typename LaneSums<float, Width>::Reals;
  using Doubles = typename LaneSums<double, Width>::Reals;
  using Bits = typename Sums::Bits;
  static constexpr std::uint32_t kVectors = Sums::kVectors;
  static constexpr std::uint64_t kSignBits =
      sizeof(Scalar) == 4 ? 0x8000000080000000U : 1ULL << 63U;

  // One vector goes through a whole run of chunks before the next, and so stays in registers.
  static constexpr std::size_t kRun = 16;

  // Consecutive chunks, with their sums.
  struct Run {
    const Chunk* chunks;
    const Block* sums;
    std::size_t length;
  };

  // The state of one vector's search.
  struct Search {
    Reals best;
    Reals limit;  // a weaker part cannot matter
  };

  // One sample of a chunk, in the order that a part takes them in.
  struct Step {
    const LabelSlot* labels;
    Scalar twice_midrank;
    Scalar size;
    Scalar scale;  // size + 1 at a cut that counts, else infinite
  };
  using Steps = std::array<Step, kChunkSize>;

  // What all lanes share when a part takes in a chunk. A scale is the part's size + 1; it is kept
  // here, before and after the chunk, to spare the inner loop two additions.
  struct Stride {
    Scalar size;
    Scalar length;
    Scalar first_scale;
    Scalar last_scale;
    bool is_tie;
    bool may_matter;
    bool has_steps;  // listed for the first search, and kept for those of other vectors
    Steps steps;
  };
  using Strides = std::array<Stride, kRun>;

  ROCRANGE_INLINE static void keep_stronger(const Parts& part, Scalar size, Scalar scale,
                                            Reals& best) {
    // A part with one class gives 0 / 0, which compares false.
    const Reals strength =
        part.concordance * part.concordance / (part.n_pos * (size - part.n_pos) * scale);
    best = strength > best ? strength : best;
  }

  ROCRANGE_INLINE void store_whole(const Block& whole, LaneScores& scores) const {
    const auto size = static_cast<Scalar>(marker_.pattern.size());
#pragma GCC unroll 16
    for (std::size_t v = 0; v < kVectors; ++v) {
      Reals strength{};
      keep_stronger(whole[v], size, size + 1, strength);
      store_lanes<Floats>(strength, &scores.whole[v * Width]);
      store_lanes<Doubles>(whole[v].n_pos, &scores.n_pos[v * Width]);
      store_lanes<Doubles>(whole[v].concordance, &scores.concordance[v * Width]);
    }
  }

  ROCRANGE_INLINE std::size_t n_chunks() const { return marker_.chunks.size(); }

  // The tie `by_difference`, if there is such a chunk, has the positives that the others lack.
  ROCRANGE_INLINE void sum_chunks(std::uint32_t n_positive, std::size_t by_difference,
                                  Block* sums) const {
    for (std::size_t i = 0; i < n_chunks(); ++i) {
      if (i != by_difference) Sums::sum_chunk(marker_, marker_.chunks[i], labels_, sums[i]);
    }
    for (std::uint32_t v = 0; by_difference < n_chunks() && v < kVectors; ++v) {
      sums[by_difference][v] = Parts{};
      Reals left = Reals{} + static_cast<Scalar>(n_positive);
      for (std::size_t i = 0; i < n_chunks(); ++i) left -= sums[i][v].n_pos;
      sums[by_difference][v].n_pos = left;
    }
  }

  template <Side kSide>
  ROCRANGE_INLINE void grow(Block& parts, const Run& run) {
    Strides strides;
    for (std::size_t i = 0; i < run.length; ++i) {
      const Chunk& chunk = run.chunks[i];
      const std::uint32_t size = size_before<kSide>(chunk);
      const std::uint32_t kept = size + chunk.size();
      Stride& stride = strides[i];
      stride.size = static_cast<Scalar>(size);
      stride.length = static_cast<Scalar>(chunk.size());
      stride.first_scale = static_cast<Scalar>(size + 1);
      stride.last_scale = static_cast<Scalar>(kept + 1);
      stride.is_tie = chunk.n_ties == 1;
      // No part is stronger than a quarter of its size.
      stride.may_matter = kept >= fewest_ && static_cast<Scalar>(kept) >= 4 * floor_;
      stride.has_steps = false;
    }
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      Parts start = parts[v];
      const bool has_chance = pass_over<kSide, false>(parts[v], run, strides, v);
      if (has_chance) pass_over<kSide, true>(start, run, strides, v);
    }
  }

  template <Side kSide>
  ROCRANGE_INLINE std::uint32_t size_before(const Chunk& chunk) const {
    return kSide == Side::low ? chunk.begin : marker_.pattern.size() - chunk.end;
  }

  // Grows vector `v` over a run. Without kSearching it only says whether a search could pay.
  template <Side kSide, bool kSearching>
  ROCRANGE_INLINE bool pass_over(Parts& grown, const Run& run, Strides& strides, std::uint32_t v) {
    Search search = searches_[v];
    Parts part = grown;
    Bits in_any_chunk{};
    for (std::size_t step = 0; step < run.length; ++step) {
      const std::size_t i = kSide == Side::low ? step : run.length - 1 - step;
      Stride& stride = strides[i];
      const Parts start = part;
      Bits flags;
      take_in<kSide>(part, run.sums[i][v], stride, search.limit, flags);
      if (!stride.may_matter) continue;
      if (stride.is_tie) {
        keep_stronger(part, stride.last_scale - 1, stride.last_scale, search.best);
      } else if (!kSearching) {
        in_any_chunk |= flags;
      } else if (any_sign(flags)) {
        if (!std::exchange(stride.has_steps, true)) list_steps<kSide>(run.chunks[i], stride.steps);
        try_each_cut(start, stride.steps, run.chunks[i].size(), Lane(v * Width), search);
      }
    }
    grown = part;
    searches_[v] = search;
    return any_sign(in_any_chunk);
  }

  // Adds `next` to the part, and sets the sign bit in the lanes where a cut within it could be
  // stronger than `limit`.
  //
  // The bound tries the most favourable orders of next's samples. For a positive z, adding a
  // positive on top never hurts, so the best order has all of next's positives, with some of its
  // negatives below them. As a function of how many negatives, z is a linear term over a concave
  // one, so it is largest with none or with all. A negative z is the same with the classes swapped.
  template <Side kSide>
  ROCRANGE_INLINE static void take_in(Parts& part, const Parts& next, const Stride& stride,
                                      const Reals& limit, Bits& flags) {
    const Reals n_neg = stride.size - part.n_pos;
    const Reals next_neg = stride.length - next.n_pos;
    const Reals all_pos = part.n_pos + next.n_pos;
    const Reals all_neg = n_neg + next_neg;
    const Reals limit_by_pos = limit * all_pos;
    const Reals with_pos = part.concordance + next.n_pos * n_neg;
    const Reals with_neg = part.concordance - next_neg * part.n_pos;
    const Reals mixed = with_pos - next_neg * part.n_pos;
    const Reals sorted =
        reinterpret_cast<Reals>(reinterpret_cast<Bits>(mixed) & ~kSignBits) + next.n_pos * next_neg;
    const Reals first =
        limit_by_pos * n_neg * (next.n_pos + stride.first_scale) - with_pos * with_pos;
    const Reals second =
        limit * part.n_pos * all_neg * (next_neg + stride.first_scale) - with_neg * with_neg;
    const Reals third = limit_by_pos * all_neg * stride.last_scale - sorted * sorted;
    flags = reinterpret_cast<Bits>(first) | reinterpret_cast<Bits>(second) |
            reinterpret_cast<Bits>(third);
    part = {all_pos, kSide == Side::low ? mixed + next.concordance : mixed - next.concordance};
  }

  ROCRANGE_INLINE static bool any_sign(const Bits& bits) {
    return (Sums::fold(bits) & kSignBits) != 0;
  }

  template <Side kSide>
  ROCRANGE_INLINE void list_steps(const Chunk& chunk, Steps& steps) const {
    const std::uint32_t size = size_before<kSide>(chunk);
    const std::uint32_t last = chunk.size() - 1;
    for (std::uint32_t i = 0; i <= last; ++i) {
      const std::uint32_t place = kSide == Side::low ? i : last - i;
      const std::uint32_t weight = marker_.weight[chunk.begin + place];
      const std::uint32_t kept = size + i + 1;
      const std::uint32_t is_cut = (chunk.cuts >> (kSide == Side::low ? place + 1 : place)) &
                                   static_cast<std::uint32_t>(kept >= fewest_);
      const std::array<Scalar, 2> scales{std::numeric_limits<Scalar>::infinity(),
                                         static_cast<Scalar>(kept + 1)};
      steps[i] = {&labels_[marker_.pattern.order[chunk.begin + place]],
                  static_cast<Scalar>(2 * size + (kSide == Side::low ? weight : 2 * last - weight)),
                  static_cast<Scalar>(kept), scales[is_cut]};
    }
  }

  // Midranks spare a branch on every tie, which no processor could predict.
  ROCRANGE_INLINE void try_each_cut(const Parts& start, const Steps& steps, std::uint32_t n_steps,
                                    Lane lane, Search& search) const {
    Parts part = start;
    Reals rank_sum = part.concordance + part.n_pos * (steps[0].size - 2);
    Reals best = search.best;
    for (std::uint32_t i = 0; i < n_steps; ++i) {
      typename Sums::Words words;
      Sums::load_words(*steps[i].labels, lane.word, words);
      Reals positive;
      Sums::take_byte(words, lane.shift, positive);
      part.n_pos += positive;
      rank_sum += positive * steps[i].twice_midrank;
      part.concordance = rank_sum + part.n_pos - part.n_pos * steps[i].size;
      keep_stronger(part, steps[i].size, steps[i].scale, best);
    }
    search.best = best;
    search.limit = best > search.limit ? best : search.limit;
    search.limit = best > ceiling_ ? Reals{} + Scalar{kOutOfReach} : search.limit;
  }

  const ChunkedRanking& marker_;
  const LabelSlot* labels_;
  std::uint32_t fewest_;
  Scalar floor_;
  Scalar ceiling_;
  std::array<Search, kVectors> searches_;
};

// The chunk scan as a kernel's method.
template <class Instructions, class Scalar>
class ChunkMethod {
 public:
  static constexpr KernelContract kContract = kLaneContract<Scalar>;
  using Marker = ChunkedRanking;

  ChunkMethod(const Workload& workload, const LabelBlock& labels)
      : min_kept_(workload.min_kept), labels_(labels) {
    for (const LabelSlot& slot : labels) n_positive_ += slot[0] & 1U;
  }

  void scan(const Marker& marker, const SearchLimits& limits, LaneScores& scores) {
    Instructions::run(Job{*this, marker, limits, scores});
  }

 private:
  struct Job {
    ChunkMethod& method;
    const Marker& marker;
    const SearchLimits& limits;
    LaneScores& scores;

    template <std::uint32_t Bytes>
    ROCRANGE_INLINE void run() const {
      const std::uint32_t fewest = method.min_kept_.of(marker.pattern.size());
      ChunkScan<Scalar, Bytes / sizeof(Scalar)>(marker, method.labels_, limits, fewest)
          .score(method.n_positive_, method.labels_.size(), method.scratch_, scores);
    }
  };

  MinKept min_kept_;
  const LabelBlock& labels_;
  std::uint32_t n_positive_ = 0;
  VectorStore scratch_;
};

}  // namespace rocrange
