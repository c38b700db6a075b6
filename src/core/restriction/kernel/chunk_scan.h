// The kernel for markers in any order. It takes a chunk of samples at a time, and tries the cuts
// inside a chunk only for the relabellings in which a bound says that one of them could matter.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "chunks.h"

namespace rocrange {

// One marker under one block of relabellings, in vectors of `Bytes`.
template <class Count, std::uint32_t Bytes>
class ChunkScan {
 public:
  using Marker = ChunkedRanking<Count>;

  ROCRANGE_INLINE ChunkScan(const Marker& marker, const LabelBlock& labels,
                            const SearchLimits& limits)
      : marker_(marker), labels_(labels), limits_(limits), floor_(std::max(0.0F, limits.floor)) {}

  // `n_positive` is that of all the block's slots, which is the same in every lane.
  ROCRANGE_INLINE bool score(std::uint32_t n_positive, SimdStore& scratch, LaneScores& scores) {
    auto* sums = scratch.take<Block>(n_chunks());
    sum_chunks(n_positive, sums);
    // The closer bound pays while a part has few of the smaller class.
    const std::size_t n_smaller = std::min<std::size_t>(n_positive, labels_.size() - n_positive);
    close_below_ = std::size_t{3} * kChunkSize<Count> * labels_.size() / (n_smaller + 1);
#pragma GCC unroll 16
    for (Reals& best : best_) best = Reals{};
    Block whole;
    grow<Side::low>(sums, whole);
    const bool whole_matters = store_whole(whole, scores);
    Block again;
    if (floor_ < kOutOfReach) grow<Side::high>(sums, again);
    if (!whole_matters && !best_matters()) return false;
    store_rest(whole, scores);
    return true;
  }

 private:
  using Lanes = LaneGroups<Count, Bytes>;
  using Real = RealFor<Count>;
  using Reals = typename Lanes::Reals;
  using Counts = typename Lanes::Counts;
  using Parts = typename Lanes::Parts;
  using Block = typename Lanes::Block;
  using Step = typename Marker::Step;
  static constexpr std::uint32_t kWidth = Lanes::kWidth;
  static constexpr std::uint32_t kGroups = Lanes::kGroups;
  static constexpr std::uint32_t kHalves = Lanes::kRealsPerGroup;

  // So many chunks are bounded before any is searched, which keeps branches out of that loop.
  static constexpr std::size_t kRun = std::is_integral_v<Count> ? 48 : 16;

  enum class Bound : std::uint8_t { close, centred, plain };

  using Limits = std::array<Counts, kGroups>;

  // The groups and chunks of a run that the bound could not rule out, and the parts before each
  // chunk.
  struct Run {
    std::array<Block, kRun> starts;
    std::array<std::uint32_t, kRun * kGroups> to_search;
    std::size_t n_to_search = 0;
  };

  ROCRANGE_INLINE std::size_t n_chunks() const { return marker_.chunks.size(); }

  ROCRANGE_INLINE static void allow_interrupt_among_many(std::size_t chunk) {
    if constexpr (std::is_same_v<Count, double>) allow_interrupt_at(chunk);
  }

  ROCRANGE_INLINE void sum_chunks(std::uint32_t n_positive, Block* sums) const {
    // This tie, if there is one, has the positives that the other chunks lack.
    const std::size_t by_difference =
        marker_.pattern.size() == labels_.size() ? marker_.vast_tie : n_chunks();
    const LabelSlot* labels = labels_.data();
    Block* next = sums;
    for (const Chunk<Count>& chunk : marker_.chunks) {
      if (chunk.is_untied) {
        Lanes::sum_untied(labels, chunk.slots, *next);
      } else if (!chunk.is_large_tie()) {
        Lanes::sum_ranked(labels, chunk.slots, chunk.weights, chunk.size, *next);
      } else {
        Lanes::sum_tie(labels, &marker_.pattern.order[chunk.begin],
                       next == sums + by_difference ? 0 : chunk.size, *next);
      }
      allow_interrupt_among_many(++next - sums);
    }
    for (std::uint32_t g = 0; by_difference < n_chunks() && g < kGroups; ++g) {
      Counts left = Counts{} + static_cast<Count>(n_positive);
      for (std::size_t i = 0; i < n_chunks(); ++i) left -= sums[i][g].n_pos;
      sums[by_difference][g].n_pos = left;
    }
  }

  ROCRANGE_INLINE bool best_matters() const {
    Reals lead = Reals{} - 1;
#pragma GCC unroll 16
    for (std::uint32_t v = 0; v < Lanes::kVectors; ++v) {
      Reals floors;
      limits_.load_floors(v * kWidth, floors);
      raise_to(lead, best_[v] - floors);
    }
    return !all_negative(lead);
  }

  // In each lane, the strength that a part needs in order to matter.
  ROCRANGE_INLINE void find_limits(Limits& limits) const {
    std::array<Reals, Lanes::kVectors> needed;
#pragma GCC unroll 16
    for (std::uint32_t v = 0; v < Lanes::kVectors; ++v) {
      limits_.load_floors(v * kWidth, needed[v]);
      limits_.raise_floors(best_[v], needed[v]);
    }
#pragma GCC unroll 16
    for (std::uint32_t g = 0; g < kGroups; ++g) {
      if constexpr (std::is_integral_v<Count>) {
        typename Lanes::Integers both{};
#pragma GCC unroll 2
        for (std::uint32_t half = 0; half < kHalves; ++half) {
          Reals limit = needed[g + half * kGroups] * kShortsPerStrength;
          lower_to(limit, Reals{} + Real{INT16_MAX});
          both |= __builtin_convertvector(limit, typename Lanes::Integers) << (16 * half);
        }
        limits[g] = reinterpret_cast<Counts>(both);
      } else {
        limits[g] = needed[g];
      }
    }
  }

  // Grows a part from nothing to the whole sample.
  template <Side kSide>
  ROCRANGE_INLINE void grow(const Block* sums, Block& grown) {
    const Chunk<Count>* chunks = marker_.chunks.data();
    const std::size_t n = n_chunks();
    const float floor = floor_;
    const bool is_centred = marker_.pattern.is_adjusted();
    const std::size_t close_below = close_below_;
    const auto chunk_at = [n](std::size_t step) {
      return kSide == Side::low ? step : n - 1 - step;
    };
    Block part{};
    std::uint32_t size = 0;
    for (std::size_t first = 0; first < n; first += kRun) {
      allow_interrupt_among_many(first + kRun - 1);
      Limits limits;
      find_limits(limits);
      Run run;
      const auto length = static_cast<std::uint32_t>(std::min(kRun, n - first));
      for (std::uint32_t step = 0; step < length; ++step) {
        const std::size_t i = chunk_at(first + step);
        const Chunk<Count>& chunk = chunks[i];
        const bool may_matter = chunk.greatest_strength[index_of(kSide)] >= floor;
        if (!may_matter || chunk.is_large_tie()) {
          Growth<Counts> growth;
#pragma GCC unroll 16
          for (std::uint32_t g = 0; g < kGroups; ++g)
            take_in<kSide>(part[g], size, sums[i][g], chunk.size, growth);
          if (may_matter) try_tie<kSide>(part, i, size + chunk.size);
        } else if (size < close_below) {
          bound_chunk<kSide, Bound::close>(part, size, chunk, sums[i], limits, step, run);
        } else if (is_centred) {
          bound_chunk<kSide, Bound::centred>(part, size, chunk, sums[i], limits, step, run);
        } else {
          bound_chunk<kSide, Bound::plain>(part, size, chunk, sums[i], limits, step, run);
        }
        size += chunk.size;
      }
      for (std::size_t k = 0; k < run.n_to_search; ++k) {
        const std::uint32_t step = run.to_search[k] / kGroups;
        const std::uint32_t g = run.to_search[k] % kGroups;
        try_each_cut<kSide>(run.starts[step][g], chunk_at(first + step), g);
      }
    }
    grown = part;
  }

  template <Side kSide, Bound kBound>
  ROCRANGE_INLINE static void bound_chunk(Block& part, std::uint32_t size,
                                          const Chunk<Count>& chunk, const Block& sums,
                                          const Limits& limits, std::uint32_t step, Run& run) {
    const ChunkBound<Count>& bound = chunk.bounds[index_of(kSide)];
    const std::uint32_t length = chunk.size;
#pragma GCC unroll 16
    for (std::uint32_t g = 0; g < kGroups; ++g) {
      run.starts[step][g].n_pos = part[g].n_pos;
      run.starts[step][g].concordance = part[g].concordance;
      Growth<Counts> growth;
      take_in<kSide>(part[g], size, sums[g], length, growth);
      run.to_search[run.n_to_search] = step * kGroups + g;
      run.n_to_search +=
          kBound == Bound::close
              ? bound.may_reach(growth, limits[g])
              : bound.template may_reach_roughly<kBound == Bound::centred>(growth, limits[g]);
    }
  }

  template <Side kSide>
  ROCRANGE_INLINE static void take_in(Parts& part, std::uint32_t size, const Parts& next,
                                      std::uint32_t next_size, Growth<Counts>& growth) {
    growth.take(part.n_pos, part.concordance, static_cast<Count>(size), next.n_pos,
                static_cast<Count>(next_size));
    part.n_pos += next.n_pos;
    part.concordance =
        kSide == Side::low ? growth.mixed + next.concordance : growth.mixed - next.concordance;
  }

  ROCRANGE_INLINE static void keep_stronger(const Reals& n_pos, const Reals& size, const Reals& gap,
                                            Real factor, Reals& best) {
    raise_to(best, gap * gap * factor / (n_pos * (size - n_pos) - Real{kHair}));
  }

  template <Side kSide>
  ROCRANGE_INLINE Step step_of(std::size_t chunk, std::uint32_t i) const {
    if (std::is_integral_v<Count> || !marker_.steps.empty())
      return marker_.steps[chunk][index_of(kSide)][i];
    return marker_.plain_step(marker_.chunks[chunk], kSide, i);
  }

  template <Side kSide>
  ROCRANGE_INLINE void try_tie(const Block& part, std::size_t chunk, std::uint32_t size) {
    const Step cut = step_of<kSide>(chunk, 0);
#pragma GCC unroll 32
    for (std::uint32_t v = 0; v < Lanes::kVectors; ++v) {
      Reals n_pos;
      Reals concordance;
      Lanes::to_reals(part[v % kGroups].n_pos, v / kGroups, n_pos);
      Lanes::to_reals(part[v % kGroups].concordance, v / kGroups, concordance);
      keep_stronger(n_pos, Reals{} + static_cast<Real>(size), concordance - cut.centre, cut.factor,
                    best_[v]);
    }
  }

  // Whether the whole sample's strength reaches its floor in any lane.
  ROCRANGE_INLINE bool store_whole(const Block& whole, LaneScores& scores) {
    Reals strongest{};
    const Reals size = Reals{} + static_cast<Real>(marker_.pattern.size());
    const Step cut = marker_.whole;
#pragma GCC unroll 32
    for (std::uint32_t v = 0; v < Lanes::kVectors; ++v) {
      Reals n_pos;
      Reals concordance;
      Reals strength{};
      Lanes::to_reals(whole[v % kGroups].n_pos, v / kGroups, n_pos);
      Lanes::to_reals(whole[v % kGroups].concordance, v / kGroups, concordance);
      keep_stronger(n_pos, size, concordance - cut.centre, cut.factor, strength);
      raise_to(best_[v], strength);
      raise_to(strongest, strength);
      Lanes::store(strength, &scores.whole[std::size_t{v} * kWidth]);
    }
    return !all_negative(strongest - Real{limits_.whole_floor});
  }

  ROCRANGE_INLINE void store_rest(const Block& whole, LaneScores& scores) const {
#pragma GCC unroll 32
    for (std::uint32_t v = 0; v < Lanes::kVectors; ++v) {
      Reals n_pos;
      Reals concordance;
      Lanes::to_reals(whole[v % kGroups].n_pos, v / kGroups, n_pos);
      Lanes::to_reals(whole[v % kGroups].concordance, v / kGroups, concordance);
      const std::size_t lane = std::size_t{v} * kWidth;
      Lanes::store(best_[v], &scores.best[lane]);
      Lanes::store(n_pos, &scores.n_pos[lane]);
      Lanes::store(concordance, &scores.concordance[lane]);
    }
  }

  template <Side kSide>
  ROCRANGE_INLINE void try_each_cut(const Parts& start, std::size_t i, std::uint32_t group) {
    const Chunk<Count>& chunk = marker_.chunks[i];
    const LabelSlot* labels = labels_.data();
    std::array<Reals, kHalves> n_pos;
    std::array<Reals, kHalves> concordance;
    std::array<Reals, kHalves> best;
#pragma GCC unroll 2
    for (std::uint32_t half = 0; half < kHalves; ++half) {
      Lanes::to_reals(start.n_pos, half, n_pos[half]);
      Lanes::to_reals(start.concordance, half, concordance[half]);
      best[half] = best_[group + half * kGroups];
    }
    Reals size = Reals{} + static_cast<Real>(marker_.size_before(chunk, kSide));
    const std::uint32_t length = chunk.size;
    for (std::uint32_t step = 0; step < length; ++step) {
      const std::uint32_t place = kSide == Side::low ? step : length - 1 - step;
      const Step cut = step_of<kSide>(i, step);
      size += 1;
#pragma GCC unroll 2
      for (std::uint32_t half = 0; half < kHalves; ++half) {
        Reals positive;
        Lanes::load_labels(labels[chunk.slots[place]], Lane((group + half * kGroups) * kWidth),
                           positive);
        concordance[half] += positive * cut.gain - n_pos[half];
        n_pos[half] += positive;
        keep_stronger(n_pos[half], size, concordance[half] - cut.centre, cut.factor, best[half]);
      }
    }
#pragma GCC unroll 2
    for (std::uint32_t half = 0; half < kHalves; ++half) best_[group + half * kGroups] = best[half];
  }

  const Marker& marker_;
  const LabelBlock& labels_;
  const SearchLimits& limits_;
  float floor_;
  std::size_t close_below_ = 0;
  std::array<Reals, Lanes::kVectors> best_;
};

// The chunk scan as a kernel's method.
template <class Instructions, class Count>
class ChunkMethod {
 public:
  using Marker = ChunkedRanking<Count>;

  static KernelContract contract(const Workload& workload) {
    return lane_contract<Count>(workload.is_adjusted);
  }

  ChunkMethod(const Workload& /*workload*/, const LabelBlock& labels) : labels_(labels) {
    for (const LabelSlot& slot : labels) n_positive_ += slot[0] & 1U;
  }

  bool scan(const Marker& marker, const SearchLimits& limits, LaneScores& scores) {
    bool matters = false;
    Instructions::run(Job{*this, marker, limits, scores, matters});
    return matters;
  }

 private:
  struct Job {
    ChunkMethod& method;
    const Marker& marker;
    const SearchLimits& limits;
    LaneScores& scores;
    bool& matters;

    template <std::uint32_t Bytes>
    ROCRANGE_INLINE void run() const {
      matters = ChunkScan<Count, Bytes>(marker, method.labels_, limits)
                    .score(method.n_positive_, method.scratch_, scores);
    }
  };

  const LabelBlock& labels_;
  std::uint32_t n_positive_ = 0;
  SimdStore scratch_;
};

}  // namespace rocrange
