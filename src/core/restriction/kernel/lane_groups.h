// A block's relabellings in vector lanes, written once for any vector width.
//
// Positives and concordances are whole numbers, which a `Count` holds exactly: a 16-bit integer for
// the usual numbers of samples, else a float or a double. Strengths are a `Real`.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "../../numerics/simd.h"
#include "kernel.h"

namespace rocrange {

template <class Count>
using RealFor = std::conditional_t<std::is_integral_v<Count>, float, Count>;

// Among few samples each one moves a strength far, so a bound holds closely only for short chunks.
// The weights of 16 samples add up to 240, the most that a byte can take.
template <class Count>
constexpr std::uint32_t kChunkSize = std::is_integral_v<Count> ? 8 : 16;

constexpr std::uint32_t kMostInShorts = 360;

// A concordance is at most n^2 / 4, and so is a centre, which is a multiple of 1/16. Both are
// exact, so their difference and the strength are rounded at most a dozen times in all, to a float.
template <class Count>
constexpr KernelContract lane_contract(bool is_adjusted) {
  if (std::is_integral_v<Count>) return {kMostInShorts, 2e-6F};
  return {(sizeof(Count) == 4 ? 1U << 12U : 1U << 26U) >> (is_adjusted ? 1U : 0U), 2e-6F};
}

// `Width` relabellings to a vector, from the lane that is a multiple of that.
template <class Real, std::uint32_t Width>
struct LaneReals {
  using Reals = Simd<Real, Width>;
  using Words = Simd<std::uint32_t, Width>;
  using Integers = Simd<std::int32_t, Width>;

  static constexpr std::uint32_t kVectors = kLanes / Width;

  ROCRANGE_INLINE static void load_words(const LabelSlot& slot, std::uint32_t word, Words& to) {
    std::memcpy(&to, &slot[word], sizeof to);
  }

  ROCRANGE_INLINE static void take_byte(const Words& words, std::uint32_t shift, Reals& to) {
    to = __builtin_convertvector(reinterpret_cast<Integers>((words >> shift) & 0xffU), Reals);
  }

  ROCRANGE_INLINE static void load_labels(const LabelSlot& slot, Lane lane, Reals& to) {
    Words words;
    load_words(slot, lane.word, words);
    take_byte(words, lane.shift, to);
  }

  template <class Element>
  ROCRANGE_INLINE static void store(const Reals& from, Element* to) {
    const auto converted = __builtin_convertvector(from, Simd<Element, Width>);
    std::memcpy(to, &converted, sizeof converted);
  }
};

// A group is the relabellings of one vector of counts. Group g has those of the vector of reals g,
// and if the counts are 16-bit, of g + kGroups in their upper halves.
template <class Count, std::uint32_t Bytes>
struct LaneGroups : LaneReals<RealFor<Count>, Bytes / sizeof(RealFor<Count>)> {
  static constexpr std::uint32_t kWidth = Bytes / sizeof(RealFor<Count>);
  using Base = LaneReals<RealFor<Count>, kWidth>;
  using Counts = Simd<Count, Bytes / sizeof(Count)>;
  using Reals = typename Base::Reals;
  using Words = typename Base::Words;
  using Integers = typename Base::Integers;

  static constexpr std::uint32_t kRealsPerGroup = std::is_integral_v<Count> ? 2 : 1;
  static constexpr std::uint32_t kGroups = Base::kVectors / kRealsPerGroup;
  static constexpr std::uint32_t kWordVectors = kWordsPerSlot / kWidth;

  // A byte for each lane, as in a slot.
  using LaneBytes = std::array<Words, kWordVectors>;

  struct Parts {
    Counts n_pos;
    Counts concordance;
  };
  using Block = std::array<Parts, kGroups>;

  ROCRANGE_INLINE static void take_group(const LaneBytes& bytes, std::uint32_t group, Counts& to) {
    const Lane lane(group * kWidth);
    if constexpr (std::is_integral_v<Count>) {
      to = reinterpret_cast<Counts>((bytes[lane.word / kWidth] >> lane.shift) & 0x00ff00ffU);
    } else {
      Base::take_byte(bytes[lane.word / kWidth], lane.shift, to);
    }
  }

  ROCRANGE_INLINE static void to_reals(const Counts& counts, std::uint32_t half, Reals& to) {
    if constexpr (std::is_integral_v<Count>) {
      const Words on_top = reinterpret_cast<Words>(counts) << (half == 0 ? 16 : 0);
      to = __builtin_convertvector(reinterpret_cast<Integers>(on_top) >> 16, Reals);
    } else {
      to = counts;
    }
  }

  // The positives among some slots, and their concordance if each has twice its midrank as a
  // weight. Those from `size` on must repeat the first slot, with no weight: a fixed length spares
  // a branch that no processor could predict.
  template <std::size_t N>
  ROCRANGE_INLINE static void sum_ranked(const LabelSlot* labels,
                                         const std::array<std::uint32_t, N>& slots,
                                         const std::array<std::uint16_t, N>& weights,
                                         std::uint32_t size, Block& sums) {
    using Halves = Simd<std::uint16_t, std::size_t{2} * kWidth>;
    LaneBytes positives;
    LaneBytes weighted;
#pragma GCC unroll 8
    for (std::uint32_t w = 0; w < kWordVectors; ++w) {
      Words next;
      Base::load_words(labels[slots[0]], w * kWidth, next);
      positives[w] = -reinterpret_cast<Words>(reinterpret_cast<Halves>(next) *
                                              static_cast<std::uint16_t>(N - size));
      weighted[w] = Words{};
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < N; ++i) {
#pragma GCC unroll 8
      for (std::uint32_t w = 0; w < kWordVectors; ++w) {
        Words next;
        Base::load_words(labels[slots[i]], w * kWidth, next);
        positives[w] += next;
        weighted[w] += reinterpret_cast<Words>(reinterpret_cast<Halves>(next) * weights[i]);
      }
    }
    take_sums(positives, weighted, size, sums);
  }

  // The same without ties. From the top down, the running counts add up to the positives' ranks.
  template <std::size_t N>
  ROCRANGE_INLINE static void sum_untied(const LabelSlot* labels,
                                         const std::array<std::uint32_t, N>& slots, Block& sums) {
    LaneBytes positives;
    LaneBytes weighted;
#pragma GCC unroll 8
    for (std::uint32_t w = 0; w < kWordVectors; ++w) {
      Words count{};
      Words ranks{};
#pragma GCC unroll 16
      for (std::size_t i = 1; i <= N; ++i) {
        Words next;
        Base::load_words(labels[slots[N - i]], w * kWidth, next);
        ranks += count;
        count += next;
      }
      positives[w] = count;
      weighted[w] = ranks + ranks;
    }
    take_sums(positives, weighted, N, sums);
  }

  ROCRANGE_INLINE static void sum_tie(const LabelSlot* labels, const std::uint32_t* slots,
                                      std::uint32_t size, Block& sums) {
#pragma GCC unroll 16
    for (std::uint32_t g = 0; g < kGroups; ++g) sums[g] = Parts{};
    for (std::uint32_t done = 0; done < size; done += 0xffU) {
      LaneBytes positives{};
      const std::uint32_t byte_is_full = std::min(size, done + 0xffU);
      for (std::uint32_t i = done; i < byte_is_full; ++i) {
#pragma GCC unroll 8
        for (std::uint32_t w = 0; w < kWordVectors; ++w) {
          Words next;
          Base::load_words(labels[slots[i]], w * kWidth, next);
          positives[w] += next;
        }
      }
#pragma GCC unroll 16
      for (std::uint32_t g = 0; g < kGroups; ++g) {
        Counts n_pos;
        take_group(positives, g, n_pos);
        sums[g].n_pos += n_pos;
      }
    }
  }

 private:
  ROCRANGE_INLINE static void take_sums(const LaneBytes& positives, const LaneBytes& weighted,
                                        std::uint32_t size, Block& sums) {
#pragma GCC unroll 16
    for (std::uint32_t g = 0; g < kGroups; ++g) {
      Parts parts;
      take_group(positives, g, parts.n_pos);
      take_group(weighted, g, parts.concordance);
      parts.concordance -= parts.n_pos * static_cast<Count>(size - 1);
      sums[g] = parts;
    }
  }
};

}  // namespace rocrange
